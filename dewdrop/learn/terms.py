"""Gives each slot its DCMI term: by its label where the table knows it, or else by what its values look like."""

import re
from collections.abc import Sequence
from statistics import fmean

import regex

from dewdrop.learn.samples import mostly, share
from dewdrop.metadata.edtf import edtf
from dewdrop.metadata.labels import read_label
from dewdrop.plan.tree import Element, ancestry

SHORT_DATE, SHORT_CODE = 45, 30  # Characters.
PROSE = 50  # An average length of values, in characters, from which they read as sentences.
WEB_YEAR = 1995  # A full date since then may be that of posting.
YEAR = re.compile(r"(?<![\w./])(?:c\.?)?(1[0-9]\d\d|20[0-4]\d)(?:s|er)?(?!\w)")
_MEASURES = re.compile(r"\d ?[x×] ?\d")
_ACCESSION = re.compile(r"\d{4}(?:\.\d+[a-z]?)+")  # Museums number by year and gift.
_IN_FIGURES = re.compile(r"(?:[0-3]?\d[./] ?){1,2}(?:1\d|20)\d\d")
_PAGES = re.compile(r"(?:\(|pp?\. ?)\d+ ?[-–] ?\d+\)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d|(?<!\d)\d\d?(?!\d).*\d{4}")
_WORD = r"(?:\p{Lu}[\p{L}'’-]*\.?)"
_NAME = regex.compile(rf"{_WORD}(?:(?:,? (?:\p{{Ll}}{{1,3}} ){{0,2}}|(?<=\.)){_WORD}){{1,5}}")
_LIFE = re.compile(r"\s*\(.*\)|,? (?:\w{1,2}\. ?)?\d{4}.*")
_LEAD = re.compile(r"(?:by|von|par|por|door|di) ", re.I)
_CLASS_TERMS = ("creator", "date", "issued", "medium", "extent", "description", "identifier", "subject", "rights")
"""Those that a class is trusted to name. "Title", "type" and "source" mean too many things in markup."""


def is_date(text: str) -> bool:
    if _IN_FIGURES.fullmatch(text):
        return True
    if len(text) > SHORT_DATE or not YEAR.search(text) or _MEASURES.search(text):
        return False
    if _ACCESSION.fullmatch(text):
        return bool(edtf(text)) and text.count(".") == 2
    words = re.findall(r"[^\W\d]{4,}", text)
    # The first word may be a day of the week, or "about" in some language.
    return (len(words) <= 1 and not any(map(str.istitle, words))) or bool(
        edtf(text) or (edtf(text.partition(" ")[2]) and len(words) <= 2 and not text.partition(" ")[2].isdigit())
    )


def is_name(text: str) -> bool:
    parts = re.split(r"; | and | & ", _LIFE.sub("", text))
    # Commas part the authors of a paper, if each has two words or more. Any short word may stand before the last.
    listed = re.split(r", ?(?:[a-z]{1,3} )?| (?:and|und|et|[ey&]) ", text)
    parts = listed if len(listed) > 1 and all(" " in part for part in listed) else parts
    return all(_NAME.fullmatch(_LEAD.sub("", part, count=1)) for part in parts) and ("," in text or not text.isupper())


def is_code(text: str) -> bool:
    has_words = len(re.findall(r"[^\W\d]{3,}", text)) > 2 or re.search(r"\d [^\W\dA-Z]{2,}|[^\W\d], \d{4}", text)
    is_other = has_words or _MEASURES.search(text) or _PAGES.fullmatch(text)
    return len(text) <= SHORT_CODE and any(map(str.isdigit, text)) and not is_other


def are_days_of_posting(dates: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether these are days in the web's time, on pages that tell of something older."""
    is_recent = mostly(_DAY.search(date) and _years(date) and min(_years(date)) >= WEB_YEAR for date in dates)
    return is_recent and share(min(_years(text), default=WEB_YEAR) < WEB_YEAR for text in texts) >= 1 / 2


def _years(text: str) -> list[int]:
    return [int(year) for year in YEAR.findall(re.sub(r"T|(?<=\d)[./](?=\d{4})", " ", text))]


def term_by_markup(element: Element | None) -> str:
    """The term that the class or id of an element, or of its parents, names, as `artist-name` does."""
    near = [one for one in ancestry(element)[:3] if one.tag != "body"] if element is not None else []
    names = " ".join(f"{one.get('class') or ''} {one.get('id') or ''}" for one in near)
    labels = (read_label(word) for word in re.findall(r"[A-Z]?[a-z]+", names))
    return next((label.term for label in labels if label and label.term in _CLASS_TERMS), "")


def term_by_values(values: Sequence[str]) -> tuple[str, float]:
    """What a slot's values look like, and how strongly. The strongest slot takes the term."""
    distinct = list(dict.fromkeys(values))
    if (dates := share(map(is_date, distinct))) >= 0.6:
        return "date", dates
    if mostly(map(is_code, values)) and len(distinct) >= 0.9 * len(values):
        return "identifier", len(distinct) / len(values)
    if (names := share(map(is_name, distinct))) >= 0.6 and len(distinct) > 1:
        return "creator", names
    length = fmean(map(len, values))
    return ("description", min(1, length / (5 * PROSE))) if length >= PROSE else ("", 0)
