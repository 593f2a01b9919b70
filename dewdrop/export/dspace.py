"""The `dspace` format: DSpace's Simple Archive Format, in the fields of its default Dublin Core registry."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from dewdrop.escaping import language_tag, web_address
from dewdrop.export.description import Description
from dewdrop.export.packages import PackageWriter, caption_of, labelled, with_links_apart
from dewdrop.export.writer import render
from dewdrop.model import RecordKind, StatedField

TEXT_FILE = "text.html"

_QUALIFIED = {
    "alternative": "title.alternative",
    "creator": "contributor.author",
    "created": "date.created",
    "abstract": "description.abstract",
    "medium": "format.medium",
    "extent": "format.extent",
    "coverage": "coverage.spatial",
    "spatial": "coverage.spatial",
    "temporal": "coverage.temporal",
    "identifier": "identifier.other",
    "bibliographicCitation": "identifier.citation",
    "isPartOf": "relation.ispartof",
    "license": "rights",
}
_DESCRIBED = {"": "", "provenance": "Provenance", "modified": "Modified"}
"""Terms that become a description with a label. DSpace keeps description.provenance for itself, and hides it."""
_EXACT = re.compile(r"\d{4}(?:-(?:0\d|1[0-2])(?:-\d\d)?)?")


def _values(fields: list[StatedField], edtf: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each field's name, value and language."""
    for stated in sorted(with_links_apart(fields), key=lambda one: one.term in _DESCRIBED):
        term, value, language = stated.term, stated.value, language_tag(stated.language)
        if term in ("date", "issued"):
            # DSpace sorts and browses by the date of issue, which must be in ISO form.
            iso = edtf.get(value, "")
            if is_exact := _EXACT.fullmatch(iso):
                yield "date.issued", iso, ""
            if not is_exact or iso != value:
                yield "date", value, language
        elif term in ("rights", "license", "source") and web_address(value):
            yield f"{_QUALIFIED.get(term, term)}.uri", value, ""
        elif term in _DESCRIBED:
            yield "description", labelled(stated, _DESCRIBED[term]), language
        else:
            yield _QUALIFIED.get(term, term), value, language


def _dublin_core(fields: list[StatedField], edtf: Mapping[str, str]) -> bytes:
    root = etree.Element("dublin_core", schema="dc")
    for field, value, language in dict.fromkeys(_values(fields, edtf)):
        element, _, qualifier = field.partition(".")
        attributes = {"element": element, "qualifier": qualifier or "none"}
        etree.SubElement(root, "dcvalue", attributes | ({"language": language} if language else {})).text = value
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


class DSpaceWriter(PackageWriter[int]):
    summary_type = int | None

    def start(self) -> None:
        super().start()
        self._unsaved: list[int] = []
        """Of each item, how many files were never saved."""

    def write_item(self, description: Description) -> int:
        record = description.record
        item = self.pack(description, folder := f"item_{record.number:07}")
        self.path(f"{folder}/dublin_core.xml").write_bytes(_dublin_core(item.fields, record.edtf))
        captions = {name: caption_of(file) for name, file in item.files.items()}
        if item.html:
            page = render("dspace-text.html", title=description.title, language=description.language, html=item.html)
            self.path(f"{folder}/{TEXT_FILE}").write_bytes(page)
            text = {TEXT_FILE: "Text"}
            captions = text | captions if record.kind == RecordKind.PAGE else captions | text
        captions |= dict.fromkeys(item.pictures, f"Shown in {TEXT_FILE}")
        lines = (
            f"{name}\tbundle:ORIGINAL" + (f"\tdescription:{caption}\n" if caption else "\n")
            for name, caption in captions.items()
        )
        self.path(f"{folder}/contents").write_bytes("".join(lines).encode())
        return item.unsaved

    def take(self, number: int, summary: int | None) -> None:
        self._unsaved += [] if summary is None else [summary]

    def finish(self) -> None:
        steps = render("dspace.txt", items=len(self._unsaved), unsaved=sum(self._unsaved))
        (self.folder / "IMPORT.txt").write_bytes(steps)
