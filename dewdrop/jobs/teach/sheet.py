"""Reads a spreadsheet of example items."""

from collections import Counter
from dataclasses import dataclass, field

from dewdrop.errors import UsageError
from dewdrop.escaping import one_line, unguarded
from dewdrop.metadata.columns import OTHER_COLUMNS, SEPARATOR, STATED_COLUMNS
from dewdrop.metadata.labels import label_key
from dewdrop.options.spreadsheets import read_sheet

MAX_BYTES, MAX_EXAMPLES, MAX_COLUMNS = 10_000_000, 50, 100  # Two or three examples are enough.
PICTURES = "images"
_KNOWN = {label_key(column): column for column in (*STATED_COLUMNS, "url", "kind", "title", PICTURES)}
_DERIVED = {label_key(column) for column in (*OTHER_COLUMNS, "other_fields")} - _KNOWN.keys() - {"language"}
"""The columns of records.csv that no page states."""


@dataclass
class Example:
    url: str
    values: dict[str, list[str]] = field(default_factory=dict)
    """By column of records.csv, or by label. A column with none says that the page has none."""
    is_item: bool = True
    where: str = "The example"
    """How a message names it."""

    @property
    def texts(self) -> list[str]:
        return [value for column, values in self.values.items() if column != PICTURES for value in values]


def read_examples(data: bytes, name: str) -> list[Example]:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is larger than {MAX_BYTES // 1_000_000} MB. Two or three examples are enough.")
    rows = read_sheet(data, name, "url")
    headings = [_KNOWN.get(label_key(cell), one_line(unguarded(cell))) for cell in next(rows, (0, []))[1]]
    if "url" not in headings:
        raise UsageError(f"{name} needs a column called url, for the address of each example's page.")
    if twice := [column for column, count in Counter(headings).items() if column and count > 1]:
        raise UsageError(f"{name} has two columns called {twice[0]}. Remove one.")
    if sum(map(bool, headings)) > MAX_COLUMNS:
        raise UsageError(f"{name} has more than {MAX_COLUMNS} columns.")
    examples = []
    for number, cells in rows:
        examples.append(_example(headings, cells, f"{name}, row {number}"))
        if len(examples) > MAX_EXAMPLES:
            raise UsageError(f"{name} has more than {MAX_EXAMPLES} examples. Two or three are enough.")
    if not examples:
        raise UsageError(f"{name} has no example below its headings.")
    return examples


def _example(headings: list[str], row: list[str], where: str) -> Example:
    if any(cell for at, cell in enumerate(row) if at >= len(headings) or not headings[at]):
        raise UsageError(f"{where} has a value under no heading.")
    cells = dict.fromkeys(filter(None, headings), "") | {
        column: unguarded(cell) for column, cell in zip(headings, row, strict=False) if column
    }
    url, kind = cells.pop("url"), cells.pop("kind", "").lower()
    if not url:
        raise UsageError(f"{where} has no url.")
    if kind not in ("", "item", "page"):
        raise UsageError(f"{where} has the kind {kind!r}. It should be item or page.")
    example = Example(url, is_item=kind != "page", where=where)
    for column, cell in cells.items() if example.is_item else ():
        if label_key(column) not in _DERIVED:
            parts = [cell] if column == "title" else cell.split(SEPARATOR.strip())
            example.values[column] = [one_line(part) for part in parts if any(map(str.isalnum, part))]
    return example
