"""What Dewdrop's spiders share: they take requests from the workspace's queue, and ask a source about each answer."""

import logging
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from dewdrop import settings as project
from dewdrop.crawl import lenient_headers, public_suffixes
from dewdrop.crawl.answers import take_error, take_response
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.requests import LEASE, OFFER, to_scrapy
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.run import SourceRun
from dewdrop.crawl.scheduler import Lease, QueueScheduler
from dewdrop.crawl.source import Source
from dewdrop.crawl.turns import sources_in
from dewdrop.errors import UsageError
from dewdrop.export.dcbot.maps import read_map
from dewdrop.items import RecordItem
from dewdrop.model import Problem, Progress, QueuedRequest, Reason, no_progress
from dewdrop.options.crawl import IMPOLITE_CRAWLERS, CrawlOptions
from dewdrop.options.spider import SpiderOptions

logger = logging.getLogger(__name__)

MAX_THROTTLE_SECONDS = 30
"""However slowly a server answers, it gets its next request after this long."""


def settings_for(options: CrawlOptions) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": options.crawlers,
        "DOWNLOAD_DELAY": options.delay,
        "AUTOTHROTTLE_ENABLED": options.delay > 0,
        "AUTOTHROTTLE_START_DELAY": options.delay,
        "AUTOTHROTTLE_MAX_DELAY": max(options.delay, MAX_THROTTLE_SECONDS),
        "AUTOTHROTTLE_TARGET_CONCURRENCY": options.crawlers,
        "DOWNLOAD_MAXSIZE": options.max_size * 1_000_000,
        "DOWNLOAD_TIMEOUT": options.timeout,
        "ROBOTSTXT_OBEY": not options.ignore_robots,
    }
    if options.user_agent:
        settings["USER_AGENT"] = f"{project.USER_AGENT.partition(' ')[0]} ({options.user_agent})"
    if options.insecure:
        settings["DOWNLOAD_HANDLERS"] = project.DOWNLOAD_HANDLERS | {
            "https": "dewdrop.crawl.outdated_tls.OutdatedHttps"
        }
    return settings


class QueueSpider(Spider):
    options_type: type[SpiderOptions]
    source_types: Sequence[str | type[Source]]
    side_by_side = 1
    """How many crawls run at once. With 1, a crawl that fails ends those after it too."""
    shares_workspace = False
    """Whether jobs on other machines may run other crawls in a PostgreSQL workspace meanwhile."""
    analyses = True
    """Whether its records get language analysis before they are exported."""
    context: CrawlContext | None = None
    """None if it was given no arguments, as under `scrapy shell`, `fetch` and `parse`."""
    _preview: SourceRun | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """A user's `-s ITEM_PIPELINES=...` adds to Dewdrop's components, which would otherwise be replaced."""
        settings.setdict(project.QUEUE_SPIDER_SETTINGS, priority="spider")
        super().update_settings(settings)
        for name in ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "EXTENSIONS"):
            ours = {path: order for path, order in getattr(project, name).items() if path not in settings[name]}
            settings[name].update(ours, priority="spider")

    @classmethod
    def open_context(
        cls, name: str, arguments: Mapping[str, Any], publish: bool, progress: Progress = no_progress
    ) -> CrawlContext:
        public_suffixes.install()
        lenient_headers.install()
        # Scrapyd adds `_job` and `_version`.
        options = cls.options_type.parse({key: value for key, value in arguments.items() if key[:1] != "_"})
        if publish and options.map:
            # A mistake in it should not come to light only after a long crawl.
            read_map(options.map)
        return CrawlContext(name, options, publish, progress, cls.shares_workspace)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        """`scrapy crawl` and `dewdrop` hand it a context. In a user's own script it opens one, and closes it."""
        context = arguments.pop("context", None)
        spider = super().from_crawler(crawler, name=context.name if context else cls.name)
        if arguments and not context:
            context = cls.open_context(cls.name, arguments, crawler.settings.getbool("DEWDROP_PUBLISH"))
            crawler.signals.connect(context.close, signals.engine_stopped)
        if context:
            spider._plan(context)
            crawler.settings.setdict(settings_for(context.options), priority="spider")
            if context.copy:
                crawler.settings.setdict(project.COPY_SETTINGS, priority="cmdline")
            elif (crawlers := context.options.crawlers) >= IMPOLITE_CRAWLERS:
                logger.warning(
                    "A server may take %d crawlers for an attack. Use so many only on your own site.", crawlers
                )
        return spider

    def _plan(self, context: CrawlContext) -> None:
        self.context, context.crawler = context, self.crawler
        context.side_by_side, context.analyses = self.side_by_side, self.analyses
        context.browser.check()
        self._planned: dict[type[Source], Sequence[Source]] = {}
        for source_type in map(load_object, self.source_types):
            self._planned[source_type] = source_type.plan(context, sources_in(self._planned))
        context.start_urls = [url for source in sources_in(self._planned) for url in source.start_urls()]

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler takes every request from the workspace's queue."""
        if not self.context:
            raise UsageError("Give the spider its arguments, such as -a url=ADDRESS.")
        scheduler = self.crawler.engine.scheduler
        assert isinstance(scheduler, QueueScheduler)
        scheduler.begin(self.context, self._planned, self.not_answered)
        return
        yield

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[RecordItem | Request]:
        lease = response.meta.get(LEASE) or self._preview_lease(response)
        try:
            await take_response(lease.run.source, lease.result, response)
        except Exception as error:
            lease.run.source.context.abort(error)
        for output in self._outputs(lease):
            yield output

    def not_answered(self, failure: Failure) -> Iterator[RecordItem | Request]:
        lease: Lease = failure.request.meta[LEASE]  # type: ignore[attr-defined]
        try:
            take_error(lease.run.source, lease.result, failure.value or Exception())
        except Exception as error:
            lease.run.source.context.abort(error)
        return self._outputs(lease)

    def _outputs(self, lease: Lease) -> Iterator[RecordItem | Request]:
        source, result, lease.is_answered = lease.run.source, lease.result, True
        for item in list(result.items):
            item.request_id = result.request.id
            yield item
        if not self.settings.getbool("DEWDROP_YIELD_REQUESTS", True):
            return
        result.offers = source.frontier.screen(result.offers)
        for offer in [offer for offer in result.offers if not offer.problem]:
            request = to_scrapy(offer.request, [])
            # The scheduler clears this problem, unless a middleware keeps the request from it.
            offer.problem = Problem(Reason.DROPPED)
            request.meta.update({OFFER: offer, "offered_url": request.url})
            yield request

    def _preview_lease(self, response: Response) -> Lease:
        """For a response that did not come from the queue, as under `scrapy parse`. Nothing of it is kept."""
        if not self._preview:
            self._scratch = TemporaryDirectory(prefix="dewdrop-")
            given = self.context.options.given() if self.context else {}
            arguments = {**given, "url": response.url, "workspace": self._scratch.name, "database": ""}
            context = self.open_context(self.name, arguments, publish=False)
            self.crawler.signals.connect(context.close, signals.engine_stopped)
            context.crawler = self.crawler
            self._preview = SourceRun(load_object(self.source_types[0]).plan(context, [])[0])
            self._preview.open()
        assert response.request
        return Lease(self._preview, FetchResult(QueuedRequest(url=response.url)), response.request)

    async def closed(self, reason: str) -> None:
        for context in (self.context, self._preview and self._preview.source.context):
            if context:
                await context.browser.close()
