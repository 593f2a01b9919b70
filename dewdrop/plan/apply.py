"""Reads a page through a plan. The crawl, the analysis and every preview call this one pure function."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser

from dewdrop import urls
from dewdrop.extract.blocks import Addresses
from dewdrop.extract.media import SOURCE_ATTRIBUTES
from dewdrop.extract.page_values import CONFIG, page_values
from dewdrop.metadata.labels import label_key
from dewdrop.model import Media, StatedField, digest
from dewdrop.plan.entries import Entry, entries_of
from dewdrop.plan.media import planned_media, with_configs
from dewdrop.plan.model import Origin, Plan, Slot, Template, TemplateKind
from dewdrop.plan.tree import Element, elements, parse, text_of
from dewdrop.plan.values import Resolve, labelled_values, numbers_in, slot_values

MAX_FIELDS = 1000  # Values of one item. A page with more is a list, whatever its template.


class Findings(Struct, omit_defaults=True):
    """What a plan reads from one page, or from one entry."""

    template: str = ""
    kind: TemplateKind = TemplateKind.PAGE
    title: str = ""
    fields: list[StatedField] | None = None
    """None if the template has too few pages to have slots."""
    pictures: list[str] | None = None
    """None if the plan does not say where they stand."""
    links: list[str] = []
    """Those of its list."""
    total: int | None = None
    entries: list[Entry] = []
    rules: dict[str, str] = {}
    """By label, the `mark_of` each slot of a user's that gave it a value."""
    trail: list[tuple[str, str]] = []
    """The text and address of each link to what holds it."""
    media: list[Media] = []


def mark_of(slot: Slot) -> str:
    return digest(repr((slot.label, slot.term, slot.select, slot.line, slot.match)))


def kind_of(plan: Plan, template: Template | None, url: str) -> TemplateKind:
    kind = template.kind if template else TemplateKind.PAGE
    if template and template.entries and kind == TemplateKind.ITEM:
        return TemplateKind.LIST
    if plan.item_pattern and re.search(plan.item_pattern, url):
        return TemplateKind.ITEM
    return TemplateKind.PAGE if plan.item_pattern and kind == TemplateKind.ITEM else kind


def resolver(root: Element, url: str) -> Resolve:
    base = next(iter(elements(root, "/html/head/base[@href]")), None)
    return Addresses((base is not None and urls.resolve(url, base.get("href"))) or url).resolve


def apply(
    plan: Plan, template: Template | None, url: str, views: Sequence[str], configs: Sequence[str] = ()
) -> Findings:
    """`views` are the page's HTML: as it first showed, and then after each control that changed its entries."""
    found = Findings(template.name if template else "", kind_of(plan, template, url))
    is_item = found.kind in (TemplateKind.ITEM, TemplateKind.COPY)
    if not template or not views or not (is_item or template.entries or template.links or template.total):
        return found
    roots = [parse(view) for view in (views if template.entries or template.links else views[:1])]
    resolve = resolver(roots[0], url)
    if is_item:
        _read_item(found, template, roots[0], resolve)
        crumbs = ((text_of(link), resolve(link.get("href") or "")) for link in elements(roots[0], template.trail))
        found.trail = [(text, target) for text, target in crumbs if target and urls.key_of(target) != urls.key_of(url)]
        if slots := [slot for slot in template.media if slot.kind != CONFIG]:
            values = with_configs(page_values(LexborHTMLParser(views[0]), url), configs)
            found.media = planned_media(slots, values, resolve)
    elif template.entries and template.kind == TemplateKind.ITEM:
        found.entries = list(dict.fromkeys(entry for root in roots for entry in entries_of(root, template.entries)))
        found.kind = found.kind if found.entries else TemplateKind.PAGE
    links = (resolve(link.get("href") or "") for root in roots for link in elements(root, template.links))
    found.links = list(dict.fromkeys(filter(None, links)))
    totals = slot_values(roots[0], template.total) if template.total else []
    found.total = max((number for total in totals for number in numbers_in(total.text)), default=None)
    return found


def apply_to_entry(template: Template, url: str, markup: str) -> Findings:
    found = Findings(template.name, TemplateKind.ITEM)
    _read_item(found, template, parse(markup), Addresses(url).resolve)
    return found


def picture_address(image: Element, resolve: Resolve) -> str:
    references = ((image.get(name) or "").strip() for name in SOURCE_ATTRIBUTES)
    reference = next((one for one in references if one and not one.startswith("data:")), "")
    return (reference and resolve(reference)) or ""


def _read_item(found: Findings, template: Template, root: Element, resolve: Resolve) -> None:
    if template.fields:
        found.fields = []
    for slot, stated in _fields(template, root, resolve):
        if slot.origin != Origin.LEARNED:
            found.rules[stated.label] = mark_of(slot)
        if stated.term == "title":
            found.title = found.title or stated.value
        if (
            found.fields is not None
            and len(found.fields) < MAX_FIELDS
            and not (slot.unlabelled and slot.term == "title")
        ):
            found.fields.append(stated)
    if template.pictures is not None:
        images = (image for element in elements(root, template.pictures) for image in element.iter("img"))
        found.pictures = list(dict.fromkeys(filter(None, (picture_address(image, resolve) for image in images))))


def _fields(template: Template, root: Element, resolve: Resolve) -> Iterator[tuple[Slot, StatedField]]:
    known = {label_key(slot.label) for slot in template.fields}
    for slot in template.fields:
        if slot.omit:
            continue
        if slot.labels:
            pairs = [pair for pair in labelled_values(root, slot, resolve) if label_key(pair[0]) not in known]
        else:
            pairs = [(slot.label, slot_values(root, slot, resolve))]
        yield from ((slot, StatedField(label, slot.term, *value)) for label, values in pairs for value in values)
