"""Options for reading a site from a copy, and what tells a copy from an address."""

import re
from pathlib import Path

from pydantic import Field, field_validator

from dewdrop.errors import UsageError
from dewdrop.options.base import Options
from dewdrop.urls import typed_address

ARCHIVE_ENDINGS = (".warc", ".warc.gz", ".wacz")
_PATH = re.compile(r"/(?!/)|\.\.?(?:[/\\]|$)|~[/\\]|\\\\|[a-z]:[/\\](?!/)", re.I)


def _unquoted(typed: str) -> str:
    """Windows copies a path with quotes around it."""
    return typed.strip().strip("\"'“”")


def _is_there(path: Path) -> bool:
    try:
        return path.is_file() or path.is_dir()
    except OSError:
        return False


def written_path(typed: str) -> Path | None:
    """The path that was typed, if it can be nothing else. The disk is not asked."""
    text = _unquoted(typed)
    is_path = "://" not in text and (_PATH.match(text) or text.lower().endswith(ARCHIVE_ENDINGS))
    return Path(text).expanduser() if is_path else None


def named_copy(typed: str, workspace: str = "") -> Path | None:
    """None for an address. wget names its folder after the site, so a folder that exists is meant before the site."""
    if path := written_path(typed):
        if not _is_there(path):
            raise UsageError(f"There is no file or folder {path}.")
        return path.resolve()
    text = _unquoted(typed)
    is_there = "://" not in text and bool(text) and _is_there(Path(text))
    return Path(text).resolve() if is_there and not (workspace and Path(text) == Path(workspace)) else None


class CopyOptions(Options):
    site: str = Field(
        "",
        description="For a copy: which of its sites to read, or the address that a plain folder had.",
        json_schema_extra={"metavar": "URL"},
    )

    @field_validator("site")
    @classmethod
    def _address(cls, value: str) -> str:
        return typed_address(value) if value else ""
