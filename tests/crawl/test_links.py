"""One site that holds every awkward kind of link and answer, crawled once."""

import gzip
import json
import random
import secrets
from types import SimpleNamespace

import pytest

from tests.support.commands import dewdrop, reasons, records
from tests.support.site import Reply, Site, html, links, redirect

WORDS = random.Random(1).sample([a + b + c for a in "bcdfgklmnp" for b in "aeiou" for c in "bdgklmnprstxz"], 600)
LISTING_PAGES = 60


def page(title, *targets, head=""):
    return f"<html><head><title>{title}</title>{head}</head><body><p>About {title}.</p>{links(*targets)}</body></html>"


def sitemap(kind, entry, *urls):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return Reply(f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>', 200, "text/xml")


def listing(hit):
    number = int(hit.args["page"])
    following = f'<a href="?page={number + 1}">Next</a>' if number < LISTING_PAGES else ""
    return html(f"Page {number}", f'<a href="item/{number}">Item {number}</a> {following}')


def with_token(hit):
    fresh = [f"token?id={other}&amp;visit={secrets.token_hex(6)}1" for other in range(4)]
    return html("Token", f"<p>{WORDS[int(hit.args['id'])]}</p>" + "".join(f'<a href="{url}">more</a>' for url in fresh))


def raw(head, chunks):
    def answer(hit):
        hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + head + b"\r\n")
        for chunk in chunks():
            hit.handler.wfile.write(chunk)

    return answer


def cookie_gate(hit):
    return page("members") if "pass=1" in hit.headers.get("cookie", "") else redirect("/in/gate")


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    elsewhere = Site({"*": page("elsewhere")})
    flaky = iter([Reply(status=503), Reply(status=500)])
    pages = {
        "/in/a/p.htm": f'<!--{"x" * 5000}--><base href="/in/b/"><p>Based.</p><a href="x.htm">x</a>',
        "/in/b/x.htm": page("based"),
        "/in/frames": '<frameset><frame src="menu.htm"></frameset>',
        "/in/menu.htm": '<p>Menu</p><iframe src="inner.htm"></iframe><map><area href="area.htm"></map>',
        "/in/inner.htm": page("inner"),
        "/in/area.htm": page("area"),
        "/in/stub": '<meta content="0;url=new.htm" http-equiv="refresh">',
        "/in/new.htm": page("new"),
        "/in/r.php": lambda hit: html("R", f'<a href="./r.php?id=7&sid={secrets.token_hex(16)}">again</a> seven'),
        "/in/j": lambda hit: html("J", f'<a href="/in/j;jsessionid={secrets.token_hex(8)}?id=7">again</a> java'),
        "/in/token": with_token,
        "/in/show.cgi?MS12/3": page("manuscript"),
        "/in/MS%2012.txt": Reply("Minutes of the twelfth meeting", content_type="text/plain"),
        "/in/diary": lambda hit: html("Diary", f'<a href="?year={int(hit.args["year"]) + 1}">Next year</a>'),
        "/in/list": listing,
        **{f"/in/item/{n}": html("Item", f"Item {n}") for n in range(1, LISTING_PAGES + 1)},
        **{f"/in/chain/{n}": html("Chain", f'{WORDS[n]} <a href="{n + 1}">next</a>') for n in range(1, 15)},
        "/in/noindex": page("noindex", "behind-noindex", head='<meta name="ROBOTS" content="NOINDEX">'),
        "/in/behind-noindex": page("behind noindex"),
        "/in/nofollow": page("nofollow", "behind-nofollow", "area.htm", head='<meta name="robots" content="nofollow">'),
        "/in/twin-a": page("twin"),
        "/in/twin-b": page("twin"),
        "/in/away": redirect(elsewhere.url),
        "/in/up": redirect("/outside"),
        "/in/to-private": redirect("/in/private/x"),
        "/in/to-file": redirect("file:///etc/hostname"),
        "/in/loop": redirect("/in/loop"),
        "/in/members": cookie_gate,
        "/in/gate": Reply(status=302, headers={"Location": "/in/members", "Set-Cookie": "pass=1"}),
        "/in/flaky": lambda hit: next(flaky, page("flaky")),
        "/in/gone": Reply("Gone", 410),
        "/in/short": raw(b"Content-Length: 900\r\n", lambda: [page("short").encode()]),
        "/in/endless": raw(b"", lambda: (b"word " * 10_000 for _ in range(10_000))),
        "/in/bomb": Reply(gzip.compress(b" " * 5_000_000), headers={"Content-Encoding": "gzip"}),
        "/in/bad-gzip": Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        "/in/not-http": lambda hit: hit.handler.wfile.write(b"hello\r\n\r\n") and None,
        "/in/unlinked": page("unlinked"),
    }
    special = ["r.php?id=7", "j?id=7", "token?id=0&amp;visit=first", "diary?year=1900", "list?page=1", "chain/1"]
    special += ["MS 12.txt", "private/x", "missing", "photo.JPG", "/outside", elsewhere.url]
    reached_otherwise = "b/x inner area new r.php j token MS diary list item chain behind gate unlinked menu".split()  # noqa: SIM905
    plain = [path for path in pages if not path[4:].startswith(tuple(reached_otherwise))]
    pages["/in/"] = page("home", *plain, *special)
    pages["/in"] = redirect("/in/", 301)
    pages["*"] = lambda hit: html("Archive", f'No such item: {hit.path} <a href="more/">More</a>')
    site = Site(pages)
    pages["/robots.txt"] = Reply(f"\ufeffUser-agent: *\r\nDisallow: /in/private/\r\nSitemap: {site.url}maps.xml")
    pages["/maps.xml"] = sitemap("sitemapindex", "sitemap", site.url + "part.xml")
    pages["/part.xml"] = sitemap("urlset", "url", site.url + "in/unlinked", site.url + "outside")
    folder = tmp_path_factory.mktemp("links")
    done = dewdrop("crawl", site.url.removeprefix("http://") + "in", "-w", folder, "--delay", 0, "--max-size", 1)
    site.close()
    elsewhere.close()
    base = site.url + "in/"
    return SimpleNamespace(
        records={record.url.removeprefix(base): record for record in records(folder)},
        reasons={url.removeprefix(base): reason for url, reason in reasons(folder).items()},
        site=site,
        elsewhere=elsewhere,
        folder=folder,
        said=done.stderr,
    )


@pytest.mark.parametrize(
    "name",
    [
        "b/x.htm",
        "menu.htm",
        "inner.htm",
        "area.htm",
        "new.htm",
        "show.cgi?MS12/3",
        "MS%2012.txt",
        "behind-noindex",
        "members",
        "flaky",
    ],
)
def test_the_page_is_a_record(crawl, name):
    assert name in crawl.records


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("stub", "redirected"),
        ("noindex", "noindex"),
        ("behind-nofollow", "nofollow"),
        ("private/x", "robots"),
        ("missing", "broken"),
        ("gone", "broken"),
        ("loop", "broken"),
        ("to-file", "broken"),
        ("photo.JPG", "not-text"),
        ("endless", "too-large"),
        ("bomb", "too-large"),
        ("bad-gzip", "unreadable"),
        ("not-http", "unreachable"),
        ("chain/11", "too-deep"),
    ],
)
def test_the_page_has_no_record_and_a_reason(crawl, name, reason):
    assert name not in crawl.records
    assert crawl.reasons[name] == reason


def test_scope_and_robots_hold_across_redirects(crawl):
    assert crawl.elsewhere.hits == []
    assert not [target for target in crawl.site.targets if "outside" in target or "private/" in target]


def test_session_ids_make_one_record(crawl):
    assert [name for name in crawl.records if name.startswith(("r.php", "j"))] == ["r.php?id=7", "j?id=7"]


def test_an_unknown_token_is_learnt(crawl):
    assert sorted(name for name in crawl.records if name.startswith("token")) == [f"token?id={n}" for n in range(4)]
    assert sum("token" in target for target in crawl.site.targets) < 20


def test_an_empty_calendar_is_a_trap_but_a_listing_is_finished(crawl):
    assert [reason for name, reason in crawl.reasons.items() if name.startswith("diary")] == ["trap"]
    assert f"item/{LISTING_PAGES}" in crawl.records


def test_a_missing_page_is_not_followed(crawl):
    assert not [target for target in crawl.site.targets if "more/" in target]


def test_the_crawl_is_breadth_first(crawl):
    order = crawl.site.targets.index
    assert order("/in/missing") < order("/in/b/x.htm") < order("/in/chain/3")


def test_identical_pages_are_one_record(crawl):
    assert ("twin-a" in crawl.records, "twin-b" in crawl.records) == (True, False)


def test_a_short_answer_is_retried_then_kept_and_flagged(crawl):
    assert crawl.site.targets.count("/in/short") == 3
    assert crawl.records["short"].problem.reason == "truncated"


def test_sitemaps_add_what_links_miss(crawl):
    assert (crawl.records["unlinked"].source, crawl.records["new.htm"].source) == ("sitemap", "link")


def test_the_crawler_names_itself(crawl):
    assert all(hit.headers["user-agent"].startswith("Dewdrop/") for hit in crawl.site.hits)


def test_the_summary_and_status_say_what_was_left_and_why(crawl):
    status = json.loads(dewdrop("status", "-w", crawl.folder, "--json").stdout)
    assert (status["state"], status["records"], status["queued"]) == ("done", len(crawl.records), 0)
    for left in status["skipped"]:
        assert left["explanation"] in crawl.said
    assert "dewdrop analyse" in crawl.said
    assert "/in/gone" in (crawl.folder / "dewdrop.log").read_text()
