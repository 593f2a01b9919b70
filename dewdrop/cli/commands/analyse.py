from typing import Any

import click

from dewdrop.cli.arguments import given, open_workspace, options_of, profile_option
from dewdrop.cli.display import show_summary, showing_progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.base import Lasts
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import PlaceOptions, SiteOptions


@click.command("analyse")
@options_of(PlaceOptions, AnalysisOptions, ExportOptions, leave=ExportOptions.model_fields.keys() - {"base_url"})
@profile_option
@click.option(
    "--as-before/--afresh", default=True, help="Keep the last analysis's options, or reset those that are not given."
)
def command(as_before: bool, **flags: Any) -> None:
    """Clean each record and find its names and keywords, offline."""
    from dewdrop.jobs.offline import analyse

    lasting = AnalysisOptions.lasting(Lasts.COLLECTION)
    usual = {} if as_before else {name: AnalysisOptions.model_fields[name].default for name in lasting}
    options = SiteOptions.parse(usual | given(flags))
    with open_workspace(options.workspace, options.database) as workspace, showing_progress() as progress:
        analyse(workspace, options, progress)
    show_summary(workspace.folder)
