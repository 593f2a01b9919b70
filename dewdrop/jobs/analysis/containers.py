"""Each item's place in a chapter, series or folder, from its breadcrumb trail or from IIIF collections."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from dewdrop.extract.iiif import COLLECTION
from dewdrop.extract.iiif.collections import further_pages, members_of
from dewdrop.extract.iiif.resources import MAX_NESTING, Resource
from dewdrop.extract.paging import paging_keyword
from dewdrop.extract.strings import decode
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.model import Container, Reason
from dewdrop.urls import key_of

Trail = Sequence[tuple[str, str]]
"""The text and address of each link."""


def within_trails(pages: SitePages, trails: Mapping[int, Trail]) -> dict[int, list[Container]]:
    """By record. What holds every item, such as the home page, tells nothing of any."""
    levels = zip(*trails.values(), strict=False)
    shared = next((at for at, level in enumerate(levels) if len({key_of(url) for _, url in level}) > 1), None)
    skipped = min(map(len, trails.values()), default=0) if shared is None else shared

    def steps(number: int) -> Iterator[tuple[str, str, int | None]]:
        """Each container, with the next thing down."""
        trail = trails[number][skipped:]
        below = [*(pages.number_of(url) for _, url in trail[1:]), number]
        return ((title, url, member) for (title, url), member in zip(trail, below, strict=False))

    members: dict[str, set[int | None]] = defaultdict(set)
    for _, url, member in (step for number in trails for step in steps(number)):
        members[url].add(member)
    positions = {url: _positions(pages, url, held) for url, held in members.items()}
    return {
        number: [Container(title, url, positions[url].get(member or 0)) for title, url, member in steps(number)]
        for number in trails
    }


def _positions(pages: SitePages, url: str, members: set[int | None]) -> dict[int, int]:
    """In the order of the container's own list, through all its pages."""
    positions: dict[int, int] = {}
    waiting = [pages.number_of(url)]
    for number in waiting:
        if not (stored := pages.get(number) if number else None):
            continue
        for link in stored.document.links:
            target = pages.number_of(link.url)
            if target and target in members:
                positions.setdefault(target, len(positions) + 1)
            elif target and target not in waiting and paging_keyword(stored.url, link):
                waiting.append(target)
    return positions


def within_collections(pages: SitePages) -> dict[int, list[Container]]:
    """By a manifest's record. One that several collections hold is placed in the first."""
    workspace, stored = pages.workspace, dict[str, Resource]()
    for request, _, problem in workspace.queue.entries(reasons=[Reason.LISTING]):
        kept = workspace.pages.get(key_of(request.url)) if problem and problem.detail == COLLECTION else None
        if kept and (page := workspace.pages.load(kept)) and (read := Resource.parse(page.url, decode(page)[0])):
            stored[key_of(request.url)] = read
    inner = {
        key_of(url)
        for collection in stored.values()
        for url in (*(member.url for member in members_of(collection)), *further_pages(collection))
        if url and url != collection.base
    }
    found: dict[int, list[Container]] = {}

    def members(collection: Resource) -> Iterator[Resource]:
        waiting = [collection]
        for part in waiting:
            yield from members_of(part)
            waiting += filter(None, (stored.pop(key_of(url), None) for url in further_pages(part)))

    def walk(collection: Resource, above: list[Container]) -> None:
        for position, member in zip(count(1), members(collection)):
            held = [*above, Container(collection.label, collection.url, position)]
            if member.url and (number := pages.number_of(member.url)):
                found.setdefault(number, [container for container in held if container.title])
            elif len(held) < MAX_NESTING:
                walk(stored.pop(key_of(member.url), member) if member.url else member, held)

    for top in [key for key in stored if key not in inner]:
        walk(stored.pop(top), [])
    return found
