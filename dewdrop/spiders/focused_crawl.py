"""Arcomem's online workflow: each page is scored as it comes, and its links reorder the queue."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Any

from dewdrop.analysis.scores import ScoredPage
from dewdrop.extract.feed import Feed, feeds_of, may_be_feed, read_feed
from dewdrop.model import Document, Page, Problem, Reason, Source, State, Task, digest
from dewdrop.options.focus import Hosts, Specification
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import FIRST, RECHECK, Guide
from dewdrop.spiders.visit import Visit
from dewdrop.stages.scores import Outbox
from dewdrop.store.graphs import Graphs
from dewdrop.store.notes import WORKSPACE
from dewdrop.store.scores import CRAWL, PAGE, Given, KeptPage, Scores
from dewdrop.strategy import missing, start
from dewdrop.strategy.link_scores import LinkScorer
from dewdrop.strategy.links import names_no_text
from dewdrop.strategy.platforms import Platforms
from dewdrop.strategy.relevance import is_on_topic, score_page
from dewdrop.strategy.traps import Traps, repeats_itself
from dewdrop.urls import origin_of, site_of

SEED, FEED = "seed", "feed"
FEEDS_A_PAGE = 4


class FocusGuide(Guide):
    step = "Crawling the topic"
    source = Source.FOCUS

    def __init__(self, spider: QueueSpider[Any], specification: Specification) -> None:
        super().__init__(spider, CRAWL, specification.seeds[0])
        self.specification, self._hosts = specification, Hosts(specification)
        self._scores, self._graphs = Scores(self.workspace), Graphs(self.workspace.db)
        self._scorer, self._traps = LinkScorer(specification), Traps()
        self._outbox = Outbox(spider.options.send_scores) if spider.options.send_scores else None
        self._sites: dict[str, Platforms] = {}
        self.seed_problems: list[str] = []

    def start_urls(self) -> list[str]:
        return self.specification.seeds

    def open(self) -> None:
        notes, queue = self.workspace.notes, self.workspace.queue
        self._sites = {site: Platforms(names) for site, names in notes.all(self.name).items()}
        self._records = {key for key, _, _ in self.workspace.records.addresses(self.name)}
        if not self._sites:  # A new round.
            self._scores.forget_links()
        for task, _, _ in queue.entries(self.name, State.SKIPPED, [Reason.OUT_OF_SCOPE]):
            if task.url in self._hosts:
                problem = self.refusal(task)
                queue.settle(task, State.SKIPPED if problem else State.QUEUED, problem)
        for url in self.specification.seeds:
            # A seed is asked for even if a link to it was refused, or if it failed in an earlier run.
            if (entry := queue.get(self.name, self.key(url))) and entry.state != State.DONE:
                entry.task.kind, entry.task.depth, entry.task.priority = SEED, 0, FIRST
                queue.settle(entry.task, State.QUEUED)

    def seeds(self) -> Iterable[Task]:
        return [Task(url=url, kind=SEED, priority=FIRST) for url in self.specification.seeds]

    def refusal(self, task: Task) -> Problem | None:
        if task.url not in self._hosts:
            return Problem(Reason.OUT_OF_SCOPE)
        if task.kind == "browser":
            return self._blacklisting(task) or self._scorer.refusal(task.url, Platforms())
        if task.kind == FEED:
            return self._scorer.refusal(task.url, Platforms())
        if task.kind == SEED:
            return None
        if names_no_text(task.url):
            return Problem(Reason.NOT_TEXT)
        refusal = self._scorer.refusal(task.url, self._sites.get(site_of(task.url), Platforms()))
        return refusal or (Problem(Reason.TOO_DEEP) if task.depth > self.spider.options.depth else None)

    def _blacklisting(self, task: Task) -> Problem | None:
        return Problem(Reason.BLACKLISTED) if self._scores.given(self.key(task.url)).blacklisted else None

    def obsolete(self, task: Task) -> Problem | None:
        """The endpoint may have queued or blacklisted it, or its site's platform have come to light since."""
        return self._blacklisting(task) or self.refusal(task)

    def redirected(self, visit: Visit, url: str) -> None:
        if visit.task.kind == SEED and url not in self._hosts:
            self.seed_problems.append(
                f"{visit.task.url} redirects to {url}. Give that address, or allow it with --hosts."
            )
        super().redirected(visit, url)

    def failed(self, visit: Visit, problem: Problem) -> None:
        if visit.task.kind == SEED:
            self.seed_problems.append(start.explain(visit.task.url, problem))
        elif visit.task.kind == FEED and problem.reason in (Reason.BROKEN, Reason.REFUSED):
            # An API may be switched off, and WordPress ends a feed with a missing page.
            visit.state = State.DONE
            visit.no_record(Reason.LISTING, str(problem))

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        if feed := await self.spider.work(read_feed, page) if may_be_feed(page, document) else None:
            await self._take_feed(visit, page, feed)
        elif visit.task.kind == FEED or document.is_sitemap:
            await self._score(visit, page, document)
            visit.no_record(Reason.LISTING)
        elif missing.says_not_found(document):
            visit.fail(Problem(Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
        elif start.is_own_record(document):
            visit.no_record(Reason.OWN_RECORD)
        else:
            await self._take_page(visit, page, document)

    async def _take_page(self, visit: Visit, page: Page, document: Document) -> None:
        # A site's own feeds are announced on all its pages; those of its other pages are for comments and tags.
        if (visit.task.kind == SEED or site_of(page.url) not in self._sites) and not self._forbidden(document):
            for url in feeds_of(document)[:FEEDS_A_PAGE]:
                visit.follow(Task(url=url, kind=FEED, depth=visit.task.depth, priority=min(visit.task.priority, 1)))
        if not self.workspace.base_url:
            visit.writes.append(partial(self.workspace.notes.put, WORKSPACE, "base_url", origin_of(self.url) + "/"))
        self.record(visit, page, document)
        scored, key = await self._score(visit, page, document), self.key(page.url)
        if visit.finds and not is_on_topic(scored, self.specification):
            visit.finds.clear()
            visit.no_record(Reason.OFF_TOPIC)
            if key in self._records:
                visit.writes.append(partial(self.workspace.records.mark_gone, key, self.crawl))

    async def _take_feed(self, visit: Visit, page: Page, feed: Feed) -> None:
        visit.no_record(Reason.LISTING)
        visit.triples = sum(graph.size for graph in feed.graphs)
        visit.writes += [partial(self._graphs.put, graph) for graph in feed.graphs]
        scored = await self._score(visit, page, feed.document)
        # A server that ignores the page number would go on for ever.
        items = digest(" ".join(link.url for link in feed.document.links))
        if feed.next_page and items != visit.task.data.get("items"):
            best = max((link.score for link in scored.links), default=0.0)
            visit.follow(
                Task(url=feed.next_page, kind=FEED, depth=visit.task.depth, priority=best, data={"items": items})
            )

    def _forbidden(self, document: Document) -> bool:
        return document.nofollow and not self.spider.options.ignore_robots

    async def _score(self, visit: Visit, page: Page, document: Document) -> ScoredPage:
        url, site = self.address(page.url), site_of(page.url)
        platforms = self._sites.get(site) or Platforms()
        if platforms.learn(url, document) or site not in self._sites:
            self._sites[site] = platforms
            visit.writes.append(partial(self.workspace.notes.put, self.name, site, platforms.names))
        names = platforms.names
        scored = await self.spider.work(score_page, url, document, names, self.specification)
        kept = KeptPage(self.key(url), url, self.crawl.round, scored.score, bool(visit.finds), names, document)
        if visit.task.kind != RECHECK:
            self._follow(visit, document, scored)
        visit.writes.append(partial(self._store, visit, kept, scored))
        if self._outbox and (updates := self._outbox.take()):
            await asyncio.to_thread(self._outbox.deliver, updates)
        return scored

    def _follow(self, visit: Visit, document: Document, scored: ScoredPage) -> None:
        known, is_barren = self.spider.frontiers[self].knows, self._traps.is_barren(visit.task.url, document)
        for link in scored.links:
            if not known(self.key(link.url)):
                is_trap = repeats_itself(link.url) or (is_barren and self._traps.is_trap(link.url))
                reason = Reason.NOFOLLOW if self._forbidden(document) else Reason.TRAP if is_trap else None
                task = Task(url=link.url, kind=PAGE, depth=visit.task.depth + 1, priority=link.score)
                visit.follow(task, Problem(reason) if reason else None)

    def _store(self, visit: Visit, page: KeptPage, scored: ScoredPage) -> None:
        """A page that two redirects lead to still counts once."""
        if self._scores.has_page(page.key, page.round):
            return
        self._scores.put_page(page)
        updates = self._scores.add_links(page.url, scored.links)
        own = {self.key(update.url): update.score for update in updates}
        new = {self.key(task.url): task for task, _ in visit.offered if task.kind == PAGE}
        given = self._scores.given_among(list(new))
        for key, task in new.items():
            score = given.get(key, Given()).score
            task.priority = (own[key] or 0.0) if score is None else score
        if self._outbox:
            self._outbox.add(updates)

    def close(self) -> None:
        if self._outbox:
            self._outbox.deliver(self._outbox.take(last=True), last=True)
