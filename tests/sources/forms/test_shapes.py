"""Catalogues whose forms, or scripts, are not of the usual one-box kind."""

import json
import re
import secrets
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from dewdrop.crawl.requests import to_scrapy
from dewdrop.model import Page
from dewdrop.sources.forms.classifier import search_button
from dewdrop.sources.forms.parsing import read_forms
from dewdrop.sources.forms.submission import submit
from tests.sources.forms.catalogues import Catalogue, detail
from tests.support.commands import dewdrop, records, status
from tests.support.programs import program
from tests.support.site import Reply, Site, html, links

CAP, PAGE = 15, 5


class Shape(Catalogue):
    size, controls, action, following = 30, '<input name="q">', "find", "Next"

    def matches(self, args):
        return self.with_every_word(args.get("q", ""))

    def form(self):
        return f'<form action="{self.action}">{self.controls}<button>Search</button></form>'

    def link(self, item, place):
        return f'<li><a href="show?id={item.code}">{item.title}</a></li>'

    def results(self, hit):
        found, start = self.matches(hit.args), int(hit.args.get("o", 0))
        rows = "".join(self.link(item, start + n) for n, item in enumerate(found[:CAP][start : start + PAGE], 1))
        query = "&".join(f"{name}={value}" for name, value in (hit.args | {"o": start + PAGE}).items())
        more = f'<a href="?{query}">{self.following}</a>' * bool(found[:CAP][start + PAGE :])
        return self.page(f"<p>{len(found)} records found</p><ul>{rows}</ul>{more}")

    def __call__(self, hit):
        if "id" in hit.args:
            return self.page(detail(self.by_code[hit.args["id"]]))
        return self.results(hit) if hit.path.endswith("find") else self.page("<p>The mill and canal</p>" + self.form())


class Years(Shape):
    name, controls = "years", 'From <input type="number" name="year1"> to <input type="number" name="year2">'

    def matches(self, args):
        return [item for item in self.items if args["year1"] and args["year1"] <= str(item.year) <= args["year2"]]


class TwoBoxes(Shape):
    name, controls = "boxes", 'Keyword <input name="q" required> Maker <input name="maker" required>'

    def matches(self, args):
        return [item for item in super().matches(args) if args["maker"] == "%"]


class Unworded(Shape):
    """It lists everything, by a link in a language that Dewdrop does not know."""

    name, size, following = "unworded", CAP, "Ar aghaidh"

    def matches(self, args):
        return [] if args["q"] else self.items


class Chooser(Shape):
    name = "chooser"

    def form(self):
        options = "".join(f'<option value="{item.code}">{item.title}</option>' for item in self.items)
        return f'<form action="show"><select name="id">{options}</select><input type="submit" value="Go"></form>'


class Grid(Shape):
    name = "grid"

    def __call__(self, hit):
        start = int(hit.args["__VIEWSTATE"]) + 10 if hit.args.get("__EVENTTARGET") == "grid$next" else 0
        rows = "".join(f"<tr><td>{item.code}</td><td>{item.title}</td></tr>" for item in self.items[start : start + 10])
        more = """<a href="javascript:__doPostBack('grid$next','')">Next</a>""" * (start + 10 < self.size)
        return self.page(f"""<form method="post"><input type="hidden" name="__VIEWSTATE" value="{start}">
            <input type="hidden" name="__EVENTTARGET"><table><tr><th>Reference</th><th>Title</th></tr>{rows}</table>
            {more}</form>""")


class Expiring(Shape):
    """A session lasts 25 requests, says so in Welsh, and links to hits by position. Their rows read alike."""

    name = "expiring"

    def link(self, item, place):
        return f'<li><a href="hit?n={place}">{item.title.partition(" at ")[0]} (picture)</a></li>'

    def __call__(self, hit):
        if not (key := re.search(r"/(\w{24})/", hit.path)):
            self.action = f"/expiring/{secrets.token_hex(11)}a1/find"
            return super().__call__(hit)
        state = self.sessions.setdefault(key[1], {"uses": 0})
        state["uses"] += 1
        if state["uses"] > 25:
            return self.page("<p>Mae eich sesiwn wedi dod i ben.</p>")
        if "n" in hit.args:
            return self.page(detail(state["found"][int(hit.args["n"]) - 1]))
        state["found"] = self.matches(hit.args)
        return self.results(hit)


class Application(Shape):
    """History routes, and a search that is sent as JSON while the reader types."""

    name, size = "app", 12
    shell = """<div id="app"></div><script>
      const ask = (path, body) => fetch("/app/api/" + path, {method: "POST", body: JSON.stringify(body)})
        .then(r => r.json());
      const id = location.pathname.split("/")[3];
      let page, timer;
      async function list() {
        const {data} = await ask("find", {query: {text: box.value}, page});
        out.innerHTML = "<ul>" + data.rows.map(r => `<li><a href="/app/item/${r.code}">${r.title}</a></li>`).join("")
          + "</ul>" + (data.more ? '<button onclick="page++; list()">Next</button>' : "");
      }
      if (id) ask("item", {id}).then(item => app.innerHTML = item.html);
      else {
        app.innerHTML = '<p>The mill at Ashby</p><input id="box" type="search" placeholder="Search">'
          + '<div id="out"></div>';
        box.oninput = () => { clearTimeout(timer); timer = setTimeout(() => { page = 1; list() }, 250) };
      }</script>"""

    def __call__(self, hit):
        if "/api/" not in hit.path:
            return html("App", self.shell)
        asked = json.loads(hit.body)
        if "id" in asked:
            return Reply(json.dumps({"html": detail(self.by_code[asked["id"]])}), content_type="application/json")
        found, start = self.with_every_word(asked["query"]["text"]), (asked["page"] - 1) * PAGE
        rows = [{"code": item.code, "title": item.title} for item in found[start : start + PAGE]]
        data = {"data": {"rows": rows, "more": bool(found[start + PAGE :])}}
        return Reply(json.dumps(data), content_type="application/json")


class Endless(Shape):
    """No form. The list fills for over a second, and then grows as the reader scrolls."""

    name, size = "endless", 20

    def __call__(self, hit):
        if hit.path.endswith("more"):
            return "".join(self.link(item, 0) for item in self.items[int(hit.args["n"]) :][:PAGE])
        script = """<ul id="list"></ul><script>
          const add = () => fetch("more?n=" + list.children.length).then(r => r.text())
            .then(text => list.innerHTML += text);
          setTimeout(() => add().then(() => addEventListener("scroll", add)), 1300);</script>"""
        return super().__call__(hit) if "id" in hit.args else self.page(script)


class Decorated(Shape):
    """Each record is short, and has a script that adds nothing."""

    name = "decorated"

    def __call__(self, hit):
        if hit.path.endswith("nothing"):
            return ""
        script = """<div id="extra"></div>
            <script>fetch("nothing").then(r => r.text()).then(t => extra.innerHTML = t)</script>"""
        listing = "".join(self.link(item, 0) for item in self.items)
        return super().__call__(hit) + script if "id" in hit.args else self.page(listing)


SHAPES = [Years, TwoBoxes, Unworded, Chooser, Grid, Expiring, Application, Endless, Decorated]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    program("chromium")
    folder, served = tmp_path_factory.mktemp("shapes"), {shape.name: shape() for shape in SHAPES}
    home = html("Home", links(*(f"/{name}/" for name in served)))
    site = Site({"/": home, "*": lambda hit: served.get(hit.path.split("/")[1], lambda _: Reply(status=404))(hit)})
    try:
        dewdrop("crawl", site.url, "-w", folder, "--delay", 0)
    finally:
        site.close()
    return SimpleNamespace(site=site, served=served, records=records(folder), status=status(folder))


@pytest.mark.parametrize("name", [shape.name for shape in SHAPES])
def test_each_item_is_one_record(crawl, name):
    codes = (re.findall(rf"\b{name[:2].upper()}\d{{3}}\b", record.text) for record in crawl.records)
    assert sorted(found[0] for found in codes if len(found) == 1) == sorted(crawl.served[name].by_code)


def test_an_estimate_is_a_range_and_never_called_complete(crawl):
    assert (crawl.status.completeness, crawl.status.gaps) == ("unknown", [])
    assert crawl.status.estimate[0] == len(crawl.records) < crawl.status.estimate[1]


def test_the_browser_is_left_once_it_has_nothing_to_add(crawl):
    assert crawl.site.targets.count("/decorated/nothing") <= 5
    searches = [hit for hit in crawl.site.hits if hit.path == "/app/api/find"]
    assert sum(b'": ' in hit.body for hit in searches) > len(searches) / 2


AWKWARD = """<meta charset="utf-8"><form action="/wrong" accept-charset="iso-8859-1" {form}>
    <input name="q" value="5 € *~ 東"><input type="hidden" name="_charset_">
    <input type="hidden" name="l" value="a&#10;b">
    <input type="checkbox" name="t" value="" checked><input type="checkbox" name="u" checked>
    <fieldset disabled><legend><input name="in" value="1"></legend><input name="out" value="1"></fieldset>
    <button name="go" value="1" formaction="/find?x=1" {button}>Search</button></form>"""


def test_a_form_is_sent_as_chromium_sends_it(serve):
    def without_boundary(body):
        return body.replace(body.partition(b"\r\n")[0], b"--") if body.startswith(b"--") else body

    site = serve({"*": "Sent"})
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium"), args=["--no-proxy-server"]).new_page()
        for form, button in (("", ""), ("", "formmethod=post"), ("method=post enctype=multipart/form-data", "")):
            site.pages["/"] = markup = AWKWARD.format(form=form, button=button)
            tab.goto(site.url)
            with tab.expect_navigation():
                tab.click("button")
            theirs = [hit for hit in site.hits if hit.path == "/find"][-1]
            (parsed,) = read_forms(Page(site.url, markup.encode(), "text/html"))
            ours = to_scrapy(submit(parsed, {}, search_button(parsed)).request(), [])
            assert (ours.method, ours.url) == (theirs.method, site.url + theirs.target[1:])
            assert without_boundary(ours.body) == without_boundary(theirs.body)


BUSY_MACHINE = """
import asyncio
from dewdrop.cli.main import main
from dewdrop.crawl.tab import Tab

async def late(tab, route, request, answer=Tab._answer):
    await asyncio.sleep(0.4 * (request.resource_type == "fetch"))
    await answer(tab, route, request)

Tab._answer = late
if __name__ == "__main__":
    main()
"""


@pytest.mark.slow
def test_a_list_is_waited_for_when_its_requests_are_slow_to_leave_the_browser(serve, tmp_path):
    program("chromium")
    shape = Endless()
    site = serve({"/": shape, "/more": shape, "/show": shape})
    command = [sys.executable, "-c", BUSY_MACHINE, "crawl", site.url, "-w", tmp_path, "--delay", "0"]
    subprocess.run(command, check=True, capture_output=True)
    assert {hit.args["id"] for hit in site.hits if "id" in hit.args} == set(shape.by_code)
