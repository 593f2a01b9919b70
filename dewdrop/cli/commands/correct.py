from pathlib import Path

import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable
from dewdrop.errors import DewdropError, UsageError
from dewdrop.options.spider import PlaceOptions


@click.command("correct")
@click.argument("file", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options_of(PlaceOptions)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option(
    "--take",
    metavar="CELL",
    multiple=True,
    help="Settle a conflict with the file's value: 12:title, or all. May be repeated.",
)
@click.option("--keep", is_flag=True, help="Settle the other conflicts with the records' present values.")
def command(
    file: Path, workspace: str | None, database: str | None, dry_run: bool, take: tuple[str, ...], keep: bool
) -> None:
    """Take back an edited records.csv or records.xlsx.

    Only the cells that were edited are taken. Columns may be reordered or removed, and rows left out. The changes
    outlast later crawls. Exits with 1 if a conflict is left to settle.
    """
    from dewdrop.escaping import counted
    from dewdrop.extract.strings import shorten
    from dewdrop.jobs.correct import MAX_SHEET_BYTES, read_revision

    if file.stat().st_size > MAX_SHEET_BYTES:
        raise UsageError(f"{file} is larger than {MAX_SHEET_BYTES // 1_000_000:,} MB. Remove its text column.")
    with open_workspace(workspace, database) as opened:
        revision = read_revision(opened, file.read_bytes(), str(file))
        differing = {cell.name for cell in (*revision.changes, *revision.conflicts, *revision.outdated)}
        if unknown := sorted({*take} - differing - {"all"}):
            raise UsageError(f"{file} has no conflict at {unknown[0]}. Nothing was changed.")
        revision.take([*take, *(cell.name for cell in revision.conflicts if "all" in take)])
        if not dry_run:
            revision.apply(opened)
    for cell in revision.changes:
        click.echo(printable(f"Record {cell.number}, {cell.column}:\n  - {shorten(cell.old)}\n  + {shorten(cell.new)}"))
    for heading, cells in (("Left, as an earlier export had it,", revision.outdated), ("Conflict", revision.conflicts)):
        for cell in cells:
            values = {"exported:": cell.exported, "now:": cell.old, "file:": cell.new}
            lines = (f"  {name:9} {shorten(value)}" for name, value in values.items() if value is not None)
            click.echo(printable("\n".join([f"{heading} at {cell.name}", *lines])))
    if revision.changes:
        done = f"Changed {revision.size}. Run `dewdrop export` to publish that."
        outcome = f"This would change {revision.size}." if dry_run else done
    else:
        outcome = "Nothing was changed." if differing else "Nothing differs."
    click.echo("\n".join([*revision.notes, outcome]), err=True)
    if revision.outdated:
        click.echo(
            f"If you meant to put back a value that was left, add --take {revision.outdated[0].name!r}.", err=True
        )
    if revision.conflicts and not keep:
        raise DewdropError(
            f"{counted(len(revision.conflicts), 'conflict')} to settle, where the record has changed too. "
            f"Run this again with --take {revision.conflicts[0].name!r} or --take all for the file's value, "
            "or with --keep for the record's."
        )
