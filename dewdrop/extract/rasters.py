"""Decodes a picture of any depth, colour profile, size and page count into what a screen shows, with libvips."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyvips
from PIL import Image

MAX_PIXELS = 2_000_000_000  # Ten times a wall map at 300 dpi.
MAX_PAGES = 5000
REDUCED, SAME_SHAPE = 0.55, 0.02  # A pyramid halves its sides at each level, give or take a pixel.
_FOR_PILLOW = ("JPEG2000", "BMP", "PPM", "PCX", "ICO")  # libvips, as it is packaged, reads none of these.

pyvips.cache_set_max(0)  # The cache would keep files open.
pyvips.block_untrusted_set(True)
logging.getLogger("pyvips").setLevel(logging.ERROR)


class UnreadablePicture(Exception):
    pass


class Frame(NamedTuple):
    """One page of a picture file."""

    page: int
    width: int
    height: int
    is_plain: bool
    """It has eight bits a channel at most, and no colours that depend on a profile."""


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadablePicture(" ".join(str(error).split())) from None


def _is_for_vips(path: Path) -> bool:
    try:
        pyvips.Image.new_from_file(path)
    except pyvips.Error:
        return False
    return True


def _is_plain(image: pyvips.Image) -> bool:
    return image.format == "uchar" and image.interpretation != "cmyk" and not image.get_typeof("icc-profile-data")


def _frame(page: int, image: pyvips.Image) -> Frame:
    if image.width * image.height > MAX_PIXELS:
        raise UnreadablePicture(f"it has more than the limit of {MAX_PIXELS:,} pixels")
    return Frame(page, image.width, image.height, _is_plain(image))


def _is_reduction(frame: Frame, of: Frame) -> bool:
    is_same_shape = abs(frame.width * of.height / (frame.height * of.width) - 1) < SAME_SHAPE
    return frame.width < REDUCED * of.width and is_same_shape


def frames(path: Path) -> list[Frame]:
    """From its headers alone. A TIFF's thumbnail, and the levels of its pyramid, are no pages."""
    with _reading():
        if not _is_for_vips(path):
            with Image.open(path, formats=_FOR_PILLOW) as picture:
                return [Frame(0, *picture.size, False)]
        first = pyvips.Image.new_from_file(path)
        found = [_frame(0, first)]
        count = first.get_n_pages() if first.get("vips-loader") == "tiffload" else 1
        if count > MAX_PAGES:
            raise UnreadablePicture(f"it has more than the limit of {MAX_PAGES:,} pages")
        for page in range(1, count):
            frame = _frame(page, pyvips.Image.new_from_file(path, page=page))
            found += [] if _is_reduction(frame, found[-1]) else [frame]
        return found


def _by_pillow(path: Path) -> pyvips.Image:
    with Image.open(path, formats=_FOR_PILLOW) as picture:
        is_deep = picture.mode.startswith("I")
        image = pyvips.Image.new_from_array(picture if is_deep else picture.convert("RGBA"))
        image = image.cast("ushort").copy(interpretation="grey16") if is_deep else image.copy(interpretation="srgb")
        if profile := picture.info.get("icc_profile"):
            image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
        return image


def _reduced(path: Path, page: int, side: int) -> pyvips.Image:
    name = f"{path}[page={page}]" if page else str(path)
    is_for_vips = _is_for_vips(path)
    whole = pyvips.Image.new_from_file(name) if is_for_vips else _by_pillow(path)
    # Preparing a change of profile takes ten times as long as reducing a small picture.
    options = {"size": "down"} | ({} if _is_plain(whole) else {"output_profile": "srgb", "intent": "relative"})
    if whole.bands == 1 and whole.format not in ("uchar", "ushort"):
        # Signed, 32-bit and fractional greys have no set value for white.
        image = whole.scaleimage().copy(interpretation="b-w").thumbnail_image(side, **options)
    else:
        image = pyvips.Image.thumbnail(name, side, **options) if is_for_vips else whole.thumbnail_image(side, **options)
    image = image.colourspace("srgb")
    return image.flatten(background=255) if image.hasalpha() else image


def write_jpeg(path: Path, page: int, side: int, target: Path) -> None:
    """Upright, in sRGB and on white, and no longer than `side`."""
    with _reading():
        _reduced(path, page, side).jpegsave(target, Q=85, keep="none")


def in_grey(path: Path, page: int, side: int) -> Image.Image:
    with _reading():
        return Image.fromarray(_reduced(path, page, side).colourspace("b-w").numpy())
