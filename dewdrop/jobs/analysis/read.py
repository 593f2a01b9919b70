"""The first half of analysis: finding the names, dates and words in each new or changed record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple

import msgspec

from dewdrop.analysis import data, reading
from dewdrop.analysis.reading import Reading, RecordText, Settings, Spans
from dewdrop.jobs.analysis.batches import Isolating, batched
from dewdrop.jobs.analysis.changes import VERSION
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.model import Progress, digest
from dewdrop.store.readings import Readings, SpanCache
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

BLOCK_CHARACTERS = 50  # A rough length of a block, to size batches without measuring each.
STEP = "Finding names and keywords"


class Unread(NamedTuple):
    url: str
    fingerprint: str
    source: RecordText
    context: str


class Reader:
    def __init__(self, workspace: Workspace, executor: Executor, settings: Settings, progress: Progress) -> None:
        self._workspace, self._executor, self._settings, self._progress = workspace, executor, settings, progress
        self._readings, self._cache = Readings(workspace.db), SpanCache(workspace.db)
        self._done = self._total = 0
        self.incomplete = 0
        """How many records the next analysis should try again."""

    def read(self, cataloguer: Cataloguer) -> None:
        """Bring every record's stored reading up to date. Each batch is stored as it is finished."""
        # The usual language's model is fetched first, so that most records are read only once.
        is_online = self._settings.may_install or data.try_models(
            [data.model_for(self._settings.usual_language)], self._progress
        )
        if (lacking := self._read_stale(cataloguer)) and is_online and data.try_models(lacking, self._progress):
            self._read_stale(cataloguer)

    def _read_stale(self, cataloguer: Cataloguer) -> list[str]:
        """Returns the models that some records needed, and that are not installed."""
        known, settings = self._readings.contexts(), f"{self._settings.usual_language} "
        contexts = ((number, settings + cataloguer.context(number)) for number in cataloguer.inputs)
        stale = {number: context for number, context in contexts if known.get(number) != context}
        self._done, self._total, self.incomplete, lacking = 0, len(stale), 0, set[str]()
        unread = batched(self._unread(cataloguer, stale), lambda item: len(item.source.content.text))
        for batch, readings in self._read(unread):
            rows = [
                (item.source.number, "" if found.lacks or found.failed else item.fingerprint, found, item.context)
                for item, found in zip(batch, readings, strict=True)
            ]
            self._readings.put(rows)
            self.incomplete += sum(not row[1] for row in rows)
            self._done += len(batch)
            lacking.update(found.lacks for found in readings if found.lacks)
        return sorted(lacking)

    def _tick(self) -> None:
        self._progress(STEP, self._done, self._total)

    def _unread(self, cataloguer: Cataloguer, contexts: Mapping[int, str]) -> Iterator[Unread]:
        """A record whose content has come out the same needs no model."""
        documents = self._workspace.records.some_documents(list(contexts))
        settings = (VERSION, self._settings.usual_language)
        for batch in batched(documents, lambda stored: BLOCK_CHARACTERS * len(stored.document.blocks)):
            self._tick()
            old, same = self._readings.fingerprints([stored.number for stored in batch]), {}
            for stored in batch:
                source = source_of(stored, cataloguer)
                fingerprint = digest(msgspec.msgpack.encode((settings, source)))
                if old.get(stored.number) == fingerprint:
                    same[stored.number] = contexts[stored.number]
                else:
                    yield Unread(stored.url, fingerprint, source, contexts[stored.number])
            self._readings.confirm(same)
            self._done += len(same)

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


def source_of(stored: Stored, cataloguer: Cataloguer) -> RecordText:
    content, blocks = cataloguer.read(stored)
    passages = [] if content.left_out else reading.passages_of(content.title, blocks)
    return RecordText(stored.number, content, passages, stored.document.metadata, stored.document.language)
