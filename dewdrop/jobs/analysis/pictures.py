"""OCR of the pictures that belong to items, such as photographed letters."""

import logging
import tempfile
from pathlib import Path

from msgspec import structs

from dewdrop.errors import DewdropError
from dewdrop.extract import ocr, programs
from dewdrop.extract.hyphens import mark_breaks, mend
from dewdrop.extract.strings import paragraphs
from dewdrop.model import FileRole, Progress
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

DPI, MAX_SIDE = 300, 5000  # Pictures seldom state their true resolution.

logger = logging.getLogger(__name__)


def read_pictures(workspace: Workspace, progress: Progress) -> None:
    """Each is read once. Only text that Tesseract is sure of is kept, since most pictures have none."""
    if not (program := programs.find(programs.TESSERACT)):
        raise DewdropError("--read-pictures needs Tesseract. Install it, and run the same command again.")
    if workspace.files.is_empty():
        logger.warning("No pictures have been saved, so none was read. `dewdrop rescue` saves them.")
        return
    total, search = workspace.catalogue.count(), Search(workspace.db, workspace.catalogue)
    with tempfile.TemporaryDirectory(prefix="dewdrop-") as scratch:
        tesseract = ocr.Tesseract(program, Path(scratch))
        for done, record in enumerate(workspace.catalogue.published()):
            progress("Reading pictures", done, total)
            for file in record.files:
                is_picture = file.role == FileRole.ORIGINAL and file.media_type.startswith("image/")
                if is_picture and (saved := workspace.files.get(key_of(file.url))) and saved.text is None:
                    text = _text_in(tesseract, workspace.folder / saved.path, file.url)
                    with workspace.transaction():
                        workspace.files.put(structs.replace(saved, text=text))
                        if text:
                            workspace.records.touch([record.number])
                            search.reindex([record.number])


def _text_in(tesseract: ocr.Tesseract, path: Path, url: str) -> str:
    from dewdrop.extract import rasters

    try:
        pages = [tesseract.read(rasters.in_grey(path, one.page, MAX_SIDE), DPI) for one in rasters.frames(path)]
    except (rasters.UnreadablePicture, programs.ProgramFailed) as error:
        logger.warning("The picture %s could not be read: %s.", url, error)
        return ""
    texts = (found.text for found in pages if found.confidence >= ocr.GOOD and found.letters >= ocr.MIN_LETTERS)
    return "\n".join(paragraphs(mend(mark_breaks("\n\n".join(texts)))))
