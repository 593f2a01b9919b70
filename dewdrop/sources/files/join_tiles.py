"""Joins tiles into one picture. A row at a time goes to a scratch file, from which libvips encodes the whole."""

import struct
import zlib
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from PIL import Image

from dewdrop.sources.files.tiles import Tile, TileGrid

MAX_JPEG_SIDE = 65_500
QUALITY = 95  # The tiles have been compressed once already, so as little more as is sensible is lost.
ROUNDING = 1  # Pixels by which a server's arithmetic may differ.
_COLOUR_TYPES = {"RGB": 2, "RGBA": 6}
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


class _ScratchPng:
    """An uncompressed PNG file, written a row of tiles at a time.

    libvips reads that as a stream. It would map raw pixels into memory whole, and hold every tile that it joined.
    """

    def __init__(self, file: BinaryIO, width: int, height: int, mode: str) -> None:
        self._file, self._packer = file, zlib.compressobj(0)
        file.write(b"\x89PNG\r\n\x1a\n")
        self._chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, _COLOUR_TYPES[mode], 0, 0, 0))

    def _chunk(self, name: bytes, data: bytes) -> None:
        self._file.writelines([len(data).to_bytes(4), name, data, zlib.crc32(data, zlib.crc32(name)).to_bytes(4)])

    def add(self, row: Image.Image) -> None:
        for y in range(row.height):
            unfiltered = b"\0" + row.crop((0, y, row.width, y + 1)).tobytes()
            if packed := self._packer.compress(unfiltered):
                self._chunk(b"IDAT", packed)

    def finish(self) -> None:
        self._chunk(b"IDAT", self._packer.flush())
        self._chunk(b"IEND", b"")


def join_tiles(grid: TileGrid, paths: Sequence[Path | None], is_lossless: bool, target: Path) -> tuple[str, int]:
    """`paths` are in the grid's order. Returns the media type, and how many tiles were left blank."""
    mode, blank, is_opaque = "RGBA" if is_lossless else "RGB", 0, True
    with TemporaryDirectory(dir=target.parent, prefix="joining-") as folder:
        with (pixels := Path(folder, "pixels.png")).open("wb") as file:
            scratch = _ScratchPng(file, grid.width, grid.height, mode)
            for y, tiles in groupby(zip(grid.tiles(), paths, strict=True), key=lambda pair: pair[0].y):
                row = Image.new(mode, (grid.width, min(grid.tile_height, grid.height - y)), "white")
                for tile, path in tiles:
                    if share := _own_share(grid, tile, path):
                        row.paste(share.convert(mode), (tile.x, 0))
                        is_opaque &= not share.has_transparency_data
                    else:
                        blank += 1
                scratch.add(row)
            scratch.finish()
        if blank == len(paths):
            raise ValueError("none of its tiles is a picture of the right size")
        return _encode(pixels, target, is_lossless, is_opaque), blank


def _encode(pixels: Path, target: Path, is_lossless: bool, is_opaque: bool) -> str:
    import pyvips

    pyvips.cache_set_max(0)  # A cached image would keep the scratch file open.
    image = pyvips.Image.pngload(str(pixels), access="sequential")
    if is_lossless:
        (image[:3] if is_opaque else image).pngsave(str(target))
        return "image/png"
    if max(image.width, image.height) <= MAX_JPEG_SIDE:
        image.jpegsave(str(target), Q=QUALITY)
        return "image/jpeg"
    image.tiffsave(str(target), tile=True, bigtiff=True, compression="jpeg", Q=QUALITY)
    return "image/tiff"
