"""The second half of analysis: choosing and storing each record's names, keywords and friendly title."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import NamedTuple

from msgspec import msgpack

from dewdrop.analysis import describing, friendly
from dewdrop.analysis.describing import SiteFacts, WordCounts
from dewdrop.analysis.reading import Content, Reading
from dewdrop.jobs.analysis.batches import BATCH_CHARACTERS, BATCH_RECORDS, Isolating, batched
from dewdrop.model import Analysis, Progress, RecordKind, digest
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.readings import FriendlyName, FriendlyNames, Readings
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor


class Due(NamedTuple):
    """A record whose stored analysis was made from something else than it would be now."""

    number: int
    reading: Reading
    facts: SiteFacts
    fingerprint: str


Batch = Sequence[Due]


class Titles:
    """How many records would have each title, with none, some or all of their stated values added."""

    def __init__(self) -> None:
        self._uses: Counter[int] = Counter()

    @staticmethod
    def _choices(content: Content) -> list[tuple[int, list[str]]]:
        added = friendly.additions(content.title, content.fields)
        parts = [[], *([value] for value in added), *([added] if added[1:] else [])]
        is_file = content.kind == RecordKind.FILE
        return [(hash((is_file, content.title.casefold(), *part)), part) for part in parts]

    def add(self, content: Content) -> None:
        self._uses.update({title for title, _ in self._choices(content)})

    def distinct(self, number: int, content: Content) -> tuple[str, list[str]]:
        """The plainest title that no other record has, and what was added to make it."""
        added = next((part for title, part in self._choices(content) if self._uses[title] <= 1), None)
        if added is None or not content.title:
            return f"{content.title} [record {number}]".strip(), []
        return friendly.friendly_title(content.title, added), added


class Describer:
    def __init__(
        self, workspace: Workspace, executor: Executor, options: AnalysisOptions, counts: WordCounts, progress: Progress
    ) -> None:
        self._workspace, self._executor, self._options = workspace, executor, options
        self._counts, self._progress = counts, progress
        self._names, self._readings = FriendlyNames(workspace.db), Readings(workspace.db)
        self._done = 0
        self.incomplete = 0

    def describe(self, duplicates: Mapping[int, int], titles: Titles) -> None:
        workspace, options = self._workspace, self._options
        search = Search(workspace.db, workspace.catalogue)
        due = self._due(duplicates, titles)
        batches = batched(due, lambda item: len(item.reading.content.text), 4 * BATCH_CHARACTERS)
        runner = Isolating(self._start, self._tick, lambda item: f"Record {item.number}")
        for batch, result in runner.run(batches, self._executor.size):
            numbers = [item.number for item in batch]
            analyses = dict(zip(numbers, result or [describing.bare(batch[0].reading)], strict=True))
            with workspace.transaction():
                for number, name in self._name(batch, titles).items():
                    analysis = analyses[number]
                    analysis.friendly_title = name.title if options.friendly_titles else ""
                    analysis.friendly_path = name.path if options.friendly_urls else ""
                    analysis.similar_to = duplicates.get(number, analysis.similar_to)
                search.reindex(workspace.records.put_analyses(analyses))
                self._readings.put_described({item.number: item.fingerprint if result else "" for item in batch})
            self._done += len(batch)
        self._tick()
        self.incomplete = runner.failures

    def _due(self, duplicates: Mapping[int, int], titles: Titles) -> Iterator[Due]:
        settings, every = self._options.shaping_records(), self._readings.current()
        while batch := list(islice(every, BATCH_RECORDS)):
            self._tick()
            stored = self._readings.described([number for number, _ in batch])
            for number, reading in batch:
                (read, described), facts = stored[number], self._counts.about(reading)
                named = None if reading.content.left_out else titles.distinct(number, reading.content)
                inputs = (read, settings, reading.mentions, facts, named, duplicates.get(number))
                fingerprint = digest(msgpack.encode(inputs, order="deterministic"))
                if read and fingerprint == described:
                    self._done += 1
                else:
                    yield Due(number, reading, facts, fingerprint)

    def _tick(self) -> None:
        self._progress("Describing records", min(self._done, self._counts.records), self._counts.records)

    def _start(self, batch: Batch) -> Future[list[Analysis]]:
        records = [(item.reading, item.facts) for item in batch]
        return self._executor.submit(describing.describe, records, self._options.synonyms)

    def _name(self, batch: Batch, titles: Titles) -> dict[int, FriendlyName]:
        """Each record's friendly path and title. A path never changes, and what is left out gets none."""
        names = self._names.get([item.number for item in batch])
        renamed = {}
        for number, reading, *_ in batch:
            content, old = reading.content, names.get(number)
            if not content.left_out:
                title, added = titles.distinct(number, content)
                path = old.path if old else friendly.friendly_path(number, content.title, added)
                if (name := FriendlyName(path, title, content.title, added)) != old:
                    renamed[number] = name
        self._names.put(renamed)
        return names | renamed
