"""Whole jobs on copies."""

import subprocess
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from dewdrop.model import FoundBy, RecordKind
from tests.copies.archives import SITE, packed, post, response
from tests.support.commands import dewdrop, gaps, reasons, records, status
from tests.support.gallery import element, page, picture, title_of
from tests.support.programs import program
from tests.support.site import Reply, Site, html, links

SIZE = 8
QUICK = ("--render", "never")


def item(number):
    fields = element("Photographer", f"Hall, {'ABC'[number % 3]}.") + element("Date", 1900 + number)
    return page(title_of(number), f'<img src="/scans/get.php?n={number}">{fields}')


def catalogue():
    entries = (f'<li><a href="/item.php?id={n}&amp;in=a/b">{title_of(n)}</a></li>' for n in range(SIZE))
    pages = {
        "/": page("Welcome", "<p>Photographs of the valley.</p>"),
        "/about": page("About", "<p>Volunteers scanned every plate.</p>"),
        "/items/browse": page("Browse", f"<ul>{''.join(entries)}</ul>"),
        "/theme/crest.png": Reply(picture(999), content_type="image/png"),
        "/theme/site.css": Reply("body { color: navy }", content_type="text/css"),
    }
    for number in range(SIZE):
        pages[f"/item.php?id={number}&in=a/b"] = item(number)
        pages[f"/scans/get.php?n={number}"] = Reply(picture(number), content_type="image/png")
    return pages


def items(folder):
    found = (record for record in records(folder) if record.kind == RecordKind.ITEM)
    return {x.url: (x.title, x.text, x.fields, [(file.url, file.sha256) for file in x.files]) for x in found}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder, site = tmp_path_factory.mktemp("copies"), Site(catalogue())
    dewdrop("rescue", site.url, "-w", folder / "live", "--delay", 0, "--format", "wacz", *QUICK)
    yield site, folder
    site.close()


def wget(*flags):
    return [program("wget"), "--no-proxy", "-q", "-r", "-p", "-P", "mirror", *flags]


COPIERS = {
    "warc": lambda: wget("--warc-file=site", "--delete-after"),
    "wacz": lambda: None,
    "mirror": lambda: wget("-k", "-E", "--restrict-file-names=windows"),
    "unconverted mirror": wget,
    "httrack": lambda: [program("httrack"), "-q", "-O", "mirror", "-%!", "-%c100"],
}


@pytest.mark.parametrize(
    "kind", [*list(COPIERS)[:3], *(pytest.param(x, marks=pytest.mark.slow) for x in list(COPIERS)[3:])]
)
def test_a_copy_gives_what_its_site_gave(live, kind, tmp_path):
    site, folder = live
    if command := COPIERS[kind]():
        subprocess.run([*command, site.url], cwd=tmp_path, capture_output=True, check=True)
    source = {"warc": tmp_path / "site.warc.gz", "wacz": next(folder.rglob("*.wacz"))}.get(kind, tmp_path / "mirror")
    site.hits.clear()
    dewdrop("rescue", source, "-w", tmp_path / "w", "--format", "csv", *QUICK)
    expected = items(folder / "live")
    assert len(expected) == SIZE
    assert all(fields and files[0][1] for _, _, fields, files in expected.values())
    assert items(tmp_path / "w") == expected
    assert (gaps(tmp_path / "w"), site.hits) == ({}, [])


FORM = '<form action="/find" method="post"><input name="q"><input type="submit" value="Search"></form>'
PARTIAL = [
    response("", html("Home", f"<p>The parish papers.</p>{FORM}{links('lost', 'moved', 'busy', 'mill', 'plan.txt')}")),
    response("moved", "", 301, "Location: /here\r\n"),
    response("here", html("Here", "<p>The tithe map of the parish.</p>" + links("oai?verb=Identify"))),
    response("busy", "", 503, "Retry-After: 600\r\n"),
    response("mill", html("Mill", "<p>The accounts of the mill.</p>")),
    response("mill", html("Sorry", "<p>The site is down for maintenance.</p>"), day=2),
    response("plan.txt", "A plan of the churchyard.", media_type="text/plain", day=3),
    response("hidden?id=1", html("Hidden", "<p>A letter that only a search leads to.</p>")),
    post("find", "q=will", Record_ID="<1>"),
    response("find", html("Results", links("hidden?id=1", "hidden?id=2"))),
    *(
        response(f"{n}", html(f"Other {n}", f"<p>Another site's page, the {n}.</p>")).replace(b"old.test", b"new.test")
        for n in "abc"
    ),
]


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("partial")
    (folder / "old.warc.gz").write_bytes(packed(PARTIAL) + b"junk")
    done = dewdrop("rescue", "old.warc.gz", "--format", "wacz", *QUICK, cwd=folder)
    return folder / "dewdrop-old", done.stderr


def test_what_nothing_leads_to_is_found(partial):
    found = {record.url.removeprefix(SITE): record for record in records(partial[0])}
    assert found.keys() == {"", "here", "mill", "plan.txt", "hidden?id=1"}
    assert (found["hidden?id=1"].source, found["mill"].title) == (FoundBy.COPY, "Mill")


def test_what_the_copy_lacks_is_a_gap_and_a_probe_is_none(partial):
    folder, said = partial
    assert gaps(folder) == {"not-in-copy": 3, "damaged-copy": 1, "oai-pmh": 1}
    assert all("another copy" in gap.remedy for gap in status(folder).gaps if gap.reason != "damaged-copy")
    lacking = {url.removeprefix(SITE) for url, reason in reasons(folder).items() if reason == "not-in-copy"}
    assert lacking == {"lost", "busy", "hidden?id=2", "oai?verb=ListRecords&metadataPrefix=oai_dc"}
    assert {"search", "other-site"} <= {doubt.kind for doubt in status(folder).doubts}
    assert "old.warc.gz is damaged" in said
    assert "also holds new.test (3 pages)" in said


def test_the_web_archive_keeps_the_dates_of_capture(partial):
    with zipfile.ZipFile(next(partial[0].rglob("*.wacz"))) as wacz, wacz.open("archive/crawl.warc.gz") as warc:
        heads = [record.rec_headers for record in ArchiveIterator(warc) if record.rec_type == "response"]
    dates = {head["WARC-Target-URI"]: head["WARC-Date"] for head in heads}
    assert (dates[SITE], dates[SITE + "plan.txt"]) == ("2009-03-01T10:00:00Z", "2009-03-03T10:00:00Z")


def test_a_later_command_stays_on_the_copy(tmp_path, serve):
    site, workspace = serve({"*": html("Live", "<p>This is the live site.</p>")}), tmp_path / "w"
    (folder := tmp_path / "pages").mkdir()
    (folder / "index.html").write_text(html("Home", f"<p>The parish papers.</p>{links('lost.html')}"))
    dewdrop("crawl", folder, "-w", workspace, "--site", site.url)
    assert gaps(workspace) == {"not-in-copy": 1}
    (folder / "lost.html").write_text(html("Found", "<p>The tithe map.</p>"))
    dewdrop("crawl", site.url, "-w", workspace, "--refresh")
    assert (gaps(workspace), len(records(workspace))) == ({}, 2)
    folder.rename(tmp_path / "elsewhere")
    assert "which is not there" in dewdrop("crawl", "-w", workspace, "--refresh", expect=2).stderr
    assert not site.hits
