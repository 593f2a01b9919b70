import csv
import io
import re

import pytest

from dewdrop.errors import UsageError
from dewdrop.jobs.correct import read_revision
from dewdrop.store.search import Search
from tests.support.commands import dewdrop, reasons, records
from tests.support.gallery import FOOTER, MAKERS, RIGHTS, SIZE, description_of, title_of
from tests.support.site import Reply, html, links
from tests.support.web import visitor


def items_of(found):
    return {int(record.url.rpartition("/")[2]): record for record in found if record.kind == "item"}


def table(workspace):
    with (workspace.discovery / "csv/records.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if row["kind"] == "item"]


def saved(rows, columns, encoding="utf-8-sig", delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding, "replace")


def test_items_are_told_from_pages_lists_and_other_formats(valley):
    site, folder = valley
    found = records(folder)
    assert sorted(items_of(found)) == list(range(1, SIZE + 1))
    others = {record.url.removeprefix(site.url): record.kind for record in found if record.kind != "item"}
    assert others == {"": "page", "about": "page", "files/cutting.txt": "file"}


def test_other_formats_stop_being_fetched(valley):
    site, folder = valley
    assert len(site.hits) <= 2 * SIZE
    assert reasons(folder)[f"{site.url}items/show/{SIZE}?output=json"] == "copy"


def test_an_item_has_its_stated_fields_and_nothing_of_the_sites(valley):
    item = items_of(records(valley[1]))[4]
    assert [(field.label, field.term, field.value) for field in item.fields] == [
        ("Title", "title", title_of(4)),
        ("Description", "description", description_of(4).strip()),
        ("Photographer", "creator", MAKERS[1]),
        ("Date", "date", "ca. 1904"),
        ("Subject", "subject", "Young men"),
        ("Subject", "subject", "Fathers and sons"),
        ("Negative Box", "", "B0"),
        ("Rights", "rights", RIGHTS),
    ]
    assert item.fields[4].uri.endswith("?tag=work")
    assert item.edtf == {"ca. 1904": "1904~"}
    assert FOOTER not in item.text
    assert "accessed" not in item.text
    assert item.friendly_title == title_of(4)


def test_an_item_has_its_own_picture_and_files(valley):
    site, folder = valley
    found = records(folder)
    item, cutting = items_of(found)[3], next(record for record in found if record.kind == "file")
    assert [(file.role, file.url.removeprefix(site.url)) for file in item.files] == [
        ("original", "files/original/p3.png"),
        ("thumbnail", "files/small/p3.png"),
        ("text", "files/cutting.txt"),
    ]
    assert (cutting.part_of, cutting.title) == (item.number, item.title)


def test_the_text_of_a_file_finds_its_item(copy):
    hits = Search(copy.db, copy.catalogue).find("zeppelin", [("kind", "item")]).hits
    assert [hit.record.title for hit in hits] == [title_of(3)]


def test_an_items_language_is_its_own_and_not_its_templates(valley):
    items = items_of(records(valley[1]))
    assert (items[7].language, items[8].language) == ("es", "en-US")


def test_no_guess_is_published_as_stated(copy):
    row = next(row for row in table(copy) if row["title"] == title_of(7))
    assert (row["subject"], row["coverage"], row["rights"], row["Negative Box"]) == ("", "", "", "B3")
    page = (copy.discovery / f"rdfa/{row['number']}.html").read_text()
    assert not re.search(r'name="(?:DC\.subject|DC\.coverage|keywords)"', page)
    assert "Negative Box" in page


def test_labels_and_the_item_pattern_overrule_without_a_crawl(valley, copy, tmp_path):
    requests, labels = len(valley[0].hits), tmp_path / "labels.csv"
    labels.write_bytes("\ufeffLabel;Term\r\n\r\nNEGATIVE BOX;dcterms:Identifier\r\nPhotographer;\r\n".encode())
    dewdrop("analyse", "-w", copy.folder, "--labels", labels, "--item-pattern", r"show/\d$")
    items = items_of(copy.catalogue.published())
    assert sorted(items) == list(range(1, 10))
    assert (items[1].values("identifier"), items[1].values("creator")) == (["B1"], [])
    assert len(valley[0].hits) == requests


def test_the_grid_is_filtered_by_kind_value_and_date(copy):
    client = visitor(copy)
    page = client.page("/search")
    assert page.css_first("#results b").text() == f"{SIZE} records"
    assert page.css_first(".grid img").attributes["src"].endswith("/files/small/p1.png")
    for query, count in {"q=": SIZE + 3, "creator=hall, ann": 10, "years=1903-1906": 3, "decade=1910s": 10}.items():
        assert client.page(f"/search?{query}").css_first("#results b").text() == f"{count} records"


def test_the_fields_report_gives_shares_and_what_is_lacking(copy, monkeypatch):
    client = visitor(copy)
    rows = {row.css_first("th").text(): row for row in client.page("/fields").css("tbody tr")}
    assert rows["Photographer"].css_first("option[selected]").text() == "creator"
    assert rows["Date"].css_first("td a").text() == "97%"
    assert title_of(5) in client.words("/search?kind=item&lacks=date")
    assert "1 item states no rights" in client.words("/report")


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_spreadsheet_as_programs_save_it_changes_only_what_was_edited(copy, encoding, delimiter):
    rows = table(copy)
    rows[0] |= {"creator": "Müller, Jo | Hall, Ann", "Negative Box": ""}
    columns = ["Negative Box", "description", "creator", "number", "title"]
    revision = read_revision(copy, saved(rows, columns, encoding, delimiter), "edited.csv")
    assert [(change.column, change.new) for change in revision.changes] == [
        ("Negative Box", ""),
        ("creator", "Müller, Jo | Hall, Ann"),
    ]


def test_corrections_are_shown_and_outlast_a_recrawl(valley, copy, tmp_path):
    rows, sheet = table(copy), tmp_path / "edited.csv"
    rows[0] |= {"title": "=Old bridge", "subject": "Bridges", "language": "fr"}
    sheet.write_bytes(saved(rows, list(rows[0])))
    done = dewdrop("correct", "-w", copy.folder, sheet)
    assert "- Young men | Fathers and sons\n  + Bridges" in done.stdout
    assert "1 in language" in done.stderr
    dewdrop("run", "-w", copy.folder, "--refresh", "--delay", 0, "--format", "csv")
    assert (table(copy)[0]["title"], table(copy)[0]["subject"]) == ("'=Old bridge", "Bridges")
    assert not read_revision(copy, (copy.discovery / "csv/records.csv").read_bytes(), "again").changes


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"title\nA", "needs the column number or url"),
        (b"number,title\n9999,A", "row 2, names no record"),
        (b"number,title\n1,A\n1,B", "second row"),
        (b"number,url\n1,http://elsewhere.test/", "another address"),
        (b"number,kind\n1,photo", "item, page or file"),
        (b"PK\3\4", "cannot be read as an XLSX workbook"),
        (b"number,title\n1,#NAME?", "a formula that failed"),
    ],
)
def test_a_faulty_spreadsheet_is_refused_with_its_cause(copy, data, cause):
    with pytest.raises(UsageError, match=cause):
        read_revision(copy, data, "edited.csv")


def test_an_upload_shows_its_changes_before_making_them(copy):
    client, number = visitor(copy), int(table(copy)[0]["number"])
    reply = client.send("/spreadsheet", sheet=(io.BytesIO(b"Number,Date\n%d,1890s" % number), "edited.csv"))
    assert "ca. 1901" in reply.text
    assert copy.catalogue.some([number])[0].values("date") == ["ca. 1901"]
    client.send("/spreadsheet", ticket=re.search(r'name="ticket" value="(\w+)"', reply.text)[1])
    assert copy.catalogue.some([number])[0].edtf == {"1890s": "189X"}


def test_a_map_of_each_item_and_the_sites_own_tags_and_exports_are_no_items(serve, tmp_path):
    head = '<meta name="dcterms.date" content="2024-02-01">'
    names = ["Weir", "Lock", "Ford", "Quay", "Barn", "Forge"]
    pages = {"/": html("Home", head + links(*(f"/items/{n}.html" for n in range(6)), "/all-output=dc.xml"))}
    for n, name in enumerate(names):
        fields = f"<dl><dt>Creator<dd>Maker {name}<dt>Subject<dd>{name}s<dt>Place<dd>{name} End</dl>"
        pages[f"/items/{n}.html"] = html(
            name, f'{head}{fields}<img src="/{name}.jpg"><a href="/map?marker={n}">Map</a>'
        )

    def on_map(hit):
        name = names[n := int(hit.args["marker"])]
        tile = f'<img src="http://tile.test/16/{n}/2.png">'
        fields = f"<dl><dt>Creator<dd>Maker {name}<dt>Place<dd>{name} End</dl>"
        return html(name, f'{head}{fields}{tile}<a href="/items/{n}.html">{name}</a>')

    export = Reply("<list><title>Weir</title><title>Lock</title></list>", content_type="text/xml")
    site = serve(pages | {"/map": on_map, "/all-output=dc.xml": export})
    dewdrop("run", site.url, "-w", tmp_path, "--delay", 0)
    items = [record for record in records(tmp_path) if record.kind == "item"]
    assert [(item.title, item.values("date"), item.images) for item in items] == [
        (name, [], [f"{site.url}{name}.jpg"]) for name in names
    ]
