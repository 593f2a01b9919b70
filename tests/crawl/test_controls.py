"""Lists that only a control shows. No label, class or address here is a word of any language, but for the harmful."""

import os
import re
from types import SimpleNamespace

import pytest

from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, gaps, reasons, records, status, views
from tests.support.programs import program
from tests.support.site import Reply, Site, html, links

SIZE = 12
PRELUDE = """const rows = (from, to) => Array.from({length: Math.min(to, 12) - from}, (_, at) => from + at);
const link = n => `<li><a href="zo${n}">Zo ${n}</a></li>`, show = (from, to) => rows(from, to).map(link).join("");
const get = async (from, to) => (await fetch(`vu?a=${from}&b=${to}`)).text();
const all = css => document.querySelectorAll(css);
"""
WAYS = {
    "button": """<ul id=ka></ul><b id=mo>Tuvo</b><script>let at = 4; ka.innerHTML = show(0, 4);
        mo.onclick = () => setTimeout(async () => ka.innerHTML += await get(at, at += 4), 100)</script>""",
    "posting": """<ul id=ka></ul><button id=mo>Tuvo</button><script>let at = 0; ka.innerHTML = show(0, 10);
        const post = () => fetch("vu", {method: "POST", body: `a=${10 + at++ * 9}&b=12`});
        mo.onclick = async () => ka.innerHTML += await (await post()).text()</script>""",
    "tabs-with-pagers": """<p id=ta><i>Ba</i><i>Be</i></p><ul id=ka></ul><button id=mo>Tuvo</button><script>
        let tab = 0, at = 0; const draw = () => ka.innerHTML = show(6 * tab + at, 6 * tab + at + 2); draw();
        ta.onclick = event => { tab = [...ta.children].indexOf(event.target); at = 0; draw() };
        mo.onclick = () => { at = Math.min(at + 2, 4); draw() }</script>""",
    "two-menus": """<select id=ta><option>-<option>Ba<option>Be</select><select id=te></select><ul id=ka></ul><script>
        ta.onchange = () => te.innerHTML = `<option>-<option>${ta.value}ka<option>${ta.value}ku`;
        te.onchange = () => { const from = 6 * ta.selectedIndex + 3 * te.selectedIndex - 9;
          ka.innerHTML = te.selectedIndex ? show(from, from + 3) : "" }</script>""",
    "boxes": """<input type=checkbox value=0><input type=checkbox value=4><input type=checkbox value=8><ul id=ka></ul>
        <script>document.onchange = () => { const on = all(":checked");
          ka.innerHTML = on.length === 1 ? show(+on[0].value, +on[0].value + 4) : "" }</script>""",
    "rows": """<table id=ka></table><script>ka.innerHTML = rows(0, 12).map(n => `<tr><td>Zo ${n}`).join("");
        document.onclick = event => { const row = event.target.closest("tr"); if (row) location = "zo" + row.rowIndex }
        </script>""",
    "tree": """<ul id=ka></ul><script>const grow = (list, from, size) => rows(0, 2).forEach(half => {
          const node = list.appendChild(document.createElement("li")), first = from + half * size;
          node.innerHTML = `<span>+</span> Du ${first} ${size}<ul></ul>`;
          node.firstChild.onclick = ({target}) => { const inner = node.lastChild;
            target.textContent = inner.innerHTML ? "+" : "−";
            if (inner.innerHTML) inner.innerHTML = "";
            else size > 3 ? grow(inner, first, 3) : inner.innerHTML = show(first, first + 3) } });
        grow(ka, 0, 6)</script>""",
    "folders": """<div id=ka></div><script>const enter = (from, size) => ka.innerHTML = size < 6 ? show(from, from + 3)
          : rows(0, 2).map(n => `<p onclick="enter(${from + n * size / 2}, ${size / 2})">Du ${n}`).join("");
        enter(0, 12)</script>""",
    "numbers": """<ul id=ka></ul><p id=ta></p><script>const turn = n => { ka.innerHTML = show(2 * n - 2, 2 * n);
          ta.innerHTML = [n - 1, n + 1].filter(m => m > 0 && m < 7)
            .map(m => `<a href="javascript:void turn(${m})">${m}</a>`) };
        turn(1)</script>""",
    "posted-tabs": """<p id=ta><i>Ba</i><i>Be</i></p><ul id=ka></ul><script>ka.innerHTML = show(0, 10);
        all("i").forEach((tab, n) => tab.onclick = async () => ka.innerHTML =
          await (await fetch("vu", {method: "POST", body: n ? "a=6&b=99" : "a=0&b=6"})).text())</script>""",
    "waiting-menu": """<select id=ta><option>0<option>6</select><button id=mo>Tuvo</button><ul id=ka></ul>
        <script>mo.onclick = () => ka.innerHTML = show(+ta.value, +ta.value + 6)</script>""",
    "hovering": """<div id=ta>Ba</div><script>ta.onmouseenter = () => ta.innerHTML = show(0, 12)</script>""",
    "drawing": """<svg><rect width=9 height=9 /><rect width=9 height=9 /></svg><ul id=ka></ul><script>
        all("rect").forEach((one, n) => one.onclick = () => ka.innerHTML = show(6 * n, 6 * n + 6))</script>""",
    "scrolling": """<style>li {height: 400px}</style><ul id=ka></ul><p id=mo></p><script>let at = 0;
        new IntersectionObserver(async ([end]) => end.isIntersecting && at < 12
          && ka.insertAdjacentHTML("beforeend", await get(at, at += 4))).observe(mo)</script>""",
}
UNLINKED = {
    "table": """<table id=ka></table><button id=mo>Tuvo</button><script>let at = 0;
        (mo.onclick = () => { if (at < 12) ka.innerHTML = rows(at, at += 4).map(n => `<tr><td>Zo ${n}<td>Ki`).join("")
        })()</script>""",
    "dialogs": """<div id=ka></div><dialog id=mo></dialog><script>
        ka.innerHTML = rows(0, 12).map(n => `<p style="cursor: pointer">Du ${n}`).join("");
        [...ka.children].forEach((one, n) => one.onclick = () => { mo.innerHTML = `<h2>Zo ${n}</h2>`; mo.show() })
        </script>""",
}
HARMFUL = """<button onclick="fetch('harm1')">Delete</button> <button onclick="fetch('harm2/logout')">Ba</button>
    <i onclick="fetch('harm3', {method: 'POST', body: 'ke=7'})">Be</i>
    <u onclick="fetch('harm4', {method: 'DELETE'})">Bi</u>
    <b onclick="location = ['harm5', 'do=remove'].join('?')">Bo</b>
    <s onclick="confirm('?') && fetch('harm6')">Bu</s>"""
PROSE = "<p>Rivers, mills and weirs of the county, as they were drawn between the wars."


def answer(hit):
    _, way, name = hit.path.split("/", 2) if hit.path.count("/") > 1 else ("", "", "")
    if name == "vu":
        numbers = range(int(hit.args["a"]), min(int(hit.args["b"]), SIZE))
        return "".join(f'<li><a href="zo{n}">Zo {n}</a></li>' for n in numbers)
    markup = {**WAYS, **UNLINKED, "harmful": HARMFUL}.get(way)
    return html(way, f"{PROSE}</p><script>{PRELUDE}</script>{markup}") if markup and not name else Reply(status=404)


def script_doubts(folder):
    return [doubt for doubt in status(folder).doubts if doubt.kind == "scripts"]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    program("chromium")
    folder = tmp_path_factory.mktemp("controls")
    site = Site({"/": html("Home", links(*(f"/{way}/" for way in (*UNLINKED, *WAYS, "harmful")))), "*": answer})
    try:
        dewdrop("crawl", site.url, "-w", folder, "--delay", 0, "--forms", "off", "--depth", 1)
    finally:
        site.close()
    return SimpleNamespace(site=site, folder=folder, found=set(reasons(folder)))


@pytest.mark.parametrize("way", WAYS)
def test_every_entry_is_reached(crawl, way):
    assert {f"{crawl.site.url}{way}/zo{n}" for n in range(SIZE)} <= crawl.found


@pytest.mark.parametrize("way", UNLINKED)
def test_entries_without_links_are_in_the_views(crawl, way):
    shown = "".join(views(crawl.folder, f"{crawl.site.url}{way}/"))
    assert set(re.findall(r">Zo (\d+)<", shown)) == set(map(str, range(SIZE)))


def test_a_list_that_grows_is_one_view(crawl):
    [grown] = views(crawl.folder, crawl.site.url + "button/")
    assert "Zo 0<" in grown and "Zo 11<" in grown


def test_nothing_harmful_is_sent_and_only_a_post_in_doubt_is_reported(crawl):
    assert not [target for target in crawl.site.targets if re.search(r"harm\d", target)]
    [doubt] = [doubt for doubt in script_doubts(crawl.folder) if "can show more" not in doubt.detail]
    assert doubt.url == crawl.site.url + "harmful/" and "POST" in doubt.detail


def test_the_controls_that_paid_are_stored(crawl):
    with Workspace(crawl.folder) as workspace:
        stored = workspace.state.all("controls")
    assert stored[crawl.site.url + "button/"] == [{"select": "//body/b", "action": "press"}]
    assert crawl.site.url + "harmful/" not in stored


def catalogue(size, script):
    """Each page tells the server when a browser has opened it."""
    pages = {f"/zo{n}": html(f"Zo {n}", f"{PROSE} Drawing {n}.<p id=count></p>{script(n)}") for n in range(size)}
    return {"/": html("Home", links(*pages)), "/opened": "1", **pages}


def test_an_idle_script_costs_a_few_trials_and_one_that_fills_its_pages_is_always_run(serve, tmp_path):
    program("chromium")
    idle = "<script>fetch('/opened?' + {}); count.innerHTML = '<a href=#>«</a>'</script>"
    filling = "<script>count.textContent = 'Plate ' + {}</script>"
    site = serve(catalogue(25, lambda n: (idle if n < 20 else filling).format(n)))
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--forms", "off")
    assert 0 < sum(hit.path == "/opened" for hit in site.hits) <= 5
    assert sum("Plate" in record.text for record in records(tmp_path)) == 5
    assert script_doubts(tmp_path) == []


def test_untried_scripts_are_a_doubt_that_outlasts_a_stop(serve, tmp_path):
    pages = catalogue(3, lambda n: "")
    site = serve({**pages, "/": pages["/"] + "<script>count()</script>"})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--render", "never", "--max-pages", 2)
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, env={**os.environ, "PATH": ""})
    assert (status(tmp_path).completeness, gaps(tmp_path)) == ("unknown", {})
    assert ["--render never" in doubt.detail for doubt in script_doubts(tmp_path)] == [True]


def test_a_control_that_is_not_found_leaves_a_doubt_and_is_used_once_pointed_out(serve, tmp_path):
    program("chromium")
    listing = f"""<ul id=ka></ul><div><q><b></b>Tuvo</q> <a href="/">Ba</a></div><script>{PRELUDE}
        const draw = size => ka.innerHTML = show(0, size); draw(4);
        document.onclick = event => {{ if (event.target.matches("q")) draw(12) }}</script>"""
    site, folder = serve({**catalogue(SIZE, lambda n: ""), "/": html("Home", listing)}), tmp_path / "workspace"
    dewdrop("crawl", site.url, "-w", folder, "--delay", 0)
    assert (len(records(folder)), status(folder).completeness) == (5, "unknown")
    assert [doubt.url for doubt in script_doubts(folder)] == [site.url]
    plan = tmp_path / "plan.toml"
    plan.write_text('[[template]]\nname = "a"\nkind = "page"\npages = ["/"]\n[[template.control]]\nselect = "//q"')
    dewdrop("crawl", site.url, "-w", folder, "--delay", 0, "--refresh", "--plan", plan)
    assert (len(records(folder)), status(folder).completeness) == (SIZE + 1, "complete")
