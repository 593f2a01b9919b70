"""The words of a record, as lemmas, and which of them set it apart from the rest of the site."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

import regex
from msgspec import Struct

from dewdrop.analysis.languages import stop_words
from dewdrop.analysis.wordnet import ADJECTIVE, ADVERB, ARTIFACT, COMMUNICATION, GROUP, NOUN, VERB, wordnet

KEYWORDS = 10
MAX_TERMS = 1000
"""Only this many of a record's most frequent words are candidates."""
TITLE_WEIGHT = 2

_UNSPACED = r"\p{Han}\p{Katakana}ー\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_WORD = regex.compile(r"(?<!\p{Han})\p{Han}{2,6}(?!\p{Han})|[\p{Katakana}ー]{3,20}")
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_LONG_HAN = regex.compile(r"\p{Han}{7,}")
# Anything else in a run of characters makes it an identifier, an address, a formula or debris.
_PLAIN = regex.compile(r"[\p{P}¿¡<>--[_/\\@#%&]]*([\p{L}\p{M}'’-]{3,40}?)(?:['’]s)?[\p{P}--[_/\\@#%&(]]*", regex.V1)
_ELIDED = regex.compile(r"^\p{L}{1,2}['’](?=\p{L}{3})")
_STUTTER = regex.compile(r"(.)\1\1")
# Words that say how to use a page, or are too general to say what it is about.
_EMPTY_ENGLISH = frozenset(
    "click page pages http https www html etc also use new like example note following way thing previous next "  # noqa: SIM905
    "untitled title non-specific yes".split()
)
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


def _english_lemma(word: str) -> str:
    import simplemma

    lemma: str = simplemma.lemmatize(word, "en").lower()
    lexicon = wordnet()
    if lemma != word and lexicon.has(word, NOUN) and not word.endswith("s"):
        # A painting is not paint, and a saw may be a tool, but "using" is only a form of "use".
        senses = lexicon.senses(word, NOUN)[:2] if word.endswith("ing") else ()
        if any(sense.sort in (ARTIFACT, COMMUNICATION, GROUP) for sense in senses):
            return word
    return lemma if lexicon.usual_part(lemma) else word


@lru_cache(maxsize=100_000)
def _term(token: str, language: str) -> tuple[str, float, bool] | None:
    """The lemma, weight and standing of a run of characters, if it is a word that could be a keyword."""
    import simplemma
    from wordfreq import available_languages, zipf_frequency

    if not (match := _PLAIN.fullmatch(token)):
        return None
    word = match[1] if language == "en" else _ELIDED.sub("", match[1])
    lower, stops = word.lower(), stop_words(language)
    if lower in stops or len(word) < 3 or "'" in word or "’" in word or _HAS_UNSPACED.search(word):
        return None
    capitalised = word != lower
    listed = language in available_languages() and language not in ("zh", "ja", "ko")
    frequency = zipf_frequency(lower, language) if listed else 0.0
    if language == "en":
        lemma = _english_lemma(lower)
        part = wordnet().usual_part(lemma)
        known, weight = bool(part), _PART_WEIGHTS.get(part, 0.8)
        if lemma in _EMPTY_ENGLISH or lower in _EMPTY_ENGLISH:
            return None
        lemma = lemma.capitalize() if capitalised else lemma
    else:
        try:
            lemma = simplemma.lemmatize(word, language, low_memory=True)
            known = simplemma.is_known(word, language, low_memory=True)
        except ValueError:
            lemma, known = word, frequency > 2 or not listed
        weight = 0.6 if language == "de" and lemma.islower() else 1.0
    if lemma.lower() in stops or len(lemma) < 3 or not weight or (frequency > 6 and not stops):
        return None
    if not known:
        # Misreadings such as "tbe" are short, or mix their cases, and some are common enough to be in word lists.
        odd_case = not (word.islower() or word.istitle() or word.isupper())
        if (
            len(word) < 4
            or _STUTTER.search(lower)
            or "-" in word
            or (odd_case and (word[0].islower() or frequency < 1.5))
        ):
            return None
        known = frequency >= (2.2 if capitalised or len(word) > 4 else 3.3)
        lemma = word if odd_case or word.isupper() else lemma
    # The commonest words of a language say little, however rare they are on one site.
    return lemma, weight * min(1.0, max(0.3, (6.6 - frequency) / 2)), known


def _tokens(text: str) -> Counter[str]:
    if text.isascii():
        return Counter(text.replace("--", " ").split())
    return Counter(regex.sub("[—–]", " ", text).split())


def _unspaced_words(text: str) -> Counter[str]:
    """Without a dictionary, a short run of Han or katakana is the nearest thing to a word, and in long runs of Han
    a pair of characters that recurs."""
    pairs = Counter(run[at : at + 2] for run in _LONG_HAN.findall(text) for at in range(len(run) - 1))
    return Counter(_UNSPACED_WORD.findall(text)) + Counter({pair: n for pair, n in pairs.items() if n > 1})


def count_terms(title: str, text: str, language: str) -> list[Term]:
    tokens = _tokens(text)
    tokens.update(dict.fromkeys(_tokens(title), TITLE_WEIGHT - 1))
    terms: dict[str, Term] = {}
    for token, count in tokens.items():
        if found := _term(token, language):
            lemma, weight, known = found
            term = terms.setdefault(lemma.lower(), Term(lemma, 0, weight, known))
            term.count += count
            if lemma.islower():
                term.word = lemma
    if language in ("zh", "ja"):
        terms |= {word: Term(word, count, 1.0, True) for word, count in _unspaced_words(f"{title} {text}").items()}
    return sorted(terms.values(), key=lambda term: -term.count)[:MAX_TERMS]


def _coarse(count: int) -> int:
    """Counts move in doublings, so that a few new pages leave most records' keywords as they were."""
    return count.bit_length()


def choose(terms: list[Term], spread: Mapping[str, int], records: int, in_names: Collection[str]) -> list[Term]:
    """The words that are frequent here and rare elsewhere. `spread` says how many records hold each."""

    def score(term: Term) -> float:
        rarity = _coarse(records) - _coarse(max(2, spread[term.key])) + 1.5
        # The words of a name are published as that name already.
        return (1 + math.log(term.count)) * rarity * term.weight * (0.35 if term.key in in_names else 1)

    # A word in no dictionary must recur, here and elsewhere, or it is likely to be a misprint.
    trusted = (term for term in terms if term.known or term.count > 3 or (term.count > 1 and spread[term.key] > 2))
    return sorted(trusted, key=lambda term: -score(term))[:KEYWORDS]
