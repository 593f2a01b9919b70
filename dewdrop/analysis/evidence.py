"""Clues to whether an English name is a person, a place or an organisation, from its words and those around it.

Its wording gives votes for each kind. What a vote or any other clue is worth is fitted: see confidence.py.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from dewdrop.analysis import wordnet as sorts
from dewdrop.analysis.languages import stop_words, zipf
from dewdrop.analysis.models import NameType, word_vector
from dewdrop.analysis.name_words import CALENDAR, EXAMPLES, HEADS, HONOURS, PARTICLES, PLACE_OPENERS, RANKS, TITLES
from dewdrop.analysis.wordnet import NOUN, VERB, wordnet

PERSON, PLACE, ORGANISATION, OTHER = NameType.PERSON, NameType.PLACE, NameType.ORGANISATION, NameType.OTHER
Votes = tuple[float, ...]
WEAK, FAIR, STRONG, DECISIVE = 0.7, 1.1, 1.5, 2.0
MIN_LIKENESS, MIN_LIKENESS_TO_OTHER, MIN_LEAD = 0.45, 0.55, 0.05
"""Cosines between a word and a kind's examples, and its lead over the next kind. OTHER drops a name, so needs more."""
SEVERAL_BEARERS, MANY_BEARERS = 3, 5  # Of a forename, among WordNet's people. More than "many" is proof by itself.
WELL_KNOWN, WELL_KNOWN_IF_SHORT = 3.3, 4.3  # Zipf frequencies. Almost any two letters are in the word list.
MAX_INITIALS = 5  # A longer word in capitals is more likely an ordinary name in a heading.
LOOK_BACK, LOOK_AHEAD = 40, 100  # Characters: enough for two words before a name, and a definition after it.
_KIND_OF_SORT = {sorts.PERSON: PERSON, sorts.LOCATION: PLACE, sorts.OBJECT: PLACE, sorts.GROUP: ORGANISATION}
_GENERIC = CALENDAR | TITLES | RANKS | PLACE_OPENERS | HONOURS | set(HEADS)
_PEOPLES = ("an", "ish", "ese", "er", "ch", "i")
_CAMEL_CASE = re.compile(r"(?<!\bMc)(?<!\bMac)(?<!\bFitz)(?<!\b[DLV][aeiu])(?<=[a-z])[A-Z]|[A-Z]{2}[a-z]")
_NUMBERED = re.compile(r"\d(?!\d*(?:st|nd|rd|th) )|\b(?=[CL])[CLXVI]{3,}$")
_HEAD = re.compile(r"(\w+)\.?(?: (?:of|for|on|in|at) .*)?$")
_BEFORE = re.compile(r"([\w-]+)( of)?\.? $")
_DEFINED = re.compile(r"(?: \([^()]*\))?(?: is| was| are| were|,) an? ([\w -]+)")
_NEXT_WORD = re.compile(r"[ -]([a-z]+)\b")
_BEFORE_TERM = re.compile(r"(?: an? |[a-z]{2} [a-z-]{3,} \()$")
_INITIAL = re.compile(r"(?:[A-Z]\.)+|[B-HJ-Z]")


@cache
def _centres() -> dict[NameType, Any]:
    centres: dict[NameType, Any] = {
        kind: sum(map(word_vector, examples.split())) for kind, examples in EXAMPLES.items()
    }
    return {kind: centre / (centre @ centre) ** 0.5 for kind, centre in centres.items()}


@lru_cache(maxsize=50_000)
def resembles(word: str) -> NameType | None:
    """The kind of name that a word is clearly used like, if any."""
    vector = word_vector(word)
    (best, kind), (second, _) = sorted(((float(vector @ c), k) for k, c in _centres().items()), reverse=True)[:2]
    least = MIN_LIKENESS_TO_OTHER if kind == OTHER else MIN_LIKENESS
    return kind if best > least and best - second > MIN_LEAD else None


@lru_cache(maxsize=50_000)
def is_ordinary(word: str) -> bool:
    """Whether it is mainly a common word and not a name, as "Stone" is and "Smith" is not."""
    lower, title = word.lower(), word.title()
    if lower in stop_words("en") or lower in _GENERIC:
        return not (word.isupper() and PLACE in listed_kinds(word))  # "US" is not "us".
    if "-" in word:
        return all(map(is_ordinary, filter(None, word.split("-"))))
    if not wordnet().is_common(wordnet().lemma(lower)):
        return False
    if listed_kinds(title)[:1] == (PLACE,) and not wordnet().uses(lower):
        return False
    # Vectors alone mislead, because the model keeps few and shares each among many words.
    return not (is_forename(title) or resembles(title) in set(listed_kinds(title)) - {OTHER})


@lru_cache(maxsize=50_000)
def is_nationality(word: str) -> bool:
    return word.endswith(_PEOPLES) and set(listed_kinds(word)) == {OTHER} and not is_forename(word)


@lru_cache(maxsize=50_000)
def is_forename(word: str) -> bool:
    lower, people = word.lower(), wordnet().forenames[word]
    if lower in _GENERIC or lower in stop_words("en"):
        return False
    signs = (people > 0) + (people > SEVERAL_BEARERS) + (resembles(word) == PERSON)
    return people > MANY_BEARERS or (signs > wordnet().is_common(lower) and PLACE not in listed_kinds(word))


@lru_cache(maxsize=50_000)
def listed_kinds(name: str) -> tuple[NameType, ...]:
    """What WordNet has under this very name, commonest first. "Germans" counts as "German"."""
    senses = [sense for sense in wordnet().senses(name, NOUN) if name in sense.words]
    if not senses and name.endswith("s"):
        senses = [s for s in wordnet().senses(name[:-1], NOUN) if name[:-1] in s.words and not s.is_instance]
    named = (s for s in senses if not (s.is_instance and s.sort == sorts.ARTIFACT))
    return tuple(_KIND_OF_SORT.get(s.sort, OTHER) if s.is_instance or s.sort == sorts.GROUP else OTHER for s in named)


def is_well_known(word: str) -> bool:
    return zipf(word) >= (WELL_KNOWN if len(word) > 2 else WELL_KNOWN_IF_SHORT)


@lru_cache(maxsize=50_000)
def from_wording(name: str) -> Votes:
    votes = [0.0] * 4
    if name.isupper() and len(name) > MAX_INITIALS and listed_kinds(name.title()):
        name = name.title()
    if _NUMBERED.search(name) or (_CAMEL_CASE.search(name) and (name[1].isupper() or not is_well_known(name))):
        votes[OTHER] += DECISIVE
    for kind, vote in _from_phrase(name) if " " in name else _from_word(name):
        votes[kind] += vote
    return tuple(votes)


def _from_word(word: str) -> Iterator[tuple[NameType, float]]:
    listed, likeness = listed_kinds(word), resembles(word)
    if is_ordinary(word):
        is_generic = _GENERIC.issuperset(word.lower().split("-")) or word.lower() in stop_words("en")
        yield OTHER, DECISIVE if is_generic or word.isupper() else STRONG
    elif listed and listed[0] != PERSON:
        yield listed[0], STRONG
    elif PLACE in listed:
        yield PLACE, WEAK
        yield PERSON, WEAK * (likeness == PERSON)
    elif listed or likeness == PERSON:
        yield PERSON, WEAK
    elif likeness is not None:
        yield likeness, FAIR
    elif word.isupper() and "." not in word and len(word) not in (3, 4) and not is_well_known(word):
        # Most bodies' initials are three or four letters. Others are more often keywords or codes.
        yield OTHER, DECISIVE


def _from_phrase(name: str) -> Iterator[tuple[NameType, float]]:
    words = name.split()
    first, last = words[0].lower().rstrip("."), words[-1].lower()
    ordinary = [is_ordinary(word.strip(".,'’")) for word in words]
    listed = listed_kinds(name)
    if listed and (listed[0] == PLACE or len(set(listed)) == 1):
        yield listed[0], STRONG
    head = _HEAD.search(name)
    kind = OTHER if HEADS.get(last) == OTHER else HEADS.get(head[1].lower()) if head else None
    starts_like_a_person = is_forename(words[0]) or _INITIAL.fullmatch(words[0])
    like_a_person = starts_like_a_person and all(word[0].isupper() or word in PARTICLES for word in words)
    is_command = name.isupper() and (first in stop_words("en") or wordnet().usual_part(first) == VERB)
    if is_command or (words[-1].istitle() and last in stop_words("en") and last[1:] and not is_forename(words[0])):
        yield OTHER, DECISIVE
    elif like_a_person and (kind is None or (len(words) == 2 and kind == PLACE)):
        yield PERSON, FAIR if ordinary[-1] else DECISIVE
    elif kind is not None:
        yield kind, WEAK if kind == PLACE and all(ordinary) else DECISIVE
    elif first in PLACE_OPENERS and (len(words) == 2 or words[1].islower()):
        yield PLACE, STRONG
    elif name.istitle() and not any(ordinary) and resembles(words[-1]) == PERSON:
        yield PERSON, FAIR


@lru_cache(maxsize=20_000)
def _kind_named_by(noun: str) -> NameType | None:
    """What a "painter", a "village", a "firm" or a "novel" is."""
    if noun in stop_words("en") or wordnet().usual_part(noun) != NOUN:
        return None
    if noun in HEADS:
        return HEADS[noun]
    sort = next((sense.sort for sense in wordnet().senses(noun, NOUN) if noun in sense.words), None)
    return OTHER if sort == sorts.COMMUNICATION else _KIND_OF_SORT.get(sort or 0)


def _is_a_term(before: str, after: str) -> bool:
    """Whether initials are a technical term, as in "WAL file" or "an API", and no name, as in "the BBC said"."""
    if _BEFORE_TERM.search(before):
        return True
    word = _NEXT_WORD.match(after)
    if not word or word[1] in stop_words("en"):
        return after.startswith("/")
    noun = wordnet().lemma(word[1])
    return wordnet().usual_part(noun) == NOUN and _kind_named_by(noun) in (None, OTHER)


def _defined_as(after: str) -> NameType | None:
    """What "is a small village" or ", a painter" says of the name before it."""
    noun = None
    for word in match[1].split() if (match := _DEFINED.match(after)) else ():
        if word in stop_words("en") or (noun and word.endswith("ed")):
            break
        noun = word if wordnet().usual_part(word) == NOUN else noun
    return _kind_named_by(noun) if noun else None


def from_context(text: str, start: int, end: int) -> Iterator[str]:
    """The clues that the words around a name give."""
    name, before, after = text[start:end], text[max(0, start - LOOK_BACK) : start], text[end : end + LOOK_AHEAD]
    if match := _BEFORE.search(before):
        previous = match[1].lower()
        if previous in TITLES and match[1].istitle() and not match[2]:
            yield "after a title"
        elif before.endswith(". "):
            pass
        elif previous in ("the", "a", "an"):
            yield "after an article"
        elif match[1].islower() and (kind := _kind_named_by(previous)) is not None and (not match[2] or kind == PLACE):
            yield f"called {kind.name.lower()}"
    if (kind := _defined_as(after)) is not None:
        yield f"defined as {kind.name.lower()}"
    # In the middle of a sentence, the model is right to take Bath for a place and Google for a company.
    if name.istitle() and " " not in name and is_ordinary(name):
        if before[-2:-1].islower() or before.endswith((", ", "; ")):
            yield "ordinary word with a capital"
    elif name.isupper() and name.isalpha() and not listed_kinds(name) and _is_a_term(before, after):
        yield "used as a term"
