"""Counts of what a workspace holds."""

from collections import Counter

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select, text, tuple_

from dewdrop.model import Problem, Reason
from dewdrop.store.catalogue import DISTINCT, IS_DUPLICATE, IS_LIST, UNPUBLISHED_NUMBERS
from dewdrop.store.database import Database
from dewdrop.store.schema import HAS_REASON, IS_FLAWED, contents, crawls, fetches, records, requests

_IS_UNPUBLISHED = records.c.number.in_(UNPUBLISHED_NUMBERS)
_LATEST = tuple_(records.c.crawl, records.c.changed_generation).in_(
    select(crawls.c.name, crawls.c.generation).where(crawls.c.generation > 1)
)
_CHANGES = {
    "new": ~_IS_UNPUBLISHED & (records.c.first_generation == records.c.changed_generation),
    "changed": ~_IS_UNPUBLISHED & (records.c.first_generation < records.c.changed_generation),
    "gone": records.c.gone.is_(True),
}


class Changes(Struct):
    """What the latest refresh found."""

    new: int
    changed: int
    gone: int

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.gone:,} gone"


class Figures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _count(self, *conditions: ColumnElement[bool]) -> int:
        return int(self._db.figures(select(func.count()).select_from(records).where(*conditions))[0][0])

    def published_by(self, column: str) -> dict[str, int]:
        """How many published records have each `source`, `kind` or `media_type`, commonest first."""
        sorts, counts = (records.c.source, records.c.media_type, records.c.kind), Counter[str]()
        every = select(*sorts, func.count()).group_by(*sorts)
        for query, sign in ((every, 1), (every.where(_IS_UNPUBLISHED), -1)):
            for row in self._db.figures(query):
                counts[getattr(row, column)] += sign * row[-1]
        return dict((+counts).most_common())

    def existing(self) -> int:
        """Published or not, but not gone from the site."""
        return self._count() - self._count(_IS_UNPUBLISHED, records.c.gone)

    def duplicates(self) -> int:
        return self._count(_IS_UNPUBLISHED, IS_DUPLICATE)

    def lists(self) -> int:
        """The pages that were taken for records until analysis found that they only list others."""
        return self._count(_IS_UNPUBLISHED, IS_LIST, ~records.c.gone)

    def withheld(self) -> int:
        return self._count(DISTINCT, ~records.c.gone, records.c.withheld)

    def unanalysed(self) -> int:
        waiting = contents.c.analysis.is_(None), contents.c.number.not_in(UNPUBLISHED_NUMBERS)
        return int(self._db.figures(select(func.count()).select_from(contents).where(*waiting))[0][0])

    def requests(self) -> int:
        return int(self._db.figures(select(func.count()).select_from(fetches))[0][0])

    def flagged(self) -> dict[Problem, int]:
        """How many records have each problem."""
        groups = (records.c.problem, records.c.problem_detail)
        query = select(*groups, func.count()).where(~_IS_UNPUBLISHED, text(IS_FLAWED)).group_by(*groups)
        return {Problem(Reason(reason), detail): count for reason, detail, count in self._db.figures(query)}

    def example(self, reason: Reason) -> str:
        query = (
            select(requests.c.url)
            .where(text(HAS_REASON), requests.c.reason == reason.value)
            .order_by(requests.c.id)
            .limit(1)
        )
        return "".join(url for (url,) in self._db.figures(query))

    def changes(self) -> Changes | None:
        """None until a crawl has been refreshed."""
        if not self._db.value(select(func.count()).where(crawls.c.generation > 1)):
            return None
        return Changes(**{way: self._count(_LATEST, condition) for way, condition in _CHANGES.items()})

    def changed(self, limit: int | None) -> dict[str, list[int]]:
        """The numbers of the first records that are new, changed and gone."""
        # The sum keeps SQLite on the index of changes.
        first = (
            select(records.c.number)
            .where(_LATEST, records.c.withheld.is_not(True))
            .order_by(records.c.number + 0)
            .limit(limit)
        )
        return {way: [n for (n,) in self._db.figures(first.where(condition))] for way, condition in _CHANGES.items()}
