"""What a page's controls have brought: links, and the states of the page that show new entries."""

from collections import Counter
from collections.abc import Callable, Iterable

from dewdrop.crawl.controls import LiveControl, Shown, address_of
from dewdrop.crawl.harm import is_harmful_address, is_harmful_label
from dewdrop.crawl.visit import Visit
from dewdrop.extract.scripts import NO_DIGITS
from dewdrop.model import Link

NEW_ROWS = 3  # Fewer new texts in like elements are a caption or a message.
PASSAGE = 80  # Characters. A new text so long is content, even alone.
MAX_WORDLESS = 36  # Presses that bring links but no words: three years of a calendar.
MAX_VIEWS_LENGTH = 30_000_000  # Characters of HTML for one page: 600 screens of 50 kB.


class ControlFindings:
    def __init__(self, visit: Visit, is_wanted: Callable[[str], bool], seen: set[str]) -> None:
        self.links: dict[str, Link] = {}
        self.views: list[str] = []
        """The first is the page as it has grown."""
        self.controls: list[dict[str, str]] = []
        """Those that paid."""
        self.states: list[str] = []
        """The addresses that the page gave itself while its controls brought entries."""
        self.paid_acts = 0
        self.limit = ""
        """Why there may be more."""
        self.seen = seen
        self._visit, self._is_wanted = visit, is_wanted
        self._wordings: set[str] = set()
        self._wordless: Counter[str] = Counter()
        self._last_view: frozenset[str] = frozenset()
        self._last_buttons: set[str] = set()

    async def begin(self, shown: Shown) -> None:
        self.seen |= self._visit.sent.entries
        self._remember(shown)
        self.views = [await self._visit.html()]
        self._note_view(shown)

    def _remember(self, shown: Shown) -> None:
        self._wordings.update(text.translate(NO_DIGITS) for text in shown.texts.keys() - self._last_view)
        for found in shown.links.keys() - self._last_view:
            if url := address_of(found):
                self.links.setdefault(url, Link(url, shown.links[found]))
        self.seen |= shown.entries

    def follow(self, control: LiveControl, addresses: Iterable[str]) -> bool:
        """Keep the addresses that a control went to, and say whether any is a new one on the site."""
        new = [url for url in map(address_of, addresses) if url and url not in self.links]
        page = self._visit.page.url
        if new and (is_harmful_label(control) or any(is_harmful_address(url, control, page) for url in new)):
            self._visit.stopped.add(control)
            return False
        self.links |= {url: Link(url, control.label) for url in new}
        return self._note(control, any(url != page and self._is_wanted(url) for url in new))

    def add_link(self, url: str) -> None:
        self.links[url] = Link(url)

    def note_states(self, addresses: Iterable[str]) -> None:
        self.states += map(address_of, addresses)

    async def take(self, control: LiveControl, shown: Shown, is_trusted: bool) -> bool:
        """Keep what the page shows after an act, and say whether that holds new entries.

        Less will do from a control for each entry, or from one whose kind has paid and may be on its last page.
        """
        texts = {text: place for text, place in shown.texts.items() if text not in self.seen}
        links = [url for link in shown.links.keys() - self.seen if (url := address_of(link))]
        rows = max([*Counter(texts.values()).values(), len(set(shown.pictures) - self.seen)])
        # A count or a page's number changes only in its digits.
        wordings = {text.translate(NO_DIGITS) for text in texts}
        says_more = len(texts) > 1 or not self._wordings.issuperset(wordings)
        has_text = (
            rows >= NEW_ROWS
            or (says_more and (is_trusted or control.peers >= NEW_ROWS))
            or (bool(texts) and (control.is_entry or control.is_in_row))
            or any(len(text) >= PASSAGE for text in texts)
        )
        is_preview = control.has_link or (control.action == "hover" and rows < NEW_ROWS)
        paid = any(map(self._is_wanted, links)) or (has_text and not is_preview)
        is_calendar = len(texts) <= 1 < len(links) and self.seen.issuperset(shown.pictures)
        is_map = not any(map(self._is_wanted, links)) and self._wordings.issuperset(wordings) and rows < NEW_ROWS
        if paid and (is_calendar or is_map):
            self._wordless[control.id] += 1
            if self._wordless[control.id] > MAX_WORDLESS and control.action != "scroll":
                self._visit.doubt("a control that went on without end, as a calendar or a map does, was left")
                return False
        self._remember(shown)
        if paid:
            await self._keep_view(shown)
        return self._note(control, paid)

    async def _keep_view(self, shown: Shown) -> None:
        html, lost = await self._visit.html(), self._last_view - shown.entries
        # A list that has grown may have lost its button, and changed its count.
        wordings = {text.translate(NO_DIGITS) for text in shown.texts}
        lost -= self._last_buttons
        has_grown = len(lost) <= 1 and all(entry.translate(NO_DIGITS) in wordings for entry in lost)
        if has_grown and len(shown.entries) > len(self._last_view):
            self.views[-1] = html
        elif sum(map(len, self.views)) + len(html) <= MAX_VIEWS_LENGTH:
            self.views.append(html)
        else:
            self._visit.doubt("a page's controls showed more than can be kept, so only the links were")
            return
        self._note_view(shown)

    def _note_view(self, shown: Shown) -> None:
        self._last_view = shown.entries
        self._last_buttons = {control.label for control in shown.controls if control.peers == 1}

    def _note(self, control: LiveControl, paid: bool) -> bool:
        described = {"select": control.select, "action": control.action}
        self.paid_acts += paid
        if paid and described not in self.controls:
            self.controls.append(described)
        return paid
