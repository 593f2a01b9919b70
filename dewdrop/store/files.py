"""Saved pictures, documents and recordings. The bytes are in a folder, by SHA-256; the database only lists them."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct, convert, field, structs, to_builtins
from sqlalchemy import JSON, BigInteger, Boolean, Column, Table, Text, bindparam, func, select

from dewdrop.extract.media import suffix_for
from dewdrop.model import RecordFile, digest, now
from dewdrop.store.database import Database, Row
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import Moment, metadata, text_column
from dewdrop.urls import key_of

FOLDER = "files"
DAMAGED = ("files", "damaged")
"""The state key of the files that failed their last check."""
_BATCH = 500  # Keys in one query, well within SQLite's limit on parameters.
_DESCRIPTOR = re.compile(r"(/info\.json|\.dzi|\.xml)(?:\?|$)", re.I)

saved_files = Table(
    "saved_files",
    metadata,
    Column("key", Text, primary_key=True),
    text_column("url"),
    text_column("path"),
    text_column("sha256"),
    Column("size", BigInteger, nullable=False),
    text_column("media_type"),
    Column("headers", JSON),
    Column("is_requisite", Boolean, nullable=False),
    Column("at", Moment, nullable=False),
    Column("text", Text),
    *(Column(name, Text, nullable=False, server_default="") for name in ("flaw", "made_from", "part_of")),
    Column("members", JSON),
)
_AT_KEY = Prepared(select(saved_files).where(saved_files.c.key == bindparam("key")))


class SavedFile(Struct, kw_only=True):
    key: str
    url: str
    path: str
    """Below the workspace, with forward slashes."""
    sha256: str
    size: int
    media_type: str
    headers: dict[str, str] = {}
    is_requisite: bool = False
    """It only dresses a page, as a logo or a style sheet does."""
    at: datetime = field(default_factory=now)
    text: str | None = None
    """What OCR found in a picture, once it has looked."""
    flaw: str = ""
    made_from: str = ""
    """If Dewdrop joined it, a digest of its parts."""
    part_of: str = ""
    """For a tile, segment or descriptor, the key of its file. A playlist, which its members replace, has its own."""
    members: list[RecordFile] = []
    """What follows it in a record: a playlist's recordings, or a stream's subtitles."""


def descriptor_type(url: str, media_type: str) -> str:
    """The true type of what a record has as a picture, if its address is that of a description of tiles."""
    named = _DESCRIPTOR.search(url) if media_type.startswith("image/") else None
    return "" if not named else "application/json" if "json" in named[1].lower() else "application/xml"


def _saved(row: Row) -> SavedFile:
    file = SavedFile(**row._asdict())
    file.members = convert(row.members or [], list[RecordFile])
    return file


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class FileStore:
    def __init__(self, folder: Path, db: Database) -> None:
        self._folder, self._db = folder, db
        self._put = db.upsert(saved_files)

    def partial(self, key: str) -> Path:
        """Where a download stands until it is whole."""
        (folder := self._folder / FOLDER / "partial").mkdir(parents=True, exist_ok=True)
        return folder / key

    def take(self, whole: Path, media_type: str) -> tuple[str, str, int]:
        """Move a file into the store, and return its path, checksum and size. It is listed by `put`."""
        checksum, size = sha256_of(whole), whole.stat().st_size
        path = f"{FOLDER}/{checksum[:2]}/{checksum}{suffix_for(media_type) or '.bin'}"
        (self._folder / path).parent.mkdir(exist_ok=True)
        whole.replace(self._folder / path)
        return path, checksum, size

    def put(self, file: SavedFile) -> None:
        self._db.write(self._put, structs.asdict(file) | {"members": to_builtins(file.members)})

    def renew(self, file: SavedFile) -> bool:
        """List a file. True if the site had another at that address, which stays listed under a key of its own."""
        old = self.get(file.key) if file.part_of in ("", file.key) else None
        self.put(file)
        if not old or old.sha256 == file.sha256 or (old.made_from and old.flaw):
            return False
        self.put(structs.replace(old, key=digest(old.key + old.sha256)))
        return True

    def expand(
        self, files: Sequence[RecordFile], key: Callable[[str], str] = key_of, known: dict[str, SavedFile] | None = None
    ) -> Iterator[tuple[RecordFile, SavedFile | None]]:
        """A record's files, each with what was saved, and a playlist as its members. `known` spares a query."""
        known = self.among({key(file.url) for file in files}) if known is None else known
        met = {key(file.url) for file in files}
        waiting = [(file, known.get(key(file.url))) for file in reversed(files)]
        while waiting:
            file, saved = waiting.pop()
            if not saved or not saved.part_of:
                yield file, saved
            members = {key(one.url): one for one in (saved.members if saved else ()) if key(one.url) not in met}
            met |= members.keys()
            found = self.among(members)
            for member_key, member in reversed(members.items()):
                placed = structs.replace(member, label=member.label or file.label, section=file.section)
                waiting.append((placed, found.get(member_key)))

    def among(self, keys: Collection[str]) -> dict[str, SavedFile]:
        listed = list(keys)
        batches = (listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH))
        rows = (
            row for batch in batches for row in self._db.rows(select(saved_files).where(saved_files.c.key.in_(batch)))
        )
        return {row.key: _saved(row) for row in rows}

    def get(self, key: str) -> SavedFile | None:
        return _saved(row) if (row := self._db.row(_AT_KEY, {"key": key})) else None

    def all(self) -> Iterator[SavedFile]:
        return map(_saved, self._db.stream(select(saved_files), saved_files.c.key, 1000))

    def is_empty(self) -> bool:
        return self._db.row(select(saved_files.c.key).limit(1)) is None

    def totals(self) -> tuple[int, int]:
        """How many files, and how many bytes."""
        count, size = self._db.rows(select(func.count(), func.sum(saved_files.c.size)))[0]
        return count, int(size or 0)

    def stamp(self) -> tuple[object, ...]:
        """It differs once a file has been saved or replaced."""
        return self.latest(), *self.totals()

    def latest(self) -> datetime | None:
        at: datetime | None = self._db.value(select(func.max(saved_files.c.at)))
        return at
