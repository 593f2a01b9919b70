"""The `analyse` and `export` jobs, which work on a stored crawl and send no requests."""

from dewdrop.errors import DewdropError
from dewdrop.jobs.running import running
from dewdrop.model import Progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import SpiderOptions
from dewdrop.store.state import WORKSPACE
from dewdrop.store.steps import step
from dewdrop.store.workspace import Workspace


def _check_not_empty(workspace: Workspace) -> None:
    if not next(workspace.catalogue.all(), None):
        raise DewdropError(f"{workspace.folder} holds no records. Crawl a site first.")


def last_options(workspace: Workspace, options: SpiderOptions | None = None) -> AnalysisOptions:
    """Those of the last analysis, but for any that are given now."""
    last = workspace.state.get(WORKSPACE, "analysis_options", {})
    return AnalysisOptions.parse(last | (options.part(AnalysisOptions).given() if options else {}))


def analyse(workspace: Workspace, options: SpiderOptions, progress: Progress, as_before: bool = False) -> None:
    from dewdrop.jobs.analysis.analyse import analyse

    with running(workspace, "analyse", progress) as job:
        _check_not_empty(workspace)
        if options.base_url:
            workspace.state.put(WORKSPACE, "base_url", options.base_url)
        chosen = last_options(workspace, options) if as_before else options.part(AnalysisOptions)
        with step(workspace.state, "analysis"):
            analyse(workspace, chosen, job.progress)


def export(workspace: Workspace, options: SpiderOptions, progress: Progress) -> None:
    """Given an analysis option, it first brings the analysis up to date, keeping the last one's other options."""
    from dewdrop.jobs.export import export
    from dewdrop.jobs.report import write_report

    with running(workspace, "export", progress) as job:
        _check_not_empty(workspace)
        if options.part(AnalysisOptions).given():
            from dewdrop.jobs.analysis.analyse import analyse

            with step(workspace.state, "analysis"):
                analyse(workspace, last_options(workspace, options), job.progress)
        with step(workspace.state, "export"):
            export(workspace, options.part(ExportOptions), job.progress)
        write_report(workspace)
