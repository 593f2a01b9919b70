"""Cuts a page into runs of text where extract/blocks.py cuts it into blocks, but keeps the elements around each."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.extract.blocks import BLOCKS, HEADINGS, MAX_PLACE, NOT_CONTENT
from dewdrop.extract.boilerplate import position_of
from dewdrop.extract.strings import tidy

_SKIPPED = NOT_CONTENT | {"select", "button", "input", "audio", "video", "embed", "noscript"}
_LEAVES = frozenset({"img", "iframe", "br", "hr"})


class Wrapper:
    """It knows the nearest link, cell, table, figure and heading that it is, or is in."""

    def __init__(self, node: LexborNode, parent: "Wrapper | None") -> None:
        self.node, self.parent, self.tag = node, parent, node.tag or ""
        self.is_block = self.tag in BLOCKS
        self.block: Wrapper = parent.block if parent and not self.is_block else self
        self.link: Wrapper | None = self if self.tag == "a" else parent and parent.link
        self.cell: Wrapper | None = self if self.tag in ("td", "th") else parent and parent.cell
        self.table: Wrapper | None = self if self.tag == "table" else parent and parent.table
        self.figure: Wrapper | None = self if self.tag == "figure" else parent and parent.figure
        self.heading: str = self.tag if self.tag in HEADINGS else parent.heading if parent else ""
        self.place: str = parent.place if parent else ""
        if self.is_block and self.tag not in ("html", "body") and len(self.place) < MAX_PLACE:
            name = (node.attrs.get("class") or "").strip().partition(" ")[0]
            step = f"{self.tag}#{node.attrs.get('id') or ''}.{name}".replace("/", "")
            self.place = f"{self.place}/{step}".lstrip("/")

    @property
    def is_in_menu(self) -> bool:
        return any(region.is_boilerplate for region in position_of(self.place).regions)

    def lineage(self, until: Container["Wrapper"] = ()) -> list["Wrapper"]:
        """The outermost first, and itself last."""
        found: list[Wrapper] = []
        element: Wrapper | None = self
        while element and element not in until:
            found.append(element)
            element = element.parent
        return found[::-1]


@dataclass(eq=False)
class TextRun:
    block: Wrapper
    parts: list[tuple[Wrapper, str | Wrapper]] = field(default_factory=list)
    """Each text, picture, frame, line break and empty anchor, after the element that holds it."""
    is_kept: bool = False

    @cached_property
    def text(self) -> str:
        raw = "".join(part if isinstance(part, str) else " " for _, part in self.parts)
        return "\n".join(map(tidy, raw.split("\n\n"))).strip() if self.block.tag == "pre" else tidy(raw)


def runs_of(tree: LexborHTMLParser) -> list[TextRun]:
    """Without recursion, since unclosed tags nest thousands deep."""
    if not tree.body:
        return []
    holder, node = Wrapper(tree.body, None), tree.body.first_child
    runs = [TextRun(holder)]
    while node or holder.parent:
        if node is None:
            assert holder.parent
            runs += [TextRun(holder.parent.block)] if holder.is_block else []
            holder, node = holder.parent, holder.node
        elif node.tag == "-text":
            runs[-1].parts.append((holder, node.text_content or ""))
        elif node.tag in _LEAVES or (node.tag == "a" and not node.first_child):
            leaf = Wrapper(node, holder)
            leaf.tag = "br" if leaf.tag == "hr" else leaf.tag
            runs[-1].parts.append((holder, leaf))
            runs += [TextRun(holder.block)] if leaf.tag == "br" else []
        elif node.is_element_node and node.tag not in _SKIPPED:
            holder, node = (element := Wrapper(node, holder)), node.first_child
            runs += [TextRun(element)] if element.is_block else []
            continue
        node = node.next
    return runs
