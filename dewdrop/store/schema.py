"""The tables that every crawl uses. Other store modules declare their own on `metadata`."""

import sys
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)

from dewdrop.model import Analysis, Correction, Document

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT_VERSION = 3

metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """A time in UTC, which SQLite would otherwise hand back without its zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Packed(TypeDecorator[Any]):
    """A value of the given type, as MessagePack compressed by Zstandard."""

    impl = LargeBinary
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._decoder = msgspec.msgpack.Decoder(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else zstd.compress(msgspec.msgpack.encode(value), 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else self._decoder.decode(zstd.decompress(value))


def text_column(name: str, **options: Any) -> Column[str]:
    return Column(name, Text, nullable=False, default="", **options)


def partial_index(name: str, column: Column[Any], condition: str) -> Index:
    """For the few rows that are exceptions, so that counting them reads none of the rest."""
    return Index(name, column, sqlite_where=text(condition), postgresql_where=text(condition))


# Every release looks for the format's number in a table called `notes`, so the name stays.
state_values = Table(
    "notes",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", JSON),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("name"),
    text_column("status"),
    text_column("message"),
    Column("progress", JSON),
    Column("started", Moment, nullable=False),
    Column("ended", Moment),
    Column("stop_asked", Boolean, nullable=False, server_default=false()),
)

crawls = Table(
    "crawls",
    metadata,
    Column("name", Text, primary_key=True),
    text_column("spider"),
    text_column("url"),
    Column("generation", Integer, nullable=False),
    Column("finished", Boolean, nullable=False),
    text_column("message"),
    Column("started", Moment, nullable=False),
    Column("ended", Moment),
)

requests = Table(
    "requests",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("crawl"),
    text_column("key"),
    text_column("url"),
    text_column("label"),
    text_column("parent"),
    Column("depth", Integer, nullable=False),
    Column("priority", Double, nullable=False),
    Column("request", JSON),
    Column("attempts", Integer, nullable=False, default=0),
    text_column("state"),
    text_column("reason"),
    text_column("detail"),
    UniqueConstraint("crawl", "key"),
)
Index("requests_next", requests.c.crawl, requests.c.state, requests.c.priority.desc(), requests.c.id)
partial_index("requests_with_reason", requests.c.reason, HAS_REASON := "reason != ''")

fetches = Table(
    "fetches",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("crawl"),
    Column("generation", Integer, nullable=False),
    text_column("key", index=True),
    text_column("url"),
    text_column("method"),
    text_column("label"),
    Column("at", Moment, nullable=False),
    Column("status", Integer),
    Column("headers", JSON),
    Column("size", Integer, nullable=False),
    text_column("body"),
    text_column("reason"),
    text_column("detail"),
    Column("new_records", Integer, nullable=False),
    Column("triples", Integer),
    Column("sent", Text, nullable=False, server_default=""),
    Column("sent_type", Text, nullable=False, server_default=""),
)

bodies = Table(
    "bodies",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("data", Packed(bytes), nullable=False),
)

pages = Table(
    "pages",
    metadata,
    Column("key", Text, primary_key=True),
    text_column("crawl"),
    text_column("url"),
    text_column("content_type"),
    Column("headers", JSON),
    text_column("body"),
    Column("has_forms", Boolean, nullable=False),
    Column("needs_script", Boolean, nullable=False),
    Column("links", Packed(list[str])),
)

records = Table(
    "records",
    metadata,
    Column("number", Integer, primary_key=True),
    text_column("key", unique=True),
    text_column("url"),
    text_column("crawl"),
    text_column("source"),
    text_column("institution"),
    text_column("content_type"),
    text_column("media_type"),
    text_column("content_hash", index=True),
    text_column("body"),
    text_column("problem"),
    text_column("problem_detail"),
    Column("identical_to", Integer),
    Column("similar_to", Integer),
    Column("withheld", Boolean, nullable=False, default=False, index=True),
    Column("gone", Boolean, nullable=False, default=False),
    Column("first_generation", Integer, nullable=False),
    Column("changed_generation", Integer, nullable=False),
    Column("seen_generation", Integer, nullable=False),
    Column("created", Moment, nullable=False),
    Column("changed", Moment, nullable=False, index=True),
    Column("kind", Text, nullable=False, server_default="item"),
    Column("part_of", Integer, index=True),
    Column("left_out", Text, nullable=False, server_default=""),
    Column("held_for", Integer),
    Column("hold", Text, nullable=False, server_default=""),
    # The record that took this one's place, and its correction.
    Column("successor", Integer, index=True),
    # The record that analysis took it for a duplicate of. `similar_to` is that, as curators have amended it.
    Column("duplicate_group", Integer, index=True),
    Column("is_corrected", Boolean, nullable=False, server_default=false(), index=True),
    Column("site_title", Text, nullable=False, server_default="", index=True),
)
IS_UNPUBLISHED = "coalesce(identical_to, similar_to) is not null or gone or withheld or left_out != ''"
partial_index("records_unpublished", records.c.number, IS_UNPUBLISHED)
partial_index("records_flawed", records.c.number, IS_FLAWED := "problem != ''")
Index("records_sorts", records.c.source, records.c.media_type, records.c.kind)
Index("records_changes", records.c.crawl, records.c.changed_generation)

# The large values stand apart, so that counting and filtering records reads none of them.
contents = Table(
    "contents",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("document", Packed(Document), nullable=False),
    Column("analysis", Packed(Analysis)),
    Column("correction", Packed(Correction)),
)
partial_index("contents_unanalysed", contents.c.number, "analysis is null")

friendly_names = Table(
    "friendly_names",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    text_column("path"),
    text_column("title"),
    text_column("title_key", index=True),
    text_column("plain_title"),
    Column("additions", JSON, nullable=False),
)
