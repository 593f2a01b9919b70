"""Shows progress, messages and the closing summary, on standard error."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import click

from dewdrop.model import Progress
from dewdrop.progress import Estimator

LINE_SECONDS = 10
"""Between lines of progress in a log: enough to show life without filling it."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Remove control characters, so that crawled text cannot move the cursor or retitle the terminal."""
    return _CONTROL.sub(" ", text)


class Messages(logging.Handler):
    """Dewdrop's own messages. Those of its libraries, and tracebacks, go only to the workspace's log."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith("dewdrop") and record.levelno >= logging.INFO:
            prefix = "Warning: " if record.levelno == logging.WARNING else ""
            print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A live bar on a terminal; elsewhere a line for each step and every few seconds."""
    with _bar() if sys.stderr.isatty() else _lines() as progress:
        yield progress


@contextmanager
def _lines() -> Iterator[Progress]:
    estimator, title, last = Estimator(), "", 0.0

    def show(step: str, done: int, total: int | None) -> None:
        nonlocal title, last
        headway = estimator.measure(step, done, total, at := monotonic())
        if headway.title != title or at > last + LINE_SECONDS:
            title, last = headway.title, at
            click.echo(printable(str(headway)), err=True)

    yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import console, progress, table

    estimator = Estimator()
    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(20),
        # It wraps, since a narrow terminal would otherwise cut off the time that is left.
        progress.TextColumn("{task.description}", markup=False, table_column=table.Column()),
    )
    screen = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=screen, transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: int, total: int | None) -> None:
            line = printable(str(estimator.measure(step, done, total, monotonic())))
            # A total that is never reached keeps the spinner turning between steps.
            bar.update(task, description=line, completed=done if total else 0, total=(total or 0) + 1)

        yield show


def show_summary(folder: Path) -> None:
    from dewdrop.jobs.summary import describe, summarise
    from dewdrop.store.workspace import Workspace

    with Workspace(folder) as workspace:
        click.echo("\n" + printable(describe(summarise(workspace))), err=True)
