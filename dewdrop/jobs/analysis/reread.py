"""Read stored files again, once the program that they were waiting for is installed, or Dewdrop reads more in them."""

import logging
from concurrent.futures import Future
from itertools import islice

from msgspec import structs

from dewdrop.extract import html, programs
from dewdrop.extract.identity import content_hash
from dewdrop.extract.reader import read
from dewdrop.extract.strings import file_name, shorten
from dewdrop.model import Document, FoundBy, Page, Problem, Progress, Reason, no_progress
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor

OCR_SECONDS = 3600
"""For one file: a book of about a thousand pages."""
CONVERSION_SECONDS = 300  # A converter that takes longer over one file has hung.

_WHOLE_PAGES = (FoundBy.LINK, FoundBy.SITEMAP, FoundBy.COPY, FoundBy.FORM, FoundBy.FOCUS)

logger = logging.getLogger(__name__)


def reread(workspace: Workspace, executor: Executor, progress: Progress = no_progress) -> None:
    """Each file is stored as it is finished, and one that fails for good is not tried again."""
    _reread_pages(workspace, progress)
    stored = workspace.records.documents(problems=(Reason.NEEDS_PROGRAM, Reason.NO_TEXT_LAYER))
    numbers = [record.number for record in stored if record.body and _can_be_read_now(record.document.problem)]
    remaining = iter(numbers)
    done = improved = 0
    while batch := list(islice(remaining, 2 * executor.size)):
        progress("Reading scans and office files", done, len(numbers))
        started = [(record, _start(workspace, executor, record)) for record in workspace.records.documents(batch)]
        for record, future in started:
            document = _outcome(record, future)
            if document != record.document:
                workspace.records.replace_document(record.number, document, content_hash(document, record.body))
                improved += document.blocks != record.document.blocks
        done += len(batch)
    if numbers:
        progress("Reading scans and office files", done, len(numbers))
    if improved:
        logger.info("Read the text of %d more scanned or office %s.", improved, "file" if improved == 1 else "files")


def _reread_pages(workspace: Workspace, progress: Progress) -> None:
    """Give the pages that an older reader read their pictures, links and embedded metadata."""
    if workspace.state.get("analysis", "reader") == html.VERSION:
        return
    last = workspace.records.last_number()
    for stored in workspace.records.documents():
        old = stored.document
        is_outdated = old.version < html.VERSION if old.media_type == "text/html" else "json" in old.media_type
        if is_outdated and stored.source in _WHOLE_PAGES and (body := workspace.pages.body(stored.body)):
            progress("Reading stored pages again", stored.number, last)
            new = read(Page(stored.url, body, f"{old.media_type}; charset={old.encoding}"))
            if old.media_type == "text/html" and new.text != old.text:
                # The browser made that text, and only what the server sent was kept.
                links = [structs.replace(link, block=-1) for link in new.links]
                new = structs.replace(old, links=links, media=new.media, version=new.version)
            elif old.media_type == "text/html":
                new = structs.replace(old, blocks=new.blocks, metadata=new.metadata, links=new.links, media=new.media)
                new.version = html.VERSION
            workspace.records.replace_document(stored.number, new, content_hash(new, stored.body))
    workspace.state.put("analysis", "reader", html.VERSION)


def _can_be_read_now(problem: Problem | None) -> bool:
    if problem and problem.reason is Reason.NEEDS_PROGRAM:
        return bool(programs.find(problem.detail))
    return bool(problem and problem.detail != programs.NO_WORDS and programs.find(programs.TESSERACT))


def _start(workspace: Workspace, executor: Executor, record: Stored) -> Future[Document]:
    page = Page(record.url, workspace.pages.body(record.body) or b"", record.document.media_type)
    is_scan = record.document.media_type == "application/pdf"
    return executor.submit(read, page, OCR_SECONDS, timeout=CONVERSION_SECONDS + OCR_SECONDS * is_scan)


def _outcome(record: Stored, future: Future[Document]) -> Document:
    old = record.document
    try:
        new = future.result()
    except TimeoutError:
        return structs.replace(old, problem=Problem(Reason.TIMEOUT))
    except Exception as error:  # A damaged file can crash the worker that reads it.
        logger.warning("%s could not be read: %s", record.url, error)
        return structs.replace(old, problem=Problem(Reason.UNREADABLE))
    if new.problem and new.problem.detail == programs.UNFINISHED:
        new.problem = Problem(Reason.TRUNCATED, f"OCR stopped after {OCR_SECONDS // 60} minutes")
    if not new.blocks:
        return structs.replace(old, problem=new.problem)
    # What the server's headers said is not in the body.
    title = old.title if new.title == shorten(file_name(record.url)) else new.title
    found = {name: getattr(new, name) for name in ("blocks", "metadata", "problem", "ocr_confidence")}
    return structs.replace(old, title=title, **found)
