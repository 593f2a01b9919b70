"""Decides which of a job's crawls sends the next request."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.run import SourceRun
from dewdrop.crawl.source import Source
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.model import QueuedRequest, RequestState

Plan = Mapping[type[Source], Sequence[Source]]
"""A job's crawls, by kind."""


def sources_in(plan: Plan) -> list[Source]:
    return [source for sources in plan.values() for source in sources]


class Turns:
    """Crawls open in order, and those that run side by side take turns."""

    def __init__(self, context: CrawlContext, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._waiting = deque(map(SourceRun, sources_in(plan)))
        self.active: deque[SourceRun] = deque()
        self._closed_pages = 0

    def __bool__(self) -> bool:
        return not (self._context.finished or self._context.error)

    def lease(self) -> tuple[SourceRun, QueuedRequest] | None:
        tried = 0
        while self._open_waiting() or tried < len(self.active):
            run = self.active[0]
            source = run.source
            has_ended = bool(source.failure) or source.is_halted()
            may_ask = not has_ended and not self._at_page_limit()
            if may_ask and run.in_flight < source.concurrency and (request := run.lease()):
                self.active.rotate(-1)
                self._report(source)
                return run, request
            if run.in_flight or (not may_ask and not has_ended and self._in_flight()):
                self.active.rotate(-1)
                tried += 1
            else:
                self._report(source)
                self._close(self.active.popleft(), ran_dry=may_ask)
        if not self.active:
            self._conclude()
        return None

    def _conclude(self) -> None:
        workspace = self._context.workspace
        for source_type, sources in self._plan.items():
            source_type.conclude(self._context, sources)
        if all(source.needs_records for source in sources_in(self._plan)) and not workspace.catalogue.count():
            raise DewdropError(f"No records were found. `dewdrop status -w {workspace.folder}` says what was skipped.")
        self._context.finished = True

    def _open_waiting(self) -> bool:
        while self._waiting and len(self.active) < self._context.side_by_side:
            run = self._waiting.popleft()
            if run.source.is_needed() and run.open():
                self.active.appendleft(run)
                return True
        return False

    def _close(self, run: SourceRun, ran_dry: bool) -> None:
        run.close(ran_dry)
        self._closed_pages += run.pages
        if not run.source.crawl.finished and self._context.side_by_side == 1:
            self._waiting.clear()

    def _in_flight(self) -> int:
        return sum(run.in_flight for run in self.active)

    def _pages(self) -> int:
        return self._closed_pages + sum(run.pages for run in self.active)

    def _at_page_limit(self) -> bool:
        limit = self._context.options.max_pages
        return bool(limit and self._pages() + self._in_flight() >= limit)

    def _report(self, source: Source) -> None:
        counts = sum((run.source.frontier.counts for run in self.active), Counter[RequestState]())
        failed, queued = counts[RequestState.FAILED], counts[RequestState.QUEUED] + counts[RequestState.LEASED]
        done = counts[RequestState.DONE] + failed
        left = max(queued, source.requests_expected(done))
        if limit := self._context.options.max_pages:
            left = min(left, max(0, limit - self._pages()))
        figures = f"{done:,} of {counted(done + left, 'request')}{f', {failed:,} failed' if failed else ''}"
        if done or queued:
            self._context.job.progress(f"{source.step}: {source.figures()}{figures}", done, done + left)
