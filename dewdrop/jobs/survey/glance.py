"""During a crawl: learns the plan, and counts by it. No entry becomes a record until the whole site has been seen."""

from dewdrop.jobs.survey.learning import learn_plan
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.model import FoundBy, Progress, RecordKind, digest, no_progress
from dewdrop.plan.apply import Findings, kind_of
from dewdrop.plan.model import TemplateKind
from dewdrop.plan.recognition import recognise
from dewdrop.store.plans import Survey
from dewdrop.store.workspace import Workspace


def glance(workspace: Workspace, progress: Progress = no_progress) -> None:
    pages = SitePages(workspace)
    plan, outlines, questions, _, proposed = learn_plan(pages, workspace.plans.rules(), progress)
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
