"""robots.txt as RFC 9309 has it."""

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from dewdrop.crawl.outcomes import Refused, diagnose, page_of, status_problem
from dewdrop.crawl.pacing import Pacing
from dewdrop.crawl.redirects import LOOP, follow_redirects
from dewdrop.crawl.requests import HANDLED, START_URLS
from dewdrop.model import Page, Problem, QueuedRequest, Reason
from dewdrop.urls import origin_of

AGENT = "Dewdrop"
MAX_BYTES = 1_000_000
TRIES = 2
KEEP_SECONDS = 24 * 3600
KEEP_FAILURE_SECONDS = 60
_VERSION = re.compile(rf"(user-agent[ \t]*:[ \t]*{AGENT})[/ ][^\r\n]*", re.I)
# Protego takes leave to fetch index.html as leave to fetch its folder. With a star it means the same, and no more.
_INDEX_PAGE = re.compile(r"(?<![a-z])allow[ \t]*:[^\r\n#]*/index\.html?(?=\s|#|$)", re.I)


@dataclass
class Rules:
    parsed: Protego
    expires: float
    problem: Problem | None = None
    """Why robots.txt is unknown. Nothing may be fetched then."""


def parse(body: bytes) -> Protego:
    text = _VERSION.sub(r"\1", body[:MAX_BYTES].decode("utf-8-sig", errors="replace"))
    return Protego.parse(_INDEX_PAGE.sub(r"\g<0>*", text))


class Robots:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self._obeys = crawler, crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._rules: dict[str, asyncio.Task[Rules]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("is_robots") or not self._obeys:
            return
        rules = await self.rules(request.url, request.meta.get(START_URLS))
        if rules.problem:
            raise Refused(rules.problem)
        if not rules.parsed.can_fetch(request.url, AGENT):
            raise Refused(Problem(Reason.ROBOTS))

    async def rules(self, url: str, start_urls: list[str] | None = None) -> Rules:
        """`start_urls` are those of the crawl that asks, which decide where a redirect of robots.txt may lead."""
        origin = origin_of(url)
        known = self._rules.get(origin)
        if known is None or (known.done() and known.result().expires < monotonic()):
            known = self._rules[origin] = asyncio.create_task(self._learn(origin, start_urls))
        return known.result() if known.done() else await asyncio.shield(known)

    async def _learn(self, origin: str, start_urls: list[str] | None) -> Rules:
        download = partial(self._download, {} if start_urls is None else {START_URLS: start_urls})
        for _ in range(TRIES):
            try:
                page = await follow_redirects(QueuedRequest(url=f"{origin}/robots.txt"), download)
            except Exception as error:
                if (problem := diagnose(error)) == LOOP:
                    return Rules(parse(b""), monotonic() + KEEP_SECONDS)
                continue
            failure = status_problem(page.status)
            if failure and failure.reason == Reason.SERVER_ERROR:
                problem = Problem(Reason.ROBOTS_UNAVAILABLE, failure.detail)
                continue
            parsed = parse(b"" if failure else page.body)
            pacing = self.crawler.get_downloader_middleware(Pacing)
            if pacing and self._obeys:
                pacing.slow_to(origin, parsed.crawl_delay(AGENT) or 0)
            return Rules(parsed, monotonic() + KEEP_SECONDS)
        return Rules(parse(b""), monotonic() + KEEP_FAILURE_SECONDS, problem)

    async def _download(self, meta: dict[str, list[str]], queued: QueuedRequest) -> Page:
        request = Request(queued.url, meta={**HANDLED, **meta, "is_robots": True})
        return page_of(await self.crawler.engine.download_async(request))
