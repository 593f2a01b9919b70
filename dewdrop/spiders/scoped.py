"""What every crawl of one site shares: its scope, and which parameters its addresses can do without."""

from typing import Any

from dewdrop.model import Problem, Reason, Task
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import Guide
from dewdrop.strategy.links import names_no_text
from dewdrop.strategy.parameters import Parameters
from dewdrop.urls import Scope, key_of

SITES = "sites"
"""The notes' topic for what is known of each site, through all rounds."""


class ScopedGuide(Guide):
    def __init__(self, spider: QueueSpider[Any], prefix: str, url: str) -> None:
        self.scope = Scope.of(url)
        self._site = str(self.scope)
        super().__init__(spider, f"{prefix}:{self._site}", url)
        self.parameters = Parameters({})

    def open(self) -> None:
        self.scope = Scope(*self.recall("scope", (self.scope.site, self.scope.directory)))
        self.parameters = Parameters(self.recall("ignored", {}))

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

    def refusal(self, task: Task) -> Problem | None:
        if task.url not in self.scope:
            return Problem(Reason.OUT_OF_SCOPE)
        if task.kind != "browser" and names_no_text(task.url):
            return Problem(Reason.NOT_TEXT)
        return Problem(Reason.TOO_DEEP) if task.depth > self.spider.options.depth else None

    def obsolete(self, task: Task) -> Problem | None:
        """It was queued before one of its parameters was known to be needless."""
        key = self.key(task.url) if self.parameters.ignored and task.key == key_of(task.url) else task.key
        if key != task.key and self.workspace.records.number_of(key):
            return Problem(Reason.SAME_PAGE, self.address(task.url))
        return None
