from pathlib import Path

import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable, showing_progress
from dewdrop.errors import UsageError
from dewdrop.options.spider import PlaceOptions


@click.command("teach")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options_of(PlaceOptions)
@click.option("--item", "items", multiple=True, metavar="URL", help="Pages like this one are items, or hold them.")
@click.option("--no-item", "others", multiple=True, metavar="URL", help="Pages like this one are no items.")
@click.option("--size", type=click.IntRange(1, 10**9), metavar="N", help="How many items the collection holds.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def command(
    file: Path | None,
    workspace: str | None,
    database: str | None,
    items: tuple[str, ...],
    others: tuple[str, ...],
    size: int | None,
    dry_run: bool,
) -> None:
    """Learn from two or three example items in a CSV or XLSX file. No new crawl is needed.

    The column url gives each example's page. The others, such as title and date, hold values copied from it.
    """
    from dewdrop.jobs.teach.job import describe, teach
    from dewdrop.jobs.teach.sheet import MAX_BYTES, Example, read_examples

    if not (file or size or items or others):
        raise UsageError("Give a file of examples, or --item, --no-item or --size.")
    examples = [Example(url, where="--item") for url in items]
    examples += [Example(url, is_item=False, where="--no-item") for url in others]
    if file:
        with file.open("rb") as sheet:
            examples += read_examples(sheet.read(MAX_BYTES + 1), str(file))
    with open_workspace(workspace, database) as opened, showing_progress() as progress:
        lesson = teach(opened, examples, size or 0, dry_run, progress)
    click.echo(printable("\n".join(describe(lesson))))
    done = "The records have changed. Run `dewdrop export` to publish them, or `dewdrop decisions` to undo this."
    click.echo("Nothing was changed." if dry_run else done, err=True)
