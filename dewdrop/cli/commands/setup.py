import click

from dewdrop.cli.arguments import given, options_of
from dewdrop.cli.display import showing_progress
from dewdrop.options.analysis import AnalysisOptions


@click.command("setup")
@options_of(AnalysisOptions, leave=AnalysisOptions.model_fields.keys() - {"entities"})
def command(entities: str | None) -> None:
    """Install the language data that analysis needs.

    Prints the folder that holds it. To work offline, copy that folder and name the copy in DEWDROP_DATA.
    """
    from dewdrop.analysis import data

    options, said = AnalysisOptions.parse(given({"entities": entities})), "The language data is ready."
    with showing_progress() as progress:
        data.install_for_analysis(progress)
        for name in data.OTHER_MODELS:
            data.install(name, progress)
        try:
            if data.wants_judge():
                data.install(data.JUDGE, progress)
        except data.MissingData as error:
            if options.accurate:
                raise
            said = f"{error} The rest is ready, and will find fewer names without it."
    click.echo(said, err=True)
    click.echo(data.folder())
