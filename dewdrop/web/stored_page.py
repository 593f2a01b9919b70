"""Writes a stored page out again as it looked, with nothing in it that runs, sends or leads anywhere.

Only listed tags and attributes are written, and all text is escaped. The frame's sandbox and policy forbid the rest
a second time. A sanitiser for fragments would lose the head, the body's attributes and the parts' numbers.
"""

import re
from collections.abc import Callable, Iterator
from html import escape

from lxml import etree

from dewdrop.jobs.teach.parts import AFTER, INSIDE, PART
from dewdrop.learn.samples import Sample
from dewdrop.plan.apply import picture_address
from dewdrop.plan.tree import BREAKS, Element
from dewdrop.plan.values import Resolve

Locate = Callable[[str], str]
"""From a file's address on the site to its address on this server. Empty if it was not saved."""

_VOID = frozenset({"br", "col", "hr", "img", "input", "wbr"})
_TAGS = _VOID | frozenset(
    """a abbr address article aside b bdi bdo big blockquote body button caption center cite code colgroup dd del
    details dfn dir div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 head header hgroup html i ins
    kbd label legend li main mark menu nav nobr ol p pre q rp rt ruby s samp section small span strike strong sub
    summary sup table tbody td tfoot th thead time tr tt u ul var svg g path circle rect line polygon polyline
    """.split()  # noqa: SIM905
)
_DROPPED = frozenset(
    """applet area audio base canvas datalist defs desc dialog embed frame iframe map math meta noembed noframes
    noscript object optgroup option script source symbol template textarea title track video""".split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """align alt bgcolor border cellpadding cellspacing class clear color colspan dir face height hspace id itemprop
    lang nowrap placeholder role rowspan size span start text valign value vspace width
    cx cy d fill points r stroke stroke-width transform viewbox x x1 x2 y y1 y2""".split()  # noqa: SIM905
)
_INPUTS = ("button", "checkbox", "hidden", "radio")
_IN_STYLE = re.compile(r"""url\(\s*["']?([^"')]{0,2000})["']?\s*\)|(?<=@import)\s*["']([^"']{1,2000})["']""", re.I)
_OWN_STYLE = """
:where(a[data-dewdrop-link]) { color: #0000ee; text-decoration: underline; }
:where(img:not([src])) { min-width: 3em; min-height: 1.5em; background: #e4e4e4; }
:where(svg:not([width])) { max-width: 2em; }
* { cursor: crosshair !important; }
[data-dewdrop-name] { outline: 1px solid #0d8a86 !important; background: #0d8a8620 !important; }
[data-dewdrop-block] { outline: 2px dashed #6d4fc2 !important; outline-offset: 1px !important; }
[data-dewdrop-badge]::after { content: attr(data-dewdrop-badge) !important; display: inline-block !important;
  position: static !important; margin: 0 .4em !important; padding: 0 .5em !important; border-radius: 1em;
  background: #0d6462 !important; color: #fff !important; font: 600 11px/1.6 system-ui, sans-serif !important;
  letter-spacing: 0; text-indent: 0; text-transform: none; white-space: nowrap; vertical-align: middle; }
dewdrop-text:hover, img:hover { outline: 2px dotted #b45309 !important; }
[data-dewdrop-chosen]:not(dewdrop-text) { outline: 3px solid #b45309 !important; }
[data-dewdrop-chosen], [data-dewdrop-chosen] dewdrop-text { background: #ffe9a8 !important; color: #000 !important; }
"""


def local_style(css: str, resolve: Resolve, locate: Locate) -> str:
    """A style sheet that names saved files in place of the site's."""

    def local(match: re.Match[str]) -> str:
        reference = (match[1] or match[2] or "").strip()
        if reference.startswith("data:"):
            return match[0]
        url = resolve(reference) if reference else None
        return f' url("{(url and locate(url)) or "data:,"}")'

    return _IN_STYLE.sub(local, css)


class InertPage:
    def __init__(self, page: Sample, locate: Locate, has_styles: bool = True) -> None:
        """`page` has its parts numbered. Without its styles, it shows what they would hide."""
        self._page, self._locate, self._has_styles = page, locate, has_styles
        self._line = 0

    def html(self) -> str:
        # Old pages are laid out for the mode that a browser takes when there is no doctype.
        is_modern = re.search(r"<!doctype html\s*>|<!doctype[^>]*\.dtd", self._page.markup[:2000], re.I)
        return ("<!doctype html>" if is_modern else "") + "".join(self._pieces())

    def _pieces(self) -> Iterator[str]:
        walk = etree.iterwalk(self._page.root, events=("start", "end"))
        for event, element in walk:
            tag = _tag_for(element)
            self._line += element.tag in BREAKS
            if event == "end":
                yield f"</{tag}>" if tag and tag not in _VOID else ""
                yield self._text(element.tail, element, AFTER)
            elif tag:
                attributes = "".join(f' {name}="{escape(value)}"' for name, value in self._attributes(element).items())
                yield f"<{tag}{attributes}>"
                yield f"<style>{_OWN_STYLE}</style>" if tag == "head" else self._text(element.text, element, INSIDE)
            else:
                walk.skip_subtree()
                yield self._style_sheet(element) if self._has_styles else ""

    def _text(self, text: str | None, element: Element, side: str) -> str:
        if not text or text.isspace():
            return text or ""
        name = f'{PART}="{element.get(PART)}{side}" data-dewdrop-line="{self._line}"'
        return f"<dewdrop-text {name}>{escape(text)}</dewdrop-text>"

    def _css(self, css: str) -> str:
        return local_style(css, self._page.resolve, self._locate).replace("<", "\\3c ")

    def _style_sheet(self, element: Element) -> str:
        media = escape(element.get("media") or "all")
        if element.tag == "style":
            return f'<style media="{media}">{self._css(element.text or "")}</style>'
        is_sheet = element.tag == "link" and (element.get("rel") or "").lower().split() == ["stylesheet"]
        url = self._page.resolve(element.get("href") or "") if is_sheet else None
        saved = url and self._locate(url)
        return f'<link rel="stylesheet" media="{media}" href="{escape(saved)}">' if saved else ""

    def _attributes(self, element: Element) -> dict[str, str]:
        kept = {name: value for name, value in element.items() if name in _ATTRIBUTES or name == PART}
        if self._has_styles:
            kept |= {"style": self._css(element.get("style"))} if element.get("style") else {}
            kept |= {"hidden": ""} if element.get("hidden") is not None else {}
        if element.tag == "img":
            url = picture_address(element, self._page.resolve)
            if saved := url and self._locate(url):
                kept |= {"src": saved, "loading": "lazy"}
            else:
                kept["alt"] = element.get("alt") or "Picture"
        elif element.tag == "a" and element.get("href") is not None:
            kept["data-dewdrop-link"] = ""
        elif element.tag == "details":
            kept["open"] = ""
        elif element.tag in ("input", "button", "select", "summary"):
            kind = (element.get("type") or "").lower()
            is_button = element.tag == "button" or kind in ("submit", "reset", "image")
            kept |= {"type": "button" if is_button else kind if kind in _INPUTS else "text", "tabindex": "-1"}
            kept["readonly"] = ""
        return kept


def _tag_for(element: Element) -> str:
    """Empty for an element that is not shown."""
    if element.tag in _DROPPED or element.tag in ("style", "link"):
        return ""
    return str(element.tag) if element.tag in _TAGS else {"form": "div", "select": "input"}.get(element.tag, "span")
