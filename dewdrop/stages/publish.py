"""All that follows a crawl."""

from dewdrop.model import Progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.spider import SpiderOptions
from dewdrop.stages.analyse import analyse
from dewdrop.stages.export import export
from dewdrop.store.workspace import Workspace


def publish(workspace: Workspace, options: SpiderOptions, progress: Progress) -> None:
    analyse(workspace, options.part(AnalysisOptions), progress)
    export(workspace, options.part(ExportOptions), progress)
