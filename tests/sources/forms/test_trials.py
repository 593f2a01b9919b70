"""Forms in made-up words, which are judged by their shape and by what they give."""

import re

import pytest

from tests.sources.forms.catalogues import detail, items
from tests.support.commands import dewdrop, gaps, records, status
from tests.support.site import Reply, Site, html, links

GO = '<input type="submit" value="Dabo">'


def menu(name, values):
    return f'<select name="{name}">{"".join(f"<option value={value}>Lumi {value}" for value in values)}</select>'


def listed(rows):
    return "<ul>" + "".join(f'<li><a href="/kesa/{item.code}">{item.title}</a>' for item in rows) + "</ul>"


def parts(form):
    return lambda rows, args: form + listed(rows["abc".index(args["view"]) :: 3] if "view" in args else [])


def ticks(rows, args):
    boxes = "".join(f'<input type="checkbox" name="{name}">' for name in "abc")
    return f"<form>{boxes}{GO}</form>" + listed(row for n, row in enumerate(rows) if "abc"[n % 3] in args)


def box(rows, args):
    found = [item for item in rows if args.get("zilo") and args["zilo"] in item.text.lower()]
    return f'<form><input name="zilo">{GO}</form>{listed(found)}'


def cascade(rows, args):
    if "ka" not in args:
        return f"<form>{menu('ka', 'ab')}{GO}</form>"
    form = f'<form><input type="hidden" name="ka" value="{args["ka"]}">{menu("view", "abc")}{GO}</form>'
    return parts(form)(rows["ab".index(args["ka"]) :: 2], args)


def cursor(rows, args):
    """A link that reverses the list stands before the one that goes on with it."""
    form, marks = f"<form>{menu('ka', 'ab')}{GO}</form>", ("pe", "ru", "so", "ti")
    if args.get("ka") != "a":
        return form
    at = marks.index(args.get("zu", "pe"))
    onward = f'<a href="?ka=a&zu={marks[at + 1]}">Fenu</a>' if rows[5 * at + 5 :] else ""
    shown = (rows[::-1] if "vo" in args else rows)[5 * at :][:5]
    return f'{form}<a href="?ka=a&vo=x">Vomi</a>{listed(shown)}<p>{onward}'


WAYS = {
    "menu": parts(f"<form>{menu('view', 'abc')}{GO}</form>"),
    "posted": parts(f'<form method="post">{menu("view", "abc")}{GO}</form>'),
    "radios": parts(
        "<form>" + "".join(f'<input type="radio" name="view" value="{v}">' for v in "abc") + f"{GO}</form>"
    ),
    "buttons": parts("<form>" + "".join(f'<button name="view" value="{v}">Lumi</button>' for v in "abc") + "</form>"),
    "ticks": ticks,
    "box": box,
    "cascade": cascade,
    "cursor": cursor,
}
ROWS = {name: items(f"{name.upper()}-", 18) for name in WAYS}
ITEM_PAGES = {f"/kesa/{item.code}": html(item.title, detail(item)) for rows in ROWS.values() for item in rows}


def crawl(site, folder, *options):
    dewdrop("crawl", site.url, "-w", folder, "--delay", 0, *options)


def codes(folder):
    return {record.url.rpartition("/")[2] for record in records(folder) if "/kesa/" in record.url}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    pages = {f"/{name}": lambda hit, name=name: html("Gura", WAYS[name](ROWS[name], hit.args)) for name in WAYS}
    site = Site({"/": html("Gura", "<p>The mill and the canal</p>" + links(*pages)), **pages, **ITEM_PAGES})
    crawl(site, folder := tmp_path_factory.mktemp("trials"))
    site.close()
    return codes(folder)


@pytest.mark.parametrize("way", WAYS)
def test_a_harmless_form_is_searched_whatever_its_words(found, way):
    assert {item.code for item in ROWS[way]} - found == set()


def test_a_form_that_could_change_something_is_not_sent_and_leaves_a_doubt(serve, tmp_path):
    marks, radios = menu("mo", range(1, 6)), '<input type="radio" name="mo" value="a"><input type="radio" name="mo">'
    fields = ('<input name="zilo">', marks, radios, f'<input type="hidden" name="ka" value="7">{menu("lo", "abc")}')
    pages = {f"/{n}": html("Gura", f'<p>Page {n}<form method="post">{one}{GO}</form>') for n, one in enumerate(fields)}
    site = serve({"/": html("Gura", links(*pages)), **pages})
    crawl(site, tmp_path)
    assert {hit.method for hit in site.hits} == {"GET"}
    assert (status(tmp_path).completeness, {doubt.kind for doubt in status(tmp_path).doubts}) == ("unknown", {"form"})


def test_a_switch_spoils_no_page_and_a_form_that_ignores_queries_is_dropped(serve, tmp_path):
    rows, words = ROWS["menu"], " ".join(item.text for item in ROWS["box"])

    def switch(hit):
        session = re.search("visit=(.+)", hit.headers.get("cookie", ""))
        spoilt.update([session[1]] if session else [])
        return Reply(html("Gura", "<p>Tebi"))

    def item(hit):
        return html("Nuli", "<p>Nuli") if hit.headers["cookie"][6:] in spoilt else ITEM_PAGES[hit.path]

    def home(hit):
        forms = f'<form action="/tebi">{menu("te", "xyz")}{GO}</form><form action="/still"><input name="q">{GO}</form>'
        cookie = {} if "cookie" in hit.headers else {"Set-Cookie": f"visit={len(site.hits)}"}
        return Reply(html("Gura", f"<p>{words}</p>{forms}{links('/further/on')}"), headers=cookie)

    spoilt = set()
    listing = {"/further/on": lambda hit: html("Gura", WAYS["menu"](rows, hit.args))}
    site = serve({"/": home, "/tebi": switch, "/still": html("Gura", "<p>Pano"), **listing})
    site.pages |= dict.fromkeys(ITEM_PAGES, item)
    crawl(site, tmp_path)
    assert spoilt
    assert {record.title for record in records(tmp_path)} >= {item.title for item in rows}
    assert sum(hit.path == "/still" for hit in site.hits) <= 15
    assert gaps(tmp_path) == {"search-found-nothing": 1}
