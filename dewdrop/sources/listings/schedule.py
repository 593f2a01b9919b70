"""Starting the harvests that fall due while a server is up."""

from time import monotonic

from dewdrop.export.bundle import exported
from dewdrop.jobs.processes import JobSlot, flags, profile
from dewdrop.options.base import choices
from dewdrop.options.export import Format
from dewdrop.store.state import WORKSPACE
from dewdrop.store.targets import Targets
from dewdrop.store.workspace import Workspace

PAUSE_SECONDS = 3600  # A target stays due if its run dies, and would otherwise restart at once.


class Schedule:
    """Starts a workspace's harvests in a background process. The server calls `tick` now and then."""

    def __init__(self, workspace: Workspace, slot: JobSlot) -> None:
        self._workspace, self._slot = workspace, slot
        self._tried: set[str] = set()
        self._tried_at = 0.0

    def harvest(self, name: str = "", refuse_private: bool = False) -> None:
        """Start one target, or all that are due. Analysis and export follow, as they were last set."""
        workspace = self._workspace
        values = {
            **({"target": name} if name else {"due": True}),
            "workspace": workspace.folder,
            "private_addresses": "refuse" if refuse_private else None,
            "publish": True,
        }
        publishing = workspace.state.get(WORKSPACE, "analysis_options", {})
        publishing["format"] = [kind for kind in choices(Format) if kind == "rdfa" or kind in exported(workspace)]
        self._slot.start("harvest", ["harvest", *flags(values | {"profile": profile(workspace.folder, publishing)})])

    def forget(self) -> None:
        """A target has been saved, so it is tried even if one just like it was tried a moment ago."""
        self._tried = set()

    def tick(self) -> None:
        due = {f"{one.target!r} {one.last_run} {one.paused_until}" for one in Targets(self._workspace).due()}
        self._tried &= due
        tried = self._tried if monotonic() < self._tried_at + PAUSE_SECONDS else set()
        if due - tried and not (self._slot.running or self._workspace.busy):
            self._tried, self._tried_at = due, monotonic()
            self.harvest()
