"""Scrapy's scheduler, over the workspace's queue."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.requests import HANDLED, LEASE, OFFER, amend, referrer, to_scrapy
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.run import SourceRun
from dewdrop.crawl.turns import Plan, Turns
from dewdrop.model import Problem, QueuedRequest, Reason


@dataclass(eq=False)
class Lease:
    """A queued request while Scrapy has it in hand."""

    run: SourceRun
    result: FetchResult
    request: Request
    is_answered: bool = False


class QueueScheduler(Scheduler):
    """Until `begin` is called, and for requests with a callback of their own, it is Scrapy's usual scheduler.

    With one crawler, a request is stored before the next is chosen, so a resumed crawl takes the same course.
    """

    _turns: Turns | None = None

    def begin(self, context: CrawlContext, plan: Plan, errback: Callable[[Failure], Any]) -> None:
        self._context, self._turns, self._errback = context, Turns(context, plan), errback
        self._leases: list[Lease] = []
        self._replaced: deque[Lease] = deque()
        context.busy.enter_context(context.workspace.db.connected())

    def has_pending_requests(self) -> bool:
        return bool(self._turns) or super().has_pending_requests()

    def enqueue_request(self, request: Request) -> bool:
        if self._turns is None or request.callback not in (None, self.spider.parse):
            return super().enqueue_request(request)
        if offer := request.meta.get(OFFER):
            offer.problem = None
            if request.url != request.meta["offered_url"]:
                offer.request.url, offer.request.key = request.url, ""
            amend(offer.request, request)
        elif lease := next((lease for lease in self._leases if self._was_replaced(lease)), None):
            # A downloader middleware has returned this in place of the lease's request.
            request.meta.update({**lease.request.meta, **request.meta, **HANDLED})
            request.errback, lease.request = self._errback, request
            self._replaced.append(lease)
        elif lease := next((lease for lease in self._leases if self._is_being_parsed(lease)), None):
            queued = QueuedRequest(url=request.url, depth=lease.result.request.depth + 1)
            amend(queued, request)
            lease.result.follow(queued)
        else:
            return super().enqueue_request(request)
        return True

    def next_request(self) -> Request | None:
        request = super().next_request()
        if request or not self._turns:
            return request
        if self._replaced:
            return self._replaced.popleft().request
        try:
            self._acknowledge()
            leased = self._turns.lease()
            return self._send(*leased) if leased else None
        except Exception as error:
            self._context.abort(error)
            return None

    def close(self, reason: str) -> Deferred[None] | None:
        if self._turns:
            try:
                self._acknowledge()
            except Exception as error:
                self._context.abort(error)
        return super().close(reason)

    def _send(self, run: SourceRun, queued: QueuedRequest) -> Request:
        request = to_scrapy(queued, run.source.start_urls(), referrer(queued) | run.source.validators(queued))
        request.meta["cookiejar"] = run.source.cookie_jar(queued) or None
        run.source.prepare(queued, request)
        request.meta[LEASE] = lease = Lease(run, FetchResult(queued), request)
        request.errback = self._errback
        self._leases.append(lease)
        self._context.results[queued.id] = lease.result
        self._context.crawler.stats.inc_value("scheduler/dequeued")
        return request

    # Scrapy has no signal for the end of a response's callback and pipelines. These two sets are what its engine
    # itself asks before it calls a spider idle; tests/crawl/test_scrapy.py guards them.
    def _is_being_parsed(self, lease: Lease) -> bool:
        slot = self._context.crawler.engine.scraper.slot
        return slot is not None and lease.request in slot.active

    def _has_left_scrapy(self, lease: Lease) -> bool:
        is_downloading = lease.request in self._context.crawler.engine.downloader.active
        return not (is_downloading or self._is_being_parsed(lease) or lease in self._replaced)

    def _was_replaced(self, lease: Lease) -> bool:
        return not lease.is_answered and self._has_left_scrapy(lease)

    def _acknowledge(self) -> None:
        # What stops a job may have left a page half read, so the requests keep their leases for the next run.
        is_ending = self._context.job.stopping or self._context.error
        for lease in [] if is_ending else list(filter(self._has_left_scrapy, self._leases)):
            self._leases.remove(lease)
            del self._context.results[lease.result.request.id]
            if not lease.is_answered:
                lease.result.fail(problem := Problem(Reason.DROPPED))
                lease.run.source.failed(lease.result, problem)
            lease.run.acknowledge(lease.result)
