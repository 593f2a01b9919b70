"""Which site of a copy to read, and from which page."""

import posixpath
import re
from urllib.parse import unquote, urlsplit

from dewdrop.copies.copy import SiteCopy
from dewdrop.copies.indexing import is_page
from dewdrop.urls import Scope

_FRONT_PAGE = re.compile(r"/(?:(?:index|default|home)\.\w+)?$", re.I)


def find_start(copy: SiteCopy, site: str, address: str = "") -> tuple[str, Scope] | None:
    """The page nearest to the top, and the folder that holds all the site's texts. An `address` narrows both."""
    if address and any(entry.status < 400 for entry in copy.captures(address)):
        return address, Scope.of(address)
    within = Scope.of(address) if address else Scope(site, "/")
    best: tuple[tuple[bool, int, bool, bool], str] | None = None
    shared = None
    for entry in copy.index.texts(site):
        if entry.url in within:
            parts, is_html = urlsplit(entry.url), is_page(entry)
            folder = parts.path.rpartition("/")[0] + "/"
            shared = posixpath.commonpath([shared or folder, folder])
            rank = (not is_html, parts.path.count("/"), bool(parts.query), not _FRONT_PAGE.search(parts.path))
            if (not best or rank < best[0]) and copy.captures(entry.url):
                best = rank, entry.url
    if not best or not shared:
        return None
    return best[1], within if address else Scope(site, unquote(shared).rstrip("/") + "/")
