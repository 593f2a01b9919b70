"""What each of a map's keywords stands for in one record."""

import re
from collections.abc import Iterator
from email.utils import format_datetime
from functools import cached_property
from pathlib import Path

from msgspec import structs

from dewdrop.escaping import one_line
from dewdrop.export.description import Publication
from dewdrop.metadata.dublin_core import DublinCoreTerm, Statement
from dewdrop.metadata.facts import own_facts
from dewdrop.metadata.stated import fields_of_metadata
from dewdrop.model import Record, digest
from dewdrop.urls import site_of

TAGS = ("description", "keywords")
FILE_NAMES = ("filename", "fullfilename")
DERIVED = ("url", "uri", "title", "content-type", "id", "roadstimestamp", "indextimestamp", "doc")


class Keywords:
    def __init__(self, record: Record, publication: Publication, folder: Path) -> None:
        self._record, self._publication = record, publication
        self._tags = [meta for meta in record.metadata if meta.source == "meta"]
        self._statements = list(filter(None, map(Statement.of, self._tags)))
        # Named after the address, a page keeps its handle, and harvests of several sites can share a folder.
        self.filename = digest(record.url)[:16]
        self._derived = {
            "url": record.url,
            "uri": record.url,
            "title": record.title,
            "content-type": record.media_type,
            "id": site_of(record.url),
            "roadstimestamp": format_datetime(record.created),
            "indextimestamp": f"{record.created:%Y%m%d%H%M%S}",
            "doc": record.text,
            "filename": self.filename,
            "fullfilename": str(folder / self.filename),
        }

    def values(self, keyword: str, plainest_first: bool = False) -> list[str]:
        """In the page's order, unless `DC.Title` is to come ahead of an earlier `DC.Title.Alternative`."""
        if term := DublinCoreTerm.of(keyword):
            statements = [statement for statement in self._statements if statement.answers(term)]
            if plainest_first:
                statements.sort(key=lambda statement: len(statement.term.qualifiers))
            found = [statement.value for statement in statements]
        elif keyword in TAGS:
            found = [meta.value for meta in self._tags if meta.name.strip().lower() == keyword]
        else:
            found = [self._derived[keyword]]
        return list(filter(None, map(one_line, found)))

    @cached_property
    def equivalents(self) -> list[tuple[str, str]]:
        """Dublin Core values that come from no DC tag, such as a PDF's author or a catalogue's "Artist" row."""
        others = [meta for meta in self._record.metadata if meta.source != "meta" or meta.name.startswith("citation_")]
        facts = own_facts(structs.replace(self._record, metadata=others, fields=fields_of_metadata(others)))
        return [(f"dc.{fact.field.element}", fact.value) for fact in facts if fact.field.element]

    def stated(self, keyword: str) -> list[str]:
        """What the collection's owner gave for every record."""
        given = {"publisher": self._publication.publisher, "rights": self._publication.rights_for(self._record)}
        return [
            value
            for element, value in given.items()
            if value and DublinCoreTerm.of(keyword) == DublinCoreTerm(element, frozenset())
        ]

    def raw_lines(self) -> Iterator[str]:
        """The address comes first, so that a reader can tell where each record starts."""
        for keyword in DERIVED:
            yield from (f"0-{keyword}+{value}\n" for value in self.values(keyword))
        yield from (f"0-{name}+{value}\n" for name, value in self.equivalents)
        for order, meta in enumerate(self._tags, 1):
            name = re.sub(r"[ +]", "_", one_line(meta.name).lower())
            yield f"{order}-{name}+{one_line(meta.value)}\n"
