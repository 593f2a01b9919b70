"""Items in series and folders, and items that manifests describe."""

import csv
import json

import pytest

from tests.support.commands import dewdrop, records
from tests.support.site import Reply, Site, html

MENU = '<p class="menu"><a href="/">Home</a> <a href="/series/1">Letters</a> <a href="/series/2">Deeds</a></p>'
SERIES = {1: "Letters", 2: "Deeds"}
FOLDERS = {1: (1, [3, 1, 2]), 2: (1, [4, 5, 6, 7]), 3: (2, [8, 9, 10])}
WORDS = "mill weir barge lock ford quay ferry wharf sluice dyke".split()  # noqa: SIM905


def iiif(kind, label, **more):
    data = {"@context": "http://iiif.io/api/presentation/2/context.json", "@type": f"sc:{kind}", "label": label}
    return Reply(json.dumps(data | more), content_type="application/json")


def manifest(label, *pictures, **more):
    canvases = [{"label": name, "images": [{"resource": {"@id": f"/full/{name}.jpg"}}]} for name in pictures]
    return iiif("Manifest", label, sequences=[{"canvases": canvases}], **more)


def page(title, trail, body):
    crumbs = "".join(f'<li><a href="{url}">{text}</a>' for url, text in [("/", "Start"), *trail])
    return html(title, f'{MENU}<ol class="where">{crumbs}<li>{title}</ol><h1>{title}</h1>{body}')


def listed(pairs):
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a>' for url, text in pairs) + "</ul>"


def archive():
    about = '<p>The papers of the river trust.<p><a href="/maps.html">Maps</a> <a href="/iiif/top">IIIF</a>'
    pages = {"/": html("Archive", MENU + about), "/maps.html": html("Maps", "<p>The trust drew many maps.")}
    for series, name in SERIES.items():
        held = [(f"/folder/{one}", f"Folder {one}") for one in FOLDERS if FOLDERS[one][0] == series]
        pages[f"/series/{series}"] = page(name, [], listed(held))
    for folder, (series, numbers) in FOLDERS.items():
        above = [(f"/series/{series}", SERIES[series])]
        held = [(f"/item/{number}", f"The {WORDS[number - 1]}") for number in numbers]
        more = f'<a href="/folder/{folder}?page=2">Next</a>' if held[3:] else ""
        pages[f"/folder/{folder}"] = page(f"Folder {folder}", above, listed(held[:3]) + more)
        pages[f"/folder/{folder}?page=2"] = page(f"Folder {folder}", above, listed(held[3:]))
        for number, (url, title) in zip(numbers, held, strict=True):
            fields = f"<dl><dt>Date<dd>18{number:02}<dt>Reference<dd>RT/{number}<dt>Notes<dd>Of {title}.</dl>"
            scans = '<a href="/iiif/scans">Scans</a>' if number == 1 else ""
            pages[url] = page(title, [*above, (f"/folder/{folder}", f"Folder {folder}")], fields + scans)
    sheets = {f"/iiif/sheet{n}": manifest(f"Sheet {n}", f"s{n}", related="/maps.html") for n in (2, 1, 3)}
    return {
        **pages,
        **sheets,
        "/iiif/scans": manifest("Scans", "recto", "verso", metadata=[{"label": "Creator", "value": "Ann Hall"}]),
        "/iiif/top": iiif("Collection", "Maps", collections=[{"@id": "/iiif/atlas"}]),
        "/iiif/atlas": iiif("Collection", "Atlas", manifests=[{"@id": url} for url in sheets]),
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site, folder = Site(archive()), tmp_path_factory.mktemp("parts")
    dewdrop("run", site.url, "-w", folder, "--delay", 0, "--format", "csv")
    site.close()
    return {record.title: record for record in records(folder) if record.kind == "item"}, folder


def place_of(record):
    return [(container.title, container.position) for container in record.within]


def test_an_item_keeps_its_place_in_its_folder_and_series(run):
    items, folder = run
    assert place_of(items["The mill"]) == [("Letters", 1), ("Folder 1", 2)]
    assert place_of(items["The ferry"]) == [("Letters", 2), ("Folder 2", 4)]
    assert place_of(items["The dyke"]) == [("Deeds", 1), ("Folder 3", 3)]
    with (folder / "discovery/csv/records.csv").open(encoding="utf-8-sig") as file:
        [row] = [row for row in csv.DictReader(file) if row["title"] == "The ferry"]
    assert (row["held_within"], row["order_within"]) == ("Letters > Folder 2", "2 > 4")


def test_a_manifest_that_one_page_links_to_fills_that_item(run):
    items, _ = run
    assert "Scans" not in items
    assert items["The mill"].values("creator") == ["Ann Hall"]
    assert [file.label for file in items["The mill"].files if file.role == "original"] == ["recto", "verso"]


def test_manifests_that_name_one_page_are_as_many_items_in_their_collections_order(run):
    assert [place_of(run[0][f"Sheet {n}"]) for n in (2, 1, 3)] == [[("Maps", 1), ("Atlas", n)] for n in (1, 2, 3)]
