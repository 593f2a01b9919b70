"""Connections and transactions, alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from sqlalchemy import URL, Column, Connection, Executable, Select, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import Row as TypedRow
from sqlalchemy.exc import DBAPIError, IntegrityError, PendingRollbackError, ProgrammingError

from dewdrop.errors import DewdropError
from dewdrop.store.memo import Memo
from dewdrop.store.prepared import Prepared

Row = TypedRow[*tuple[Any, ...]]
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
Statement = Executable | Prepared
T = TypeVar("T")
BUSY_SECONDS = 60  # How long SQLite waits for another writer: longer than any one transaction.
CONNECT_SECONDS = 10  # A PostgreSQL server that is slower to answer is taken to be down.


class StoreError(DewdropError):
    """The database failed, as when the disk is full or the server has gone."""


@contextmanager
def explained() -> Iterator[None]:
    """Word the database's failures for a user. A fault in Dewdrop's own SQL stays as it is."""
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise
    except (DBAPIError, PendingRollbackError) as error:
        cause = str(getattr(error, "orig", "the connection was lost")).strip().partition("\n")[0].rstrip(".")
        raise StoreError(
            f"The workspace's database failed: {cause}. Put that right, then run the same command to resume."
        ) from error


def _prepare_sqlite(connection: Any, _: Any) -> None:
    # With a write-ahead log, readers never wait, and a killed process loses no committed work.
    connection.execute("pragma journal_mode = wal")
    connection.execute("pragma synchronous = normal")


class Database:
    """Safe to share between threads."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        arguments = {"timeout": BUSY_SECONDS} if self.is_sqlite else {"connect_timeout": CONNECT_SECONDS}
        self.engine = create_engine(url, connect_args=arguments, hide_parameters=True)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._local = threading.local()
        self._memo: Memo | None = None

    def remember_answers(self) -> None:
        """For a server, whose screens ask the same again and again."""
        self._memo = self._memo or Memo(self.engine)

    def remembered(self, question: Callable[[], Hashable], work: Callable[[], T]) -> T:
        """The result may be shared, so it must not be changed. A transaction must see its own writes, and gets none."""
        if not self._memo or getattr(self._local, "connection", None):
            return work()
        with explained():
            return self._memo.answer(question, work)

    def figures(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row]:
        """The rows of a query that may read a whole table to give a few."""
        return self.remembered(lambda: f"{(sql := query.compile(self.engine))} {sql.params}", lambda: self.rows(query))

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Everything inside is stored together or not at all. An inner transaction joins the outer one."""
        if current := getattr(self._local, "connection", None):
            yield current
            return
        try:
            with explained(), self._connect() as connection, connection.begin():
                self._local.connection = connection
                yield connection
        finally:
            self._local.connection = None

    @contextmanager
    def connected(self) -> Iterator[None]:
        """This thread keeps one connection meanwhile, since taking one from the pool costs more than most queries."""
        with explained(), self.engine.connect() as self._local.kept:
            try:
                yield
            finally:
                self._local.kept = None

    def _connect(self) -> AbstractContextManager[Connection]:
        return nullcontext(kept) if (kept := getattr(self._local, "kept", None)) else self.engine.connect()

    def _run(self, statement: Statement, values: Values) -> tuple[Sequence[Row], int]:
        """Its rows, and how many it changed."""
        if not (connection := getattr(self._local, "connection", None)):
            with self.transaction():
                return self._run(statement, values)
        if isinstance(statement, Prepared) and self.is_sqlite:
            return statement.run(connection, [values] if isinstance(values, Mapping) else values or [{}])
        result = connection.execute(statement.statement if isinstance(statement, Prepared) else statement, values)
        return result.all() if result.returns_rows else [], result.rowcount

    def write(self, statement: Statement, values: Values = None) -> int:
        """Run a statement, once for each mapping if given several, and return how many rows it changed."""
        if values is not None and not values:
            return 0
        return self._run(statement, values)[1]

    def rows(self, statement: Statement, values: Values = None) -> Sequence[Row]:
        return self._run(statement, values)[0]

    def row(self, statement: Statement, values: Values = None) -> Row | None:
        if isinstance(statement, Prepared):
            return next(iter(self.rows(statement, values)), None)
        with self.transaction() as connection:
            return connection.execute(statement, values).first()

    def value(self, statement: Statement, values: Values = None) -> Any:
        row = self.row(statement, values)
        return row[0] if row else None

    def stream(self, query: Select[*tuple[Any, ...]], by: Column[Any], batch: int = 200) -> Iterator[Row]:
        """All rows in the order of a unique, selected column, holding no lock and few rows at a time."""
        query = query.order_by(by).limit(batch)
        rows = self.rows(query)
        while rows:
            yield from rows
            rows = self.rows(query.where(by > rows[-1]._mapping[by])) if len(rows) == batch else []

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def upsert(self, table: Table) -> Prepared:
        """An insert that replaces the row with the same primary key."""
        statement = self.insert(table)
        replaced = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
        return Prepared(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=replaced))

    def close(self) -> None:
        if self._memo:
            self._memo.close()
        self.engine.dispose()
