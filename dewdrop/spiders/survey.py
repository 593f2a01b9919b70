"""The link crawl as `dcbot` and `check` need it."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import structs

from dewdrop.extract.assets import assets
from dewdrop.model import Document, Find, Page, Problem, Reason, State, Task, digest
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import FIRST
from dewdrop.spiders.links import START, LinkGuide
from dewdrop.spiders.visit import Visit
from dewdrop.stages.survey import FAILURES
from dewdrop.strategy.links import is_navigation
from dewdrop.urls import key_of, plain, site_of, typed_address

TEST = "test"
"""The kind of task that only asks whether an address answers."""
_NOT_CRAWLED = (Reason.OUT_OF_SCOPE, Reason.NOT_TEXT, Reason.TOO_DEEP)


class SurveyGuide(LinkGuide):
    """Starts from any number of pages in one directory. One that fails does not stop the others."""

    def __init__(self, spider: QueueSpider[Any], typed: list[str]) -> None:
        super().__init__(spider, typed[0])
        self._starts = [typed_address(address) for address in typed]

    def seeds(self) -> Iterable[Task]:
        return [Task(url=url, kind=START, priority=FIRST) for url in self._starts]

    def _fail_start(self, visit: Visit, message: str) -> None:
        visit.writes.append(partial(self.workspace.notes.put, FAILURES, visit.task.url, message))

    def close(self) -> None:
        if self.failure:
            self.workspace.notes.put(FAILURES, self.name, self.failure)


class MetadataGuide(SurveyGuide):
    def record(self, visit: Visit, page: Page, document: Document, **fields: Any) -> None:
        """A frameset or a lone picture has no text, but its tags are what dc.bot is after."""
        super().record(visit, page, document, **fields)
        if visit.problem and visit.problem.reason == Reason.EMPTY and (document.title or document.metadata):
            url, visit.problem = self.address(page.url), None
            visit.finds.append(Find(key=key_of(url), url=url, document=document, **fields))


class CheckGuide(SurveyGuide):
    """Crawls the site's pages, and tests every other address that they hold."""

    step = "Checking links"
    uncounted_kinds = (*LinkGuide.uncounted_kinds, TEST)  # type: ignore[assignment]

    def address(self, url: str) -> str:
        return plain(url)

    def record(self, visit: Visit, page: Page, document: Document, **fields: Any) -> None:
        visit.keep_body = False

    def refusal(self, task: Task) -> Problem | None:
        if task.kind != TEST:
            return super().refusal(task)
        is_wanted = self.spider.options.external or site_of(task.url) == self.scope.site
        return None if is_wanted else Problem(Reason.OUT_OF_SCOPE)

    async def read(self, visit: Visit, page: Page) -> Document:
        if visit.task.kind == TEST:
            return Document("")
        document = await super().read(visit, page)
        if document.media_type == "text/html":
            document.links = document.links + await self.spider.work(assets, page, document.encoding or "utf-8")
        return document

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        if visit.task.kind == TEST:
            visit.document = None
            return
        await super().examine(visit, page, document)
        if visit.document and visit.state == State.DONE:
            loaded = [link.url for link in document.links if not is_navigation(link)]
            self._test(visit, loaded if self.spider.options.ignore_robots or not document.nofollow else [])

    def redirected(self, visit: Visit, url: str) -> None:
        super().redirected(visit, url)
        if visit.task.kind == TEST:
            for task, _ in visit.offered:
                task.method = visit.task.method
        else:
            self._test(visit, [])

    def _test(self, visit: Visit, urls: list[str]) -> None:
        """Test these addresses, and those that the crawl is about to pass over."""
        for task, problem in visit.offered:
            if not problem and (refusal := self.refusal(task)) and refusal.reason in _NOT_CRAWLED:
                urls.append(task.url)
        for url in urls:
            # Its own key keeps the test from standing in for a later visit to the same address.
            visit.follow(Task(url=url, kind=TEST, method="HEAD", key=digest(TEST + self.key(url))))

    def failed(self, visit: Visit, problem: Problem) -> None:
        task = visit.task
        if task.method == "HEAD" and visit.state == State.FAILED and problem.reason != Reason.TIMEOUT:
            # Some servers refuse HEAD and answer GET.
            visit.state, visit.problem = State.DONE, None
            visit.follow(structs.replace(task, method="GET", key=digest(task.key), attempts=0, priority=FIRST))
        else:
            super().failed(visit, problem)
