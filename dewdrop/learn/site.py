"""Learns one site's plan: groups its pages, studies some of each group, and writes down what was found."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from dewdrop import urls
from dewdrop.learn.kinds import Candidate, choose_kinds, entry_candidate
from dewdrop.learn.overrides import overlay, override_for, side_of
from dewdrop.learn.samples import MIN_PAGES, MOSTLY, Sample, spread, within_budget
from dewdrop.learn.study import Site, Study
from dewdrop.learn.templates import Group, PageShape, address_shapes, group_pages, telling_paths
from dewdrop.learn.trails import find_trail
from dewdrop.model import Doubt, digest
from dewdrop.plan.apply import kind_of, picture_address
from dewdrop.plan.model import Entries, Origin, Plan, Template, TemplateKind, name_for
from dewdrop.plan.recognition import fits_address, recognise, target_of
from dewdrop.plan.tree import text_of

LEAST_PAGES = 6  # Of one template, however long they are.
MAX_TEMPLATES = 120  # Smaller groups than these are no part of the plan, and count as pages.
MAX_EXCEPTIONS = 500
STRAY_LIKENESS = 0.3  # A page in the items' own list, at an address like theirs, needs little more.

Loader = Callable[[PageShape], Sample]


class Sampling(NamedTuple):
    """How much of each template is studied. Of one with long pages, fewer are taken."""

    pages: int
    elements: int


THOROUGH = Sampling(40, 30_000)  # Enough to meet a field that one page in ten has.
BRIEF = Sampling(16, 6000)  # Enough to tell items from lists.


class Learned(NamedTuple):
    template: Template
    group: Group
    doubt: Doubt | None
    """That its pages, or the entries on them, may be items after all."""
    entries: Entries | None = None
    """Where those entries stand."""


def _sample(group: Group, load: Loader, language: str, sampling: Sampling) -> list[Sample]:
    """The same pages whatever the order of crawling, and mostly the same when the site grows."""
    # Among its translations, a template's own words would seem to vary.
    own = [page for page in group.pages if page.language == language]
    if len(own) < max(MIN_PAGES, len(group.pages) / 4):
        ((usual, count),) = Counter(page.language for page in group.pages).most_common(1)
        own = [page for page in group.pages if page.language == usual or count < max(MIN_PAGES, len(group.pages) / 3)]
    chosen = heapq.nsmallest(sampling.pages, own, key=lambda page: digest(target_of(page.url)))
    return within_budget(map(load, chosen), lambda page: page.size, sampling.elements, LEAST_PAGES)


def _frame(samples: Sequence[Sequence[Sample]], starts: Sequence[Sequence[Sample]]) -> set[str]:
    """The lines, links and pictures that the pages of most templates have."""

    def steady(pages: Sequence[Sample]) -> list[str]:
        shown = (
            [
                *(line.text for line in page.lines),
                *page.links(),
                page.url,
                *(picture_address(image, page.resolve) for image in page.root.iter("img")),
            ]
            for page in pages[:10]
        )
        return [text for text, count in spread(shown).items() if count > 0.6 * len(pages[:10])]

    counts = spread(map(steady, samples))
    # A site's lists may be many, each with the same entries, so the frame must be on most of its pages too.
    weights = Counter[str]()
    for pages in samples:
        weights.update(dict.fromkeys(steady(pages), len(pages)))
    enough = sum(map(len, samples)) / 2
    at_start = {text for pages in starts for text in steady(pages)}
    return {
        text
        for text, count in counts.items()
        if count >= max(2, len(samples) * (0.4 if text in at_start else MOSTLY)) and weights[text] > enough
    }


def _adopt_strays(
    groups: list[Group], studies: Sequence[Study], group_of: Callable[[str], Group | None]
) -> list[Group]:
    """A page that lacks most fields looks like another template, but stands in the same list as the rest."""
    homes: dict[Group, Group] = {}
    for run in (run for study in studies for run in study.lists):
        listed = Counter(group for url in {url for _, _, url in run.links} if (group := group_of(url)))
        main = max(listed, key=lambda group: (listed[group], len(group.pages)), default=None)
        for group, count in listed.items() if main and listed.total() >= 2 * MIN_PAGES else ():
            assert main
            is_few = len(group.pages) < max(MIN_PAGES, len(main.pages) / 5) and 2 * count > len(group.pages)
            is_near = group.family in {page.family for page in main.pages} and group.pages[0].side == main.pages[0].side
            is_free = (
                group is not main and main not in homes and group not in homes.values() and not group.pages[0].is_start
            )
            if is_free and is_few and is_near and main.cosine(group) >= STRAY_LIKENESS:
                homes.setdefault(group, main)
    for group, main in homes.items():
        main.add(group.pages, group.counts)
    return [group for group in groups if group not in homes]


def _studies(
    groups: Sequence[Group],
    load: Loader,
    site_of: Callable[[set[str]], Site],
    sampling: Sampling,
    earlier: Sequence[Study] = (),
) -> list[Study]:
    """Those of the `earlier` studies stand whose pages and frame are the same."""
    language = next((group.pages[0].language for group in groups if group.pages[0].is_start), "")
    samples = [_sample(group, load, language, sampling) for group in groups[:MAX_TEMPLATES]]
    starts = [pages for group, pages in zip(groups, samples, strict=False) if group.pages[0].is_start]
    site = site_of(_frame(samples, starts))
    standing = {(one.group, *one.pages): one for one in earlier if one.site.frame == site.frame}
    return [
        standing.get((group, *pages)) or Study(group, pages, site)
        for group, pages in zip(groups, samples, strict=False)
    ]


def _note_link_texts(studies: Sequence[Study]) -> None:
    by_address = {urls.key_of(page.url): page for study in studies for page in study.pages}
    for run in (run for study in studies for run in study.lists):
        for link, url in (link for entry in run.entries for link in entry.links):
            if page := by_address.get(urls.key_of(url)):
                page.link_texts.add(text_of(link))


def _ruling(study: Study, ruled: Template | None, rules: Plan) -> Candidate | TemplateKind | None:
    if ruled and ruled.kind != TemplateKind.ITEM:
        return ruled.kind
    if ruled and ruled.entries:
        return entry_candidate(study, ruled.entries)
    if ruled or (rules.item_pattern and re.search(rules.item_pattern, study.group.pages[0].url)):
        return Candidate(study, study.pages, study.slots, study.size)
    if rules.item_pattern:
        return TemplateKind.LIST if study.is_list and not study.group.pages[0].is_start else TemplateKind.PAGE
    return None


def _template(study: Study, found: Candidate | TemplateKind, paths: list[str]) -> Template:
    shapes = address_shapes(page.family for page in study.group.pages)
    kind = TemplateKind.ITEM if isinstance(found, Candidate) else found
    entries = found.entries if isinstance(found, Candidate) else None
    where = target_of(study.group.pages[0].url) if study.size == 1 else shapes[0]
    name = name_for(kind, bool(entries), where)
    template = Template(name=name, kind=kind, origin=Origin.LEARNED, addresses=shapes, paths=paths, entries=entries)
    if kind in (TemplateKind.ITEM, TemplateKind.COPY):
        slots = found.slots if isinstance(found, Candidate) else study.slots
        template.fields, template.pictures, template.ignored_tags = slots.fields, slots.pictures, slots.ignored_tags
    if entries or kind in (TemplateKind.LIST, TemplateKind.PAGE):
        template.links = study.main_list.links_select() if study.main_list and not entries else ""
        template.total = study.total(entries)
    return template


def learn_site(
    pages: Sequence[PageShape], load: Loader, number_of: Callable[[str], int | None], rules: Plan, sampling: Sampling
) -> list[Learned]:
    """`number_of` gives the record that an address ends at."""
    load = cache(load)
    pattern = rules.item_pattern
    pages = [
        page._replace(side=side_of(rules, page.url) + ("*" if pattern and re.search(pattern, page.url) else ""))
        for page in pages
    ]
    outlines = {page.number: page for page in pages}
    hosts = {urls.site_of(page.url) for page in pages}
    by_family = {page.family: page for page in pages}.values()
    homes: dict[PageShape, Group] = {}

    def group_of(url: str) -> Group | None:
        return homes.get(page) if (page := outlines.get(number_of(url) or 0)) else None

    def page_at(url: str) -> Sample | None:
        return load(page) if (page := outlines.get(number_of(url) or 0)) else None

    def site_of(frame: set[str]) -> Site:
        return Site(
            frame,
            group_of,
            lambda url: urls.site_of(url) in hosts,
            {one.name for one in rules.templates if any(fits_address(one, page.url) for page in by_family)},
        )

    groups = group_pages(pages)
    homes |= {page: group for group in groups for page in group.pages}
    studies = _studies(groups, load, site_of, sampling)
    if len(fewer := _adopt_strays(groups, studies, group_of)) < len(groups):
        homes |= {page: group for group in fewer for page in group.pages}
        studies = _studies(fewer, load, site_of, sampling, studies)
    _note_link_texts(studies)
    overrides = {study: override_for(study, rules) for study in studies}
    ruled = {study: ruling for study, one in overrides.items() if (ruling := _ruling(study, one, rules))}
    kinds, rivals = choose_kinds(studies, ruled, page_at)
    found = []
    for study, paths in zip(studies, telling_paths([study.group for study in studies]), strict=True):
        template = _template(study, kinds[study], paths)
        if template.kind == TemplateKind.ITEM and not template.entries:
            template.trail = find_trail(study.pages, page_at)
        template = overlay(template, one) if (one := overrides[study]) else template
        rival = rivals.get(study)
        found.append(Learned(template, study.group, _doubt(rival) if rival else None, rival.entries if rival else None))
    return found


def _doubt(rival: Candidate) -> Doubt:
    what = "entries that share pages" if rival.entries else "pages of one template"
    remedy = "Say whether they are, with `dewdrop teach` or on the review screen."
    return Doubt(
        "entries" if rival.entries else "kind",
        f"{rival.size:,} {what} were not taken for items",
        rival.pages[0].url,
        remedy,
        rival.size,
    )


def assemble(found: Sequence[Learned], rules: Plan) -> Plan:
    """The plan of one or more sites. A page that it would mistake is named in its template."""
    names: Counter[str] = Counter()
    for template, *_ in sorted(found, key=lambda one: one.template.origin == Origin.LEARNED):
        names[template.name] += 1
        template.name += f" ({names[template.name]})" if names[template.name] > 1 else ""
    order = list(TemplateKind)
    plan = replace(rules, templates=sorted((one.template for one in found), key=lambda one: order.index(one.kind)))
    exceptions: dict[str, list[str]] = defaultdict(list)
    for template, group, *_ in found:
        for page in group.pages:
            taken = recognise(plan, page.url, page.paths)
            is_plain = (
                kind_of(plan, taken, page.url) == kind_of(plan, template, page.url) == TemplateKind.PAGE
                and not template.total
            )
            if taken is not template and not is_plain and len(exceptions[template.name]) < MAX_EXCEPTIONS:
                exceptions[template.name].append(target_of(page.url))
    for template in plan.templates:
        template.pages = sorted({*template.pages, *exceptions[template.name]})
    # What the user has said stays in the plan, though no stored page fits it now.
    plan.templates += [template for template in rules.templates if template.name not in names]
    return plan
