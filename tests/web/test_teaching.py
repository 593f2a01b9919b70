"""Lessons by pointing, the Review screen, merges and plan files, through the routes that the screens use."""

from datetime import timedelta
from io import BytesIO

import pytest
from selectolax.lexbor import LexborHTMLParser

from dewdrop.jobs.analysis.analyse import analyse
from dewdrop.jobs.running import running
from dewdrop.jobs.survey.survey import STEP, survey
from dewdrop.model import Correction, Doubt, FoundBy, now
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.plan.model import Plan, PlannedControl
from dewdrop.store.curation import Curation
from dewdrop.store.workspace import Workspace
from dewdrop.web import activity
from tests.support.stored import SITE
from tests.support.web import visitor, words_of
from tests.web import prints
from tests.web.prints import mark, save_marks, try_marks, values


@pytest.fixture
def room(workspace, commands):
    return prints.fill(workspace)


@pytest.fixture
def client(workspace):
    return visitor(workspace)


def test_the_place_that_was_pointed_at_wins_over_the_same_words_elsewhere(workspace, room, client, commands):
    year = mark(client, room["prints/0"], "field", "Leeds, 1900", "date", "1900")
    shown = try_marks(client, year)
    assert "Date: filled in 12 of the 12 items tried" in words_of(shown["html"])
    assert "Date" in shown["outlines"]["texts"][year["part"]]
    assert workspace.plans.rules() == Plan() and not commands
    save_marks(client, year, mark(client, room["prints/0"], "field", "Leeds, 1900", "coverage", "Leeds"))
    assert commands[0][0] == "analyse"
    assert values(workspace, room["prints/7"], "date") == ["1893"]
    assert values(workspace, room["prints/7"], "coverage") == ["Hull"]


def test_a_part_that_is_no_field_is_no_longer_read(workspace, room, client):
    save_marks(client, mark(client, room["prints/1"], "no-field", "Box 4"))
    survey(workspace)
    labels = [one.label for one in workspace.plans.found([room["prints/5"]])[room["prints/5"]].findings.fields]
    assert "Shelf" not in labels and "Engraver" in labels


def test_a_later_lesson_on_one_place_replaces_the_earlier(workspace, room, client):
    for column in ("coverage", "publisher"):
        save_marks(client, mark(client, room["prints/1"], "field", "York", column))
        assert values(workspace, room["prints/2"], column) == ["Hull"]
    assert values(workspace, room["prints/2"], "coverage") == []


def test_a_block_is_one_item_and_another_is_none(workspace, room, client):
    donors = room["donors"]
    marks = [
        mark(client, donors, "entry", "Ann Hall"),
        mark(client, donors, "no-entry", "Piet Visser"),
        mark(client, donors, "field", "Thomas Reed of York", "title", "Thomas Reed"),
    ]
    assert "3 items found on 1 page" in words_of(try_marks(client, *marks)["html"])
    save_marks(client, *marks)
    survey(workspace)
    entries = [one.number for one in workspace.records.found_by(FoundBy.ENTRY)]
    assert [one.findings.title for one in workspace.plans.found(entries).values()] == list(prints.MAKERS[:3])
    assert client.get(f"/teach/{entries[0]}").location == f"/teach/{donors}"


def test_one_page_is_no_item_and_its_like_stay(workspace, room, client):
    save_marks(client, mark(client, room["prints/3"], "no-item"))
    survey(workspace)
    assert workspace.plans.survey().items == prints.SIZE - 1


def test_the_next_page_becomes_a_control_and_the_crawl_can_be_resumed(workspace, room, client, commands):
    review = save_marks(client, mark(client, room["list"], "next", "Onward"))["next"]
    survey(workspace)
    (template,) = (one for one in workspace.plans.plan().templates if one.controls)
    assert template.controls == [PlannedControl(select="//a[normalize-space()='Onward']", action="next")]
    assert template.kind == "list"
    client.send(client.page(review).css_first("form[action$=resume]").attributes["action"])
    assert commands[-1][-1] == SITE


def test_marks_that_cannot_be_met_are_explained_and_change_nothing(workspace, room, client):
    first, second = room["prints/1"], room["prints/2"]
    maker = mark(client, first, "field", "Thomas Reed", "creator")
    for marks, message in (
        ([maker | {"text": "Somebody else"}], "is not on the page"),
        ([maker, mark(client, second, "field", "Box 5", "creator")], "different places"),
        ([maker | {"part": "99999"}], "not on the stored page"),
        ([maker | {"part": "//a"}], "could not be read"),
        ([maker | {"column": " "}], "Give the field a name"),
        ([maker] * 41, "up to 40"),
        ([maker | {"record": 999}], "no stored page"),
        ([maker | {"says": "picture"}], "holds no picture"),
        ([maker | {"says": "no-entry"}], "not taken for an item"),
        ([mark(client, room[""], "field", "The prints", "title")], "Only an item has fields"),
    ):
        assert message in save_marks(client, *marks)["error"]
    assert workspace.plans.rules() == Plan()
    assert client.get(f"/teach/{10**30}").status_code == 404


def test_a_lesson_during_a_job_waits_for_it_and_outlasts_the_server(workspace, room, client, commands):
    with workspace.lock():
        client.send("/review/size", size="1,200")
        assert "The records will follow when the job" in client.words("/review")
    assert not commands
    visitor(workspace).page("/review")
    visitor(workspace).page("/review")
    assert [command[0] for command in commands] == ["analyse"]
    survey(workspace)
    assert "1,188 items are missing of the 1,200 that you count" in client.words("/review")


def test_a_lesson_during_a_survey_is_applied_by_the_next(workspace, room):
    Curation(workspace).teach(Plan(size=20), "Taught a size")
    survey(workspace, lambda step, *_: step == STEP and Curation(workspace).teach(Plan(size=30), "Taught another"))
    survey(workspace)
    assert workspace.plans.plan().size == 30


def test_lessons_that_wait_build_on_one_another(workspace, room, client):
    donors = room["donors"]
    save_marks(client, mark(client, donors, "items"))
    save_marks(client, mark(client, donors, "entry", "Ann Hall"))
    save_marks(client, mark(client, donors, "field", "Thomas Reed of York", "coverage", "York"))
    (rule,) = workspace.plans.rules().templates
    assert rule.entries
    survey(workspace)
    assert values(workspace, workspace.records.found_by(FoundBy.ENTRY)[2].number, "coverage") == ["Hull"]


def test_a_crawl_offers_the_review_after_a_minute(workspace, room, client, monkeypatch):
    with running(workspace, "site"):
        assert not client.get("/activity").json["review"]
        monkeypatch.setattr(activity, "now", lambda: now() + timedelta(minutes=1))
        assert client.get("/activity").json["review"]
        assert "hidden" not in client.page("/").css_first("#review-offer").attributes
    assert "Review what Dewdrop understood" in client.words("/")


def test_a_kind_of_page_is_overruled_and_that_is_undone(workspace, room, client, commands):
    review = client.page("/review")
    assert "Items: 12 pages" in words_of(review.html) and "Engraver" in words_of(review.html)
    client.send("/review/kind", template=review.css_first("[name=template]").attributes["value"], kind="page")
    survey(workspace)
    assert "Other pages: 12 pages Taught" in client.words("/review")
    assert "they are other pages" in client.words("/decisions")
    client.send("/decisions", undo=client.page("/review").css_first("[name=undo]").attributes["value"])
    assert [command[0] for command in commands] == ["analyse", "analyse"]
    survey(workspace)
    assert "Items: 12 pages" in client.words("/review")
    assert client.send("/review/kind", template="gone", kind="page").status_code == 409


@pytest.mark.parametrize(("answer", "items"), [("yes", prints.SIZE + 1), ("no", prints.SIZE)])
def test_a_question_is_answered_with_one_click(workspace, room, client, answer, items):
    asked = workspace.plans.survey()
    asked.questions = [Doubt("kind", "they were not taken for items", SITE + "donors", "", 9)]
    workspace.plans.put(workspace.plans.plan(), asked)
    assert "Are these 9 pages items?" in client.words("/review")
    client.send("/review/answer", url=SITE + "donors", answer=answer)
    survey(workspace)
    assert workspace.plans.survey().items == items
    assert client.send("/review/answer", url=SITE + "donors", answer=answer).status_code == 409


def test_a_size_that_is_no_number_is_refused(workspace, room, client):
    for typed in ("", "0", "-3", "1.5", "many", "9" * 5000):
        assert client.send("/review/size", size=typed).status_code == 400
    assert not workspace.plans.rules().size


def test_a_plan_travels_to_another_collection(workspace, room, client, tmp_path):
    save_marks(client, mark(client, room["prints/1"], "field", "York, 1899", "date", "1899"))
    survey(workspace)
    plan = client.get("/plan.toml").data
    with Workspace(tmp_path / "second", create=True) as second:
        other = visitor(second)
        for data, message in ((b'size = 3\ncolour = "red"', "mine.toml, line 2"), (b"\xff\xfe", "not UTF-8")):
            reply = other.send("/review/plan", plan=(BytesIO(data), "mine.toml"))
            assert reply.status_code == 400 and message in reply.text
        assert other.send("/review/plan", plan=(BytesIO(plan), "mine.toml")).status_code == 303
        assert values(second, prints.fill(second)["prints/4"], "date") == ["1896"]


def test_a_spreadsheet_of_examples_is_shown_before_it_is_kept(workspace, room, client):
    sheet = f"url,date\n{SITE}prints/1,1899\n{SITE}prints/2,1898\n".encode()
    shown = LexborHTMLParser(client.send("/review/examples", examples=(BytesIO(sheet), "two.csv")).text)
    assert "filled in 12 of the 12" in words_of(shown.html) and workspace.plans.rules() == Plan()
    client.send(
        "/review/lesson",
        **{name: shown.css_first(f"[name={name}]").attributes["value"] for name in ("lesson", "summary")},
    )
    assert values(workspace, room["prints/4"], "date") == ["1896"]
    faulty = client.send("/review/examples", examples=(BytesIO(sheet.replace(b"1898", b"1066")), "two.csv"))
    assert "two.csv, row 3" in faulty.text


def test_merges_are_shown_and_parted_and_no_lesson_overwrites_a_correction(workspace, commands, client):
    again = {f"print/view/{n}": prints.item(n, extra=f'<a href="/prints/{n}">Back</a>') for n in range(6)}
    room = prints.fill(workspace, {"prints/twin": prints.item(1), **again})
    pairs = {"prints/twin": "prints/1", "print/view/2": "prints/2"}
    Curation(workspace).correct(room["prints/5"], Correction(values={"date": ["1066"]}))
    assert f"{SITE}prints/twin Record {room['prints/twin']}: its content is identical" in client.words(
        f"/records/{room['prints/1']}"
    )
    assert f"{SITE}print/view/2 Record {room['print/view/2']}: it " in client.words(f"/records/{room['prints/2']}")
    for copy, item in pairs.items():
        client.send("/part", number=room[copy], item=room[item])
        assert SITE + copy not in client.words(f"/records/{room[item]}")
    save_marks(client, mark(client, room["prints/0"], "field", "Leeds, 1900", "date", "1900"))
    prints.fill(workspace, {"prints/third": prints.item(1)})
    analyse(workspace, AnalysisOptions())
    dates = {one.url.removeprefix(SITE): one.values("date") for one in workspace.catalogue.published()}
    assert (dates["prints/twin"], dates["prints/5"], dates["prints/6"]) == (["1899"], ["1066"], ["1894"])
    assert "print/view/2" in dates and not {"prints/third", "print/view/3"} & dates.keys()
    client.send("/decisions", undo=2)
    assert workspace.catalogue.some([room["prints/twin"]])[0].duplicate_of == room["prints/1"]


def test_only_a_curator_sees_stored_pages(workspace, room):
    stranger = visitor(workspace, host="0.0.0.0")
    for path in ("/review", "/plan.toml", "/teach/1", "/teach/1/page", "/teach/files/abc", "/targets/box?target=a"):
        assert "/sign-in" in stranger.get(path).location
    assert "Teach by pointing" not in stranger.words("/records/1")
