"""Which parts of a page its template reads, and as what."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from dewdrop.jobs.teach.parts import AFTER, INSIDE, PART, cut_out, texts_in
from dewdrop.learn.parts import comparable
from dewdrop.learn.samples import Sample
from dewdrop.metadata.labels import label_key
from dewdrop.plan.entries import groups_of
from dewdrop.plan.model import Slot, Template, TemplateKind
from dewdrop.plan.tree import Element, elements, select, text_of
from dewdrop.plan.values import label_in, values_in

MAX_READINGS = 600  # Entries times slots. Further entries are outlined without their fields, which takes no time.


class Outlines(Struct):
    """The name to show at each part."""

    texts: dict[str, str] = {}
    blocks: dict[str, str] = {}


def name_of(label: str, term: str) -> str:
    """A field as a cataloguer would call it: by the site's label, and by its term if that says more."""
    return label if not term or label_key(label) == label_key(term) else f"{label} ({term})" if label else term


def slots_on(root: Element, template: Template) -> Iterator[tuple[Slot, str, list[Any]]]:
    """Each slot with its label and what it selects. One that stands for any label comes once for each."""
    known = {label_key(slot.label) for slot in template.fields}
    for slot in (slot for slot in template.fields if not slot.omit):
        if not slot.labels:
            yield slot, slot.label, select(root, slot.select)
        for element in elements(root, slot.labels):
            if (label := label_in(text := text_of(element))) and label_key(label) not in known:
                yield slot, label, select(element, slot.select, label=text)


def parts_read(nodes: list[Any], slot: Slot) -> Iterator[str]:
    """A slot may take only one line of what it selects, or a part of one."""
    values = [comparable(value.text) for value in values_in(nodes, slot)]
    for part, text in (pair for node in nodes for pair in texts_in(node)):
        if (words := comparable(text)) and any(words in value or value in words for value in values if value):
            yield part


def outlines(page: Sample, template: Template, near: str = "") -> Outlines:
    """`page` has its parts numbered. In a long list, the fields are those of the entries `near` one part."""
    found, names = Outlines(), defaultdict[str, list[str]](list)
    items = [page] if template.kind in (TemplateKind.ITEM, TemplateKind.COPY) else []
    if items and (rule := template.entries):
        groups = groups_of(page.root, rule)
        found.blocks |= {element.get(PART): "" for group in groups for element in group}
        centre = int(near.rstrip(INSIDE + AFTER) or 0)
        groups.sort(key=lambda group: abs(int(group[0].get(PART)) - centre))
        items = [cut_out(page, rule, group) for group in groups[: 2 + MAX_READINGS // (1 + len(template.fields))]]
    for item in items:
        for slot, label, nodes in slots_on(item.root, template):
            for part in parts_read(nodes, slot):
                names[part].append(name_of(label, slot.term))
        holders = elements(item.root, template.pictures or "")
        found.blocks |= {image.get(PART, ""): "Picture" for holder in holders for image in holder.iter("img")}
    found.blocks |= {link.get(PART): "" for link in elements(page.root, template.links)}
    for control in template.controls:
        name = "Next page" if control.action == "next" else "More items"
        found.blocks |= {element.get(PART): name for element in elements(page.root, control.select)}
    found.texts = {part: ", ".join(dict.fromkeys(some)) for part, some in names.items()}
    return found
