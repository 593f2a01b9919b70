"""The files behind players and viewers: read from the markup, or learned by watching a few pages."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from dewdrop.crawl.playing import loaded_media
from dewdrop.errors import UsageError
from dewdrop.extract.blocks import Addresses
from dewdrop.extract.captions import spoken_text
from dewdrop.extract.html import read_html
from dewdrop.extract.media import suffix_for
from dewdrop.extract.page_values import page_values
from dewdrop.learn.media import Observation, learn_media
from dewdrop.model import Media, Page
from dewdrop.plan.apply import apply
from dewdrop.plan.model import Plan, Template, TemplateKind
from dewdrop.plan.toml import from_toml, to_toml
from tests.support.commands import dewdrop, records
from tests.support.programs import program
from tests.support.site import Reply, Site, html, links

HOST = "http://example.org"
CAPTIONS = (
    "WEBVTT\n\nNOTE unheard\n\n1\n00:01.000 --> 00:02.000\n<v Ann>The zeppelin\n\n00:02.000 --> 00:03.000\nlanded.\n"
)


def read(body):
    return read_html(Page(f"{HOST}/i/1.html", html("A", body).encode(), "text/html"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<video poster=s.jpg><source src=f.mp4><track src=f.vtt></video>",
            "video /i/f.mp4, track /i/f.vtt, poster /i/s.jpg",
        ),
        ('<script>set({title: "talk.mp3", mp3: "\\/a\\/talk.mp3"}) // "/old.mp3"</script>', "audio /a/talk.mp3"),
        ("<script>var at = '/a/', n = 7; go(at + n + '.ogg', `${at}b.wav`)</script>", "audio /a/7.ogg, audio /a/b.wav"),
        ("<script>go(unknown + 'talk.mp3', '.mp3', 'audio/x-a.mp3')</script>", ""),
        ("""<div data-x='{"src":"/f.m3u8","still":"/s.png"}'></div>""", "video /f.m3u8, poster /s.png"),
        ("<a href=# onclick=\"hear('/a b.mp3')\">Hear</a>", "audio /a%20b.mp3"),
        ("<embed src=/p.swf flashvars='a=1&file=%2Ff.flv'>", "player /p.swf?a=1&file=%2Ff.flv, video /f.flv"),
        ("<object><param name=src value=t.ram></object>", "audio /i/t.ram"),
        ("<script>document.write('<embed src=\"/t.smil\">')</script>", "video /t.smil"),
        ("<param name=FlashVars value='zoomifyImagePath=/z/m/&x=1'>", "tiles /z/m/ImageProperties.xml"),
        ("<script>v(['/a.dzi', '/iiif/b/info.json'])</script>", "tiles /a.dzi, tiles /iiif/b/info.json"),
        ("<script>v('/z/{g}/{z}-{x}-{y}.jpg')</script>", "tiles /z/ImageProperties.xml"),
        ("<script>p = ['/b/p1.jpg', '/b/p2.jpg']</script>", "viewer /b/p1.jpg, viewer /b/p2.jpg"),
        ("<script>preload('/on.gif', '/off.gif'); p = ['/t/17.jpg', '/t/4.jpg']</script>", ""),
        ("<aside><b data-a=/other.mp3></b></aside>", ""),
        ("<iframe src=/maps/embed allowfullscreen></iframe>", ""),
        ("<div id=viewer></div><script>open('viewer', '/b.pdf')</script>", "file /b.pdf, player /i/1.html"),
        ("<div id=display data-a=1></div><footer><audio></audio></footer>", ""),
        ("<div class=player data-a=1>Loading</div>", "player /i/1.html"),
        ("<audio></audio>", "player /i/1.html"),
    ],
)
def test_what_a_page_names(body, expected):
    assert ", ".join(f"{one.tag} {one.url.removeprefix(HOST)}" for one in read(body).media) == expected


@pytest.mark.parametrize("tag", ["audio", "video", "object"])
def test_a_fallback_gives_its_links_and_no_text(tag):
    document = read(f"Before <{tag}><p>Your browser is old. <a href=a.mp3>Get it</a></p></{tag}> after")
    assert document.text.split() == ["Before", "after"]
    assert [link.url for link in document.links] == [f"{HOST}/i/a.mp3"]


def test_usual_suffixes():
    kinds = "audio/wav audio/x-wav image/jpg image/vnd.djvu image/x-djvu text/vtt audio/x-flac image/tiff audio/*"
    assert list(map(suffix_for, kinds.split())) == [
        *[".wav", ".wav", ".jpg", ".djvu", ".djvu", ".vtt", ".flac", ".tiff"],
        "",
    ]


@pytest.mark.parametrize(
    "text",
    [
        CAPTIONS,
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>The zeppelin</i>\r\nlanded.",
        "<tt xmlns='x'><head>unheard</head><body><p begin='1s'>The zeppelin<br/>landed.</p></body></tt>",
    ],
)
def test_captions_give_their_words(text):
    assert spoken_text(text) == "The zeppelin landed."


@pytest.mark.parametrize(
    ("body", "loaded"),
    [
        (lambda n: f"<p data-n=1 data-id=x{n}>", lambda n: [f"/get?id=x{n}&v=1"]),
        (lambda n: "<audio></audio>", lambda n: [f"/a/{n:04}.mp3"]),
        (lambda n: f"<script>go('s{n % 2}', ['a{n}', 'b{n}'])</script>", lambda n: [f"/s{n % 2}/{x}{n}" for x in "ab"]),
        (lambda n: f"<p data-b=k{n} data-n={n + 1}>", lambda n: [f"/k{n}/p{page:03}.jpg" for page in range(1, n + 2)]),
    ],
)
def test_what_three_pages_loaded_tells_what_another_would(body, loaded):
    def observed(n):
        url = f"{HOST}/i/{n}.html"
        media = [Media(HOST + path, "viewer") for path in loaded(n)]
        return Observation(url, page_values(LexborHTMLParser(body(n)), url), Addresses(url).resolve, media)

    template = Template(name="items", kind=TemplateKind.ITEM, media=learn_media([observed(n) for n in (1, 2, 3)]))
    printed = to_toml(Plan(templates=[template]))
    plan = from_toml(printed, "plan")
    assert "example.org" not in printed
    assert apply(plan, plan.templates[0], f"{HOST}/i/12.html", [body(12)]).media == observed(12).loaded


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("/z/TileGroup0/1-0-0.jpg /z/TileGroup0/1-0-1.jpg", "/z/ImageProperties.xml"),
        ("/i/a/0,0,512,512/256,/0/default.jpg", "/i/a/info.json"),
        ("/b/p10.jpg /b/p8.jpg /b/p9.jpg", "/b/p8.jpg /b/p9.jpg /b/p10.jpg"),
        ("/t/0/0.png /t/0/1.png /t/1/0.png /t/1/1.png", ""),
    ],
)
def test_tiles_are_no_pages(asked, expected):
    pictures = dict.fromkeys((HOST + path for path in asked.split()), "image")
    assert [media.url.removeprefix(HOST) for media in loaded_media(pictures, turned=pictures)] == expected.split()


def test_a_blank_with_no_place_is_refused():
    with pytest.raises(UsageError, match="line 6"):
        from_toml('[[template]]\nname="a"\nkind="item"\n[[template.media]]\nkind="audio"\naddress="/{1}"', "plan")


def catalogue(players, more):
    def item(n, player):
        rows = f"<dt>Creator</dt><dd>Maker {'abcdefgh'[n] * 3}</dd><dt>Date</dt><dd>19{n}0</dd>"
        return html(f"Piece {n}", f"<h1>Piece {n}</h1><div>{player}</div><dl>{rows}</dl><a href=/>Home</a>")

    pages = {f"/i/{n}": item(n, player) for n, player in enumerate(players, 1)}
    return Site({"/": html("Pieces", "".join(f"<li>{links(path)}" for path in pages)), **pages, **more})


def run(site, folder, *options):
    dewdrop("run", site.url, "-w", folder, "--delay", 0, "--format", "csv", *options)
    site.close()
    return {int(one.url[-1]): one for one in records(folder) if "/i/" in one.url}


def files(record):
    return [f"{file.role} /{file.url.split('/', 3)[3]}" for file in record.files]


def test_with_no_browser(tmp_path):
    site = catalogue(
        [
            "<video src=/f.mp4 poster=/still.jpg><track src=/f.vtt srclang=en>Your browser is old.</video>",
            "<div id=z></div><script>Zoomify.show('z', '/z/map')</script><img src=/small.jpg>",
            "<div class=player data-settings=/3.json></div>",
            "<iframe src=https://films.invalid/embed/4 allowfullscreen></iframe>",
            "<div id=player></div><script>start('player', 5)</script><a href=/5.pdf>Read</a>",
            "<embed src=/p.swf flashvars=file=/star-spangled-banner.mp3>",
        ],
        {
            "/f.vtt": Reply(CAPTIONS, content_type="text/vtt"),
            "/z/map/ImageProperties.xml": '<IMAGE_PROPERTIES WIDTH="900" HEIGHT="600" TILESIZE="256"/>',
            "/3.json": json.dumps({"sides": [{"u": "/3a.mp3"}, {"u": "/3b.mp3"}]}),
        },
    )
    items = run(site, tmp_path, "--render", "never")
    assert {n: files(item) for n, item in items.items()} == {
        1: ["original /f.mp4", "captions /f.vtt", "thumbnail /still.jpg"],
        2: ["original /z/map/ImageProperties.xml", "thumbnail /small.jpg"],
        3: ["original /3a.mp3", "original /3b.mp3"],
        4: [],
        5: ["text /5.pdf"],
        6: ["original /star-spangled-banner.mp3"],
    }
    idle = {n: item.players for n, item in items.items() if item.players}
    assert idle == {4: ["https://films.invalid/embed/4"], 5: [f"{site.url}i/5"]}
    assert "browser" not in items[1].text
    assert "Piece 1" in dewdrop("search", "zeppelin", "-w", tmp_path).stdout


def test_a_few_pages_are_watched_and_the_rest_are_read(tmp_path):
    program("chromium")
    script = """const {key, leaves} = document.querySelector("#book").dataset; let at = 1;
        document.querySelector("#next").onclick = () => at < leaves && (new Image().src = `/scan/${key}/${++at}.jpg`);
        new Image().src = `/scan/${key}/1.jpg`;
        fetch("/about?key=" + key).then(answer => answer.json()).then(about =>
          document.querySelector("#hear").onclick = () => new Audio("/stream/" + about.tape).play());"""
    player = "<div id=book data-key=k{0} data-leaves={1}></div><button id=hear>Hear</button><button id=next>On</button>"
    site = catalogue(
        [player.format(n * 7, n + 1) + "<script src=/s.js></script>" for n in range(1, 5)],
        {
            "/s.js": Reply(script, content_type="text/javascript"),
            "/about": lambda hit: Reply(json.dumps({"tape": hit.args["key"][::-1]}), content_type="application/json"),
        },
    )
    for n, item in run(site, tmp_path).items():
        key = f"k{n * 7}"
        originals = [file.removeprefix("original ") for file in files(item) if file.startswith("original")]
        assert originals == [f"/stream/{key[::-1]}", *(f"/scan/{key}/{page}.jpg" for page in range(1, n + 2))]
    assert not any(target.startswith(("/stream", "/scan")) for target in site.targets)
    assert [hit.headers.get("sec-ch-ua") for hit in site.hits if hit.target == "/about?key=k28"] == [None]
    assert 'address = "/stream/{1}"' in dewdrop("plan", "-w", tmp_path).stdout
