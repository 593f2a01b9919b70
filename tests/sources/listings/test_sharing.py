"""Several institutions in one harvest: what one does, or suffers, leaves the others as they were."""

import gzip
import json
import os
import threading
from datetime import timedelta

from dewdrop.jobs.processes import JobSlot
from dewdrop.model import now
from dewdrop.options.targets import Target
from dewdrop.sources.listings.schedule import Schedule
from dewdrop.sources.listings.sharing import in_fair_order
from dewdrop.store.crawls import Crawl
from dewdrop.store.pages import Fetch
from dewdrop.store.steps import unfinished_step
from dewdrop.store.targets import Targets
from tests.sources.listings.catalogue import WORDS, Catalogue
from tests.support.commands import CHECKOUT, dewdrop, records
from tests.support.site import Reply, html, links, redirect
from tests.support.stored import store, text_document

# The resolver is a stand-in that knows one name, this test's own server, so no question leaves the machine.
# One loopback address plays a public site, and one institution's records cannot be stored.
STAND_INS = """
import socket
real = socket.getaddrinfo
def address(name):
    if name not in ("127.0.0.1", "127.0.0.2", "library.invalid"):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return "127.0.0.1" if name == "library.invalid" else name
socket.gethostbyname = address
socket.getaddrinfo = lambda name, *args, **more: real(address(name), *args, **more)

from dewdrop import urls
urls.is_private = lambda address: address != "127.0.0.2"

from dewdrop.store.records import Records
put = Records.put
Records.put = lambda self, item, *more: 1 / 0 if item.institution == "unstorable" else put(self, item, *more)
"""


def add(workspace, name, url, public_only=False, **settings):
    target = Target.of({"name": name, "institution": name, "url": url, "box": "table:2", **settings})
    Targets(workspace).put(target, public_only)


def harvest(workspace, *args, **options):
    done = dewdrop("harvest", "-w", workspace.folder, "--delay", 0, "--json", *args, **options)
    return {target["name"]: target for target in json.loads(done.stdout)}


def outcomes(targets):
    return {name: (target["status"], target["records"]) for name, target in targets.items()}


def test_each_targets_trouble_is_its_own(serve, workspace, tmp_path):
    sound, hidden, faulty = (serve(Catalogue(2).pages) for _ in range(3))
    add(workspace, "sound", sound.url + "list.php")
    add(workspace, "unknown", "http://archive.invalid/")
    add(workspace, "private", hidden.url.replace("127.0.0.1", "library.invalid") + "list.php", public_only=True)
    add(workspace, "unstorable", faulty.url + "list.php")
    public = serve({"/robots.txt": redirect(hidden.url)}, host="127.0.0.2")
    add(workspace, "redirected", public.url, public_only=True)
    (tmp_path / "sitecustomize.py").write_text(STAND_INS)
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    targets = harvest(workspace, env=env | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(CHECKOUT)])})
    assert outcomes(targets) == {"sound": ("ok", 2)} | dict.fromkeys(
        ("unknown", "private", "unstorable", "redirected"), ("failed", 0)
    )
    assert "no such host was found" in targets["unknown"]["message"]
    assert "could not be stored" in targets["unstorable"]["message"]
    assert "private network" in targets["private"]["message"]
    assert public.hits and not hidden.hits


def test_a_paused_target_stops_alone_and_loses_nothing(serve, workspace):
    catalogue = Catalogue()
    paused, other = serve(catalogue.pages), serve(Catalogue().pages)
    paused.pages["/item.php?id=2"] = lambda hit: Targets(workspace).pause("paused") or catalogue.item(hit)
    add(workspace, "paused", paused.url + "list.php")
    add(workspace, "other", other.url + "list.php")
    assert outcomes(harvest(workspace)) == {"paused": ("unfinished", 3), "other": ("ok", 11)}
    assert not workspace.crawls.get("harvest:paused").message
    assert outcomes(harvest(workspace, "--target", "paused"))["paused"] == ("ok", 11)
    assert paused.targets.count("/item.php?id=2") == 1


def test_a_page_fetched_for_two_institutions_at_once_stays_with_the_first(serve, workspace):
    both_asked = threading.Barrier(2)

    def page(hit):
        both_asked.wait(60)
        return html("Shared", "<h1>First</h1><p>Second</p>")

    site = serve({"/": html("List", links("/item")), "/item": page})
    add(workspace, "h1", site.url, box="h1", items="/item")
    add(workspace, "p", site.url, box="p", items="/item")
    targets = harvest(workspace, "--crawlers", 2)
    [record] = records(workspace.folder)
    assert record.text == {"h1": "First", "p": "Second"}[record.institution]
    assert outcomes(targets) == {"h1": ("failed", 0), "p": ("failed", 0), record.institution: ("ok", 1)}


def test_an_endless_target_gives_way_when_its_turn_is_over(serve, workspace):
    def listing(hit):
        number = int(hit.args.get("p", 1))
        return html("List", links(f"/item/{number}", f"/?p={number + 1}"))

    endless = serve({"/": listing, "*": lambda hit: html("Paper", hit.path)})
    add(workspace, "endless", endless.url, box="", items="/item/", paging="p=")
    latecomer = serve({"/": html("Only", "One page")})

    def robots(hit):
        add(workspace, "latecomer", latecomer.url)
        return Reply(status=404)

    endless.pages["/robots.txt"] = robots
    store(workspace, "http://archive.test/", text_document("Earlier", "A record"))
    statuses = {name: target["status"] for name, target in harvest(workspace, "--due", "--turn", 1).items()}
    assert statuses == {"endless": "unfinished", "latecomer": "new"}
    assert len(Targets(workspace).due()) == 2


def test_institutions_take_turns_and_what_has_had_one_goes_last(workspace):
    for name in ("a1", "a2", "a3", "b1", "b2", "c1"):
        add(workspace, name, f"http://{name}.test/", institution=name[0])
    crawls = [Crawl(name="harvest:a1", spider="harvest", url="", ended=now() - timedelta(minutes=1))]
    order = [stored.target.name for stored in in_fair_order(Targets(workspace).all(), crawls)]
    assert order == ["b1", "c1", "a2", "b2", "a3", "a1"]


def test_only_copies_that_no_other_crawl_holds_are_dropped(any_workspace):
    store(any_workspace, "http://archive.test/a", text_document("A", "Mills"), body=b"shared")
    shared, own = map(any_workspace.pages.keep_body, (b"shared", b"own"))
    for body in (shared, own):
        any_workspace.pages.log(Fetch(crawl="harvest:a", generation=1, key=body, url="", body=body))
    any_workspace.pages.drop_copies("harvest:a")
    assert any_workspace.pages.stamp() == [2, 0]
    assert (any_workspace.pages.body(shared), any_workspace.pages.body(own)) == (b"shared", None)


def article(hit):
    word = WORDS[int(hit.args["id"])]
    before = "".join(f'<p>Notice {n}, <a href="/notice/{word}{n}">in full</a>' for n in range(30))
    box = (
        f'<article><h1>On {word}</h1><p>A survey of {word} by <a href="/who/{word}">its author</a>.</article>'
        f'<article><p>The <a href="/files/{word}.pdf">whole report on {word}</a>.</article>'
    )
    return html(f"On {word}", f'{before}{box}<p><img src="/adverts/{word}.jpg"><a href="/other/{word}.pdf">Other</a>')


def test_a_boxed_harvest_is_published_and_a_removed_target_leaves_the_files(serve, workspace, monkeypatch):
    north, south = serve(Catalogue(3).pages | {"/item.php": article}), serve(Catalogue(2).pages)
    add(workspace, "north", north.url + "list.php", box="article")
    add(workspace, "south", south.url + "list.php")
    (workspace.folder / "formats.toml").write_text('format = ["csv", "warc"]')
    harvest(workspace, "--publish", "--profile", workspace.folder / "formats.toml")
    boxed = [record for record in records(workspace.folder) if record.institution == "north"]
    assert [record.title for record in boxed] == ["On rice", "On coral", "On volcano"]
    assert (boxed[0].images, boxed[0].full_texts) == ([], [north.url + "files/rice.pdf"])
    assert (exported_sites(workspace, north, south), unfinished_step(workspace.state)) == ([True] * 4, "")

    monkeypatch.setattr(JobSlot, "start", lambda slot, purpose, arguments: dewdrop(*arguments))
    Targets(workspace).remove("north")
    Schedule(workspace, JobSlot(workspace.folder, "job")).tick()
    assert exported_sites(workspace, north, south) == [False, False, True, True]
    add(workspace, "south", south.url + "list.php", index_only=True)
    Schedule(workspace, JobSlot(workspace.folder, "job")).tick()
    assert exported_sites(workspace, south) == [True, False]


def exported_sites(workspace, *sites):
    table = (workspace.discovery / "csv" / "records.csv").read_bytes()
    archive = gzip.decompress((workspace.discovery / "warc" / "crawl.warc.gz").read_bytes())
    return [f"{site.url}item.php".encode() in file for site in sites for file in (table, archive)]


def test_a_failed_export_is_named_with_the_targets(workspace):
    add(workspace, "north", "http://north.test/")
    store(workspace, "http://archive.test/", text_document("Earlier", "A record"))
    workspace.discovery.write_text("A file, where the folder should be")
    dewdrop("export", "-w", workspace.folder, expect=1)
    assert "The last export did not finish" in dewdrop("harvest", "-w", workspace.folder, "--list").stderr
