"""Turns what a user has pointed at into a lesson. It reads a sample of each template's pages, and stores nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from dewdrop.errors import UsageError
from dewdrop.jobs.survey.pages import HTML, SitePages
from dewdrop.jobs.teach.blocks import control_at, entries_at, entries_without
from dewdrop.jobs.teach.lesson import Teacher, named_slot, one_by_one, overruling, rule_for, term_of
from dewdrop.jobs.teach.marks import Mark, Says
from dewdrop.jobs.teach.outlines import parts_read, slots_on
from dewdrop.jobs.teach.parts import cut_out, group_around, holder_of, numbered, texts_in
from dewdrop.learn.examples import ExampleValues, find_slot, is_on_page
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, within_budget
from dewdrop.learn.selectors import locate
from dewdrop.learn.slots import find_slots
from dewdrop.learn.study import entry_samples
from dewdrop.metadata.labels import label_key
from dewdrop.plan.entries import groups_of
from dewdrop.plan.lessons import merged_fields, with_lesson
from dewdrop.plan.model import Entries, Origin, Plan, Slot, Template, TemplateKind
from dewdrop.store.records import Stored

# Fewer than the survey takes, so that a preview comes within two seconds.
TRIED_PAGES, TRIED_ELEMENTS, LEAST_PAGES, TRIED_ENTRIES = 20, 10_000, 3, 40
MANY_ENTRIES = 500  # Of more, only those that are tried are cut out, so repeats are counted too.
_HOLD_ITEMS = (TemplateKind.ITEM, TemplateKind.COPY)
_OF_AN_ITEM = (Says.FIELD, Says.NO_FIELD, Says.PICTURE)


def pointable(pages: SitePages, number: int) -> Stored | None:
    """The stored page of a record, if the plan reads it. That of an entry is the page that holds it."""
    stored = pages.get(number)
    if stored and stored.document.is_entry:
        stored = pages.get(pages.number_of(stored.url) or pages.number_of(stored.url.partition("#")[0]) or 0)
    return stored if stored and stored.document.media_type == HTML and pages.is_surveyed(stored) else None


def template_for(site: SitePages, stored: Stored) -> Template:
    """A page's template, with any lesson on it that the survey has yet to apply."""
    template = Teacher(site).template_of(stored)
    if not (ruled := rule_for(template, site.workspace.plans.rules())):
        return template
    is_same = (ruled.kind, ruled.entries) == (template.kind, template.entries)
    fields = merged_fields(ruled.fields, template.fields) if is_same else []
    return replace(template, kind=ruled.kind, entries=ruled.entries, controls=ruled.controls, fields=fields)


class Draft:
    """The lesson on one template, as far as the user has got. Raises UsageError for a mark that cannot be met."""

    def __init__(self, site: SitePages, template: Template, marks: Sequence[Mark], shown: dict[int, Sample]) -> None:
        self._site, self.before, self.marks, self.shown = site, template, marks, shown
        self.census = site.workspace.plans.survey().templates.get(template.name)
        self.taught = overruling(site.workspace.plans, template, *self._kind_and_entries())
        self.taught.controls = list(template.controls)
        for mark in self._saying(Says.PRESS, Says.NEXT):
            control = control_at(shown[mark.record], mark.part, mark.says.value)
            self.taught.controls += [control] if control not in self.taught.controls else []
        if self.holds_items:
            self._teach_fields()
        if self.holds_items and (pictures := self._saying(Says.PICTURE)):
            self.taught.pictures = self._pictures(pictures)

    def _saying(self, *said: Says) -> list[Mark]:
        return [mark for mark in self.marks if mark.says in said]

    @property
    def holds_items(self) -> bool:
        return self.taught.kind in _HOLD_ITEMS

    @cached_property
    def others(self) -> dict[int, Sample]:
        """Some more of the template's pages, by number."""
        numbers = [number for number in (self.census.samples if self.census else ()) if number not in self.shown]
        stored = filter(None, map(self._site.get, numbers[:TRIED_PAGES]))
        pairs = ((one.number, self._site.samples(one)[0]) for one in stored)
        return dict(within_budget(pairs, lambda pair: pair[1].size, TRIED_ELEMENTS, LEAST_PAGES))

    @cached_property
    def tried(self) -> tuple[list[Sample], int]:
        """The items that the lesson is tried on, and how many their pages hold."""
        pages = [*self.shown.values(), *self.others.values()]
        if not (rule := self.taught.entries):
            return pages, len(pages)
        groups = [(page, group) for page in pages for group in groups_of(page.root, rule)]
        if len(groups) > MANY_ENTRIES:
            return [cut_out(page, rule, group) for page, group in groups[1 :: len(groups) // TRIED_ENTRIES]], len(
                groups
            )
        items, count = entry_samples(pages, rule)
        return items[:: 1 + len(items) // TRIED_ENTRIES], count

    def _kind_and_entries(self) -> tuple[TemplateKind, Entries | None]:
        kind, rule = self.before.kind, self.before.entries
        for mark in self.marks:
            page = self.shown[mark.record]
            if mark.says == Says.ENTRY:
                kind, rule = TemplateKind.ITEM, entries_at(page, mark.part, list(self.others.values()))
            elif mark.says == Says.NO_ENTRY:
                rule = entries_without(page, mark.part, rule)
            elif mark.says in (Says.ITEMS, Says.NO_ITEMS):
                kind, rule = TemplateKind.ITEM if mark.says == Says.ITEMS else TemplateKind.PAGE, None
            elif mark.says in _OF_AN_ITEM and kind not in _HOLD_ITEMS:
                raise UsageError(
                    "Only an item has fields, and this page is not taken for one. "
                    "First say that each page like it is one item, or that a block on it is."
                )
        return kind, rule

    @cached_property
    def _learned(self) -> list[Slot]:
        """The slots that the survey would find by itself."""
        if self.before.kind in _HOLD_ITEMS and self.before.entries == self.taught.entries and self.before.fields:
            ruled = self._site.workspace.plans.rules().named(self.taught.name)
            return [slot for slot in self.before.fields if not (ruled and slot in ruled.fields)]
        items = self.tried[0] if self.holds_items else []
        return find_slots(items, Surroundings()).fields if len(items) >= MIN_PAGES else []

    def after(self) -> Template:
        """The template as it would be, with the lessons before this one."""
        ruled = with_lesson(self._site.workspace.plans.rules(), Plan(templates=[self.taught])).named(self.taught.name)
        assert ruled
        pictures = self.before.pictures if ruled.pictures is None else ruled.pictures
        return replace(ruled, fields=merged_fields(ruled.fields, self._learned), pictures=pictures)

    def item_at(self, mark: Mark) -> Sample:
        """The page that a mark is on, or the entry."""
        page, rule = self.shown[mark.record], self.taught.entries
        if not rule:
            return page
        if not (group := group_around(page, rule, mark.part)):
            raise UsageError("That part is in none of the items on this page. Point inside one that is outlined.")
        return cut_out(page, rule, group)

    def _teach_fields(self) -> None:
        """In the order in which they were said. Marks for one field are examples of one rule."""
        examples: dict[str, list[ExampleValues]] = defaultdict(list)
        taught: dict[str, list[Slot]] = {}
        for mark in self._saying(Says.FIELD, Says.NO_FIELD):
            if mark.says == Says.FIELD:
                item = self.item_at(mark)
                examples[mark.column].append(ExampleValues(item, mark.values, holder_of(item, mark.part)))
                taught[mark.column] = self._slots(mark.column, examples[mark.column])
                new = taught[mark.column]
            else:
                new = list(self._omissions(mark))
            labels = {label_key(slot.label) for slot in new}
            old = [slot for slot in self.taught.fields if label_key(slot.label) not in labels]
            self.taught.fields = [*(slot for slot in old if not (slot.term and slot.term == new[0].term)), *new]

    def _slots(self, column: str, wanted: Sequence[ExampleValues]) -> list[Slot]:
        known = self.after().fields
        found = find_slot(wanted, known, self.tried[0], term_of(column))
        if not found:
            raise UsageError(_failure(column, wanted))
        slots = []
        for slot in found:
            # Several parts of one labelled line cannot all go by its label.
            is_part = any(one.label == slot.label and one.term != slot.term and _is_less(slot, one) for one in known)
            slots.append(named_slot(replace(slot, unlabelled=slot.unlabelled or is_part), column))
        if any(slot not in self._with(slots).fields for slot in slots):
            raise UsageError(f"A plan file has laid down the {column}, and overrules teaching. Undo or edit that plan.")
        # What was taught of the same place under another name no longer holds.
        renamed = (
            one
            for one in known
            if one.origin == Origin.TAUGHT
            and not one.omit
            and one.label != slots[0].label
            and _same_place(one, slots[0])
        )
        return [*slots, *(Slot(label=one.label, omit=True, origin=Origin.TAUGHT) for one in renamed)]

    def _with(self, slots: list[Slot]) -> Template:
        rules = with_lesson(self._site.workspace.plans.rules(), Plan(templates=[replace(self.taught, fields=slots)]))
        return rules.named(self.taught.name) or self.taught

    def _omissions(self, mark: Mark) -> Iterator[Slot]:
        item = self.item_at(mark)
        pointed = {part for part, _ in texts_in(holder_of(item, mark.part))} if mark.part.isdigit() else {mark.part}
        read = [
            replace(slot, label=label) if not slot.labels else Slot(label=label)
            for slot, label, nodes in slots_on(item.root, self.after())
            if not pointed.isdisjoint(parts_read(nodes, slot))
        ]
        if not read:
            raise UsageError("Nothing is read from that part as it is. Point at an outlined value.")
        if given := [slot for slot in read if slot.origin == Origin.GIVEN]:
            raise UsageError(f"A plan file has laid down “{given[0].label}”, and overrules teaching.")
        return (replace(slot, term="", omit=True, inferred=False, origin=Origin.TAUGHT) for slot in read)

    def _pictures(self, marks: Sequence[Mark]) -> str:
        found = []
        for mark in marks:
            item = self.item_at(mark)
            if not (images := list(holder_of(item, mark.part).iter("img"))):
                raise UsageError("That part holds no picture.")
            found.append((item.root, images))
        return locate(found)


def _same_place(one: Slot, other: Slot) -> bool:
    return one.select == other.select and not _is_less(one, other)


def _is_less(part: Slot, whole: Slot) -> bool:
    return (part.line, part.match) != (whole.line, whole.match)


def _failure(column: str, wanted: Sequence[ExampleValues]) -> str:
    page, values, _ = wanted[-1]
    if lacking := [value for value in values if not is_on_page(page, value)]:
        return (
            f"“{lacking[0][:60]}” is not on the page. Leave the words as they are, or cut whole words off either end."
        )
    if len(wanted) > 1:
        return f"This {column} and the one that you pointed at before stand in different places. Take one of them back."
    return f"No rule gives just those words as the {column}. Take the whole line, or a part between marks."


class Pointing:
    """All that the user has said, on any pages. Raises UsageError."""

    def __init__(self, site: SitePages, marks: Sequence[Mark]) -> None:
        self.shown: dict[int, Sample] = {}
        self.templates: dict[int, Template] = {}
        for number in dict.fromkeys(mark.record for mark in marks):
            if not (stored := pointable(site, number)):
                raise UsageError(f"Record {number} has no stored page to point at.")
            self.shown[number], self.templates[number] = numbered(site.samples(stored)[0]), template_for(site, stored)
        self.singles = [self.shown[mark.record].url for mark in marks if mark.says == Says.NO_ITEM]
        groups: dict[str, list[Mark]] = defaultdict(list)
        for mark in (mark for mark in marks if mark.says != Says.NO_ITEM):
            groups[self.templates[mark.record].name].append(mark)
        self.drafts = [
            Draft(site, self.templates[own[0].record], own, {mark.record: self.shown[mark.record] for mark in own})
            for own in groups.values()
        ]

    @property
    def lesson(self) -> Plan:
        singles = (one_by_one(url, TemplateKind.PAGE) for url in self.singles)
        return Plan(templates=[*(draft.taught for draft in self.drafts), *singles])

    @property
    def summary(self) -> str:
        """For the log of decisions."""
        said = [f"{draft.before.name}: {', '.join(dict.fromkeys(map(_worded, draft.marks)))}" for draft in self.drafts]
        return "Taught " + "; ".join([*said, *(f"{url} is no item" for url in self.singles)])


def _worded(mark: Mark) -> str:
    return {
        Says.FIELD: mark.column.replace("_", " "),
        Says.NO_FIELD: "a part that is no field",
        Says.PICTURE: "the picture",
        Says.ENTRY: "the blocks that are items",
        Says.NO_ENTRY: "a block that is no item",
        Says.PRESS: "a way to more items",
        Says.NEXT: "the next page",
        Says.ITEMS: "each is an item",
        Says.NO_ITEMS: "none is an item",
    }[mark.says]
