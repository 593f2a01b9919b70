"""Reading results pages: their hits, their total and the way to the next page."""

import pytest

from dewdrop.model import Page
from dewdrop.sources.forms.results.layouts import ResultsContext
from dewdrop.sources.forms.results.page import Hit, read_results
from dewdrop.sources.forms.search_parameters import SearchParameterFinder, SearchParameters

SITE = "http://archive.test/"
TITLES = ("The mill at Ely", "History", "A plan of the mill and its pond")


def listing_of(body, word="mill", **known):
    context = ResultsContext(action=SITE + "s", box="q", asked={"q": word}, names={"q"}, text=word, **known)
    return read_results(Page(SITE + "s?q=mill", body.encode(), "text/html; charset=utf-8"), context)


def rows(pattern):
    return "".join(pattern.format(n=n, title=title) for n, title in enumerate(TITLES, 1))


LIST = f"<ol>{rows('<li><a href=/r/{n}>{title}</a> by Abbott, 1901')}</ol>"
FACETS = "".join(f"<li><a href='s?q=mill&year={year}'>Made in the year {year}</a> (4)" for year in range(1900, 1930))


@pytest.mark.parametrize(
    "body",
    [
        f"<ul>{FACETS}</ul>{LIST}",
        f"<nav>{''.join(f'<p><a href=/about/{n}>About the archive, part {n}</a>' for n in range(20))}</nav>{LIST}",
        f"<div class='page sidebar'>{LIST}</div>",
        rows("<a href=/r/{n}>{title}</a> <a href=/r/{n}/marc>MARC</a> <a href='/basket?add={n}'>Add to basket</a><br>"),
        rows("<div><font><a href=/r/{n}><img src=t.jpg></a><a href=/r/{n}>{title}</a>"),
        f"<table>{rows('<tr><td><a href=/artist/7>Abbott</a><td>{title}<td><a href=/r/{n}>View</a>')}</table>",
        f"<table>{rows('<tr><td>{n}<td><a href=/r/{n}>{title}</a><tr><td><td>Ink on paper, {n} sheets')}</table>",
        f"<table><tr>{rows('<td><a href=/r/{n}>{title}</a>')}</table>",
        "<table>" + rows("<tr onclick=\"location.href='/r/{n}'\"><td>{title}<td>Abbott") + "</table>",
        rows("<h3><a href=/r/{n}>{title}</a></h3><p>Ink on paper. <a href=/files/{n}.pdf>PDF</a></p>"),
        "<font>" * 3000 + LIST,
    ],
    ids=range(11),
)
def test_the_records_links_are_picked_out(body):
    assert [hit.url for hit in listing_of(body).hits] == [f"{SITE}r/{n}" for n in (1, 2, 3)]


def test_hits_may_have_several_kinds_of_address():
    paths = ("news/2001/mill.htm", "mill.pdf", "guide/mills.htm")
    body = "".join(f"<li><a href=/{path}>{title}</a> and so on" for path, title in zip(paths, TITLES, strict=True))
    assert [hit.url for hit in listing_of(f"<ul>{body}</ul>").hits] == [SITE + path for path in paths]


def test_hits_may_be_parts_of_pages():
    paths = [f"{folder}/mills.html#part-{n}" for folder in ("guide", "lists") for n in range(6)] + ["faq.html"]
    body = "".join(f"<li><a href=/{path}>Mills</a><p>{n} were built on the river" for n, path in enumerate(paths))
    found = {hit.url.partition("#")[0] for hit in listing_of(f"<ul>{body}</ul>").hits}
    assert found == {SITE + path.partition("#")[0] for path in paths}


@pytest.mark.parametrize(
    "body",
    [
        f"<table><thead><tr><th>Score<th>Title<th>Maker<tbody>{rows('<tr><td>9{n}%<td>{title}<td>Abbott')}</table>",
        f"<table><tr><th>Title<th>Maker{rows('<tr><td>{title}<td><a href=/artist/7>Abbott</a>')}</table>",
        "<table><tr><th>Title<th>Maker" + rows("<tr><td><a href=/{n}.jpg>{title}</a><td><a href=s?q=ab>Abbott</a>"),
        rows("<table><tr><td>Title<td>{title}<tr><td>Maker<td>Abbott</table>"),
        "<p>3 records found</p>" + rows("<p><b>Title:</b> {title}<br><b>Maker:</b> Abbott</p>"),
        "<div>" + rows("Title: {title}<br>Maker: Abbott<br><br>") + "</div>",
        "<pre>" + rows("Title: {title}\nMaker: Abbott\n\n") + "Page 1</pre>",
    ],
    ids=range(7),
)
def test_rows_without_pages_pair_each_label_with_its_value(body):
    documents = [hit.document for hit in listing_of(body).hits]
    assert [document.title for document in documents] == list(TITLES)
    blocks = [(block.text, block.tag, block.row) for block in documents[0].blocks]
    assert blocks == [("Title", "th", 1), (TITLES[0], "td", 1), ("Maker", "th", 2), ("Abbott", "td", 2)]


def test_a_help_page_or_a_banner_is_not_taken_for_results():
    banner = "<p>Search our 12,345 records</p>"
    template = listing_of(banner, wants_template=True).template
    tips = "<ul><li>Use <b>two</b> letters or more<li>Try a <b>place</b> name<li>Leave out <b>small</b> words</ul>"
    assert listing_of(banner + tips, template=template).hits == []
    assert listing_of(banner + LIST, template=template).total is None


def test_a_page_that_finds_nothing_lists_nothing():
    frame = "<p><a href=/help>Help</a></p><p><a href=/about>About us</a></p><p>Open daily</p>"
    template = listing_of(f"{frame}<p>Nothing matches mill.</p>", wants_template=True).template
    advice = "<p>Sorry, mill is too common.</p><p>Did you mean <a href=s?q=hill>hill</a>?</p>"
    assert listing_of(frame + advice, template=template).hits == []


@pytest.mark.parametrize(
    "pager",
    [
        "<a href=s?p=9>Last</a> <a href=s?p=2>Next page &raquo;</a>",
        "1 <a href=s?p=2>2</a> <a href=s?p=3>3</a> <a href=s?p=11>Next 10 pages</a>",
        "<a href=s?p=2>&rsaquo;</a> <a href=s?p=9>&raquo;</a>",
        "1-3 <a href=s?p=2>4-6</a>",
        "<a href=s?p=2>Nächste Seite</a>",
        "<a href=s?p=2>次へ</a>",
        "<a href=s?p=2><img src=/icons/next.gif></a>",
        "<a href=s?p=2 class='next page-numbers'>Older</a>",
        "<link rel=next href=s?p=2>",
        "<form action=s><button name=p value=1 disabled>1</button><button name=p value=2>2</button></form>",
        "<a href=# onclick='go(2)'>Next</a><script>function go(n) { location.href = 's?p=' + n; }</script>",
    ],
)
def test_the_next_page_is_found(pager):
    assert listing_of(LIST + pager).turn.submission.url == SITE + "s?p=2"


@pytest.mark.parametrize(
    "other",
    [
        "<a href=s?p=1>Previous</a> <li class=disabled><a href=s?p=2>Next</a>",
        "<a href=/news>Next steps for the archive</a>",
        "<form method=post action=/join><input name=email><input type=submit value=Next></form>",
    ],
)
def test_other_controls_do_not_turn_the_page(other):
    turn = listing_of(LIST + other).turn
    assert not (turn and turn.submission)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Results 1 - 10 of about 1,234", 1234),
        ("Page 1 of 12. 118 records found. Only the first 100 can be shown.", 118),
        ("Show 20 results per page. Your search for 1851 returned 37", 37),
        ("Treffer 11 bis 20 von 2.345", 2345),
        ("Zumo 87 kelata (0.125 bi)", 87),
        ("Pela 1 / 14", None),
        ("1 234 résultats", 1234),
        ("検索結果 全 56 件", 56),
        ("Showing the first 50 matches. Page 1 of 5", None),
    ],
)
def test_stated_totals(text, total):
    hits = "".join(f"<li><a href=/r/{n}>The mill</a>" for n in range(10))
    assert listing_of(f"<p>{text}</p><ul>{hits}</ul>", "1851").total == total


def learnt_from(*pages):
    finder = SearchParameterFinder(learnt := SearchParameters())
    for word, pattern in pages:
        hits = [Hit(SITE + pattern.format(n=n, id=len(title)), title, title) for n, title in enumerate(TITLES, 1)]
        finder.learn(hits, {"q": word}, word, 0)
    return "position only" if learnt.by_position else sorted(learnt.dropped)


def test_echoed_parameters_are_learnt_from_results_pages_alone():
    assert learnt_from(("mill", "r?id={id}&db=maps&q=mill&mark=%2Bmill&pos={n}")) == ["mark", "pos", "q"]
    assert learnt_from(("mill", "r?id={id}&db=maps&z=71"), ("plan", "r?id={id}&db=maps&z=72")) == ["z"]
    assert learnt_from(("maps", "r?id={id}&db=maps"), ("mill", "r?id={id}&db=maps")) == []
    assert learnt_from(("", "r?id={n}&db=maps")) == []
    assert learnt_from(("mill", "r?set=4&hit={n}")) == "position only"
