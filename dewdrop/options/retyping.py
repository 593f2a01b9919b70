"""What a spreadsheet program makes of a cell by itself, on taking it for a number, a date or a time."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

_LONGEST = len("Wednesday, 30 September 1900 10:30:00 AM")
_NUMBER = re.compile(r"([$£€]? ?)([+-]?[\d.,]*\d[.,]?(?:e[+-]?\d{1,3})?)( ?[%$£€]?)", re.I)
_KEPT_DIGITS = 15  # Of a long number, the rest become zeros.
_SAVED_DATE = re.compile(r"\d{1,4}([/.-])\d\d?\1\d{2,4}|(?:\d\d?-)?[a-z]{3}-\d\d|\d\d?(?:-|\. )[a-z]{3}", re.I)
_TIME = re.compile(r"(?:(.*\d)[T ])?(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])m)?", re.I)
_YEAR = re.compile(r"\d{4}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_ZERO = date(1899, 12, 30)  # A date is stored as the number of days since.
_FIRST_DAY_OF_2000 = 36526


def is_retyped(written: str, saved: str) -> bool:
    """Whether the program, and not a person, made the second of the first."""
    if max(len(written), len(saved)) > _LONGEST:
        return False
    if written.lower() in ("true", "false"):
        return written.lower() == saved.lower()
    return _is_same_number(written, saved) or _is_same_time(written, saved) or _is_same_day(written, saved)


def _readings(digits: str) -> Iterator[Decimal]:
    """With a decimal point, and with a decimal comma."""
    for point, thousands in (".,", ",."):
        if re.fullmatch(rf"(?i)[+-]?(?:\d*|\d{{1,3}}(?:\{thousands}\d{{3}})+)(?:\{point}\d*)?(?:e.*)?", digits):
            yield Decimal(digits.replace(thousands, "").replace(point, "."))


def _is_same_number(written: str, saved: str) -> bool:
    ours, theirs = _NUMBER.fullmatch(re.sub(r"^\((\d+)\)$", r"-\1", written)), _NUMBER.fullmatch(saved)
    if not (ours and theirs):
        return False
    unit, saved_unit = ((match[1] + match[3]).strip() for match in (ours, theirs))
    if saved_unit not in ("", unit):
        return False
    for before in _readings(ours[2]):
        before /= 100 if unit == "%" and not saved_unit else 1
        for after in _readings(theirs[2]):
            if "e" in saved.lower():
                # It is saved as it is shown, such as 9.78E+12.
                if f"{before:.{len(after.as_tuple().digits) - 1}e}" == f"{after:e}" or _are_close(before, after):
                    return True
            # A program drops zeros and separators. It adds none, but to money and percentages.
            elif _are_close(before, after) and (saved_unit or theirs[2].replace(",", ".") == f"{after.normalize():f}"):
                return True
    return False


def _are_close(before: Decimal, after: Decimal) -> bool:
    is_cut = len(after.normalize().as_tuple().digits) <= _KEPT_DIGITS < len(before.as_tuple().digits)
    return before == after or (is_cut and abs(before - after) < abs(before).scaleb(1 - _KEPT_DIGITS))


def _is_same_time(written: str, saved: str) -> bool:
    ours, theirs = _TIME.fullmatch(written), _TIME.fullmatch(saved)
    if not (ours and theirs):
        return False
    clocks = {
        (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour), minute, second or "00")
        for _, hour, minute, second, half in (ours.groups(""), theirs.groups(""))
    }
    return len(clocks) == 1 and (ours[1] == theirs[1] or _is_same_day(ours[1] or "", theirs[1] or ""))


def _is_same_day(written: str, saved: str) -> bool:
    # A year alone is a number, so a date that became one was changed by hand.
    if len(ours := _date_parts(written)) < 2:
        return False
    if re.fullmatch(r"-?\d{1,6}", saved):
        return _is_day_number(written, int(saved), ours)
    years = _YEAR.findall(written) + _YEAR.findall(saved)
    if not _SAVED_DATE.fullmatch(saved) or _shape(written) == _shape(saved) or len(set(years)) > 1:
        return False
    # It reorders the parts, may shorten the year, and adds a missing day or year.
    theirs = _date_parts(saved)
    added = list(Counter(theirs) - Counter(ours))
    is_filled = len(ours) == 2 and len(theirs) == 3 and not Counter(ours) - Counter(theirs)
    return ours == theirs or (is_filled and (added == [1] or not _YEAR.search(written)))


def _is_day_number(written: str, days: int, parts: list[int]) -> bool:
    if days < (date.min - _DAY_ZERO).days:
        return False
    day, years = _DAY_ZERO + timedelta(days), _YEAR.findall(written)
    if years not in ([], [str(day.year)]):
        return False
    return (
        parts == sorted((day.year % 100, day.month, day.day))
        or (day.day == 1 and parts == sorted((day.year % 100, day.month)))
        or (not years and days >= _FIRST_DAY_OF_2000 and parts == sorted((day.month, day.day)))
    )


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text)


def _date_parts(text: str) -> list[int]:
    """In no order, with each year cut to two digits. Empty if it holds anything else."""
    parts = re.findall(r"\d+|[^\W\d]+", text.lower())
    if not all(part.isdecimal() or part[:3] in _MONTHS for part in parts):
        return []
    return sorted(int(part) % 100 if part.isdecimal() else _MONTHS.index(part[:3]) + 1 for part in parts)
