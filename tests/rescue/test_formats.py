import gzip
import hashlib
import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import bagit
import pytest
from lxml import etree
from playwright.sync_api import expect
from rdflib import Graph, Namespace
from sqlalchemy import update
from werkzeug.http import parse_range_header

from dewdrop.export.aggregators import readiness
from dewdrop.jobs.export import LAST_EXPORT, export
from dewdrop.model import Correction
from dewdrop.options.export import ExportOptions
from dewdrop.store.curation import Curation
from dewdrop.store.schema import records
from tests.rescue.conftest import FORMATS, NEW_HOME, folder_at, named_file
from tests.support.gallery import RIGHTS, SIZE, picture, title_of
from tests.support.site import Reply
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


@pytest.mark.parametrize("sends_ranges", [False, True])
def test_the_wacz_is_whole_and_replays_an_item_with_its_picture(rescued, serve, browser, sends_ranges):
    (path,) = (rescued[1] / "discovery/wacz").iterdir()
    assert path.name == "valley-archive.wacz"
    with ZipFile(path) as archive:
        for resource in json.loads(archive.read("datapackage.json"))["resources"]:
            assert resource["hash"] == "sha256:" + hashlib.sha256(archive.read(resource["path"])).hexdigest()
        assert len(archive.read("pages/pages.jsonl").splitlines()) == 1 + SIZE + 2
    player = named_file("DEWDROP_REPLAY")
    embed = f'<script src="ui.js"></script><replay-web-page source="/a.wacz" url="{rescued[0]}items/show/4">'
    wacz = in_ranges(path.read_bytes()) if sends_ranges else Reply(path.read_bytes(), content_type="")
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
    replayed = tab.frame_locator("iframe").frame_locator("iframe")
    expect(replayed.locator("h1")).to_have_text(title_of(4), timeout=60_000)
    expect(replayed.locator("#files img")).to_have_js_property("naturalWidth", 1, timeout=60_000)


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


def test_an_export_that_reuses_pages_equals_a_fresh_one(copy):
    def written():
        export(copy, ExportOptions(format=["rdfa"]))
        return {path: path.read_bytes() for name in ("rdfa", "raw") for path in (copy.discovery / name).glob("*.*ml")}

    for name in set(FORMATS.split(",")) - {"rdfa"}:
        shutil.rmtree(copy.discovery / name)
    copy.db.write(update(records).values(changed=datetime(2020, 1, 1, tzinfo=UTC)))
    copy.state.put(*LAST_EXPORT, None)
    written()
    Curation(copy).correct(item(copy, 3).number, Correction(title="A new title"))
    reused = written()
    copy.state.put(*LAST_EXPORT, None)
    assert written() == reused
