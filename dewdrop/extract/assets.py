"""The style sheets, scripts and recordings that a page loads."""

from dewdrop.extract.html import addresses_of, parse
from dewdrop.model import Link, Page

_LOADED = (
    "script[src], source[src], track[src], audio[src], video[src], input[type=image i][src], "
    "link[rel~=stylesheet i][href], link[rel~=icon i][href]"
)


def assets(page: Page, encoding: str) -> list[Link]:
    tree = parse(page)
    addresses = addresses_of(tree, page.url, encoding)
    references = (node.attrs.get("href" if node.tag == "link" else "src") for node in tree.css(_LOADED))
    return [Link(url, tag="script") for url in map(addresses.resolve, filter(None, references)) if url]
