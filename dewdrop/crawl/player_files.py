"""Fetches the small files that a page's players read: their settings, and their captions."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from http import HTTPStatus

from dewdrop import urls
from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.requests import BROWSER, SCRIPT
from dewdrop.extract.captions import spoken_text
from dewdrop.extract.html import read_html
from dewdrop.extract.literals import JOINED
from dewdrop.extract.media import Resolve
from dewdrop.extract.page_values import MAX_CODE, Values, config_values
from dewdrop.extract.players import named_media
from dewdrop.extract.strings import decode
from dewdrop.extract.tiles import ZOOMIFY, describes_tiles, is_descriptor
from dewdrop.model import Document, Media, Page, QueuedRequest

Fetcher = Callable[[QueuedRequest], Awaitable[Page]]

MAX_LEADS = 4  # For one page.
IDLE_LEADS = 3  # A place whose files have named no media so often, and never any, holds something else.
MAX_CAPTIONS = 50
MAX_KEPT = 20

_SETTINGS = re.compile(r"[^\s<>]*[^\s<>/]\.(?:json|xml)(?:\?\S*)?", re.I)
_FOLDER = re.compile(r"(?:https?://[^/]+)?(?:\.{0,2}/)*[\w%~-][\w%~.-]*/(?:[\w%~.-]+/)*[\w%~-]*")
_FOR_VISITORS = re.compile(r"(?:a|area|link|form|meta|html|svg|base)\b[^@]*@(?!on|data-)[^?]*|address.*")


def _leads(values: Values, resolve: Resolve, has_zoomify: bool) -> Iterator[tuple[str, str]]:
    """Each file that may tell a player what to show, with its place."""
    for place, held in values.items():
        for value in () if _FOR_VISITORS.fullmatch(place) or place.endswith(JOINED) else held:
            url = resolve(value) if "." in value or "/" in value else None
            if url and _SETTINGS.fullmatch(value) and not is_descriptor(url) and "manifest" not in url:
                yield place, url
            elif url and has_zoomify and _FOLDER.fullmatch(value):
                yield place, f"{url.rstrip('/')}/{ZOOMIFY}"


class PlayerFiles:
    def __init__(self, download: Fetcher) -> None:
        self._download = download
        self._idle: Counter[str] = Counter()
        self._useful: set[str] = set()
        self._kept: dict[str, str] = {}

    async def text(self, url: str, page: str) -> str:
        """Empty if it cannot be had. Like a script, it may stand outside the crawled folder."""
        if url not in self._kept:
            label = SCRIPT if urls.site_of(url) == urls.site_of(page) else BROWSER
            try:
                answer = await self._download(QueuedRequest(url=url, label=label, parent=page))
            except Refused:
                return ""
            self.keep(url, decode(answer)[0] if answer.status == HTTPStatus.OK else "")
        return self._kept[url]

    def keep(self, url: str, text: str) -> None:
        self._kept = dict([*list(self._kept.items())[-MAX_KEPT:], (url, text)])

    async def named(self, url: str, document: Document, values: Values, resolve: Resolve, html: str) -> list[Media]:
        """The media in the files of settings that a page names, and in its own site's players in frames."""
        frames = (
            one.url for one in document.media if one.tag == "player" and urls.site_of(one.url) == urls.site_of(url)
        )
        framed = {link.url for link in document.links if link.tag == "iframe"}.intersection(frames)
        leads = [*(("iframe", frame) for frame in sorted(framed)), *_leads(values, resolve, "zoomify" in html.lower())]
        due = {lead: place for place, lead in leads if place in self._useful or self._idle[place] < IDLE_LEADS}
        found: list[Media] = []
        for lead in sorted(due, key=lambda lead: due[lead] not in self._useful)[:MAX_LEADS]:
            text = (await self.text(lead, url))[:MAX_CODE]
            if describes_tiles(text):
                media = [Media(lead, "tiles")]
            elif lead in framed:
                inner = read_html(Page(lead, text.encode(errors="replace"), "text/html; charset=utf-8")).media
                media = [
                    Media(one.url, one.tag, language=one.language) for one in inner if one.tag not in ("img", "player")
                ]
            else:
                # A player in a page takes an address as the page would. A plug-in's playlist is its own base.
                is_playlist = "<playlist" in text[:1000]
                media = named_media(config_values(text), partial(urls.resolve, lead) if is_playlist else resolve)
            found += media
            self._idle[due[lead]] += 1
            self._useful.update([due[lead]] if media else ())
        return found

    async def transcript(self, url: str, media: Iterable[Media]) -> str:
        tracks = list(dict.fromkeys(one.url for one in media if one.tag == "track"))[:MAX_CAPTIONS]
        return "\n".join(filter(None, [spoken_text(await self.text(track, url)) for track in tracks]))
