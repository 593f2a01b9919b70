import pytest

from dewdrop.extract.reader import read
from dewdrop.metadata.edtf import edtf
from dewdrop.metadata.stated import fields_of_metadata, stated_fields
from dewdrop.model import Meta, Page, StatedField
from dewdrop.options.retyping import is_retyped


@pytest.mark.parametrize(
    ("wording", "form"),
    {
        "ca. 1920": "1920~",
        "1890s": "189X",
        "Spring 1953": "1953-21",
        "[1912?]": "1912?",
        "3 de mayo de 1850": "1850-05-03",
        "1914-1918": "1914/1918",
        "before May 13 2013 CE": "../2013-05-13",
        "19th century": "18XX",
        "1800s": "",
        "03/05/1920": "",
        "in the reign of Anne": "",
        **{"AD 1066": "1066", "A.D. 79": "0079", "1290 H. [1873]": "1873", "AH 1290 (1873-74)": "1873/1874"},
        **{"1322 AH": "", "1322 A.H./1904 A.D.": "1904", "5640 A.M.": ""},
    }.items(),
)
def test_a_date_gains_its_edtf_form_only_if_it_has_one_meaning(wording, form):
    assert edtf(wording) == form


@pytest.mark.parametrize(
    ("label", "term"),
    {
        "Location": "coverage",
        "Source Identifier": "identifier",
        "Painter": "creator",
        "Fecha": "date",
        "Materia": "subject",
        "Derechos": "rights",
        "Provenance": "provenance",
        "Auteur(s) :": "creator",
        "Schlagwörter": "subject",
        "Shoe size": "",
    }.items(),
)
def test_labels_are_mapped_in_several_languages(label, term):
    assert [field.term for field in stated_fields([StatedField(label, "", "A 1920")], [])] == [term]


@pytest.mark.parametrize(
    "markup",
    [
        '<div itemscope itemtype="https://schema.org/Book"><span itemprop="author">Nora O\'Dell</span></div>',
        '<div vocab="https://schema.org/" typeof="Book"><span property="author">Nora O\'Dell</span></div>',
        '<span class="Z3988" title="ctx_ver=Z39.88-2004&amp;rft.au=Nora+O%27Dell"></span>',
        '<script type="application/ld+json">{"@type": "Book", "author": "Nora O&#039;Dell"}</script>',
    ],
)
def test_embedded_metadata_gives_a_creator(markup):
    document = read(Page("http://a.test/", f"<html><body><p>A book.</p>{markup}".encode(), "text/html"))
    assert [f.value for f in fields_of_metadata(document.metadata) if f.term == "creator"] == ["Nora O'Dell"]


@pytest.mark.parametrize(
    ("written", "saved", "is_same"),
    [
        ("1920-05-03", "03/05/1920", True),
        ("1920-05-03", "5/3/20", True),
        ("May 1920", "May-20", True),
        ("1-2", "01-Feb", True),
        ("007", "7", True),
        ("9780140449136", "9.78014E+12", True),
        ("1920-05-03", "1920-03-05", False),
        ("1920-05-03", "03/05/1820", False),
        ("1920-05-03", "04/05/1920", False),
        ("1920", "1921", False),
        ("1987.1", "1987.100", False),
        ("1987.100", "1987.1", True),
        ("1987.1", "1987,1", True),
        ("7", "007", False),
        ("1,200", "1200", True),
        ("1.200,50", "1200,5", True),
        ("1200", "1,200", False),
        ("1.5", "15", False),
        ("12E3", "1.20E+04", True),
        ("12345678901234567", "12345678901234500", True),
        ("9780140449136", "9780140449137", False),
        ("50%", "50.00%", True),
        ("10:30", "10:30:00 AM", True),
        ("10:30", "10:30:00 PM", False),
        ("1920-05-03T14:00", "1920-05-03 14:00:00", True),
        ("1920-05-03", "7429", True),
        ("1920-05-03", "7430", False),
        ("1850-05-03", "-18138", True),
        ("May 1920", "1920-05-01", True),
        ("May 1920", "1920-05-17", False),
        ("May 1905", "1950", False),
    ],
)
def test_what_a_spreadsheet_rewrites_is_told_from_an_edit(written, saved, is_same):
    assert is_retyped(written, saved) == is_same


def test_markup_in_a_tag_is_no_part_of_its_value():
    tags = [Meta("DC.creator", "Nora O&#039;Dell"), Meta("DC.description", "<p>A mill.<br />Its <wheel> is gone.</p>")]
    assert [one.value for one in fields_of_metadata(tags)] == ["Nora O'Dell", "A mill. Its <wheel> is gone."]
