"""Proposes a harvest target's settings, from its listing and a few of its pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.extract.boilerplate import in_boilerplate
from dewdrop.extract.html import parse
from dewdrop.extract.paging import paging_keyword
from dewdrop.model import Block, Document, Link, Page
from dewdrop.options.targets import Box, Target
from dewdrop.sources.listings.box import FULL_TEXTS, PICTURES, address_holds, box_contents, extension, select
from dewdrop.sources.listings.listing import Listing, parameter_count

SAMPLES = 5  # Enough pages to tell the template from content, and few enough to wait for.
COVERAGE, MIN_COVERAGE = 0.9, 0.5  # The share of a page's own text that a box must hold, on average and at worst.
HEADING_SHARE = FILES_SHARE = 0.15  # Missing either alone puts a box below COVERAGE.
LINK_DISCOUNT = 0.8  # Link text counts for little, being mostly the titles of neighbouring pages.
LISTING_SHARE = 0.25  # A page with more of its own text than this in similar links is a listing.
MAX_NESTING, MAX_CLASSES = 40, 3  # Deeper elements and later classes make brittle selectors.
SAMPLE_BLOCKS, SAMPLE_LENGTH = 40, 60  # The starts of a page's longest blocks are enough to locate its text.
MAX_BUTTON_TEXT = 30  # A longer link is a title that happens to say "download" or "PDF".

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]*\d?")
_DOWNLOAD_WORDS = ("bitstream", "download", "fulltext", "full text", "full-text", "volltext", "unduh", "pdf")


class FetchedPage(NamedTuple):
    page: Page
    document: Document


def spread(links: Sequence[Link]) -> list[Link]:
    """A few links from all along a listing, whose first entries are often unlike the rest."""
    count = min(SAMPLES, len(links))
    return [links[(2 * step + 1) * len(links) // (2 * count)] for step in range(count)]


def _shared(values_by_page: Sequence[set[str]]) -> set[str]:
    counts = Counter(value for values in values_by_page for value in values)
    return {value for value, count in counts.items() if count > max(1, len(values_by_page) / 2)}


def _template(samples: Sequence[FetchedPage]) -> set[str]:
    """The texts and addresses that most of the pages have."""
    documents = [sample.document for sample in samples]
    return _shared([{block.text for block in d.blocks} | {link.url for link in d.links} for d in documents])


def _own_blocks(document: Document, template: set[str]) -> list[Block]:
    return [block for block in document.blocks if block.text not in template and not in_boilerplate(block.place)]


def are_listings(samples: Sequence[FetchedPage], above: Sequence[Listing], target: Target) -> bool:
    """Whether most of these pages are chiefly a list of links that lead on."""
    template, known = _template(samples), {link.url for listing in above for link in listing.links}
    votes = 0
    for page, document in samples:
        listing = Listing(page.url, document, target)
        pattern = listing.main_pattern()
        entries = listing.entries(pattern) if pattern and not pattern.is_menu else []
        new = [link for link in entries if link.url not in template | known and extension(link.url) not in FULL_TEXTS]
        own = _own_blocks(document, template)
        titles = sum(len(link.text) for link in new)
        lines = [document.blocks[link.block] for link in new if link.block >= 0]
        headed = len(new) > 2 and all(re.fullmatch(r"h\d", block.tag) for block in lines)
        votes += len(new) > 1 and (headed or titles > LISTING_SHARE * sum(len(block.text) for block in own))
    return 2 * votes > len(samples)


def paging_settings(url: str, listing: Listing, entries: Sequence[Link]) -> dict[str, Any]:
    keywords = Counter(keyword for link in listing.paging if "," not in (keyword := paging_keyword(url, link)))
    if not keywords:
        return {}
    keyword = keywords.most_common(1)[0][0]
    links = [link for link in listing.paging if address_holds(link.url, [keyword])]
    mistaken = [link for link in entries if address_holds(link.url, [keyword])]
    count = parameter_count(links[0].url, "&")
    if any(parameter_count(link.url, "&") == count for link in mistaken):
        return {"paging": [link.text for link in links if "," not in link.text and len(link.text) > 2][-1:]}
    return {"paging": [keyword]} | ({"paging_count": count} if mistaken else {})


def _selectors(tree: LexborHTMLParser, node: LexborNode) -> Iterator[str]:
    """Ways to name one element, those likeliest to outlast a redesign first."""
    tag, attributes = node.tag or "", node.attributes
    if not _PLAIN_NAME.fullmatch(tag):
        return
    if _PLAIN_NAME.fullmatch(name := attributes.get("id") or ""):
        yield f"#{name}"
    written = (attributes.get("class") or "").split()[:MAX_CLASSES]
    classes = [f"{tag}.{name}" for name in written if _PLAIN_NAME.fullmatch(name)]
    if role := attributes.get("role"):
        classes += [f"{tag}[role={role}]"] if _PLAIN_NAME.fullmatch(role) else []
    names = [tag, *classes] if tag in ("article", "main", "body") else [*classes, tag]
    positions = {name: [other.mem_id for other in tree.css(name)] for name in names}
    yield from (name for name in names if len(positions[name]) == 1 and name not in ("div", "table", "td", "p"))
    yield from (f"{name}:{positions[name].index(node.mem_id) + 1}" for name in names if node.mem_id in positions[name])


def _containers(tree: LexborHTMLParser, document: Document, template: set[str]) -> list[LexborNode]:
    """The elements that lead down to the most of a page's own text, innermost first."""
    own = sorted((block.text for block in _own_blocks(document, template)), key=len, reverse=True)
    marks = [("".join(text.split())[:SAMPLE_LENGTH], len(text)) for text in own[:SAMPLE_BLOCKS]]

    def held(node: LexborNode) -> int:
        text = "".join(node.text().split())
        return sum(length for mark, length in marks if mark in text)

    path = [tree.body] if tree.body else []
    while path and len(path) < MAX_NESTING:
        children = [child for child in path[-1].iter() if child.tag not in ("script", "style", "-comment")]
        if not children or not held(child := max(children, key=held)):
            break
        path.append(child)
    return path[::-1]


def _is_file(link: Link) -> bool:
    """By its extension alone, since a picture that a script makes may well be a hit counter."""
    return extension(link.url) in PICTURES | FULL_TEXTS


def _coverage(document: Document, blocks: Sequence[Block], links: Sequence[Link], template: set[str]) -> float:
    """How much of a page's own text a box holds. Its heading and its files count for more than their length."""
    own = _own_blocks(document, template)
    texts, urls = {block.text for block in blocks}, {link.url for link in links}
    lengths = [(len(block.text) - LINK_DISCOUNT * block.linked, block.text in texts) for block in own]
    share = sum(length for length, inside in lengths if inside) / (sum(length for length, _ in lengths) or 1)
    heading = next((block for block in own if block.tag in ("h1", "h2")), None)
    files = {link.url for link in document.links if _is_file(link)} - template
    share -= HEADING_SHARE * bool(heading and heading.text not in texts)
    return share - FILES_SHARE * bool(files and not files & urls)


def box_settings(samples: Sequence[FetchedPage]) -> dict[str, Any]:
    """The smallest box that holds what is particular to every page, and the words that mark its files."""
    samples = [sample for sample in samples if sample.document.media_type == "text/html"]
    trees, template = [parse(sample.page) for sample in samples], _template(samples)
    candidates = dict.fromkeys(
        selector
        for tree, sample in zip(trees, samples, strict=True)
        for node in _containers(tree, sample.document, template)
        for selector in _selectors(tree, node)
    )
    fitting: list[tuple[int, bool, int, str, list[list[Link]]]] = []
    for order, selector in enumerate(candidates):
        box = Box.parse(selector)
        if any(len(select(tree, box)) != 1 for tree in trees):
            continue
        held = [
            box_contents(tree, box, s.page.url, s.document.encoding) for tree, s in zip(trees, samples, strict=True)
        ]
        shares = [_coverage(s.document, *inside, template) for s, inside in zip(samples, held, strict=True)]
        if sum(shares) >= COVERAGE * len(shares) and min(shares) > MIN_COVERAGE:
            size = sum(len(block.text) for blocks, _ in held for block in blocks)
            rank = 0 if selector in ("article", "main") else 2 if box.number and not selector.startswith("table") else 1
            fitting.append((size, selector == "body", rank * len(candidates) + order, selector, [h[1] for h in held]))
    if not fitting:
        return {}
    *_, selector, links = min(fitting, key=lambda fit: fit[:3])
    own_links = [link for page_links in links for link in page_links if link.url not in template]
    icons = [link for page_links in links for link in page_links if link.url in template and link.tag == "img"]
    return {"box": selector, "image": _image_words(own_links, icons), "fulltext": _full_text_words(own_links)}


def _image_words(links: Sequence[Link], icons: Sequence[Link]) -> list[str]:
    """Words for the pages' own pictures that fit none of the icons beside them."""
    urls = [link.url for link in links if link.tag == "img" or extension(link.url) in PICTURES]
    kinds = sorted({"." + extension(url) for url in urls})
    folder = commonpath([dirname(re.split(r"\d", unquote(urlsplit(url).path))[0]) for url in urls] or ["/"]).rstrip("/")
    for words in ([folder + "/"] if folder and "," not in folder else [], kinds if "." not in kinds else []):
        if words and not any(address_holds(link.url, words) for link in icons):
            return words
    return []


def _full_text_words(links: Sequence[Link]) -> list[str]:
    words: set[str] = set()
    for link in links:
        if extension(link.url) in FULL_TEXTS:
            words.add("pdf" if extension(link.url) == "pdf" else "." + extension(link.url))
        elif link.tag != "img" and not _is_file(link) and len(link.text) < MAX_BUTTON_TEXT:
            words.update([word for word in _DOWNLOAD_WORDS if word in f"{link.url} {link.text}".lower()][:1])
    return sorted(words)
