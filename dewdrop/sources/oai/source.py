"""Lists a site's items through OAI-PMH, and fetches the page of each that links have not reached."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from msgspec import Struct

from dewdrop.analysis.items.placement import is_beneath
from dewdrop.crawl.changes import MarkGone
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.pacing import retry_after
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.source import Source
from dewdrop.extract.media import is_document, named_type
from dewdrop.items import RecordItem
from dewdrop.model import (
    Coverage,
    Document,
    Evidence,
    EvidenceKind,
    FoundBy,
    Gap,
    Media,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RequestState,
    digest,
)
from dewdrop.sources.links.scoped import SITES
from dewdrop.sources.links.source import LinkSource
from dewdrop.sources.links.state import LinkHints
from dewdrop.sources.oai.reader import OaiList, OaiRecord, read_list
from dewdrop.store.completeness import AGAIN, REMEDIES
from dewdrop.urls import plain, site_of

GUESS, LIST = "guess", "search"
"""The labels of the first request to an address that may be no repository, and of those that follow."""
MAX_WAITS = 20  # In a row. A repository that asks for more is down, and the next run tries again.
_ASK = "Ask the site's owner why its repository stops short."


class Harvested(Struct):
    days: dict[str, str] = {}
    """When each repository was last read to its end."""


class OaiState(Struct):
    repository: str = ""
    day: str = ""
    listed: int = 0
    total: int | None = None
    is_whole: bool = False
    fault: str = ""
    remedy: str = AGAIN


def _pages_and_files(record: OaiRecord, site: str) -> tuple[list[str], list[str]]:
    """A relation is the record's own page only if its files stand below that, or it is the sole way to the site."""
    files = [url for url in record.addresses if named_type(url)]
    related = [url for url in record.related if site_of(url) == site and not named_type(url)]
    for page in related:
        if below := [url for url in record.addresses if is_beneath(url, page)]:
            # An archive or a data set has a name that says nothing to Dewdrop.
            return [page], list(dict.fromkeys(files + below))
    pages = [url for url in record.addresses if url not in files]
    is_named = any(site_of(url) == site for url in pages)
    return pages if is_named or len(related) != 1 else related + pages, files


class OaiSource(LinkSource):
    step = "Harvesting OAI-PMH"
    found_by = FoundBy.OAI
    uncounted_labels = (GUESS, LIST)

    def __init__(self, links: LinkSource) -> None:
        super().__init__(links.context, links.url, "oai")
        self.earlier, self._links = [links], links
        self._waits = 0

    def requests_expected(self, done: int) -> int:
        return max(0, (self._list.total or 0) - self._list.listed) * done // max(1, self._list.listed)

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        return [cls(links) for links in earlier if isinstance(links, LinkSource)]

    def is_needed(self) -> bool:
        return bool(self._links.site.repositories)

    def open(self) -> None:
        super().open()
        self._harvested, self._list = self.keep(Harvested, SITES, f"{self._site} "), self.keep(OaiState, prefix="oai ")
        if not self._is_known_repository(self._list.repository):
            self._list.fault = ""

    def _request(self, repository: str, label: str, **arguments: str) -> QueuedRequest:
        url = f"{repository}?{urlencode({'verb': 'ListRecords', **arguments})}"
        return QueuedRequest(url=url, label=label, key=digest(self.run + url), priority=1)

    def seeds(self) -> Iterable[QueuedRequest]:
        return []

    def more(self) -> Iterable[QueuedRequest]:
        """A resumption token may expire, so a list that was cut off is begun again by the next run."""
        for repository in () if self._list.is_whole else self.site.repositories:
            since = {"from": day} if (day := self._harvested.days.get(repository)) else {}
            request = self._request(repository, GUESS, metadataPrefix="oai_dc", **since)
            if not self.frontier.knows(request.key):
                return [request]
        return self.rechecks()

    def refusal(self, request: QueuedRequest) -> Problem | None:
        is_list = request.label in (GUESS, LIST) and (
            site_of(request.url) == self.scope.site or request.url in self.scope
        )
        return None if is_list else super().refusal(request)

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        return {} if request.label in (GUESS, LIST) else super().validators(request)

    def answered(self, result: FetchResult) -> None:
        """OAI-PMH paces a harvester by answering 503 with the time to wait, so that is no failure."""
        request, page = result.request, result.page
        is_paced = page and page.status in (429, 503) and retry_after(page.headers.get("retry-after", "")) is not None
        self._waits = self._waits + 1 if is_paced and request.label in (GUESS, LIST) else 0
        if 0 < self._waits <= MAX_WAITS:
            result.state, result.problem, request.attempts = RequestState.QUEUED, None, 0
        super().answered(result)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        repository = result.request.url.partition("?")[0]
        is_absent = problem.reason in (Reason.BROKEN, Reason.ROBOTS, Reason.REFUSED)
        if result.request.label == GUESS and (is_absent or not self._is_known_repository(repository)):
            result.state, result.problem = RequestState.DONE, None
        elif result.request.label in (GUESS, LIST):
            self._list.repository, self._list.fault = repository, str(problem)
            self._list.remedy = REMEDIES.get(Reason.NOT_IN_COPY if self.context.copy else problem.reason, AGAIN)

    def _is_known_repository(self, url: str) -> bool:
        """Whether it has answered before, or the site links to one of its requests. Any other address is a guess."""
        if url in self._harvested.days or (url == self._list.repository and self._list.day):
            return True
        linked = self.workspace.queue.entries(self._links.name, RequestState.SKIPPED, [Reason.LISTING])
        return any(entry.request.url.startswith(f"{url}?") for entry in linked)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        label, state = result.request.label, self._list
        if label not in (GUESS, LIST):
            await super().examine(result, page, document)
            return
        result.document = None
        result.no_record(Reason.LISTING)
        # A copy gives the same answer every time.
        state.remedy = REMEDIES[Reason.NOT_IN_COPY] if self.context.copy else AGAIN
        if not (answer := await self.context.work(read_list, page)):
            state.fault = "its answer was not OAI-PMH" if label == LIST else state.fault
            return
        if label == GUESS:
            state.repository, state.day, state.listed = page.url.partition("?")[0], answer.day, 0
        self._take_list(result, answer)

    def _take_list(self, result: FetchResult, answer: OaiList) -> None:
        state = self._list
        state.listed, state.total = state.listed + len(answer.records), answer.total or state.total
        state.fault = "" if answer.error == "noRecordsMatch" else answer.error
        for record in answer.records:
            self._take_record(result, record)
        if answer.token:
            following = self._request(state.repository, LIST, resumptionToken=answer.token)
            state.fault = "it repeated a resumption token" if self.frontier.knows(following.key) else state.fault
            result.follow(following)
        elif not state.fault:
            state.is_whole = True
            self._harvested.days = self._harvested.days | {state.repository: state.day}

    def _take_record(self, result: FetchResult, record: OaiRecord) -> None:
        key, document = digest(f"oai {record.identifier}"), record.document
        if not document:
            old = self.stored(key)
            result.changes += [MarkGone(key), *([MarkGone(self.key(old.canonical))] if old and old.canonical else [])]
            return
        pages, files = _pages_and_files(record, self.scope.site)
        inside = [url for url in pages if url in self.scope]
        if not inside and self.scope.directory != "/" and any(site_of(url) == self.scope.site for url in pages):
            # One repository may serve several collections.
            result.follow(QueuedRequest(url=pages[0]), Problem(Reason.OUT_OF_SCOPE))
            return
        document.canonical = plain(inside[0]) if inside else ""
        document.full_texts = [url for url in files if is_document(named_type(url))]
        others = (url for url in files if url not in document.full_texts)
        document.media = [Media(url, "viewer" if named_type(url)[:5] == "image" else "file") for url in others]
        asked = {"verb": "GetRecord", "metadataPrefix": "oai_dc", "identifier": record.identifier}
        url = next(iter(inside + pages), f"{self._list.repository}?{urlencode(asked)}")
        result.items.append(RecordItem(key=key, url=url, document=document, found_by=FoundBy.OAI, is_data=bool(inside)))
        for address in (*inside[:1], *document.full_texts):
            if not self.is_met(self.key(address)):
                hints = LinkHints(is_item=True, text=document.title)
                result.follow(QueuedRequest(url=address, depth=min(1, self.options.depth), hints=hints))

    def coverage(self) -> Coverage:
        coverage, state = super().coverage(), self._list
        missing = (state.total or 0) - state.listed
        if state.fault or (state.is_whole and missing > 0):
            cause = state.fault or f"it counts {state.total:,} and listed {state.listed:,}"
            remedy = state.remedy if state.fault else _ASK
            coverage.gaps.append(Gap("oai-pmh", max(1, missing), state.repository, remedy, f"OAI-PMH stopped: {cause}"))
        elif state.is_whole and self.workspace.records.count(self.name):
            coverage.evidence.append(
                Evidence(EvidenceKind.REPOSITORY_LIST, "OAI-PMH was read to its end", state.repository)
            )
        return coverage
