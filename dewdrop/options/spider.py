"""All that a spider can be told, from the groups that make it up."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator
from slugify import slugify

from dewdrop.errors import UsageError
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.base import Lasts, Options
from dewdrop.options.copies import CopyOptions, named_copy
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import FormOptions
from dewdrop.urls import Scope, typed_address


class PlaceOptions(Options):
    workspace: str = Field("", description="The folder for this collection.", json_schema_extra={"metavar": "DIR"})
    database: str = Field(
        "",
        description="Keep the collection in PostgreSQL: postgresql://USER@HOST/NAME. Remembered.",
        json_schema_extra={"metavar": "URL"},
        repr=False,
    )


class SpiderOptions(ExportOptions, AnalysisOptions, CrawlOptions, PlaceOptions):
    def folder(self) -> Path:
        """The workspace."""
        if not self.workspace:
            raise UsageError("Name a folder for the collection, with -w DIR (or -a workspace=DIR).")
        return Path(self.workspace)

    def creates_workspace(self) -> bool:
        """Whether these options say enough to begin a collection."""
        return True


class SiteOptions(CopyOptions, FileOptions, FormOptions, SpiderOptions):
    url: str = Field(
        "",
        description="The site's address, or the path of a copy of it. It can be left out for a workspace that has one.",
    )
    rescue: bool = Field(False, description="Save all the site's files, unless it is set to save only some.")

    @field_validator("url")
    @classmethod
    def _valid(cls, value: str) -> str:
        if value and not named_copy(value):
            typed_address(value)
        return value

    def amend(self, settings: Mapping[str, Any], *kinds: Lasts) -> dict[str, Any]:
        if self.rescue and settings.get("files", "none") == "none":
            settings = {**settings, "files": "all"}
        return super().amend(settings, *kinds)

    @property
    def copy_path(self) -> Path | None:
        return named_copy(self.url, self.workspace)

    def folder(self) -> Path:
        if self.workspace:
            return Path(self.workspace)
        if not self.url:
            raise UsageError("Give the address of a site to crawl.")
        copy = self.copy_path
        name = re.sub(r"(?i)\.(?:warc|wacz).*", "", copy.name) if copy else str(Scope.of(typed_address(self.url)))
        return Path("dewdrop-" + (slugify(name, max_length=100) or "copy"))

    def creates_workspace(self) -> bool:
        return bool(self.url)
