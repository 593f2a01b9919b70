"""Fields are found by where they stand, whatever they are called."""

import pytest

from dewdrop.metadata.labels import read_label
from tests.support.catalogues import SIZE, Catalogue, published_items, stated

KNOWN = ["Creator", "Date", "Identifier", "Description"]


def with_body(body, **options):
    catalogue = Catalogue(**options)
    catalogue.body = body
    return catalogue


def by_title(workspace):
    found = {record.title: record for record in published_items(workspace)}
    assert len(found) == SIZE
    return found


def labelled(record):
    return {one.label: one.value for one in record.fields if one.term != "title"}


def test_labels_may_be_a_tables_column_heads(learned):
    def body(_, item):
        heads, cells = "".join(f"<th>{one}</th>" for one in KNOWN), "".join(f"<td>{one}</td>" for one in item.values)
        return f"<h1>{item.title}</h1><table><tr>{heads}</tr><tr>{cells}</tr></table>"

    found = by_title(learned((catalogue := with_body(body)).pages()))
    for item in catalogue.items:
        assert labelled(found[item.title]) == dict(zip(KNOWN, item.values, strict=True))


def test_labels_with_marks_and_one_that_a_single_page_has(learned):
    def pairs(number, item):
        rare = [("Watermark", "A crowned lily")] if number == 5 else []
        return [("Height, cm", str(20 + number)), ("No. of leaves", str(90 - number)), *rare, ("Date", item.year)]

    catalogue = with_body(lambda number, item: f"<h1>{item.title}</h1>{catalogue.rows(pairs(number, item))}")
    found = by_title(learned(catalogue.pages()))
    for number, item in enumerate(catalogue.items):
        assert labelled(found[item.title]) == dict(pairs(number, item))


def test_the_title_is_the_part_of_the_title_tag_that_the_page_shows(learned):
    catalogue = with_body(
        lambda _, item: f"<div>{item.title}</div>{catalogue.rows(zip(KNOWN, item.values, strict=True))}"
    )
    catalogue.item_page = lambda number, item: catalogue.frame(
        f"{item.title}: {item.maker}: 97801234567{number:02}", catalogue.body(number, item)
    )
    assert by_title(learned(catalogue.pages())).keys() == {item.title for item in catalogue.items}


def test_each_line_of_a_museum_label_is_a_field_and_its_term_is_said_to_be_inferred(learned):
    media, makers = ("Oil on canvas", "Ink on paper", "Bronze"), ("Ann Hall", "Thomas Reed", "Mary Lowe", "John Pike")

    def body(number, item):
        return (
            f"<img src='/pictures/{number}.jpg'><p>{makers[number % 4]}</p><p><i>{item.title}</i>, {item.year}</p>"
            f"<p>{media[number % 3]}</p><p>1987.{number + 1}</p>"
        )

    workspace = learned((catalogue := with_body(body)).pages())
    found = by_title(workspace)
    for number, item in enumerate(catalogue.items):
        record = found[item.title]
        terms = [stated(record, term) for term in ("creator", "date", "identifier")]
        assert terms == [[makers[number % 4]], [item.year], [f"1987.{number + 1}"]]
        assert media[number % 3] in stated(record)
    slots = [slot for template in workspace.plans.plan().templates for slot in template.fields]
    assert {"creator", "date", "identifier"} <= {slot.term for slot in slots if slot.inferred}


@pytest.mark.parametrize(
    ("label", "term"),
    [("Personal name", "creator"), ("Date of publication, distribution, etc. :", "issued"), ("Created on", "date")],
)
def test_marc_labels_have_terms(learned, label, term):
    assert read_label(label).term == term
    catalogue = Catalogue(layout="cells", labels=["Shelf", label, "Box", "Remark"])
    assert stated(by_title(learned(catalogue.pages()))[catalogue.items[0].title], term) == [catalogue.items[0].year]


def test_the_date_of_posting_is_not_the_objects(learned):
    def body(number, item):
        posted = f"<time datetime='2016-03-{number + 1:02}'>March {number + 1}, 2016</time>"
        return f"<h1>{item.title}</h1><p>{posted}</p><img src='/pictures/{number}.jpg'><p>{item.year}</p><p>{item.note}"

    found = by_title(learned((catalogue := with_body(body)).pages()))
    assert [stated(found[item.title], "date") for item in catalogue.items] == [[item.year] for item in catalogue.items]


def test_a_picture_on_another_host_is_the_items(learned):
    def body(number, item):
        rows = catalogue.rows(zip(KNOWN, item.values, strict=True))
        return f"<h1>{item.title}</h1><img src='http://pictures.test/{number}.jpg'>{rows}"

    catalogue = with_body(body)
    record = by_title(learned(catalogue.pages()))[catalogue.items[3].title]
    assert "http://pictures.test/3.jpg" in [file.url for file in record.files]


def test_a_line_of_a_bibliography_holds_a_name_a_title_and_a_date(learned):
    catalogue, names = Catalogue(), ("Hall, Ann", "Thomas J. Reed", "Mary Lowe")
    lines = "".join(
        f"<li>{names[at % 3]}. {item.title}, {item.year}. [ seen ]<blockquote>{item.note}</blockquote></li>"
        for at, item in enumerate(catalogue.items)
    )
    found = by_title(learned({"/": catalogue.frame("Works", f"<ol>{lines}</ol>")}))
    for at, item in enumerate(catalogue.items):
        assert [stated(found[item.title], term) for term in ("creator", "date")] == [[names[at % 3]], [item.year]]


def test_a_day_in_a_byline_is_the_date_of_an_item_that_has_no_other(learned):
    def body(number, item):
        byline = f"Sent in by {item.maker} on Sat, 06/{number + 1:02}/2009 - 02:{number + 10}"
        return f"<h1>{item.title}</h1><div>{byline}</div><img src='/pictures/{number}.jpg'><p>{item.note}</p>"

    found = by_title(learned((catalogue := with_body(body)).pages()))
    assert stated(found[catalogue.items[2].title], "date") == ["06/03/2009"]


def test_authors_stand_before_a_linked_title(learned):
    catalogue = Catalogue()
    authors = [f"{item.maker}, Ann Hall y Tom Reed" for item in catalogue.items]
    lines = "".join(
        f"<li>{authors[at]} - <a href='/papers/{at}.pdf'>{item.title}</a> ({at}-{at + 9})</li>"
        for at, item in enumerate(catalogue.items)
    )
    found = by_title(learned({"/": catalogue.frame("Papers", f"<ul>{lines}</ul>")}))
    assert [stated(found[item.title], "creator") for item in catalogue.items] == [[names] for names in authors]


def test_a_heading_that_begins_with_its_series_is_all_the_title(learned):
    catalogue = with_body(lambda number, item: f"<h1>Gothic Alphabets: {item.title}</h1><img src='/{number}.jpg'>")
    assert by_title(learned(catalogue.pages())).keys() == {f"Gothic Alphabets: {one.title}" for one in catalogue.items}
