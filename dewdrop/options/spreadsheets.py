"""Tables as spreadsheet programs save them."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import chain, islice

from w3lib.encoding import html_to_unicode

from dewdrop.errors import UsageError
from dewdrop.options.workbooks import Rows, worksheets

MAX_TITLE_ROWS, MAX_TITLE_CHARACTERS = 20, 20_000  # Above the headings.
MAX_UNPACKED = 200_000_000
_WORKBOOK, _OLD_WORKBOOK = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_MISREAD_BOM = "ï»¿"
_FROM_WINDOWS = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}
# LibreOffice gives private characters to the bytes that have no letter there.
_FROM_WINDOWS |= {0xF100 + byte: byte for byte in range(0x80, 0xA0)}


def refuse_workbook(data: bytes, name: str) -> None:
    if data.startswith((_WORKBOOK, _OLD_WORKBOOK)):
        raise UsageError(f'{name} is a workbook or an archive. Save it as "CSV UTF-8", or give the file inside.')


def encoding_of(data: bytes) -> str:
    return "utf-8" if data.startswith(_WORKBOOK) else html_to_unicode(None, data)[0]


def reread(text: str) -> str:
    """Puts right the letters of UTF-8 that a program opened as Western European. Others stay."""

    def letters(match: re.Match[str]) -> str:
        with suppress(UnicodeError):
            return match[0].translate(_FROM_WINDOWS).encode("latin-1").decode()
        return match[0]

    # The second half of "à" is a kind of space, which is trimmed from the end of a cell.
    return re.sub(r"[^\x00-\x7f]+", letters, re.sub(r"(?<=[a-z])Ã$", "Ã\xa0", text))


def read_rows(text: str, name: str, header: str = "") -> Rows:
    """In much of Europe, Excel parts the cells with semicolons."""
    first = header or text.lstrip().partition("\n")[0]
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=max(",;\t|", key=first.count), skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except csv.Error as error:
        raise UsageError(f"{name}, row {number + 1}, is not valid CSV: {error}. Check its quotation marks.") from None


def read_sheet(data: bytes, name: str, *headings: str, max_unpacked: int = MAX_UNPACKED) -> Rows:
    """The rows of a CSV or XLSX file, from the one that has one of these `headings`, if any has."""
    if data.startswith(_OLD_WORKBOOK):
        raise UsageError(f'{name} is an old kind of workbook. Save it as XLSX or as "CSV UTF-8".')
    sheets = worksheets(data, name, max_unpacked) if data.startswith(_WORKBOOK) else [_csv_rows(data, name, headings)]
    for rows in sheets:
        top = list(islice(rows, MAX_TITLE_ROWS))
        found = [at for at, (_, cells) in enumerate(top) if any(_bare(cell).lower() in headings for cell in cells)]
        if found:
            # A row of group names, just above the columns' own, may have the same word.
            start = found[0] + (found[0] + 1 in found)
            rows = chain([(top[start][0], list(map(_bare, top[start][1])))], top[start + 1 :], rows)
            if any(cell.startswith(_MISREAD_BOM) for _, cells in top for cell in cells):
                return ((number, list(map(reread, cells))) for number, cells in rows)
            return rows
    return iter(())


def _bare(heading: str) -> str:
    """A program that takes the byte order mark for text keeps the quotation marks after it, too."""
    for mark in ("\ufeff", _MISREAD_BOM):
        if heading.startswith(mark):
            return heading.removeprefix(mark).strip('"')
    return heading


def _csv_rows(data: bytes, name: str, headings: Collection[str]) -> Rows:
    text = html_to_unicode(None, data)[1]
    if _MISREAD_BOM in text[:MAX_TITLE_CHARACTERS]:
        text = reread(text)
    heading = rf"[ \"\ufeff]*(?:{'|'.join(headings)})[ \"]*"
    lines = (line for line in text[:MAX_TITLE_CHARACTERS].splitlines() if any(map(line.__contains__, ",;\t|")))
    header = next((line for line in lines if re.search(rf"(?i)(?:^|[,;\t|]){heading}(?:$|[,;\t|])", line)), "")
    return read_rows(text.lstrip("\ufeff"), name, header)
