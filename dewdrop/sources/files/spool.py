"""Writes a response's body to disk as it arrives, going on from where an earlier try ended."""

import errno
import gzip
import json
import re
import shutil
from pathlib import Path
from typing import Any, BinaryIO

from scrapy.core.downloader.handlers import http11

from dewdrop.errors import DewdropError

SPOOL = "dewdrop_spool"
"""The meta key of a request's spool."""
RESERVE = 50_000_000  # Bytes that are left free, so that the database can still record what was saved.
_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


def no_room(error: OSError, folder: Path) -> DewdropError:
    return DewdropError(
        f"A file could not be saved: {error.strerror}. Nothing is lost. Make room in {folder}, "
        "then run the same command."
    )


class Spool:
    """Stands in for the buffer in which Scrapy would hold the whole body."""

    def __init__(self, path: Path) -> None:
        self.path, self._note = path, path.with_suffix(".json")
        self.size_before = self.size
        self.length: int | None = None
        """The whole file's, if the server states it."""
        self.is_live = False
        """A radio server sends it, and it has no end."""
        self._error: OSError | None = None
        self._file: BinaryIO | None = None
        self._is_packed = False

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def _earlier(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._note.read_bytes()))
        except (OSError, ValueError):
            return {}

    def headers(self) -> dict[str, str]:
        earlier = self._earlier()
        resumes = {"Range": f"bytes={self.size}-"} if 0 < self.size < (earlier.get("length") or 0) else {}
        version = {"If-Range": earlier["version"]} if resumes and earlier["version"] else {}
        return {"Accept": "*/*", "Accept-Encoding": "identity", **resumes, **version}

    def begin(self, status: int, length: int | None, headers: dict[str, str]) -> None:
        part = _RANGE.fullmatch(headers.get("content-range", "")) if status == 206 else None
        goes_on = bool(part and (int(part[1]), int(part[2])) == (self.size, self._earlier().get("length")))
        if status == 206 and not goes_on:
            self.discard()
        if status != 200 and not goes_on:
            return
        self.length, self._is_packed = int(part[2]) if part else length, "gzip" in headers.get("content-encoding", "")
        self.is_live = length is None and any(name.startswith("icy-") for name in headers)
        tag = headers.get("etag", "")
        version = headers.get("last-modified", "") if tag.startswith("W/") or not tag else tag
        try:
            if shutil.disk_usage(self.path.parent).free < (length or 0) + RESERVE:
                raise OSError(errno.ENOSPC, "The disk is too full for the next file")
            self._file = self.path.open("ab" if goes_on else "wb", buffering=0)
            self._note.write_text(json.dumps({"length": self.length, "version": version}), encoding="utf-8")
        except OSError as error:
            self._error = error

    def write(self, data: bytes) -> None:
        try:
            while self._file and data and not self._error:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._error = error

    def getvalue(self) -> bytes:
        return b""

    def truncate(self, size: int) -> None:
        """Scrapy drops a body that it gives up. What is on disk stays, for the next try."""

    def close(self) -> None:
        if self._file:
            self._file.close()
        if self._error:
            raise no_room(self._error, self.path.parent.parent)

    @property
    def is_whole(self) -> bool:
        return self._file is not None and self.length in (None, self.size)

    def finish(self) -> None:
        if self._is_packed:
            with gzip.open(self.path) as packed, self._note.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            self._note.replace(self.path)
        self._note.unlink(missing_ok=True)

    def discard(self) -> None:
        for path in (self.path, self._note):
            path.unlink(missing_ok=True)


class _SpoolingReader(http11._ResponseReader):
    """Scrapy has no setting for where a body goes. tests/rescue/test_files.py guards these private names."""

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        if spool := self._request.meta.get(SPOOL):
            answer = self._txresponse
            raw = answer.headers.getAllRawHeaders()
            headers = {name.decode("latin-1").lower(): values[-1].decode("latin-1") for name, values in raw}
            spool.begin(answer.code, answer.length if isinstance(answer.length, int) else None, headers)
            self._bodybuf = spool


def install() -> None:
    http11._ResponseReader = _SpoolingReader  # type: ignore[misc]
