"""The log of curators' decisions: who changed which field of which record, and when. Nothing in it is rewritten."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from msgspec import convert, to_builtins
from sqlalchemy import JSON, Boolean, Column, ColumnElement, Integer, Table, Text, func, insert, select, update

from dewdrop.model import now
from dewdrop.plan.model import Plan
from dewdrop.store.amendments import NO_RECORD, Amendment, ruling_field
from dewdrop.store.database import Database
from dewdrop.store.schema import Moment, metadata, text_column

NUMBERS_SHOWN = 10
_BATCH = 500

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("who"),
    Column("at", Moment, nullable=False),
    text_column("what"),
    Column("is_undone", Boolean, nullable=False),
    # For a lesson or a given plan, what it adds to the plan.
    Column("lesson", JSON(none_as_null=True)),
)
amendments = Table(
    "amendments",
    metadata,
    Column("id", Integer, primary_key=True),
    # It is 0 for what was corrected before there was a log.
    Column("decision", Integer, nullable=False, index=True),
    Column("number", Integer, nullable=False, index=True),
    Column("field", Text, nullable=False),
    Column("value", JSON),
)
_UNDONE = select(decisions.c.id).where(decisions.c.is_undone)
_IN_FORCE = select(amendments).where(amendments.c.decision.not_in(_UNDONE))
_WORDS = {
    "withheld": ("stopped withholding", "withheld"),
    "is_released": ("took back a release", "released from a hold"),
    "title": ("restored the title", "corrected the title"),
    "dropped": ("restored names", "dropped names"),
    "column": ("restored fields", "corrected fields"),
    "kind": ("restored the kind", "changed the kind"),
    "is_distinct": ("rejoined duplicates", "split from duplicates"),
    "is_kept": ("", "chose the duplicate to keep"),
}


class Decision(NamedTuple):
    id: int
    who: str
    at: datetime
    what: str
    is_undone: bool
    records: int
    numbers: list[int]
    """Of the first few."""


def _worded(changes: Iterable[Amendment]) -> str:
    made = {(field.partition(" ")[0], bool(value)) for _, field, value in changes}
    done = (words[is_set] for name, words in _WORDS.items() for is_set in (True, False) if (name, is_set) in made)
    return (", ".join(filter(None, done)) or "took back the choice of duplicate").capitalize()


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def log(self, who: str, changes: Sequence[Amendment] = (), what: str = "", lesson: Plan | None = None) -> None:
        row = {"who": who, "at": now(), "what": what or _worded(changes), "lesson": lesson and to_builtins(lesson)}
        decision = self._db.value(insert(decisions).values(is_undone=False).returning(decisions.c.id), row)
        self._db.write(insert(amendments), [{"decision": decision, **change._asdict()} for change in changes])

    def count(self) -> int:
        return int(self._db.value(select(func.count()).select_from(decisions)))

    def latest(self, offset: int, limit: int) -> list[Decision]:
        found, number = [], amendments.c.number
        for row in self._db.rows(select(decisions).order_by(decisions.c.id.desc()).offset(offset).limit(limit)):
            own = (amendments.c.decision == row.id) & (number != NO_RECORD)
            first = self._db.rows(select(number).where(own).distinct().order_by(number).limit(NUMBERS_SHOWN))
            count = self._db.value(select(func.count(number.distinct())).where(own))
            found.append(Decision(row.id, row.who, row.at, row.what, row.is_undone, count, [n for (n,) in first]))
        return found

    def _in_force(self, condition: ColumnElement[bool]) -> list[Amendment]:
        rows = self._db.rows(_IN_FORCE.where(condition).order_by(amendments.c.decision, amendments.c.id))
        return [Amendment(row.number, row.field, row.value) for row in rows]

    def on_records(self, numbers: Collection[int]) -> dict[int, list[Amendment]]:
        """Those in force, the oldest first."""
        found, remaining = defaultdict[int, list[Amendment]](list), iter(numbers)
        while batch := list(islice(remaining, _BATCH)):
            for change in self._in_force(amendments.c.number.in_(batch)):
                found[change.number].append(change)
        return found

    def on_name(self, key: str) -> dict[str, str]:
        """The last word in force on each part of its ruling."""
        prefix = ruling_field(key)
        is_own = (amendments.c.number == NO_RECORD) & amendments.c.field.startswith(prefix, autoescape=True)
        return {field.removeprefix(prefix): value for _, field, value in self._in_force(is_own)}

    def extend(self, old: int, new: int) -> None:
        """Let every decision about one record be about another too. Undoing it then reaches both."""
        rows = self._db.rows(select(amendments).where(amendments.c.number.in_((old, new))).order_by(amendments.c.id))
        known = {(row.decision, row.field) for row in rows if row.number == new}
        lacking = (row for row in rows if row.number == old and (row.decision, row.field) not in known)
        copies = [{"decision": row.decision, "number": new, "field": row.field, "value": row.value} for row in lacking]
        self._db.write(insert(amendments), copies)

    def lessons(self) -> list[Plan]:
        """Those in force, the oldest first."""
        query = select(decisions.c.lesson).where(decisions.c.lesson.is_not(None), ~decisions.c.is_undone)
        return [convert(lesson, Plan) for (lesson,) in self._db.rows(query.order_by(decisions.c.id))]

    def is_lesson(self, decision: int) -> bool:
        return self._db.value(select(decisions.c.lesson).where(decisions.c.id == decision)) is not None

    def mark(self, decision: int, is_undone: bool) -> list[Amendment] | None:
        """Take a decision out of force, or put it back, and return what it says. None if that changes nothing."""
        is_other = (decisions.c.id == decision) & (decisions.c.is_undone != is_undone)
        if not self._db.write(update(decisions).where(is_other).values(is_undone=is_undone)):
            return None
        rows = self._db.rows(select(amendments).where(amendments.c.decision == decision))
        return [Amendment(row.number, row.field, row.value) for row in rows]
