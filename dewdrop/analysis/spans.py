"""Running the models over text. They cost more than all the rest of analysis, so they read as little as they can."""

import re
from collections.abc import Collection, Iterator

import regex

from dewdrop.analysis import data, evidence, models
from dewdrop.analysis.models import NameType, Span

MAX_PASSAGE = 1500
"""A model reads at most this many characters at once, which bounds its memory."""
CONTEXT_WORDS = 4
"""spaCy's encoder looks no further than this to either side of a word."""
MIN_GAP = 20  # Characters. Excerpts closer than this are read as one, since each text has a cost of its own.

# A full stop after a capitalised or short word may only end an abbreviation, as in "Prof. Lee" or "v. Smith".
_SENTENCE_END = re.compile(r"(?:\b[a-z]{4,}|\d\d|[)”])[.!?]+\s+(?=[^\sa-z\d])|[。！？\n]\s*")
_YEAR = re.compile(r"(?<![\d.])(?:1\d|20)\d\d(?!\d)")
_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}\w*(?:(?:\.? ?|[-'’]| & )\p{Lu}\w*)*")


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence and where it starts. One that is too long comes in parts."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        while end - start > MAX_PASSAGE:
            low, high = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
            cuts = (text.rfind(gap, low, high) + len(gap) for gap in (". ", "; ", ", ", " "))
            cut = next((cut for cut in cuts if cut > low), high)
            yield start, text[start:cut].rstrip()
            start = cut
        if end > start:
            yield start, text[start:end].rstrip()
        start = end


def _may_be_a_name(found: regex.Match[str]) -> bool:
    """Whether capitalised English words are worth the model's time, or would be dropped whatever it said."""
    word: str = found[0]
    if not word.isalpha():
        return "_" not in word or " " in word
    if len(word) == 1:
        return False
    if evidence.is_ordinary(word):
        return word.istitle() and bool(found.start() > 1)
    return evidence.from_wording(word)[NameType.OTHER] < evidence.FAIR


def _excerpts(sentence: str) -> Iterator[tuple[int, str]]:
    """The parts of an English sentence around whatever may be a name or a year."""
    wanted = [*filter(_may_be_a_name, _CAPITALISED.finditer(sentence)), *_YEAR.finditer(sentence)]
    parts: list[list[int]] = []
    for start, end in sorted(found.span() for found in wanted):
        for _ in range(CONTEXT_WORDS + 1):
            start = sentence.rfind(" ", 0, max(0, start - 1)) + 1
            end = sentence.find(" ", end + 1) % (len(sentence) + 1)
        if parts and start <= parts[-1][1] + MIN_GAP:
            parts[-1][1] = end
        else:
            parts.append([start, end])
    return ((start, sentence[start:end]) for start, end in parts)


def _worth_reading(text: str, recogniser: str) -> Iterator[tuple[int, str]]:
    for at, sentence in sentences(text):
        if recogniser == data.MODELS["en"]:
            yield from ((at + start, excerpt) for start, excerpt in _excerpts(sentence))
        elif not sentence.islower() or _YEAR.search(sentence):
            yield at, sentence


def find_spans(texts: Collection[str], recogniser: str) -> dict[str, list[Span]]:
    """The names and dates in each text. What is found in one text does not depend on the others."""
    parts = {text: list(_worth_reading(text, recogniser)) for text in texts}
    # A batch takes as many steps as its longest text has words.
    distinct = sorted({part for wanted in parts.values() for _, part in wanted}, key=lambda part: (len(part), part))
    found = dict(zip(distinct, models.by_spacy(recogniser, distinct), strict=True))
    return {
        text: [(at + start, at + end, kind) for at, part in wanted for start, end, kind in found[part]]
        for text, wanted in parts.items()
    }
