import itertools
import os

import pytest

from tests.support.commands import dewdrop, gaps, records, views
from tests.support.programs import program
from tests.support.site import Reply, html, redirect

APP = """
const get = url => fetch(url).then(answer => answer.text()).catch(() => "");
Promise.all(["data", "private/data", "/outside", "bounce", "ELSEWHERE"].map(get)).then(([text]) => {
  document.getElementById("app").innerHTML = `<p>${text}</p><a href="made.htm">Made by script</a>`;
});
new Image().src = "ELSEWHERE";
new WebSocket("ELSEWHERE".replace("http", "ws"));
window.open("ELSEWHERE");
"""
SHELL = html("Shell", '<div id="app"></div><script src="app.js"></script>')


def test_the_browser_finds_what_scripts_make_and_obeys_the_rules(serve, tmp_path):
    program("chromium")
    elsewhere = serve({"*": "Elsewhere"})
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /in/private/",
            "/in/": SHELL,
            "/in/app.js": Reply(APP.replace("ELSEWHERE", elsewhere.url), content_type="text/javascript"),
            "/in/data": "Café minutes",
            "/in/bounce": redirect(elsewhere.url),
            "/in/made.htm": html("Made", "Reached through a script"),
        }
    )
    dewdrop("crawl", site.url + "in/", "-w", tmp_path, "--forms", "off")
    shell, made = records(tmp_path)
    assert "Café minutes" in shell.text and made.title == "Made"
    assert elsewhere.hits == []
    assert not {"/outside", "/in/private/data"} & set(site.targets)
    assert site.targets.count("/in/") == 1
    assert min(later.at - earlier.at for earlier, later in itertools.pairwise(site.hits)) >= 0.1


def test_a_missing_browser_is_named(serve, tmp_path):
    site = serve({"/": SHELL})
    done = dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, expect=1, env={**os.environ, "PATH": ""})
    assert "no browser is installed" in done.stderr


@pytest.mark.slow
def test_a_list_that_holds_only_the_rows_in_view_is_walked(serve, tmp_path):
    def grid(row):
        script = f"""const draw = () => {{
          const first = Math.floor(pane.scrollTop / 20);
          rows.style.paddingTop = 20 * first + "px";
          rows.innerHTML = [...Array(60).keys()].slice(first, first + 20).map(n => `<li>{row}`).join("");
        }}; pane.onscroll = draw; draw()"""
        style = "<style>#pane {height: 400px; overflow: auto} #rows {height: 1200px; box-sizing: border-box}</style>"
        return html("Works", f'{style}<div id="pane"><ul id="rows"></ul></div><script>{script}</script>')

    program("chromium")
    site = serve(
        {
            "/": html("Home", '<a href="/linked">Works</a> <a href="/plain">Burials</a>'),
            "/linked": grid('<a href="/work?n=${n}">Work ${n}</a>'),
            "/plain": grid("Burial ${n}"),
            "/work": lambda hit: html("Work", f"Drawing {hit.args['n']}"),
        }
    )
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--forms", "off")
    assert {record.text for record in records(tmp_path)} >= {f"Drawing {n}" for n in range(60)}
    shown = "".join(views(tmp_path, site.url + "plain"))
    assert all(f"Burial {n}<" in shown for n in range(60)) and gaps(tmp_path) == {}
