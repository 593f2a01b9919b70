import sys

import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.options.spider import PlaceOptions


@click.command("records")
@options_of(PlaceOptions)
@click.option("--all", "everything", is_flag=True, help="Include duplicates, and withheld and vanished records.")
def command(workspace: str | None, database: str | None, everything: bool) -> None:
    """Print the records as JSON Lines, before or after analysis."""
    from dewdrop.export.jsonl import line

    with open_workspace(workspace, database) as opened:
        for record in opened.catalogue.all() if everything else opened.catalogue.published():
            sys.stdout.buffer.write(line(record))
