"""Names the parts of a stored page, so that the browser and the learner mean the same one.

An element is known by its place in the page's order: 12. Its opening text is 12t, and the text after it 12a.
"""

from collections.abc import Iterator
from typing import Any

from dewdrop.errors import UsageError
from dewdrop.learn.samples import Sample
from dewdrop.plan.entries import TEXT, entry_of, groups_of, head_row
from dewdrop.plan.model import Entries
from dewdrop.plan.tree import Element

PART = "data-dewdrop-part"
INSIDE, AFTER = "t", "a"


def numbered(page: Sample) -> Sample:
    """The numbers are attributes, so an entry that is cut out keeps them."""
    for number, element in enumerate(page.root.iter()):
        element.set(PART, str(number))
    return page


def element_of(page: Sample, part: str) -> Element | None:
    """For text, the element that it is named after."""
    number = part.rstrip(INSIDE + AFTER)
    return next((element for element in page.root.iter() if element.get(PART) == number), None)


def holder_of(page: Sample, part: str) -> Element:
    """The element that a part is, or that holds it. Raises UsageError."""
    element = element_of(page, part)
    holder = element.getparent() if element is not None and part.endswith(AFTER) else element
    if holder is None or holder.getparent() is None:
        raise UsageError("That part is not on the stored page. Reload this screen, and point again.")
    return holder


def texts_in(node: Any) -> Iterator[tuple[str, str]]:
    """The name and words of each text in what an XPath has selected."""
    if isinstance(node, str):
        text: Any = node
        if getattr(text, "is_tail", False) or getattr(text, "is_text", False):
            yield text.getparent().get(PART, "") + (AFTER if text.is_tail else INSIDE), node
    elif not isinstance(node, tuple):
        yield node.get(PART, "") + INSIDE, node.text or ""
        for child in node:
            yield from texts_in(child)
            yield child.get(PART, "") + AFTER, child.tail or ""


def cut_out(page: Sample, rule: Entries, group: list[Element]) -> Sample:
    head = head_row(group[0]) if group[0].tag == "tr" else None
    return Sample(page.url, entry_of(group, TEXT in rule.siblings, head).markup)


def group_around(page: Sample, rule: Entries, part: str) -> list[Element] | None:
    """The elements of the entry that holds a part."""
    element = element_of(page, part)
    around = set() if element is None else {element, *element.iterancestors()}
    return next((group for group in groups_of(page.root, rule) if not around.isdisjoint(group)), None)
