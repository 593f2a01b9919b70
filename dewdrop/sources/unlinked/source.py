"""The last crawl of a copy's pages: those that no link, sitemap or search has led to."""

from collections.abc import Iterator, Sequence

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.source import Source
from dewdrop.escaping import counted
from dewdrop.model import Coverage, Document, Doubt, FoundBy, Gap, Page, Problem, QueuedRequest, Reason, RequestState
from dewdrop.options.crawl import DEFAULT_DEPTH
from dewdrop.sources.forms.link_source import LinksAroundSearches
from dewdrop.sources.links.source import LinkSource
from dewdrop.urls import site_of

POSTED = "posted"
"""The label of a captured POST, whose answer is read for its links."""
OTHER_SITE_SHARE, OTHER_SITE_PAGES = 0.1, 3  # A host with fewer pages is one that the site embeds or cites.
_LEFT_BY_ROUTE = (Reason.TRAP, Reason.NOFOLLOW, Reason.SPENT_LIST)


class UnlinkedSource(LinksAroundSearches):
    step = "Reading the rest of the copy"
    found_by = FoundBy.COPY

    def __init__(self, links: LinkSource, earlier: Sequence[Source]) -> None:
        super().__init__(links.context, links.url, "copy")
        assert links.context.copy
        self.earlier, self._links, self._index = earlier, links, links.context.copy.index

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        """A small --depth asks for what is near the start page, and no more."""
        wanted = earlier if context.copy and context.options.depth >= DEFAULT_DEPTH else ()
        sites = [links for links in wanted if isinstance(links, LinksAroundSearches)]
        return [cls(links, [source for source in earlier if source.url == links.url]) for links in sites]

    def open(self) -> None:
        super().open()
        self.state.missing_page = self._links.state.missing_page

    def _met(self) -> Iterator[str]:
        for request, _, problem in self.workspace.queue.entries():
            if not (problem and problem.reason in _LEFT_BY_ROUTE):
                yield request.url
        generations = {source.name: source.crawl.generation for source in self.earlier if hasattr(source, "crawl")}
        for fetch in self.workspace.pages.fetches():
            if fetch.method == "GET" and fetch.generation == generations.get(fetch.crawl):
                yield fetch.url

    def seeds(self) -> Iterator[QueuedRequest]:
        from dewdrop.copies.keys import loose_key, request_key

        self._index.note_met(key for url in self._met() for key in (request_key(url), loose_key(url)))
        for entry in self._index.unmet():
            if self.is_own(entry.url) and not entry.url.endswith("/robots.txt"):
                yield QueuedRequest(url=entry.url, depth=1, priority=-1)
        for post in self._index.unmet_posts():
            if self.is_own(post.url):
                key, headers = request_key(post.url, post.method, post.body), {"Content-Type": post.media_type}
                body = post.body.decode(errors="replace")
                yield QueuedRequest(url=post.url, label=POSTED, key=key, method="POST", body=body, headers=headers)

    def more(self) -> Sequence[QueuedRequest]:
        return list(self.rechecks())

    def failed(self, result: FetchResult, problem: Problem) -> None:
        if result.request.label == POSTED:
            result.state, result.problem = RequestState.DONE, None
        else:
            super().failed(result, problem)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        if result.request.label == POSTED and result.request.method == "POST":
            result.no_record(Reason.LISTING)
            self._follow_links(result, page, document)
        else:
            await super().examine(result, page, document)

    def coverage(self) -> Coverage:
        coverage, sites = LinkSource.coverage(self), self._index.sites()
        if damaged := self._index.damaged:
            what = "file of the copy is damaged" if len(damaged) == 1 else "files of the copy are damaged"
            remedy = "If there is a sound one, put it in that place. Then run the same command again."
            coverage.gaps.append(Gap("damaged-copy", len(damaged), damaged[0], remedy, what))
        read = {*(site_of(crawl.url) for crawl in self.workspace.crawls.all()), *self.scope.hosts}
        least = max(OTHER_SITE_PAGES, OTHER_SITE_SHARE * sites.get(self.scope.site, 0))
        for site, count in sites.items():
            if site not in read and count >= least:
                remedy = f"If they are part of the collection, run the same command with --site {site}."
                detail = f"the copy also holds {counted(count, 'page')} of {site}"
                coverage.doubts.append(Doubt("other-site", detail, f"http://{site}/", remedy))
        return coverage
