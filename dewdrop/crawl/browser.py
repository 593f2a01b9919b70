"""Runs a page's JavaScript in Chromium, which has no network of its own.

Each request that the browser makes is handed to Scrapy, so scope, robots.txt, the delay, cookies and the
limits on size hold for it as for any other.
"""

import asyncio
import logging
import os
import shutil
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from dewdrop.crawl.outcomes import Refused
from dewdrop.errors import UsageError
from dewdrop.model import Page, Problem, Reason
from dewdrop.options.crawl import CrawlOptions

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Chromium, Download, Tab

logger = logging.getLogger(__name__)

PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
HTML = ("text/html", "application/xhtml+xml")
_ACCEPT = """label => {
  const boxes = document.querySelectorAll("input[type=checkbox]:not(:checked)");
  if (boxes.length === 1) boxes[0].click();
  const says = one => (one.value || one.textContent).split(/\\s+/).join("") === label.split(" ").join("");
  [...document.querySelectorAll("button, input, a")].find(says)?.click();
}"""


def find_browser(chosen: str = "") -> str | None:
    if chosen := chosen or os.environ.get("DEWDROP_BROWSER", ""):
        if found := shutil.which(chosen):
            return found
        raise UsageError(f"The browser {chosen} was not found.")
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


class Browser:
    """Chromium starts when a page first needs it."""

    def __init__(self, crawler: Crawler, options: CrawlOptions) -> None:
        self._crawler, self._mode, self._timeout = crawler, options.render, options.timeout
        self._program = None if self._mode == "never" else find_browser(options.browser)
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._warned = False

    def check(self) -> None:
        if self._mode == "always" and not self._program:
            raise UsageError("--render always needs Chromium or Chrome. Install one, or name it with --browser.")

    def available(self, url: str) -> bool:
        """Whether a page that needs a browser can have one. If none is installed, the user is told once."""
        if not self._program and self._mode != "never" and not self._warned:
            self._warned = True
            logger.warning(
                "%s has JavaScript, and no browser is installed. Install Chromium, then run again with --refresh.",
                url,
            )
        return bool(self._program)

    @property
    def is_running(self) -> bool:
        return self._chromium is not None

    def scripts_of(self, page: Page) -> list[Page]:
        """Those that it names, and that the browser has loaded for any page."""
        loaded = self._chromium.scripts.items() if self._chromium else ()
        names = ((url.partition("?")[0].rpartition("/")[2], script) for url, script in loaded)
        return [script for name, script in names if name and not name.endswith(".css") and name.encode() in page.body]

    async def open(self, page: Page, download: "Download", is_traced: bool = False) -> "Tab":
        """A live tab on a page that has been fetched already. The caller closes it."""
        from dewdrop.crawl.tab import Chromium

        assert self._program
        async with self._starting:
            if not self._chromium:
                self._chromium = await Chromium.start(self._crawler, self._program, self._timeout)
        return await self._chromium.open(page, download, is_traced)

    async def accept(self, page: Page, label: str, download: "Download") -> Page:
        """Press the control with this label, and give the crawl the cookies that its script sets."""
        from dewdrop.crawl.tab import BrowserError

        try:
            async with asyncio.timeout(self._timeout), await self.open(page, download) as tab:
                await tab.live.evaluate(_ACCEPT, label)
                await tab.settle()
                await self.keep_cookies(tab, page)
        except (BrowserError, TimeoutError) as error:
            raise Refused(Problem(Reason.NEEDS_BROWSER, "the browser failed to accept the terms")) from error
        return page

    async def keep_cookies(self, tab: "Tab", page: Page) -> bool:
        """Give the crawl those that the page's scripts have set, and say whether there were any."""
        cookies = await tab.script_cookies()
        if jar := self._crawler.get_downloader_middleware(CookiesMiddleware):
            jar.process_request(Request(page.url, cookies=cookies))
        return bool(cookies)

    async def close(self) -> None:
        if chromium := self._chromium:
            self._chromium = None
            await chromium.close()
