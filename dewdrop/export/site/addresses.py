"""Where each thing stands in the static site, and where each old address should lead."""

from collections.abc import Iterator, Mapping

from dewdrop.export.copying import name_for
from dewdrop.model import Reason
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

HOME, ALL_ITEMS = "index.html", "browse/items.html"


def page_of(number: int) -> str:
    return f"record/{number}.html"


def file_of(url: str, path: str, checksum: str) -> str:
    return f"media/{checksum[:2]}/{name_for(checksum[2:12], url, path)}"


def new_home(workspace: Workspace) -> str:
    """The site's own address, if the user has given one. The default is the old server's, which will be gone."""
    return workspace.base_url if workspace.state.get(WORKSPACE, "base_url_is_chosen") else ""


class OldAddresses:
    def __init__(self, workspace: Workspace, series: Mapping[str, str]) -> None:
        """`series` gives the page of each series, by the key of its old list."""
        self._workspace, self._queries, self._series = workspace, ExportQueries(workspace.db), series
        self.numbers = self._queries.page_numbers()
        self._pages: dict[int, int] = {}
        """By the start of an address's key, which takes less room than the whole. 0 stands for a list."""
        for url, number, is_list in self._queries.addresses():
            if is_list or number in self.numbers:
                self._pages[self._short(url)] = 0 if is_list else number
        for url, target in workspace.queue.redirected_addresses():
            if self._short(target) in self._pages:
                self._pages.setdefault(self._short(url), self._pages[self._short(target)])

    @staticmethod
    def _short(url: str) -> int:
        return int(key_of(url)[:15], 16)

    def record_page(self, url: str) -> str:
        """Empty unless the address is a published record's."""
        return page_of(number) if url and (number := self._pages.get(self._short(url))) else ""

    def new_page(self, url: str) -> str:
        """Of a record, a series or another list."""
        other = self._series.get(key_of(url), ALL_ITEMS if self._short(url) in self._pages else "")
        return self.record_page(url) or other

    def all(self) -> Iterator[tuple[str, str]]:
        """Each old address with its new page."""
        workspace = self._workspace
        for url in (address.url for address in self._queries.addresses()):
            if page := self.new_page(url):
                yield url, page
        for url, _ in workspace.queue.redirected_addresses():
            if page := self.record_page(url):
                yield url, page
        for request, _, problem in workspace.queue.entries(reasons=(Reason.COPY, Reason.LISTING)):
            is_copy = problem and problem.reason == Reason.COPY
            if request.method == "GET" and request.label == "page":
                yield (
                    request.url,
                    (is_copy and self.record_page(request.parent)) or self._series.get(key_of(request.url), ALL_ITEMS),
                )
