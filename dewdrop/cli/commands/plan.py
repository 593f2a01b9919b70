import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.options.spider import PlaceOptions


@click.command("plan")
@options_of(PlaceOptions)
def command(workspace: str | None, database: str | None) -> None:
    """Print what Dewdrop has learned of the site's pages, as TOML.

    Edit it, and give it back with --plan FILE. It also serves another site that runs the same software.
    """
    from dewdrop.jobs.survey.learning import current_plan
    from dewdrop.plan.toml import to_toml

    with open_workspace(workspace, database) as opened:
        # Bytes, since a file that this is sent to must be UTF-8 whatever the console is.
        click.echo(to_toml(current_plan(opened)).encode(), nl=False)
