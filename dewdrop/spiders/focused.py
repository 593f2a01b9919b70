"""The `focused` spider: the pages on a topic first, and only those as records."""

import logging

from dewdrop.errors import DewdropError
from dewdrop.options.focus import FocusOptions
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.focused_crawl import FocusGuide
from dewdrop.spiders.guide import Guide
from dewdrop.stages.rescore import install_models, rescore
from dewdrop.store.scores import CRAWL, Scores

logger = logging.getLogger(__name__)


class FocusedSpider(QueueSpider[FocusOptions]):
    name = "focused"
    options_type = FocusOptions

    def plan(self) -> list[Guide]:
        scores = Scores(self.workspace)
        earlier = scores.specification()
        specification = self.options.specification(earlier)
        install_models(specification, self.job.progress)
        if earlier and earlier.topic() != specification.topic():
            logger.info("The topic has changed, so the pages already fetched are scored again.")
            rescore(self.workspace, specification, self.workers, self.job.progress)
        elif earlier == specification and not self.options.refresh and self._is_finished():
            logger.info("This topic has been crawled before. Add --refresh to look for changes.")
        scores.specify(specification)
        self._guide = FocusGuide(self, specification)
        return [self._guide]

    def _is_finished(self) -> bool:
        return bool((crawl := self.workspace.crawls.get(CRAWL)) and crawl.finished)

    def conclude(self) -> None:
        problems = self._guide.seed_problems
        if len(problems) >= len(self._guide.start_urls()):
            raise DewdropError("\n".join(problems[:10]))
        for problem in problems:
            logger.warning("%s", problem)
        best = max((score for _, score in Scores(self.workspace).page_scores()), default=None)
        if best is not None and not self._guide.failure and not self.workspace.catalogue.count():
            raise DewdropError(
                f"No page became a record. The best scored {best:.2f}, and --min-score is "
                f"{self._guide.specification.min_score:g}. Try other keywords or seeds, or more pages."
            )
        super().conclude()
