"""Sitemaps, split under an index at the protocol's limits."""

import re
from datetime import datetime
from html import escape
from pathlib import Path

from dewdrop.urls import origin_of

MAX_URLS, MAX_ADDRESS = 50_000, 2048
MAX_BYTES = 50_000_000
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_MARKUP_BYTES = 80  # The tags and date around one address.

Entry = tuple[str, datetime | None]


def _write(path: Path, root: str, tag: str, entries: list[Entry]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"<?xml version='1.0' encoding='utf-8'?>\n<{root} xmlns=\"{NAMESPACE}\">\n")
        for url, changed in entries:
            date = f"<lastmod>{changed.isoformat()}</lastmod>" if changed else ""
            file.write(f"<{tag}><loc>{escape(url, quote=False)}</loc>{date}</{tag}>\n")
        file.write(f"</{root}>")


class Sitemap:
    """STEM.xml lists the addresses or, if there are too many, STEM1.xml, STEM2.xml and so on beside it."""

    def __init__(self, folder: Path, stem: str, folder_url: str) -> None:
        self._folder, self._stem, self._folder_url = folder, stem, folder_url
        self._entries: list[Entry] = []
        self._size = 0
        self._parts: list[Entry] = []

    def add(self, url: str, changed: datetime | None = None) -> None:
        """What a sitemap may not hold is left out."""
        if len(url) >= MAX_ADDRESS or "#" in url or not url.startswith(self._folder_url):
            return
        size = len(escape(url)) + _MARKUP_BYTES
        if len(self._entries) == MAX_URLS or self._size + size > MAX_BYTES:
            self._write_part()
        self._entries.append((url, changed))
        self._size += size

    def _write_part(self) -> None:
        name = f"{self._stem}{len(self._parts) + 1}.xml"
        _write(self._folder / name, "urlset", "url", self._entries)
        self._parts.append((self._folder_url + name, None))
        self._entries, self._size = [], 0

    def finish(self) -> None:
        path = self._folder / f"{self._stem}.xml"
        if self._parts:
            self._write_part()
            _write(path, "sitemapindex", "sitemap", self._parts)
        elif self._entries:
            _write(path, "urlset", "url", self._entries)


class Originals:
    """A sitemap may list only its own folder. The addresses outside the base URL have one for each host's top."""

    def __init__(self, folder: Path, base_url: str) -> None:
        self._folder, self._base_url = folder, base_url
        self._sitemaps: dict[str, Sitemap] = {}
        self._names: set[str] = set()

    def add(self, url: str) -> None:
        top = self._base_url if url.startswith(self._base_url) else origin_of(url) + "/"
        if top not in self._sitemaps:
            folder = self._folder
            if top != self._base_url:
                (folder := folder / "other-sites").mkdir(exist_ok=True)
                name = re.sub(r"[^\w.-]|^\.", "_", top.partition("//")[2][:-1])
                # One host may have been met by both http and https.
                folder /= f"{name}_{len(self._names)}" if name in self._names else name
                self._names.add(name)
            self._sitemaps[top] = Sitemap(folder, "sitemap-originals", top)
        self._sitemaps[top].add(url)

    @property
    def has_other_sites(self) -> bool:
        return bool(self._sitemaps.keys() - {self._base_url})

    def finish(self) -> None:
        for sitemap in self._sitemaps.values():
            sitemap.finish()
