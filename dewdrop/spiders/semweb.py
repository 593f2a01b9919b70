"""The `semweb` spider: Slug's crawl of the semantic web."""

import logging
from collections.abc import Iterator
from typing import Any

from scrapy.http import Response

from dewdrop.errors import DewdropError
from dewdrop.model import Reason
from dewdrop.options.semweb import SemwebOptions
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.semweb_guide import NAME, SemwebGuide
from dewdrop.spiders.visit import Visit
from dewdrop.stages.job import RunningJob
from dewdrop.stages.mirror import update_mirror
from dewdrop.stages.slug_setup import save_memory, set_up
from dewdrop.stages.sparql_index import Index
from dewdrop.stages.summary import counted
from dewdrop.store.graphs import Graphs

logger = logging.getLogger(__name__)

ACCEPT = (
    "text/turtle, application/rdf+xml, application/n-triples;q=0.9, application/ld+json;q=0.9, "
    "application/n-quads;q=0.8, application/trig;q=0.8, text/n3;q=0.6, "
    "text/html;q=0.4, application/xhtml+xml;q=0.4, */*;q=0.1"
)


class SemwebSpider(QueueSpider[SemwebOptions]):
    name = NAME
    options_type = SemwebOptions
    analyses = False
    custom_settings = {"DEFAULT_REQUEST_HEADERS": {"Accept": ACCEPT}}  # noqa: RUF012

    def __init__(self, options: SemwebOptions, job: RunningJob, publish: bool) -> None:
        self._setup = set_up(job.workspace, options)
        super().__init__(self._setup.options, job, publish)

    def plan(self) -> list[Guide]:
        self._guide = SemwebGuide(self, self._setup)
        earlier = self.workspace.crawls.get(NAME)
        if earlier and earlier.finished and not self.options.refresh and self._guide.has_read_any():
            logger.info("Sources that have been read are not fetched again. Add -freshen to look for changes.")
        return [self._guide]

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Visit]:
        for visit in super().parse(response):
            if visit.unchanged:
                self._guide.not_modified(visit)
            yield visit

    def conclude(self) -> None:
        """What is derived from the database follows it, even after a crawl that failed."""
        profile, guide = self._setup.profile, self._guide
        if profile.mirror:
            update_mirror(self.workspace, profile.mirror)
        if profile.memory_file:
            save_memory(self.workspace, profile.memory_file)
        if guide.failure or not guide.has_read_any():
            raise DewdropError(guide.failure or self._why_nothing())
        if sizes := [version.size for version in Graphs(self.workspace.db).versions().values()]:
            self.job.progress("Indexing triples", 0, None)
            Index(self.workspace).prepare()
            triples, sources = counted(sum(sizes), "triple"), counted(len(sizes), "source")
            logger.info("The workspace holds %s from %s.", triples, sources)

    def _why_nothing(self) -> str:
        for task, _, problem in self.workspace.queue.entries(NAME):
            if problem and problem.reason not in (Reason.REDIRECTED, Reason.LISTING):
                return f"No RDF was read. {task.url}: {problem}."
        return "No RDF was read."
