"""What HTTrack notes in its mirrors: a comment in each page, and a log of what it saved where."""

import os
import re
from collections.abc import Collection, Iterator
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from dewdrop.urls import resolve

CACHE, LOG = "hts-cache", "hts-cache/new.txt"
_OWN_FILE = re.compile(rb"<!-- Mirror and index made by HTTrack|\A# HTTrack Website Copier|\AHTTrack\d.* launched on")
_MIRRORED = re.compile(rb"(?:\r?\n)?<!-- Mirrored from ([^\r\n]{1,8000}?) by HTTrack([^>]{0,200})-->(?:\r?\n)?")
_ADDED = re.compile(rb"<!-- Added by HTTrack -->(.{0,300}?)<!-- /Added by HTTrack -->(?:\r?\n)?", re.S)
_DATE = re.compile(rb"\d\d? \w{3} \d{4} [\d:]{8}")
_STATUS, _URL, _FILE = 3, 7, 8  # The log's columns.


class MirrorNote(NamedTuple):
    address: str
    """With no scheme, as a rule."""
    captured: str


class LoggedFetch(NamedTuple):
    url: str
    status: int
    file: str
    """Empty if the mirror does not hold it."""


def is_own_file(opening: bytes) -> bool:
    """Whether it is HTTrack's list of sites, its cookies or its report."""
    return bool(_OWN_FILE.search(opening))


def note_in(page: bytes) -> MirrorNote | None:
    if not (match := _MIRRORED.search(page)):
        return None
    try:
        date = _DATE.search(match[2])
        captured = parsedate_to_datetime(date[0].decode()).replace(tzinfo=UTC).isoformat() if date else ""
    except ValueError:
        captured = ""
    return MirrorNote(match[1].decode(errors="replace"), captured)


def without_notes(page: bytes) -> tuple[bytes, str]:
    """Also the character set that the server declared, which HTTrack wrote into the page."""
    added = _ADDED.search(page)
    charset = re.search(rb"charset=([\w-]+)", added[1]) if added else None
    return _ADDED.sub(b"", _MIRRORED.sub(b"", page)), charset[1].decode() if charset else ""


def read_log(log: Path, files: Collection[str]) -> Iterator[LoggedFetch]:
    """It names files as they were on the machine that made it, so each is found by the end of its path."""
    with log.open("rb") as lines:
        for line in lines:
            cells = line.split(b"\t")
            if len(cells) <= _FILE or not re.fullmatch(rb"\d{3}", cells[_STATUS]):
                continue
            written = cells[_URL].decode(errors="replace")
            if url := resolve("", written if re.match("https?://", written) else f"http://{written}"):
                names = (os.fsdecode(x).replace("\\", "/").split("/") for x in _spellings(cells[_FILE]))
                ends = ("/".join(parts[start:]) for parts in names for start in range(len(parts)))
                file = next((end for end in ends if end in files), "")
                yield LoggedFetch(url, int(cells[_STATUS]), file)


def _spellings(name: bytes) -> tuple[bytes, bytes]:
    return unquote_to_bytes(name), name
