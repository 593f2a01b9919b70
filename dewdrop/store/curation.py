"""The one way in for a curator's decision. It is logged, and follows the item to its copies and later versions.

What is public is `catalogue.PUBLISHED`, whose columns this keeps true.
"""

import getpass
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from time import time

from msgspec import convert, structs
from sqlalchemy import func, select, update

from dewdrop.errors import UsageError
from dewdrop.metadata.columns import corrected, labels_in
from dewdrop.model import Correction, Record, now
from dewdrop.plan.lessons import with_lesson
from dewdrop.plan.model import Plan
from dewdrop.store.amendments import (
    LINK_PARTS,
    NO_RECORD,
    UNDOES,
    Amendment,
    amendments_between,
    amendments_to_ruling,
    correction_of,
    ruled_name,
)
from dewdrop.store.catalogue import LAST_WITHHOLDING, MAX_NUMBER
from dewdrop.store.decisions import Decisions
from dewdrop.store.holds import HoldFinder
from dewdrop.store.name_index import Ruling
from dewdrop.store.names import Names
from dewdrop.store.schema import records
from dewdrop.store.search import Search
from dewdrop.store.state import WORKSPACE
from dewdrop.store.succession import successions
from dewdrop.store.vocabulary import match_vocabulary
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
        """Make one decision about some records. Only what differs is logged. Returns how many it changed."""
        if any(correction.withheld for correction in corrections.values()):
            self._search.catch_up()
        with self._workspace.turn():
            stored = self._workspace.records
            changes = [
                change
                for number, new in corrections.items()
                for old in [stored.correction(number)]
                for change in amendments_between(number, old, self._labelled(number, old, new))
            ]
            if changes:
                versions = {number: self._line_to(number) for number in {change.number for change in changes}}
                changes = [change._replace(number=version) for change in changes for version in versions[change.number]]
                self.log.log(self._who, changes, what)
                self._recompute({change.number for change in changes})
        return len(versions) if changes else 0

    def _labelled(self, number: int, old: Correction, new: Correction) -> Correction:
        """Notes which of the site's labels each changed column stands for."""
        changed = [column for column, values in new.values.items() if old.values.get(column) != values]
        analysis = self._workspace.records.analyses([number]).get(number) if changed else None
        shown = corrected(analysis.fields, old) if analysis else []
        labels = {column: sorted({*old.labels.get(column, ()), *labels_in(shown, column)}) for column in changed}
        return structs.replace(new, labels=old.labels | labels)

    def _recompute(self, numbers: Collection[int]) -> None:
        """Work out these records' corrections from the log, and all that follows from them."""
        workspace, logged = self._workspace, self.log.on_records(numbers)
        pairs = {number: (workspace.records.correction(number), correction_of(logged[number])) for number in numbers}
        changed = {number: pair for number, pair in pairs.items() if pair[0] != pair[1]}

        def those(test: Callable[[Correction, Correction], object]) -> list[int]:
            return [number for number, pair in changed.items() if test(*pair)]

        touched = set(changed)
        for number, (_, new) in changed.items():
            workspace.records.correct(number, new)
            parts = self._db.rows(select(records.c.number).where(records.c.part_of == number))
            touched.update(workspace.records.group_of(number), (part for (part,) in parts))
        # A record's own stamp is too coarse to compare with an export's.
        workspace.state.put(_TOPIC, "corrected", time())
        if those(lambda old, new: new.withheld and (old.withheld, old.title) != (new.withheld, new.title)):
            workspace.state.put(*LAST_WITHHOLDING, time())
        self._search.reindex(touched)
        self._search.refresh_mentions(those(lambda old, new: (old.withheld, old.title) != (new.withheld, new.title)))
        holds = HoldFinder(workspace)
        if withheld := those(lambda old, new: new.withheld > old.withheld):
            holds.spread(withheld)
        if parted := those(lambda old, new: new.is_distinct > old.is_distinct):
            holds.part(parted)
        if those(_moves_holds):
            holds.review()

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
        """Make a record the one that stands for its duplicates. It takes over the corrections of the one that did."""
        stored = self._workspace.records
        group = {n: structs.replace(stored.correction(n), is_kept=n == number) for n in stored.group_of(number)}
        for record in self._workspace.catalogue.some([number]):
            if record.duplicate_of and number in group:
                own, theirs = group[number], stored.correction(record.duplicate_of)
                own.title, own.kind = theirs.title or own.title, theirs.kind or own.kind
                own.values, own.dropped_names = own.values | theirs.values, [*own.dropped_names, *theirs.dropped_names]
        self.decide(group)

    def rule(self, ruling: Ruling, what: str) -> None:
        """Decide on a name for every record that has it."""
        with self._workspace.turn():
            before = Names(self._workspace).ruling(ruling.key)
            if changes := list(amendments_to_ruling(before, ruling)):
                self.log.log(self._who, changes, what)
                self._recompute_ruling(ruling.key)

    def _recompute_ruling(self, key: str) -> None:
        names, said = Names(self._workspace), self.log.on_name(key)
        current = names.ruling(key)
        matched = {part: getattr(current, part) for part in LINK_PARTS if current.link in ("doubtful", "matched")}
        # A link that a curator has reopened is the vocabulary's again.
        parts = {**matched, **said} if said.get("link") in ("confirmed", "refused") else {**said, **matched}
        names.put([convert({"key": key, **parts}, Ruling)])
        if current.link and not (matched or said.get("link")):
            match_vocabulary(self._workspace)
        self._workspace.state.put(_TOPIC, "corrected", time())

    def teach(self, lesson: Plan, what: str) -> bool:
        """Add to the plan, unless that changes nothing. The records follow at the next analysis."""
        with self._workspace.turn():
            rules = self._workspace.plans.rules()
            if is_new := with_lesson(rules, lesson) != rules:
                self.log.log(self._who, what=what, lesson=lesson)
                self._note_rights(rules)
        return is_new

    def _note_rights(self, before: Plan) -> None:
        """They are mapped as a record is published, so harvesters must hear of a change."""
        if self._workspace.plans.rules().rights != before.rights:
            self._workspace.state.put(WORKSPACE, "publication_changed", now().isoformat())

    def undo(self, decision: int) -> None:
        """Drop one decision, and compute again. Undoing an undoing puts the decision back."""
        self._search.catch_up()
        with self._workspace.turn():
            rules = self._workspace.plans.rules()
            if (changes := self.log.mark(decision, is_undone=True) if decision <= MAX_NUMBER else None) is None:
                raise UsageError(f"There is no decision {decision}, or it has been undone already.")
            undone = next((change.value for change in changes if change.field == UNDOES), None)
            if undone:
                changes = self.log.mark(undone, is_undone=False) or []
            redo = [] if undone else [Amendment(NO_RECORD, UNDOES, decision)]
            self.log.log(self._who, redo, f"Undid decision {decision}")
            self._recompute({change.number for change in changes} - {NO_RECORD})
            for key in set(filter(None, (ruled_name(change) for change in changes))):
                self._recompute_ruling(key)
            self._note_rights(rules)

    def _line_to(self, number: int) -> list[int]:
        """A record and its earlier versions, which are decided alike."""
        line, earlier = [number], select(records.c.number).where(records.c.gone)
        for later in line:
            line += [n for (n,) in self._db.rows(earlier.where(records.c.successor == later)) if n not in line]
        return line

    def follow_items(self) -> None:
        """After a crawl or an analysis: carry decisions to the items' new versions, and hold what now needs it."""
        if self._db.value(select(records.c.number).where(records.c.is_corrected.is_(True)).limit(1)) is None:
            return
        self._search.catch_up()
        with self._workspace.turn():
            for old, new in successions(self._db):
                self.log.extend(old.number, new.number)
                self._db.write(update(records).where(records.c.number == old.number).values(successor=new.number))
                self._recompute([new.number])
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
        return float(self._workspace.state.get(*LAST_WITHHOLDING, 0))


def _moves_holds(old: Correction, new: Correction) -> bool:
    return old.withheld > new.withheld or (old.is_released, old.is_distinct) != (new.is_released, new.is_distinct)
