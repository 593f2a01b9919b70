import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.errors import UsageError
from dewdrop.options.spider import PlaceOptions


@click.command("withhold")
@click.argument("names", metavar="[NUMBER|URL]...", nargs=-1)
@options_of(PlaceOptions)
@click.option("--search", "words", metavar="WORDS", help="Every record that `dewdrop search` finds for these words.")
@click.option("--release", is_flag=True, help="Publish them again.")
def command(
    names: tuple[str, ...], workspace: str | None, database: str | None, words: str | None, release: bool
) -> None:
    """Keep records, with their copies and files, out of search and every export.

    It outlasts later crawls, even if the site edits or moves them.
    """
    from dewdrop.escaping import counted
    from dewdrop.store.curation import Curation
    from dewdrop.store.search import Search

    if not (names or (words and words.strip() and not release)):
        raise UsageError("Give the numbers or addresses of records" + ("." if release else ", or --search."))
    with open_workspace(workspace, database) as opened:
        numbers, curation, search = set(), Curation(opened), Search(opened.db, opened.catalogue)
        for name in names:
            number = opened.records.number_named(name)
            if not number or not opened.catalogue.some([number]):
                raise UsageError(f"{name} is no record of this collection. Nothing was changed.")
            numbers.add(number)
        if words and words.strip() and not release:
            search.catch_up()
            numbers.update(search.numbers(words))
        changed = curation.release(numbers) if release else curation.amend(numbers, withheld=True)
        click.echo(f"{'Released' if release else 'Withheld'} {counted(changed, 'record')}.", err=True)
        for number in sorted(numbers):
            if held := curation.held_for(number):
                click.echo(f"Held with record {number}: {', '.join(map(str, held))}.", err=True)
    if changed:
        click.echo("Run `dewdrop export` to change the published files.", err=True)
