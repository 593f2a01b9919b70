"""A live page's controls and entries, as controls.js sees them."""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Self

from msgspec import Struct, convert, json

from dewdrop.extract.html import decode
from dewdrop.model import Page
from dewdrop.urls import resolve, route_of

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Tab

_LIBRARY = files(__package__).joinpath("controls.js").read_text(encoding="utf-8")


class LiveControl(Struct, frozen=True):
    """Something that a visitor can press, choose, hover over, scroll or work with a key."""

    id: str
    """It stays the same when the page is drawn again."""
    kind: str
    """What controls share that one piece of code has drawn."""
    label: str
    action: str
    select: str
    """XPath of its kind."""
    role: str
    button: str
    """The label of the button that is pressed after a choice, if the choice alone does nothing."""
    peers: int
    """How many of its kind the page shows."""
    beside: int
    """The length of the longest list that stands next to it."""
    is_number: bool
    is_entry: bool
    """Its label is one of many titles, and so no command."""
    is_in_row: bool
    has_link: bool
    """Its entry has a page of its own, so a tooltip or preview of it is no new entry."""
    is_guess: bool
    """Only an ancestor listens."""
    is_taught: bool = False


class Shown(Struct, dict=True):
    texts: dict[str, str] = {}
    """Each with the tags of its element and that one's parent."""
    pictures: list[str] = []
    links: dict[str, str] = {}
    """Each with its text."""
    controls: list[LiveControl] = []
    addresses: list[str] = []
    """Where scripts have sent the tab since the last act."""

    @cached_property
    def entries(self) -> frozenset[str]:
        return frozenset((*self.texts, *self.pictures, *self.links))


class Outcome(Struct):
    addresses: list[str]
    forms: list[tuple[str, str]]
    """The address and fields of each hidden form that a script would have posted."""
    stirred: bool
    """The page changed, or began a request or a timer."""
    moved: bool
    """A virtual list has more screens."""


def address_of(found: str) -> str:
    """Empty if it is no web address."""
    url = resolve("", found)
    return url + route_of(found) if url else ""


class Controls:
    """Those of one tab, which stays on its page from now on."""

    def __init__(self, tab: "Tab", sent: Shown) -> None:
        self.tab, self.sent = tab, sent
        """The entries that the page has without its scripts."""

    @classmethod
    async def of(cls, tab: "Tab", page: Page, taught: Sequence[str]) -> Self:
        return cls(tab, json.decode(await tab.live.evaluate(_LIBRARY, [decode(page)[0], list(taught)]), type=Shown))

    async def look(self) -> Shown:
        # Playwright's own encoding of a large result is many times slower.
        return json.decode(await self.tab.live.evaluate("JSON.stringify(dewdropControls.look())"), type=Shown)

    async def act(self, controls: list[LiveControl], only_for_address: bool, may_press_button: bool) -> list[Outcome]:
        """Act on each of these, which the last look showed, until one stirs the page."""
        arguments = [[control.id for control in controls], only_for_address, may_press_button]
        return convert(await self.tab.live.evaluate("all => dewdropControls.act(...all)", arguments), list[Outcome])

    async def forget(self) -> None:
        """Undo what the acts have stored in the browser."""
        await self.tab.live.evaluate("dewdropControls.forget()")
