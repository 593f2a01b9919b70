from typing import Any

import click

from dewdrop.cli.arguments import given, options_of
from dewdrop.options.serve import ServeOptions
from dewdrop.options.spider import PlaceOptions


@click.command("serve")
@options_of(PlaceOptions, ServeOptions)
def command(workspace: str | None, database: str | None, **flags: Any) -> None:
    """Crawl, analyse, search and correct in a browser, and offer OAI-PMH.

    Without -w, each site that you crawl gets a workspace of its own in the current folder.
    """
    from dewdrop.web.server import serve

    serve(ServeOptions.parse(given(flags)), workspace or "", database or "")
