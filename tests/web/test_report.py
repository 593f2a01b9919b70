import csv

import pytest
from selectolax.lexbor import LexborHTMLParser

from dewdrop.errors import DewdropError
from dewdrop.export import report
from dewdrop.jobs.report import write_report
from dewdrop.model import FoundBy, Problem, QueuedRequest, Reason
from dewdrop.store.findings import CrawlFindings
from dewdrop.store.pages import Fetch
from dewdrop.store.searches import FormReport, Searches
from tests.support.stored import SITE, store, text_document
from tests.support.web import visitor, words_of


def skip(workspace, reason, urls, detail=""):
    tasks = (QueuedRequest(url=url, crawl="site", key=url, parent=SITE) for url in urls)
    workspace.queue.add((task, Problem(reason, detail)) for task in tasks)


def table(workspace):
    with (workspace.folder / "skipped.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_tells_what_was_hidden_broken_repeated_and_skipped(any_workspace):
    workspace = any_workspace
    store(workspace, SITE, text_document("Home", "Welcome."))
    store(workspace, SITE + "index.htm", text_document("Home", "Welcome."))
    for n in range(3):
        store(workspace, f"{SITE}item?{n}", text_document("Catalogue", f"Item {n}."), found_by=FoundBy.FORM)
    for n in range(8):
        workspace.pages.log(Fetch(crawl="site", generation=1, key=str(n), url=SITE, new_records=int(n < 5)))
    skip(workspace, Reason.BROKEN, [SITE + "lost.htm"], "HTTP 404")
    skip(workspace, Reason.BAD_ADDRESS, ["javascript:alert(1)"], "=1+1<script>")
    form = {"page": SITE, "action": SITE, "method": "POST", "fields": ["password"]}
    Searches(workspace.db).put("site", FormReport(id="abc123", searched=False, reason="it is a sign-in form", **form))

    html = write_report(workspace).read_text()
    for words in (
        "Links alone reach 25% of the records found. Dewdrop found 3 records that no link leads to.",
        "Left alone Form abc123 It is a sign-in form.",
        f"{SITE}lost.htm HTTP 404 Linked from {SITE}",
        f"{SITE}index.htm The same as record 1",
        "“Catalogue” 3 pages",
        "Not a usable address: 1",
    ):
        assert words in words_of(html)
    page = LexborHTMLParser(html)
    assert page.css_first("svg[role=img]").attributes["aria-label"].endswith("5 records after 8 requests")
    assert not page.css("script, link, [src], [href^=javascript]")
    assert [(row["reason"], row["detail"]) for row in table(workspace)] == [
        ("broken", "HTTP 404"),
        ("bad-address", "'=1+1<script>"),
        ("duplicate", SITE),
    ]
    assert CrawlFindings(workspace.db).curve(2) == [(0, 0), (4, 4), (8, 5)]
    assert visitor(workspace).get("/skipped.csv").data == (workspace.folder / "skipped.csv").read_bytes()


def test_the_page_stays_small_and_the_table_has_everything(workspace):
    skip(workspace, Reason.OUT_OF_SCOPE, (f"http://other.test/{n}" for n in range(2500)))
    path = write_report(workspace)
    assert path.stat().st_size < 50_000
    assert "the first 100 of 2,500" in path.read_text()
    assert len({row["address"] for row in table(workspace)}) == 2500


def test_a_failed_write_leaves_the_last_report(workspace, monkeypatch):
    before = write_report(workspace).read_text()
    assert "No records have been found" in before

    def full(workspace):
        yield b"half"
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(report, "skipped_table", full)
    with pytest.raises(DewdropError, match="No space left"):
        write_report(workspace)
    assert ((workspace.folder / "report.html").read_text(), table(workspace)) == (before, [])
    assert not list(workspace.folder.glob(".*.part"))
