"""An edited spreadsheet is merged with what was exported and what is there now."""

import csv
import io
import subprocess
from unicodedata import normalize

import pytest
from openpyxl import Workbook, load_workbook
from selectolax.lexbor import LexborHTMLParser

from dewdrop.jobs.correct import read_revision
from dewdrop.jobs.export import export
from dewdrop.jobs.names import decide_name
from dewdrop.model import Analysis, Correction, Entities, StatedField, SuggestedName
from dewdrop.options.export import ExportOptions
from dewdrop.store.curation import Curation
from dewdrop.store.schema import records
from tests.support.commands import dewdrop
from tests.support.programs import program
from tests.support.stored import SITE, store, text_document
from tests.support.web import visitor

TITLES = ["Mill", "Café, Łódź, città", "Weir"]
FEW = ["creator", "title", "number"]
REWRITTEN = ["1,200", "1987.100", "007", "1920-05-03", "3/5/1920", "May 1920", "1-2", "12E3", "50%", "10:30", "true"]
REWRITTEN += ["12345678901234567890", "(5)", "$5", "=1+1", "-1.50", "'=x", 'a_x0041_ <&> "b"', "2020-01-02T10:00:00"]


def read_as(workspace, number, term="", title="", **values):
    """As a crawl and an analysis would leave it. `term` is what the label Limner is mapped to."""
    title = title or TITLES[number - 1]
    fields = [StatedField("Maker", "creator", f"Maker {number}"), StatedField("Limner", term, "Hall")]
    fields += [StatedField("No.", "identifier", "1987.1"), *(StatedField(key, "", one) for key, one in values.items())]
    store(workspace, f"{SITE}{number}", text_document(title, f"About number {number}."))
    entities = Entities(people=["Ann", "Bob", "Cy"])
    workspace.records.put_analyses({number: Analysis(title, "Words.", "en", fields=fields, entities=entities)})


@pytest.fixture(autouse=True)
def _three_records(workspace):
    for number in (1, 2, 3):
        read_as(workspace, number)


def exported(workspace, *formats):
    export(workspace, ExportOptions(format=["csv", *formats]))
    with (workspace.discovery / "csv/records.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edited(rows, edits, columns=None, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), columns or rows[0], extrasaction="ignore", **dialect)
    writer.writeheader()
    writer.writerows(row | edits.get(int(row["number"]), {}) for row in rows)
    return text.getvalue().encode()


def upload(workspace, data, who="ann"):
    revision = read_revision(workspace, data, "edited", who)
    revision.apply(workspace, who)
    return revision


def said(cells):
    return {cell.name: cell.new for cell in cells}


def titles(workspace):
    return [record.title for record in workspace.catalogue.published()]


@pytest.mark.parametrize("columns", [None, FEW, [*FEW, "row_version"], ["url", "title", "creator"]])
@pytest.mark.parametrize("is_exported_between", [False, True])
def test_two_people_edit_one_export_and_upload_in_turn(workspace, columns, is_exported_between):
    rows = exported(workspace)
    upload(workspace, edited(rows, {1: {"title": "Ann's"}, 2: {"title": "Both"}, 3: {"title": "Ann's"}}, columns))
    if is_exported_between:
        exported(workspace)
    edits = {1: {"creator": "Reed"}, 2: {"title": "Both"}, 3: {"title": "Bob's"}}
    second = upload(workspace, edited(rows[::-1], edits, columns))
    assert (said(second.changes), said(second.conflicts)) == ({"1:creator": "Reed"}, {"3:title": "Bob's"})
    assert not second.not_taken
    assert titles(workspace) == ["Ann's", "Both", "Ann's"]
    assert workspace.catalogue.some([1])[0].values("creator") == ["Reed"]


@pytest.mark.parametrize("columns", [None, FEW])
def test_what_the_site_has_changed_since_is_not_put_back(workspace, columns):
    rows = exported(workspace)
    read_as(workspace, 1, title="New mill")
    read_as(workspace, 3, title="New weir")
    revision = upload(workspace, edited(rows, {1: {"creator": "Reed"}, 3: {"title": "Mine"}}, columns))
    assert (said(revision.changes), said(revision.conflicts)) == ({"1:creator": "Reed"}, {"3:title": "Mine"})
    assert titles(workspace)[::2] == ["New mill", "New weir"]


@pytest.mark.parametrize(
    ("before", "after", "column", "typed", "columns"),
    [
        ("", "creator", "Limner", "Reed", None),
        ("", "creator", "Limner", "Reed", ["number", "Limner", "creator"]),
        ("creator", "contributor", "creator", "Maker 1 | Reed", None),
        ("creator", "", "creator", "Maker 1 | Reed", None),
    ],
)
def test_an_edit_follows_a_label_that_was_mapped_since(workspace, before, after, column, typed, columns):
    for number in (1, 2):
        read_as(workspace, number, before)
    rows = exported(workspace)
    for number in (1, 2):
        read_as(workspace, number, after)
    exported(workspace)
    assert said(upload(workspace, edited(rows[:2], {1: {column: typed}}, columns)).changes) == {f"1:{column}": typed}
    assert [(one.label, one.term, one.value) for one in workspace.catalogue.some([1])[0].fields[:2]] == [
        ("Maker", "creator", "Maker 1"),
        ("Limner", after, "Reed"),
    ]


@pytest.mark.parametrize("columns", [None, FEW])
def test_a_fresh_export_corrects_a_correction(workspace, columns):
    for title in ("First", "Second"):
        upload(workspace, edited(exported(workspace), {1: {"title": title}}, columns))
        assert titles(workspace)[0] == title
    # Without its version, a row that was put back by hand is just like one of the earlier export.
    revision = upload(workspace, edited(exported(workspace), {1: {"title": "First"}}, columns))
    assert said(revision.outdated if columns else revision.changes) == {"1:title": "First"}


def test_two_people_take_out_different_names(workspace):
    rows = exported(workspace)
    for left in ("Bob | Cy", "Ann | Cy"):
        upload(workspace, edited(rows, {1: {"people": left}}))
    assert workspace.catalogue.some([1])[0].entities.people == ["Cy"]


def test_an_accepted_name_can_be_taken_out_of_one_record(workspace):
    analysis = Analysis("Mill", "Words.", suggestions=[SuggestedName("Ann Hall", "people", 0.9)])
    workspace.records.put_analyses({1: analysis})
    decide_name(workspace, "Ann Hall", "accept")
    rows = exported(workspace)
    assert rows[0]["subject"] == "Ann Hall"
    upload(workspace, edited(rows, {1: {"subject": "Mills"}}))
    assert workspace.catalogue.some([1])[0].values("subject") == ["Mills"]


def test_an_edit_reaches_an_item_that_has_moved_since(workspace):
    rows = exported(workspace)
    read_as(workspace, 4, title="Mill")
    workspace.db.write(records.update().where(records.c.number == 1).values(gone=True, successor=4))
    assert said(upload(workspace, edited(rows, {1: {"title": "Old mill"}})).changes) == {"4:title": "Old mill"}
    assert titles(workspace)[-1] == "Old mill"


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_typed_sheet_replaces_ones_own_correction_but_not_anothers(workspace, is_exported):
    if is_exported:
        exported(workspace)
    for typed, title in (("First", "First"), ("", "Mill"), ("Second", "Second")):
        upload(workspace, b"number,title\n1," + typed.encode())
        assert titles(workspace)[0] == title
    assert said(upload(workspace, b"number,title\n1,Bob's", "bob").conflicts) == {"1:title": "Bob's"}


def test_an_export_of_an_earlier_release_undoes_no_correction(workspace):
    sheet = "number,title,keywords\n1,{},\n3,{},"
    upload(workspace, sheet.format("Ann's", "Weir").encode())
    exported(workspace)
    assert said(upload(workspace, sheet.format("Mill", "Bob's").encode()).conflicts) == {"1:title": "Mill"}
    assert titles(workspace)[::2] == ["Ann's", "Bob's"]


def test_what_is_decided_between_reading_and_applying_stays(workspace):
    revision = read_revision(workspace, b"number,title\n1,New", "edited")
    Curation(workspace).amend([1], withheld=True)
    revision.apply(workspace)
    assert workspace.records.correction(1) == Correction("New", withheld=True)


def test_conflicts_are_settled_in_the_terminal(workspace, tmp_path):
    rows, sheet = exported(workspace), tmp_path / "edited.csv"
    upload(workspace, edited(rows, {1: {"title": "A1"}, 3: {"title": "A3"}}))
    sheet.write_bytes(edited(rows, {number: {"title": f"B{number}"} for number in (1, 2, 3)}))
    done = dewdrop("correct", "-w", workspace.folder, sheet, expect=1)
    assert "Conflict at 1:title\n  exported: Mill\n  now:      A1\n  file:     B1" in done.stdout
    assert ("2 conflicts" in done.stderr, titles(workspace)) == (True, ["A1", "B2", "A3"])
    dewdrop("correct", "-w", workspace.folder, sheet, "--take", "3:title", "--keep")
    assert titles(workspace) == ["A1", "B2", "B3"]


def test_two_people_are_at_the_screen_at_once(workspace):
    def ticket(reply):
        return LexborHTMLParser(reply.text).css_first("[name=ticket]").attributes["value"]

    rows, client = exported(workspace), visitor(workspace)
    sheets = (edited(rows, {1: {"title": f"{who}1"}, 3: {"title": f"{who}3"}}) for who in "AB")
    first, second = (ticket(client.send("/spreadsheet", sheet=(io.BytesIO(one), "e.csv"))) for one in sheets)
    client.send("/spreadsheet", ticket=first)
    again = client.send("/spreadsheet", ticket=second)
    cells = [cell.text() for cell in LexborHTMLParser(again.text).css("tbody tr:first-child td")]
    assert (again.status_code, cells[:4]) == (409, ["title", "Mill", "A1", "B1"])
    client.send("/spreadsheet", ticket=ticket(again), take="3:title")
    assert titles(workspace)[::2] == ["A1", "B3"]


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_sheet_is_read_as_the_clean_one_is(workspace):
    rows, edits = exported(workspace), {1: {"identifier": "1987.100", "title": "Müller"}}
    clean, semicolons = edited(rows, edits), edited(rows, edits, delimiter=";")
    table = list(csv.reader(io.StringIO(clean.decode())))
    for data in (
        clean,
        b"Our records, by number\r\n\r\n" + clean,
        b"Record,,Description\r\n" + clean,
        b"Number,,Description\r\n" + clean,
        normalize("NFD", edited(rows, {1: {"identifier": "1987.100"}}).decode())
        .replace("Mill,", "Müller,", 1)
        .encode(),
        "number,Described as,\n,title,identifier\n1,Müller,1987.100".encode(),
        b"sep=;\r\n" + semicolons,
        b"Checked, and corrected, in May\n" + semicolons,
        clean.replace(b"number", '"\ufeff""number"""'.encode(), 1),
        ("\ufeff".encode() + clean).decode("latin-1").encode(),
        workbook([["Notes"]], [["Our records"], [], *table]),
    ):
        revision = read_revision(workspace, data, "edited")
        assert said(revision.changes) == {"1:title": "Müller", "1:identifier": "1987.100"}, data[:40]


def test_a_workbook_has_text_cells_and_what_is_typed_in_them_is_taken(workspace):
    read_as(workspace, 1, Box="1.50", Sum="=1+1")
    exported(workspace, "xlsx")
    sheet = load_workbook(workspace.discovery / "xlsx/records.xlsx").active
    cells = {heading.value: cell for heading, cell in zip(*sheet[1:2], strict=True)}
    assert {(cell.number_format, cell.data_type) for cell in sheet[2][1:] if cell.value} == {("@", "s")}
    assert (cells["Sum"].value, cells["subject"].number_format) == ("=1+1", "@")
    cells["Box"].value, cells["creator"].value = "1.5", None
    sheet.parent.save(saved := io.BytesIO())
    assert said(upload(workspace, saved.getvalue()).changes) == {"1:Box": "1.5", "1:creator": ""}


def test_a_round_trip_through_libreoffice_changes_only_what_was_edited(workspace, tmp_path):
    read_as(workspace, 2, **{f"Label {at}": value for at, value in enumerate(REWRITTEN)})
    rows = exported(workspace, "xlsx")
    # Unquoted, as it is after any save, a cell is read as a number or a date.
    (tmp_path / "plain.csv").write_bytes("\ufeff".encode() + edited(rows, {1: {"title": "Edited"}}))
    sources = [tmp_path / "plain.csv", tmp_path / "quoted.csv", tmp_path / "book.xlsx"]
    sources[1].write_bytes((workspace.discovery / "csv/records.csv").read_bytes())
    sources[2].write_bytes((workspace.discovery / "xlsx/records.xlsx").read_bytes())
    command = [program("soffice"), f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless"]
    for kind in ("csv:Text - txt - csv (StarCalc):44,34,76", "xlsx"):
        subprocess.run([*command, "--convert-to", kind, "--outdir", tmp_path / "saved", *sources], check=True)
    found = {path.name: read_revision(workspace, path.read_bytes(), path.name) for path in tmp_path.glob("saved/*")}
    assert len(found) == 6
    for name, revision in found.items():
        assert said(revision.changes) == ({"1:title": "Edited"} if "plain" in name else {}), name
        assert not (revision.conflicts or revision.outdated or revision.not_taken), name
        assert "quoted" in name or bool(revision.retyped) == ("plain" in name), name
