"""Makes the addresses of a page's recordings and viewed pictures from its values, as the plan says."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product

from dewdrop.extract.media import Resolve
from dewdrop.extract.page_values import Values, by_place, config_values
from dewdrop.extract.players import MAX_NAMED
from dewdrop.model import Media
from dewdrop.plan.model import MediaSlot

BLANK = re.compile(r"\{(\d|page)(?::(\d))?\}")


def _filled(address: str, row: Sequence[str], page: int) -> str:
    def value(blank: re.Match[str]) -> str:
        return (str(page) if blank[1] == "page" else row[int(blank[1]) - 1]).zfill(int(blank[2] or 0))

    return BLANK.sub(value, address)


def slot_addresses(slot: MediaSlot, values: Values, resolve: Resolve) -> list[str]:
    if not all(place in values for place in slot.beside):
        return []
    pages = range(1)
    if slot.count:
        count = next(iter(values.get(slot.count, ())), "")
        pages = range(slot.first, slot.first + int(count) if count.isdecimal() and len(count) < 6 else 0)
    rows = product(*(dict.fromkeys(values.get(place, ())) for place in slot.values))
    references = (_filled(slot.address, row, page) for row in rows for page in pages)
    return list(dict.fromkeys(filter(None, map(resolve, islice(references, MAX_NAMED if pages else 0)))))


def with_configs(values: Values, configs: Iterable[str]) -> Values:
    return values | by_place(placed for text in configs for placed in config_values(text))


def planned_media(slots: Iterable[MediaSlot], values: Values, resolve: Resolve) -> list[Media]:
    found = (Media(url, slot.kind) for slot in slots for url in slot_addresses(slot, values, resolve))
    return list(dict.fromkeys(found))
