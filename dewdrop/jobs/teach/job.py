"""The `teach` job: keeps a lesson, and brings the records up to date with it."""

from collections.abc import Iterator, Sequence

from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.extract.strings import shorten
from dewdrop.jobs.running import running
from dewdrop.jobs.settings import collection_settings
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.survey.survey import survey
from dewdrop.jobs.teach.lesson import Lesson, Teacher
from dewdrop.jobs.teach.sheet import Example
from dewdrop.model import Progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.spider import SpiderOptions
from dewdrop.plan.model import TemplateKind
from dewdrop.store.curation import Curation
from dewdrop.store.workspace import Workspace

SHOWN_CHARACTERS = 70


def teach(workspace: Workspace, examples: Sequence[Example], size: int, is_dry_run: bool, progress: Progress) -> Lesson:
    """A fault in any example changes nothing."""
    if not next(SitePages(workspace).html(), None):
        raise DewdropError(f"{workspace.folder} holds no pages of a site. Crawl one first.")
    with workspace.lock():
        survey(workspace, progress)
    lesson = Teacher(SitePages(workspace)).teach(examples)
    lesson.plan.size = size
    if not is_dry_run:
        from dewdrop.jobs.analysis.analyse import analyse

        with running(workspace, "teach", progress) as job, collection_settings(workspace, SpiderOptions()) as options:
            Curation(workspace).teach(lesson.plan, summary_of(lesson))
            analyse(workspace, options.part(AnalysisOptions), job.progress)
    return lesson


def summary_of(lesson: Lesson) -> str:
    """For the log of decisions."""
    said = [f"the collection holds {counted(lesson.plan.size, 'item')}"] if lesson.plan.size else []
    for report in lesson.reports:
        fields = ", ".join(one.label for one in report.fields)
        said.append(f"{report.name}{f': {fields}' if fields else ''}")
    return "Taught " + "; ".join(said)


def describe(lesson: Lesson) -> Iterator[str]:
    yield from lesson.notes
    if lesson.plan.size:
        yield f"The collection holds {counted(lesson.plan.size, 'item')}."
    for report in lesson.reports:
        what = (
            "each entry is an item"
            if report.has_entries
            else "items"
            if report.kind == TemplateKind.ITEM
            else "no items"
        )
        yield f"{report.name} ({counted(report.pages, 'page')}): {what}."
        for one in report.fields:
            term = f" ({one.term})" if one.term and one.term != one.label.lower() else ""
            yield f"  {one.label}{term}: filled in {one.filled / one.of:.0%} of the {counted(one.of, 'item')} tried."
            for at, (url, text) in enumerate(one.least_sure):
                yield f"    {'Least sure:' if at == 0 else '':11} {shorten(text, SHOWN_CHARACTERS)}  {url}"
