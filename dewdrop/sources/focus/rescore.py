"""Scores a focused crawl's stored pages again, without fetching anything."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future

from dewdrop.analysis import data
from dewdrop.analysis.scores import ScoredPage
from dewdrop.extract.identity import content_hash
from dewdrop.items import RecordItem
from dewdrop.model import FoundBy, Problem, Progress, Reason, RequestState
from dewdrop.options.focus import Specification
from dewdrop.sources.focus.relevance import is_on_topic, score_page
from dewdrop.store.crawls import Crawl
from dewdrop.store.scores import CRAWL, KeptPage, Scores
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

PAGES_PER_WORKER = 4  # Enough waiting to keep each worker busy, without holding every page in memory.


def install_models(specification: Specification, progress: Progress) -> None:
    """Install the language models that recognise entities. Keywords alone need none."""
    for language in (specification.languages or ["en"]) if specification.entities else ():
        data.install(data.model_for(language), progress)
    if specification.entities and not specification.languages:
        data.try_models(data.OTHER_MODELS, progress)


def rescore(workspace: Workspace, specification: Specification, workers: Executor, progress: Progress) -> None:
    """Records and the queue follow the new scores. It is one transaction, so a stopped run changes nothing."""
    scores, crawl = Scores(workspace), workspace.crawls.get(CRAWL)
    total = sum(1 for _ in scores.page_scores())
    ours = {key for key, _, _ in workspace.records.addresses(CRAWL)}
    with workspace.transaction():
        scores.specify(specification)
        scores.forget_links()
        for done, (page, scored) in enumerate(_scored(scores, specification, workers), 1):
            assert crawl
            scores.put_page(page._replace(score=scored.score))
            if page.generation == crawl.generation:
                scores.add_links(page.url, scored.links)
            if page.may_be_record:
                _reconsider(workspace, crawl, page, is_on_topic(scored, specification), page.key in ours)
            progress("Scoring", done, total)


def _scored(scores: Scores, specification: Specification, workers: Executor) -> Iterator[tuple[KeptPage, ScoredPage]]:
    pending: deque[tuple[KeptPage, Future[ScoredPage]]] = deque()
    for page in scores.pages():
        pending.append((page, workers.submit(score_page, page.url, page.document, page.platforms, specification)))
        if len(pending) > PAGES_PER_WORKER * workers.size:
            first, future = pending.popleft()
            yield first, future.result()
    yield from ((page, future.result()) for page, future in pending)


def _reconsider(workspace: Workspace, crawl: Crawl, page: KeptPage, is_wanted: bool, is_record: bool) -> None:
    if is_wanted == is_record:
        return
    entry = workspace.queue.get(CRAWL, page.key)
    # A page that a later recrawl found missing is not brought back.
    if entry and (entry.state == RequestState.FAILED or (entry.problem and entry.problem.reason != Reason.OFF_TOPIC)):
        return
    if is_wanted:
        stored = workspace.pages.get(page.key)
        body = stored.body if stored else ""
        item = RecordItem(key=page.key, url=page.url, document=page.document, found_by=FoundBy.FOCUS)
        item.content_hash = content_hash(page.document, "" if page.document.blocks else body)
        workspace.records.put(item, crawl, body)
    else:
        workspace.records.mark_gone(page.key, crawl)
    if entry and entry.state == RequestState.DONE:
        workspace.queue.acknowledge(entry.request, RequestState.DONE, None if is_wanted else Problem(Reason.OFF_TOPIC))
