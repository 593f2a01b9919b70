"""The formats that are deployed on a website: a page for each record, an index, sitemaps and redirects."""

from collections import deque
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from dewdrop.escaping import web_address
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.redirects import Redirects
from dewdrop.export.sitemaps import Originals, Sitemap
from dewdrop.export.writer import render, resource
from dewdrop.metadata import fields as f
from dewdrop.options.formats import PAGE_SUFFIXES

INDEX_PAGE_SIZE = 100  # Few enough links for a search engine to follow them all.
BYLINE_CREATORS = 3  # Keeps an entry's byline to one line.


class IndexEntry(NamedTuple):
    file: str
    title: str
    language: str
    byline: str
    summary: str


class Discovered(Struct, array_like=True):
    """What the index, the sitemaps and the redirects need of one record."""

    entry: IndexEntry
    address: str
    changed: datetime | None
    """None if it may not be indexed."""
    is_original: bool
    """Its address is a page of the site's own."""
    friendly_urls: list[str]


def index_file(page: int) -> str:
    return "index.html" if page == 1 else f"index-{page}.html"


def _index_entry(file: str, description: Description) -> IndexEntry:
    creators = description.of(f.CREATOR, f.CORPORATE_CREATOR)[:BYLINE_CREATORS]
    summaries = [] if description.record.robots else description.of(f.DESCRIPTION, f.EXCERPT)[:1]
    byline = " · ".join(fact.value for fact in creators + description.of(f.ISSUED, f.CREATED, f.LOOSE_DATE)[:1])
    return IndexEntry(file, description.title, description.language, byline, "".join(one.value for one in summaries))


class DiscoveryWriter(IncrementalWriter[Discovered]):
    """The base of those formats. A subclass says how one record's page is written."""

    summary_type = Discovered

    def start(self) -> None:
        base_url = self.publication.base_url
        self._sitemap = Sitemap(self.folder, "sitemap", base_url)
        self._originals = Originals(self.folder, base_url)
        self._redirects: Redirects | None = None
        self._entries: list[IndexEntry] = []
        self.index_page = 1
        """The part of the index that will list the next record."""
        left_out = self.job.workspace.catalogue.retired()
        self._retired = deque((one.number, one.friendly_url, web_address(one.url)) for one in left_out)

    def page(self, description: Description, page_url: str) -> bytes:
        raise NotImplementedError

    def write(self, description: Description) -> Discovered:
        record = description.record
        file = f"{record.number}.{PAGE_SUFFIXES[self.folder.name]}"
        page_url = f"{self.publication.base_url}{self.folder.name}/{file}"
        self.path(file).write_bytes(self.page(description, page_url))
        return Discovered(
            _index_entry(file, description),
            description.address(page_url),
            record.changed if description.is_indexable else None,
            not description.is_row and not record.media_type.endswith("oai_dc"),
            list(filter(None, (record.friendly_url, record.former_url))),
        )

    def surroundings(self, number: int, summary: Discovered) -> str:
        """A page links to its part of the index, which an earlier record's going can change."""
        return str(self.index_page)

    def take(self, number: int, summary: Discovered) -> None:
        self._entries.append(summary.entry)
        if len(self._entries) == INDEX_PAGE_SIZE:
            self._write_index()
            self._entries, self.index_page = [], self.index_page + 1
        if summary.changed:
            self._sitemap.add(summary.address, summary.changed)
        if summary.changed and summary.is_original:
            self._originals.add(summary.address)
        while self._retired and self._retired[0][0] < number:
            self._redirect(*self._retired.popleft())
        for url in summary.friendly_urls:
            self._redirect(number, url, summary.address)

    def _redirect(self, number: int, friendly_url: str, address: str) -> None:
        self._redirects = self._redirects or Redirects(self.folder, self.publication.base_url, self.job.open_files)
        self._redirects.add(number, friendly_url, address)

    def _write_index(self) -> None:
        page, last = self.index_page, max(1, -(-self.job.total // INDEX_PAGE_SIZE))
        # Steps of 1, 10, 100 and so on put every record within a few links of the first page.
        steps = {0, 2, 3, *(10**power for power in range(len(str(last))))}
        near = {1, last, *(page + sign * step for step in steps for sign in (1, -1))}
        html = render(
            "index.html",
            publication=self.publication,
            entries=self._entries,
            first=(page - 1) * INDEX_PAGE_SIZE + 1,
            total=self.job.total,
            page=page,
            pages=[(number, index_file(number)) for number in sorted(near) if 1 <= number <= last],
        )
        (self.folder / index_file(page)).write_bytes(html)
        self._sitemap.add(f"{self.publication.base_url}{self.folder.name}/{index_file(page)}")

    def finish(self) -> None:
        if self._entries or self.index_page == 1:
            self._write_index()
        self._sitemap.finish()
        self._originals.finish()
        for retired in self._retired:
            self._redirect(*retired)
        if self._redirects:
            self._redirects.finish()
        (self.folder / "style.css").write_text(resource("style.css"), encoding="utf-8")
        steps = render(
            "DEPLOY.txt",
            format=self.folder.name,
            base_url=self.publication.base_url,
            has_redirects=bool(self._redirects),
            has_originals=(self.folder / "sitemap-originals.xml").exists(),
            has_other_sites=self._originals.has_other_sites,
        )
        (self.folder / "DEPLOY.txt").write_bytes(steps)
