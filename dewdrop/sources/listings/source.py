"""The harvest of one target: its listings, and the box of each final page."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

from msgspec import structs

from dewdrop.crawl.changes import SetState
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.requests import BROWSER
from dewdrop.crawl.result import FetchResult
from dewdrop.crawl.source import FIRST, Source
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.model import Document, FoundBy, Hints, Link, Page, Problem, QueuedRequest, Reason, RequestState, digest
from dewdrop.options.targets import is_same_name
from dewdrop.sources.links import missing, start
from dewdrop.sources.links.navigation import names_no_text
from dewdrop.sources.links.platforms import Platforms
from dewdrop.sources.listings.box import is_replaced, read_final, without_outer_links
from dewdrop.sources.listings.listing import ENOUGH_ENTRIES, Listing, Pattern
from dewdrop.sources.listings.sharing import TimeShare, in_fair_order
from dewdrop.sources.listings.targets import choose
from dewdrop.store.crawls import Crawl
from dewdrop.store.state import WORKSPACE
from dewdrop.store.targets import CRAWL_PREFIX, SUGGESTION, Status, StoredTarget, Targets
from dewdrop.store.workspace import Workspace
from dewdrop.urls import origin_of, site_of

logger = logging.getLogger(__name__)

LISTING, FINAL = "listing", "final"
PATIENCE = 10
"""How many pages of a listing in a row may show no new entry."""
LOST = "it had a record"
UNIFORM = "it had a record, and now holds the same as other pages"
TAKEN = Problem(Reason.NOT_CHOSEN, "its record is another institution's")
_SITES_WISHES = (Reason.ROBOTS, Reason.NOFOLLOW, Reason.NOINDEX)


class ListingHints(Hints):
    start: bool = False
    again: bool = False
    """Its text had wholly changed, so it is read a second time at the end."""
    barren: int = 0
    """How many pages in a row before it showed nothing new."""
    previous: str = ""
    """A digest of the text of the final page that led to it."""


class Adopt(NamedTuple):
    """Makes a site crawl's record the target's."""

    key: str

    def apply(self, workspace: Workspace, crawl: Crawl) -> None:
        Targets(workspace).adopt(self.key, crawl)


class ListingSource(Source):
    reads_everything = True
    step = "Harvesting"
    found_by = FoundBy.HARVEST
    hints_type = ListingHints
    suggests = False

    def __init__(self, context: CrawlContext, stored: StoredTarget, share: TimeShare) -> None:
        self.target, self._public_only = stored.target, stored.public_only
        super().__init__(context, CRAWL_PREFIX + self.target.name, self.target.url)
        self.refresh = False  # `plan` has begun the recrawls of all targets together.
        self.status = Status.UNFINISHED
        self._targets, self._share, self._was_paused = Targets(self.workspace), share, stored.is_paused
        self._is_halted = False
        self._ever_worthless = Platforms()
        self._patterns: dict[int, Pattern] = {}
        self._replacements: Counter[str] = Counter()

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        workspace, targets = context.workspace, Targets(context.workspace)
        if cls.suggests != (workspace.state.get(*SUGGESTION) is not None):
            return []
        with workspace.transaction():
            chosen = choose(context.options, targets)
            for stored in chosen:
                name = CRAWL_PREFIX + stored.target.name
                if not workspace.locks.claim(name):
                    continue
                crawl = workspace.crawls.get(name)
                # A refresh that was cut off is resumed, not begun again.
                if crawl and (stored.status != Status.UNFINISHED or (context.options.refresh and crawl.ended)):
                    workspace.crawls.begin_recrawl(crawl)
                targets.begin(stored.target.name)
        if not chosen:
            logger.info("No target is due.")
        share = TimeShare(targets, chosen, context.options.turn)
        return [cls(context, stored, share) for stored in in_fair_order(chosen, workspace.crawls.all())]

    @classmethod
    def conclude(cls, context: CrawlContext, sources: Sequence[Self]) -> None:
        """One target's trouble does not fail the others' harvest."""
        if sources and all(source.failure or source.status in (Status.BROKEN, Status.FAILED) for source in sources):
            raise DewdropError("\n".join(source.failure or source.crawl.message for source in sources))
        if not context.workspace.catalogue.count():
            super().conclude(context, sources)

    def start_urls(self) -> list[str]:
        """A private network may be visited only by a crawl that starts in one."""
        return [] if self._public_only else [self.url]

    def is_cancelled(self) -> bool:
        """Its target has been removed, or given other settings, during the run."""
        return not self.suggests and self._targets.status(self.target.name) != Status.UNFINISHED

    def is_halted(self) -> bool:
        """A paused target that was asked for by name is harvested."""
        is_paused = not self._was_paused and self._targets.is_paused(self.target.name)
        self._is_halted = self._is_halted or is_paused or self.is_cancelled() or self._share.is_over()
        return self._is_halted

    def is_needed(self) -> bool:
        return not self.is_halted()

    def open(self) -> None:
        self.crawl.url = self.url
        for name, value in self.workspace.state.all(self.name).items():
            kind, _, which = name.partition(" ")
            if kind == "pattern":
                self._patterns[int(which)] = Pattern(*value)
            elif kind == "replacement":
                self._replacements[which] = value

    def seeds(self) -> Iterable[QueuedRequest]:
        return [QueuedRequest(url=self.url, label=self._label_at(0), priority=FIRST, hints=ListingHints(start=True))]

    def _label_at(self, depth: int) -> str:
        return FINAL if depth == self.target.final_depth else LISTING

    def more(self) -> Iterable[QueuedRequest]:
        """After a redesign the old addresses may all be gone, and the records must stay."""
        return [] if self.is_cancelled() or self._breakage() else self.rechecks()

    def refusal(self, request: QueuedRequest) -> Problem | None:
        if site_of(request.url) != site_of(self.url):
            return Problem(Reason.OUT_OF_SCOPE)
        if request.label == BROWSER or request.hints_as(ListingHints).start:
            return None
        return Problem(Reason.NOT_TEXT) if names_no_text(request.url) else self._ever_worthless.refusal(request.url, 1)

    def _is_anothers(self, key: str) -> bool:
        """An institution changes only its own records. The workspace's owner may also box those of a site crawl."""
        holder = self._targets.holder(key)
        if not holder or holder.crawl == self.name or is_same_name(holder.institution, self.target.institution):
            return False
        return bool(holder.institution or self._public_only)

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        return TAKEN if request.label != LISTING and self._is_anothers(self.key(request.url)) else None

    def vet(self, result: FetchResult) -> None:
        """Two institutions' targets may have fetched one page side by side."""
        if any(self._is_anothers(item.key) for item in result.records):
            result.records.clear()
            result.changes.clear()
            result.state, result.problem = RequestState.SKIPPED, TAKEN

    def withdraw(self, keys: Collection[str], doubtful: int) -> None:
        super().withdraw([key for key in keys if not self._is_anothers(key)], doubtful)

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        # An unchanged page must still be read if its record was withdrawn.
        is_withdrawn = request.label == FINAL and not self._targets.holder(self.key(request.url))
        return {} if self.target.index_only or is_withdrawn else super().validators(request)

    def redirected(self, result: FetchResult, url: str) -> None:
        result.keep_body = not self.target.index_only
        if result.request.hints_as(ListingHints).start and site_of(url) != site_of(self.url):
            self.failure = f"{result.request.url} redirects to {url}, on another site. Give that address instead."
        super().redirected(result, url)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        if result.request.hints_as(ListingHints).start:
            self.failure = start.explain(result.request.url, problem, None)

    async def read(self, result: FetchResult, page: Page) -> Document:
        result.keep_body = not self.target.index_only
        if result.request.label == LISTING:
            return await super().read(result, page)
        return await self.read_with(page, lambda page: self.context.work(read_final, page, self.target))

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        request = result.request
        if request.hints_as(ListingHints).start and not self.workspace.base_url:
            result.changes.append(SetState(WORKSPACE, "base_url", origin_of(page.url) + "/"))
        if request.label == LISTING:
            result.no_record(Reason.LISTING)
        elif missing.says_not_found(document):
            result.fail(Problem(Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
            return
        else:
            self._take(result, page, document)
        if request.label == LISTING:
            self._follow(result, Listing(page.url, document, self.target), document)
        elif request.label == FINAL and not self.target.final_depth:
            # The paging links' blocks went with the rest of the page.
            links = [structs.replace(link, block=-1) for link in document.links]
            self._follow(result, Listing(page.url, structs.replace(document, links=links), self.target), document)

    def _take(self, result: FetchResult, page: Page, document: Document) -> None:
        records = self.workspace.records
        number = records.number_of(self.key(page.url)) if self.crawl.generation > 1 else None
        if document.problem and document.problem.reason == Reason.EMPTY_BOX:
            result.no_record(Reason.EMPTY_BOX, LOST if number else "")
            return
        old = next(records.documents([number]), None) if number else None
        if not (old and is_replaced(old.document, document) and self._holds_back(result, document)):
            kept = without_outer_links(document) if self.target.box else document
            kept = structs.replace(kept, views=[]) if self.target.index_only else kept
            self.record(result, page, kept, institution=self.target.institution, content_type=self.target.content_type)
        if result.items and not self._targets.holder(key := result.items[0].key):
            result.changes.append(Adopt(key))

    def _holds_back(self, result: FetchResult, document: Document) -> bool:
        """A redesign can put a menu where the box was. A wholly new text is believed once no other page has it."""
        text, request = digest(document.text), result.request
        if not request.hints_as(ListingHints).again:
            self._replacements[text] += 1
            result.changes.append(SetState(self.name, f"replacement {text}", self._replacements[text]))
        if self._replacements[text] > 1:
            result.no_record(Reason.EMPTY_BOX, UNIFORM)
        elif request.hints_as(ListingHints).again:
            return False
        else:
            result.no_record(Reason.SAME_PAGE, "wholly changed, so read again at the end")
            result.follow(
                structs.replace(request, key=digest(request.key), priority=-FIRST, hints=ListingHints(again=True))
            )
        return True

    def _follow(self, result: FetchResult, listing: Listing, document: Document) -> None:
        request, known = result.request, self.frontier.knows
        entries = self._entries(result, listing) if request.label == LISTING else []
        forbidden = Problem(Reason.NOFOLLOW) if self.is_nofollow(document) else None
        if request.label == LISTING:
            has_news = any(not known(self.key(link.url)) for link in entries)
        else:
            has_news = bool(result.items) and digest(document.text) != request.hints_as(ListingHints).previous
        barren = 0 if has_news else request.hints_as(ListingHints).barren + 1
        hints = ListingHints(barren=barren, previous=digest(document.text) if request.label == FINAL else "")
        # Deeper goes first, so that records come from the start.
        for link in entries:
            depth = request.depth + 1
            result.follow(
                QueuedRequest(url=link.url, label=self._label_at(depth), depth=depth, priority=depth), forbidden
            )
        for link in listing.paging:
            onward = QueuedRequest(
                url=link.url, label=request.label, depth=request.depth, priority=request.depth, hints=hints
            )
            result.follow(onward, forbidden or (Problem(Reason.TRAP) if barren > PATIENCE else None))
        for link in listing.links:
            result.follow(QueuedRequest(url=link.url, label=LISTING), Problem(Reason.NOT_CHOSEN))

    def _entries(self, result: FetchResult, listing: Listing) -> list[Link]:
        """The first listing at a depth shows what entries look like, which the last page's one or two could not."""
        depth = result.request.depth
        if keywords := (self.target.items if self._label_at(depth + 1) == FINAL else self.target.listings):
            return listing.marked(keywords)
        known = self._patterns.get(depth)
        if known and (entries := listing.entries(known)):
            return entries
        if not (pattern := listing.main_pattern(ENOUGH_ENTRIES if known else 1)):
            return []
        if not pattern.slot.startswith("!") and not known:
            self._patterns[depth] = pattern
            result.changes.append(SetState(self.name, f"pattern {depth}", pattern))
        return listing.entries(pattern)

    def _outcomes(self) -> tuple[int, list[Problem]]:
        """How many final pages that the listings led to gave a record, and why the others did not."""
        filled, problems = 0, []
        for request, state, problem in self.workspace.queue.entries(self.name):
            if request.label == FINAL and state == RequestState.DONE and not problem:
                filled += 1
            elif problem and request.label == FINAL and problem.reason not in (Reason.REDIRECTED, Reason.SAME_PAGE):
                problems.append(problem)
        return filled, problems

    def _breakage(self) -> tuple[Status, str] | None:
        filled, problems = self._outcomes()
        empty = [problem for problem in problems if problem.reason == Reason.EMPTY_BOX]
        if empty and (not filled or sum(bool(problem.detail) for problem in empty) > filled):
            pages = f"{len(empty):,} of {counted(len(empty) + filled, 'final page')}"
            state = "the same" if any(problem.detail == UNIFORM for problem in empty) else "missing or empty"
            return Status.BROKEN, f"The box {self.target.box or 'body'} is {state} on {pages}."
        if filled:
            return None
        if not problems:
            return Status.BROKEN, f"{self.url} leads to no final page. Check the depth and the words that mark links."
        problem = Counter(problems).most_common(1)[0][0]
        hint = " If the site is yours, add --ignore-robots." if problem.reason in _SITES_WISHES else ""
        status = Status.BROKEN if problem.reason in (Reason.BROKEN, Reason.EMPTY) else Status.FAILED
        return status, f"No final page gave a record: {problem}.{hint}"

    def close(self) -> None:
        if self._is_halted:
            self.crawl.message = ""
        if self.is_cancelled():
            self.failure = ""
            return
        if self.failure:
            self.status, message = Status.FAILED, self.failure
        elif not self.crawl.finished:
            return
        elif breakage := self._breakage():
            self.status, message = breakage
        else:
            failures = self.workspace.queue.count(self.name, RequestState.FAILED)
            self.status, message = Status.OK, f"{counted(failures, 'page')} could not be fetched." if failures else ""
        if self.status != Status.OK:
            message += " Its earlier records stay." if any(self.workspace.records.addresses(self.name)) else ""
            verb = "is broken" if self.status == Status.BROKEN else "failed"
            self.crawl.message = f"The target {self.target.name} {verb}. {message}"
            self.failure = self.failure and self.crawl.message
        self._targets.end(self.target.name, self.status, message, self.crawl.started)
