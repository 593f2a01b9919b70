"""Records as users read them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from sqlalchemy import ColumnElement, exists, func, select, text, true

from dewdrop.extract.head import indexing_rules
from dewdrop.metadata.columns import corrected
from dewdrop.metadata.edtf import edtf
from dewdrop.metadata.stated import DATE_TERMS, fields_of_metadata
from dewdrop.model import (
    Analysis,
    Correction,
    FileRole,
    FoundBy,
    Hold,
    Problem,
    Reason,
    Record,
    RecordFile,
    RecordKind,
)
from dewdrop.store.database import Database, Row
from dewdrop.store.files import FileStore, SavedFile, descriptor_type
from dewdrop.store.name_index import Ruling, apply_rulings, has_rulings, keys_in, rulings_on
from dewdrop.store.plans import page_findings
from dewdrop.store.retraction import drop_names, drop_suggestions, rename, retitle, revalue
from dewdrop.store.schema import IS_UNPUBLISHED, contents, friendly_names, records
from dewdrop.store.state import WORKSPACE, StateStore
from dewdrop.store.withheld_words import WithheldWords
from dewdrop.urls import key_of

DISTINCT = records.c.identical_to.is_(None) & records.c.similar_to.is_(None)
PUBLISHED = DISTINCT & ~records.c.gone & ~records.c.withheld & (records.c.left_out == "")
UNPUBLISHED_NUMBERS = select(records.c.number).where(text(IS_UNPUBLISHED)).correlate(None)
"""These come from an index of their own, so it is quicker to count all records and take them away."""
IS_LIST = (records.c.left_out == Reason.LISTING.value) | exists().where(
    page_findings.c.number == records.c.identical_to, page_findings.c.is_list
)
"""A list at a second address is never analysed, so the plan's word on the first holds for it."""
IS_DUPLICATE = ~DISTINCT & ~records.c.gone & ~IS_LIST
MAX_NUMBER = 2**31 - 1

_BATCH = 50
LAST_WITHHOLDING = ("curation", "withheld")
WHOLE_RECORDS = select(records, contents.c.document, contents.c.analysis, contents.c.correction).join(
    contents, contents.c.number == records.c.number
)


def _as_served(file: RecordFile) -> RecordFile | None:
    """Until its tiles are joined, a tiled picture is only its descriptor, which is no picture and no thumbnail."""
    if not (media_type := descriptor_type(file.url, file.media_type)):
        return file
    return None if file.role == FileRole.THUMBNAIL else replace(file, media_type=media_type)


def _located(file: RecordFile, saved: SavedFile | None) -> RecordFile:
    if not saved:
        return file
    stored = {name: getattr(saved, name) for name in ("media_type", "path", "sha256", "size", "flaw")}
    return replace(file, is_assembled=bool(saved.made_from), **stored)


def _record(
    row: Row, base_url: str, row_page: str, site_keywords: list[str], item_title: str, rulings: Mapping[str, Ruling]
) -> Record:
    """A file is titled after its item, so it takes that one's corrected title."""
    document, correction = row.document, row.correction or Correction()
    analysis: Analysis = row.analysis or Analysis(document.title, document.text, document.language)
    title = correction.title or item_title or analysis.title
    metadata = document.metadata + analysis.metadata
    stated = analysis.fields if row.analysis else fields_of_metadata(metadata)
    fields = corrected(stated, correction)
    tags = {meta.name for meta in document.metadata if meta.source != "row"}
    dated = (one for one in fields if one.term in (*DATE_TERMS, "modified", "temporal"))
    forms = {one.value: edtf(one.value, analysis.language, one.label in tags) for one in dated}
    files = list(filter(None, map(_as_served, analysis.files)))
    pictures = [file.url for file in files if file.role == FileRole.ORIGINAL and file.media_type[:6] == "image/"]
    pictures += [url for url in document.images if not descriptor_type(url, "image/*")]
    texts = [file.url for file in analysis.files if file.role == FileRole.TEXT and file.url != row.url]
    record = Record(
        number=row.number,
        url=base_url + row_page.format(row.number) if FoundBy(row.source).has_no_page else analysis.address or row.url,
        title=title,
        text=analysis.text,
        language=analysis.language,
        media_type=row.media_type,
        metadata=metadata,
        entities=analysis.entities,
        iso_dates=analysis.iso_dates,
        keywords=analysis.keywords,
        site_keywords=site_keywords if row.analysis else [],
        synonyms=analysis.synonyms,
        friendly_title=analysis.friendly_title,
        friendly_url=base_url + quote(analysis.friendly_path) if analysis.friendly_path else "",
        source=FoundBy(row.source),
        found_at=row.url,
        institution=row.institution,
        content_type=row.content_type,
        images=list(dict.fromkeys(pictures)),
        full_texts=list(dict.fromkeys(document.full_texts + texts)),
        created=row.created,
        changed=row.changed,
        problem=document.problem,
        duplicate_of=row.identical_to or row.similar_to,
        withheld=row.withheld,
        gone=row.gone,
        left_out=analysis.left_out or (Problem(Reason(row.left_out)) if row.left_out else None),
        kind=RecordKind(row.kind),
        fields=fields,
        edtf={wording: form for wording, form in forms.items() if form},
        files=files,
        part_of=analysis.part_of,
        within=analysis.within,
        players=analysis.players,
        robots=indexing_rules(document),
        ocr_confidence=document.ocr_confidence,
        held_for=row.held_for,
        hold=Hold(row.hold) if row.hold else None,
    )
    apply_rulings(record, analysis, rulings)
    if correction.values:
        revalue(record, stated)
    if title != analysis.title or correction.dropped_names:
        drop_suggestions(record, correction.dropped_names, title != analysis.title)
        retitle(record, analysis.title, document.title)
        drop_names(record, correction.dropped_names)
        if not correction.keeps_address:
            rename(record, base_url, title != analysis.title)
    return record


class Catalogue:
    def __init__(self, db: Database, state: StateStore, files: FileStore) -> None:
        self._db, self._state, self._files = db, state, files
        self._withheld_words: tuple[object, WithheldWords] | None = None

    def withholding(self) -> tuple[Any, ...]:
        """It differs whenever the withheld records, or their titles, do. Its first part is how many there are."""
        query = select(func.count(), func.sum(records.c.number), func.max(records.c.changed))
        return *self._db.figures(query.where(records.c.withheld.is_(True)))[0], self._state.get(*LAST_WITHHOLDING)

    def withheld_words(self) -> WithheldWords | None:
        if not (stamp := self.withholding())[0]:
            return None
        if not (known := self._withheld_words) or known[0] != stamp:
            known = self._withheld_words = stamp, WithheldWords(self._db)
        return known[1]

    def where(self, condition: ColumnElement[bool]) -> Iterator[Record]:
        """For other store modules: the records that meet a condition on the `records` table, by number."""
        base_url = self._state.get(WORKSPACE, "base_url", "")
        row_page = self._state.get(WORKSPACE, "row_page", "rdfa/{}.html")
        site_keywords = self._state.get(WORKSPACE, "site_keywords", [])
        rows, has_files = (
            self._db.stream(WHOLE_RECORDS.where(condition), records.c.number, _BATCH),
            not self._files.is_empty(),
        )
        is_ruled, withheld = has_rulings(self._db), self.withheld_words()
        while some := list(islice(rows, _BATCH)):
            titles = self._corrected_titles({row.part_of for row in some if row.part_of})
            rulings = rulings_on(self._db, {key for row in some for key in keys_in(row.analysis)}) if is_ruled else {}
            batch = [
                _record(row, base_url, row_page, site_keywords, titles.get(row.part_of, ""), rulings) for row in some
            ]
            for row, record in zip(some, batch, strict=True):
                if withheld and record.published:
                    withheld.redact(record, row.document.links)
            if has_files:
                self._locate_files(batch)
            yield from batch

    def _corrected_titles(self, numbers: set[int]) -> dict[int, str]:
        query = select(contents.c.number, contents.c.correction).where(contents.c.number.in_(numbers))
        rows = self._db.rows(query) if numbers else ()
        return {row.number: row.correction.title for row in rows if row.correction}

    def _locate_files(self, batch: list[Record]) -> None:
        saved = self._files.among({key_of(file.url) for record in batch for file in record.files})

        for record in batch:
            found = list(self._files.expand(record.files, known=saved))
            record.files = [_located(*pair) for pair in found]
            joined = [file for file in record.files if file.is_assembled and file.media_type.startswith("image/")]
            if joined and not record.thumbnail:
                record.files.append(replace(joined[0], role=FileRole.THUMBNAIL))
            record.picture_text = "\n".join(dict.fromkeys(one.text for _, one in found if one and one.text))

    def published(self) -> Iterator[Record]:
        return self.where(PUBLISHED)

    def all(self) -> Iterator[Record]:
        """Every record, including duplicates and those withheld or gone."""
        return self.where(true())

    def some(self, numbers: Collection[int]) -> list[Record]:
        """The records with these numbers, in the order given, published or not."""
        possible = [number for number in numbers if 0 < number <= MAX_NUMBER]
        found = {record.number: record for record in self.where(records.c.number.in_(possible))}
        return [found[number] for number in numbers if number in found]

    def retired(self) -> Iterator[Record]:
        """The lists, copies and data files that were once published, and so have a friendly address."""
        named = records.c.number.in_(select(friendly_names.c.number))
        found = self.where(~records.c.gone & ~records.c.withheld & (records.c.left_out != "") & named)
        return (record for record in found if record.friendly_url)

    def withheld(self) -> Iterator[Record]:
        return self.where(records.c.withheld.is_(True))

    def parts_of(self, number: int) -> list[Record]:
        return list(self.where(PUBLISHED & (records.c.part_of == number)))

    def count(self) -> int:
        """How many are published."""
        every, left = (select(func.count()).select_from(rows) for rows in (records, UNPUBLISHED_NUMBERS.subquery()))
        return int(self._db.figures(select(every.scalar_subquery() - left.scalar_subquery()))[0][0])
