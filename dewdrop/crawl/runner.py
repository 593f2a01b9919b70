"""Runs one spider as a job, alike for `dewdrop`, `scrapy crawl` and Scrapyd."""

import asyncio
import os
import signal
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

# Loading this inspects every module loaded so far, which takes half a second once Dewdrop's are among them.
import scrapy.core.downloader.contextfactory  # noqa: F401
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from dewdrop import settings as project
from dewdrop.crawl.context import CrawlContext
from dewdrop.errors import Interrupted
from dewdrop.jobs.running import STOPPED
from dewdrop.model import Progress, no_progress

GRACE_SECONDS = 2
"""How long a job that is asked to stop may take to end the request in hand."""
_IDLE_MIDDLEWARES = (
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware",
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware",
)
# No code of a user's runs under `dewdrop`, so what only such code needs is left out, to start sooner and run faster.
_QUIET = {
    "LOG_INSTALL_ROOT_HANDLER": False,
    "LOG_VERSIONS": [],
    "STATS_DUMP": False,
    "SPIDER_MODULES": [],
    "SPIDER_MIDDLEWARES_BASE": {},
    "DEWDROP_YIELD_REQUESTS": False,
    "DOWNLOADER_MIDDLEWARES": project.DOWNLOADER_MIDDLEWARES | dict.fromkeys(_IDLE_MIDDLEWARES),
    "EXTENSIONS_BASE": {"scrapy.extensions.throttle.AutoThrottle": 0},
    **dict.fromkeys(("DOWNLOADER_STATS", "RETRY_ENABLED", "REDIRECT_ENABLED", "METAREFRESH_ENABLED"), False),
}


def quiet_process() -> AsyncCrawlerProcess:
    """A Scrapy process that leaves logging to its caller."""
    settings = Settings()
    settings.setmodule(project, priority="project")
    settings.setdict(_QUIET, priority="project")
    return AsyncCrawlerProcess(settings)


def spider_named(name: str) -> Any:
    """The spider in the module of that name, loaded without the others."""
    module = import_module(f"dewdrop.spiders.{name}")
    return next(value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__)


def run_spider(
    process: AsyncCrawlerProcess,
    name: str,
    spider_type: Any,
    arguments: Mapping[str, Any],
    publish: bool = True,
    progress: Progress = no_progress,
) -> Path:
    """Return the workspace's folder, or raise DewdropError. A process can run one spider, once."""
    context: CrawlContext = spider_type.open_context(name, arguments, publish, progress)
    try:
        _run(process, spider_type, context)
    except (Exception, KeyboardInterrupt) as error:
        context.error = error
    context.close()
    return context.workspace.folder


def _run(process: AsyncCrawlerProcess, spider_type: Any, context: CrawlContext) -> None:
    from twisted.internet import reactor

    crawl, loop = process.crawl(spider_type, context=context), asyncio.get_event_loop()

    def stop(signum: int, frame: FrameType | None) -> None:
        if context.job.stopping:
            os._exit(Interrupted.exit_code)
        # The next report of progress ends the job. A request that hangs is abandoned, which loses nothing.
        context.job.stopping = True
        loop.call_soon_threadsafe(loop.call_later, GRACE_SECONDS, reactor.crash)  # type: ignore[misc]

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        process.start(install_signal_handlers=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if context.job.stopping:
        reactor.getThreadPool().stop()
        raise Interrupted(STOPPED)
    crawl.result()
