"""Tells a file from a description of where its parts are, by what the server answers."""

import re

from dewdrop.extract.sniff import declared_type
from dewdrop.extract.strings import decode
from dewdrop.model import Page, RecordFile
from dewdrop.sources.files.hls import MasterPlaylist, MediaPlaylist, read_hls
from dewdrop.sources.files.image_api import ImageService, read_service
from dewdrop.sources.files.playlists import read_playlist
from dewdrop.sources.files.tiles import Pyramid, read_pyramid

MAX_DESCRIPTOR = 20_000_000  # Bytes: room for the most segments that are joined.
_PLAYED = re.compile(r"\b(?:audio|video)/|mpegurl|realmedia|\.(?:m3u8?|ram|rpm)(?:\?|$)", re.I)

Descriptor = Pyramid | ImageService | MasterPlaylist | MediaPlaylist | list[RecordFile]


def may_be_text(opening: bytes) -> bool:
    return b"\0" not in opening or opening[:2] in (b"\xff\xfe", b"\xfe\xff")


def read_descriptor(page: Page, known_as: str, expected: str) -> Descriptor | None:
    """`known_as` is the address that a record has for the file, and `expected` its media type there."""
    if len(page.body) > MAX_DESCRIPTOR or not may_be_text(page.body[:1024]):
        return None
    url, text = page.url, decode(page)[0].removeprefix("\ufeff")
    return (
        read_hls(url, text)
        or read_service(url, text, known_as)
        or read_pyramid(url, text)
        or read_playlist(url, text, any(map(_PLAYED.search, (expected, declared_type(page), url))))
    )
