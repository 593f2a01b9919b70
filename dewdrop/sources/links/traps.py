"""Tells a long listing, which deserves to be finished, from an endless run of empty pages."""

import re
from collections import Counter
from collections.abc import Collection
from urllib.parse import urlsplit

from dewdrop.crawl.seen import Seen
from dewdrop.extract.paging import PAGE_FOLDER, is_page_number, may_lead_onward
from dewdrop.model import Document, Link, digest
from dewdrop.urls import parameters, shape

# How many pages in a row may differ only in numbers and dates before their links are left.
PATIENCE = 2000  # A book of scanned pages can run that long.
CALENDAR_PATIENCE = 40  # A calendar never ends, but may have events after three empty years.
SUSPECT_RUN = 3  # Past the depth limit, a chain of this many such pages is reported as a trap.
COMPARED_LENGTH = 20_000  # Pages that agree this far are taken to be the same.
MIN_REPEATS = 3  # A real path may repeat a folder's name once or twice.

_MONTH = r"(?:jan|feb|f[eé]v|m[aä]r|a[pv]r|ma[iy]|ju[nli]|aug|ao[uû]|sep|o[ck]t|nov|d[eé][cz])[a-zéû]{0,6}"
_DATE_WORDS = re.compile(rf"\d+|\b{_MONTH}\b|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b")
_CALENDAR = re.compile(r"calendar|kalender|diary|agenda|[?&](?:y|year|month|week|day|date|jahr)\b|/#/#|#-#-#", re.I)
_REPEATED_FOLDERS = re.compile(rf"((?:/[^/]*[^/\d][^/]*){{1,3}})\1{{{MIN_REPEATS}}}")


class Traps:
    """Counts barren pages: those that repeat an earlier page with a similar address, numbers and dates aside."""

    def __init__(self) -> None:
        self._said = Seen()
        self._barren_in_a_row: Counter[str] = Counter()

    def is_barren(self, url: str, document: Document) -> bool:
        kind = shape(url)
        if "#" not in kind and "?" not in kind:
            return False
        said = digest(kind + " ".join(_DATE_WORDS.sub(" ", document.text[:COMPARED_LENGTH].lower()).split()))
        barren = said in self._said
        self._said.add(said)
        self._barren_in_a_row[kind] = self._barren_in_a_row[kind] + 1 if barren else 0
        return barren

    def is_trap(self, url: str) -> bool:
        """Whether a link from a barren page to this address should be left."""
        kind = shape(url)
        return self._barren_in_a_row[kind] >= (CALENDAR_PATIENCE if _CALENDAR.search(kind) else PATIENCE)


def repeats_itself(url: str) -> bool:
    """A relative link on a page that answers at any depth makes addresses like /a/more/more/more/."""
    path = urlsplit(url).path
    segments = path.split("/")
    return len(segments) - len(set(segments)) >= MIN_REPEATS and bool(_REPEATED_FOLDERS.search(path))


def turns_page(url: str, link: Link, new_shapes: Collection[str], barren: bool) -> bool:
    """Whether a link leads to more of the same listing, and so is no deeper."""
    here, there = urlsplit(url), urlsplit(link.url)
    stem = PAGE_FOLDER.sub("/", there.path)
    same_listing = here.path == there.path or (stem != there.path and stem.rstrip("/") == here.path.rstrip("/"))
    if not same_listing and shape(url) != shape(link.url):
        return False
    changed = set(parameters(link.url)) - set(parameters(url))
    named = stem != there.path or any(is_page_number(*pair) for pair in changed)
    if named and not barren:
        return True
    return (named or may_lead_onward(link)) and any(other != shape(link.url) for other in new_shapes)
