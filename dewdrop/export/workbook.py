"""The format `xlsx`: the table of `csv`, in cells of text that no spreadsheet program rewrites.

The XML is written here so that the cells of an unchanged record can be kept. A library would make each one again.
"""

import io
import re
from collections.abc import Iterator
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from dewdrop.errors import DewdropError
from dewdrop.escaping import printable
from dewdrop.export.tables import TableWriter
from dewdrop.export.writer import resource

MAX_RECORDS = 2**20 - 1  # The rows of a worksheet, less the headings.
_PARTS = {
    "[Content_Types].xml": "types.xml",
    "_rels/.rels": "package.rels",
    "xl/workbook.xml": "workbook.xml",
    "xl/_rels/workbook.xml.rels": "workbook.rels",
    "xl/styles.xml": "styles.xml",
}
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def _member(name: str) -> ZipInfo:
    """It has no time of its own, so the same records give the same file."""
    member = ZipInfo(name)
    member.compress_type = ZIP_DEFLATED
    member._compresslevel = 1  # type: ignore[attr-defined]  # Public only from Python 3.13.
    return member


class WorkbookWriter(TableWriter):
    def cell(self, text: str) -> str:
        if not text:
            return '<c s="1"/>'
        text = _LIKE_AN_ESCAPE.sub("_x005F_", escape(printable(text)))
        return f'<c s="1" t="inlineStr"><is><t>{text}</t></is></c>'

    def write_table(self, headings: list[str], rows: Iterator[tuple[int, str]]) -> None:
        if self.job.total > MAX_RECORDS:
            raise DewdropError(f"A workbook holds up to {MAX_RECORDS:,} records. Remove discovery/xlsx, and use csv.")
        before, after = resource("xlsx/sheet.xml").split("<sheetData/>")
        with ZipFile(self.folder / "records.xlsx", "w") as book:
            for name, template in _PARTS.items():
                book.writestr(_member(name), resource(f"xlsx/{template}"))
            with io.TextIOWrapper(book.open(_member("xl/worksheets/sheet1.xml"), "w"), "utf-8", newline="") as sheet:
                sheet.write(f'{before}<sheetData><row r="1">{"".join(map(self.cell, ["number", *headings]))}</row>')
                for line, (number, cells) in enumerate(rows, 2):
                    sheet.write(f'<row r="{line}"><c><v>{number}</v></c>{cells}</row>')
                sheet.write(f"</sheetData>{after}")
