"""A workspace's pages, as a plan is learned from them and applied to them."""

import logging
from collections.abc import Iterator
from functools import cached_property, lru_cache

from dewdrop import urls
from dewdrop.errors import DewdropError
from dewdrop.extract.markup import as_markup
from dewdrop.extract.media import DESCRIBED_BY
from dewdrop.extract.strings import decode
from dewdrop.learn.samples import Sample
from dewdrop.model import FoundBy, Page
from dewdrop.plan.apply import Findings, apply
from dewdrop.plan.model import Plan, Template
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace

logger = logging.getLogger(__name__)

HTML = "text/html"
_SURVEYED = (FoundBy.LINK, FoundBy.SITEMAP, FoundBy.COPY, FoundBy.FORM, FoundBy.OAI)
"""Rows, harvested pages and linked data are items by the way they were found. A focused crawl keeps pages."""
_HOME_NAMES = ("", "index", "default", "home", "main", "welcome")


class SitePages:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        crawls = workspace.crawls.all()
        # dc.bot writes a record for every page, lists and all.
        self._whole = {crawl.name for crawl in crawls if crawl.spider == "dcbot"}
        self.starts = [
            crawl.url for crawl in crawls if crawl.name.startswith("site:") and crawl.name not in self._whole
        ]
        self.find = lru_cache(maxsize=50_000)(self._find)

    @cached_property
    def _known(self) -> dict[str, tuple[int, str]]:
        return self.workspace.records.by_key()

    @cached_property
    def _redirects(self) -> dict[str, str]:
        return {key: urls.key_of(target) for key, target in self.workspace.queue.redirects()}

    def _find(self, url: str) -> tuple[int, str] | None:
        """The number and media type of the record that an address ends at."""
        key = urls.key_of(url)
        return self._known.get(key) or self._known.get(self._redirects.get(key, ""))

    def number_of(self, url: str) -> int | None:
        return found[0] if (found := self.find(url)) else None

    def type_of(self, url: str) -> str:
        return found[1] if (found := self.find(url)) else ""

    def has_record(self, url: str) -> bool:
        return urls.key_of(url) in self._known

    def is_surveyed(self, stored: Stored) -> bool:
        return stored.source in _SURVEYED and stored.crawl not in self._whole

    def html(self) -> Iterator[Stored]:
        documents = self.workspace.records.documents()
        return (stored for stored in documents if stored.document.media_type == HTML and self.is_surveyed(stored))

    def is_start(self, stored: Stored) -> bool:
        if any(self.number_of(start) == stored.number for start in self.starts):
            return True
        folder, _, name = urls.split(stored.url).path.rpartition("/")
        tops = {"", *(urls.Scope.of(start).directory.rstrip("/") for start in self.starts)}
        return folder in tops and "?" not in stored.url and name.lower().partition(".")[0] in _HOME_NAMES

    def views(self, stored: Stored) -> list[str]:
        """The HTML that a record was read from, and any more that its controls showed."""
        document = stored.document
        if document.views:
            return document.views
        # Format 2 kept only what the server sent, and not what a browser made of it.
        was_rendered = document.needs_script and not document.problem
        body = None if was_rendered else self.workspace.pages.body(stored.body)
        if body is None:
            return [as_markup(document)]
        return [decode(Page(stored.url, body, f"{HTML}; charset={document.encoding}"))[0]]

    def get(self, number: int) -> Stored | None:
        return self.workspace.records.document(number)

    def samples(self, stored: Stored) -> list[Sample]:
        """One for each of a page's views."""
        document = stored.document
        played = [media.url for media in document.media if media.tag in ("audio", "video", "tiles")]
        played += [media.url for media in document.media if media.tag == "viewer"][:1]
        played = played or [media.url for media in document.media if media.tag == "player" and media.place]
        played += [link.url for link in document.links if link.rel == DESCRIBED_BY]
        return [Sample(stored.url, view, document.title, document.metadata, played) for view in self.views(stored)]

    def sample(self, number: int) -> Sample:
        stored = self.get(number)
        assert stored
        return self.samples(stored)[0]

    def read(self, plan: Plan, template: Template | None, stored: Stored) -> Findings | None:
        """None if it fails, so that one bad page costs no other its reading."""
        try:
            return apply(plan, template, stored.url, self.views(stored) if template else [], stored.document.configs)
        except DewdropError:
            raise
        except Exception:
            logger.warning("%s could not be read through the plan.", stored.url)
            logger.debug("The cause:", exc_info=True)
            return None
