import json
import shutil
import threading

import pytest

from dewdrop.options.targets import Target
from dewdrop.store.targets import AWAITS_EXPORT, Targets
from dewdrop.store.workspace import Workspace
from tests.sources.listings.catalogue import Catalogue
from tests.support.commands import dewdrop, reasons, records, start
from tests.support.programs import free_port, wait_until
from tests.support.site import Site, html, links

SETTINGS = ("--final-depth", 1, "--paging", "page=", "--box", "table:2", "--fulltext", "pdf", "--image", "covers/")


def harvest(folder, *args, **options):
    done = dewdrop("harvest", "-w", folder, "--delay", 0, "--json", *args, **options)
    return {target["name"]: target for target in json.loads(done.stdout)}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    site, folder = Site(Catalogue().pages), tmp_path_factory.mktemp("harvest")
    whose = ("--name", "papers", "--institution", "LIPI", "--content-type", "publication", "--every", "7d")
    targets = harvest(folder, site.url + "list.php", *SETTINGS, *whose)
    yield site, folder, list(site.targets), targets
    site.close()


@pytest.fixture
def again(first, tmp_path):
    """The site afresh, and a copy of its harvested workspace."""
    site, catalogue = first[0], Catalogue()
    site.pages, site.hits = catalogue.pages, []
    return site, catalogue, shutil.copytree(first[1], tmp_path / "copy")


def test_only_listings_and_final_pages_are_fetched(first):
    site, folder, asked, _ = first
    listings = ["/list.php", "/list.php?page=2", "/list.php?page=3"]
    assert sorted(asked) == sorted(["/robots.txt", *listings, *(f"/item.php?id={n}" for n in range(11))])
    assert reasons(folder)[site.url + "author.php?id=3"] == "not-chosen"


def test_only_the_box_becomes_the_record(first):
    site, folder, _, targets = first
    record = records(folder)[0]
    assert "rice0 survey0" in record.text
    assert "Home" not in record.text and "Copyright" not in record.text
    assert (record.images, record.full_texts) == ([site.url + "covers/0.jpg"], [site.url + "files/0.pdf"])
    assert (record.institution, record.content_type) == ("LIPI", "publication")
    assert (targets["papers"]["status"], targets["papers"]["records"]) == ("ok", 11)


def test_a_target_that_is_not_due_costs_no_request(again):
    site, _, folder = again
    assert harvest(folder, "--due") == {}
    assert site.hits == []


def test_harvesting_again_finds_what_is_new_changed_and_gone(again):
    _, catalogue, folder = again
    del catalogue.items[1]
    catalogue.items |= {2: "Wholly rewritten.", 11: "A late paper."}
    assert harvest(folder)["papers"]["status"] == "ok"
    texts = {int(record.url.partition("=")[2]): record.text for record in records(folder)}
    assert sorted(texts) == [0, *range(2, 12)]
    assert "Wholly rewritten." in texts[2]


@pytest.mark.parametrize(("table", "state"), [("<tr><td>", "missing or empty"), ("<tr><td>New menu", "the same")])
def test_a_redesign_breaks_the_target_and_keeps_its_records(again, table, state):
    _, catalogue, folder = again
    before = [(record.url, record.text) for record in records(folder)]
    catalogue.before_box = f"<table>{table}</table>"
    del catalogue.items[1]
    target = harvest(folder, "--refresh", expect=1)["papers"]
    assert target["status"] == "broken"
    assert f"table:2 is {state} on 10 of 10 final pages" in target["message"]
    assert [(record.url, record.text) for record in records(folder)] == before


def test_an_institutions_records_are_its_own_until_its_target_is_removed(again):
    site, _, folder = again
    rival = (site.url + "list.php", "--name", "rival", "--institution", "Other", "--box", "table:2")
    assert "another institution's" in harvest(folder, *rival, expect=1)["rival"]["message"]
    assert {record.institution for record in records(folder)} == {"LIPI"}
    with Workspace(folder) as workspace:
        Targets(workspace).remove("papers")
    assert records(folder) == []
    assert harvest(folder)["rival"]["records"] == 11
    assert [(record.number, record.institution) for record in records(folder)] == [(n, "Other") for n in range(1, 12)]


def test_a_file_of_targets_in_which_some_fail(serve, tmp_path):
    years = {f"/{year}/": html(year, links(*(f"/{year}/{n}.html" for n in range(3)))) for year in (1998, 1999)}
    deep = serve(
        {"/": html("Years", links(*years)), **years, "*": lambda hit: html("Paper", f"<main>{hit.path}</main>")}
    )
    endless = serve({"/item": html("One", "Alone"), "/": lambda hit: html("List", endless_listing(hit))})
    file = tmp_path / "targets.toml"
    file.write_text(
        f"""index_only = true
        [[target]]\nname = "down"\nurl = "http://127.0.0.1:{free_port()}/"
        [[target]]\nname = "deep"\nurl = "{deep.url}"\nfinal_depth = 2\nbox = "//main"
        [[target]]\nname = "endless"\nurl = "{endless.url}"\npaging = "p="\nitems = "/item"
        """
    )
    targets = harvest(tmp_path / "w", file)
    outcomes = {name: (target["status"], target["records"]) for name, target in targets.items()}
    assert outcomes == {"down": ("failed", 0), "deep": ("ok", 6), "endless": ("ok", 1)}
    soon = 20  # A listing is left after ten pages that add no entry, and a few requests come before those.
    assert len(endless.hits) < soon
    with Workspace(tmp_path / "w") as workspace:
        assert not any(fetch.body for fetch in workspace.pages.fetches())


def endless_listing(hit):
    return links("/item", f"/?p={int(hit.args.get('p', 1)) + 1}")


def test_a_killed_harvest_resumes(serve, tmp_path):
    catalogue, killed = Catalogue(), threading.Event()
    site = serve(catalogue.pages)
    site.pages["/item.php?id=7"] = lambda hit: killed.wait(60) and catalogue.item(hit)
    with start(
        "harvest", site.url + "list.php", "--name", "papers", "-w", tmp_path, "--delay", 0, *SETTINGS
    ) as process:
        wait_until(lambda: "/item.php?id=7" in site.targets)
        process.kill()
    killed.set()
    with Workspace(tmp_path) as workspace:
        other = (
            Targets(workspace).named("papers").target.model_copy(update={"name": "other", "url": site.url + "other"})
        )
        Targets(workspace).put(other)
    harvest(tmp_path, "--target", "papers")
    assert len(records(tmp_path)) == 11
    assert {target for target in site.targets if site.targets.count(target) > 1} == {"/robots.txt", "/item.php?id=7"}
    assert "/other" not in site.targets


def test_a_preview_stores_nothing(again, tmp_path):
    site, _, _ = again
    done = dewdrop(
        "harvest", site.url + "list.php", "--preview", "--json", "--delay", 0, "-w", tmp_path / "w", *SETTINGS
    )
    shown = json.loads(done.stdout)["records"]
    assert [record["url"] for record in shown] == [f"{site.url}item.php?id={n}" for n in range(5)]
    assert not (tmp_path / "w").exists()


def test_settings_are_suggested_through_two_levels_of_listings(serve):
    shelves = "".join(f'<li><a href="/list.php?shelf={n}">Shelf {n}</a>' for n in (1, 2))
    site = serve(Catalogue().pages | {"/": html("Shelves", f"<ul>{shelves}</ul>")})
    settings = json.loads(dewdrop("harvest", site.url, "--suggest", "--json", "--delay", 0).stdout)["settings"]
    expected = {"final_depth": 2, "paging": ["page="], "box": "table:2", "image": ["/covers/"], "fulltext": ["pdf"]}
    assert settings == {"url": site.url, **expected}


def test_a_target_removed_during_its_harvest_leaves_nothing_and_can_be_added_again(serve, tmp_path):
    catalogue, removed = Catalogue(), threading.Event()
    site = serve(catalogue.pages)
    site.pages["/item.php?id=3"] = lambda hit: removed.wait(60) and catalogue.item(hit)
    target = (site.url + "list.php", "--name", "papers", *SETTINGS)
    with start("harvest", *target, "-w", tmp_path, "--delay", 0) as process:
        wait_until(lambda: "/item.php?id=3" in site.targets)
        with Workspace(tmp_path) as workspace:
            Targets(workspace).remove("papers")
        removed.set()
        process.communicate()
    assert records(tmp_path) == []
    assert harvest(tmp_path, *target)["papers"]["records"] == 11


def test_overlapping_targets_of_one_institution_in_any_letter_case(again):
    site, _, folder = again
    second = (site.url + "list.php?page=3", "--name", "late", "--institution", "lipi", "--box", "table:2")
    assert harvest(folder, *second)["late"]["institution"] == "LIPI"
    assert harvest(folder, "--pause", "papers")["papers"]["next_due"] is None
    kept = harvest(folder, "--remove", "papers")["late"]["records"]
    assert kept == len(records(folder)) > 0


@pytest.mark.parametrize(
    ("changes", "kept", "has_copies"),
    [({"url": "http://elsewhere.test/"}, 0, False), ({"index_only": True}, 11, False), ({"box": "main"}, 11, True)],
)
def test_what_new_settings_do_to_records_and_copies(again, changes, kept, has_copies):
    with Workspace(again[2]) as workspace:
        targets, hashes = Targets(workspace), [fetch.body for fetch in workspace.pages.fetches() if fetch.body]
        targets.put(Target.of(targets.named("papers").target.settings() | changes))
        assert workspace.catalogue.count() == kept
        assert {bool(workspace.pages.body(one)) for one in hashes} == {has_copies}
        assert bool(workspace.state.get(*AWAITS_EXPORT)) != has_copies
