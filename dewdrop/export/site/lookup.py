"""All that a record's page knows of other records."""

from typing import NamedTuple

from dewdrop.escaping import one_line, web_address
from dewdrop.export.redaction import Redactor
from dewdrop.export.site.addresses import HOME, OldAddresses, page_of
from dewdrop.export.site.series import Arrangement
from dewdrop.model import Container
from dewdrop.store.outline import outline
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of, site_of


class Whereabouts(NamedTuple):
    trail: list[tuple[str, str]]
    """The title and page of each series that holds it."""
    previous: str
    next: str
    contents: str
    """The page of its members, if it is a series itself."""


class Lookup:
    """A page depends on the rest of the collection only through `has_page`, `link` and `surroundings`."""

    def __init__(self, workspace: Workspace, redactor: Redactor) -> None:
        self._redactor, found = redactor, outline(workspace.db)
        self.language = found.language
        self.arrangement = Arrangement(found.within, self._title)
        self.old = OldAddresses(workspace, {key: series.page for key, series in self.arrangement.all.items()})
        starts = [crawl.url for crawl in workspace.crawls.all()]
        self._old_sites, self._starts = set(map(site_of, starts)), set(map(key_of, starts))

    def _title(self, container: Container) -> str:
        return one_line(self._redactor.title(container.title, container.url))

    def has_page(self, number: int) -> bool:
        return number in self.old.numbers

    def link(self, url: str) -> str:
        """From the top of the site. A link to the old site leads to the new page, or is dropped. Others stay."""
        if page := self.old.new_page(url):
            return page
        return HOME if key_of(url) in self._starts else "" if site_of(url) in self._old_sites else web_address(url)

    def surroundings(self, number: int, url: str) -> Whereabouts:
        holder, own = self.arrangement.holder.get(number), self.arrangement.all.get(key_of(url))
        holder = holder or (own and own.parent)
        before, after = (page_of(one) if one else "" for one in self.arrangement.neighbours.get(number, (0, 0)))
        return Whereabouts(holder.trail if holder else [], before, after, own.page if own else "")
