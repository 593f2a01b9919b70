"""Catalogues whose records are opened by scripts or forms, or are reached by a way that no link shows."""

import json
import re
from string import ascii_uppercase
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.sources.forms.catalogues import KINDS, detail
from tests.sources.forms.test_shapes import PAGE, Shape
from tests.support.commands import dewdrop, gaps, records, status
from tests.support.programs import program
from tests.support.site import Reply, Site, html, links


class Small(Shape):
    size = 12


def as_json(value):
    return Reply(json.dumps(value), content_type="application/json")


class Program(Small):
    name, action = "exe", "find.exe"

    def link(self, item, place):
        return super().link(item, place).replace("show?", "find.exe?")

    def form(self):
        return super().form().replace("<form", '<form method="post"')

    def __call__(self, hit):
        return self.results(hit) if "q" in hit.args else super().__call__(hit)


class Ticks(Small):
    name = "ticks"
    controls = "".join(f'<input type="checkbox" name="box{n}" value="yes"> Box {n}' for n in range(3))

    def matches(self, args):
        return [item for place, item in enumerate(self.items) if f"box{place % 3}" in args]


class Decades(Small):
    name = "decades"
    controls = "".join(
        f'{end} <select name="{end}"><option></option>'
        + "".join(f"<option>{year + extra}</option>" for year in range(1700, 2050, 50))
        + "</select>"
        for end, extra in (("from", 0), ("to", 49))
    )

    def matches(self, args):
        return [item for item in self.items if args["from"] and args["from"] <= str(item.year) <= (args["to"] or "9")]


class Posted(Small):
    """Each row has a form that shows its record, and one that must never be sent."""

    name = "posted"

    def link(self, item, place):
        return f"<li>{item.title}" + "".join(
            f'<form method="post" action="{action}"><input type="hidden" name="id" value="{item.code}">'
            f'<input type="submit" value="{label}"></form>'
            for action, label in (("harm", "Request this"), ("show", "View"))
        )


class Selected(Small):
    """An ASP.NET grid."""

    name = "selected"

    def form(self, grid="", state=""):
        return f"""<form method="post" action="find"><input type="hidden" name="__VIEWSTATE" value="{state}">
            <input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">
            <input name="q"><input type="submit" name="go" value="Search">{grid}</form>"""

    def cells(self, item):
        return f"<td>{item.title}</td>"

    def opened(self, item, grid):
        return detail(item)

    def results(self, hit):
        command = hit.args.get("__EVENTARGUMENT", "")
        state = dict(parse_qsl(hit.args["__VIEWSTATE"])) if command else {"q": hit.args["q"]}
        found = self.matches(state)
        rows = "".join(
            f"<tr>{self.cells(item)}"
            + "".join(
                f"""<td><a href="javascript:__doPostBack('grid','{verb}${place}')">{verb}</a></td>"""
                for verb in ("Delete", "Select")
            )
            for place, item in enumerate(found)
        )
        head = "<th>Title</th>" * self.cells(self.items[0]).count("<td>")
        grid = self.form(
            f"<p>{len(found)} records found</p><table><tr>{head}<th></th><th></th>{rows}</table>", urlencode(state)
        )
        return self.page(self.opened(found[int(command[7:])], grid) if command else grid)


class Highlighted(Selected):
    """Its "Select" only marks a row."""

    name = "highlighted"

    def cells(self, item):
        return f"<td>{item.title}</td><td>{item.code}</td>"

    def opened(self, item, grid):
        return grid


class Forgetful(Small):
    """Every fifth request for a record finds its session gone, and is sent back to the form."""

    name, asked = "forgetful", 0

    def __call__(self, hit):
        self.asked += "id" in hit.args
        is_lost = "id" in hit.args and self.asked % 5 == 0
        return Reply(status=302, headers={"Location": f"/{self.name}/"}) if is_lost else super().__call__(hit)


class Cards(Small):
    """The results have no links, and their markup no identifiers."""

    name, size = "cards", 8
    opening = 'history.pushState({}, "", "show?id=" + row.code)'

    def __call__(self, hit):
        if hit.path.endswith("api"):
            found, start = self.matches(hit.args) if hit.args["q"] else self.items, int(hit.args["from"])
            rows = [{"code": item.code, "title": item.title} for item in found[start : start + PAGE]]
            return as_json({"total": len(found), "rows": rows})
        shell = """<p>The mill at Ashby</p><input id="box" type="search"><button onclick="list(0)">Search</button>
          <div id="out"></div><script>async function list(from) {
            const {total, rows} = await (await fetch(`api?q=${box.value}&from=${from}`)).json();
            out.innerHTML = `<p>${total} records found</p><ul>${rows.map(row => `<li>${row.title}`).join("")}</ul>`
              + (from + rows.length < total ? `<button onclick="list(${from + rows.length})">Next</button>` : "");
            out.querySelectorAll("li").forEach((li, at) => li.onclick = () => { const row = rows[at]; OPEN });
          }</script>"""
        return super().__call__(hit) if "id" in hit.args else self.page(shell.replace("OPEN", self.opening))


class Dialogs(Cards):
    name, opening = "dialogs", 'fetch("data?code=" + row.code)'

    def __call__(self, hit):
        if item := self.by_code.get(hit.args.get("code")):
            return as_json(
                {"record": {"title": item.title, "accessionNumber": item.code, "subjects": ["Mills", "Weirs"]}}
            )
        return super().__call__(hit)


class Computed(Small):
    """Half of the links, and a menu of the rest, are worked out by a script that is loaded apart."""

    name = "computed"

    def __call__(self, hit):
        if hit.path.endswith(".js"):
            return Reply(
                "const go = code => { location = ['show?id', code].join('=') }", content_type="text/javascript"
            )
        rows = "".join(f"""<a href="javascript:go('{item.code}')">{item.title}</a>""" for item in self.items[:6])
        options = "".join(f"<option value={item.code}>{item.title}" for item in self.items[6:])
        page = f"""{rows}<select onchange="go(this.value)">{options}</select><script src="go.js"></script>
            <button onclick="fetch('harm', {{method: 'POST'}})">Like</button>"""
        return super().__call__(hit) if "id" in hit.args else self.page(page)


class Lettered(Small):
    name = "lettered"

    def form(self):
        buttons = "".join(f'<input type="submit" name="letter" value="{letter}">' for letter in ascii_uppercase)
        return f'<form method="post" action="find">{buttons}</form>'

    def matches(self, args):
        return [item for item in self.items if item.maker[0] == args.get("letter")]


class Everything(Small):
    name = "everything"

    def form(self):
        return '<form method="post" action="find"><input type="submit" name="go" value="Show all records"></form>'

    def matches(self, args):
        return self.items if "go" in args else []


class Register(Small):
    """A table of several pages, with no form and no links in its rows."""

    name = "register"

    def __call__(self, hit):
        number = int(hit.args.get("page", 1))
        shown = self.items[(number - 1) * 6 : number * 6]
        rows = "".join(f"<tr><td>{item.title}<td>{item.code}<td>{item.maker}" for item in shown)
        more = '<a href="?page=2">Next</a>' * (number == 1)
        return self.page(f"<table><tr><th>Title<th>Reference<th>Maker{rows}</table>{more}")


class Framed(Small):
    name = "framed"

    def link(self, item, place):
        return super().link(item, place).replace("show?id", "view?key")

    def __call__(self, hit):
        frames = f'<frameset rows="50,*"><frame src="./"><frame src="show?id={hit.args.get("key")}"></frameset>'
        return f"<html>{frames}</html>" if "key" in hit.args else super().__call__(hit)


class BothMenus(Small):
    name = "both"
    controls = "".join(
        f'<select name="{name}"><option value="">Choose</option><option>{"<option>".join(values)}</select>'
        for name, values in (("kind", KINDS), ("binding", ("loose", "bound")))
    )

    def matches(self, args):
        return [
            item
            for item in self.items
            if (args["kind"], args["binding"]) == (item.kind, "loose" if item.year % 2 else "bound")
        ]


class NarrowYears(Small):
    name = "narrow"
    controls = '<label>From year <input name="from"></label><label>To year <input name="to"></label>'

    def matches(self, args):
        first, last = (int(args[end]) if args[end].isdigit() else 0 for end in ("from", "to"))
        return [item for item in self.items if first <= item.year <= last < first + 10]


class Shadowed(Small):
    name = "shadowed"

    def __call__(self, hit):
        rows = json.dumps("".join(self.link(item, 0) for item in self.items))
        script = f"""customElements.define("x-list", class extends HTMLElement {{
            connectedCallback() {{ this.attachShadow({{mode: "closed"}}).innerHTML = {rows}; }} }})"""
        return super().__call__(hit) if "id" in hit.args else self.page(f"<x-list></x-list><script>{script}</script>")


SHAPES = [Program, Ticks, Decades, Posted, Selected, Highlighted, Forgetful, Cards, Dialogs, Computed]
SHAPES += [Lettered, Everything, Register, Framed, BothMenus, NarrowYears, Shadowed]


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


@pytest.mark.slow
@pytest.mark.parametrize("name", [shape.name for shape in SHAPES])
def test_each_item_is_one_record(crawl, name):
    codes = (set(re.findall(rf"\b{name[:2].upper()}\d{{3}}\b", record.text)) for record in crawl.records)
    assert sorted(found.pop() for found in codes if len(found) == 1) == sorted(crawl.served[name].by_code)


@pytest.mark.slow
def test_nothing_is_sent_but_what_shows_a_record(crawl):
    assert not [hit for hit in crawl.site.hits if hit.path.endswith("harm") or b"Delete" in hit.body]
    assert crawl.status.gaps == []


@pytest.mark.slow
def test_a_record_that_has_no_page_is_given_no_address(crawl):
    unpaged = [record for record in crawl.records if re.search(r"\b(?:PO|DI)\d{3}", record.text)]
    assert {record.found_at.removeprefix(crawl.site.url) for record in unpaged} == {"posted/", "dialogs/"}
    assert re.search(r"Accession number\nDI\d+\nSubjects\nMills\nWeirs", "".join(record.text for record in unpaged))


@pytest.mark.slow
def test_terms_that_a_script_accepts_are_a_gap_until_they_are_accepted(serve, tmp_path):
    program("chromium")
    button = """<button onclick="document.cookie = 'terms=yes; path=/'">I accept</button>"""
    away = Reply(status=302, headers={"Location": "/terms"})
    site = serve(
        {
            "/": html("Home", links("/letter")),
            "/terms": html("Terms of use", f"<p>For private study only.</p>{button}"),
            "/letter": lambda hit: (
                html("A letter", "<p>Dear Ann") if "terms=yes" in hit.headers.get("cookie", "") else away
            ),
        }
    )
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert gaps(tmp_path) == {"terms": 1}
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--accept-terms")
    assert gaps(tmp_path) == {} and "A letter" in [record.title for record in records(tmp_path)]


@pytest.mark.parametrize("leave", ["location.reload()", "location.href = location.pathname + '?again=' + 1"])
def test_a_page_that_sets_a_cookie_and_leaves_while_it_is_parsed_is_followed(serve, tmp_path, leave):
    program("chromium")
    wall = html("One moment", f"<script>document.cookie = 'seen=yes; path=/'; {leave}</script>")
    letter = html("A letter", "<p>Dear Ann")
    site = serve({"/": lambda hit: letter if "seen=yes" in hit.headers.get("cookie", "") else wall})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert gaps(tmp_path) == {} and [record.title for record in records(tmp_path)] == ["A letter"]


@pytest.mark.slow
def test_a_search_whose_whole_list_a_script_makes_stays_in_the_browser(serve, tmp_path):
    program("chromium")
    catalogue = Program()
    rows = json.dumps([[item.text.lower(), Shape.link(catalogue, item, 0)] for item in catalogue.items])
    form = '<form action="/find" role="search"><input name="q"><button>Search</button></form>'
    script = f"""const asked = new URLSearchParams(location.search).get("q");
        const hits = {rows}
            .filter(row => `${{row[0]}} *`.split(" ").includes(asked)).slice(0, 3);
        document.getElementById("results").innerHTML =
            `<p>${{2 * hits.length}} records found<ul>${{hits.map(row => row[1]).join("")}}`"""
    site = serve(
        {
            "/": html("Home", f"<p>The mill, the canal, the bridge and the ferry{form}"),
            "/find": html("Search", f'{form}<div id="results"></div><script>{script}</script>'),
            "/show": lambda hit: html("Record", detail(catalogue.by_code[hit.args["id"]])),
        }
    )
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--max-searches", 25)
    found = {record.url.partition("=")[2] for record in records(tmp_path)}
    assert len(found & set(catalogue.by_code)) > 3


@pytest.mark.slow
def test_a_box_whose_worker_lists_hits_as_one_types_and_whose_enter_opens_the_best(serve, tmp_path):
    program("chromium")
    catalogue = Program()
    rows = json.dumps([[item.text.lower(), Shape.link(catalogue, item, 0)] for item in catalogue.items])
    worker = """importScripts("index.js");
        onmessage = ({data}) => postMessage(rows.filter(row => data && row[0].includes(data)).map(row => row[1]))"""
    page = """<p>The mill, the canal, the bridge and the ferry</p><input type="search" id="q" placeholder="Search">
        <ul id="hits"></ul><script>const index = new Worker("worker.js");
        index.onmessage = ({data}) => hits.innerHTML = data.join("");
        q.oninput = () => setTimeout(() => index.postMessage(q.value), 150);
        q.onkeydown = event => { if (event.key === "Enter") hits.querySelector("a")?.click() }</script>"""
    site = serve(
        {
            "/": html("Home", page),
            "/worker.js": Reply(worker, content_type="text/javascript"),
            "/index.js": Reply(f"const rows = {rows}", content_type="text/javascript"),
            "/show": lambda hit: html("Record", detail(catalogue.by_code[hit.args["id"]])),
        }
    )
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--max-searches", 12)
    assert {record.url.partition("=")[2] for record in records(tmp_path)} >= set(catalogue.by_code)
