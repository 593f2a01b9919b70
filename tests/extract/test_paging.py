"""Every source knows the same signs of a next page."""

import pytest

from dewdrop.extract.head import header_links
from dewdrop.extract.reader import read
from dewdrop.model import Page
from dewdrop.options.targets import Target
from dewdrop.sources.focus.feed import read_feed
from dewdrop.sources.forms.results.layouts import ResultsContext
from dewdrop.sources.forms.results.page import read_results
from dewdrop.sources.linked_data.rdf.links import Trail
from dewdrop.sources.linked_data.rdf.reader import read_rdf
from dewdrop.sources.links.navigation import is_navigation
from dewdrop.sources.links.traps import turns_page
from dewdrop.sources.listings.listing import Listing
from dewdrop.urls import shape

HERE, NEXT = "http://a.org/list", "http://a.org/list?at=x7"
HEADER = {"link": '</about>; rel=help, <?at=x7>; type="text/html"; rel="next"'}
ITEMS = "".join(f"<li><a href=/item/{n}>The mill, sheet {n}</a>" for n in range(3))


def next_pages(markup, headers):
    """As the link crawl, a harvest target and a form search each see them."""
    page = Page(HERE, f"<html><ul>{ITEMS}</ul>{markup}".encode(), "text/html; charset=utf-8", headers=headers)
    document = read(page)
    links = list(filter(is_navigation, document.links))
    turn = read_results(page, ResultsContext(action=HERE)).turn
    return (
        [link.url for link in links if turns_page(HERE, link, {shape(one.url) for one in links}, False)],
        [link.url for link in Listing(HERE, document, Target(url=HERE)).paging],
        [turn.submission.url] if turn else [],
    )


@pytest.mark.parametrize("text", ["Next »", "次へ", "berikutnya", "Halaman berikutnya", "Następna", "Load more", "›"])
def test_a_wording_is_known_to_all(text):
    assert next_pages(f"<p><a href=?at=x7>{text}</a>", {}) == ([NEXT],) * 3


@pytest.mark.parametrize(("markup", "headers"), [("", HEADER), ("<link rel='Next' href=?at=x7>", {})])
def test_rel_next_is_known_to_all(markup, headers):
    assert next_pages(markup, headers) == ([NEXT],) * 3


def test_a_title_turns_no_page():
    assert next_pages("<p><a href=?at=x7>The next war and its causes</a>", {}) == ([],) * 3


def test_feeds_and_rdf_follow_the_header():
    feed = b"<rss version='2.0'><channel><item><link>http://a.org/1</link></item></channel></rss>"
    assert read_feed(Page(HERE, feed, "application/rss+xml", headers=HEADER)).next_page == NEXT
    turtle = Page(HERE, b"<a> <b> <c> .", "text/turtle", headers=HEADER)
    assert [link.url for link in read_rdf(turtle, Trail(frozenset({"x"})), {}).document.links] == [NEXT]


def test_a_link_header_may_hold_semicolons_commas_and_capitals():
    page = Page(HERE, b"", headers={"link": '</a;v=1?b=2,3>; REL=Next; title="x, y; rel=up", </c>; rel=canonical'})
    assert next((link.url, link.rel) for link in header_links(page)) == ("http://a.org/a;v=1?b=2,3", "next")
    assert read(page).canonical == "http://a.org/c"
