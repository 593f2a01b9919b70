"""Synonyms from the sense that a keyword is likely to have in its record. Where that is in doubt, there are none."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from dewdrop.analysis.keywords import count_terms
from dewdrop.analysis.wordnet import ADJECTIVE, NOUN, VERB, Sense, wordnet

PER_KEYWORD = 3
_BEFORE_NOUN = frozenset("a an the this these those his her its their our my your each every of with".split())  # noqa: SIM905
_BEFORE_VERB = frozenset("will would can could may might must shall should please i we you they he she not".split())  # noqa: SIM905
_AFTER_VERB = frozenset("a an the his her its their our my your it them".split())  # noqa: SIM905
_WORD = re.compile(r"[\w'’-]+|[^\w\s]|\n")
_CONTEXT_CHARACTERS = 20_000


def part_of_speech(lemma: str, words: Sequence[str]) -> str:
    """Judged by its endings and its neighbours among `words`, and failing those by what it usually is."""
    lexicon = wordnet()
    usual = lexicon.usual_part(lemma)
    if not (lexicon.has(lemma, NOUN) and lexicon.has(lemma, VERB)) or usual == ADJECTIVE:
        return usual
    stem = lemma.removesuffix("e")
    verb_forms = {f"{stem}ed", f"{stem}ing", f"{lemma}{lemma[-1]}ed", f"{lemma}{lemma[-1]}ing"}
    forms = {lemma, f"{lemma}s", f"{lemma}es", *verb_forms}
    nouns = verbs = 0
    for at in [at for at, word in enumerate(words) if word in forms]:
        before, after = words[at - 1] if at else "\n", words[at + 1] if at + 1 < len(words) else "\n"
        if words[at] in verb_forms or before in _BEFORE_VERB or (after in _AFTER_VERB and before not in _BEFORE_NOUN):
            verbs += 1
        elif before != "to":
            nouns += 1
    return NOUN if nouns > verbs else VERB if verbs > nouns else usual


@lru_cache(maxsize=20_000)
def _clues(sense: Sense) -> frozenset[str]:
    return frozenset(term.key for term in count_terms("", f"{sense.gloss} {' '.join(sense.words)}", "en"))


def _uses(word: str, sense: Sense) -> int:
    return sense.uses[[other.lower() for other in sense.words].index(word)]


def likely_sense(lemma: str, part: str, context: Collection[str]) -> Sense | None:
    """Weighs how often each sense is meant against the words that its definition shares with the record."""
    senses = [sense for sense in wordnet().senses(lemma, part) if lemma in sense.words]
    if len(senses) < 2:
        return senses[0] if senses else None
    shared = [sum(clue != lemma and clue in context for clue in _clues(sense)) for sense in senses]
    weights = [(_uses(lemma, sense) + 1.5) * 3.0**count for sense, count in zip(senses, shared, strict=True)]
    return senses[weights.index(max(weights))] if max(weights) >= 0.66 * sum(weights) else None


@lru_cache(maxsize=20_000)
def _equivalents(lemma: str, part: str, sense: Sense) -> tuple[str, ...]:
    """The sense's other words, if they are in common use and mostly mean this."""
    from wordfreq import zipf_frequency

    def fits(word: str) -> bool:
        if not word.islower() or len(word) < 3 or lemma in word.replace("-", " ").split():
            return False
        if not all(map(str.isalpha, word.split())) or not 2.3 <= zipf_frequency(word, "en") <= 5.6:
            return False
        senses = wordnet().senses(word, part)
        if any(other.is_marked for other in senses) or (" " in word and not _uses(word, sense)):
            return False
        total = sum(_uses(word, other) + 1 for other in senses)
        return (_uses(word, sense) + 1) / total >= 0.4 and wordnet().usual_part(word.replace(" ", "_")) == part

    return () if sense.is_marked else tuple(filter(fits, sense.words))[:PER_KEYWORD]


def find_synonyms(lemmas: Sequence[str], text: str, context: Sequence[str]) -> list[str]:
    """For English keywords that are not names. `context` is the record's own lemmas, most frequent first."""
    words = _WORD.findall(text[:_CONTEXT_CHARACTERS].lower())
    main, everything = frozenset(context[:60]), frozenset(context)
    found: list[str] = []
    for lemma in lemmas:
        if (part := part_of_speech(lemma, words)) and (sense := likely_sense(lemma, part, main)):
            found += _equivalents(lemma, part, sense)
    return [word for word in dict.fromkeys(found) if word not in everything]
