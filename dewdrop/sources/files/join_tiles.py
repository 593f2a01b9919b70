"""Joins tiles into one picture. A row at a time goes to a scratch file, from which libvips encodes the whole."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from dewdrop.sources.files.tiles import Tile, TileGrid

MAX_JPEG_SIDE = 65_500
QUALITY = 95  # The tiles have been compressed once already, so as little more as is sensible is lost.
ROUNDING = 1  # Pixels by which a server's arithmetic may differ.
_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def _own_share(grid: TileGrid, tile: Tile, path: Path | None) -> Image.Image | None:
    """None if the tile is missing, damaged, or not of the size that was asked for. Those at an edge may be padded."""
    if not path:
        return None
    left, top = min(tile.x, grid.overlap), min(tile.y, grid.overlap)
    try:
        with Image.open(path) as image:
            least = (left + tile.width, top + tile.height)
            most = (grid.tile_width + 2 * grid.overlap, grid.tile_height + 2 * grid.overlap)
            if all(
                low - ROUNDING <= has <= high + ROUNDING for low, has, high in zip(least, image.size, most, strict=True)
            ):
                return image.crop((left, top, min(least[0], image.width), min(least[1], image.height)))
    except _UNREADABLE:
        pass
    return None


def join_tiles(grid: TileGrid, paths: Sequence[Path | None], is_lossless: bool, target: Path) -> tuple[str, int]:
    """`paths` are in the grid's order. Returns the media type, and how many tiles were left blank."""
    import pyvips

    mode, blank = "RGBA" if is_lossless else "RGB", 0
    is_opaque = True
    with TemporaryDirectory(dir=target.parent, prefix="joining-") as scratch:
        with (pixels := Path(scratch, "pixels")).open("wb") as file:
            for y, tiles in groupby(zip(grid.tiles(), paths, strict=True), key=lambda pair: pair[0].y):
                row = Image.new(mode, (grid.width, min(grid.tile_height, grid.height - y)), "white")
                for tile, path in tiles:
                    if share := _own_share(grid, tile, path):
                        row.paste(share.convert(mode), (tile.x, 0))
                        is_opaque &= not share.has_transparency_data
                    else:
                        blank += 1
                file.write(row.tobytes())
        pyvips.cache_set_max(0)  # A cached image would keep the scratch file open.
        image = pyvips.Image.rawload(str(pixels), grid.width, grid.height, len(mode)).copy(interpretation="srgb")
        if is_lossless:
            (image[:3] if is_opaque else image).pngsave(str(target))
        elif max(grid.width, grid.height) <= MAX_JPEG_SIDE:
            image.jpegsave(str(target), Q=QUALITY)
        else:
            image.tiffsave(str(target), tile=True, bigtiff=True, compression="jpeg", Q=QUALITY)
        del image
    is_jpeg = max(grid.width, grid.height) <= MAX_JPEG_SIDE
    return "image/png" if is_lossless else "image/jpeg" if is_jpeg else "image/tiff", blank
