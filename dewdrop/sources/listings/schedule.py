"""Starting the harvests that fall due while a server is up."""

from time import time

from dewdrop.export.bundle import exported
from dewdrop.jobs.processes import JobSlot, flags
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.targets import AWAITS_EXPORT, Targets
from dewdrop.store.workspace import Workspace

PAUSE_SECONDS = 3600  # A target stays due if its run dies, and would otherwise restart at once.
TURN_SECONDS = 900  # Long beside the publishing that follows each run, and short enough to wait for.


class Schedule:
    """Starts a workspace's harvests in a background process. The server calls `tick` now and then."""

    def __init__(self, workspace: Workspace, slot: JobSlot) -> None:
        self._workspace, self._slot = workspace, slot
        self._tried: set[str] = set()
        self._tried_at = 0.0

    def harvest(self, name: str = "") -> None:
        """Start one target, or all that are due. Analysis and export follow."""
        values = {
            **({"target": name} if name else {"due": True}),
            "workspace": self._workspace.folder,
            "turn": TURN_SECONDS,
            "publish": True,
        }
        self._slot.start("harvest", ["harvest", *flags(values)])

    def forget(self) -> None:
        """A target has been saved or asked for, so it is tried even if it was tried a moment ago."""
        self._tried = set()

    def _has_died(self) -> bool:
        """Whether the last run came to no proper end. One that did may have left targets for their next turn."""
        job = self._workspace.jobs.latest()
        return not (job and job.status == "done" and job.started.timestamp() >= int(self._tried_at))

    def tick(self) -> None:
        workspace = self._workspace
        due = {f"{one.target!r} {one.last_run} {one.paused_until}" for one in Targets(workspace).due()}
        self._tried &= due
        if self._slot.running or workspace.busy:
            return
        if workspace.state.get(*AWAITS_EXPORT):
            if exported(workspace):
                # Given an analysis option, `export` analyses first.
                values = {"workspace": workspace.folder, "analysers": AnalysisOptions().analysers}
                self._slot.start("analysis", ["export", *flags(values)])
            workspace.state.put(*AWAITS_EXPORT, False)
        elif due - self._tried or (due and (time() > self._tried_at + PAUSE_SECONDS or not self._has_died())):
            self._tried, self._tried_at = due, time()
            self.harvest()
