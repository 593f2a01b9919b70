"""Copies of a picture that are small enough for a page, in a format that every browser shows."""

import logging
import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from dewdrop.model import RecordFile
from dewdrop.store.files import FOLDER

CARD, PAGE = 400, 1400  # Pixels, on the longer side.
BYTES_A_PIXEL = {CARD: 200, PAGE: 700}
"""A file that has fewer bytes than this for each pixel of that side is used as it is."""
LARGE = 50_000_000  # Pixels, which take 200 MB.
_SHOWN = ("image/jpeg", "image/png", "image/gif", "image/webp", "image/svg+xml", "image/avif")

logger = logging.getLogger(__name__)


def _opened(path: Path, side: int) -> Image.Image:
    """Pillow reads more formats, but holds a whole picture in memory. libvips reduces a large one as it reads it."""
    with suppress(Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        picture = Image.open(path)
        if picture.width * picture.height <= LARGE or picture.format not in ("JPEG", "PNG", "TIFF"):
            return picture
        picture.close()
    import pyvips

    try:
        return Image.open(BytesIO(pyvips.Image.thumbnail(str(path), side).pngsave_buffer(compression=1)))
    except pyvips.Error as error:
        raise ValueError(error.message) from error


def for_the_web(workspace: Path, file: RecordFile, side: int) -> str:
    """The path in the file store of the picture itself, or of a copy that is made once. Empty if neither will do."""
    fallback = file.path if file.media_type in _SHOWN else ""
    if fallback and (file.size or 0) <= side * BYTES_A_PIXEL[side]:
        return fallback
    target = workspace / (path := f"{FOLDER}/reduced/{file.sha256[:2]}/{file.sha256}-{side}.jpg")
    if not target.exists():
        try:
            with _opened(workspace / file.path, side) as picture:
                picture.thumbnail((side, side))
                upright = ImageOps.exif_transpose(picture).convert("RGBA")
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            logger.debug("No smaller copy of %s could be made: %s", file.url, error)
            return fallback
        target.parent.mkdir(parents=True, exist_ok=True)
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
        on_white.save(draft := target.with_suffix(".part"), "JPEG", quality=82)
        draft.replace(target)
    return path
