"""The `analyse` and `export` jobs, which work on a stored crawl and send no requests."""

from dewdrop.errors import DewdropError
from dewdrop.jobs.running import running
from dewdrop.jobs.settings import collection_settings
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


def analyse(workspace: Workspace, given: SpiderOptions, progress: Progress) -> None:
    from dewdrop.jobs.analysis.analyse import analyse

    with running(workspace, "analyse", progress) as job, collection_settings(workspace, given) as options:
        _check_not_empty(workspace)
        if given.base_url:
            workspace.state.put(WORKSPACE, "base_url", given.base_url)
        with step(workspace.state, "analysis"):
            analyse(workspace, options.part(AnalysisOptions), job.progress)


def export(workspace: Workspace, given: SpiderOptions, progress: Progress) -> None:
    """Given an analysis option, it first brings the analysis up to date."""
    from dewdrop.jobs.export import export
    from dewdrop.jobs.report import write_report

    with running(workspace, "export", progress) as job, collection_settings(workspace, given) as options:
        _check_not_empty(workspace)
        if given.part(AnalysisOptions).given():
            from dewdrop.jobs.analysis.analyse import analyse

            with step(workspace.state, "analysis"):
                analyse(workspace, options.part(AnalysisOptions), job.progress)
        with step(workspace.state, "export"):
            export(workspace, options.part(ExportOptions), job.progress)
        write_report(workspace)
