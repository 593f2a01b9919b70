"""Dates as they are worded, and their ISO 8601 forms."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from dewdrop.metadata.months import month_numbers

_ORDINALS = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth twentieth twenty-first
"""
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi"
_CENTURIES = {name: number for names in (_ORDINALS, _NUMERALS) for number, name in enumerate(names.split())}
_LOOK_BACK = 12
"""Characters before a year: enough for the longest word in _NUMBERED or _DATING."""
_YEAR = r"(?:1\d|20)\d\d"
_DAY = r"[0-3]?\d"
_TH = r"(?:st|nd|rd|th|er|\.|º)?"
_OF = r"(?: of| de)?"
# What stands before a number that only looks like a year: "RFC 2045", "no. 1850", "port 2000".
_NUMBERED = re.compile(
    r"(?:\b(?!AD\b)[A-Z]{2,}|\b(?i:no|nr|number|page|pp?|port|line|room|box|item|ref|issue|version|size|of size)\.?)"
    r"[ :]{1,2}$"
)
_MEASURED = re.compile(r" ?(?:%|[x×] ?\d|(?:[kmc]?m|[kmg]i?b|bytes|bits|ms|feet|miles|rows|words|pages)\b)", re.I)
_BEFORE_CHRIST = re.compile(r" (?-i:B\.C\.(?:E\.)?|BCE?|v\. ?Chr\.|av\. J\.-C\.)(?!\w)")
OTHER_CALENDAR = r" ?(?:A\.? ?H|H|H\.? ?(?:Sh|Q)|S\.?H|Hijri|A\.?M|B\.?E|B\.?S|V\.?S|هـ|ه)\b\.?"
"""What follows a year of the Islamic, Persian, Jewish, Buddhist or Vikram calendar."""
_NOT_GREGORIAN = re.compile(rf"(?! H\.? [A-Z]){OTHER_CALENDAR}")  # A lone H before a name is an initial.
_DATING = re.compile(r"\b(?:in|since|until|circa|dated|during|born|died|©)\s$", re.I)


@cache
def _pattern(language: str) -> re.Pattern[str]:
    month = "|".join(sorted(map(re.escape, month_numbers(language)), key=len, reverse=True))
    forms = [
        rf"(?:(?P<d1>{_DAY}){_TH}{_OF}[ -])?(?P<m1>{month})\.?,?{_OF}[ -](?P<y1>{_YEAR})",
        rf"(?P<m2>{month})\.? (?P<d2>{_DAY}){_TH},? (?P<y2>{_YEAR})",
        rf"(?P<y3>{_YEAR})(?P<gap>[-/])(?P<m3>[01]\d)(?P=gap)(?P<d3>[0-3]\d)(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?",
        rf"(?P<first>{_DAY})(?P<mark>[/.-])(?P<second>{_DAY})(?P=mark)(?P<y4>{_YEAR})",
        rf"(?P<y5>{_YEAR})年(?:(?P<m5>[01]?\d)月(?:(?P<d5>{_DAY})日)?)?",
        rf"(?P<century>[12]?\d|{'|'.join(_ORDINALS.split())})(?:st|nd|rd|th|\.|e)?[ -](?:century|jahrhunderts?|siècle)",
        r"(?P<roman>[xvi]{1,5})(?:e|ème) siècle",
        r"(?-i:(?:A\.D\.|AD) (?P<early>[1-9]\d{0,3})|(?P<era>[1-9]\d{0,3}) (?:A\.D\.|AD|CE))",
        rf"\d{{1,4}}(?={_BEFORE_CHRIST.pattern})",
        r"(?P<decade>(?:1\d|20)\d)0(?:['’]?s|er)",
        rf"(?P<circa>(?:c\.|ca\.|circa) ?)?(?P<year>{_YEAR})(?: ?[-–—] ?(?P<until>{_YEAR}|\d\d?))?",
    ]
    return re.compile(rf"(?<![a-zà-ÿ\d_/.£$€#=+-])(?<!\d[:,])(?:{'|'.join(forms)})(?![a-z\d_/]|[.,:-]\d)", re.I)


def _calendar(year: str, month: int, day: str | None) -> str:
    try:
        return date(int(year), month, int(day or 1)).isoformat()[: 10 if day else 7]
    except ValueError:
        return ""


def _iso(match: re.Match[str], language: str) -> str:
    """Empty if the wording has no single meaning."""
    if name := match["m1"] or match["m2"]:
        month = month_numbers(language.partition("-")[0]).get(name.casefold(), 0)
        return _calendar(match["y1"] or match["y2"], month, match["d1"] or match["d2"])
    if year := match["y3"] or match["y5"]:
        number = match["m3"] or match["m5"]
        return _calendar(year, int(number), match["d3"] or match["d5"]) if number else year
    if year := match["y4"]:
        day_first = _calendar(year, int(match["second"]), match["first"])
        month_first = _calendar(year, int(match["first"]), match["second"])
        if not (day_first and month_first) or day_first == month_first:
            return day_first or month_first
        return {"en": "", "en-US": month_first}.get(language, day_first)
    if year := match["early"] or match["era"]:
        return f"{int(year):04}"
    if century := (match["century"] or match["roman"] or "").lower():
        hundreds = int(century) - 1 if century.isdigit() else _CENTURIES.get(century, -1)
        return f"{hundreds:02}00/{hundreds:02}99" if 0 <= hundreds < len(_ORDINALS.split()) else ""
    if decade := match["decade"]:
        # "The 1800s" may be ten years or a hundred.
        return "" if decade.endswith("0") else f"{decade}0/{decade}9"
    year, until = match["year"], match["until"] or ""
    end = year[: 4 - len(until)] + until
    if end >= year:
        return year if end == year else f"{year}/{end}"
    if "-" in match[0] and len(until) == 2:
        return _calendar(year, int(until), None)
    return f"{year}/{int(end) + 10 ** len(until)}" if len(until) < 4 and int(until) < 10 else ""


def find_dates(text: str, language: str, marked: Sequence[tuple[int, int]] | None) -> Iterator[tuple[str, str]]:
    """Each date's wording and ISO form. Relative dates, such as "today", are left out.

    A bare number is a year only inside one of the spans that the model has `marked` as a date, or after a word
    such as "in". Give None for a language whose model knows no dates, or for text that is labelled as a date.
    """
    if not re.search(r"\d\d\d|entury|ahrhundert|iècle|\d ?[AB]\.?[CD]|D\.? ?\d", text):
        return
    inside = {at for start, end in marked or () for at in range(start, end)}
    for match in _pattern(language.partition("-")[0]).finditer(text):
        before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
        if era := _BEFORE_CHRIST.match(text, match.end()) or _NOT_GREGORIAN.match(text, match.end()):
            yield match[0] + era[0], ""
            continue
        if match["year"] and not match["circa"]:
            doubtful = _NUMBERED.search(before) or _MEASURED.match(text, match.end())
            if doubtful or not (marked is None or match.start() in inside or _DATING.search(before)):
                continue
        iso = _iso(match, language)
        if iso or not (match["y3"] or match["year"]):
            yield match[0], iso
