"""Finds a crawl specification's keywords and entities in text, by their lemmas."""

import math
import re
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import simplemma
import wordfreq

from dewdrop.analysis.data import model_for
from dewdrop.analysis.models import NameType
from dewdrop.analysis.spans import find_spans, sentences

LEMMATISED = ("en", "de")
MIN_PART = 4  # Of a German compound. Shorter words turn up inside others by chance.
MAX_WORD_LENGTH = 60  # Anything longer is a code, and slow to lemmatise.
MAX_DOUBTFUL_SENTENCES = 200  # The entity recogniser is slow, so it reads no more of one page.
COMMON_WORD, RARE_WORD = 2.5, 4.5  # As -log10 of frequency: one word in 300, and one in 30,000.
_WORD = re.compile(r"[^\W_]+[+#]{0,2}")


class TopicMatch(NamedTuple):
    start: int
    term: int
    """Its index in `Topic.weights`."""


class TopicReading(NamedTuple):
    hits: list[TopicMatch]
    """In order."""
    others: Counter[str]
    """The lemmas that are no part of a term."""


@lru_cache(maxsize=100_000)
def lemmas(word: str, language: str) -> tuple[str, ...]:
    """The forms that a word could stand for, whatever its letter case; the likeliest first."""
    if language not in LEMMATISED or len(word) > MAX_WORD_LENGTH:
        return (word.casefold(),)
    spellings = dict.fromkeys((word.lower(),) if language == "en" else (word.capitalize(), word.lower()))
    found = (simplemma.lemmatize(spelling, language, low_memory=True) for spelling in spellings)
    return tuple(dict.fromkeys(form.casefold() for form in (*found, word)))


@lru_cache(maxsize=100_000)
def rarity(lemma: str, language: str) -> float:
    """From 0 for "the" to 1 for a rare word. Unlike document frequency, it stays the same throughout a crawl."""
    frequency = wordfreq.get_frequency_dict(language if language in LEMMATISED else "en", "small").get(lemma)
    return min(1.0, max(0.0, -math.log10(frequency) - COMMON_WORD) / (RARE_WORD - COMMON_WORD)) if frequency else 1.0


class Topic:
    """A specification's terms, as one language writes them."""

    def __init__(self, keywords: Mapping[str, float], entities: Mapping[str, float], language: str) -> None:
        self.language = language
        self.weights = [*keywords.values(), *entities.values()]
        self._first_entity = len(keywords)
        self._terms = [
            [set(lemmas(word, language)) for word in _WORD.findall(normalize("NFKC", term))]
            for term in (*keywords, *entities)
        ]
        self._starting: dict[str, list[int]] = defaultdict(list)
        self._surnames: dict[str, int] = {}
        for number, words in enumerate(self._terms):
            for form in words[0]:
                self._starting[form].append(number)
            if number >= self._first_entity and len(words) > 1:
                self._surnames |= dict.fromkeys(words[-1], number)

    def read(self, texts: Sequence[str]) -> list[TopicReading]:
        """Find the terms in each text. A one-word name or lone surname counts only if the entity recogniser agrees."""
        readings, doubts = [], []
        for index, text in enumerate(texts):
            reading, doubtful = self._read(text)
            readings.append(reading)
            doubts += [(index, hit) for hit in doubtful]
        for index, hit in self._confirmed(texts, doubts):
            insort(readings[index].hits, hit)
        return readings

    def _read(self, text: str) -> tuple[TopicReading, list[TopicMatch]]:
        words = list(_WORD.finditer(text))
        forms = [lemmas(word[0], self.language) for word in words]
        reading, doubtful, covered = TopicReading([], Counter()), [], 0
        for at, word in enumerate(words):
            for term in self._beginning_with(forms[at]):
                wanted = self._terms[term]
                following = forms[at + 1 : at + len(wanted)]
                if len(following) + 1 < len(wanted) or any(map(set.isdisjoint, wanted[1:], following)):
                    continue
                if term < self._first_entity or len(wanted) > 1:
                    reading.hits.append(TopicMatch(word.start(), term))
                    covered = max(covered, at + len(wanted))
                elif word[0][0].isupper():
                    doubtful.append(TopicMatch(word.start(), term))
            if at >= covered:
                reading.others[forms[at][0]] += 1
                if self._surnames and word[0][0].isupper():
                    named = sorted({self._surnames[form] for form in forms[at] if form in self._surnames})
                    doubtful += [TopicMatch(word.start(), term) for term in named]
        return reading, doubtful

    def _beginning_with(self, forms: Iterable[str]) -> list[int]:
        terms = {term for form in forms for term in self._starting.get(form, ())}
        if self.language == "de":
            # Netzwerkprotokoll is about both its parts.
            cuts = ((form, cut) for form in forms for cut in range(MIN_PART, len(form) - MIN_PART + 1))
            for form, cut in cuts:
                for part, rest in ((form[:cut], form[cut:]), (form[cut:], form[:cut])):
                    if part in self._starting and self._is_word(rest):
                        terms.update(term for term in self._starting[part] if self._is_plain_keyword(term))
        return sorted(terms)

    def _is_plain_keyword(self, term: int) -> bool:
        return term < self._first_entity and len(self._terms[term]) == 1

    def _is_word(self, part: str) -> bool:
        """Whether part of a German compound is a word. A joining s may stand on either side."""
        spellings = {part, part.removeprefix("s"), part.removesuffix("s")}
        return any(simplemma.is_known(word.capitalize(), "de", low_memory=True) for word in spellings)

    def _confirmed(
        self, texts: Sequence[str], doubts: Sequence[tuple[int, TopicMatch]]
    ) -> Iterator[tuple[int, TopicMatch]]:
        if not doubts:
            return
        parts = {index: list(sentences(texts[index])) for index in {index for index, _ in doubts}}
        places = [
            next(((start, text) for start, text in reversed(parts[index]) if start <= hit.start), (0, ""))
            for index, hit in doubts[:MAX_DOUBTFUL_SENTENCES]
        ]
        spans = find_spans([text for _, text in places], model_for(self.language))
        for (index, hit), (start, sentence) in zip(doubts, places, strict=False):
            at, is_surname = hit.start - start, len(self._terms[hit.term]) > 1
            around = [(first, last, kind) for first, last, kind in spans[sentence] if first <= at < last]
            if is_surname:
                # Max Merkel is not Angela Merkel, and not every Union is the European one.
                alone = (len(_WORD.findall(sentence[first:at])) == 0 for first, _, _ in around)
                is_name = any(alone) and around[0][2] == NameType.PERSON
            else:
                # A heading or a link's text can be the name and nothing else.
                is_name = bool(around) or len(_WORD.findall(sentence)) == 1
            if is_name:
                yield index, hit
