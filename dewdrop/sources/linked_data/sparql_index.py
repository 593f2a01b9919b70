"""The Oxigraph store that queries run on. It is derived from the database, and can be deleted at any time."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import msgspec
import pyoxigraph
from filelock import FileLock, Timeout
from pyoxigraph import RdfFormat, Store, parse

from dewdrop.export.scutter import memory
from dewdrop.extract.rdf_graph import iri
from dewdrop.model import Progress, no_progress
from dewdrop.store.graphs import Graphs, Version
from dewdrop.store.history import History
from dewdrop.store.workspace import Workspace

logger = logging.getLogger(__name__)

FOLDER = "sparql-index"
BULK_BYTES = 2_000_000
"""From this size the bulk loader is faster than a transaction."""
BATCH_BYTES = 40_000_000
"""What is loaded at once, which bounds memory."""
REBUILD_SHARE = 0.25
"""Removing a triple costs several times what loading it does."""


class Contents(msgspec.Struct):
    """What the index holds. The file is absent during a change, so a change that was cut short is noticed."""

    engine: str = ""
    memory: str = ""
    graphs: dict[str, Version] = {}


class SparqlIndex:
    def __init__(self, workspace: Workspace, progress: Progress = no_progress) -> None:
        self._progress = progress
        self._workspace, self._graphs = workspace, Graphs(workspace.db)
        self._folder = workspace.folder / FOLDER
        self._contents, self._memory = self._folder / "contents.json", self._folder / "memory.nt"
        self._path = str(self._folder / "store")
        self._lock = FileLock(workspace.folder / ".sparql-lock")

    @contextmanager
    def opened(self) -> Iterator[Store]:
        """The index, updated and read-only, with the memory as default graph. Oxigraph bars readers while writing."""
        try:
            self._lock.acquire(timeout=2)
        except Timeout:
            logger.info("Waiting for another query of this workspace to end.")
            self._lock.acquire()
        try:
            yield self._current()
        finally:
            self._lock.release()

    def prepare(self) -> None:
        """Update the index ahead of the next query, unless one is running."""
        with suppress(Timeout), self._lock.acquire(timeout=0):
            self._current()

    def _current(self) -> Store:
        wanted = Contents(pyoxigraph.__version__, History(self._workspace.db).stamp(), self._graphs.versions())
        with suppress(OSError, RuntimeError, msgspec.DecodeError):  # Missing or damaged: it is made again below.
            held = msgspec.json.decode(self._contents.read_bytes(), type=Contents)
            stale = [source for source, version in held.graphs.items() if wanted.graphs.get(source) != version]
            to_remove = sum(held.graphs[source].size for source in stale)
            in_all = sum(version.size for version in held.graphs.values())
            if held.engine == wanted.engine and to_remove <= REBUILD_SHARE * in_all:
                if held != wanted:
                    self._change(held, wanted, stale)
                return Store.read_only(self._path)
        self._contents.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        self._memory.touch()
        self._change(Contents(), wanted, [])
        return Store.read_only(self._path)

    def _change(self, held: Contents, wanted: Contents, stale: list[str]) -> None:
        self._contents.unlink(missing_ok=True)
        store = Store(self._path)
        for source in stale:
            store.remove_graph(iri(source))
        new = [source for source, version in wanted.graphs.items() if held.graphs.get(source) != version]
        self._load(store, self._triples_of(new, wanted))
        if held.memory != wanted.memory:
            self._load(store, self._memory_changes(store))
        store.flush()
        del store
        self._contents.write_bytes(msgspec.json.encode(wanted))

    def _triples_of(self, sources: list[str], wanted: Contents) -> Iterator[bytes]:
        done, total = 0, sum(wanted.graphs[source].size for source in sources)
        for source in sources:
            self._progress("Indexing triples", done, total)
            yield self._graphs.nquads(source)
            done += wanted.graphs[source].size

    def _memory_changes(self, store: Store) -> Iterator[bytes]:
        """Yield the lines that are new, then remove those that no longer hold."""
        with self._memory.open("rb") as old:
            unconfirmed = set(map(hash, old))
        with (fresh := self._memory.with_suffix(".new")).open("wb") as file:
            for line in map(str.encode, memory(self._workspace)):
                file.write(line)
                try:
                    unconfirmed.remove(hash(line))
                except KeyError:
                    yield line
        with self._memory.open("rb") as old:
            for quad in parse(b"".join(line for line in old if hash(line) in unconfirmed), RdfFormat.N_TRIPLES):
                store.remove(quad)
        fresh.replace(self._memory)

    def _load(self, store: Store, pieces: Iterable[bytes]) -> None:
        batch = bytearray()
        for piece in pieces:
            batch += piece
            if len(batch) >= BATCH_BYTES:
                logger.info("Indexing triples for queries.")
                store.bulk_load(bytes(batch), RdfFormat.N_QUADS, lenient=True)
                batch.clear()
        load = store.bulk_load if len(batch) >= BULK_BYTES else store.load
        load(bytes(batch), RdfFormat.N_QUADS, lenient=True)
