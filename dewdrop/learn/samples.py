"""The pages from which a template is learned."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from dewdrop.model import Meta
from dewdrop.plan.apply import resolver
from dewdrop.plan.tree import Element, Line, lines_of, parse
from dewdrop.plan.values import Resolve
from dewdrop.urls import key_of

T = TypeVar("T", bound=Hashable)
Thing = TypeVar("Thing")

MIN_PAGES = 3  # What fewer pages share is chance.
MIN_FILL = 0.15  # A place that fewer pages fill is part of their prose, and no slot.
MOSTLY = 0.7  # Real catalogues leave a field empty, or fill it oddly, in up to a third of their records.


@dataclass(eq=False)
class Sample:
    """A page, or an entry that has been cut out of one."""

    url: str
    markup: str
    title: str = ""
    """Its <title>."""
    metadata: Sequence[Meta] = ()
    played: Sequence[str] = ()
    """The recordings, and what it hands to a viewer."""
    link_texts: set[str] = field(default_factory=set)
    """What links to it say."""

    @cached_property
    def root(self) -> Element:
        return parse(self.markup)

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.root.iterfind("body"))

    @cached_property
    def resolve(self) -> Resolve:
        return resolver(self.root, self.url)

    @cached_property
    def size(self) -> int:
        """How many elements it has, which is what searching it costs."""
        return sum(1 for _ in self.root.iter())

    def links(self) -> list[str]:
        references = (
            (link.get("href") or link.get("src") or "").strip()
            for link in self.root.iter("a", "area", "frame", "iframe")
        )
        found = (self.resolve(reference) for reference in references if reference[:1] not in ("", "#"))
        return [url for url in dict.fromkeys(found) if url and url != self.url]


@dataclass
class Surroundings:
    """What the rest of the site shows of one template's pages."""

    frame: Collection[str] = ()
    """The lines, pictures and links that pages of every kind have."""
    is_sibling: Callable[[str], bool] = lambda url: False
    """Whether an address is that of a page of the same template."""
    is_page: Callable[[str], bool] = lambda url: False
    """Whether it is that of any stored page, whatever its name ends in."""

    def is_neighbour(self, page: Sample, url: str) -> bool:
        """A page's link to itself, as a blog's date often is, leads to no neighbour."""
        return self.is_sibling(url) and key_of(url) != key_of(page.url)


def share(flags: Iterable[object]) -> float:
    counted = Counter(map(bool, flags))
    return counted[True] / counted.total() if counted else 0.0


def mostly(flags: Iterable[object]) -> bool:
    return share(flags) >= MOSTLY


def spread(pages: Iterable[Iterable[T]]) -> Counter[T]:
    """On how many pages each thing stands."""
    return Counter(thing for page in pages for thing in dict.fromkeys(page))


def within_budget(things: Iterable[Thing], cost: Callable[[Thing], int], budget: int, least: int) -> list[Thing]:
    """The first few, and as many more as the budget allows."""
    taken, spent = [], 0
    for thing in things:
        taken.append(thing)
        if (spent := spent + cost(thing)) >= budget and len(taken) >= least:
            break
    return taken
