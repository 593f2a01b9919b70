"""The download handler that answers from a copy on disk, in place of the network."""

import asyncio
from collections.abc import Iterator

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from dewdrop.copies.packing import ZipBomb
from dewdrop.copies.records import DAMAGE
from dewdrop.crawl.context import context_of
from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.requests import LEASE
from dewdrop.model import CAPTURED, Problem, Reason
from dewdrop.sources.files.spool import SPOOL, Spool
from dewdrop.store.copy_index import CopyEntry

_SAYS_WHAT_THE_SITE_HAS = (400, 404, 410)  # Any other error only says that the capture failed.


def _lacking(detail: str = "") -> Refused:
    return Refused(Problem(Reason.NOT_IN_COPY, detail))


class CopyHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        context = context_of(crawler)
        assert context and context.copy
        self._copy = context.copy

    async def download_request(self, request: Request) -> Response:
        entry = self._entry(request)
        try:
            return await asyncio.to_thread(self._response, request, entry)
        except ZipBomb as error:
            raise _lacking(str(error)) from error
        except OSError as error:
            raise _lacking("its file can no longer be read") from error

    def _entry(self, request: Request) -> CopyEntry:
        captures = self._copy.captures(request.url, "GET" if request.method == "HEAD" else request.method, request.body)
        if not captures:
            raise _lacking()
        # A crawl asks again when a notice came in place of a page, and another capture may be better.
        lease = request.meta.get(LEASE)
        entry = captures[min(lease.result.request.attempts if lease else 0, len(captures) - 1)]
        if entry.status >= 400 and entry.status not in _SAYS_WHAT_THE_SITE_HAS:
            raise _lacking(f"it holds only an error, HTTP {entry.status}")
        return entry

    def _response(self, request: Request, entry: CopyEntry) -> Response:
        sent, pieces = self._copy.read(entry)
        sent = sent | ({CAPTURED: entry.captured} if entry.captured else {})
        body, is_whole = b"", entry.is_whole
        if entry.status == 200 and request.method != "HEAD" and (spool := request.meta.get(SPOOL)):
            self._save(entry, pieces, spool, sent)
        elif request.method != "HEAD":
            body, is_read = self._load(request, entry, pieces)
            is_whole &= is_read
        headers = Headers(sent)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(
            request.url, status=entry.status, headers=headers, body=body, flags=[] if is_whole else ["dataloss"]
        )

    @staticmethod
    def _save(entry: CopyEntry, pieces: Iterator[bytes], spool: Spool, headers: dict[str, str]) -> None:
        if not entry.is_whole:
            raise _lacking("it holds only a part")
        spool.begin(entry.status, None, headers)
        try:
            for piece in pieces:
                spool.write(piece)
        except (*DAMAGE, ZipBomb) as error:
            spool.discard()
            raise _lacking(str(error) if isinstance(error, ZipBomb) else "its capture is damaged") from error

    def _load(self, request: Request, entry: CopyEntry, pieces: Iterator[bytes]) -> tuple[bytes, bool]:
        limit = request.meta.get("download_maxsize", self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        if limit and entry.media_type.startswith(("audio/", "video/")) and "Range" not in request.headers:
            raise Refused(Problem(Reason.NOT_TEXT, entry.media_type))
        body = bytearray()
        try:
            for piece in pieces:
                body += piece
                if 0 < limit < len(body):
                    raise Refused(Problem(Reason.TOO_LARGE, "see --max-size"))
        except DAMAGE as error:
            if not body:
                raise _lacking("its capture is damaged") from error
            return bytes(body), False
        return bytes(body), True
