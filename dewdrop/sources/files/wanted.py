"""Which files a workspace's records and pages call for."""

from collections.abc import Iterator
from typing import NamedTuple

from dewdrop.analysis.template import SiteTemplate
from dewdrop.extract.assets import requisites
from dewdrop.extract.strings import decode
from dewdrop.jobs.analysis.batches import TICK_ITEMS
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.jobs.survey.survey import survey
from dewdrop.model import Progress, Reason, RecordKind
from dewdrop.store.workspace import Workspace

FILE, REQUISITE = "file", "requisite"
_UNREAD = (Reason.UNREADABLE, Reason.LOCKED, Reason.TOO_LARGE)
STEP = "Listing the files"


class Wanted(NamedTuple):
    url: str
    label: str
    parent: str
    media_type: str = ""


def wanted_files(workspace: Workspace, everything: bool, progress: Progress) -> Iterator[Wanted]:
    """The items' own files come first, in case the server or the disk gives out."""
    survey(workspace, progress)
    template, total = SiteTemplate(), 0
    for total, stored in enumerate(workspace.records.documents(), 1):
        if total % TICK_ITEMS == 0:
            progress(STEP, total, None)
        template.learn(stored.url, stored.document)
    cataloguer = Cataloguer(workspace, template)
    cataloguer.compare(total, progress)
    dressed: set[str] = set()
    for done, stored in enumerate(workspace.records.documents()):
        progress(STEP, done, total)
        content = cataloguer.content(stored, template.clean(stored.url, stored.document))
        if everything or content.kind != RecordKind.PAGE:
            yield from (Wanted(file.url, FILE, stored.url, file.media_type) for file in content.files)
            dressed.update([] if everything else [stored.key])
    reasons = (*_UNREAD, Reason.NOT_TEXT) if everything else _UNREAD
    for request, _, _ in workspace.queue.entries(reasons=reasons):
        if request.method == "GET" and not request.crawl.startswith("files:"):
            yield Wanted(request.url, FILE, request.parent)
    for page in workspace.pages.all():
        if (everything or page.key in dressed) and "html" in page.content_type and (sent := workspace.pages.load(page)):
            progress(STEP, total, total)
            yield from (Wanted(url, REQUISITE, page.url) for url in requisites(sent, decode(sent)[1]))
