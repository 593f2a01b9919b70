"""Keeps what a curator has withheld, or an owner has forbidden, out of the formats that hold pages and files."""

import re
from collections.abc import Collection
from html import unescape

from msgspec.structs import replace

from dewdrop.extract.html import addresses_of, parse
from dewdrop.extract.media import picture_name
from dewdrop.extract.sniff import FileType, kind_of
from dewdrop.extract.strings import decode
from dewdrop.metadata.stated import letters
from dewdrop.model import Page, Reason
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.files import SavedFile
from dewdrop.store.pages import Fetch
from dewdrop.store.withheld_words import OMISSION, Words, words_of
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of, resolve

MIN_TITLE = 4  # Letters. A shorter title is found in any page by chance.
MAX_SEARCHED = 200_000_000  # Bytes of a text file. A larger one is a data set, and no index of the site.
_TEXT = re.compile(r"^text/|json|xml|javascript")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class Withheld:
    def __init__(self, workspace: Workspace) -> None:
        self._queries = ExportQueries(workspace.db)
        self.keys, self._bodies = self._queries.withheld()
        self.keys |= self._queries.keys_fetched_with(Reason.NOINDEX)
        self._folder, self._words = workspace.folder, workspace.catalogue.withheld_words()
        titles = {title for said in self._words.titles.values() for title in said} if self._words else set()
        self._titles = {joined for title in titles if len(joined := letters("".join(title))) >= MIN_TITLE}
        self._long_titles = {letters("".join(title)) for title in titles if len(title) > 1} & self._titles
        self._pictures: set[str] = set()
        self._checksums: set[str] = set()
        for record in workspace.catalogue.withheld():
            self.keys.update(key_of(file.url) for file in record.files)
            self._pictures.update(picture_name(file.url) for file in record.files if file.media_type[:6] == "image/")
            self._checksums.update(file.sha256 for file in record.files if file.sha256)

    def hides_file(self, file: SavedFile) -> bool:
        """Its parts, playlists, other sizes and earlier versions, and its copies at other addresses, go with it."""
        is_like = file.media_type[:6] == "image/" and picture_name(file.url) in self._pictures
        keys = {file.key, file.part_of, key_of(file.url), *(key_of(member.url) for member in file.members)}
        return bool(keys & self.keys) or file.sha256 in self._checksums or is_like or self._is_quoted_in_file(file)

    def _is_quoted_in_file(self, file: SavedFile) -> bool:
        """A site's search index or catalogue may be saved as a file."""
        is_text = self._long_titles and file.path and _TEXT.search(file.media_type) and file.size <= MAX_SEARCHED
        if not is_text or self._queries.is_published(file.key) or not (path := self._folder / file.path).is_file():
            return False
        return _quotes(Page(file.url, path.read_bytes(), file.headers.get("content-type", "")), self._long_titles)

    def hides_address(self, fetch: Fetch) -> bool:
        return (
            fetch.body in self._bodies or fetch.key in self.keys or bool(self.keys and key_of(fetch.url) in self.keys)
        )

    def archived(self, fetch: Fetch, body: bytes) -> bytes | None:
        """A published page loses what it says of a withheld record. A list or data file that names one is left out."""
        if not self._words:
            return body
        page = Page(fetch.url, body, fetch.headers.get("content-type", ""))
        if not self._queries.is_published(key_of(fetch.url)):
            is_named = _quotes(page, self._titles) or self._hides(fetch.url, fetch.headers.get("location"))
            return None if is_named else self._without_mentions(page, ())
        own = words_of(self._queries.title_at(key_of(fetch.url)))
        redacted = self._without_mentions(page, own)
        # A script may spell the title in a way that was not found.
        text = _text(replace(page, body=redacted)) if kind_of(page) in (FileType.HTML, FileType.TEXT) else ""
        return redacted if self._words.unmistakable.omitted(text, own) == text else None

    def _hides(self, base: str, reference: str | None) -> bool:
        url = resolve(base, reference) if reference else None
        return bool(url and self._words and key_of(url) in self._words.titles)

    def _without_mentions(self, page: Page, own: Words) -> bytes:
        if kind_of(page) != FileType.HTML or not self._words:
            return page.body
        tree, (_, encoding), titles = parse(page), decode(page), self._words.unmistakable
        base, before = addresses_of(tree, page.url, encoding).base, tree.html
        for node in reversed(tree.css("[href], [src], option[value]")):
            if any(self._hides(base, node.attributes.get(name)) for name in ("href", "src", "value")):
                node.replace_with(OMISSION if node.tag == "a" else "")
        if (after := titles.omitted(tree.html or "", own)) == before:
            return page.body
        return after.encode(encoding, "xmlcharrefreplace")


def _text(page: Page) -> str:
    return _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)), unescape(decode(page)[0]))


def _quotes(page: Page, titles: Collection[str]) -> bool:
    text = letters(_text(page)) if titles else ""
    return any(title in text for title in titles)
