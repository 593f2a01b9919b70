"""What the latest refresh found: which records and files are new, changed and gone."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dewdrop.store.figures import Figures
from dewdrop.store.file_changes import OUTCOMES, FileChanges, Outcome
from dewdrop.store.workspace import Workspace

CHANGES_FILE = "changes.csv"
BATCH = 200  # Records in memory at once.


class Difference(Struct):
    kind: Literal["record", "file"]
    outcome: Outcome
    url: str
    number: int | None = None
    title: str = ""


def differences(workspace: Workspace, limit: int | None = None) -> Iterator[Difference]:
    """At most `limit` of each kind and outcome."""
    changed, files = Figures(workspace.db).changed(limit), FileChanges(workspace)
    for outcome in OUTCOMES:
        for start in range(0, len(changed[outcome]), BATCH):
            for record in workspace.catalogue.some(changed[outcome][start : start + BATCH]):
                yield Difference("record", outcome, record.found_at, record.number, record.title)
    for outcome in OUTCOMES:
        yield from (Difference("file", outcome, url) for url in files.addresses(outcome, limit))
