"""What every crawl of one site shares: its scope, and which parameters its addresses can do without."""

import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from dewdrop.crawl.changes import Readdress
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.requests import BROWSER
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.source import Source
from dewdrop.extract.media import is_document, named_type
from dewdrop.extract.sniff import FileType, kind_of
from dewdrop.model import Document, Page, Problem, QueuedRequest, Reason
from dewdrop.sources.links.hosts import NEEDED
from dewdrop.sources.links.navigation import is_frame, names_no_text
from dewdrop.sources.links.parameters import Parameters
from dewdrop.sources.links.platforms import Platforms
from dewdrop.sources.links.state import LinkHints
from dewdrop.urls import Scope, key_of, split

SITES = "sites"
"""The state topic for what is known of each site."""
TRIAL = "guess"
LISTED_PICTURES = 2  # An item's page links to its own picture, and an album to several.
MAX_TRIALS = 20
MAX_FRAMED = 20  # Folders. A site that frames more shows each item in a viewer, and has no catalogue there.
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff", ".webp")


def _folder_of(url: str) -> str:
    """Its first folder, and its depth."""
    names = split(url).path.split("/")[1:-1]
    return f"{names[0] if names[1:] else ''}/{len(names)}"


class SiteState(Struct):
    """What every generation of every crawl of a site knows of it."""

    scope: tuple[str, str] | None = None
    ignored: dict[str, list[str]] = {}
    platforms: list[str] = []
    start_has_links: bool = False
    framed: list[tuple[str, str]] = []
    """The folders of other hosts that the site shows in a frame, as its own pages."""
    repositories: list[str] = []
    """The addresses that speak OAI-PMH, or should."""
    named_as_pictures: dict[str, bool] = {}
    """For each folder whose addresses end like those of pictures, whether the server answers with a page."""


class ScopedSource(Source):
    site: SiteState

    def __init__(self, context: CrawlContext, prefix: str, url: str) -> None:
        self.scope = Scope.of(url)
        self._site = str(self.scope)
        super().__init__(context, f"{prefix}:{self._site}", url)
        self.options = context.options_for(self._site)
        self.accepts_terms: bool = getattr(self.options, "accept_terms", False)
        self.parameters = Parameters({})
        self.platforms = Platforms()
        self.run = secrets.token_hex(4)
        """Marks the requests that depend on this process's cookies."""
        self.earlier: Sequence[Source] = ()
        """The crawls of this site that ran before this one."""

    def is_met(self, key: str) -> bool:
        return any(source.frontier.knows(key) for source in (self, *self.earlier))

    def open(self) -> None:
        self.site = self.keep(SiteState, SITES, f"{self._site} ")
        hosts = tuple(sorted(getattr(self.options, "allow_host", ())))
        self.scope = Scope(*(self.site.scope or (self.scope.site, self.scope.directory)), hosts)
        self.parameters, self.platforms = Parameters(self.site.ignored), Platforms(self.site.platforms)

    def store_parameters(self, result: FetchResult) -> None:
        """Keep what `self.parameters` has learnt, and take it out of the addresses of this crawl's records."""
        self.site.ignored = self.parameters.ignored
        for key, url, _ in self.workspace.records.addresses(self.name):
            if (address := self.address(url)) != url:
                result.changes.append(Readdress(key, key_of(address), address))

    def address(self, url: str) -> str:
        return self.parameters.address(url)

    async def read(self, result: FetchResult, page: Page) -> Document:
        document = await super().read(result, page)
        if self.platforms.learn(page.url, document):
            self.site.platforms = list(self.platforms.names)
        for link in filter(is_frame, document.links):
            is_new = "?" not in link.url and len(self.site.framed) < MAX_FRAMED and not self.is_own(link.url)
            if is_new and self.is_own(page.url):
                folder = Scope.of(link.url)
                self.site.framed = [*self.site.framed, (folder.site, folder.directory)]
        return document

    def names_no_page(self, request: QueuedRequest) -> bool:
        is_tried = request.label == TRIAL or self.site.named_as_pictures.get(_folder_of(request.url))
        return names_no_text(request.url) and not is_tried

    async def try_named_pictures(self, page: Page, document: Document) -> None:
        """A gallery may call a picture's page `mill.jpg`. One request for each folder shows what the server answers."""
        tried = self.site.named_as_pictures
        shown = {media.url for media in document.media}
        linked = {link.url for link in document.links if link.tag == "a" and link.url.lower().endswith(_PICTURES)}
        folders = Counter(_folder_of(url) for url in linked - shown if url in self.scope)
        for folder, count in folders.items():
            if count >= LISTED_PICTURES and folder not in tried and len(tried) < MAX_TRIALS:
                url = min(url for url in linked - shown if url in self.scope and _folder_of(url) == folder)
                with suppress(Refused):
                    answer = await self.download(QueuedRequest(url=url, label=TRIAL, headers={"Range": "bytes=0-1023"}))
                    tried[folder] = answer.status in (200, 206) and kind_of(answer) == FileType.HTML

    def is_own(self, url: str) -> bool:
        """Whether an address is the site's own, and not merely on a host that was allowed."""
        return any(url in Scope(*folder) for folder in ((self.scope.site, self.scope.directory), *self.site.framed))

    def may_reach(self, request: QueuedRequest) -> bool:
        """An allowed host gives what the site's own pages, forms and lists lead to, and the files of those."""
        if request.url not in self.scope:
            return False
        if not self.scope.hosts or not request.parent or self.is_own(request.url) or self.is_own(request.parent):
            return True
        hints = request.hints_as(self.hints_type)
        is_listed = isinstance(hints, LinkHints) and hints.is_item
        return is_listed or request.label in (*NEEDED, "accept") or is_document(named_type(request.url))

    def refusal(self, request: QueuedRequest) -> Problem | None:
        if not self.may_reach(request):
            return Problem(Reason.NOT_LINKED if request.url in self.scope else Reason.OUT_OF_SCOPE)
        if request.label != BROWSER and request.method == "GET" and self.names_no_page(request):
            return Problem(Reason.NOT_TEXT)
        is_link = request.parent and request.method == "GET" and request.label not in ("start", "accept", BROWSER)
        if is_link and (problem := self.platforms.refusal(request.url, request.depth)):
            return problem
        return Problem(Reason.TOO_DEEP) if request.depth > self.options.depth else None

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        """It was queued before one of its parameters was known to be needless."""
        key = self.key(request.url) if self.parameters.ignored and request.key == key_of(request.url) else request.key
        if key != request.key and self.workspace.records.number_of(key):
            return Problem(Reason.SAME_PAGE, self.address(request.url))
        return None
