"""A recording's captions, as a browser takes them and as text."""

import re
from base64 import b64encode
from html import unescape
from pathlib import Path
from typing import NamedTuple

from dewdrop.escaping import language_tag, one_line
from dewdrop.extract.strings import decode
from dewdrop.model import Page, RecordFile

MAX_BYTES = 3_000_000  # Some thirty hours of speech.
_TIMING = re.compile(r"^[ \t]*[\d:.,]+[ \t]*-->.*$", re.M)
_TAG = re.compile(r"<[^<>]*>")


class Track(NamedTuple):
    source: str
    """It holds the captions themselves, since a page that is opened from disk may not load them from a file."""
    label: str
    language: str
    lines: list[str]


def track(workspace: Path, file: RecordFile) -> Track | None:
    """From WebVTT or SubRip. Any other kind is only offered as a file."""
    if (file.size or 0) > MAX_BYTES:
        return None
    text = "\n".join(decode(Page(file.url, (workspace / file.path).read_bytes(), "text/plain"))[0].splitlines()).strip()
    cues = [parts[1] for block in re.split(r"\n\s*\n", text) if (parts := _TIMING.split(block, 1))[1:]]
    if not cues:
        return None
    if not text.startswith("WEBVTT"):
        text = "WEBVTT\n\n" + _TIMING.sub(lambda timing: timing[0].replace(",", "."), text)
    source = "data:text/vtt;base64," + b64encode(f"{text}\n".encode(errors="replace")).decode()
    lines = [one_line(unescape(_TAG.sub("", cue))) for cue in cues]
    return Track(source, one_line(file.label), language_tag(file.language), lines)
