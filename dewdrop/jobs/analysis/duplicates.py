"""Near-duplicates in a workspace: marking them all, and the test that shows a sample and changes nothing."""

import heapq
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from dewdrop.analysis import duplicates
from dewdrop.analysis.duplicates import Sketch, comparable, distinguishing_marks, similarity
from dewdrop.analysis.items.files import own_files
from dewdrop.analysis.sameness import Features, are_distinct
from dewdrop.analysis.template import SiteTemplate
from dewdrop.jobs.analysis.batches import BATCH_CHARACTERS, TICK_ITEMS, batched, in_order
from dewdrop.model import Progress, digest, no_progress
from dewdrop.store.readings import Readings
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

SAMPLE = 100  # Records. Every pair is compared, so the time grows with the square of this.
MAX_DIFFERENCES, CONTEXT_WORDS, SHOWN_WORDS = 20, 4, 40  # As much of one pair as a person will read.


def mark_duplicates(
    workspace: Workspace, executor: Executor, marks: Mapping[int, str], threshold: float, progress: Progress
) -> dict[int, int]:
    """Each duplicate's number with its original's. Only records with the same `marks` are compared."""
    readings, shared = Readings(workspace.db), Counter(marks.values())
    total = sum(count for count in shared.values() if count > 1)
    if not total:
        return {}
    texts = ((n, comparable(found.content.text)) for n, found in readings.current() if shared[marks.get(n, "")] > 1)
    sketches: list[Sketch] = []
    for batch, future in in_order(
        batched(texts, lambda item: len(item[1]), 8 * BATCH_CHARACTERS),
        lambda batch: executor.submit(duplicates.signatures, [text for _, text in batch]),
        executor.size,
        lambda: progress("Looking for duplicates", len(sketches), total),
    ):
        for (number, text), signature in zip(batch, future.result(), strict=True):
            sketches.append(Sketch(number, marks[number], len(text), signature))

    @lru_cache(maxsize=64)
    def features(number: int) -> Features:
        content = readings.get([number])[number].content
        return Features(content.title, content.text, content.fields, content.files)

    return duplicates.find_duplicates(
        sketches,
        lambda number: comparable(features(number).text),
        threshold,
        lambda done: progress("Comparing pages", done, total),
        lambda one, other: are_distinct(features(one), features(other)),
    )


class Side(NamedTuple):
    number: int
    url: str
    title: str


class TextDifference(NamedTuple):
    """Where one page has `first` the other has `second`. Either may be empty."""

    before: str
    first: str
    second: str
    after: str


class Pair(NamedTuple):
    first: Side
    second: Side
    score: float
    """Their similarity, as a percentage."""
    distinct: bool
    """They are alike, but differ as catalogue records do, so `--remove-duplicates` keeps both."""
    differences: list[TextDifference]


class DuplicatesTest(NamedTuple):
    records: int
    sampled: int
    comparisons: int
    pairs: list[Pair]
    """Duplicates first, then the distinct pairs; the most alike first."""

    @property
    def caveat(self) -> str:
        """What the sample cannot show. A pair is seen only if both its records are drawn."""
        if self.sampled == self.records:
            return "Every record was compared."
        odds = round(self.records * (self.records - 1) / 2 / max(1, self.comparisons))
        seen = f"about 1 pair in {odds:,}" if odds > 1 else "most pairs, but not all"
        return (
            f"A sample of this size sees {seen}. It shows what the threshold does, "
            "but not how many duplicates there are, nor that there are none."
        )


def sample_duplicates(workspace: Workspace, threshold: float = 90, progress: Progress = no_progress) -> DuplicatesTest:
    """Compare every pair in a sample. It needs no analysis and no lock, and gives the same answer each time."""
    template, last = SiteTemplate(), workspace.records.last_number()
    numbers: list[int] = []
    for stored in workspace.records.documents():
        if len(numbers) % TICK_ITEMS == 0:
            progress("Finding the site's menus and footers", stored.number, last)
        template.learn(stored.url, stored.document)
        if stored.document.blocks:
            numbers.append(stored.number)
    pages, features = [], {}
    for stored in workspace.records.documents(heapq.nsmallest(SAMPLE, numbers, key=lambda n: digest(str(n)))):
        cleaned = template.clean(stored.url, stored.document)
        marks = distinguishing_marks(cleaned.title, cleaned.text, cleaned.metadata)
        files = own_files(stored.url, stored.document, cleaned, lambda url: "")
        features[stored.number] = Features(cleaned.title, cleaned.text, (), files)
        pages.append((Side(stored.number, stored.url, cleaned.title), comparable(cleaned.text), marks))
    total = len(pages) * (len(pages) - 1) // 2
    pairs = []
    for done, ((first, one, marks), (second, other, other_marks)) in enumerate(combinations(pages, 2)):
        if done % TICK_ITEMS == 0:
            progress("Comparing pages", done, total)
        if one and other and (score := similarity(one, other, threshold)) > threshold:
            distinct = marks != other_marks or are_distinct(features[first.number], features[second.number])
            pairs.append(Pair(first, second, score, distinct, differences(one, other)))
    return DuplicatesTest(len(numbers), len(pages), total, sorted(pairs, key=lambda pair: (pair.distinct, -pair.score)))


def differences(one: str, other: str) -> list[TextDifference]:
    left, right = one.split(), other.split()
    spans: list[list[int]] = []
    for change in Levenshtein.opcodes(left, right):
        if change.tag == "equal":
            continue
        if spans and change.src_start - spans[-1][1] <= 1:
            spans[-1][1], spans[-1][3] = change.src_end, change.dest_end
        else:
            spans.append([change.src_start, change.src_end, change.dest_start, change.dest_end])
    return [
        TextDifference(
            _shown(left[max(0, start - CONTEXT_WORDS) : start]),
            _shown(left[start:end]),
            _shown(right[other_start:other_end]),
            _shown(left[end : end + CONTEXT_WORDS]),
        )
        for start, end, other_start, other_end in spans[:MAX_DIFFERENCES]
    ]


def _shown(words: list[str]) -> str:
    return " ".join(words[:SHOWN_WORDS]) + (" …" if len(words) > SHOWN_WORDS else "")
