"""The formats for spreadsheets and text mining: `csv` and `text`."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import ClassVar, NamedTuple

from dewdrop.escaping import cell
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.metadata import fields as f
from dewdrop.metadata.columns import SEPARATOR, STATED_COLUMNS, VERSION, Layout, column_of
from dewdrop.model import digest
from dewdrop.store.exported_rows import ExportedRow, ExportedRows

MAX_CELL = 32_000
"""Excel spills a cell of more than 32,767 UTF-16 units into the next row."""
MAX_LABEL_COLUMNS = 500
"""LibreOffice long opened no more than 1,024 columns. Further labels share the column `other_fields`."""
_VERSION_DIGITS = 10  # It need only tell apart the versions of one record.
_BATCH = 500

_ORDER = """url title creator contributor date description subject type physical_description coverage identifier source
    relation publisher institution rights language media_type people places organisations dates keywords images
    full_texts friendly_title friendly_url"""
_FROM_FACTS = {
    "institution": f.INSTITUTION,
    "language": f.LANGUAGE,
    "media_type": f.MEDIA_TYPE,
    "people": f.PERSON,
    "places": f.PLACE,
    "organisations": f.ORGANISATION,
    "dates": f.DATE,
    "keywords": f.KEYWORD,
    "images": f.IMAGE,
    "full_texts": f.FULL_TEXT,
}


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * MAX_CELL else units[: 2 * MAX_CELL].decode("utf-16-le", "ignore") + "…"


def cells_of(description: Description, layout: Layout | None = None) -> dict[str, str]:
    """A record's row by column, without its number and text. A `layout` puts labels where an export had them."""
    record, publication = description.record, description.publication
    values: dict[str, list[str]] = defaultdict(list)
    for stated in record.fields:
        values[column_of(stated, layout)].append(stated.value)
    values.pop("", None)
    values["type"].append(record.content_type)
    values["publisher"].append(publication.publisher)
    values["rights"] = values["rights"] or [description.default_rights]
    values["source"].append(record.found_at if description.is_row else "")
    values["date_edtf"] = [record.edtf.get(wording, "") for wording in values["date"]]
    values |= {column: [fact.value for fact in description.of(field)] for column, field in _FROM_FACTS.items()}
    cells = {column: SEPARATOR.join(filter(None, dict.fromkeys(listed))) for column, listed in values.items()}
    cells |= {"url": record.url, "title": description.title, "kind": record.kind, "friendly_url": record.friendly_url}
    cells |= {"held_within": description.within, "order_within": description.order} if record.within else {}
    cells["friendly_title"] = description.friendly_title if record.friendly_title else ""
    return {column: _fitted(text) for column, text in cells.items()}


def _exported_row(description: Description, cells: dict[str, str]) -> ExportedRow:
    labels: dict[str, list[str]] = {}
    for column, label in dict.fromkeys((column_of(one), one.label) for one in description.record.fields):
        labels.setdefault(column, []).append(label)
    labels.pop("", None)
    filled = {column: text for column, text in cells.items() if text}
    # The letter keeps a spreadsheet from taking it for a number.
    return ExportedRow("v" + digest(repr((filled, labels)))[:_VERSION_DIGITS], filled, labels)


class TableRow(NamedTuple):
    """The cells that every row has are kept in the format's own notation. The labels' columns depend on all rows."""

    first: str
    labels: dict[str, str]
    last: str


class TableWriter(IncrementalWriter[TableRow]):
    """A table with a row for each record. It remembers each row, for when the table comes back edited."""

    summary_type = TableRow
    text_column: ClassVar[str] = "text"

    def cell(self, text: str) -> str:
        raise NotImplementedError

    def write_table(self, headings: list[str], rows: Iterator[tuple[int, str]]) -> None:
        """Each row is a record's number and its other cells."""
        raise NotImplementedError

    def start(self) -> None:
        self._first, self._last = [*_ORDER.split(), self.text_column, "kind"], ["date_edtf", VERSION]
        self._fixed = {*self._first, *STATED_COLUMNS, *self._last}
        self._labels: dict[str, str] = {}
        self._unremembered: list[tuple[int, ExportedRow]] = []
        # The heading depends on every record's labels, so the rows wait in a file.
        self._waiting = self.job.open_files.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
        self._count = 0

    def setting(self) -> object:
        return self._first, self._last

    def write(self, description: Description) -> TableRow:
        return self.row(description, description.text)

    def row(self, description: Description, text: str) -> TableRow:
        exported = _exported_row(description, cells := cells_of(description))
        self._unremembered.append((description.record.number, exported))
        if len(self._unremembered) >= _BATCH:
            self._remember()
        cells |= {self.text_column: _fitted(text), VERSION: exported.version}
        first, last = ("".join(self.cell(cells.get(one, "")) for one in some) for some in (self._first, self._last))
        return TableRow(first, {column: value for column, value in cells.items() if column not in self._fixed}, last)

    def _remember(self) -> None:
        ExportedRows(self.job.workspace.db).remember(self._unremembered)
        self._unremembered = []

    def take(self, number: int, row: TableRow) -> None:
        self._labels |= row.labels
        pickle.dump((number, *row), self._waiting)
        self._count += 1

    def finish(self) -> None:
        self._remember()
        labels, surplus = list(self._labels)[:MAX_LABEL_COLUMNS], set(list(self._labels)[MAX_LABEL_COLUMNS:])
        labels += ["other_fields"] if surplus else []
        self.write_table([*self._first, *labels, *self._last], self._rows(labels, surplus))
        self._waiting.close()

    def _rows(self, labels: list[str], surplus: set[str]) -> Iterator[tuple[int, str]]:
        self._waiting.seek(0)
        empty = self.cell("")
        for _ in range(self._count):
            number, first, cells, last = pickle.load(self._waiting)
            if surplus:
                others = (f"{label}: {value}" for label, value in cells.items() if label in surplus)
                cells["other_fields"] = _fitted(SEPARATOR.join(others))
            yield number, first + "".join([self.cell(cells[one]) if one in cells else empty for one in labels]) + last


class CsvWriter(TableWriter):
    file: ClassVar[str] = "records.csv"

    def cell(self, text: str) -> str:
        return ',"' + cell(text).replace('"', '""') + '"'

    def write_table(self, headings: list[str], rows: Iterator[tuple[int, str]]) -> None:
        # Without the byte order mark, Excel does not read UTF-8.
        table = self.open_text(self.file, "utf-8-sig")
        table.write(f'"number"{"".join(map(self.cell, headings))}\r\n')
        table.writelines(f"{number}{cells}\r\n" for number, cells in rows)


class TextWriter(CsvWriter):
    """A file of plain text for each record. Metadata goes in a CSV file, so that corpus tools do not count it."""

    file = "metadata.csv"
    text_column = "file"

    def write(self, description: Description) -> TableRow:
        name = f"{description.record.number}.txt"
        self.path(name).write_bytes(f"{description.text}\n".encode())
        return self.row(description, name)
