import click

from dewdrop.cli.arguments import options_of
from dewdrop.cli.crawling import crawl_site
from dewdrop.cli.display import printable
from dewdrop.options.spider import PlaceOptions


@click.command("demo")
@options_of(PlaceOptions, leave={"database"})
def command(workspace: str | None) -> None:
    """Show the whole job on a small bundled site.

    Without -w, the workspace is the folder dewdrop-demo.
    """
    from dewdrop.demo.site import serving
    from dewdrop.store.workspace import Workspace

    with serving() as url:
        click.echo(f"Serving a small site at {url}, with a PDF and a catalogue behind a search form.", err=True)
        folder = crawl_site({"url": url, "workspace": workspace or "dewdrop-demo"}, publish=True)
    with Workspace(folder) as opened:
        click.echo("\nThe first record of each kind:")
        kinds = set()
        for record in opened.catalogue.published():
            if (kind := (record.source, record.media_type)) not in kinds:
                kinds.add(kind)
                click.echo(printable(f"  {record.friendly_title}\n    {record.url}"))
        click.echo(f"\nOpen this in a browser to see them all:\n  {(opened.discovery / 'rdfa/index.html').as_uri()}")
