import pytest
from hypothesis import given
from hypothesis import strategies as st

from dewdrop.model import Analysis, Correction, Entities
from dewdrop.store.search import Search
from tests.support.commands import dewdrop
from tests.support.stored import SITE, store, text_document

PAGES = [
    ("Minutes", "Filler text. " * 60 + "The committee visited two mills near the canal. " + "More filler. " * 60),
    ("The old mill", "A water mill, and the café beside the mill race. MS 12/3."),
    ("Garage", "An automobile is for sale."),
    ("手紙", "東京の図書館にあります。"),
]


def fill(workspace):
    for number, (title, text) in enumerate(PAGES, 1):
        where = {"institution": "Leeds Library" if number < 3 else "York", "content_type": "report" * (number == 1)}
        store(workspace, f"{SITE}{number}", text_document(title, text), **where)


@pytest.fixture
def search(any_workspace):
    fill(any_workspace)
    names = [Entities(["Ann Lee", "Tom Hill"], ["Leeds"]), Entities(["Ann Lee"]), Entities(), Entities()]
    analyses = {n + 1: Analysis(*PAGES[n], entities=names[n], synonyms=["car"] * (n == 2)) for n in range(4)}
    any_workspace.records.put_analyses(analyses)
    search = Search(any_workspace.db, any_workspace.catalogue)
    search.catch_up()
    return search


def numbers(search, *args, **options):
    return [hit.record.number for hit in search.find(*args, **options).hits]


def test_finding(search):
    expected = {
        "mill": [2, 1],
        "MILLS canal": [1],
        "the mill's canal": [1],
        "car": [3],
        "tom hill": [1],
        "CAFE": [2],
        '"mill race"': [2],
        "“race mill”": [],
        "auto*": [3],
        "automobi*": [3],
        "committee*": [1],
        "12/3": [2],
        "図書館": [4],
        "mill OR garage": [],
        "???": [],
        "": [1, 2, 3, 4],
    }
    assert {words: numbers(search, words) for words in expected} == expected
    assert numbers(search, offset=1, limit=2) == [2, 3]
    assert search.find("mill", offset=10**30)[:2] == (2, [])


def test_snippets_show_the_words_that_matched(search):
    for words, shown in (("canal mill", ["mills", "canal"]), ("cafe", ["café"]), ("図書", ["図", "書"]), ("car", [])):
        [(_, snippet)] = search.find(words).hits
        assert [snippet.text[start:end] for start, end in snippet.highlights] == shown
        assert 0 < len(snippet.text) < 230


def test_facets_count_all_matches_and_filter_them(search):
    facets = search.find("mill", limit=1, facet_size=5).facets
    assert facets["people"] == [("Ann Lee", 2), ("Tom Hill", 1)]
    assert facets["institution"] == [("Leeds Library", 2)]
    assert numbers(search, "", [("people", "Ann Lee"), ("places", "Leeds")]) == [1]
    assert numbers(search, "mill", [("institution", "leeds library"), ("content_type", "report")]) == [1]
    assert numbers(search, "mill", [("places", "Ann Lee")]) == []
    assert search.find("nothing", facet_size=5).facets["people"] == []


def test_corrections_and_later_crawls_reach_the_index(search, any_workspace):
    any_workspace.records.correct(1, Correction(title="Proceedings", dropped_names=["Tom Hill"]))
    search.reindex([1])
    assert (numbers(search, "proceedings"), numbers(search, "tom")) == ([1], [])
    any_workspace.records.correct(2, Correction(withheld=True))
    assert numbers(search, "mill") == [1]
    store(any_workspace, f"{SITE}3", text_document("Garage", "A bicycle."))
    search.catch_up()
    assert (numbers(search, "bicycle"), numbers(search, "automobile")) == ([3], [])


def test_a_record_with_very_many_words(search, any_workspace):
    text = " ".join(f"{n:x}-a-long-identifier-{n * 7919:040}" for n in range(30_000))
    store(any_workspace, f"{SITE}big", text_document("Big", f"gazetteer {text}"))
    search.catch_up()
    assert numbers(search, "gazetteer") == [5]


def test_whatever_is_typed_is_only_text(search):
    @given(st.text("mil \"'*():&|!^-\\%§\0\ud800é図", max_size=12) | st.text(max_size=20))
    def check(typed):
        assert search.find(typed, facet_size=1).total <= 4
        assert search.find("", [("people", typed)]).total == 0

    check()


def test_the_command_works_before_analysis(workspace):
    fill(workspace)
    done = dewdrop(
        "search", "-w", workspace.folder, "mills", "--institution", "Leeds Library", "--content-type", "report"
    )
    assert done.stdout.startswith(f"1. Minutes\n   {SITE}1\n   …")
    assert "two mills near" in done.stdout
    assert "dewdrop analyse" in done.stderr
    assert "No record" in dewdrop("search", "-w", workspace.folder, "zeppelin", expect=1).stderr
