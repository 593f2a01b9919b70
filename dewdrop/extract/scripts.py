"""What can be told of a page's JavaScript without running it."""

import re

from selectolax.lexbor import LexborHTMLParser

from dewdrop.model import Block, Document, Link, digest

BLANK_LENGTH = 50  # Characters: hardly more than a title.
MAX_BUTTONS = 200  # A page's own buttons come before so many of its entries'.
MAX_CALLS = 3  # A handler that goes somewhere does so in one of its first calls.
CODE, MOUNT = "code ", "mount "
"""How the traits begin that stand for a script or handler, and for an empty element that a script may fill."""

_PAGE = r"[^'\"\s<>]{1,500}\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|pdf|docx?|rtf|txt)(?:[?#][^'\"<>]{0,500})?"
_ADDRESS = re.compile(rf"(?:https?://|\.{{0,2}}/)[^'\"\s<>]*|{_PAGE}", re.I)
# A string that is joined to another is only part of an address.
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\b(?:window\.open|location\.(?:replace|assign))\s*\()\s*(['"])([^'"]{1,2000})\1(?!\s*\+)"""
    rf"""|\w\(\s*(['"])({_PAGE})\3(?!\s*\+)""",
    re.I,
)
FETCHES = re.compile(r"\bfetch\s*\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON|post)\s*\(|\)\.load\s*\(\s*['\"]")
_WATCHES_SCROLL = re.compile(r"IntersectionObserver|onscroll|['\"]scroll['\"]|\.scroll\(")
_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'|\d+""")
NO_DIGITS = str.maketrans("", "", "0123456789")
_CODE_TYPES = ("", "module", "text/javascript", "application/javascript", "application/x-javascript")
_EVENTS = ("click", "dblclick", "change", "input", "submit", "load", "scroll", "mousedown", "mouseup", "mouseover")
_HANDLERS = ", ".join([*(f"[on{event}]" for event in _EVENTS), "[href^='javascript:' i], [action^='javascript:' i]"])
_MOUNTS = ":is(div, ul, ol, section, main, table, tbody)[id]:not(:has(*))"


def looks_like_address(value: str) -> bool:
    return len(value) > 1 and bool(_ADDRESS.fullmatch(value))


def addresses_in(script: str) -> list[str]:
    """Whole addresses that a handler opens or goes to."""
    return [match[2] or match[4] for match in _NAVIGATION.finditer(script)]


def loads_on_scroll(code: str) -> bool:
    return bool(FETCHES.search(code) and _WATCHES_SCROLL.search(code))


def script_traits(tree: LexborHTMLParser, links: list[Link]) -> list[str]:
    """A page's scripts, and what they have to work on. Pages with the same traits behave alike in a browser."""
    if not (traits := {CODE + code for code in _code(tree)}):
        return []
    traits.update(f"{MOUNT}{node.tag}#{node.id}".translate(NO_DIGITS) for node in tree.css(_MOUNTS))
    for node in tree.css("body *"):
        attributes = node.attributes
        style = (attributes.get("class") or "").strip().partition(" ")[0]
        traits.add(f"{node.tag}.{style} {' '.join(sorted(attributes))}".translate(NO_DIGITS))
    # A full list may go on where a short one does not.
    return [*traits, f"links {len(links).bit_length()}"]


def _code(tree: LexborHTMLParser) -> set[str]:
    """Each script and handler, less the values that differ from page to page."""
    scripts = [node for node in tree.tags("script") if (node.attrs.get("type") or "").lower() in _CODE_TYPES]
    written = {node.text() for node in scripts}
    for node in tree.css(_HANDLERS):
        values = ((name, value or "") for name, value in node.attributes.items())
        written.update(value for name, value in values if name[:2] == "on" or value.lower().startswith("javascript:"))
    sources = {(node.attrs.get("src") or "").partition("?")[0].rpartition("/")[2] or "/" for node in scripts}
    words = (sorted(set(re.findall(r"\w+", _LITERAL.sub("", code)))) for code in written)
    return {source.translate(NO_DIGITS) for source in sources} | {digest(" ".join(each)) for each in words}


def has_mount(document: Document) -> bool:
    return any(trait.startswith(MOUNT) for trait in document.script_traits)


def is_blank(blocks: list[Block], links: list[Link]) -> bool:
    """Whether a page shows next to nothing, and leads nowhere."""
    length = sum(len(block.text) for block in blocks if "noscript" not in block.place)
    return length < BLANK_LENGTH and not links
