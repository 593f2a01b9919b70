"""Lays what a user has given or taught over what is learned. Learning never undoes it."""

from collections import Counter

from msgspec.structs import replace

from dewdrop.learn.samples import MOSTLY, share
from dewdrop.learn.study import Study
from dewdrop.plan.lessons import merged_fields
from dewdrop.plan.model import Plan, Template
from dewdrop.plan.recognition import fits_address, recognise, target_of
from dewdrop.plan.tree import select

TELLING_PATHS = 3  # With fewer, a template that is given needs its addresses to fit too.


def side_of(rules: Plan, url: str) -> str:
    """The name of the template that the user has put this very page in."""
    return next((template.name for template in rules.templates if target_of(url) in template.pages), "")


def _claims(template: Template, url: str, paths: frozenset[str]) -> bool:
    held = share(path in paths for path in template.paths) if template.paths else 1
    fits = fits_address(template, url)
    return held >= (1 / 2 if fits else MOSTLY) and (fits or len(template.paths) >= TELLING_PATHS)


def override_for(study: Study, rules: Plan) -> Template | None:
    """The user's template that most of a group's pages belong to."""
    pages = study.group.pages[:: 1 + study.size // 100]
    if named := rules.named(side_of(rules, pages[0].url)):
        return named
    votes: Counter[str] = Counter()
    for page in pages:
        if (found := recognise(rules, page.url, page.paths)) and _claims(found, page.url, page.paths):
            # A template for some addresses yields to the same paths elsewhere only if the site has none like them.
            votes[found.name] += fits_address(found, page.url) or found.name not in study.site.addressed
    name, count = next(iter(votes.most_common(1)), ("", 0))
    if 2 * count > len(pages):
        return rules.named(name)
    # One that says nothing of its pages belongs wherever its slots are filled.
    bare = (one for one in rules.templates if not (one.paths or one.addresses or one.pages))
    return next((one for one in bare if _fills(one, study)), None)


def _fills(template: Template, study: Study) -> bool:
    selects = (
        [template.entries.select] if template.entries else [slot.select for slot in template.fields if not slot.labels]
    )
    return bool(selects) and share(any(select(page.root, one) for one in selects) for page in study.pages) > 1 / 2


def overlay(learned: Template, ruled: Template) -> Template:
    return replace(
        learned,
        name=ruled.name,
        origin=ruled.origin,
        pages=ruled.pages,
        links=ruled.links or learned.links,
        total=ruled.total or learned.total,
        trail=ruled.trail or learned.trail,
        pictures=learned.pictures if ruled.pictures is None else ruled.pictures,
        ignored_tags=ruled.ignored_tags or learned.ignored_tags,
        controls=ruled.controls,
        media=ruled.media,
        fields=merged_fields(ruled.fields, learned.fields),
    )
