"""A record's stated fields as facts, for the formats that speak schema.org and Dublin Core."""

import re
from collections.abc import Iterator

from dewdrop.escaping import language_tag, one_line
from dewdrop.metadata import fields as f
from dewdrop.metadata.fields import Fact, Field
from dewdrop.metadata.stated import DATE_TERMS
from dewdrop.model import Record, StatedField
from dewdrop.urls import resolve

_EXACT = re.compile(r"\d{4}(?:-[01]\d(?:-\d\d)?)?")
_FULL_TEXT_TAGS = ("citation_pdf_url", "citation_fulltext_html_url", "bepress_citation_pdf_url")


def _facts(stated: StatedField, record: Record, is_tag: bool) -> Iterator[tuple[Field, str]]:
    field, value = f.BY_TERM.get(stated.term), stated.value
    if stated.term == "date" and is_tag:
        field = f.ISSUED
    if field is None:
        return
    if stated.term in (*DATE_TERMS, "modified"):
        # A year alone would make a range or an estimate look exact.
        if _EXACT.fullmatch(edtf := record.edtf.get(value, "")):
            yield field, edtf
        elif field != f.MODIFIED and any(map(str.isdigit, value)):
            yield f.LOOSE_DATE, value
    elif field == f.CREATOR and (value in record.entities.organisations or "corporate" in stated.label.lower()):
        yield f.CORPORATE_CREATOR, value
    else:
        yield field, value


def own_facts(record: Record) -> list[Fact]:
    tags = [meta for meta in record.metadata if meta.source != "row"]
    names = {meta.name for meta in tags}
    languages = {one_line(meta.value): language_tag(meta.lang) for meta in tags if meta.lang}
    facts = [
        Fact(field, value, language_tag(stated.language) or languages.get(stated.value, ""))
        for stated in record.fields
        for field, value in _facts(stated, record, stated.label in names)
    ]
    return facts + [
        Fact(f.FULL_TEXT, resolve(record.found_at, meta.value) or "")
        for meta in tags
        if meta.name.lower() in _FULL_TEXT_TAGS
    ]
