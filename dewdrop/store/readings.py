"""What analysis keeps between runs: costly work that need not be repeated, and names that must not change."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import msgspec
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, select, update

from dewdrop.analysis.data import JUDGE
from dewdrop.analysis.judge import Excerpt, Judgement
from dewdrop.analysis.models import Span
from dewdrop.analysis.reading import Reading, Spans
from dewdrop.model import digest
from dewdrop.store.database import Database
from dewdrop.store.schema import Packed, contents, friendly_names, metadata, records, text_column

spans = Table(
    "spans",
    metadata,
    Column("passage", Text, primary_key=True),
    Column("recogniser", Text, primary_key=True),
    Column("found", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

judgements = Table(
    "judgements",
    metadata,
    Column("excerpt", Text, primary_key=True),
    Column("found", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

# Only a cache: a reading is decoded only once its fingerprint, which covers the version of the code, has matched.
readings = Table(
    "readings",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    text_column("fingerprint"),
    Column("reading", Packed(Reading), nullable=False),
    # A digest of what its content was made from, and one of what its stored analysis was made from.
    Column("context", Text, nullable=False, server_default=""),
    Column("described", Text, nullable=False, server_default=""),
)

_SPANS = select(spans).where(spans.c.passage.in_(bindparam("passages", expanding=True)))
_UPDATE = update(readings).where(readings.c.number == bindparam("record"))
_SPAN_LIST = msgspec.msgpack.Decoder(list[Span])
_CURRENT = ~records.c.gone & records.c.identical_to.is_(None)


class SpanCache:
    """What a model found in each passage, wherever the passage stands."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.insert(spans).on_conflict_do_nothing()

    def get(self, passages: Iterable[str]) -> Spans:
        texts = {digest(text): text for text in set(passages)}
        found: Spans = {}
        remaining = iter(texts)
        while keys := list(islice(remaining, 2000)):
            for key, recogniser, packed in self._db.rows(_SPANS, {"passages": keys}):
                found.setdefault(recogniser, {})[texts[key]] = _SPAN_LIST.decode(packed)
        return found

    def put(self, found: Spans) -> None:
        rows = [
            {"passage": digest(text), "recogniser": recogniser, "found": msgspec.msgpack.encode(text_spans)}
            for recogniser, by_text in found.items()
            for text, text_spans in by_text.items()
        ]
        self._db.write(self._put, rows)


class JudgementCache:
    """What the judge made of each excerpt."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @staticmethod
    def _key(excerpt: Excerpt) -> str:
        return digest(repr((JUDGE, *excerpt)))

    def get(self, excerpts: Iterable[Excerpt]) -> dict[Excerpt, Judgement]:
        found, remaining = {}, iter(excerpts)
        while wanted := {self._key(excerpt): excerpt for excerpt in islice(remaining, 2000)}:
            for key, packed in self._db.rows(select(judgements).where(judgements.c.excerpt.in_(wanted))):
                found[wanted[key]] = msgspec.msgpack.decode(packed, type=Judgement)
        return found

    def put(self, found: Mapping[Excerpt, Judgement]) -> None:
        rows = [{"excerpt": self._key(excerpt), "found": msgspec.msgpack.encode(one)} for excerpt, one in found.items()]
        self._db.write(self._db.insert(judgements).on_conflict_do_nothing(), rows)


class Readings:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.upsert(readings)

    def state(self) -> tuple[int, str, bool]:
        """How many records there are to analyse, a digest of them all, and whether each has an analysis."""
        columns = (records.c.number, records.c.url, records.c.content_hash, contents.c.analysis.is_(None))
        query = select(*columns).join(contents, contents.c.number == records.c.number).where(_CURRENT)
        count, state, complete = 0, "", True
        for number, url, content_hash, unanalysed in self._db.stream(query, records.c.number, batch=5000):
            count, state = count + 1, digest(f"{state} {number} {url} {content_hash}")
            complete = complete and not unanalysed
        return count, state, complete

    def fingerprints(self, numbers: Collection[int]) -> dict[int, str]:
        query = select(readings.c.number, readings.c.fingerprint).where(readings.c.number.in_(numbers))
        return {row.number: row.fingerprint for row in self._db.rows(query)}

    def get(self, numbers: Collection[int]) -> dict[int, Reading]:
        query = select(readings.c.number, readings.c.reading).where(readings.c.number.in_(numbers))
        return {row.number: row.reading for row in self._db.rows(query)} if numbers else {}

    def contexts(self) -> dict[int, str]:
        query = select(readings.c.number, readings.c.context).where(readings.c.fingerprint != "")
        return {row.number: row.context for row in self._db.stream(query, readings.c.number, batch=5000)}

    def put(self, found: Iterable[tuple[int, str, Reading, str]]) -> None:
        """Each with its fingerprint and context."""
        names = ("number", "fingerprint", "reading", "context")
        self._db.write(self._put, [dict(zip(names, row, strict=True), described="") for row in found])

    def confirm(self, contexts: Mapping[int, str]) -> None:
        """These readings hold in a new context."""
        self._db.write(_UPDATE, [{"record": number, "context": context} for number, context in contexts.items()])

    def doubt(self, numbers: Iterable[int]) -> None:
        self.confirm(dict.fromkeys(numbers, ""))

    def described(self, numbers: Collection[int]) -> dict[int, tuple[str, str]]:
        """Each one's fingerprint, and that of the analysis which is stored for it, if there is one."""
        query = select(readings.c.number, readings.c.fingerprint, readings.c.described, contents.c.analysis.is_(None))
        query = query.join(contents, contents.c.number == readings.c.number).where(readings.c.number.in_(numbers))
        return {number: (read, "" if is_absent else last) for number, read, last, is_absent in self._db.rows(query)}

    def put_described(self, fingerprints: Mapping[int, str]) -> None:
        self._db.write(_UPDATE, [{"record": number, "described": one} for number, one in fingerprints.items()])

    def current(self) -> Iterator[tuple[int, Reading]]:
        query = select(readings.c.number, readings.c.reading).join(records, records.c.number == readings.c.number)
        return ((row.number, row.reading) for row in self._db.stream(query.where(_CURRENT), readings.c.number, 200))


class FriendlyName(NamedTuple):
    path: str
    title: str
    plain_title: str
    additions: list[str]


def title_key(title: str) -> str:
    return digest(title.casefold())


class FriendlyNames:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.upsert(friendly_names)

    def get(self, numbers: Collection[int]) -> dict[int, FriendlyName]:
        rows = self._db.rows(select(friendly_names).where(friendly_names.c.number.in_(numbers)))
        return {row.number: FriendlyName(row.path, row.title, row.plain_title, row.additions) for row in rows}

    def put(self, names: Mapping[int, FriendlyName]) -> None:
        rows = [{"number": n, "title_key": title_key(name.title), **name._asdict()} for n, name in names.items()]
        self._db.write(self._put, rows)
