"""Tells when a site's lists have stopped giving anything new.

The same entries in every order, and under every pair of tags, have no practical end. But one such list may be the only
way to some items, as when the plain one is capped, so lists are judged by what they add.
"""

from collections.abc import Iterable

from dewdrop import urls
from dewdrop.crawl.live_plan import LivePlan
from dewdrop.crawl.seen import Seen
from dewdrop.model import Document, Link

# How many lists of one section may add nothing, in a row, before the rest are left. It is one for each item held.
LEAST_PATIENCE, MOST_PATIENCE = 40, 1000
PATIENCE_WITH_TOTAL = 10  # When the site's own count has been met.
NEW_ENTRY = 100  # So many new characters, about one entry's, show that a list adds something.
NEW_CAPTION = 40  # A list may add this many, as in "Sorted by date", and still have nothing of its own.


def section_of(url: str) -> str:
    folder, slash, _ = urls.split(url).path.lstrip("/").partition("/")
    return folder if slash else ""


class SpentLists:
    """`idle` counts, for each section of the site, the lists in a row that added nothing."""

    def __init__(self, live: LivePlan, idle: dict[str, int]) -> None:
        self._live, self._idle = live, idle
        self._said = Seen()

    def remember(self, document: Document) -> int:
        """Returns the length of the passages that no earlier list had."""
        texts = {block.text for block in document.blocks if 2 * block.linked < len(block.text)}
        # A facet's count stands outside its link, and differs in every list.
        new = [text for text in texts if text not in self._said]
        for text in new:
            self._said.add(text)
        return sum(len(text) for text in new if sum(map(str.isalpha, text)) > 2)

    def is_list(self, url: str, parent: str = "") -> bool:
        """Whether an address can only be a list's. `parent` is a list that links to it."""
        # Another view of a list keeps its path, and adds a parameter or changes one. An item's address drops the rest.
        ours, theirs = ({name for name, _ in urls.parameters(address)} for address in (parent, url))
        is_view = bool(parent) and urls.split(url).path == urls.split(parent).path and len(theirs) >= max(1, len(ours))
        return self._live.expects_list(url) or (
            is_view and (len(theirs) > 1 or theirs == ours) and not self._live.expects_item(url)
        )

    def judge(self, url: str, document: Document, new_links: Iterable[Link]) -> tuple[bool, bool]:
        """Whether a list adds anything, and whether it has words of its own."""
        length, section = self.remember(document), section_of(url)
        # A link with old words to a new address, such as "Export", is part of the template.
        leads = [link for link in new_links if not self.is_list(link.url, url)]
        adds = length >= NEW_ENTRY or any(
            f"link {link.text}" not in self._said or self._live.expects_item(link.url) for link in leads
        )
        for link in leads:
            self._said.add(f"link {link.text}")
        self._idle[section] = 0 if adds else self._idle.get(section, 0) + 1
        return adds, length > NEW_CAPTION

    def are_spent(self, url: str) -> bool:
        if (idle := self._idle.get(section_of(url), 0)) < PATIENCE_WITH_TOTAL:
            return False
        return self._live.is_total_met() or idle >= min(max(LEAST_PATIENCE, self._live.items()), MOST_PATIENCE)
