"""The packages, read by the rules of the programs that import them."""

import csv
import json
import re

import pytest
from lxml import etree, html

from dewdrop.export.dspace import _dublin_core
from dewdrop.export.omeka import _php_line
from dewdrop.model import StatedField
from tests.support.commands import dewdrop
from tests.support.gallery import MAKERS, element, page, picture, title_of
from tests.support.site import Reply, Site

HOME = "https://new.test/"
AWKWARD = ["-1.471", "+44 20 7946", "@valley", "=SUM(A1)", "this | that", "x^^y^", "R&D <b> &copy", 'C:\\"old"\\']
TRANSCRIPT = "Dear Ada, the water came over the weir on Tuesday, and we have carried all the flour to the loft."
CAPTIONS = b"WEBVTT\n\n00:00.000 --> 00:02.000\nBonjour\n"
ESSAY = """<p>The valley had three mills, of which <a href="/items/show/1">one</a> still stands beside the old road.</p>
    <h3>What they ground</h3><table><tr><th>Mill<th>Sacks<tr><td>Upper | Old<td>410<tr><td>Lower<td>275</table>
    <figure><img src="/weir.png" alt="A weir"><figcaption>The weir in 1902</figcaption></figure>
    <p>All three had closed by the time that the railway came, and their wheels were sold for the iron.</p>"""
ELEMENTS = """Title Creator Subject Description Publisher Contributor Date Type Format Identifier Source Language
    Relation Coverage Rights"""


def item(number):
    subjects = [value.replace("&", "&amp;").replace("<", "&lt;") for value in AWKWARD] if number == 1 else ["Mills"]
    fields = [
        element("Creator", f'<a href="https://viaf.test/{number % 3}">{MAKERS[number % 3]}</a>'),
        element("Date", f"{number} March 1903"),
        element("Subject", *subjects),
        element("Provenance", f"Given by the family in {1950 + number}"),
        element("Negative Box", f"B{number}"),
    ]
    links = {2: '<a href="/items/show/2/transcript">Transcript</a>', 3: '<a href="/lost.pdf">A report</a>'}
    return page(title_of(number), f'<img src="/p{number}.png">{"".join(fields)}{links.get(number, "")}')


def manifest(hit, name):
    def canvas(label, path):
        body = {"id": at + path, "type": "Image", "format": "image/png"}
        painting = {"type": "AnnotationPage", "items": [{"type": "Annotation", "motivation": "painting", "body": body}]}
        return {"id": at + label, "type": "Canvas", "label": {"none": [label]}, "items": [painting]}

    at = f"http://{hit.handler.headers['Host']}/"
    shade = {"Diary": 20, "Album": 30}.get(name)
    if shade:
        leaves = [canvas(f"fol.{n}", f"p{shade - n}.png") for n in (1, 2)]
        body = {"id": f"{at}{name}.vtt", "type": "Text", "format": "text/vtt", "language": "fr"}
        captions = {"type": "Annotation", "motivation": "supplementing", "body": body}
        leaves[1]["annotations"] = [{"type": "AnnotationPage", "items": [captions]}]
    else:
        leaves = [{"id": f"{at}{one}.json", "type": "Manifest", "label": {"en": [one]}} for one in ("Diary", "Album")]
    described = {
        "@context": "http://iiif.io/api/presentation/3/context.json",
        "id": f"{at}{name}.json",
        "type": "Manifest" if shade else "Collection",
        "label": {"en": [name]},
        "items": leaves,
    }
    return Reply(json.dumps(described), content_type="application/json")


@pytest.fixture(scope="module")
def discovery(tmp_path_factory):
    pages = {f"/items/show/{number}": item(number) for number in range(1, 9)}
    pages |= {f"/{name}.json": lambda hit, name=name: manifest(hit, name) for name in ("Album", "Diary", "Papers")}
    pages["/about"] = page("Water and the Valley", ESSAY)
    pages["/"] = page("Welcome", "".join(f'<p><a href="{path}">See {path}</a></p>' for path in pages))
    pages["/items/show/2/transcript"] = page("Transcript", f"<p>{TRANSCRIPT}</p>" + f"<p>{TRANSCRIPT[10:] * 4}</p>")
    pages |= {f"/p{shade}.png": Reply(picture(shade), content_type="image/png") for shade in range(30)}
    pages |= {f"/{name}.vtt": Reply(CAPTIONS + name.encode(), content_type="text/vtt") for name in ("Album", "Diary")}
    pages["/weir.png"] = Reply(picture(99), content_type="image/png")
    site, folder = Site(pages), tmp_path_factory.mktemp("packages") / "workspace"
    try:
        dewdrop("rescue", site.url, "-w", folder, "--delay", 0, "--format", "omeka,dspace", "--base-url", HOME)
    finally:
        site.close()
    return folder / "discovery"


@pytest.fixture(scope="module")
def classic(discovery):
    with (discovery / "omeka/items.csv").open(encoding="utf-8", newline="") as file:
        return {row["Dublin Core:Title"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def dspace(discovery):
    """By title, an item's folder and its values."""
    items = {}
    for path in discovery.glob("dspace/*/dublin_core.xml"):
        values = [(f"{one.get('element')}.{one.get('qualifier')}", one.text) for one in etree.parse(path).getroot()]
        items[values[0][1]] = path.parent, values
    return items


def shown(cell):
    """A cell's values as Classic shows them."""
    return [html.fromstring(f"<div>{value}</div>").text_content() for value in cell.split("^^")]


def test_classic_knows_every_column_and_shows_every_value_unchanged(classic):
    row = classic[title_of(1)]
    others = {"Item Type Metadata:Text", "itemType", "collection", "file"}
    assert set(row) == {f"Dublin Core:{name}" for name in ELEMENTS.split()} | others
    assert shown(row["Dublin Core:Subject"]) == AWKWARD
    assert row["Dublin Core:Subject"].startswith("-1.471^^+44") and "\\" not in row["Dublin Core:Subject"]
    assert shown(row["Dublin Core:Description"]) == ["Provenance: Given by the family in 1951", "Negative Box: B1"]
    assert row["Dublin Core:Creator"] == f'<a href="https://viaf.test/1">{MAKERS[1]}</a>'


def test_classic_gets_files_by_address_and_parts_in_order(classic, discovery):
    row = classic["Diary"]
    files = [discovery / address.removeprefix(HOME) for address in row["file"].split(",")]
    assert [file.read_bytes() for file in files] == [picture(19), picture(18), CAPTIONS + b"Diary"]
    assert f"{files[0].name}: fol.1<br>{files[1].name}: fol.2<br>" in row["Dublin Core:Description"]
    assert [title for title, row in classic.items() if row["collection"] == "Papers"] == ["Diary", "Album"]


def test_classic_gets_essays_and_transcripts(classic, discovery):
    row = classic["Water and the Valley"]
    essay = html.fromstring(row["Item Type Metadata:Text"])
    assert (row["itemType"], essay.xpath("//h2/text() | //td/text()")[:2]) == (
        "Text",
        ["What they ground", "Upper | Old"],
    )
    assert (discovery / essay.xpath("//img/@src")[0].removeprefix(HOME)).read_bytes() == picture(99)
    assert TRANSCRIPT in classic[title_of(2)]["Dublin Core:Description"]


def test_omeka_s_gets_terms_and_a_separator_that_no_value_has(discovery):
    separator = re.search(r"no value has:\s+(\S)", (discovery / "omeka/IMPORT.txt").read_text("utf-8"))[1]
    text = (discovery / "omeka/items-s.csv").read_text("utf-8").replace('\\"', '\\""')
    rows = {row["dcterms:title"]: row for row in csv.DictReader(text.splitlines(keepends=True))}
    row = rows[title_of(1)]
    assert [column for column in row if not column.startswith("dcterms:")] == ["html", "file"]
    assert [value.strip() for value in row["dcterms:subject"].split(separator)] == AWKWARD
    assert row["dcterms:provenance"] == "Given by the family in 1951"
    assert row["dcterms:relation"] == f"{MAKERS[1]}: https://viaf.test/1"
    assert (discovery / "omeka/files" / row["file"]).read_bytes() == picture(1)
    assert "<table" in rows["Water and the Valley"]["html"] and TRANSCRIPT in rows[title_of(2)]["html"]


def test_a_backslash_does_not_end_a_cell_for_php():
    assert _php_line(['a"b', 'a\\"b', 'a\\\\"b', "a\\"]) == '"a""b","a\\"b","a\\\\""b","a\\ "\r\n'


def test_dspace_gets_values_unchanged_in_fields_that_readers_see(dspace):
    values = dspace[title_of(1)][1]
    assert [value for field, value in values if field == "subject.none"] == AWKWARD
    assert {
        ("contributor.author", MAKERS[1]),
        ("date.issued", "1903-03-01"),
        ("date.none", "1 March 1903"),
        ("description.none", "Provenance: Given by the family in 1951"),
        ("description.none", "Negative Box: B1"),
    } < set(values)
    assert {("relation.ispartof", "Papers"), ("description.none", "Order: 2")} < set(dspace["Album"][1])


def test_dspace_is_told_the_language_of_a_value():
    root = etree.fromstring(_dublin_core([StatedField("Titre", "title", "Le moulin", language="fr")], {}))
    assert [(one.get("language"), one.text) for one in root] == [("fr", "Le moulin")]


def test_dspace_gets_every_file_in_order_with_essays_and_transcripts(dspace):
    for folder, _ in dspace.values():
        listed = {line.partition("\t")[0] for line in (folder / "contents").read_text("utf-8").splitlines()}
        assert listed | {"contents", "dublin_core.xml"} == {path.name for path in folder.iterdir()}
    contents = (dspace["Diary"][0] / "contents").read_text("utf-8")
    assert re.findall("\tdescription:(.*)", contents) == ["fol.1", "fol.2", "fol.2 > Captions (fr)"]
    folder = dspace["Water and the Valley"][0]
    assert (folder / html.parse(folder / "text.html").xpath("//figure/img/@src")[0]).read_bytes() == picture(99)
    assert TRANSCRIPT in (dspace[title_of(2)][0] / "text.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["omeka", "dspace"])
def test_the_steps_own_up_to_a_file_that_was_never_saved(discovery, name):
    assert "1 file that the site names was never saved" in (discovery / name / "IMPORT.txt").read_text("utf-8")
