"""Between the halves of analysis: having the judge read the names that the rest of the evidence leaves in doubt."""

import logging

from dewdrop.analysis import data
from dewdrop.analysis.judge import Excerpt, Judgement, judge
from dewdrop.analysis.names import Register
from dewdrop.jobs.analysis.batches import batched, in_order
from dewdrop.model import Progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.readings import JudgementCache
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

STEP = "Judging doubtful names"

logger = logging.getLogger(__name__)


def judge_names(
    workspace: Workspace, executor: Executor, names: Register, options: AnalysisOptions, progress: Progress
) -> bool:
    """Give the register its judgements. Returns whether it has them all: if not, the next analysis tries again."""
    if not data.wants_judge():
        return True
    cache, questions = JudgementCache(workspace.db), list(names.questions(options.accurate))
    names.judgements = found = cache.get(questions)
    if not (new := [excerpt for excerpt in questions if excerpt not in found]):
        return True
    if not options.dask:
        try:
            data.install_judge_unless_it_just_failed(progress)
        except data.MissingData as error:
            return _go_without(error)

    def tick() -> None:
        progress(STEP, len(found), len(questions))

    # The model reads excerpts of one length together.
    batches = batched(sorted(new, key=lambda excerpt: sum(map(len, excerpt))), lambda _: 1)
    for batch, future in in_order(batches, lambda batch: executor.submit(judge, batch), executor.size, tick):
        if failure := "cancelled" if future.cancelled() else future.exception():
            return _go_without(failure)
        judged: dict[Excerpt, Judgement] = dict(zip(batch, future.result(), strict=True))
        cache.put(judged)
        found |= judged
    return True


def _go_without(cause: object) -> bool:
    logger.warning(
        "Fewer names will be found, because the model that judges doubtful ones could not be used: %s", cause
    )
    return False
