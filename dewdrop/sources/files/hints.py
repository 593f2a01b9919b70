"""What the crawl of files notes on its requests."""

from enum import StrEnum

from msgspec import field

from dewdrop.model import Hints, digest
from dewdrop.sources.files.image_api import Attempt

FILE, REQUISITE = "file", "requisite"
PART = "part"
"""The label of every request that is a step towards a file."""


class FileStep(StrEnum):
    SERVICE = "service"
    """A IIIF picture's info.json."""
    ATTEMPT = "attempt"
    TRACK = "track"
    """The playlist of a stream's pictures or sound."""
    PIECE = "piece"
    """A tile or a segment."""
    PREVIEW = "preview"
    """A smaller size, which only the page and its viewer need, in the web archive."""
    JOIN = "join"


class FileHints(Hints):
    media_type: str = ""
    """What its record takes it for."""
    is_item: bool = False
    """An item needs it."""
    step: FileStep | None = None
    whole: str = ""
    """The address of the file that it is a step towards."""
    attempts: list[Attempt] = field(default_factory=list)
    """This one, and those to make if it fails."""
    size: tuple[int, int] | None = None
    """The picture's full size, as its service states it."""


def part_key(key: str) -> str:
    """A part is kept apart from files, as the joined file takes the key of its descriptor's address."""
    return digest(f"part {key}")
