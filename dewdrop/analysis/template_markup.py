"""What a page's own markup and wording suggest about its furniture."""

import re
from functools import lru_cache
from typing import NamedTuple

from dewdrop.model import Block

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FURNITURE = re.compile(
    r"(?:top|main|sub|side|left|right|site|page|global|bottom|foot)?(?:nav|navi|navigation|menu|menue)"
    r"(?:bar|header|footer|path|links?|list|box)?|(?:bread)?crumbs?|breadcrumbtrail|toc|pager|pagination|paging|skip"
    r"|skiplinks?|cookies?|consent|share|sharing|social|toolbar|(?:page|site|user)?tools|search(?:box|form|bar)|dialog"
    r"|noscript|editsection|respond|advert|ads"
)
_FOOTER = re.compile(r"(?:site|page|print)?footer|foot|colophon")
_MARGIN = re.compile(r"(?:site|page)?header|masthead|banner|aside|sidebar|widgets?|related")
# `has-sidebar` and `no-menu` describe a wrapper, and the id of a document's section is its subject.
_NOT_A_NAME = re.compile(r"[#.](?:has|no|with|without)[-_][\w-]*|#[\w-]*(?=\.(?:ref)?(?:sect|chapter|entry|appendix))")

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
_PARTS = re.compile("[·|•]")
_TRAIL = re.compile(r"(?:home|start|startseite|accueil|index|main)(?: ?page)? ?(?:[>»›→/]|::)", re.I)
_SMALL_PRINT = re.compile(
    r"©|copyright|all rights reserved|webmaster|impressum|tous droits|javascript"
    r"|\b(?:click|klicken|cliquez|(?:print|share|bookmark|e-?mail) this)\b",
    re.I,
)


class Region(NamedTuple):
    place: str
    is_furniture: bool
    """A menu or footer. The others, such as headers and sidebars, often hold some content too."""


class Position(NamedTuple):
    in_main: bool
    regions: tuple[Region, ...]


@lru_cache(maxsize=8192)
def position_of(place: str) -> Position:
    if not place:
        return Position(False, ())
    parent, _, step = place.rpartition("/")
    in_main, regions = position_of(parent)
    tag = step.partition("#")[0].partition(".")[0]
    if tag == "main":
        return Position(True, ())
    kind = _kind_of(step)
    if kind is None:
        return Position(in_main, regions)
    # An article's footer gives its date and subjects.
    is_furniture = kind is _FURNITURE or (kind is _FOOTER and not in_main and "article" not in parent)
    return Position(in_main, (*regions, Region(place, is_furniture)))


@lru_cache(maxsize=2048)
def _kind_of(step: str) -> re.Pattern[str] | None:
    words = [word.lower() for word in _WORD.findall(_NOT_A_NAME.sub("", step))]
    return next((kind for kind in (_FURNITURE, _FOOTER, _MARGIN) if any(map(kind.fullmatch, words))), None)


def is_signpost(block: Block) -> bool:
    """Furniture that differs from page to page: a time stamp, a trail, a link to the next page."""
    text = block.text
    if len(text) > 250:
        return False
    if block.linked and (_WAYFINDING.match(text) or _TRAIL.match(text)):
        return True
    return len(text) <= 160 and bool(_STAMP.search(text) if _PARTS.search(text) else _STAMP.match(text))


def is_small_print(block: Block) -> bool:
    """Wording that is furniture if many pages have it."""
    return bool(_SMALL_PRINT.search(block.text))
