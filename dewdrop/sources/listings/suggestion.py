"""Proposes a harvest target's settings, from its listing and a few of its pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from dewdrop.extract.html import parse
from dewdrop.extract.paging import paging_keyword
from dewdrop.extract.strings import decode
from dewdrop.learn.content import content_select
from dewdrop.learn.samples import Sample, spread
from dewdrop.learn.study import Site, Study
from dewdrop.learn.templates import Group, PageShape
from dewdrop.model import Document, Link, Page
from dewdrop.options.targets import Box
from dewdrop.plan.tree import Element, elements
from dewdrop.sources.listings.box import FULL_TEXTS, PICTURES, address_holds, box_contents, extension, select
from dewdrop.sources.listings.listing import Listing, parameter_count
from dewdrop.urls import site_of

SAMPLES = 5  # Enough pages to tell the template from content, and few enough to wait for.
MAX_BUTTON_TEXT = 30  # A longer link is a title that happens to say "download" or "PDF".

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]*")
_DOWNLOAD_WORDS = ("bitstream", "download", "fulltext", "full text", "full-text", "volltext", "unduh", "pdf")


class FetchedPage(NamedTuple):
    page: Page
    document: Document


def sampled(links: Sequence[Link]) -> list[Link]:
    """A few links from all along a listing, whose first entries are often unlike the rest."""
    count = min(SAMPLES, len(links))
    return [links[(2 * step + 1) * len(links) // (2 * count)] for step in range(count)]


def _study(samples: Sequence[FetchedPage]) -> Study:
    """The web pages among them, taken for one template. What most of them show stands for the site's frame."""
    fetched = [one for one in samples if one.document.media_type == "text/html"]
    pages = [Sample(one.page.url, decode(one.page)[0]) for one in fetched]
    shown = spread(
        [*(line.text for line in page.lines), *(link.url for link in one.document.links)]
        for page, one in zip(pages, fetched, strict=True)
    )
    frame = {text for text, count in shown.items() if count > max(1, len(pages) / 2)}
    hosts = {site_of(page.url) for page in pages}
    group = Group([PageShape(number, page.url, "", frozenset()) for number, page in enumerate(pages)])
    return Study(group, pages, Site(frame, lambda url: None, lambda url: site_of(url) in hosts, ()))


def are_listings(samples: Sequence[FetchedPage]) -> bool:
    """Whether most of these pages are chiefly a list of links that lead on."""
    study = _study(samples)
    return 2 * study.size > len(samples) and study.is_list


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


def _short_names(element: Element) -> Iterator[str]:
    """How ISI's harvester, or CSS, may name an element."""
    yield from [element.tag] if element.tag in ("article", "main", "body") else ()
    for prefix, names in (("#", element.get("id")), (f"{element.tag}.", element.get("class"))):
        yield from (prefix + name for name in (names or "").split() if _PLAIN_NAME.fullmatch(name))
    if element.tag == "table":
        yield f"table:{list(element.getroottree().iter('table')).index(element) + 1}"


def box_settings(samples: Sequence[FetchedPage]) -> dict[str, Any]:
    """The smallest box that holds what is particular to every page, and the words that mark its files."""
    study = _study(samples)
    if not (path := content_select(study)):
        return {}
    trees = {parse(one.page): one for one in samples if one.document.media_type == "text/html"}

    def selected(box: str) -> list[list[int]]:
        return [[node.mem_id for node in select(tree, Box.parse(box))] for tree in trees]

    wanted, first = selected(path), next(one for page in study.pages for one in elements(page.root, path))
    box = next((name for name in _short_names(first) if selected(name) == wanted), path)
    links = [
        link
        for tree, (page, document) in trees.items()
        for link in box_contents(tree, Box.parse(box), page.url, document.encoding)[1]
    ]
    own = [link for link in links if link.url not in study.site.frame]
    icons = [link for link in links if link.url in study.site.frame and link.tag == "img"]
    return {"box": box, "image": _image_words(own, icons), "fulltext": _full_text_words(own)}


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
        elif link.tag != "img" and extension(link.url) not in PICTURES and len(link.text) < MAX_BUTTON_TEXT:
            words.update([word for word in _DOWNLOAD_WORDS if word in f"{link.url} {link.text}".lower()][:1])
    return sorted(words)
