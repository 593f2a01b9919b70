"""The first half of analysis: reading each record that has not been read as it now stands."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future
from typing import NamedTuple

import msgspec

from dewdrop.analysis import data, reading
from dewdrop.analysis.reading import Content, Reading, Settings, Source, Spans
from dewdrop.analysis.template import SiteTemplate
from dewdrop.errors import DewdropError
from dewdrop.model import Progress, digest
from dewdrop.stages.batches import batched, finished, in_order
from dewdrop.store.readings import Readings, SpanCache
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

VERSION = 1
"""Raise it when a change to the code should make analysis read every record again."""
STEP = "Finding names and keywords"

logger = logging.getLogger(__name__)


class Unread(NamedTuple):
    url: str
    fingerprint: str
    source: Source


class Reader:
    def __init__(self, workspace: Workspace, executor: Executor, settings: Settings, progress: Progress) -> None:
        self._workspace, self._executor, self._settings, self._progress = workspace, executor, settings, progress
        self._readings, self._cache = Readings(workspace.db), SpanCache(workspace.db)
        self._unobtainable: set[str] = set()
        self._done = self._total = 0
        self.incomplete = 0
        """How many records the next analysis should try again."""

    def read(self, template: SiteTemplate, total: int) -> Iterator[tuple[int, Reading]]:
        """Every record's reading, in no set order. Each batch is stored as it is finished."""
        self._total = total
        kept: list[int] = []
        unread = batched(self._unread(template, kept), lambda item: len(item.source.content.text))
        for batch, future in in_order(unread, self._start, self._executor.size, self._tick):
            readings = self._outcome(batch, future)
            rows = [
                (item.source.number, "" if found.lacks or found.fault else item.fingerprint, found)
                for item, found in zip(batch, readings, strict=True)
            ]
            self._readings.put(rows)
            self.incomplete += sum(not fingerprint for _, fingerprint, _ in rows)
            self._done += len(batch)
            yield from ((number, found) for number, _, found in rows)
        for start in range(0, len(kept), 50):
            self._tick()
            yield from self._readings.get(kept[start : start + 50]).items()

    def _tick(self) -> None:
        self._progress(STEP, self._done, self._total)

    def _unread(self, template: SiteTemplate, kept: list[int]) -> Iterator[Unread]:
        """Adds to `kept` the number of each record whose stored reading still holds."""
        for batch in batched(self._workspace.records.documents(), lambda stored: 50 * len(stored.document.blocks)):
            self._tick()
            old = self._readings.fingerprints([stored.number for stored in batch])
            for stored in batch:
                source = source_of(stored, template)
                settings = (VERSION, self._settings.accurate, self._settings.usual_language)
                fingerprint = digest(msgspec.msgpack.encode((settings, source)))
                if old.get(stored.number) == fingerprint:
                    kept.append(stored.number)
                    self._done += 1
                else:
                    yield Unread(stored.url, fingerprint, source)

    def _start(self, batch: Sequence[Unread]) -> Future[tuple[list[Reading], Spans]]:
        sources = [item.source for item in batch]
        known = self._cache.get(passage for source in sources for passage in source.passages)
        return self._executor.submit(reading.read, sources, known, self._settings)

    def _again(self, batch: Sequence[Unread]) -> list[Reading]:
        return self._outcome(batch, finished(self._start(batch), self._tick), last_try=len(batch) == 1)

    def _outcome(
        self, batch: Sequence[Unread], future: Future[tuple[list[Reading], Spans]], last_try: bool = False
    ) -> list[Reading]:
        try:
            readings, spans = future.result()
        except DewdropError:
            raise
        except (Exception, CancelledError) as error:  # Whatever one page does to a worker, the rest are analysed.
            if not last_try:
                return [self._again([item])[0] for item in batch]
            logger.warning(
                "%s keeps its text, but has no names or keywords: analysis failed (%r).", batch[0].url, error
            )
            source = batch[0].source
            return [Reading(source.content, self._settings.usual_language, fault=repr(error))]
        self._cache.put(spans)
        obtained = [self._obtain(model) for model in sorted({found.lacks for found in readings} - {""})]
        return self._again(batch) if any(obtained) else readings

    def _obtain(self, model: str) -> bool:
        if model not in self._unobtainable:
            try:
                data.install(model, self._progress)
            except data.MissingData as error:
                self._unobtainable.add(model)
                logger.warning("%s Until then, pages that need it have few names.", error)
        return model not in self._unobtainable


def source_of(stored: Stored, template: SiteTemplate) -> Source:
    document = stored.document
    cleaned = template.clean(stored.url, document)
    rows = list(cleaned.metadata)
    passages = reading.passages_of(cleaned.title, cleaned.blocks)
    return Source(
        stored.number, Content(cleaned.title, cleaned.text, rows), passages, document.metadata, document.language
    )
