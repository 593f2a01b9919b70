"""What exports and OAI-PMH harvesters ask of the records."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, or_, select

from dewdrop.model import FoundBy, Reason
from dewdrop.store.catalogue import PUBLISHED
from dewdrop.store.database import Database
from dewdrop.store.schema import contents, records, requests
from dewdrop.urls import key_of

# A page that was a copy of another from the start has never been offered to anyone.
_EVER_OFFERED = or_(records.c.identical_to.is_(None), records.c.changed > records.c.created)


@dataclass(frozen=True)
class Selection:
    """A filter on the records that are published, or may once have been."""

    since: datetime | None = None
    until: datetime | None = None
    among: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The values allowed in columns of the `records` table."""

    def condition(self) -> ColumnElement[bool]:
        conditions = [records.c[column].in_(values) for column, values in self.among.items()]
        return and_(
            _EVER_OFFERED,
            *conditions,
            *([records.c.changed >= self.since] if self.since else []),
            *([records.c.changed <= self.until] if self.until else []),
        )


class Address(NamedTuple):
    url: str
    number: int
    """Of the record that stands for it: its own, its original's or its item's."""
    is_list: bool


class ExportQueries:
    def __init__(self, db: Database) -> None:
        self._db = db

    def first(self) -> tuple[str, datetime] | None:
        """Where and when the workspace's first record was found."""
        row = self._db.row(select(records.c.url, records.c.created).order_by(records.c.number).limit(1))
        return (row.url, row.created) if row else None

    def published(self) -> Iterator[tuple[int, datetime]]:
        """Each record's number and time of change."""
        query = select(records.c.number, records.c.changed).where(PUBLISHED)
        return ((number, changed) for number, changed in self._db.stream(query, records.c.number, batch=5000))

    def numbers(self, selection: Selection, after: int, limit: int) -> list[int]:
        query = select(records.c.number).where(selection.condition(), records.c.number > after)
        return [row.number for row in self._db.rows(query.order_by(records.c.number).limit(limit))]

    def count(self, selection: Selection) -> int:
        return int(self._db.figures(select(func.count()).select_from(records).where(selection.condition()))[0][0])

    def values(self, column: str) -> list[str]:
        query = select(records.c[column]).where(records.c[column] != "").distinct()
        return sorted(row[0] for row in self._db.figures(query))

    def withheld(self) -> tuple[set[str], set[str]]:
        """The keys and body hashes of withheld records and of their copies."""
        numbers = select(records.c.number).where(records.c.withheld).correlate(None)
        copies = records.c.identical_to.in_(numbers) | records.c.similar_to.in_(numbers)
        rows = self._db.rows(select(records.c.key, records.c.body).where(records.c.withheld | copies))
        return {row.key for row in rows}, {row.body for row in rows if row.body}

    def keys_fetched_with(self, reason: Reason) -> set[str]:
        """Those of the addresses whose latest answer gave no record for this reason."""
        return {
            key_of(row.url) for row in self._db.rows(select(requests.c.url).where(requests.c.reason == reason.value))
        }

    def titles_of(self, number: int) -> list[str]:
        """What the site calls a record, whatever a curator does."""
        analysis = self._db.value(select(contents.c.analysis).where(contents.c.number == number))
        return [analysis.title] if analysis else []

    def parts(self) -> Iterator[tuple[int, int]]:
        """The number of each record that is an item's file, with the item's."""
        query = select(records.c.number, records.c.part_of).where(records.c.part_of.is_not(None))
        return ((part, item) for part, item in self._db.stream(query, records.c.number, batch=5000))

    def title_at(self, key: str) -> str:
        number = self._db.value(select(records.c.number).where(records.c.key == key))
        return "".join(self.titles_of(number))

    def is_published(self, key: str) -> bool:
        return self._db.row(select(records.c.number).where(records.c.key == key, PUBLISHED)) is not None

    def addresses(self) -> Iterator[Address]:
        """Every address of a record that still exists and is not withheld."""
        stands_for = func.coalesce(records.c.identical_to, records.c.similar_to, records.c.part_of, records.c.number)
        query = select(records.c.number, records.c.url, stands_for, records.c.left_out, records.c.source)
        for row in self._db.stream(query.where(~records.c.gone, ~records.c.withheld), records.c.number, batch=5000):
            if not FoundBy(row.source).has_no_page:
                yield Address(row.url, row[2], row.left_out == Reason.LISTING)

    def page_numbers(self) -> set[int]:
        """The published records that are not an item's file."""
        query = select(records.c.number).where(PUBLISHED, records.c.part_of.is_(None))
        return {row.number for row in self._db.stream(query, records.c.number, batch=5000)}
