"""Word, OpenDocument, RTF and other office files."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import olefile
import textract
from striprtf.striprtf import rtf_to_text

from dewdrop.extract import programs
from dewdrop.extract.properties import file_document
from dewdrop.extract.sniff import MAX_INFLATED
from dewdrop.extract.strings import lines_as_blocks
from dewdrop.extract.xml import local_name, parse_xml
from dewdrop.model import Document, Page, Problem, Reason

_OPEN_XML = "application/vnd.openxmlformats-officedocument."
_MEDIA_TYPES = {
    "docx": _OPEN_XML + "wordprocessingml.document",
    "xlsx": _OPEN_XML + "spreadsheetml.sheet",
    "pptx": _OPEN_XML + "presentationml.presentation",
    "epub": "application/epub+zip",
    "doc": "application/msword",
    "xls": "application/vnd.ms-excel",
    "ppt": "application/vnd.ms-powerpoint",
    "wpd": "application/vnd.wordperfect",
}
_ZIP_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "META-INF/container.xml": "epub"}
_OLE_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_PROPERTIES = {
    "title": "Title",
    "subject": "Subject",
    "description": "Description",
    "keywords": "Keywords",
    "keyword": "Keywords",
    "created": "Created",
    "creation-date": "Created",
    "modified": "Modified",
    "date": "Modified",
}
_RTF_PROPERTIES = {
    "title": "Title",
    "author": "Author",
    "subject": "Subject",
    "keywords": "Keywords",
    "doccomm": "Description",
}
_ODF_BREAKS = {"p": "\n", "h": "\n", "line-break": " ", "tab": " ", "s": " ", "note-citation": " "}
_ODF_HIDDEN = ("annotation", "tracked-changes", "binary-data")
# A crawled file must not make LibreOffice run its macros or fetch what it links to.
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item></oor:items>"""


def read_office(page: Page) -> Document | None:
    """None if the container holds no document, as an ordinary zip archive does not."""
    if page.body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(page.body)) as archive:
            return _read_zip(page, archive)
    if page.body.startswith(b"\xffWPC"):
        return _convert(page, "wpd")
    with olefile.OleFileIO(io.BytesIO(page.body)) as container:
        kind = next((kind for stream, kind in _OLE_STREAMS.items() if container.exists(stream)), None)
        if container.exists("EncryptedPackage") or (
            kind == "doc" and container.openstream("WordDocument").read(12)[11] & 1
        ):
            return Document(_MEDIA_TYPES[kind or "docx"], problem=Problem(Reason.LOCKED))
        if kind == "xls":
            blocks = lines_as_blocks(_extract(page.body, kind))
            return file_document(_MEDIA_TYPES[kind], page.url, blocks, _ole_properties(container.get_metadata()))
    return _convert(page, kind) if kind else None


def _read_zip(page: Page, archive: zipfile.ZipFile) -> Document | None:
    names = archive.namelist()
    if "content.xml" in names and "mimetype" in names:
        kind, media_type = "odf", archive.open("mimetype").read(80).decode("ascii").strip()
        if not re.fullmatch(r"application/[\w.+-]+", media_type):
            return None
    else:
        kinds = (kind for folder, kind in _ZIP_FOLDERS.items() if any(name.startswith(folder) for name in names))
        if not (kind := next(kinds, "")) or not {"[Content_Types].xml", "mimetype"}.intersection(names):
            return None
        media_type = _MEDIA_TYPES[kind]
    # Pictures barely shrink, so what unpacking adds is text.
    if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_INFLATED + len(page.body):
        return Document(media_type, problem=Problem(Reason.TOO_LARGE, f"over {4 * MAX_INFLATED >> 20} MB unpacked"))
    if kind != "odf":
        text, properties = _extract(page.body, kind), _properties(archive, "docProps/core.xml", "creator")
    elif "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        return Document(media_type, problem=Problem(Reason.LOCKED))
    else:
        # textract joins the words on either side of a line break in OpenDocument, and repeats footnotes.
        text = "".join(_odf_text(parse_xml(archive.read("content.xml").decode())))
        # Its "creator" is whoever saved the file last.
        properties = _properties(archive, "meta.xml", "initial-creator")
    return file_document(media_type, page.url, lines_as_blocks(text), properties)


def _extract(body: bytes, kind: str) -> str:
    with tempfile.TemporaryDirectory(prefix="dewdrop-") as scratch:
        (path := Path(scratch, f"file.{kind}")).write_bytes(body)
        text: str = textract.process(str(path)).decode()
    # A year in a spreadsheet comes back as 1850.0.
    return re.sub(r"(?<=\d)\.0(?!\S)", "", text) if kind.startswith("xls") else text


def _odf_text(element: Any) -> Iterator[str]:
    name = local_name(element)
    if name == "table-row":
        yield " ".join("".join(piece for cell in element for piece in _odf_text(cell)).split()) + "\n"
    elif name not in _ODF_HIDDEN:
        yield _ODF_BREAKS.get(name, "") + (element.text or "")
        for child in element:
            yield from _odf_text(child)
            yield child.tail or ""
        yield _ODF_BREAKS.get(name, "")


def _properties(archive: zipfile.ZipFile, member: str, author: str) -> Iterator[tuple[str, str]]:
    root = parse_xml(archive.read(member).decode(errors="replace")) if member in archive.namelist() else None
    for element in () if root is None else root.iter():
        name = "Author" if local_name(element) == author else _PROPERTIES.get(local_name(element))
        if name in ("Created", "Modified"):
            # Programs write year 0 or 1601 for a date that they do not know.
            if match := re.match(r"(?:19[789]|20\d)\d-\d\d-\d\d", element.text or ""):
                yield name, match[0]
        elif name:
            yield name, element.text or ""


def _ole_properties(summary: Any) -> Iterator[tuple[str, str]]:
    for name in ("title", "author", "subject", "keywords"):
        if isinstance(value := getattr(summary, name), bytes):
            yield name.title(), value.decode(f"cp{(summary.codepage or 1252) & 0xFFFF}", "replace")


def _convert(page: Page, kind: str) -> Document:
    """LibreOffice is started here, not by textract, which would leave it running after a time-out."""
    media_type = _MEDIA_TYPES[kind]
    soffice = programs.find(programs.LIBREOFFICE)
    if not soffice:
        return Document(media_type, problem=Problem(Reason.NEEDS_PROGRAM, programs.LIBREOFFICE))
    target, part = ("odp", "Impress") if kind == "ppt" else ("odt", "Writer")
    # Linux distributions package the parts separately.
    launcher = Path(soffice).resolve()
    if launcher.with_name("oosplash").exists() and not launcher.with_name(f"s{part.lower()}").exists():
        return Document(media_type, problem=Problem(Reason.NEEDS_PROGRAM, f"{programs.LIBREOFFICE} {part}"))
    with tempfile.TemporaryDirectory(prefix="dewdrop-") as name:
        scratch = Path(name)
        (scratch / "user").mkdir()
        (scratch / "user" / "registrymodifications.xcu").write_text(_SETTINGS)
        (scratch / f"file.{kind}").write_bytes(page.body)
        profile = f"-env:UserInstallation={scratch.as_uri()}"
        programs.run([soffice, "--headless", profile, "--convert-to", target, f"file.{kind}"], scratch)
        converted = scratch / f"file.{target}"
        document = read_office(Page(page.url, converted.read_bytes())) if converted.exists() else None
    if document is None:
        return Document(media_type, problem=Problem(Reason.UNREADABLE, "LibreOffice could not open it"))
    document.media_type = media_type
    return document


def read_rtf(page: Page) -> Document:
    page_number = re.search(rb"\\ansicpg(125\d|874|93[26]|949|950)", page.body[:200])
    encoding = f"cp{page_number[1].decode()}" if page_number else "cp1252"
    source = page.body.decode(encoding, "replace")

    def plain(rtf: str) -> str:
        # RTF writes a character outside the basic plane as two halves.
        text: str = rtf_to_text(rtf, encoding, "replace")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    # Where a property is written twice, the Unicode form comes last.
    written = dict(re.findall(rf"\{{\\({'|'.join(_RTF_PROPERTIES)}) ([^{{}}]*)\}}", source))
    properties = [(_RTF_PROPERTIES[name], plain(value)) for name, value in written.items()]
    # The library ends each table cell with a bar.
    text = plain(re.sub(r"\\(?:nest)?cell\b", r"\\tab", source))
    return file_document("application/rtf", page.url, lines_as_blocks(text), properties)
