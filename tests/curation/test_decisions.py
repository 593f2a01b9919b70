"""What a decision reaches, and the screens on which it is made."""

import os
import re

import pytest
from msgspec import structs
from selectolax.lexbor import LexborHTMLParser

from dewdrop.analysis.sameness import Features, are_distinct
from dewdrop.jobs.analysis.duplicates import DuplicatesTest
from dewdrop.jobs.export import export
from dewdrop.model import (
    Analysis,
    Correction,
    Entities,
    FileRole,
    FoundBy,
    Hold,
    Meta,
    RecordFile,
    RecordKind,
    StatedField,
)
from dewdrop.options.export import ExportOptions
from dewdrop.store.accounts import Accounts
from dewdrop.store.curation import MAX_TITLE, Curation
from dewdrop.store.holds import HoldFinder
from dewdrop.store.search import Search
from dewdrop.store.shortlist import FEW
from tests.support.stored import SITE, store, text_document
from tests.support.web import PASSWORD, analysed, visitor, words_of

STORY = "The old mill stood by the river for many years, and the people of the valley brought their corn to it. " * 4


def public(workspace):
    return [record.number for record in workspace.catalogue.published()]


def test_copies_and_files_are_held_listed_and_released(any_workspace):
    workspace, client = any_workspace, visitor(any_workspace)
    analysed(workspace, "a", "The mill", STORY)
    analysed(workspace, "twin", "The mill", STORY)
    analysed(workspace, "print", "The mill (print)", STORY + "Printed from the web.")
    analysed(workspace, "other", "The forge", "Iron was worked here until the war.")
    file = store(workspace, SITE + "a.pdf", text_document("Scan", "A ledger"))
    workspace.records.put_analyses({file: Analysis("The mill", "A ledger", kind=RecordKind.FILE, part_of=1)})
    client.send("/withhold", number="1")
    assert public(workspace) == [4]
    holds = [(record.hold, record.held_for) for record in workspace.catalogue.some([2, 3, 5])]
    assert holds == [(Hold.COPY, 1), (Hold.COPY, 1), (Hold.FILE, 1)]
    assert "Held with it: record 2, record 3, record 5" in client.words("/records/1")
    client.send("/release", number="3")
    assert public(workspace) == [3, 4]
    client.send("/decisions", undo="1")
    assert public(workspace) == [1, 3, 4, 5]
    assert Search(workspace.db, workspace.catalogue).numbers("ledger") == [1, 5]
    assert "1. Withheld Undone" in client.words("/decisions")


def test_a_withheld_file_leaves_its_item(workspace):
    item, file = (store(workspace, SITE + name, text_document(name, name)) for name in ("a", "a.pdf"))
    files = [RecordFile(SITE + "a.pdf", FileRole.TEXT, "application/pdf")]
    workspace.records.put_analyses({item: Analysis("A", "a", files=files), file: Analysis("A", "b", part_of=item)})
    Curation(workspace).amend([file], withheld=True)
    assert [(record.files, record.full_texts) for record in workspace.catalogue.published()] == [([], [])]


def test_all_that_a_search_finds_can_be_withheld_under_the_curators_name(workspace):
    for name in ("Funeral card", "Funerals of the year", "Wedding"):
        analysed(workspace, name[:8], name, f"{name} in the parish.")
    Accounts(workspace.db).set_password("keeper", PASSWORD)
    client = visitor(workspace, host="0.0.0.0")
    client.sign_in("keeper")
    assert "2 records" in client.words("/search?q=funera*")
    asked = LexborHTMLParser(client.send("/withhold", q="funera*", all="").text)
    assert (asked.css_first("h1").text(), public(workspace)) == ("Withhold 2 records?", [1, 2, 3])
    answer = {one.attributes["name"]: one.attributes["value"] for one in asked.css("main form input")}
    assert "Withhold 1 record?" in client.send("/withhold", **answer | {"q": "wedding"}, all="").text
    client.send("/withhold", **answer, all="")
    assert public(workspace) == [3]
    assert [(one.who, one.what, one.numbers) for one in Curation(workspace).log.latest(0, 9)] == [
        ("keeper", "Withheld", [1, 2])
    ]


def test_an_old_tab_neither_republishes_nor_loses_its_typing(workspace):
    client, number = visitor(workspace), analysed(workspace, "a", "Mill", STORY)
    version = client.page("/records/1").css_first("[name=version]").attributes["value"]
    Curation(workspace).amend([number], withheld=True)
    reply = client.send("/records/1", title="Water mill", version=version)
    assert (reply.status_code, public(workspace)) == (409, [])
    assert 'value="Water mill"' in reply.text and 'help-withheld" checked' in reply.text
    reply = client.send("/records/1", title="x" * (MAX_TITLE + 1))
    assert reply.status_code == 400 and "x" * (MAX_TITLE + 1) in reply.text and "1,000 characters" in reply.text


def test_typing_outlasts_an_expired_form_and_a_sign_in(workspace):
    analysed(workspace, "a", "Mill", STORY)
    Accounts(workspace.db).set_password("keeper", PASSWORD)
    client = visitor(workspace, host="0.0.0.0")

    def submit(reply, **more):
        form = LexborHTMLParser(reply.text).css_first("main form")
        fields = {one.attributes["name"]: one.attributes.get("value") or "" for one in form.css("input")}
        return client.post(form.attributes["action"], data=fields | more)

    assert client.get("/decisions?page=2").location.endswith("next=/decisions?page%3D2")
    offer = submit(client.send("/records/1", title="Water mill"), name="keeper", password=PASSWORD)
    assert "Water mill" in words_of(offer.text) and PASSWORD not in offer.text
    submit(offer)
    assert workspace.records.correction(1).title == "Water mill"
    submit(client.post("/records/1", data={"title": "Corn mill", "csrf_token": "stale"}))
    assert workspace.records.correction(1).title == "Corn mill"


@pytest.mark.parametrize(("new", "redirects"), [("Letter from a patient", False), ("Letter from Anne Sekret", True)])
def test_an_old_title_is_gone_from_all_that_is_derived(workspace, new, redirects):
    old = "Letter from Ann Sekret"
    metadata = [Meta("citation_title", old), Meta("description", f"{old}, in ink")]
    number = store(workspace, SITE + "a", text_document(f"{old} | Archive", old, "In ink.", metadata=metadata))
    analysis = Analysis(old, f"{old}\nIn ink.", entities=Entities(["Ann Sekret"]), keywords=["Ann", "ink"])
    analysis.friendly_title, analysis.friendly_path = old, "discover/1/letter-ann-sekret"
    workspace.records.put_analyses({number: analysis})
    Curation(workspace).correct(number, Correction(title=new))
    export(workspace, ExportOptions(format=["rdfa", "rdf", "csv", "site"]))
    written = "".join(path.read_text() for path in workspace.discovery.rglob("*.*") if path.is_file())
    assert "Ann Sekret" not in written
    assert ("letter-ann-sekret" in written, "sekret" in written.lower()) == (redirects, redirects)


def test_a_dropped_name_is_no_creator_subject_keyword_or_address(workspace):
    metadata = [Meta("citation_author", "Sekret, Ann, 1900-1980"), Meta("DC.subject", "Ann Sekret")]
    number = store(workspace, SITE + "a", text_document("Diary", "A diary.", metadata=metadata))
    analysis = Analysis("Diary", "Kept in pencil. Given by Ann Sekret.", entities=Entities(["Ann Sekret"]))
    analysis.friendly_title, analysis.friendly_path = "Diary – Ann Sekret", "discover/1/diary-ann-sekret"
    workspace.records.put_analyses({number: structs.replace(analysis, keywords=["Sekret"])})
    Curation(workspace).correct(number, Correction(dropped_names=["Ann Sekret"]))
    export(workspace, ExportOptions(format=["rdfa"]))
    page = (workspace.discovery / "rdfa/1.html").read_text()
    assert page.lower().count("sekret") == 1, "only the site's own text has it"
    assert "sekret" not in (workspace.discovery / "rdfa/htmapper.txt").read_text()


def test_downloads_are_marked_or_refused_when_out_of_date(workspace):
    client = visitor(workspace)
    analysed(workspace, "a", "Mill", STORY)
    export(workspace, ExportOptions(format=["csv"]))
    assert "Out of date" not in client.words("/analyser")
    Curation(workspace).amend([1], withheld=True)
    os.utime(workspace.discovery / "csv", (0, 0))
    assert "Out of date" in client.words("/analyser")
    assert "withheld since" in client.get("/download/csv.zip").text
    export(workspace, ExportOptions(format=["rdf"]))
    assert "nothing to download: every record is withheld" in client.get("/download/csv.zip").text


def test_a_group_of_duplicates_is_split_or_given_another_keeper_for_good(any_workspace):
    workspace, client = any_workspace, visitor(any_workspace)
    for name in "abc":
        store(workspace, SITE + name, text_document("Mill", STORY + name))

    def analyse(language, original=1):
        similar = {1: None, 2: original, 3: original}
        analyses = {n: Analysis("Mill", STORY + f"v{n}", language, similar_to=to) for n, to in similar.items()}
        workspace.records.put_analyses(analyses)

    analyse("en")
    assert [mark.text() for mark in client.page("/duplicates/groups").css("mark")] == ["v1", "v2", "v1", "v3"]
    client.send("/duplicates/groups", number="2", action="keep")
    assert public(workspace) == [2]
    client.send("/duplicates/groups", number="3", action="split")
    analyse("en-GB")
    assert public(workspace) == [2, 3]
    analyse("en-GB", original=None)
    assert public(workspace) == [1, 2, 3]


@pytest.mark.parametrize(
    ("one", "other", "is_distinct"),
    [
        ("Private John Hall fell at Arras.", "Private Peter Hall fell at Arras.", True),
        ("Report for 1951.", "Report for 1952.", True),
        ("It cost 12 pounds.", "It cost 140 pounds.", True),
        ("It is in Sheffield.", "It is in Sheffeld.", False),
        ("It was built in 1851.", "It was built in 18x1.", False),
        ("It was built.", "It was built. Page 2 of 2", False),
        ("Viewed 12 times", "Viewed 13 times", False),
    ],
)
def test_a_name_or_number_sets_long_texts_apart(one, other, is_distinct):
    assert are_distinct(*(Features("Entry", f"{STORY}\n{line}") for line in (one, other))) == is_distinct


def test_photographs_that_share_a_caption_are_distinct():
    one, small, other = (
        Features("Mill", STORY, files=[RecordFile(SITE + name, FileRole.ORIGINAL, "image/jpeg")])
        for name in ("large/mill1.jpg", "small/mill1.jpg", "large/mill2.jpg")
    )
    assert (are_distinct(one, other), are_distinct(one, small)) == (True, False)


def test_a_sample_gives_no_all_clear():
    assert "about 1 pair in 10,100" in DuplicatesTest(10_000, 100, 4950, []).caveat
    assert DuplicatesTest(80, 80, 3160, []).caveat == "Every record was compared."


def test_many_withheld_rows_are_followed_when_the_site_edits_them_all(workspace):
    def crawl(edition):
        holds = HoldFinder(workspace)
        for n in range(3 * FEW):
            rows = [Meta("Reference", f"MS {n}", source="row"), Meta("Notes", f"A deed, {edition}", source="row")]
            document = text_document("Deed", f"MS {n}", f"A deed, {edition}", metadata=rows)
            holds.screen([store(workspace, f"{SITE}{n}/{edition}", document, found_by=FoundBy.ROW)])

    crawl("first")
    Curation(workspace).amend(range(1, 3 * FEW, 2), withheld=True)
    later = workspace.crawls.begin_recrawl(workspace.crawls.all()[0])
    crawl("second")
    assert all(number % 2 == 0 for number in public(workspace))
    for key, _, _ in list(workspace.records.unseen(later)):
        workspace.records.mark_gone(key, later)
    Curation(workspace).follow_items()
    assert public(workspace) == list(range(3 * FEW + 2, 6 * FEW + 1, 2))


def test_a_twin_stays_held_when_the_site_edits_the_withheld_page(workspace):
    for name in ("a", "twin"):
        analysed(workspace, name, "The mill", STORY)
    Curation(workspace).amend([1], withheld=True)
    store(workspace, SITE + "a", text_document("Removed", "This page has been taken down."))
    Curation(workspace).follow_items()
    assert public(workspace) == []
    Curation(workspace).release([2])
    assert public(workspace) == [2]


def catalogued(workspace, name, title, *fields, **more):
    number = store(workspace, SITE + name, text_document(title, name, metadata=more.pop("tags", [])))
    text = "\n".join(f"{label}: {value}" for label, _, value in fields)
    analysis = Analysis(title, text, fields=[StatedField(*field) for field in fields], **more)
    workspace.records.put_analyses({number: analysis})
    return number


def amend(workspace, number, **changes):
    Curation(workspace).correct(number, structs.replace(workspace.records.correction(number), **changes))


def test_undoing_a_decision_leaves_the_later_ones_and_can_be_undone(any_workspace):
    workspace = any_workspace
    catalogued(workspace, "a", "Mill", ("Date", "date", "1901"), ("Maker", "creator", "Hall"))
    amend(workspace, 1, title="Corn mill", values={"date": ["1902"]})
    amend(workspace, 1, title="Water mill", values={"date": ["1902"], "creator": ["Reed"]})

    def after_undoing(decision):
        Curation(workspace).undo(decision)
        (record,) = workspace.catalogue.published()
        return [record.title, *record.values("date", "creator")]

    assert after_undoing(1) == ["Water mill", "1901", "Reed"]
    assert after_undoing(3) == ["Water mill", "1902", "Reed"]
    assert after_undoing(2) == ["Corn mill", "1902", "Hall"]


@pytest.mark.parametrize(("column", "before", "after"), [("Painter", "", "creator"), ("creator", "creator", "")])
def test_a_correction_follows_its_label_when_that_is_mapped_anew(workspace, column, before, after):
    catalogued(workspace, "a", "Mill", ("Painter", before, "Hall"))
    amend(workspace, 1, values={column: ["Reed"]})
    catalogued(workspace, "a", "Mill", ("Painter", after, "Hall"))
    assert workspace.catalogue.some([1])[0].fields == [StatedField("Painter", after, "Reed")]


def test_a_corrected_value_or_short_title_leaves_all_that_is_derived(workspace):
    fields = [("Date", "date", "1777"), ("Maker", "creator", "Ann Sekret"), ("Note", "", "Quux Mill, from the road")]
    derived = {"entities": Entities(["Ann Sekret"], dates=["1777"]), "keywords": ["Sekret", "Quux", "road"]}
    derived |= {"friendly_title": "Quux Mill – Ann Sekret, 1777", "friendly_path": "discover/1/quux-mill"}
    catalogued(workspace, "a", "Quux Mill", *fields, tags=[Meta("citation_date", "1777/01/01")], **derived)
    amend(workspace, 1, title="Corn Mill", values={"date": ["1902"], "creator": ["Ben Reed"]})
    export(workspace, ExportOptions(format=["rdfa", "rdf", "csv", "text"]))
    written = "".join(path.read_text() for path in workspace.discovery.glob("*/*.*") if path.parent.name != "raw")
    assert re.findall(r"(?i)\b1777\b|sekret|quux", written) == []
    assert "Maker: Ben Reed" in written


def test_the_duplicate_that_is_kept_takes_over_the_corrections(workspace):
    catalogued(workspace, "a", "Mill")
    catalogued(workspace, "b", "Mill", similar_to=1)
    amend(workspace, 1, title="Water mill")
    Curation(workspace).keep(2)
    assert [(record.number, record.title) for record in workspace.catalogue.published()] == [(2, "Water mill")]


def test_a_dropped_name_stays_dropped_in_another_form(workspace):
    catalogued(workspace, "a", "Diary", entities=Entities(["Ann Sekret"]))
    amend(workspace, 1, dropped_names=["Ann Sekret"])
    catalogued(workspace, "a", "Diary", entities=Entities(["Mrs Ann Sekret", "Sekret", "Ann Hall"]))
    assert workspace.catalogue.some([1])[0].entities.people == ["Ann Hall"]
