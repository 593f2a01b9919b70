"""Options that shape the analysis."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dewdrop.options.base import Options


def _percentage(value: Any) -> Any:
    return value.strip().removesuffix("%") if isinstance(value, str) else value


Similarity = Annotated[float, BeforeValidator(_percentage), Field(ge=50, lt=100)]
Recogniser = Literal["fast", "accurate"]


class DuplicateOptions(Options):
    similarity: Similarity = Field(
        90,
        description="Pages that are more alike than this percentage are duplicates.",
        json_schema_extra={"metavar": "PERCENT"},
    )


class AnalysisOptions(DuplicateOptions):
    remove_duplicates: bool = Field(False, description="Leave out pages that are nearly the same as another.")
    friendly_urls: bool = Field(True, description="Give each record an address made of its names and keywords.")
    friendly_titles: bool = Field(True, description="Add each record's main names and keywords to its title.")
    synonyms: bool = Field(True, description="Add synonyms of each record's keywords.")
    entities: Recogniser = Field(
        "fast", description='How English names are found. "accurate" is far slower, and needs the extra of that name.'
    )
    dask: str = Field(
        "",
        description="Analyse on the Dask cluster whose scheduler has this address.",
        json_schema_extra={"metavar": "ADDRESS"},
    )

    @property
    def accurate(self) -> bool:
        return self.entities == "accurate"

    def shaping_records(self) -> dict[str, Any]:
        """As JSON, without what only says where the work runs."""
        return self.model_dump(mode="json", exclude={"dask"})
