"""The collection's names and subjects, as a curator reviews them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import structs
from sqlalchemy import ColumnElement, case, func, select, true

from dewdrop.metadata.authorities import name_key
from dewdrop.store.catalogue import UNPUBLISHED_NUMBERS
from dewdrop.store.name_index import Ruling, name_rulings, name_uses, rulings_on
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace

View = Literal["suggested", "doubtful", "decided", "all"]
_BATCH = 500


def _is_ruled(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return name_uses.c.key.in_(select(name_rulings.c.key).where(condition))


_VIEWS: dict[View, ColumnElement[bool]] = {
    "suggested": ~name_uses.c.is_stated & ~_is_ruled(name_rulings.c.verdict != ""),
    "doubtful": _is_ruled(name_rulings.c.link == "doubtful"),
    "decided": _is_ruled((name_rulings.c.verdict != "") | name_rulings.c.link.in_(("confirmed", "refused"))),
    "all": true(),
}


class Name(NamedTuple):
    name: str
    group: str
    records: int
    confidence: float
    """The highest in any record."""
    example: int
    """The number of a record that has it."""
    stated: int
    """How many of the records have it in a field of the site's. The others only suggest it."""
    ruling: Ruling

    @property
    def is_suggested(self) -> bool:
        return self.stated < self.records


class Names:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db = workspace, workspace.db

    def listed(self, view: View, words: str = "", offset: int = 0, limit: int | None = None) -> tuple[int, list[Name]]:
        """How many there are, and some of them, the commonest first."""
        return self._where(_VIEWS[view], words, offset, limit)

    def get(self, name: str) -> Name | None:
        return next(iter(self._where(name_uses.c.key == name_key(name), "", 0, 1)[1]), None)

    def _where(
        self, condition: ColumnElement[bool], words: str, offset: int, limit: int | None
    ) -> tuple[int, list[Name]]:
        use = name_uses.c
        matching = (use.key.contains(word, autoescape=True) for word in name_key(words).split())
        keys = select(use.key).where(use.number.not_in(UNPUBLISHED_NUMBERS), condition, *matching).group_by(use.key)
        page = keys.add_columns(func.count().over()).order_by(func.count().desc(), use.key).offset(offset).limit(limit)
        listed, names = self._db.figures(page), list[Name]()
        total = listed[0][1] if listed else self._db.value(select(func.count()).select_from(keys.subquery()))
        # It is shown as it is suggested, since that is what awaits a decision.
        shown = [func.coalesce(func.max(case((~use.is_stated, one))), func.max(one)) for one in (use.name, use.group)]
        stated = func.count(case((use.is_stated, 1)))
        columns = *shown, func.count(), func.max(use.confidence), func.min(use.number), stated
        for start in range(0, len(listed), _BATCH):
            some = [row.key for row in listed[start : start + _BATCH]]
            details = {
                row.key: row[1:] for row in self._db.figures(keys.add_columns(*columns).where(use.key.in_(some)))
            }
            rulings = rulings_on(self._db, some)
            names += [Name._make((*details[key], rulings.get(key) or Ruling(key))) for key in some if key in details]
        return total, names

    def ruling(self, key: str) -> Ruling:
        return rulings_on(self._db, [key]).get(key) or Ruling(key)

    def put(self, rulings: Sequence[Ruling]) -> None:
        self._db.write(self._db.upsert(name_rulings), [structs.asdict(ruling) for ruling in rulings])
        users = (self._db.rows(select(name_uses.c.number).where(name_uses.c.key == one.key)) for one in rulings)
        numbers = {number for rows in users for (number,) in rows}
        self._workspace.records.touch(numbers)
        Search(self._db, self._workspace.catalogue).reindex(numbers)
