"""Which other hosts hold part of a collection, and how much of an allowed one is read."""

from tests.support.commands import dewdrop, gaps, status
from tests.support.site import html, links

PARAGRAPH = "<p>" + "The mill was built by the canal, and was sold when the railway came to the town. " * 4


def test_what_essays_cite_is_no_gap(serve, tmp_path):
    other = serve({})
    within = "".join(f'{PARAGRAPH}<a href="{other.url}scan/{n}.pdf">[{n}]</a>' for n in range(12))
    notes = "".join(f'<li>Hall, Ann. <a href="{other.url}details/{n}">Report {n}</a>.' for n in range(12))
    essays = {"/within": html("Mills", within), "/notes": html("Canals", f"{PARAGRAPH * 3}<ol>{notes}</ol>")}
    dewdrop("crawl", serve({"/": html("Essays", links(*essays)), **essays}).url, "-w", tmp_path, "--delay", 0)
    assert (gaps(tmp_path), other.hits) == ({}, [])


def test_an_allowed_host_gives_only_what_the_site_leads_to(serve, tmp_path):
    rest = links(*(f"/details/{n}" for n in range(100, 112)), "/details/2")
    search = '<form action="/find"><input name="q"><button>Search</button></form>'
    other = serve({f"/details/{n}": html(f"Mill {n}", f"<p>Mill {n}</p>{rest}{search}") for n in (1, 2)})
    pages = {"/": links(f"{other.url}details/1", "/a"), "/a": links("/b"), "/b": links(f"{other.url}details/2")}
    site = serve({path: html(path, body) for path, body in pages.items()})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--allow-host", other.url.split("/")[2])
    assert set(other.targets) == {"/robots.txt", "/details/1", "/details/2"}
    assert (gaps(tmp_path), {doubt.kind for doubt in status(tmp_path).doubts}) == ({}, {"other-host", "form"})
