"""Puts what a user has said of a plan together. Each lesson is a small plan, and a later one overrules an earlier."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from dewdrop.metadata.labels import label_key
from dewdrop.metadata.stated import group_of
from dewdrop.plan.model import Origin, Plan, Slot, Template


def _same_field(one: Slot, other: Slot) -> bool:
    is_same_term = bool(one.term) and group_of(one.term) == group_of(other.term)
    return is_same_term or (label_key(one.label), one.labels) == (label_key(other.label), other.labels)


def _taught(old: Template, new: Template) -> Template:
    """A lesson adds to a template. Given overrules taught, so it changes nothing that a file has laid down."""
    given = [slot for slot in old.fields if slot.origin == Origin.GIVEN]
    added = [slot for slot in new.fields if not any(_same_field(slot, other) for other in given)]
    kept = [slot for slot in old.fields if not any(_same_field(slot, other) for other in added)]
    return replace(
        old,
        kind=new.kind,
        paths=new.paths or old.paths,
        addresses=new.addresses or old.addresses,
        pages=list(dict.fromkeys([*old.pages, *new.pages])),
        entries=new.entries,
        trail=new.trail or old.trail,
        pictures=old.pictures if new.pictures is None else new.pictures,
        controls=[*old.controls, *(control for control in new.controls if control not in old.controls)],
        media=new.media or old.media,
        fields=[*kept, *added],
    )


def with_lesson(rules: Plan, lesson: Plan) -> Plan:
    moved = {page for template in lesson.templates for page in template.pages}
    templates = {
        one.name: replace(one, pages=[page for page in one.pages if page not in moved]) for one in rules.templates
    }
    for new in lesson.templates:
        old = templates.get(new.name)
        templates[new.name] = _taught(old, new) if old and new.origin == Origin.TAUGHT else new
    emptied = {
        one.name
        for one in rules.templates
        if one.pages and not (one.paths or one.addresses or templates[one.name].pages)
    }
    return Plan(
        item_pattern=lesson.item_pattern or rules.item_pattern,
        size=lesson.size or rules.size,
        labels=rules.labels | lesson.labels,
        rights=rules.rights | lesson.rights,
        templates=[template for name, template in templates.items() if name not in emptied],
    )


def with_lessons(settings: Plan, lessons: Iterable[Plan]) -> Plan:
    """`settings` hold the item pattern and the labels, which options and the Fields screen set."""
    rules = Plan()
    for lesson in (*lessons, settings):
        rules = with_lesson(rules, lesson)
    return rules


def _place(slot: Slot) -> tuple[str, str, int, str]:
    return slot.select, slot.labels, slot.line, slot.match


def merged_fields(ruled: Sequence[Slot], learned: Sequence[Slot]) -> list[Slot]:
    """A ruled slot takes the place of the learned one that it repeats, and its term from any other."""
    terms = {group_of(slot.term) for slot in ruled if slot.origin != Origin.LEARNED} - {""}
    left, merged = list(ruled), []
    for slot in learned:
        name = label_key(slot.label)
        if twins := [one for one in ruled if _place(one) == _place(slot) or (name and label_key(one.label) == name)]:
            merged += [one for one in twins if one in left]
            left = [one for one in left if one not in twins]
        elif group_of(slot.term) not in terms:
            merged.append(slot)
        elif not slot.unlabelled:
            merged.append(replace(slot, term="", inferred=False, origin=Origin.TAUGHT))
    # The first title that a page fills is the item's.
    return sorted([*merged, *left], key=lambda slot: not (slot.term == "title" and slot.origin != Origin.LEARNED))
