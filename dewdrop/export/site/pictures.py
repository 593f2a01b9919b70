"""Copies of a picture that are small enough for a page, in a format that every browser shows."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from dewdrop.model import RecordFile
from dewdrop.store.files import FOLDER

if TYPE_CHECKING:
    from dewdrop.extract.rasters import Frame

CARD, PAGE, ZOOM = 400, 1400, 6000  # Pixels, on the longer side. A phone may refuse a picture beyond the last.
BYTES_A_PIXEL = {CARD: 200, PAGE: 700, ZOOM: 3000}
"""A file that has fewer bytes than this for each pixel of that side, and no longer a side, is used as it is."""
DRAWING = "image/svg+xml"
_SHOWN = ("image/jpeg", "image/png", "image/gif", "image/webp")

logger = logging.getLogger(__name__)


class Picture:
    """A saved picture file, each of whose pages can be had at each size."""

    def __init__(self, workspace: Path, file: RecordFile) -> None:
        from dewdrop.extract import rasters

        self._workspace, self.file = workspace, file
        self.frames: list[Frame] = [rasters.Frame(0, 0, 0, True)]
        if file.media_type != DRAWING:
            try:
                self.frames = rasters.frames(workspace / file.path)
            except rasters.UnreadablePicture as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self.frames = []
        logger.warning("The picture %s cannot be shown, so it is only offered as a file: %s.", self.file.url, error)

    def at(self, side: int, frame: "Frame") -> str:
        """The path in the file store of the file itself, or of a copy that is made once. Empty if neither will do."""
        from dewdrop.extract import rasters

        file, longer = self.file, max(frame.width, frame.height)
        is_light = longer <= side and (file.size or 0) <= side * BYTES_A_PIXEL[side]
        if file.media_type == DRAWING or (file.media_type in _SHOWN and frame.is_plain and is_light):
            return file.path
        path = f"{FOLDER}/reduced/{file.sha256[:2]}/{file.sha256}-{frame.page + 1}-{min(side, longer)}.jpg"
        if not (target := self._workspace / path).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                rasters.write_jpeg(self._workspace / file.path, frame.page, side, draft := target.with_suffix(".part"))
            except rasters.UnreadablePicture as error:
                self._give_up(error)
                return ""
            draft.replace(target)
        return path

    def first_at(self, side: int) -> str:
        return self.at(side, self.frames[0]) if self.frames else ""


def for_the_web(workspace: Path, file: RecordFile, side: int) -> str:
    return Picture(workspace, file).first_at(side)
