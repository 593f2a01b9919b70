"""Corrects where names begin and end. A model's spans often hold too much, too little, or no name at all."""

import re
from collections.abc import Iterator, Sequence

import regex

from dewdrop.analysis import evidence
from dewdrop.analysis.languages import stop_words
from dewdrop.analysis.models import NameType, Span
from dewdrop.analysis.name_words import CALENDAR, HEADS, HONOURS, JOINERS, PARTICLES, TITLES

MAX_NAME_WORDS, MAX_NAME_CHARACTERS = 10, 100
"""Anything longer is a title or a sentence."""

_CAPITALISED = r"(?:(?:\p{Lu}\.)+(?!\w)|(?:St|Mt)\.|\p{Lu}[\p{L}\p{M}]*(?:[-'’](?!s\b)\p{L}+)*(?![\w]))"
_RUN = regex.compile(
    rf"(?<![\w.'’/-]){_CAPITALISED}(?:(?: (?:{'|'.join(sorted(PARTICLES))}|upon|&)){{0,2}} {_CAPITALISED}){{0,8}}"
)
_OF = regex.compile(rf" (?:of|for)(?: {_CAPITALISED}){{1,4}}")
_POSSESSED = regex.compile(r"['’]s (\p{Lu}\w+)")
_EDGES = regex.compile(r"^[^\p{L}\p{N}]+|(?: ?['’]s?|[^\p{L}\p{N}\p{M}.])+$")
_BREAK = re.compile(r" ?[()\[\];:\"“”|] ?| [-–—/] ")
_BREAK_OR_COMMA = re.compile(f"{_BREAK.pattern}| ?, ")
_NOT_IN_NAMES = regex.compile(r"[^\p{L}\p{M}\p{N} .,&'’·・-]|\w\.\p{Ll}{2}|\p{Ll}\.\w")
_ABBREVIATION = re.compile(r"(?:\b[A-Z]|\b(?:Co|Inc|Ltd|Corp|Bros|Jr|Sr))\.$")
_ARTICLES = frozenset(("the", "a", "an", "der", "die", "das", "den", "dem", "des", "le", "la", "les"))

Candidate = tuple[int, int, NameType | None]
"""A name's start, end and type. The type is None if only its capitals found it, and not the model."""


def _is_name(name: str) -> bool:
    if not 2 <= len(name) <= MAX_NAME_CHARACTERS or name.count(" ") >= MAX_NAME_WORDS or _NOT_IN_NAMES.search(name):
        return False
    if max(map(len, name.split())) == 1 and name.isascii():
        return False
    uncased = name.lower() == name.upper()
    return sum(map(str.isalpha, name)) > 1 and (uncased or (name != name.lower() and len(name) > 2) or name.isupper())


def _trim(text: str, start: int, end: int, language: str) -> tuple[int, int]:
    """The span without any punctuation, possessive, article, title or lower-case words at its ends."""
    inner = _EDGES.sub("", text[start:end])
    start = text.find(inner, start)
    words = inner.split(" ")
    while words[1:] and _is_lead_in(words[0], words[1], language):
        start += len(words.pop(0)) + 1
    while words[1:] and ((words[-1].islower() and words[-1] not in HEADS) or _is_trailer(words[-1])):
        words.pop()
    name = " ".join(words)
    return start, start + len(name if _ABBREVIATION.search(name) else _EDGES.sub("", name.rstrip(".")))


def _is_trailer(word: str) -> bool:
    return word.lower() in JOINERS or (word.isupper() and word.lower().rstrip(",") in HONOURS)


def _is_lead_in(word: str, following: str, language: str) -> bool:
    lower = word.lower().rstrip(".")
    if word.islower() and "'" not in word and "-" not in word:
        return word not in PARTICLES or lower in stop_words(language)
    if lower in TITLES:
        return following.lower() not in JOINERS and (lower != "general" or not evidence.is_ordinary(following))
    return (
        word == "The"
        or (word in ("A", "An") and language == "en" and evidence.is_ordinary(following))
        or (language == "de" and lower in _ARTICLES)
    )


def _opens_sentence(text: str, start: int) -> bool:
    return text[max(0, start - 4) : start].rstrip(" \"“‘'(")[-1:] in ("", ".", "!", "?", ":")


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Stretches of capitalised words, less any that has its capital only for starting a sentence."""
    reached = 0
    for run in _RUN.finditer(text):
        start, end = run.span()
        if start < reached:
            continue
        words = run[0].split(" ")
        if HEADS.get(words[-1].lower()) in (NameType.ORGANISATION, NameType.OTHER) and (rest := _OF.match(text, end)):
            end = rest.end()
        elif words[0] in ("St", "St.", "Saint", "King", "Queen") and (rest := _POSSESSED.match(text, end)):
            end = rest.end() if rest[1].lower() in HEADS else end
        titles = [at for at, word in enumerate(words[:-1]) if word.lower() in TITLES or evidence.is_nationality(word)]
        if titles and evidence.from_wording(" ".join(words[titles[-1] + 1 :]))[NameType.PERSON] > 1:
            start += sum(len(word) + 1 for word in words[: titles[-1] + 1])
        elif words[0].lower() in stop_words("en") and _opens_sentence(text, start):
            start += len(words[0]) + 1
        if start < end:
            yield start, end
        reached = end


def _repaired(text: str, spans: Sequence[Span]) -> Iterator[Candidate]:
    """The model often takes only part of a name, or misses it. Capitals show where English names begin and end."""
    trimmed = [(*_trim(text, start, end, "en"), kind) for start, end, kind in spans]
    if text.isupper():
        yield from trimmed
        return
    at, absorbed = 0, set()
    for start, end in _runs(text):
        while at < len(trimmed) and trimmed[at][1] <= start:
            at += 1
        inside = [span for span in trimmed[at : at + MAX_NAME_WORDS] if span[0] < end]
        name = text[start:end]
        if not inside:
            if " " in name or not (_opens_sentence(text, start) and evidence.is_ordinary(name)):
                yield *_trim(text, start, end, "en"), None
        elif start <= inside[0][0] and inside[-1][1] <= end and (start, end) != inside[0][:2]:
            votes = evidence.from_wording(name)
            extra = text[start : inside[0][0]].strip()
            leads_in = extra and _opens_sentence(text, start) and evidence.is_ordinary(extra)
            describes = inside[0][2] in (NameType.OTHER, NameType.DATE) and inside[-1][2] == NameType.PERSON
            if leads_in or describes or name.split()[-1].lower() in CALENDAR:
                continue
            if max(votes) >= evidence.STRONG:
                absorbed.update(inside)
                yield *_trim(text, start, end, "en"), NameType(votes.index(max(votes)))
    yield from (span for span in trimmed if span not in absorbed)


def _pieces(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """Models run on across brackets and the like, and take "Windsor, Vermont" for one place."""
    for start, end, kind in spans:
        is_body = kind == NameType.ORGANISATION and not HEADS.keys().isdisjoint(
            re.findall(r"\w+", text[start:end].lower())
        )
        pattern = _BREAK if is_body else _BREAK_OR_COMMA
        for gap in pattern.finditer(text, start, end) if kind != NameType.DATE else ():
            yield start, gap.start(), kind
            start = gap.end()
        yield start, end, kind


def find_names(text: str, spans: Sequence[Span], language: str) -> Iterator[Candidate]:
    pieces = [span for span in _pieces(text, spans) if span[0] < span[1]]
    found = _repaired(text, pieces) if language == "en" else ((*_trim(text, s, e, language), k) for s, e, k in pieces)
    for start, end, kind in sorted(found, key=lambda candidate: candidate[:2]):
        if kind != NameType.DATE and _is_name(text[start:end]):
            yield start, end, kind


def as_name(written: str, language: str) -> str:
    """Text that is said to be a name, trimmed; or nothing, if it cannot be one."""
    name = written[slice(*_trim(written, 0, len(written), language))]
    return name if _is_name(name) else ""
