"""The first half of analysis: finding the names, dates and words in each new or changed record."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

import msgspec

from dewdrop.analysis import reading
from dewdrop.analysis.reading import Reading, RecordText, Settings, Spans
from dewdrop.analysis.template import SiteTemplate
from dewdrop.jobs.analysis.batches import TICK_ITEMS, Isolating, batched
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.model import Progress, digest
from dewdrop.store.readings import Readings, SpanCache
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

VERSION = 8
"""Raise it when a change to the code should make analysis read every record again."""
BLOCK_CHARACTERS = 50  # A rough length of a block, to size batches without measuring each.
STEP = "Finding names and keywords"


class Unread(NamedTuple):
    url: str
    fingerprint: str
    source: RecordText


class Reader:
    def __init__(self, workspace: Workspace, executor: Executor, settings: Settings, progress: Progress) -> None:
        self._workspace, self._executor, self._settings, self._progress = workspace, executor, settings, progress
        self._readings, self._cache = Readings(workspace.db), SpanCache(workspace.db)
        self._done = self._total = 0
        self.incomplete = 0
        """How many records the next analysis should try again."""

    def read(self, template: SiteTemplate, cataloguer: Cataloguer, total: int) -> Iterator[tuple[int, Reading]]:
        """Every record's reading, in no set order. Each batch is stored as it is finished."""
        self._total = total
        kept: list[int] = []
        unread = batched(self._unread(template, cataloguer, kept), lambda item: len(item.source.content.text))
        for batch, readings in self._read(unread):
            rows = [
                (item.source.number, "" if found.lacks or found.failed else item.fingerprint, found)
                for item, found in zip(batch, readings, strict=True)
            ]
            self._readings.put(rows)
            self.incomplete += sum(not fingerprint for _, fingerprint, _ in rows)
            self._done += len(batch)
            yield from ((number, found) for number, _, found in rows)
        for start in range(0, len(kept), TICK_ITEMS):
            self._tick()
            yield from self._readings.get(kept[start : start + TICK_ITEMS]).items()

    def _tick(self) -> None:
        self._progress(STEP, self._done, self._total)

    def _unread(self, template: SiteTemplate, cataloguer: Cataloguer, kept: list[int]) -> Iterator[Unread]:
        """Adds to `kept` the number of each record whose stored reading still holds."""
        documents = self._workspace.records.documents()
        for batch in batched(documents, lambda stored: BLOCK_CHARACTERS * len(stored.document.blocks)):
            self._tick()
            old = self._readings.fingerprints([stored.number for stored in batch])
            for stored in batch:
                source = source_of(stored, template, cataloguer)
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

    def _read(self, batches: Iterable[Sequence[Unread]]) -> Iterator[tuple[Sequence[Unread], list[Reading]]]:
        runner = Isolating(self._start, self._tick, lambda item: item.url)
        for batch, result in runner.run(batches, self._executor.size):
            failed = Reading(batch[0].source.content, self._settings.usual_language, failed=True)
            readings, spans = result or ([failed], {})
            self._cache.put(spans)
            yield batch, readings


def source_of(stored: Stored, template: SiteTemplate, cataloguer: Cataloguer) -> RecordText:
    document = stored.document
    cleaned = template.clean(stored.url, document)
    content = cataloguer.content(stored, cleaned)
    passages = [] if content.left_out else reading.passages_of(content.title, cleaned.blocks)
    if document.transcript and content.text.endswith(document.transcript):
        passages += document.transcript.split("\n")
    return RecordText(stored.number, content, passages, document.metadata, document.language)
