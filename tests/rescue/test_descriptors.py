import json
import wave

import pytest
from msgspec import structs
from PIL import Image

from dewdrop.analysis.data import FFMPEG, install
from dewdrop.model import FileRole, Page, RecordFile
from dewdrop.sources.files.descriptors import read_descriptor
from dewdrop.sources.files.flaws import CUT_SHORT, flaw_of
from dewdrop.sources.files.hls import Segment
from dewdrop.sources.files.join_streams import join_stream
from tests.support.commands import records
from tests.support.parts import chart, played, segment, tile

HOME = "http://old.test/"


def read(name, text, expected="audio/*"):
    return read_descriptor(Page(HOME + name, text.encode()), HOME + name, expected)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffone.mp3\r\n\r\n# a note\r\nsub\\..\\two.mp3\r\n",
        "[playlist]\nFile10=two.mp3\nTitle10=Two\nfile2=one.mp3\nNumberOfEntries=2",
        "<ASX version=3><Entry><Ref href=\"mms://old.test/1\"/><REF HREF=one.mp3 ></ENTRY><entryref href='two.mp3'/>",
        '<smil><body><switch><audio src="poor.mp3" system-bitrate="8"/><audio src="one.mp3" system-bitrate="64"/>'
        '</switch><seq><ref src="two.mp3"/></seq></body></smil>',
        '<?xml version="1.0"?><playlist xmlns="http://xspf.org/ns/0/"><trackList><track><location>one.mp3</location>'
        "</track><track><location>file:///etc/passwd</location><location> two.mp3 </location></track></trackList>",
    ],
)
def test_a_playlist_gives_its_recordings_in_order(text):
    assert [file.url for file in read("list", text)] == [HOME + "one.mp3", HOME + "two.mp3"]


@pytest.mark.parametrize(
    "text", ["Sorry, no such talk.", "<smil/>", '<Image TileSize="0"><Size Width="9" Height="9"/>']
)
def test_other_text_describes_nothing(text):
    assert read("talk.xml", text) is None


def test_an_encrypted_stream_is_refused():
    text = '#EXTM3U\n#EXT-X-KEY:METHOD=AES-128,URI="k"\n#EXTINF:1,\n0.ts\n#EXT-X-ENDLIST'
    assert read("film.m3u8", text).problem.detail == "it is encrypted"


def test_a_service_is_asked_only_for_what_its_limits_allow():
    info = {"type": "ImageService3", "profile": "level1", "width": 900, "height": 500, "maxArea": 160_000}
    first = read("map/info.json", json.dumps(info)).attempts[0]
    assert (first.url, first.pyramid.levels[0].count) == (HOME + "map/0,0,400,400/400,400/0/default.jpg", 6)


@pytest.mark.parametrize(("width", "height"), [(1025, 513), (513, 90), (200, 100)])
def test_every_tile_of_every_level_is_where_libvips_puts_it(tmp_path, width, height):
    names = {"zoomify": "zoomify/ImageProperties.xml", "dz": "dz.dzi", "iiif": "iiif/info.json"}
    for layout, name in (names | {"iiif3": "iiif3/info.json"}).items():
        tile(tmp_path, layout, chart(width, height), layout=layout)
        found = read(name, (tmp_path / name).read_text())
        pyramid = next(one.pyramid for one in found.attempts if one.pyramid) if "iiif" in layout else found
        paths = [one.url.removeprefix(HOME) for level in pyramid.levels for one in level.tiles()]
        assert [path for path in paths if not (tmp_path / path).exists()] == []


def test_a_spliced_stream_plays_on(tmp_path):
    segment(tmp_path / "film.m3u8", seconds=2)
    parts = [(Segment(""), path) for path in sorted(tmp_path.glob("*.ts"))]
    assert join_stream([parts * 2], tmp_path / "whole", install(FFMPEG)) == "video/mp4"
    assert played(tmp_path / "whole") == (["video", "audio"], 4, 40)


@pytest.mark.parametrize("kind", ["jpeg", "png", "gif", "tiff", "webp", "pdf", "wav"])
def test_a_file_that_is_cut_short_is_told_from_a_whole_one(tmp_path, kind):
    path = tmp_path / "file"
    if kind == "wav":
        with wave.open(str(path), "w") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(8000))
    else:
        Image.fromarray(chart(200, 200)).save(path, kind)
    whole = path.read_bytes()
    for data, flaw in ((whole, ""), (whole + b"signed" * 50, ""), (whole[: len(whole) // 2], CUT_SHORT)):
        path.write_bytes(data)
        assert flaw_of(path) == flaw


def test_a_descriptor_is_not_published_as_a_picture(copy):
    number = next(one.number for one in copy.catalogue.published() if one.kind == "item")
    files = [RecordFile(HOME + "map.dzi", role, "image/jpeg") for role in (FileRole.ORIGINAL, FileRole.THUMBNAIL)]
    copy.records.put_analyses({number: structs.replace(copy.records.analyses([number])[number], files=files)})
    record = next(one for one in records(copy.folder) if one.number == number)
    assert (record.images, [file.media_type for file in record.files]) == ([], ["application/xml"])
