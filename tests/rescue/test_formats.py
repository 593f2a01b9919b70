import gzip
import hashlib
import json
import re
from pathlib import Path
from zipfile import ZipFile

import bagit
import pytest
from lxml import etree
from playwright.sync_api import expect
from rdflib import Graph, Namespace
from werkzeug.http import parse_range_header

from dewdrop.errors import DewdropError
from dewdrop.export.aggregators import readiness
from dewdrop.jobs.export import export
from dewdrop.model import Correction
from dewdrop.options.export import ExportOptions
from dewdrop.store.curation import Curation
from tests.rescue.conftest import NEW_HOME, folder_at, named_file
from tests.support.commands import dewdrop, gaps
from tests.support.gallery import RIGHTS, SIZE, picture, title_of
from tests.support.site import Reply, html
from tests.support.web import visitor

EDM = Namespace("http://www.europeana.eu/schemas/edm/")


def item(workspace, number):
    return next(record for record in workspace.catalogue.all() if record.url.endswith(f"/show/{number}"))


def in_ranges(data):
    def answer(hit):
        wanted = parse_range_header(hit.headers.get("range", "bytes=0-"))
        start, end = wanted.range_for_length(len(data)) or (0, len(data))
        return Reply(data[start:end], 206, "", {"Content-Range": f"bytes {start}-{end - 1}/{len(data)}"})

    return answer


def replay(serve, browser, wacz, url):
    """The frame in which ReplayWeb.page shows an address."""
    player = named_file("DEWDROP_REPLAY")
    embed = f'<script src="ui.js"></script><replay-web-page source="/a.wacz" url="{url}">'
    pages = {"/": f'<body style="height: 600px">{embed}', "/a.wacz": wacz}
    scripts = {"/ui.js": folder_at("/", player), "/replay/sw.js": folder_at("/replay/", player)}
    tab = browser.new_page()
    site = serve(pages | scripts | {"/blank": "<p>"})
    # The player opens its frame once its worker is registered, and stays empty if the worker is not yet active.
    tab.goto(site.url + "blank")
    tab.evaluate("""async () => {
      const registration = await navigator.serviceWorker.register("/replay/sw.js?serveIndex=1");
      while (registration.active?.state !== "activated") await new Promise(done => setTimeout(done, 20));
    }""")
    tab.goto(site.url)
    return tab.frame_locator("iframe").frame_locator("iframe")


def test_the_wacz_is_whole_and_replays_an_item_with_its_picture(rescued, serve, browser):
    (path,) = (rescued[1] / "discovery/wacz").iterdir()
    assert path.name == "valley-archive.wacz"
    with ZipFile(path) as archive:
        for resource in json.loads(archive.read("datapackage.json"))["resources"]:
            assert resource["hash"] == "sha256:" + hashlib.sha256(archive.read(resource["path"])).hexdigest()
        assert len(archive.read("pages/pages.jsonl").splitlines()) == 1 + SIZE + 2
    replayed = replay(serve, browser, in_ranges(path.read_bytes()), f"{rescued[0]}items/show/4")
    expect(replayed.locator("h1")).to_have_text(title_of(4), timeout=60_000)
    expect(replayed.locator("#files img")).to_have_js_property("naturalWidth", 1, timeout=60_000)


def test_the_wacz_replays_a_search_that_was_posted(serve, browser, tmp_path):
    def find(hit):
        numbers = range(1, 4) if hit.args.get("county") == "Kent" else range(4, 7)
        return html("Found", "".join(f'<li><a href="/item/{n}">{title_of(n)}</a>' for n in numbers))

    menu = '<select name="county"><option>Kent<option>Essex</select>'
    form = f'<form method="post" action="/find">Search the catalogue by county {menu}<button>Search</button></form>'
    items = {f"/item/{n}": html(title_of(n), f"<h1>{title_of(n)}</h1><p>Plate {n}.") for n in range(1, 7)}
    site = serve({"/": html("Home", form), "/find": find, **items})
    dewdrop("rescue", site.url, "-w", tmp_path, "--delay", 0, "--format", "wacz")
    site.close()
    (path,) = (tmp_path / "discovery/wacz").iterdir()
    replayed = replay(serve, browser, Reply(path.read_bytes(), content_type=""), site.url)
    replayed.locator("select").select_option("Essex", timeout=60_000)
    replayed.locator("button").click()
    expect(replayed.locator("li")).to_have_text([title_of(n) for n in range(4, 7)], timeout=60_000)


def test_the_bag_validates(rescued):
    bag = bagit.Bag(str(rescued[1] / "discovery/bagit"))
    assert bag.validate()
    assert hashlib.sha256(picture(9)).hexdigest() in [entry["sha256"] for entry in bag.payload_entries().values()]


def test_aggregators_are_sent_to_the_new_site_and_an_items_own_rights_win(copy):
    def edm(number):
        query = f"verb=GetRecord&metadataPrefix=edm&identifier=oai:127.0.0.1:{item(copy, number).number}"
        root = etree.fromstring(visitor(copy).get(f"/oai?{query}").data).find(".//{*}RDF")
        graph = Graph().parse(data=etree.tostring(root), format="xml")
        return [str(*graph.objects(None, EDM[name])) for name in ("isShownAt", "isShownBy", "rights", "type")]

    assert "no rights" in [refusal.fault for refusal, _, _ in readiness(copy).refusals]
    export(copy, ExportOptions(rights="CC BY-NC 4.0", publisher="The Valley Trust"))
    page, file, rights, kind = edm(7)
    assert (rights, kind) == ("http://creativecommons.org/licenses/by-nc/4.0/", "IMAGE")
    assert (copy.discovery / "site" / file.removeprefix(NEW_HOME)).read_bytes() == picture(7)
    assert (copy.discovery / "site" / page.removeprefix(NEW_HOME)).is_file()
    assert "creativecommons" not in edm(8)[2]
    listed = visitor(copy).get("/oai?verb=ListRecords&metadataPrefix=oai_qdc&set=kind:item").text
    assert (listed.count(RIGHTS), listed.count("CC BY-NC 4.0")) == (SIZE - 1, 1)


def test_a_withheld_item_and_its_files_leave_every_format_at_the_next_export(copy):
    Curation(copy).correct(item(copy, 3).number, Correction(withheld=True))
    export(copy, ExportOptions(format=["csv"]))
    secrets = [title_of(3).encode(), b"zeppelin", picture(3), picture(303)]
    for path in filter(Path.is_file, copy.discovery.rglob("*")):
        data = ZipFile(path).read("archive/crawl.warc.gz") if path.suffix == ".wacz" else path.read_bytes()
        data = gzip.decompress(data) if path.suffix in (".wacz", ".gz") else data
        assert [secret for secret in secrets if secret in data] == [], path
    assert picture(4) in gzip.decompress((copy.discovery / "warc/crawl.warc.gz").read_bytes())


def test_every_name_is_legal_on_windows_and_distinct_without_case(rescued):
    paths = [path.relative_to(rescued[1]) for path in rescued[1].rglob("*")]
    assert len({str(path).casefold() for path in paths}) == len(paths)
    assert [path for path in paths if re.search(r'[<>:"|?*\\]|[ .]$|^(?:con|prn|aux|nul)\b', path.name, re.I)] == []


def test_no_export_can_harm_a_saved_file_and_damage_stops_a_bag(copy):
    saved = next(copy.folder / file.path for file in item(copy, 3).files if file.role == "original")
    export(copy, ExportOptions())
    copies = [path for path in copy.discovery.rglob("*.png") if path.read_bytes() == picture(3)]
    assert {path.relative_to(copy.discovery).parts[0] for path in copies} == {"site", "bagit", "omeka", "dspace"}
    for path in copies:
        path.write_bytes(b"resized")
    untouched = (copy.discovery / "rdfa/1.html").stat().st_mtime_ns
    export(copy, ExportOptions())
    assert {path.read_bytes() for path in (saved, *copies)} == {picture(3)}
    assert (copy.discovery / "rdfa/1.html").stat().st_mtime_ns == untouched

    saved.write_bytes(b"rot")
    with pytest.raises(DewdropError, match="No bagit was written, but every other format was"):
        export(copy, ExportOptions(publisher="Another"))
    assert {path.read_bytes() for path in copies} == {picture(3)}
    assert "damaged-file" in gaps(copy.folder)
    assert bagit.Bag(str(copy.discovery / "bagit")).validate()
