"""The link crawl: breadth-first through one site, then through its sitemaps."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from dewdrop.crawl.changes import SetState
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.live_plan import LEAST_LINKS
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.robots import Robots
from dewdrop.crawl.source import FIRST, RECHECK, Source
from dewdrop.errors import UsageError
from dewdrop.extract.identity import content_hash
from dewdrop.extract.iiif import COLLECTION, MANIFEST
from dewdrop.extract.media import DESCRIBED_BY
from dewdrop.extract.xml import OAI_PMH
from dewdrop.model import (
    Coverage,
    Document,
    Doubt,
    FoundBy,
    Link,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RecordKind,
    RequestState,
    digest,
)
from dewdrop.plan.model import TemplateKind
from dewdrop.sources.links import copies, gates, missing, start
from dewdrop.sources.links.guarded import ACCEPT, GuardedSource
from dewdrop.sources.links.hosts import FRAME, citations, other_hosts
from dewdrop.sources.links.navigation import is_export, is_frame, is_navigation, names_no_text
from dewdrop.sources.links.platforms import LinkVerdict
from dewdrop.sources.links.repositories import named_repositories, repository_at, usual_repositories
from dewdrop.sources.links.spent_lists import SpentLists
from dewdrop.sources.links.state import LinkHints
from dewdrop.sources.links.traps import PATIENCE, SUSPECT_RUN, Traps, repeats_itself, turns_page
from dewdrop.store.completeness import forget_survey
from dewdrop.store.state import WORKSPACE
from dewdrop.urls import Scope, family_of, key_of, shape, site_of, split, typed_address

logger = logging.getLogger(__name__)

START, PROBE, SITEMAP = "start", "probe", "sitemap"
DESCRIPTION = "description"
"""The label of a request for a IIIF manifest or collection, which may stand outside the crawled folder."""
MAX_REPOSITORIES, MAX_LINK_TEXT = 5, 80
MAX_SITEMAP_NESTING = 3


class LinkSource(GuardedSource):
    step = "Following links"
    reads_everything = True
    uncounted_labels: tuple[str, ...] = (PROBE, SITEMAP)

    def __init__(self, context: CrawlContext, typed: str, prefix: str = "site") -> None:
        super().__init__(context, prefix, typed_address(typed))
        self._scheme_typed = "://" in typed
        self._traps = Traps()

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        """The site that was named, or else each that the workspace has crawled."""
        workspace, options = context.workspace, context.options
        crawls = {crawl.name: crawl for crawl in workspace.crawls.all() if crawl.name.startswith("site:")}
        urls = [options.url] if options.url else [crawl.url for crawl in crawls.values()]
        if not urls:
            raise UsageError("Give the address of a site to crawl.")
        sources = [cls(context, url) for url in urls]
        if options.url:
            workspace.crawls.forget_mistyped(keep=sources[0].name)
        for source in sources:
            if source.name not in crawls and workspace.catalogue.count():
                logger.warning("%s holds other records already. They stay, and these join them.", workspace.folder)
            elif source.name in crawls and crawls[source.name].finished and not options.refresh:
                logger.info("The links of %s have been followed before. Add --refresh to look for changes.", source.url)
        return sources

    def open(self) -> None:
        super().open()
        if (copy := self.context.copy) and copy.scope and not self.site.scope:
            self._rescope(copy.scope)
        self._copies = copies.Copies(self.state.copies)
        for _, url, content in self.workspace.records.addresses(self.name) if self.crawl.generation == 1 else ():
            self.parameters.observe(url, content)
        self._lists = SpentLists(self.context.live_plan, self.state.idle_lists)
        for stored in self.workspace.records.documents(crawl=self.name) if self.state.idle_lists else ():
            if self.crawl.generation == 1 and self.context.live_plan.is_list(stored.url, stored.document):
                self._lists.remember(stored.document)
        forget_survey(self.workspace)

    @classmethod
    def conclude(cls, context: CrawlContext, sources: Sequence[Self]) -> None:
        if sources and context.has_plan:
            from dewdrop.jobs.survey.survey import survey

            survey(context.workspace, context.job.progress)
        super().conclude(context, sources)

    def _kind(self, url: str, document: Document) -> TemplateKind:
        is_planned = self.context.has_plan and document.media_type == "text/html"
        return self.context.live_plan.kind(url, document) if is_planned else TemplateKind.PAGE

    def figures(self) -> str:
        return self.context.live_plan.figures() if self.context.has_plan else ""

    def requests_expected(self, done: int) -> int:
        return self.context.live_plan.requests_expected(done) if self.context.has_plan else 0

    async def read(self, result: FetchResult, page: Page) -> Document:
        if self.context.has_plan:
            self.context.live_plan.catch_up()
        return await super().read(result, page)

    def seeds(self) -> Iterable[QueuedRequest]:
        # A start page that gave nothing is asked for afresh by each run, so that no run is an empty success.
        tries = self.state.failed_starts
        return [
            QueuedRequest(url=self.url, label=START, priority=FIRST, key=digest(f"{tries}{self.url}") if tries else "")
        ]

    def more(self) -> Iterable[QueuedRequest]:
        """Sitemaps come after links, which shows what links alone can reach."""
        known = self.frontier.knows
        sitemaps = [url for url in self.state.sitemaps if not known(self.key(url))]
        return [QueuedRequest(url=url, label=SITEMAP) for url in sitemaps] or self.rechecks()

    def may_reach(self, request: QueuedRequest) -> bool:
        is_beside = request.label in (SITEMAP, ACCEPT, DESCRIPTION) or bool(
            request.hints_as(self.hints_type).origin and gates.TERMS.search(request.url)
        )
        return super().may_reach(request) or (is_beside and site_of(request.url) == self.scope.site)

    def refusal(self, request: QueuedRequest) -> Problem | None:
        if request.label == SITEMAP and self.may_reach(request):
            return None
        if (
            request.label != START
            and (repository := repository_at(request.url))
            and site_of(repository) == self.scope.site
        ):
            self._note_repository(repository)
            return Problem(Reason.LISTING, "OAI-PMH, which is harvested apart")
        return super().refusal(request)

    def _note_repository(self, url: str) -> None:
        if url not in self.site.repositories and len(self.site.repositories) < MAX_REPOSITORIES:
            self.site.repositories = [*self.site.repositories, url]

    def coverage(self) -> Coverage:
        left = self.workspace.queue.entries(self.name, RequestState.SKIPPED, [Reason.OUT_OF_SCOPE, Reason.NOT_LINKED])
        coverage = other_hosts((entry.request for entry in left), self.scope)
        if trap := next(self.workspace.queue.entries(self.name, RequestState.SKIPPED, [Reason.TRAP]), None):
            remedy = "Look there, and crawl any address that leads to items into this workspace."
            coverage.doubts.append(Doubt("trap", "an endless run of pages was left", trap.request.url, remedy))
        left_lists = self.workspace.queue.entries(self.name, RequestState.SKIPPED, [Reason.SPENT_LIST])
        if spent := next(left_lists, None):
            detail = "the rest of its lists were left, when many in a row had given nothing new"
            remedy = "If you know the collection's size, give it with `dewdrop teach --size`."
            coverage.doubts.append(Doubt("lists", detail, spent.request.url, remedy))
        return coverage

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        if self._copies.are_proved(request.hints_as(LinkHints).pattern):
            return Problem(Reason.COPY, "the others of its pattern added nothing")
        hints = request.hints_as(LinkHints)
        is_spent = request.label == "page" and not hints.continues and self._lists.are_spent(request.url)
        if is_spent and self._lists.is_list(request.url, request.parent if hints.from_list else ""):
            return Problem(Reason.SPENT_LIST)
        return super().obsolete(request)

    def redirected(self, result: FetchResult, url: str) -> None:
        if result.request.label == START:
            self._rescope(start.after_redirect(self.scope, result.request.url, url))
            if url not in self.scope:
                result.no_record(Reason.REDIRECTED, url)
                self._fail_start(
                    result, f"{result.request.url} redirects to {url}, which is outside it. Crawl that address instead."
                )
                return
        if result.request.label != PROBE or start.PROBE_NAME in url:
            super().redirected(result, url)
        if result.request.label == START and result.problem and result.problem.reason == Reason.REDIRECTED:
            # The page that the crawl starts from is read as such, even if an earlier run met it.
            target = result.offers[-1].request
            if self.frontier.knows(target.key or self.key(url)):
                target.key = digest(result.request.key + url)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        request = result.request
        hints = request.hints_as(self.hints_type)
        if hints.suspect:
            return
        if "=" in hints.pattern and result.page and result.page.status == 500 and self._copies.is_open(hints.pattern):
            # A format that the server cannot make. The first few failures stay in the report.
            self._copies.count(hints.pattern, True, is_page=False)
        if request.label == PROBE or (request.label == SITEMAP and not request.parent):
            # These addresses were guesses, so nothing is broken.
            result.state, result.problem = RequestState.DONE, None
        elif (
            request.label == START
            and request.url == self.url
            and not self._scheme_typed
            and start.may_be_https(problem)
        ):
            secure = "https" + request.url.removeprefix("http")
            result.state = RequestState.DONE
            result.no_record(Reason.REDIRECTED, secure)
            result.follow(
                QueuedRequest(
                    url=secure,
                    label=START,
                    priority=FIRST,
                    key=digest(request.key),
                    hints=LinkHints(cause=str(problem)),
                )
            )
        elif request.label == START:
            cause = request.hints_as(LinkHints).cause if problem.reason == Reason.UNREACHABLE else None
            self._fail_start(result, start.explain(self.url if cause else request.url, problem, cause))

    def _fail_start(self, result: FetchResult, message: str) -> None:
        self.failure = message
        self.state.failed_starts += 1

    def _rescope(self, scope: Scope) -> None:
        self.scope, self.site.scope = replace(scope, hosts=self.scope.hosts), (scope.site, scope.directory)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        label = result.request.label
        if label == PROBE:
            self.state.missing_page = missing.fingerprint(page.url, document)
            result.document = None
        elif document.is_sitemap:
            self._follow_sitemap(result, document)
        elif label == SITEMAP:
            result.document = None
        elif label == ACCEPT:
            result.no_record(Reason.LISTING)
            self._follow_links(result, page, document)
        elif document.media_type == OAI_PMH:
            result.no_record(Reason.LISTING)
            self._note_repository(page.url.partition("?")[0])
        elif label == START and self._has_lost_its_links(document):
            result.fail(Problem(Reason.SERVER_ERROR, "a notice in place of the start page"))
            self._fail_start(
                result, f"{page.url} has lost all its links, as if the site were down, so nothing was changed."
            )
        elif await self.is_obstacle(result, page, document, is_start=label == START):
            pass
        elif start.is_own_record(document):
            result.no_record(Reason.OWN_RECORD)
        elif self._is_copy(result, page, document):
            result.no_record(Reason.COPY, result.request.parent)
        else:
            if label == START:
                await self._begin(result, page, document)
            if self.context.has_plan:
                await self.try_named_pictures(page, document)
            self._take(result, page, document)

    def _has_lost_its_links(self, document: Document) -> bool:
        is_bare = not document.has_forms and not any(map(is_navigation, document.links))
        return is_bare and self.crawl.generation > 1 and self.site.start_has_links and not self.options.accept_changes

    async def _begin(self, result: FetchResult, page: Page, document: Document) -> None:
        """Learn from the start page what the site is."""
        links = [link.url for link in document.links if is_navigation(link)]
        if (scope := start.after_start_page(self.scope, page.url, links)).directory != self.scope.directory:
            logger.info("%s is a page, so the crawl covers its folder, %s.", page.url, scope.base_url(page.url))
            self._rescope(scope)
        base = self.scope.base_url(page.url)
        robots = self.context.crawler.get_downloader_middleware(Robots)
        declared = (await robots.rules(page.url)).parsed.sitemaps if robots else ()
        self.state.sitemaps = start.sitemaps(base, declared) if self.options.depth else []
        self.site.start_has_links = bool(links)
        for repository in usual_repositories(base, document):
            self._note_repository(repository)
        if not self.workspace.base_url:
            result.changes.append(SetState(WORKSPACE, "base_url", base))
        if self.options.depth:
            result.follow(QueuedRequest(url=base + start.PROBE_NAME, label=PROBE, priority=FIRST))

    def _is_copy(self, result: FetchResult, page: Page, document: Document) -> bool:
        if not self._copies.is_open(pattern := result.request.hints_as(LinkHints).pattern):
            return False
        addition = pattern.partition(" ")[2]
        new = (link.url for link in self.new_links(page, document) if addition not in link.url)
        # A feed has links that its page lacks, to more feeds and data.
        leads_on = not copies.is_data(document) and any(url in self.scope and not names_no_text(url) for url in new)
        is_copy = not leads_on and copies.is_copy(document, self.stored(self.key(result.request.parent)), pattern)
        self._copies.count(pattern, is_copy, is_page=not copies.is_data(document))
        # A page that seems to be a copy is kept, for analysis to judge beside the whole site.
        return is_copy and copies.is_data(document)

    def _follow_sitemap(self, result: FetchResult, document: Document) -> None:
        result.no_record(Reason.LISTING)
        nesting, published = result.request.hints_as(LinkHints).nesting, self.workspace.discovery.exists()
        for link in document.links:
            if nesting < MAX_SITEMAP_NESTING and link.rel == "sitemap":
                result.follow(QueuedRequest(url=link.url, label=SITEMAP, hints=LinkHints(nesting=nesting + 1)))
            else:
                is_ours = published and start.names_own_record(link.url, self.workspace.base_url)
                request = QueuedRequest(url=link.url, depth=1, priority=-1, hints=LinkHints(hidden=True))
                result.follow(request, Problem(Reason.OWN_RECORD) if is_ours else None)

    def _take(self, result: FetchResult, page: Page, document: Document) -> None:
        hints = result.request.hints_as(LinkHints)
        planned = self._kind(page.url, document)
        is_item = hints.is_item or document.media_type != "text/html" or planned == TemplateKind.ITEM
        is_data = document.media_type == MANIFEST and (bool(document.canonical) or not hints.is_item)
        found_by = FoundBy.SITEMAP if hints.hidden else self.found_by
        kind = RecordKind.ITEM if is_item else RecordKind.PAGE
        self.record(result, page, document, found_by=found_by, kind=kind, is_data=is_data)
        if document.media_type == COLLECTION:
            result.no_record(Reason.LISTING, COLLECTION)
        for repository in named_repositories(document):
            if site_of(repository) == self.scope.site:
                self._note_repository(repository)
        hints.is_list = (
            planned == TemplateKind.LIST
            and result.request.label != START
            and self.context.live_plan.is_list(
                page.url, document, hints.from_list and self._lists.is_list(page.url, result.request.parent)
            )
        )
        if hints.is_list:
            self._weigh_list(result, page, document)
        for item in result.items:
            item.content_hash = content_hash(document, "" if document.blocks else digest(page.body))
            if self.parameters.observe(item.url, item.content_hash):
                item.url = self.address(item.url)
                item.key = key_of(item.url)
                # Earlier records take their plain address first, so that this page is not a second one.
                self.store_parameters(result)
        if result.request.label != RECHECK:
            self._follow_links(result, page, document)

    def _weigh_list(self, result: FetchResult, page: Page, document: Document) -> None:
        hints = result.request.hints_as(LinkHints)
        inside = (link for link in self.new_links(page, document) if link.url in self.scope)
        hints.adds, has_own_text = self._lists.judge(page.url, document, inside)
        # The plan may be wrong so early, and an item must not be lost. Only another view of a list is surely a list.
        is_view = split(page.url).path == split(result.request.parent).path
        others = {link.url for link in document.links if family_of(link.url) != family_of(page.url)}
        is_sure = is_view and len(others) >= LEAST_LINKS and len(document.views) <= 1
        if is_sure and not (hints.adds or has_own_text or self.workspace.records.number_of(self.key(page.url))):
            result.no_record(Reason.LISTING, "it lists nothing new")

    def new_links(self, page: Page, document: Document) -> list[Link]:
        return [link for link in document.links if is_navigation(link) and not self.is_met(self.key(link.url))]

    def _follow_links(self, result: FetchResult, page: Page, document: Document) -> None:
        request, new = result.request, self.new_links(page, document)
        hints = request.hints_as(LinkHints)
        inside = {link.url for link in new if link.url in self.scope}
        shapes = set(map(shape, inside))
        cited = citations((link for link in new if link.url not in inside), document)
        barren = self._traps.is_barren(page.url, document)
        run = hints.barren + 1 if barren else 0
        # A book can be paged through for long, but not for ever, without listing anything.
        idle = hints.idle + 1 if len(shapes) < 2 else 0
        taught = self.context.live_plan.taught_links(page, document) if self.context.has_plan else set()
        for link in new:
            is_next_page = link.url in taught or turns_page(page.url, link, shapes, barren)
            depth = request.depth + (idle > PATIENCE or not is_next_page)
            problem = None
            if self.is_nofollow(document):
                problem = Problem(Reason.NOFOLLOW)
            elif link.url not in taught and (
                repeats_itself(link.url)
                or (barren and self._traps.is_trap(link.url))
                or (run >= SUSPECT_RUN and depth > self.options.depth)
            ):
                problem = Problem(Reason.TRAP)
            elif is_export(page.url, link.url):
                problem = Problem(Reason.WORTHLESS)
            favoured = link.url in inside and self.platforms.judge(link.url, depth) is LinkVerdict.FAVOURED
            pattern = "" if is_next_page or request.label == START else copies.pattern_of(page.url, link.url)
            onward = LinkHints(barren=run, idle=idle, hidden=hints.hidden, pattern=pattern)
            onward.from_list, onward.continues = hints.is_list, is_next_page and (hints.adds or not hints.is_list)
            onward.continues |= link.url in taught
            onward.text, onward.is_item = link.text[:MAX_LINK_TEXT], document.media_type in (COLLECTION, MANIFEST)
            onward.citation = cited.get(link.url, "")
            label = DESCRIPTION if link.rel == DESCRIBED_BY else FRAME if is_frame(link) else "page"
            priority = favoured / 2 - depth
            result.follow(
                QueuedRequest(url=link.url, label=label, depth=depth, priority=priority, hints=onward), problem
            )
