"""Options for saving a site's files."""

from typing import Literal

from pydantic import Field

from dewdrop.options.base import Options

RESCUE = {"files": "all", "format": ["site", "wacz", "csv"]}
"""What `dewdrop rescue` does unless it is told otherwise."""


class FileOptions(Options):
    files: Literal["none", "items", "all"] = Field(
        "none", description="Which pictures and documents to save: none, those of the items, or all that the site has."
    )
    outside_files: bool = Field(
        False, description="Save the items' own files from other hosts too, and nothing else there. Remembered."
    )
