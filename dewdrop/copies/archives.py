"""Lists the records of WARC and WACZ files, going on after any that is damaged."""

import os
import re
import struct
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from dewdrop.copies.packing import BLOCK, GZIP, ZipBomb, blocks, check_growth, write_all
from dewdrop.copies.records import DAMAGE, describe, read_record, unpacked
from dewdrop.errors import UsageError
from dewdrop.store.copy_index import CopyEntry, CopyRequest

Found = CopyEntry | CopyRequest
_RECORD_START = re.compile(re.escape(GZIP) + rb"|WARC/[01]\.\d\d?\r?\n")
_LONGEST_START = len("WARC/0.18\r\n")
_ZIP_HEADER = struct.Struct("<26xHH")  # It ends in the lengths of the two fields that stand before a member's data.


def _next_start(file: IO[bytes], offset: int, end: int) -> int:
    for at in range(offset, end, BLOCK):
        file.seek(at)
        if match := _RECORD_START.search(file.read(BLOCK + _LONGEST_START)):
            return at + match.start()
    return end


def _after_blank_lines(file: IO[bytes], offset: int) -> int:
    file.seek(offset)
    ahead = file.read(_LONGEST_START)
    return offset + len(ahead) - len(ahead.lstrip(b"\r\n"))


class Archive:
    """`scratch` is a folder for what must be unpacked before any record of it can be read alone."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._path, self._scratch, self._unpacked = path, scratch, 0
        self.is_damaged = False

    def __iter__(self) -> Iterator[Found]:
        with self._path.open("rb") as file:
            is_zip = file.read(2) == b"PK"
        last: Found | None = None
        try:
            for found in self._in_zip() if is_zip else self._in_warc(self._path):
                # Not every crawler says which request a response answers.
                if isinstance(last, CopyRequest) and isinstance(found, CopyEntry) and last.url == found.url:
                    found.pair = found.pair or ("" if last.pair else last.record)
                yield (last := found)
        except ZipBomb as error:
            raise UsageError(f"{self._path} was not read: {error}, as only a zip bomb does.") from None

    def _spare_file(self) -> Path:
        return self._scratch / f"{sum(1 for _ in self._scratch.iterdir())}.warc"

    def _in_zip(self) -> Iterator[Found]:
        try:
            archive = ZipFile(self._path)
        except (BadZipFile, NotImplementedError, UnicodeDecodeError):
            # Its table of contents is at its end. The records before a cut can still be found.
            self.is_damaged = True
            yield from self._in_warc(self._path)
            return
        with archive:
            members = [x for x in archive.infolist() if x.filename.lower().endswith((".warc", ".warc.gz"))]
            check_growth(sum(member.file_size for member in members), self._path.stat().st_size)
            for member in members:
                yield from self._in_member(archive, member)

    def _in_member(self, archive: ZipFile, member: ZipInfo) -> Iterator[Found]:
        spare = self._spare_file()
        try:
            with archive.open(member) as stream:
                if member.compress_type != ZIP_STORED:
                    self.is_damaged |= not write_all(blocks(stream), spare)
        except (BadZipFile, RuntimeError, ValueError):
            self.is_damaged = True
        if spare.exists():
            yield from self._in_warc(spare)
        elif member.compress_type == ZIP_STORED and member.header_offset >= 0:
            with self._path.open("rb") as file:
                file.seek(member.header_offset)
                lengths = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size).ljust(_ZIP_HEADER.size))
            start = member.header_offset + _ZIP_HEADER.size + sum(lengths)
            yield from self._in_warc(self._path, start, start + member.file_size)

    def _in_warc(self, path: Path, offset: int = 0, end: int | None = None) -> Iterator[Found]:
        with path.open("rb") as file:
            end = min(end or path.stat().st_size, path.stat().st_size)
            while (offset := _after_blank_lines(file, offset)) < end:
                after = yield from self._at(path, file, offset, end)
                self.is_damaged |= after is None
                offset = after or _next_start(file, offset + 1, end)

    def _at(self, path: Path, file: IO[bytes], offset: int, end: int) -> Generator[Found, None, int | None]:
        """Yield the record that begins here, and return where it ends, or None if it is damaged."""
        stream, member = unpacked(file, offset)
        found, after, has_more = None, None, False
        try:
            record = read_record(stream)
            found = describe(record)
            if member:
                for _ in blocks(record.raw_stream):
                    pass
                has_more = any(piece.strip() for piece in blocks(stream))
                after = None if record.raw_stream.limit else member.end
            elif (last := file.tell() + record.raw_stream.limit) <= end:
                file.seek(last)
                after = last if last == end or file.read(1) in b"\r\n" else None
        except DAMAGE:
            pass
        if has_more:
            return (yield from self._in_one_gzip(file, offset))
        if isinstance(found, CopyEntry):
            found.file, found.offset, found.size = os.fsencode(path), offset, (after or end) - offset
            found.is_whole &= after is not None
        if found:
            yield found
        return after

    def _in_one_gzip(self, file: IO[bytes], offset: int) -> Generator[Found, None, int | None]:
        """A WARC that was packed as a whole, and not record by record."""
        (stream, member), spare = unpacked(file, offset), self._spare_file()
        assert member
        after = member.end if write_all(blocks(stream), spare) else None
        # Packing within packing would multiply the limit, so it holds for all that this file unpacks to.
        self._unpacked += spare.stat().st_size
        check_growth(self._unpacked, self._path.stat().st_size)
        yield from self._in_warc(spare)
        return after
