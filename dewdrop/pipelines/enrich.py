"""Starts the language analysis of each record while the crawl waits on politeness."""

from typing import TYPE_CHECKING

from dewdrop.downloads.component import Component
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.spiders.visit import Visit

if TYPE_CHECKING:
    from dewdrop.stages.enrich import Enricher


class EnrichPipeline(Component):
    _enricher: "Enricher | None" = None

    def open_spider(self) -> None:
        if self.spider.publish and self.spider.analyses:
            from dewdrop.stages.enrich import Enricher

            try:
                self._enricher = Enricher(self.spider.workspace, self.spider.options.part(AnalysisOptions))
            except Exception as error:
                self.spider.abort(error)

    def process_item(self, visit: Visit) -> Visit:
        if self._enricher and not self.spider.error:
            try:
                for number, document in visit.fresh:
                    self._enricher.offer(number, document)
            except Exception as error:
                self.spider.abort(error)
        return visit

    def close_spider(self) -> None:
        if self._enricher:
            self._enricher.close()
