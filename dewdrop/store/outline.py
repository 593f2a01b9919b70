"""What an edition must know of the whole collection before it writes any page."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select

from dewdrop.model import Container, RecordFile
from dewdrop.store.catalogue import PUBLISHED
from dewdrop.store.database import Database
from dewdrop.store.schema import contents, records

_ANALYSES = select(records.c.number, contents.c.analysis).join(contents, contents.c.number == records.c.number)


class Outline(NamedTuple):
    language: str
    """That of most records."""
    within: dict[int, list[Container]]
    """By record, for those that something holds."""


def outline(db: Database) -> Outline:
    languages, within = Counter[str](), {}
    for number, analysis in db.stream(_ANALYSES.where(PUBLISHED, records.c.part_of.is_(None)), records.c.number):
        if analysis and analysis.language:
            languages[analysis.language.partition("-")[0]] += 1
        if analysis and analysis.within:
            within[number] = analysis.within
    return Outline(max(languages, key=languages.__getitem__, default="en"), within)


def files_of_gone_records(db: Database) -> Iterator[RecordFile]:
    rows = db.stream(_ANALYSES.where(records.c.gone), records.c.number)
    return (file for row in rows if row.analysis for file in row.analysis.files)
