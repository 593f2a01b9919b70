"""What a copy answers, without a crawl."""

import gzip
import io
import random
import tracemalloc
import zipfile

import brotli
import pytest

from dewdrop.copies import packing
from dewdrop.copies.copy import SiteCopy
from dewdrop.copies.indexing import open_index
from dewdrop.copies.start import find_start
from dewdrop.copies.wget import targets_of
from dewdrop.errors import UsageError
from dewdrop.model import no_progress
from dewdrop.options.spider import SiteOptions
from tests.copies.archives import SITE, packed, post, response
from tests.support.site import links


@pytest.fixture
def copy_of(tmp_path):
    def make(files, site=""):
        root = tmp_path / "given"
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return SiteCopy(open_index({root: site}, tmp_path / "index", no_progress), [root])

    return make


def body(copy, url, *request):
    captures = copy.captures(url if "://" in url else SITE + url, *request)
    return b"".join(copy.read(captures[0])[1]).decode() if captures else None


def zipped(data, compression):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        archive.writestr("datapackage.json", "{}")
        archive.writestr("archive/data.warc.gz", data)
    return buffer.getvalue()


GZIPPED = gzip.compress(b"packed")
RECORDS = [
    response("twice", "old"),
    response("twice", "new", day=2),
    response("twice", "cut", day=3, Truncated="time"),
    response("twice", "busy", 503, day=4),
    response("twice", "gone", 404, day=5),
    response(
        "chunks",
        b"%x\r\n%b\r\n0\r\n\r\n" % (len(GZIPPED), GZIPPED),
        http="Transfer-Encoding: Chunked\r\nContent-Encoding: gzip\r\n",
    ),
    response("brotli", brotli.compress(b"packed"), http="Content-Encoding: br\r\n"),
    response("unpacked", "as it is", http="Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"),
    response("again", "", kind="revisit", day=9, Payload_Digest="sha1:A"),
    response("first", "shared", Payload_Digest="sha1:A"),
    response("orphan", "", kind="revisit", Payload_Digest="sha1:B"),
    response("find", "mills", Record_ID="<1>"),
    post("find", "q=mill&in=all", Record_ID="<2>", Concurrent_To="<1>"),
    post("find", "q=farm", Record_ID="<3>"),
    response("find", "farms", Record_ID="<4>"),
    response("secure", "", 301, "Location: https://www.old.test/secure\r\n"),
    response("film", "abc", 206, "Content-Range: bytes 0-2/3\r\n"),
    response("clip", "abc", 206, "Content-Range: bytes 0-2/9\r\n"),
]


@pytest.mark.parametrize(
    "files",
    [
        {"a.warc": b"".join(RECORDS)},
        {"a.warc.gz": packed(RECORDS[:9]), "more/b.WARC.GZ": packed(RECORDS[9:])},
        {"a.warc.gz": gzip.compress(b"".join(RECORDS))},
        {"a.wacz": zipped(packed(RECORDS), zipfile.ZIP_STORED)},
        {"a.wacz": zipped(packed(RECORDS), zipfile.ZIP_DEFLATED)},
    ],
    ids=["plain", "several", "packed whole", "wacz", "deflated wacz"],
)
def test_every_packing_gives_the_best_capture(copy_of, files):
    copy = copy_of(files)
    expected = {"twice": "new", "chunks": "packed", "brotli": "packed", "unpacked": "as it is", "again": "shared"}
    expected |= {"film": "abc", "clip": None, "orphan": None, "secure": None, "find": None}
    assert {url: body(copy, url) for url in expected} == expected
    assert [body(copy, "find", "POST", sent) for sent in (b"in=all&q=mill", b"q=farm", b"q=x")] == [
        "mills",
        "farms",
        None,
    ]
    assert copy.captures(SITE + "again")[0].captured == "2009-03-09T10:00:00+00:00"
    assert not copy.index.damaged


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_damage_loses_only_the_records_that_it_touches(copy_of, pack):
    records = [pack(response(str(n), random.Random(n).randbytes(300).hex())) for n in range(5)]
    copy = copy_of({"a.warc": records[0] + records[1][:-90] + records[2] + b"junk" + records[3] + records[4][:-90]})
    assert [n for n in range(5) if any(x.is_whole for x in copy.captures(f"{SITE}{n}"))] == [0, 2, 3]
    assert len(copy.index.damaged) == 1


def test_a_wacz_that_was_cut_gives_its_first_records(copy_of):
    copy = copy_of({"a.wacz": zipped(packed(RECORDS), zipfile.ZIP_STORED)[:-400]})
    assert body(copy, "twice") == "new"
    assert copy.index.damaged


def test_no_damage_is_a_crash(copy_of):
    chance = random.Random(1)
    for data in [b"".join(RECORDS), packed(RECORDS), zipped(packed(RECORDS), zipfile.ZIP_DEFLATED)] * 5:
        spoilt = bytearray(data)
        for _ in range(12):
            spoilt[chance.randrange(len(data))] = chance.randrange(256)
        assert copy_of({"a.warc": spoilt}).index.signature


def test_a_zip_bomb_is_refused(copy_of, monkeypatch):
    monkeypatch.setattr(packing, "FREE_BYTES", 100_000)
    inner = response("a", gzip.compress(bytes(10**6)), http="Content-Encoding: gzip\r\n")
    with pytest.raises(packing.ZipBomb):
        body(copy_of({"a.warc": inner}), "a")
    for bomb in (packed([response("a", bytes(10**6))]), zipped(bytes(10**6), zipfile.ZIP_DEFLATED)):
        with pytest.raises(UsageError, match="zip bomb"):
            copy_of({"a.warc": bomb})


def test_a_large_body_is_never_in_memory(copy_of, tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given/a.warc.gz").write_bytes(gzip.compress(response("film", bytes(20_000_000)), 1))
    tracemalloc.start()
    copy = copy_of({})
    size = sum(map(len, copy.read(copy.captures(SITE + "film")[0])[1]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 20_000_000
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("a/item.php?id=1&x=a%2Fb", "a/item.php?id=1&x=a/b"),
        ("item.php@id=2.html", "item.php?id=2"),
        ("view.asp@12.html", "view.asp?12"),
        ("about.php.html", "about.php"),
        ("a/index.html?page=2.html", "a/?page=2"),
        ("site.css@v=1.css", "site.css?v=1"),
        ("logo@2x.png", "logo@2x.png"),
        ("café au lait.html", "caf%C3%A9%20au%20lait.html"),
    ],
)
def test_wgets_names(name, target):
    assert targets_of(name)[0] == target


def test_httrack_pages_come_back_as_they_were_sent(copy_of):
    note = "\n<!-- Mirrored from old.test/a/{} by HTTrack Website Copier/3.x, Tue, 30 Aug 2016 15:40:48 GMT -->\n"
    added = '<!-- Added by HTTrack --><meta content="text/html;charset=utf-8" /><!-- /Added by HTTrack -->\n'
    home = '<a href="{}#top">A</a><a href="{}">B</a><img src="i.gif"></html>'
    copy = copy_of(
        {
            "index.html": "<html><!-- Mirror and index made by HTTrack -->",
            "old.test/a/index.html": "<html>"
            + note.format("")
            + added
            + home.format("item0b30.html?id=2", "get58da.pdf?f=1"),
            "old.test/a/item0b30.html": "<html>" + note.format("item.php?id=2") + "Two",
            "old.test/a/get58da.pdf": "%PDF-1.4",
            "old.test/a/gone.html": "<html>Not here",
            "hts-cache/new.txt": f"1\t2\t3\t200\t4\t\t5\t{SITE}a/get.php?f=1\tC:/Web/old.test/a/get58da.pdf\t6\n"
            f"1\t2\t3\t404\t4\ttext/html\t5\t{SITE}a/gone.html\t\t6\n",
        }
    )
    assert find_start(copy, "old.test")[0] == SITE + "a/"
    assert body(copy, "a/") == "<html>" + home.format("/a/item.php?id=2", "/a/get.php?f=1")
    assert [body(copy, f"a/{url}") for url in ("item.php?id=2", "get.php?f=1", "?page=2")] == [
        "<html>Two",
        "%PDF-1.4",
        None,
    ]
    assert copy.captures(SITE + "a/gone.html")[0].status == 404
    assert copy.captures(SITE + "a/")[0].captured == "2016-08-30T15:40:48+00:00"


@pytest.mark.parametrize(
    ("page", "site", "start"),
    [
        ("", "", "http://given.invalid/"),
        ("", "https://old.test/a/", "https://old.test/a/"),
        ('<link rel="canonical" href="https://old.test/a/b/c.html">', "", "https://old.test/a/"),
        (links(*(f"https://old.test/{x}" for x in ("index.html", "b/", "b/c.html"))), "", "https://old.test/"),
        ('<a href="/shelf/b/c.html">', "", "http://given.invalid/shelf/"),
    ],
)
def test_a_plain_folder_has_the_address_that_is_known(copy_of, page, site, start):
    copy = copy_of(
        {f"docs/{name}": f"<html>{page}" for name in ("index.html", "b/c.html", "b/index.html")} | {"README": "Hi"},
        site,
    )
    assert find_start(copy, next(iter(copy.index.sites())))[0] == start
    assert body(copy, start + "B/C.HTML?x=1") == f"<html>{page}"
    assert copy.captures(start + "b")[0].headers["location"] == start + "b/"


def test_nothing_outside_the_folder_is_read(copy_of, tmp_path):
    (tmp_path / "secret.html").write_text("<html>secret")
    (root := tmp_path / "given").mkdir()
    (root / "link.html").symlink_to(tmp_path / "secret.html")
    (root / "up").symlink_to(tmp_path)
    copy = copy_of({"index.html": "<html>Home", "db.php": "<?php $password = 1;", ".git/a.html": "<html>"}, SITE)
    asked = ("link.html", "up/secret.html", "../secret.html", "%2e%2e/secret.html", "db.php", ".git/a.html")
    assert [body(copy, url) for url in asked] == [None] * len(asked)
    (root / "index.html").unlink()
    (root / "index.html").symlink_to(tmp_path / "secret.html")
    with pytest.raises(FileNotFoundError):
        body(copy, "")


def test_a_source_is_a_path_or_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.test").mkdir()
    assert SiteOptions(url='"old.test"').copy_path == tmp_path / "old.test"
    assert not SiteOptions(url="http://old.test").copy_path
    assert not SiteOptions(url="old.test", workspace="old.test").copy_path
    with pytest.raises(UsageError, match="There is no file or folder"):
        SiteOptions.parse({"url": "typo.warc.gz"})
