"""What every crawl of one site shares: its scope, and which parameters its addresses can do without."""

from functools import partial
from typing import Any

from dewdrop.model import Document, Page, Problem, Reason, Task
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.visit import Visit
from dewdrop.strategy.links import names_no_text
from dewdrop.strategy.parameters import Parameters
from dewdrop.strategy.platforms import Platforms
from dewdrop.urls import Scope, key_of

SITES = "sites"
"""The notes' topic for what is known of each site, through all rounds."""


class ScopedGuide(Guide):
    def __init__(self, spider: QueueSpider[Any], prefix: str, url: str) -> None:
        self.scope = Scope.of(url)
        self._site = str(self.scope)
        super().__init__(spider, f"{prefix}:{self._site}", url)
        self.parameters = Parameters({})
        self.platforms = Platforms()

    def open(self) -> None:
        self.scope = Scope(*self.recall("scope", (self.scope.site, self.scope.directory)))
        self.parameters = Parameters(self.recall("ignored", {}))
        self.platforms = Platforms(self.recall("platforms", []))

    def recall(self, name: str, default: Any = None) -> Any:
        return self.workspace.notes.get(SITES, f"{self._site} {name}", default)

    def remember(self, name: str, value: Any) -> None:
        self.workspace.notes.put(SITES, f"{self._site} {name}", value)

    def store_parameters(self) -> None:
        """Keep what `self.parameters` has learnt, and take it out of the addresses of this crawl's records."""
        self.remember("ignored", self.parameters.ignored)
        for key, url, _ in self.workspace.records.addresses(self.name):
            if (address := self.address(url)) != url:
                self.workspace.records.readdress(key, key_of(address), address)

    def address(self, url: str) -> str:
        return self.parameters.address(url)

    async def read(self, visit: Visit, page: Page) -> Document:
        document = await super().read(visit, page)
        if self.platforms.learn(page.url, document):
            visit.writes.append(partial(self.remember, "platforms", self.platforms.names))
        return document

    def refusal(self, task: Task) -> Problem | None:
        if task.url not in self.scope:
            return Problem(Reason.OUT_OF_SCOPE)
        if task.kind != "browser" and names_no_text(task.url):
            return Problem(Reason.NOT_TEXT)
        is_link = task.parent and task.method == "GET" and task.kind not in ("start", "browser")
        if is_link and (problem := self.platforms.refusal(task.url, task.depth)):
            return problem
        return Problem(Reason.TOO_DEEP) if task.depth > self.spider.options.depth else None

    def obsolete(self, task: Task) -> Problem | None:
        """It was queued before one of its parameters was known to be needless."""
        key = self.key(task.url) if self.parameters.ignored and task.key == key_of(task.url) else task.key
        if key != task.key and self.workspace.records.number_of(key):
            return Problem(Reason.SAME_PAGE, self.address(task.url))
        return None
