import csv
import io
import json

import pytest
from pyoxigraph import RdfFormat, parse

from dewdrop.errors import UsageError
from dewdrop.extract.rdf_graph import graph_of
from dewdrop.options.semweb import PREFIXES
from dewdrop.sources.linked_data.sparql import print_answer
from dewdrop.sources.linked_data.sparql_index import FOLDER
from dewdrop.store.graphs import Graphs
from dewdrop.store.history import History
from dewdrop.store.pages import Fetch, StoredPage
from tests.export.collection import exported

HEAD = "".join(f"@prefix {name}: <{address}> . " for name, address in PREFIXES.items())


def put(workspace, source, turtle):
    Graphs(workspace.db).put(graph_of(source, parse(HEAD + turtle, RdfFormat.TURTLE, base_iri="http://x/")))


def fetched(workspace, url, status, **fields):
    workspace.pages.log(Fetch(crawl="site:x", generation=1, key=url, url=url, status=status, **fields))


def printed(workspace, query, form="csv"):
    output = io.BytesIO()
    print_answer(workspace, query, form, output)
    return output.getvalue().decode()


def rows(workspace, query):
    return sorted(csv.reader(io.StringIO(printed(workspace, query).partition("\n")[2], newline="")))


def test_the_index_follows_the_database_without_being_made_again(any_workspace):
    workspace, values = any_workspace, "SELECT ?g ?v { GRAPH ?g { ?s <http://x/v> ?v } }"
    put(workspace, "http://x/big", "".join(f"<s{n}> <p> {n} ." for n in range(50)))
    put(workspace, "http://x/1", "[] <v> 1 .")
    put(workspace, "http://x/2", "[] <v> 2 .")
    fetched(workspace, "http://x/1", 404)
    assert rows(workspace, values) == [["http://x/1", "1"], ["http://x/2", "2"]]
    assert printed(workspace, "ASK { ?r scutter:skip [] }") == "true\n"
    assert History(workspace.db).skipped("site:x") == {"http://x/1": 404}
    (mark := workspace.folder / FOLDER / "mark").touch()
    put(workspace, "http://x/1", "[] <v> 3 .")
    fetched(workspace, "http://x/1", 200)
    assert rows(workspace, values) == [["http://x/1", "3"], ["http://x/2", "2"]]
    Graphs(workspace.db).remove("http://x/2")
    assert rows(workspace, "SELECT ?g { GRAPH ?g {} }") == [["http://x/1"], ["http://x/big"]]
    assert rows(workspace, "SELECT ?status { ?r scutter:latestFetch/scutter:status ?status }") == [["200"]]
    assert printed(workspace, "ASK { ?r scutter:skip [] }") == "false\n"
    assert mark.exists()


@pytest.mark.parametrize("name", ["contents.json", "store/CURRENT"])
def test_a_damaged_index_is_made_again(workspace, name):
    put(workspace, "http://x/1", "<s> <v> 1 .")
    before = rows(workspace, "SELECT ?v { ?s ?p ?v }")
    (workspace.folder / FOLDER / name).write_text("damaged")
    assert rows(workspace, "SELECT ?v { ?s ?p ?v }") == before == [["1"]]


def test_the_memory_of_a_site_crawl(workspace):
    headers = {"content-type": 'text/html; a="\x01"', "etag": '"7"', "last-modified": "Monday"}
    for page in ("http://x/a", "http://x/b"):
        fetched(workspace, page, 200, headers=headers)
        workspace.pages.put(StoredPage(key=page, crawl="site:x", url=page, links=["http://x/[1]", "http://y/"]))
    fetched(workspace, "http://x/[1]", 500, reason="server-error", detail="HTTP 500")
    assert rows(workspace, "SELECT ?from ?to { [] scutter:source ?to; scutter:origin ?from }") == [
        ["http://x/a", "http://x/%5B1%5D"],
        ["http://x/b", "http://x/%5B1%5D"],
    ]
    errors = "SELECT ?why { [] a scutter:Fetch; scutter:error [ a scutter:Reason; dc:description ?why ] }"
    assert rows(workspace, errors) == [["the server was busy or failed (HTTP 500)"]]
    validators = "SELECT DISTINCT ?tag ?day { [] scutter:etag ?tag; scutter:lastModified ?day }"
    assert rows(workspace, validators) == [['"7"', "Monday"]]


def test_from_chooses_graphs_and_loads_nothing(workspace, serve):
    site = serve({"*": "<urn:a> <urn:b> 9 ."})
    put(workspace, "http://x/1", '<s> <from> "from a service" .')
    put(workspace, "http://x/2", "<s> <from> 2 .")
    assert rows(workspace, "SELECT ?from FROM <http://x/2> { ?s ?p ?from }") == [["2"]]
    assert rows(workspace, f"SELECT ?v FROM <{site.url}> {{ ?s ?p ?v }}") == []
    assert rows(workspace, 'SELECT ?service { ?service <http://x/from> "from a service" } # SERVICE') == [
        ["http://x/s"]
    ]
    assert site.hits == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { SERVICE <URL> { ?s ?p ?o } }", "SERVICE is not supported"),
        ("SELECT * { FILTER EXISTS { sErViCe silent <URL> {} } }", "SERVICE is not supported"),
        ("PREFIX : <URL> PREFIX service: <URL> ASK { service:x {} }", "SERVICE is not supported"),
        ("ASK { ?s ?p 1SERVICE#\n<URL>{} }", "not valid"),
        ("ASK { \\u0053ERVICE <URL> {} }", "not valid"),
        ("LOAD <URL>", "only read"),
        ("DELETE WHERE { ?s ?p ?o }", "only read"),
        ("SELECT *\nWHERE { ?s ?p }", "line 2"),
        ("ASK " + "{" * 5000, "levels of brackets"),
    ],
    ids=len,
)
def test_a_query_can_only_read_the_workspace(workspace, serve, query, message):
    site = serve({})
    with pytest.raises(UsageError, match=message):
        printed(workspace, query.replace("URL", site.url))
    assert site.hits == []


def test_text_stays_text_in_each_form(workspace):
    put(workspace, "http://x/1", r'<s> <p> "=1+1\n\u001B[2J é"; <q> -5 .')
    query = "SELECT ?text ?number ?unbound { ?s <http://x/p> ?text; <http://x/q> ?number }"
    assert rows(workspace, query) == [["'=1+1\n [2J é", "-5", ""]]
    assert (
        printed(workspace, query, "table")
        == "text        number  unbound\n----------  ------  -------\n=1+1 [2J é  -5\n"
    )
    assert json.loads(printed(workspace, query, "json"))["results"]["bindings"][0]["text"]["value"] == "=1+1\n\x1b[2J é"
    assert rows(workspace, "CONSTRUCT WHERE { ?s <http://x/q> ?o }") == [["http://x/s", "http://x/q", "-5"]]
    assert json.loads(printed(workspace, "DESCRIBE <http://x/s>", "json"))[0]["@id"] == "http://x/s"


def test_select_all_keeps_the_order_of_the_query(workspace):
    assert printed(workspace, "SELECT * { ?s ?p ?o }") == "s,p,o\r\n"


@pytest.mark.slow
def test_a_long_chain_does_not_overflow_the_stack(workspace):
    assert printed(workspace, f"ASK {{ FILTER({'+'.join('1' * 12_000)} = 12000) }}") == "true\n"


def test_smushing(workspace, tmp_path):
    put(workspace, "http://x/1", '[] foaf:mbox <mailto:a@x>; foaf:name "Ann" . <b> owl:sameAs <a> . <c> <isbn> "1 2" .')
    put(workspace, "http://x/2", '<b> foaf:mbox <mailto:a@x>; foaf:nick "A" . <d> <isbn> "1 2"; foaf:name "Book" .')
    put(workspace, "http://x/3", "<isbn> a owl:InverseFunctionalProperty . <e> foaf:weblog <c> . <f> foaf:weblog <d> .")
    put(workspace, "http://x/4", '<g> foaf:mbox <mailto:>; foaf:name "G" . <h> foaf:mbox <mailto:>; foaf:name "H" .')
    plain, smushed = (
        list(parse(path=exported(workspace, "nquads", smush=smush) / "nquads/data.nq")) for smush in (False, True)
    )

    def pairs(name):
        return {(quad.subject.value[-1], quad.object.value[-1]) for quad in smushed if name in quad.predicate.value}

    assert len(plain) == 15
    assert pairs("name") | pairs("nick") == {("a", "n"), ("a", "A"), ("c", "k"), ("g", "G"), ("h", "H")}
    assert pairs("sameAs") == {("a", "b"), ("c", "d"), ("e", "f")}
    assert {quad.graph_name for quad in smushed} == {quad.graph_name for quad in plain}
