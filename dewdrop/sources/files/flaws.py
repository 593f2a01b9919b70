"""Whether a file that arrived whole is cut short on the server, by what its own format says."""

import logging
import zipfile
from pathlib import Path
from typing import BinaryIO, Literal

CUT_SHORT = "it is cut short on the server"
_TAIL = 4096  # Bytes. Programs pad a file, or sign it, after its proper end.
_PICTURE_ENDS = {b"\xff\xd8\xff": b"\xff\xd9", b"\x89PNG": b"IEND\xaeB`\x82"}
_UNSTATED = 0x7FFF0000  # A recorder that cannot know a WAV file's length writes this much, or more.
_GIF_TAIL = 512  # A GIF's end is only two bytes, which more of its data would hold by chance.
_MAX_BOXES = 100_000

logging.getLogger("pyvips").setLevel(logging.ERROR)  # It warns of each flaw too, and names no file.


def flaw_of(path: Path) -> str:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(16)
        file.seek(max(0, size - _TAIL))
        tail = file.read()
        if end := next((end for start, end in _PICTURE_ENDS.items() if head.startswith(start)), None):
            is_cut = not tail.rstrip(b"\0\r\n ").endswith(end) and _stops_early(path)
        elif head.startswith((b"GIF87a", b"GIF89a")):
            is_cut = b"\0;" not in tail[-_GIF_TAIL:] and bool(picture_size(path))
        elif head.startswith((b"II*\0", b"MM\0*")):
            order: Literal["little", "big"] = "little" if head[:1] == b"I" else "big"
            is_cut = int.from_bytes(head[4:8], order) >= size or _strips_end(path) > size
        elif head.startswith(b"%PDF-"):
            is_cut = b"%%EOF" not in tail
        elif head.startswith(b"RIFF"):
            is_cut = size < int.from_bytes(head[4:8], "little") < _UNSTATED
        elif head.startswith(b"PK\3\4"):
            is_cut = not zipfile.is_zipfile(path)
        else:
            is_cut = head[4:8] == b"ftyp" and _box_overruns(file, size)
    return CUT_SHORT if is_cut else ""


def picture_size(path: Path) -> tuple[int, int] | None:
    """None if it is in a format that cannot be read."""
    import pyvips

    try:
        image = pyvips.Image.new_from_file(str(path), revalidate=True)
    except pyvips.Error:
        return None
    return image.width, image.height


def _stops_early(path: Path) -> bool:
    """Whether a picture begins well, and its data ends before its last line."""
    import pyvips

    if not picture_size(path):
        return False
    try:
        pyvips.Image.new_from_file(str(path), access="sequential", fail_on="truncated", revalidate=True).avg()
    except pyvips.Error:
        return True
    return False


def _strips_end(path: Path) -> int:
    """Where the pixels of a TIFF file's first picture end, by its own list of strips or tiles."""
    from PIL import TiffImagePlugin as tiff

    try:
        with tiff.TiffImageFile(path) as picture:
            starts = picture.tag_v2.get(tiff.STRIPOFFSETS) or picture.tag_v2[tiff.TILEOFFSETS]
            lengths = picture.tag_v2.get(tiff.STRIPBYTECOUNTS) or picture.tag_v2[tiff.TILEBYTECOUNTS]
            return int(max(map(sum, zip(starts, lengths, strict=True))))
    except (OSError, SyntaxError, ValueError, KeyError, TypeError):
        return 0


def _box_overruns(file: BinaryIO, size: int) -> bool:
    """MP4 and QuickTime files are a row of boxes, each of which states its length."""
    place = 0
    for _ in range(_MAX_BOXES):
        file.seek(place)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8 or (place := place + length) >= size:
            return place > size and header[4:8] in (b"mdat", b"moov", b"moof")
    return False
