"""The ways to get a whole picture from a IIIF Image API service, of version 1, 2 or 3."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from math import isqrt
from typing import Any

from msgspec import Struct

from dewdrop.sources.files.tiles import Pyramid, TileGrid, picture_suffix

REGION = 1024  # Pixels a side, where a service will cut any region but suggests no tiles.
MAX_SIZES = 2  # Of those listed. If the largest fail, so will the rest.
_WHOLE = re.compile(r"(.+)/full/(\^?(?:full|max|!?\d*,\d*|pct:[\d.]+))/0/((?:default|native|color)\.\w+)(\?.*)?")
_INFO = re.compile(r"(.+)/info\.json(\?.*)?")
_UNLIMITED = 2**62


class Attempt(Struct, omit_defaults=True):
    """One request that may give the picture, or the first of its tiles."""

    url: str
    pyramid: Pyramid | None = None


class ImageService(Struct):
    width: int
    height: int
    attempts: list[Attempt]
    """The best first."""


def _parts(url: str) -> re.Match[str] | None:
    return _WHOLE.fullmatch(re.sub("%2C", ",", url, flags=re.I).replace("%5E", "^"))


def info_address(url: str) -> str:
    """That of the service behind an address which asks for a whole picture at some size. Empty for any other."""
    return f"{match[1]}/info.json{match[4] or ''}" if (match := _parts(url)) else ""


def asks_full_size(url: str) -> bool:
    return bool((match := _parts(url)) and match[2].lstrip("^") in ("full", "max"))


def without_info(url: str) -> list[Attempt]:
    """Nothing says which version the service speaks, so each word for the full size is tried."""
    if not (match := _parts(url)):
        return []
    full = [f"{match[1]}/full/{size}/0/{match[3]}{match[4] or ''}" for size in ("max", "full")]
    return [Attempt(one) for one in dict.fromkeys([url, *full] if url in full else [*full, url])]


def read_service(url: str, text: str, known_as: str) -> ImageService | None:
    """Addresses are made from that of info.json. The `id` in a static one often names a host that it has left."""
    if not (address := _INFO.fullmatch(url)):
        return None
    try:
        return _Info(json.loads(text), address[1], address[2] or "").service(known_as)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


class _Info:
    def __init__(self, info: dict[str, Any], base: str, query: str) -> None:
        self.base, self.query, self.width, self.height = base, query, int(info["width"]), int(info["height"])
        profiles = _listed(info.get("profile"))
        # Version 2 keeps limits and features in its profile, and version 3 at the top.
        self.said = {name: value for one in (*profiles, info) if isinstance(one, dict) for name, value in one.items()}
        signs = f"{info.get('@context')} {info.get('type')} {profiles[:1]}"
        self.version = 3 if re.search(r"image/3|Service3", signs) else 1 if re.search(r"image(-api)?/1", signs) else 2
        features = _listed(self.said.get("supports")) + _listed(self.said.get("extraFeatures"))
        self.cuts_regions = bool(re.search(r"level[12]", signs)) or "regionByPx" in features
        self.max_width = int(self.said.get("maxWidth") or _UNLIMITED)
        self.max_height = int(self.said.get("maxHeight") or self.max_width)
        self.max_area = int(self.said.get("maxArea") or _UNLIMITED)
        formats = _listed(self.said.get("preferredFormats")) + _listed(self.said.get("formats"))
        suffix = "jpg" if self.cuts_regions or "jpg" in formats else picture_suffix(next(iter(formats), ""))
        self.name = f"{'native' if self.version == 1 else 'default'}.{suffix}"
        self.sizes = ["{width},{height}", "{width},"][:: 1 if self.version == 3 else -1]
        """The canonical way to write a size, then the other, which some static services use."""

    def _allows(self, width: int, height: int) -> bool:
        return width <= self.max_width and height <= self.max_height and width * height <= self.max_area

    def _whole(self, size: str, name: str = "") -> Attempt:
        return Attempt(f"{self.base}/full/{size}/0/{name or self.name}{self.query}")

    def service(self, known_as: str) -> ImageService:
        given, word = _parts(known_as), "max" if self.version == 3 else "full"
        listed = sorted((int(one["width"]), int(one["height"])) for one in _listed(self.said.get("sizes")))[::-1]
        sizes = [(width, height) for width, height in listed if self._allows(width, height)][:MAX_SIZES]
        by_size = [self._whole(form.format(width=w, height=h)) for w, h in sizes for form in self.sizes]
        is_allowed = self._allows(self.width, self.height)
        # The record may ask for a better format than JPEG.
        names = dict.fromkeys([*([given[3]] if given and not given[3].endswith(".jpg") else []), self.name])
        full = [self._whole(word, name) for name in names] if is_allowed else []
        full += by_size[: len(self.sizes)] if sizes and sizes[0][0] >= self.width else []
        # A tile shows how the service writes sizes. Any one may be lost, so a second is tried.
        tiled = [Attempt(tile.url, one) for one in self._pyramids() for tile in islice(one.levels[0].tiles(), 2)]
        # Limits came with version 2.1, and so did the word for the largest size that they allow.
        reduced = [self._whole(word if is_allowed else "max"), *by_size, *([Attempt(known_as)] if given else [])]
        return ImageService(self.width, self.height, [*full, *tiled, *reduced])

    def _pyramids(self) -> Iterator[Pyramid]:
        offered = _listed(self.said.get("tiles"))
        if "tile_width" in self.said:
            old = {"width": "tile_width", "height": "tile_height", "scaleFactors": "scale_factors"}
            offered = [{name: self.said.get(written) for name, written in old.items()}]
        tilings = [
            (
                int(one["width"]),
                int(one.get("height") or one["width"]),
                sorted(map(int, one.get("scaleFactors") or [1])),
            )
            for one in offered
        ]
        usable = [one for one in tilings if self._allows(*one[:2]) and (one[2][0] == 1 or self.cuts_regions)]
        if not usable and self.cuts_regions:
            side = min(REGION, self.max_width, self.max_height, isqrt(self.max_area))
            usable = [(side, side, [1])]
        for across, down, scales in sorted(usable)[-1:]:
            for size in self.sizes:
                pattern, picture = f"/{{region}}/{size}/0/{self.name}", (self.width, self.height)
                yield Pyramid(
                    [
                        TileGrid(self.base, pattern, *picture, across * by, down * by, scale=by, query=self.query)
                        for by in sorted({1, *scales})
                    ]
                )
