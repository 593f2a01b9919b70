"""A page as a tree that XPath can search, and the lines of text in any part of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from dewdrop.extract.blocks import BLOCKS, NOT_CONTENT
from dewdrop.extract.strings import tidy

Element: TypeAlias = Any
"""lxml's. Its stubs cannot tell an element from the other things that XPath gives."""
Piece = tuple[str, Element]
"""A text node, with the element that holds it."""

SILENT = NOT_CONTENT | {"select", "noscript", "iframe", "audio", "video", "object"}
BREAKS = BLOCKS | {"br", "hr", "tbody", "thead", "tfoot", "button"}
_LETTER = re.compile(r"[^\W_]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(markup: str) -> Element:
    """The tree that a browser would build, without scripts. lxml alone nests unclosed tags differently."""
    browsers = LexborHTMLParser(_NOT_IN_XML.sub(" ", markup))
    browsers.strip_tags(["script"])
    # XPath's normalize-space() takes a no-break space for a letter.
    mended = _NOT_IN_XML.sub(" ", browsers.html or "<html>").replace("&nbsp;", " ")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(mended.encode(), parser)


@lru_cache(maxsize=2048)
def compiled(xpath: str) -> etree.XPath:
    return etree.XPath(xpath)


def select(start: Element, xpath: str, **variables: Any) -> list[Any]:
    """Elements and strings, in the page's order."""
    found = compiled(xpath)(start, **variables) if xpath else []
    return found if isinstance(found, list) else [str(found)]


def elements(start: Element, xpath: str) -> list[Element]:
    return [node for node in select(start, xpath) if not isinstance(node, str | tuple)]


def ancestry(element: Element) -> list[Element]:
    """The element, then each that holds it."""
    chain = [element]
    while (element := element.getparent()) is not None:
        chain.append(element)
    return chain


def owner_of(node: Any) -> Element | None:
    """The element that a node is, or that holds it if it is text."""
    if not isinstance(node, str | tuple):
        return node
    text: Any = node
    owner = text.getparent() if hasattr(text, "getparent") else None
    return owner.getparent() if owner is not None and text.is_tail else owner


def has_words(text: str | None) -> bool:
    return bool(text and _LETTER.search(text))


@dataclass(slots=True, eq=False)
class Line:
    """Text between two breaks or edges of blocks."""

    text: str
    pieces: list[Piece]

    @property
    def holder(self) -> Element:
        """The innermost element around all its words."""
        if len(self.pieces) == 1:
            return self.pieces[0][1]
        owners = [owner for text, owner in self.pieces if has_words(text)] or [self.pieces[0][1]]
        if all(owner is owners[0] for owner in owners):
            return owners[0]
        shared = set.intersection(*(set(ancestry(owner)) for owner in set(owners)))
        return next((element for element in ancestry(owners[0]) if element in shared), owners[0])

    def links(self) -> tuple[list[tuple[str, Element]], str]:
        """The text and element of each link, and the text outside them."""
        texts: dict[Element, str] = {}
        for text, owner in self.pieces:
            link = link_around(owner)
            texts[link] = texts.get(link, "") + text
        rest = texts.pop(None, "")
        return [(tidy(text), link) for link, text in texts.items() if text.strip()], rest


def link_around(element: Element) -> Element | None:
    while element is not None and element.tag != "a":
        element = element.getparent()
    return element if element is not None and element.get("href") else None


def _pieces(top: Element) -> Iterator[Piece | None]:
    """None marks a break."""
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in BREAKS:
            yield None
        if event == "end":
            if element.tail and element is not top:
                yield element.tail, element.getparent()
        elif tag in SILENT and element is not top:
            walk.skip_subtree()
        elif element.text:
            yield element.text, element


def _follows(node: Any, before: Any) -> bool:
    """Whether nothing stands between two nodes."""
    if isinstance(node, str):
        return bool(getattr(node, "is_tail", False)) and node.getparent() is before  # type: ignore[attr-defined]
    if not isinstance(before, str):
        return node.getprevious() is before and not before.tail
    if not (getattr(before, "is_tail", False) or getattr(before, "is_text", False)):
        return False
    text: Any = before
    return bool(node.getprevious() is text.getparent() if text.is_tail else node.getparent() is text.getparent())


def _pieces_of(nodes: list[Any]) -> Iterator[Piece | None]:
    # Elements that are selected with the text between them are one run. Alone, each is a value of its own.
    is_run, before = any(isinstance(node, str) for node in nodes), None
    for node in nodes:
        if not (is_run and before is not None and _follows(node, before)):
            yield None
        if isinstance(node, str):
            yield str(node), etree.Element("span") if (owner := owner_of(node)) is None else owner
        elif not isinstance(node, tuple) and not (is_run and node.tag in SILENT):
            yield from _pieces(node)
        before = node


def lines_of(nodes: Iterable[Any]) -> list[Line]:
    lines: list[Line] = []
    held: list[Piece] = []
    for piece in (*_pieces_of(list(nodes)), None):
        if piece:
            held.append(piece)
        elif held:
            if text := tidy("".join(text for text, _ in held)):
                lines.append(Line(text, held))
            held = []
    return lines


def text_of(element: Element) -> str:
    """As XPath's normalize-space() gives it."""
    text = etree.tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text
    return " ".join(text.split()) if text else ""
