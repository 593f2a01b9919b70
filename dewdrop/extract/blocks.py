"""Cuts an HTML element into blocks of text (paragraphs, headings, cells) and the links in them."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from dewdrop import urls
from dewdrop.extract.media import media_of
from dewdrop.extract.players import embedded_player
from dewdrop.extract.scripts import addresses_in, looks_like_address
from dewdrop.extract.strings import paragraphs, shorten, tidy
from dewdrop.model import Block, Link, Media

MAX_PLACE = 400  # A block's path of elements stops growing here, since unclosed tags nest without end.
MAX_NAME = 40  # This much of an id or class tells it from others; the rest is often generated.
MAX_LEAD = 40  # Longer bold words are emphasis, not a label.
MAX_LINK_TEXT = 300  # A longer text is a whole passage inside an unclosed <a>.
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th", "dt", "dd"})

# Ids on other elements name a section of one page, not a part of the layout.
_LAYOUT = frozenset("div table td ul ol nav header footer aside main form center".split())  # noqa: SIM905
_PREFORMATTED = frozenset({"pre", "xmp", "plaintext", "listing"})
BLOCKS = frozenset(
    "address article blockquote body caption details dialog dir dl fieldset figcaption figure hgroup html label "  # noqa: SIM905
    "legend li marquee menu noscript p search section summary tr".split()
).union(_LAYOUT, _PREFORMATTED, HEADINGS, CELLS)
NOT_CONTENT = frozenset(
    "script style template head title textarea svg datalist noframes noembed rt rp annotation option canvas".split()  # noqa: SIM905
)
_SOURCES = {"area": "href", "frame": "src", "iframe": "src", "embed": "src", "object": "data", "img": "src"}
_PLAYERS = frozenset({"audio", "video"})
_WITH_FALLBACK = _PLAYERS | {"object"}
_LEADS = frozenset({"b", "strong", "span", "em", "i"})
_LABEL_CLASS = re.compile(r"label|key|term|bold|field-?name", re.I)
_SPECIAL = frozenset({"a", "br", "hr", "select", "button", "input", *_SOURCES, *_PLAYERS}) | BLOCKS | NOT_CONTENT
_ROLES = {
    "navigation": "nav",
    "main": "main",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "search": "search",
    "dialog": "dialog",
}
# Most links are of this plain kind, and joining addresses in full is a quarter of the work of reading a page.
_SIBLING = re.compile(r"[\w-][\w.-]*(?:/[\w-][\w.-]*)*", re.A)
_EDIT_LINK = re.compile(r"\[ ?(?:edit|bearbeiten|modifier)\b[^\[\]]{0,40}\]", re.I)
_NOT_NAME = re.compile(r"[^A-Za-z_-]+")

Attributes = dict[str, str | None]


@dataclass
class Addresses:
    """Resolves the references of one page, each once."""

    base: str
    encoding: str = "utf-8"
    is_rendered: bool = False
    _known: dict[str, str | None] = field(default_factory=dict)

    def route(self, reference: str) -> str:
        """Only a page's scripts can give a meaning to a route within it."""
        if "#" not in reference or (reference[0] == "#" and not self.is_rendered):
            return ""
        return urls.route_of(reference, self.is_rendered and reference[0] == "#")

    def is_elsewhere(self, reference: str) -> bool:
        return bool(reference) and (reference[0] != "#" or bool(self.route(reference)))

    def resolve(self, reference: str) -> str | None:
        if route := self.route(reference):
            url = self.resolve(reference.partition("#")[0])
            return url and url + route
        reference = reference.partition("#")[0]
        if reference not in self._known:
            if _SIBLING.fullmatch(reference) and (folder := self.resolve("./")):
                self._known[reference] = folder + reference
            else:
                self._known[reference] = urls.resolve(self.base, reference, self.encoding)
        return self._known[reference]


def contents(element: LexborNode, addresses: Addresses) -> tuple[list[Block], list[Link]]:
    """An element's blocks and links. An address is listed once a block, and links within the page are left out."""
    return contents_and_media(element, addresses)[:2]


def contents_and_media(element: LexborNode, addresses: Addresses) -> tuple[list[Block], list[Link], list[Media]]:
    walk = _Walk(addresses)
    walk.run(element)
    return walk.blocks, list(walk.links.values()), walk.media


def _step(tag: str, attributes: Attributes) -> str:
    """An element's part of `Block.place`: `tag#id.class`, without the numbers that differ from page to page."""
    step = _ROLES.get(attributes.get("role") or "", tag)
    if tag in _LAYOUT and (name := attributes.get("id")):
        step += "#" + _NOT_NAME.sub("", name[:MAX_NAME])
    if names := (attributes.get("class") or "").split(None, 1):
        step += "." + _NOT_NAME.sub("", names[0][:MAX_NAME])
    return step


class _Walk:
    """One pass in document order, without recursion, since unclosed tags nest thousands deep."""

    def __init__(self, addresses: Addresses) -> None:
        self.blocks: list[Block] = []
        self.links: dict[tuple[str, str, int, str], Link] = {}
        self.media: list[Media] = []
        self._addresses = addresses
        self._target = self._lead = ""
        self._has_text = False
        self._pieces: list[str] = []
        self._waiting: list[tuple[str, str, str, str, str, bool]] = []
        self._linked = 0
        self._anchors = 0
        self._fallbacks = 0
        """How many players are open. Their text is for browsers that cannot play them, but their links count."""
        self._place, self._tag, self._row = "", "p", 0
        self._outer: list[tuple[str, str, int]] = []
        self._rows = 0
        self._new_cell = ""
        self._term_row = 0

    def run(self, root: LexborNode) -> None:
        pieces = self._pieces
        ancestors: list[tuple[LexborNode, str]] = []
        node: LexborNode | None = root
        while True:
            if node is None:
                node, closing = ancestors.pop()
                if closing:
                    self._close(closing)
            elif (tag := node.tag or "") == "-text":
                pieces.append(text := "" if self._fallbacks else node.text_content or "")
                if self._anchors:
                    self._linked += len(text.strip())
                self._has_text = self._has_text or not text.isspace()
            elif (opened := self._open(node, tag) if tag in _SPECIAL else "") is not None:
                if not self._has_text and tag in _LEADS:
                    self._note_lead(node, tag)
                ancestors.append((node, opened))
                node = node.first_child
                continue
            if not ancestors:
                break
            node = node.next
        self._flush()

    def _note_lead(self, node: LexborNode, tag: str) -> None:
        if tag in ("b", "strong") or _LABEL_CLASS.search(node.attrs.get("class") or ""):
            self._lead = tidy(node.text())

    def _open(self, node: LexborNode, tag: str) -> str | None:
        """What to close after the element's children, or None if they are not content."""
        if tag in NOT_CONTENT:
            return None
        attributes = node.attributes
        if handler := attributes.get("onclick"):
            self._script_links(handler, "")
        if tag in BLOCKS:
            self._open_block(tag, attributes)
            if reference := attributes.get("data-href"):
                self._link(reference, "", "a", {})
            return tag
        if tag == "a":
            return self._open_anchor(node, attributes)
        if tag in ("br", "hr"):
            self._flush()
            return None
        if tag == "img" or tag in _PLAYERS:
            self.media += media_of(node, self._addresses.resolve, self._place, self._target if self._anchors else "")
        elif tag in ("iframe", "embed", "object") and (player := embedded_player(node, self._addresses.resolve)):
            self.media.append(Media(player, "player", self._place))
        if tag == "select":
            for option in node.css("option[value]"):
                if looks_like_address(value := option.attributes["value"] or ""):
                    self._link(value, option.text(), "a", {})
        elif tag in _SOURCES:
            source = attributes.get(_SOURCES[tag]) or ""
            if tag == "img":
                source = attributes.get("data-src") or source
            self._link(source, attributes.get("alt") or attributes.get("title") or "", tag, attributes)
        self._pieces.append(" ")
        if tag not in _WITH_FALLBACK:
            return None
        self._fallbacks += 1
        return tag

    def _open_block(self, tag: str, attributes: Attributes) -> None:
        self._flush()
        self._outer.append((self._place, self._tag, self._row))
        if tag not in ("body", "html") and len(self._place) < MAX_PLACE:
            step = _step(tag, attributes) if attributes else tag
            self._place = f"{self._place}/{step}" if self._place else step
        if tag == "tr" or tag == "dt":
            self._rows += 1
            self._row = self._rows
        elif tag == "dd":
            self._row = self._term_row
        elif tag == "table":
            self._row, self._new_cell = 0, ""
        if tag in CELLS:
            self._new_cell = tag
        if self._tag not in HEADINGS:
            self._tag = tag if tag in HEADINGS or tag in ("li", "caption") else "pre" if tag in _PREFORMATTED else "p"

    def _open_anchor(self, node: LexborNode, attributes: Attributes) -> str | None:
        reference = (attributes.get("href") or "").strip()
        if not reference:
            return ""
        self._target = ""
        if not self._addresses.is_elsewhere(reference):
            # A mark such as ¶ beside a heading.
            if len(text := node.text().strip()) in (1, 2) and not any(map(str.isalnum, text)):
                return None
        elif reference.lower().startswith("javascript:"):
            self._script_links(reference, node.text())
            self._target = next(filter(None, map(self._addresses.resolve, addresses_in(reference))), "")
        else:
            self._target = self._addresses.resolve(reference) or ""
            text = node.text().strip()
            if not text and (image := node.css_first("img[alt]")):
                text = image.attributes["alt"] or ""
            self._link(reference, text or attributes.get("title") or "", "a", attributes)
        self._anchors += 1
        return "a"

    def _close(self, tag: str) -> None:
        if tag == "a":
            self._anchors -= 1
            return
        if tag in _WITH_FALLBACK:
            self._fallbacks -= 1
            return
        self._flush()
        if tag in CELLS:
            self._new_cell = ""
            if tag in ("dt", "dd"):
                self._term_row = self._row
        self._place, self._tag, self._row = self._outer.pop()

    def _script_links(self, script: str, text: str) -> None:
        for reference in addresses_in(script):
            self._link(reference, text, "a", {})

    def _link(self, reference: str, text: str, tag: str, attributes: Attributes) -> None:
        if self._addresses.is_elsewhere(reference) and (url := self._addresses.resolve(reference)):
            rel, media_type = attributes.get("rel"), attributes.get("type")
            text = shorten(tidy(text), MAX_LINK_TEXT)
            rel = tidy(rel).lower() if rel else ""
            self._waiting.append((url, text, tag, rel, tidy(media_type or ""), "#" in reference))

    def _flush(self) -> None:
        if not (self._pieces or self._waiting):
            return
        raw = "".join(self._pieces)
        self._pieces.clear()
        first = len(self.blocks)
        if raw and not raw.isspace():
            if self._tag in HEADINGS and self._linked:
                raw = _EDIT_LINK.sub("", raw)
            for text in paragraphs(raw) if self._tag == "pre" else (tidy(raw),):
                if text:
                    # The first block of a cell carries the cell's tag, which marks where cells begin.
                    tag = self._new_cell if self._new_cell and self._tag not in HEADINGS else self._tag
                    linked = min(self._linked, len(text))
                    is_led = len(self._lead) <= MAX_LEAD and text.startswith(self._lead)
                    self.blocks.append(Block(text, self._place, tag, linked, self._row, is_led * len(self._lead)))
                    self._linked -= linked
                    self._new_cell = ""
        self._linked, self._lead, self._has_text = 0, "", False
        block = first if len(self.blocks) > first else -1
        for url, text, tag, rel, media_type, has_fragment in self._waiting:
            # Links that differ only after the # are one address, but may be several values of a field.
            key = (url, tag, block, text if has_fragment else "")
            known = self.links.get(key)
            if known is None or (text and not known.text):
                self.links[key] = Link(url, text, tag, rel, block, media_type)
        self._waiting.clear()
