"""No format gives an item more freedom than it states."""

import pytest
from lxml import etree

from dewdrop.export.aggregators import readiness
from dewdrop.jobs.export import export
from dewdrop.model import Analysis, StatedField
from dewdrop.options.export import ExportOptions
from dewdrop.store.curation import Curation
from tests.support.stored import SITE, store, text_document
from tests.support.web import visitor

BY = "http://creativecommons.org/licenses/by/4.0/"
IN_COPYRIGHT = "http://rightsstatements.org/vocab/InC/1.0/"
STATED = [
    [],
    [("CC BY 4.0", "")],
    [("All rights reserved", "")],
    [("All rights reserved.", "")],
    [("Not under this licence", BY)],
    [("CC BY 4.0", ""), ("Lent by the trust", "")],
]


@pytest.fixture
def client(workspace):
    for number, statements in enumerate(STATED, 1):
        store(workspace, f"{SITE}{number}", text_document(f"Mill {number}", f"Text {number}"))
        fields = [
            StatedField("Type", "type", "Photo"),
            *(StatedField("Use", "rights", *one) for one in statements),
        ]
        workspace.records.put_analyses({number: Analysis(f"Mill {number}", "Text", "en", fields=fields)})
    export(workspace, ExportOptions(format=["rdfa", "rdf", "text"], rights=BY, publisher="Mill Trust"))
    return visitor(workspace)


def offered(client):
    reply = etree.fromstring(client.get("/oai?verb=ListRecords&metadataPrefix=edm").data)
    return [one.xpath("string(*[local-name()='rights']/@*)") for one in reply.iter("{*}Aggregation")]


def test_only_an_item_that_states_just_a_licence_or_nothing_gets_one(workspace, client):
    assert offered(client) == [BY, BY, "", "", "", ""]
    for folder in ("rdfa", "rdf", "raw"):
        assert [BY in path.read_text() for path in workspace.discovery.glob(f"{folder}/[3-6].*")] == [False] * 4
    assert readiness(workspace).ready == 2


def test_the_owner_maps_each_statement_once_and_can_undo_it(workspace, client):
    assert "All rights reserved 2 Its own wording" in client.words("/fields")
    wordings = ["All rights reserved", "Lent by the trust"]
    assert client.send("/rights", wording=wordings, was=["", ""], licence=["http://a.test/", ""]).status_code == 400
    client.send("/rights", wording=wordings, was=["", ""], licence=[IN_COPYRIGHT, "credit"])
    assert offered(client) == [BY, BY, IN_COPYRIGHT, IN_COPYRIGHT, "", BY]
    Curation(workspace).undo(1)
    assert offered(client) == [BY, BY, "", "", "", ""]
