"""Servers that fail, or ask something of a visitor, while they answer "OK"."""

import os
import re
import shutil

import pytest

from tests.sources.forms.catalogues import Catalogue, detail
from tests.support.commands import CHECKOUT, dewdrop, gaps, reasons, records, status
from tests.support.site import Reply, Site, html, links, redirect

SIZE = 30
WELSH_NOTICE = "<h1>Ar gau</h1><p>Rydym yn gwella'r wefan. Dewch yn ôl yfory.</p>"


class Archive(Catalogue):
    """A list and its records, behind a search too. While `fault` is set, it answers for the chosen records."""

    name, size = "archive", SIZE

    def __init__(self, listed=True):
        super().__init__()
        self.listed, self.fault, self.faulty = listed, None, set(self.by_code)
        self.pages = {"/": self.home, "/find": self.find, "/show": self.show}

    def entries(self, items):
        return "".join(f'<li><a href="/show?id={item.code}">{item.title}</a></li>' for item in items)

    def home(self, hit):
        form = '<form action="/find"><input name="q"><input type="submit" value="Search"></form>'
        return html("Archive", f"<p>The mill archive</p>{self.entries(self.items) if self.listed else form}")

    def find(self, hit):
        found = self.with_every_word(hit.args["q"]) if hit.args["q"] else self.items
        return html("Results", f"<p>{len(found)} records found</p><ul>{self.entries(found)}</ul>")

    def show(self, hit):
        item = self.by_code[hit.args["id"]]
        return self.fault if self.fault and item.code in self.faulty else html(item.title, detail(item))


def crawl(site, folder, *options, expect=0):
    return dewdrop("crawl", site.url, "-w", folder, "--delay", 0, "--render", "never", *options, expect=expect).stderr


def codes(folder):
    return sorted(code for record in records(folder) for code in re.findall(r"\bAR\d{3}\b", record.text))


@pytest.mark.parametrize(
    ("listed", "fault", "reason"),
    [
        (False, Reply(status=503), "server-error"),
        (False, html("Error", "<p>Could not connect to the database</p>"), "error-page"),
        (False, html("Gwall", WELSH_NOTICE), "error-page"),
        (True, html("Gwall", WELSH_NOTICE), "error-page"),
    ],
    ids=["503", "worded", "unknown words behind a form", "unknown words behind links"],
)
def test_records_that_fail_are_a_gap_until_the_same_command_fetches_them(serve, tmp_path, listed, fault, reason):
    archive = Archive(listed)
    archive.fault, archive.faulty = fault, set(list(archive.by_code)[::4])
    site = serve(archive.pages)
    assert "Incomplete" in crawl(site, tmp_path)
    assert gaps(tmp_path) == {reason: len(archive.faulty)}
    assert len(records(tmp_path)) == 1 + SIZE - len(archive.faulty)
    archive.fault = None
    crawl(site, tmp_path)
    assert (status(tmp_path).completeness, codes(tmp_path)) == ("complete", sorted(archive.by_code))
    assert all(form.records == form.total == SIZE for form in status(tmp_path).forms)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    archive, folder = Archive(), tmp_path_factory.mktemp("archive") / "workspace"
    site = Site(archive.pages)
    crawl(site, folder)
    yield archive, site, folder
    site.close()


@pytest.mark.parametrize(
    "fault",
    [
        html("Sorry", "<p>Down for maintenance</p>"),
        html("Ar gau", WELSH_NOTICE),
        html("", "Not found"),
        Reply(status=404),
    ],
    ids=["worded", "unknown words", "soft 404", "404"],
)
def test_a_recrawl_during_an_outage_harms_no_record(crawled, tmp_path, fault):
    archive, site, folder = crawled
    copy, before = shutil.copytree(folder, tmp_path / "copy"), records(folder)
    archive.fault, archive.faulty = fault, set(archive.by_code)
    assert "seems to be out of order" in crawl(site, copy, "--refresh", expect=1)
    assert records(copy) == before
    assert status(copy).completeness == "incomplete"


def test_one_page_that_is_rewritten_is_believed(crawled, tmp_path):
    archive, site, folder = crawled
    copy = shutil.copytree(folder, tmp_path / "copy")
    archive.fault, archive.faulty = html("A new story", "<p>Quite other words</p>"), {archive.items[0].code}
    crawl(site, copy, "--refresh")
    assert (status(copy).changes.changed, status(copy).completeness) == (1, "complete")


@pytest.mark.parametrize("answer", [403, 500])
def test_a_search_that_is_refused_is_a_gap_and_the_next_run_tries_again(serve, tmp_path, answer):
    archive = Archive(listed=False)
    site = serve({**archive.pages, "/find": Reply(status=answer)})
    crawl(site, tmp_path)
    assert gaps(tmp_path) == {"search-stopped": 1}
    site.pages["/find"] = archive.find
    crawl(site, tmp_path)
    assert codes(tmp_path) == sorted(archive.by_code)


def test_terms_are_accepted_only_with_consent_and_a_sign_in_never(serve, tmp_path):
    archive = Archive()
    terms = html("Terms of use", '<p>For private study.</p><a href="/agree">I agree</a> <a href="/">No</a>')
    site = serve(
        {
            "/": lambda hit: archive.home(hit) + links("/restricted", "/account"),
            "/show": lambda hit: archive.show(hit) if "ok=1" in hit.headers.get("cookie", "") else redirect("/terms"),
            "/terms": terms,
            "/agree": Reply(status=303, headers={"Location": "/", "Set-Cookie": "ok=1"}),
            "/restricted": redirect("/login?next=/restricted"),
            "/account": redirect("/login?next=/account"),
        }
    )
    crawl(site, tmp_path)
    assert gaps(tmp_path) == {"terms": SIZE, "login": 1}
    assert "/agree" not in site.targets
    crawl(site, tmp_path, "--accept-terms")
    assert (gaps(tmp_path), codes(tmp_path)) == ({"login": 1}, sorted(archive.by_code))


@pytest.mark.parametrize("listed", [True, False])
def test_records_on_another_host_are_a_gap_until_it_is_allowed(serve, tmp_path, listed):
    archive = Archive(listed)
    other = serve({"/show": archive.show})
    site = serve(
        {
            path: lambda hit, page=page: page(hit).replace('"/show', f'"{other.url}show')
            for path, page in archive.pages.items()
        }
    )
    crawl(site, tmp_path)
    (gap,) = [gap for gap in status(tmp_path).gaps if gap.reason == "other-host"]
    assert (other.hits, len(records(tmp_path))) == ([], 1)
    crawl(site, tmp_path, "--allow-host", gap.host)
    assert (gaps(tmp_path), codes(tmp_path)) == ({}, sorted(archive.by_code))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('<p>This was first shown in <a href="{url}">Report {n}</a>, long ago.', {}),
        ('<p>Its picture can be seen <a href="{url}">here</a>, in our repository.', {"other-host": 12}),
        ('<li>Hall, Ann. 1920. <a href="{url}">Report {n}</a>. Leeds.', {"other-host": 12}),
    ],
)
def test_references_within_sentences_are_no_gap(serve, tmp_path, line, expected):
    other = serve({})
    lines = (line.format(url=f"{other.url}report?id={n}", n=n) for n in range(12))
    crawl(serve({"/": html("Reports", "".join(lines))}), tmp_path)
    assert gaps(tmp_path) == expected


def test_a_capped_list_and_a_form_left_unsearched_are_gaps(serve, tmp_path):
    archive = Archive(listed=False)
    listing = html("All", f"<p>Showing 1 to 10 of 300</p>{archive.entries(archive.items[:10])}")
    site = serve({**archive.pages, "/": lambda hit: archive.home(hit) + links("/all"), "/all": listing})
    crawl(site, tmp_path, "--forms", "off")
    assert gaps(tmp_path) == {"form-not-searched": 1, "capped-list": 290}


def unmeasured(*bodies, head=b""):
    """Each answer in turn, and then the last for ever, with no stated length."""
    waiting = list(bodies)

    def answer(hit):
        body = waiting.pop(0) if waiting[1:] else waiting[0]
        hit.handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n" + head + b"\r\n" + body.encode())
        hit.handler.close_connection = True

    return answer


def test_odd_servers_are_met_as_a_browser_would_meet_them(serve, tmp_path):
    whole = html("Whole", "<p>The first half, and the second half.</p>")
    fallback = '<noscript><meta http-equiv=refresh content="0;url=nojs.htm"></noscript><p>A short entry</p>'
    pages = {
        "/spaced": unmeasured(html("Spaced", "A header with a space"), head=b"Last Modified: x\r\n"),
        "/cut-once": unmeasured(whole[:70], whole),
        "/cut": unmeasured(html("Cut", "<p>It never comes to its end.</p>")[:70]),
        "/guarded": lambda hit: html("Guarded", "A file") if hit.headers.get("referer") else Reply(status=403),
        "/entry": html("Entry", fallback),
    }
    site = serve({"/": html("Home", links(*pages)), **pages})
    crawl(site, tmp_path)
    found = {record.title: record for record in records(tmp_path)}
    assert set(found) == {"Home", "Spaced", "Whole", "Cut", "Guarded", "Entry"}
    assert found["Whole"].text.endswith("second half.")
    assert gaps(tmp_path) == {"truncated": 1}
    assert all(hit.headers["user-agent"].startswith("Dewdrop/") for hit in site.hits)


def test_a_name_that_does_not_resolve_is_named(tmp_path):
    # The resolver is a stand-in, so that no question leaves this machine.
    (tmp_path / "sitecustomize.py").write_text(
        "import socket\ndef refuse(*args, **more):\n    raise socket.gaierror(socket.EAI_NONAME, 'unknown')\n"
        "socket.getaddrinfo = socket.gethostbyname = refuse\n"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(CHECKOUT)])}
    env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
    done = dewdrop("crawl", "http://archive.invalid/", "-w", tmp_path / "w", "--delay", 0, expect=1, env=env)
    assert "no such host was found" in done.stderr
    assert (reasons(tmp_path / "w"), gaps(tmp_path / "w")) == (
        {"http://archive.invalid/": "unreachable"},
        {"unreachable": 1},
    )
