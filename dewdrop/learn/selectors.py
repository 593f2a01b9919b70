"""Writes the XPath that finds given elements, by lasting attributes where it can and by position only if it must."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice

from dewdrop.learn.samples import within_budget
from dewdrop.plan.tree import Element, ancestry, elements, select

MAX_STEPS = 10  # An element that this many ancestors do not single out needs a position.
MAX_EXAMPLES, TRIED_ELEMENTS = 12, 6000  # Each candidate is tried on so many pages, or fewer if they are long.
MAX_POSITION = 50  # An element further along than this is an entry of a list.
NAMED_STEPS = 5  # Further out, a class may belong to one page or one section.
_NAMING = ("id", "itemprop", "property")
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_FORMATTING = frozenset({"font", "center", "tbody"})
_DIGITS = re.compile(r"\d+")

Example = tuple[Element, Collection[Element]]
"""A page's root, and the elements wanted in it."""


def literal(text: str) -> str:
    """Text as an XPath string, which has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    return f'"{text}"' if '"' not in text else "concat('" + "', \"'\", '".join(text.split("'")) + "')"


def says(text: str) -> str:
    return f"[normalize-space()={literal(text)}]"


@lru_cache(maxsize=8192)
def _step(tag: str, classes: str) -> str:
    first = _DIGITS.sub("", next(iter(classes.split()), ""))
    return f"{tag}.{first}" if first else tag


def step_of(element: Element) -> str:
    """Its tag and first class, without the numbers that differ from one entry to the next."""
    return _step(element.tag, element.get("class") or "")


def naming_classes(roots: Sequence[Element]) -> set[str]:
    """The classes that several pages have, and none has twice. Such a class may name a field; "odd" does not."""
    pages = [Counter(" ".join(select(root, "//body//@class")).split()) for root in roots]
    repeated = {name for counts in pages for name, count in counts.items() if count > 1}
    return {
        name for name, count in Counter(name for counts in pages for name in counts).items() if count > 2
    } - repeated


def _column(cell: Element) -> str:
    return f":{_position(cell, False)}" if cell.tag == "td" and not cell.get("class") else ""


def _own_classes(element: Element, naming: Collection[str]) -> str:
    """What tells an element from a neighbour that has the same first class."""
    names = [name for name in (element.get("class") or "").split()[1:] if name in naming]
    beside = (element.getprevious(), element.getnext()) if names else ()
    return " ".join(names) if any(one is not None and step_of(one) == step_of(element) for one in beside) else ""


def path_of(element: Element, naming: Collection[str] = ()) -> str:
    """What the same place shares on every page of a template."""
    steps: list[str] = []
    for one in ancestry(element)[:-2]:
        if one.tag in _FORMATTING and one is not element:
            continue
        if len(steps) < NAMED_STEPS:
            name = one.get("itemprop") or one.get("id") or ""
            name = "" if _DIGITS.search(name) or one.tag[0] == "h" else name
            steps.append(f"{step_of(one)}{_column(one)} {name}{_own_classes(one, naming)}")
        else:
            steps.append(one.tag)
    return "/".join(reversed(steps))


def test_for(alike: Collection[Element], by_id: bool = True) -> str:
    """One step of XPath: the tag and attribute that these elements share."""
    tags = {element.tag for element in alike}
    tag = next(iter(tags)) if len(tags) == 1 and _TAG.fullmatch(next(iter(tags))) else "*"
    if tag in ("body", "html"):
        return tag
    for name in _NAMING[not by_id :]:
        values = {element.get(name) for element in alike}
        if len(values) == 1 and (value := next(iter(values))) and not _DIGITS.search(value):
            return f"{tag}[@{name}={literal(value)}]"
    classes = list(dict.fromkeys(element.get("class") or "" for element in alike))
    shared = [name for name in classes[0].split() if all(name in other.split() for other in classes)]
    if shared and classes == shared[:1]:
        return f"{tag}[@class={literal(shared[0])}]"
    names = [name for name in shared if not _DIGITS.search(name)] or shared
    tests = [f"contains(@class, {literal(name)})" for name in names[:3]]
    return f"{tag}[{' and '.join(tests)}]" if tests else tag


def _position(element: Element, backwards: bool) -> int:
    return 1 + sum(1 for _ in islice(element.itersiblings(element.tag, preceding=not backwards), MAX_POSITION))


def _refinements(level: list[Element], strays: list[Element], is_last: bool) -> list[str]:
    """Further tests that all of a level's elements pass, the most lasting first."""
    tests = ["[not(@class)]"] if all(element.get("class") is None for element in level) else []
    if is_last:
        held = [{child.tag for child in element} for element in level]
        foreign = {child.tag for stray in strays for child in stray}.difference(*held)
        tests += [f"[{tag}]" for tag in sorted(set.intersection(*held)) if _TAG.fullmatch(tag)]
        tests += [f"[not({tag})]" for tag in sorted(foreign) if _TAG.fullmatch(tag)]
    before = [element.getprevious() for element in level]
    if all(one is not None for one in before) and (test := test_for(before)) != "*":
        tests.append(f"[preceding-sibling::*[1]/self::{test}]")
    if len({element.tag for element in level}) == 1:
        for backwards, axis in ((False, "preceding"), (True, "following")):
            if len(places := {_position(element, backwards) for element in level}) == 1 and max(places) <= MAX_POSITION:
                tests.append(f"[count({axis}-sibling::{test_for(level).partition('[')[0]})={places.pop() - 1}]")
    return tests


def locate(examples: Sequence[Example]) -> str:
    """An XPath that finds all the wanted elements, and as few others as it can."""
    chains = [ancestry(element) for _, wanted in examples for element in wanted]
    levels = [list(dict.fromkeys(level)) for level in zip(*chains, strict=False)][:MAX_STEPS]
    some = within_budget(examples[:MAX_EXAMPLES], lambda example: sum(1 for _ in example[0].iter()), TRIED_ELEMENTS, 2)
    tried = [(root, set(wanted)) for root, wanted in some]

    def written(steps: Sequence[str]) -> str:
        return "//" + "/".join(reversed(steps))

    def strays(steps: Sequence[str]) -> list[Element]:
        return [found for root, wanted in tried for found in elements(root, written(steps)) if found not in wanted]

    every = [test_for(level) for level in levels]
    # Other pages may have a bare tag elsewhere, so the path goes up to the nearest step with a name.
    least = next((at + 1 for at, step in enumerate(every[:NAMED_STEPS]) if "[" in step), 2)
    steps, left = every[:least], strays(every[:least])
    for length in range(least + 1, len(every) + 1):
        if left and len(fewer := strays(every[:length])) < len(left):
            steps, left = every[:length], fewer
    for at, level in enumerate(levels):
        for test in _refinements(level, left, at == 0) if left else ():
            longer = [*steps, *every[len(steps) : at + 1]]
            longer[at] += test
            if left and len(fewer := strays(longer)) < len(left):
                steps, left = longer, fewer
    return written(steps)
