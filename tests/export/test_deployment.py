import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from lxml import etree

from dewdrop.export import sitemaps
from dewdrop.export.redirects import Redirects
from dewdrop.model import now
from tests.export.collection import analyse, exported, schema
from tests.export.servers import KINDS, deploy, serving
from tests.support.programs import free_port
from tests.support.stored import SITE, store, text_document

TARGETS = {
    "plain": "pages/a.html",
    "query": "r.php?a=1&b=2",
    "bare-query": "show.cgi?MS12/3",
    "escapes": "MS%2012%2F%3F%25.pdf?q=caf%C3%A9%20%26+%0A%251",
    "dollars": "a$1$uri/b?$0=$host&x=%241",
    "punctuation": "a;b,c'd(e)*!@~?x=?y;z",
    "brackets": "find%5B1%5D?f%5Bmaker%5D%5B%5D=a%7Cb&q=%7Bx%7D",
    "東京の手紙": "tokyo",
    "письмо-à-हिन्दी": "letter",
    "long": "long?" + "x=%20&" * 300 + "end",
    'odd";{$x}\\.': "odd",
}


@pytest.fixture
def public():
    """Web servers drop their privileges, and then cannot read pytest's folders."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.mark.parametrize("directory", ["", "old%20site/%C3%A9$/"])
@pytest.mark.parametrize("kind", KINDS)
def test_friendly_urls_redirect_and_the_site_is_untouched(workspace, public, kind, directory):
    port = free_port()
    base = f"http://127.0.0.1:{port}/{directory}"
    for slug, url in [*((slug, base + path) for slug, path in TARGETS.items()), ("away", "https://other.test/x?y")]:
        analyse(workspace, store(workspace, url, document := text_document(slug, "Words")), document, slug)
    site = public / "root" / ("old site/é$" if directory else "")
    own = ["index.html", "pages/a.html", "discover/index.html", "discover/1/é.html", "discover/5000/x.html"]
    for name in own:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(name)
    # The server's own rules, which catch whatever ends in "script" or "plain", are in the top folder.
    rules = "RewriteEngine On\nRewriteRule (script|1/plain)$ front.html [L]\n"
    (public / "root/.htaccess").write_text(rules)
    (public / "root/front.html").write_text("front")
    records = deploy(exported(workspace, "rdfa", base_url=base) / "rdfa", site)
    with serving(kind, public / "server", public / "root", records, port) as get:
        for record in workspace.catalogue.published():
            for extra in ("", "?utm_source=mail", "?f[]=a|{b}"):
                status, headers, _ = get(urlsplit(record.friendly_url).path + extra)
                assert (status, headers["Location"]) == (301, record.url)
        for name in own:
            assert get(f"/{directory}{quote(name)}?x=1")[::2] == (200, name.encode())
        for unknown in ("missing", "discover/1/other", "discover/99/plain", "discover/99999/x", "discover/1/a%20b%3F"):
            assert get(f"/{directory}{unknown}")[0] == 404
        if kind != "nginx":
            assert get(f"/{directory}discover/2/script")[2] == get(f"/{directory}script")[2] == b"front"
        listed = {loc.text for loc in etree.fromstring(get(f"/{directory}sitemap.xml")[2]).iter("{*}loc")}
        for address in listed - {record.url for record in workspace.catalogue.published()}:
            status, headers, _ = get(urlsplit(address).path)
            assert (status, headers.get_content_charset("utf-8")) == (200, "utf-8")
        if kind == "htaccess":
            assert get(f"/{directory}")[1].get_content_charset() == "iso-8859-1"
    assert not any(word in (public / "server/error.log").read_text() for word in ("warn", "alert", "emerg"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_hundred_thousand_redirects(public, kind):
    (folder := public / "rdfa").mkdir()
    with ExitStack() as open_files:
        redirects = Redirects(folder, SITE, open_files)
        for number in range(1, 100_001):
            redirects.add(number, f"{SITE}discover/{number}/{'mill-' * (number % 20)}x", f"{SITE}r?id={number}")
        redirects.finish()
    most_lines = 100 + 10  # A hundred rules, and the lines around them.
    assert max(path.read_text().count("\n") for path in folder.rglob(".htaccess")) < most_lines
    records = deploy(folder, public / "root")
    with serving(kind, public / "server", public / "root", records, free_port()) as get:
        for number in (1, 99, 100, 999, 1000, 1001, 10_000, 54_321, 100_000):
            assert get(f"/discover/{number}/{'mill-' * (number % 20)}x")[1]["Location"] == f"{SITE}r?id={number}"
    assert "warn" not in (public / "server/error.log").read_text()


@pytest.mark.parametrize(("count", "padding", "parts"), [(50_000, 0, 0), (50_001, 0, 2), (6000, 1900, 2)])
def test_sitemaps_split_at_either_limit(tmp_path, count, padding, parts):
    sitemap, moment = sitemaps.Sitemap(tmp_path, "sitemap", SITE), now()
    for number in range(count):
        sitemap.add(f"{SITE}{number}?{'&' * padding}", moment)
    sitemap.finish()
    top = etree.parse(tmp_path / "sitemap.xml")
    files = [tmp_path / "sitemap.xml"]
    if parts:
        schema("siteindex.xsd").assertValid(top)
        files = [tmp_path / loc.text.removeprefix(SITE) for loc in top.iter("{*}loc")]
    sizes = [len(etree.parse(file).getroot()) for file in files]
    assert (len(files), sum(sizes)) == (parts or 1, count)
    protocol_urls, protocol_bytes = 50_000, 50_000_000
    assert max(sizes) <= protocol_urls and max(file.stat().st_size for file in files) <= protocol_bytes


@pytest.mark.parametrize("kind", KINDS)
def test_every_old_address_leads_to_its_page_in_the_static_site(workspace, public, kind):
    paths = [
        *(path for name, path in TARGETS.items() if name != "long" or kind != "nginx"),
        "Pages/A.html",
        "r.php?a=1",
        "who?is=O'Hara%5C%5E",
    ]
    # Apache refuses an escaped slash before it reads any .htaccess file.
    paths = [path for path in paths if kind != "htaccess" or "%2F" not in path.partition("?")[0]]
    numbers = {path: store(workspace, SITE + path, text_document(path, "Words")) for path in paths}
    site = shutil.copytree(exported(workspace, "site", base_url="https://new.test/a%20b/") / "site", public / "site")
    (root := public / "root").mkdir()
    for sent in ("find[1]?f[maker][]=a|b&q={x}", "find%5B1%5D?f[maker][]=a%7Cb&q={x}"):
        numbers[sent] = numbers[TARGETS["brackets"]]
    numbers["who?is=O%27Hara\\^"] = numbers[paths[-1]]
    with serving(kind, public / "work", root, site, free_port()) as get:
        for path, number in numbers.items():
            status, headers, _ = get(f"/{path}")
            assert (path, status, headers["Location"]) == (path, 301, f"https://new.test/a%20b/record/{number}.html")
        assert get("/r.php?a=2")[0] == 404
