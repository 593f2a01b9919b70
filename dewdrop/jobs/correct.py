"""Takes back an edited records.csv: works out what a curator changed, and stores it as corrections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import structs

from dewdrop.errors import UsageError
from dewdrop.escaping import one_line, unguarded
from dewdrop.export.description import Description, Publication
from dewdrop.export.tables import cells_of
from dewdrop.extract.strings import decode
from dewdrop.metadata.columns import OTHER_COLUMNS, SEPARATOR, STATED_COLUMNS
from dewdrop.metadata.labels import label_key
from dewdrop.model import Correction, Page, Record, RecordKind
from dewdrop.options.spreadsheets import is_retyped, read_rows, refuse_workbook
from dewdrop.store.curation import MAX_TITLE, Curation
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

MAX_SHEET_BYTES = 1_000_000_000
_NAMES = ("people", "places", "organisations", "dates")
"""Suggestions can be taken out, but a curator's own words belong in the stated columns."""
_UNREAD = ("number", "url", "text", "file", "other_fields", "date_edtf", "friendly_title", "friendly_url")
_BUILT_IN = {label_key(column): column for column in (*STATED_COLUMNS, *OTHER_COLUMNS, *_UNREAD)}


class CellChange(NamedTuple):
    number: int
    column: str
    old: str
    new: str


@dataclass
class Revision:
    """What a spreadsheet would change."""

    changes: list[CellChange] = field(default_factory=list)
    corrections: dict[int, Correction] = field(default_factory=dict)
    not_taken: Counter[str] = field(default_factory=Counter)
    """By column, the edits to what cannot be corrected."""
    retyped: int = 0
    """Cells that differ only as a spreadsheet program rewrites dates and numbers."""

    @property
    def notes(self) -> list[str]:
        notes = [f"Not taken, as Dewdrop works it out: {n:,} in {column}." for column, n in self.not_taken.items()]
        if self.retyped:
            notes.append(f"Left as they were, as the spreadsheet only rewrote a date or number: {self.retyped:,}.")
        return notes

    def apply(self, workspace: Workspace, who: str = "") -> None:
        Curation(workspace, who).decide(self.corrections)


def _values(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, text.split(SEPARATOR.strip())))))


class _Sheet:
    def __init__(self, workspace: Workspace, data: bytes, name: str) -> None:
        refuse_workbook(data, name)
        text, self._encoding = decode(Page("", data))
        self._workspace, self._name, self._rows = workspace, name, read_rows(text, name)
        self._publication, self.revision = Publication.of(workspace), Revision()
        headings = map(unguarded, next(self._rows, (0, []))[1])
        self._columns = [_BUILT_IN.get(label_key(heading), one_line(heading)) for heading in headings]
        if not {"number", "url"} & set(self._columns):
            raise UsageError(f"{name} needs the column number or url, to say which record each row is.")
        if twice := [column for column, count in Counter(self._columns).items() if column and count > 1]:
            raise UsageError(f"{name} has two columns called {twice[0]}. Remove one.")

    def rows(self) -> Iterator[tuple[str, Record, dict[str, str]]]:
        seen: set[int] = set()
        for line, values in self._rows:
            where = f"{self._name}, row {line},"
            if any(values[len(self._columns) :]):
                raise UsageError(f"{where} has more cells than there are headings.")
            cells = {column: unguarded(value) for column, value in zip(self._columns, values, strict=False) if column}
            record = self._record(cells, where)
            if record.number in seen:
                raise UsageError(f"{where} is a second row for record {record.number}. Remove one.")
            seen.add(record.number)
            yield where, record, cells

    def _record(self, cells: dict[str, str], where: str) -> Record:
        written, url = cells.get("number", "").removesuffix(".0"), cells.get("url", "")
        number = self._workspace.records.number_named(written or url)
        for record in self._workspace.catalogue.some([number] if number else []):
            if (
                url
                and key_of(url) not in (key_of(record.url), key_of(record.found_at))
                and record.url == record.found_at
            ):
                raise UsageError(
                    f"{where} gives record {number} another address. Is the file from another collection, "
                    "or was one column sorted alone?"
                )
            return record
        raise UsageError(f"{where} names no record of this collection.")

    def compare(self, where: str, record: Record, cells: dict[str, str]) -> None:
        revision, current = self.revision, cells_of(Description(record, self._publication))
        known = {label_key(column): column for column in current}
        before = correction = self._workspace.records.correction(record.number)
        for heading, new in cells.items():
            column = known.get(label_key(heading), heading)
            old = current.get(column, "")
            as_saved = old.encode(self._encoding, "replace").decode(self._encoding)
            if column in _UNREAD or _values(new) in (_values(old), _values(as_saved)):
                continue
            if is_retyped(old, new):
                revision.retyped += 1
            elif as_saved != old and "?" in new:
                raise UsageError(f'{where} has lost letters in {column}. Save the file as "CSV UTF-8".')
            elif changed := self._corrected(correction, record, column, old, new, where):
                correction = changed
                revision.changes.append(CellChange(record.number, column, old, new))
            else:
                revision.not_taken[column] += 1
        if correction != before:
            revision.corrections[record.number] = correction

    def _corrected(
        self, correction: Correction, record: Record, column: str, old: str, new: str, where: str
    ) -> Correction | None:
        if column == "title":
            if len(new) > MAX_TITLE:
                raise UsageError(f"{where} has a title of more than {MAX_TITLE:,} characters.")
            return structs.replace(correction, title=one_line(new))
        if column == "kind":
            if new.lower() not in tuple(RecordKind):
                raise UsageError(f"{where} has the kind {new!r}. It should be item, page or file.")
            return structs.replace(correction, kind=RecordKind(new.lower()))
        if column in _NAMES and set(_values(new)) < set(_values(old)):
            dropped = {*correction.dropped_names, *set(_values(old)) - set(_values(new))}
            return structs.replace(correction, dropped_names=sorted(dropped))
        if column in OTHER_COLUMNS:
            return None
        # The export adds these to what the record itself states.
        added = {"publisher": self._publication.publisher, "type": record.content_type, "source": record.found_at}
        values = [value for value in _values(new) if value != added.get(column)]
        return structs.replace(correction, values=correction.values | {column: values})


def read_revision(workspace: Workspace, data: bytes, name: str) -> Revision:
    """It changes nothing. A fault in any row refuses the whole file."""
    sheet = _Sheet(workspace, data, name)
    for row in sheet.rows():
        sheet.compare(*row)
    return sheet.revision
