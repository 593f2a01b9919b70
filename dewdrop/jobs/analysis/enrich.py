"""Finding names while a crawl waits on politeness, so that the analysis which follows finds them cached."""

import logging
import threading
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait

from dewdrop.analysis import data, reading
from dewdrop.analysis.reading import Content, RecordText, Settings, Spans
from dewdrop.jobs.analysis.batches import BATCH_CHARACTERS, WORKER_CHARACTERS, local_workers
from dewdrop.model import Document
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.readings import SpanCache
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

MAX_WAITING_CHARACTERS = 20_000_000  # Bounds memory when the crawl outruns the workers.
BLOCK_OVERHEAD = 100  # What a block takes in memory beside its text, counted as characters.
PAUSE_SECONDS = 0.5  # Lets a batch gather when there is nothing to do.

logger = logging.getLogger(__name__)


class Enricher:
    """Runs the models on offered documents in the background. What it skips or fails at, the analysis does later."""

    def __init__(self, workspace: Workspace, options: AnalysisOptions) -> None:
        self._settings = Settings()
        # One keeps up with a polite crawl, and leaves it a core.
        self._workers = local_workers(0, 1)
        self._cache = SpanCache(workspace.db)
        self._waiting: deque[tuple[int, Document, int]] = deque()
        # Each count is written by one thread only.
        self._offered = self._taken = self._skipped = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="enricher", daemon=True)
        if options.dask:
            self._closed.set()
        else:
            data.install_for_analysis()
        self._thread.start()

    def offer(self, number: int, document: Document) -> None:
        size = sum(len(block.text) + BLOCK_OVERHEAD for block in document.blocks)
        if not self._closed.is_set() and self._offered - self._taken + size <= MAX_WAITING_CHARACTERS:
            self._offered += size
            self._waiting.append(
                (number, Document("", document.title, document.blocks, language=document.language), size)
            )
        else:
            self._skipped += size

    def hand_over(self) -> Executor | None:
        """Stop, and give the worker with its models loaded, unless so much is left that more workers would pay."""
        self._closed.set()
        self._thread.join()
        if self._taken and self._offered - self._taken + self._skipped <= WORKER_CHARACTERS:
            return self._workers
        self._workers.close()
        return None

    def close(self) -> None:
        self.hand_over()
        self._workers.close()

    def _work(self) -> None:
        workers = self._workers
        running: set[Future[Spans]] = set()
        try:
            while not self._closed.is_set():
                # A small site is not worth a worker's start, since the analysis must start its own.
                while self._waiting and self._offered > WORKER_CHARACTERS and len(running) <= workers.size:
                    sources = self._take()
                    known = self._cache.get(passage for source in sources for passage in source.passages)
                    has_time = not (running or self._waiting)
                    running.add(workers.submit(reading.rehearse, sources, known, self._settings, has_time))
                if not (self._waiting and running):
                    self._closed.wait(PAUSE_SECONDS)
                done, running = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
                for future in done:
                    if not future.exception():
                        self._cache.put(future.result())
        except Exception:
            logger.debug("Names are no longer being found during the crawl.", exc_info=True)
            self._closed.set()
            workers.close()

    def _take(self) -> list[RecordText]:
        sources, limit = [], self._taken + BATCH_CHARACTERS
        while self._waiting and self._taken < limit:
            number, document, size = self._waiting.popleft()
            self._taken += size
            passages = reading.passages_of(document.title, document.blocks)
            sources.append(RecordText(number, Content("", "", []), passages, [], document.language))
        return sources
