"""Decisions on a name for all its records, vocabularies, and links to authorities."""

import pytest
from rdflib import Graph, Namespace

from dewdrop.errors import UsageError
from dewdrop.jobs.export import export
from dewdrop.metadata.authorities import linked_names
from dewdrop.model import Analysis, Entities, Link, StatedField, SuggestedName
from dewdrop.options.export import ExportOptions
from dewdrop.sources.linked_data.vocabulary_file import read_vocabulary
from dewdrop.store.names import Names
from dewdrop.store.search import Search
from dewdrop.store.vocabulary import Concept, load_vocabulary
from tests.support.commands import dewdrop
from tests.support.stored import SITE, store, text_document
from tests.support.web import visitor

SCHEMA, VIAF, TERMS = Namespace("https://schema.org/"), "https://viaf.org/viaf/123", "https://terms.test/"
CONCEPTS = [Concept(TERMS + "1", ["Watermills", "Mills, water"]), Concept(TERMS + "2", ["Leeds"])]


def fill(workspace):
    fields = [StatedField("Artist", "creator", "Lee, Jo", VIAF), StatedField("Topic", "subject", "Watermill")]
    first = [SuggestedName("Ann Hall", "people", 0.9), SuggestedName("Leeds", "people", 0.8)]
    second = [SuggestedName("A. Hall", "people", 0.4), SuggestedName("Leeds", "people", 0.7)]
    for name, suggestions in (("a", first), ("b", second)):
        sure = Entities([one.name for one in suggestions if one.confidence > 0.5])
        analysis = Analysis(name, name, entities=sure, suggestions=suggestions, fields=fields)
        workspace.records.put_analyses({store(workspace, SITE + name, text_document(name, name)): analysis})


def test_a_name_is_merged_retyped_or_rejected_for_all_records_and_undone(any_workspace):
    fill(workspace := any_workspace)
    client = visitor(workspace)
    assert "A. Hall Too doubtful to publish" in client.words("/names")
    client.send("/names", name="A. Hall", action="accept", **{"as": "Ann Hall"})
    client.send("/names", name="Leeds", action="accept", group="places")
    first, second = workspace.catalogue.published()
    assert first.entities == second.entities == Entities(["Ann Hall"], ["Leeds"])
    assert (second.values("subject"), second.values("spatial")) == (["Watermill", "Ann Hall"], ["Leeds"])
    assert (first.confidence, first.values("subject")) == ({"Ann Hall": 0.9, "Leeds": 1}, ["Watermill"])
    assert Search(workspace.db, workspace.catalogue).numbers("", [("coverage", "Leeds")]) == [1, 2]
    client.send("/names", name="Leeds", action="reject")
    assert [record.entities.places for record in workspace.catalogue.published()] == [[], []]
    client.send("/decisions", undo="3")
    assert [record.entities.places for record in workspace.catalogue.published()] == [["Leeds"], ["Leeds"]]


def test_a_stated_name_is_respelled_and_what_would_do_nothing_is_refused(workspace):
    fill(workspace)
    client = visitor(workspace)
    client.send("/names?show=all", name="Lee, Jo", action="accept", **{"as": "Lee, Joanna"})
    client.send("/names?show=all", name="Watermill", action="accept", **{"as": "Watermills"})
    assert "as “Watermills”, in 2 records" in client.words("/names")
    for record in workspace.catalogue.published():
        assert (record.values("creator", "subject"), record.same_as) == (
            ["Lee, Joanna", "Watermills"],
            {"Lee, Joanna": VIAF},
        )
    assert Search(workspace.db, workspace.catalogue).numbers("", [("creator", "Lee, Joanna")]) == [1, 2]
    assert "can only be respelled" in client.send("/names", name="Lee, Jo", action="reject").text
    client.send("/names", name="Lee, Jo", action="clear")
    assert workspace.catalogue.some([1])[0].values("creator") == ["Lee, Jo"]


def test_sure_links_are_published_and_doubtful_ones_wait(workspace):
    def links():
        export(workspace, ExportOptions(format=["rdf", "jsonld", "rdfa"]))
        graph = Graph().parse(workspace.discovery / "rdf/1.rdf")
        found = {str(graph.value(thing, SCHEMA.name)): str(uri) for thing, uri in graph.subject_objects(SCHEMA.sameAs)}
        for page in ("jsonld/1.html", "rdfa/1.html"):
            assert all(uri in (workspace.discovery / page).read_text() for uri in found.values())
        return found

    fill(workspace)
    load_vocabulary(workspace, CONCEPTS)
    assert links() == {"Lee, Jo": VIAF, "Leeds": TERMS + "2"}
    assert "Watermills" in dewdrop("names", "-w", workspace.folder, "--show", "doubtful").stdout
    dewdrop("names", "-w", workspace.folder, "--confirm-link", "watermill", "--refuse-link", "Leeds")
    load_vocabulary(workspace, CONCEPTS)
    assert (links(), Names(workspace).listed("doubtful")[0]) == ({"Lee, Jo": VIAF, "Watermill": TERMS + "1"}, 0)


@pytest.mark.parametrize(
    "written",
    [
        f'Watermills,"Mills, water",{TERMS}1\nLeeds,,{TERMS}2'.encode(),
        f"URI;Label;Alt labels;Note\r\n\r\n{TERMS}1;Watermills;Mills, water;x\r\n{TERMS}2; Leeds ;;\r\n".encode(
            "utf-8-sig"
        ),
        f"uri\tterm\n{TERMS}1\tWatermills|Mills, water\n{TERMS}2\tLeeds\n".encode("utf-16"),
        f"""@prefix s: <http://www.w3.org/2004/02/skos/core#> .
        <{TERMS}1> s:altLabel "Mills, water"; s:prefLabel "Watermills"@en .
        <{TERMS}2> s:prefLabel "Leeds" .""".encode(),
    ],
)
def test_a_vocabulary_as_people_save_it(written):
    assert read_vocabulary(written, "terms") == CONCEPTS


def test_a_row_with_no_address_is_named():
    with pytest.raises(UsageError, match="row 2"):
        read_vocabulary(f"Leeds,{TERMS}2\nYork".encode(), "terms.csv")


def test_only_a_link_whose_words_are_a_name_identifies_it():
    links = [Link(VIAF, "Jo Lee"), Link(VIAF, "VIAF"), Link("https://viaf.org/", "About"), Link(SITE, "Home")]
    assert linked_names(links) == {"Jo Lee": VIAF}
