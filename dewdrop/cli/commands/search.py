from typing import TYPE_CHECKING

import click

from dewdrop.cli.arguments import open_workspace, options_of
from dewdrop.cli.display import printable, showing_progress
from dewdrop.errors import DewdropError, UsageError
from dewdrop.options.spider import PlaceOptions

if TYPE_CHECKING:
    from dewdrop.analysis.queries import Snippet


@click.command("search")
@click.argument("words", nargs=-1)
@options_of(PlaceOptions)
@click.option("--institution", metavar="NAME", help="Only records harvested for this institution.")
@click.option("--content-type", metavar="TYPE", help="Only records harvested as this type of content.")
@click.option(
    "--limit", metavar="N", type=click.IntRange(1, 10_000), default=10, help="How many to show. [default: 10]"
)
def command(
    words: tuple[str, ...],
    workspace: str | None,
    database: str | None,
    institution: str | None,
    content_type: str | None,
    limit: int,
) -> None:
    """Search the records' titles, text, names and synonyms.

    A record must have all the WORDS. Put a phrase in double quotation marks; end a word with * to match its beginning.
    """
    from dewdrop.store.facets import Facet
    from dewdrop.store.search import Search
    from dewdrop.store.state import WORKSPACE

    wanted: dict[Facet, str | None] = {"institution": institution, "content_type": content_type}
    filters = [(facet, value) for facet, value in wanted.items() if value]
    query = " ".join(words)
    if not query.strip() and not filters:
        raise UsageError("Give the words to search for.")
    with open_workspace(workspace, database) as opened:
        search = Search(opened.db, opened.catalogue)
        with showing_progress() as progress:
            search.catch_up(progress)
        results = search.find(query, filters, limit=limit)
        if opened.state.get(WORKSPACE, "site_keywords") is None:
            click.echo("These are the pages as crawled. `dewdrop analyse` adds names and synonyms.", err=True)
    if not results.total:
        raise DewdropError("No record matches.")
    for record, snippet in results.hits:
        click.echo(click.style(printable(f"{record.number}. {record.title}"), bold=True))
        click.echo(f"   {printable(record.url)}\n   {_highlighted(snippet)}\n")
    click.echo(f"Showing {len(results.hits):,} of {results.total:,} found.", err=True)


def _highlighted(snippet: "Snippet") -> str:
    text = printable(snippet.text)
    for start, end in reversed(snippet.highlights):
        text = text[:start] + click.style(text[start:end], bold=True, fg="yellow") + text[end:]
    return text
