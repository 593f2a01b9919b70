"""Reads an edited spreadsheet, and finds each row's record and what was exported for it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from dewdrop.errors import UsageError
from dewdrop.escaping import one_line, unguarded
from dewdrop.metadata.columns import OTHER_COLUMNS, STATED_COLUMNS, VERSION
from dewdrop.metadata.labels import label_key
from dewdrop.model import Record
from dewdrop.options.spreadsheets import encoding_of, read_sheet
from dewdrop.store.exported_rows import ExportedRow, ExportedRows
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

_BATCH = 200
_BUILT_IN = {label_key(column): column for column in (*STATED_COLUMNS, *OTHER_COLUMNS, "other_fields")}


class EditedRow(NamedTuple):
    where: str
    """How a message names it."""
    cells: dict[str, str]
    record: Record
    exports: list[ExportedRow]
    """What it may have been made from, the latest first."""
    is_traced: bool
    """It says which export it was made from."""


class EditedSheet:
    def __init__(self, workspace: Workspace, data: bytes, name: str, max_unpacked: int) -> None:
        self._workspace, self._name, self._exported = workspace, name, ExportedRows(workspace.db)
        self._rows = read_sheet(data, name, "number", "url", max_unpacked=max_unpacked)
        self.encoding = encoding_of(data)
        self._headings = self._read_headings()
        self.columns = [_BUILT_IN.get(label_key(one), one_line(one)) for one in map(unguarded, self._headings)]
        if not self.columns:
            raise UsageError(f"{name} needs the column number or url, to say which record each row is.")
        if twice := [column for column, count in Counter(self.columns).items() if column and count > 1]:
            raise UsageError(f"{name} has two columns called {twice[0]}. Remove one.")

    def _read_headings(self) -> list[str]:
        """Under a group's name, a second row may name its columns. That row has no number or address."""
        upper, second = next(self._rows, (0, []))[1], list(islice(self._rows, 1))
        pairs = list(zip_longest(upper, second[0][1] if second else [], fillvalue=""))
        has_key = any(lower for heading, lower in pairs if label_key(heading) in ("number", "url"))
        if not has_key and any(label_key(lower) in _BUILT_IN for heading, lower in pairs if heading.lower() != "kind"):
            return [lower or heading for heading, lower in pairs]
        self._rows = chain(second, self._rows)
        return upper

    def __iter__(self) -> Iterator[EditedRow]:
        seen: set[int] = set()
        rows = (self._numbered(line, values) for line, values in self._rows if values != self._headings)
        while batch := list(islice(rows, _BATCH)):
            records = {one.number: one for one in self._workspace.catalogue.some([number for *_, number in batch])}
            exports = self._exported.of(records)
            for where, cells, number in batch:
                if number not in records:
                    raise UsageError(f"{where} names no record of this collection.")
                if number in seen:
                    raise UsageError(f"{where} is a second row for record {number}. Remove one.")
                seen.add(number)
                yield self._row(where, cells, records[number], exports[number])

    def _numbered(self, line: int, values: list[str]) -> tuple[str, dict[str, str], int]:
        where = f"{self._name}, row {line},"
        if any(values[len(self.columns) :]):
            raise UsageError(f"{where} has more cells than there are headings.")
        cells = {column: unguarded(value) for column, value in zip(self.columns, values, strict=False) if column}
        written, url = cells.get("number", ""), cells.get("url", "")
        # A column that is formatted as numbers may show 1204 as 1,204 or 1204.00.
        written = re.sub(r"[.,]00?$|[.,\s](?=\d{3}\b)", "", written)
        number = self._workspace.records.number_named(written or url)
        return where, cells, number or (0 if written else self._exported.numbers_by_url.get(url, 0))

    def _row(self, where: str, cells: dict[str, str], record: Record, exports: list[ExportedRow]) -> EditedRow:
        known = {record.url, record.found_at, *(one.cells["url"] for one in exports)}
        url = cells.get("url")
        if url and url not in known and key_of(url) not in map(key_of, known) and record.url == record.found_at:
            raise UsageError(
                f"{where} gives record {record.number} another address. Is the file from another collection, "
                "or was one column sorted alone?"
            )
        if record.gone:
            (record,) = self._workspace.catalogue.some([self._exported.successor(record.number)])
        if traced := [one for one in exports if one.version == cells.get(VERSION)]:
            return EditedRow(where, cells, record, traced, is_traced=True)
        fitting = [one for one in exports if not _has_mapped(one, cells)]
        return EditedRow(where, cells, record, fitting or exports, is_traced=False)


def _has_mapped(export: ExportedRow, cells: dict[str, str]) -> bool:
    """Whether it had a label under another column than the one that the sheet has for it."""
    return any(label in cells and label != column for column, labels in export.labels.items() for label in labels)
