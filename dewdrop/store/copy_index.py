"""Where in a copy each address is. It is a cache, kept on disk because a web archive may list millions."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct, msgpack

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (
        id INTEGER PRIMARY KEY, root BLOB, site TEXT, is_text INTEGER, record TEXT, pair TEXT, digest TEXT, file BLOB,
        data BLOB
    );
    CREATE TABLE IF NOT EXISTS names (key TEXT, entry INTEGER, is_alias INTEGER);
    CREATE TABLE IF NOT EXISTS posts (record TEXT, pair TEXT, key TEXT, method TEXT, body BLOB, media_type TEXT);
    CREATE TABLE IF NOT EXISTS sent (entry INTEGER PRIMARY KEY, post INTEGER);
    CREATE TABLE IF NOT EXISTS about (signature TEXT, damage BLOB);
"""
_FINISH = """
    CREATE INDEX by_record ON entries (record);
    CREATE INDEX by_pair ON entries (pair);
    CREATE INDEX by_digest ON entries (digest);
    CREATE INDEX by_file ON entries (file);
    CREATE INDEX by_entry ON names (entry);
    INSERT OR IGNORE INTO sent SELECT entries.id, posts.rowid FROM posts JOIN entries ON entries.record = posts.pair;
    INSERT OR IGNORE INTO sent SELECT entries.id, posts.rowid FROM posts JOIN entries ON entries.pair = posts.record;
    UPDATE names SET key = (SELECT key FROM sent JOIN posts ON posts.rowid = post WHERE sent.entry = names.entry)
        WHERE entry IN (SELECT entry FROM sent);
    CREATE INDEX by_key ON names (key);
"""
_UNMET = "NOT EXISTS (SELECT 1 FROM names JOIN met USING (key) WHERE names.entry = entries.id)"
_NOT_SENT = "id NOT IN (SELECT entry FROM sent)"


class CopyEntry(Struct, kw_only=True, omit_defaults=True):
    """One answer that a copy holds."""

    url: str
    status: int = 200
    headers: dict[str, str] = {}
    captured: str = ""
    """In ISO 8601 and UTC. Empty if the copy does not say."""
    file: bytes = b""
    """The path of the file that holds its body."""
    offset: int | None = None
    """Where its WARC record begins. None if the whole file is the body."""
    size: int = 0
    """How many bytes of that file it takes."""
    is_whole: bool = True
    record: str = ""
    pair: str = ""
    """The WARC ids of its record, and of the request that it answers."""
    digest: str = ""
    revisits: tuple[str, str] | None = None
    """For a record with no body of its own, the id and address of the one that has it, as far as they are known."""
    is_mirrored: bool = False
    """A program saved it, and may have changed its name and links."""

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


class CopyRequest(Struct, kw_only=True):
    """A captured request that is no GET."""

    url: str
    method: str
    body: bytes
    media_type: str
    record: str = ""
    pair: str = ""


class CopyIndex:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript(_TABLES)
        self._decode = msgpack.Decoder(CopyEntry).decode

    def close(self) -> None:
        self._db.close()

    @property
    def signature(self) -> str:
        """That of the files which it was made from. Empty until it is finished."""
        return next((signature for (signature,) in self._db.execute("SELECT signature FROM about")), "")

    @property
    def damaged(self) -> list[str]:
        """The names of the files that could not be read in full."""
        return msgpack.decode(self._db.execute("SELECT damage FROM about").fetchone()[0], type=list[str])

    def add(self, entry: CopyEntry, root: Path, site: str, is_text: bool, key: str, aliases: Collection[str]) -> None:
        has_body = entry.revisits is None and entry.is_whole
        row = (os.fsencode(root), site, is_text, entry.record or None, entry.pair or None)
        found_by = ((entry.digest or None) if has_body else None, entry.file if entry.offset is None else None)
        number = self._db.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, *found_by, msgpack.encode(entry))
        ).lastrowid
        self._db.executemany("INSERT INTO names VALUES (?, ?, ?)", [(x, number, x != key) for x in {key, *aliases}])

    def add_request(self, request: CopyRequest, key: str) -> None:
        row = (request.record or None, request.pair or None, key, request.method, request.body, request.media_type)
        self._db.execute("INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?)", row)

    def finish(self, signature: str, damaged: list[str]) -> None:
        self._db.executescript(_FINISH)
        self._db.execute("INSERT INTO about VALUES (?, ?)", (signature, msgpack.encode(damaged)))
        self._db.commit()

    def _entries(self, condition: str, *values: object) -> Iterator[CopyEntry]:
        return (self._decode(data) for (data,) in self._db.execute(f"SELECT data FROM entries {condition}", values))

    def named(self, key: str, is_alias: bool) -> Iterator[CopyEntry]:
        """The one that was added last comes first."""
        return self._entries("JOIN names ON entry = id WHERE key = ? AND is_alias = ? ORDER BY id DESC", key, is_alias)

    def with_body(self, digest: str, record: str) -> Iterator[CopyEntry]:
        return self._entries("WHERE digest = ? OR record = ?", digest, record)

    def in_file(self, path: bytes) -> CopyEntry | None:
        return next(self._entries("WHERE file = ?", path), None)

    def sites(self, root: Path | None = None) -> dict[str, int]:
        """How many pages and documents each has, the largest first."""
        query = """
            SELECT site, count(DISTINCT key) FROM entries JOIN names ON entry = id AND NOT is_alias
            WHERE is_text AND root = coalesce(?, root) GROUP BY site ORDER BY 2 DESC, min(id)
        """
        return dict(self._db.execute(query, (os.fsencode(root) if root else None,)))

    def texts(self, site: str) -> Iterator[CopyEntry]:
        """A site's pages and documents, in the copy's order."""
        return self._entries(f"WHERE is_text AND site = ? AND {_NOT_SENT} ORDER BY id", site)

    def note_met(self, keys: Iterable[str]) -> None:
        """Say which requests a crawl has come across, for `unmet` and `unmet_posts`."""
        self._db.executescript("DROP TABLE IF EXISTS met; CREATE TEMP TABLE met (key TEXT PRIMARY KEY)")
        self._db.executemany("INSERT OR IGNORE INTO met VALUES (?)", ((key,) for key in keys))
        self._db.commit()

    def unmet(self) -> Iterator[CopyEntry]:
        return self._entries(f"WHERE is_text AND {_NOT_SENT} AND {_UNMET} ORDER BY id")

    def unmet_posts(self) -> Iterator[CopyRequest]:
        query = f"""
            SELECT data, body, media_type FROM entries JOIN sent ON entry = id JOIN posts ON posts.rowid = post
            WHERE is_text AND method = 'POST' AND {_UNMET} ORDER BY id
        """
        for data, body, media_type in self._db.execute(query):
            yield CopyRequest(url=self._decode(data).url, method="POST", body=body, media_type=media_type)
