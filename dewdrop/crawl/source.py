"""A source is one way to find records: it says what to request, and what each answer yields."""

import logging
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, Self

from msgspec import structs
from scrapy import Request

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.frontier import Frontier
from dewdrop.crawl.outcomes import Refused, conditions, diagnose, page_of
from dewdrop.crawl.player_files import PlayerFiles
from dewdrop.crawl.players import Players
from dewdrop.crawl.redirects import LOOP, MAX_REDIRECTS, follow_redirects, redirected
from dewdrop.crawl.rendering import Renderer
from dewdrop.crawl.requests import BROWSER, SCRIPT, referrer, to_scrapy
from dewdrop.crawl.result import FetchResult, Offer
from dewdrop.crawl.trials import ScriptDoubts, Trials
from dewdrop.errors import DewdropError
from dewdrop.extract.reader import read
from dewdrop.items import RecordItem
from dewdrop.model import Coverage, Document, FoundBy, Hints, Page, Problem, QueuedRequest, Reason, digest
from dewdrop.store.crawls import Crawl
from dewdrop.store.pages import Fetch
from dewdrop.store.state import KeptState, State
from dewdrop.urls import key_of, plain

logger = logging.getLogger(__name__)

FIRST = 1e9
"""A priority above any page's."""
RECHECK = "recheck"
"""The label of a request that asks whether a record still exists, when a recrawl has not come across it."""
MANY = 10
"""So many records that change alike are no coincidence."""
MENDABLE = (Reason.NEEDS_PROGRAM, Reason.NO_TEXT_LAYER)
"""Files with these problems get a record, which a later analysis can fill."""


class Source:
    """Each instance steers one named crawl. Every method but `plan` has a working default."""

    step = "Crawling"
    """What the user is told is going on."""
    found_by = FoundBy.LINK
    hints_type: type[Hints] = Hints
    uncounted_labels: tuple[str, ...] = ()
    """Those of requests that are not pages for `--max-pages`."""
    needs_records = True
    """Whether a job that leaves the workspace without records has failed."""
    reads_everything = False
    """Whether running dry, with no doubt in its coverage, shows that nothing was missed."""
    crawl: Crawl

    def __init__(self, context: CrawlContext, name: str, url: str) -> None:
        self.context, self.name, self.url = context, name, url
        self.workspace, self.options = context.workspace, context.options
        self.frontier = Frontier(self.workspace.queue, name, self.key, self.refusal)
        self.refresh: bool = self.options.refresh
        self.concurrency: int = self.options.crawlers
        self.failure = ""
        """Set it to end this crawl as failed. Its queue is kept for the next run."""
        self.closes_pages = False
        self.cut_bodies: dict[int, str] = {}
        self._kept: list[KeptState[Any]] = []

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence["Source"]) -> Sequence["Source"]:
        """The crawls of this kind that the job needs. They run after the `earlier` ones."""
        raise NotImplementedError

    @classmethod
    def conclude(cls, context: CrawlContext, sources: Sequence[Self]) -> None:
        """Called when all crawls have ended. Raise DewdropError if these leave nothing to go on with."""
        for source in sources:
            if source.failure:
                raise DewdropError(source.failure)

    def is_needed(self) -> bool:
        """Asked when its turn comes, once the earlier crawls have shown what the site has."""
        return True

    def is_cancelled(self) -> bool:
        """Asked in the transaction that would store a page. If so, nothing of it is kept."""
        return False

    def is_halted(self) -> bool:
        """Asked before each request. If so, this crawl ends with its queue kept, and the job's others go on."""
        return False

    def vet(self, result: FetchResult) -> None:
        """Amend a result in the transaction that stores it, for what another crawl has stored since it was read."""

    def start_urls(self) -> list[str]:
        return [self.url]

    def open(self) -> None:
        """Restore what earlier runs learnt. `self.crawl` is ready."""

    def keep(self, kind: type[State], topic: str = "", prefix: str = "") -> State:
        """State as the last run left it. Changes to it are saved with each page. By default a recrawl forgets it."""
        self._kept.append(kept := KeptState(self.workspace.state, kind, topic or self.name, prefix))
        return kept.value

    def save(self) -> None:
        """Write the state that has changed. It is called at the end of each of this crawl's transactions."""
        for kept in self._kept:
            kept.save()

    def seeds(self) -> Iterable[QueuedRequest]:
        """Offered at the start of every run; those that the queue already knows are ignored."""
        return [QueuedRequest(url=self.url)]

    def more(self) -> Iterable[QueuedRequest]:
        """Asked, inside a transaction, when nothing is queued or in flight. Nothing new ends the crawl."""
        return self.rechecks()

    def rechecks(self) -> Iterable[QueuedRequest]:
        if self.crawl.generation == 1:
            return []
        unseen = self.workspace.records.unseen(self.crawl)
        pages = (url for key, url, by in unseen if not by.has_no_page and (by != FoundBy.OAI or key == self.key(url)))
        return [QueuedRequest(url=url, label=RECHECK) for url in pages]

    def close(self) -> None:
        """The crawl has ended: it ran dry, failed or reached `--max-pages`. A message can be put on `self.crawl`."""

    def coverage(self) -> Coverage:
        """Asked after `close`. Requests that failed or are still queued are counted for it."""
        return Coverage()

    def withdraw(self, keys: Collection[str], doubtful: int) -> None:
        """Mark records as gone, unless the `doubtful` ones are most of them: then it is the server that has failed."""
        held = self.workspace.records.count(self.name)
        if doubtful >= MANY and 2 * doubtful > held and not self.options.accept_changes:
            self.stop_recrawl(f"{doubtful:,} of its {held:,} records seem to have gone")
            return
        for key in keys:
            self.workspace.records.mark_gone(key, self.crawl)

    def stop_recrawl(self, sign: str) -> None:
        self.failure = (
            f"{self.url} seems to be out of order: {sign}. Those records were left as they were. "
            "Run the same command later or, if the site has really changed so, add --accept-changes."
        )

    def address(self, url: str) -> str:
        """The form of an address that is published."""
        return plain(url)

    def key(self, url: str) -> str:
        return key_of(self.address(url))

    def refusal(self, request: QueuedRequest) -> Problem | None:
        """Why a request may not be queued. Redirects and the browser's requests are judged here too."""
        return None

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        """Why a queued request should not be sent after all. Asked just before it would be."""
        return None

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        """Headers that make a request conditional."""
        is_repeat = self.crawl.generation > 1 and request.method == "GET"
        stored = self.workspace.pages.get(self.key(request.url)) if is_repeat else None
        return conditions(stored.headers) if stored and stored.body else {}

    @property
    def archives(self) -> bool:
        """Whether results pages, and what scripts fetch, are kept too, for replay."""
        return getattr(self.options, "files", "none") != "none"

    def prepare(self, queued: QueuedRequest, request: Request) -> None:
        """Change the request that Scrapy is about to send."""

    def answered(self, result: FetchResult) -> None:
        """Called last, however the request ended."""

    def figures(self) -> str:
        """For the line of progress, ending in a comma."""
        return ""

    def requests_expected(self, done: int) -> int:
        """How many more a stated total suggests. A list that is read page by page keeps the queue short."""
        return 0

    async def perform(self, request: QueuedRequest) -> Page | None:
        """Carry out a request without a download of its own, or return None for the usual way."""
        return None

    async def read(self, result: FetchResult, page: Page) -> Document:
        return await self.read_with(page, lambda page: self.context.work(read, page))

    async def read_with(self, page: Page, reader: Callable[[Page], Awaitable[Document]]) -> Document:
        """Read a page, and read it again from the browser if its scripts matter."""
        plain = await reader(page)
        taught = self.context.live_plan.taught_controls(page.url, plain) if self.context.has_plan else []
        traits = plain.script_traits
        document = await self._renderer.read(page, plain, reader, taught)
        if self.context.has_plan and document.media_type == "text/html" and not document.refresh:
            await self._players.add_to(document, page, traits, self.context.live_plan.given_media(page.url, document))
        return document

    @cached_property
    def script_doubts(self) -> ScriptDoubts:
        return self.keep(ScriptDoubts, prefix="doubts ")

    @cached_property
    def _script_trials(self) -> Trials:
        return Trials(self.script_doubts, self.workspace.state)

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(
            self.context.browser, self.options, self._script_trials, self.fetch_for_browser, self._is_within_reach
        )

    @cached_property
    def _players(self) -> Players:
        browser, files = self.context.browser, PlayerFiles(self.download)
        return Players(
            browser, self._renderer.visit, files, self._script_trials, self.workspace.state, self.options.timeout
        )

    def _is_within_reach(self, url: str) -> bool:
        return not self.refusal(QueuedRequest(url=url, label=BROWSER))

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        """Say what a page yields, by filling in `result`."""
        self.record(result, page, document)

    def not_modified(self, result: FetchResult) -> None:
        """The server says that a page is as it was, and no copy of it was kept."""

    def record(self, result: FetchResult, page: Page, document: Document, **fields: Any) -> None:
        """Make the page a record, or note why it is none. `fields` are those of a RecordItem."""
        problem = document.problem
        if document.noindex and not self.options.ignore_robots:
            result.no_record(Reason.NOINDEX)
        elif not document.blocks and not (problem and problem.reason in MENDABLE):
            result.problem = problem or Problem(Reason.EMPTY)
        else:
            if result.truncated and not problem:
                document.problem = Problem(Reason.TRUNCATED, "the server sent less than it promised")
            url = self.address(page.url)
            fields = {"key": key_of(url), "url": url, "found_by": self.found_by, **fields}
            result.items.append(RecordItem(document=document, **fields))

    def is_nofollow(self, document: Document) -> bool:
        return document.nofollow and not self.options.ignore_robots

    def redirected(self, result: FetchResult, url: str) -> None:
        """Follow a redirect or a refresh stub at once, with a request that has the same label and hints."""
        request, hints = result.request, result.request.hints_as(self.hints_type)
        via = [*hints.via, self.key(request.url)]
        if len(via) > MAX_REDIRECTS:
            result.fail(LOOP)
            return
        result.no_record(Reason.REDIRECTED, url)
        target = redirected(request, url, result.page.status if result.page else 0)
        target.priority, target.hints = FIRST, structs.replace(hints, via=via, origin=hints.origin or request.url)
        # A site may send a visitor back with a cookie, or answer every search at one address.
        if request.key != via[-1] or self.key(url) in via:
            target.key = digest(request.key + url)
        result.follow(target)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        """A request has failed for good, or was forbidden."""

    def cookie_jar(self, request: QueuedRequest) -> str:
        """The name of the session that a request is kept to. Empty for the crawl's own."""
        return ""

    async def download(self, request: QueuedRequest) -> Page:
        """Fetch something that the page in hand needs, outside the queue but under all its rules. Raises Refused."""
        return await follow_redirects(request, self._download_once)

    async def _download_once(self, request: QueuedRequest) -> Page:
        if request.label != SCRIPT and (problem := self.refusal(request)):
            raise Refused(problem)
        try:
            sent = to_scrapy(request, self.start_urls(), referrer(request))
            sent.meta["cookiejar"] = self.cookie_jar(request) or None
            page = page_of(await self.context.crawler.engine.download_async(sent))
        except Exception as error:
            raise Refused(diagnose(error)) from error
        self.log(FetchResult(request, page), self.workspace.pages.keep_body(page.body) if self.archives else "")
        return page

    async def fetch_for_browser(self, request: QueuedRequest, may_reuse: bool) -> Page:
        """A search script may fetch every page that it lists, for a summary. Another crawl may have them already."""
        stored = self.workspace.pages.get(self.key(request.url)) if may_reuse else None
        if stored and stored.crawl != self.name and (page := self.workspace.pages.load(stored)):
            return page
        try:
            return await self.download(request)
        except Refused as refusal:
            if refusal.problem.reason in (Reason.OUT_OF_SCOPE, Reason.ROBOTS):
                self.frontier.offer([Offer(request, refusal.problem)])
            raise
        except DewdropError as error:
            self.context.abort(error)
            raise Refused(Problem(Reason.UNREACHABLE)) from error

    def log(self, result: FetchResult, body: str = "", new_records: int = 0) -> None:
        """Add a request and its answer to the workspace's history."""
        request, page, problem = result.request, result.page, result.problem
        fetch = Fetch(
            crawl=self.name,
            generation=self.crawl.generation,
            key=request.key or self.key(request.url),
            url=request.url,
            method=request.method,
            label=request.label,
            status=304 if result.unchanged else page.status if page else None,
            headers=page.headers if page else {},
            size=result.size or (len(page.body) if page and not result.unchanged else 0),
            body=body,
            reason=problem.reason.value if problem else "",
            detail=problem.detail if problem else "",
            new_records=new_records,
            triples=result.triples,
        )
        if body and request.body:
            posted = to_scrapy(request, [])
            fetch.sent = self.workspace.pages.keep_body(posted.body)
            fetch.sent_type = (posted.headers.get("Content-Type") or b"").decode("latin-1")
        self.workspace.pages.log(fetch)
        logger.debug("%s %s %s %s", fetch.status or "---", request.method, request.url, problem or "")
