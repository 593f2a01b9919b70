"""The harvest of one target: its listings, and the box of each final page."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import structs

from dewdrop.extract.box import is_replaced, read_final
from dewdrop.model import Document, Link, Page, Problem, Reason, Source, State, Task, digest
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import FIRST, Guide
from dewdrop.spiders.visit import Visit
from dewdrop.stages.summary import counted
from dewdrop.store.notes import WORKSPACE
from dewdrop.store.targets import CRAWL_PREFIX, Status, StoredTarget, Targets
from dewdrop.strategy import missing, start
from dewdrop.strategy.links import names_no_text
from dewdrop.strategy.listings import ENOUGH_ENTRIES, Listing, Pattern
from dewdrop.strategy.platforms import Platforms
from dewdrop.urls import origin_of, site_of

LISTING, FINAL = "listing", "final"
PATIENCE = 10
"""How many pages of a listing in a row may show no new entry."""
LOST = "it had a record"
UNIFORM = "it had a record, and now holds the same as other pages"
_SITES_WISHES = (Reason.ROBOTS, Reason.NOFOLLOW, Reason.NOINDEX)


class TargetGuide(Guide):
    step = "Harvesting"
    source = Source.HARVEST

    def __init__(self, spider: QueueSpider[Any], stored: StoredTarget) -> None:
        self.target, self._public_only = stored.target, stored.public_only
        super().__init__(spider, CRAWL_PREFIX + self.target.name, self.target.url)
        self.refresh = False  # The spider has begun the rounds of all its targets together.
        self.status = Status.UNFINISHED
        self._targets = Targets(self.workspace)
        self._ever_worthless = Platforms()
        self._patterns: dict[int, Pattern] = {}
        self._replacements: Counter[str] = Counter()

    def start_urls(self) -> list[str]:
        """A private network may be visited only by a crawl that starts in one."""
        return [] if self._public_only else [self.url]

    def open(self) -> None:
        self.crawl.url = self.url
        for name, value in self.workspace.notes.all(self.name).items():
            kind, _, which = name.partition(" ")
            if kind == "pattern":
                self._patterns[int(which)] = Pattern(*value)
            elif kind == "replacement":
                self._replacements[which] = value

    def seeds(self) -> Iterable[Task]:
        return [Task(url=self.url, kind=self._kind_at(0), priority=FIRST, data={"start": True})]

    def _kind_at(self, depth: int) -> str:
        return FINAL if depth == self.target.final_depth else LISTING

    def more(self) -> Iterable[Task]:
        """After a redesign the old addresses may all be gone, and the records must stay."""
        return [] if self._breakage() else self.rechecks()

    def refusal(self, task: Task) -> Problem | None:
        if site_of(task.url) != site_of(self.url):
            return Problem(Reason.OUT_OF_SCOPE)
        if task.kind == "browser" or task.data.get("start"):
            return None
        return Problem(Reason.NOT_TEXT) if names_no_text(task.url) else self._ever_worthless.refusal(task.url, 1)

    def obsolete(self, task: Task) -> Problem | None:
        """An institution changes only its own records. The workspace's owner may also box those of a site crawl."""
        holder = self._targets.holder(self.key(task.url)) if task.kind != LISTING else None
        if not holder or holder.crawl == self.name or holder.institution == self.target.institution:
            return None
        is_taken = holder.institution or self._public_only
        return Problem(Reason.NOT_CHOSEN, "its record is another institution's") if is_taken else None

    def validators(self, task: Task) -> dict[str, str]:
        return {} if self.target.index_only else super().validators(task)

    def redirected(self, visit: Visit, url: str) -> None:
        visit.keep_body = not self.target.index_only
        if visit.task.data.get("start") and site_of(url) != site_of(self.url):
            self.failure = f"{visit.task.url} redirects to {url}, on another site. Give that address instead."
        super().redirected(visit, url)

    def failed(self, visit: Visit, problem: Problem) -> None:
        if visit.task.data.get("start"):
            self.failure = start.explain(visit.task.url, problem, None)

    async def read(self, visit: Visit, page: Page) -> Document:
        visit.keep_body = not self.target.index_only
        if visit.task.kind == LISTING:
            return await super().read(visit, page)

        async def read_box(page: Page) -> Document:
            return await self.spider.work(read_final, page, self.target)

        return await self.spider.browser.improve(self, page, await read_box(page), read_box)

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        task = visit.task
        if task.data.get("start") and not self.workspace.base_url:
            visit.writes.append(partial(self.workspace.notes.put, WORKSPACE, "base_url", origin_of(page.url) + "/"))
        if task.kind == LISTING:
            visit.no_record(Reason.LISTING)
        elif missing.says_not_found(document):
            visit.fail(Problem(Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
            return
        else:
            self._take(visit, page, document)
        if task.kind == LISTING:
            self._follow(visit, Listing(page.url, document, self.target), document)
        elif task.kind == FINAL and not self.target.final_depth:
            # The links' blocks went with the rest of the page.
            links = [structs.replace(link, block=-1) for link in document.links]
            self._follow(visit, Listing(page.url, structs.replace(document, links=links), self.target), document)

    def _take(self, visit: Visit, page: Page, document: Document) -> None:
        records = self.workspace.records
        number = records.number_of(self.key(page.url)) if self.crawl.round > 1 else None
        if document.problem and document.problem.reason == Reason.EMPTY_BOX:
            visit.no_record(Reason.EMPTY_BOX, LOST if number else "")
            return
        old = next(records.documents([number]), None) if number else None
        if not (old and is_replaced(old.document, document) and self._holds_back(visit, document)):
            self.record(
                visit, page, document, institution=self.target.institution, content_type=self.target.content_type
            )
        if visit.finds and not self._targets.holder(key := visit.finds[0].key):
            visit.writes.append(partial(self._targets.adopt, key, self.crawl))

    def _holds_back(self, visit: Visit, document: Document) -> bool:
        """A redesign can put a menu where the box was. A wholly new text is believed once no other page has it."""
        text, task = digest(document.text), visit.task
        if not task.data.get("again"):
            self._replacements[text] += 1
            note = (self.name, f"replacement {text}", self._replacements[text])
            visit.writes.append(partial(self.workspace.notes.put, *note))
        if self._replacements[text] > 1:
            visit.no_record(Reason.EMPTY_BOX, UNIFORM)
        elif task.data.get("again"):
            return False
        else:
            visit.no_record(Reason.SAME_PAGE, "wholly changed, so read again at the end")
            visit.follow(structs.replace(task, key=digest(task.key), priority=-FIRST, data={"again": True}))
        return True

    def _follow(self, visit: Visit, listing: Listing, document: Document) -> None:
        task, known = visit.task, self.spider.frontiers[self].knows
        entries = self._entries(visit, listing) if task.kind == LISTING else []
        forbidden = Problem(Reason.NOFOLLOW) if document.nofollow and not self.spider.options.ignore_robots else None
        if task.kind == LISTING:
            has_news = any(not known(self.key(link.url)) for link in entries)
        else:
            has_news = bool(visit.finds) and digest(document.text) != task.data.get("previous")
        barren = 0 if has_news else task.data.get("barren", 0) + 1
        data = {"barren": barren} | ({"previous": digest(document.text)} if task.kind == FINAL else {})
        # Deeper goes first, so that records come from the start.
        for link in entries:
            depth = task.depth + 1
            visit.follow(Task(url=link.url, kind=self._kind_at(depth), depth=depth, priority=depth), forbidden)
        for link in listing.paging:
            onward = Task(url=link.url, kind=task.kind, depth=task.depth, priority=task.depth, data=data)
            visit.follow(onward, forbidden or (Problem(Reason.TRAP) if barren > PATIENCE else None))
        for link in listing.links:
            visit.follow(Task(url=link.url, kind=LISTING), Problem(Reason.NOT_CHOSEN))

    def _entries(self, visit: Visit, listing: Listing) -> list[Link]:
        """The first listing at a depth shows what entries look like, which the last page's one or two could not."""
        depth = visit.task.depth
        if keywords := (self.target.items if self._kind_at(depth + 1) == FINAL else self.target.listings):
            return listing.marked(keywords)
        known = self._patterns.get(depth)
        if known and (entries := listing.entries(known)):
            return entries
        if not (pattern := listing.main_pattern(ENOUGH_ENTRIES if known else 1)):
            return []
        if not pattern.slot.startswith("!") and not known:
            self._patterns[depth] = pattern
            visit.writes.append(partial(self.workspace.notes.put, self.name, f"pattern {depth}", pattern))
        return listing.entries(pattern)

    def _outcomes(self) -> tuple[int, list[Problem]]:
        """How many final pages that the listings led to gave a record, and why the others did not."""
        filled, problems = 0, []
        for task, state, problem in self.workspace.queue.entries(self.name):
            if task.kind == FINAL and state == State.DONE and not problem:
                filled += 1
            elif problem and task.kind == FINAL and problem.reason not in (Reason.REDIRECTED, Reason.SAME_PAGE):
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
        hint = " If the site is yours, add --ignore-robots." * (problem.reason in _SITES_WISHES)
        status = Status.BROKEN if problem.reason in (Reason.BROKEN, Reason.EMPTY) else Status.FAILED
        return status, f"No final page gave a record: {problem}.{hint}"

    def close(self) -> None:
        if self.failure:
            self.status, message = Status.FAILED, self.failure
        elif not self.crawl.finished:
            return
        elif breakage := self._breakage():
            self.status, message = breakage
        else:
            failures = self.workspace.queue.count(self.name, State.FAILED)
            self.status, message = Status.OK, f"{counted(failures, 'page')} could not be fetched." if failures else ""
        if self.status != Status.OK:
            message += " Its earlier records stay." if any(self.workspace.records.addresses(self.name)) else ""
            verb = "is broken" if self.status == Status.BROKEN else "failed"
            self.crawl.message = f"The target {self.target.name} {verb}. {message}"
            self.failure = self.failure and self.crawl.message
        self._targets.end(self.target.name, self.status, message, self.crawl.started)
