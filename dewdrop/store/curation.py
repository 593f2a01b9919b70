"""The one way in for a curator's decision. It is logged, and follows the item to its copies and later versions.

What is public is `catalogue.PUBLISHED`, whose columns this keeps true.
"""

import getpass
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from time import time

from msgspec import structs
from sqlalchemy import func, select, update

from dewdrop.errors import UsageError
from dewdrop.model import Correction, Record, now
from dewdrop.plan.lessons import with_lesson
from dewdrop.plan.model import Plan
from dewdrop.store.catalogue import MAX_NUMBER
from dewdrop.store.decisions import Decisions
from dewdrop.store.holds import HoldFinder
from dewdrop.store.name_index import Ruling
from dewdrop.store.names import Names
from dewdrop.store.schema import records
from dewdrop.store.search import Search
from dewdrop.store.state import WORKSPACE
from dewdrop.store.succession import successions
from dewdrop.store.workspace import Workspace

_TOPIC = "curation"
MAX_TITLE = 1000  # Above any real title.


def local_user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "this computer's user"


class Curation:
    def __init__(self, workspace: Workspace, who: str = "") -> None:
        self._workspace, self._db, self._who = workspace, workspace.db, who or local_user()
        self._search = Search(workspace.db, workspace.catalogue)
        self.log = Decisions(workspace.db)

    def correct(self, number: int, correction: Correction) -> None:
        self.decide({number: correction})

    def decide(self, corrections: Mapping[int, Correction], what: str = "") -> int:
        """Make one decision about some records. Returns how many it changed."""
        workspace = self._workspace
        if any(correction.withheld for correction in corrections.values()):
            self._search.catch_up()
        with workspace.turn():
            pairs = {number: (workspace.records.correction(number), new) for number, new in corrections.items()}
            if not (changed := {number: pair for number, pair in pairs.items() if pair[0] != pair[1]}):
                return 0
            self._store({version: new for number, (_, new) in changed.items() for version in self._line_to(number)})
            self.log.log(self._who, changed, what)
            # A record's own stamp is too coarse to compare with an export's.
            workspace.state.put(_TOPIC, "corrected", time())
            if withheld := [number for number, (old, new) in changed.items() if new.withheld > old.withheld]:
                workspace.state.put(_TOPIC, "withheld", time())
                HoldFinder(workspace).spread(withheld)
            if any(_moves_holds(old, new) for old, new in changed.values()):
                HoldFinder(workspace).review()
        return len(changed)

    def _store(self, corrections: Mapping[int, Correction]) -> None:
        touched = set(corrections)
        for number, correction in corrections.items():
            self._workspace.records.correct(number, correction)
            parts = self._db.rows(select(records.c.number).where(records.c.part_of == number))
            touched.update(self._workspace.records.group_of(number), (part for (part,) in parts))
        self._search.reindex(touched)

    def amend(self, numbers: Iterable[int], **values: bool) -> int:
        stored = self._workspace.records
        return self.decide({number: structs.replace(stored.correction(number), **values) for number in numbers})

    def release(self, numbers: Iterable[int]) -> int:
        """Publish records again, whether they were withheld or held for another's sake."""
        stored, corrections = self._workspace.records, {}
        for record in (record for number in numbers for record in self._workspace.catalogue.some([number])):
            change = {"is_released": True} if record.hold else {"withheld": False}
            corrections[record.number] = structs.replace(stored.correction(record.number), **change)
        return self.decide(corrections)

    def keep(self, number: int) -> None:
        """Make a record the one that stands for its duplicates."""
        stored = self._workspace.records
        group = {n: structs.replace(stored.correction(n), is_kept=n == number) for n in stored.group_of(number)}
        self.decide(group)

    def rule(self, ruling: Ruling, what: str) -> None:
        """Decide on a name for every record that has it."""
        names = Names(self._workspace)
        with self._workspace.turn():
            if (before := names.ruling(ruling.key)) != ruling:
                self.log.log(self._who, {}, what, before)
                names.put([ruling])
                self._workspace.state.put(_TOPIC, "corrected", time())

    def teach(self, lesson: Plan, what: str) -> bool:
        """Add to the plan, unless that changes nothing. The records follow at the next analysis."""
        with self._workspace.turn():
            rules = self._workspace.plans.rules()
            if is_new := with_lesson(rules, lesson) != rules:
                self.log.log(self._who, {}, what, lesson=lesson)
                self._note_rights(rules)
        return is_new

    def _note_rights(self, before: Plan) -> None:
        """They are mapped as a record is published, so harvesters must hear of a change."""
        if self._workspace.plans.rules().rights != before.rights:
            self._workspace.state.put(WORKSPACE, "publication_changed", now().isoformat())

    def undo(self, decision: int) -> None:
        """Only what it changed goes back, and on each item's present version too."""
        with self._workspace.transaction():
            rules = self._workspace.plans.rules()
            if (amendments := self.log.take_back(decision) if decision <= MAX_NUMBER else None) is None:
                raise UsageError(f"There is no decision {decision}, or it has been undone already.")
            if ruling := self.log.ruling_before(decision):
                self.rule(ruling, f"Undid decision {decision}")
            if self.log.is_lesson(decision):
                self.log.log(self._who, {}, f"Undid decision {decision}")
                self._note_rights(rules)
            restored: dict[int, Correction] = {}
            for first, (before, after) in amendments.items():
                old = {name: value for name, value in structs.asdict(before).items() if value != getattr(after, name)}
                for number in self._line_from(first):
                    restored[number] = structs.replace(self._workspace.records.correction(number), **old)
            self.decide(restored, f"Undid decision {decision}")

    def _line_to(self, number: int) -> list[int]:
        """A record and its earlier versions, which are decided alike."""
        line, earlier = [number], select(records.c.number).where(records.c.gone)
        for later in line:
            line += [n for (n,) in self._db.rows(earlier.where(records.c.successor == later)) if n not in line]
        return line

    def _line_from(self, number: int) -> list[int]:
        line, successor = [number], select(records.c.successor)
        while (later := self._db.value(successor.where(records.c.number == line[-1]))) and later not in line:
            line.append(later)
        return line

    def reconcile(self) -> None:
        """Carry decisions over to what crawls and analyses have changed. They call it, and so does an export."""
        if self._db.value(select(records.c.number).where(records.c.is_corrected.is_(True)).limit(1)) is None:
            return
        self._search.catch_up()
        with self._workspace.turn():
            for old, new in successions(self._db):
                # A record that returns has an older correction than the one that stood in for it.
                is_blank = new.row.successor or not new.row.is_corrected
                own = self._workspace.records.correction(new.number)
                inherited = old.correction if is_blank else own
                is_withheld = inherited.withheld or (old.correction.withheld and not own.is_released)
                self._store({new.number: structs.replace(inherited, withheld=is_withheld)})
                self._db.write(update(records).where(records.c.number == old.number).values(successor=new.number))
            returned = ~records.c.gone & records.c.successor.is_not(None)
            self._db.write(update(records).where(returned).values(successor=None))
            HoldFinder(self._workspace).review()

    def corrected(self, offset: int, limit: int) -> tuple[int, list[Record]]:
        """How many records are corrected or held, and some of them. Those that await review are first."""
        is_listed = (records.c.is_corrected.is_(True) & records.c.successor.is_(None)) | (
            records.c.withheld.is_(True) & (records.c.hold != "") & ~records.c.gone
        )
        query = select(records.c.number).where(is_listed).order_by(records.c.hold != "doubt", records.c.number)
        numbers = [row.number for row in self._db.rows(query)]
        return len(numbers), self._workspace.catalogue.some(numbers[offset : offset + limit])

    def held_for(self, number: int) -> list[int]:
        held = select(records.c.number).where(records.c.withheld.is_(True), records.c.held_for == number)
        return sorted(number for (number,) in self._db.rows(held))

    def duplicate_groups(self, offset: int, limit: int) -> tuple[int, list[list[Record]]]:
        group = records.c.duplicate_group
        roots = self._db.rows(select(group).where(group.is_not(None), ~records.c.gone).distinct().order_by(group))
        members = (self._workspace.records.group_of(root) for (root,) in roots[offset : offset + limit])
        return len(roots), [self._workspace.catalogue.some(numbers) for numbers in members]

    def last_change(self) -> float:
        """When anything that the exports say was last changed, as a timestamp."""
        state = self._workspace.state
        published = state.get(WORKSPACE, "publication_changed")
        moments = (
            self._db.figures(select(func.max(records.c.changed)))[0][0],
            self._workspace.files.latest(),
            published and datetime.fromisoformat(published),
        )
        return max(float(state.get(_TOPIC, "corrected", 0)), *(one.timestamp() if one else 0.0 for one in moments))

    def last_withholding(self) -> float:
        return float(self._workspace.state.get(_TOPIC, "withheld", 0))


def _moves_holds(old: Correction, new: Correction) -> bool:
    return old.withheld > new.withheld or (old.is_released, old.is_distinct) != (new.is_released, new.is_distinct)
