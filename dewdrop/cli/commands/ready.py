import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.escaping import agreeing, counted
from dewdrop.options.spider import PlaceOptions


@click.command("ready")
@options_of(PlaceOptions)
def command(workspace: str | None, database: str | None) -> None:
    """List what DPLA or Europeana would refuse. Exits with 1 if there is anything.

    `dewdrop export` takes the defaults that it suggests.
    """
    from dewdrop.export.aggregators import readiness

    with open_workspace(workspace, database) as opened:
        found = readiness(opened)
    for refusal, count, numbers in found.refusals:
        examples = ", ".join(map(str, numbers))
        click.echo(
            f"{count:>8,}  with {refusal.fault}, such as {examples}. {refusal.who} would refuse them.\n"
            f"{'':10}{refusal.remedy}"
        )
    if found.without_files:
        click.echo(f"{found.without_files:>8,}  with no picture or file. Europeana takes them, but ranks them lowest.")
    verb = agreeing(found.ready, "has", "have")
    click.echo(f"{found.ready:,} of {counted(found.items, 'item')} {verb} all that both require.", err=True)
    if found.refusals:
        raise click.exceptions.Exit(1)
