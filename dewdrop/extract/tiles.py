"""The addresses of tiled pictures, as IIIF Image, Zoomify and Deep Zoom lay them out."""

import re

ZOOMIFY = "ImageProperties.xml"

_DESCRIPTOR = re.compile(r"(?:/info\.json|/ImageProperties\.xml|[^/]\.dzi)(?:\?|$)", re.I)
# A viewer may be given the pattern of its tiles, with names in braces for the numbers.
_TILES = (
    (re.compile(r"(.+/)(?:TileGroup\d+|TileGroup%7B\w+%7D|%7B\w+%7D)/[^/-]+-[^/-]+-[^/-]+\.\w+(?:\?.*)?"), ZOOMIFY),
    (re.compile(r"(.+)_files/\d+/\d+_\d+\.\w+(?:\?.*)?"), ".dzi"),
)
_IIIF_TILE = re.compile(r"(.+/)\d+,\d+,\d+,\d+/(?:\d+,\d*|full|max)/0/(?:default|native)\.\w+")
_DESCRIPTION = re.compile(r"<IMAGE_PROPERTIES\b|<Image\b[^>]*\bTileSize=", re.I)


def is_descriptor(url: str) -> bool:
    return bool(_DESCRIPTOR.search(url))


def describes_tiles(text: str) -> bool:
    return bool(_DESCRIPTION.search(text[:2000]))


def descriptor_of(tile: str, may_be_detail: bool = False) -> str:
    """Empty if it is no tile. A page may show a detail of a IIIF picture, whose address is like a tile's."""
    for pattern, ending in _TILES:
        if match := pattern.fullmatch(tile):
            return match[1] + ending
    match = None if may_be_detail else _IIIF_TILE.fullmatch(tile)
    return f"{match[1]}info.json" if match else ""
