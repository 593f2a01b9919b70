"""The text and links of Word and PowerPoint files. textract omits notes and tables, and repeats text boxes."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from dewdrop.extract.pieces import as_paragraph, as_row
from dewdrop.extract.xml import local_name, parse_xml

_MARKS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# Fallback repeats its sibling for older programs. The rest are deleted text, field codes and formatting.
_UNSEEN = {"Fallback", "del", "moveFrom", "instrText", "pPr", "rPr", "rt", "f", "numCache", "sdtPr"}
_EMBEDDED = ("diagramData", "chart")
_NOTES = ("footnotes", "endnotes", "comments")
_SLIDE_FURNITURE = ("sldNum", "sldImg")
_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive, self._names = archive, set(archive.namelist())
        self.links: list[str] = []
        self.unread = ""

    def _root(self, part: str) -> Any:
        return parse_xml(self._archive.read(part).decode("utf-8-sig", "replace")) if part in self._names else None

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the type and name of each part that this one uses."""
        folder, name = posixpath.split(part)
        found, root = {}, self._root(posixpath.join(folder, "_rels", f"{name}.rels"))
        for each in () if root is None else root.iter("{*}Relationship"):
            kind, target = each.get("Type", "").rpartition("/")[2], each.get("Target", "")
            if each.get("TargetMode") != "External":
                found[each.get("Id")] = kind, posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            elif kind == "hyperlink":
                self.links.append(target)
            if kind == "aFChunk" or (kind in ("oleObject", "package") and "chart" not in part):
                self.unread = "an embedded file"
        return found

    def _parts(self, part: str, *kinds: str) -> list[str]:
        related = self._related(part).values()
        return list(dict.fromkeys(name for kind in kinds for each, name in related if each == kind))

    def _main(self, usual: str) -> str:
        return next(iter(self._parts("", "officeDocument")), usual)

    def _lines(self, part: str) -> list[str]:
        lines: list[str] = []
        for name in (part, *self._parts(part, *_EMBEDDED)):
            if (root := self._root(name)) is not None:
                self.links += _FIELD_LINK.findall("".join(code.text or "" for code in root.iter("{*}instrText")))
                found = "".join(_text(root)).split("\n")
                lines += found if name == part else dict.fromkeys(found)
        return lines

    def word_lines(self) -> Iterator[str]:
        main = self._main("word/document.xml")
        for part in (main, *self._parts(main, *_NOTES)):
            yield from self._lines(part)
        margins = (line for part in self._parts(main, "header", "footer") for line in self._lines(part))
        yield from dict.fromkeys(line for line in margins if not line.strip().isdigit())

    def slide_lines(self) -> Iterator[str]:
        main = self._main("ppt/presentation.xml")
        related, root = self._related(main), self._root(main)
        ids = (value for slide in root.iter("{*}sldId") for name, value in slide.items() if name.endswith("}id"))
        for slide in (related[each][1] for each in ids if each in related):
            for part in (slide, *self._parts(slide, "notesSlide")):
                yield from self._lines(part)


def _is_hidden(element: Any, name: str) -> bool:
    if name == "r":
        return any(
            mark.get(f"{mark.tag[:-6]}val") not in ("0", "false") for mark in element.iterfind("{*}rPr/{*}vanish")
        )
    return name == "sp" and any(mark.get("type") in _SLIDE_FURNITURE for mark in element.iterfind(".//{*}ph"))


def _text(element: Any) -> Iterator[str]:
    name = local_name(element)
    if name in ("t", "v"):
        yield (element.text or "").replace("\n", " ") + ("\n" if name == "v" else "")
    elif name == "tr":
        yield as_row(piece for cell in element for piece in _text(cell))
    elif name == "p":
        yield from as_paragraph([piece for child in element for piece in _text(child)])
    elif name in _MARKS:
        yield _MARKS[name]
    elif name not in _UNSEEN and not _is_hidden(element, name):
        for child in element:
            yield from _text(child)
