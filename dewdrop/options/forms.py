"""Options for the crawl behind search forms."""

from typing import Literal

from pydantic import Field

from dewdrop.options.base import Options


class FormOptions(Options):
    forms: Literal["adaptive", "all", "top100", "off"] = Field("adaptive", description="How to query search forms.")
    dictionary: str = Field(
        "default",
        description="Words to search for: the site's own, English, French, or a file with one word a line.",
        json_schema_extra={"metavar": "default|en|fr|FILE"},
    )
