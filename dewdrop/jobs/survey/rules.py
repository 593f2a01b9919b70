"""Takes what the user says of a plan, in a file or an option, into the workspace's rules."""

from msgspec.structs import replace

from dewdrop.metadata.label_map import read_label_map
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.base import read_user_file
from dewdrop.plan.model import Origin, Plan, Slot, Template
from dewdrop.plan.toml import from_toml
from dewdrop.store.workspace import Workspace


def remember_rules(workspace: Workspace, options: AnalysisOptions) -> None:
    rules = workspace.plans.rules()
    if options.plan:
        rules = with_given(rules, workspace.plans.plan(), from_toml(read_user_file(options.plan), options.plan))
    if "item_pattern" in options.model_fields_set:
        rules.item_pattern = options.item_pattern
    if options.labels:
        rules.labels |= read_label_map(options.labels)
    if rules != workspace.plans.rules():
        workspace.plans.put_rules(rules)


def with_given(rules: Plan, current: Plan, given: Plan) -> Plan:
    """What a file repeats of the `current` plan is no change, so it stays learned or taught."""
    changed = [
        _ruled(one, current.named(one.name), rules.named(one.name))
        for one in given.templates
        if one != current.named(one.name)
    ]
    names = {template.name for template in changed}
    return Plan(
        item_pattern=given.item_pattern or rules.item_pattern,
        size=given.size or rules.size,
        labels=rules.labels | given.labels,
        templates=[*changed, *(template for template in rules.templates if template.name not in names)],
    )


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
