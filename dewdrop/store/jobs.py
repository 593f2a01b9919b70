"""The recorded status of each job that has written to a workspace."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, convert, to_builtins
from sqlalchemy import insert, select, update

from dewdrop.model import now
from dewdrop.progress import Headway
from dewdrop.store.database import Database
from dewdrop.store.schema import jobs

Status = Literal["running", "done", "stopped", "failed"]


class Job(Struct):
    id: int
    name: str
    status: Status
    """A killed job still says "running"; `Workspace.busy` tells whether it is."""
    message: str
    progress: Headway | None
    """The last that it reported."""
    started: datetime
    ended: datetime | None
    stop_asked: bool = False


class Jobs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, name: str) -> int:
        return int(self._db.value(insert(jobs).values(name=name, status="running", started=now()).returning(jobs.c.id)))

    def report(self, job: int, headway: Headway) -> bool:
        """Returns whether the job has been asked to stop."""
        progress = to_builtins(headway)
        return not self._db.write(update(jobs).where(jobs.c.id == job, ~jobs.c.stop_asked).values(progress=progress))

    def ask_to_stop(self) -> None:
        """It reaches a job in any process and on any machine, at its next report."""
        self._db.write(update(jobs).where(jobs.c.status == "running").values(stop_asked=True))

    def end(self, job: int, status: Status, message: str = "") -> None:
        self._db.write(update(jobs).where(jobs.c.id == job).values(status=status, message=message, ended=now()))

    def latest(self) -> Job | None:
        row = self._db.row(select(jobs).order_by(jobs.c.id.desc()).limit(1))
        return convert(row, Job, from_attributes=True) if row else None
