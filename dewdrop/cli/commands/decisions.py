import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable, showing_progress
from dewdrop.options.spider import PlaceOptions, SiteOptions


@click.command("decisions")
@options_of(PlaceOptions)
@click.option("--undo", type=click.IntRange(min=1), metavar="NUMBER", help="Take one back.")
def command(workspace: str | None, database: str | None, undo: int | None) -> None:
    """List what curators have corrected, withheld and taught, with who and when."""
    from dewdrop.jobs.offline import analyse
    from dewdrop.store.curation import Curation

    with open_workspace(workspace, database) as opened:
        curation = Curation(opened)
        if undo:
            curation.undo(undo)
            if curation.log.is_lesson(undo):
                with showing_progress() as progress:
                    analyse(opened, SiteOptions(), progress)
            click.echo("Undone. Run `dewdrop export` to change the published files.", err=True)
            return
        for one in reversed(curation.log.latest(0, curation.log.count())):
            more = f" and {one.records - len(one.numbers):,} more" if one.records > len(one.numbers) else ""
            records = f"\t{', '.join(map(str, one.numbers))}{more}"
            what = one.what + " (undone)" * one.is_undone
            click.echo(printable(f"{one.id}\t{one.at.astimezone():%Y-%m-%d %H:%M}\t{one.who}\t{what}{records}"))
