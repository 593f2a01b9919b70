"""Groups a site's pages by the template that printed them, and writes down how each is recognised."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dewdrop.learn.samples import MIN_PAGES, spread

# Cosines between a page's paths and a group's. They were set on the collections of benchmarks/corpus.py.
SAME_FAMILY = 0.72
NUMBERED_FAMILY = 0.55  # Addresses that differ only in a number nearly always come from one program.
SAME_DEPTH, ANYWHERE = 0.8, 0.92
FEW_PAGES = 5  # A group with fewer may be part of a template whose addresses have no common shape.
TELLING_PATHS = 6  # Two groups that share fewer may both be bare pages of prose.
MAX_GROUPS = 60  # Compared within one family. Pages beyond these join the nearest.
MARKS = 10  # Of a template's most telling paths, so many go into the plan.
MAX_SHAPES = 4  # More shapes of address than this are written as one, with a wildcard.


class PageShape(NamedTuple):
    """The little that is kept of each page while they are compared."""

    number: int
    url: str
    family: str
    paths: frozenset[str]
    is_start: bool = False
    is_searched: bool = False
    """A search listed it."""
    language: str = ""
    side: str = ""
    """Pages on different sides of something that the user has said are never grouped."""


@dataclass(eq=False)
class Group:
    pages: list[PageShape] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """How many of its pages have each path that is not the site's frame."""

    def add(self, pages: Sequence[PageShape], counts: Counter[str]) -> None:
        self.pages += pages
        self.counts.update(counts)
        self.__dict__.pop("norm", None)

    @cached_property
    def norm(self) -> float:
        return math.hypot(*self.counts.values())

    def cosine(self, other: "Group") -> float:
        if not (self.counts and other.counts):
            return float(self.counts == other.counts)
        fewer, more = sorted((self.counts, other.counts), key=len)
        return sum(count * more[path] for path, count in fewer.items()) / (self.norm * other.norm)

    @property
    def family(self) -> str:
        return self.pages[0].family

    @property
    def usual_paths(self) -> set[str]:
        return {path for path, count in self.counts.items() if 2 * count >= len(self.pages)}


def _frame(pages: Sequence[PageShape]) -> set[str]:
    """The paths of menus and footers. Items may be nearly all of a site, so being common is not enough."""
    families: dict[str, set[str]] = defaultdict(set)
    for page in pages:
        families[page.family].update(page.paths)
    at_start = {path for page in pages if page.is_start for path in page.paths}
    in_families = spread(families.values())
    return {
        path
        for path, count in spread(page.paths for page in pages).items()
        if 2 * count > len(pages)
        and (path in at_start or (len(families) > MIN_PAGES and in_families[path] >= SAME_DEPTH * len(families)))
        and 2 * in_families[path] > len(families)
    }


def is_numbered(family: str) -> bool:
    return "#" in family.rpartition("/")[2] or "?" in family


def _within_family(pages: list[PageShape], frame: Collection[str]) -> list[Group]:
    alike: dict[frozenset[str], list[PageShape]] = defaultdict(list)
    for page in pages:
        alike[page.paths.difference(frame)].append(page)
    least, groups = NUMBERED_FAMILY if is_numbered(pages[0].family) else SAME_FAMILY, list[Group]()
    for paths, members in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        new = Group(members, Counter(dict.fromkeys(paths, len(members))))
        nearest = max(groups, key=new.cosine, default=None)
        if nearest and (nearest.cosine(new) >= least or len(groups) >= MAX_GROUPS):
            nearest.add(new.pages, new.counts)
        else:
            groups.append(new)
    return groups


def _needed_to_join(small: Group, large: Group) -> float:
    ours, theirs = (group.family.partition("?")[0].split("/") for group in (small, large))
    if small.pages[0].side != large.pages[0].side:
        return math.inf
    if small.family == large.family:
        return NUMBERED_FAMILY if is_numbered(small.family) else SAME_FAMILY
    is_telling = len(small.usual_paths) >= TELLING_PATHS
    is_near = ours[1:2] == theirs[1:2] or (len(small.pages) < MIN_PAGES and len(large.pages[0].family) > 1)
    if len(ours) == len(theirs) and (is_near or (is_telling and len(small.pages) < FEW_PAGES)):
        return SAME_DEPTH
    return ANYWHERE if is_telling else math.inf


def group_pages(pages: Sequence[PageShape]) -> list[Group]:
    """The largest first. Each start page stands alone."""
    frame = _frame(pages)
    families: dict[tuple[str, str], list[PageShape]] = defaultdict(list)
    for page in pages:
        families[page.family, f"{page.number}" if page.is_start else page.side].append(page)
    found = [group for members in families.values() for group in _within_family(members, frame)]
    groups: list[Group] = []
    for group in sorted(found, key=lambda group: -len(group.pages)):
        others = (
            other for other in groups[: 4 * MAX_GROUPS] if not (other.pages[0].is_start or group.pages[0].is_start)
        )
        near = [(cosine, other) for other in others if (cosine := other.cosine(group)) >= NUMBERED_FAMILY]
        near = [(cosine, other) for cosine, other in near if cosine >= _needed_to_join(group, other)]
        if near:
            max(near, key=lambda pair: pair[0])[1].add(group.pages, group.counts)
        else:
            groups.append(group)
    return sorted(groups, key=lambda group: -len(group.pages))


def telling_paths(groups: Sequence[Group]) -> list[list[str]]:
    """For each group, its usual paths among those that best tell any group from the rest."""
    usual = [group.usual_paths for group in groups]
    holders = spread(usual)
    telling = {
        path
        for group, paths in zip(groups, usual, strict=True)
        for path in sorted(paths, key=lambda path: (holders[path] - group.counts[path] / len(group.pages), path))[
            :MARKS
        ]
    }
    return [sorted(paths & telling) for paths in usual]


def address_shapes(families: Iterable[str]) -> list[str]:
    by_depth: dict[tuple[int, bool], list[list[str]]] = defaultdict(list)
    for family in sorted(set(families)):
        by_depth[family.count("/"), "?" in family].append(family.split("/"))
    shapes: list[str] = []
    for alike in by_depth.values():
        general = [names[0] if len(set(names)) == 1 else "*" for names in zip(*alike, strict=True)]
        if "?" in alike[0][-1] and general[-1] == "*":
            scripts = {names[-1].partition("?")[0] for names in alike}
            general[-1] = f"{scripts.pop() if len(scripts) == 1 else '*'}?*"
        # Several folders within one, as for each tag, will have more like them.
        is_general = len(alike) > MAX_SHAPES or (
            len(alike) >= MIN_PAGES and general[1:2] != ["*"] and "?" not in general[-1]
        )
        shapes += map("/".join, [general] if is_general else alike)
    return shapes
