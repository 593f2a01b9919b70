"""Reads a response of any file type into a document: its text, links and metadata."""

import gzip
import io
import re

from msgspec import structs

from dewdrop import urls
from dewdrop.extract.head import apply_headers
from dewdrop.extract.html import read_html
from dewdrop.extract.iiif.reader import read_iiif
from dewdrop.extract.sniff import MAX_INFLATED, FileType, declared_type, kind_of
from dewdrop.extract.strings import decode, file_name, lines_as_blocks, opening_title, paragraphs, shorten, tidy
from dewdrop.extract.xml import read_xml
from dewdrop.model import Block, Document, Link, Page, Problem, Reason

OCR_SECONDS = 15  # No page of a scan is begun after this long, so that a crawl keeps moving. Analysis reads the rest.
MAX_ERROR_LENGTH = 150  # A library's message may quote much of the file.
OPENING_LENGTH = 4096  # Enough of a file to show its type and its first lines.

_UNKNOWN = "application/octet-stream"


def read(page: Page, ocr_seconds: float = OCR_SECONDS) -> Document:
    """Never raises for bad content: `Document.problem` says what is wrong."""
    try:
        document = _read(page, ocr_seconds)
    except MemoryError:
        document = Document(declared_type(page) or _UNKNOWN, problem=Problem(Reason.TOO_LARGE))
    except Exception as error:  # Each library has its own ways to fail on a damaged file.
        detail = shorten(tidy(str(error)), MAX_ERROR_LENGTH) or type(error).__name__
        document = Document(declared_type(page) or _UNKNOWN, problem=Problem(Reason.UNREADABLE, detail))
    if document.problem and not document.title:
        document.title = shorten(file_name(page.url))
    if document.title == shorten(file_name(page.url)) and "content-disposition" in page.headers:
        document.title = shorten(_download_name(page)) or document.title
    apply_headers(document, page)
    return document


def _download_name(page: Page) -> str:
    from werkzeug.http import parse_options_header

    name = parse_options_header(page.headers["content-disposition"])[1].get("filename", "")
    return tidy(re.split(r"[/\\]", name)[-1])


def _read(page: Page, ocr_seconds: float) -> Document:
    match kind_of(page):
        case FileType.HTML:
            return read_html(page)
        case FileType.XML:
            return read_xml(page)
        case FileType.TEXT:
            return _read_text(page)
        case FileType.GZIP:
            return _read_gzip(page, ocr_seconds)
        case FileType.PDF:
            from dewdrop.extract.pdf import read_pdf

            return read_pdf(page, ocr_seconds)
        case FileType.RTF:
            from dewdrop.extract.office import read_rtf

            return read_rtf(page)
        case FileType.OFFICE:
            from dewdrop.extract.office import read_office

            return read_office(page) or _not_text(page)
    return _not_text(page)


def _not_text(page: Page) -> Document:
    declared = declared_type(page)
    return Document(declared if declared and "html" not in declared else _UNKNOWN, problem=Problem(Reason.NOT_TEXT))


def _read_text(page: Page) -> Document:
    text, encoding = decode(page)
    if text.lstrip().startswith("{") and (described := read_iiif(page, text)):
        return described
    lines = text.split()
    if lines and "sitemap" in page.url.lower() and all(line.startswith(("http://", "https://")) for line in lines):
        links = [Link(url, tag="loc") for line in lines if (url := urls.resolve(page.url, line))]
        return Document("text/plain", links=links, is_sitemap=True)
    blocks = [Block(paragraph) for paragraph in paragraphs(text)]
    first_lines = lines_as_blocks(text[:OPENING_LENGTH])
    # The first line of a wrapped paragraph is no title.
    opens_with_title = len(first_lines) < 2 or not first_lines[1].text[0].islower()
    declared = declared_type(page)
    return Document(
        declared if re.fullmatch(r"text/(?!html|xml).+|application/(?:.*json|n-triples)", declared) else "text/plain",
        title=opening_title(first_lines if opens_with_title else blocks, page.url),
        blocks=blocks,
        encoding=encoding,
    )


def _read_gzip(page: Page, ocr_seconds: float) -> Document:
    with gzip.open(io.BytesIO(page.body)) as file:
        inner = Page(page.url, file.read(OPENING_LENGTH))
        if kind_of(inner) in (FileType.OTHER, FileType.GZIP):
            return _not_text(page)
        inner = structs.replace(inner, body=inner.body + file.read(MAX_INFLATED))
    if len(inner.body) > MAX_INFLATED:
        return Document("application/gzip", problem=Problem(Reason.TOO_LARGE, f"over {MAX_INFLATED >> 20} MB unpacked"))
    return _read(inner, ocr_seconds)
