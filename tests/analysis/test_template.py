import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dewdrop.analysis.template import SiteTemplate
from dewdrop.extract.reader import read
from dewdrop.model import Block, Document, Page

THINGS = ["Mill", "Canal", "Bridge", "Harbour", "Abbey", "Castle", "Quarry", "Forge", "Chapel", "Weir"]
PLACES = ["Leeds", "York", "Bath", "Derby", "Ely", "Hull"]
MENU = "<a href=/>Home</a><br><a href=/find>Catalogue</a><br><a href=/visit>Visit us</a>"
FOOTER = "The Mill Lane Archive is open on weekdays from ten until four."

FRAMES = {
    "table": f"<table><tr><td>{MENU}<td>BODY</table><hr><font size=1>{FOOTER}</font>",
    "flat": f"<center><b>Mill Lane Archive</b></center>{MENU}<hr>BODY<hr>{FOOTER}<br>Seite erzeugt in 0.NUMBER s",
    "nested tables": f"""<table><tr><td colspan=2><h1>Mill Lane Archive</h1><tr><td><table><tr><td>{MENU}</table>
        <td>BODY<tr><td>Telephone:<td>01234 5678</table><p>Last updated NUMBER May 2003""",
    "divs": f"""<div id=a><h1>Mill Lane Archive</h1>{MENU}</div><div id=b><p><a href=/>Home</a> &gt; NAME</p>BODY
        <p><a href=/n>Next: item NUMBER</a></div><div id=c>{FOOTER}</div>""",
    "semantic": f"""<header><h1>Mill Lane Archive</h1></header><nav>{MENU} NAME</nav><main>BODY</main>
        <aside><h2>Recent</h2><a href=/r>Item NUMBER</a></aside><footer>{FOOTER} Visitor NUMBER</footer>""",
    "misnamed wrapper": f"<div class=menu-wrap><div class=nav>{MENU}</div>BODY</div><div id=footer>{FOOTER}</div>",
}
LAYOUTS = {
    "cells": ("<table>", "<tr><td><b>{}</b><td>{}", "</table>"),
    "header cells": ("<table>", "<tr><th>{}:<td><a href=/find>{}</a>", "</table>"),
    "terms": ("<dl>", "<dt>{}<dd>{}", "</dl>"),
    "lines": ("<p>", "<b>{}:</b> {}<br>", "</p>"),
    "headings": ("<div>", "<div class=element><h3>{}</h3><div class=text>{}</div></div>", "</div>"),
    "divs": ("<div>", "<div class=field-label>{}</div><div class=field-item>{}</div>", "</div>"),
}


def name(number):
    return f"{THINGS[number % 10]} at {PLACES[number // 10 % 6]}"


def story(number):
    return f"A view of the {name(number).lower()}, drawn from the towing path."


def documents(sources, site="archive.test"):
    addresses = [f"http://{site}/record.php?id={number}" for number in range(len(sources))]
    return [
        (url, read(Page(url, source.encode(), "text/html"))) for url, source in zip(addresses, sources, strict=True)
    ]


def clean(records):
    template = SiteTemplate()
    for record in records:
        template.learn(*record)
    template = pickle.loads(pickle.dumps(template))
    return [template.clean(*record) for record in records]


def pages(body, count=20, frame="table", title="Archive"):
    source = f"<title>{title}</title>{FRAMES[frame]}"
    return [
        source.replace("BODY", body(number)).replace("NUMBER", str(number + 1)).replace("NAME", name(number))
        for number in range(count)
    ]


def site(body, **options):
    return clean(documents(pages(body, **options)))


def article(number):
    return f"<h2>{name(number)}</h2><p>{story(number)}</p>"


@pytest.mark.parametrize("count", [3, 10, 60])
@pytest.mark.parametrize("frame", FRAMES)
def test_only_the_page_s_own_text_is_left(frame, count):
    for number, cleaned in enumerate(site(article, frame=frame, count=count)):
        assert (cleaned.title, cleaned.text, cleaned.metadata) == (name(number), f"{name(number)}\n{story(number)}", [])


@pytest.mark.parametrize("count", [3, 30])
@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_field_survives_even_if_all_records_share_it(layout, frame, count):
    def fields(number):
        return [("Artist", "Ann Lee"), ("Reference", f"MS {number}"), ("Date", "1850"), ("Medium", "Ink")]

    def record(number):
        start, row, end = LAYOUTS[layout]
        return f"<h2>{name(number)}</h2>{start}{''.join(row.format(*field) for field in fields(number))}{end}"

    for number, cleaned in enumerate(site(record, frame=frame, count=count)):
        assert cleaned.text.split("\n") == [name(number), *map(": ".join, fields(number))]
        assert [(meta.name, meta.value) for meta in cleaned.metadata] == fields(number)
        assert cleaned.title == name(number)


def test_a_site_teaches_its_own_labels():
    row = "<table><tr><td>Pencipta<td>Ann Lee<tr><td>Nomor<td>{}<tr><td>Catatan<td>"
    row += "<tr><td>Subjek<td><ul><li>Mills<li>Canals</table>"
    cleaned = site(lambda number: row.format(number))[4]
    assert cleaned.text == "Pencipta: Ann Lee\nNomor: 4\nSubjek: Mills; Canals"
    assert [block.text for block in cleaned.blocks if block.tag == "label"] == ["Pencipta", "Nomor", "Subjek"]


@pytest.mark.parametrize(
    "record",
    [
        "<h2>{name}</h2><p>Ann Lee</p><p>{story}</p>",
        "<h2>{name}</h2><p>{story}</p><p class=artist>Ann Lee</p>",
        "<h2>{name}</h2><p>{story}</p><p>{usual}</p>",
        "<h2>{name}</h2><p>{story}</p><p><a href=/who>{usual}</a></p>",
        "<h2>{name}</h2><p>{story}</p><p>Artist: Ann Lee</p>",
    ],
)
def test_a_shared_value_with_no_table_survives(record):
    def body(number):
        return record.format(name=name(number), story=story(number), usual="Bo Yu" if number % 4 == 3 else "Ann Lee")

    assert "Ann Lee" in site(body)[0].text


@pytest.mark.parametrize("notice", ["From Mill Lane Archive", "Click the picture to enlarge it", FOOTER + " Do ask."])
def test_a_notice_amid_the_text_goes(notice):
    cleaned = site(lambda n: f"<h2>{name(n)}</h2><p>{notice}<p>{story(n)}", title="NAME - Mill Lane Archive")
    assert cleaned[0].text == f"{name(0)}\n{story(0)}"


def test_the_current_item_of_a_menu_goes_with_the_menu():
    def page(current):
        menu = "<br>".join(thing if thing == current else f"<a href=/{thing}>{thing}</a>" for thing in THINGS)
        return f"<table><tr><td>{menu}<td><h1>{current}</h1>All about the {current}.</table>"

    assert [cleaned.text for cleaned in clean(documents([page(thing) for thing in THINGS]))] == [
        f"{thing}\nAll about the {thing}." for thing in THINGS
    ]


def test_tables_of_data_and_lists_of_works_are_not_the_page_s_metadata():
    data = "<table><tr><th>Date<th>Place<th>Price<tr><td>1850<td>Leeds<td>3s</table>"
    works = "<p>Title: Mills<br>Author: Ann Lee<p>Title: Canals<br>Author: Bo Yu"
    first, second = clean(documents([data, works]))
    assert (first.text, first.metadata, second.metadata) == ("Date | Place | Price\n1850 | Leeds | 3s", [], [])


def test_versions_of_one_text_keep_it():
    text = "".join(f"<p>{story(number) * 4}" for number in range(6))
    for cleaned in site(lambda number: f"{text}<p>Copy {THINGS[number]}", count=3):
        assert story(0) in cleaned.text and FOOTER not in cleaned.text


def test_a_list_of_links_is_content():
    index = "<h2>Contents</h2>" + "".join(f"<li><a href=/{number}>{name(number)}</a>" for number in range(9))
    assert site(lambda number: article(number) if number else index)[0].text.split("\n")[1:] == list(
        map(name, range(9))
    )


def test_sites_do_not_affect_each_other():
    alone = documents([f"<h1>Opening hours</h1><p>{FOOTER}"], "other.test")
    assert FOOTER in clean(documents(pages(article)) + alone)[-1].text


def test_a_small_section_of_a_large_site_loses_its_own_template():
    notice = "The letters were transcribed by volunteers, who welcome corrections."
    letters = [
        (f"http://archive.test/letters/{n}.htm", record[1])
        for n, record in enumerate(documents([f"{article(n)}<p>{notice}" for n in range(6)]))
    ]
    cleaned = clean(documents(pages(lambda number: f"<h2>Item</h2><p>Number {number}", count=600)) + letters)
    assert (cleaned[599].text[-10:], cleaned[-1].text) == ("Number 599", f"{name(5)}\n{story(5)}")
    assert FOOTER not in cleaned[599].text


@pytest.mark.parametrize("count", [3, 20])
@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("NAME | Mill Lane Archive", "<p>{story}"),
        ("Mill Lane Archive: NAME", "<p>{story}"),
        ("Archive :: Prints :: NAME - Leeds Libraries", "<p>{story}"),
        ("NAME [Mill Lane Archive]", "<p>{story}"),
        ("NAME on the Mill Lane Archive site", "<h1>{name}</h1><p>{story}"),
        ("Record NUMBER", "<h1>{name}</h1><p>{story}"),
        ("Untitled Document", "<font size=5>{name}</font><p>{story}"),
        ("", "<h2>Item details</h2><h3>{name}</h3><p>{story}"),
        ("Archive", "<meta name=DC.Title content='{name}'><meta property=og:title content=Archive><p>{story}"),
        ("Archive", "<h2>Record NUMBER</h2><table><tr><td>Title<td>{name}<tr><td>Notes<td>{story}</table>"),
        ("Archive", "<table><tr><td>Title<td>Dr<tr><td>Name<td>{name}</table>"),
        ("Archive", "<h2>{name}</h2><table><tr><td>Title<td>Dr<tr><td>Notes<td>{story}</table>"),
    ],
)
def test_each_record_has_its_own_title(title, body, count):
    cleaned = site(lambda number: body.format(name=name(number), story=story(number)), title=title, count=count)
    assert [record.title for record in cleaned] == list(map(name, range(count)))


@pytest.mark.parametrize("title", ["Leeds - York: a journey", "Minutes, 1921", "Untitled"])
def test_a_good_title_is_left_alone(title):
    sources = pages(article, title="NAME - Archive")
    sources[0] = f"<title>{title} - Archive</title><h1>{title}</h1><p>Words"
    assert clean(documents(sources))[0].title == title


def test_numbered_titles_are_not_swapped_for_a_subheading():
    cleaned = site(lambda number: f"<p>{story(number)}<h3>{name(number)}</h3>", title="Minutes of meeting NUMBER")
    assert cleaned[0].title == "Minutes of meeting 1"


def test_result_rows_keep_every_cell():
    def row(number):
        cells = [("Ref. no. 1", f"MS {number}"), ("Title", name(number)), ("Artist", "Ann Lee")]
        blocks = [
            Block(text, tag=tag, row=n)
            for n, cell in enumerate(cells, 1)
            for text, tag in zip(cell, ("th", "td"), strict=True)
        ]
        return "http://archive.test/find", Document("text/html", name(number), blocks)

    cleaned = clean([row(number) for number in range(20)])[0]
    assert (cleaned.title, cleaned.text) == (name(0), f"Ref. no. 1: MS 0\nTitle: {name(0)}\nArtist: Ann Lee")
    assert [meta.source for meta in cleaned.metadata] == ["row"] * 3


def test_files_keep_their_text_but_not_an_inherited_title():
    def file(number):
        blocks = [Block("Mill Lane Archive"), Block(name(number)), Block(story(number))]
        return f"http://archive.test/{number}.pdf", Document("application/pdf", "Letterhead", blocks)

    cleaned = clean([file(number) for number in range(5)])[2]
    assert (cleaned.title, len(cleaned.blocks)) == (name(2), 3)


TEXTS = st.sampled_from(["Artist", "Date:", "Title: x", "Home", "©", ":", "Next »", "Last updated 1", FOOTER * 3, "é"])
BLOCKS = st.builds(
    lambda text, place, tag, is_link, row: Block(text, place, tag, len(text) * is_link, row),
    TEXTS,
    st.sampled_from(["", "p", "nav/p", "main/p.date", "table/tr/td", "aside/p"]),
    st.sampled_from(["p", "td", "th", "dt", "dd", "h1"]),
    st.booleans(),
    st.integers(0, 2),
)


@given(
    st.lists(st.builds(Document, st.just("text/html"), TEXTS | st.text(), st.lists(BLOCKS, max_size=10)), max_size=6)
)
def test_no_record_is_emptied_and_no_word_is_invented(found):
    records = [("http://archive.test/", document) for document in found * 2]
    for (_, document), cleaned in zip(records, clean(records), strict=True):
        assert cleaned.title and bool(cleaned.text) == bool(document.blocks)
        assert all(block.text for block in cleaned.blocks)
        assert set(re.findall(r"\w+", cleaned.text)) <= set(re.findall(r"\w+", document.text))
