"""A slot, with what each of a template's pages holds in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

from msgspec.structs import replace

from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share
from dewdrop.metadata.labels import read_label
from dewdrop.metadata.stated import letters
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import Element
from dewdrop.plan.values import Value, slot_values

OPENING = 40  # Characters of a value by which its line is found again.


@dataclass(eq=False)
class Column:
    slot: Slot
    pages: Sequence[Sample]
    element: Element | None = None
    """An example of where it stands, if it has no label."""
    has_company: bool = False
    """Its label is one of several in one place."""

    @cached_property
    def cells(self) -> dict[Sample, list[Value]]:
        found = ((page, slot_values(page.root, self.slot, page.resolve)) for page in self.pages)
        return {page: values for page, values in found if values}

    @cached_property
    def texts(self) -> dict[Sample, str]:
        return {page: " ".join(value.text for value in values) for page, values in self.cells.items()}

    @cached_property
    def values(self) -> list[Value]:
        return [value for values in self.cells.values() for value in values]

    @property
    def fill(self) -> float:
        return len(self.cells) / len(self.pages)

    @property
    def variety(self) -> float:
        return len(set(self.texts.values())) / max(1, len(self.texts))

    @cached_property
    def position(self) -> float:
        """How far down the page it stands, from 0 to 1."""
        places = []
        for page, values in list(self.cells.items())[: 2 * MIN_PAGES]:
            opening, start = values[0].text[:OPENING], 0
            if not self.slot.unlabelled:
                start = next((at for at, line in enumerate(page.lines) if self.slot.label in line.text), 0)
            below = (at for at, line in enumerate(page.lines) if at >= start and opening in line.text)
            places.append(next(below, start) / len(page.lines) if page.lines else 0)
        return median(places or [0])

    def like(self, **changes: Any) -> "Column":
        return Column(replace(self.slot, **changes), self.pages, self.element, self.has_company)

    def leads_to_siblings(self, around: Surroundings) -> bool:
        """Whether it only links to the page's neighbours. A label such as "Relation" makes that a statement."""
        is_stated = (label := read_label(self.slot.label)) and label.term
        links = ((page, value.uri) for page, values in self.cells.items() for value in values)
        return not is_stated and share(url and around.is_neighbour(page, url) for page, url in links) > 1 / 2

    def repeats(self, other: "Column") -> bool:
        """Whether it holds the other's values, with little or nothing added."""
        pairs = ((letters(text), letters(other.texts.get(page, ""))) for page, text in self.texts.items())
        return mostly(theirs and theirs in ours and len(ours) < 2 * len(theirs) for ours, theirs in pairs)
