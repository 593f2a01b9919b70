"""Uploaded files that wait in the workspace between showing what they would change and changing it."""

from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from time import time

from dewdrop.errors import UsageError
from dewdrop.jobs.processes import FOLDER

KEPT_SECONDS = 24 * 3600


class WaitingFiles:
    """Each has a key of its own, so that several people can be at it at once."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / FOLDER / "uploads"

    def keep(self, data: bytes) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time() - KEPT_SECONDS:
                    path.unlink()
        (self._folder / (key := token_hex())).write_bytes(data)
        return key

    def read(self, key: str) -> bytes:
        if key.isalnum():
            with suppress(OSError):
                return (self._folder / key).read_bytes()
        raise UsageError("That file has been dealt with, or has waited for more than a day. Choose it again.")

    def remove(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)
