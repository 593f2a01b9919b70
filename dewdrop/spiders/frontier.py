"""One crawl's live view of its queue: what has been seen, what is in flight, and how each task ended."""

import logging
from collections import Counter
from collections.abc import Iterable

from dewdrop.downloads.outcomes import PASSING
from dewdrop.model import Problem, Reason, State, Task, now
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.visit import Visit
from dewdrop.store.crawls import Crawl
from dewdrop.store.pages import Fetch
from dewdrop.urls import MAX_LENGTH, site_of

logger = logging.getLogger(__name__)

MAX_FAILURES_IN_A_ROW = 25
_TRIED_EACH_RUN = (*PASSING, Reason.ROBOTS, Reason.ROBOTS_UNAVAILABLE, Reason.CERTIFICATE, Reason.PRIVATE_ADDRESS)
_DEPENDS_ON_ROUTE = (Reason.TOO_DEEP, Reason.NOFOLLOW, Reason.TRAP, Reason.NOT_CHOSEN)
"""Another page's link may still lead to an address that was skipped for one of these."""
_DEPENDS_ON_OPTIONS = (Reason.TOO_DEEP, Reason.FILTERED)


class Frontier:
    def __init__(self, guide: Guide) -> None:
        self.guide = guide
        self.counts: Counter[State] = Counter()
        self.pages = 0
        """How many count against `--max-pages`, earlier runs' included."""
        self._workspace, self._queue = guide.workspace, guide.workspace.queue
        self._seen: set[str] = set()
        self._passed_over: set[str] = set()
        self._failing = ("", 0)

    @property
    def in_flight(self) -> int:
        return self.counts[State.LEASED]

    def open(self) -> bool:
        """False if another job has this crawl in hand."""
        guide, crawls = self.guide, self._workspace.crawls
        if not self._workspace.locks.claim(guide.name):
            guide.failure = f"Another job is crawling {guide.url}."
            return False
        with self._workspace.transaction():
            crawl = crawls.get(guide.name) or Crawl(name=guide.name, spider=guide.spider.name, url=guide.url)
            # A refresh that was cut off is resumed, not begun again.
            if crawl.ended and guide.refresh:
                crawl = crawls.next_round(crawl)
            crawl.finished, crawl.ended, crawl.message = False, None, ""
            crawls.put(crawl)
            guide.crawl = crawl
            guide.open()
            self._restore()
            self.offer((task, None) for task in guide.seeds())
        return True

    def _restore(self) -> None:
        options = self.guide.spider.options
        reasons = list(_TRIED_EACH_RUN)
        if options.ignore_robots:
            reasons.append(Reason.NOFOLLOW)
        if options.model_fields_set & {"max_size", "timeout"}:
            reasons.append(Reason.TOO_LARGE)
        self._queue.reopen(self.guide.name, reasons)
        for task, state, problem in self._queue.entries(self.guide.name):
            self._seen.add(task.key)
            reason = problem.reason if problem else None
            unmarked = reason == Reason.NOINDEX and options.ignore_robots
            if unmarked or (reason in _DEPENDS_ON_OPTIONS and not self.guide.refusal(task)):
                self._queue.settle(task, state := State.QUEUED)
            elif state == State.SKIPPED and reason in _DEPENDS_ON_ROUTE:
                self._passed_over.add(task.key)
            self._count(task, state, problem)

    def _count(self, task: Task, state: State, problem: Problem | None) -> None:
        self.counts[state] += 1
        is_page = task.kind not in self.guide.uncounted_kinds and not (problem and problem.reason == Reason.REDIRECTED)
        self.pages += state == State.DONE and is_page

    def knows(self, key: str) -> bool:
        """Whether offering a task with this key would change nothing."""
        return key in self._seen and key not in self._passed_over

    def offer(self, offered: Iterable[tuple[Task, Problem | None]]) -> int:
        """Store the tasks that are new, and return how many of them were queued."""
        new: dict[str, tuple[Task, Problem | None]] = {}
        queued_before = self.counts[State.QUEUED]
        for task, problem in offered:
            task.crawl, task.key = self.guide.name, task.key or self.guide.key(task.url)
            if self.knows(task.key):
                continue
            too_long = Problem(Reason.BAD_ADDRESS, "too long") if len(task.url) > 4 * MAX_LENGTH else None
            refusal = too_long or self.guide.refusal(task)
            problem = problem if problem and (not refusal or refusal.reason == Reason.TOO_DEEP) else refusal
            if task.key in self._seen:
                if problem:
                    continue
                self._passed_over.remove(task.key)
                self.counts[State.SKIPPED] -= 1
            elif problem and problem.reason in _DEPENDS_ON_ROUTE:
                self._passed_over.add(task.key)
            if task.key in self._seen and task.key not in new and (entry := self._queue.get(task.crawl, task.key)):
                task.id = entry.task.id
                self._queue.settle(task, State.QUEUED)
            else:
                new[task.key] = (task, problem)
            self._seen.add(task.key)
            self.counts[State.SKIPPED if problem else State.QUEUED] += 1
        self._queue.add(new.values())
        return self.counts[State.QUEUED] - queued_before

    def lease(self) -> Task | None:
        with self._workspace.transaction():
            while task := self._queue.lease(self.guide.name) or self._lease_more():
                # Another process can add to the queue, so the count may be behind.
                self.counts[State.QUEUED] = max(0, self.counts[State.QUEUED] - 1)
                self._seen.add(task.key)
                if not (problem := self.guide.obsolete(task)):
                    self.counts[State.LEASED] += 1
                    return task
                self._queue.settle(task, State.SKIPPED, problem)
                self.counts[State.SKIPPED] += 1
        return None

    def _lease_more(self) -> Task | None:
        if not self.in_flight and self.offer((task, None) for task in self.guide.more()):
            return self._queue.lease(self.guide.name)
        return None

    def settle(self, visit: Visit, body: str, new_records: int) -> None:
        """Call it inside the transaction that stores the visit."""
        self._queue.settle(visit.task, visit.state, visit.problem)
        self.offer(visit.offered)
        if visit.state != State.SKIPPED:
            self.log(visit, body, new_records)
        self.counts[State.LEASED] -= 1
        self._count(visit.task, visit.state, visit.problem)
        self._watch_for_outage(visit)

    def log(self, visit: Visit, body: str = "", new_records: int = 0) -> None:
        task, page, problem = visit.task, visit.page, visit.problem
        fetch = Fetch(
            crawl=self.guide.name,
            round=self.guide.crawl.round,
            key=task.key or self.guide.key(task.url),
            url=task.url,
            method=task.method,
            kind=task.kind,
            status=304 if visit.unchanged else page.status if page else None,
            headers=page.headers if page else {},
            size=len(page.body) if page and not visit.unchanged else 0,
            body=body,
            reason=problem.reason.value if problem else "",
            detail=problem.detail if problem else "",
            new_records=new_records,
            triples=visit.triples,
        )
        self._workspace.pages.log(fetch)
        logger.debug("%s %s %s %s", fetch.status or "---", task.method, task.url, problem or "")

    def _watch_for_outage(self, visit: Visit) -> None:
        """Stop asking a site that has gone down, rather than fail its whole queue."""
        if visit.state == State.QUEUED:
            return
        problem, site = visit.problem, site_of(visit.task.url)
        # A run of HTTP 500s is as likely a broken script, behind which the rest of the site works.
        if not problem or problem.reason not in PASSING or (visit.page and visit.page.status == 500):
            self._failing = ("", 0)
        elif site == site_of(self.guide.url) and len(self.guide.start_urls()) == 1:
            self._failing = (site, self._failing[1] + 1)
            if self._failing[1] >= MAX_FAILURES_IN_A_ROW:
                self.guide.failure = f"{site} has stopped answering: {problem}. Run the same command later to go on."

    def close(self, ran_dry: bool) -> None:
        guide, crawl = self.guide, self.guide.crawl
        crawl.finished, crawl.ended = ran_dry and not guide.failure, now()
        if not ran_dry:
            crawl.message = "The crawl stopped at --max-pages. Raise it, or leave it out, to go on."
        with self._workspace.transaction():
            guide.close()
            crawl.message = guide.failure or crawl.message
            self._workspace.crawls.put(crawl)
