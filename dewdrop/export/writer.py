"""The base class of every export format, and the templates that formats render. See docs/extending.md."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO, ClassVar, NamedTuple, TextIO

from jinja2 import Environment, FunctionLoader, StrictUndefined, select_autoescape

from dewdrop.export.copying import Copier
from dewdrop.export.description import Description, Publication
from dewdrop.export.ledger import Basis
from dewdrop.model import Progress
from dewdrop.options.export import ExportOptions
from dewdrop.store.workspace import Workspace


class ExportJob(NamedTuple):
    """What the writers of one export share."""

    workspace: Workspace
    options: ExportOptions
    total: int
    """The number of published records."""
    progress: Progress
    open_files: ExitStack
    basis: Basis
    copier: Copier


class Writer:
    """Writes one format into one folder."""

    needs_records: ClassVar[bool] = True
    """False if the format holds what was fetched, so that a workspace with no records can still export it."""
    vouches_for_files: ClassVar[bool] = False
    """It is not written at all while any saved file is known to be damaged."""

    def __init__(self, folder: Path, job: ExportJob) -> None:
        self.folder, self.job, self.publication = folder, job, Publication.of(job.workspace)
        self.last_folder = job.workspace.discovery / folder.name
        self.kept: set[int] = set()
        """The hash of the name of each file that stays from the last export."""
        folder.mkdir(parents=True)
        self.start()

    def start(self) -> None:
        """Called before the first record."""

    def add(self, description: Description) -> None:
        """Called with each published record, in the order of their numbers."""

    def finish(self) -> None:
        """Called after the last record."""

    def update(self, number: int, changed: datetime, describe: Callable[[], Description]) -> None:
        self.add(describe())

    def path(self, name: str) -> Path:
        """Where to write a file of the export."""
        path = self.folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def place(self, saved_path: str, name: str) -> bool:
        """Put a copy of a file of the workspace into the folder. False if it is missing or damaged."""
        return self.job.copier.copy(saved_path, self.path(name), self.last_folder / name)

    def open_text(self, name: str, encoding: str = "utf-8") -> TextIO:
        """A new file in the folder, closed when the export ends. Line endings are written as given."""
        return self.job.open_files.enter_context((self.folder / name).open("w", encoding=encoding, newline=""))

    def open_binary(self, name: str) -> BinaryIO:
        return self.job.open_files.enter_context((self.folder / name).open("wb"))


def resource(name: str) -> str:
    return (files("dewdrop.export") / "templates" / name).read_text(encoding="utf-8")


@cache
def _templates() -> Environment:
    return Environment(
        loader=FunctionLoader(resource),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, /, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode()
