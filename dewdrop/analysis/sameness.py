"""Whether two records that read alike are one item, or two."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from dewdrop.analysis.duplicates import SHORT_WORDS, comparable, similarity, steady_lines
from dewdrop.extract.media import picture_identity
from dewdrop.metadata.stated import DATE_TERMS, letters
from dewdrop.model import FileRole, RecordFile, StatedField

COPY_SIMILARITY = 90
DOUBTFUL_ROW, DOUBTFUL_PAGE = 60, 75  # Scores of `likeness` from which a newcomer may be an edited record.
SAME_IDENTIFIER, SAME_TITLE = 100, 50  # What each adds to that score.
COMPARED_CHARACTERS = 3000  # Enough to tell a record from its neighbours.
MAX_REPLACED = 6  # Words. A longer difference is rewriting, in which names and numbers differ by chance.
SHORT_WORD, SHORT_VALUE = 4, 200  # Characters. A longer value is prose, and is compared as text.
_TELLING = (("identifier",), DATE_TERMS, ("creator",))
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")


class Features(NamedTuple):
    """What the site says of a record, before any correction."""

    title: str
    text: str
    fields: Sequence[StatedField] = ()
    files: Sequence[RecordFile] = ()

    def stated(self, *terms: str) -> set[str]:
        return {letters(one.value) for one in self.fields if one.term in terms and "://" not in one.value} - {""}

    @property
    def short_values(self) -> dict[str, str]:
        """By label."""
        short = [one for one in self.fields if len(one.value) <= SHORT_VALUE and "://" not in one.value]
        short.sort(key=lambda one: (one.label, one.value))
        return {label: " ".join(one.value for one in some) for label, some in groupby(short, lambda one: one.label)}

    @property
    def pictures(self) -> set[str]:
        shown = (file for file in self.files if file.role != FileRole.TEXT)
        return {picture_identity(file.url) for file in shown}


def _conflict(one: set[str], other: set[str]) -> bool:
    return bool(one and other and not one & other)


def _are_other_things(one: str, other: str, slack: int) -> bool:
    """Two numbers, or two names that are more than `slack` slips of the pen apart."""
    if _DIGITS.search(one) and _DIGITS.search(other):
        return _DIGITS.sub("0", one) == _DIGITS.sub("0", other)
    return one.istitle() and other.istitle() and Levenshtein.distance(one, other) > slack


def _are_other_words(one: str, other: str, slack: int) -> bool:
    """In a title or a stated value, any word counts. In one as short as "II", a letter is no slip."""
    is_short = min(len(one), len(other)) <= SHORT_WORD
    return _are_other_things(one, other, slack) or Levenshtein.distance(one.lower(), other.lower()) > (not is_short)


def _has_replacement(one: str, other: str, slack: int, differ: Callable[[str, str, int], bool]) -> bool:
    left, right = _WORD.findall(one), _WORD.findall(other)
    for change in Levenshtein.opcodes(left, right):
        if change.tag == "replace" and change.src_end - change.src_start <= MAX_REPLACED:
            pairs = zip(left[change.src_start : change.src_end], right[change.dest_start :], strict=False)
            if any(differ(*pair, slack) for pair in pairs):
                return True
    return False


def are_distinct(one: Features, other: Features) -> bool:
    """They differ in a stated value, a name, a number or a picture. What only one of them has is no difference."""
    if _conflict(one.pictures, other.pictures):
        return True
    if any(_conflict(one.stated(*terms), other.stated(*terms)) for terms in _TELLING):
        return True
    texts = ("\n".join(steady_lines(side.text)) for side in (one, other))
    ours, theirs = one.short_values, other.short_values
    pairs = [(one.title, other.title), *((ours[label], theirs[label]) for label in ours.keys() & theirs.keys())]
    is_stated = any(_has_replacement(*pair, 0, _are_other_words) for pair in pairs)
    return is_stated or _has_replacement(next(texts), next(texts), 1, _are_other_things)


def is_copy(one: Features, other: Features, has_template: bool) -> bool:
    """Until analysis has taken the site's template away, any two short records are mostly the same text."""
    shorter, longer = sorted((letters(one.title), letters(other.title)), key=len)
    is_long = not has_template and min(one.text.count(" "), other.text.count(" ")) >= SHORT_WORDS
    return (
        bool(one.text and (is_long or shorter == longer or (not has_template and shorter in longer)))
        and similarity(comparable(one.text), comparable(other.text), COPY_SIMILARITY) > 0
        and not are_distinct(one, other)
    )


def likeness(old: Features, new: Features, is_row: bool) -> float:
    """How much `new` looks like `old` after an edit. A row's labels do not count: its neighbours have them too."""
    by_values = is_row and len(old.fields) > 1 and len(new.fields) > 1
    texts = [" ".join(one.value for one in side.fields) if by_values else side.text for side in (old, new)]
    score = fuzz.ratio(*(text[:COMPARED_CHARACTERS] for text in texts))
    score += SAME_TITLE * (bool(old.title) and letters(old.title) == letters(new.title))
    identifiers = old.stated("identifier"), new.stated("identifier")
    if identifiers[0] & identifiers[1]:
        return score + SAME_IDENTIFIER
    return score - SAME_TITLE * _conflict(*identifiers)
