import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable, showing_progress
from dewdrop.errors import DewdropError
from dewdrop.options.spider import PlaceOptions


@click.command("verify")
@options_of(PlaceOptions)
def command(workspace: str | None, database: str | None) -> None:
    """Check every saved file against its checksum.

    One that is damaged or missing is listed, and the next rescue fetches it again.
    """
    from dewdrop.escaping import counted
    from dewdrop.jobs.verify import damaged_files

    with open_workspace(workspace, database) as opened, showing_progress() as progress:
        total = opened.files.totals()[0]
        damaged = damaged_files(opened, progress)
    for file, fault in damaged:
        click.echo(printable(f"{fault}: {file.path}  {file.url}"))
    if damaged:
        raise DewdropError(
            f"{len(damaged):,} of {counted(total, 'file')} failed. Run `dewdrop rescue` again to fetch them."
        )
    click.echo(f"Checked {counted(total, 'file')}: all are whole." if total else "No files have been saved.", err=True)
