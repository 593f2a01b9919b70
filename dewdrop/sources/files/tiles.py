"""Where the tiles of a picture are, and how Zoomify and Deep Zoom say so."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from dewdrop.extract.xml import local_name, parse_xml
from dewdrop.urls import resolve

MAX_TILES = 100_000  # A day's requests, at one a second.
MAX_PIXELS = 4_000_000_000  # Joining needs three bytes of disk for each.
MAX_ROW_PIXELS = 100_000_000  # One row of tiles is in memory at a time.
_ZOOMIFY_GROUP = 256
_DESCRIPTOR = re.compile(r"(.*?)(?:/ImageProperties\.xml|\.dzi|\.xml|\.json|\.js)?(\?[^/]*)?", re.I)


class Tile(NamedTuple):
    url: str
    x: int
    y: int
    width: int
    height: int
    """The box is its own share of the picture, without any overlap."""


def divided_up(length: int, step: int) -> int:
    return -(-length // step)


class TileGrid(Struct, omit_defaults=True):
    """One level of a picture's pyramid. `width` and `height` are in the pixels of the picture that it is cut from."""

    base: str
    pattern: str
    """What follows `base` in a tile's address, as a format string."""
    width: int
    height: int
    tile_width: int
    tile_height: int
    overlap: int = 0
    scale: int = 1
    """By how much the server reduces each region."""
    tiles_before: int = 0
    """Those of the smaller levels, by which Zoomify numbers its folders."""
    query: str = ""

    def __post_init__(self) -> None:
        if min(self.width, self.height, self.tile_width, self.tile_height, self.scale, self.overlap + 1) < 1:
            raise ValueError("a size is not above zero")

    @property
    def count(self) -> int:
        return divided_up(self.width, self.tile_width) * divided_up(self.height, self.tile_height)

    @property
    def is_too_large(self) -> bool:
        row = self.width * min(self.tile_height, self.height)
        return self.count > MAX_TILES or self.width * self.height > MAX_PIXELS or row > MAX_ROW_PIXELS

    def tiles(self) -> Iterator[Tile]:
        """Row by row."""
        number = self.tiles_before
        for row, y in enumerate(range(0, self.height, self.tile_height)):
            for column, x in enumerate(range(0, self.width, self.tile_width)):
                width, height = min(self.tile_width, self.width - x), min(self.tile_height, self.height - y)
                name = self.pattern.format(
                    column=column,
                    row=row,
                    group=number // _ZOOMIFY_GROUP,
                    region="full" if self.count == 1 else f"{x},{y},{width},{height}",
                    width=divided_up(width, self.scale),
                    height=divided_up(height, self.scale),
                )
                yield Tile(self.base + name + self.query, x, y, width, height)
                number += 1


class Pyramid(Struct):
    levels: list[TileGrid]
    """The full size first."""


def picture_suffix(stated: object) -> str:
    return stated if isinstance(stated, str) and re.fullmatch(r"[A-Za-z0-9]{2,4}", stated) else "jpg"


def read_pyramid(url: str, text: str) -> Pyramid | None:
    """None unless the text is a whole Zoomify or Deep Zoom descriptor."""
    if "tilesize" not in text[:2000].lower() or not (address := _DESCRIPTOR.fullmatch(url)):
        return None
    base, query = address[1], address[2] or ""
    try:
        if text.lstrip().startswith("{"):
            image = json.loads(text)["Image"]
            return _deep_zoom(
                url, base, query, {name.lower(): value for name, value in (image | image["Size"]).items()}
            )
        root = parse_xml(text)
        said = {name.lower(): value for one in (*root[:1], root) for name, value in one.attrib.items()}
        if local_name(root).lower() == "image_properties":
            return _zoomify(base, query, said)
        return _deep_zoom(url, base, query, said) if local_name(root) == "Image" else None
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def _deep_zoom(url: str, base: str, query: str, said: Mapping[str, Any]) -> Pyramid:
    width, height, side = (int(said[name]) for name in ("width", "height", "tilesize"))
    folder = (said.get("url") and resolve(url, said["url"])) or f"{base}_files"
    top, name = (max(width, height) - 1).bit_length(), "{column}_{row}." + picture_suffix(said.get("format"))
    sizes = ((top - down, divided_up(width, 2**down), divided_up(height, 2**down)) for down in range(top + 1))
    overlap = int(said.get("overlap", 0))
    return Pyramid(
        [
            TileGrid(f"{folder.rstrip('/')}/{level}/", name, across, down, side, side, overlap, query=query)
            for level, across, down in sizes
        ]
    )


def _zoomify(base: str, query: str, said: Mapping[str, Any]) -> Pyramid:
    """Programs differ in how they round half of an odd length. The stated number of tiles shows which did."""
    width, height, side = (int(said[name]) for name in ("width", "height", "tilesize"))
    if side < 1:
        raise ValueError("the tiles have no size")

    def levels(rounding: int) -> list[TileGrid]:
        sizes = [(width, height)]
        while max(sizes[-1]) > side:
            across, down = (max(1, (length + rounding) // 2) for length in sizes[-1])
            sizes.append((across, down))
        grids: list[TileGrid] = []
        for level, size in enumerate(reversed(sizes)):
            pattern, before = f"/TileGroup{{group}}/{level}-{{column}}-{{row}}.jpg", sum(one.count for one in grids)
            grids.append(TileGrid(base, pattern, *size, side, side, tiles_before=before, query=query))
        return grids[::-1]

    ways = [levels(0), levels(1)]
    return Pyramid(next((way for way in ways if str(sum(one.count for one in way)) == said.get("numtiles")), ways[0]))
