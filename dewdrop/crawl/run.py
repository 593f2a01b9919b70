"""The transactions of one source's crawl: opening it, leasing each request, storing its result, and closing it."""

import logging
from collections import Counter
from itertools import islice

from msgspec import structs

from dewdrop.crawl.outcomes import PASSING
from dewdrop.crawl.requests import BROWSER
from dewdrop.crawl.result import FetchResult, Offer
from dewdrop.crawl.source import Source
from dewdrop.errors import DewdropError
from dewdrop.model import (
    Document,
    Evidence,
    EvidenceKind,
    Hints,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RequestState,
    now,
)
from dewdrop.store.completeness import put_coverage
from dewdrop.store.crawls import Crawl
from dewdrop.store.curation import Curation
from dewdrop.store.holds import HoldFinder
from dewdrop.store.pages import StoredPage
from dewdrop.urls import site_of

logger = logging.getLogger(__name__)

SEEDS_AT_ONCE = 1000
MAX_FAILURES_IN_A_ROW = 25
"""More than a bad patch gives, and few enough to spare a server that is down."""
_TRIED_EACH_RUN = (
    *(*PASSING, Reason.ROBOTS, Reason.ROBOTS_UNAVAILABLE, Reason.CERTIFICATE, Reason.PRIVATE_ADDRESS),
    *(Reason.REFUSED, Reason.TERMS, Reason.NOT_IN_COPY),
)
_EXHAUSTED = "every link was followed, and the forms, controls and scripts gave nothing more"
_DEPENDS_ON_OPTIONS = (Reason.TOO_DEEP, Reason.FILTERED)


class SourceRun:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.pages = 0
        """How many count against `--max-pages`, earlier runs' included."""
        self._workspace, self._frontier = source.workspace, source.frontier
        self._holds = HoldFinder(source.workspace)
        self._failures_in_a_row = 0

    @property
    def in_flight(self) -> int:
        return self._frontier.counts[RequestState.LEASED]

    def open(self) -> bool:
        """False if another job has this crawl in hand."""
        source, crawls = self.source, self._workspace.crawls
        if not self._workspace.locks.claim(source.name):
            source.failure = f"Another job is crawling {source.url}."
            return False
        with self._workspace.transaction():
            crawl = crawls.get(source.name) or Crawl(name=source.name, spider=source.context.name, url=source.url)
            # A recrawl that was cut off is resumed, not begun again.
            if crawl.ended and source.refresh:
                crawl = crawls.begin_recrawl(crawl)
            crawl.finished, crawl.ended, crawl.message = False, None, ""
            crawls.put(crawl)
            source.crawl = crawl
            source.open()
            self._restore()
            seeds = map(Offer, source.seeds())
            while batch := list(islice(seeds, SEEDS_AT_ONCE)):
                self._frontier.offer(batch)
            source.save()
        return True

    def _restore(self) -> None:
        """Queue again whatever may go better this time."""
        options, queue = self.source.options, self._workspace.queue
        reasons = list(_TRIED_EACH_RUN)
        if options.ignore_robots:
            reasons.append(Reason.NOFOLLOW)
        if options.model_fields_set & {"max_size", "timeout"}:
            reasons.append(Reason.TOO_LARGE)
        queue.reopen(self.source.name, reasons)
        is_widened = any(getattr(options, name, None) for name in ("allow_host", "outside_files"))
        for request, state, problem in queue.entries(self.source.name):
            reason = problem.reason if problem else None
            unmarked = reason == Reason.NOINDEX and options.ignore_robots
            may_be_allowed = reason == Reason.OUT_OF_SCOPE and is_widened
            if unmarked or ((may_be_allowed or reason in _DEPENDS_ON_OPTIONS) and not self.source.refusal(request)):
                request = self._to_repeat(request)
                queue.acknowledge(request, state := RequestState.QUEUED)
            self._frontier.restore(request, state, problem)
            self._count_page(request, state, problem)

    @staticmethod
    def _to_repeat(request: QueuedRequest) -> QueuedRequest:
        """What a page's script was refused is asked for by opening that page again."""
        return (
            structs.replace(request, url=request.parent, label="page", method="GET", body="", headers={})
            if request.label == BROWSER
            else request
        )

    def _count_page(self, request: QueuedRequest, state: RequestState, problem: Problem | None) -> None:
        is_redirect = problem and problem.reason == Reason.REDIRECTED
        self.pages += (
            state == RequestState.DONE and request.label not in self.source.uncounted_labels and not is_redirect
        )

    def lease(self) -> QueuedRequest | None:
        with self._workspace.transaction():
            while request := self._frontier.lease() or self._lease_more():
                request.hints_as(self.source.hints_type)
                if not (problem := self.source.obsolete(request)):
                    return request
                self._frontier.acknowledge(request, RequestState.SKIPPED, problem)
        return None

    def _lease_more(self) -> QueuedRequest | None:
        if self.in_flight:
            return None
        self._frontier.offer(map(Offer, self.source.more()))
        self.source.save()
        return self._frontier.lease()

    def acknowledge(self, result: FetchResult) -> None:
        """Of crawls that run side by side, a page that cannot be stored fails only its own."""
        leased = self.in_flight
        try:
            self._store(result)
        except Exception as error:
            if self.source.context.side_by_side == 1 or isinstance(error, DewdropError | OSError):
                raise
            logger.debug("Storing %s failed.", result.request.url, exc_info=True)
            self._frontier.counts[RequestState.LEASED] = leased - 1
            self.source.failure = f"{result.request.url} could not be stored, through a fault of Dewdrop's own."

    def _store(self, result: FetchResult) -> None:
        """Store a request's page, records, state and onward requests, and end its lease: all of it or none."""
        source, records = self.source, self._workspace.records
        if result.items and not result.records:
            result.no_record(Reason.DROPPED)
        is_recrawl = source.crawl.generation > 1
        result.request.hints_as(source.hints_type).has_vanished = is_recrawl and self._has_vanished(result)
        with self._workspace.transaction():
            source.vet(result)
            self._frontier.acknowledge(result.request, result.state, result.problem)
            if source.is_cancelled():
                return
            is_read = result.state == RequestState.DONE
            body = self._keep_page(result, result.page, result.document) if is_read else ""
            for change in result.changes:
                change.apply(self._workspace, source.crawl)
            self._frontier.offer(result.offers)
            stored = [records.put(item, source.crawl, body) for item in result.records]
            self._holds.screen([number for number, outcome in stored if outcome != "same"])
            outcomes = [outcome for _, outcome in stored]
            if (
                is_recrawl
                and result.problem
                and result.problem.reason == Reason.NOINDEX
                and result.request.method == "GET"
            ):
                records.mark_gone(source.key(result.request.url), source.crawl)
            if result.state != RequestState.SKIPPED:
                source.log(result, body, outcomes.count("new"))
            source.save()
        source.context.count(f"requests/{result.state}")
        for name in outcomes:
            source.context.count(f"records/{name}")
        if result.problem:
            source.context.count(f"reasons/{result.problem.reason}")
        self._count_page(result.request, result.state, result.problem)
        self._watch_for_outage(result)

    def _keep_page(self, result: FetchResult, page: Page | None, document: Document | None) -> str:
        pages = self._workspace.pages
        if not page or not document:
            is_list = page and result.problem and result.problem.reason == Reason.LISTING and not page.rendered
            return pages.keep_body(page.body) if page and is_list and self.source.archives else ""
        is_text = not (document.problem and document.problem.reason == Reason.NOT_TEXT)
        body = pages.keep_body(page.body) if result.keep_body and is_text else ""
        if result.request.method == "GET":
            stored = StoredPage(
                key=self.source.key(page.url),
                crawl=self.source.name,
                url=page.url,
                content_type=page.content_type,
                headers=page.headers,
                body=body,
                has_forms=document.has_forms,
                needs_script=document.needs_script,
                links=list(dict.fromkeys(link.url for link in document.links)),
            )
            pages.put(stored)
        return body

    def _has_vanished(self, result: FetchResult) -> bool:
        """Only a site's plain word removes a record: never a failure, a refusal or a passing redirect."""
        problem, page, key = result.problem, result.page, self.source.key
        if not problem or not page or result.request.method != "GET" or self.source.failure:
            return False
        if problem.reason == Reason.REDIRECTED:
            return key(problem.detail) != key(result.request.url) and page.status in (200, 301, 308)
        return problem.reason == Reason.BROKEN and page.status in (404, 410)

    def _withdraw_vanished(self) -> None:
        source, records = self.source, self._workspace.records
        entries = self._workspace.queue.entries(source.name, reasons=(Reason.BROKEN, Reason.REDIRECTED))
        said = {
            source.key(request.url): problem for request, _, problem in entries if request.hints_as(Hints).has_vanished
        }
        vanished = {key: problem for key, problem in said.items() if records.number_of(key)}
        # Pages that have each moved to an address of their own are no sign of a fault.
        alike = Counter(vanished.values())
        doubtful = sum(
            count for problem, count in alike.items() if count > 1 or (problem and problem.reason == Reason.BROKEN)
        )
        source.withdraw(vanished, doubtful)

    def _watch_for_outage(self, result: FetchResult) -> None:
        """Stop asking a site that has gone down, rather than fail its whole queue."""
        if result.state == RequestState.QUEUED:
            return
        problem, site = result.problem, site_of(result.request.url)
        # A run of HTTP 500s is as likely a broken script, behind which the rest of the site works.
        if not problem or problem.reason not in PASSING or (result.page and result.page.status == 500):
            self._failures_in_a_row = 0
        elif site == site_of(self.source.url) and len(self.source.start_urls()) == 1:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self.source.failure = f"{site} has stopped answering: {problem}. Run the same command later to go on."

    def close(self, ran_dry: bool) -> None:
        source, crawl = self.source, self.source.crawl
        if not ran_dry:
            crawl.message = "The crawl stopped at --max-pages. Raise it, or leave it out, to go on."
        with self._workspace.transaction():
            if crawl.generation > 1 and not source.failure:
                self._withdraw_vanished()
            crawl.finished, crawl.ended = ran_dry and not source.failure, now()
            source.close()
            source.save()
            crawl.finished &= not source.failure
            coverage = source.coverage()
            coverage.doubts += source.script_doubts.all()
            if crawl.finished and source.reads_everything and not coverage.doubts:
                coverage.evidence.append(Evidence(EvidenceKind.EXHAUSTED, _EXHAUSTED, source.url))
            put_coverage(self._workspace, source.name, coverage)
            crawl.message = source.failure or crawl.message
            self._workspace.crawls.put(crawl)
        Curation(self._workspace).follow_items()
