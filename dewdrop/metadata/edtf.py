"""A stated date in the Library of Congress's Extended Date/Time Format, beside its own wording."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from dewdrop.metadata.dates import OTHER_CALENDAR, find_dates

_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl")
"""A catalogue's dates are not always in the language of its pages."""
_SEASONS = {
    21: "spring primavera printemps frühling frühjahr lente voorjaar",
    22: "summer verano été sommer estate verão zomer",
    23: "autumn fall otoño automne herbst autunno outono herfst najaar",
    24: "winter invierno hiver inverno",
}
_SEASON_OF = {word: number for number, words in _SEASONS.items() for word in words.split()}
_NUMERIC = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ]\d\d:\d\d.*)?)?)?")
_ABOUT = re.compile(
    r"(?:circa|ca?\.?|about|around|approx(?:imately|\.)?|um|vers|hacia|cerca de|omstreeks|rond)\s*(?=\d|[a-z]+ \d)|~"
)
_ABOUT_AFTER = re.compile(r",? \(?(?:circa|ca?\.?|approx\.?)\)?$")
_BEFORE = re.compile(r"(?:before|antes de|avant|vor|prima del|ante|voor) (.+)")
_AFTER = re.compile(r"(?:after|después de|après|nach|dopo il|post|depois de|na) (.+)")
_RANGE = re.compile(
    r"(?:between |from |entre |zwischen |tra |tussen )?(.+?\d{4}\S*?)"
    r"(?: ?[-–—/] ?| (?:to|and|a|y|et|à|bis|und|e|tot|en) )(.*\d{4}.*)"
)
_DECADE = re.compile(
    r"(?:the |años |années |anni |anos |jaren |década de )(\d{3})0['’]?s?|(\d{3})(?:0(?:['’]?s|er(?: jahre)?)|[-?xu])"
)
_ERA = re.compile(r"(?<=\d{4}) (?:c\.?e|a\.?d)\b\.?|\ba\.?d\.? ?(?=\d{4})")
_EARLY = re.compile(r"(?:a\.?d\.? ?(\d{1,3})|(\d{1,3}) ?(?:a\.?d|c\.?e))")
# A cataloguer gives a date of another calendar, and then the Gregorian one in brackets or after a sign.
_CONVERTED = re.compile(
    rf"(?:.*\d{OTHER_CALENDAR}|(?:a\.?h|a\.?m|an)\.? ?[\dxvi]+) ?[\[(=/] ?(?:i\.e\.,? )?([^\])]+)\)?", re.I
)
_SEASON = re.compile(r"(\w+),? (?:of |de |del )?(\d{4})")
_WEEKDAY_AND_TIME = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |,? (?:at )?\d\d?:\d\d.*")


@lru_cache(maxsize=4096)
def edtf(wording: str, language: str = "en", is_tag: bool = False) -> str:
    """Empty unless the whole wording has one meaning."""
    text = _ERA.sub("", wording.lower()).strip("[]. ")
    if match := _EARLY.fullmatch(text):
        return f"{int(match[1] or match[2]):04}"
    if match := _CONVERTED.fullmatch(text):
        return edtf(match[1], language)
    # In a tag, 1805-06 is a month; in a catalogue's row it is two years.
    if (is_tag or text.count("-") != 1) and (match := _NUMERIC.fullmatch(text.upper())):
        parts = [int(part) for part in match.groups() if part]
        with suppress(ValueError):
            if len(parts) != 2 or is_tag:
                return "-".join(date(*[*parts, 1, 1][:3]).isoformat().split("-")[: len(parts)])
    if match := _DECADE.fullmatch(text):
        # "The 1800s" may be ten years or a hundred.
        return "" if (decade := match[1] or match[2]).endswith("0") and text.endswith("s") else f"{decade}X"
    is_doubted, plain = text.endswith(("?", "(?)")), text.removesuffix("(?)").rstrip("?] ")
    bare = _ABOUT_AFTER.sub("", plain[match.end() :] if (match := _ABOUT.match(plain)) else plain)
    if mark := {(True, True): "%", (True, False): "?", (False, True): "~"}.get((is_doubted, bare != plain)):
        ends = edtf(bare, language).split("/")
        return "/".join(end + mark * (end != ".." and "X" not in end) for end in ends) if all(ends) else ""
    for pattern, form in ((_BEFORE, "../{}"), (_AFTER, "{}/..")):
        if match := pattern.fullmatch(text):
            return form.format(end) if (end := edtf(match[1], language)) and "/" not in end else ""
    if (match := _SEASON.fullmatch(text)) and match[1] in _SEASON_OF:
        return f"{match[2]}-{_SEASON_OF[match[1]]}"
    if single := _single(_WEEKDAY_AND_TIME.sub("", text), language):
        return single
    ends = [edtf(end, language) for end in match.groups()] if (match := _RANGE.fullmatch(text)) else [""]
    return "/".join(ends) if all(ends) and "/" not in "".join(ends) and ends == sorted(ends) else ""


def _single(text: str, language: str) -> str:
    has_words = any(map(str.isalpha, text))
    for tried in (language or "en", *(_LANGUAGES if has_words else ())):
        match list(find_dates(text, tried, None)):
            case [(found, iso)] if found == text and iso:
                return f"{iso[:2]}XX" if re.fullmatch(r"(\d\d)00/(?:\1)99", iso) and has_words else iso
    return ""


def years(form: str) -> tuple[int, int] | None:
    """The first and last year that an EDTF value may mean."""
    ends = [end[:4] for end in form.split("/") if end[:1].isdigit()]
    return (int(ends[0].replace("X", "0")), int(ends[-1].replace("X", "9"))) if ends else None
