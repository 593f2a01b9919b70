"""Follows descriptors to the parts of a file, through the queue, and joins those when the queue has run dry."""

import asyncio
import logging
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, convert, structs, to_builtins

from dewdrop.analysis import data
from dewdrop.crawl.changes import SetState
from dewdrop.crawl.outcomes import PASSING, Refused
from dewdrop.crawl.result import FetchResult
from dewdrop.extract.strings import decode
from dewdrop.model import Page, Problem, QueuedRequest, Reason, RecordFile, RequestState, digest
from dewdrop.sources.files.descriptors import Descriptor
from dewdrop.sources.files.flaws import picture_size
from dewdrop.sources.files.hints import PART, FileHints, FileStep, part_key
from dewdrop.sources.files.hls import MasterPlaylist, MediaPlaylist, Segment, read_hls
from dewdrop.sources.files.image_api import Attempt, ImageService, without_info
from dewdrop.sources.files.join_streams import join_stream
from dewdrop.sources.files.join_tiles import join_tiles
from dewdrop.sources.files.spool import no_room
from dewdrop.sources.files.tiles import Pyramid, TileGrid
from dewdrop.sources.links.scoped import ScopedSource
from dewdrop.store.files import SavedFile

logger = logging.getLogger(__name__)
T = TypeVar("T")

JOIN_SECONDS = 4 * 3600  # Many times what the largest picture takes.
# Every descriptor is read before any piece is asked for, so that the number of requests is known beforehand.
_PRIORITIES = {FileStep.PIECE: 1.0, FileStep.PREVIEW: -1.0}
_FIRST = 2.0
_STATE = "assembly "
_LOSSLESS = ("image/png", "image/gif", "image/tiff")
BASE = "content-location"
"""The header in which a saved playlist keeps the address that its own are relative to."""


class Assembly(Struct, omit_defaults=True):
    """A file that waits for its parts."""

    url: str
    parent: str
    grid: TileGrid | None = None
    tracks: list[str] = []
    subtitles: list[RecordFile] = []


class Assembler:
    def __init__(self, source: ScopedSource, damaged: Collection[str]) -> None:
        self._source, self._damaged = source, damaged
        self._files, self._folder = source.workspace.files, source.workspace.folder
        self._has_estimated = self._lacks_ffmpeg = False

    def key(self, url: str) -> str:
        return part_key(self._source.key(url))

    def request(self, url: str, step: FileStep, hints: FileHints, parent: str) -> QueuedRequest:
        """`hints` are those of the file, or of an earlier step towards it."""
        key = self.key(url)
        if step not in _PRIORITIES:
            # Two files may share a descriptor, and a damaged file goes through its steps again.
            is_again = step == FileStep.JOIN or self._source.key(hints.whole) in self._damaged
            key = digest(f"{step} {len(hints.attempts)} {hints.whole} {key} {self._source.run * is_again}")
        elif key in self._damaged:
            key = digest(self._source.run + key)
        hints = structs.replace(hints, step=step, via=[], origin="")
        if step != FileStep.ATTEMPT:
            hints.attempts, hints.size = [], None
        priority = _PRIORITIES.get(step, _FIRST)
        return QueuedRequest(url=url, label=PART, parent=parent, priority=priority, key=key, hints=hints)

    def _follow(self, result: FetchResult, urls: Iterable[str], step: FileStep, **hints: Any) -> None:
        given = structs.replace(result.request.hints_as(FileHints), **hints)
        for url in dict.fromkeys(urls):
            result.follow(self.request(url, step, given, result.request.parent))

    def take(self, result: FetchResult, saved: SavedFile, descriptor: Descriptor | None) -> None:
        """Go on from a descriptor or a part. `saved` is made a part, unless it proves to be the file itself."""
        hints = result.request.hints_as(FileHints)
        hints.whole = hints.whole or saved.url
        saved.key, saved.part_of = self.key(saved.url), self._source.key(hints.whole)
        if saved.key in self._damaged and (old := self._files.get(saved.key)):
            saved.part_of, saved.headers = old.part_of, old.headers | saved.headers
        if hints.step == FileStep.ATTEMPT:
            self._judge(result, saved)
        elif isinstance(descriptor, ImageService):
            self._attempt(result, descriptor.attempts, size=(descriptor.width, descriptor.height))
        elif hints.step == FileStep.SERVICE:
            self._attempt(result, without_info(hints.whole))
        elif isinstance(descriptor, MediaPlaylist) and descriptor.problem:
            result.fail(descriptor.problem)
        elif isinstance(descriptor, MediaPlaylist):
            saved.headers[BASE] = result.request.url
            self._follow(result, (segment.url for segment in descriptor.segments), FileStep.PIECE)
            if not hints.step:
                self._await(result, tracks=[saved.url])
        elif hints.step == FileStep.TRACK:
            result.fail(Problem(Reason.UNREADABLE, "the stream's playlist is damaged"))
        elif isinstance(descriptor, MasterPlaylist):
            self._follow(result, descriptor.tracks, FileStep.TRACK)
            self._await(result, tracks=descriptor.tracks, subtitles=descriptor.subtitles)
        elif isinstance(descriptor, Pyramid):
            self._tile(result, descriptor)

    def _await(self, result: FetchResult, **parts: Any) -> None:
        assembly = Assembly(result.request.hints_as(FileHints).whole, result.request.parent, **parts)
        result.changes.append(self._state(assembly.url, assembly))

    def _state(self, url: str, assembly: Assembly | None) -> SetState:
        return SetState(self._source.name, _STATE + self._source.key(url), to_builtins(assembly))

    def _tile(self, result: FetchResult, pyramid: Pyramid, in_hand: str = "") -> None:
        grid, *smaller = pyramid.levels
        if grid.is_too_large:
            size = f"{grid.width:,} × {grid.height:,} pixels in {grid.count:,} tiles"
            result.fail(Problem(Reason.TOO_MANY_PARTS, size))
            return
        urls = (tile.url for tile in grid.tiles() if tile.url != in_hand)
        self._follow(result, urls, FileStep.PIECE, media_type="image/*")
        if self._source.options.files == "all":
            urls = (tile.url for level in smaller for tile in level.tiles())
            self._follow(result, urls, FileStep.PREVIEW, media_type="image/*")
        self._await(result, grid=grid)

    def _attempt(self, result: FetchResult, attempts: list[Attempt], **hints: Any) -> None:
        self._follow(result, [one.url for one in attempts[:1]], FileStep.ATTEMPT, attempts=attempts, **hints)

    def _judge(self, result: FetchResult, saved: SavedFile) -> None:
        """A server may quietly send a smaller picture than it was asked for."""
        hints = result.request.hints_as(FileHints)
        attempt, *rest = hints.attempts
        if attempt.pyramid:
            self._tile(result, attempt.pyramid, in_hand=attempt.url)
            return
        size = picture_size(self._folder / saved.path) if hints.size else None
        if size and hints.size and size[0] < hints.size[0] and size[1] < hints.size[1]:
            saved.flaw = "the server gives only {:,} × {:,} of its {:,} × {:,} pixels".format(*size, *hints.size)
        if saved.flaw and any(one.pyramid for one in rest):
            self._attempt(result, rest)
        else:
            saved.key, saved.part_of = saved.part_of, ""

    def failed(self, result: FetchResult, problem: Problem) -> None:
        """Try the next way to a picture. What may pass stays a failure, so that the next run asks again."""
        hints = result.request.hints_as(FileHints)
        may_pass = problem.reason in PASSING
        if hints.step == FileStep.SERVICE:
            self._attempt(result, without_info(hints.whole))
        elif hints.step == FileStep.ATTEMPT and hints.attempts[1:] and problem.reason != Reason.TOO_MANY_PARTS:
            if may_pass and hints.attempts[0].pyramid:
                return
            # A server that fails to make the whole picture may well manage its tiles.
            may_pass &= not any(one.pyramid for one in hints.attempts)
            rest = hints.attempts[1:]
            self._attempt(
                result, rest if may_pass else [one for one in rest if one.url != hints.attempts[0].url] or rest
            )
        else:
            return
        if not may_pass:
            result.state, result.problem = RequestState.DONE, None

    def _waiting(self) -> Iterator[Assembly]:
        stored = self._source.workspace.state.all(self._source.name)
        return (convert(value, Assembly) for name, value in stored.items() if name.startswith(_STATE) and value)

    def estimate(self, request: QueuedRequest) -> None:
        """Say what is to come, before the first tile or segment is asked for."""
        if not self._has_estimated and request.hints_as(FileHints).step == FileStep.PIECE:
            self._has_estimated = True
            count = self._source.frontier.counts[RequestState.QUEUED] + 1
            minutes = count * self._source.options.delay / 60
            time = f", which take at least {minutes:,.0f} minutes" if minutes >= 2 else ""
            logger.info("Some files come as tiles or segments. Requests still to make: %s%s.", f"{count:,}", time)

    def joins(self) -> Iterator[QueuedRequest]:
        for assembly in self._waiting():
            yield self.request(assembly.url, FileStep.JOIN, FileHints(whole=assembly.url), assembly.parent)

    def _pieces(self, assembly: Assembly) -> list[list[Segment]]:
        """By track. Empty if a playlist is missing or cannot be used."""
        if assembly.grid:
            return [[Segment(tile.url) for tile in assembly.grid.tiles()]]
        tracks = []
        for url in assembly.tracks:
            if not (saved := self._files.get(self.key(url))) or BASE not in saved.headers:
                return []
            text = decode(Page(url, (self._folder / saved.path).read_bytes()))[0].removeprefix("\ufeff")
            playlist = read_hls(saved.headers[BASE], text)
            tracks.append(playlist.segments if isinstance(playlist, MediaPlaylist) else [])
        return tracks

    async def join(self, result: FetchResult) -> SavedFile | None:
        """What is missing is left out, and named as the file's flaw. None if there is nothing new to save."""
        url = result.request.hints_as(FileHints).whole
        key, stored = self._source.key(url), self._source.workspace.state.get(*self._state(url, None)[:2])
        if not stored:
            return None
        assembly = convert(stored, Assembly)
        tracks = [[(piece, self.key(piece.url)) for piece in track] for track in self._pieces(assembly)]
        held = self._files.among({part for track in tracks for _, part in track})
        if not tracks or not all(any(part in held for _, part in track) for track in tracks):
            return None
        parts = [held.get(part) for track in tracks for _, part in track]
        made_from = digest(repr([assembly.subtitles, *(part and part.sha256 for part in parts)]))
        # Before the file is struck off, so that the next run tries again.
        library = None if assembly.grid else await self._ffmpeg()
        if all(parts):
            result.changes.append(self._state(url, None))
        if (old := self._files.get(key)) and old.made_from == made_from and key not in self._damaged:
            return None
        target, lost = self._files.partial(f"joined-{key}"), parts.count(None)
        if assembly.grid:
            paths = [self._folder / part.path if part else None for part in parts]
            is_lossless = all(part.media_type in _LOSSLESS for part in parts if part)
            media_type, lost = await self._work(join_tiles, assembly.grid, paths, is_lossless, target)
        else:
            found = [[(one, self._folder / held[part].path) for one, part in track if part in held] for track in tracks]
            media_type = await self._work(join_stream, found, target, library)
        path, checksum, size = await asyncio.to_thread(self._files.take, target, media_type)
        saved = SavedFile(key=key, url=url, path=path, sha256=checksum, size=size, media_type=media_type)
        saved.made_from, saved.members = made_from, assembly.subtitles
        if lost:
            saved.flaw = f"it lacks {lost:,} of its {len(parts):,} {'tiles' if assembly.grid else 'segments'}"
        return saved

    async def _ffmpeg(self) -> Path:
        """Raises Refused if it cannot be fetched, which is tried once in a run."""
        if not self._lacks_ffmpeg:
            try:
                return await asyncio.to_thread(data.install, data.FFMPEG)
            except data.MissingData as error:
                logger.warning("%s Until then, the segments of streams are saved but not joined.", error)
                self._lacks_ffmpeg = True
        raise Refused(Problem(Reason.NEEDS_PROGRAM, "FFmpeg"))

    async def _work(self, function: Callable[..., T], *args: Any) -> T:
        """In a worker process, which a damaged part can crash and a user can stop."""
        try:
            return await asyncio.wrap_future(self._source.context.workers.submit(function, *args, timeout=JOIN_SECONDS))
        except OSError as error:
            if isinstance(error, TimeoutError):
                raise
            raise no_room(error, self._folder) from error

    def clear_scratch(self) -> None:
        """That of a join which was killed."""
        for folder in self._files.partial("any").parent.glob("joining-*"):
            shutil.rmtree(folder, ignore_errors=True)
