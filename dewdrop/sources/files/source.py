"""The last crawl of a rescue: it streams each file into the file store."""

import asyncio
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from scrapy import Request

from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.outcomes import Refused, conditions
from dewdrop.crawl.requests import SCRIPT
from dewdrop.crawl.result import RETRIES, FetchResult
from dewdrop.crawl.source import Source
from dewdrop.escaping import in_bytes
from dewdrop.extract.assets import in_style_sheet
from dewdrop.extract.media import named_type
from dewdrop.extract.sniff import FileType, declared_type, kind_of
from dewdrop.model import CAPTURED, Coverage, Document, Page, Problem, QueuedRequest, Reason, RequestState, digest, now
from dewdrop.sources.files import spool
from dewdrop.sources.files.assembler import Assembler
from dewdrop.sources.files.descriptors import MAX_DESCRIPTOR, Descriptor, may_be_text, read_descriptor
from dewdrop.sources.files.flaws import flaw_of
from dewdrop.sources.files.hints import FILE, PART, REQUISITE, FileHints, FileStep
from dewdrop.sources.files.hls import MasterPlaylist
from dewdrop.sources.files.image_api import asks_full_size, info_address
from dewdrop.sources.files.playlists import STREAMED
from dewdrop.sources.files.shortfall import Shortfall
from dewdrop.sources.files.wanted import ItemNeeds, Wanted, wanted_files
from dewdrop.sources.links.hosts import is_cited
from dewdrop.sources.links.scoped import ScopedSource
from dewdrop.store.crawls import Crawl
from dewdrop.store.file_changes import note_file
from dewdrop.store.files import DAMAGED, SavedFile, descriptor_type
from dewdrop.store.item_files import put_item_files
from dewdrop.store.workspace import Workspace
from dewdrop.urls import site_of

logger = logging.getLogger(__name__)

SAMPLE = 20  # Files, from which the size of the job is first estimated.
MAX_STYLE_SHEET, OPENING = 10_000_000, 16_384
PATIENCE = 20
"""A large file from a server that cannot resume gets this many times longer at each try."""
MAX_NESTING = 5  # Playlists within playlists.
_REPLACED = "replaced in "
"""With a crawl's name, the state topic of the files that have changed on the site."""
_VAGUE = ("", "application/octet-stream", "binary/octet-stream", "application/download", "text/plain", "text/html")


class PutFile(NamedTuple):
    file: SavedFile

    def apply(self, workspace: Workspace, crawl: Crawl) -> None:
        file = self.file
        is_new = crawl.generation > 1 and not workspace.files.get(file.key)
        if is_replaced := workspace.files.renew(file):
            workspace.state.put(_REPLACED + crawl.name, file.key, True)
        if (is_new or is_replaced) and not file.part_of:
            note_file(workspace, crawl, "new" if is_new else "changed", file.key, file.url)


class NoteGoneFile(NamedTuple):
    key: str

    def apply(self, workspace: Workspace, crawl: Crawl) -> None:
        if (file := workspace.files.get(self.key)) and not file.part_of:
            note_file(workspace, crawl, "gone", file.key, file.url)


class FileSource(ScopedSource):
    step = "Saving files"
    hints_type = FileHints
    reads_everything = True
    uncounted_labels = (FILE, PART, REQUISITE, SCRIPT)

    def __init__(self, context: CrawlContext, url: str, sites: set[str]) -> None:
        super().__init__(context, "files", url)
        self._others = sites - {site_of(url)}
        self._spools: dict[int, spool.Spool] = {}
        self._items: list[ItemNeeds] = []
        self._served: set[str] = set()
        """The keys of the pictures that are asked of a IIIF service."""
        self._saved = self._bytes = 0
        self._began = now()

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        starts = dict.fromkeys(source.url for source in earlier if source.options.files != "none")
        sites = {site_of(url) for url in (*starts, *(crawl.url for crawl in context.workspace.crawls.all()))}
        return [cls(context, url, sites) for url in starts]

    def open(self) -> None:
        super().open()
        spool.install()
        self._saved, self._bytes = self.workspace.files.totals()
        self._damaged = set(self.workspace.state.get(*DAMAGED, []))
        self._assembler = Assembler(self, self._damaged)
        self._assembler.clear_scratch()

    def close(self) -> None:
        files, state = self.workspace.files, self.workspace.state
        state.put(*DAMAGED, [file.key for file in files.among(self._damaged).values() if file.at < self._began])
        replaced = state.all(_REPLACED + self.name)
        for item in self._items if replaced else ():
            keys = {
                self.key(file.url) for file in (*item.files, *(one for one, _ in files.expand(item.files, self.key)))
            }
            if keys & replaced.keys():
                self.workspace.records.mark_changed(item.number)
        state.clear(_REPLACED + self.name)

    def seeds(self) -> Iterator[QueuedRequest]:
        for wanted in wanted_files(self.workspace, self.options.files == "all", self.context.job.progress):
            if isinstance(wanted, ItemNeeds):
                self._items += [wanted] if site_of(wanted.url) not in self._others else []
            elif site_of(wanted.parent or wanted.url) not in self._others and (request := self._request(wanted)):
                yield request
        for file in self.workspace.files.among(self._damaged).values():
            if file.part_of and file.key == self._assembler.key(file.url):
                yield self._assembler.request(file.url, FileStep.PREVIEW, FileHints(is_item=True), self.url)

    def _request(self, wanted: Wanted) -> QueuedRequest | None:
        key, label = self.key(wanted.url), wanted.label
        hints = FileHints(media_type=wanted.media_type, is_item=wanted.is_item)
        if info := info_address(wanted.url):
            is_full = asks_full_size(wanted.url)
            if wanted.is_original or key in self._served or (is_full and label == FILE):
                self._served.add(key)
                hints.whole = wanted.url
                if label == FILE:
                    return self._assembler.request(info, FileStep.SERVICE, hints, wanted.parent)
                return None if is_full else self._assembler.request(wanted.url, FileStep.PREVIEW, hints, wanted.parent)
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
        request.hints, request.key = hints, digest(self.run + key) if self.frontier.knows(key) else key
        return request

    def _copy_from_crawl(self, key: str, wanted: Wanted) -> bool:
        pages, files = self.workspace.pages, self.workspace.files
        stored = pages.get(key)
        if not stored or not (page := pages.load(stored)) or self.workspace.records.is_flawed(key, Reason.TRUNCATED):
            return False
        if wanted.label == FILE and read_descriptor(page, wanted.url, wanted.media_type):
            return False
        if (old := files.get(key)) and key not in self._damaged and old.sha256 == sha256(page.body).hexdigest():
            return True
        if wanted.label == FILE and kind_of(page) != FileType.HTML:
            (path := files.partial(key)).write_bytes(page.body)
            saved = self._saved_file(key, wanted.url, path, page, wanted.media_type)
            saved.flaw = flaw_of(self.workspace.folder / saved.path)
            PutFile(saved).apply(self.workspace, self.crawl)
        return True

    def _saved_file(self, key: str, url: str, whole: Path, page: Page, expected: str) -> SavedFile:
        declared, expected = declared_type(page), "" if "*" in expected else expected
        media_type = (expected or named_type(url) or declared) if declared in _VAGUE else declared
        path, checksum, size = self.workspace.files.take(whole, media_type)
        kept: dict[str, str] = {
            name: page.headers[name]
            for name in ("content-type", "etag", "last-modified", CAPTURED)
            if name in page.headers
        }
        return SavedFile(key=key, url=url, path=path, sha256=checksum, size=size, media_type=media_type, headers=kept)

    def more(self) -> Iterable[QueuedRequest]:
        return self._assembler.joins()

    def refusal(self, request: QueuedRequest) -> Problem | None:
        if STREAMED.match(request.url):
            return Problem(Reason.STREAM, "only a streaming server has it")
        hints = request.hints_as(FileHints)
        is_ours = request.url in self.scope or site_of(request.url) == self.scope.site
        is_allowed = is_ours or (hints.is_item and self.options.outside_files) or hints.step == FileStep.JOIN
        return None if is_allowed or request.label == SCRIPT else Problem(Reason.OUT_OF_SCOPE)

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        return None

    def _address(self, request: QueuedRequest) -> str:
        """The one that its record knows it by."""
        return request.hints_as(FileHints).origin or request.url

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        """What leads on to other files is always read again, since those may have changed though it has not."""
        hints, url = request.hints_as(FileHints), self._address(request)
        is_piece = hints.step in (FileStep.PIECE, FileStep.PREVIEW)
        old = self.workspace.files.get(self._assembler.key(url) if is_piece else self.key(hints.whole or url))
        if not old or old.key in self._damaged or old.members or (hints.step and (old.url != url or old.flaw)):
            return {}
        return conditions(old.headers)

    async def perform(self, request: QueuedRequest) -> Page | None:
        return Page(request.url, b"") if request.hints_as(FileHints).step == FileStep.JOIN else None

    def prepare(self, queued: QueuedRequest, request: Request) -> None:
        self._assembler.estimate(queued)
        self._spools[queued.id] = target = spool.Spool(self.workspace.files.partial(queued.key))
        request.headers.update(target.headers())
        timeout = self.options.timeout * (PATIENCE**queued.attempts if target.size else 1)
        request.meta.update({spool.SPOOL: target, "download_maxsize": 0, "download_timeout": timeout})

    def answered(self, result: FetchResult) -> None:
        if not (target := self._spools.pop(result.request.id, None)):
            return
        target.close()
        has_grown = target.size > target.size_before
        if target.is_live and result.problem:
            target.discard()
            result.fail(Problem(Reason.STREAM, "it is live"))
        elif result.state == RequestState.QUEUED and has_grown and result.page and result.page.status == 206:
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

    def failed(self, result: FetchResult, problem: Problem) -> None:
        self._assembler.failed(result, problem)
        # A part, or one way to a picture, may fail while the file is still there.
        if problem.reason == Reason.BROKEN and not result.request.hints_as(FileHints).step:
            result.changes.append(NoteGoneFile(self.key(self._address(result.request))))

    async def read(self, result: FetchResult, page: Page) -> Document:
        return Document(declared_type(page))

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        request, target, result.document = result.request, self._spools[result.request.id], None
        target.close()
        if result.unchanged:
            return
        if request.hints_as(FileHints).step == FileStep.JOIN:
            await self._join(result)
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
        await self._keep(result, page, target)

    async def _keep(self, result: FetchResult, page: Page, target: spool.Spool) -> None:
        request, hints = result.request, result.request.hints_as(FileHints)
        url = self._address(request)
        with target.path.open("rb") as file:
            opening = Page(url, file.read(OPENING), page.content_type)
        descriptor: Descriptor | None = None
        may_describe = request.label == FILE or hints.step in (FileStep.SERVICE, FileStep.TRACK)
        if may_describe and may_be_text(opening.body) and target.size <= MAX_DESCRIPTOR:
            whole = Page(page.url, target.path.read_bytes(), page.content_type)
            descriptor = await asyncio.to_thread(read_descriptor, whole, hints.whole or url, hints.media_type)
        if not descriptor and (problem := _not_the_file(request, opening)):
            target.discard()
            result.fail(problem)
            return
        expected = "" if descriptor or hints.step == FileStep.SERVICE else hints.media_type
        saved = await asyncio.to_thread(self._saved_file, self.key(url), url, target.path, page, expected)
        saved.is_requisite, result.size = request.label not in (FILE, PART), saved.size
        if isinstance(descriptor, list) and request.label == FILE:
            saved.members, saved.part_of = descriptor, saved.key
        elif descriptor or hints.step:
            self._assembler.take(result, saved, descriptor)
        if not (saved.part_of or saved.is_requisite or saved.flaw):
            saved.flaw = await asyncio.to_thread(flaw_of, self.workspace.folder / saved.path)
        result.changes.append(PutFile(saved))
        members = descriptor.subtitles if isinstance(descriptor, MasterPlaylist) else saved.members
        if members and request.depth >= MAX_NESTING:
            result.fail(Problem(Reason.UNREADABLE, "its playlists lead on and on"))
        else:
            self._follow(
                result, (Wanted(one.url, FILE, request.parent, one.media_type, hints.is_item) for one in members)
            )
        is_style = saved.media_type == "text/css" or url.endswith(".css")
        if is_style and saved.size <= MAX_STYLE_SHEET and request.depth < self.options.depth:
            css = (self.workspace.folder / saved.path).read_text(encoding="utf-8", errors="replace")
            self._follow(result, (Wanted(found, REQUISITE, page.url) for found in in_style_sheet(page.url, css)))
        self._count(saved.size)

    def _follow(self, result: FetchResult, files: Iterable[Wanted]) -> None:
        for following in filter(None, map(self._request, files)):
            following.depth = result.request.depth + 1
            result.follow(following)

    async def _join(self, result: FetchResult) -> None:
        try:
            joined = await self._assembler.join(result)
        except ValueError as error:
            result.fail(Problem(Reason.UNREADABLE, str(error)))
            return
        except Refused as refusal:
            result.fail(refusal.problem)
            return
        result.changes += [PutFile(joined)] if joined else []
        result.state = RequestState.SKIPPED  # Nothing was sent, so it is not logged as a request.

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
        shortfall = Shortfall(self, self._items)
        put_item_files(self.workspace, self.name, shortfall.item_files(), shortfall.saved_by_host())
        return Coverage(list(shortfall.gaps()))


def _not_the_file(request: QueuedRequest, opening: Page) -> Problem | None:
    """Why an answer that is no descriptor is not the file either."""
    hints = request.hints_as(FileHints)
    is_page = kind_of(opening) == FileType.HTML and b"<" in opening.body[:200] and "html" in opening.content_type
    if is_page and (hints.media_type or named_type(opening.url)):
        is_needed = request.label == FILE or hints.step in (FileStep.PIECE, FileStep.TRACK)
        return Problem(Reason.ERROR_PAGE if is_needed else Reason.BROKEN, "a web page came for a file")
    is_tiled = hints.step == FileStep.ATTEMPT or (not hints.step and descriptor_type(opening.url, hints.media_type))
    if is_tiled and opening.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{")):
        return Problem(Reason.UNREADABLE, "it is no picture, and does not say where the tiles are")
    return None
