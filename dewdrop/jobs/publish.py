"""Analyses and exports a workspace's records when a crawl ends."""

from dewdrop.jobs.export import export
from dewdrop.model import Progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import SpiderOptions
from dewdrop.store.steps import step
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor


def publish(
    workspace: Workspace,
    options: SpiderOptions,
    progress: Progress,
    analysed: bool = True,
    started: Executor | None = None,
) -> None:
    if analysed:
        from dewdrop.jobs.analysis.analyse import analyse

        with step(workspace.state, "analysis"):
            analyse(workspace, options.part(AnalysisOptions), progress, started)
    with step(workspace.state, "export"):
        export(workspace, options.part(ExportOptions), progress)
