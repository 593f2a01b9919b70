from typing import Any

import click

from dewdrop.cli.arguments import given, open_workspace, options_of, profile_option
from dewdrop.cli.display import show_summary, showing_progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import PlaceOptions, SiteOptions


@click.command("export")
@options_of(PlaceOptions, ExportOptions, AnalysisOptions)
@profile_option
def command(**flags: Any) -> None:
    """Write the records to discovery/FORMAT/ in the workspace."""
    from dewdrop.jobs.offline import export

    options = SiteOptions.parse(given(flags))
    with open_workspace(options.workspace, options.database) as workspace, showing_progress() as progress:
        export(workspace, options, progress)
    show_summary(workspace.folder)
