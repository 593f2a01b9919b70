"""Undoes the changes that a mirroring program made to a page's links."""

import html
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from dewdrop.copies.wget import INDEX_PAGES
from dewdrop.store.copy_index import CopyEntry
from dewdrop.urls import origin_of, resolve

_REFERENCE = re.compile(
    r"""(\s(?:href|src|srcset|data|action|poster|background|longdesc|data-[\w-]{1,40})\s{0,9}=\s{0,9}|\burl[(=])"""
    r"""(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>)]+))""",
    re.I,
)
_CANDIDATE = re.compile(r"(^\s*|,\s+|(?<=\d[wx]),)([^\s,]+)")
_BASE = re.compile(r"""<base\s[^<>]*href\s*=\s*["']?[^\s"'>]""", re.I)
_NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+-]*:|[/#?]|$", re.I)


def _text(page: bytes) -> str:
    return page.decode(errors="surrogateescape")


def references(page: bytes) -> Iterator[str]:
    return (html.unescape(match[match.lastindex or 0]).strip() for match in _REFERENCE.finditer(_text(page)))


def restore_links(page: bytes, entry: CopyEntry, in_file: Callable[[bytes], CopyEntry | None]) -> bytes:
    """Each link to a file of the mirror gets that file's original address."""
    if _BASE.search(text := _text(page)):
        return page
    # A converted link names a file, so a page that links to a folder has its links as they were written.
    keeps_index_pages = any(re.match(r"(?!//)[^:?#]*/(?:#|$)", reference) for reference in references(page))
    folder = Path(os.fsdecode(entry.file)).parent

    def restored(written: str) -> str:
        address, mark, fragment = html.unescape(written).strip().partition("#")
        if _NOT_RELATIVE.match(address):
            return written
        path, _, query = address.partition("?")
        if keeps_index_pages and path.rpartition("/")[2] in INDEX_PAGES:
            return written
        name = unquote(path, errors="surrogateescape")
        target = in_file(os.fsencode(os.path.normpath(folder / name)))
        # HTTrack keeps the query after the new name. Any other query asks for what the file does not hold.
        if not target or (query and not urlsplit(target.url).query):
            return written
        if target.url == resolve(entry.url, address.encode(errors="replace").decode()):
            return written
        url = target.url.removeprefix(origin_of(entry.url)) if origin_of(target.url) == origin_of(entry.url) else ""
        return html.escape((url or target.url) + mark + fragment)

    def replace(match: re.Match[str]) -> str:
        group = match.lastindex or 0
        value, before, after = (
            match[group],
            text[match.start() : match.start(group)],
            text[match.end(group) : match.end()],
        )
        if "srcset" in match[1].lower():
            return before + _CANDIDATE.sub(lambda one: one[1] + restored(one[2]), value) + after
        return before + restored(value) + after

    return _REFERENCE.sub(replace, text).encode(errors="surrogateescape")
