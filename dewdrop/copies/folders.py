"""Lists a mirror or a plain folder as the answers that a server gave."""

import mimetypes
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image

from dewdrop.copies import httrack, layout, wget
from dewdrop.errors import UsageError
from dewdrop.extract.media import named_type
from dewdrop.extract.sniff import FileType, kind_of
from dewdrop.model import Page
from dewdrop.store.copy_index import CopyEntry
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of, resolve, site_of

MAX_FILES = 2_000_000  # A folder with more is a disk, named by mistake.
OPENING = 32_768  # Bytes of a page, which hold its head as a rule.
SAMPLE = 100  # Pages, from which the folder's address is worked out.
HTML = "text/html"
_TYPES = mimetypes.MimeTypes().types_map[True]
_SNIFFED = {FileType.HTML: HTML, FileType.PDF: "application/pdf", FileType.XML: "application/xml"}


def is_inside(path: Path, root: Path) -> bool:
    """Whether it is a plain file, and no symbolic link leads out of the folder on the way to it."""
    return path.is_file() and path.resolve().is_relative_to(root)


def files_in(root: Path) -> list[str]:
    """Their paths below it, less hidden files and workspaces."""
    found: list[str] = []
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        folders[:] = sorted(x for x in folders if not x.startswith(".") and not Workspace.exists(here / x))
        paths = (here / name for name in sorted(names) if not name.startswith("."))
        found += [path.relative_to(root).as_posix() for path in paths if is_inside(path, root)]
        if len(found) > MAX_FILES:
            raise UsageError(f"{root} holds over {MAX_FILES:,} files. Name the folder of the site itself.")
    return found


class Folder:
    def __init__(self, root: Path, files: Collection[str], site: str) -> None:
        self._root, self._site, self._files = root, site, set(files)
        self.unreadable: list[str] = []
        served = (file for file in files if httrack.CACHE not in file.split("/") and not file.endswith(".orig"))
        self._types = {file: kind for file in served if (kind := self._media_type(file))}
        self.pages = [file for file, kind in self._types.items() if kind == HTML]

    def _opening(self, file: str) -> bytes:
        with (self._root / file).open("rb") as opened:
            return opened.read(OPENING)

    def _media_type(self, file: str) -> str:
        """Empty for a file that the site did not serve."""
        target = wget.targets_of(file)[0]
        ending = Path(target.partition("?")[0] or file).suffix.lower()
        named = named_type(f"/{target}") or _TYPES.get(ending, "")
        try:
            opening = self._opening(file)
        except OSError:
            self.unreadable.append(file)
            return ""
        # A program's source may hold passwords.
        if httrack.is_own_file(opening) or (ending.startswith(".ph") and b"<?php" in opening):
            return ""
        if named and named != HTML and not wget.is_renamed(file.rpartition("/")[2]) and not wget.SCRIPT.search(ending):
            return named
        kind = kind_of(Page(target, opening, HTML if file.lower().endswith((".html", ".htm")) else ""))
        if kind == FileType.OTHER:
            with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(self._root / file) as picture:
                return picture.get_format_mimetype() or named
        return _SNIFFED.get(kind) or named or "application/octet-stream"

    def _logged(self) -> list[httrack.LoggedFetch]:
        found: list[httrack.LoggedFetch] = []
        for log in sorted(file for file in self._files if f"/{file}".endswith(f"/{httrack.LOG}")):
            project = log.removesuffix(httrack.LOG)
            below = {file.removeprefix(project) for file in self._types if file.startswith(project)}
            fetches = httrack.read_log(self._root / log, below)
            found += [fetch._replace(file=fetch.file and project + fetch.file) for fetch in fetches]
        return found

    def __iter__(self) -> Iterator[tuple[CopyEntry, list[str]]]:
        """Each file, with the other addresses that it may have had."""
        spread = self.pages[:: len(self.pages) // SAMPLE + 1]
        sample = {page: self._opening(page) for page in spread}
        bases, is_mirror = layout.bases(self._root, self._types, self.pages or self._types, sample, self._site)
        dates = [note.captured for page in sample.values() if (note := httrack.note_in(page))]
        is_mirror = is_mirror or bool(dates) or any(wget.is_renamed(page.rpartition("/")[2]) for page in self.pages)
        logged = self._logged()
        saved = {fetch.file: fetch for fetch in logged if fetch.status == 200}
        # HTTrack writes a page of its own in place of one that was missing.
        failed = {key_of(fetch.url): fetch for fetch in logged if fetch.status >= 400}
        yield from ((CopyEntry(url=fetch.url, status=fetch.status), []) for fetch in failed.values())
        for file, media_type in self._types.items():
            if (top := next((top for top in bases if file.startswith(top)), None)) is None:
                continue
            urls = [
                resolve("", bases[top] + target) or bases[top] for target in wget.targets_of(file.removeprefix(top))
            ]
            entry = CopyEntry(url=urls[0], file=os.fsencode(self._root / file), is_mirrored=is_mirror)
            entry.headers, entry.captured = {"content-type": media_type}, min(dates, default="")
            entry.size = (self._root / file).stat().st_size
            if media_type == HTML:
                self._read_page(entry, file, urls)
            if file in saved:
                entry.url = saved[file].url
            if file in saved or key_of(entry.url) not in failed:
                yield entry, urls

    def _read_page(self, entry: CopyEntry, file: str, urls: list[str]) -> None:
        """Take its address from what the page says, where its name leaves that open."""
        opening = self._opening(file)
        if note := httrack.note_in(opening):
            scheme = "" if "://" in note.address.partition("?")[0] else entry.url.partition("//")[0] + "//"
            noted = resolve("", scheme + note.address) or entry.url
            entry.url = noted if site_of(noted) == site_of(entry.url) else entry.url
            entry.captured = note.captured
        else:
            own = set(map(key_of, layout.own_addresses(opening)))
            entry.url = next((url for url in urls if key_of(url) in own), entry.url)
        if backup := next((name for name in wget.backups_of(file) if name in self._files), None):
            entry.file, entry.is_mirrored = os.fsencode(self._root / backup), False
