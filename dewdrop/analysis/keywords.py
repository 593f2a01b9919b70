"""The words of a record, as lemmas, and which of them set it apart from the rest of the site."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from msgspec import Struct

from dewdrop.analysis.evidence import is_ordinary
from dewdrop.analysis.languages import stop_words, words
from dewdrop.analysis.name_words import CALENDAR, TITLES
from dewdrop.analysis.wordnet import ADJECTIVE, ADVERB, NOUN, VERB, wordnet

KEYWORDS = 10
MAX_TERMS = 1000
"""Only this many of a record's most frequent words are candidates."""
TITLE_WEIGHT = 2
NAME_WEIGHT = 0.3
"""A name is published as a name already."""

_UNSPACED = r"\p{Han}\p{Katakana}ー\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_WORD = regex.compile(r"(?<!\p{Han})\p{Han}{2,6}(?!\p{Han})|[\p{Katakana}ー]{3,20}")
_NOT_IN_WORDS = regex.compile(f"[{_UNSPACED}'’]|--")
_LONG_HAN = regex.compile(r"\p{Han}{7,}")
# Anything else in a run of characters makes it an identifier, an address, a formula or debris.
_PLAIN = regex.compile(r"[\p{P}¿¡<>--[_/\\@#%&]]*([\p{L}\p{M}'’-]{3,40}?)(?:['’]s)?[\p{P}--[_/\\@#%&(]]*", regex.V1)
_ELIDED = regex.compile(r"^\p{L}{1,2}['’](?=\p{L}{3})")
_STUTTER = regex.compile(r"(.)\1\1")
# Words that say how to use a page, or are too general to say what it is about.
_EMPTY_ENGLISH = words("""
    click page http https www html etc use new like example note follow way thing previous untitled title non-specific
    yes chapter section appendix introduction ibid vol
""")
_BESIDE_NAMES = CALENDAR | TITLES
_MISREAD = [
    (regex.compile(seen), meant)
    for seen, meant in map(
        str.split, ("b h", "li h", "rn m", "m rn", "ii u", "cl d", "vv w", "c e", "l i", "i l", "f s", "n u")
    )
]
_PART_WEIGHTS = {NOUN: 1.0, ADJECTIVE: 0.6, VERB: 0.45, ADVERB: 0.0}


class Term(Struct, array_like=True):
    word: str
    """The lemma, with capitals only if the record never has it without."""
    count: int
    weight: float
    """How good a keyword a word of its sort makes."""
    known: bool
    """It is in a dictionary."""

    @property
    def key(self) -> str:
        return self.word.lower()


class Word(NamedTuple):
    written: str
    lemma: str
    weight: float
    known: bool


@cache
def _has_word_list(language: str) -> bool:
    from wordfreq import available_languages

    # The lists of these three need segmenters that are not installed.
    return language in available_languages() and language not in ("zh", "ja", "ko")


def _frequency(word: str, language: str) -> float:
    """On the Zipf scale, where "the" is near 8, "mill" 4 and a word that is in no list 0."""
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, language)) if _has_word_list(language) else 0.0


def _english(written: str) -> Word | None:
    lower = written.lower()
    lemma = wordnet().lemma(lower)
    if not _EMPTY_ENGLISH.isdisjoint((lower, lemma)) or (written != lower and lower in _BESIDE_NAMES):
        return None
    part = wordnet().usual_part(lemma)
    is_mixed = not (written.islower() or written.isupper() or written[1:].islower() or "-" in written)
    if written != lower and (is_mixed or not (part and is_ordinary(written))):
        lemma = written
    return Word(written, lemma, _PART_WEIGHTS.get(part, 0.6), bool(part))


def _foreign(written: str, language: str) -> Word:
    import simplemma

    try:
        lemma = simplemma.lemmatize(written, language, low_memory=True)
    except ValueError:
        return Word(written, written, 1.0, not _has_word_list(language))
    weight = 0.5 if language == "de" and lemma.islower() else 1.0
    return Word(written, lemma, weight, simplemma.is_known(written, language, low_memory=True))


def _is_debris(written: str, frequency: float, language: str) -> bool:
    """Of a word in no dictionary. Common misreadings, such as "tbe" and "whicli", are even in word lists."""
    lower = written.lower()
    if len(written) < (4 if frequency > 2.5 or written.istitle() else 6) or _STUTTER.search(lower):
        return True
    if "-" in written:
        parts = written.split("-")
        return len(parts) > 2 or not all(part.islower() and _frequency(part, language) > 3 for part in parts)
    if not (written.islower() or written.istitle()) and (written[0].islower() or frequency < 2):
        return True
    meant = (lower[: m.start()] + right + lower[m.end() :] for seen, right in _MISREAD for m in seen.finditer(lower))
    return any(_frequency(word, language) > max(3.5, frequency + 2) for word in meant)


@lru_cache(maxsize=100_000)
def _word(token: str, language: str) -> Word | None:
    """A run of characters without its punctuation, if it is a word that could be a keyword."""
    if not (match := _PLAIN.fullmatch(token)):
        return None
    written, stops = match[1] if language == "en" else _ELIDED.sub("", match[1]), stop_words(language)
    if written.lower() in stops or _NOT_IN_WORDS.search(written):
        return None
    word = _english(written) if language == "en" else _foreign(written, language)
    if not word or not word.weight or len(word.lemma) < 3 or word.lemma.lower() in stops:
        return None
    frequency = _frequency(written.lower(), language)
    if (frequency > 6 and not stops) or (not word.known and _is_debris(written, frequency, language)):
        return None
    # The commonest words of a language say little, however rare they are on one site.
    weight = word.weight * min(1.0, max(0.3, (6.6 - frequency) / 2))
    return word._replace(weight=weight, known=word.known or frequency >= 2)


def _tokens(text: str) -> Counter[str]:
    if text.isascii():
        return Counter(text.replace("--", " ").split())
    return Counter(regex.sub("[—–]", " ", text).split())


def _unspaced_words(text: str) -> Counter[str]:
    """Without a dictionary, a short run of Han or katakana is the nearest thing to a word, and in long runs of Han
    a pair of characters that recurs."""
    pairs = Counter(run[at : at + 2] for run in _LONG_HAN.findall(text) for at in range(len(run) - 1))
    return Counter(_UNSPACED_WORD.findall(text)) + Counter({pair: n for pair, n in pairs.items() if n > 1})


def count_terms(
    title: str, text: str, language: str, names: Collection[str] = (), barred: Collection[str] = ()
) -> list[Term]:
    """The words of `names` keep their spelling: Mr Mills is no mill. `barred` words are left out."""
    tokens = _tokens(text)
    tokens.update(dict.fromkeys(_tokens(title), TITLE_WEIGHT - 1))
    terms: dict[str, Term] = {}
    for token, count in tokens.items():
        if (word := _word(token, language)) and word.written not in barred:
            if word.written in names:
                word = Word(word.written, word.written, NAME_WEIGHT, True)
            term = terms.setdefault(word.lemma.lower(), Term(word.lemma, 0, word.weight, word.known))
            term.count += count
            if word.lemma.islower():
                term.word, term.weight = word.lemma, word.weight
    if language in ("zh", "ja"):
        terms |= {word: Term(word, count, 1.0, True) for word, count in _unspaced_words(f"{title} {text}").items()}
    return sorted(terms.values(), key=lambda term: -term.count)[:MAX_TERMS]


def _coarse(count: int) -> int:
    """Counts move in doublings, so that a few new pages leave most records' keywords as they were."""
    return count.bit_length()


def choose(terms: list[Term], spread: Mapping[str, int], records: int) -> list[Term]:
    """The words that are frequent here and rare elsewhere. `spread` says how many records hold each."""

    def score(term: Term) -> float:
        rarity = _coarse(records) - _coarse(max(2, spread[term.key])) + 1.5
        return math.pow(term.count, 0.65) * rarity * term.weight

    # A word in no dictionary must recur, here and elsewhere, or it is likely to be a misprint.
    trusted = (term for term in terms if term.known or term.count > 3 or (term.count > 1 and spread[term.key] > 2))
    return sorted(trusted, key=lambda term: -score(term))[:KEYWORDS]
