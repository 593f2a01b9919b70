"""The link crawl: breadth-first through one site, then through its sitemaps."""

import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

from dewdrop.downloads.robots import Robots
from dewdrop.extract.identity import content_hash
from dewdrop.extract.reader import read
from dewdrop.model import Document, Link, Page, Problem, Reason, Source, State, Task, digest
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import FIRST, RECHECK
from dewdrop.spiders.scoped import ScopedGuide
from dewdrop.spiders.visit import Visit
from dewdrop.store.notes import WORKSPACE
from dewdrop.strategy import missing, start, views
from dewdrop.strategy.links import is_navigation
from dewdrop.strategy.platforms import Verdict
from dewdrop.strategy.traps import PATIENCE, SUSPECT_RUN, Traps, repeats_itself, shape_of, turns_page
from dewdrop.urls import Scope, key_of, site_of, typed_address

logger = logging.getLogger(__name__)

START, PROBE, SITEMAP = "start", "probe", "sitemap"
MAX_SITEMAP_NESTING = 3


class LinkGuide(ScopedGuide):
    step = "Following links"
    uncounted_kinds = (PROBE, SITEMAP)

    def __init__(self, spider: QueueSpider[Any], typed: str, prefix: str = "site") -> None:
        super().__init__(spider, prefix, typed_address(typed))
        self._scheme_typed = "://" in typed
        self._traps = Traps()

    def open(self) -> None:
        super().open()
        self._missing_page = self.workspace.notes.get(self.name, "missing_page")
        for _, url, content in self.workspace.records.addresses(self.name) if self.crawl.round == 1 else ():
            self.parameters.observe(url, content)
        self._restore_views()

    def _restore_views(self) -> None:
        # Among the round's notes, those named by a path count its idle views.
        pages, idle = self.workspace.pages, self.workspace.notes.all(self.name)
        self._views = views.Views({name: count for name, count in idle.items() if name.startswith("/")})
        for stored in pages.all(self.name) if self._views.idle and self.crawl.round == 1 else ():
            if any(views.is_other_view(stored.url, link) for link in stored.links) and (page := pages.load(stored)):
                self._views.learn(read(page))

    def seeds(self) -> Iterable[Task]:
        # A start page that gave nothing is asked for afresh by each run, so that no run is an empty success.
        tries = self.workspace.notes.get(self.name, "failed_starts", 0)
        return [Task(url=self.url, kind=START, priority=FIRST, key=digest(f"{tries}{self.url}") if tries else "")]

    def more(self) -> Iterable[Task]:
        """Sitemaps come after links, which shows what links alone can reach."""
        known = self.spider.frontiers[self].knows
        sitemaps = [url for url in self.workspace.notes.get(self.name, "sitemaps", []) if not known(self.key(url))]
        return [Task(url=url, kind=SITEMAP) for url in sitemaps] or self.rechecks()

    def refusal(self, task: Task) -> Problem | None:
        if task.kind == SITEMAP and site_of(task.url) == self.scope.site:
            return None
        return super().refusal(task)

    def obsolete(self, task: Task) -> Problem | None:
        if task.data.get("view") and self._views.are_exhausted(task.url):
            return Problem(Reason.WORTHLESS, "another view of a listing, whose views had stopped adding anything")
        return super().obsolete(task)

    def redirected(self, visit: Visit, url: str) -> None:
        if visit.task.kind == START:
            self._rescope(visit, start.after_redirect(self.scope, visit.task.url, url))
            if url not in self.scope:
                visit.no_record(Reason.REDIRECTED, url)
                self._fail_start(
                    visit, f"{visit.task.url} redirects to {url}, which is outside it. Crawl that address instead."
                )
                return
        if visit.task.kind != PROBE or start.PROBE_NAME in url:
            super().redirected(visit, url)
        if visit.task.kind == START and visit.state == State.DONE:
            # The page that the crawl starts from is read as such, even if an earlier run met it.
            target = visit.offered[-1][0]
            if self.spider.frontiers[self].knows(target.key or self.key(url)):
                target.key = digest(visit.task.key + url)

    def failed(self, visit: Visit, problem: Problem) -> None:
        task = visit.task
        if task.kind == PROBE or (task.kind == SITEMAP and not task.parent):
            # These addresses were guesses, so nothing is broken.
            visit.state, visit.problem = State.DONE, None
        elif task.kind == START and task.url == self.url and not self._scheme_typed and start.may_be_https(problem):
            secure = "https" + task.url.removeprefix("http")
            visit.state = State.DONE
            visit.no_record(Reason.REDIRECTED, secure)
            visit.follow(
                Task(url=secure, kind=START, priority=FIRST, key=digest(task.key), data={"cause": str(problem)})
            )
        elif task.kind == START:
            cause = task.data.get("cause") if problem.reason == Reason.UNREACHABLE else None
            self._fail_start(visit, start.explain(self.url if cause else task.url, problem, cause))

    def _fail_start(self, visit: Visit, message: str) -> None:
        self.failure = message
        tries = self.workspace.notes.get(self.name, "failed_starts", 0)
        visit.writes.append(partial(self.workspace.notes.put, self.name, "failed_starts", tries + 1))

    def _rescope(self, visit: Visit, scope: Scope) -> None:
        self.scope = scope
        visit.writes.append(partial(self.remember, "scope", (scope.site, scope.directory)))

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        kind = visit.task.kind
        if kind == PROBE:
            self._missing_page = missing.fingerprint(page.url, document)
            visit.writes.append(partial(self.workspace.notes.put, self.name, "missing_page", self._missing_page))
            visit.document = None
        elif document.is_sitemap:
            self._follow_sitemap(visit, document)
        elif kind == SITEMAP:
            visit.document = None
        elif kind != START and self._is_missing(page, document):
            visit.fail(Problem(Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
        elif start.is_own_record(document):
            visit.no_record(Reason.OWN_RECORD)
        elif kind != START or await self._begin(visit, page, document):
            self._take(visit, page, document)

    async def _begin(self, visit: Visit, page: Page, document: Document) -> bool:
        """Learn from the start page what the site is. False if the crawl cannot go on."""
        links = [link.url for link in document.links if is_navigation(link)]
        if self.crawl.round > 1 and not links and not document.has_forms and self.recall("start_has_links"):
            visit.fail(Problem(Reason.SERVER_ERROR, "a notice in place of the start page"))
            self._fail_start(
                visit, f"{page.url} has lost all its links, as if the site were down, so nothing was changed."
            )
            return False
        if (scope := start.after_start_page(self.scope, page.url, links)) != self.scope:
            logger.info("%s is a page, so the crawl covers its folder, %s.", page.url, scope.base_url(page.url))
            self._rescope(visit, scope)
        base, notes = self.scope.base_url(page.url), self.workspace.notes
        robots = self.spider.crawler.get_downloader_middleware(Robots)
        assert robots
        sitemaps = start.sitemaps(base, (await robots.rules(page.url)).parsed.sitemaps)
        visit.writes.append(partial(notes.put, self.name, "sitemaps", sitemaps if self.spider.options.depth else []))
        visit.writes.append(partial(self.remember, "start_has_links", bool(links)))
        if not self.workspace.base_url:
            visit.writes.append(partial(notes.put, WORKSPACE, "base_url", base))
        if self.spider.options.depth:
            visit.follow(Task(url=base + start.PROBE_NAME, kind=PROBE, priority=FIRST))
        return True

    def _is_missing(self, page: Page, document: Document) -> bool:
        if self._missing_page and document.blocks and missing.fingerprint(page.url, document) == self._missing_page:
            return True
        return missing.says_not_found(document)

    def _follow_sitemap(self, visit: Visit, document: Document) -> None:
        visit.no_record(Reason.LISTING)
        nesting, published = visit.task.data.get("nesting", 0), self.workspace.discovery.exists()
        for link in document.links:
            if nesting < MAX_SITEMAP_NESTING and link.rel == "sitemap":
                visit.follow(Task(url=link.url, kind=SITEMAP, data={"nesting": nesting + 1}))
            else:
                is_ours = published and start.names_own_record(link.url, self.workspace.base_url)
                task = Task(url=link.url, depth=1, priority=-1, data={"hidden": True})
                visit.follow(task, Problem(Reason.OWN_RECORD) if is_ours else None)

    def _take(self, visit: Visit, page: Page, document: Document) -> None:
        hidden = visit.task.data.get("hidden")
        self.record(visit, page, document, source=Source.SITEMAP if hidden else self.source)
        self._weigh_view(visit, page, document)
        for find in visit.finds:
            find.content_hash = content_hash(document, "" if document.blocks else digest(page.body))
            if self.parameters.observe(find.url, find.content_hash):
                find.url = self.address(find.url)
                find.key = key_of(find.url)
                # Earlier records take their plain address first, so that this page is not a second one.
                self.store_parameters()
        if visit.task.kind != RECHECK:
            self._follow_links(visit, page, document)

    def _weigh_view(self, visit: Visit, page: Page, document: Document) -> None:
        is_view, path = visit.task.data.get("view"), views.path_of(page.url)
        if not is_view and not any(views.is_other_view(page.url, link.url) for link in document.links):
            return
        new_texts = self._views.learn(document)
        if is_view:
            inside = (link for link in self.new_links(page, document) if link.url in self.scope)
            gain = self._views.judge(page.url, new_texts, inside)
            visit.task.data["adds"] = gain.adds
            if visit.finds and not gain.has_own_text:
                visit.finds.clear()
                visit.no_record(Reason.LISTING, "another view of it")
        visit.writes.append(partial(self.workspace.notes.put, self.name, path, self._views.idle[path]))

    def _leads_to_view(self, task: Task, url: str, link: str, is_next_page: bool) -> bool:
        if not task.data.get("view"):
            return not is_next_page and views.is_other_view(url, link)
        return views.path_of(link) == views.path_of(url) and (views.has_view(link) or not task.data.get("adds"))

    def new_links(self, page: Page, document: Document) -> list[Link]:
        known = self.spider.frontiers[self].knows
        return [link for link in document.links if is_navigation(link) and not known(self.key(link.url))]

    def _follow_links(self, visit: Visit, page: Page, document: Document) -> None:
        task, new = visit.task, self.new_links(page, document)
        inside = [link for link in new if link.url in self.scope]
        barren = self._traps.is_barren(page.url, document)
        run = task.data.get("barren", 0) + 1 if barren else 0
        # A book can be paged through for long, but not for ever, without listing anything.
        idle = task.data.get("idle", 0) + 1 if len({shape_of(link.url) for link in inside}) < 2 else 0
        notes = (("barren", run), ("idle", idle), ("hidden", task.data.get("hidden")))
        data = {name: value for name, value in notes if value}
        for link in new:
            is_next_page = turns_page(page.url, link, inside, barren)
            depth = task.depth + (idle > PATIENCE or not is_next_page)
            problem = None
            if document.nofollow and not self.spider.options.ignore_robots:
                problem = Problem(Reason.NOFOLLOW)
            elif (
                repeats_itself(link.url)
                or (barren and self._traps.is_trap(link.url))
                or (run >= SUSPECT_RUN and depth > self.spider.options.depth)
            ):
                problem = Problem(Reason.TRAP)
            elif views.is_export(page.url, link.url):
                problem = Problem(Reason.WORTHLESS)
            favoured = link.url in self.scope and self.platforms.judge(link.url, depth) is Verdict.FAVOURED
            view = {"view": True} if self._leads_to_view(task, page.url, link.url, is_next_page) else {}
            visit.follow(Task(url=link.url, depth=depth, priority=favoured / 2 - depth, data=data | view), problem)
