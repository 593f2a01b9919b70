"""Works out the addresses of results that a script opens, from pressing one of them."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from dewdrop.sources.forms.json_search import Exchange, Path, leaves, quoted, value_at
from dewdrop.sources.forms.results.page import Hit, ResultsPage

MAX_TRIED = 12  # Of an address's parts, counted from its end.
_PART = re.compile(r"[^/?&=#]+")
_ATTRIBUTE = re.compile(r'([\w:-]+)="([^"]*)"')


def row_to_press(listing: ResultsPage) -> Hit | None:
    """One whose words no other row has, in a list with no links."""
    rows = listing.hits
    if len(rows) < 2 or not all(row.document for row in rows):
        return None
    return next((row for row in rows if row.title and sum(row.title in other.text for other in rows) == 1), None)


class RowLinks(Struct, kw_only=True):
    """A row's identifier is either in its markup, or in the data that the page's script made it from."""

    address: tuple[str, str]
    """What stands before and after the identifier."""
    is_page: bool
    """False if the address is one that the script fetches, and that no reader sees."""
    in_markup: str = ""
    rows: Path = ()
    identifier: Path = ()

    @classmethod
    def learn(
        cls, pages: list[str], fetched: list[str], row: Hit, listing: ResultsPage, exchanges: Sequence[Exchange]
    ) -> "RowLinks | None":
        position = next(position for position, hit in enumerate(listing.hits) if hit is row)
        for url in pages or fetched:
            for part in list(_PART.finditer(url))[: -MAX_TRIED - 1 : -1]:
                # An identifier may have an ending such as .html, or a beginning that all share.
                for identifier in dict.fromkeys((part[0], part[0].partition(".")[0], *re.findall(r"\d+", part[0]))):
                    start = part.start() + part[0].index(identifier)
                    address = url[:start], url[start + len(identifier) :]
                    for where in _sources_of(unquote(identifier), row, exchanges) if identifier else ():
                        links = cls(address=address, is_page=bool(pages), **where)
                        found = links._addresses(listing, exchanges)
                        if len(set(found)) == len(listing.hits) and all(found) and found[position] == url:
                            return links
        return None

    def _addresses(self, listing: ResultsPage, exchanges: Sequence[Exchange]) -> list[str]:
        """One for each row, or empty where it is not known."""
        if self.in_markup:
            matches = (re.search(self.in_markup, unescape(hit.markup)) for hit in listing.hits)
            identifiers = [match and match[1] for match in matches]
        else:
            lists = (rows for _, data in reversed(exchanges) if isinstance(rows := value_at(data, self.rows), list))
            # A list that grows has the latest rows at its end.
            latest = [value_at(row, self.identifier) for row in next(lists, [])][-len(listing.hits) :]
            identifiers = [None] * (len(listing.hits) - len(latest)) + latest
        return ["" if one is None else quoted(one).join(self.address) for one in identifiers]

    def apply(self, listing: ResultsPage, exchanges: Sequence[Exchange]) -> None:
        if listing.hits and not any(hit.url for hit in listing.hits):
            linked = zip(self._addresses(listing, exchanges), listing.hits, strict=True)
            listing.hits = [Hit(url, hit.title, hit.text) for url, hit in linked if url]


def _sources_of(identifier: str, row: Hit, exchanges: Sequence[Exchange]) -> Iterator[dict[str, Any]]:
    for name, written in _ATTRIBUTE.findall(row.markup):
        before, found, after = unescape(written).partition(identifier)
        if found:
            end = re.escape(after[:1] or '"')
            yield {"in_markup": re.escape(f'{name}="{before}') + f"([^{end}]+){end}"}
    for _, data in exchanges:
        for path, rows in leaves(data):
            for entry in rows if isinstance(rows, list) else ():
                yield from ({"rows": path, "identifier": at} for at, one in leaves(entry) if str(one) == identifier)
