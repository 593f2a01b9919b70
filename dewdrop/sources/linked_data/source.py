"""The semantic web crawl: breadth-first from source to source, across hosts."""

import logging
from collections.abc import Iterable, Sequence
from typing import Self

from dewdrop.crawl.changes import MarkGone, PutGraph
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.outcomes import Refused, conditions, status_problem
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.source import Source
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.extract.identity import content_hash
from dewdrop.items import RecordItem
from dewdrop.model import (
    Document,
    FoundBy,
    Link,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RequestState,
    digest,
)
from dewdrop.sources.linked_data.changes import PutRdfSource, RemoveGraph, RemoveRdfSource
from dewdrop.sources.linked_data.contexts import CONTEXT, RemoteContexts
from dewdrop.sources.linked_data.distances import distances
from dewdrop.sources.linked_data.mirror import update_mirror
from dewdrop.sources.linked_data.rdf.jsonld import ContextNeeded
from dewdrop.sources.linked_data.rdf.links import Trail
from dewdrop.sources.linked_data.rdf.reader import HTML, RdfReading, read_rdf
from dewdrop.sources.linked_data.rdf.syntax import SEE_ALSO
from dewdrop.sources.linked_data.setup import PLAN, SOURCE, Setup, save_memory, set_up
from dewdrop.sources.linked_data.sparql_index import SparqlIndex
from dewdrop.store.graphs import Graphs
from dewdrop.store.history import History
from dewdrop.store.rdf_sources import RdfSource, RdfSources

logger = logging.getLogger(__name__)

NAME = "semweb"
MAX_CONTEXTS = 20
"""How many remote contexts one source may need."""


def _request(url: str, depth: int, label: str = SOURCE) -> QueuedRequest:
    return QueuedRequest(url=url, depth=depth, priority=-depth, label=label)


class LinkedDataSource(Source):
    step = "Reading RDF"
    found_by = FoundBy.SEMWEB
    uncounted_labels = (PLAN,)
    needs_records = False

    def __init__(self, context: CrawlContext, setup: Setup) -> None:
        self._starts = list(setup.given or setup.starts)
        super().__init__(context, NAME, self._starts[0])
        self._setup, self._profile = setup, setup.profile
        self.concurrency = max(self.concurrency, setup.profile.workers or 0)
        self._sources, self._graphs = RdfSources(self.workspace.db), Graphs(self.workspace.db)
        self._contexts = RemoteContexts(self)
        self._readings: dict[int, RdfReading] = {}
        """From `read` to `examine`, by request."""
        self._skipped: dict[str, int] = {}

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        setup = set_up(context.workspace, context.options)
        context.options = setup.options
        source, crawl = cls(context, setup), context.workspace.crawls.get(NAME)
        if crawl and crawl.finished and not setup.options.refresh and source.has_read_any():
            logger.info("Sources that have been read are not fetched again. Add -freshen to look for changes.")
        return [source]

    @classmethod
    def conclude(cls, context: CrawlContext, sources: Sequence[Self]) -> None:
        """What is derived from the database follows it, even after a crawl that failed."""
        [source], workspace = sources, context.workspace
        if mirror := source._profile.mirror:
            update_mirror(workspace, mirror)
        if memory_file := source._profile.memory_file:
            save_memory(workspace, memory_file)
        if source.failure or not source.has_read_any():
            raise DewdropError(source.failure or source._why_nothing())
        if sizes := [version.size for version in source._graphs.versions().values()]:
            SparqlIndex(workspace, context.job.progress).prepare()
            triples, graphs = counted(sum(sizes), "triple"), counted(len(sizes), "source")
            logger.info("The workspace holds %s from %s.", triples, graphs)

    def _why_nothing(self) -> str:
        for request, _, problem in self.workspace.queue.entries(NAME):
            if problem and problem.reason not in (Reason.REDIRECTED, Reason.LISTING):
                return f"No RDF was read. {request.url}: {problem}."
        return "No RDF was read."

    def start_urls(self) -> list[str]:
        return self._starts

    def address(self, url: str) -> str:
        """In RDF, addresses that are spelt differently name different things."""
        return url

    def key(self, url: str) -> str:
        """Apart from a site crawl's keys, as one address can give that crawl HTML and this one RDF."""
        return digest(f"{NAME} {url}")

    def has_read_any(self) -> bool:
        """In this generation."""
        done = self.workspace.queue.entries(self.name, RequestState.DONE)
        return any(request.label != PLAN and not problem for request, _, problem in done)

    def open(self) -> None:
        queue, retry = self.workspace.queue, self._setup.options.retry_skipped
        # Without this, a run that found nothing would fail for ever on its stored failures.
        if found_nothing := not self.has_read_any():
            for request, _, _ in list(queue.entries(self.name, reasons=[Reason.NO_RDF, Reason.UNREADABLE])):
                queue.acknowledge(request, RequestState.QUEUED)
        if retry or (found_nothing and self.crawl.generation == 1):
            queue.reopen(self.name, [Reason.BROKEN, Reason.REFUSED])
        elif self.crawl.generation > 1:
            self._skipped = History(self.workspace.db).skipped(self.name)
            self._skipped.pop(self._setup.options.url, None)

    def seeds(self) -> Iterable[QueuedRequest]:
        return [_request(url, -1 if label == PLAN else 0, label) for url, label in self._setup.starts.items()]

    def more(self) -> Iterable[QueuedRequest]:
        """A refresh also visits each source that nothing led to this time."""
        requests = self._nearer_than_thought()
        if self.crawl.generation > 1 and not requests:
            knows = self.frontier.knows
            requests = [_request(url, depth) for url, depth, _ in self._sources.all() if not knows(self.key(url))]
        return requests

    def _nearer_than_thought(self) -> list[QueuedRequest]:
        """Side by side, a long route can arrive before a short one, and make what lies beyond it seem too deep."""
        queue = self.workspace.queue
        if not (too_deep := [entry.request.url for entry in queue.entries(self.name, reasons=[Reason.TOO_DEEP])]):
            return []
        moved = queue.entries(self.name, reasons=[Reason.REDIRECTED])
        redirects = {request.url: problem.detail for request, _, problem in moved if problem}
        read = {entry.request.url for entry in queue.entries(self.name, RequestState.DONE)}
        starts = {request.url: request.depth for request in self.seeds()}
        found = distances(starts, redirects, lambda url: self._stored_links(url) if url in read else [])
        return [request for url in too_deep if url in found and not self.refusal(request := _request(url, found[url]))]

    def _stored_links(self, url: str) -> list[str]:
        stored = self.workspace.pages.get(self.key(url))
        return stored.links if stored else []

    def refusal(self, request: QueuedRequest) -> Problem | None:
        if problem := self._unlisted(request.url):
            return problem
        if request.url in self._setup.starts or request.label == CONTEXT:
            return None
        if request.depth > self.options.depth:
            return Problem(Reason.TOO_DEEP)
        return self._setup.plug_ins.refusal(request.url, request.depth)

    def _unlisted(self, url: str) -> Problem | None:
        """A start address needs no place on the allow list."""
        if blocked := next((pattern for pattern in self._profile.blocked if pattern.search(url)), None):
            return Problem(Reason.FILTERED, f"it matches {blocked.pattern}")
        allowed = self._profile.allowed
        if allowed and url not in self._setup.starts and not any(pattern.search(url) for pattern in allowed):
            return Problem(Reason.FILTERED, "it is not on the allow list")
        return None

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        if (status := self._skipped.get(request.url)) and (problem := status_problem(status)):
            return Problem(problem.reason, f"HTTP {status} in an earlier crawl; see --retry-skipped")
        # It may have been queued by a run that had other lists.
        return self._unlisted(request.url)

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        if self.crawl.generation == 1 or self._keeps_bodies:
            return super().validators(request)
        stored = self.workspace.pages.get(self.key(request.url))
        return conditions(stored.headers) if stored else {}

    @property
    def _keeps_bodies(self) -> bool:
        return self._profile.keeps_content or bool(self._profile.consumers)

    def not_modified(self, result: FetchResult) -> None:
        """Where no body was kept to be read again, its stored links lead on."""
        stored = self.workspace.pages.get(self.key(result.request.url))
        if stored and not stored.body:
            self._follow(result, stored.links)

    async def read(self, result: FetchResult, page: Page) -> Document:
        trail = Trail(frozenset([SEE_ALSO])) if result.request.label == PLAN else self._setup.trail
        contexts: dict[str, bytes | Problem] = {}
        while len(contexts) <= MAX_CONTEXTS:
            try:
                reading = await self.context.work(read_rdf, page, trail, contexts)
            except ContextNeeded as needed:
                contexts[needed.url] = await self._contexts.get(needed.url)
            else:
                if not reading.document.refresh:
                    self._readings[result.request.id] = reading
                return reading.document
        raise Refused(Problem(Reason.UNREADABLE, f"it needs more than {MAX_CONTEXTS} JSON-LD contexts"))

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        reading = self._readings.pop(result.request.id)
        result.triples, result.keep_body = reading.count, self._keeps_bodies
        if result.request.label == PLAN:
            result.problem = document.problem or Problem(Reason.LISTING)
        elif self._is_notice(page, reading):
            result.fail(Problem(Reason.SERVER_ERROR, "a web page in place of its RDF"))
            return
        else:
            document.links += map(Link, self._setup.plug_ins.consume(page, reading.graph))
            self._keep(result, page, reading)
        if self.is_nofollow(document):
            self._follow(result, [link.url for link in document.links], Problem(Reason.NOFOLLOW))
            document.links = []
        self._follow(result, [link.url for link in document.links])

    def _is_notice(self, page: Page, reading: RdfReading) -> bool:
        """A site that is down for repairs often says so with HTTP 200, which must remove nothing."""
        if reading.count or reading.document.media_type != HTML or not self._graphs.nquads(page.url):
            return False
        stored = self.workspace.pages.get(self.key(page.url))
        return bool(stored and "html" not in stored.content_type.lower())

    def _keep(self, result: FetchResult, page: Page, reading: RdfReading) -> None:
        """A source that cannot be read keeps its last good triples and mirror copy."""
        document, graph, keeps = reading.document, reading.graph, self._profile.keeps_content
        if document.noindex and not self.options.ignore_robots:
            result.no_record(Reason.NOINDEX)
            self._drop(result, page.url)
            return
        rdf_source = RdfSource(page.url, result.request.depth, digest(page.body) if keeps else "")
        if graph or not self._graphs.nquads(page.url):
            result.changes.append(PutRdfSource(rdf_source))
        if graph and graph.size:
            if keeps:
                result.changes.append(PutGraph(graph))
            kept = document if keeps else Document(document.media_type, document.title)
            item = RecordItem(key=self.key(page.url), url=page.url, document=kept, found_by=self.found_by)
            item.content_hash = digest(content_hash(kept, "") + digest(graph.nquads))
            result.items.append(item)
            return
        result.problem = document.problem or Problem(Reason.NO_RDF, document.media_type)
        if graph and not document.problem:
            result.changes.append(RemoveGraph(page.url))
            result.changes.append(MarkGone(self.key(page.url)))

    def _follow(self, result: FetchResult, urls: list[str], problem: Problem | None = None) -> None:
        for url in urls:
            result.follow(_request(url, result.request.depth + 1), problem)

    def redirected(self, result: FetchResult, url: str) -> None:
        super().redirected(result, url)
        if result.page and result.page.status in (200, 301, 308) and url != result.request.url:
            self._drop(result, result.request.url)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        if result.page and result.page.status in (404, 410):
            self._drop(result, result.request.url)

    def _drop(self, result: FetchResult, url: str) -> None:
        result.changes.append(RemoveRdfSource(url))
