"""The last crawl of a rescue: it streams each file into the file store."""

import asyncio
import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from scrapy import Request

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.outcomes import conditions
from dewdrop.crawl.requests import SCRIPT
from dewdrop.crawl.result import RETRIES, FetchResult
from dewdrop.crawl.source import Source
from dewdrop.escaping import in_bytes
from dewdrop.extract.assets import in_style_sheet
from dewdrop.extract.media import named_type
from dewdrop.extract.sniff import FileType, declared_type, kind_of
from dewdrop.model import (
    Coverage,
    Document,
    Gap,
    Hints,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RequestState,
    digest,
    now,
)
from dewdrop.sources.files import spool
from dewdrop.sources.files.wanted import FILE, REQUISITE, Wanted, wanted_files
from dewdrop.sources.links.hosts import host_gap, is_cited
from dewdrop.sources.links.scoped import ScopedSource
from dewdrop.store.crawls import Crawl
from dewdrop.store.files import DAMAGED, SavedFile
from dewdrop.store.workspace import Workspace
from dewdrop.urls import site_of

logger = logging.getLogger(__name__)

SAMPLE = 20  # Files, from which the size of the job is first estimated.
MAX_STYLE_SHEET, OPENING = 10_000_000, 16_384
PATIENCE = 20
"""A large file from a server that cannot resume gets this many times longer at each try."""
_VAGUE = ("", "application/octet-stream", "binary/octet-stream", "application/download", "text/plain", "text/html")


class FileHints(Hints):
    media_type: str = ""
    """What its record takes it for."""


class PutFile(NamedTuple):
    file: SavedFile

    def apply(self, workspace: Workspace, crawl: Crawl) -> None:
        workspace.files.put(self.file)


class FileSource(ScopedSource):
    step = "Saving files"
    hints_type = FileHints
    reads_everything = True
    uncounted_labels = (FILE, REQUISITE, SCRIPT)

    def __init__(self, context: CrawlContext, url: str, sites: set[str]) -> None:
        super().__init__(context, "files", url)
        self._others = sites - {site_of(url)}
        self._spools: dict[int, spool.Spool] = {}
        self._saved = self._bytes = 0
        self._began = now()

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        starts = dict.fromkeys(source.url for source in earlier) if context.options.files != "none" else {}
        sites = {site_of(url) for url in (*starts, *(crawl.url for crawl in context.workspace.crawls.all()))}
        return [cls(context, url, sites) for url in starts]

    def open(self) -> None:
        super().open()
        spool.install()
        self._saved, self._bytes = self.workspace.files.totals()
        self._damaged = set(self.workspace.state.get(*DAMAGED, []))

    def close(self) -> None:
        files = self.workspace.files.among(self._damaged).values()
        self.workspace.state.put(*DAMAGED, [file.key for file in files if file.at < self._began])

    def seeds(self) -> Iterator[QueuedRequest]:
        for wanted in wanted_files(self.workspace, self.options.files == "all", self.context.job.progress):
            if site_of(wanted.parent or wanted.url) not in self._others and (request := self._request(wanted)):
                yield request

    def _request(self, wanted: Wanted) -> QueuedRequest | None:
        key, label = self.key(wanted.url), wanted.label
        if self.frontier.knows(key) and key not in self._damaged:
            return None
        if self._copy_from_crawl(key, wanted):
            return None
        is_style_or_script = label == REQUISITE and not named_type(wanted.url).startswith(("image", "audio", "video"))
        if is_style_or_script and site_of(wanted.url) != self.scope.site and not is_cited(wanted.url):
            label = SCRIPT
        # By key, their order is a fair sample of large and small, which keeps the estimate of the whole steady.
        priority = (label == FILE) + int(key[:4], 16) / 0x10000
        request = QueuedRequest(url=wanted.url, label=label, parent=wanted.parent, priority=priority)
        request.hints, request.key = (
            FileHints(media_type=wanted.media_type),
            digest(self.run + key) if self.frontier.knows(key) else key,
        )
        return request

    def _copy_from_crawl(self, key: str, wanted: Wanted) -> bool:
        pages, files = self.workspace.pages, self.workspace.files
        stored = pages.get(key)
        if not stored or not (page := pages.load(stored)) or self.workspace.records.is_flawed(key, Reason.TRUNCATED):
            return False
        if (old := files.get(key)) and key not in self._damaged and old.sha256 == sha256(page.body).hexdigest():
            return True
        if wanted.label == FILE and kind_of(page) != FileType.HTML:
            (path := files.partial(key)).write_bytes(page.body)
            files.put(self._saved_file(key, wanted.url, path, page, wanted.media_type))
        return True

    def _saved_file(self, key: str, url: str, whole: Path, page: Page, expected: str) -> SavedFile:
        declared, expected = declared_type(page), "" if "*" in expected else expected
        media_type = (expected or named_type(url) or declared) if declared in _VAGUE else declared
        path, checksum, size = self.workspace.files.take(whole, media_type)
        kept: dict[str, str] = {
            name: page.headers[name] for name in ("content-type", "etag", "last-modified") if name in page.headers
        }
        return SavedFile(key=key, url=url, path=path, sha256=checksum, size=size, media_type=media_type, headers=kept)

    def more(self) -> Iterable[QueuedRequest]:
        return []

    def refusal(self, request: QueuedRequest) -> Problem | None:
        is_ours = request.url in self.scope or site_of(request.url) == self.scope.site
        return None if is_ours or request.label == SCRIPT else Problem(Reason.OUT_OF_SCOPE)

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        return None

    def _address(self, request: QueuedRequest) -> str:
        """The one that its record knows it by."""
        return request.hints_as(FileHints).origin or request.url

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        old = self.workspace.files.get(self.key(self._address(request)))
        return conditions(old.headers) if old and old.key not in self._damaged else {}

    def prepare(self, queued: QueuedRequest, request: Request) -> None:
        self._spools[queued.id] = target = spool.Spool(self.workspace.files.partial(self.key(queued.url)))
        request.headers.update(target.headers())
        timeout = self.options.timeout * (PATIENCE**queued.attempts if target.size else 1)
        request.meta.update({spool.SPOOL: target, "download_maxsize": 0, "download_timeout": timeout})

    def answered(self, result: FetchResult) -> None:
        if not (target := self._spools.pop(result.request.id, None)):
            return
        target.close()
        has_grown = target.size > target.size_before
        if result.state == RequestState.QUEUED and has_grown and result.page and result.page.status == 206:
            result.request.attempts -= 1  # A try that brought the end nearer is no failure.
        elif (
            result.problem
            and result.problem.reason == Reason.TIMEOUT
            and has_grown
            and result.request.attempts < RETRIES
        ):
            result.retry()
        elif result.page and result.page.status == 416:
            target.discard()

    async def read(self, result: FetchResult, page: Page) -> Document:
        return Document(declared_type(page))

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        request, target, result.document = result.request, self._spools[result.request.id], None
        target.close()
        if result.unchanged:
            return
        if not target.is_whole:
            is_empty = page.headers.get("content-length") == "0" or page.status == 204
            result.fail(
                Problem(Reason.BROKEN, "it is empty")
                if is_empty
                else Problem(Reason.UNREACHABLE, "the answer was cut short")
            )
            if not is_empty and request.attempts < RETRIES:
                result.retry()
            return
        await asyncio.to_thread(target.finish)
        url, expected = self._address(request), request.hints_as(FileHints).media_type
        with target.path.open("rb") as file:
            opening = Page(url, file.read(OPENING), page.content_type)
        is_page = kind_of(opening) == FileType.HTML and b"<" in opening.body[:200] and "html" in page.content_type
        if is_page and (expected or named_type(url)):
            target.discard()
            result.fail(
                Problem(Reason.ERROR_PAGE if request.label == FILE else Reason.BROKEN, "a web page came for a file")
            )
            return
        saved = await asyncio.to_thread(self._saved_file, self.key(url), url, target.path, page, expected)
        saved.is_requisite, result.size = request.label != FILE, saved.size
        result.changes.append(PutFile(saved))
        if (saved.media_type == "text/css" or url.endswith(".css")) and saved.size <= MAX_STYLE_SHEET:
            css = (self.workspace.folder / saved.path).read_text(encoding="utf-8", errors="replace")
            for found in in_style_sheet(page.url, css) if request.depth < self.options.depth else ():
                if following := self._request(Wanted(found, REQUISITE, page.url)):
                    following.depth = request.depth + 1
                    result.follow(following)
        self._count(saved.size)

    def redirected(self, result: FetchResult, url: str) -> None:
        super().redirected(result, url)
        # Each address that leads there needs an entry of its own.
        for offer in result.offers:
            offer.request.key = digest(result.request.key + url)

    def _count(self, size: int) -> None:
        self._saved, self._bytes = self._saved + 1, self._bytes + size
        if self._saved == SAMPLE and (to_come := self._to_come()):
            free = shutil.disk_usage(self.workspace.folder).free
            sizes = f"The files may take about {in_bytes(self._bytes + to_come)}, and a web archive as much again."
            logger.log(logging.WARNING if 2 * to_come > free else logging.INFO, "%s %s is free.", sizes, in_bytes(free))

    def _to_come(self) -> int:
        return self._bytes * self.frontier.counts[RequestState.QUEUED] // max(1, self._saved)

    def figures(self) -> str:
        whole = f" of about {in_bytes(self._bytes + self._to_come())}" if self._saved >= SAMPLE else ""
        return f"{in_bytes(self._bytes)}{whole}, "

    def coverage(self) -> Coverage:
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        for request, _, problem in self.workspace.queue.entries(
            self.name, reasons=[Reason.OUT_OF_SCOPE, Reason.BROKEN]
        ):
            if request.label == FILE and problem and not is_cited(request.url):
                host = site_of(request.url) if problem.reason == Reason.OUT_OF_SCOPE else ""
                counts[host] += 1
                examples.setdefault(host, request.url)
        gaps = [
            host_gap(examples[host], count, "files were not saved, as they are", "")
            for host, count in counts.items()
            if host
        ]
        if counts[""]:
            remedy = "Ask the site's owner for them. The report lists them under broken links."
            gaps.append(Gap("missing-file", counts[""], examples[""], remedy, "files are missing from the server"))
        return Coverage(gaps)
