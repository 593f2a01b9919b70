"""Reads a listing and a few of its pages, to propose a target's settings."""

from typing import Any

from dewdrop.crawl.changes import SetState
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.outcomes import Refused, status_problem
from dewdrop.crawl.result import FetchResult
from dewdrop.escaping import counted
from dewdrop.extract.reader import read
from dewdrop.model import Document, Link, Page, QueuedRequest
from dewdrop.options.targets import Target
from dewdrop.sources.listings import suggestion
from dewdrop.sources.listings.listing import Listing
from dewdrop.sources.listings.sharing import TimeShare
from dewdrop.sources.listings.source import ListingSource
from dewdrop.sources.listings.suggestion import FetchedPage
from dewdrop.store.targets import SUGGESTION, StoredTarget

MAX_DEPTH = 4


class SuggestionSource(ListingSource):
    suggests, needs_records = True, False

    def __init__(self, context: CrawlContext, stored: StoredTarget, share: TimeShare) -> None:
        super().__init__(context, stored, share)
        self._given = self.target
        self.target = Target(name=self._given.name, url=self._given.url)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        if self.is_nofollow(document):
            self.failure = f"{page.url} asks crawlers not to follow its links. If it is yours, add --ignore-robots."
            return
        settings: dict[str, Any] = {}
        notes, level = [], [FetchedPage(page, document)]
        for depth in range(1, MAX_DEPTH + 1):
            listings = [(sample.page.url, Listing(sample.page.url, sample.document, self.target)) for sample in level]
            entries = [self._entries_of(listing) for _, listing in listings]
            for (url, listing), links in zip(listings, entries, strict=True):
                found = suggestion.paging_settings(url, listing, links)
                settings |= found | {"paging": sorted({*settings.get("paging", []), *found.get("paging", [])})}
            samples = await self._fetch(suggestion.sampled([link for links in entries for link in links]))
            if not samples:
                break
            notes.append(
                f"{listings[0][0]} lists {counted(len(entries[0]), 'page')}; {len(samples)} like them were read."
            )
            settings["final_depth"], level = depth, samples
            if not await self.context.work(suggestion.are_listings, samples):
                break
        if not notes:
            self.failure = f"{page.url} does not look like a listing: none of its links led to a page of its site."
            return
        if len(level) > 1:
            settings |= await self.context.work(suggestion.box_settings, level)
        if not settings.get("paging"):
            notes.append("No link to more of the listing was found.")
        if not settings.get("box"):
            notes.append("No box was common to the final pages, so each whole page or file would be a record.")
        own = self._given.model_dump(include={"institution", "content_type", "every", "index_only"})
        chosen = {name: value for name, value in ({"url": self.url} | own | settings).items() if value}
        result.changes.append(SetState(*SUGGESTION, {"settings": chosen, "notes": notes}))

    def _entries_of(self, listing: Listing) -> list[Link]:
        pattern = listing.main_pattern()
        return listing.entries(pattern) if pattern else []

    async def _fetch(self, links: list[Link]) -> list[FetchedPage]:
        samples = []
        for link in links:
            try:
                page = await self.download(QueuedRequest(url=link.url))
            except Refused:
                continue
            if not status_problem(page.status):
                samples.append(FetchedPage(page, await self.context.work(read, page)))
        return samples

    def close(self) -> None:
        """Nothing was harvested, so there is no status to give."""
