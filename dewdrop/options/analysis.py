"""Options that shape the analysis."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from dewdrop.options.base import OfCollection, Options


def _percentage(value: Any) -> Any:
    return value.strip().removesuffix("%") if isinstance(value, str) else value


Similarity = Annotated[float, BeforeValidator(_percentage), Field(ge=50, lt=100)]
Recogniser = Literal["fast", "accurate"]


class DuplicateOptions(Options):
    similarity: OfCollection[Similarity] = Field(
        90,
        description="Pages that are more alike than this percentage are duplicates.",
        json_schema_extra={"metavar": "PERCENT"},
    )


class PlanOptions(Options):
    plan: str = Field(
        "",
        description="A plan, as `dewdrop plan` prints it. What it says rules, and the rest is learned. Remembered.",
        json_schema_extra={"metavar": "FILE"},
    )


class AnalysisOptions(DuplicateOptions, PlanOptions):
    item_pattern: str = Field(
        "",
        description="Which addresses are items, if Dewdrop judges wrongly. Remembered; give '' to forget it.",
        json_schema_extra={"metavar": "REGEX"},
    )
    labels: str = Field(
        "",
        description="A CSV file of label,term that adds to or overrules the built-in labels. Remembered.",
        json_schema_extra={"metavar": "FILE"},
    )
    remove_duplicates: OfCollection[bool] = Field(
        False, description="Leave out pages that are nearly the same as another."
    )
    friendly_urls: OfCollection[bool] = Field(True, description="Give each record an address made of its title.")
    friendly_titles: OfCollection[bool] = Field(
        True, description="Tell records with one title apart by creator, date or place."
    )
    synonyms: OfCollection[bool] = Field(True, description="Add synonyms of each record's keywords.")
    read_pictures: OfCollection[bool] = Field(
        False, description="Read the text in items' saved pictures with OCR, for searching."
    )
    entities: OfCollection[Recogniser] = Field(
        "fast", description='How English names are found. "accurate" has a model judge every one, and is slower.'
    )
    analysers: int = Field(
        2, ge=1, le=256, description="The most processes that analyse at once. Each takes a core and about 350 MB."
    )
    dask: str = Field(
        "",
        description="Analyse on the Dask cluster whose scheduler has this address.",
        json_schema_extra={"metavar": "ADDRESS"},
    )

    @field_validator("item_pattern")
    @classmethod
    def _pattern(cls, value: str) -> str:
        try:
            re.compile(value)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"it is not a regular expression ({error})") from None
        return value

    @property
    def accurate(self) -> bool:
        return self.entities == "accurate"

    def shaping_records(self) -> dict[str, Any]:
        """As JSON, without where the work runs, and the item rules, which are stored apart."""
        return self.model_dump(
            mode="json", exclude={"dask", "plan", "item_pattern", "labels", "read_pictures", "analysers"}
        )
