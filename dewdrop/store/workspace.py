"""A workspace: the folder and database of one collection."""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, inspect

from dewdrop import store
from dewdrop.errors import DewdropError, UsageError
from dewdrop.store import location, schema
from dewdrop.store.catalogue import Catalogue
from dewdrop.store.crawls import Crawls
from dewdrop.store.database import Database
from dewdrop.store.files import FileStore
from dewdrop.store.jobs import Jobs
from dewdrop.store.locks import Locks
from dewdrop.store.pages import Pages
from dewdrop.store.plans import Plans
from dewdrop.store.queue import Queue
from dewdrop.store.records import Records
from dewdrop.store.settings import LastingSettings
from dewdrop.store.state import WORKSPACE, StateStore

LOG_FILE = "dewdrop.log"
_TAKE_TURN = "select pg_advisory_xact_lock(0)"


class Workspace:
    """Opening one takes no lock; a job that writes holds `lock()`."""

    def __init__(self, folder: str | Path, create: bool = False, database: str = "") -> None:
        self.folder = Path(folder).expanduser().absolute()
        if create or database:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"{folder} cannot be used as a workspace: {error.strerror}.") from None
        elif not self.exists(self.folder):
            raise UsageError(f"{folder} is not a workspace. Give the folder that `dewdrop crawl` made, with -w.")
        self.db = Database(location.database_url(self.folder, database))
        self.state = StateStore(self.db)
        self.settings = LastingSettings(self.folder, self.state)
        self.jobs = Jobs(self.db)
        self.crawls = Crawls(self.db)
        self.queue = Queue(self.db)
        self.pages = Pages(self.db)
        self.records = Records(self.db)
        self.plans = Plans(self.db, self.state)
        self.files = FileStore(self.folder, self.db)
        self.catalogue = Catalogue(self.db, self.state, self.files)
        self.locks = Locks(self.folder, self.db)
        self._check_format()
        if database:
            location.remember(self.folder, database)

    @staticmethod
    def exists(folder: Path) -> bool:
        return any((folder / name).is_file() for name in (location.SQLITE_FILE, location.POINTER_FILE))

    def _check_format(self) -> None:
        with self.db.transaction() as connection:
            if self._stored_format(connection) == schema.FORMAT_VERSION:
                return
            # Two processes may both find work to do; the second waits here, and then finds it done.
            connection.exec_driver_sql("begin immediate" if self.db.is_sqlite else _TAKE_TURN)
            stored = self._stored_format(connection)
            if stored is None:
                self._create_tables(connection)
            elif stored < schema.FORMAT_VERSION:
                self._upgrade(connection, stored)
            self.state.put(WORKSPACE, "format", schema.FORMAT_VERSION)

    def _stored_format(self, connection: Connection) -> int | None:
        has_tables = inspect(connection).has_table(schema.state_values.name)
        stored: int | None = self.state.get(WORKSPACE, "format") if has_tables else None
        if stored and stored > schema.FORMAT_VERSION:
            raise DewdropError(
                f"{self.folder} was made by a newer Dewdrop (format {stored}; this one reads up to "
                f"{schema.FORMAT_VERSION}). Upgrade Dewdrop to open it."
            )
        return stored

    def _upgrade(self, connection: Connection, stored_format: int) -> None:
        from dewdrop.store import migrations

        if self.locks.busy:
            raise DewdropError(f"An older Dewdrop is running a job in {self.folder}. Wait for it to end, or stop it.")
        migrations.upgrade(connection, stored_format)

    def _create_tables(self, connection: Connection) -> None:
        for module in pkgutil.iter_modules(store.__path__):
            if not module.ispkg:
                importlib.import_module(f"{store.__name__}.{module.name}")
        schema.metadata.create_all(connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Jobs that share a workspace take turns at these, as SQLite's writers do by themselves."""
        with self.db.transaction() as connection:
            if not self.db.is_sqlite:
                connection.exec_driver_sql(_TAKE_TURN)
            yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A transaction that has the write lock from the start, so that nothing it reads goes out of date."""
        with self.transaction():
            self.state.put(WORKSPACE, "format", schema.FORMAT_VERSION)  # SQLite locks at the first write.
            yield

    def lock(self, shared: bool = False) -> AbstractContextManager[None]:
        return self.locks.hold(shared)

    @property
    def busy(self) -> bool:
        return self.locks.busy

    @property
    def base_url(self) -> str:
        """Where the records are published, ending in a slash."""
        return str(self.state.get(WORKSPACE, "base_url", ""))

    @property
    def log_file(self) -> Path:
        return self.folder / LOG_FILE

    @property
    def discovery(self) -> Path:
        return self.folder / "discovery"

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
