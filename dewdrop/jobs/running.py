"""Runs a job on a workspace: takes the lock, writes the log, and records progress and the outcome."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic

from dewdrop.errors import DewdropError, Interrupted
from dewdrop.model import Progress, no_progress
from dewdrop.progress import Estimator
from dewdrop.store.jobs import Status
from dewdrop.store.workspace import Workspace

logger = logging.getLogger(__name__)

STOPPED = "Stopped. Nothing is lost: run the same command to go on."
REPORT_SECONDS = 1.0  # Recording progress is a database write, so it happens no more often within a step.


class RunningJob:
    def __init__(self, workspace: Workspace, name: str, show: Progress) -> None:
        self.workspace = workspace
        self.stopping = False
        self._id = workspace.jobs.start(name)
        self._show = show
        self._estimator, self._title, self._reported = Estimator(), "", 0.0

    def progress(self, step: str, done: int, total: int | None) -> None:
        """Show and record how far the job is. A job that has been asked to stop does so here."""
        if self.stopping:
            raise Interrupted(STOPPED)
        self._show(step, done, total)
        headway = self._estimator.measure(step, done, total, at := monotonic())
        # A new step may say nothing more for a while.
        if headway.title != self._title or at > self._reported + REPORT_SECONDS:
            self._title, self._reported = headway.title, at
            if self.workspace.jobs.report(self._id, headway):
                self.stopping = True
                raise Interrupted(STOPPED)

    def end(self, status: Status, message: str = "") -> None:
        logger.debug("Job %s. %s", status, message)
        # The database may be what failed.
        with suppress(DewdropError):
            self.workspace.jobs.end(self._id, status, message)


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the job that it fails."""


@contextmanager
def _logged_to(workspace: Workspace) -> Iterator[None]:
    handler = _LogFile(workspace.log_file, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    handler.addFilter(lambda record: record.name.startswith("dewdrop") or record.levelno >= logging.WARNING)
    logging.getLogger("dewdrop").setLevel(logging.DEBUG)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        with suppress(OSError):
            handler.close()


@contextmanager
def running(
    workspace: Workspace, name: str, show: Progress = no_progress, shared: bool = False
) -> Iterator[RunningJob]:
    """Run the block as the workspace's one writer. Whatever goes wrong leaves as a DewdropError."""
    with workspace.lock(shared), _logged_to(workspace):
        job = RunningJob(workspace, name, show)
        try:
            yield job
        except (KeyboardInterrupt, Interrupted):
            job.end("stopped", STOPPED)
            raise Interrupted(STOPPED) from None
        except Exception as error:
            failure = _explained(error, workspace)
            job.end("failed", str(failure))
            raise failure from error
        job.end("done")


def _explained(error: Exception, workspace: Workspace) -> DewdropError:
    if isinstance(error, DewdropError):
        return error
    logger.debug("The job failed.", exc_info=error)
    if isinstance(error, OSError):
        return DewdropError(f"{error}. Put that right, then run the same command to resume.")
    return DewdropError(f"Dewdrop met a fault of its own ({error!r}). The details are in {workspace.log_file}.")
