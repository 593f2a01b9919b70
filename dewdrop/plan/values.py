"""The values that a slot holds on one page."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dewdrop.plan.model import Slot
from dewdrop.plan.tree import Element, Line, elements, has_words, lines_of, select, text_of

MAX_LABEL, MAX_LABEL_WORDS = 70, 10  # MARC's "Name of publisher, distributor, etc." fits with room to spare.
LINKED_VALUE = 120  # Characters. A longer value is not about its one link.
MAX_MATCHED = 20_000  # Characters of a line in which `match` is looked for.
_MARKS = " :：,;|"
_NUMBER = re.compile(r"(?<![\w.,/-])(?:\d{1,3}(?:[,.'’ ]\d{3}){1,2}|\d{1,9})(?![.,/:]?\d)")

Resolve = Callable[[str], str | None]


class Value(NamedTuple):
    text: str
    uri: str = ""


def label_in(text: str) -> str:
    """A text without its colon, if it has the length of a label."""
    label = text.strip(" :：")
    fits = len(label) <= MAX_LABEL and label.count(" ") < MAX_LABEL_WORDS and any(map(str.isalpha, label))
    return label if fits else ""


def as_pattern(text: str) -> str:
    """A regular expression for just this text, as readable as it can be."""
    return re.escape(text).replace("\\ ", " ")


def numbers_in(text: str) -> list[int]:
    """The whole numbers that stand alone, with or without marks between thousands. A range gives both its ends."""
    spaced = re.sub(r"(?<=\d)[-–—/](?=\d)|(?<=[^\x00-\u024f])(?=\d)", " – ", text)
    return [int(re.sub(r"\D", "", number)) for number in _NUMBER.findall(spaced)]


def _linked(line: Line, resolve: Resolve) -> Iterator[Value]:
    """A line that is only links holds one value for each."""
    links, rest = line.links()
    if links and not has_words(rest):
        yield from (Value(text, resolve(link.get("href")) or "") for text, link in links)
    elif len(links) == 1 and ";" not in line.text and len(line.text) <= LINKED_VALUE:
        yield Value(line.text, resolve(links[0][1].get("href")) or "")
    else:
        yield Value(line.text)


def values_in(nodes: list[Any], slot: Slot, resolve: Resolve = lambda reference: None) -> list[Value]:
    if slot.term == "title" and not (slot.line or slot.match or slot.join or slot.split):
        # A long title is often broken into lines.
        runs = (
            [nodes] if any(isinstance(node, str) and has_words(node) for node in nodes) else [[node] for node in nodes]
        )
        titles = (" ".join(line.text for line in lines_of(run)).strip(_MARKS) for run in runs)
        return [Value(title) for title in titles if title]
    lines = [line for line in lines_of(nodes) if has_words(line.text)]
    if slot.line:
        lines = lines[slot.line - 1 : slot.line] if slot.line > 0 else lines[slot.line :][: len(lines) >= -slot.line]
    if slot.join:
        values = [Value(" ".join(line.text for line in lines))] if lines else []
    elif slot.match or slot.split:
        values = [Value(line.text) for line in lines]
    else:
        values = [value for line in lines for value in _linked(line, resolve)]
    if slot.match:
        found = (re.search(slot.match, value.text[:MAX_MATCHED]) for value in values)
        values = [Value(match[1 if match.re.groups else 0] or "") for match in found if match]
    if slot.split:
        values = [Value(part) for value in values for part in value.text.split(slot.split)]
    return [Value(text, uri) for written, uri in values if (text := written.strip(_MARKS))]


def slot_values(root: Element, slot: Slot, resolve: Resolve = lambda reference: None) -> list[Value]:
    return values_in(select(root, slot.select), slot, resolve)


def labelled_values(root: Element, slot: Slot, resolve: Resolve) -> Iterator[tuple[str, list[Value]]]:
    """For a slot that stands for any label in one place: each label, with its values."""
    for element in elements(root, slot.labels):
        if label := label_in(text := text_of(element)):
            yield label, values_in(select(element, slot.select, label=text), slot, resolve)
