"""One crawl of a site that has many kinds of catalogue."""

import re
from collections import Counter
from types import SimpleNamespace

import pytest

from dewdrop.model import FoundBy
from dewdrop.store.searches import Searches
from dewdrop.store.workspace import Workspace
from tests.sources.forms import catalogues as kinds
from tests.support.commands import dewdrop, records
from tests.support.site import Site, html

HARMFUL = """<form method="post" action="/harm/send">Name <input name="n"><textarea name="m"></textarea></form>
<form action="/harm/join"><input name="email"><input type="submit" value="Go"></form>
<h2>Can't find it? Suggest a book</h2>
<form method="post" action="/harm/new">Title <input name="title"><input type="submit"></form>
<form action="https://search.example/"><input name="q"><input type="submit" value="Search"></form>
<form action="/private/search"><input name="words"><input type="submit" value="Search"></form>"""
KINDS = [kinds.Faceted, kinds.OldCgi, kinds.Opac, kinds.WebForms, kinds.Directory, kinds.Menus, kinds.NeedsEcho]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder, served = tmp_path_factory.mktemp("catalogues"), {kind.name: kind() for kind in KINDS}
    pages = kinds.site_of(*served.values(), contact=html("Contact", HARMFUL))
    site = Site({**pages, "/robots.txt": "User-agent: *\nDisallow: /private/"})
    try:
        done = dewdrop("crawl", site.url, "-w", folder, "--delay", 0, "--render", "never")
    finally:
        site.close()
    with Workspace(folder) as workspace:
        reports = Searches(workspace.db).reports()
    found = [record for record in records(folder) if record.source != FoundBy.LINK]
    return SimpleNamespace(site=site, served=served, records=found, reports=reports, said=done.stdout + done.stderr)


def found_in(crawl, name):
    return [record for record in crawl.records if f"/{name}/" in record.found_at]


def report_on(crawl, name):
    (report,) = [report for report in crawl.reports if report.searched and f"/{name}/" in report.action]
    return report


@pytest.mark.parametrize("name", [kind.name for kind in KINDS])
def test_each_item_is_one_record_and_nothing_else_is(crawl, name):
    codes = [re.findall(r"\b[A-Z]{2}\d{3}\b", record.text) for record in found_in(crawl, name)]
    assert sorted(codes) == [[item.code] for item in crawl.served[name].items]
    assert report_on(crawl, name).records == len(codes)
    assert report_on(crawl, name).requests < 250


def test_nothing_but_searches_is_sent(crawl):
    assert [target for target in crawl.site.targets if target.startswith(("/harm", "/private"))] == []
    assert [harm for catalogue in crawl.served.values() for harm in catalogue.harm] == []


def test_a_search_s_parameters_are_neither_published_nor_a_cause_of_a_second_fetch(crawl):
    base = crawl.site.url
    for name, address in {"faceted": "faceted/catalog/", "cgi": "cgi/db.pl?rec="}.items():
        assert {r.url for r in found_in(crawl, name)} == {base + address + i.code for i in crawl.served[name].items}
    fetches = Counter(hit.args["rec"] for hit in crawl.site.hits if "rec" in hit.args)
    assert set(fetches.values()) == {1}


def test_a_parameter_that_a_record_needs_is_kept(crawl):
    assert all("queryid=" in record.url for record in found_in(crawl, "keyed"))


def test_a_record_without_a_lasting_address_is_published_like_a_row(crawl):
    assert {(r.source, r.found_at) for r in found_in(crawl, "opac")} == {(FoundBy.ROW, crawl.site.url + "opac/")}


def test_rows_keep_their_labels_and_lose_their_numbers(crawl):
    item = crawl.served["staff"].items[0]
    (record,) = [record for record in found_in(crawl, "staff") if item.code in record.text]
    assert record.title == item.maker
    assert record.text.split("\n") == ["Surname", item.maker, "Room", item.code, "Project", item.title]


def test_a_longer_page_offered_among_the_results_is_taken(crawl):
    assert [hit.args for hit in crawl.site.hits if hit.path == "/faceted/catalog"][-1]["per_page"] == "20"


def test_menus_are_combined_only_where_that_tells_records_apart(crawl):
    assert len({hit.args["paper"] for hit in crawl.site.hits if "paper" in hit.args}) < 5
    assert report_on(crawl, "menus").queries < 45


def test_the_report_gives_each_decision_and_how_complete_each_search_is(crawl):
    left = {report.action.rpartition("/")[2]: report for report in crawl.reports if not report.searched}
    assert left["send"].reason == "it takes a message"
    assert left["join"].overrule == f"--submit-form {left['join'].id}"
    assert (left[""].reason, left[""].overrule) == ("it is sent to another site", "")
    assert "robots.txt" in report_on(crawl, "private").stopped
    assert report_on(crawl, "keyed").completeness == "12 records of the 12 that the site states"
    assert report_on(crawl, "cgi").total_is_estimate
    assert str(report_on(crawl, "cgi")) in " ".join(crawl.said.split())
