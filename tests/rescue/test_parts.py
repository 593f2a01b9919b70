import json
import shutil
import threading
from io import BytesIO
from types import SimpleNamespace

import pytest
from PIL import Image
from warcio import ArchiveIterator

from dewdrop.export.copying import other_files
from dewdrop.model import no_progress
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.support.commands import dewdrop, gaps, records, start, status
from tests.support.parts import chart, difference, played, segment, served, tile
from tests.support.programs import wait_until
from tests.support.site import Reply, Site, html
from tests.support.web import visitor

PIXELS = chart()
PICTURES = {
    "Deep": "/deep.dzi",
    "Lossless": "/lossless.dzi",
    "Zoomify": "/zoomify/ImageProperties.xml",
    "Second": "/iiif/full/max/0/default.jpg",
    "Third": "/iiif3/full/100,/0/default.jpg",
    "Old": "/old/full/200,/0/default.jpg",
    "Capped": "/capped/full/full/0/default.jpg",
    "Reduced": "/reduced/full/max/0/default.jpg",
    "Holed": "/holed.dzi",
    "Cut": "/cut.jpg",
    "Plain": "/plain.jpg",
}
FILMS = {
    "Film": "/film.m3u8",
    "Master": "/master.m3u8",
    "Live": "/live.m3u8",
    "Talks": "/talks.m3u",
    "Real": "/real.ram",
}
MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Sound",DEFAULT=YES,URI="sound.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="Welsh",LANGUAGE="cy",URI="words.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=100,AUDIO="a"
poor.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=900,AUDIO="a",SUBTITLES="s"
silent.m3u8
"""
CUES = ["00:00.000 --> 00:01.500\nBore da", "00:02.000 --> 00:03.000\nNos da"]


def jpeg(pixels, width=None):
    picture = Image.fromarray(pixels)
    picture.thumbnail((width or picture.width, picture.height))
    picture.save(data := BytesIO(), "JPEG", quality=90)
    return Reply(data.getvalue(), content_type="image/jpeg")


def info(**said):
    base = {"@context": "http://iiif.io/api/image/2/context.json", "width": 700, "height": 531}
    return Reply(json.dumps(base | said), content_type="application/json")


def capped(hit):
    """A service that states no limit, and quietly sends no more than 600 pixels."""
    if not hit.path.startswith("/capped/"):
        return Reply("Not found", 404)
    region = hit.path.split("/")[2]
    x, y, width, height = (0, 0, 700, 531) if region == "full" else map(int, region.split(","))
    return jpeg(PIXELS[y : y + height, x : x + width], 600)


def collection(folder, elsewhere):
    tile(folder, "deep", PIXELS, overlap=3, tile_size=300)
    tile(folder, "holed", PIXELS, tile_size=400, depth="onepixel")
    tile(folder, "lossless", PIXELS, suffix=".png", tile_size=400)
    for layout in ("zoomify", "iiif", "iiif3"):
        tile(folder, layout, PIXELS, layout=layout)
    segment(folder / "film.m3u8")
    segment(folder / "silent.m3u8", ["video"], hls_segment_type="fmp4", hls_flags="single_file")
    segment(folder / "sound.m3u8", ["audio"], hls_segment_type="fmp4")
    pages = served(folder) | {
        "*": capped,
        "/capped/info.json": info(profile=["http://iiif.io/api/image/2/level2.json"], tiles=[{"width": 512}]),
        "/old/info.json": info(profile=["http://iiif.io/api/image/2/level0.json"]),
        "/old/full/full/0/default.jpg": jpeg(PIXELS),
        "/old/full/200,/0/default.jpg": jpeg(PIXELS, 200),
        "/reduced/info.json": info(sizes=[{"width": 100, "height": 76}, {"width": 350, "height": 266}]),
        "/reduced/full/350,/0/default.jpg": jpeg(PIXELS, 350),
        "/cut.jpg": Reply(jpeg(PIXELS).body[:9000], content_type="image/jpeg"),
        "/plain.jpg": jpeg(PIXELS, 500),
        "/master.m3u8": MASTER,
        "/words.m3u8": "#EXTM3U\n#EXTINF:2,\n1.vtt\n#EXTINF:1,\n2.vtt\n#EXT-X-ENDLIST",
        "/1.vtt": Reply(f"WEBVTT\n\n{CUES[0]}\n", content_type="text/vtt"),
        "/2.vtt": Reply(f"WEBVTT\r\n\r\n{CUES[0]}\r\n\r\n{CUES[1]}", content_type="text/vtt"),
        "/live.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfilm0.ts\n",
        "/talks.m3u": f"#EXTM3U\n#EXTINF:9,Side B\nb.mp3\n#EXTINF:9,Side A\n{elsewhere}a.mp3\n",
        "/b.mp3": Reply(b"ID3\0 b", content_type="audio/mpeg"),
        "/real.ram": Reply("rtsp://127.0.0.1/talk.rm\n--stop--\npnm://127.0.0.1/talk.rm", 200, "audio/x-pn-realaudio"),
    }
    del pages["/holed_files/10/1_0.jpeg"]
    shown = {name: f'<img src="{url}">' for name, url in PICTURES.items()}
    shown |= {name: f'<video src="{url}"></video>' for name, url in FILMS.items()}
    shown["Embedded"] = f'<iframe src="{elsewhere}embed/7" allowfullscreen></iframe>'
    for n, (name, media) in enumerate(shown.items()):
        fields = f"<dt>Creator</dt><dd>Ann {name}</dd><dt>Date</dt><dd>{1900 + n}</dd><dt>Subject</dt><dd>{name}s</dd>"
        pages[f"/item/{n}"] = html(name, f"<h1>{name}</h1>{media}<dl>{fields}</dl>")
    entries = "".join(f'<li><a href="/item/{n}">{name}</a></li>' for n, name in enumerate(shown))
    return pages | {"/": html("Maps and films", f"<ul>{entries}</ul>")}


def originals(folder):
    return {one.title: [file for file in one.files if file.role != "thumbnail"] for one in records(folder)}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    other = Site({"/a.mp3": Reply(b"ID3\0 a", content_type="audio/mpeg")})
    site = Site(collection(tmp_path_factory.mktemp("site"), other.url))
    folder = tmp_path_factory.mktemp("parts")
    said = dewdrop("rescue", site.url, "-w", folder, "--delay", 0, "--format", "site,warc").stderr
    yield SimpleNamespace(site=site, other=other, folder=folder, said=said, files=originals(folder))
    site.close()
    other.close()


@pytest.mark.parametrize("name", ["Deep", "Lossless", "Zoomify", "Second", "Third", "Capped", "Old"])
def test_a_tiled_picture_is_saved_at_full_size(saved, name):
    (file,) = saved.files[name]
    assert difference(saved.folder / file.path, PIXELS) <= (0 if name == "Lossless" else 4)
    assert (file.is_assembled, file.flaw, file.media_type[:6]) == (name != "Old", "", "image/")


def test_a_second_version_service_is_not_asked_for_the_thirds_word_and_requests_are_estimated(saved):
    assert not [path for path in saved.site.targets if "/max/" in path and not path.startswith("/iiif3/")]
    assert "Requests still to make: " in saved.said


def test_a_stream_becomes_one_film_and_a_playlist_its_recordings(saved):
    (film,), (master, words) = saved.files["Film"], saved.files["Master"]
    for file in (film, master):
        assert (file.media_type, file.is_assembled) == ("video/mp4", True)
        assert played(saved.folder / file.path) == (["video", "audio"], 3, 30)
    assert (words.role, words.language) == ("captions", "cy")
    assert (saved.folder / words.path).read_text() == "\n\n".join(["WEBVTT", *CUES]) + "\n"
    assert "/poor.m3u8" not in saved.site.targets
    assert [(file.label, bool(file.path)) for file in saved.files["Talks"]] == [("Side B", True), ("Side A", False)]


def test_what_an_item_lacks_is_a_gap_and_is_listed(saved):
    assert {name: file.flaw for name, files in saved.files.items() for file in files if file.flaw} == {
        "Holed": "it lacks 1 of its 4 tiles",
        "Cut": "it is cut short on the server",
        "Reduced": "the server gives only 350 × 266 of its 700 × 531 pixels",
    }
    assert gaps(saved.folder) == {"flawed-file": 3, "missing-file": 1, "other-host": 1, "stream": 2, "player": 1}
    assert len(status(saved.folder).item_files.lacking) == 7
    for text in (saved.said, (saved.folder / "report.html").read_text()):
        assert "10 of 17 items have all their files." in text and "it is live" in text
    assert not saved.other.hits


def test_the_browser_gives_the_count_and_a_button_for_outside_files(saved):
    with Workspace(saved.folder) as workspace:
        screen = visitor(workspace).page("/")
    assert "10 of 17 items have all their files." in screen.text()
    assert screen.css("button[name=outside_files]") and screen.css("form#crawl input[name=outside_files]")
    assert "--outside-files" not in screen.text()


def test_the_web_archive_has_what_the_server_sent_and_other_exports_no_tiles(saved):
    with (saved.folder / "discovery/warc/crawl.warc.gz").open("rb") as file:
        held = {one.rec_headers["WARC-Target-URI"]: one.content_stream().read() for one in ArchiveIterator(file)}
    viewed = [path for path in saved.site.pages if path.startswith(("/deep", "/zoomify/", "/film", "/old/full/200"))]
    for path in (path for path in viewed if not path.endswith(("properties.xml", "blank.png"))):
        assert held[saved.site.url + path[1:]] == saved.site.pages[path].body
    with Workspace(saved.folder) as workspace:
        taken = {file.sha256 for files in saved.files.values() for file in files}
        assert not list(other_files(workspace, taken, no_progress))


def test_a_refresh_takes_outside_files_and_keeps_both_versions_of_a_replaced_picture(saved, tmp_path):
    folder = shutil.copytree(saved.folder, tmp_path / "copy")
    saved.site.pages["/plain.jpg"] = jpeg(PIXELS, 400)
    dewdrop("crawl", saved.site.url, "-w", folder, "--delay", 0, "--files", "items", "--refresh", "--outside-files")
    assert set(saved.other.targets) == {"/robots.txt", "/a.mp3"}
    assert (status(folder).changes.changed, status(folder).item_files.whole) == (1, 11)
    told = {(one.kind, one.outcome, one.title or one.url) for one in status(folder).differences}
    files = {("file", "changed", saved.site.url + "plain.jpg"), ("file", "new", saved.other.url + "a.mp3")}
    assert told == {("record", "changed", "Plain"), *files}
    with Workspace(folder) as workspace:
        versions = {file.path for file in workspace.files.all() if file.url.endswith("/plain.jpg")}
    assert versions == {saved.files["Plain"][0].path, originals(folder)["Plain"][0].path} and len(versions) == 2


@pytest.mark.slow
def test_tiles_are_not_fetched_again_after_a_kill_and_a_damaged_picture_is_joined_again(serve, tmp_path):
    pages, folder, killed = collection(tmp_path, ""), tmp_path / "workspace", threading.Event()
    tiles = [path for path in pages if path.startswith("/deep_files/10/")]
    site, middle = serve(pages), pages[held_up := "/deep_files/10/0_1.jpeg"]
    pages[held_up] = lambda hit: killed.wait(60) and middle
    command = ("crawl", site.url, "-w", folder, "--delay", 0, "--files", "items")
    with start(*command) as process:
        wait_until(lambda: held_up in site.targets)
        process.kill()
    killed.set()
    dewdrop(*command)
    with Workspace(folder) as workspace:
        (joined := folder / workspace.files.get(key_of(site.url + "deep.dzi")).path).unlink()
    dewdrop("verify", "-w", folder, expect=1)
    dewdrop(*command)
    assert difference(joined, PIXELS) < 4
    assert sorted(path for path in site.targets if path in tiles) == sorted([*tiles, held_up])
