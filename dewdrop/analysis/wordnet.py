"""What WordNet knows of English words."""

import io
import threading
import warnings
from collections import Counter
from functools import cache, lru_cache
from typing import Any, NamedTuple

from dewdrop.analysis import data

NOUN, VERB, ADJECTIVE, ADVERB = "n", "v", "a", "r"
# WordNet's numbers for the files in which its lexicographers kept each sort of noun.
ARTIFACT, COMMUNICATION, GROUP, LOCATION, OBJECT, PERSON = 6, 10, 14, 15, 17, 18

_PARTS = {"1": NOUN, "2": VERB, "3": ADJECTIVE, "4": ADVERB, "5": ADJECTIVE}
_LEXICOGRAPHER_FILES = 45


class Sense(NamedTuple):
    """One meaning of a word."""

    id: int
    words: tuple[str, ...]
    """All that have this meaning, with their capitals."""
    uses: tuple[int, ...]
    """How often each of them had it in WordNet's sample of English."""
    sort: int
    gloss: str
    is_instance: bool
    """It is one particular person, place or thing."""
    is_marked: bool
    """It is slang, archaic, a slur, a trade name or the like."""


class WordNet:
    """Safe to share between threads."""

    def __init__(self) -> None:
        import nltk
        from nltk.corpus.reader.wordnet import WordNetCorpusReader

        class Reader(WordNetCorpusReader):  # type: ignore[misc]
            """Needs neither of the two files that Debian's copy lacks."""

            def open(self, file: str) -> Any:
                if file == "lexnames":
                    return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
                return super().open(file)

            def map_wn(self, version: str = "") -> None:
                return None

        folder = data.install(data.WORDNET)
        nltk.data.path.append(str(folder))
        with warnings.catch_warnings(action="ignore"):
            self._reader = Reader(str(folder), None)
        self._lock = threading.Lock()
        self._sense_uses: dict[str, int] = {}
        self._part_uses: Counter[tuple[str, str]] = Counter()
        for line in (folder / "cntlist.rev").read_text().splitlines():
            key, _, count = line.split()
            word, _, code = key.partition("%")
            self._sense_uses[key.replace("(a)", "").replace("(p)", "")] = int(count)
            self._part_uses[word, _PARTS[code[0]]] += int(count)
        self.senses = lru_cache(maxsize=20_000)(self._senses)

    def has(self, word: str, part: str) -> bool:
        """Whether a word in lower case has an entry, as it stands."""
        return bool(self._reader.morphy(word, part) == word)

    def usual_part(self, word: str) -> str:
        """Its commonest part of speech, or nothing if it has no entry."""
        parts = [part for part in (NOUN, ADJECTIVE, VERB, ADVERB) if self.has(word, part)]
        return max(parts, key=lambda part: self._part_uses[word, part], default="")

    def uses(self, word: str, part: str) -> int:
        return self._part_uses[word, part]

    def _senses(self, word: str, part: str) -> tuple[Sense, ...]:
        """Commonest first."""
        with self._lock:
            return tuple(self._sense(lemma.synset()) for lemma in self._reader.lemmas(word.replace(" ", "_"), part))

    def _sense(self, synset: Any) -> Sense:
        lemmas = synset.lemmas()
        return Sense(
            id=synset.offset(),
            words=tuple(lemma.name().replace("_", " ") for lemma in lemmas),
            uses=tuple(self._sense_uses.get(lemma.key(), 0) for lemma in lemmas),
            sort=int(synset.lexname()),
            gloss=synset.definition(),
            is_instance=bool(synset.instance_hypernyms()),
            is_marked=bool(synset.usage_domains()),
        )


@cache
def wordnet() -> WordNet:
    return WordNet()
