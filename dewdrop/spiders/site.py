"""The `site` spider: everything that links and sitemaps lead to."""

import logging

from dewdrop.errors import UsageError
from dewdrop.options.spider import SiteOptions
from dewdrop.spiders.base import QueueSpider
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.links import LinkGuide

logger = logging.getLogger(__name__)


class SiteSpider(QueueSpider[SiteOptions]):
    name = "site"
    options_type = SiteOptions

    def plan(self) -> list[Guide]:
        earlier = {crawl.name: crawl for crawl in self.workspace.crawls.all() if crawl.name.startswith("site:")}
        urls = [self.options.url] if self.options.url else [crawl.url for crawl in earlier.values()]
        if not urls:
            raise UsageError("Give the address of a site to crawl.")
        guides = [LinkGuide(self, url) for url in urls]
        for guide in guides:
            if guide.name not in earlier and self.workspace.catalogue.count():
                logger.warning("%s holds other records already. They stay, and these join them.", self.workspace.folder)
            elif guide.name in earlier and earlier[guide.name].finished and not self.options.refresh:
                logger.info("The links of %s have been followed before. Add --refresh to look for changes.", guide.url)
        return list(guides)
