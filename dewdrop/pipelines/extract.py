"""Reads each page in a worker process, and has its guide say what it yields."""

import logging
from concurrent.futures import BrokenExecutor

from pebble import ProcessExpired

from dewdrop.downloads.component import Component
from dewdrop.downloads.outcomes import Refused, location
from dewdrop.errors import DewdropError
from dewdrop.model import Problem, Reason, State
from dewdrop.spiders.visit import Visit

logger = logging.getLogger(__name__)


class ExtractPipeline(Component):
    async def process_item(self, visit: Visit) -> Visit:
        try:
            if visit.state == State.DONE:
                await self._read(visit)
            if visit.problem and visit.state in (State.FAILED, State.SKIPPED):
                visit.guide.failed(visit, visit.problem)
        except DewdropError as error:
            self.spider.abort(error)
        return visit

    async def _read(self, visit: Visit) -> None:
        """No page, however bad, gets past here as an exception."""
        try:
            await self._examine(visit)
        except DewdropError:
            raise
        except Refused as refusal:
            visit.fail(refusal.problem)
        except TimeoutError:
            visit.fail(Problem(Reason.TOO_LARGE, "reading it took longer than --timeout"))
        except BrokenExecutor as error:
            raise DewdropError("The processes that read pages could not be started.") from error
        except Exception as error:
            logger.debug("Reading %s failed.", visit.task.url, exc_info=True)
            visit.finds.clear()
            visit.writes.clear()
            crashed = isinstance(error, ProcessExpired)
            visit.fail(Problem(Reason.UNREADABLE, "it crashed the reader" if crashed else repr(error)))
            if crashed and not visit.task.attempts:
                # The page may not be to blame, as when the system runs short of memory.
                visit.task.attempts, visit.state = 1, State.QUEUED

    async def _examine(self, visit: Visit) -> None:
        guide, pages = visit.guide, self.spider.workspace.pages
        if visit.unchanged:
            key = guide.key(visit.task.url)
            stored = pages.get(key)
            visit.page = pages.load(stored) if stored else None
            if not visit.page:
                visit.writes.append(lambda: self.spider.workspace.records.mark_seen(key, guide.crawl))
        if not (page := visit.page):
            return
        if url := location(page):
            guide.redirected(visit, url)
            return
        visit.document = await guide.read(visit, page)
        if visit.document.refresh:
            guide.redirected(visit, visit.document.refresh)
        else:
            await guide.examine(visit, page, visit.document)
