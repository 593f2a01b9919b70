"""Takes what the user says of a plan, in a file or an option, into the workspace's rules."""

from pathlib import PurePath

from msgspec.structs import replace

from dewdrop.metadata.label_map import read_label_map
from dewdrop.model import digest
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.base import read_user_file
from dewdrop.plan.model import Origin, Plan, Slot, Template
from dewdrop.plan.toml import from_toml
from dewdrop.store.curation import Curation
from dewdrop.store.plans import PLAN
from dewdrop.store.workspace import Workspace


def remember_rules(workspace: Workspace, options: AnalysisOptions) -> None:
    if options.plan:
        give_plan(workspace, read_user_file(options.plan), options.plan)
    settings = workspace.plans.settings()
    if "item_pattern" in options.model_fields_set:
        settings.item_pattern = options.item_pattern
    if options.labels:
        settings.labels |= read_label_map(options.labels)
    if settings != workspace.plans.settings():
        workspace.plans.put_settings(settings)


def give_plan(workspace: Workspace, text: str, name: str, who: str = "") -> bool:
    """Says whether it changed anything. What a file repeats of the present plan stays learned or taught."""
    given, current, rules = from_toml(text, name), workspace.plans.plan(), workspace.plans.rules()
    changed = [one for one in given.templates if one != current.named(one.name)]
    templates = [_ruled(one, current.named(one.name), rules.named(one.name)) for one in changed]
    # An option or the Fields screen may have set these, and overrules every lesson, so the file takes their place.
    before, settings = workspace.plans.settings(), workspace.plans.settings()
    pattern = given.item_pattern if given.item_pattern != rules.item_pattern else ""
    labels = {label: term for label, term in given.labels.items() if rules.labels.get(label) != term}
    settings.item_pattern = "" if pattern else settings.item_pattern
    settings.labels = {label: term for label, term in settings.labels.items() if label not in labels}
    workspace.plans.put_settings(settings)
    is_known = digest(text) == workspace.state.get(PLAN, "given") and all(rules.named(one.name) for one in templates)
    workspace.state.put(PLAN, "given", digest(text))
    lesson = Plan(item_pattern=pattern, labels=labels, size=given.size, templates=[] if is_known else templates)
    lesson.rights = {wording: meant for wording, meant in given.rights.items() if rules.rights.get(wording) != meant}
    return Curation(workspace, who).teach(lesson, f"Gave the plan {PurePath(name).name}") or settings != before


def _ruled(template: Template, current: Template | None, earlier: Template | None) -> Template:
    def ruled(slot: Slot) -> Slot:
        was = next((one for one in (current.fields if current else ()) if one.label == slot.label), None)
        if not slot.select and was:
            slot = replace(was, term=slot.term, omit=slot.omit)
        # A printed slot that nobody has touched yields to the page's own tags, as it did where it was learned.
        is_printed = slot == was or (
            not current and template.origin == Origin.LEARNED and bool(template.paths or template.addresses)
        )
        return slot if is_printed else replace(slot, origin=Origin.GIVEN, inferred=False)

    is_whole = current and template.paths == current.paths and template.addresses == current.addresses
    labels = {(slot.label, slot.labels) for slot in template.fields}
    places = {(slot.select, slot.line, slot.match) for slot in template.fields}
    # A slot that was printed and has been taken out would otherwise be learned again.
    removed = [
        replace(slot, omit=True, term="", origin=Origin.GIVEN)
        for slot in (current.fields if current and is_whole and template.fields else ())
        if (slot.label, slot.labels) not in labels and (slot.select, slot.line, slot.match) not in places
    ]
    own_pages = (
        template.pages
        if not current
        else [page for page in template.pages if page not in current.pages or (earlier and page in earlier.pages)]
    )
    return replace(template, origin=Origin.GIVEN, pages=own_pages, fields=[*map(ruled, template.fields), *removed])
