"""Options for saving a site's files."""

from typing import Literal

from pydantic import Field

from dewdrop.options.base import Consent, OfSite, Options


class FileOptions(Options):
    files: OfSite[Literal["none", "items", "all"]] = Field(
        "none", description="Which pictures and documents to save: none, those of the items, or all that the site has."
    )
    outside_files: Consent[bool] = Field(
        False, description="Save the items' own files from other hosts too, and nothing else there."
    )
