"""The collections that one server offers: a single workspace, or all those in a folder."""

import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic

from dewdrop.errors import DewdropError
from dewdrop.jobs.processes import JobSlot
from dewdrop.sources.listings.schedule import Schedule
from dewdrop.store.search import Search
from dewdrop.store.targets import Targets
from dewdrop.store.workspace import Workspace

PREFIX = "dewdrop-"
INDEX_SECONDS = 15  # How often a running crawl's records are added to the search index.
PATIENCE_SECONDS = 2  # How long a page waits for indexing before it shows what there is.
UPDATE = ("browser", "update")  # The state key that is set while the records lag behind a lesson.


class Collection:
    """An open workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        workspace.db.remember_answers()
        self.name = workspace.folder.name.removeprefix(PREFIX)
        self.job = JobSlot(workspace.folder, "job")
        self.schedule = Schedule(workspace, self.job)
        self.editing = threading.Lock()
        self.search = Search(workspace.db, workspace.catalogue)
        self._indexer: threading.Thread | None = None
        self._indexed_after: tuple[int, str] | None = None
        self._indexed_at = 0.0
        self._lock, self._updating = threading.Lock(), threading.Lock()

    @property
    def busy(self) -> bool:
        return self.job.running or self.workspace.busy

    def start(self, purpose: str, arguments: list[str]) -> None:
        """Start a job. Asking twice for the same one is asking once."""
        if self.busy and not self.job.is_running(arguments):
            raise DewdropError("Another job is running in this collection. Wait for it to end, or stop it.")
        self.job.start(purpose, arguments)

    @property
    def awaits_update(self) -> bool:
        return bool(self.workspace.state.get(*UPDATE))

    def ask_for_update(self) -> None:
        """Have the stored pages read again, now or after the running job. The wish outlasts the server."""
        with self._updating:
            self.workspace.state.put(*UPDATE, True)
        self.catch_up()

    def catch_up(self) -> None:
        with self._updating, suppress(DewdropError):
            if self.awaits_update and not self.busy:
                # A first crawl reads its pages through the plan as it goes.
                if self.workspace.records.last_number():
                    self.start("analysis", ["analyse", f"--workspace={self.workspace.folder}"])
                self.workspace.state.put(*UPDATE, False)

    def stop(self) -> None:
        """Stop the job, wherever it was started."""
        Targets(self.workspace).postpone_unfinished()
        self.workspace.jobs.ask_to_stop()
        self.job.stop(is_told=self.workspace.busy)

    def update_index(self) -> bool:
        """Index new records for search, in the background. False if a job's records are not all in yet."""
        job = self.workspace.jobs.latest()
        state = (job.id, job.status) if job else (0, "")
        with self._lock:
            idle = not (self._indexer and self._indexer.is_alive())
            if idle and (state != self._indexed_after or monotonic() > self._indexed_at + INDEX_SECONDS):
                self._indexer = threading.Thread(target=self._index, args=(state,), daemon=True)
                self._indexer.start()
        if self._indexer and state != self._indexed_after:
            self._indexer.join(PATIENCE_SECONDS)
        return state == self._indexed_after

    def _index(self, state: tuple[int, str]) -> None:
        self.search.catch_up()
        self._indexed_after, self._indexed_at = state, monotonic()


class WorkspaceList:
    """Given a workspace it holds only that. Given a folder it holds the workspaces that `dewdrop run` makes there."""

    def __init__(self, place: Workspace | Path) -> None:
        self.sole = Collection(place) if isinstance(place, Workspace) else None
        self.folder = place.folder if isinstance(place, Workspace) else place
        self._open: dict[str, Collection] = {}
        self._lock = threading.RLock()

    def names(self) -> list[str]:
        folders = [] if self.sole else filter(Workspace.exists, self.folder.glob(f"{PREFIX}?*"))
        return sorted(folder.name.removeprefix(PREFIX) for folder in folders)

    def get(self, name: str) -> Collection | None:
        with self._lock:
            if name not in self.names():
                if removed := self._open.pop(name, None):
                    removed.workspace.close()
                return None
            if name not in self._open:
                self._open[name] = Collection(Workspace(self.folder / (PREFIX + name)))
            return self._open[name]

    def create(self, name: str) -> Collection:
        """A new collection, numbered if its name is taken."""
        with self._lock:
            names = (name if number == 1 else f"{name}-{number}" for number in count(1))
            name = next(name for name in names if not (self.folder / (PREFIX + name)).exists())
            self._open[name] = Collection(Workspace(self.folder / (PREFIX + name), create=True))
            return self._open[name]

    def all(self) -> list[Collection]:
        """The collections that can be opened. A damaged one is left out, so that it hides no other."""
        found = [self.sole]
        for name in self.names():
            with suppress(DewdropError):
                found.append(self.get(name))
        return [collection for collection in found if collection]

    def default(self) -> Collection | None:
        """The collection that an address means if it names none."""
        names = self.names()
        return self.get(names[0]) if len(names) == 1 else self.sole
