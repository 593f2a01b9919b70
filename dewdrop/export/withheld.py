"""Keeps what a curator has withheld, or an owner has forbidden, out of the formats that hold pages and files."""

from html import unescape

from dewdrop.extract.media import picture_name
from dewdrop.extract.strings import decode
from dewdrop.metadata.stated import letters
from dewdrop.model import Page, Reason
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.files import SavedFile
from dewdrop.store.pages import Fetch
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

MIN_TITLE = 4  # Letters. A shorter title is found in any page by chance.


class Withheld:
    def __init__(self, workspace: Workspace) -> None:
        self._queries = ExportQueries(workspace.db)
        self.keys, self._bodies = self._queries.withheld()
        self.keys |= self._queries.keys_fetched_with(Reason.NOINDEX)
        self._titles: set[str] = set()
        self._pictures: set[str] = set()
        self._checksums: set[str] = set()
        for record in workspace.catalogue.withheld():
            original = self._queries.titles_of(record.number)
            self._titles.update(title for title in map(letters, (record.title, *original)) if len(title) >= MIN_TITLE)
            self.keys.update(key_of(file.url) for file in record.files)
            self._pictures.update(picture_name(file.url) for file in record.files if file.media_type[:6] == "image/")
            self._checksums.update(file.sha256 for file in record.files if file.sha256)

    def hides_file(self, file: SavedFile) -> bool:
        """Its parts, playlists, other sizes and earlier versions, and its copies at other addresses, go with it."""
        is_like = file.media_type[:6] == "image/" and picture_name(file.url) in self._pictures
        keys = {file.key, file.part_of, key_of(file.url), *(key_of(member.url) for member in file.members)}
        return bool(keys & self.keys) or file.sha256 in self._checksums or is_like

    def hides_address(self, fetch: Fetch) -> bool:
        return (
            fetch.body in self._bodies or fetch.key in self.keys or bool(self.keys and key_of(fetch.url) in self.keys)
        )

    def is_quoted_in(self, fetch: Fetch, body: bytes) -> bool:
        """Whether a list, or any other page that is not itself published, names a withheld record."""
        if not self._titles or self._queries.is_published(key_of(fetch.url)):
            return False
        text = letters(unescape(decode(Page(fetch.url, body, fetch.headers.get("content-type", "")))[0]))
        return any(title in text for title in self._titles)
