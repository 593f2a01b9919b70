"""What every format's writer has in common."""

from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined, select_autoescape

from dewdrop.export.description import Description, Publication


class Batch(NamedTuple):
    """What the writers of one export share."""

    publication: Publication
    total: int
    open_files: ExitStack


class Writer:
    """Fills one folder. It is given each published record, in the order of their numbers."""

    def __init__(self, folder: Path, batch: Batch) -> None:
        self.folder = folder
        self.publication, self.total, self.open_files = batch
        folder.mkdir(parents=True)
        self.start()

    def start(self) -> None:
        """Open whatever outlasts one record."""

    def add(self, description: Description) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Write whatever needs all the records."""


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
