"""The `deepweb` spider: the link crawl, then everything behind the site's search forms."""

from dewdrop.model import Document, Page, Reason
from dewdrop.spiders.deepweb_guide import SearchGuide
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.links import LinkGuide
from dewdrop.spiders.site import SiteSpider


class DeepWebSpider(SiteSpider):
    name = "deepweb"

    def plan(self) -> list[Guide]:
        guides = super().plan()
        searches = [SearchGuide(guide) for guide in guides if isinstance(guide, LinkGuide)]
        return guides if self.options.forms == "off" else [*guides, *searches]
