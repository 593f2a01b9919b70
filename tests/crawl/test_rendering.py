import itertools
import os

from tests.support.commands import dewdrop, records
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
