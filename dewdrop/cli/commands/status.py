import click
import msgspec

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable
from dewdrop.options.spider import PlaceOptions


@click.command("status")
@options_of(PlaceOptions)
@click.option("--json", "as_json", is_flag=True, help="Print it for a program to read.")
def command(workspace: str | None, database: str | None, as_json: bool) -> None:
    """Say what was found, what was skipped and why, and what to do next."""
    from dewdrop.jobs.summary import describe, summarise

    with open_workspace(workspace, database) as opened:
        summary = summarise(opened)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(summary)))
    else:
        job = f"The last job ({summary.job.name}): {summary.state}.\n" if summary.job else ""
        if summary.state == "running" and summary.job and summary.job.progress:
            job += f"{summary.job.progress}.\n"
        click.echo(printable(job + describe(summary)))
