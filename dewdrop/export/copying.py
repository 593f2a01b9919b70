"""Puts saved files into an export, under names that are legal and distinct on every system."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from os.path import samestat
from pathlib import Path, PurePosixPath
from time import time_ns
from urllib.parse import unquote, urlsplit

from slugify import slugify

from dewdrop.export.withheld import Withheld
from dewdrop.model import FileRole, Progress, Record, RecordFile
from dewdrop.store.files import DAMAGED, FOLDER, SavedFile, sha256_of
from dewdrop.store.workspace import Workspace

_STORED = re.compile(rf"{FOLDER}/\w\w/([0-9a-f]{{64}})\.\w+")
"""The path of a saved file, which names its checksum."""


def name_for(prefix: object, url: str, path: str) -> str:
    """The prefix makes it distinct, and the store's own path gives the suffix."""
    stem = slugify(PurePosixPath(unquote(urlsplit(url).path)).stem, max_length=60)
    return f"{prefix}{'-' if stem else ''}{stem}{PurePosixPath(path).suffix}"


def saved_files(record: Record, with_thumbnail: bool = False) -> list[tuple[str, RecordFile]]:
    """Each of a record's saved files once, with its name. The thumbnail stands in for an original that is missing."""
    saved = [file for file in record.files if file.path]
    has_picture = any(file.role == FileRole.ORIGINAL for file in saved)
    wanted = (file for file in saved if file.role != FileRole.THUMBNAIL or with_thumbnail or not has_picture)
    distinct: dict[str, RecordFile] = {}
    for file in wanted:
        distinct.setdefault(file.sha256, file)
    return [(name_for(f"{record.number}-{n}", one.url, one.path), one) for n, one in enumerate(distinct.values(), 1)]


def other_files(workspace: Workspace, taken: set[str], progress: Progress) -> Iterator[SavedFile]:
    """What was saved for its own sake and belongs to no record that was written. `taken` holds checksums."""
    withheld, total = Withheld(workspace), workspace.files.totals()[0]
    for done, file in enumerate(workspace.files.all()):
        if not (file.is_requisite or file.part_of or file.sha256 in taken or withheld.hides_file(file)):
            progress("Exporting other files", done, total)
            taken.add(file.sha256)
            yield file


class Copier:
    """An export holds copies, so that nothing done to it can reach a saved file."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        known = workspace.files.among(workspace.state.get(*DAMAGED, []))
        self.damaged = {file.path for file in known.values()}
        """The paths of the saved files that have failed a check, in this export or before it."""

    def copy(self, saved_path: str, target: Path, earlier: Path) -> bool:
        """`earlier` is the last export's copy, which serves again if it is untouched."""
        source = self._workspace.folder / saved_path
        if target.exists():
            return True
        if saved_path not in self.damaged and _is_copy(earlier, source):
            with suppress(OSError):
                os.link(earlier, target)
                return True
        checksum = match[1] if (match := _STORED.fullmatch(saved_path)) else ""
        # The last export may hold the only good copy.
        for origin in filter(Path.is_file, (source, earlier)):
            shutil.copyfile(origin, target)
            if not checksum or sha256_of(target) == checksum:
                os.utime(target, ns=(time_ns(), origin.stat().st_mtime_ns))
                self._note(saved_path, is_whole=origin is source)
                return True
        target.unlink(missing_ok=True)
        self._note(saved_path, is_whole=False)
        return False

    def is_whole(self, file: SavedFile) -> bool:
        path = self._workspace.folder / file.path
        self._note(file.path, is_whole := path.is_file() and sha256_of(path) == file.sha256)
        return is_whole

    def _note(self, saved_path: str, is_whole: bool) -> None:
        if is_whole:
            self.damaged.discard(saved_path)
        elif _STORED.fullmatch(saved_path):
            self.damaged.add(saved_path)

    def store_damage(self) -> None:
        """It is a gap until the file is mended."""
        files, state = self._workspace.files, self._workspace.state
        keys = [file.key for file in files.all() if file.path in self.damaged] if self.damaged else []
        if keys != state.get(*DAMAGED, []):
            state.put(*DAMAGED, keys)


def _is_copy(earlier: Path, source: Path) -> bool:
    """Earlier releases made hard links, which are no copies."""
    try:
        ours, theirs = earlier.stat(), source.stat()
    except OSError:
        return False
    return (ours.st_size, ours.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns) and not samestat(ours, theirs)
