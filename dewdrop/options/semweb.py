"""Options of the semantic web crawl."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from dewdrop.options.base import Options, Words
from dewdrop.options.spider import SpiderOptions
from dewdrop.urls import typed_address

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "schema": "http://schema.org/",
    "void": "http://rdfs.org/ns/void#",
    "scutter": "http://purl.org/net/scutter/",
}
"""The prefixes that `--follow` and SPARQL queries can use without declaring them."""

REMEMBERED = ("config", "id", "follow", "allow", "block", "mirror", "depth")


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _value(name: str) -> dict[str, Any]:
    return {"metavar": name}


class SlugOptions(Options):
    config: str = Field("", description="A file of Slug profiles. Remembered.", json_schema_extra=_value("FILE"))
    id: str = Field(
        "",
        description="The profile to use, if not `default` or the only one. Remembered.",
        json_schema_extra=_value("NAME"),
    )
    plan: str = Field(
        "",
        description="An RDF file, or its web address, whose rdfs:seeAlso links are where to start.",
        json_schema_extra=_value("FILE"),
    )
    follow: Words = Field(
        [],
        description="Follow this predicate too, such as owl:sameAs or a full address. Repeatable. Remembered.",
        json_schema_extra=_value("PREDICATE"),
    )
    allow: list[str] = Field(
        [],
        description="Follow only addresses that match one of these. Repeatable. Remembered.",
        json_schema_extra=_value("REGEX"),
    )
    block: list[str] = Field(
        [],
        description="Never fetch an address that matches. Repeatable. Remembered.",
        json_schema_extra=_value("REGEX"),
    )
    mirror: str = Field(
        "",
        description="Also copy each source to this folder, with a location map. Remembered.",
        json_schema_extra=_value("DIR"),
    )
    retry_skipped: bool = Field(False, description="Ask again for addresses that once answered 403, 404 or 410.")

    @field_validator("config", "mirror")
    @classmethod
    def _absolute(cls, value: str) -> str:
        return value and str(Path(value).expanduser().absolute())

    @field_validator("follow")
    @classmethod
    def _predicates(cls, values: list[str]) -> list[str]:
        predicates = []
        for value in values:
            prefix, _, name = (written := value.strip("<>")).partition(":")
            if prefix.lower() in PREFIXES and name:
                predicates.append(PREFIXES[prefix.lower()] + name)
            elif name.startswith("//") or prefix == "urn":
                predicates.append(written)
            else:
                raise ValueError(f"give a predicate's full address, or use one of the prefixes {', '.join(PREFIXES)}")
        return predicates

    @field_validator("allow", "block", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        # A pattern may hold a comma, so a single one is never split.
        return [value] if isinstance(value, str) else value

    @field_validator("allow", "block")
    @classmethod
    def _patterns(cls, values: list[str]) -> list[str]:
        for value in values:
            try:
                re.compile(value)
            except (re.error, OverflowError) as error:
                raise ValueError(f"it is not a regular expression ({error})") from None
        return list(filter(None, values))


class SemwebOptions(SlugOptions, SpiderOptions):
    url: str = Field("", description="The address of an RDF file, or of a page that holds or links to RDF.")

    @field_validator("url")
    @classmethod
    def _valid(cls, value: str) -> str:
        return value and typed_address(value)

    def folder(self) -> Path:
        return Path(self.workspace or "dewdrop-slug")

    def creates_workspace(self) -> bool:
        return bool(self.url or self.plan or self.config)

    def redefined(self) -> dict[str, type[Options]]:
        return {"plan": SlugOptions}
