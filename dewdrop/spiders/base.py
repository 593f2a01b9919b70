"""What the five spiders share: options, the workspace, workers, and turning answers into visits."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Generic, Self, TypeVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from dewdrop import __version__
from dewdrop.downloads.browser import Browser
from dewdrop.downloads.outcomes import PASSING, Refused, diagnose, location, page_of, status_problem
from dewdrop.downloads.robots import AGENT
from dewdrop.errors import DewdropError
from dewdrop.model import Page, Problem, Reason, State, Task
from dewdrop.options.crawl import IMPOLITE_CRAWLERS, CrawlOptions
from dewdrop.options.spider import SpiderOptions
from dewdrop.settings import DOWNLOAD_HANDLERS
from dewdrop.spiders.frontier import Frontier
from dewdrop.spiders.guide import MAX_REDIRECTS, Guide
from dewdrop.spiders.visit import Visit
from dewdrop.stages.job import RunningJob
from dewdrop.workers import Workers, cores

logger = logging.getLogger(__name__)

T = TypeVar("T")
Chosen = TypeVar("Chosen", bound=SpiderOptions)
RETRIES = 2


def settings_for(options: CrawlOptions) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "USER_AGENT": f"{AGENT}/{__version__} ({options.user_agent or 'a crawler that makes discovery records'})",
        "CONCURRENT_REQUESTS_PER_DOMAIN": options.crawlers,
        "DOWNLOAD_DELAY": options.delay,
        "AUTOTHROTTLE_ENABLED": options.delay > 0,
        "AUTOTHROTTLE_START_DELAY": options.delay,
        "AUTOTHROTTLE_MAX_DELAY": max(options.delay, 30),
        "AUTOTHROTTLE_TARGET_CONCURRENCY": options.crawlers,
        "DOWNLOAD_MAXSIZE": options.max_size * 1_000_000,
        "DOWNLOAD_TIMEOUT": options.timeout,
    }
    if options.insecure:
        settings["DOWNLOAD_HANDLERS"] = {**DOWNLOAD_HANDLERS, "https": "dewdrop.downloads.outdated.OutdatedHttps"}
    return settings


class QueueSpider(Spider, Generic[Chosen]):
    """A subclass names its options and plans its crawls."""

    options_type: type[Chosen]
    side_by_side = 1
    """How many crawls run at once. With 1, a crawl that fails ends those after it too."""
    shares_workspace = False
    """Whether jobs on other machines may run other crawls in a PostgreSQL workspace meanwhile."""
    analyses = True
    """Whether its records get language analysis before they are exported."""

    def __init__(self, options: Chosen, job: RunningJob, publish: bool) -> None:
        super().__init__()
        self.options, self.job, self.workspace, self.publish = options, job, job.workspace, publish
        self.workers = Workers(min(cores(), options.crawlers * self.side_by_side))
        self.browser = Browser(self)
        self.error: BaseException | None = None
        self.frontiers = {guide: Frontier(guide) for guide in self.plan()}
        if options.crawlers >= IMPOLITE_CRAWLERS:
            logger.warning(
                "A server may take %d crawlers for an attack. Use so many only on your own site.", options.crawlers
            )

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.settings.setdict(settings_for(spider.options), priority="spider")
        return spider

    def plan(self) -> list[Guide]:
        """The crawls to run, in order."""
        raise NotImplementedError

    def conclude(self) -> None:
        """Raise DewdropError if the crawls that have ended leave nothing to go on with."""
        for guide in self.frontiers:
            if guide.failure:
                raise DewdropError(guide.failure)
        if not self.workspace.catalogue.count():
            raise DewdropError(
                f"No records were found. `dewdrop status -w {self.workspace.folder}` says what was skipped."
            )

    def finish(self) -> None:
        """Publish what the crawls found."""
        from dewdrop.stages.publish import publish

        publish(self.workspace, self.options, self.job.progress, self.analyses)

    def start_addresses(self) -> list[str]:
        return [url for guide in self.frontiers for url in guide.start_urls()]

    def abort(self, error: BaseException) -> None:
        """End the job with an error that is not one page's fault."""
        self.error = self.error or error

    async def work(self, function: Callable[..., T], *args: Any) -> T:
        """Run a function in a worker process, within `--timeout`."""
        return await asyncio.wrap_future(self.workers.submit(function, *args, timeout=self.options.timeout))

    async def download(self, guide: Guide, task: Task) -> Page:
        """Fetch something that the page in hand needs, outside the queue but under all its rules. Raises Refused."""
        for _ in range(MAX_REDIRECTS):
            if problem := guide.refusal(task):
                raise Refused(problem)
            try:
                page = page_of(await self.crawler.engine.download_async(self._request(guide, task, {})))
            except Exception as error:
                raise Refused(diagnose(error)) from error
            self.frontiers[guide].log(Visit(task, guide, page, keep_body=False))
            if not (url := location(page)):
                return page
            sent_again = {"method": task.method, "body": task.body} if page.status in (307, 308) else {}
            task = Task(url=url, kind=task.kind, headers=task.headers, **sent_again)  # type: ignore[arg-type]
        raise Refused(Problem(Reason.BROKEN, "it redirects in a loop"))

    def request_for(self, guide: Guide, task: Task) -> Request:
        request = self._request(guide, task, guide.validators(task))
        request.meta["visit"] = Visit(task, guide)
        request.callback, request.errback = self.parse, self._not_answered
        return request

    def _request(self, guide: Guide, task: Task, validators: dict[str, str]) -> Request:
        headers = {name: value.encode("latin-1", "replace") for name, value in (task.headers | validators).items()}
        request = Request(task.url, method=task.method, body=task.body, headers=headers, meta={"guide": guide})
        if task.body:
            request.headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        return request

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler takes every request from the workspace's queue."""
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Visit]:
        visit: Visit = response.meta["visit"]
        visit.page, visit.truncated = page_of(response), "dataloss" in response.flags
        visit.unchanged = response.status == 304
        if visit.truncated and visit.task.attempts < RETRIES:
            self._fail(visit, Problem(Reason.UNREACHABLE, "the answer was cut short"))
        elif not visit.unchanged and not location(visit.page) and (problem := status_problem(response.status)):
            self._fail(visit, problem)
        yield visit

    def _not_answered(self, failure: Failure) -> Iterator[Visit]:
        visit: Visit = failure.request.meta["visit"]  # type: ignore[attr-defined]
        assert failure.value
        if isinstance(failure.value, DewdropError):
            self.abort(failure.value)
        self._fail(visit, diagnose(failure.value), retry=not isinstance(failure.value, Refused))
        yield visit

    def _fail(self, visit: Visit, problem: Problem, retry: bool = True) -> None:
        visit.fail(problem)
        # A time-out has cost long enough already; the next run tries it again.
        if retry and problem.reason in PASSING and problem.reason != Reason.TIMEOUT and visit.task.attempts < RETRIES:
            visit.task.attempts += 1
            visit.state = State.QUEUED
