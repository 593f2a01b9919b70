"""What the report asks of a workspace. Every answer is bounded or streamed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import func, select, text

from dewdrop.model import Reason
from dewdrop.store.catalogue import IS_DUPLICATE, IS_LIST, UNPUBLISHED_NUMBERS
from dewdrop.store.database import Database
from dewdrop.store.schema import HAS_REASON, IS_FLAWED, fetches, records, requests


class Point(NamedTuple):
    requests: int
    records: int


class Noted(NamedTuple):
    """An address, and why it gave no record or what is wrong with its record."""

    url: str
    reason: Reason
    detail: str
    parent: str


class Copy(NamedTuple):
    number: int
    url: str
    original: int
    original_url: str
    identical: bool


class SharedTitle(NamedTuple):
    title: str
    pages: int
    example: str


class SharedTitles(NamedTuple):
    commonest: list[SharedTitle]
    titles: int
    pages: int


class CrawlFindings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def curve(self, points: int) -> list[Point]:
        """Records found against requests made, at about this many even steps."""
        step = (self._db.value(select(func.max(fetches.c.id))) or 0) // points + 1
        steps = select((fetches.c.id // step).label("step"), fetches.c.new_records).subquery()
        query = select(func.count(), func.sum(steps.c.new_records)).group_by(steps.c.step).order_by(steps.c.step)
        curve = [Point(0, 0)]
        for made, found in self._db.rows(query):
            curve.append(Point(curve[-1].requests + made, curve[-1].records + int(found)))
        return curve

    def skipped(self, reason: Reason | None = None) -> Iterator[Noted]:
        query = select(requests.c.id, requests.c.url, requests.c.reason, requests.c.detail, requests.c.parent)
        query = query.where(text(HAS_REASON), *([requests.c.reason == reason.value] if reason else []))
        for row in self._db.stream(query, requests.c.id, batch=1000):
            yield Noted(row.url, Reason(row.reason), row.detail, row.parent)

    def skipped_counts(self) -> dict[Reason, int]:
        """How many addresses gave no record for each reason, commonest first."""
        rows = self._db.figures(
            select(requests.c.reason, func.count()).where(text(HAS_REASON)).group_by(requests.c.reason)
        )
        return dict(Counter({Reason(row[0]): row[1] for row in rows}).most_common())

    def flawed(self) -> Iterator[Noted]:
        query = select(records.c.number, records.c.url, records.c.problem, records.c.problem_detail)
        for row in self._db.stream(
            query.where(text(IS_FLAWED), records.c.number.not_in(UNPUBLISHED_NUMBERS)), records.c.number, batch=1000
        ):
            yield Noted(row.url, Reason(row.problem), row.problem_detail, "")

    def lists(self) -> Iterator[Noted]:
        query = select(records.c.number, records.c.url)
        query = query.where(records.c.number.in_(UNPUBLISHED_NUMBERS), IS_LIST, ~records.c.gone)
        return (Noted(row.url, Reason.LISTING, "", "") for row in self._db.stream(query, records.c.number, batch=1000))

    def copies(self) -> Iterator[Copy]:
        kept = records.alias("kept")
        query = select(records.c.number, records.c.url, kept.c.number, kept.c.url, records.c.identical_to)
        query = query.join(kept, kept.c.number == func.coalesce(records.c.identical_to, records.c.similar_to))
        for row in self._db.stream(
            query.where(records.c.number.in_(UNPUBLISHED_NUMBERS), IS_DUPLICATE),
            records.c.number,
            batch=1000,
        ):
            yield Copy(row[0], row[1], row[2], row[3], identical=row[4] is not None)

    def shared_titles(self, limit: int) -> SharedTitles:
        """The titles that the site itself gives to more than one page."""
        title, size = records.c.site_title, func.count().label("size")
        groups = select(title, size, func.min(records.c.number).label("first")).group_by(title).having(size > 1)
        shared = groups.where(records.c.number.not_in(UNPUBLISHED_NUMBERS)).subquery()
        totals = func.count().over(), func.sum(shared.c.size).over()
        query = select(shared.c.site_title, shared.c.size, records.c.url, *totals)
        query = query.join(records, records.c.number == shared.c.first).order_by(shared.c.size.desc(), shared.c.first)
        rows = self._db.rows(query.limit(limit))
        return SharedTitles([SharedTitle(*row[:3]) for row in rows], *(map(int, rows[0][3:]) if rows else (0, 0)))
