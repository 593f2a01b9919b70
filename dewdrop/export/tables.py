"""The formats for spreadsheets and text mining: `csv` and `text`."""

import csv
import pickle
from collections import defaultdict
from tempfile import TemporaryFile
from typing import ClassVar

from dewdrop.escaping import cell, unguarded
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.metadata import fields as f
from dewdrop.metadata.columns import SEPARATOR, STATED_COLUMNS, column_of

MAX_CELL = 32_000
"""Excel spills a cell of more than 32,767 UTF-16 units into the next row."""
MAX_LABEL_COLUMNS = 500
"""LibreOffice long opened no more than 1,024 columns. Further labels share the column `other_fields`."""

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


def cells_of(description: Description) -> dict[str, str]:
    """A record's row by column, without its number and text."""
    record, publication = description.record, description.publication
    values: dict[str, list[str]] = defaultdict(list)
    for stated in record.fields:
        values[column_of(stated)].append(stated.value)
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


class CsvWriter(IncrementalWriter[dict[str, str]]):
    summary_type = dict[str, str]
    file: ClassVar[str] = "records.csv"
    last_column: ClassVar[str] = "text"

    def start(self) -> None:
        self._columns = [*_ORDER.split(), self.last_column, "kind"]
        self._fixed = {*self._columns, *STATED_COLUMNS, "date_edtf"}
        self._labels: dict[str, None] = {}
        # The heading depends on every record's labels, so the rows wait in a file.
        self._waiting = self.job.open_files.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
        self._count = 0

    def write(self, description: Description) -> dict[str, str]:
        return self.row(description, description.text)

    def row(self, description: Description, last: str) -> dict[str, str]:
        cells = cells_of(description) | {self.last_column: _fitted(last)}
        return {column: cell(text) for column, text in cells.items() if text or column not in self._fixed}

    def take(self, number: int, cells: dict[str, str]) -> None:
        self._labels |= {column: None for column in cells if column not in self._fixed}
        pickle.dump((number, cells), self._waiting)
        self._count += 1

    def finish(self) -> None:
        labels = list(self._labels)
        surplus = set(labels[MAX_LABEL_COLUMNS:])
        columns = [*self._columns, *labels[:MAX_LABEL_COLUMNS], *(["other_fields"] if surplus else []), "date_edtf"]
        # Without the byte order mark, Excel does not read UTF-8.
        rows = csv.writer(self.open_text(self.file, "utf-8-sig"), quoting=csv.QUOTE_NONNUMERIC)
        rows.writerow(["number", *map(cell, columns)])
        self._waiting.seek(0)
        for _ in range(self._count):
            number, cells = pickle.load(self._waiting)
            if surplus:
                others = (f"{label}: {unguarded(value)}" for label, value in cells.items() if label in surplus)
                cells["other_fields"] = cell(_fitted(SEPARATOR.join(others)))
            rows.writerow([number, *(cells.get(column, "") for column in columns)])
        self._waiting.close()


class TextWriter(CsvWriter):
    """A file of plain text for each record. Metadata goes in a CSV file, so that corpus tools do not count it."""

    file = "metadata.csv"
    last_column = "file"

    def write(self, description: Description) -> dict[str, str]:
        name = f"{description.record.number}.txt"
        self.path(name).write_bytes(f"{description.text}\n".encode())
        return self.row(description, name)
