"""The `wacz` format: the web archive with an index and a list of pages, as ReplayWeb.page opens it."""

import hashlib
import io
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from slugify import slugify

from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.name import site_name
from dewdrop.export.warc import FILE, captured, write_warc
from dewdrop.model import Progress, RecordKind, now
from dewdrop.progress import report_bytes

_WARC, _INDEX = f"archive/{FILE}", "indexes/index.cdx"
CHUNK_BYTES = 1 << 20
SORT_BYTES = 6 << 20  # Of the index, in memory. The rest is sorted through files.


class _Measured(io.RawIOBase):
    """Counts and hashes what passes through it."""

    def __init__(self, target: IO[bytes]) -> None:
        self.size, self.hash, self._target = 0, hashlib.sha256(), target

    def write(self, data: Any) -> int:
        self.size += len(data)
        self.hash.update(data)
        return self._target.write(data)


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


def _index(warc: Path, index: Path, progress: Progress) -> None:
    with warnings.catch_warnings(action="ignore"):  # One of its libraries warns of how it finds its own files.
        from cdxj_indexer.main import CDXJIndexer

    class ReportingIndexer(CDXJIndexer):  # type: ignore[misc]
        def process_index_entry(self, records: Any, *rest: Any) -> None:
            super().process_index_entry(records, *rest)
            report_bytes(progress, "Indexing the web archive", records.offset, size)

    size = warc.stat().st_size
    ReportingIndexer(str(index), [str(warc)], post_append=True, sort=True, max_sort_buff_size=SORT_BYTES).process_all()


class WaczWriter(IncrementalWriter[bytes]):
    summary_type = bytes
    needs_records = False

    def start(self) -> None:
        self._pages = self.job.open_files.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
        self._pages.write(_line({"format": "json-pages-1.0", "id": "pages", "title": "Items and pages"}))
        self._resources: list[dict[str, Any]] = []

    def setting(self) -> object:
        return captured(self.job)

    def write(self, description: Description) -> bytes:
        record = description.record
        if description.is_row or record.media_type.endswith("oai_dc") or record.kind == RecordKind.FILE:
            return b""
        moment = f"{record.created:%Y-%m-%dT%H:%M:%SZ}"
        return _line({"id": str(record.number), "url": record.found_at, "ts": moment, "title": description.title})

    def take(self, number: int, summary: bytes) -> None:
        self._pages.write(summary)

    @contextmanager
    def _member(self, archive: ZipFile, path: str, size: int = 0) -> Iterator[_Measured]:
        """Members are not compressed again, so that a player can read any part of one."""
        entry = ZipInfo(path, now().timetuple()[:6])
        entry.file_size = size
        with archive.open(entry, "w") as target:
            yield (member := _Measured(target))
        checksum = f"sha256:{member.hash.hexdigest()}"
        self._resources.append({"name": path.rpartition("/")[2], "path": path, "hash": checksum, "bytes": member.size})

    def _add(self, archive: ZipFile, path: str, source: IO[bytes], size: int) -> None:
        with self._member(archive, path, size) as member:
            while piece := source.read(CHUNK_BYTES):
                if size > CHUNK_BYTES:
                    report_bytes(self.job.progress, "Packing the web archive", source.tell(), size)
                member.write(piece)

    def _add_captures(self, archive: ZipFile, last: Path | None) -> None:
        """The WARC and its index are those of the last export, if nothing has been fetched or withheld since."""
        if last:
            with ZipFile(last) as old:
                for path in (_WARC, _INDEX):
                    with old.open(path) as member:
                        self._add(archive, path, member, old.getinfo(path).file_size)
            return
        # Its size must be known first: ReplayWeb.page cannot read a member that is ZIP64 without need.
        with TemporaryDirectory(dir=self.folder) as scratch:
            warc, index = Path(scratch, FILE), Path(scratch, "index")
            with warc.open("wb") as file:
                write_warc(file, self.job)
            _index(warc, index, self.job.progress)
            for path, made in ((_WARC, warc), (_INDEX, index)):
                with made.open("rb") as member:
                    self._add(archive, path, member, made.stat().st_size)

    def finish(self) -> None:
        name = site_name(self.job.workspace)
        file = f"{slugify(name, max_length=80) or 'collection'}.wacz"
        with ZipFile(self.path(file), "w") as archive:
            self._add_captures(archive, self.last_whole(file))
            size, _ = self._pages.tell(), self._pages.seek(0)
            self._add(archive, "pages/pages.jsonl", self._pages, size)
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
        self.note_whole(file)
