"""Statements that a crawl runs for every page. On SQLite, SQLAlchemy's work on each costs five times the query."""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Dialect
from sqlalchemy.exc import DBAPIError

Conversion = Callable[[Any], Any] | None


class Prepared:
    """Compiled once for each set of values that it is given, and then run by SQLite's driver. It has no `IN` list."""

    def __init__(self, statement: Any) -> None:
        self.statement = statement
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def run(self, connection: Connection, values: Sequence[Mapping[str, Any]]) -> tuple[list[Any], int]:
        """Its rows, and how many it changed."""
        if not (compiled := self._compiled.get(names := tuple(values[0]))):
            compiled = self._compiled[names] = _Compiled(self.statement, connection.dialect, names)
        driver: Any = connection.connection.driver_connection
        try:
            if len(values) > 1:
                return [], driver.executemany(compiled.sql, map(compiled.parameters, values)).rowcount
            cursor = driver.execute(compiled.sql, compiled.parameters(values[0]))
            return [compiled.row(row) for row in cursor], cursor.rowcount
        except driver.Error as error:
            raise DBAPIError.instance(compiled.sql, None, error, driver.Error) from error


class _Compiled:
    """The SQL, with the defaults and the conversions of types that SQLAlchemy would apply."""

    def __init__(self, statement: Any, dialect: Dialect, names: Sequence[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        self.sql = str(compiled)
        defaults = compiled.params | {column.key: column.default.arg for column in compiled.insert_prefetch}
        self._parameters: list[tuple[str, Any, Conversion]] = [
            (name, defaults[name], compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup
        ]
        columns = statement.exported_columns
        self._row: Any = namedtuple("_row", [column.key or "" for column in columns], rename=True)  # type: ignore[misc]
        self._columns: list[Conversion] = [
            column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns
        ]

    def parameters(self, values: Mapping[str, Any]) -> list[Any]:
        return [
            convert(values.get(name, default)) if convert else values.get(name, default)
            for name, default, convert in self._parameters
        ]

    def row(self, stored: Sequence[Any]) -> Any:
        pairs = zip(stored, self._columns, strict=True)
        return self._row(*[convert(value) if convert else value for value, convert in pairs])
