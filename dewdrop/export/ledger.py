"""What the last export wrote for each record, so that the next can leave alone whatever is still right.

It is only a cache: a format that has lost its ledger is written anew.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from msgspec import DecodeError, Raw, Struct, json, msgpack

FOLDER = ".exported"
_LENGTH_BYTES = 4


class Basis(Struct):
    """What an export was made from, besides the records."""

    setting: str
    """A digest of what every record's files say. If it changes, all are written again."""
    sources: str
    """A digest of what may change a record and leave its time of change. If it changes, each is looked at."""
    began: datetime
    titles: frozenset[tuple[int, str, str]]
    """The corrected ones, which other records' pages may quote."""


class Written(Struct, array_like=True):
    """One record's part of one format."""

    number: int
    fingerprint: str
    """Of the published record."""
    surroundings: str
    """Of what its files say of other records."""
    files: list[tuple[str, int, int]]
    """Each one's name, size and time of change."""
    summary: Raw


_decode = msgpack.Decoder(Written).decode


def _entries(file: BinaryIO) -> Iterator[Written]:
    with suppress(DecodeError):
        while length := int.from_bytes(file.read(_LENGTH_BYTES)):
            yield _decode(file.read(length))


class Ledger:
    """It reads the old one and writes the new one side by side, both in order of number."""

    def __init__(self, workspace: Path, name: str, basis: Basis, open_files: ExitStack) -> None:
        (folder := workspace / FOLDER).mkdir(exist_ok=True)
        self._basis_file, self._file, self._draft = (folder / f"{name}.{end}" for end in ("json", "records", "part"))
        self._basis, self._old = basis, iter(list[Written]())
        self.last: Basis | None = None
        """That of the last export, if any of it can be kept."""
        with suppress(OSError, DecodeError):
            if (last := json.decode(self._basis_file.read_bytes(), type=Basis)).setting == basis.setting:
                self._old, self.last = _entries(open_files.enter_context(self._file.open("rb"))), last
        self._next = next(self._old, None)
        self._new = open_files.enter_context(self._draft.open("wb"))

    def written(self, number: int) -> Written | None:
        while self._next and self._next.number < number:
            self._next = next(self._old, None)
        return self._next if self._next and self._next.number == number else None

    def may_differ(self, changed: datetime) -> bool:
        return not self.last or self.last.sources != self._basis.sources or changed >= self.last.began

    def add(self, written: Written) -> None:
        packed = msgpack.encode(written)
        self._new.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)

    def disown(self) -> None:
        """Call it before the folder is changed, so that a kill leaves no ledger that is wrong."""
        self._basis_file.unlink(missing_ok=True)

    def commit(self) -> None:
        self._draft.replace(self._file)
        self._basis_file.write_bytes(json.encode(self._basis))
