"""The judge: a small transformer that reads a few words around an English name, and says what it takes it for."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

if TYPE_CHECKING:
    import numpy as np

WORDS_BEFORE, WORDS_AFTER = 4, 4  # Seven of each cost half as much again, and found 3% more names.
MAX_CONTEXT = 80  # Characters to either side, which keeps any excerpt within the model's 512 tokens.

# The model's labels are O, and then B- and I- for each of PER, ORG, LOC and MISC. These are in NameType's order.
_OUTSIDE, _BEGINS, _CONTINUES = 0, [1, 5, 3, 7], [2, 6, 4, 8]
_WORD = re.compile(r"[^\W_]+|\S")
# Its training text had plain quotes and dashes.
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


class Excerpt(NamedTuple):
    before: str
    name: str
    after: str


class Judgement(Struct, array_like=True, frozen=True):
    chances: tuple[float, ...]
    """That the name's words are of each type, from PERSON to OTHER. The rest is that they are no name."""
    whole: float
    """The chance that the name begins and ends just there."""


def excerpt_at(text: str, start: int, end: int) -> Excerpt:
    before = text[max(0, start - MAX_CONTEXT) : start].split(" ")[-WORDS_BEFORE - 1 :]
    after = text[end : end + MAX_CONTEXT].split(" ")[: WORDS_AFTER + 1]
    return Excerpt(" ".join(before), text[start:end], " ".join(after))


def _judgement(excerpt: Excerpt, words: Sequence[re.Match[str]], rows: "np.ndarray") -> Judgement:
    start, end = len(excerpt.before), len(excerpt.before) + len(excerpt.name)
    inside = [at for at, word in enumerate(words) if word.start() < end and word.end() > start]
    first, last = inside[0], inside[-1]
    # The chance that each word is in the same name as the one before it.
    joins = [0, *(rows[1:, _CONTINUES].sum(axis=1) * (1 - rows[:-1, _OUTSIDE])), 0]
    whole = (1 - joins[first]) * min(joins[first + 1 : last + 1], default=1) * (1 - joins[last + 1])
    chances = (rows[first : last + 1, _BEGINS] + rows[first : last + 1, _CONTINUES]).mean(axis=0)
    return Judgement(tuple(round(float(chance), 3) for chance in chances), round(float(whole), 3))


def judge(excerpts: Sequence[Excerpt]) -> list[Judgement]:
    from dewdrop.analysis.tagger import tag

    words = [list(_WORD.finditer("".join(excerpt).translate(_PLAIN_MARKS))) for excerpt in excerpts]
    tagged = tag([[word[0] for word in own] for own in words])
    return list(map(_judgement, excerpts, words, tagged))
