"""Reads an entry's own page (a final page), keeping only the element that the target selects (its box)."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from lxml import etree
from msgspec import structs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.extract.blocks import contents_and_media
from dewdrop.extract.html import addresses_of, parse
from dewdrop.extract.reader import read
from dewdrop.model import Block, Document, Link, Media, Page, Problem, Reason
from dewdrop.options.targets import Box, Target

PICTURES = frozenset({"avif", "bmp", "gif", "jp2", "jpeg", "jpg", "png", "svg", "tif", "tiff", "webp"})
FULL_TEXTS = frozenset({"djvu", "doc", "docx", "epub", "odt", "pdf", "ps", "rtf"})
MIN_KEPT_SHARE = 1 / 3  # An edit keeps more of a text's words than this; a redesign or an error page does not.
_MARK = "data-dewdrop-box"


def extension(url: str) -> str:
    return PurePosixPath(urlsplit(url).path).suffix[1:].lower()


def holds(text: str, keyword: str) -> bool:
    """Whether the text holds the keyword, in any letter case. `*` stands for anything."""
    text, start = text.casefold(), 0
    for piece in keyword.casefold().split("*"):
        if (start := text.find(piece, start)) < 0:
            return False
        start += len(piece)
    return True


def address_holds(url: str, keywords: Iterable[str]) -> bool:
    """Whether an address holds any keyword. Its host is left out, unless the keyword is itself an address."""
    local = url[url.find("/", url.find("//") + 2) :]
    return any(holds(unquote(url if "://" in keyword else local), unquote(keyword)) for keyword in keywords)


def is_marked(link: Link, keywords: Sequence[str]) -> bool:
    return address_holds(link.url, keywords) or any(holds(link.text, keyword) for keyword in keywords)


def select(tree: LexborHTMLParser, box: Box) -> list[LexborNode]:
    """The box's elements, in order, none inside another."""
    if box.is_xpath:
        found = _by_xpath(tree, box.selector)
    else:
        found = list({node.mem_id: node for node in tree.css(box.selector)}.values())
    if box.number:
        return found[box.number - 1 : box.number]
    chosen = {node.mem_id for node in found}
    return [node for node in found if not _is_inside(node, chosen)]


def _is_inside(node: LexborNode, others: set[int]) -> bool:
    parent = node.parent
    while parent is not None and parent.mem_id not in others:
        parent = parent.parent
    return parent is not None


def _by_xpath(tree: LexborHTMLParser, path: str) -> list[LexborNode]:
    """lxml finds the elements, and a number on each leads back to the tree that everything else reads."""
    nodes = tree.css("*")
    for number, node in enumerate(nodes):
        node.attrs[_MARK] = str(number)
    root: Any = etree.fromstring((tree.html or "").encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if not (found := root.xpath(path)):
        # A path written from the page's source lacks the <tbody> that browsers add.
        etree.strip_tags(root, "tbody")
        found = root.xpath(path)
    elements = (item.getparent() if hasattr(item, "is_text") else item for item in found)
    numbers = {element.get(_MARK, "") for element in elements if etree.iselement(element)} - {""}
    return [nodes[number] for number in sorted(map(int, numbers))]


def box_contents(
    tree: LexborHTMLParser, box: Box, url: str, encoding: str
) -> tuple[list[Block], list[Link], list[Media]]:
    addresses = addresses_of(tree, url, encoding)
    blocks: list[Block] = []
    links: list[Link] = []
    media: list[Media] = []
    rows = 0
    for element in select(tree, box):
        more_blocks, more_links, more_media = contents_and_media(element, addresses)
        # Each element numbers its own blocks and rows.
        links += [
            structs.replace(link, block=link.block + len(blocks)) if link.block >= 0 else link for link in more_links
        ]
        blocks += [structs.replace(block, row=block.row and block.row + rows) for block in more_blocks]
        rows += max((block.row for block in more_blocks), default=0)
        media += more_media
    return blocks, links, media


def read_final(page: Page, target: Target) -> Document:
    """The document with only the box's text, links and media. A file is its own box.

    If the page is a listing too, the rest of its links are there too, in no block.
    """
    document = read(page)
    if document.media_type != "text/html":
        document.full_texts = [page.url] if document.blocks else []
        return document
    links = document.links
    if target.box:
        box, whole = Box.parse(target.box), links
        document.blocks, links, document.media = box_contents(parse(page), box, page.url, document.encoding)
        document.links = links + [structs.replace(link, block=-1) for link in whole if not target.final_depth]
    links = [link for link in links if link.tag not in ("link", "script")]
    pictures = [link for link in links if _is_picture(link, target.image)]
    document.images = list(dict.fromkeys(link.url for link in pictures))
    document.full_texts = list(dict.fromkeys(link.url for link in links if _is_full_text(link, target.fulltext)))
    if not document.blocks and (caption := next((link.text for link in pictures if link.text), "")):
        document.blocks = [Block(caption)]
    elif not document.blocks and target.image and pictures and document.title:
        document.blocks = [Block(document.title)]
    if target.box and not document.blocks:
        document.problem = Problem(Reason.EMPTY_BOX)
    return document


def without_outer_links(document: Document) -> Document:
    """Links in no block are the surrounding page's, or a browser's finds. The box's own files are listed apart."""
    return structs.replace(document, links=[link for link in document.links if link.block >= 0])


def _is_picture(link: Link, keywords: Sequence[str]) -> bool:
    if keywords:
        return is_marked(link, keywords) and extension(link.url) not in FULL_TEXTS
    return link.tag == "img" or extension(link.url) in PICTURES


def _is_full_text(link: Link, keywords: Sequence[str]) -> bool:
    # A link marked "PDF" often shows pdf.gif.
    if link.tag == "img":
        return False
    return is_marked(link, keywords) if keywords else extension(link.url) in FULL_TEXTS


def is_replaced(old: Document, new: Document) -> bool:
    """Whether a box has lost nearly all that it said."""
    before, after = (set(re.findall(r"\w+", document.text.lower())) for document in (old, new))
    return len(before & after) < MIN_KEPT_SHARE * len(before)
