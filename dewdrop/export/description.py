"""One record as a list of facts, which every format writes in its own notation."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote, urlsplit

from msgspec import msgpack
from msgspec.structs import replace

from dewdrop.escaping import language_tag, one_line, paragraphs, web_address
from dewdrop.metadata import fields as f
from dewdrop.metadata.facts import own_facts
from dewdrop.metadata.fields import Fact, Field, ValueType
from dewdrop.metadata.rights import RIGHTS_TERMS, licence_of, mapped_by_letters, standard_rights
from dewdrop.model import Record, StatedField, digest
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace

PUBLICATION = ("base_url", "publisher", "rights", "admin_email", "default_type")
"""The options that a workspace remembers."""
EXCERPT_LENGTH = 300  # About the most that a search engine shows of a description.


@dataclasses.dataclass(frozen=True)
class Publication:
    """What the owner says of the whole collection."""

    base_url: str
    publisher: str = ""
    rights: str = ""
    admin_email: str = ""
    default_type: str = ""
    mapped_rights: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """What the owner takes each of the site's rights statements for, by its letters."""

    @classmethod
    def of(cls, workspace: Workspace) -> "Publication":
        said = {name: one_line(workspace.state.get(WORKSPACE, name, "")) for name in PUBLICATION}
        return cls(**said, mapped_rights=mapped_by_letters(workspace.plans.rules().rights))

    def rights_for(self, record: Record) -> str:
        """The default goes only to a record that states none."""
        return "" if record.values(*RIGHTS_TERMS) else self.rights

    @property
    def name(self) -> str:
        return self.publisher or unquote(self.base_url.partition("//")[2]).rstrip("/")


def _excerpt(lines: list[str], said: set[str]) -> str:
    """The opening words, less the lines and labelled rows that only repeat what is `said` elsewhere."""
    words = ""
    for line in lines:
        if line not in said and line.partition(": ")[2] not in said:
            words += (" " if words[-1:] in ".,:;!?。" else " · ") + line[: EXCERPT_LENGTH + 1]
        if len(words := words.lstrip()) > EXCERPT_LENGTH:
            break
    if len(words) <= EXCERPT_LENGTH:
        return words
    cut = words[:EXCERPT_LENGTH]
    return (cut.rpartition(" ")[0] or cut) + "…"


class Description:
    def __init__(self, record: Record, publication: Publication) -> None:
        self.record, self.publication = record, publication
        self.is_row = record.source.has_no_page
        self.language = language_tag(record.language)
        self.paragraphs = paragraphs(record.shown_text)
        self.text = "\n".join(self.paragraphs)
        file_name = "" if self.is_row else one_line(unquote(urlsplit(record.url).path.rpartition("/")[2]))
        self.title = one_line(record.title) or file_name or f"Record {record.number}"
        self.friendly_title = one_line(record.friendly_title) or self.title
        self.schema_type = "WebPage" if "html" in record.media_type else "DigitalDocument"

    @cached_property
    def fingerprint(self) -> str:
        return digest(msgpack.encode(self.record))

    @cached_property
    def _own(self) -> list[Fact]:
        return own_facts(self.record)

    @property
    def default_rights(self) -> str:
        return self.publication.rights_for(self.record)

    @cached_property
    def rights(self) -> list[StatedField]:
        """The item's own statements, or the owner's default if it has none."""
        own = [one for one in self.record.fields if one.term in RIGHTS_TERMS]
        return [StatedField("Rights", "rights", self.default_rights)] if self.default_rights else own

    @cached_property
    def licence(self) -> str:
        """The address of the standard licence or statement, if its rights are just that."""
        return licence_of(self.rights, self.publication.mapped_rights)

    def _rights_facts(self) -> Iterator[Fact]:
        """An address is a licence only if it is all that is said, or is the one that everything says."""
        said = [one_line(one.value) for one in self.rights]
        links = [one for one in said if web_address(one) and (len(said) == 1 or self._is_licence(one))]
        yield from (Fact(f.LICENCE if one in links else f.RIGHTS, one) for one in said)
        if self.licence and not any(map(self._is_licence, links)):
            yield Fact(f.LICENCE, self.licence)

    def _is_licence(self, address: str) -> bool:
        return bool(self.licence) and standard_rights(address) == self.licence

    @property
    def within(self) -> str:
        return " > ".join(one_line(container.title) for container in self.record.within)

    @property
    def order(self) -> str:
        """Its position at each level, such as "2 > 14". Empty unless all are known."""
        positions = [container.position for container in self.record.within]
        return " > ".join(map(str, positions)) if all(positions) else ""

    @property
    def has_own_summary(self) -> bool:
        return any(fact.field == f.DESCRIPTION for fact in self._own)

    @cached_property
    def labelled(self) -> dict[str, list[StatedField]]:
        """The stated fields as a reader is shown them. A tag's name is for machines, so its term stands for it."""
        tags = {meta.name for meta in self.record.metadata if meta.source != "row"} | {"citation"}
        groups: dict[str, list[StatedField]] = {}
        for stated in self.record.fields:
            known = f.BY_TERM.get(stated.term) if stated.label in tags else None
            if (stated.term, stated.value) != ("title", self.record.title):
                label = known.label if known else stated.term.title() if stated.label in tags else stated.label
                groups.setdefault(one_line(label), []).append(stated)
        return groups

    @cached_property
    def catalogued(self) -> list[StatedField]:
        """Only what is stated, for a system that takes the item in: its title and fields, and the owner's defaults."""
        record, publication = self.record, self.publication
        own = [one for one in record.fields if (one.term, one.value) != ("title", record.title)]
        given = {"publisher": publication.publisher, "type": record.content_type}
        defaults = {term: value for term, value in given.items() if value and not record.values(term)}
        # Words such as "not under this licence" may link to it.
        rights = [replace(one, value=one_line(one.value), uri="") for one in self.rights]
        rights += [
            StatedField("Licence", "license", fact.value)
            for fact in self.of(f.LICENCE)
            if not any(web_address(one.value) == fact.value for one in rights)
        ]
        return [
            StatedField("Title", "title", self.title),
            *(
                replace(one, label=one_line(one.label), term=term, value=one_line(one.value))
                for one in own
                if (term := "alternative" if one.term == "title" else one.term) not in RIGHTS_TERMS
            ),
            *rights,
            *(StatedField(term.title(), term, value) for term, value in defaults.items()),
            *([StatedField("Part of", "isPartOf", self.within)] if self.within else []),
            *([StatedField("Order", "", self.order)] if self.order else []),
            StatedField("Source", "source", web_address(record.found_at)),
        ]

    @cached_property
    def prose(self) -> list[str]:
        """The paragraphs that are neither the title nor a field."""
        record = self.record
        rows = (one_line(f"{meta.name}: {meta.value}") for meta in record.metadata if meta.source == "row")
        said = {self.title, *rows, *(stated.value for stated in record.fields)}
        return [line for line in self.paragraphs if line not in said]

    def _quotable(self) -> list[str]:
        """The paragraphs, less each sentence that has what a curator took back."""
        if not (retracted := [words.casefold() for words in self.record.retracted]):
            return self.paragraphs
        sentences = (sentence for line in self.paragraphs for sentence in re.split(r"(?<=[^\W_A-Z]{3}[.!?]) ", line))
        return [one for one in sentences if not any(words in one.casefold() for words in retracted)]

    def _candidates(self) -> Iterator[Fact]:
        record = self.record
        own = (fact for fact in self._own if fact.field != f.RIGHTS)
        yield from (fact for fact in own if fact.field != f.OTHER_TITLE or fact.value != self.title)
        yield from self._rights_facts()
        said = {self.title, *(fact.value for fact in self._own)}
        values: dict[Field, Iterable[str]] = {
            f.NAME: [self.friendly_title],
            f.OTHER_TITLE: [self.title] if self.title != self.friendly_title else [],
            f.EXCERPT: [] if self.has_own_summary else [_excerpt(self._quotable(), said)],
            f.GENRE: [record.content_type],
            f.PART_OF: [container.title for container in record.within],
            f.PUBLISHER: [self.publication.publisher],
            f.INSTITUTION: [record.institution],
            f.LANGUAGE: [self.language],
            f.MEDIA_TYPE: [record.media_type],
            f.IMAGE: record.images,
            f.FULL_TEXT: record.full_texts,
            f.FOUND_AT: [record.found_at] if self.is_row else [],
            f.PERSON: record.entities.people,
            f.PLACE: record.entities.places,
            f.ORGANISATION: record.entities.organisations,
            f.DATE: record.entities.dates,
            f.KEYWORD: record.keywords,
            f.SEARCH_WORD: [word for word in record.synonyms if word not in record.keywords],
        }
        yield from (Fact(field, one_line(value)) for field, listed in values.items() for value in listed)

    @cached_property
    def by_field(self) -> dict[Field, list[Fact]]:
        """All but the text and the addresses, with no fact twice."""
        found: dict[Field, dict[str, Fact]] = {}
        for field, written, lang in self._candidates():
            if value := web_address(written) if field.kind is ValueType.LINK else written:
                fact = Fact(field, value, (lang or self.language) if field.kind is ValueType.TEXT else "")
                found.setdefault(field, {}).setdefault(value, fact)
        return {field: list(facts.values()) for field, facts in found.items()}

    def same_as(self, fact: Fact) -> str:
        """The address at an authority of what a fact names, if it has one."""
        return web_address(uri) if fact.field.thing and (uri := self.record.same_as.get(fact.value)) else ""

    def of(self, *fields: Field) -> list[Fact]:
        return [fact for field in fields for fact in self.by_field.get(field, ())]

    @property
    def is_indexable(self) -> bool:
        return not any("noindex" in rules or "none" in rules.split(", ") for rules in self.record.robots.values())

    def address(self, page_url: str) -> str:
        """Its canonical address, given that of its discovery page."""
        return page_url if self.is_row else web_address(self.record.url)

    def addresses(self, page_url: str) -> list[Fact]:
        address = self.address(page_url)
        friendly = self.record.friendly_url
        return [Fact(f.URL, address), *([Fact(f.SAME_AS, friendly)] if friendly else [])]

    def facts(self, page_url: str) -> list[Fact]:
        text = [Fact(f.TEXT, self.text, self.language)] if self.text else []
        return [*self.addresses(page_url), *self.of(*self.by_field), *text]

    def dublin_core(self, address: str) -> list[tuple[str, str, str]]:
        """The record in simple Dublin Core: each element with its value and language."""
        found = {("title", self.title): self.language, ("identifier", address): ""}
        for field, facts in self.by_field.items():
            if field.element:
                for fact in facts:
                    found.setdefault((field.element, fact.value), fact.lang)
        return [(element, value, lang) for (element, value), lang in found.items()]
