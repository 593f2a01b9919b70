"""One record's files in the site: its pages to turn, its recordings and its downloads."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dewdrop.escaping import in_bytes, one_line
from dewdrop.export.site.addresses import file_of
from dewdrop.export.site.captions import Track, track
from dewdrop.export.site.pictures import CARD, PAGE, ZOOM, Picture
from dewdrop.model import FileRole, RecordFile
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

Place = Callable[[str, str], object]
"""Puts the file at a path of the workspace into the site, at an address."""
_PLAYED = re.compile(r"(?:audio|video)/(?:x-)?(?:mp[34]|m4[av]|aac|ogg|opus|webm|wave?|flac|quicktime)|audio/mpeg")


class Sheet(NamedTuple):
    """One picture, or one page of a picture file."""

    small: str
    shown: str
    large: str
    label: str
    section: tuple[str, ...]


class Chapter(NamedTuple):
    title: str
    first: int
    """Its first sheet, from 1."""
    chapters: list["Chapter"]


class Recording(NamedTuple):
    address: str
    is_sound: bool
    label: str
    tracks: list[Track]


class Download(NamedTuple):
    address: str
    name: str
    media_type: str
    size: str
    is_assembled: bool


def chapters(sheets: Sequence[tuple[int, Sheet]], depth: int = 0) -> list[Chapter]:
    runs = ((name, list(run)) for name, run in groupby(sheets, lambda one: one[1].section[depth : depth + 1]))
    return [Chapter(one_line(name[0]), run[0][0], chapters(run, depth + 1)) for name, run in runs if name]


class RecordMedia:
    """Each address that it gives is from the top of the site, and the file is there."""

    def __init__(self, workspace: Workspace, files: Sequence[RecordFile], place: Place) -> None:
        self._workspace, self._place = workspace, place
        self._saved = [file for file in files if file.path]
        self._own = list({file.sha256: file for file in self._saved if file.role != FileRole.THUMBNAIL}.values())
        self._pictures: dict[str, Picture] = {}
        self._in_text: set[str] = set()
        self._placed: set[str] = set()
        self.is_asked = False
        self.checksums: set[str] = set()
        self.moved = [(file.url, self._address(file)) for file in self._saved]
        self.unsaved = len({file.url for file in files if not file.path and file.role != FileRole.THUMBNAIL})

    def _address(self, file: RecordFile, path: str = "") -> str:
        """Of a saved file, or of a reduced copy of it."""
        is_copy = path not in ("", file.path)
        address = f"media/reduced/{path.split('/', 2)[2]}" if is_copy else file_of(file.url, file.path, file.sha256)
        if address not in self._placed:
            self._placed.add(address)
            self._place(path or file.path, address)
        self.checksums.update(() if is_copy else [file.sha256])
        return address

    def _picture(self, file: RecordFile) -> Picture:
        if file.sha256 not in self._pictures:
            self._pictures[file.sha256] = Picture(self._workspace.folder, file)
        return self._pictures[file.sha256]

    def _first_at(self, file: RecordFile, side: int) -> str:
        path = self._picture(file).first_at(side) if file.media_type.startswith("image/") else ""
        return path and self._address(file, path)

    def _file_at(self, url: str) -> RecordFile | None:
        self.is_asked = True
        if not (saved := self._workspace.files.get(key_of(url))):
            return None
        return RecordFile(saved.url, FileRole.ORIGINAL, saved.media_type, saved.path, saved.sha256, saved.size)

    def linked(self, url: str) -> str:
        """A saved file that its text links to."""
        if not (file := self._file_at(url)) or "html" in file.media_type:
            return ""
        self._in_text.add(file.sha256)
        return self._address(file)

    def illustration(self, url: str) -> str:
        """A saved picture that stands in its text."""
        if not (file := self._file_at(url)):
            return ""
        self._in_text.add(file.sha256)
        return self._first_at(file, PAGE)

    def _sheets(self, files: Sequence[RecordFile]) -> Iterator[Sheet]:
        for file in (file for file in files if file.media_type.startswith("image/")):
            frames = (picture := self._picture(file)).frames
            for number, frame in enumerate(frames, 1):
                if (shown := picture.at(PAGE, frame)) and (small := picture.at(CARD, frame)):
                    paths = (small, shown, picture.at(ZOOM, frame) or shown)
                    label = one_line(f"{file.label} ({number})" if file.label and frames[1:] else file.label)
                    small, shown, large = (self._address(file, path) for path in paths)
                    yield Sheet(small, shown, large, label, file.section)

    def sheets(self, but_for_text: bool) -> list[Sheet]:
        """The thumbnail stands in for originals that are missing. An essay's pictures are not shown twice."""
        hidden = self._in_text if but_for_text else set()
        sheets = list(self._sheets([file for file in self._own if file.sha256 not in hidden]))
        return sheets or list(self._sheets([] if hidden else self._thumbnails))

    @property
    def _thumbnails(self) -> list[RecordFile]:
        return [file for file in self._saved if file.role == FileRole.THUMBNAIL]

    def card_picture(self) -> str:
        return next(filter(None, (self._first_at(file, CARD) for file in (*self._thumbnails, *self._own))), "")

    def recordings(self) -> list[Recording]:
        """Captions belong to the recording before them, or else to the first."""
        found, waiting = list[Recording](), list[Track]()
        for file in self._own:
            if _PLAYED.fullmatch(file.media_type):
                found.append(Recording(self._address(file), file.media_type[0] == "a", one_line(file.label), waiting))
                waiting = []
            elif file.role == FileRole.CAPTIONS and (captions := track(self._workspace.folder, file)):
                (found[-1].tracks if found else waiting).append(captions)
        return found

    def downloads(self) -> list[Download]:
        found = []
        for file in self._own:
            name = (address := self._address(file)).rpartition("/")[2]
            name = " · ".join(filter(None, (one_line(file.label), name.partition("-")[2] or name)))
            found.append(Download(address, name, file.media_type, in_bytes(file.size or 0), file.is_assembled))
        return found
