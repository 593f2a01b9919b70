"""The words of a record, as lemmas, and which of them set it apart from the rest of the site, by TF-IDF."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from msgspec import Struct

from dewdrop.analysis.evidence import is_ordinary
from dewdrop.analysis.languages import UNSPACED, has_word_list, stop_words, words, zipf
from dewdrop.analysis.name_words import CALENDAR, TITLES
from dewdrop.analysis.wordnet import wordnet

KEYWORDS = 10  # For each record, and for the site.
MAX_TERMS = 1000
"""Only this many of a record's most frequent words are candidates."""
TITLE_WEIGHT = 2  # A word in the title counts twice.
RARE, UNCOMMON, FAMILIAR, COMMON, STOP_WORD = 2, 2.5, 3, 3.5, 6
"""Zipf frequencies. Below RARE a word list holds mostly misprints, and above STOP_WORD words such as "the"."""
MIN_LETTERS = 3  # Shorter words are nearly all abbreviations.
MANY_USES = 3  # A word in no dictionary needs more uses than this in one record, unless other records have it too.
MISPRINT_GAP = 2  # A word is a misreading of a similar one that is a hundred times as common.
_UNSPACED_WORD = regex.compile(r"(?<!\p{Han})\p{Han}{2,6}(?!\p{Han})|[\p{Katakana}ー]{3,20}")
_NOT_IN_WORDS = regex.compile(f"[{UNSPACED}ー'’]|--")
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


class Term(Struct, array_like=True):
    word: str
    """The lemma, with capitals only if the record never has it without."""
    count: int
    known: bool
    """It is in a dictionary."""

    @property
    def key(self) -> str:
        return self.word.lower()


class Word(NamedTuple):
    written: str
    lemma: str
    known: bool


def _english(written: str) -> Word | None:
    lower = written.lower()
    lemma = wordnet().lemma(lower)
    if not _EMPTY_ENGLISH.isdisjoint((lower, lemma)) or (written != lower and lower in _BESIDE_NAMES):
        return None
    part = wordnet().usual_part(lemma)
    is_mixed = not (written.islower() or written.isupper() or written[1:].islower() or "-" in written)
    if written != lower and (is_mixed or not (part and is_ordinary(written))):
        lemma = written
    return Word(written, lemma, bool(part))


def _foreign(written: str, language: str) -> Word:
    import simplemma

    try:
        lemma = simplemma.lemmatize(written, language, low_memory=True)
    except ValueError:
        return Word(written, written, not has_word_list(language))
    return Word(written, lemma, simplemma.is_known(written, language, low_memory=True))


def _is_debris(written: str, frequency: float, language: str) -> bool:
    """Whether a word in no dictionary is an OCR error or a code. Some, such as "tbe", are even in word lists."""
    lower = written.lower()
    if len(written) < (4 if frequency > UNCOMMON or written.istitle() else 6) or _STUTTER.search(lower):
        return True
    if "-" in written:
        parts = written.split("-")
        return len(parts) > 2 or not all(part.islower() and zipf(part, language) > FAMILIAR for part in parts)
    if not (written.islower() or written.istitle()) and (written[0].islower() or frequency < RARE):
        return True
    meant = (lower[: m.start()] + right + lower[m.end() :] for seen, right in _MISREAD for m in seen.finditer(lower))
    return any(zipf(word, language) > max(COMMON, frequency + MISPRINT_GAP) for word in meant)


@lru_cache(maxsize=100_000)
def _word(token: str, language: str) -> Word | None:
    """A run of characters without its punctuation, if it is a word that could be a keyword."""
    if not (match := _PLAIN.fullmatch(token)):
        return None
    written, stops = match[1] if language == "en" else _ELIDED.sub("", match[1]), stop_words(language)
    if written.lower() in stops or _NOT_IN_WORDS.search(written):
        return None
    word = _english(written) if language == "en" else _foreign(written, language)
    if not word or len(word.lemma) < MIN_LETTERS or word.lemma.lower() in stops:
        return None
    frequency = zipf(written.lower(), language)
    if (frequency > STOP_WORD and not stops) or (not word.known and _is_debris(written, frequency, language)):
        return None
    return word._replace(known=word.known or frequency >= RARE)


def _tokens(text: str) -> Counter[str]:
    if text.isascii():
        return Counter(text.replace("--", " ").split())
    return Counter(regex.sub("[—–]", " ", text).split())


def _unspaced_words(text: str) -> Counter[str]:
    """Without a dictionary, a short run of Han or katakana is the nearest thing to a word, and in long runs of Han
    a pair of characters that recurs."""
    pairs = Counter(run[at : at + 2] for run in _LONG_HAN.findall(text) for at in range(len(run) - 1))
    return Counter(_UNSPACED_WORD.findall(text)) + Counter({pair: n for pair, n in pairs.items() if n > 1})


def count_terms(title: str, text: str, language: str, names: Collection[str] = ()) -> list[Term]:
    """The words of `names` keep their spelling: Mr Mills is no mill."""
    tokens = _tokens(text)
    tokens.update(dict.fromkeys(_tokens(title), TITLE_WEIGHT - 1))
    terms: dict[str, Term] = {}
    for token, count in tokens.items():
        if word := _word(token, language):
            if word.written in names:
                word = Word(word.written, word.written, True)
            term = terms.setdefault(word.lemma.lower(), Term(word.lemma, 0, word.known))
            term.count += count
            if word.lemma.islower():
                term.word = word.lemma
    if language in ("zh", "ja"):
        terms |= {word: Term(word, count, True) for word, count in _unspaced_words(f"{title} {text}").items()}
    return sorted(terms.values(), key=lambda term: -term.count)[:MAX_TERMS]


def weight_of(term: Term, holders: int, records: int) -> int:
    """A word's inverse document frequency, when `holders` of the site's records have it.

    It moves in doublings, so that a few new pages leave most records' keywords as they were.
    """
    # A word in no dictionary must have a capital or recur, here and elsewhere, or it is likely to be a misprint.
    is_trusted = (
        term.known or term.word.istitle() or term.count > MANY_USES or (term.count > 1 and holders >= MANY_USES)
    )
    return (1 + records.bit_length() - holders.bit_length()) * is_trusted


def choose(terms: Sequence[Term], weights: Sequence[int]) -> list[Term]:
    ranked = sorted(zip(terms, weights, strict=True), key=lambda pair: -pair[0].count * pair[1])
    return [term for term, weight in ranked if weight][:KEYWORDS]
