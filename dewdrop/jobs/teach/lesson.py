"""Turns examples into a lesson, and shows what it would do. Nothing is stored until the lesson is kept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from msgspec.structs import replace

from dewdrop import urls
from dewdrop.errors import UsageError
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.teach.pages import page_of, view_with_values
from dewdrop.jobs.teach.sheet import PICTURES, Example
from dewdrop.learn.example_entries import find_entries
from dewdrop.learn.examples import ExampleValues, doubt_of, find_slot
from dewdrop.learn.parts import span_of
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings
from dewdrop.learn.selectors import locate
from dewdrop.learn.slots import find_slots
from dewdrop.learn.study import entry_samples
from dewdrop.metadata.columns import STATED_COLUMNS
from dewdrop.metadata.labels import label_key, read_label
from dewdrop.plan.apply import picture_address
from dewdrop.plan.model import Entries, Origin, Plan, Slot, Template, TemplateKind, name_for
from dewdrop.plan.recognition import paths_of, recognise, target_of
from dewdrop.plan.tree import link_around
from dewdrop.plan.values import slot_values
from dewdrop.store.plans import Plans
from dewdrop.store.records import Stored

LEAST_SURE = 3
WHOLE_PAGE = 4  # An example is an entry if its page has this many like it, and is no item's own.


class FieldReport(NamedTuple):
    label: str
    term: str
    filled: int
    of: int
    """The items that it was tried on: all of its template's, or a sample."""
    least_sure: list[tuple[str, str]]
    """Addresses, each with its value."""


@dataclass
class TemplateReport:
    name: str
    kind: TemplateKind
    pages: int
    has_entries: bool = False
    fields: list[FieldReport] = field(default_factory=list)


@dataclass
class Lesson:
    plan: Plan = field(default_factory=Plan)
    reports: list[TemplateReport] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def rule_for(template: Template, rules: Plan) -> Template | None:
    """What the user has said of a template. Until the next survey, the plan may know it by an older name."""
    marks = (template.paths, template.addresses)
    alike = (one for one in rules.templates if any(marks) and (one.paths, one.addresses) == marks)
    return rules.named(template.name) or next(alike, None)


def overruling(plans: Plans, template: Template, kind: TemplateKind, entries: Entries | None = None) -> Template:
    """The start of a lesson on all of a template's pages."""
    is_renamed = template.origin == Origin.LEARNED and (kind, bool(entries)) != (template.kind, bool(template.entries))
    name = name_for(kind, bool(entries), template.name.partition(" at ")[2]) if is_renamed else template.name
    if earlier := rule_for(template, rules := plans.rules()):
        name = earlier.name
    elif is_renamed:
        # Lessons are put together by name, so it must not be another template's.
        taken = {one.name for one in (*rules.templates, *plans.plan().templates)}
        name = next(one for one in chain([name], (f"{name} ({n})" for n in count(2))) if one not in taken)
    # The pages of a learned template are only those that would be mistaken, and are worked out afresh.
    pages = template.pages if template.origin != Origin.LEARNED and not (template.paths or template.addresses) else []
    return Template(
        name=name,
        kind=kind,
        origin=Origin.TAUGHT,
        addresses=template.addresses,
        paths=template.paths,
        pages=pages,
        entries=entries,
    )


def one_by_one(url: str, kind: TemplateKind) -> Template:
    return Template(
        name=f"{name_for(kind, False, '').partition(' at ')[0]} named one by one",
        kind=kind,
        origin=Origin.TAUGHT,
        pages=[target_of(url)],
    )


class Teacher:
    def __init__(self, pages: SitePages) -> None:
        self._pages = pages
        self._plan, self._survey = pages.workspace.plans.plan(), pages.workspace.plans.survey()

    def template_of(self, stored: Stored) -> Template:
        # Pages that were named one by one have nothing else in common.
        whole = [one for one in self._plan.templates if one.paths or one.addresses or len(one.pages) == 1]
        found = recognise(Plan(templates=whole), stored.url, paths_of(stored.document))
        return found or replace(
            one_by_one(stored.url, TemplateKind.PAGE), name=f"pages at {target_of(stored.url)}", origin=Origin.TAUGHT
        )

    def samples_of(self, template: Template) -> list[Sample]:
        census = self._survey.templates.get(template.name)
        return [self._pages.sample(number) for number in (census.samples if census else ()) if self._pages.get(number)]

    def _size(self, template: Template) -> int:
        return census.pages if (census := self._survey.templates.get(template.name)) else 1

    def teach(self, examples: Sequence[Example]) -> Lesson:
        """Raises UsageError, naming the example at fault."""
        lesson = Lesson()
        groups: dict[str, list[tuple[Example, Stored]]] = defaultdict(list)
        templates: dict[str, Template] = {}
        kinds: dict[int, Example] = {}
        for example in examples:
            stored = page_of(self._pages, example, lesson.notes)
            if (other := kinds.setdefault(stored.number, example)).is_item != example.is_item:
                raise UsageError(f"{example.where} and {other.where} disagree on whether {stored.url} is an item.")
            template = self.template_of(stored)
            groups[templates.setdefault(template.name, template).name].append((example, stored))
        has_items = any(example.is_item for example in examples)
        for name, group in groups.items():
            if items := [pair for pair in group if pair[0].is_item]:
                self._teach_items(lesson, templates[name], items)
            if others := [stored for example, stored in group if not example.is_item]:
                self._teach_pages(
                    lesson, templates[name], others, bool(items) or (self._is_main(name) and not has_items)
                )
        return lesson

    def _is_main(self, name: str) -> bool:
        census = self._survey.templates
        return name in census and census[name].items == max(one.items for one in census.values()) > 0

    def _teach_pages(self, lesson: Lesson, template: Template, pages: Sequence[Stored], holds_items: bool) -> None:
        """One essay stands for its template, unless that is the catalogue's own."""
        if holds_items:
            taught = replace(one_by_one(pages[0].url, TemplateKind.PAGE), pages=[target_of(page.url) for page in pages])
        else:
            taught = overruling(self._pages.workspace.plans, template, TemplateKind.PAGE)
        lesson.plan.templates.append(taught)
        lesson.reports.append(
            TemplateReport(taught.name, taught.kind, len(pages) if holds_items else self._size(template))
        )

    def _teach_items(self, lesson: Lesson, template: Template, group: Sequence[tuple[Example, Stored]]) -> None:
        examples = [example for example, _ in group]
        views = {stored.number: self._pages.samples(stored) for _, stored in group}
        shown = [view_with_values(views[stored.number], example) for example, stored in group]
        others = [page for page in self.samples_of(template) if page.url not in {one.url for one in shown}]
        rule, own = self._entries(template, examples, shown, others)
        pages = entry_samples([*dict.fromkeys(shown), *others], rule)[0] if rule else [*shown, *others]
        is_known = (
            template.kind in (TemplateKind.ITEM, TemplateKind.COPY) and rule == template.entries and template.fields
        )
        learned = (
            template.fields if is_known else find_slots(pages, Surroundings()).fields if len(pages) >= MIN_PAGES else []
        )
        taught = overruling(self._pages.workspace.plans, template, TemplateKind.ITEM, rule)
        report = TemplateReport(taught.name, taught.kind, self._size(template), bool(rule))
        for column in dict.fromkeys(
            column for example in examples for column, values in example.values.items() if values
        ):
            wanted = [
                ExampleValues(page, example.values.get(column, [])) for page, example in zip(own, examples, strict=True)
            ]
            if column == PICTURES:
                taught.pictures = _pictures(wanted, examples)
                continue
            slots = [named_slot(slot, column) for slot in find_slot(wanted, learned, pages, term_of(column))]
            if not slots:
                raise UsageError(_disagreement(column, wanted, examples, learned, pages))
            taught.fields += slots
            report.fields.append(field_report(slots, pages, wanted))
        lesson.plan.templates.append(taught)
        lesson.reports.append(report)

    def _entries(
        self, template: Template, examples: Sequence[Example], shown: list[Sample], others: Sequence[Sample]
    ) -> tuple[Entries | None, list[Sample]]:
        """The rule for the entries, if the examples are such, and each example as a page of its own."""
        share_page = len({page.url for page in shown}) < len(shown)
        is_own_page = template.kind in (TemplateKind.ITEM, TemplateKind.COPY) and not template.entries
        if not any(example.texts for example in examples):
            return template.entries or self._survey.proposed.get(template.name), shown
        if (is_own_page and not share_page) or not all(example.texts for example in examples):
            return None, shown
        found = find_entries(
            [(page, one.texts) for page, one in zip(shown, examples, strict=True)], others, template.entries
        )
        if found and (share_page or found[0] == template.entries or _are_many(found[0], shown, examples)):
            return found
        if share_page:
            twice = [
                one.where
                for one, page in zip(examples, shown, strict=True)
                if sum(page.url == other.url for other in shown) > 1
            ]
            raise UsageError(
                f"{twice[0]} and {twice[1]} have one address, but their values do not stand in two like entries there."
            )
        return None, shown


def _are_many(rule: Entries, shown: Sequence[Sample], examples: Sequence[Example]) -> bool:
    """An item's own page is called after it, and a page of entries is not."""
    is_named = any(
        span_of(text, page.title)
        for page, one in zip(shown, examples, strict=True)
        for text in one.values.get("title", ())
    )
    return not is_named and entry_samples(shown, rule)[1] >= WHOLE_PAGE * len(shown)


def term_of(column: str) -> str:
    if column in STATED_COLUMNS:
        return STATED_COLUMNS[column][0]
    return label.term if (label := read_label(column)) else ""


def named_slot(slot: Slot, column: str) -> Slot:
    """A column of records.csv keeps the site's own label, and the narrower term that the table has for that."""
    is_stated = column in STATED_COLUMNS or column == "title"
    # One labelled line, such as an imprint, may hold several fields.
    is_part = bool(slot.match) and label_key(slot.label) not in label_key(slot.match.replace("\\", ""))
    keeps_label = is_stated and not slot.unlabelled and (not is_part or term_of(slot.label) == slot.term)
    label = slot.label if keeps_label else column.replace("_", " ").capitalize() if is_stated else column
    narrower = (
        known.term if (known := read_label(label)) and known.term in STATED_COLUMNS.get(column, ()) else slot.term
    )
    return replace(
        slot, label=label, term=narrower, inferred=False, origin=Origin.TAUGHT, unlabelled=slot.unlabelled and is_stated
    )


def _disagreement(
    column: str,
    wanted: Sequence[ExampleValues],
    examples: Sequence[Example],
    learned: Sequence[Slot],
    pages: Sequence[Sample],
) -> str:
    filled = [(one, example.where) for one, example in zip(wanted, examples, strict=True) if one.values]
    for at, (one, where) in enumerate(filled):
        if not find_slot([one], learned, pages, ""):
            return (
                f"{where}: the {column} is on the page, but no rule gives just that. "
                "Copy a whole line, or a part between marks."
            )
        for earlier, other in filled[:at]:
            if not find_slot([earlier, one], learned, pages, ""):
                return f"{other} and {where} disagree: their {column} stands in different places. Check both."
    return f"{filled[0][1]} to {filled[-1][1]} disagree: their {column} stands in different places. Check each."


def _pictures(wanted: Sequence[ExampleValues], examples: Sequence[Example]) -> str:
    found = []
    for (page, values, _), example in zip(wanted, examples, strict=True):
        asked = {urls.resolve(page.url, value) for value in values}
        images = [
            image
            for image in page.root.iter("img")
            if picture_address(image, page.resolve) in asked
            or ((link := link_around(image)) is not None and page.resolve(link.get("href")) in asked)
        ]
        if values and not images:
            raise UsageError(f"{example.where}: the picture {values[0]} is not on {page.url}.")
        found += [(page.root, images)] if images else []
    return locate(found)


def field_report(slots: Sequence[Slot], pages: Sequence[Sample], wanted: Sequence[ExampleValues]) -> FieldReport:
    examples = [" | ".join(one.values) for one in wanted if one.values]
    texts = [
        (page.url, " | ".join(value.text for slot in slots for value in slot_values(page.root, slot))) for page in pages
    ]
    filled = [(url, text) for url, text in texts if text]
    unsure = sorted((pair for pair in filled if pair[1] not in examples), key=lambda pair: -doubt_of(pair[1], examples))
    return FieldReport(slots[0].label, slots[0].term, len(filled), len(texts), unsure[:LEAST_SURE])
