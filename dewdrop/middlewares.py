"""Downloader middlewares that keep a crawl safe. Those that keep it polite are in `crawl`."""

from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from dewdrop.crawl.context import Component, CrawlContext
from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.requests import LEASE, START_URLS
from dewdrop.model import Problem, Reason
from dewdrop.urls import is_private

_ENDLESS = ("multipart/x-mixed", "text/event-stream")
MAX_STREAMED_PAGE_BYTES = 30_000_000
STREAMED_PAGE_SHARE_OF_TIMEOUT = 1 / 6


class PerformedRequests(Component):
    """Lets a source carry out a request itself, as in the browser."""

    async def process_request(self, request: Request) -> Response | None:
        if (lease := request.meta.get(LEASE)) and (page := await lease.run.source.perform(lease.result.request)):
            headers = {**page.headers, "content-type": page.content_type}
            return Response(
                page.url, page.status, headers, page.body, flags=["performed", *["rendered"] * page.rendered]
            )
        return None


class PrivateAddresses(Component):
    """A public site cannot lead the crawler into the user's own network."""

    def __init__(self, context: CrawlContext) -> None:
        super().__init__(context)
        self._private: dict[str, bool] = {}

    async def process_request(self, request: Request) -> None:
        policy = self.context.options.private_addresses
        if policy == "allow" or not await self._is_private(request.url):
            return
        if policy == "auto":
            for start in request.meta.get(START_URLS, self.context.start_urls):
                if await self._is_private(start):
                    return
        raise Refused(Problem(Reason.PRIVATE_ADDRESS, "see --private-addresses"))

    async def _is_private(self, url: str) -> bool:
        from twisted.internet import reactor

        host = urlsplit(url).hostname or ""
        if host not in self._private:
            try:
                # Scrapy's resolver keeps its answer, so the connection goes to the address that was judged.
                address = host if ":" in host else await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
            except DNSLookupError:
                return False
            self._private[host] = is_private(address)
        return self._private[host]


class EndlessBodies(Component):
    """Gives up early on sound, video, and pages of no stated length that go on and on."""

    def __init__(self, context: CrawlContext) -> None:
        super().__init__(context)
        context.crawler.signals.connect(self._headers_received, signals.headers_received)
        context.crawler.signals.connect(self._bytes_received, signals.bytes_received)

    def _headers_received(self, headers: Headers, request: Request, **_: Any) -> None:
        media_type = (headers.get("Content-Type") or b"").decode("latin-1").lower()
        is_saved = request.meta.get("download_maxsize") == 0
        if media_type.startswith(_ENDLESS) or (media_type.startswith(("audio/", "video/")) and not is_saved):
            self._give_up(request, Problem(Reason.NOT_TEXT, media_type))
        if media_type.startswith("text/") and "Content-Length" not in headers and not is_saved:
            seconds = self.context.options.timeout * STREAMED_PAGE_SHARE_OF_TIMEOUT
            request.meta["allowance"] = (MAX_STREAMED_PAGE_BYTES, monotonic() + seconds)

    def _bytes_received(self, data: bytes, request: Request, **_: Any) -> None:
        if allowance := request.meta.get("allowance"):
            room, deadline = request.meta["allowance"] = (allowance[0] - len(data), allowance[1])
            if room < 0 or monotonic() > deadline:
                reason = Reason.TOO_LARGE if room < 0 else Reason.TIMEOUT
                self._give_up(request, Problem(reason, "the page did not end"))

    def _give_up(self, request: Request, problem: Problem) -> None:
        request.meta["given_up"] = problem
        raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if problem := request.meta.get("given_up"):
            raise Refused(problem)
        return response
