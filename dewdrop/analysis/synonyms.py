"""Synonyms from the sense that a keyword is likely to have in its record. Where that is in doubt, there are none."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from dewdrop.analysis.languages import words
from dewdrop.analysis.wordnet import ADJECTIVE, ARTIFACT, NOUN, VERB, Sense, wordnet

PER_KEYWORD = 3
SURE = 0.7
"""The share of the evidence that one sense must have."""
_OFTEN = 10
_CONTEXT_WORDS = 40
_BEFORE_NOUN = words("a an the this these those his her its their our my your each every of with")
_BEFORE_VERB = words("will would can could may might must shall should please i we you they he she not")
_AFTER_VERB = words("a an the his her its their our my your it them")
_OFFENSIVE = words(
    "arse ass bastard bitch clit cock coloured colored crazed cripple crippled cum cunt degenerate deranged deviant "
    "deviate dick dumb dwarf dyke eff fag faggot fuck geek gipsy gypsy handicapped harlot heathen homo idiot imbecile "
    "infidel lunatic madman maniac mental midget moron negro oriental pervert piss porn porno pox psycho puke queer "
    "retard retarded savage shit slut snot spastic tart tit unhinged wank whore"
)
"""These neither have synonyms nor are any. WordNet leaves many of them unlabelled."""
_WORD = re.compile(r"[\w'’-]+|[^\w\s]|\n")
_CONTEXT_CHARACTERS = 20_000


def part_of_speech(lemma: str, tokens: Sequence[str]) -> str:
    """Judged by its endings and its neighbours among `tokens`, and failing those by what it usually is."""
    lexicon = wordnet()
    usual = lexicon.usual_part(lemma)
    if not (lexicon.has(lemma, NOUN) and lexicon.has(lemma, VERB)) or usual == ADJECTIVE:
        return usual
    stem = lemma.removesuffix("e")
    verb_forms = {f"{stem}ed", f"{stem}ing", f"{lemma}{lemma[-1]}ed", f"{lemma}{lemma[-1]}ing"}
    forms = {lemma, f"{lemma}s", f"{lemma}es", *verb_forms}
    nouns = verbs = 0
    for at in [at for at, word in enumerate(tokens) if word in forms]:
        before, after = tokens[at - 1] if at else "\n", tokens[at + 1] if at + 1 < len(tokens) else "\n"
        if tokens[at] in verb_forms or before in _BEFORE_VERB or (after in _AFTER_VERB and before not in _BEFORE_NOUN):
            verbs += 1
        elif before != "to":
            nouns += 1
    return NOUN if nouns > verbs else VERB if verbs > nouns else usual


@lru_cache(maxsize=20_000)
def _clues(sense: Sense) -> frozenset[str]:
    found = _WORD.findall(f"{sense.gloss} {' '.join(sense.words)}".lower())
    return frozenset((*found, *(word.removesuffix("s") for word in found)))


def _uses(word: str, sense: Sense) -> int:
    return sense.uses[[other.lower() for other in sense.words].index(word)]


def likely_sense(lemma: str, part: str, context: Collection[str]) -> Sense | None:
    """The only sense, or the one that is nearly always meant, or the one whose definition the record echoes."""
    senses = [sense for sense in wordnet().senses(lemma, part) if lemma in sense.words]
    if len(senses) < 2:
        return senses[0] if senses else None
    # The small sample behind WordNet's counts missed many senses, so each has a head start.
    weights = [_uses(lemma, sense) + 1.5 for sense in senses]
    shared = [len(_clues(sense).intersection(context) - {lemma}) for sense in senses]
    weights = [weight * (1, 1.5, 6, 20)[min(count, 3)] for weight, count in zip(weights, shared, strict=True)]
    return senses[weights.index(max(weights))] if max(weights) >= SURE * sum(weights) else None


@lru_cache(maxsize=20_000)
def _equivalents(lemma: str, part: str, sense: Sense) -> tuple[str, ...]:
    """The sense's other words, if they are in common use and mostly mean this."""
    from wordfreq import zipf_frequency

    def fits(word: str) -> bool:
        if not word.islower() or len(word) < 3 or lemma in word.split() or not word.replace(" ", "").isalpha():
            return False
        if not _OFFENSIVE.isdisjoint(word.split()):
            return False
        if word.endswith("ing"):  # These mostly name the doing of something, where the keyword names the thing.
            return False
        is_spelling = Levenshtein.distance(word, lemma) < 2
        if not (2.4 if is_spelling else 3) <= zipf_frequency(word, "en") <= 5.5:
            return False
        senses = wordnet().senses(word, part)
        if any(other.is_marked for other in senses) or (" " in word and not _uses(word, sense)):
            return False
        # A word that the sample never had in a well-attested sense is a rarity, such as "nipper" for "child".
        if not (is_spelling or _uses(word, sense) * 40 >= _uses(lemma, sense) - 5):
            return False
        share = (_uses(word, sense) + 1) / sum(_uses(word, other) + 1 for other in senses)
        return share >= 0.5 and wordnet().usual_part(word.replace(" ", "_")) == part

    # A sense that the sample never had is unlikely for a word that it often had.
    is_doubtful = not _uses(lemma, sense) and wordnet().uses(lemma) > _OFTEN
    if sense.is_marked or is_doubtful or lemma in _OFFENSIVE:
        return ()
    found = tuple(filter(fits, sense.words))
    if not found and sense.sort == ARTIFACT:
        # A spade has no other name, but it is defined as a kind of shovel, and people search for that.
        defining = {name.split()[-1] for name in sense.broader} & set(sense.gloss.split()[:6]) - {lemma}
        found = tuple(word for word in sorted(defining) if 2.7 <= zipf_frequency(word, "en") < 3.8)
    return found[:PER_KEYWORD]


def find_synonyms(lemmas: Sequence[str], text: str, context: Sequence[str]) -> list[str]:
    """For English keywords that are not names. `context` is the record's own lemmas, most frequent first."""
    tokens = _WORD.findall(text[:_CONTEXT_CHARACTERS].lower())
    main, everything = frozenset(context[:_CONTEXT_WORDS]), frozenset(context)
    found: list[str] = []
    for lemma in lemmas:
        # A rare word that is never in lower case is more likely a name that was missed, such as Lucerne.
        if lemma[:-1] not in text and not wordnet().uses(lemma):
            continue
        if (part := part_of_speech(lemma, tokens)) and (sense := likely_sense(lemma, part, main)):
            found += _equivalents(lemma, part, sense)
    return [word for word in dict.fromkeys(found) if word not in everything]
