"""Strings that are safe in every export, and plain text cut into paragraphs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import takewhile
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from dewdrop.model import Block, Page

MAX_TITLE = 300  # Room for a long catalogue title, but not for a page inside an unclosed <title>.
MAX_TITLE_LINE = 120  # A longer first line is the start of the text.
OPENING_BLOCKS = 4  # Rules and page numbers may stand above a title.

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_INVISIBLE = re.compile("[\xad\u2060\ufeff\u202a-\u202e\u2066-\u2069]")
_STARTS_AFRESH = re.compile(r"[^\W\d][\w .'/-]{0,30}:\s|[-*•]\s|\d{1,3}[.)]\s")
_WRAPPED_LENGTH, _WRAPPED_SHARE = 45, 0.85  # A line that was wrapped is this long, and nearly as long as the next.


def tidy(text: str) -> str:
    """One line, with single spaces. A control character separates words, and a soft hyphen does not."""
    text = " ".join(text.split())
    if text.isprintable():
        return text
    return " ".join(_CONTROL.sub(" ", _INVISIBLE.sub("", text)).split())


def decode(page: Page) -> tuple[str, str]:
    """The text and its encoding, found as a browser finds them."""
    encoding, text = html_to_unicode(page.content_type, page.body, url=page.url)
    return text, encoding


def paragraphs(text: str) -> Iterator[str]:
    """Lines that seem to have been wrapped are joined; short lines, list items and labelled lines stand alone."""
    held: list[str] = []
    for line in map(tidy, text.splitlines()):
        if held and (not line or _STARTS_AFRESH.match(line) or _ends_paragraph(held[-1], line)):
            yield " ".join(held)
            held = []
        if line:
            held.append(line)
    if held:
        yield " ".join(held)


def _ends_paragraph(line: str, following: str) -> bool:
    if line[-1] in ".!?":
        return not following[0].islower() and len(line) < max(_WRAPPED_LENGTH, _WRAPPED_SHARE * len(following))
    return len(line) < _WRAPPED_LENGTH and not following[0].islower()


def lines_as_blocks(text: str) -> list[Block]:
    """For formats in which a line is a paragraph."""
    return [Block(line) for line in map(tidy, text.splitlines()) if line]


def file_name(url: str) -> str:
    parts = urlsplit(url)
    name = parts.path.rstrip("/").rpartition("/")[2]
    return tidy(unquote(f"{name}?{parts.query}" if parts.query else name)) or tidy(parts.netloc)


def folded(text: str) -> str:
    """Without capitals or accents, for comparing."""
    text = text.casefold()
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def shared_start(sequences: Sequence[Sequence[object]]) -> int:
    """How many letters, or other members, they all begin with."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


def shorten(text: str, length: int = MAX_TITLE) -> str:
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"


def opening_title(blocks: list[Block], url: str) -> str:
    """A file's first line if that is short enough to be a title, or else its name."""
    for block in blocks[:OPENING_BLOCKS]:
        line = block.text.strip("#=*-_~ ")
        if sum(map(str.isalpha, line[:MAX_TITLE_LINE])) > 1:
            return line if len(line) <= MAX_TITLE_LINE else shorten(file_name(url))
    return shorten(file_name(url))
