"""The kinds of page that the plan knows, as a user reviews and overrules them."""

from typing import NamedTuple

from dewdrop.errors import UsageError
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.teach.lesson import Teacher, overruling
from dewdrop.jobs.teach.outlines import name_of
from dewdrop.plan.model import Origin, Plan, Template, TemplateKind
from dewdrop.plan.recognition import target_of
from dewdrop.store.plans import Census
from dewdrop.store.workspace import Workspace

SHOWN_PAGES = 3
KINDS = {
    TemplateKind.ITEM: "items",
    TemplateKind.LIST: "lists of items",
    TemplateKind.PAGE: "other pages",
    TemplateKind.COPY: "copies of items",
    TemplateKind.ERROR: "error pages",
}


class PageKind(NamedTuple):
    template: Template
    census: Census
    samples: list[tuple[int, str, str]]
    """The number, title and address of a few of its pages."""
    fields: list[str]


def page_kinds(workspace: Workspace) -> list[PageKind]:
    """Those with items first, and then the largest."""
    counts, found = workspace.plans.survey().templates, []
    for template in workspace.plans.plan().templates:
        if census := counts.get(template.name):
            stored = workspace.records.documents(census.samples[:SHOWN_PAGES])
            slots = (slot for slot in template.fields if not (slot.omit or slot.labels))
            fields = dict.fromkeys(name_of(slot.label, slot.term) for slot in slots)
            found.append(
                PageKind(
                    template,
                    census,
                    [(one.number, one.document.title, target_of(one.url)) for one in stored],
                    [*fields],
                )
            )
    return sorted(found, key=lambda one: (-one.census.items, -one.census.pages))


def overrule(workspace: Workspace, name: str, kind: TemplateKind) -> tuple[Plan, str]:
    """The lesson that gives a template another kind, and its words for the log."""
    if not (template := workspace.plans.plan().named(name)):
        raise UsageError("Dewdrop has sorted the pages afresh since you opened this screen. Look again.")
    taught = overruling(workspace.plans, template, kind, template.entries if kind == TemplateKind.ITEM else None)
    taught.controls = template.controls if template.origin == Origin.LEARNED else []
    return Plan(templates=[taught]), f"Taught {name}: they are {KINDS[kind]}"


def answer(workspace: Workspace, url: str, are_items: bool) -> tuple[Plan, str]:
    """The lesson that settles whether the pages like one, or the entries on them, are items."""
    pages, survey = SitePages(workspace), workspace.plans.survey()
    stored = pages.get(pages.number_of(url) or 0) if url in [doubt.url for doubt in survey.questions] else None
    if not stored:
        raise UsageError("That question has been settled since you opened this screen.")
    template = Teacher(pages).template_of(stored)
    entries = survey.proposed.get(template.name) if are_items else None
    taught = overruling(workspace.plans, template, TemplateKind.ITEM if are_items else template.kind, entries)
    said = "their entries are items" if entries else "they are items" if are_items else "they hold no items"
    return Plan(templates=[taught]), f"Taught {template.name}: {said}"
