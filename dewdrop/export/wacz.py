"""The `wacz` format: the web archive with an index and a list of pages, as ReplayWeb.page opens it."""

import hashlib
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, cast
from urllib.parse import urlsplit
from zipfile import ZipFile, ZipInfo

from slugify import slugify

from dewdrop.export.description import Description
from dewdrop.export.name import site_name
from dewdrop.export.warc import FILE, Capture, WarcWriter
from dewdrop.model import RecordKind, now


class _Measured(io.RawIOBase):
    """Counts and hashes what passes through it."""

    def __init__(self, target: IO[bytes]) -> None:
        self.size, self.hash, self._target = 0, hashlib.sha256(), target

    def write(self, data: Any) -> int:
        self.size += len(data)
        self.hash.update(data)
        return self._target.write(data)


def _sort_key(url: str) -> str:
    """The SURT form by which players look an address up, such as `org,example)/a?b=1`."""
    parts = urlsplit(url.lower())
    host = ",".join(reversed(re.sub(r"^www\d*\.", "", parts.hostname or "").split(".")))
    query = "&".join(sorted(parts.query.split("&")))
    target = (parts.path.rstrip("/") or "/") + (f"?{query}" if query else "")
    return f"{host}{f':{parts.port}' if parts.port else ''}){target}"


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


class WaczWriter(WarcWriter):
    def start(self) -> None:
        self._pages = self.job.open_files.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
        self._pages.write(_line({"format": "json-pages-1.0", "id": "pages", "title": "Items and pages"}))
        self._index: list[bytes] = []
        self._resources: list[dict[str, Any]] = []

    def add(self, description: Description) -> None:
        record = description.record
        is_stored = not description.is_row and not record.media_type.endswith("oai_dc")
        if is_stored and record.kind != RecordKind.FILE:
            moment = f"{record.created:%Y-%m-%dT%H:%M:%SZ}"
            self._pages.write(
                _line({"id": str(record.number), "url": record.found_at, "ts": moment, "title": description.title})
            )

    def begun(self) -> None:
        self._offset = self._warc.tell()

    def written(self, capture: Capture, checksum: str) -> None:
        entry = {
            "url": capture.url,
            "mime": capture.headers.get("content-type", "").partition(";")[0],
            "status": capture.status,
            "digest": checksum,
            "length": self._warc.tell() - self._offset,
            "offset": self._offset,
            "filename": FILE,
        }
        self._offset = self._warc.tell()
        # A player would give the answer to one POST for any visit to its address.
        if capture.method == "GET":
            self._index.append(f"{_sort_key(capture.url)} {capture.at:%Y%m%d%H%M%S} ".encode() + _line(entry))

    @contextmanager
    def _member(self, archive: ZipFile, path: str, size: int = 0) -> Iterator[_Measured]:
        """Members are not compressed again, so that a player can read any part of one."""
        entry = ZipInfo(path, now().timetuple()[:6])
        entry.file_size = size
        with archive.open(entry, "w") as target:
            yield (member := _Measured(target))
        checksum = f"sha256:{member.hash.hexdigest()}"
        self._resources.append({"name": path.rpartition("/")[2], "path": path, "hash": checksum, "bytes": member.size})

    def finish(self) -> None:
        name = site_name(self.job.workspace)
        with ZipFile(self.folder / f"{slugify(name, max_length=80) or 'collection'}.wacz", "w") as archive:
            # Its size must be known first: ReplayWeb.page cannot read a member that is ZIP64 without need.
            with TemporaryFile(dir=self.folder) as self._warc:
                self.write_warc(cast(BinaryIO, self._warc))
                with self._member(archive, f"archive/{FILE}", self._warc.tell()) as member:
                    self._warc.seek(0)
                    copyfileobj(self._warc, member)
            with self._member(archive, "indexes/index.cdx") as index:
                index.writelines(sorted(self._index))
            with self._member(archive, "pages/pages.jsonl") as pages:
                self._pages.seek(0)
                copyfileobj(self._pages, pages)
            package = {
                "profile": "data-package",
                "wacz_version": "1.1.1",
                "title": self.publication.publisher or name,
                "created": f"{now():%Y-%m-%dT%H:%M:%SZ}",
                "software": f"Dewdrop {version('dewdrop')}",
                "resources": self._resources,
            }
            archive.writestr("datapackage.json", described := _line(package))
            checksum = f"sha256:{hashlib.sha256(described).hexdigest()}"
            archive.writestr("datapackage-digest.json", _line({"path": "datapackage.json", "hash": checksum}))
        self._pages.close()
