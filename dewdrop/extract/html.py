"""Reads an HTML page into a document."""

from selectolax.lexbor import LexborHTMLParser

from dewdrop import urls
from dewdrop.extract import head
from dewdrop.extract.blocks import Addresses, contents, contents_and_media
from dewdrop.extract.embedded import embedded_metadata
from dewdrop.extract.media import viewed
from dewdrop.extract.players import handed_media, idle_mount
from dewdrop.extract.scripts import is_blank, script_traits
from dewdrop.extract.strings import decode, shorten, tidy
from dewdrop.model import Document, Link, Media, Page

__all__ = ["Addresses", "addresses_of", "contents", "decode", "parse", "read_html"]

VERSION = 3
"""Raise it when stored pages should be read again, because a document now holds more."""

# A page with a refresh is only a redirect if its text is this short, after a pause or at once.
MAX_REDIRECT_TEXT, MAX_INSTANT_REDIRECT_TEXT = 500, 2000
MAX_REDIRECT_SECONDS = 15  # A longer pause is a session's time-out or a slide show, however short the page.


def parse(page: Page) -> LexborHTMLParser:
    return _tree(decode(page)[0])


def _tree(text: str) -> LexborHTMLParser:
    # The parser would drop a NUL and join the words on either side of it.
    return LexborHTMLParser(text.replace("\0", " "))


def addresses_of(tree: LexborHTMLParser, url: str, encoding: str = "utf-8", is_rendered: bool = False) -> Addresses:
    """How the page's references are resolved: against its `<base>`, with queries in its own encoding."""
    encoding = "utf-8" if encoding.startswith("utf") else encoding
    base = tree.css_first("base[href]")
    return Addresses((base and urls.resolve(url, base.attrs.get("href") or "", encoding)) or url, encoding, is_rendered)


def read_html(page: Page) -> Document:
    text, encoding = decode(page)
    tree = _tree(text)
    assert tree.root
    addresses = addresses_of(tree, page.url, encoding, page.rendered)
    blocks, links, media = contents_and_media(tree.root, addresses)
    manifests, in_viewers = viewed(text, addresses.resolve)
    media += in_viewers
    media += handed_media(tree, text, addresses.resolve, media)
    is_unplayed = not manifests and all(one.tag in ("img", "poster", "track", "file") for one in media)
    if is_unplayed and (wanted := idle_mount(tree)):
        media.append(Media(page.url, "player", media_type=wanted))
    for fallback in tree.tags("noframes"):
        if body := _tree(fallback.text()).body:
            links += [Link(link.url, link.text, link.tag, link.rel) for link in contents(body, addresses)[1]]
    metadata, related = head.metadata_and_links(tree, addresses)
    said = {meta.name.lower(): meta.value for meta in reversed(metadata) if meta.source == "meta"}
    rules = head.robot_rules("\n".join(meta.value for meta in metadata if meta.name.lower() in head.ROBOT_NAMES))
    title = tree.css_first("title:not(svg title)")
    language = tree.root.attrs.get("lang") or tree.root.attrs.get("xml:lang") or said.get("content-language")
    traits = script_traits(tree, links)
    document = Document(
        "text/html",
        title=shorten(tidy(title.text())) if title else "",
        blocks=blocks,
        metadata=metadata + embedded_metadata(tree),
        links=links + related + manifests,
        media=media,
        version=VERSION,
        language=tidy(language or ""),
        encoding=encoding,
        canonical=next((link.url for link in related if "canonical" in link.rel.split()), ""),
        noindex="noindex" in rules,
        nofollow="nofollow" in rules,
        has_forms=tree.css_first("form, isindex, input[type=search i], input[type=text i], input:not([type])")
        is not None,
        needs_script="#" in page.url or (bool(traits) and is_blank(blocks, links)),
        script_traits=traits,
    )
    # A refresh inside <noscript> is for browsers that run no scripts, and the page is whole without it.
    is_fallback = blocks and tree.css_first("noscript meta[http-equiv=refresh i]")
    if refresh := page.headers.get("refresh") or (not is_fallback and said.get("refresh")):
        _add_refresh(document, refresh, page.url, addresses)
    return document


def _add_refresh(document: Document, refresh: str, url: str, addresses: Addresses) -> None:
    delay, reference = head.refresh_target(refresh)
    target = addresses.resolve(reference) if reference else None
    if not target or urls.plain(target) == urls.plain(url):
        return
    document.links.append(Link(target, tag="link", rel="refresh"))
    length, limit = len(document.text), MAX_REDIRECT_TEXT if delay else MAX_INSTANT_REDIRECT_TEXT
    if not length or (delay <= MAX_REDIRECT_SECONDS and length <= limit):
        document.refresh = target
        document.needs_script = False
