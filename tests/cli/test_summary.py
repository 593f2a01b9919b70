"""The closing summary, in the user's words."""

import pytest

from dewdrop.jobs.summary import advice, describe, summarise
from dewdrop.model import Coverage, Doubt
from dewdrop.store.completeness import SURVEY, completeness, put_coverage
from dewdrop.store.findings import CrawlFindings
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop
from tests.support.site import Site, html


def letter(number):
    rows = f"<dt>Date<dd>{1800 + number}<dt>Creator<dd>Ann Hall {number % 3}<dt>Reference<dd>M{number}"
    return html(f"Letter {number}", f"<dl>{rows}</dl>")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Twelve letters, of which one is at two addresses, and so is their list."""
    pages = {f"/item/{number}": letter(number) for number in range(12)} | {"/item/12": letter(0)}
    entries = "".join(f'<li><a href="{path}">Letter {path[6:]}</a>' for path in pages)
    pages |= dict.fromkeys(("/list", "/all"), html("Browse", f"<ul>{entries}</ul>"))
    pages["/"] = html("Mill papers", '<p>The papers of the mills.</p><a href="/list">Browse</a> <a href="/all">All</a>')
    site, folder = Site(pages), tmp_path_factory.mktemp("summary")
    try:
        dewdrop("run", site.url, "-w", folder, "--delay", 0, "--format", "omeka,csv")
    finally:
        site.close()
    with Workspace(folder) as workspace:
        yield workspace


def test_list_pages_are_not_duplicates(exported):
    assert "Left out: 2 list pages, 1 duplicate." in describe(summarise(exported))
    assert [copy.url.rpartition("/")[2] for copy in CrawlFindings(exported.db).copies()] == ["12"]
    assert (exported.folder / "skipped.csv").read_text().count('"listing"') == 2


def test_the_next_step_fits_what_was_exported(exported):
    summary = summarise(exported)
    assert advice(summary).endswith("`. To import them, follow discovery/omeka/IMPORT.txt.")
    summary.exports = [folder for folder in summary.exports if not folder.endswith("omeka")]
    assert ".txt" not in advice(summary)


def test_one_trouble_on_many_pages_is_one_doubt(workspace):
    doubts = [Doubt("form", "a form was left alone", f"http://old.test/{number}", "Try it.") for number in range(30)]
    put_coverage(workspace, SURVEY, Coverage(doubts=doubts))
    assert completeness(workspace).doubts == doubts[:1]
