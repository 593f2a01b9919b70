"""Makes the index of a workspace's copies, unless it is up to date."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from dewdrop import __version__
from dewdrop.copies.archives import Archive
from dewdrop.copies.folders import Folder, files_in
from dewdrop.copies.keys import loose_key, request_key
from dewdrop.escaping import printable
from dewdrop.extract.media import is_document, named_type
from dewdrop.model import Progress, digest
from dewdrop.options.copies import ARCHIVE_ENDINGS
from dewdrop.progress import report_bytes
from dewdrop.store.copy_index import CopyEntry, CopyIndex, CopyRequest
from dewdrop.urls import site_of

STEP, TICK = "Listing what the copy holds", 200
Listed = tuple[CopyEntry | CopyRequest, list[str]]


def is_page(entry: CopyEntry) -> bool:
    """A record that revisits another may leave its headers out."""
    return "html" in entry.media_type or not (entry.media_type or named_type(entry.url))


def _is_text(entry: CopyEntry) -> bool:
    is_named = entry.media_type == "application/octet-stream" and is_document(named_type(entry.url))
    return entry.status == 200 and (is_page(entry) or is_named or is_document(entry.media_type))


def _signature(copies: Mapping[Path, str], files: Mapping[Path, list[str]], folder: Path) -> str:
    signature = digest(ascii((__version__, folder, copies)))
    for root, names in files.items():
        for name in names:
            about = (root / name).stat()
            signature = digest(ascii((signature, name, about.st_size, about.st_mtime_ns)))
    return signature


def _listed(root: Path, files: list[str], site: str, scratch: Path, damaged: list[str]) -> Iterator[Listed]:
    archives = [file for file in files if not file or file.lower().endswith(ARCHIVE_ENDINGS)]
    for name in archives:
        archive = Archive(root / name, scratch)
        yield from ((found, []) for found in archive)
        damaged += [str(root / name)] if archive.is_damaged else []
    folder = Folder(root, sorted(set(files) - set(archives)), site)
    if files and (folder.pages or not archives):
        yield from folder
        damaged += [str(root / name) for name in folder.unreadable]


def open_index(copies: Mapping[Path, str], folder: Path, progress: Progress) -> CopyIndex:
    """`copies` gives for each the address that the user said it had, if any. `folder` is the index's own."""
    files = {root: files_in(root) if root.is_dir() else [""] for root in copies}
    signature, path = _signature(copies, files, folder.resolve()), folder / "index.sqlite"
    if path.exists():
        if (index := CopyIndex(path)).signature == signature:
            return index
        index.close()
    shutil.rmtree(folder, ignore_errors=True)
    (scratch := folder.resolve() / "unpacked").mkdir(parents=True)
    index, damaged = CopyIndex(unfinished := path.with_suffix(".new")), list[str]()
    done, total = 0, sum((root / name).stat().st_size for root, names in files.items() for name in names)
    for root, site in copies.items():
        for at, (found, aliases) in enumerate(_listed(root, files[root], site, scratch, damaged)):
            if at % TICK == 0:
                report_bytes(progress, STEP, done, total)
            if isinstance(found, CopyEntry):
                done += found.size
                keys = [key for url in aliases for key in (request_key(url), loose_key(url))]
                index.add(found, root, site_of(found.url), _is_text(found), request_key(found.url), keys)
            elif found.method != "GET":
                index.add_request(found, request_key(found.url, found.method, found.body))
    index.finish(signature, [printable(name.encode(errors="replace").decode()) for name in damaged])
    index.close()
    return CopyIndex(unfinished.replace(path))
