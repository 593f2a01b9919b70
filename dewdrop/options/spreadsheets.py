"""Tables as spreadsheet programs save them."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from zipfile import ZipFile

from w3lib.encoding import html_to_unicode

from dewdrop.errors import UsageError

MAX_TITLE_ROWS, MAX_TITLE_CHARACTERS = 20, 20_000  # Above the headings.
MAX_UNPACKED = 200_000_000
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d{1,3})?", re.I)
_SHOWN_PRECISION = 0.005  # A long number is saved as it is shown, such as 9.78E+12.
_SAVED_DATE = re.compile(r"\d{1,4}([/.-])\d\d?\1\d{2,4}|(?:\d\d?-)?[a-z]{3}-\d\d|\d\d?-[a-z]{3}", re.I)
_YEAR = re.compile(r"\d{4}")
_LONGEST_DATE = len("30 September 1900")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def refuse_workbook(data: bytes, name: str) -> None:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f'{name} is a workbook or an archive. Save it as "CSV UTF-8", or give the file inside.')


def read_rows(text: str, name: str, header: str = "") -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its number. In much of Europe, Excel parts the cells with semicolons."""
    first = header or text.lstrip().partition("\n")[0]
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=max(",;\t", key=first.count), skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except csv.Error as error:
        raise UsageError(f"{name}, row {number + 1}, is not valid CSV: {error}. Check its quotation marks.") from None


def read_sheet(data: bytes, name: str, heading: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of a CSV or XLSX file, from the one that has this `heading`. A title may stand above it."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f'{name} is an old kind of workbook. Save it as XLSX or as "CSV UTF-8".')
    rows: Iterator[tuple[int, list[str]]]
    if data.startswith(b"PK\3\4"):
        rows = _workbook_rows(data, name)
    else:
        text = html_to_unicode(None, data)[1]
        header = re.search(rf"(?im)^(?:.*[,;\t|])? *\"?{heading}\"? *(?:[,;\t|].*)?\r?$", text[:MAX_TITLE_CHARACTERS])
        rows = read_rows(text, name, header[0] if header else "")
    above = list(islice(rows, MAX_TITLE_ROWS))
    start = next((at for at, (_, cells) in enumerate(above) if heading in map(str.lower, cells)), 0)
    return chain(above[start:], rows)


def _workbook_rows(data: bytes, name: str) -> Iterator[tuple[int, list[str]]]:
    from openpyxl import load_workbook

    try:
        if sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED:
            raise UsageError(f"{name} is larger than {MAX_UNPACKED // 1_000_000} MB when it is unpacked.")
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        rows = list(enumerate(sheet.iter_rows(values_only=True), 1))
    except UsageError:
        raise
    except Exception as error:  # A damaged workbook can fail in many ways.
        raise UsageError(f'{name} cannot be read as an XLSX workbook ({error}). Save it as "CSV UTF-8".') from None
    return ((number, cells) for number, row in rows if any(cells := list(map(_as_typed, row))))


def _as_typed(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    )


def is_retyped(written: str, saved: str) -> bool:
    """Whether a spreadsheet program makes the second of the first by itself, on taking it for a number or a date."""
    if written.lower() in ("true", "false"):
        return written.lower() == saved.lower()
    if _NUMBER.fullmatch(written) and _NUMBER.fullmatch(saved):
        before, after = (float(text.replace(",", ".")) for text in (written, saved))
        return before == after or ("e" in saved.lower() and math.isclose(before, after, rel_tol=_SHOWN_PRECISION))
    # A year alone is a number, so a date that became one was changed by hand.
    if not _SAVED_DATE.fullmatch(saved) or len(written) > _LONGEST_DATE or len(ours := _date_parts(written)) < 2:
        return False
    theirs = _date_parts(saved)
    years = _YEAR.findall(written) + _YEAR.findall(saved)
    if _shape(written) == _shape(saved) or len(set(years)) > 1:
        return False
    # It reorders the parts, may shorten the year, and adds a missing day or year.
    return ours == theirs or (len(ours) == 2 and len(theirs) == 3 and not Counter(ours) - Counter(theirs))


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text)


def _date_parts(text: str) -> list[int]:
    """In no order, with each year cut to two digits. Empty if it holds anything else."""
    parts = re.findall(r"\d+|[^\W\d]+", text.lower())
    if not all(part.isdecimal() or part[:3] in _MONTHS for part in parts):
        return []
    return sorted(int(part) % 100 if part.isdecimal() else _MONTHS.index(part[:3]) + 1 for part in parts)
