"""The `warc` format: what the servers sent, for web archives and their players."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from http.client import responses
from importlib.metadata import version
from io import BytesIO
from typing import BinaryIO, NamedTuple

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from dewdrop.escaping import one_line
from dewdrop.export.withheld import Withheld
from dewdrop.export.writer import Writer
from dewdrop.model import CAPTURED
from dewdrop.store.workspace import Workspace

FILE = "crawl.warc.gz"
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


def _sent_at(headers: dict[str, str], fetched: datetime) -> datetime:
    """What was read from a copy keeps the date of its capture."""
    with suppress(KeyError, ValueError):
        return datetime.fromisoformat(headers[CAPTURED])
    return fetched


def _captures(workspace: Workspace) -> Iterator[Capture]:
    """Each stored page, redirect and file."""
    withheld = Withheld(workspace)
    for fetch in workspace.pages.fetches():
        if fetch.status in (None, _NOT_MODIFIED) or withheld.hides_address(fetch):
            continue
        # A file is stored under the address that was asked for, so its redirect would hide it.
        is_redirect = fetch.status in _REDIRECTS and not fetch.crawl.startswith("files:")
        body = b"" if is_redirect else workspace.pages.body(fetch.body) if fetch.body else None
        if fetch.status and body is not None and not withheld.is_quoted_in(fetch, body):
            url = fetch.url.partition("#")[0]
            yield Capture(
                url,
                _sent_at(fetch.headers, fetch.at),
                fetch.status,
                fetch.headers,
                BytesIO(body),
                len(body),
                fetch.method,
            )
    for file in workspace.files.all():
        is_sent = not file.made_from  # The archive has the parts of a joined file, as the server sent them.
        if is_sent and not withheld.hides_file(file) and not ((page := workspace.pages.get(file.key)) and page.body):
            with (workspace.folder / file.path).open("rb") as data:
                yield Capture(file.url, _sent_at(file.headers, file.at), 200, file.headers, data, file.size)


class WarcWriter(Writer):
    needs_records = False

    def finish(self) -> None:
        self.write_warc(self.open_binary(FILE))

    def written(self, capture: Capture, checksum: str) -> None:
        """Called after each response has been written."""

    def write_warc(self, file: BinaryIO) -> None:
        writer = WARCWriter(file, gzip=True, warc_version="1.1")
        about = {
            "software": f"Dewdrop {version('dewdrop')}",
            "format": "WARC File Format 1.1",
            "description": "Bodies are de-chunked and decompressed, and their headers say so.",
            "publisher": self.publication.publisher,
            "rights": self.publication.rights,
        }
        writer.write_record(writer.create_warcinfo_record(FILE, about))
        self.begun()
        for done, capture in enumerate(_captures(self.job.workspace)):
            self.job.progress("Writing the web archive", done, None)
            headers = [
                (name, one_line(value)) for name, value in capture.headers.items() if name not in _DROPPED_HEADERS
            ]
            status = f"{capture.status} {responses.get(capture.status, 'Unknown')}"
            response = writer.create_warc_record(
                capture.url,
                "response",
                payload=capture.body,
                length=capture.size,
                warc_headers_dict={"WARC-Date": f"{capture.at:%Y-%m-%dT%H:%M:%SZ}"},
                http_headers=StatusAndHeaders(status, [*headers, ("content-length", str(capture.size))], "HTTP/1.1"),
            )
            writer.write_record(response)
            self.written(capture, response.rec_headers.get_header("WARC-Payload-Digest"))

    def begun(self) -> None:
        """Called before the first response is written."""
