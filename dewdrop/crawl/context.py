"""What all the parts of one crawling job share: its options, workspace, workers and browser."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from dewdrop.crawl.browser import Browser
from dewdrop.crawl.live_plan import LivePlan
from dewdrop.crawl.result import FetchResult
from dewdrop.errors import DewdropError, UsageError
from dewdrop.jobs.report import write_report
from dewdrop.jobs.running import running
from dewdrop.jobs.settings import collection_settings, in_common, site_settings
from dewdrop.jobs.survey.hashes import rehash
from dewdrop.jobs.survey.rules import remember_rules
from dewdrop.model import Progress, no_progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.spider import SiteOptions, SpiderOptions
from dewdrop.store.state import COPIES
from dewdrop.store.workspace import Workspace
from dewdrop.urls import Scope, typed_address
from dewdrop.workers import Workers, cores

if TYPE_CHECKING:
    from dewdrop.copies.copy import SiteCopy
    from dewdrop.jobs.analysis.enrich import Enricher

T = TypeVar("T")


class CrawlContext:
    """Making one opens the workspace and takes its lock. `close` gives them back."""

    crawler: Crawler

    def __init__(
        self, name: str, options: SpiderOptions, publish: bool, progress: Progress = no_progress, shared: bool = False
    ) -> None:
        self.name, self.publish = name, publish
        self.given: Any = options
        """The options as they were typed."""
        self._by_site: dict[str, SiteOptions] = {}
        self.side_by_side, self.analyses = 1, True
        self.start_urls: list[str] = []
        self.error: BaseException | None = None
        self.finished = False
        """Whether the crawls came to their own end, or to `--max-pages`."""
        self.results: dict[int, FetchResult] = {}
        """Those not yet stored, by the id of their request."""
        self.busy = ExitStack()
        """What is to be ended before analysis takes over the machine."""
        self.enricher: Enricher | None = None
        self.copy: SiteCopy | None = None
        """What answers in place of the network, if the site is read from a copy."""
        with ExitStack() as held:
            workspace = Workspace(options.folder(), create=options.creates_workspace(), database=options.database)
            self.workspace = held.enter_context(workspace)
            self.job = held.enter_context(running(workspace, name, progress, shared))
            remember_rules(workspace, options.part(AnalysisOptions))
            rehash(workspace)
            self.options: Any = held.enter_context(collection_settings(workspace, options))
            """With the lasting settings."""
            if isinstance(self.options, SiteOptions):
                self._open_copy(self.options, held)
                self._settle_sites(self.options, held)
            self._held = held.pop_all()

    def _open_copy(self, options: SiteOptions, held: ExitStack) -> None:
        if options.copy_path or self.workspace.state.get(*COPIES):
            from dewdrop.copies.opening import open_copy

            self.copy, self.options = open_copy(self.workspace, options, self.job.progress)
            held.callback(self.copy.index.close)
        elif options.site:
            raise UsageError("--site is for a copy. Leave it out to crawl a live site.")

    def _settle_sites(self, options: SiteOptions, held: ExitStack) -> None:
        """The job is for the site that was named, or else for each that the workspace has crawled."""
        crawled = (crawl.url for crawl in self.workspace.crawls.all() if crawl.name.startswith("site:"))
        for url in [typed_address(options.url)] if options.url else crawled:
            settled = held.enter_context(site_settings(self.workspace, site := str(Scope.of(url)), options))
            if self.copy:
                from dewdrop.copies.opening import for_a_copy

                settled = for_a_copy(settled)
            self._by_site[site] = settled
        if self._by_site:
            self.options = in_common(options, list(self._by_site.values()))

    def options_for(self, site: str) -> Any:
        return self._by_site.get(site, self.options)

    @cached_property
    def workers(self) -> Workers:
        workers = Workers(min(cores(), self.options.crawlers * self.side_by_side))
        self.busy.callback(workers.close)
        return workers

    @cached_property
    def browser(self) -> Browser:
        return Browser(self.crawler, self.options)

    @property
    def has_plan(self) -> bool:
        """Whether the job crawls whole sites, whose templates are learned."""
        return self.name in ("site", "deepweb")

    @cached_property
    def live_plan(self) -> LivePlan:
        return LivePlan(self.workspace, self.job.progress)

    async def work(self, function: Callable[..., T], *args: Any) -> T:
        """Run a function in a worker process, within `--timeout`."""
        return await asyncio.wrap_future(self.workers.submit(function, *args, timeout=self.options.timeout))

    def count(self, name: str, amount: int = 1) -> None:
        self.crawler.stats.inc_value(f"dewdrop/{name}", amount)

    def abort(self, error: BaseException) -> None:
        """End the job with an error that is not one page's fault."""
        self.error = self.error or error

    def close(self) -> None:
        """Write the report and record how the job ended. A job that failed raises DewdropError."""
        with self._held:
            self.busy.close()
            if self.enricher:
                self.enricher.close()
            if isinstance(self.error, DewdropError) and self.error.exit_code == DewdropError.exit_code:
                # It shows why nothing was found, but must not hide the first error.
                with suppress(DewdropError):
                    write_report(self.workspace)
            if self.error:
                raise self.error
            if self.workspace.locks.stop_sharing():
                write_report(self.workspace)


def context_of(crawler: Crawler) -> CrawlContext | None:
    """None for a spider that is not one of Dewdrop's, and under `scrapy shell`."""
    context = getattr(crawler.spider, "context", None)
    return context if isinstance(context, CrawlContext) else None


class Component:
    """A middleware or pipeline that serves only Dewdrop's spiders, and stands aside for any other."""

    def __init__(self, context: CrawlContext) -> None:
        self.context = context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (context := context_of(crawler)):
            raise NotConfigured
        return cls(context)
