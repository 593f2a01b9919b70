"""The link crawl that goes before the search crawl."""

import re

from msgspec import Struct

from dewdrop.crawl.result import FetchResult
from dewdrop.model import Coverage, Document, Gap, Page, Problem, Reason
from dewdrop.sources.forms.classifier import classify
from dewdrop.sources.forms.discovery import MAX_FORMS, Endpoint, FormDiscovery
from dewdrop.sources.forms.parsing import read_forms
from dewdrop.sources.forms.results.layouts import ResultsContext
from dewdrop.sources.forms.results.page import read_results
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.forms.terms import TermsReadingSource
from dewdrop.sources.links.scoped import SITES
from dewdrop.sources.links.source import START

_CITING = re.compile(r"cit(?:e|ation)\b|export|share|bookmark|e-?mail|marc", re.I)


class SiteSearches(Struct):
    searches: list[Endpoint] = []
    search_page: str = ""


class LinksAroundSearches(TermsReadingSource):
    """It makes no record of a results page that it comes across, unless forms are off."""

    def open(self) -> None:
        super().open()
        self._discovery, self._known = FormDiscovery(), self.keep(SiteSearches, SITES, f"{self._site} ")

    @property
    def _is_alone(self) -> bool:
        return bool(self.options.forms == "off" or self.context.name == "site")

    def coverage(self) -> Coverage:
        coverage, known = super().coverage(), self._known
        if self._is_alone and known.searches and not self.workspace.crawls.get(f"deepweb:{self._site}"):
            remedy = "Run `dewdrop crawl` or the deepweb spider, with --forms adaptive."
            coverage.gaps.append(
                Gap(
                    "form-not-searched",
                    len(known.searches),
                    known.search_page or self.url,
                    remedy,
                    "search forms were not searched",
                )
            )
        return coverage

    def _follow_links(self, result: FetchResult, page: Page, document: Document) -> None:
        super()._follow_links(result, page, document)
        texts = {link.url: link.text for link in document.links if "?" in link.url and link.text}
        for offer in result.offers:
            url = offer.request.url
            if not offer.problem and url in texts and _CITING.match(texts[url]) and is_side_link(url, texts[url], ()):
                offer.problem = Problem(Reason.WORTHLESS)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        known = self._known
        is_open = document.has_forms and len(known.searches) < MAX_FORMS
        if is_open and self._discovery.is_worth_reading(page, 1):
            forms = await self.context.work(read_forms, page)
            found = (Endpoint.of(form) for form in forms if classify(form).is_search)
            known.searches = list(dict.fromkeys([*known.searches, *found]))
            known.search_page = known.search_page or (page.url if known.searches else "")
            if known.searches and self.is_own(page.url):
                # A search may never list everything, so it is worth one request to try for a list that does.
                self._note_repository(self.scope.base_url(page.url) + "oai")
        await super().examine(result, page, document)
        endpoint = next((end for end in known.searches if end.made(page.url)), None)
        if result.items and result.request.label != START and endpoint and not self._is_alone:
            # Some catalogues show a single record at such an address.
            context = ResultsContext(action=page.url, box=min(endpoint.boxes, default=""))
            listing = await self.context.work(read_results, page, context)
            if listing.turn or (listing.total is not None and listing.total != 1):
                result.no_record(Reason.LISTING)
