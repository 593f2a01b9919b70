"""The `harvest` spider: focused web-harvesting, as the Indonesian Scientific Index does it."""

import logging

from dewdrop.errors import DewdropError
from dewdrop.options.harvest import HarvestOptions
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.harvest_suggest import SuggestGuide
from dewdrop.spiders.harvest_target import TargetGuide
from dewdrop.stages.targets import choose
from dewdrop.store.targets import CRAWL_PREFIX, SUGGESTION, Status, Targets

logger = logging.getLogger(__name__)


class HarvestSpider(QueueSpider[HarvestOptions]):
    name = "harvest"
    options_type = HarvestOptions
    side_by_side = 4
    shares_workspace = True

    def plan(self) -> list[Guide]:
        targets, crawls = Targets(self.workspace), self.workspace.crawls
        with self.workspace.transaction():
            chosen = choose(self.options, targets)
            for stored in chosen:
                name = CRAWL_PREFIX + stored.target.name
                if not self.workspace.locks.claim(name):
                    continue
                crawl = crawls.get(name)
                # A refresh that was cut off is resumed, not begun again.
                if crawl and (stored.status != Status.UNFINISHED or (self.options.refresh and crawl.ended)):
                    crawls.next_round(crawl)
                targets.begin(stored.target.name)
        if not chosen:
            logger.info("No target is due.")
        self._suggesting = self.workspace.notes.get(*SUGGESTION) is not None
        return [(SuggestGuide if self._suggesting else TargetGuide)(self, stored) for stored in chosen]

    def conclude(self) -> None:
        guides = [guide for guide in self.frontiers if isinstance(guide, TargetGuide)]
        troubled = [guide for guide in guides if guide.failure or guide.status in (Status.BROKEN, Status.FAILED)]
        if troubled and len(troubled) == len(guides):
            raise DewdropError("\n".join(guide.failure or guide.crawl.message for guide in troubled))
        if not self._suggesting and not self.workspace.catalogue.count():
            super().conclude()
