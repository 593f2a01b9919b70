"""The hash by which two documents count as the same page."""

import msgspec

from dewdrop import urls
from dewdrop.extract.boilerplate import position_of, without_menu_links
from dewdrop.extract.media import named_type
from dewdrop.model import Document, digest

VERSION = 2
"""Raise it when the hash changes, so that stored records are given the new one."""


def content_hash(document: Document, body_hash: str) -> str:
    """Equal when title, text, metadata and files are. Files with no text, such as scans, must be byte for byte."""
    if not document.blocks:
        return digest(document.title + body_hash)
    # Security tokens change on every request and say nothing about the page.
    metadata = [meta for meta in document.metadata if not any(word in meta.name.lower() for word in ("csrf", "nonce"))]
    said = (document.title, document.text, metadata, document.images, document.full_texts)
    # Two photographs may share a caption. A banner, or a picture that leads to another page, may differ on each visit.
    pictures = [
        media.url
        for media in document.media
        if media.tag != "player" or media.place
        if not position_of(media.place).regions and (not media.target or named_type(media.target))
    ]
    linked = [link.url for link in without_menu_links(document).links if link.tag != "link" and _names_file(link.url)]
    files = [_lasting(url) for url in (*pictures, *linked)]
    files += [document.transcript] if document.transcript else []
    return digest(msgspec.json.encode((*said, files) if files else said))


def _names_file(url: str) -> bool:
    return "." in url[-6:] and not url.endswith((".html", ".htm", ".php")) and bool(named_type(url))


def _lasting(url: str) -> str:
    """Without its host, or a query that may only sign it or keep it from a cache."""
    path = url.partition("?")[0]
    return urls.plain(path if named_type(path) else url).removeprefix(urls.origin_of(url))
