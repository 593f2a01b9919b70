"""Puts saved files into an export, under names that are legal and distinct on every system."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from slugify import slugify

from dewdrop.export.withheld import Withheld
from dewdrop.model import FileRole, Record, RecordFile
from dewdrop.store.files import SavedFile
from dewdrop.store.workspace import Workspace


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


def other_files(workspace: Workspace, taken: set[str]) -> Iterator[SavedFile]:
    """What was saved for its own sake and belongs to no record that was written. `taken` holds checksums."""
    withheld = Withheld(workspace)
    for file in workspace.files.all():
        if not (file.is_requisite or file.part_of or file.sha256 in taken or withheld.hides_file(file)):
            taken.add(file.sha256)
            yield file


def place(source: Path, target: Path) -> None:
    """As a hard link where the disk allows, which takes no more room."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except FileExistsError:
        pass
    except OSError:
        shutil.copyfile(source, target)
