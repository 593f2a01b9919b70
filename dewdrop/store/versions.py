"""Records as the site gave them, for finding which are the same item."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from dewdrop.analysis.sameness import Features, likeness
from dewdrop.metadata.stated import fields_of_metadata
from dewdrop.model import Correction, FoundBy, Reason
from dewdrop.store.catalogue import WHOLE_RECORDS
from dewdrop.store.database import Database, Row
from dewdrop.store.schema import records, requests
from dewdrop.urls import key_of

MAX_HOPS = 20  # As many redirects as a browser follows.


class ItemVersion(NamedTuple):
    """One record: an item at one address. An edited row, or a moved page, is another version of its item."""

    row: Row
    """Of the `records` table."""
    correction: Correction
    raw: Features
    analysed: Features | None

    @property
    def number(self) -> int:
        return int(self.row.number)

    def beside(self, other: "ItemVersion") -> tuple[Features, Features]:
        return (self.analysed, other.analysed) if self.analysed and other.analysed else (self.raw, other.raw)

    def came_after(self, old: "ItemVersion") -> bool:
        """Whether it has appeared in `old`'s crawl since `old` was last seen."""
        row = self.row
        may_return = FoundBy(row.source).has_no_page or row.successor
        appeared = row.changed_generation if may_return else row.first_generation
        return bool(row.crawl == old.row.crawl and appeared > old.row.seen_generation)

    def likeness_to(self, old: "ItemVersion") -> float:
        return likeness(*old.beside(self), is_row=FoundBy(old.row.source).has_no_page)


def _version(row: Row) -> ItemVersion:
    document, analysis = row.document, row.analysis
    raw = Features(document.title, document.text, fields_of_metadata(document.metadata))
    analysed = analysis and Features(analysis.title, analysis.text, analysis.fields or raw.fields, analysis.files)
    return ItemVersion(row, row.correction or Correction(), raw, analysed)


def versions(db: Database, condition: ColumnElement[bool]) -> Iterator[ItemVersion]:
    return map(_version, db.stream(WHOLE_RECORDS.where(condition), records.c.number, batch=50))


def moved_to(db: Database, old: ItemVersion) -> str:
    """The key to which its address redirected in the latest crawl, or its own."""
    key: str = old.row.key
    redirect = select(requests.c.detail).where(
        requests.c.crawl == old.row.crawl, requests.c.reason == Reason.REDIRECTED.value
    )
    for _ in range(MAX_HOPS):
        if not (target := db.value(redirect.where(requests.c.key == key))) or key_of(target) == key:
            break
        key = key_of(target)
    return key
