"""The `warc` format: what the servers sent, for web archives and their players."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from http.client import responses
from importlib.metadata import version
from io import BytesIO
from typing import IO, BinaryIO, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from dewdrop.escaping import one_line
from dewdrop.export.copying import Copier
from dewdrop.export.description import Description, Publication
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.withheld import Withheld
from dewdrop.export.writer import ExportJob
from dewdrop.model import CAPTURED, Progress
from dewdrop.progress import report_bytes
from dewdrop.store.figures import Figures
from dewdrop.store.workspace import Workspace

FILE = "crawl.warc.gz"
REDACTED = "Dewdrop-Redacted"
"""The WARC header of a page that is not as it was sent."""
_REDIRECTS = (301, 302, 303, 307, 308)
_NOT_MODIFIED = 304
# Bodies are stored de-chunked and decompressed, and a session's cookies are nobody else's business.
_DROPPED_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "set-cookie", CAPTURED)


class Capture(NamedTuple):
    url: str
    at: datetime
    status: int
    headers: dict[str, str]
    body: BinaryIO
    size: int
    method: str = "GET"
    sent: bytes = b""
    sent_type: str = ""
    is_redacted: bool = False


def _sent_at(headers: dict[str, str], fetched: datetime) -> datetime:
    """What was read from a copy keeps the date of its capture."""
    with suppress(KeyError, ValueError):
        return datetime.fromisoformat(headers[CAPTURED])
    return fetched


def _captures(workspace: Workspace, copier: Copier, progress: Progress) -> Iterator[Capture]:
    """Each stored page, redirect and file."""
    withheld, pages = Withheld(workspace), workspace.pages
    fetches, file_bytes, bytes_done = Figures(workspace.db).requests(), workspace.files.totals()[1], 0
    for done, fetch in enumerate(pages.fetches()):
        progress("Putting pages in the web archive", done, fetches)
        if not fetch.status or fetch.status == _NOT_MODIFIED or withheld.hides_address(fetch):
            continue
        # A file is stored under the address that was asked for, so its redirect would hide it.
        is_redirect = fetch.status in _REDIRECTS and not fetch.crawl.startswith("files:")
        sent = b"" if is_redirect else pages.body(fetch.body) if fetch.body else None
        if sent is not None and (body := withheld.archived(fetch, sent)) is not None:
            posted = (pages.body(fetch.sent) or b"" if fetch.sent else b""), fetch.sent_type
            answer = _sent_at(fetch.headers, fetch.at), fetch.status, fetch.headers, BytesIO(body), len(body)
            yield Capture(fetch.url.partition("#")[0], *answer, fetch.method, *posted, body != sent)
    for file in workspace.files.all():
        report_bytes(progress, "Putting files in the web archive", bytes_done, file_bytes)
        bytes_done += file.size
        is_sent = not file.made_from  # The archive has the parts of a joined file, as the server sent them.
        is_due = is_sent and not withheld.hides_file(file) and not ((page := pages.get(file.key)) and page.body)
        if is_due and copier.is_whole(file):
            with (workspace.folder / file.path).open("rb") as data:
                yield Capture(file.url, _sent_at(file.headers, file.at), 200, file.headers, data, file.size)


def _write(writer: WARCWriter, capture: Capture) -> None:
    headers = [(name, one_line(value)) for name, value in capture.headers.items() if name not in _DROPPED_HEADERS]
    status = f"{capture.status} {responses.get(capture.status, 'Unknown')}"
    dated = {"WARC-Date": f"{capture.at:%Y-%m-%dT%H:%M:%SZ}"}
    response = writer.create_warc_record(
        capture.url,
        "response",
        payload=capture.body,
        length=capture.size,
        warc_headers_dict=dated | ({REDACTED: "a withheld record was left out"} if capture.is_redacted else {}),
        http_headers=StatusAndHeaders(status, [*headers, ("content-length", str(capture.size))], "HTTP/1.1"),
    )
    if capture.method == "GET":
        writer.write_record(response)
        return
    parts = urlsplit(capture.url)
    line = f"{capture.method} {urlunsplit(('', '', parts.path or '/', parts.query, ''))} HTTP/1.1"
    said = {"host": parts.netloc, "content-type": one_line(capture.sent_type), "content-length": str(len(capture.sent))}
    request = writer.create_warc_record(
        capture.url,
        "request",
        payload=BytesIO(capture.sent),
        length=len(capture.sent),
        warc_headers_dict=dated,
        http_headers=StatusAndHeaders(line, [pair for pair in said.items() if pair[1]], is_http_request=True),
    )
    writer.write_request_response_pair(request, response)


def write_warc(file: IO[bytes], job: ExportJob) -> None:
    writer, publication = WARCWriter(file, gzip=True, warc_version="1.1"), Publication.of(job.workspace)
    about = {
        "software": f"Dewdrop {version('dewdrop')}",
        "format": "WARC File Format 1.1",
        "description": "Bodies are de-chunked and decompressed, and their headers say so.",
        "publisher": publication.publisher,
        "rights": publication.rights,
    }
    writer.write_record(writer.create_warcinfo_record(FILE, about))
    for capture in _captures(job.workspace, job.copier, job.progress):
        _write(writer, capture)


def captured(job: ExportJob) -> object:
    """While this stays the same, so does the archive."""
    workspace = job.workspace
    files = workspace.files.stamp(), sorted(job.copier.damaged)
    return workspace.pages.stamp(), files, workspace.catalogue.withholding()


class WarcWriter(IncrementalWriter[None]):
    needs_records = False

    def setting(self) -> object:
        return captured(self.job)

    def update(self, number: int, changed: datetime, describe: Callable[[], Description]) -> None:
        """It holds no records."""

    def finish(self) -> None:
        if not self.keep_whole(FILE):
            with self.path(FILE).open("wb") as file:
                write_warc(file, self.job)
            self.note_whole(FILE)
