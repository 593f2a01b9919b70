from typing import Any

import click

from dewdrop.cli.arguments import options_of, profile_option
from dewdrop.cli.crawling import crawl_site
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.copies import CopyOptions
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import FormOptions
from dewdrop.options.spider import PlaceOptions


@click.command("run")
@click.argument("url", metavar="[SOURCE]", required=False)
@options_of(PlaceOptions, CopyOptions, CrawlOptions, FormOptions, FileOptions, AnalysisOptions, ExportOptions)
@profile_option
def command(**flags: Any) -> None:
    """Do the whole job: crawl, analyse, export and report.

    SOURCE is a site's address, or a copy of the site: a .warc, .warc.gz or .wacz file, or a folder.
    Without -w, the workspace is a new folder named after the site. The same command resumes a job that was stopped.
    """
    crawl_site(flags, publish=True)
