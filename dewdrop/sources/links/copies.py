"""Learns which additions to an address, such as `?output=atom` or `/print`, only show the same item again."""

import re
from collections import Counter
from urllib.parse import urlsplit

from dewdrop.extract.media import picture_name
from dewdrop.extract.paging import is_page_number
from dewdrop.metadata.stated import letters
from dewdrop.model import Document
from dewdrop.urls import family_of, parameters

# Copies in a row before the rest of their pattern are left. A page may be an item's empty tab, so it needs more.
DATA_EXAMPLES, PAGE_EXAMPLES = 4, 12
MAX_NEW_WORDS = 4  # As in "Back to the full record".
PROSE_WORDS, MAX_NEW_SHARE = 30, 0.2  # A passage of XML this long, with more new words than this, is a transcript.
TITLE_SHARE = 0.5  # Of the words of a page's title, a copy has at least this.
LIST_LINKS = 8
USEFUL = -1
_WORD = re.compile(r"[^\W\d_]+")
_TITLE_PARTS = re.compile(r"[|·•»]|\s[-–—:]+\s")
_SUFFIX = re.compile(r"(?:/index)?\.\w{2,5}$|/$")
_ADDED_TO_PATH = re.compile(r"[./][a-z][a-z_.-]{1,20}/?", re.I)


def pattern_of(page: str, link: str) -> str:
    """The page's kind of address, with what the link adds to it. Empty unless it adds one word."""
    here, there = urlsplit(page), urlsplit(link)
    if here.path == there.path:
        ours, theirs = set(parameters(page)), set(parameters(link))
        new = [pair for pair in theirs - ours if not is_page_number(*pair)]
        added = ["=".join(pair) for pair in new if not pair[1].isdigit() or pair[1] == "1"]
        return (
            f"{family_of(page).partition('?')[0]} {added[0]}" if ours <= theirs and len(added) == len(new) == 1 else ""
        )
    stem = _SUFFIX.sub("", here.path)
    rest = there.path.removeprefix(stem)
    is_added = stem and there.path.startswith(stem) and here.query == there.query and _ADDED_TO_PATH.fullmatch(rest)
    return f"{family_of(page)} {rest}" if is_added else ""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def is_data(document: Document) -> bool:
    return document.media_type.endswith(("json", "xml"))


def _is_list(page: Document) -> bool:
    kinds = Counter(family_of(url) for url in {link.url for link in page.links if "?" not in link.url})
    return any(count >= LIST_LINKS and "#" in kind for kind, count in kinds.items())


def is_copy(other: Document, page: Document | None, pattern: str) -> bool:
    """Whether another form of a page says nothing of its item that the page does not. A view of a list is no record."""
    is_format = is_data(other) and "=" in pattern
    if not page or (is_format and (other.media_type.endswith("json") or _is_list(page))):
        return is_format
    known = _words(f"{page.title} {page.text}")
    # Any part of the page's title will do, since another is the site's name.
    parts, said_words = map(_words, _TITLE_PARTS.split(page.title)), _words(f"{other.title} {other.text}")
    if not any(part and len(part & said_words) >= TITLE_SHARE * len(part) for part in parts):
        return False
    if not is_data(other):
        pictures = {picture_name(media.largest or media.url) for media in page.media}
        is_bare = all(picture_name(media.url) in pictures for media in other.media)
        return other.media_type == "text/html" and is_bare and len(_words(other.text) - known) <= MAX_NEW_WORDS
    if other.media_type.endswith("json"):
        return True
    said = letters(" ".join([page.title, page.text, *(meta.value for meta in page.metadata)]))
    passages = (words for block in other.blocks if len(words := _words(block.text)) >= PROSE_WORDS)
    return all(letters(meta.value) in said or "://" in meta.value for meta in other.metadata) and all(
        len(words - known) <= MAX_NEW_SHARE * len(words) for words in passages
    )


class Copies:
    """`wanted` holds, for each pattern, how many more copies will settle it, or USEFUL."""

    def __init__(self, wanted: dict[str, int]) -> None:
        self._wanted = wanted
        self._useful: set[str] = set()

    def is_open(self, pattern: str) -> bool:
        return bool(pattern) and pattern not in self._useful and self._wanted.get(pattern) != USEFUL

    def are_proved(self, pattern: str) -> bool:
        return self._wanted.get(pattern) == 0

    def count(self, pattern: str, is_copy: bool, is_page: bool) -> None:
        if is_copy:
            wanted = self._wanted.get(pattern, PAGE_EXAMPLES if is_page else DATA_EXAMPLES)
            self._wanted[pattern] = max(0, wanted - 1)
        elif pattern in self._wanted:
            self._wanted[pattern] = USEFUL
        else:
            # Most patterns occur once, and are not worth storing.
            self._useful.add(pattern)
