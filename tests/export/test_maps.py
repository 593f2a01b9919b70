import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dewdrop.errors import UsageError
from dewdrop.export.dcbot.keywords import Keywords
from dewdrop.export.dcbot.maps import Map, Rule, parse_map, read_map
from dewdrop.export.dcbot.records import record_text
from dewdrop.export.description import Publication
from dewdrop.model import Meta
from tests.export.collection import exported
from tests.support.programs import shared
from tests.support.stored import SITE, store, text_document

TAGS = [
    Meta("DC.Title.Alternative", "Weirs"),
    Meta("DC.TITLE", "Mills"),
    Meta("dc.Creator", "Ann Hall"),
    Meta("DC.Creator.Email", "ann@archive.test"),
    Meta("DCTERMS.creator", "Bob\nReed"),
    Meta("DC.creator.personalName.3", "Cy Young"),
    Meta("DC.Title", "Moulins", lang="fr-CA"),
    Meta("DC.Identifier", "0-14-1", scheme="ISBN"),
    Meta("DC.identifier", "(SCHEME=ISSN) 1234-5678"),
    Meta("dcterms.created", "1850"),
    Meta("Keywords", "water; wheels, corn"),
    Meta("description", "About mills"),
    Meta("Publisher", "Mill Press", source="row"),
]


@pytest.fixture
def keywords(workspace):
    store(workspace, SITE + "mills", text_document("Home", "One.", "Two.", metadata=TAGS))
    return Keywords(*workspace.catalogue.published(), Publication(SITE), Path("/files"))


def lines(text, keywords):
    return record_text(parse_map(text, "test.map"), keywords).splitlines()


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("S : DC.title, title", ["Mills"]),
        ("S : dc.source, title, dc.title", ["Home"]),
        ("S : dc.title.fr", ["Moulins"]),
        ("S : dcterms.alternative", ["Weirs"]),
        ("S : dc.creator", ["Ann Hall"]),
        ("M : dc.creator, title", ["Ann Hall", "Bob Reed", "Cy Young"]),
        ("M : dc.creator.email", ["ann@archive.test"]),
        ("M : dc.identifier.isbn", ["0-14-1"]),
        ("M : dc.identifier.issn", ["1234-5678"]),
        ("S : dc.date", ["1850"]),
        ("S : dc.date.created", ["1850"]),
        ("S : dc.publisher", ["Mill Press"]),
        ("S : dc.publisher, description", ["About mills"]),
        ("S : dc.subject", []),
        ("M : keywords", ["water; wheels, corn"]),
        ("K : dc.subject, keywords", ["water", "wheels", "corn"]),
        ("S : doc", ["One. Two."]),
        ("S : URI", [SITE + "mills"]),
        ("S : content_type", ["text/html"]),
        ("S : id", ["archive.test"]),
        ("R : title, url # neither is looked up", ["title, url"]),
        ("R : See: http://a.test:81/ at 10:30", ["See: http://a.test:81/ at 10:30"]),
    ],
)
def test_rules(keywords, rule, values):
    assert lines(f"index+\nField : {rule}", keywords) == [f"Field: {value}" for value in values]


def test_roads_records_open_with_their_type_and_handle(keywords):
    record = lines("A:S:fullfilename\nB:S:roadstimestamp\nC:R:a:b\ntemplate-type : R : IMAGE : text : 1", keywords)
    assert record[:3] == ["Template-Type: IMAGE", f"Handle: {keywords.filename}", f"A: /files/{keywords.filename}"]
    assert re.fullmatch(r"B: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d \+0000", record[3])
    assert record[4:] == ["C: a:b"]


def test_index_plus_types(keywords):
    text = "index+\nA : S : title : text : 2\nB:R:http://a.test/:link\nC : S : indextimestamp : date :"
    assert re.fullmatch(
        r"A \(text=2\): Home\|B \(link\): http://a.test/\|C \(date\): \d{14}", "|".join(lines(text, keywords))
    )


def test_raw_lines(keywords):
    raw = [line.rstrip("\n") for line in keywords.raw_lines()]
    assert raw[0] == f"0-url+{SITE}mills"
    assert {"0-title+Home", "0-dc.publisher+Mill Press", "3-dc.creator+Ann Hall", "5-dcterms.creator+Bob Reed"} < set(
        raw
    )
    assert all(re.fullmatch(r"\d+-[a-z0-9.-]+\+.+", line) for line in raw)


@pytest.mark.parametrize("saved", [str, str.upper, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_dc_bots_own_example(keywords, tmp_path, saved):
    (document,) = shared("seeds").glob("002_*")
    example = re.search(r"-+ Example begins.*Example ends -+", document.read_text(), re.S)[0]
    (tmp_path / "example.map").write_bytes(saved(example).encode())
    record = record_text(read_map(str(tmp_path / "example.map")), keywords).lower().splitlines()
    assert len(record) == 16
    assert {"title: mills", "format: text/html", "comments: created by automatic harvesting"} < set(record)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Title : X : title", "must be R, S, M or K"),
        ("Title : S : titel", "Did you mean 'title'"),
        ("Title : S : dc.title title", "not a keyword"),
        ("Title : S :", "no keywords"),
        (" : S : title", "no name"),
        ("Title S title", "expected"),
        ("raods", "expected"),
        ("Title : S : title : a : b : c", "five columns"),
        ("Index+", "for roads already"),
    ],
)
def test_a_mistake_names_its_line(line, message):
    with pytest.raises(UsageError, match=f"my.map, line 4: .*{message}"):
        parse_map(f"# A comment\n\nroads\n{line}\n", "my.map")


NAMES = st.text("abcXYZ-1", min_size=1).map(lambda name: "F" + name)
KEYWORDS = st.lists(st.sampled_from(["url", "dc.title", "content-type", "dc.creator.email"]), min_size=1).map(tuple)


@given(
    st.lists(st.builds(Rule, NAMES, st.sampled_from("SMK"), KEYWORDS, NAMES, NAMES), min_size=1),
    st.text(" \t\xa0"),
    st.text().map(lambda text: text.replace("\n", "")),
)
def test_spacing_letter_case_and_comments_mean_nothing(rules, gap, comment):
    rows = ([r.field, r.type.lower(), f"{gap},{gap}".join(r.keywords).upper(), r.itype, r.ivalue] for r in rules)
    written = [f"{gap}INDEX+", *(f"{gap}:{gap}".join(row) for row in rows)]
    assert parse_map(f"{gap}#{comment}\r\n\n".join(written), "") == Map("index+", tuple(rules))


@given(
    st.lists(st.sampled_from(["roads", "index+", ":", " : ", "\n", "R", "S", "url", "dc.", ","]) | st.text(max_size=3))
)
def test_any_file_is_a_map_or_gets_a_message(parts):
    try:
        assert parse_map("".join(parts), "my.map").rules
    except UsageError as error:
        assert str(error).startswith("my.map") and "\n" not in str(error)


@pytest.mark.parametrize(("name", "line"), [("roads", "Author-name: Bob Reed"), ("index+", "Creator (text): Bob Reed")])
def test_any_workspace_is_exported_by_a_built_in_map(workspace, keywords, name, line):
    assert line in (exported(workspace, "raw", map=name) / name / keywords.filename).read_text().splitlines()
