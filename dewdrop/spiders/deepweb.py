"""The `deepweb` spider: the link crawl, then everything behind the site's search forms."""

from functools import partial

import msgspec

from dewdrop.extract.forms import read_forms
from dewdrop.model import Document, Page, Reason
from dewdrop.spiders.deepweb_guide import SearchGuide
from dewdrop.spiders.guide import Guide
from dewdrop.spiders.links import START, LinkGuide
from dewdrop.spiders.site import SiteSpider
from dewdrop.spiders.visit import Visit
from dewdrop.strategy.search.classifier import classify
from dewdrop.strategy.search.layouts import Context
from dewdrop.strategy.search.listing import read_listing
from dewdrop.strategy.search.survey import MAX_FORMS, Endpoint, Survey


class LinksAroundSearches(LinkGuide):
    """A link crawl that makes no record of a results page that it comes across."""

    def open(self) -> None:
        super().open()
        self._survey = Survey()
        self._endpoints = msgspec.convert(self.recall("searches", []), list[Endpoint])

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        if document.has_forms and len(self._endpoints) < MAX_FORMS and self._survey.is_worth_reading(page, 1):
            forms = await self.spider.work(read_forms, page)
            found = (Endpoint.of(form) for form in forms if classify(form).is_search)
            self._endpoints = list(dict.fromkeys([*self._endpoints, *found]))
            visit.writes.append(partial(self.remember, "searches", msgspec.to_builtins(self._endpoints)))
        await super().examine(visit, page, document)
        endpoint = next((end for end in self._endpoints if end.made(page.url)), None)
        if visit.finds and visit.task.kind != START and endpoint:
            # Some catalogues show a single record at such an address.
            context = Context(action=page.url, box=min(endpoint.boxes, default=""))
            listing = await self.spider.work(read_listing, page, context)
            if listing.turn or (listing.total is not None and listing.total != 1):
                visit.finds.clear()
                visit.no_record(Reason.LISTING)


class DeepWebSpider(SiteSpider):
    name = "deepweb"

    def plan(self) -> list[Guide]:
        guides = super().plan()
        if self.options.forms == "off":
            return guides
        links = [LinksAroundSearches(self, self.options.url or guide.url) for guide in guides]
        return [*links, *map(SearchGuide, links)]
