"""One WARC record: what it says, and its body."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import IO, Any

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError, HTTPError
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from dewdrop.copies.packing import BLOCK, GZIP, GzipMember, within_limit
from dewdrop.store.copy_index import CopyEntry, CopyRequest
from dewdrop.urls import resolve

MAX_HEADER_BYTES = 1_000_000  # Servers refuse a tenth of this.
MAX_REQUEST_BYTES = 1_000_000  # A larger request is an upload, and no search.
DAMAGE = (ArchiveLoadFailed, EOFError, zlib.error, HTTPError)
"""What reading a damaged record raises."""
_OF_THE_TRANSFER = ("content-length", "content-encoding", "transfer-encoding", "content-range", "set-cookie")
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,20})/(\d{1,20})")
_LOADER = ArcWarcRecordLoader(verify_http=False)


class _HeaderLimit:
    """warcio would take headers of any length into memory."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.read, self.tell, self._stream = stream.read, stream.tell, stream
        self.room: float = MAX_HEADER_BYTES

    def readline(self, size: int | None = None) -> bytes:
        line = self._stream.readline(min(size or MAX_HEADER_BYTES, MAX_HEADER_BYTES))
        self.room -= len(line)
        if self.room <= 0:
            raise ArchiveLoadFailed("its headers do not end")
        return line


def unpacked(file: IO[bytes], offset: int) -> tuple[IO[bytes], GzipMember | None]:
    file.seek(offset)
    is_packed = file.read(len(GZIP)) == GZIP
    file.seek(offset)
    return (io.BufferedReader(member := GzipMember(file)), member) if is_packed else (file, None)


def read_record(stream: IO[bytes]) -> Any:
    limited = _HeaderLimit(stream)
    try:
        record = _LOADER.parse_record_stream(limited, known_format="warc")
    except AttributeError:
        raise ArchiveLoadFailed("it has no address") from None
    if record.length is None or not record.rec_type:
        raise ArchiveLoadFailed("it has no length or type")
    limited.room = float("inf")
    return record


def _date(written: str) -> str:
    try:
        at = datetime.fromisoformat(written)
        return at.replace(tzinfo=at.tzinfo or UTC, microsecond=0).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return ""


def _headers(record: Any) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in record.http_headers.headers if record.http_headers else ():
        name = name.lower()
        found[name] = f"{found[name]}, {value}" if name == "link" and name in found else value
    return found


def _status(record: Any, headers: dict[str, str]) -> int:
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    part = _WHOLE_RANGE.fullmatch(headers.get("content-range", ""))
    # A browser asks for a recording as a range, which is often all of it.
    if code == "206" and part and int(part[1]) + 1 == int(part[2]):
        return 200
    return int(code) if re.fullmatch("[1-5][0-9][0-9]", code) else 0


def describe(record: Any) -> CopyEntry | CopyRequest | None:
    """None for a record that is no part of a visit to a web address."""
    about = {name.lower().removeprefix("warc-"): value for name, value in record.rec_headers.headers}
    if not (url := resolve("", about.get("target-uri", ""))):
        return None
    headers, own, pair = _headers(record), about.get("record-id", ""), about.get("concurrent-to", "")
    if record.rec_type == "request" and record.http_headers:
        method, body = record.http_headers.protocol.upper(), record.raw_stream.read(MAX_REQUEST_BYTES)
        media_type = headers.get("content-type", "")
        return CopyRequest(url=url, method=method, body=body, media_type=media_type, record=own, pair=pair)
    if record.rec_type not in ("response", "revisit", "resource"):
        return None
    if record.rec_type == "resource":
        headers = {"content-type": record.content_type or ""}
    entry = CopyEntry(url=url, status=_status(record, headers), record=own, pair=pair)
    entry.headers = {name: value for name, value in headers.items() if name not in _OF_THE_TRANSFER}
    entry.captured, entry.digest = _date(about.get("date", "")), about.get("payload-digest", "")
    if record.rec_type == "revisit":
        entry.revisits = (about.get("refers-to", ""), resolve("", about.get("refers-to-target-uri", "")) or url)
        return entry
    promised = headers.get("content-length", "")
    is_plain = not headers.keys() & {"content-encoding", "transfer-encoding"}
    is_short = is_plain and bool(re.fullmatch("[0-9]{1,20}", promised)) and 0 <= record.payload_length < int(promised)
    entry.is_whole = not (is_short or about.keys() & {"truncated", "segment-number"})
    return entry


def _decoded(file: IO[bytes], offset: int, is_decoded: bool) -> Iterator[bytes]:
    record = read_record(unpacked(file, offset)[0])
    headers = _headers(record)
    is_chunked = "chunked" in headers.get("transfer-encoding", "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    encoding = {} if is_decoded else {"content-encoding": headers.get("content-encoding", "")}
    # urllib3 closes what it has read to the end, and may then read from it again.
    source: Any = SimpleNamespace(read=stream.read, close=lambda: None)
    response = HTTPResponse(source, encoding, preload_content=False, auto_close=False, enforce_content_length=False)
    return iter(lambda: response.read(BLOCK, decode_content=True), b"")


def body_of(file: IO[bytes], offset: int, size: int) -> Iterator[bytes]:
    """De-chunked and decompressed. Raises one of DAMAGE, or ZipBomb."""
    pieces = _decoded(file, offset, is_decoded=False)
    try:
        yield next(pieces, b"")
    except DecodeError:
        # Some crawlers store a body decompressed, and leave the header that says otherwise.
        pieces = _decoded(file, offset, is_decoded=True)
    yield from within_limit(pieces, size)
