"""What a page tells its scripts and plug-ins, each value with a name for its place that holds on like pages.

| Place | Holds |
|---|---|
| `div.player@data-id` | An attribute |
| `script:file` | A script's string or number, by the name that it is given |
| `embed@flashvars?file`, `div@data-setup:src` | A parameter, or a part of JSON, within another value |
| `address/2`, `address/2#1`, `address?id` | A step of the page's own address, a number in it, a parameter |
| `config:file`, `config track@url` | A value in a file of settings |
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import unescape
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.extract.literals import literals

Placed = tuple[str, str]
"""A place, and a value that stands there."""
Values = dict[str, list[str]]

CONFIG = "config"
MAX_CODE = 300_000  # Characters. A longer script is a library or a whole catalogue, and not one item's settings.
MAX_NESTING = 3  # Such as an address, in JSON, in a parameter.

_PRESENTATION = frozenset({"class", "style", "alt", "title", "rel", "type", "width", "height", "srcset", "download"})
_NUMBER = re.compile(r"\d+")
_ATTRIBUTE = re.compile(r"""\b([\w:-]{1,40})\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)')""")
_ELEMENT = re.compile(r"<([\w:-]+)([^<>]*)>\s*(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))")
_QUERY = re.compile(r"(?:^|[?#])&?([\w.\[\]-]+=.*)", re.S)
_MOUNTS = "audio, video, canvas, button[id], :is(div, section, figure)[id]:not(:has(*))"


def _with_parts(place: str, value: str, depth: int = 0) -> Iterator[Placed]:
    value = value.strip()
    if not value or len(value) > MAX_CODE or value.startswith("data:"):
        return
    parts: Iterable[Placed] = ()
    is_handler = not depth and place.partition("@")[2].startswith("on")
    if value[0] in "{[" or value.startswith("javascript:") or is_handler:
        parts = ((f":{name}", part) for name, part in literals(value.removeprefix("javascript:")))
    elif "<" in value:
        parts = ((f"@{name}", unescape(one or other)) for name, one, other in _ATTRIBUTE.findall(value))
    else:
        query = _QUERY.search(value) if "=" in value else None
        parts = ((f"?{name}", part) for name, part in parse_qsl(query[1].replace("+", "%2B"))) if query else ()
        if not query or query.start(1) > 1:
            yield place, value
    for step, part in parts if depth < MAX_NESTING else ():
        yield from _with_parts(place + step, part, depth + 1)


def _in_code(place: str, code: str) -> list[Placed]:
    found = literals(code) if len(code) <= MAX_CODE else ()
    return [placed for name, value in found for placed in _with_parts(f"{place}:{name}", value, 1)]


def _name_of(node: LexborNode) -> str:
    attributes = node.attributes
    if node.tag in ("param", "meta", "input") and (name := attributes.get("name") or attributes.get("property")):
        return f"{node.tag}[{name.lower()}]"
    if name := attributes.get("id"):
        return _NUMBER.sub("", f"{node.tag}#{name}")
    styles = (attributes.get("class") or "").split()
    return _NUMBER.sub("", f"{node.tag}.{styles[0]}") if styles else node.tag or ""


def values_by_element(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, list[Placed]]]:
    for node in tree.css("*"):
        found = _in_code("script", node.text()) if node.tag == "script" else []
        for name, value in node.attributes.items():
            if value and name not in _PRESENTATION:
                found += _with_parts(f"{_name_of(node)}@{name}", value)
        if found:
            yield node, found


def config_values(text: str) -> list[Placed]:
    """Those of a file of JSON or XML."""
    if not text.lstrip().startswith("<"):
        return _in_code(CONFIG, text)
    found: list[Placed] = []
    for tag, attributes, raw, escaped in _ELEMENT.findall(text[:MAX_CODE]):
        found += _with_parts(f"{CONFIG} {tag}", f"<{attributes}")
        found += _with_parts(f"{CONFIG} {tag}", raw or unescape(escaped))
    return found


def _address_values(url: str) -> Iterator[Placed]:
    """Steps are counted from the end, so that they hold wherever the site stands."""
    parts = urlsplit(url)
    for at, step in enumerate(reversed(unquote(parts.path).strip("/").split("/")), 1):
        yield f"address/{at}", step.rpartition(".")[0] or step
        yield from ((f"address/{at}#{nth}", number) for nth, number in enumerate(_NUMBER.findall(step), 1))
    yield from ((f"address?{name}", value) for name, value in parse_qsl(parts.query))


def mounts_of(tree: LexborHTMLParser) -> list[str]:
    """The elements in which a script may set up a player."""
    return list(dict.fromkeys(map(_name_of, tree.css(_MOUNTS))))


def by_place(found: Iterable[Placed]) -> Values:
    values: Values = defaultdict(list)
    for place, value in found:
        values[place].append(value)
    return dict(values)


def page_values(tree: LexborHTMLParser, url: str) -> Values:
    """A mount is a place with no value."""
    in_elements = (placed for _, found in values_by_element(tree) for placed in found)
    return {mount: [] for mount in mounts_of(tree)} | by_place([*in_elements, *_address_values(url)])
