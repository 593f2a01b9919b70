"""What analysis keeps of each page for placing it among the rest, and a digest of what that was made from."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Column, Integer, LargeBinary, Table, delete, select, type_coerce

from dewdrop.analysis.items.placement import Traits
from dewdrop.model import digest
from dewdrop.store.database import Database
from dewdrop.store.plans import page_findings
from dewdrop.store.schema import Packed, contents, metadata, records, text_column

_BATCH = 500

# Only a cache. It is decoded only where the digest, which covers the version of the code, has matched.
record_traits = Table(
    "record_traits",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    text_column("url"),
    text_column("inputs"),
    Column("traits", Packed(Traits), nullable=False),
)


class TraitStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.upsert(record_traits)

    def inputs(self) -> dict[int, str]:
        """For each record that is analysed, a digest of its page and of what the plan found there."""
        found = page_findings.c
        packed = [type_coerce(column, LargeBinary) for column in (contents.c.document, found.findings)]
        query = (
            select(records.c.number, records.c.url, found.copy_of, found.why, *packed)
            .join(contents, contents.c.number == records.c.number)
            .outerjoin(page_findings, found.number == records.c.number)
            .where(~records.c.gone, records.c.identical_to.is_(None))
        )
        rows = self._db.stream(query, records.c.number, _BATCH)
        return {row[0]: digest(repr(row[:4]).encode() + row[4] + (row[5] or b"")) for row in rows}

    def known(self) -> Iterator[tuple[int, str, str]]:
        """Each one's number, address and inputs."""
        query = select(record_traits.c.number, record_traits.c.url, record_traits.c.inputs)
        return ((row.number, row.url, row.inputs) for row in self._db.stream(query, record_traits.c.number, 5000))

    def all(self) -> Iterator[Traits]:
        query = select(record_traits.c.number, record_traits.c.traits)
        return (row.traits for row in self._db.stream(query, record_traits.c.number, _BATCH))

    def put(self, traits_and_inputs: Iterable[tuple[Traits, str]]) -> None:
        rows = [
            {"number": traits.number, "url": traits.url, "inputs": inputs, "traits": traits}
            for traits, inputs in traits_and_inputs
        ]
        self._db.write(self._put, rows)

    def forget(self, numbers: Collection[int]) -> None:
        ordered = sorted(numbers)
        for start in range(0, len(ordered), _BATCH):
            self._db.write(delete(record_traits).where(record_traits.c.number.in_(ordered[start : start + _BATCH])))
