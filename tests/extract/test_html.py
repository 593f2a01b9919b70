import pytest

from dewdrop import urls
from dewdrop.extract.html import Addresses, addresses_of, contents, parse
from dewdrop.extract.reader import read
from dewdrop.model import Meta, Page

URL = "http://archive.test/a/p.htm"
PROSE = "<p>" + "The mill stood beside the canal for many years. " * 60


def html(source, content_type="text/html", url=URL, **headers):
    body = source if isinstance(source, bytes) else source.encode()
    return read(Page(url, body, content_type, headers={name.replace("_", "-"): v for name, v in headers.items()}))


def texts(source):
    return [block.text for block in html(source).blocks]


def targets(source, **options):
    return [link.url.removeprefix("http://archive.test") for link in html(source, **options).links]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("<table><tr><td>Subjects</td><td><ul><li>Mills<li>Canals</ul></td>", ["Subjects", "Mills", "Canals"]),
        ("<p>one\ftwo\x01three\0four&#1;five\x7fsix", ["one two three four five six"]),
        ("<p><b>M</b>ill<wbr>wright, water&shy;wheel&nbsp; race<br>sluice", ["Millwright, waterwheel race", "sluice"]),
        ("<form>Kept<select><option>no</select><button>no</button><textarea>no</textarea></form>", ["Kept"]),
        ("<script>no</script><style>no</style><template>no</template><svg><title>no</title></svg><!--no-->A", ["A"]),
        ("<h2>Mills<span>[<a href=?action=edit>edit</a>]</span></h2>", ["Mills"]),
        ("<h1>Mills<a href='#mills'>¶</a></h1><p>Note<a href='#n'>1</a>", ["Mills", "Note1"]),
        (
            "<pre>Title: Mills\nAuthor: Lee\n\nA first line\nthat runs on</pre>",
            ["Title: Mills", "Author: Lee", "A first line that runs on"],
        ),
    ],
)
def test_blocks(source, wanted):
    assert texts(source) == wanted


@pytest.mark.parametrize("tag", ["<font>", "<div>", "<table><tr><td>", "<a href=x.htm><b>"])
@pytest.mark.parametrize("count", [300, 3000])
def test_text_after_unclosed_tags_is_kept(tag, count):
    assert html(f"{tag}word " * count + "LAST").text.endswith("LAST")


def test_a_very_long_page_is_read_to_its_end():
    assert html("<p>" + "words " * 190_000 + "Ada Lovelace").text.endswith("Ada Lovelace")


def test_cells_share_a_row_and_links_know_their_block():
    document = html("<div id=rec7 class='item wide'><table><tr><th>Artist<td><a href=t.htm>Turner</a> (1775)<br>RA")
    label, value, more = document.blocks
    assert (label.tag, value.tag, more.tag) == ("th", "td", "p")
    assert label.row == value.row == more.row > 0
    assert (value.place, value.linked) == ("div#rec.item/table/tr/td", 6)
    assert [(link.text, link.block) for link in document.links] == [("Turner", 1)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("国立図書館の古い写真と手紙の目録です。明治時代の資料を公開しています。", "shift_jis"),
        ("Le café de l’hôtel “Métropole” était fermé — déjà en été.", "cp1252"),
        ("Grüße aus Köln", "utf-8-sig"),
        ("Grüße aus Köln", "utf-16"),
    ],
)
def test_undeclared_encodings(text, encoding):
    assert html(f"<html><p>{text}</p>".encode(encoding)).text == text


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (f"<!--{'x' * 5000}--><base href='/b/'><a href='x.htm'>x</a>", ["/b/x.htm"]),
        ("<frameset><frame src=menu.htm><noframes><a href=plain.htm>x</a></noframes>", ["/a/menu.htm", "/a/plain.htm"]),
        ("<iframe src=i.htm></iframe><map><area href=m.htm></map>", ["/a/i.htm", "/a/m.htm"]),
        ("<embed src=e.pdf><object data=o.pdf></object><img src=i.gif>", ["/a/e.pdf", "/a/o.pdf", "/a/i.gif"]),
        ("<a href='show.cgi?MS12/3'>x</a><a href=' MS 12.pdf#p2'>y</a>", ["/a/show.cgi?MS12/3", "/a/MS%2012.pdf"]),
        ("<a href='/r?a=1&copy=2&amp;b=3'>x</a>", ["/r?a=1&copy=2&b=3"]),
        ("<a href=#top>x</a><a href=mailto:a@b.test>x</a><a href='javascript:void(0)'>x</a><a name=n>x</a>", []),
        (
            "<link rel=stylesheet href=s.css><link rel='shortcut icon' href=f.ico><link rel=next href=2.htm>",
            ["/a/2.htm"],
        ),
        ("<a href=\"javascript:window.open('w.htm','n')\">x</a>", ["/a/w.htm"]),
        ("<a href=# onclick=\"popUp('big.php?id=3')\">x</a>", ["/a/big.php?id=3"]),
        ("<input type=button onclick=\"location.href='/next/'\">", ["/next/"]),
        ("<a href=# onclick=\"location='r.php?id=' + id\">x</a>", []),
        ("<select><option value=1850>a<option value=mills.htm>b</select>", ["/a/mills.htm"]),
    ],
)
def test_links(source, wanted):
    assert targets(source) == wanted


@pytest.mark.parametrize("base", [URL, "http://archive.test/", "http://archive.test/a/?q=b/c"])
@pytest.mark.parametrize("reference", ["x.htm", "b/c.d/e", "a/../b", "-", "b/", "a..b", "é.htm"])
def test_the_quick_way_to_resolve_agrees_with_the_full_one(base, reference):
    assert Addresses(base).resolve(reference) == urls.resolve(base, reference)


def test_a_query_is_encoded_as_its_page_is():
    source = "<a href='café?q=café'>x</a>".encode("cp1252")
    assert targets(source, content_type="text/html; charset=iso-8859-1") == ["/a/caf%C3%A9?q=caf%E9"]


@pytest.mark.parametrize("content", ["0;url=new.htm", "3; URL='new.htm'", "0,new.htm", " 0.5 ; Url = new.htm "])
def test_a_stub_sends_its_reader_on(content):
    assert html(f'<meta content="{content}" http-equiv="Refresh">Moved').refresh == "http://archive.test/a/new.htm"
    assert html("<p>Moved", refresh=content).refresh == "http://archive.test/a/new.htm"


@pytest.mark.parametrize(
    ("content", "body"),
    [("30", "News"), ("0;url=p.htm", "News"), ("900;url=out.htm", "A record"), ("5;url=n.htm", PROSE)],
)
def test_a_page_that_refreshes_is_not_always_a_stub(content, body):
    assert not html(f'<meta content="{content}" http-equiv="refresh">{body}').refresh


@pytest.mark.parametrize(
    ("meta", "header", "wanted"),
    [
        ("<meta name=ROBOTS content='NOINDEX, FOLLOW'>", "", (True, False)),
        ("<meta name=robots content=none>", "", (True, True)),
        ("<meta name=robots content='max-image-preview:none'>", "", (False, False)),
        ("<meta name=dewdrop content=nofollow><meta name=googlebot content=noindex>", "", (False, True)),
        ("", "noindex", (True, False)),
        ("", "googlebot: noindex, nofollow", (False, False)),
        ("", "googlebot: nofollow\ndewdrop: noindex", (True, False)),
        ("", "unavailable_after: 25 Jun 2030 15:00:00 GMT, nofollow", (False, True)),
    ],
)
def test_wishes_for_robots(meta, header, wanted):
    document = html(f"{meta}<p>Text", x_robots_tag=header)
    assert (document.noindex, document.nofollow) == wanted


def test_what_the_head_says():
    document = html(
        """<html lang=en-GB><title> A &lt;/script>\n<b> title</title><link rel=canonical href=/c>
        <script type="application/ld+json">{"name": broken</script>
        <meta name="DC.title" lang=fr content="Moulins"><meta name="DC.Date" scheme=W3CDTF content=1850>
        <link rel="DC.relation" href=r.htm><meta property="og:type" content=article><meta name=empty content="">
        <script type="application/ld+json">{"@graph": [{"@type": "WebSite", "name": "Site"},
          {"@type": "Book", "name": "Mills", "author": [{"@id": "#a"}, "Bo Yu"]}, {"@id": "#a", "name": "Ann Lee"}]}
        </script><a href=x.htm rel=NoFollow><img src=i.gif alt=Mill></a><form></form>"""
    )
    assert (document.title, document.language) == ("A </script> <b> title", "en-GB")
    assert (document.canonical, document.has_forms) == ("http://archive.test/c", True)
    assert (document.links[0].rel, document.links[0].text) == ("nofollow", "Mill")
    assert document.metadata == [
        Meta("DC.title", "Moulins", lang="fr"),
        Meta("DC.Date", "1850", scheme="W3CDTF"),
        Meta("DC.relation", "http://archive.test/a/r.htm"),
        Meta("og:type", "article"),
        *(
            Meta(name, value, source="json-ld")
            for name, value in [("@type", "Book"), ("name", "Mills"), ("author", "Ann Lee"), ("author", "Bo Yu")]
        ),
    ]


def test_one_element_can_be_read_alone():
    tree = parse(Page(URL, b"<base href=/b/><p>Before<div id=box><a href=x>In</a> it</div>After"))
    blocks, links = contents(tree.css_first("#box"), addresses_of(tree, URL))
    assert ([block.text for block in blocks], [link.url for link in links]) == (["In it"], ["http://archive.test/b/x"])


def test_only_a_blank_page_with_a_script_is_known_to_need_a_browser():
    shell = "<div id=root></div><noscript>This site does not work until you have turned JavaScript on.</noscript>"
    assert html(f"{shell}<script src=app.js></script>").needs_script
    assert not html(shell).needs_script
    assert not html(f"{PROSE}<script src=app.js></script>").needs_script


def test_pages_that_differ_only_in_values_have_the_same_traits():
    def traits(markup):
        return set(html(PROSE + markup).script_traits)

    first = traits("<p class=item1 onclick='show(1)'>Mill<script>count('mill', 1)</script>")
    assert first == traits("<p class=item22 onclick='show(22)'>Weir<script>count('weir', 22)</script>")
    assert first < traits("<p class=item1 onclick='show(1)'>Mill<script>count('mill', 1)</script><button>")
    assert first != traits("<p class=item1 onclick='show(1)'>Mill<script>list('mill', 1)</script>")
    assert traits("<button>Go</button><script type=application/ld+json>{}</script>") == set()
