"""The base of formats that write again only the records that have changed."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Raw, msgpack
from msgspec.structs import replace

from dewdrop.export.description import Description
from dewdrop.export.ledger import Ledger, Written
from dewdrop.export.redaction import may_quote
from dewdrop.export.writer import ExportJob, Writer
from dewdrop.model import digest

Summary = TypeVar("Summary")
_WHOLE = 2**31  # In the ledger, after every record.


class IncrementalWriter(Writer, Generic[Summary]):
    """`write` makes a record's own files. `take` gets every record's summary, and `finish` makes the rest from them."""

    summary_type: ClassVar[Any] = type(None)
    quotes_titles: ClassVar[bool] = False
    """Its records' files follow the corrections of other records' titles."""

    def __init__(self, folder: Path, job: ExportJob) -> None:
        self._own_files: dict[str, None] | None = None
        super().__init__(folder, job)
        basis = replace(job.basis, setting=digest(repr((job.basis.setting, self.setting()))))
        self.ledger = Ledger(job.workspace.folder, folder.name, basis, job.open_files)
        retitled = last.titles ^ basis.titles if self.quotes_titles and (last := self.ledger.last) else frozenset()
        self._quoting = may_quote(job.workspace, {old for _, old, _ in retitled})
        self._decode = msgpack.Decoder(self.summary_type).decode
        self._last_prefix = f"{self.last_folder}{os.sep}"

    def setting(self) -> object:
        """Whatever else every record's files depend on."""

    def write(self, description: Description) -> Summary:
        """Its files must be made through `path` or `place`."""
        raise NotImplementedError

    def surroundings(self, number: int, summary: Summary) -> str:
        """What a record's files say of other records. If it changes, they are written again."""
        return ""

    def take(self, number: int, summary: Summary) -> None:
        """Called for each published record, in the order of their numbers."""

    def path(self, name: str) -> Path:
        if self._own_files is not None:
            self._own_files[name] = None
        return super().path(name)

    def read(self, name: str) -> bytes:
        """One of a record's own files, whether it is new or kept."""
        return (path if (path := self.folder / name).exists() else self.last_folder / name).read_bytes()

    def add(self, description: Description) -> None:
        self._own_files = {}
        try:
            summary = self.write(description)
        finally:
            names, self._own_files = self._own_files, None
        paths = {name: path for name in names if (path := self.folder / name).exists()}
        files = [(name, (stat := path.stat()).st_size, stat.st_mtime_ns) for name, path in paths.items()]
        number = description.record.number
        # One that lacks a file is tried again next time.
        fingerprint = description.fingerprint if len(files) == len(names) else ""
        surroundings, packed = self.surroundings(number, summary), Raw(msgpack.encode(summary))
        self.ledger.add(Written(number, fingerprint, surroundings, files, packed))
        self.take(number, summary)

    def update(self, number: int, changed: datetime, describe: Callable[[], Description]) -> None:
        old = self.ledger.written(number)
        if (
            old
            and old.fingerprint
            and number not in self._quoting
            and not (self.ledger.may_differ(changed) and describe().fingerprint != old.fingerprint)
        ):
            summary = self._decode(old.summary)
            if old.surroundings == self.surroundings(number, summary) and self._is_intact(old):
                self.kept.update(hash(name) for name, _, _ in old.files)
                self.ledger.add(old)
                self.take(number, summary)
                return
        self.add(describe())

    def last_whole(self, name: str) -> Path | None:
        """The last export's copy of a file that depends on `setting` alone, if it is still right."""
        old = self.ledger.written(_WHOLE)
        return self.last_folder / name if old and old.files[0][0] == name and self._is_intact(old) else None

    def keep_whole(self, name: str) -> bool:
        if last := self.last_whole(name):
            self.kept.add(hash(name))
            self.note_whole(name, last)
        return bool(last)

    def note_whole(self, name: str, path: Path | None = None) -> None:
        stat = (path or self.folder / name).stat()
        self.ledger.add(Written(_WHOLE, "", "", [(name, stat.st_size, stat.st_mtime_ns)], Raw(msgpack.encode(None))))

    def _is_intact(self, old: Written) -> bool:
        """Someone may have resized or removed an exported file."""
        try:
            found = ((os.stat(self._last_prefix + name), size, at) for name, size, at in old.files)  # noqa: PTH116
            return all((stat.st_size, stat.st_mtime_ns) == (size, at) for stat, size, at in found)
        except OSError:
            return False
