"""Finds lists: like siblings, or like runs of siblings, that repeat within a page."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from dewdrop.learn.samples import MOSTLY, Sample, mostly, share
from dewdrop.learn.selectors import locate, says, step_of
from dewdrop.plan.entries import TEXT
from dewdrop.plan.model import Entries
from dewdrop.plan.tree import SILENT, Element, ancestry, has_words
from dewdrop.plan.values import label_in

MIN_ENTRIES = 3  # Two siblings may be alike by chance.
MIN_LIKENESS = 0.55  # Between an entry's parts and the usual ones. Entries may lack a picture or a few fields.
MAX_MARKERS = 8  # Tried in one parent.
MANY_LINES = 1.7  # An average at which most entries have a second line.


class Measure(NamedTuple):
    """What an element holds."""

    length: int = 0
    """Characters of text, but for the site's frame."""
    lines: int = 0
    parts: int = 0
    """A bit for each kind of element in it."""
    lead: str = ""
    """Its first text."""


def _joined(measures: Sequence[Measure]) -> Measure:
    length = lines = parts = 0
    lead = ""
    for one in measures:
        length, lines, parts, lead = length + one.length, lines + one.lines, parts | one.parts, lead or one.lead
    return Measure(length, lines, parts, lead)


@dataclass(eq=False)
class ListEntry:
    page: Sample
    elements: list[Element]
    measure: Measure

    @cached_property
    def links(self) -> list[tuple[Element, str]]:
        anchors = (link for element in self.elements for link in element.iter("a", "area"))
        references = ((link, (link.get("href") or "").strip()) for link in anchors)
        found = ((link, self.page.resolve(href)) for link, href in references if href[:1] not in ("", "#"))
        return [(link, url) for link, url in found if url and url != self.page.url]


@dataclass(eq=False)
class Run:
    """The entries that stand in one place, on any of a template's pages."""

    marker: str
    """The text with which each begins, if it is that which marks an entry's start."""
    entries: list[ListEntry] = field(default_factory=list)

    @cached_property
    def length(self) -> int:
        return sum(entry.measure.length for entry in self.entries)

    @cached_property
    def by_page(self) -> dict[Sample, list[ListEntry]]:
        pages = defaultdict(list)
        for entry in self.entries:
            pages[entry.page].append(entry)
        return dict(pages)

    @cached_property
    def has_parts(self) -> bool:
        """Whether an entry is more than a line of text or a paragraph."""
        return fmean(entry.measure.lines for entry in self.entries) >= MANY_LINES or mostly(
            any(next(element.iter("a", "img"), None) is not None for element in entry.elements)
            for entry in self.entries
        )

    @cached_property
    def links(self) -> list[tuple[ListEntry, Element, str]]:
        """The link by which each entry leads to a page of its own. Empty unless most entries have one."""
        places: dict[str, dict[ListEntry, tuple[Element, str]]] = defaultdict(dict)
        for entry in self.entries:
            for link, url in entry.links:
                places[f"{step_of(link.getparent())}/{step_of(link)}"].setdefault(entry, (link, url))

        def distinct(found: dict[ListEntry, tuple[Element, str]]) -> int:
            return len({(entry.page, url) for entry, (_, url) in found.items()})

        best = max(places.values(), key=distinct, default={})
        is_own = distinct(best) >= MOSTLY * len(self.entries)
        return [(entry, link, url) for entry, (link, url) in best.items()] if is_own else []

    def links_select(self) -> str:
        pages = defaultdict(list)
        for entry, link, _ in self.links:
            pages[entry.page.root].append(link)
        return locate(list(pages.items()))

    def rule(self) -> Entries:
        starts = [(page.root, [entry.elements[0] for entry in found]) for page, found in self.by_page.items()]
        tags = Counter(tag for entry in self.entries for tag in {element.tag for element in entry.elements[1:]})
        # A heading that stands between groups of entries follows only a few of them.
        is_wrapped = share(len(entry.elements) == 1 for entry in self.entries) > 1 / 2
        siblings = [] if is_wrapped else sorted(tag for tag in tags if tag != "hr")
        if share(any(has_words(one.tail) for one in entry.elements) for entry in self.entries) > 1 - MOSTLY:
            siblings.append(TEXT)
        select = locate(starts).partition("[count(")[0] if self.marker else locate(starts)
        return Entries(select=select + (says(self.marker) if self.marker else ""), siblings=siblings)


class _Finder:
    def __init__(self, frame: Collection[str], least: int = MIN_ENTRIES) -> None:
        self._frame, self._least = frame, least
        self._bits: dict[str, int] = {}
        self._steps: dict[Element, str] = {}

    def _bit(self, part: str) -> int:
        return self._bits.setdefault(part, 1 << len(self._bits))

    def _measure(self, page: Sample) -> tuple[dict[Element, Measure], dict[Element, Measure]]:
        """Of each element, and of the text that follows it."""
        lengths: Counter[Element] = Counter()
        lines: Counter[Element] = Counter()
        framed: set[Element] = set()
        for line in page.lines:
            lines[line.pieces[0][1]] += 1
            for text, owner in line.pieces:
                if line.text in self._frame:
                    framed.add(owner)
                else:
                    lengths[owner] += len(text.strip())
        inner: dict[Element, Measure] = {}
        tails: dict[Element, Measure] = {}
        for element in reversed(list(page.root.iter())):
            if element.tag in SILENT:
                inner[element] = Measure()
                continue
            # Rows are often striped by class, and a first or last one marked.
            step = self._steps[element] = element.tag if element.tag in ("tr", "li") else step_of(element)
            part = self._bit(f"{'' if element is page.root else element.getparent().tag}/{step}")
            own = Measure(lengths[element], lines[element], part, " ".join((element.text or "").split()))
            inner[element] = _joined([own, *(inner[child] for child in element)]) if len(element) else own
            if element.tail and not element.tail.isspace() and element.getparent() not in framed:
                tails[element] = Measure(len(element.tail.strip()), 1 if element.tag == "br" else 0)
        return inner, tails

    def runs_in(self, page: Sample) -> Iterator[tuple[tuple[str, str], list[ListEntry]]]:
        inner, tails = self._measure(page)
        for parent, measure in inner.items():
            if len(parent) < self._least or not measure.parts or parent.tag == "head":
                continue
            children = [child for child in parent if inner[child].parts]
            above = "/".join(one.tag for one in ancestry(parent))
            for (step, marker), starts in self._markers(children, inner):
                groups = [children[start:end] for start, end in pairwise([*starts, len(children)])]
                del groups[-1][max(map(len, groups[:-1]), default=len(children)) :]
                measures = [
                    _joined([part for one in group for part in (inner[one], tails.get(one)) if part])
                    for group in groups
                ]
                if self._are_alike(step, measures):
                    entries = [ListEntry(page, *pair) for pair in zip(groups, measures, strict=True)]
                    yield (f"{above} {step_of(parent)} {step}", marker), entries

    def _are_alike(self, step: str, measures: list[Measure]) -> bool:
        if self._least >= MIN_ENTRIES and not _are_even(measures):
            return False
        # In a table of few rows, its head would outweigh them.
        is_excused = self._least < MIN_ENTRIES and (len(measures) == 1 or step == "tr")
        return is_excused or _likeness([one.parts for one in measures]) >= MIN_LIKENESS

    def _markers(
        self, children: list[Element], inner: dict[Element, Measure]
    ) -> list[tuple[tuple[str, str], list[int]]]:
        """What may begin each entry, with its positions: a kind of element, or one with a recurring label."""
        places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, child in enumerate(children):
            if child.tag not in ("br", "hr"):
                places[self._steps[child], ""].append(at)
                if not len(child) and label_in(inner[child].lead):
                    places[self._steps[child], inner[child].lead].append(at)
        found: list[tuple[tuple[str, str], list[int]]] = []
        for marker, starts in places.items():
            # Of markers that recur equally often, the first begins the entry and the others are its parts.
            is_part = any(
                MOSTLY * len(starts) <= len(earlier) <= len(starts) / MOSTLY and _alternate(earlier, starts)
                for _, earlier in found
            )
            if len(starts) >= MIN_ENTRIES and not is_part and len(found) < MAX_MARKERS:
                found.append((marker, starts))
        return found + [(key, at) for key, at in places.items() if self._least <= len(at) < MIN_ENTRIES and not key[1]]


def _alternate(first: list[int], second: list[int]) -> bool:
    """Whether each of the second mostly comes straight after one of the first, or is one of them."""
    merged = sorted([*((at, 0) for at in first), *((at, 1) for at in second)])
    return mostly(before == 0 for (_, before), (_, side) in pairwise(merged) if side)


def _are_even(measures: list[Measure]) -> bool:
    """A page's head, body and foot are siblings too, but one of them holds nearly everything."""
    return max(one.length for one in measures) <= MOSTLY * sum(one.length for one in measures)


def _likeness(parts: list[int]) -> float:
    """The mean Jaccard likeness of the other entries to the one that is most like them."""
    kinds = Counter(parts)
    sums = (
        sum(count * (one & usual).bit_count() / (one | usual).bit_count() for one, count in kinds.items())
        for usual, _ in kinds.most_common(MIN_ENTRIES)
    )
    return (max(sums) - 1) / (len(parts) - 1)


def _are_fields(run: Run) -> bool:
    """Whether its rows begin with the same few labels in turn, and so are the fields of something else."""
    leads = [entry.measure.lead for entry in run.entries]
    counts = Counter(leads)
    return (
        len(counts) > 1
        and not run.links
        and mostly(counts[lead] >= MIN_ENTRIES and label_in(lead) for lead in leads)
        and share(one != other for one, other in pairwise(leads)) > 0.9
    )


def runs_of_any_length(page: Sample) -> Iterator[Run]:
    """A search may find only one record, and has its query to choose among the runs by."""
    return (Run(marker, entries) for (_, marker), entries in _Finder((), least=1).runs_in(page))


def every_run(pages: Sequence[Sample], frame: Collection[str] = ()) -> list[Run]:
    """Those that lie within others too."""
    finder, runs = _Finder(frame), dict[tuple[str, str], Run]()
    for page in pages:
        for key, entries in finder.runs_in(page):
            runs.setdefault(key, Run(key[1])).entries.extend(entries)
    return [run for run in runs.values() if not _are_fields(run)]


def find_runs(pages: Sequence[Sample], frame: Collection[str] = ()) -> list[Run]:
    """The lists on some pages of one template, the one with most text first. Where lists nest, the finest stands."""
    found = sorted(every_run(pages, frame), key=lambda run: -run.length)
    chosen: list[Run] = []
    taken: set[Element] = set()
    for run in found:
        if _lies_in(run, taken):
            continue
        own = {element for entry in run.entries for element in entry.elements}
        finer = (
            other
            for other in found
            if other.length >= MOSTLY * run.length
            and len(other.entries) > len(run.entries) / MOSTLY
            and other.has_parts
            and (other.links or not run.links or len(other.entries) > 10 * len(run.entries))
            and _lies_in(other, own)
            and not _are_paragraphs(other, run)
        )
        best = max(finer, key=lambda other: len(other.entries), default=run)
        chosen.append(best)
        taken.update(element for entry in best.entries for element in entry.elements)
    return list(dict.fromkeys(chosen))


def _are_paragraphs(finer: Run, run: Run) -> bool:
    """Whether many of the finer entries have a second line only by taking in the heading of the run's next."""
    starts = {entry.elements[0] for entry in run.entries}
    is_bare = (
        entry.measure.lines <= 2 and not entry.links and not starts.isdisjoint(entry.elements[1:])
        for entry in finer.entries
    )
    return share(is_bare) > 1 - MOSTLY


def _lies_in(run: Run, others: Collection[Element]) -> bool:
    some = run.entries[:: 1 + len(run.entries) // 20]
    return mostly(any(one in others for one in ancestry(entry.elements[0])) for entry in some)
