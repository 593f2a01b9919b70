"""Recognises boilerplate, such as menus, footers and time stamps, from one page's markup and wording alone."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from dewdrop.model import Block, Document

MAX_TRAIL, MAX_STAMP = 250, 160  # A longer block is prose that only begins like a trail or a time stamp.

# The words in an element's tag, id or class that say what it is for.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MENU = re.compile(
    r"(?:top|main|sub|side|left|right|site|page|global|bottom|foot)?(?:nav|navi|navigation|menu|menue)"
    r"(?:bar|header|footer|path|links?|list|box|items?|container)?|(?:bread)?crumbs?|breadcrumbtrail|pager"
    r"|paginat(?:ion|or)|paging|toolbar|(?:page|site|user)?tools"
)
_TOOL = re.compile(
    r"toc|skip|skiplinks?|cookies?|consent|share|sharing|social|search(?:box|form|bar)|dialog|noscript|editsection"
    r"|respond|commentform|advert|ads"
)
_FOOTER = re.compile(r"(?:site|page|print)?footer(?:links|text)?|foot|colophon")
_MARGIN = re.compile(r"masthead|banner|aside|(?!no|has|with)\w*sidebar")
_MAY_HOLD_CONTENT = re.compile(r"(?:site|page)?header|widgets?|related")
_FACETS = re.compile(r"\w*facet\w*|refine\w*|filters?")
# `has-sidebar` and `no-menu` describe a wrapper, and the id of a document's section is its subject.
_NOT_A_NAME = re.compile(r"[#.](?:has|no|with|without)[-_][\w-]*|#[\w-]*(?=\.(?:ref)?(?:sect|chapter|entry|appendix))")
_TWO_WORDS = re.compile(r"(side(?=[-_]bar)|comment(?=[-_]form))[-_]")
_PAGE_HEADER = re.compile(r"(?!.*(?:^|/)(?:article|main|li|section)\b).*(?:^|/|[#.])header\b", re.I)

_STAMP = re.compile(
    r"(?:^\W{0,3}|[·|•] )(?:(?:this )?(?:page|site|document|file) (?:was )?)?"
    r"(?:last (?:updated?|modified|revised|changed|edited)|generated (?:on|by|in|at)|powered by|retrieved from"
    r"|(?:record|item|result) \d+ of \d+$|you are (?:here|visitor)|(?:page )?(?:views|hits|visitors?):? \d+$"
    r"|zuletzt (?:geändert|aktualisiert)|letzte (?:änderung|aktualisierung)|sie sind hier"
    r"|dernière (?:mise à jour|modification)|vous êtes ici)\b",
    re.I,
)
_WAYFINDING = re.compile(
    r"\W{0,4}(?:(?:next|prev|previous|up|back|top|weiter|zurück|suivante?|précédente?|retour)"
    r"(?: (?:page|record|item|topic|post|entry|article|chapter|section))?(?:\s*[:|«»<>←→\]]|\W*$)"
    r"|(?:back|return|skip|jump|go) to |zurück zu|retour (?:à|au))|[«←‹]\s?[^»›]+$|<<|[^«‹]+(?:[»→›]|>>)$",
    re.I,
)
_CITATION = re.compile(r"\b(?:citation|cite|citar|citer|cita|citazione|zitier\w+|zitat|citeren)\b", re.I)
_VISITED = re.compile(r"\b(?:accessed|retrieved|consult[aé]\w*|abgerufen|zugegriffen|acesso em|geraadpleegd)\b", re.I)
_PARTS = re.compile("[·|•]")
_TRAIL = re.compile(r"(?:home|start|startseite|accueil|index|main)(?: ?page)? ?(?:[>»›→/]|::)", re.I)
_SMALL_PRINT = re.compile(
    r"©|copyright|all rights reserved|webmaster|impressum|tous droits|javascript"
    r"|\b(?:click|klicken|cliquez|(?:print|share|bookmark|e-?mail) this)\b",
    re.I,
)


class Region(NamedTuple):
    """An element whose markup says that it is not the page's main text."""

    place: str
    is_boilerplate: bool
    """A menu or footer. The others, such as headers and sidebars, often hold some content too."""


class Position(NamedTuple):
    in_main: bool
    regions: tuple[Region, ...]


@lru_cache(maxsize=8192)
def position_of(place: str) -> Position:
    """Whether a block's place is inside <main>, and the regions around it, outermost first."""
    parent, _, step = place.rpartition("/")
    if not place or step.partition("#")[0].partition(".")[0] == "main":
        return Position(bool(place), ())
    in_main, regions = position_of(parent)
    if not _is_named(step, _MENU, _TOOL, _FOOTER, _MARGIN, _MAY_HOLD_CONTENT):
        return Position(in_main, regions)
    # An article's footer gives its date and subjects.
    is_page_footer = _is_named(step, _FOOTER) and not in_main and "article" not in parent
    return Position(in_main, (*regions, Region(place, is_page_footer or _is_named(step, _MENU, _TOOL))))


def in_boilerplate(place: str) -> bool:
    """Whether a block is in a menu, sidebar, footer or the page's header. A table of contents does not count."""
    steps = (region.place.rpartition("/")[2] for region in position_of(place).regions)
    return any(_is_named(step, _MENU, _FOOTER, _MARGIN) for step in steps) or bool(_PAGE_HEADER.match(place))


def is_beside_results(tag: str, names: str) -> bool:
    """Whether an element of a results page is a menu, a sidebar or facets. `names` are its classes and id."""
    step = ".".join([tag, *([] if "result" in names.lower() else names.split())])
    return _is_named(step, _MENU, _MARGIN, _FACETS)


@lru_cache(maxsize=8192)
def _is_named(step: str, *kinds: re.Pattern[str]) -> bool:
    words = _WORD.findall(_TWO_WORDS.sub(r"\1", _NOT_A_NAME.sub("", step)))
    return any(kind.fullmatch(word.lower()) for kind in kinds for word in words)


def is_signpost(block: Block) -> bool:
    """Boilerplate that differs from page to page: a time stamp, a trail, a link to the next page."""
    text = block.text
    if block.linked and len(text) <= MAX_TRAIL and (_WAYFINDING.match(text) or _TRAIL.match(text)):
        return True
    return len(text) <= MAX_STAMP and bool(_STAMP.search(text) if _PARTS.search(text) else _STAMP.match(text))


def is_small_print(block: Block) -> bool:
    """Wording that is boilerplate if many pages have it."""
    return bool(_SMALL_PRINT.search(block.text))


def without_menu_links(document: Document) -> Document:
    """For storing. A menu's links are most of a page's, and say nothing of the page."""
    in_menu = [any(region.is_boilerplate for region in position_of(block.place).regions) for block in document.blocks]
    # If nothing is outside the menus, they are misnamed.
    is_misnamed = all(in_menu)
    links = [
        link for link in document.links if is_misnamed or not 0 <= link.block < len(in_menu) or not in_menu[link.block]
    ]
    return structs.replace(document, links=[link for link in links if link.tag != "img"])


@lru_cache(maxsize=1000)
def _is_citation_box(place: str) -> bool:
    return bool(_CITATION.search(place[-MAX_STAMP:]))


def is_citation(block: Block, previous: Block) -> bool:
    """Whether it tells the reader how to cite this page, with the day of the visit."""
    is_marked = _is_citation_box(block.place) or (len(previous.text) < MAX_STAMP and _CITATION.search(previous.text))
    return bool(is_marked and _VISITED.search(block.text))
