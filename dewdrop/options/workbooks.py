"""Reads XLSX workbooks."""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any
from zipfile import ZipFile

from dewdrop.errors import UsageError

Rows = Iterator[tuple[int, list[str]]]
"""Each row that is not blank, with its number."""

# The format's escapes of a carriage return and of an underscore, which openpyxl leaves in.
_ESCAPE = re.compile(r"_x00(0D|5F)_")


class TextCell(str):
    """The value of a cell that is stored as text, which no spreadsheet program has rewritten."""


def worksheets(data: bytes, name: str, max_unpacked: int) -> Iterator[Rows]:
    from openpyxl import load_workbook

    try:
        size = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True) if size <= max_unpacked else None
    except Exception as error:  # A damaged workbook can fail in many ways.
        raise _unreadable(name, error) from None
    if book is None:
        raise UsageError(f"{name} is larger than {max_unpacked // 1_000_000:,} MB when it is unpacked.")
    return (_rows(sheet, name) for sheet in book.worksheets)


def _unreadable(name: str, error: Exception) -> UsageError:
    return UsageError(f'{name} cannot be read as an XLSX workbook ({error}). Save it as XLSX or as "CSV UTF-8".')


def _rows(sheet: Any, name: str) -> Rows:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    width = 0
    try:
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if any(cells := list(map(_as_typed, row))):
                # A cell that was emptied at the end of a row may not be stored.
                width = max(width, len(cells))
                yield number, cells + [""] * (width - len(cells))
    except Exception as error:
        raise _unreadable(name, error) from None


def _as_typed(value: object) -> str:
    if isinstance(value, str):
        return TextCell(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), value).strip())
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return "" if value is None else str(value)
