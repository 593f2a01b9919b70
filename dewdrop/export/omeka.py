"""The `omeka` format: a folder of files, and a spreadsheet each for the CSV Import of Omeka Classic and of Omeka S."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain, count

from msgspec import Struct, msgpack

from dewdrop.escaping import one_line, web_address
from dewdrop.export.description import Description
from dewdrop.export.packages import PackageWriter, caption_of, labelled, with_links_apart
from dewdrop.export.writer import render
from dewdrop.metadata.fields import BY_TERM
from dewdrop.model import FileRole, RecordKind, StatedField

CLASSIC_SEPARATOR = "^^"
"""Fixed by Omeka's CSV Report, the one layout whose files and item types Classic maps by itself."""
CLASSIC_TEXT = "Item Type Metadata:Text"
MAX_COLLECTIONS_NAMED = 50  # Nobody makes more by hand.

_ELEMENTS = {term: field.element for term, field in BY_TERM.items() if field and field.element}
_ELEMENTS |= {"title": "title", "alternative": "title", "language": "language"}
_UNCLEAR_AS_ELEMENTS = ("isPartOf", "bibliographicCitation")
_MARKUP = re.compile(r"<|&(?=[#\w])")
_PART_OF_A_SEPARATOR = re.compile(r"\^(?=\^|\Z)")
_FIGURE = re.compile(r"(?<=<)(/?)(?:figure|figcaption)\b")
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"', re.S)


class OmekaRow(Struct, array_like=True):
    """All that the spreadsheets need of one record. Its text waits in a file."""

    number: int
    is_page: bool
    within: list[tuple[str, int]]
    """Each container's title, with the position in it or else 0."""
    fields: list[StatedField]
    files: dict[str, str]
    """The caption of each, by name."""
    has_text: bool
    is_mainly_text: bool
    unsaved: int

    @property
    def captions(self) -> list[str]:
        return [f"{name}: {caption}" for name, caption in self.files.items() if caption]


def _classic_element(stated: StatedField) -> tuple[str, str]:
    """Classic has only Dublin Core's fifteen elements. What fits none is a description that bears its label."""
    known = BY_TERM.get(stated.term)
    if stated.term in _ELEMENTS and stated.term not in _UNCLEAR_AS_ELEMENTS:
        return _ELEMENTS[stated.term], stated.value
    return _ELEMENTS.get(stated.term, "description"), labelled(stated, known.label if known else "")


def _as_html(text: str) -> str:
    """Classic reads every cell as HTML. Only what it would take for markup is escaped."""
    return _MARKUP.sub(lambda match: escape(match[0]), text)


def _classic_cell(values: Iterable[str]) -> str:
    # PHP takes a backslash for an escape. Entities are decoded before a cell is split, so a caret needs an element.
    safe = (_PART_OF_A_SEPARATOR.sub("<span>^</span>", value).replace("\\", "&#92;") for value in values)
    return CLASSIC_SEPARATOR.join(dict.fromkeys(safe))


def _classic_cells(row: OmekaRow, html: str, files_at: str) -> dict[str, str]:
    values: dict[str, list[str]] = defaultdict(list)
    # Lists show an item's first description, so that must be a true one.
    for stated in sorted(row.fields, key=lambda one: one.term not in _ELEMENTS):
        element, value = _classic_element(stated)
        value = f'<a href="{escape(stated.uri)}">{_as_html(value)}</a>' if stated.uri else _as_html(value)
        values[f"Dublin Core:{element.title()}"].append(value)
    if html:
        # Classic shows its Text only in items of the type Text, and its HTML has no figures.
        values[CLASSIC_TEXT if row.is_mainly_text else "Dublin Core:Description"].append(_FIGURE.sub(r"\1div", html))
    if row.captions:
        values["Dublin Core:Description"].append("<br>".join(["Files:", *map(_as_html, row.captions)]))
    return {column: _classic_cell(listed) for column, listed in values.items()} | {
        "itemType": "Text" if row.is_mainly_text else "",
        "collection": _collection(row),
        "file": ",".join(files_at + name for name in row.files),
    }


def _collection(row: OmekaRow) -> str:
    return row.within[0][0].replace("\\", "/") if row.within else ""


def _s_values(row: OmekaRow) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for stated in sorted(with_links_apart(row.fields), key=lambda one: not one.term):
        values[f"dcterms:{stated.term or 'description'}"].append(stated.value if stated.term else labelled(stated))
    if row.captions:
        values["dcterms:tableOfContents"] = row.captions
    return values


def _php_line(cells: Iterable[str]) -> str:
    """CSV as PHP reads it: a backslash protects the next character, and stays. Omeka S trims the space after one."""
    padded = (f"{cell} " if cell.endswith("\\") else cell for cell in cells)
    quoted = (_QUOTE_OR_ESCAPE.sub(lambda match: '""' if match[0] == '"' else match[0], cell) for cell in padded)
    return '"' + '","'.join(quoted) + '"\r\n'


class OmekaWriter(PackageWriter[OmekaRow]):
    summary_type = OmekaRow | None

    def start(self) -> None:
        super().start()
        for name in ("files", "texts"):
            (self.folder / name).mkdir()
        # Classic fetches files only by address, and splits addresses at commas.
        self._files_at = web_address(f"{self.publication.base_url}{self.folder.name}/files/").replace(",", "%2C")
        self._packed_rows: list[bytes] = []

    def write_item(self, description: Description) -> OmekaRow:
        record, item = description.record, self.pack(description, "files", self._files_at)
        if item.html:
            self.path(f"texts/{record.number}.html").write_bytes(item.html.encode())
        is_page = record.kind == RecordKind.PAGE
        is_shown = any(file.role != FileRole.TEXT for file in record.files)
        return OmekaRow(
            number=record.number,
            is_page=is_page,
            within=[(one_line(container.title), container.position or 0) for container in record.within],
            fields=item.fields,
            files={name: caption_of(file) for name, file in item.files.items()},
            has_text=bool(item.html),
            is_mainly_text=bool(item.html) and (is_page or not is_shown),
            unsaved=item.unsaved,
        )

    def take(self, number: int, summary: OmekaRow | None) -> None:
        self._packed_rows += [msgpack.encode(summary)] if summary else []

    def finish(self) -> None:
        def place_of(packed: bytes) -> tuple[object, ...]:
            row = msgpack.decode(packed, type=OmekaRow)
            return not row.is_page, row.within, row.number

        # Omeka's "Next item" follows the order of import.
        self._packed_rows.sort(key=place_of)
        self._write_classic()
        separator = self._write_s()
        collections = sorted({_collection(row) for row in self._rows()} - {""})
        steps = render(
            "omeka.txt",
            items=len(self._packed_rows),
            files=sum(len(row.files) for row in self._rows()),
            unsaved=sum(row.unsaved for row in self._rows()),
            files_at=self._files_at,
            example=next((name for row in self._rows() for name in row.files), ""),
            collections=collections[:MAX_COLLECTIONS_NAMED],
            has_more_collections=len(collections) > MAX_COLLECTIONS_NAMED,
            separator=separator,
        )
        (self.folder / "IMPORT.txt").write_bytes(steps)

    def _rows(self) -> Iterator[OmekaRow]:
        return (msgpack.decode(packed, type=OmekaRow) for packed in self._packed_rows)

    def _html(self, row: OmekaRow) -> str:
        return self.read(f"texts/{row.number}.html").decode() if row.has_text else ""

    def _write_classic(self) -> None:
        elements = (f"Dublin Core:{element.title()}" for element in dict.fromkeys(["title", *_ELEMENTS.values()]))
        columns = [*elements, CLASSIC_TEXT, "itemType", "collection", "file"]
        sheet = csv.DictWriter(self.open_text("items.csv"), columns, quoting=csv.QUOTE_ALL)
        sheet.writeheader()
        sheet.writerows(_classic_cells(row, self._html(row), self._files_at) for row in self._rows())

    def _write_s(self) -> str:
        """Returns the separator of values. Omeka S has no way to escape one, so it is a character that none has."""
        columns, used = {"dcterms:title": None}, set[str]()
        for values in map(_s_values, self._rows()):
            columns |= dict.fromkeys(values)
            used.update(*chain(*values.values()))
        separator = next(one for one in chain("|¦‖", map(chr, count(ord("│")))) if one not in used)
        sheet = self.open_text("items-s.csv")
        sheet.write(_php_line([*columns, "html", "file"]))
        for row in self._rows():
            values = _s_values(row)
            cells = [separator.join(dict.fromkeys(values.get(column, ()))) for column in columns]
            html = self._html(row).replace(separator, f"&#{ord(separator)};")
            sheet.write(_php_line([*cells, html, separator.join(row.files)]))
        return separator
