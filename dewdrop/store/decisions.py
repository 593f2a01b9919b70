"""The log of curators' decisions: who changed which records, when, and from what."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from msgspec import convert, structs, to_builtins
from sqlalchemy import JSON, Boolean, Column, Integer, Table, func, insert, select, update

from dewdrop.model import Correction, now
from dewdrop.plan.model import Plan
from dewdrop.store.database import Database
from dewdrop.store.name_index import Ruling
from dewdrop.store.schema import Moment, Packed, metadata, text_column

Amendments = Mapping[int, tuple[Correction, Correction]]
"""By record, its correction before and after."""
NUMBERS_SHOWN = 10

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("who"),
    Column("at", Moment, nullable=False),
    text_column("what"),
    Column("is_undone", Boolean, nullable=False),
    # For a decision on a name, the ruling that it replaced.
    Column("ruling", JSON(none_as_null=True)),
    # For a lesson or a given plan, what it adds to the plan.
    Column("lesson", JSON(none_as_null=True)),
)
decided = Table(
    "decided",
    metadata,
    Column("decision", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("before", Packed(Correction), nullable=False),
    Column("after", Packed(Correction), nullable=False),
)
_WORDS = {
    "withheld": ("stopped withholding", "withheld"),
    "is_released": ("took back a release", "released from a hold"),
    "title": ("restored the title", "corrected the title"),
    "dropped_names": ("restored names", "changed the dropped names"),
    "values": ("restored fields", "corrected fields"),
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


def _worded(amendments: Amendments) -> str:
    done = {
        words[bool(getattr(after, name))]: None
        for name, words in _WORDS.items()
        for before, after in amendments.values()
        if getattr(before, name) != getattr(after, name)
    }
    return (", ".join(filter(None, done)) or "took back the choice of duplicate").capitalize()


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def log(
        self, who: str, amendments: Amendments, what: str = "", ruling: Ruling | None = None, lesson: Plan | None = None
    ) -> None:
        row: dict[str, object] = {"who": who, "at": now(), "what": what or _worded(amendments), "is_undone": False}
        row |= {"ruling": ruling and structs.asdict(ruling), "lesson": lesson and to_builtins(lesson)}
        decision = self._db.value(insert(decisions).returning(decisions.c.id), row)
        rows = [{"decision": decision, "number": n, "before": a, "after": b} for n, (a, b) in amendments.items()]
        self._db.write(insert(decided), rows)

    def count(self) -> int:
        return int(self._db.value(select(func.count()).select_from(decisions)))

    def latest(self, offset: int, limit: int) -> list[Decision]:
        found = []
        for row in self._db.rows(select(decisions).order_by(decisions.c.id.desc()).offset(offset).limit(limit)):
            own = decided.c.decision == row.id
            first = self._db.rows(select(decided.c.number).where(own).order_by(decided.c.number).limit(NUMBERS_SHOWN))
            count = self._db.value(select(func.count()).where(own))
            found.append(Decision(row.id, row.who, row.at, row.what, row.is_undone, count, [n for (n,) in first]))
        return found

    def lessons(self) -> list[Plan]:
        """Those in force, the oldest first."""
        query = select(decisions.c.lesson).where(decisions.c.lesson.is_not(None), ~decisions.c.is_undone)
        return [convert(lesson, Plan) for (lesson,) in self._db.rows(query.order_by(decisions.c.id))]

    def is_lesson(self, decision: int) -> bool:
        return self._db.value(select(decisions.c.lesson).where(decisions.c.id == decision)) is not None

    def ruling_before(self, decision: int) -> Ruling | None:
        stored = self._db.value(select(decisions.c.ruling).where(decisions.c.id == decision))
        return Ruling(**stored) if stored else None

    def take_back(self, decision: int) -> Amendments | None:
        """Mark it as undone, and return what it did. None if there is no such decision in force."""
        in_force = (decisions.c.id == decision) & ~decisions.c.is_undone
        if not self._db.write(update(decisions).where(in_force).values(is_undone=True)):
            return None
        rows = self._db.rows(select(decided).where(decided.c.decision == decision))
        return {row.number: (row.before, row.after) for row in rows}
