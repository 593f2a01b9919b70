from io import BytesIO
from struct import pack, unpack_from

import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms

from dewdrop.export.site.pictures import CARD, PAGE, ZOOM, Picture
from dewdrop.extract import rasters
from dewdrop.model import FileRole, RecordFile

PROPHOTO = {b"rXYZ": (0.7977, 0.2880, 0), b"gXYZ": (0.1352, 0.7119, 0), b"bXYZ": (0.0313, 0.0001, 0.8249)}


def saved(path):
    kind = {".jpg": "jpeg", ".tif": "tiff"}.get(path.suffix, path.suffix[1:])
    file = RecordFile("http://a.test/p", FileRole.ORIGINAL, f"image/{kind}", path.name, "ab12", path.stat().st_size)
    return Picture(path.parent, file)


def shown(path, side=CARD):
    picture = saved(path)
    return [np.array(Image.open(path.parent / picture.at(side, one)).convert("RGB"), int) for one in picture.frames]


@pytest.mark.parametrize(("name", "depth"), [("a.tif", "u2"), ("a.png", "u2"), ("a.jp2", "u2"), ("a.tif", "f4")])
def test_deep_pictures_keep_their_greys(tmp_path, name, depth):
    Image.fromarray(np.tile(np.linspace(0, 65535, 256).astype(depth), (40, 1))).save(tmp_path / name)
    assert np.abs(shown(tmp_path / name)[0][20, :, 0] - np.arange(256)).max() <= 3


def test_a_one_bit_scan_keeps_every_stroke(tmp_path):
    paper = np.ones((400, 4000), bool)
    paper[:, 103::200] = False
    Image.fromarray(paper).save(tmp_path / "a.tif", compression="group4")
    row = shown(tmp_path / "a.tif")[0][20, :, 0]
    assert row.reshape(20, 20).min(axis=1).max() < 245 and np.median(row) > 250


def test_colours_follow_the_profile(tmp_path):
    screen = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    wide = bytearray(screen.tobytes())
    for tag, colour in PROPHOTO.items():
        (at,) = unpack_from(">I", wide, wide.index(tag) + 4)
        wide[at + 8 : at + 20] = pack(">3i", *(round(part * 65536) for part in colour))
    picture = Image.new("RGB", (40, 40), (150, 110, 90))
    picture.save(tmp_path / "a.jpg", icc_profile=bytes(wide))
    right = np.array(ImageCms.profileToProfile(picture, BytesIO(wide), screen).getpixel((0, 0)))
    assert np.abs(shown(tmp_path / "a.jpg")[0][9, 9] - right).max() <= 4 < right[0] - 160


@pytest.mark.parametrize(
    ("name", "mode", "colour", "right"),
    [
        ("a.tif", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("a.tif", "LA", (60, 255), (60, 60, 60)),
        ("a.bmp", "RGB", (200, 30, 30), (200, 30, 30)),
        ("a.jpg", "CMYK", (0, 0, 0, 0), (255, 255, 255)),
    ],
)
def test_other_kinds_of_picture(tmp_path, name, mode, colour, right):
    Image.new(mode, (30, 30), colour).save(tmp_path / name)
    assert np.abs(shown(tmp_path / name)[0][9, 9] - right).max() <= 4


def test_a_picture_is_turned_upright(tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (800, 400)).save(tmp_path / "a.jpg", exif=exif)
    assert shown(tmp_path / "a.jpg")[0].shape[:2] == (400, 200)


def test_a_huge_picture_in_a_small_file_is_not_its_own_thumbnail(tmp_path):
    pyvips.Image.black(16_000, 12_000).pngsave(tmp_path / "a.png", bitdepth=1, compression=1)
    assert shown(tmp_path / "a.png")[0].shape[:2] == (300, 400)


def test_every_page_of_a_tiff_is_shown_but_no_level_of_a_pyramid(tmp_path):
    pages = [Image.new("L", size, grey) for size, grey in (((60, 80), 20), ((90, 50), 120), ((60, 80), 220))]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert [page[9, 9, 0] for page in shown(tmp_path / "a.tif")] == [20, 120, 220]
    assert [rasters.in_grey(tmp_path / "a.tif", page, PAGE).getpixel((9, 9)) for page in range(3)] == [20, 120, 220]
    pyvips.Image.black(1001, 700).tiffsave(tmp_path / "b.tif", pyramid=True, tile=True)
    assert len(saved(tmp_path / "b.tif").frames) == 1


def test_a_plain_picture_is_used_as_it_is_and_a_damaged_one_is_named(tmp_path, caplog):
    Image.new("RGB", (900, 600)).save(tmp_path / "a.png")
    assert [saved(tmp_path / "a.png").first_at(side) == "a.png" for side in (CARD, PAGE, ZOOM)] == [False, True, True]
    (tmp_path / "b.png").write_bytes(b"<html>Not found")
    assert saved(tmp_path / "b.png").first_at(PAGE) == ""
    assert "http://a.test/p cannot be shown" in caplog.text
