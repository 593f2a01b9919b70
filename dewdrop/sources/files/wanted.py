"""Which files a workspace's records and pages call for."""

from collections.abc import Iterator
from typing import NamedTuple

from dewdrop.extract.assets import requisites
from dewdrop.extract.strings import decode
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.jobs.survey.survey import survey
from dewdrop.model import FileRole, Progress, Reason, RecordFile, RecordKind
from dewdrop.sources.files.hints import FILE, REQUISITE
from dewdrop.sources.links.hosts import is_cited
from dewdrop.store.workspace import Workspace

_UNREAD = (Reason.UNREADABLE, Reason.LOCKED, Reason.TOO_LARGE)
STEP = "Listing the files"


class Wanted(NamedTuple):
    url: str
    label: str
    parent: str
    media_type: str = ""
    is_item: bool = False
    """An item needs it."""
    is_original: bool = False


class ItemNeeds(NamedTuple):
    number: int
    url: str
    files: list[RecordFile]
    players: list[str]


def is_reference(file: RecordFile) -> bool:
    """A document on an encyclopaedia's or a standards body's site is cited by an item, and no part of it."""
    return file.role == FileRole.TEXT and is_cited(file.url)


def wanted_files(workspace: Workspace, everything: bool, progress: Progress) -> Iterator[Wanted | ItemNeeds]:
    """The items' originals come first, so that a file with several uses is asked for as that."""
    survey(workspace, progress)
    cataloguer = Cataloguer(workspace, progress)
    total = len(cataloguer.inputs)
    dressed: set[str] = set()
    others: list[Wanted] = []
    for done, stored in enumerate(workspace.records.documents()):
        progress(STEP, done, total)
        content = cataloguer.read(stored)[0]
        if everything or content.kind != RecordKind.PAGE:
            files = [file for file in content.files if not is_reference(file)]
            is_item = content.kind == RecordKind.ITEM and not content.left_out and not content.copy_of
            if is_item:
                yield ItemNeeds(stored.number, stored.url, files, content.players)
            for file in content.files:
                is_needed, is_original = is_item and not is_reference(file), file.role == FileRole.ORIGINAL
                wanted = Wanted(file.url, FILE, stored.url, file.media_type, is_needed, is_original)
                if is_needed and is_original:
                    yield wanted
                else:
                    others.append(wanted)
            dressed.update([] if everything else [stored.key])
    yield from sorted(others, key=lambda wanted: (not wanted.is_item, not wanted.is_original))
    reasons = (*_UNREAD, Reason.NOT_TEXT) if everything else _UNREAD
    for request, _, _ in workspace.queue.entries(reasons=reasons):
        if request.method == "GET" and not request.crawl.startswith("files:"):
            yield Wanted(request.url, FILE, request.parent)
    stored_pages = workspace.pages.count()
    for done, page in enumerate(workspace.pages.all()):
        if (everything or page.key in dressed) and "html" in page.content_type and (sent := workspace.pages.load(page)):
            progress("Listing the styles and scripts to save", done, stored_pages)
            yield from (Wanted(url, REQUISITE, page.url) for url in requisites(sent, decode(sent)[1]))
