"""Answers requests from an indexed copy."""

import os
from collections.abc import Collection, Iterator
from heapq import nlargest
from pathlib import Path

from msgspec import structs

from dewdrop.copies import httrack
from dewdrop.copies.folders import HTML, is_inside
from dewdrop.copies.keys import loose_key, request_key
from dewdrop.copies.links import restore_links
from dewdrop.copies.packing import blocks
from dewdrop.copies.records import body_of
from dewdrop.store.copy_index import CopyEntry, CopyIndex
from dewdrop.urls import Scope, resolve

MAX_CAPTURES = 3  # Of one address. A crawl asks no more often.
MAX_RESTORED_BYTES = 30_000_000  # A larger page is given as it is, so that it need not be held in memory.
_NOT_MODIFIED, _PARTIAL = 304, 206


def _merit(entry: CopyEntry) -> tuple[bool, bool, bool, bool, bool, str]:
    """A later error must not hide a good capture, nor a mirror's edited page the one that was sent."""
    is_good, is_missing = entry.status < 300, entry.status in (404, 410)
    return is_good, entry.is_whole, entry.status < 400, is_missing, entry.offset is not None, entry.captured


class SiteCopy:
    def __init__(self, index: CopyIndex, roots: Collection[Path]) -> None:
        self.index, self.roots = index, roots
        self.scope: Scope | None = None
        """The folder that a new crawl is to cover, which may be wider than that of its start page."""

    def captures(self, url: str, method: str = "GET", body: bytes = b"") -> list[CopyEntry]:
        """The answers to a request, the best first."""
        key = request_key(url, method, body)
        if found := nlargest(MAX_CAPTURES, self._usable(key), _merit):
            return [entry for entry in found if _merit(entry)[:2] == _merit(found[0])[:2]]
        return [entry] if method == "GET" and (entry := self._in_folder(url, key)) else []

    def _usable(self, key: str) -> Iterator[CopyEntry]:
        bodies = set()
        for entry in self.index.named(key, is_alias=False):
            target = resolve(entry.url, entry.headers.get("location", "")) if 300 <= entry.status < 400 else None
            # A move to https or www. leads to what is here the same address.
            if (
                entry.status < 200
                or entry.status in (_NOT_MODIFIED, _PARTIAL)
                or (target and request_key(target) == key)
            ):
                continue
            if whole := self._with_body(entry):
                if (whole.file, whole.offset, whole.status) not in bodies:
                    yield whole
                bodies.add((whole.file, whole.offset, whole.status))

    def _with_body(self, entry: CopyEntry) -> CopyEntry | None:
        if not entry.revisits:
            return entry
        if entry.status >= 300:
            return structs.replace(entry, file=b"")
        record, url = entry.revisits
        first = next((one for one in self.index.with_body(entry.digest, record) if not one.revisits), None)
        if not first and url != entry.url:
            # Two crawlers may write one digest in different ways.
            earlier = (x for x in self.index.named(request_key(url), False) if x.status == 200 and not x.revisits)
            first = max((x for x in earlier if x.captured <= entry.captured), key=_merit, default=None)
        headers = first.headers | entry.headers if first else {}
        return first and structs.replace(first, url=entry.url, status=200, headers=headers, captured=entry.captured)

    def _in_folder(self, url: str, key: str) -> CopyEntry | None:
        """What a server of files would answer, where no file has just that address."""
        path, mark, query = url.partition("?")
        if not path.endswith("/") and self._file(request_key(f"{path}/{mark}{query}"), is_alias=False):
            return self._file(key) or CopyEntry(url=url, status=301, headers={"location": f"{path}/{mark}{query}"})
        if entry := self._file(key) or self._file(loose_key(url)):
            return entry
        # A query means nothing to a file, but a mirror's page was made by a program that read it.
        entry = self._file(loose_key(path)) if query else None
        return None if entry and entry.is_mirrored and entry.media_type == HTML else entry

    def _file(self, key: str, is_alias: bool = True) -> CopyEntry | None:
        return next((entry for entry in self.index.named(key, is_alias) if entry.offset is None and entry.file), None)

    def read(self, entry: CopyEntry) -> tuple[dict[str, str], Iterator[bytes]]:
        """Its headers and body, as near as can be to what the server sent."""
        is_page = entry.offset is None and entry.media_type == HTML
        if not is_page or entry.size > MAX_RESTORED_BYTES:
            return entry.headers, self._pieces(entry)
        page, charset = httrack.without_notes(b"".join(self._pieces(entry)))
        page = restore_links(page, entry, self.index.in_file) if entry.is_mirrored else page
        return entry.headers | ({"content-type": f"{HTML}; charset={charset}"} if charset else {}), iter([page])

    def _pieces(self, entry: CopyEntry) -> Iterator[bytes]:
        if not entry.file:
            return
        path = Path(os.fsdecode(entry.file))
        if entry.offset is None and not any(is_inside(path, root) for root in self.roots):
            raise FileNotFoundError
        with path.open("rb") as file:
            yield from blocks(file) if entry.offset is None else body_of(file, entry.offset, entry.size)
