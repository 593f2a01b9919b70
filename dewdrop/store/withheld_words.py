"""Keeps a withheld record's title out of the records that name it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex
from msgspec.structs import replace
from sqlalchemy import select

from dewdrop.analysis.languages import UNSPACED
from dewdrop.model import Link, Record
from dewdrop.store.database import Database
from dewdrop.store.retraction import forget_words
from dewdrop.store.schema import contents, records
from dewdrop.urls import key_of

OMISSION = "[…]"
WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
UNMISTAKABLE_WORDS = 4  # A shorter title, such as "New York", is also what other records say for themselves.

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    return tuple(word.casefold() for word in WORD.findall(text))


def holds(whole: Words, part: Words) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "


class Phrases:
    """Finds any of many phrases, whatever their case and punctuation, in one pass over a text."""

    def __init__(self, phrases: Iterable[Words]) -> None:
        self._phrases = set(filter(None, phrases))
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def find(self, text: str) -> Iterator[tuple[int, int, Words]]:
        """Each with its start and end. Of those that overlap, the first and longest is taken."""
        found = list(WORD.finditer(text)) if self._phrases else []
        words, free = tuple(match[0].casefold() for match in found), 0
        for at, word in enumerate(words):
            for length in sorted(self._lengths.get(word, ()), reverse=True) if word in self._lengths else ():
                if at >= free and at + length <= len(words) and (phrase := words[at : at + length]) in self._phrases:
                    free = at + length
                    yield found[at].start(), found[free - 1].end(), phrase

    def omitted(self, text: str, own: Words = ()) -> str:
        """What is part of `own` stays."""
        for start, end, phrase in reversed(list(self.find(text))):
            text = text if holds(own, phrase) else text[:start] + OMISSION + text[end:]
        return text


class WithheldWords:
    def __init__(self, db: Database) -> None:
        self.titles: dict[str, set[Words]] = {}
        """By each withheld record's key, what the site and any curator call it."""
        query = select(
            records.c.number, records.c.key, records.c.site_title, contents.c.analysis, contents.c.correction
        )
        query = query.join(contents, contents.c.number == records.c.number).where(records.c.withheld.is_(True))
        for row in db.stream(query, records.c.number):
            # A file bears its item's title, and may be withheld alone.
            is_file = row.analysis and row.analysis.part_of
            said = (row.analysis.title if row.analysis else row.site_title, row.correction and row.correction.title)
            self.titles[row.key] = set() if is_file else {words_of(title) for title in said if title} - {()}
        every = (title for titles in self.titles.values() for title in titles)
        self.unmistakable = Phrases(title for title in every if len(title) >= UNMISTAKABLE_WORDS)

    def _linked(self, links: Sequence[Link]) -> Iterator[Words]:
        """A link may give a title whole among other words, or cut it short."""
        for link in links:
            said = words_of(link.text)
            for title in self.titles.get(key_of(link.url), ()) if said else ():
                if holds(said, title):
                    yield title
                elif len(said) > 1 and holds(title, said[:-1]):
                    yield said

    def redact(self, record: Record, links: Sequence[Link]) -> None:
        """`links` are those of the record's page."""
        own, linked = words_of(record.title), Phrases(self._linked(links))
        lost: set[str] = set()

        def redacted(text: str) -> str:
            new = linked.omitted(self.unmistakable.omitted(text, own), own)
            lost.update([text] if new != text else ())
            return new

        record.text, record.retitled_text = redacted(record.text), redacted(record.retitled_text)
        fields = (replace(one, value=redacted(one.value)) for one in record.fields)
        record.fields = [
            replace(one, uri="") if self._hides(one.uri) else one for one in fields if one.value != OMISSION
        ]
        record.metadata = [replace(meta, value=redacted(meta.value)) for meta in record.metadata]
        record.within = [one for one in record.within if not self._hides(one.url)]
        if redacted(record.friendly_title) != record.friendly_title:
            record.friendly_title = record.title
        record.full_texts = [url for url in record.full_texts if not self._hides(url)]
        record.files = [file for file in record.files if not self._hides(file.url)]
        record.omits_withheld = bool(lost)
        forget_words(record, lost)

    def _hides(self, url: str) -> bool:
        return bool(url) and key_of(url) in self.titles
