"""During a crawl: learns the plan, and counts by it. No entry becomes a record until the whole site has been seen."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from dewdrop.jobs.survey.learning import learn_from, outlines_by_site
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.learn.samples import share
from dewdrop.learn.site import BRIEF
from dewdrop.learn.templates import PageShape
from dewdrop.model import FoundBy, Progress, RecordKind, digest, no_progress
from dewdrop.plan.apply import Findings, kind_of
from dewdrop.plan.model import Plan, TemplateKind
from dewdrop.plan.recognition import recognise
from dewdrop.store.plans import Survey
from dewdrop.store.workspace import Workspace

MAX_UNFAMILIAR = 0.05  # Of the new pages. A template that matters will have more than this at the next doubling.


def glance(workspace: Workspace, progress: Progress = no_progress) -> None:
    pages = SitePages(workspace)
    sites = outlines_by_site(pages, progress)
    outlines = [page for site in sites.values() for page in site]
    plan, rules, before = workspace.plans.plan(), workspace.plans.rules(), workspace.plans.survey()
    questions, proposed = before.questions, before.proposed
    if rules != replace(plan, templates=[]) or not is_settled(plan, before, outlines):
        plan, _, questions, _, proposed = learn_from(sites, pages, rules, BRIEF, progress)
    result, kinds = Survey(records=workspace.records.last_number(), pages=len(outlines), questions=questions), {}
    result.proposed = proposed
    entries: set[str] = set()
    for page in outlines:
        template, findings = recognise(plan, page.url, page.paths), Findings()
        is_item = kind_of(plan, template, page.url) == TemplateKind.ITEM
        kinds[page.number] = RecordKind.ITEM if is_item else RecordKind.PAGE
        if template and (template.entries or template.total) and (stored := pages.get(page.number)):
            findings = pages.read(plan, template, stored) or findings
            entries.update(digest(entry.markup) for entry in findings.entries)
            result.total = max(result.total or 0, findings.total or 0) or None
        result.count(template.name if template else "", page.number, len(findings.entries) + is_item)
    result.entries = max(0, len(entries) - len(workspace.records.found_by(FoundBy.ENTRY)))
    with workspace.transaction():
        workspace.plans.put_kinds(kinds)
        result.items = workspace.plans.count_items() + result.entries
        workspace.plans.put(plan, result)


def is_settled(plan: Plan, before: Survey, outlines: Sequence[PageShape]) -> bool:
    """Whether the pages stored since are only more of the templates that have been studied in full."""
    sizes = {name: census.pages for name, census in before.templates.items()}
    # A template of mere pages may turn out to hold the items, if it outgrows the others.
    studied = {
        template.name
        for template in plan.templates
        if (size := sizes.get(template.name, 0)) >= BRIEF.pages
        and (template.kind != TemplateKind.PAGE or size == max(sizes.values()))
    }
    known: dict[str, set[str]] = defaultdict(set)
    are_unfamiliar = []
    for page in sorted(outlines, key=lambda page: page.number) if studied else ():
        name = template.name if (template := recognise(plan, page.url, page.paths)) else ""
        if page.number <= before.records:
            known[name] |= page.paths
        else:
            are_unfamiliar.append(name not in studied or not page.paths <= known[name])
    return bool(studied) and share(are_unfamiliar) <= MAX_UNFAMILIAR
