"""Forms: what was decided about each, what was asked of it, and which records it listed."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from sqlalchemy import Boolean, Column, Integer, Table, Text, delete, insert, select

from dewdrop.escaping import counted
from dewdrop.store.database import Database
from dewdrop.store.schema import Packed, metadata, text_column


class FormReport(Struct, kw_only=True):
    """One form, however many pages repeat it."""

    id: str
    """What `--submit-form` and `--skip-form` call it."""
    page: str
    """The first page on which it was seen."""
    action: str
    method: str
    fields: list[str]
    searched: bool
    reason: str
    """Why it was searched or left alone."""
    overrule: str = ""
    """The option that reverses the decision, if one can."""
    records: int = 0
    total: int | None = None
    total_is_estimate: bool = False
    queries: int = 0
    requests: int = 0
    """For the form and its results pages. Fetching the records is not counted."""
    stopped: str = ""
    """Why searching ended. Empty until it has."""

    @property
    def at_most(self) -> int:
        """An estimate from overlapping searches errs low, so its range is drawn wide."""
        return self.records + max(2 * ((self.total or 0) - self.records), self.records // 50, 1)

    @property
    def completeness(self) -> str:
        found = counted(self.records, "record")
        if self.total is None:
            return found
        if self.total_is_estimate:
            return f"{found}, of an estimated {max(self.records, self.total):,} to {self.at_most:,}"
        return f"{found} of the {self.total:,} that the site states"

    def __str__(self) -> str:
        name = f"Form {self.id} on {self.page}"
        if not self.searched:
            advice = f" To search it, add {self.overrule}." if self.overrule else ""
            return f"{name} was left alone: {self.reason}.{advice}"
        ending = f"Stopped because {self.stopped}" if self.stopped else "Not finished"
        cost = f"{counted(self.queries, 'query', 'queries')} in {counted(self.requests, 'request')}"
        return f"{name}: {self.completeness}, from {cost}. {ending}."


forms = Table(
    "forms",
    metadata,
    Column("crawl", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("report", Packed(FormReport), nullable=False),
    Column("is_copy", Boolean, nullable=False),
    Column("state", Packed(bytes), nullable=False),
)

# What a form's search has met, in order. Reading it again restores the search after a kill.
search_events = Table(
    "search_events",
    metadata,
    Column("number", Integer, primary_key=True),
    text_column("crawl"),
    text_column("form"),
    Column("event", Packed(bytes), nullable=False),
)

_LOG = insert(search_events)


class Searches:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.upsert(forms)

    def reports(self, crawl: str | None = None) -> list[FormReport]:
        """The forms that were searched come first, the most fruitful at the top."""
        query = select(forms.c.report).where(~forms.c.is_copy).order_by(forms.c.crawl, forms.c.id)
        rows = self._db.rows(query.where(forms.c.crawl == crawl) if crawl else query)
        return sorted((row.report for row in rows), key=lambda form: (not form.searched, -form.records, form.page))

    def put(self, crawl: str, report: FormReport, state: bytes = b"", is_copy: bool = False) -> None:
        """Store a form's report and state. `reports` leaves out one that proved to be a copy of another form."""
        values = {"crawl": crawl, "id": report.id, "report": report, "state": state, "is_copy": is_copy}
        self._db.write(self._put, values)

    def saved(self, crawl: str) -> list[tuple[FormReport, bytes]]:
        rows = self._db.rows(select(forms).where(forms.c.crawl == crawl).order_by(forms.c.is_copy, forms.c.id))
        return [(row.report, row.state) for row in rows]

    def log(self, crawl: str, form: str, events: Iterable[bytes]) -> None:
        self._db.write(_LOG, [{"crawl": crawl, "form": form, "event": event} for event in events])

    def events(self, crawl: str, form: str) -> Iterator[bytes]:
        query = select(search_events).where(search_events.c.crawl == crawl, search_events.c.form == form)
        return (row.event for row in self._db.stream(query, search_events.c.number, batch=1000))

    def clear(self, crawl: str) -> None:
        with self._db.transaction():
            for table in (forms, search_events):
                self._db.write(delete(table).where(table.c.crawl == crawl))
