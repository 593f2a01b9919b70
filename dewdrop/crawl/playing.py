"""Starts a page's players and turns its viewers' pages in the browser, and says what they loaded."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from time import monotonic

from dewdrop.crawl.controls import LiveControl, Shown
from dewdrop.crawl.harm import is_harmful_label
from dewdrop.crawl.visit import QUIET_SECONDS, Visit
from dewdrop.extract.media import named_type, played_tag
from dewdrop.extract.players import MAX_NAMED, is_grid, numbered_run
from dewdrop.extract.tiles import descriptor_of, is_descriptor
from dewdrop.model import Document, Media
from dewdrop.urls import resolve, site_of

IDLE_OF_KIND, MAX_IDLE = 4, 24  # Presses that load nothing: a row of First, Back, Next and Last, and six such rows.
IDLE_TURNS = 3  # A viewer that loads pages ahead asks for nothing on some turns.
MAX_AT_ONCE = 12  # A press that loads more pictures has shown a list, and has not turned a page.
ALLOWANCE, FOR_EACH_FILE = 10, 0.5
"""Seconds of the browser's own work on a page, and more for each file that it finds."""


def _in_grids(asked: Mapping[str, str]) -> set[str]:
    """The squares of a street map, or of a picture whose tiles are laid out in a way that is not known."""
    shapes: dict[str, list[str]] = defaultdict(list)
    for url in (url for url, kind in asked.items() if kind == "image" and not descriptor_of(url)):
        shapes[re.sub(r"\d+", "", url)].append(url)
    return {url for like in shapes.values() if is_grid(like) for url in like}


def loaded_media(asked: Mapping[str, str], turned: Collection[str] = (), shown: Collection[str] = ()) -> list[Media]:
    """`asked` is as `Tab.asked` has it. Pictures that are not `shown` by the markup are a viewer's pages if a control
    has `turned` to them, or if they are numbered from the start."""
    found: dict[str, Media] = {}
    folders: dict[str, list[str]] = defaultdict(list)
    squares = _in_grids(asked)
    for url, kind in asked.items():
        if kind == "tiles" or is_descriptor(url):
            found[url] = Media(url, "tiles")
        elif descriptor := descriptor_of(url):
            # Deep Zoom's descriptor may end in .xml, and any may have a query.
            if not any(other.startswith(descriptor.rpartition(".")[0] + ".") for other in found):
                found[descriptor] = Media(descriptor, "tiles")
        elif kind in ("audio", "video", "track", "poster") or played_tag(url):
            found[url] = Media(url, played_tag(url) or kind)
        elif kind == "image" and url not in squares and named_type(url) != "image/svg+xml":
            folders[url.partition("?")[0].rpartition("/")[0]].append(url)
    for pages in folders.values():
        by_number = sorted(pages, key=lambda url: (len(url), url))
        run, new = numbered_run(by_number), [url for url in pages if url not in shown]
        if len(pages) > 1 and any(url in turned or (run and run[0] <= 1) for url in new):
            found |= {url: Media(url, "viewer") for url in (by_number if run else pages)}
    return list(found.values())


def _pictures_of(document: Document) -> set[str]:
    return {url for media in document.media if media.tag == "img" for url in (media.url, media.largest)}


def shows_media(asked: Mapping[str, str], at_first: set[str], plain: Document) -> bool:
    """Whether a page's scripts have asked for what a player or viewer would. `at_first` came before any act."""
    shown = _pictures_of(plain)
    return bool(loaded_media(asked, asked.keys() - at_first, shown) or _in_grids(asked) - shown)


class Playing:
    def __init__(self, visit: Visit, document: Document) -> None:
        self._visit, self._shown = visit, Shown()
        self._pictures = _pictures_of(document)
        self._asked: dict[str, str] = {}
        self._turned: set[str] = set()
        self.is_cut_short = False

    @property
    def has_unknown_tiles(self) -> bool:
        return any(site_of(url) == site_of(self._visit.page.url) for url in _in_grids(self._asked) - self._pictures)

    async def run(self) -> list[Media]:
        visit = self._visit
        await visit.tab.live.evaluate("dewdropPlay()")
        await self._news()
        self._shown = await visit.look()
        idle: Counter[str] = Counter()
        tried: set[str] = set()
        began = monotonic() - visit.waited
        while idle.total() < MAX_IDLE and (control := self._next(tried, idle)):
            tried.add(control.id)
            misses, has_paid = 0, False
            while misses < (IDLE_TURNS if has_paid and self._turned else 1):
                spent = monotonic() - visit.waited - began
                if spent > ALLOWANCE + FOR_EACH_FILE * len(self._asked) or len(self._asked) > MAX_NAMED:
                    self.is_cut_short = has_paid
                    return loaded_media(self._asked, self._turned, self._pictures)
                paid = await self._press(control)
                misses, has_paid = 0 if paid else misses + 1, has_paid or paid
            idle[control.kind] += not has_paid
        return loaded_media(self._asked, self._turned, self._pictures)

    def _next(self, tried: set[str], idle: Counter[str]) -> LiveControl | None:
        for control in self._shown.controls:
            is_due = control.id not in tried and idle[control.kind] < IDLE_OF_KIND
            if is_due and control.action in ("press", "choose", "key") and not is_harmful_label(control):
                return control
        return None

    async def _news(self, is_settled: bool = False) -> list[str]:
        """What has been asked for since the last time."""
        tab = self._visit.tab
        if not is_settled:
            await tab.settle(QUIET_SECONDS)
        held = {resolve("", url) or "": tag for url, tag in await tab.live.evaluate("dewdropPlayed()")}
        new = [url for url in tab.asked | held if url and url not in self._asked]
        self._asked |= {url: held.get(url) or tab.asked[url] for url in new}
        return new

    async def _press(self, control: LiveControl) -> bool:
        if all(other.id != control.id for other in self._shown.controls):
            return False
        links = self._shown.links.keys()
        shown = (await self._visit.act(control))[1]
        new = await self._news(is_settled=bool(shown))
        self._shown = shown or self._shown
        pictures = [url for url in new if self._asked[url] == "image" and not descriptor_of(url)]
        # More of a list comes with links. A page of a book may come with one, to its own file.
        is_list = any(not named_type(url) for url in self._shown.links.keys() - links) or len(pictures) > MAX_AT_ONCE
        is_tiled = any(map(descriptor_of, self._asked)) or not _in_grids(self._asked).isdisjoint(new)
        self._turned.update(() if is_list or is_tiled else pictures)
        files = loaded_media({url: self._asked[url] for url in new if not descriptor_of(url)})
        return bool(files) or not self._turned.isdisjoint(new)
