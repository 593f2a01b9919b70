"""Finds the language, names, dates and words of one record. This is the costly part, and it runs in workers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from dewdrop.analysis import data, languages
from dewdrop.analysis.duplicates import distinguishing_marks
from dewdrop.analysis.keywords import Term, count_terms
from dewdrop.analysis.mentions import Mention, find_mentions, words_of_names
from dewdrop.analysis.models import NameType, Span
from dewdrop.analysis.spans import find_spans
from dewdrop.analysis.stated import stated_dates, stated_names
from dewdrop.metadata.dates import find_dates
from dewdrop.model import Block, Container, Meta, Problem, RecordFile, RecordKind, StatedField

Spans = dict[str, dict[str, list[Span]]]
"""The names and dates that the models found, by model and then by passage."""
WORDS_PER_CODE_MARK = 8  # Prose has far more words than this for each bracket or operator.

PROSE_WORDS = 8  # A value this long, under a label that has no term, is a note.
_PROSE_TERMS = ("title", "alternative", "description", "abstract", "provenance")
_CITATION = re.compile(r"\b(?:accessed|retrieved)\b.{0,40}\bhttps?://|^(?:©|copyright\b|cite this\b)", re.I)
_CODE_MARKS = re.compile(r"[={}<>_\\$|\[]|\w\(|\);|\('|--")


class Content(Struct, array_like=True):
    """A record without the site's template."""

    title: str
    text: str
    rows: list[Meta]
    """The metadata that analysis found."""
    kind: RecordKind = RecordKind.ITEM
    left_out: Problem | None = None
    part_of: int | None = None
    copy_of: int | None = None
    fields: list[StatedField] = []
    files: list[RecordFile] = []
    address: str = ""
    authorities: dict[str, str] = {}
    players: list[str] = []
    within: list[Container] = []


class RecordText(Struct, dict=True):
    """All that is needed to read a record."""

    number: int
    content: Content
    passages: list[str]
    metadata: list[Meta]
    language: str

    @cached_property
    def prose(self) -> list[str]:
        return prose_of(self.content, self.passages)


class Reading(Struct, array_like=True):
    """What was found in one record, before it is compared with the rest of the site."""

    content: Content
    language: str
    mentions: list[Mention] = []
    dates: dict[str, str] = {}
    terms: list[Term] = []
    marks: str = ""
    """Records whose marks differ are never duplicates."""
    lacks: str = ""
    """The model that it needed and did not have."""
    failed: bool = False

    @property
    def prose(self) -> str:
        return "\n".join(prose_of(self.content, [self.content.title, *self.content.text.split("\n")]))


class Settings(Struct, frozen=True):
    usual_language: str = "en"
    may_install: bool = False
    """A cluster's workers fetch their own language data. Local ones say what they lack, and the job fetches it."""


def _is_code(block: Block) -> bool:
    """Whether a block is program code. Its tag is not enough: old sites keep transcriptions in `pre` too."""
    text = block.text
    if block.tag != "pre":
        return False
    return text.endswith((";", "}")) or WORDS_PER_CODE_MARK * len(_CODE_MARKS.findall(text)) > text.count(" ")


def passages_of(title: str, blocks: Iterable[Block]) -> list[str]:
    """The text that is language: not program code, nor labels such as "Artist"."""
    texts = [block.text for block in blocks if block.tag != "label" and not _is_code(block)]
    return texts if not title or title in texts else [title, *texts]


def prose_of(content: Content, passages: Iterable[str]) -> list[str]:
    """The passages in which names are looked for. A field's value, or a citation, is a formula and no sentence."""
    formulas = {
        one.value
        for one in content.fields
        if one.term not in _PROSE_TERMS and (one.term or one.value.count(" ") < PROSE_WORDS)
    }
    rows = {f"{row.name}: {row.value}": row.value for row in content.rows}
    texts = (rows.get(text, text) for text in passages)
    return [
        text
        for text in texts
        if not formulas.issuperset(text.split("; ")) and text not in formulas and not _CITATION.search(text)
    ]


def usual_language(samples: Sequence[tuple[str, str]]) -> str:
    """A site's commonest language, from the text and declared language of some of its pages."""
    found = Counter(languages.detect(text, declared) for text, declared in samples)
    return languages.primary(found.most_common(1)[0][0]) if found else "en"


def _new_spans(sources: Sequence[RecordText], tags: Sequence[str], known: Spans, settings: Settings) -> Spans:
    wanted: dict[str, dict[str, None]] = defaultdict(dict)
    for source, tag in zip(sources, tags, strict=True):
        recogniser = data.model_for(tag)
        cached = known.get(recogniser, {})
        wanted[recogniser].update(dict.fromkeys(text for text in source.prose if text not in cached))
    return {
        recogniser: find_spans(texts, recogniser)
        for recogniser, texts in wanted.items()
        if texts and (settings.may_install or data.find(recogniser))
    }


def _language(source: RecordText, settings: Settings) -> str:
    return languages.detect("\n".join(source.passages), source.language, settings.usual_language)


def rehearse(sources: Sequence[RecordText], known: Spans, settings: Settings, has_time: bool) -> Spans:
    """`read` ahead of time. Only the model's part will hold, but given time the worker also learns the words."""
    if has_time:
        return read(sources, known, settings)[1]
    return _new_spans(sources, [_language(source, settings) for source in sources], known, settings)


def read(sources: Sequence[RecordText], known: Spans, settings: Settings) -> tuple[list[Reading], Spans]:
    """Each record's reading, and for the cache the spans that were not `known`."""
    tags = [_language(source, settings) for source in sources]
    new = _new_spans(sources, tags, known, settings)
    spans = {recogniser: known.get(recogniser, {}) | new.get(recogniser, {}) for recogniser in known | new}
    readings = [
        _read(source, tag, spans.get(data.model_for(tag), {})) for source, tag in zip(sources, tags, strict=True)
    ]
    return readings, new


def _read(source: RecordText, tag: str, spans: dict[str, list[Span]]) -> Reading:
    content, language = source.content, languages.primary(tag)
    metadata = source.metadata + content.rows
    passages = [(text, spans.get(text, [])) for text in source.prose]
    dates = dict(pair for value in stated_dates(metadata, content.fields) for pair in find_dates(value, tag, None))
    for text, found in passages:
        marked = [(start, end) for start, end, kind in found if kind == NameType.DATE]
        dates.update(find_dates(text, tag, marked if language == "en" else None))
    mentions = find_mentions(passages, language, stated_names(metadata, language, content.fields))
    return Reading(
        content,
        tag,
        mentions=mentions,
        dates=dates,
        terms=count_terms(content.title, "\n".join(source.passages), language, words_of_names(mentions, language)),
        marks=distinguishing_marks(content.title, content.text, content.rows),
        lacks="" if all(text in spans for text, _ in passages) else data.model_for(tag),
    )
