"""Takes withheld records, and titles that curators have corrected, out of a passage of a stored page."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from itertools import groupby

from msgspec import json

from dewdrop.export.withheld import Withheld
from dewdrop.model import Record, RecordFile, RecordKind
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.files import SavedFile
from dewdrop.store.withheld_words import OMISSION, Phrases, Words, words_of
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

JOINT = re.compile(r" \| |: |; |\n")  # Analysis joins a row's cells, and a label and its values, with these.
MIN_CORRECTED_WORDS = 3  # A shorter title may be what another page says for itself.
MIN_WITHHELD_WORDS = 2  # A title of one word is also an ordinary word, so it goes only where it stands alone.
MAX_SOUGHT = 50  # Titles. To seek more in every page is slower than to write them all again.


def corrected_titles(workspace: Workspace) -> list[tuple[int, str, str]]:
    """Each record's number, with the site's title and the curator's."""
    queries = ExportQueries(workspace.db)
    titled = ((number, one.title) for number, one in workspace.records.all_corrections() if one.title)
    return [(number, old, new) for number, new in titled for old in queries.titles_of(number)]


def may_quote(workspace: Workspace, titles: Collection[str]) -> Container[int]:
    """The records whose pages, or whose parts' pages, have all the words of one of these titles."""
    if not titles:
        return ()
    if len(titles) > MAX_SOUGHT:
        return range(workspace.records.last_number() + 1)
    sought, found = [words_of(title) for title in titles], set()
    for stored in workspace.records.documents():
        said = json.encode(stored.document).decode().casefold()
        if any(all(word in said for word in words) for words in sought):
            found.add(stored.number)
    return found | {item for part, item in ExportQueries(workspace.db).parts() if part in found}


class Redactor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._withheld = workspace, Withheld(workspace)
        queries, keys = ExportQueries(workspace.db), self._withheld.keys
        moved = workspace.queue.redirected_addresses() if keys else ()
        self._keys = keys | {key_of(url) for url, target in moved if key_of(target) in keys}
        self._anywhere: dict[Words, str] = {}
        self._alone: set[Words] = set()
        self._corrected: dict[tuple[int | None, Words], str] = {}
        for number, wording, new in corrected_titles(workspace):
            old = words_of(wording)
            self._corrected[number, old] = new
            if len(old) >= MIN_CORRECTED_WORDS and " ".join(old) not in " ".join(words_of(new)):
                self._anywhere[old] = new
        for record in workspace.catalogue.withheld():
            for title in filter(None, map(words_of, (record.title, *queries.titles_of(record.number)))):
                self._alone.add(title)
                if len(title) >= MIN_WITHHELD_WORDS:
                    self._anywhere[title] = OMISSION
        self._phrases = Phrases(self._anywhere)

    def hides(self, url: str) -> bool:
        return bool(url and self._keys) and key_of(url) in self._keys

    def hides_picture(self, url: str) -> bool:
        """Whether it is a withheld record's, at any size or address."""
        if not self._keys:
            return False
        unsaved = SavedFile(key=key_of(url), url=url, path="", sha256="", size=0, media_type="image/*")
        return self._withheld.hides_file(self._workspace.files.get(unsaved.key) or unsaved)

    def hidden_files(self, record: Record) -> list[RecordFile]:
        """Those of a page's files that are a withheld record's, or lead to one. An item's own are not in doubt."""
        if not self._keys or record.kind != RecordKind.PAGE:
            return [file for file in record.files if self.hides(file.url)]
        shown = (
            media for stored in self._workspace.records.documents([record.number]) for media in stored.document.media
        )
        leading = {url for media in shown if self.hides(media.target) for url in (media.url, media.largest)}
        return [file for file in record.files if file.url in leading or self.hides_picture(file.url)]

    @staticmethod
    def is_dropped_name(record: Record, line: str) -> bool:
        """Whether the line only states a name that a curator dropped. A sentence that has it is the page's own."""
        return bool(record.retracted) and not {line, *JOINT.split(line)[1:]}.isdisjoint(record.retracted)

    def title(self, text: str, url: str) -> str:
        """What another page calls the page at an address, as it may be published. Empty if that is withheld."""
        if self.hides(url):
            return ""
        number = self._workspace.records.number_of(key_of(url)) if url and self._corrected else None
        return next((new for (corrected, _), new in self._corrected.items() if corrected == number), text)

    def label(self, record: Record, text: str, target: str = "") -> str:
        """A picture's description or the like, which is no part of the record's text."""
        said = " ".join(words_of(text))
        if any(" ".join(words_of(name)) in said for name in record.retracted):
            return ""
        return self.redacted(record, [(target, text)])[0].replace(OMISSION, "")

    def redacted(self, record: Record, pieces: Sequence[tuple[str, str]]) -> list[str]:
        """The text of each piece of one paragraph. A piece is the address that it links to, if any, and its text."""
        texts = [text for _, text in pieces]
        if not (self._keys or self._corrected):
            return texts
        characters = list("".join(texts))
        for start, end, new in self._changes(record, pieces):
            characters[start:end] = [new, *[""] * (end - start - 1)]
        rest = iter(characters)
        return ["".join(next(rest) for _ in text) for text in texts]

    def _changes(self, record: Record, pieces: Sequence[tuple[str, str]]) -> Iterator[tuple[int, int, str]]:
        """A later change overrides an earlier one."""
        whole = "".join(text for _, text in pieces)
        words = words_of(whole)
        own = (old for old in map(words_of, record.retracted) if (record.number, old) in self._corrected)
        yield from ((start, end, record.title) for start, end, _ in Phrases(own).find(whole))
        yield from ((start, end, self._anywhere[phrase]) for start, end, phrase in self._phrases.find(whole))
        start = 0
        for url, group in groupby(pieces, lambda piece: piece[0]):
            text = "".join(text for _, text in group)
            if url and text.strip():
                number = self._workspace.records.number_of(key_of(url))
                if new := OMISSION if self.hides(url) else self._corrected.get((number, words_of(text))):
                    yield start, start + len(text), new
            start += len(text)
        is_linked = any(url for url, _ in pieces)
        if words in self._alone and not is_linked:
            yield 0, len(whole), OMISSION
        elif words and (new := self._corrected.get((record.number, words))):
            yield 0, len(whole), new
