"""A page as a flat list of text pieces, with each element's span in it, so that any part is quick to measure."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from dewdrop.extract.boilerplate import is_beside_results
from dewdrop.extract.strings import tidy

BREAK = "\x1e"
"""Marks the edge of a block. It counts as white space."""
NUMBER = "data-dewdrop-number"
WRAPPER_SHARE = 0.85  # An element that holds this share of the page is no sidebar, even if it is named after one.
_INLINE = frozenset("a b i u em strong font span small big mark sup sub tt code nobr cite abbr time bdi".split())  # noqa: SIM905
_NOT_IN_PATH = _INLINE | {"tbody", "form", "center"}
_SILENT = frozenset({"script", "style", "head", "select", "textarea", "svg", "template", "noscript"})


@dataclass(slots=True, eq=False)
class Element:
    node: LexborNode
    tag: str
    parent: "Element | None"
    path: tuple[str, ...]
    """The tags of the three innermost blocks around it. Rows share them even if each leaves a tag unclosed."""
    aside: bool
    """It lies in what the page calls navigation, a sidebar or facets."""
    start: int
    end: int = 0
    rank: int = 0
    """Its index among its parent's children."""
    children: "list[Element]" = field(default_factory=list)

    def holds(self, other: "Element") -> bool:
        return self.start <= other.start < self.end


def masked(text: str, query: str) -> str:
    """Text without what changes from one search to the next: the query and any numbers."""
    return re.sub(r"\d+", "#", " ".join(text.lower().replace(query.lower(), "").split()))


def masks(text: str, query: str) -> set[str]:
    """Masked with and without the query, which the page may be repeating or may have said anyway."""
    return {masked(text, ""), masked(text, query)} if query and query.lower() in text.lower() else {masked(text, "")}


class ResultsOutline:
    def __init__(self, root: LexborNode, template: Set[str] = frozenset(), query: str = "") -> None:
        """`template` holds the `masked` texts that the site shows whatever it finds."""
        self.pieces: list[str] = []
        self.elements: list[Element] = []
        self._walk(root)
        for element in self.elements:
            is_part = element.end - element.start < WRAPPER_SHARE * len(self.pieces)
            element.aside = (element.aside and is_part) or bool(element.parent and element.parent.aside)
        self._own_lengths = [0]
        for piece in self.pieces:
            length = len(piece.strip())
            is_template = length > 1 and not piece.strip().isdigit() and not template.isdisjoint(masks(piece, query))
            is_mark = length == 1 and not piece.strip().isalnum()
            self._own_lengths.append(self._own_lengths[-1] + (0 if is_template or is_mark else length))

    def text(self, start: int, end: int) -> str:
        return tidy("".join(self.pieces[start:end]))

    def text_of(self, element: Element) -> str:
        return self.text(element.start, element.end)

    def own_length(self, start: int, end: int) -> int:
        """How many characters of a span are not the template's."""
        return self._own_lengths[end] - self._own_lengths[start]

    def numbered_markup(self) -> str:
        """The page's HTML, with each element's index in the attribute NUMBER, to match it in another parser's tree."""
        for number, element in enumerate(self.elements):
            element.node.attrs[NUMBER] = str(number)
        markup = self.elements[0].node.html or ""
        for element in self.elements:
            del element.node.attrs[NUMBER]
        return markup

    def tagged(self, *tags: str) -> Iterator[Element]:
        return (element for element in self.elements if element.tag in tags)

    def _walk(self, root: LexborNode) -> None:
        """Without recursion, since unclosed tags nest thousands deep."""
        current: Element | None = self._open(root, root.tag or "", None)
        node = root.first_child
        while current:
            if node is None:
                self.pieces.append("" if current.tag in _INLINE else BREAK)
                current.end = len(self.pieces)
                node, current = current.node.next, current.parent
            elif (tag := node.tag or "-") == "-text":
                self.pieces.append(node.text_content or "")
                node = node.next
            elif tag[0] in "-_!" or tag in _SILENT:
                node = node.next
            else:
                current = self._open(node, tag, current)
                node = node.first_child

    def _open(self, node: LexborNode, tag: str, parent: Element | None) -> Element:
        path, aside = parent.path if parent else (), False
        if tag not in _NOT_IN_PATH and path[-1:] != (tag,):
            path = (*path[-2:], tag)
        if tag not in _INLINE:
            names = f"{node.attrs.get('class') or ''} {node.attrs.get('id') or ''}"
            aside = is_beside_results(tag, names)
        element = Element(node, tag, parent, path, aside, len(self.pieces))
        if parent:
            element.rank = len(parent.children)
            parent.children.append(element)
        self.elements.append(element)
        self.pieces.append("" if tag in _INLINE else BREAK)
        return element
