"""Finds where a template puts an item's own pictures: not the site's logo, nor a neighbour's thumbnail."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from dewdrop.extract.media import named_type
from dewdrop.learn.samples import MIN_FILL, MIN_PAGES, Sample, Surroundings, mostly, share, spread
from dewdrop.learn.selectors import locate, path_of
from dewdrop.plan.apply import picture_address
from dewdrop.plan.tree import Element, link_around

ICON_PIXELS = 50
MAX_PLAYED = 4  # A page that plays or views more shows other pages' items.


class PictureCandidate(NamedTuple):
    page: Sample
    element: Element
    url: str
    target: str
    """The other page that it leads to."""


def _is_icon(image: Element) -> bool:
    sides = [int(side) for name in ("width", "height") if (side := (image.get(name) or "")[:6]).isdecimal()]
    return 0 < max(sides, default=0) < ICON_PIXELS


def _shown(page: Sample, around: Surroundings) -> Iterator[PictureCandidate]:
    for image in page.root.iter("img"):
        link, url = link_around(image), picture_address(image, page.resolve)
        target = (link is not None and link.get("href")[0] != "#" and page.resolve(link.get("href"))) or ""
        is_page = target and target != page.url and (around.is_page(target) or not named_type(target))
        if url and url not in around.frame and not _is_icon(image) and not (is_page and around.is_sibling(target)):
            yield PictureCandidate(page, image, url, target if is_page else "")


def find_pictures(pages: Sequence[Sample], around: Surroundings) -> tuple[str, float]:
    """The XPath of those that differ from page to page, and the share of pages with one. A linked one counts half."""
    places: dict[str, list[PictureCandidate]] = defaultdict(list)
    for picture in (picture for page in pages for picture in _shown(page, around)):
        places[path_of(picture.element)].append(picture)
    own: list[list[PictureCandidate]] = []
    for found in places.values():
        repeats = spread({one.url for one in found if one.page is page} for page in pages)
        varying = [one for one in found if repeats[one.url] < max(MIN_PAGES, len(pages) / 2)]
        if varying and share(repeats[one.url] < MIN_PAGES for one in varying) > 1 / 2:
            own.append(varying)
    # A picture that leads to another page may be that page's, so it counts only where there is no other.
    unlinked = [found for found in own if not mostly(one.target for one in found)]
    if len({one.page for found in unlinked for one in found}) > MIN_FILL * len(pages):
        own = unlinked
    played = spread(page.played for page in pages)
    weights = {page: float(0 < sum(played[url] < MIN_PAGES for url in page.played) <= MAX_PLAYED) for page in pages}
    selects = []
    for found in own:
        by_page: dict[Element, list[Element]] = defaultdict(list)
        for one in found:
            by_page[one.page.root].append(one.element)
            weights[one.page] = max(weights[one.page], 1 / 2 if one.target else 1)
        selects.append(locate(list(by_page.items())))
    return " | ".join(dict.fromkeys(selects)), fmean(weights.values())
