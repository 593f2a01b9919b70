from typing import Any

import click

from dewdrop.cli.arguments import options_of, profile_option
from dewdrop.cli.crawling import run_crawl
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.semweb import SlugOptions
from dewdrop.options.spider import PlaceOptions

SPELLINGS = {"config": ["-config"], "id": ["-id"], "plan": ["-plan"], "refresh": ["-freshen", "--freshen"]}
"""Slug's own flags."""


@click.command("slug")
@click.argument("url", required=False)
@options_of(PlaceOptions, SlugOptions, CrawlOptions, leave=("render", "browser"))
@profile_option
def command(**flags: Any) -> None:
    """Crawl the semantic web, following rdfs:seeAlso from host to host.

    Start from a URL or a plan. No language data is needed. `dewdrop sparql` queries what was found.
    """
    run_crawl("semweb", flags)


for parameter in command.params:
    parameter.opts += SPELLINGS.get(parameter.name or "", [])
