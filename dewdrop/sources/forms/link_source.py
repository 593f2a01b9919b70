"""The link crawl that goes before the search crawl."""

import re
from collections import Counter

from msgspec import Struct

from dewdrop.crawl.result import FetchResult
from dewdrop.extract.paging import is_page_number, may_lead_onward, paging_keyword
from dewdrop.model import Coverage, Document, Gap, Page, Problem, Reason
from dewdrop.sources.forms.classifier import classify
from dewdrop.sources.forms.discovery import MAX_FORMS, Endpoint, FormDiscovery
from dewdrop.sources.forms.parsing import read_forms
from dewdrop.sources.forms.results.layouts import ResultsContext
from dewdrop.sources.forms.results.page import read_results
from dewdrop.sources.forms.results.totals import stated_total
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.forms.terms import TermsReadingSource
from dewdrop.sources.links.scoped import SITES
from dewdrop.sources.links.source import START
from dewdrop.urls import parameters

LIST_LINKS, MAX_COUNT_LINE, EDGE_BLOCKS = 5, 60, 40
TABLE_COLUMNS, MAX_TABLES = 3, 100
_CITING = re.compile(r"cit(?:e|ation)\b|export|share|bookmark|e-?mail|marc", re.I)
_FIGURE = re.compile(r"\d\d")


def _total(document: Document) -> int | None:
    edges = document.blocks[:EDGE_BLOCKS] + document.blocks[-EDGE_BLOCKS:]
    lines = [b.text for b in edges if len(b.text) <= MAX_COUNT_LINE and b.tag != "pre" and not b.linked and not b.row]
    return stated_total(" | ".join(filter(_FIGURE.search, lines)))


def _opens_long_table(url: str, document: Document) -> bool:
    """Whether it is the first page of a table whose rows lead nowhere, and so are the records."""
    cells = Counter(block.row for block in document.blocks if block.tag == "td")
    linked = {block.row for block in document.blocks if block.linked}
    rows = sum(count >= TABLE_COLUMNS and row not in linked for row, count in cells.items())
    if (
        rows < LIST_LINKS
        or 2 * rows < len(cells)
        or any(is_page_number(*pair) and int(pair[1]) > 1 for pair in parameters(url))
    ):
        return False
    is_paged = any(may_lead_onward(link) and "=" in paging_keyword(url, link) for link in document.links)
    return is_paged or (document.needs_script and (_total(document) or 0) > rows)


class SiteSearches(Struct):
    searches: list[Endpoint] = []
    search_page: str = ""
    tables: list[str] = []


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
            remedy = "Run `dewdrop crawl` or the deepweb spider, with --forms not set to off."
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
            if known.searches:
                # A search may never list everything, so it is worth one request to try for a list that does.
                self._note_repository(self.scope.base_url(page.url) + "oai")
        await super().examine(result, page, document)
        endpoint = next((end for end in known.searches if end.made(page.url)), None)
        is_new = len(known.tables) < MAX_TABLES and page.url not in known.tables
        if result.items and is_new and not endpoint and _opens_long_table(page.url, document):
            known.tables = [*known.tables, page.url]
        if result.items and result.request.label != START and endpoint and not self._is_alone:
            # Some catalogues show a single record at such an address.
            context = ResultsContext(action=page.url, box=min(endpoint.boxes, default=""))
            listing = await self.context.work(read_results, page, context)
            if listing.turn or (listing.total is not None and listing.total != 1):
                result.no_record(Reason.LISTING)
