from typing import Any

import click

from dewdrop.cli.arguments import given, open_workspace, options_of, profile_option
from dewdrop.cli.display import show_summary, showing_progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import PlaceOptions, SiteOptions


@click.command("analyse")
@options_of(PlaceOptions, AnalysisOptions, ExportOptions, leave=ExportOptions.model_fields.keys() - {"base_url"})
@profile_option
def command(**flags: Any) -> None:
    """Clean each record and find its names and keywords, offline."""
    from dewdrop.jobs.offline import analyse

    options = SiteOptions.parse(given(flags))
    with open_workspace(options.workspace, options.database) as workspace, showing_progress() as progress:
        analyse(workspace, options, progress)
    show_summary(workspace.folder)
