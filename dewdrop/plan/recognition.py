"""Which template printed a page."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import lru_cache

from dewdrop import urls
from dewdrop.model import Document
from dewdrop.plan.model import Plan, Template, TemplateKind

PATH_STEPS = 3  # Further out, a path only tells of the site's frame.
MIN_LIKENESS = 0.5  # A page with an unknown address must share half of a template's paths.
ADDRESS_WEIGHT = 0.35  # Enough to settle a close case, and too little to outweigh other markup.
_ID = re.compile(r"#[\w-]*")


@lru_cache(maxsize=8192)
def _end_of(place: str, leaf: str) -> str:
    return "/".join(filter(None, [*_ID.sub("", place).split("/")[-PATH_STEPS:], leaf]))


def paths_of(document: Document) -> frozenset[str]:
    """The ends of the DOM paths at which a page has text or pictures."""
    texts = {
        (block.place, "b" if block.lead else "a" if 2 * block.linked > len(block.text) else "")
        for block in document.blocks
    }
    return frozenset(_end_of(*pair) for pair in (*texts, *((media.place, media.tag) for media in document.media)))


def likeness(one: Collection[str], other: Collection[str]) -> float:
    """The Dice coefficient of two sets of paths."""
    return 2 * sum(path in other for path in one) / (len(one) + len(other)) if one or other else 1.0


def target_of(url: str) -> str:
    """An address without its scheme and host."""
    return url.removeprefix(urls.origin_of(url))


def fits_address(template: Template, url: str) -> bool:
    family = urls.family_of(url)
    alike = (one for one in template.addresses if (one.count("/"), "?" in one) == (family.count("/"), "?" in family))
    return any(fnmatchcase(family, shape.replace("[", "[[]").replace("?", "[?]")) for shape in alike)


def recognise(plan: Plan, url: str, paths: frozenset[str]) -> Template | None:
    target = target_of(url)
    if named := next((template for template in plan.templates if target in template.pages), None):
        return named
    telling = paths.intersection(path for template in plan.templates for path in template.paths)
    best, most = None, 0.0
    for template in plan.templates:
        score = likeness(template.paths, telling) if template.paths or template.addresses else 0
        fits = fits_address(template, url)
        if (fits or (template.paths and score >= MIN_LIKENESS)) and (score := score + ADDRESS_WEIGHT * fits) > most:
            best, most = template, score
    return best


def predict(plan: Plan, url: str) -> list[Template]:
    """The templates that a page not yet fetched may have: those of its shape, or else those of its script."""
    if fitting := [template for template in plan.templates if fits_address(template, url)]:
        return fitting
    script, mark, _ = urls.family_of(url).partition("?")
    has_items = any(template.kind == TemplateKind.ITEM for template in plan.templates)
    alike = (one for one in plan.templates if any(shape.startswith(f"{script}?") for shape in one.addresses))
    return list(alike) if mark and has_items else []
