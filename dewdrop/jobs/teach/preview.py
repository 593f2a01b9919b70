"""What a draft lesson would make of a template's other items."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from dewdrop.jobs.teach.marks import Says
from dewdrop.jobs.teach.outlines import name_of
from dewdrop.jobs.teach.pointing import Draft
from dewdrop.learn.examples import doubt_of
from dewdrop.learn.samples import Sample
from dewdrop.metadata.columns import SEPARATOR
from dewdrop.plan.apply import apply_to_entry
from dewdrop.plan.model import Template
from dewdrop.plan.tree import elements

SHOWN_ITEMS, DOUBTFUL_ITEMS, SHOWN_FIELDS = 6, 3, 4
TITLE, PICTURES = "Title", "Pictures"


class ValueChange(NamedTuple):
    name: str
    value: str
    was: str


class PreviewItem(NamedTuple):
    number: int
    """Of its page."""
    title: str
    changes: list[ValueChange]


@dataclass
class LessonPreview:
    template: Template
    pages: int
    tried_pages: int
    items: int = 0
    """On the pages that were tried."""
    tried: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    """For each taught field, in how many of the items tried."""
    with_control: int | None = None
    shown: list[PreviewItem] = field(default_factory=list)
    """The least sure first."""


def read_fields(template: Template, item: Sample) -> dict[str, str]:
    """What the plan reads from a page or an entry, by each field's name."""
    found, values = apply_to_entry(template, item.url, item.markup), defaultdict[str, list[str]](list)
    values[TITLE] = [found.title]
    for stated in (stated for stated in found.fields or () if stated.term != "title"):
        values[name_of(stated.label, stated.term)].append(stated.value)
    values[PICTURES] = [url.rpartition("/")[2] or url for url in found.pictures or ()]
    return {name: text for name, some in values.items() if (text := SEPARATOR.join(some))}


def preview(draft: Draft) -> LessonPreview:
    after, pages = draft.after(), draft.shown | draft.others
    result = LessonPreview(after, draft.census.pages if draft.census else 1, len(pages))
    if new := [control for control in draft.taught.controls if control not in draft.before.controls]:
        result.with_control = sum(any(elements(page.root, one.select) for one in new) for page in pages.values())
    if not draft.holds_items:
        return result
    items, result.items = draft.tried
    read = {item: read_fields(after, item) for item in items}
    slots = [slot for slot in draft.taught.fields if not slot.omit]
    taught = [TITLE if slot.term == "title" else name_of(slot.label, slot.term) for slot in slots]
    taught += [] if draft.taught.pictures is None else [PICTURES]
    result.tried, result.filled = len(items), {name: sum(name in one for one in read.values()) for name in taught}
    examples = [read_fields(after, draft.item_at(mark)) for mark in draft.marks if mark.says == Says.FIELD]

    def doubt(item: Sample) -> float:
        known = {name: [one[name] for one in examples if name in one] for name in taught}
        return sum(
            doubt_of(read[item][name], some) if name in read[item] else 1 for name, some in known.items() if some
        )

    others = [item for item in items if item not in draft.shown.values()] or items
    chosen = list(dict.fromkeys([*sorted(others, key=doubt, reverse=True)[:DOUBTFUL_ITEMS], *others]))[:SHOWN_ITEMS]
    numbers = {page.url: number for number, page in pages.items()}
    is_same_kind = (draft.before.kind, draft.before.entries) == (after.kind, after.entries)
    for item in chosen:
        now, old = read[item], read_fields(draft.before, item) if is_same_kind else read[item]
        # A value that has only moved to another field is shown there.
        moved = [name for name in old if name not in now and old[name] in now.values()]
        changed = [name for name in old | now if old.get(name) != now.get(name) and name not in moved]
        names = list(dict.fromkeys([*taught, *changed])) or [name for name in now if name != TITLE][:SHOWN_FIELDS]
        changes = [ValueChange(name, now.get(name, ""), old.get(name, "") if name in changed else "") for name in names]
        result.shown.append(PreviewItem(numbers[item.url], now.get(TITLE, ""), changes))
    return result
