from typing import Any

import click

from dewdrop.cli.arguments import given, options_of, profile_option
from dewdrop.cli.crawling import crawl_site
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.copies import CopyOptions
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import FormOptions
from dewdrop.options.spider import PlaceOptions, SiteOptions

FORMATS = ["site", "wacz", "csv"]


@click.command("rescue")
@click.argument("url", metavar="[SOURCE]", required=False)
@options_of(PlaceOptions, CopyOptions, CrawlOptions, FormOptions, FileOptions, AnalysisOptions, ExportOptions)
@profile_option
def command(**flags: Any) -> None:
    """Save a site that will be switched off: `run`, with its files.

    Here --files is all unless the site is set to items, and the default formats are site, wacz and csv.
    """
    formats = SiteOptions.parse(given(flags)).given().get("format", FORMATS)
    crawl_site(flags | {"rescue": True, "format": formats}, publish=True)
