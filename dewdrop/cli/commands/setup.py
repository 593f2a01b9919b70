import click

from dewdrop.cli.arguments import given, options_of
from dewdrop.cli.display import showing_progress
from dewdrop.options.analysis import AnalysisOptions


@click.command("setup")
@options_of(AnalysisOptions, leave=AnalysisOptions.model_fields.keys() - {"entities"})
@click.option(
    "--language", multiple=True, metavar="CODE", help="Install only the data for this language and English. Repeatable."
)
def command(entities: str | None, language: tuple[str, ...]) -> None:
    """Install all that a job would fetch when it first needs it: the language data, and FFmpeg for streams.

    Prints the folder that holds it. To work offline, copy that folder and name the copy in DEWDROP_DATA.
    """
    from dewdrop.analysis import data

    options, said = AnalysisOptions.parse(given({"entities": entities})), "The language data is ready."
    with showing_progress() as progress:
        data.install_for_analysis(progress)
        for name in map(data.model_for, language) if language else (*data.OTHER_MODELS, data.FFMPEG):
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
