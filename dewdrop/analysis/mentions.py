"""The names in one record, and how likely each is by that record's evidence alone."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex
from msgspec import Struct

from dewdrop.analysis import confidence, evidence
from dewdrop.analysis.boundaries import as_name, find_names
from dewdrop.analysis.confidence import Clues
from dewdrop.analysis.judge import Excerpt, excerpt_at
from dewdrop.analysis.languages import stop_words, zipf
from dewdrop.analysis.models import PUBLISHED, NameType, Span
from dewdrop.analysis.name_words import PARTICLES

Passages = Iterable[tuple[str, Sequence[Span]]]
HOPELESS = 2  # Hundredths. No judgement would save a less likely name.
LIKELY = 50
DEFINED = 85  # How often "is a village" and the like were right in the corpora: too few cases for the weights.
RARE_CLUE = 3  # A larger value needs a smaller weight, so fitting holds it back less for having few examples.
MAX_ZIPF = 6  # Each clue is scaled to lie between about 0 and 1.

_LOWER_CASE_WORD = regex.compile(r"\b\p{Ll}{5}|\b(?:is|was|are|has|had)\b")
_AFTER_LOWER_CASE = regex.compile(r"\b\p{Ll}+,? $")
_PHRASE = re.compile(r"\b(?!upon)[a-z]{4,} | by ")
_LIST_GAP = re.compile(r",? (?:and|or) |[,;] ")


class Mention(Struct, array_like=True):
    name: str
    count: int
    chances: list[int]
    """That it is right as a person, a place or an organisation, in hundredths."""
    excerpt: Excerpt | None = None
    """What the judge would be shown. Only English names have one."""
    stated: NameType | None = None


class Sighting(NamedTuple):
    clues: Clues
    excerpt: Excerpt


def _sightings(text: str, spans: Sequence[Span], language: str) -> Iterator[Sighting]:
    found = list(find_names(text, spans, language))
    is_heading = not _LOWER_CASE_WORD.search(text)
    clues: list[Clues] = [
        {
            f"model {'nothing' if kind is None else kind.name.lower()}": 1,
            "in a heading": is_heading,
            "whole passage": end - start == len(text),
            "in a sentence": bool(_AFTER_LOWER_CASE.search(text, max(0, start - evidence.LOOK_BACK), start)),
        }
        | (dict.fromkeys(evidence.from_context(text, start, end), RARE_CLUE) if language == "en" else {})
        for start, end, kind in found
    ]
    # The names in a list are mostly of one kind.
    for (one, one_clues), (other, other_clues) in pairwise(zip(found, clues, strict=True)):
        if _LIST_GAP.fullmatch(text, one[1], other[0]):
            for own, kind in (one_clues, other[2]), (other_clues, one[2]):
                own[f"beside {'nothing' if kind is None else kind.name.lower()}"] = 1
    return (Sighting(own, excerpt_at(text, start, end)) for own, (start, end, _) in zip(clues, found, strict=True))


def _of_foreign_words(words: Sequence[str], language: str) -> Clues:
    """A name is about as common in English text as in any other, and an ordinary word is not."""
    at_home, abroad = ([zipf(word.lower(), tag) / MAX_ZIPF for word in words] for tag in (language, "en"))
    gaps = [home - away for home, away in zip(at_home, abroad, strict=True)]
    return {
        "rarest word": min(at_home),
        "rarest word in English": min(abroad),
        "first word is native": gaps[0],
        "last word is native": gaps[-1],
        "begins with a stop word": words[0].lower() in stop_words(language),
    }


def _of_wording(name: str, language: str) -> Clues:
    words = name.split()
    clues: Clues = {
        "one word": len(words) == 1,
        "long": len(words) > 3,
        "capitals": name.isupper(),
        "lower case": not words[0][0].isupper() or not words[-1][0].isupper(),
        "lower case within": any(word.islower() and word not in PARTICLES for word in words[1:-1]),
        "digit": any(map(str.isdigit, name)),
        "short": len(name) < 4,
    }
    if language != "en":
        return clues | _of_foreign_words(words, language)
    return (
        clues
        | {f"wording {NameType(kind).name.lower()}": vote for kind, vote in enumerate(evidence.from_wording(name))}
        | {f"listed as {kind.name.lower()}": 1 for kind in evidence.listed_kinds(name)[:1]}
        | {
            "ordinary words": sum(map(evidence.is_ordinary, words)) / len(words),
            "ordinary first word": evidence.is_ordinary(words[0]),
            "forename": len(words) > 1 and evidence.is_forename(words[0]),
            "forename and ordinary word": len(words) == 2
            and evidence.is_forename(words[0])
            and evidence.is_ordinary(words[1]),
            "unknown word": len(words) == 1 and not (evidence.is_well_known(name) or evidence.listed_kinds(name)),
            "only a forename": len(words) == 1 and evidence.is_forename(name),
        }
    )


def clues_to_names(passages: Passages, language: str) -> Iterator[tuple[int, Excerpt, Clues]]:
    """For each name: how often it occurs, its most telling excerpt, and its clues."""
    by_name = defaultdict(list)
    for text, spans in passages:
        for sighting in _sightings(text, spans, language):
            by_name[sighting.excerpt.name].append(sighting)
    for name, sightings in by_name.items():
        totals: Counter[str] = Counter()
        for sighting in sightings:
            totals.update(sighting.clues)
        count = len(sightings)
        clues = {"bias": 1, "repeated": min(1.0, math.log(count, 4))} | {clue: n / count for clue, n in totals.items()}
        best = max(sightings, key=lambda one: one.clues["in a sentence"] - one.clues["in a heading"])
        yield count, best.excerpt, clues | _of_wording(name, language)


def _is_body(name: str, stated: NameType) -> bool:
    """A creator may be a society, or a venue whose name is all ordinary words."""
    words = name.split()
    is_plain = stated == NameType.PERSON and bool(words[1:]) and all(map(evidence.is_ordinary, words))
    return is_plain or evidence.from_wording(name)[NameType.ORGANISATION] >= evidence.DECISIVE


def certain(kind: NameType) -> list[int]:
    return [100 * (each == kind) for each in PUBLISHED]


def find_mentions(passages: Passages, language: str, stated: Iterable[tuple[str, NameType]]) -> list[Mention]:
    is_english, found = language == "en", {}
    for count, excerpt, clues in clues_to_names(passages, language):
        chances = [round(100 * chance) for chance in confidence.chances("english" if is_english else "foreign", clues)]
        if "defined as place" in clues and chances[NameType.PLACE] < DEFINED:
            chances = [0, DEFINED, 0]
        # The corpora have too little jargon and too few titles of works for the weights to know them.
        if "used as a term" in clues:
            found[excerpt.name] = Mention(excerpt.name, count, [0, 0, 0])
        elif max(chances) >= HOPELESS and clues.get("wording other", 0) < evidence.DECISIVE:
            found[excerpt.name] = Mention(excerpt.name, count, chances, excerpt if is_english else None)
    for written, kind in stated:
        # An imprint such as "Printed for the author" is no name, nor is what trimming leaves of it.
        name = as_name(written, language)
        if name and (" " in name or " " not in written) and not (is_english and _PHRASE.search(name)):
            kind = NameType.ORGANISATION if is_english and _is_body(name, kind) else kind
            found[name] = Mention(name, 1 + (found[name].count if name in found else 0), certain(kind), stated=kind)
    return list(found.values())


def words_of_names(mentions: Iterable[Mention], language: str) -> set[str]:
    """The words that are names in a record, by its own evidence. The "Society" of "Royal Society" is not one."""
    found: set[str] = set()
    for mention in (one for one in mentions if max(one.chances) >= LIKELY):
        words = [word for word in mention.name.split() if not word.islower()]
        may_be_plain = language == "en" and words[1:] and mention.chances[NameType.PERSON] < LIKELY
        found.update(word for word in words if not (may_be_plain and evidence.is_ordinary(word)))
    return found
