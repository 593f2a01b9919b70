"""Writing the report that ends every job."""

from collections.abc import Iterable
from pathlib import Path

from dewdrop.errors import DewdropError
from dewdrop.export import report
from dewdrop.export.changes import CHANGES_FILE
from dewdrop.store.workspace import Workspace

REPORT_FILE = "report.html"


def _replace(path: Path, chunks: Iterable[bytes]) -> None:
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)
    except OSError as error:
        raise DewdropError(f"{path} could not be written: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_report(workspace: Workspace) -> Path:
    """Write report.html, and beside it the whole lists of what was skipped and changed. The caller holds the lock."""
    _replace(workspace.folder / report.SKIPPED_FILE, report.skipped_table(workspace))
    gathered = report.gather(workspace)
    if gathered.changes:
        _replace(workspace.folder / CHANGES_FILE, report.changes_table(workspace))
    _replace(workspace.folder / REPORT_FILE, [report.page(gathered)])
    return workspace.folder / REPORT_FILE
