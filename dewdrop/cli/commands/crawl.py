from typing import Any

import click

from dewdrop.cli.arguments import options_of, profile_option
from dewdrop.cli.crawling import crawl_site
from dewdrop.options.analysis import PlanOptions
from dewdrop.options.copies import CopyOptions
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import FormOptions
from dewdrop.options.spider import PlaceOptions


@click.command("crawl")
@click.argument("url", metavar="[SOURCE]", required=False)
@options_of(PlaceOptions, CopyOptions, CrawlOptions, FormOptions, FileOptions, PlanOptions)
@profile_option
def command(**flags: Any) -> None:
    """Crawl a site's links, then its search forms.

    No language data is needed. The same command resumes a crawl that was stopped.
    """
    crawl_site(flags, publish=False)
