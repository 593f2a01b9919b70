"""Groups a results page's links into runs that share a path of tags and a form of address. One may be the results."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from dewdrop import urls
from dewdrop.extract.html import Addresses
from dewdrop.extract.scripts import addresses_in
from dewdrop.sources.forms.results.outline import Element, ResultsOutline
from dewdrop.sources.forms.results.scripts import effect_of

MAX_ROW_ELEMENTS = 8  # A row that is a run of siblings, such as a heading and some paragraphs, has no more.
MAX_ROW_DEPTH = 12  # A link lies at most this deep in its row.
MAX_LINK_PIECES = 100  # An unclosed <a> would otherwise take the rest of the page as its text.
_ROW_TAGS = ("tr", "li", "article", "p", "div", "dt")


@dataclass(slots=True)
class Anchor:
    element: Element
    url: str
    text: str

    @property
    def path(self) -> str:
        return "/".join(self.element.path) + ("*" if self.element.aside else "")


@dataclass(slots=True)
class LinkedRow:
    anchor: Anchor
    start: int
    end: int


@dataclass
class LinkRun:
    path: str
    shape: str
    anchors: list[Anchor] = field(default_factory=list)
    """In the page's order. An address may repeat."""

    @property
    def layout(self) -> str:
        return f"{self.path} {self.shape}"

    def rows(self) -> list[LinkedRow]:
        """Each address once, with the largest part of the page that holds it and not its neighbours."""
        first: dict[str, Anchor] = {}
        for anchor in self.anchors:
            known = first.setdefault(urls.plain(anchor.url), anchor)
            known.text = known.text or anchor.text
        anchors = list(first.values())
        holders = [_holder(anchors, position) for position in range(len(anchors))]
        rows, gap = [], 1
        for anchor, holder, following in zip(anchors, holders, [*holders[1:], None], strict=True):
            end = holder.end
            # A row may go on in the elements that follow, as a definition follows its term.
            if holder.parent and len(anchors) > 1:
                gap = following.rank - holder.rank if following and following.parent is holder.parent else gap
                beyond = holder.parent.children[holder.rank + min(gap, MAX_ROW_ELEMENTS) :][:1] if gap > 0 else []
                end = beyond[0].start if beyond else holder.parent.end
            rows.append(LinkedRow(anchor, holder.start, max(end, holder.end)))
        return rows


def _holder(anchors: list[Anchor], position: int) -> Element:
    neighbours = [
        other.element for other in anchors[max(0, position - 1) : position + 2] if other is not anchors[position]
    ]
    element = anchors[position].element
    for _ in range(MAX_ROW_DEPTH):
        if not element.parent or any(map(element.parent.holds, neighbours)):
            break
        is_in_item = {"li", "article"} & set(element.parent.path[-2:])
        if not neighbours and ((element.tag in _ROW_TAGS and not is_in_item) or element.parent.tag == "body"):
            break
        element = element.parent
    return element


def anchors_in(outline: ResultsOutline, addresses: Addresses, code: str) -> list[Anchor]:
    anchors = []
    for element in outline.elements:
        if element.tag != "a" and "onclick" not in element.node.attrs:
            continue
        attributes = element.node.attributes
        reference = (attributes.get("href") or "#").strip() or "#"
        if not addresses.is_elsewhere(reference) or reference.lower().startswith("javascript:"):
            handler = f"{reference};{attributes.get('onclick') or ''}"
            effect = effect_of(handler, code) if "(" in handler or "=" in handler else None
            reference = effect.address if effect else next(iter(addresses_in(handler)), "")
        if reference and (url := addresses.resolve(reference)):
            text = outline.text(element.start, min(element.end, element.start + MAX_LINK_PIECES))
            anchors.append(Anchor(element, url, text or attributes.get("title") or ""))
    return anchors


def shape_of(url: str) -> str:
    """What the addresses of one kind of record share, even when each has its own name in the path."""
    parts = urls.split(urls.without_tokens(url))
    folders = parts.path.strip("/").split("/")
    start = re.sub(r"\d+", "#", folders[0]) if len(folders) > 1 or (parts.query and "." in folders[0]) else ""
    script = re.sub(r"\d+", "#", folders[-1]) if parts.query and len(folders) > 1 and "." in folders[-1] else ""
    names = sorted({name for name, value in urls.parameters(urls.plain(url)) if value})
    return f"{start}/{len(folders)}/{script}?{'&'.join(names)}"


def runs_of(anchors: list[Anchor]) -> list[LinkRun]:
    runs: defaultdict[tuple[str, str], list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        runs[anchor.path, shape_of(anchor.url)].append(anchor)
    return [LinkRun(path, shape, members) for (path, shape), members in runs.items()]
