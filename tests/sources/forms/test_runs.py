"""Searches that are stopped, resumed, overruled and refreshed."""

import json
import re
from collections import Counter

import pytest

from dewdrop.model import FoundBy
from dewdrop.store.searches import FormReport, Searches
from dewdrop.store.workspace import Workspace
from tests.sources.forms import catalogues as kinds
from tests.support.commands import dewdrop, records, start, status
from tests.support.programs import program, wait_until
from tests.support.site import Reply, html


def crawl(site, folder, *options):
    done = dewdrop("crawl", site.url, "-w", folder, "--delay", 0, *options)
    with Workspace(folder) as workspace:
        return Searches(workspace.db).reports(), done


def codes(folder):
    found = (record for record in records(folder) if record.source != FoundBy.LINK)
    return sorted(code for record in found for code in re.findall(r"\b[A-Z]{2}\d{3}\b", record.text))


@pytest.mark.slow
def test_a_search_killed_between_two_postbacks_goes_on_in_a_new_session(serve, tmp_path):
    catalogue = kinds.WebForms()
    site = serve(kinds.site_of(catalogue))

    def fetches():
        return Counter(hit.args["item"] for hit in list(site.hits) if "item" in hit.args)

    first = start("crawl", site.url, "-w", tmp_path, "--delay", 0, "--render", "never")
    wait_until(lambda: len(fetches()) >= 12)
    first.kill()
    first.communicate()
    crawl(site, tmp_path, "--render", "never")
    assert codes(tmp_path) == sorted(catalogue.by_code)
    assert fetches().total() <= len(catalogue.items) + 1
    assert len(catalogue.sessions) > 1


def test_a_budget_stops_a_search_and_a_refresh_finds_the_rows_that_have_gone(serve, tmp_path):
    catalogue = kinds.Rows()
    site = serve(kinds.site_of(catalogue))
    (report,), _ = crawl(site, tmp_path, "--max-searches", 6)
    assert (report.requests, report.stopped) == (6, "--max-searches (6) was reached")
    crawl(site, tmp_path)
    assert codes(tmp_path) == sorted(catalogue.by_code)
    numbers = {record.text: record.number for record in records(tmp_path)}
    gone = catalogue.items.pop(3)
    crawl(site, tmp_path, "--refresh")
    assert {r.text: r.number for r in records(tmp_path)} == {t: n for t, n in numbers.items() if gone.code not in t}


@pytest.mark.parametrize("are_all_refused", [True, False], ids=["403 to all", "500 to a star"])
def test_refused_searches_end_no_job_and_it_goes_on_when_resumed(are_all_refused, serve, tmp_path):
    items, refusing = kinds.items("RF", 6), are_all_refused

    def search(hit):
        words = hit.args.get("q", "").split()
        if refusing or "*" in words:
            return Reply("No.", status=403 if refusing else 500)
        found = [item for item in items if words and all(word in item.text.lower() for word in words)]
        rows = "".join(f'<li><a href="/r/{item.code}">{item.title}</a>' for item in found)
        return html("Results", f"<p>{len(found)} results</p><ul>{rows}</ul>")

    form = "<form action=/search><input name=q><input type=submit value=Search></form>"
    pages = {f"/r/{item.code}": html(item.title, kinds.detail(item)) for item in items}
    site = serve(
        {"/": html("Plans", f"<p>{' '.join(item.title for item in items)}</p>{form}"), "/search": search, **pages}
    )
    (report,), _ = crawl(site, tmp_path, "--render", "never", "--max-searches", 20)
    assert ("kept failing" in report.stopped) == (not report.records) == are_all_refused
    refusing = False
    crawl(site, tmp_path, "--render", "never", "--max-searches", 60)
    assert codes(tmp_path) == [item.code for item in items]


def test_a_form_on_every_page_is_searched_once_and_decisions_can_be_overruled(serve, tmp_path):
    catalogue = kinds.NeedsEcho()

    def page(hit):
        form = f'<form action="/keyed/search.php"><input type=hidden name=at value={hit.path}><input name=q></form>'
        doubtful = "<form method=post action=/keyed/x.pl><input name=t></form>"
        others = "".join(f"<a href=/p{letter}>{letter}</a>" for letter in "abcdef")
        return html(hit.path, f"{form}{doubtful}{others}<a href='/keyed/search.php?q=zebra'>Zebras</a>")

    site = serve({**kinds.site_of(catalogue), **dict.fromkeys(["/", *(f"/p{letter}" for letter in "abcdef")], page)})
    (searched, doubtful), _ = crawl(site, tmp_path)
    assert (searched.records, doubtful.searched) == (12, False)
    assert sum("at" in hit.args for hit in site.hits) <= searched.requests + 2
    assert not [record.url for record in records(tmp_path) if "zebra" in record.url]
    site.hits.clear()
    options = ("--skip-form", searched.id, "--submit-form", doubtful.id.upper(), "--max-searches", 3)
    reports, _ = crawl(site, tmp_path, *options)
    assert [(report.id, report.searched) for report in reports] == [(doubtful.id, True), (searched.id, False)]
    assert {hit.path for hit in site.hits if hit.args} - {"/oai"} == {"/keyed/x.pl"}


SCRIPTED = """<p>Every mill and canal.</p><div id="app"></div><script>
app.innerHTML = '<input id="box" placeholder="Search the plans"><button id="go">Go</button><ul id="out"></ul>';
async function load(from) {
  const found = await (await fetch('/api?' + new URLSearchParams({words: box.value, from}))).json();
  document.querySelector('#more')?.remove();
  for (const code of found.codes) out.insertAdjacentHTML('beforeend', `<li><a href="/r/${code}">Plan ${code}</a>`);
  if (found.more) out.insertAdjacentHTML('afterend', `<button id=more onclick=load(${from + 4})>Load more</button>`);
}
go.onclick = () => { out.replaceChildren(); load(0); fetch('/private/count').catch(() => {}) };
</script>"""


@pytest.mark.slow
def test_a_form_made_and_paged_by_script_is_searched_in_the_browser(serve, tmp_path):
    program("chromium", "chromium-browser", "google-chrome")
    items = kinds.items("JS", 10)

    def api(hit):
        found, at = [item.code for item in items if hit.args["words"] in item.text], int(hit.args["from"])
        answer = f'{{"codes": {found[at : at + 4]}, "more": {int(at + 4 < len(found))}}}'.replace("'", '"')
        return Reply(answer, content_type="application/json")

    pages = {f"/r/{item.code}": html(item.title, kinds.detail(item)) for item in items}
    site = serve(
        {"/": html("Plans", SCRIPTED), "/api": api, "/robots.txt": "User-agent: *\nDisallow: /private", **pages}
    )
    crawl(site, tmp_path, "--max-searches", 8)
    assert codes(tmp_path) == [item.code for item in items]
    assert "/private/count" not in site.targets


@pytest.mark.slow
def test_results_made_by_a_long_deferred_script_are_waited_for(serve, tmp_path):
    program("chromium", "chromium-browser", "google-chrome")
    items = kinds.items("JS", 6)
    index = json.dumps({item.code: item.text for item in items} | {f"filler{n}": "" for n in range(200_000)})
    script = f"""const index = {index}, q = new URLSearchParams(location.search).get("q");
        document.getElementById("hits").innerHTML = Object.keys(index).filter(code => q && index[code].includes(q))
            .map(code => `<li><a href="/r/${{code}}">${{index[code]}}</a>`).join("");"""
    form = "<form action=/search><input name=q><input type=submit value=Search></form>"
    pages = {f"/r/{item.code}": html(item.title, kinds.detail(item)) for item in items}
    pages["/search"] = html("Search", f"{form}<ul id=hits></ul><script defer src=/index.js></script>")
    pages["/index.js"] = Reply(script, content_type="text/javascript")
    words = tmp_path / "words.txt"
    words.write_text(items[0].title)
    site = serve({"/": html("Plans", form), **pages})
    crawl(site, tmp_path / "w", "--forms", "all", "--dictionary", words, "--render", "always")
    assert items[0].code in codes(tmp_path / "w")


def test_reports_and_events_are_kept_in_either_database(any_workspace):
    store = Searches(any_workspace.db)
    report = FormReport(id="abc123", page="p", action="a", method="GET", fields=["q"], searched=True, reason="r")
    store.put("one", report, b"\0state")
    store.log("one", report.id, [b"first", b"second"])
    assert (store.reports(), store.saved("one")) == ([report], [(report, b"\0state")])
    assert list(store.events("one", report.id)) == [b"first", b"second"]
    store.clear("one")
    assert (store.reports(), list(store.events("one", report.id))) == ([], [])


def test_a_search_that_always_fails_is_soon_left_though_its_page_answers(serve, tmp_path):
    token = '<input type="hidden" name="form_token" value="5f2b9c0e7a6d4e138f0a1b2c3d4e5f60">'
    form = f'<form method="post" action="/search"><input name="q">{token}<input type="submit" value="Search"></form>'
    prose = " ".join(f"{first}{last}" for first in ("mill", "weir", "lock", "ford") for last in "abcdefghijklmnop")
    site = serve({"/": html("Plates", f"<p>{prose}</p>{form}"), "/search": Reply("No", 501)})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert 0 < sum(hit.path == "/search" for hit in site.hits) <= 30
    assert status(tmp_path).completeness == "incomplete"
