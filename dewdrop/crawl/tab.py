"""Chromium's tabs, and the gate through which each of their requests passes."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import Any, Self
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Route
from playwright.async_api import Error as BrowserError
from playwright.async_api import Page as LivePage
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import VerboseCookie
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.requests import BROWSER, SCRIPT
from dewdrop.crawl.unrun import ways_in
from dewdrop.extract.html import decode
from dewdrop.extract.media import played_tag
from dewdrop.extract.tiles import describes_tiles, is_descriptor
from dewdrop.model import Page, Problem, QueuedRequest
from dewdrop.urls import family_of, resolve, route_of, site_of

__all__ = ["BrowserError", "Chromium", "Download", "Tab"]

Download = Callable[[QueuedRequest, bool], Awaitable[Page]]
"""Fetches for a tab, told whether a stored copy will do. Raises Refused."""

MAX_REQUESTS = 200
"""For each wait until a tab settles."""
MAX_CACHED_SCRIPTS, MAX_EXCHANGES = 200, 20
QUIET_SECONDS, LOOK_SECONDS = 0.1, 0.02
LONGEST_TIMER = 3
"""Seconds. A page that has not grown for so long is taken as it is, though its timers or its clock go on."""
LONGEST_GROWTH = 60
IDLE_WAITS = 3
"""After so many waits for a site's timers have brought nothing, only one wait in `RECHECK_EVERY` is made."""
RECHECK_EVERY = 20

_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--autoplay-policy=no-user-gesture-required",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]
_SHARED = ("script", "stylesheet")
_NEEDED = ("document", "xhr", "fetch", *_SHARED)
_MEDIA = {"image": "image", "media": "audio", "texttrack": "track"}
_BROWSERS_OWN = ("cookie", "user-agent", "accept-encoding", "host", "content-length")
_HOP_BY_HOP = (
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "refresh",
    "location",
    "x-robots-tag",
)
_COVERAGE = {"callCount": False, "detailed": True}
_IS_PARSED = "document.readyState !== 'loading'"
# Playwright's own `content` first loads a large script into each page.
_HTML = """(document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "")
  + (document.documentElement?.outerHTML ?? "")"""
_INLINE_SCRIPTS = """[
  [...document.scripts].map(one => one.text),
  Boolean(document.querySelector("input:is(:not([type]), [type=text], [type=search])")),
]"""
_WATCH = f"{files(__package__).joinpath('watch.js').read_text(encoding='utf-8')}({1000 * LONGEST_TIMER})"


def _kind_of(request: BrowserRequest) -> str:
    """Chromium gives no kind to the scripts that a worker imports."""
    is_import = request.resource_type == "other" and urlsplit(request.url).path.endswith(".js")
    return "script" if is_import else request.resource_type


class Chromium(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Not one of Scrapy's handlers, which would start it for every crawl and hold a host's slot while it renders."""

    scripts: dict[str, Page]
    idle_waits: Counter[str]
    spare: list[tuple[LivePage, CDPSession, set[str]]]
    """Blank tabs, each with what it is loading. To open a new one takes longer than to show most pages."""

    @classmethod
    async def start(cls, crawler: Crawler, program: str, timeout: float) -> Self:
        chromium = cls(crawler)
        chromium.scripts, chromium.idle_waits, chromium.spare = {}, Counter(), []
        chromium.config.launch_options = {"executable_path": program, "args": _FLAGS, "handle_sigint": False}
        chromium.config.navigation_timeout_ms = timeout * 1000
        # It launches itself only on a signal that was sent long ago. tests/crawl/test_private_names.py guards this.
        await chromium._launch()
        return chromium

    async def open(self, page: Page, download: Download, is_traced: bool) -> "Tab":
        tab = Tab(self, page, download, is_traced)
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_init_callback": tab.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
        }
        try:
            if await tab.take_spare():
                await tab.live.goto(page.url, wait_until="commit")
            else:
                await self.download_request(Request(page.url, meta=meta))
            await tab.settle()
            # A page that tries to leave while it is being parsed never sends DOMContentLoaded.
            if not await tab.live.evaluate(_IS_PARSED):
                await tab.live.wait_for_function(_IS_PARSED, polling=1000 * LOOK_SECONDS)
                await tab.settle()
        except BaseException:
            await tab.close()
            raise
        return tab


class Tab:
    live: LivePage
    _session: CDPSession

    def __init__(self, chromium: Chromium, page: Page, download: Download, is_traced: bool) -> None:
        self._is_traced = is_traced
        """Whether it notes which code runs, which takes a quarter of a page's time."""
        self.may_navigate = False
        """Set it before sending a form. Until then the tab stays on its page, and notes `sent_to`."""
        self.sent_to = ""
        self.wants_reload = False
        self.is_shut = False
        """Once it is set nothing is sent, and `withheld` notes the addresses that scripts ask for."""
        self.withheld: list[str] = []
        self.answers = 0
        """How many of the tab's requests have been answered."""
        self.exchanges: list[tuple[QueuedRequest, Page]] = []
        """The first few that the page's scripts have made."""
        self.asked: dict[str, str] = {}
        """The pictures and recordings that the page has asked for, in order, each with its kind."""
        self.last_problem: Problem | None = None
        self.status = page.status
        """Of the last page that the tab went to."""
        self._chromium, self._fetch, self._first = chromium, download, page
        self._in_hand: Page | None = page
        self._open_requests = self._requests = 0
        self._loading: set[str] = set()
        """What the page has asked for and not yet read. On a busy machine that outlasts the gate's part by far."""

    async def take_spare(self) -> bool:
        if not self._chromium.spare:
            return False
        self.live, self._session, self._loading = self._chromium.spare.pop()
        if self.live.is_closed():
            return False
        await self.live.unroute("**")
        await self._take_over()
        return True

    async def attach(self, live: LivePage, request: Request) -> None:
        self.live = live
        await live.add_init_script(_WATCH)
        # Playwright's own events tell of a request only once it has reached the gate.
        network = self._session = await live.context.new_cdp_session(live)
        network.on("Network.requestWillBeSent", self._note_loading)
        for end in ("Network.loadingFinished", "Network.loadingFailed"):
            network.on(end, lambda event: self._loading.discard(event["requestId"]))
        await network.send("Network.enable", {"maxTotalBufferSize": 0})
        await self._session.send("Profiler.enable")
        await self._take_over()

    async def _take_over(self) -> None:
        await self.live.route("**", self._answer)
        if self._is_traced:
            await self._session.send("Profiler.startPreciseCoverage", _COVERAGE)

    def _note_loading(self, event: dict[str, Any]) -> None:
        # A worker's own script has no loader, and its end is told only to the worker.
        if event.get("type", "").lower() in _NEEDED and event.get("loaderId"):
            self._loading.add(event["requestId"])

    async def settle(self, quiet: float = QUIET_SECONDS) -> None:
        """Wait until no request is open, the page has stopped changing, and its timers have had time to add to it."""
        waits, kinds = self._chromium.idle_waits, {f"{family_of(self._first.url)} {self.may_navigate}"}
        began = changed = grew = monotonic()
        before, largest, has_waited, has_paid = None, 0, False, False
        while (now := monotonic()) < began + LONGEST_GROWTH:
            with suppress(BrowserError):  # The page may be between two documents.
                changes, size, timer, is_busy = await self.live.evaluate("dewdropState()")
                if (self._requests, changes) != before or self._open_requests or self._loading or is_busy:
                    before, changed = (self._requests, changes), now
                if size > largest or self._open_requests:
                    largest, grew, has_paid = max(size, largest), now, has_waited
                if now > grew + LONGEST_TIMER + quiet:
                    break
                if now > changed + quiet:
                    has_waited |= timer > 0
                    # Pages whose timer has the same length most likely run the same script.
                    kinds.add(f"{timer} {self.may_navigate}")
                    idle = max(waits[kind] for kind in kinds)
                    if (idle >= IDLE_WAITS and idle % RECHECK_EVERY) or now > changed + quiet + timer / 1000:
                        break
            await asyncio.sleep(LOOK_SECONDS)
            began += monotonic() - now if self._open_requests else 0  # Politeness is not the page's fault.
        for kind in kinds - {f"0 {self.may_navigate}"} if has_waited else ():
            waits[kind] = 0 if has_paid else waits[kind] + 1
        self._requests = 0
        self._loading.clear()  # An answer that the page never reads is not waited for twice.

    async def html(self) -> str:
        return str(await self.live.evaluate(_HTML))

    async def snapshot(self) -> Page:
        address = resolve("", self.live.url) if self.may_navigate else None
        url = address + route_of(self.live.url) if address else self._first.url
        body = (await self.html()).encode("utf-8-sig", errors="replace")
        return Page(url, body, "text/html; charset=utf-8", headers=self._first.headers, rendered=True)

    async def ways_in(self) -> dict[str, bool]:
        """The parts of the site's own scripts that could bring entries, and whether each has run."""
        if not self._is_traced:
            return {}
        coverage = (await self._session.send("Profiler.takePreciseCoverage"))["result"]
        inline, has_text_box = await self.live.evaluate(_INLINE_SCRIPTS)
        loaded = (self._chromium.scripts.get(script["url"]) for script in coverage)
        own = [page for page in loaded if page and site_of(page.url) == site_of(self._first.url)]
        return ways_in(coverage, [*inline, *(page.body.decode(errors="replace") for page in own)], has_text_box)

    async def script_cookies(self) -> list[VerboseCookie]:
        """Those that the page's scripts have set."""
        names = await self.live.evaluate("dewdropCookies")
        held = await self.live.context.cookies() if names else []
        host = urlsplit(self._first.url).hostname or ""
        return [
            VerboseCookie(name=one["name"], value=one["value"], path=one["path"])
            for one in held
            if one["name"] in names and f".{host}".endswith("." + one["domain"].lstrip("."))
        ]

    async def _answer(self, route: Route, request: BrowserRequest) -> None:
        self._open_requests += 1
        self._requests += 1
        try:
            with suppress(BrowserError):  # The tab may have closed meanwhile.
                if page := await self._page_for(request):
                    headers = {name: value for name, value in page.headers.items() if name not in _HOP_BY_HOP}
                    await route.fulfill(status=page.status, headers=headers, body=page.body)
                else:
                    await route.abort("aborted")
        finally:
            self._open_requests -= 1

    async def _page_for(self, request: BrowserRequest) -> Page | None:
        url = resolve("", request.url)
        is_navigation = request.is_navigation_request()
        if url and not is_navigation and (kind := _MEDIA.get(request.resource_type) or played_tag(url)):
            # A recording may be hours long, and its address is all that is wanted.
            self.asked.setdefault(url, kind)
            return None
        if not url or _kind_of(request) not in _NEEDED or (is_navigation and request.frame.parent_frame):
            return None
        if self.is_shut:
            self.withheld += [url] * (request.method == "GET" and request.resource_type in ("xhr", "fetch"))
            return None
        if is_navigation and (page := self._in_hand):
            self._in_hand = None
            # The browser reads the bytes as the crawler did.
            headers = {"content-type": f"text/html; charset={decode(page)[1]}"}
            return Page(page.url, page.body, headers=headers)
        if is_navigation and not self.may_navigate:
            self.wants_reload = url == self._first.url.partition("#")[0]
            self.sent_to = url if request.method == "GET" and not self.wants_reload else ""
            return None
        if not (page := await self._download(url, request)):
            return None
        self.status = page.status if is_navigation else self.status
        if is_navigation and page.url != url:
            # The browser would follow a real redirect by itself, past this gate.
            self._in_hand = page
            target = json.dumps(page.url).replace("<", r"\u003c")
            return Page(
                url, f"<script>location.replace({target})</script>".encode(), headers={"content-type": "text/html"}
            )
        return page

    async def _download(self, url: str, request: BrowserRequest) -> Page | None:
        scripts = self._chromium.scripts
        is_shared = _kind_of(request) in _SHARED
        if is_shared and url in scripts:
            return scripts[url]
        if self._requests > MAX_REQUESTS or request.method not in ("GET", "POST"):
            return None
        headers = {name: value for name, value in request.headers.items() if name not in _BROWSERS_OWN}
        body = (request.post_data_buffer or b"").decode(errors="replace")
        queued = QueuedRequest(
            url=url,
            label=SCRIPT if is_shared else BROWSER,
            method=request.method,
            body=body,
            headers=headers,
            parent=self._first.url,
        )
        try:
            page = await self._fetch(queued, request.method == "GET" and not request.is_navigation_request())
        except Refused as refusal:
            self.last_problem = refusal.problem
            return None
        self.answers += 1
        if page.content_type.startswith(("audio/", "video/")):
            self.asked[url] = page.content_type[:5]
        elif is_descriptor(url) or describes_tiles(page.body[:1000].decode(errors="replace")):
            self.asked[url] = "tiles"
        if is_shared and len(scripts) < MAX_CACHED_SCRIPTS:
            scripts[url] = page
        elif not is_shared and len(self.exchanges) < MAX_EXCHANGES:
            self.exchanges.append((queued, page))
        return page

    async def release(self) -> None:
        """Leave it blank, for the next page."""
        self.is_shut = True
        # The profiler holds on to every page that it has seen, until it is stopped.
        if self._is_traced:
            await self._session.send("Profiler.stopPreciseCoverage")
        await self.live.goto("about:blank")
        self._loading.clear()
        self._chromium.spare.append((self.live, self._session, self._loading))

    async def close(self) -> None:
        with suppress(BrowserError, AttributeError):
            await self.live.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if not error_type:
                await self.release()
                return
        except BrowserError:
            pass
        await self.close()
