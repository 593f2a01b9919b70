"""The least time between requests to a host: the user's delay, `Crawl-delay` and `Retry-After`."""

import asyncio
import logging
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from time import monotonic, time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from dewdrop.crawl.outcomes import Refused
from dewdrop.model import Problem, Reason
from dewdrop.urls import host_name

logger = logging.getLogger(__name__)

LONGEST_WAIT = 900
BACK_OFF = 10
"""After a failure, a host rests for this many delays."""
MARGIN = 1.05
"""Requests sent side by side may arrive closer together than they left."""


@dataclass
class Host:
    delay: float
    last: float = float("-inf")
    resting_until: float = 0.0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def retry_after(value: str) -> float | None:
    """The seconds that a `Retry-After` header asks for."""
    try:
        return float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time() + 1
    except (ValueError, OverflowError):
        return None


class Pacing:
    """AutoThrottle slows a crawl further when the server is slow."""

    def __init__(self, crawler: Crawler) -> None:
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._crawlers = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._hosts: dict[str, Host] = defaultdict(lambda: Host(self._delay))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def slow_to(self, url: str, delay: float) -> None:
        host = self._hosts[host_name(url)]
        if delay > host.delay:
            logger.info("%s asks for %g seconds between requests, and gets them.", host_name(url), delay)
            host.delay = delay

    async def process_request(self, request: Request) -> None:
        request.meta["download_slot"] = name = host_name(request.url)
        host = self._hosts[name]
        async with host.turn:
            while (wait := max(host.last + host.delay, host.resting_until) - monotonic()) > 0:
                if wait > LONGEST_WAIT + host.delay:
                    raise Refused(Problem(Reason.SERVER_ERROR, f"it asks for a rest of {wait / 60:.0f} minutes"))
                await asyncio.sleep(wait)
            host.last = monotonic() + (host.delay * (MARGIN - 1) if self._crawlers > 1 else 0)

    def process_response(self, request: Request, response: Response) -> Response:
        host = self._hosts[host_name(request.url)]
        if self._crawlers == 1:
            # Counted from the answer, the gap holds at the server whatever the network does.
            host.last = monotonic()
        if response.status >= 500 or response.status == 429:
            asked = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1").strip())
            if asked and asked >= 10:
                logger.info("%s is busy, and asks for a rest of %.0f seconds.", host_name(request.url), asked)
            rest = asked or (1 if response.status == 429 else BACK_OFF * self._delay)
            host.resting_until = max(host.resting_until, monotonic() + rest)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, Refused):
            host = self._hosts[host_name(request.url)]
            host.resting_until = max(host.resting_until, monotonic() + BACK_OFF * self._delay)
