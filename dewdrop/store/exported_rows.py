"""Each version of a record's row that a spreadsheet has held, so that an edited sheet can be compared with it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec import Struct
from sqlalchemy import Column, Integer, Table, Text, select

from dewdrop.model import now
from dewdrop.store.amendments import COLUMN
from dewdrop.store.database import Database
from dewdrop.store.decisions import amendments, decisions
from dewdrop.store.schema import Moment, Packed, metadata, records


class ExportedRow(Struct):
    version: str
    cells: dict[str, str]
    """Those that are not empty, less the text."""
    labels: dict[str, list[str]]
    """By column, the labels whose values it held."""


exported_rows = Table(
    "exported_rows",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("version", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("content", Packed(ExportedRow), nullable=False),
)


class ExportedRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def remember(self, rows: Iterable[tuple[int, ExportedRow]]) -> None:
        values = [{"number": number, "version": row.version, "at": now(), "content": row} for number, row in rows]
        self._db.write(self._db.upsert(exported_rows), values)

    def of(self, numbers: Collection[int]) -> dict[int, list[ExportedRow]]:
        """The one exported last comes first."""
        found = defaultdict[int, list[ExportedRow]](list)
        query = select(exported_rows).where(exported_rows.c.number.in_(numbers)).order_by(exported_rows.c.at.desc())
        for row in self._db.rows(query):
            found[row.number].append(row.content)
        return found

    @cached_property
    def numbers_by_url(self) -> dict[str, int]:
        """A row of search results is exported under an address that no record is stored at."""
        rows = self._db.rows(select(exported_rows.c.number, exported_rows.c.content).order_by(exported_rows.c.at))
        return {row.content.cells["url"]: row.number for row in rows}

    def successor(self, number: int) -> int:
        """The record that now stands for one that the site has moved or edited."""
        line = [number]
        while (later := self._db.value(select(records.c.successor).where(records.c.number == line[-1]))) is not None:
            if later in line:
                break
            line.append(later)
        return line[-1]

    def correctors(self, number: int) -> dict[str, str]:
        """By field, such as a column, who last decided on it. Nobody is known for what is older than the log."""
        query = (
            select(amendments.c.field, decisions.c.who)
            .outerjoin(decisions, decisions.c.id == amendments.c.decision)
            .where(amendments.c.number == number, decisions.c.is_undone.is_not(True))
            .order_by(amendments.c.decision)
        )
        return {field.removeprefix(COLUMN): who or "" for field, who in self._db.rows(query)}
