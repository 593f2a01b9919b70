"""Listings that link to their own sorted and filtered views."""

from urllib.parse import urlencode

import pytest

from dewdrop.sources.links.navigation import is_export
from tests.support.commands import dewdrop, gaps, reasons, records
from tests.support.site import html

ITEMS = range(60)
FACETS = {"a": 2, "b": 3, "c": 4, "d": 5, "e": 7, "f": 11}


def faceted(item_link, cap):
    def answer(hit):
        args = hit.args
        if "id" in args:
            return html("Item", f"Item {args['id']}")
        chosen = {name: int(args[f"f[{name}]"]) for name in FACETS if f"f[{name}]" in args}
        found = [n for n in ITEMS if all(n % FACETS[name] == value for name, value in chosen.items())]
        found, page = found[:: -1 if args.get("sort") == "new" else 1][:cap], int(args.pop("page", 1))

        def link(text, **changes):
            return f'<a href="?{urlencode(args | changes)}">{text}</a> '

        rows = [f'<li><a href="{item_link}{n}">Drawing of a mill, number {n}</a>' for n in found[10 * page - 10 :][:10]]
        facets = [
            f"<li>{link(f'{name} {value}', **{f'f[{name}]': value})} ({len(found)})"
            for name in FACETS.keys() - chosen
            for value in sorted({n % FACETS[name] for n in found})
        ]
        turns = link("Next", page=page + 1) if 10 * page < len(found) else ""
        sorts = link("Oldest", sort="old") + link("Newest", sort="new")
        tool = f'<a href="/browse.json?{urlencode(args)}">Export</a>'
        return html("Browse", f"<ul>{''.join(sorted(facets))}</ul>{sorts}<ol>{''.join(rows)}</ol>{turns}{tool}")

    return answer


@pytest.mark.parametrize(("item_link", "cap"), [("/item?id=", 60), ("/item?id=", 20), ("?id=", 20)])
def test_views_are_followed_only_while_they_add_something(serve, tmp_path, item_link, cap):
    site = serve(dict.fromkeys(["/browse", "/item"], faceted(item_link, cap)))
    dewdrop("crawl", site.url + "browse?page=1", "-w", tmp_path, "--delay", 0)
    found = records(tmp_path)
    assert {record.text for record in found if "id=" in record.url} == {f"Item {n}" for n in ITEMS}
    assert len(found) < len(ITEMS) + 30
    assert len(site.hits) < len(ITEMS) + 120
    assert not [target for target in site.targets if ".json" in target]
    assert "spent-list" in reasons(tmp_path).values()


def test_rows_that_only_a_filter_shows_are_all_read(serve, tmp_path):
    def register(hit):
        choices = "".join(f'<a href="?filter={n}">{n}</a> ' for n in range(70))
        rows = (f"<p>Burial {hit.args['filter']}/{n}, in the north aisle" for n in range(5) if "filter" in hit.args)
        return html("Register", choices + "".join(rows))

    dewdrop("crawl", serve({"/": register}).url, "-w", tmp_path, "--delay", 0)
    assert len(records(tmp_path)) == 71


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("/ticket/4?format=csv", True),
        ("/ticket/4?version=2&format=rss", True),
        ("/ticket/4.json", True),
        ("/ticket/4?format=tablet", False),
        ("/report?format=csv", False),
    ],
)
def test_an_export_is_the_same_page_as_data(link, expected):
    assert is_export("http://archive.test/ticket/4", "http://archive.test" + link) is expected


def test_a_page_for_signing_in_is_no_record_and_no_gap(serve, tmp_path):
    form = '<form method="post"><input name="user"><input type="password" name="word"><button>Log in</button></form>'
    site = serve({"/": html("Home", '<p>The mill</p><a href="/login?g=home">Staff</a>'), "/login": html("Staff", form)})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert [record.title for record in records(tmp_path)] == ["Home"] and gaps(tmp_path) == {}
