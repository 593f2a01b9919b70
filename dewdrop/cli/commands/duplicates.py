import click

from dewdrop.cli.arguments import given, open_workspace, options_of
from dewdrop.cli.display import printable, showing_progress
from dewdrop.escaping import counted
from dewdrop.options.analysis import DuplicateOptions
from dewdrop.options.spider import PlaceOptions

SHOWN_DISTINCT = 10  # Pairs that are alike but no duplicates. A catalogue may have thousands.


@click.command("duplicates")
@options_of(PlaceOptions, DuplicateOptions)
def command(workspace: str | None, database: str | None, similarity: str | None) -> None:
    """Show the near-duplicates in a sample of 100 records. Changes nothing."""
    from dewdrop.errors import DewdropError
    from dewdrop.jobs.analysis.duplicates import sample_duplicates

    threshold = DuplicateOptions.parse(given({"similarity": similarity})).similarity
    with open_workspace(workspace, database) as opened, showing_progress() as progress:
        test = sample_duplicates(opened, threshold, progress)
    if not test.records:
        raise DewdropError("The workspace has no records with text to compare. Crawl a site first.")
    duplicates = sum(not pair.distinct for pair in test.pairs)
    for pair in test.pairs[: duplicates + SHOWN_DISTINCT]:
        verdict = "distinct records, both kept" if pair.distinct else "duplicates"
        lines = [f"{pair.score:.1f}% alike: {verdict}"]
        lines += [f"  {side.number}. {side.title}  {side.url}" for side in (pair.first, pair.second)]
        for difference in pair.differences:
            lines += [
                f"    {sign} {difference.before} [{words}] {difference.after}".rstrip()
                for sign, words in (("-", difference.first), ("+", difference.second))
            ]
        click.echo(printable("\n".join(lines)) + "\n")
    records, pairs = counted(test.records, "record"), counted(test.comparisons, "pair")
    click.echo(f"Compared {test.sampled:,} of {records} with each other ({pairs}).")
    click.echo(f"Pairs of duplicates, more than {threshold:g}% alike: {duplicates:,}.")
    click.echo(test.caveat)
    if distinct := len(test.pairs) - duplicates:
        shown = f" The closest {SHOWN_DISTINCT} are shown." if distinct > SHOWN_DISTINCT else ""
        click.echo(f"Pairs as alike as that, but which differ as catalogue records do: {distinct:,}.{shown}")
    if duplicates:
        chosen = f" --similarity {threshold:g}" if similarity else ""
        click.echo(f"To leave duplicates out, analyse with --remove-duplicates{chosen}.", err=True)
