"""Finds where the addresses that a page's players loaded stand in that page, or how they are made from it."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from dewdrop import urls
from dewdrop.extract.media import Resolve
from dewdrop.extract.page_values import CONFIG, Values
from dewdrop.extract.players import numbered_run
from dewdrop.extract.strings import shared_start
from dewdrop.model import Media
from dewdrop.plan.media import slot_addresses
from dewdrop.plan.model import MediaSlot

MAX_PARTS = 24  # The longest of a page's values that occur in one address. A short number occurs by chance.
MAX_EXAMPLES = 3  # Of one page's addresses of one kind. A slot that makes these makes their fellows too.
MAX_BESIDE = 6
_PAGE = "\0"
"""It stands for a page's number while the rest of an address is explained."""


class Observation(NamedTuple):
    """What one page loaded in the browser."""

    url: str
    values: Values
    resolve: Resolve
    loaded: list[Media]

    def made_by(self, slot: MediaSlot) -> list[str]:
        return slot_addresses(slot, self.values, self.resolve)


class Part(NamedTuple):
    """A stretch of an address that equals one of the page's values."""

    start: int
    end: int
    place: str
    width: int = 0
    """The address pads the value with zeros to this length."""


def _parts(address: str, values: Values) -> list[Part]:
    found = set()
    numbers = list(re.finditer(r"\d+", address))
    for place, value in ((place, value) for place, held in values.items() for value in held):
        if value.isdecimal():
            same = (one for one in numbers if one[0] == value.zfill(len(one[0])) and len(one[0]) < 10)
            found |= {Part(*one.span(), place, len(one[0]) if one[0] != value else 0) for one in same}
        if value in address and any(map(str.isalnum, value)):
            whole = re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", address)
            found |= {Part(*one.span(), place) for one in whole}
    return sorted(found, key=lambda part: (part.start - part.end, part))[:MAX_PARTS]


def _patterns(address: str, values: Values) -> Iterator[tuple[str, list[str]]]:
    """Each way to write an address with one or two places, which fill it wherever they occur in it."""
    parts = _parts(address, values)
    places = list(dict.fromkeys(part.place for part in parts))
    for chosen in (*combinations(places, 1), *combinations(places, 2)):
        pattern, end = "", 0
        for part in sorted(part for part in parts if part.place in chosen):
            if part.start >= end:
                width = f":{part.width}" if part.width else ""
                pattern, end = (
                    f"{pattern}{address[end : part.start]}{{{chosen.index(part.place) + 1}{width}}}",
                    part.end,
                )
        if all(f"{{{at}" in pattern for at in range(1, len(chosen) + 1)):
            yield pattern + address[end:], list(chosen)


def _written(url: str, page: str) -> list[str]:
    """As a page may write it. The plan names no host of the site's own."""
    target = url.removeprefix(urls.origin_of(page))
    return list(dict.fromkeys([target, unquote(target)]))


def _counted(seen: Observation, pages: Sequence[str]) -> Iterator[MediaSlot]:
    """For pages that are numbered, where some value says how many there are."""
    if not (run := numbered_run(pages)):
        return
    first, last = (_written(url, seen.url)[-1] for url in (pages[0], pages[-1]))
    start = len(first[: shared_start([first, last])].rstrip("0123456789"))
    rest = first[start:].lstrip("0123456789")
    width = len(first) - start - len(rest)
    blank = f"{{page:{width}}}" if 1 < width < 10 else "{page}"
    counts = [place for place, held in seen.values.items() if held[:1] == [str(len(run))]]
    for pattern, places in _patterns(first[:start] + _PAGE + rest, seen.values):
        for count in counts:
            yield MediaSlot(
                kind="viewer", address=pattern.replace(_PAGE, blank), values=places, count=count, first=run[0]
            )


def _candidates(seen: Observation) -> Iterator[MediaSlot]:
    for kind in dict.fromkeys(media.tag for media in seen.loaded):
        loaded = [media.url for media in seen.loaded if media.tag == kind]
        values = {place: held for place, held in seen.values.items() if kind != CONFIG or not place.startswith(CONFIG)}
        for place, held in values.items():
            if held and seen.resolve(held[0]) in loaded:
                yield MediaSlot(kind=kind, address="{1}", values=[place])
        yield from _counted(seen, loaded) if kind == "viewer" else ()
        for url in loaded[:MAX_EXAMPLES]:
            for pattern, places in (one for written in _written(url, seen.url) for one in _patterns(written, values)):
                yield MediaSlot(kind=kind, address=pattern, values=places)


def learn_media(observations: Sequence[Observation]) -> list[MediaSlot]:
    """The fewest and simplest slots that make what was loaded, and make nothing else on any of these pages."""
    loaded = [{media.url for media in seen.loaded} for seen in observations]
    playing = [seen for seen in observations if seen.loaded]
    shared = (place for seen in playing[:1] for place in seen.values if all(place in one.values for one in playing))
    beside = list(
        islice((one for one in shared if "@" not in one and not one.startswith(("address", CONFIG))), MAX_BESIDE)
    )
    sound: list[tuple[MediaSlot, set[tuple[int, str]]]] = []
    for slot in {repr(slot): replace(slot, beside=beside) for seen in playing for slot in _candidates(seen)}.values():
        made = {(at, url) for at, seen in enumerate(observations) for url in seen.made_by(slot)}
        # What only one of several pages bears out may be chance.
        if len({at for at, _ in made}) >= min(2, len(playing)) and all(url in loaded[at] for at, url in made):
            sound.append((slot, made))

    def rank(slot: MediaSlot, made: set[tuple[int, str]]) -> tuple[int, ...]:
        # What a page tells its player is likelier to hold than what its address happens to share.
        from_address = sum(place.startswith("address") for place in (*slot.values, slot.count))
        return -len(made), from_address, len(slot.values), len(slot.address)

    slots, covered = [], set[tuple[int, str]]()
    for slot, made in sorted(sound, key=lambda one: rank(*one)):
        if not made <= covered:
            slots.append(slot)
            covered |= made
    return slots
