"""Works out the slot that gives, on each example's page, the values that a person copied from it."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from statistics import fmean
from typing import Any, NamedTuple

from msgspec.structs import replace

from dewdrop.learn import terms
from dewdrop.learn.columns import Column
from dewdrop.learn.labels import slot_after_label
from dewdrop.learn.parts import comparable, patterns_for, span_of
from dewdrop.learn.samples import Sample, share
from dewdrop.learn.selectors import literal, locate, path_of
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import BREAKS, Element, ancestry, lines_of, owner_of, select
from dewdrop.plan.values import slot_values, values_in

MAX_PLACES, MAX_COMBINATIONS = 8, 24  # Where one value stands on one page; of those places, across the examples.
MAX_COMPARED = 14  # Slots that fit the examples, and are then tried on the template's other pages.
SEPARATORS = (";", ",", "|", "/", " and ", " & ", " · ", " - ")
# What a slot's faults cost, against the share of the other pages that it fills. A label outlasts a redesign best.
BY_POSITION, BY_ATTRIBUTE, IN_HEAD, REFINED, KEEPS_MARKS, FILLS_BLANK = 0.1, 0.03, 0.08, 0.02, 0.05, 0.15


class ExampleValues(NamedTuple):
    """One example's values in one column. With none, its page should have none."""

    page: Sample
    values: Sequence[str]
    at: Element | None = None
    """The element that the user pointed at. The same words elsewhere on the page will not do."""

    def is_at(self, node: Any) -> bool:
        owner = owner_of(node)
        return self.at is None or (owner is not None and (self.at in ancestry(owner) or owner in ancestry(self.at)))


def holders_of(page: Sample, value: str) -> list[Element]:
    """The innermost elements that hold a value, those that hold nothing else first."""
    wanted, found = comparable(value), []
    waiting = list(page.root.iterfind("body"))
    for element in waiting:
        inner = [child for child in element if wanted in comparable("".join(child.itertext()))]
        waiting += inner
        lines = [] if inner else [line.text for line in lines_of([element])]
        if span_of(value, " ".join(lines)):
            found.append((len(comparable("".join(lines))) > len(wanted), element))
    return [element for _, element in sorted(found, key=lambda pair: pair[0])]


def _tags_with(page: Sample, value: str) -> list[str]:
    """XPaths of the <title> and the meta tags that hold a value."""
    found = ["/html/head/title"] if span_of(value, page.title) else []
    for meta in page.root.iter("meta"):
        key = next((key for key in ("name", "property", "itemprop") if meta.get(key)), "")
        if key and span_of(value, meta.get("content") or ""):
            found.append(f"//meta[@{key}={literal(meta.get(key))}]/@content")
    return found


def is_on_page(page: Sample, value: str) -> bool:
    return bool(holders_of(page, value) or _tags_with(page, value))


def _with_like(page: Sample, holder: Element, values: Sequence[str]) -> list[Element]:
    """An element that holds the first value, and those in the same place that hold the others."""
    place = path_of(holder)
    others = (next((one for one in holders_of(page, value) if path_of(one) == place), holder) for value in values[1:])
    return list(dict.fromkeys([holder, *others]))


def _places(filled: Sequence[ExampleValues], learned: Sequence[Slot]) -> Iterator[Slot]:
    """Where the values may stand, whatever part of it they are."""
    yield from (own := [slot for slot in learned if not (slot.labels or slot.omit)])
    found = [
        [
            (one.page, _with_like(one.page, holder, one.values))
            for holder in islice(filter(one.is_at, holders_of(one.page, one.values[0])), MAX_PLACES)
        ]
        for one in filled
    ]
    alike = sorted(
        islice(product(*found), MAX_PLACES**3), key=lambda picks: len({path_of(some[0]) for _, some in picks})
    )
    # On one page, an item's own heading looks like the label of what follows it.
    stated = {comparable(value.text) for slot in own for value in slot_values(filled[0].page.root, slot)}
    for picks in alike[:MAX_COMBINATIONS]:
        labelled = slot_after_label(picks[0][0], picks[0][1][0])
        yield from (slot for slot in labelled if comparable(slot.label) not in stated)
        blocks = [
            (page, [next(one for one in ancestry(each) if one.tag in BREAKS) for each in some]) for page, some in picks
        ]
        for level in (picks, blocks):
            # A person copies one paragraph or one name, and the place may hold more like it.
            siblings = [
                (page, [one for one in some[0].getparent() if path_of(one) == path_of(some[0])]) for page, some in level
            ]
            for chosen in (level, siblings):
                xpath = locate([(page.root, some) for page, some in chosen])
                yield from (Slot(select=xpath + end, unlabelled=True) for end in ("", "/text()"))
    yield from (Slot(select=xpath, unlabelled=True) for xpath in _tags_with(filled[0].page, filled[0].values[0]))


def _forms(place: Slot, filled: Sequence[ExampleValues], term: str) -> Iterator[Slot]:
    """A place as it is, and then each line or part of it that may be meant."""
    yield (place := replace(place, term=term))
    whole = replace(place, line=0, join=False, match=place.match if not place.unlabelled else "")
    yield from (whole, replace(whole, join=True))
    for page, values, _ in filled:
        nodes = select(page.root, place.select)
        lines = [value.text for value in values_in(nodes, Slot(match="(.+)"))]
        for at, line in enumerate(lines):
            if span_of(values[0], line):
                for chosen in dict.fromkeys((0, at + 1, at - len(lines))):
                    yield replace(whole, line=chosen)
                    yield from (
                        replace(whole, line=chosen, split=mark) for mark in SEPARATORS if values[1:] and mark in line
                    )
                    if comparable(line) != comparable("".join(values)):
                        yield from _parts(replace(whole, line=chosen), values, line)
                break


def _parts(place: Slot, values: Sequence[str], line: str) -> Iterator[Slot]:
    first, last = span_of(values[0], line), span_of(values[-1], line)
    is_run = len(values) > 1 and first and last
    for pattern in patterns_for(line[first[0] : last[1]] if is_run and first and last else values[0], line):
        yield from (replace(place, match=pattern, split=mark) for mark in ("", *(SEPARATORS if is_run else ())))


def _fit(slot: Slot, wanted: ExampleValues) -> int:
    """2 if it gives just these values, 1 if it gives their words parted otherwise, and else 0."""
    nodes = select(wanted.page.root, slot.select)
    if nodes and not any(map(wanted.is_at, nodes)):
        return 0
    got = list(dict.fromkeys(comparable(value.text) for value in values_in(nodes, slot)))
    asked = list(dict.fromkeys(map(comparable, wanted.values)))
    return 2 if sorted(got) == sorted(asked) else int("".join(got) == "".join(asked))


def _has_other_marks(slot: Slot, wanted: ExampleValues) -> bool:
    """Whether it gives quotes or brackets round a value that the person left out."""
    pairs = zip(slot_values(wanted.page.root, slot), wanted.values, strict=False)
    return any(asked[0].isalnum() and not got.text[0].isalnum() for got, asked in pairs if asked and got.text)


def _cost(slot: Slot, wanted: Sequence[ExampleValues]) -> float:
    return (
        BY_POSITION * (slot.select.count("count(") + bool(slot.line) / 2)
        + BY_ATTRIBUTE * slot.unlabelled
        + IN_HEAD * slot.select.startswith(("/html/head", "//meta"))
        + REFINED * (bool(slot.match) + slot.join + slot.select.endswith("text()"))
        + KEEPS_MARKS * share(_has_other_marks(slot, one) for one in wanted)
        + FILLS_BLANK * fmean(2 - _fit(slot, one) for one in wanted)
    )


def doubt_of(text: str, examples: Sequence[str]) -> float:
    """How unlike the examples a value is, from 0 to 1."""
    kinds = [test for test in (terms.is_date, terms.is_code) if all(map(test, examples))]
    shortest, longest = min(map(len, examples)), max(map(len, examples))
    excess = max(len(text) / (4 * longest + 20), shortest / (8 * len(text) + 20))
    return max(min(1.0, excess - 1 if excess > 1 else excess / 10), 0.5 * any(not test(text) for test in kinds[:1]))


def _merit(slot: Slot, wanted: Sequence[ExampleValues], pages: Sequence[Sample]) -> float:
    column, examples = Column(slot, pages), [" ".join(one.values) for one in wanted if one.values]
    # A label may be rare. But where it stands, the slot should give a value.
    tried = len(pages) if slot.unlabelled else sum(bool(select(page.root, slot.select)) for page in pages)
    sureness = sum(1 - doubt_of(text, examples) for text in column.texts.values()) / max(1, tried)
    is_whole = not (slot.unlabelled or slot.match or slot.line)
    is_single = all(len(one.values) <= 1 for one in wanted)
    crowded = share(len(values) > 1 for values in column.cells.values()) if is_single and slot.unlabelled else 0
    # A place that says the same on every page fits only by chance, unless the examples all say the same.
    is_constant = len(set(column.texts.values())) == 1 and slot.unlabelled and len(pages) > len(wanted)
    return (1 if is_whole or not tried else sureness) - _cost(slot, wanted) - crowded / 4 - is_constant / 2


def _fitting(wanted: Sequence[ExampleValues], learned: Sequence[Slot], term: str) -> Iterator[Slot]:
    filled, seen = [one for one in wanted if one.values], set()
    for place in _places(filled, learned):
        if (key := (place.select, place.line, place.match)) not in seen:
            seen.add(key)
            fits = (slot for slot in _forms(place, filled, term) if all(_fit(slot, one) for one in filled))
            yield from islice(fits, MAX_PLACES)


def find_slot(
    wanted: Sequence[ExampleValues], learned: Sequence[Slot], pages: Sequence[Sample], term: str
) -> list[Slot]:
    """One slot if one fits every example, or one for each form that the template has. None if they disagree."""
    if found := sorted(_fitting(wanted, learned, term), key=lambda slot: _cost(slot, wanted))[:MAX_COMPARED]:
        return [max(found, key=lambda slot: _merit(slot, wanted, pages))]
    filled = [one for one in wanted if one.values]
    slots: list[Slot] = []
    for one in filled if len(filled) > 1 else ():
        if not any(_fit(slot, one) for slot in slots):
            own = _fitting([one], learned, term)
            quiet = [
                slot
                for slot in own
                if all(_fit(slot, other) or not slot_values(other.page.root, slot) for other in filled)
            ]
            if not quiet:
                return []
            slots.append(max(quiet[:MAX_COMPARED], key=lambda slot: _merit(slot, [one], pages)))
    return slots
