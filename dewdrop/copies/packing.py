"""Reads packed data piece by piece, and stops at a zip bomb."""

import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

BLOCK = 2**16
MAX_RATIO, FREE_BYTES = 100, 200_000_000
"""Past so many bytes, data may grow only so many times when it is unpacked. Text grows about ten times."""
GZIP = b"\x1f\x8b\x08"


class ZipBomb(Exception):
    def __init__(self) -> None:
        super().__init__(f"it unpacks to over {MAX_RATIO} times its size")


def check_growth(unpacked: int, packed: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_RATIO * packed):
        raise ZipBomb


def blocks(stream: Any) -> Iterator[bytes]:
    return iter(lambda: stream.read(BLOCK), b"")


def within_limit(pieces: Iterable[bytes], packed: int) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        check_growth(size := size + len(piece), packed)
        yield piece


def write_all(pieces: Iterable[bytes], target: Path) -> bool:
    """False if the data broke off. What came before that is written."""
    with target.open("wb") as file:
        try:
            for piece in pieces:
                file.write(piece)
        except (zlib.error, EOFError):
            return False
    return True


class GzipMember(io.RawIOBase):
    """The one member that begins where the file stands. Neither `gzip` nor warcio says where a damaged one ends."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._start, self._size = file, file.tell(), 0
        self._zlib = zlib.decompressobj(zlib.MAX_WBITS | 16)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def readinto(self, buffer: Any) -> int:
        while not self._zlib.eof:
            packed = self._zlib.unconsumed_tail or self._file.read(io.DEFAULT_BUFFER_SIZE)
            if data := self._zlib.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                self._size += len(data)
                check_growth(self._size, self._file.tell() - self._start)
                return len(data)
            if not packed:
                raise EOFError
        return 0

    @property
    def end(self) -> int:
        """Its offset in the file, once all has been read."""
        return self._file.tell() - len(self._zlib.unused_data)
