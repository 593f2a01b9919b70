"""The duplicates test as a process of its own, whose answer the browser interface reads."""

import sys

import msgspec

from dewdrop.jobs.analysis.duplicates import DuplicatesTest, sample_duplicates
from dewdrop.jobs.processes import JobSlot
from dewdrop.store.workspace import Workspace


class DuplicatesTrial:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.folder
        self.slot = JobSlot(workspace.folder, "duplicates")

    def start(self, similarity: float) -> None:
        self.slot.start("duplicates", [str(self._folder), f"{similarity:g}"], module=__name__)

    @property
    def similarity(self) -> str:
        """The threshold of the latest test."""
        return launch.command[-1] if (launch := self.slot.launch) else ""

    @property
    def result(self) -> DuplicatesTest | None:
        try:
            return msgspec.json.decode(self.slot.output.read_bytes(), type=DuplicatesTest)
        except (FileNotFoundError, msgspec.DecodeError):
            return None


if __name__ == "__main__":
    with Workspace(sys.argv[1]) as opened:
        sys.stdout.buffer.write(msgspec.json.encode(sample_duplicates(opened, float(sys.argv[2]))))
