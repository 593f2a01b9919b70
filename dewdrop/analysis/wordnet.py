"""What WordNet knows of English words."""

import re
import threading
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from dewdrop.analysis import data

NOUN, VERB, ADJECTIVE, ADVERB = "n", "v", "a", "r"
# WordNet's numbers for the files in which its lexicographers kept each sort of noun.
ARTIFACT, COMMUNICATION, GROUP, LOCATION, OBJECT, PERSON = 6, 10, 14, 15, 17, 18

_PARTS = {"1": NOUN, "2": VERB, "3": ADJECTIVE, "4": ADVERB, "5": ADJECTIVE}
_MAX_SIBLINGS = 12
"""A class with more sorts than this, such as "apparatus", says little of any one of them."""
_ABUSIVE = re.compile(r"\b(?:contemptible|despicable|subnormal|stupid|obscene|vulgar|derogatory|slang|offensive term)")
"""In a definition. WordNet labels only some of its insults."""
_FORENAME = re.compile(r" (?:Sir_)?([A-Z][a-z]+)_[A-Z]")


class Sense(NamedTuple):
    """One meaning of a word."""

    words: tuple[str, ...]
    """All that have this meaning, with their capitals."""
    uses: tuple[int, ...]
    """How often each of them had it in WordNet's sample of English."""
    sort: int  # Such as ARTIFACT or PERSON.
    gloss: str
    broader: tuple[str, ...]
    """What it is a kind of, for a thing that is made."""
    is_instance: bool
    """It is one particular person, place or thing."""
    is_marked: bool
    """It is slang, archaic, a slur, a trade name or the like."""


class WordNet:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from dewdrop.analysis.wordnet_reader import LeanReader

        self._reader = LeanReader(folder)
        self._lock = threading.Lock()
        self._sense_uses: dict[str, int] = {}
        self._part_uses: Counter[tuple[str, str]] = Counter()
        for line in (folder / "cntlist.rev").read_text().splitlines():
            key, _, count = line.split()
            word, _, code = key.partition("%")
            self._sense_uses[key.replace("(a)", "").replace("(p)", "")] = int(count)
            self._part_uses[word, _PARTS[code[0]]] += int(count)
        self.forenames: Counter[str] = Counter()
        """How many of WordNet's people have each forename."""
        with (folder / "data.noun").open() as synsets:
            for line in synsets:
                if line[9:11] == str(PERSON) and " @i " in line:
                    self.forenames.update(set(_FORENAME.findall(line)))
        self.has = lru_cache(maxsize=200_000)(self._has)
        self._is_narrow = cache(self._has_few_sorts)
        self.senses = lru_cache(maxsize=20_000)(self._senses)

    def _has(self, word: str, part: str) -> bool:
        """Whether a word in lower case has an entry, as it stands."""
        return bool(self._reader.morphy(word, part) == word)

    def usual_part(self, word: str) -> str:
        """Its commonest part of speech, or nothing if it has no entry."""
        parts = [part for part in (NOUN, ADJECTIVE, VERB, ADVERB) if self.has(word, part)]
        return max(parts, key=lambda part: self._part_uses[word, part], default="")

    def uses(self, word: str) -> int:
        """How often WordNet's sample of English has it as an ordinary word."""
        senses = (sense for part in (NOUN, VERB, ADJECTIVE) for sense in self.senses(word, part))
        return sum(sense.uses[sense.words.index(word)] for sense in senses if word in sense.words)

    def is_common(self, word: str) -> bool:
        """It has an entry without a capital, as "turner" has and "london" has not."""
        if self.has(word, VERB) or self.has(word, ADVERB):
            return True
        return any(word in sense.words for part in (NOUN, ADJECTIVE) for sense in self.senses(word, part))

    def lemma(self, word: str) -> str:
        """The dictionary form of a word in lower case."""
        import simplemma

        lemma: str = simplemma.lemmatize(word, "en").lower() if word else ""
        if lemma == word or word in ("data", "media") or not self.usual_part(lemma):
            return word
        if not self.has(word, NOUN):
            return lemma
        if word.endswith("ing"):
            # A painting is not paint, but "using" is only a form of "use".
            is_thing = any(sense.sort in (ARTIFACT, COMMUNICATION, GROUP) for sense in self.senses(word, NOUN)[:2])
            return word if is_thing else lemma
        lemma_uses = max(self._part_uses[lemma, part] for part in (NOUN, VERB))
        return word if self._part_uses[word, NOUN] > lemma_uses else lemma

    def _senses(self, word: str, part: str) -> tuple[Sense, ...]:
        """A word's senses as that part of speech, commonest first."""
        with self._lock:
            self._reader.forget()
            return tuple(self._sense(lemma.synset()) for lemma in self._reader.lemmas(word.replace(" ", "_"), part))

    def _has_few_sorts(self, offset: int) -> bool:
        return len(self._reader.synset_from_pos_and_offset(NOUN, offset).hyponyms()) <= _MAX_SIBLINGS

    def _sense(self, synset: Any) -> Sense:
        lemmas, sort = synset.lemmas(), int(synset.lexname())
        parents = synset.hypernyms() if sort == ARTIFACT else ()
        broader = [parent for parent in parents if self._is_narrow(parent.offset())]
        return Sense(
            words=tuple(lemma.name().replace("_", " ") for lemma in lemmas),
            uses=tuple(self._sense_uses.get(lemma.key(), 0) for lemma in lemmas),
            sort=sort,
            broader=tuple(parent.lemma_names()[0].replace("_", " ") for parent in broader),
            gloss=synset.definition(),
            is_instance=bool(synset.instance_hypernyms()),
            is_marked=bool(synset.usage_domains() or _ABUSIVE.search(synset.definition())),
        )


@cache
def wordnet() -> WordNet:
    with data.loading(data.WORDNET) as folder:
        return WordNet(folder)
