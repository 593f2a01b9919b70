"""All that the site's lists, search and redirects need of a record, once its own files are written."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import IO

from msgspec import Struct, msgpack

_LENGTH_BYTES = 4


class Card(Struct, array_like=True):
    page: str
    title: str
    byline: str = ""
    picture: str = ""
    language: str = ""


class RecordSummary(Struct, omit_defaults=True):
    number: int
    card: Card
    is_item: bool
    is_indexable: bool
    headings: list[tuple[str, str]] = []
    """Each facet and value under which it is listed."""
    words: str = ""
    """Those that find it, folded, with spaces between."""
    checksums: list[str] = []
    """Of the saved files that it has published or hidden, which are therefore no strays."""
    moved: list[tuple[str, str]] = []
    """Old addresses, each with its new one."""
    unsaved: int = 0
    introduction: str = ""
    url: str = ""
    links: list[str] = []
    """The old addresses that its page has links for."""
    names_files: bool = False
    """Its text has links or pictures, which may have been saved since."""


class Summaries:
    """They wait in a file, so that memory does not grow with the collection's text."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch, self._end = scratch, 0
        self._numbers, self._places = array("q"), array("q")

    def put(self, summary: RecordSummary) -> None:
        """Numbers must rise."""
        packed = msgpack.encode(summary)
        self._numbers.append(summary.number)
        self._places.append(self._scratch.seek(self._end))
        self._end += self._scratch.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)

    def _read(self, place: int) -> RecordSummary:
        self._scratch.seek(place)
        return msgpack.decode(self._scratch.read(int.from_bytes(self._scratch.read(_LENGTH_BYTES))), type=RecordSummary)

    def __getitem__(self, number: int) -> RecordSummary:
        at = bisect_left(self._numbers, number)
        if at == len(self._numbers) or self._numbers[at] != number:
            raise KeyError(number)
        return self._read(self._places[at])

    def __iter__(self) -> Iterator[RecordSummary]:
        return map(self._read, self._places)
