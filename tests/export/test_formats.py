import csv
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import extruct
import pytest
from lxml import etree, html
from pyRdfa import pyRdfa
from rdflib import DC, RDF, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic
from warcio.archiveiterator import ArchiveIterator

from dewdrop.errors import DewdropError
from dewdrop.export import bundle, jsonl
from dewdrop.metadata import fields
from dewdrop.store.pages import Fetch
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.export.collection import (
    FOREIGN,
    HOSTILE_LINE,
    LETTER,
    LICENCE,
    NASTY,
    PUBLISHED,
    ROW,
    SCAN,
    exported,
    files_of,
    fill,
    schema,
)
from tests.support.programs import program, shared
from tests.support.stored import SITE, store, text_document

SCHEMA = Namespace(fields.SCHEMA)
PAGES = {"rdfa": "html", "jsonld": "html", "rdf": "rdf"}


def log_fetch(workspace, url, body, status=200, **headers):
    kept = workspace.pages.keep_body(body) if body else ""
    fetch = Fetch(crawl="c", generation=1, key=key_of(url), url=url, status=status, body=kept, headers=headers)
    workspace.pages.log(fetch)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("formats"), create=True) as workspace:
        fill(workspace)
        sent = {"content-encoding": "gzip", "content-length": "3", "set-cookie": "id=1", "x-note": "a\r\nb: é"}
        log_fetch(workspace, SITE + "r?a=1&b=2", b"<p>letter", **sent)
        log_fetch(workspace, SITE + "old", b"", 301, location="/new")
        log_fetch(workspace, SITE + "private", b"An earlier secret")
        log_fetch(workspace, SITE + "private?from=search", b"A secret diary")
        log_fetch(workspace, SITE + "down", b"", None)
        formats = (*PAGES, "csv", "jsonl", "text", "warc")
        exported(workspace, *formats, publisher="Mill Trust", rights=LICENCE, map="roads")
        yield workspace


def graph(workspace, name, number):
    """Read by a parser that had no part in the writing."""
    path = workspace.discovery / name / f"{number}.{PAGES[name]}"
    if name == "rdf":
        triples = subprocess.run([program("rapper"), "-q", path], capture_output=True, check=True)
        assert not triples.stderr
        return Graph().parse(data=triples.stdout, format="nt")
    if name == "rdfa":
        return pyRdfa(base=f"{SITE}rdfa/{path.name}", media_type="text/html").graph_from_source(
            io.StringIO(path.read_text())
        )
    (document,) = extruct.extract(path.read_text(), syntaxes=["json-ld"])["json-ld"]
    return Graph().parse(data=json.dumps(document), format="json-ld")


def schema_part(whole):
    part = Graph()
    part += (triple for triple in whole if triple[1] == RDF.type or triple[1].startswith(fields.SCHEMA))
    return part


@pytest.mark.parametrize("number", [LETTER, SCAN, NASTY, FOREIGN])
def test_three_formats_state_the_same_facts(done, number):
    rdfa, *others = (schema_part(graph(done, name, number)) for name in PAGES)
    least_triples = 8  # Graphs that were all but empty would agree too.
    assert len(rdfa) > least_triples
    for other in others:
        assert isomorphic(rdfa, other), rdfa.serialize() + other.serialize()


def test_the_facts_are_right(done):
    facts, work = graph(done, "rdfa", LETTER), URIRef(SITE + "r?a=1&b=2")
    expected = {
        RDF.type: SCHEMA.WebPage,
        SCHEMA.name: Literal("Letter to the mill – Ann Hall, spade", "en"),
        SCHEMA.url: URIRef(SITE + "r?a=1&b=2"),
        SCHEMA.sameAs: URIRef(SITE + "discover/1/letter-ann-hall"),
        SCHEMA.description: Literal("Une lettre", "fr"),
        SCHEMA.dateCreated: Literal("1850-05-03"),
        SCHEMA.image: URIRef(SITE + "a.jpg?w=1&h=2"),
        SCHEMA.encoding: URIRef(SITE + "MS%2012.pdf"),
        SCHEMA.license: URIRef(LICENCE),
    }
    assert {term: facts.value(work, term, any=False) for term in expected} == expected

    def named(term):
        return {(facts.value(it, RDF.type), str(facts.value(it, SCHEMA.name))) for it in facts.objects(work, term)}

    assert named(SCHEMA.author) == {(SCHEMA.Person, "Hall, Ann")}
    assert named(SCHEMA.mentions) == {
        (SCHEMA.Person, "Ann Hall"),
        (SCHEMA.Place, "Sheffield"),
        (SCHEMA.Organization, "Cutlers & Co"),
    }
    assert (work, DC.creator, Literal("Hall, Ann", "en")) in graph(done, "rdf", LETTER)


def test_no_author_or_date_is_invented(done):
    stated = set(graph(done, "rdf", SCAN).predicates(URIRef(SITE + "MS%2012.pdf")))
    assert SCHEMA.name in stated
    assert not stated & {SCHEMA.author, SCHEMA.dateCreated, SCHEMA.datePublished, DC.creator, DC.date}


def test_every_term_is_schema_orgs_and_fits_a_creative_work(done):
    vocabulary = json.loads(gzip.decompress(shared("data/specs/schemaorg-30.0.jsonld.gz").read_bytes()))
    terms = {term["@id"].removeprefix("schema:"): term for term in vocabulary["@graph"]}
    used = [field for field in vars(fields).values() if isinstance(field, fields.Field)]
    for field in used:
        term = terms[field.schema]
        assert "schema:supersededBy" not in term
        assert re.search(r"'schema:(CreativeWork|Thing)'", str(term["schema:domainIncludes"]))
        assert not field.thing or re.search(f"'schema:({field.thing}|Thing)'", str(term["schema:rangeIncludes"]))
    for number in (LETTER, SCAN):
        triples = schema_part(graph(done, "rdfa", number))
        nodes = {node for triple in triples for node in triple if node.startswith(fields.SCHEMA)}
        assert {node.removeprefix(fields.SCHEMA) for node in nodes} <= set(terms)


@pytest.mark.parametrize("name", PAGES)
def test_a_rows_address_is_its_page_in_that_format(done, name):
    page = URIRef(f"{SITE}{name}/{ROW}.{PAGES[name]}")
    assert graph(done, name, ROW).value(page, SCHEMA.isPartOf) == URIRef(SITE + "search")
    assert f"/discover/3/bob-reed {page}\n" in (done.discovery / name / "htmapper.txt").read_text()


@pytest.mark.parametrize("name", ["rdfa", "jsonld"])
def test_pages_have_a_canonical_link_hide_no_word_and_keep_text_as_text(done, name):
    letter, nasty = (html.parse(done.discovery / name / f"{number}.html") for number in (LETTER, NASTY))
    assert letter.xpath("//link[@rel='canonical']/@href") == [SITE + "r?a=1&b=2"]
    assert letter.xpath("//meta[@name='DC.description']/@*") == ["DC.description", "Une lettre", "fr"]
    assert letter.xpath("string(//meta[@name='keywords']/@content)") == "Mills, Canals"
    assert re.search("Suggested by a program.*shovel", letter.xpath("string(//aside)"), re.S)
    assert nasty.findtext(".//title") == nasty.findtext(".//h1") == HOSTILE_LINE
    assert not nasty.xpath("//b | //img")


@pytest.mark.parametrize("name", PAGES)
def test_sitemaps_are_valid_and_each_lists_one_site(done, name):
    def listed(file):
        sitemap = etree.parse(done.discovery / name / file)
        schema("sitemap.xsd").assertValid(sitemap)
        return [loc.text for loc in sitemap.iter("{*}loc")]

    row = f"{SITE}{name}/{next(one.number for one in done.catalogue.published() if one.source == 'row')}.{PAGES[name]}"
    assert {row, f"{SITE}{name}/index.html", *listed("sitemap-originals.xml")} == set(listed("sitemap.xml"))
    assert listed("sitemap-originals.xml") == [SITE + "r?a=1&b=2", SITE + "MS%2012.pdf", SITE + "show.cgi?MS12/3"]
    assert listed("other-sites/other.test/sitemap-originals.xml") == ["https://other.test/tokyo"]


def test_the_index_leads_to_every_record(workspace, monkeypatch):
    monkeypatch.setattr("dewdrop.export.discovery.INDEX_PAGE_SIZE", 2)
    for number in range(45):
        store(workspace, f"{SITE}{number}", text_document(f"Page {number}", "Words"))
    folder, seen, waiting = exported(workspace, "rdfa") / "rdfa", set(), {"index.html"}
    while waiting:
        seen.add(file := waiting.pop())
        waiting |= {link for link in html.parse(folder / file).xpath("//a/@href") if ":" not in link} - seen
    assert seen == {path.name for path in folder.glob("*.html")} >= {f"{n}.html" for n in range(1, 46)}
    assert not (folder / ".htaccess").exists()


def test_raw_records_keep_every_tag_in_order(done):
    letter, nasty = (etree.parse(done.discovery / "raw" / f"{number}.xml") for number in (LETTER, NASTY))
    assert letter.xpath("//meta/@name")[:3] == ["DC.Creator", "author", "dcterms.created"]
    assert letter.xpath("//date/@iso") == ["1850-05-03"]
    assert nasty.findtext("content").replace("\n", " ") == HOSTILE_LINE


def test_a_spreadsheet_reads_the_csv_as_text(done, tmp_path):
    command = [program("soffice"), f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless"]
    command += ["--infilter=CSV:44,34,76", "--convert-to", "fods", "--outdir", tmp_path]
    subprocess.run([*command, done.discovery / "csv/records.csv"], check=True, capture_output=True)
    sheet = etree.parse(tmp_path / "records.fods")
    rows = [["".join(cell.itertext()).strip() for cell in row] for row in sheet.iter("{*}table-row")]
    assert [row[0] for row in rows] == ["number", *map(str, PUBLISHED)]
    assert (rows[NASTY][2], rows[FOREIGN][2]) == ("'" + HOSTILE_LINE, "東京の手紙")
    assert not sheet.xpath("//@*[local-name()='formula']")


def test_a_long_text_is_cut_in_the_csv_and_whole_in_the_corpus(workspace):
    store(workspace, SITE + "long", text_document("Long", "😀" * 40_000))
    folder = exported(workspace, "csv", "text")
    (row,) = csv.DictReader((folder / "csv/records.csv").read_text("utf-8-sig").splitlines())
    excel_limit = 32_767  # UTF-16 units in a cell. Nearly all of them should be used.
    assert 0.9 * excel_limit < len(row["text"].encode("utf-16-le")) / 2 < excel_limit
    assert (folder / "text/1.txt").read_text() == "😀" * 40_000 + "\n"


def test_json_lines(done):
    lines = [json.loads(line) for line in (done.discovery / "jsonl/records.jsonl").read_text().splitlines()]
    assert [line["number"] for line in lines] == PUBLISHED
    assert lines[0]["metadata"][0].items() >= {"name": "DC.Creator", "value": "Hall, Ann"}.items()
    assert lines[0]["entities"]["places"] == ["Sheffield"]
    printed = json.loads(jsonl.line(done.catalogue.some([LETTER])[0]))
    assert lines[0] == {**printed, "publisher": "Mill Trust", "rights": LICENCE, "licence": LICENCE.replace("s:", ":")}


def test_the_web_archive_passes_warcios_check(done):
    path = done.discovery / "warc/crawl.warc.gz"
    check = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", path], capture_output=True, text=True)
    assert (check.returncode, check.stdout.count("digest pass")) == (0, 3)
    with path.open("rb") as file:
        _, letter, moved = ((record.http_headers, record.content_stream().read()) for record in ArchiveIterator(file))
    assert letter[1] == b"<p>letter"
    assert [name for name, _ in letter[0].headers] == ["x-note", "content-length"]
    assert (moved[0].get_statuscode(), moved[0]["location"]) == ("301", "/new")


def test_every_format_has_the_publisher_and_rights_and_nothing_withheld(done):
    names = bundle.exported(done)
    assert len(names) == 9
    for name in names:
        files = files_of(done.discovery / name)
        data = b"".join(gzip.decompress(data) if name == "warc" else data for data in files.values())
        assert b"Mill Trust" in data and LICENCE.encode() in data, name
        assert b"secret" not in data and b"/private" not in data and b"/copy" not in data, name


def test_the_zip_is_laid_out_for_the_server(done):
    archive = zipfile.ZipFile(io.BytesIO(b"".join(bundle.zipped(done, "rdfa"))))
    beside = {".htaccess", "htmapper.txt", "DEPLOY.txt", "sitemap.xml", "sitemap-originals.xml"}
    files = files_of(done.discovery / "rdfa")
    expected = {name if name in beside else f"rdfa/{name}": data for name, data in files.items()}
    assert {name: archive.read(name) for name in archive.namelist()} == expected
    with pytest.raises(DewdropError, match="not been exported"):
        bundle.zipped(done, "..")
