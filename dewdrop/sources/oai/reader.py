"""Reads an answer to ListRecords. This runs in a worker process."""

from typing import Any

from msgspec import Struct

from dewdrop.extract.strings import decode, shorten, tidy
from dewdrop.extract.xml import OAI_RECORD, local_name, parse_xml
from dewdrop.model import Block, Document, Meta, Page
from dewdrop.urls import resolve


class OaiRecord(Struct):
    identifier: str
    document: Document | None
    """None if the record has been deleted."""
    addresses: list[str] = []
    """Those among its identifiers."""
    related: list[str] = []
    """Those among its relations. EPrints names an item's page there, and its files as identifiers."""


class OaiList(Struct):
    records: list[OaiRecord]
    day: str
    token: str
    total: int | None
    error: str


def _text(element: Any, path: str) -> str:
    return tidy(element.findtext(path) or "")


def _record(element: Any) -> OaiRecord:
    identifier, header = _text(element, "{*}header/{*}identifier"), element.find("{*}header")
    if header is not None and header.get("status") == "deleted":
        return OaiRecord(identifier, None)
    pairs = ((local_name(node), tidy("".join(node.itertext()))) for node in element.iterfind("{*}metadata/*/*"))
    said = [(name, value) for name, value in pairs if value]
    title = shorten(next((value for name, value in said if name == "title"), identifier))
    blocks = [Block(value) for _, value in said] or [Block(title)]
    document = Document(OAI_RECORD, title, blocks, [Meta(f"DC.{name}", value) for name, value in said])

    def addresses(element: str) -> list[str]:
        written = (value for name, value in said if name == element and value.startswith("http"))
        return [url for value in written if (url := resolve("", value))]

    return OaiRecord(identifier, document, addresses("identifier"), addresses("relation"))


def read_list(page: Page) -> OaiList | None:
    """None if the page is not OAI-PMH."""
    root = parse_xml(decode(page)[0])
    if root is None or local_name(root) != "OAI-PMH":
        return None
    token, error = root.find("*/{*}resumptionToken"), root.find("{*}error")
    size = token.get("completeListSize", "") if token is not None else ""
    # The parser mends a document that was cut short, which would then look like the last page.
    fault = "" if b"OAI-PMH" in page.body[-200:] else "the answer was cut short"
    return OaiList(
        [_record(element) for element in root.iterfind("{*}ListRecords/{*}record")],
        _text(root, "{*}responseDate")[: len("2000-01-01")],
        _text(root, "*/{*}resumptionToken"),
        int(size) if size.isdecimal() else None,
        error.get("code", "an error") if error is not None else fault,
    )
