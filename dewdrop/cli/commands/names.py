from pathlib import Path
from typing import TYPE_CHECKING

import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable
from dewdrop.errors import UsageError
from dewdrop.options.spider import PlaceOptions

if TYPE_CHECKING:
    from dewdrop.store.names import View


@click.command("names")
@click.argument("words", required=False, default="")
@options_of(PlaceOptions)
@click.option(
    "--show",
    type=click.Choice(["suggested", "doubtful", "decided", "all"]),
    default="suggested",
    help="Which to list. doubtful: matches with the vocabulary that await review.",
)
@click.option("--accept", metavar="NAME", help="Publish it as stated, in every record that has it.")
@click.option("--as", "spelling", metavar="NAME", default="", help="With --accept: respell it, or merge it with this.")
@click.option("--type", "group", type=click.Choice(["people", "places", "organisations"]), help="With --accept.")
@click.option("--reject", metavar="NAME", help="Suggest it in no record.")
@click.option("--clear", metavar="NAME", help="Take back what was decided on it.")
@click.option("--confirm-link", metavar="NAME", help="Its match in the vocabulary is right.")
@click.option("--refuse-link", metavar="NAME", help="Its match in the vocabulary is wrong.")
@click.option(
    "--vocabulary",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Match names and subjects to this SKOS or CSV file, now and after each analysis.",
)
def command(
    words: str,
    workspace: str | None,
    database: str | None,
    show: "View",
    spelling: str,
    group: str | None,
    vocabulary: Path | None,
    **actions: str | None,
) -> None:
    """List the collection's names, or decide on one for all its records."""
    from dewdrop.jobs.names import decide_name
    from dewdrop.sources.linked_data.vocabulary_file import read_vocabulary
    from dewdrop.store.names import Names
    from dewdrop.store.vocabulary import load_vocabulary

    if (spelling or group) and not actions["accept"]:
        raise UsageError("--as and --type go with --accept.")
    with open_workspace(workspace, database) as opened:
        if vocabulary:
            load_vocabulary(opened, concepts := read_vocabulary(vocabulary.read_bytes(), str(vocabulary)))
            doubtful = Names(opened).listed("doubtful", limit=0)[0]
            click.echo(f"Concepts: {len(concepts):,}. Matches that await review (--show doubtful): {doubtful:,}.")
        for action, name in actions.items():
            if name:
                done = decide_name(opened, name, action.replace("_", "-"), spelling, group or "")
                click.echo(printable(done), err=True)
        if vocabulary or any(actions.values()):
            click.echo("Run `dewdrop export` to change the published files.", err=True)
            return
        for one in Names(opened).listed(show, words)[1]:
            ruling = one.ruling
            cells = (one.records, f"{one.confidence:.2f}", ruling.group or one.group, one.name, ruling.verdict)
            click.echo(
                printable("\t".join(map(str, (*cells, ruling.name, ruling.link, ruling.label, ruling.uri)))).rstrip()
            )
