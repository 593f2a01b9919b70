"""Debian's WordPress and DokuWiki, and the manuals of PostgreSQL and Python."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from dewdrop.extract.reader import read
from dewdrop.model import Page
from dewdrop.options.targets import Target
from dewdrop.sources.links.platforms import INNER_DEPTH, LinkVerdict, Platforms
from dewdrop.sources.listings import suggestion
from dewdrop.sources.listings.box import read_final
from dewdrop.sources.listings.listing import Listing
from dewdrop.store.graphs import Graphs
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, records
from tests.support.programs import free_port, listening, missing, shared, wait_until

SETUP_SECONDS = 280  # The first start installs the site's software.
DOKUWIKI_TOOLS = 6  # Every page links at least this many, such as Edit, Backlinks and Recent changes.


@contextmanager
def reference_site(name, entries):
    settings = {"N": str(entries), "BROWSE": "1", "RECIPE_CACHE": str(Path(tempfile.gettempdir(), "dewdrop-recipes"))}
    with tempfile.TemporaryDirectory() as folder:
        command = ["sh", shared(f"sites/{name}.sh"), folder, str(port := free_port())]
        server = subprocess.Popen(
            command, env=settings | dict(os.environ), start_new_session=True, stderr=subprocess.DEVNULL
        )
        try:
            wait_until(lambda: listening(port) or server.poll() is not None, SETUP_SECONDS)
            assert server.poll() is None, f"{name} did not start"
            yield f"http://127.0.0.1:{port}/", Path(folder)
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)
            server.wait()


@pytest.fixture(scope="module")
def wordpress():
    with reference_site("wordpress", 14) as site:
        yield site


def fetch(url):
    with urlopen(url) as answer:
        return Page(answer.url, answer.read(), "text/html")


@pytest.mark.slow
def test_wordpress_gets_the_right_suggestion(wordpress):
    url = wordpress[0] + "?s="
    settings = json.loads(dewdrop("harvest", url, "--suggest", "--json", "--delay", 0).stdout)["settings"]
    assert settings == {"url": url, "paging": ["/page/"], "final_depth": 1, "box": "article"}


@pytest.mark.slow
def test_wordpress_is_reached_through_its_api(wordpress, tmp_path):
    url, folder = wordpress
    dewdrop("focus", url, "-w", tmp_path, "--keywords", "computer", "--min-score", 0, "--delay", 0)
    pages = {urljoin(url, path) for path in (folder / "truth.txt").read_text().split()}
    assert {record.url for record in records(tmp_path)} == {url, *pages}
    with Workspace(tmp_path) as workspace:
        said = Graphs(workspace.db).nquads(min(pages))
        assert workspace.state.get("focused", url[7:-1]) == ["WordPress"]
    assert b'/creator> "admin"' in said and b"/date>" in said


def test_of_a_dokuwiki_pages_links_only_content_is_followed():
    with reference_site("dokuwiki", 2) as (url, _):
        document, platforms = read(fetch(url)), Platforms()
    platforms.learn(url, document)
    own = {
        link.url: platforms.judge(link.url, INNER_DEPTH)
        for link in document.links
        if link.tag == "a" and url in link.url
    }
    assert platforms.names == ["DokuWiki"]
    assert own.pop(url + "doku.php?id=start") is LinkVerdict.FAVOURED
    assert len(own) >= DOKUWIKI_TOOLS and set(own.values()) == {LinkVerdict.WORTHLESS}


@pytest.mark.parametrize(
    ("folder", "name", "entries", "inside", "outside"),
    [
        ("postgresql-doc-15", "sql-commands.html", 183, "Synopsis", "Prev"),
        ("python3.11", "library/text.html", 8, "module", "Report a Bug"),
    ],
)
def test_manuals_get_the_right_suggestion(folder, name, entries, inside, outside):
    root = Path("/usr/share/doc", folder, "html")
    if not root.exists():
        missing(folder)

    def sample(url):
        page = Page(url, (root / url.removeprefix("http://a.org/")).read_bytes(), "text/html")
        return suggestion.FetchedPage(page, read(page))

    target = Target.of({"url": "a.org/" + name})
    listing = Listing(target.url, sample(target.url).document, target)
    found = listing.entries(listing.main_pattern())
    samples = [sample(link.url) for link in suggestion.sampled(found)]
    assert (len(found), listing.paging, suggestion.are_listings(samples)) == (entries, [], False)
    boxed = Target.of({"url": target.url, **suggestion.box_settings(samples)})
    for page, whole in (sample(found[0].url), sample(found[-1].url)):
        text = read_final(page, boxed).text
        assert inside in text and outside in whole.text and outside not in text
