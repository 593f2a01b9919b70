"""Options that shape the published files."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, field_validator

from dewdrop.escaping import language_tag
from dewdrop.options.base import CommaSeparated, Lasts, OfCollection, Options
from dewdrop.options.formats import FORMATS
from dewdrop.urls import Scope, typed_address

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*FORMATS]


class ExportOptions(Options):
    format: OfCollection[Annotated[list[Format], CommaSeparated]] = Field(
        ["rdfa"], description="A format to write. Repeatable."
    )
    base_url: OfCollection[str] = Field(
        "",
        description="Where the records will be published, if not on the crawled site.",
        json_schema_extra={"metavar": "URL"},
    )
    publisher: OfCollection[str] = Field("", description="Who publishes the records.")
    rights: OfCollection[str] = Field(
        "", description="A rights statement, or a licence's address, for records that state none."
    )
    admin_email: OfCollection[str] = Field(
        "",
        description="Whom OAI-PMH harvesters may write to.",
        json_schema_extra={"metavar": "ADDRESS"},
    )
    default_type: OfCollection[Literal["auto", "text", "image", "sound", "video", "3d"]] = Field(
        "auto", description="For aggregators, the type of an item that states none. auto: by its files."
    )
    edition_language: OfCollection[str] = Field(
        "",
        description="The language of the static website's own words, such as de. auto: the collection's.",
        json_schema_extra={"metavar": "CODE"},
    )
    translation: str = Field(
        "",
        description="A gettext .po file that gives the static website's own words in a language. Remembered.",
        json_schema_extra={"metavar": "FILE"},
    )
    smush: OfCollection[bool] = Field(
        False, description="In nquads, merge what owl:sameAs or an inverse functional property equates."
    )
    map: str = Field(
        "",
        description="Also write dc.bot records, by this map file or the built-in roads or index+.",
        json_schema_extra={"metavar": "FILE"},
    )

    @field_validator("base_url")
    @classmethod
    def _directory(cls, value: str) -> str:
        if not value:
            return ""
        url = typed_address(value)
        return Scope.of(url).base_url(url)

    @field_validator("edition_language")
    @classmethod
    def _language(cls, value: str) -> str:
        if value.lower() in ("", "auto"):
            return value.lower()
        if not language_tag(value):
            raise ValueError("it should be a language's code, such as de or pt-BR")
        return language_tag(value)

    @field_validator("admin_email")
    @classmethod
    def _email(cls, value: str) -> str:
        if value and not re.fullmatch(r"[^\s@]+@[^\s@.]+(\.[^\s@.]+)+", value):
            raise ValueError("it should be an email address, such as library@example.org")
        return value

    def amend(self, settings: Mapping[str, Any], *kinds: Lasts) -> dict[str, Any]:
        """A translation's own language takes the place of one that was chosen before."""
        replaced = "edition_language" if self.translation else ""
        return super().amend({name: value for name, value in settings.items() if name != replaced}, *kinds)
