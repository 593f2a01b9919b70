"""The private names of other packages that Dewdrop uses. Run this before raising their bounds in pyproject.toml.

A name that has gone would mostly fail in silence, since Dewdrop only assigns to it.
"""

import inspect

import pytest
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import http11
from scrapy.core.scraper import Slot
from scrapy.downloadermiddlewares import cookies
from scrapy_playwright import provider
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from twisted.web import _newclient


@pytest.mark.parametrize(
    ("owner", "use"),
    [
        (http11, "contextFactory=self._contextFactory"),
        (http11, " _ResponseReader("),
        (http11, "self._bodybuf.write("),
        (http11, "self._request: Request = request"),
        (http11, "self._txresponse: TxResponse = txresponse"),
        (cookies, "_split_domain(domain)"),
        (Downloader, "self.active.add(request)"),
        (Slot, "self.active.add(request)"),
        (_newclient, "self.headerReceived(name, value)"),
        (ScrapyPlaywrightDownloadHandler, "async def _launch(self)"),
        (provider, "self.config.launch_options"),
        (ScrapyPlaywrightDownloadHandler, "self.config.navigation_timeout_ms"),
    ],
)
def test_the_package_still_uses_the_name(owner, use):
    assert use in inspect.getsource(owner)
