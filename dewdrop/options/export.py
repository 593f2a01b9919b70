"""Options that shape the published files."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from dewdrop.options.base import CommaSeparated, Options
from dewdrop.urls import Scope, typed_address

Format = Literal["rdfa", "rdf", "jsonld", "raw"]


class ExportOptions(Options):
    format: Annotated[list[Format], CommaSeparated] = Field(["rdfa"], description="A format to write. Repeatable.")
    base_url: str = Field(
        "",
        description="Where the records will be published, if not on the crawled site. Remembered.",
        json_schema_extra={"metavar": "URL"},
    )
    publisher: str = Field("", description="Who publishes the records. Remembered.")
    rights: str = Field("", description="A rights statement, or a licence's address. Remembered.")

    @field_validator("base_url")
    @classmethod
    def _directory(cls, value: str) -> str:
        return Scope.of(url := typed_address(value)).base_url(url) if value else ""
