"""All that one template's pages show of themselves: their slots, their lists and where they lead."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.media import is_document, is_shown, named_type
from dewdrop.learn.lists import Run, find_runs
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share, spread
from dewdrop.learn.slots import Slots, find_slots
from dewdrop.learn.templates import Group
from dewdrop.learn.totals import find_total
from dewdrop.metadata.stated import meaning
from dewdrop.plan.entries import entries_of, groups_of
from dewdrop.plan.model import Entries, Slot
from dewdrop.plan.tree import Element, Line, ancestry

SAMPLED_ENTRIES, SAMPLED_CHARACTERS = 60, 150_000
LONG_LIST = 10  # Entries: more than an item has neighbours or subjects.
INTRODUCTION = 300  # Characters. A list with more words of its own is a page worth keeping.
TEASER = 1200  # Characters. A longer entry is a section of an essay, though it has a link.
_WORK = re.compile(
    r"Photograph|Artwork|Painting|Drawing|Sculpture|Book$|ScholarlyArticle|Thesis|Manuscript|Map$|Archive"
)


@dataclass
class Site:
    """What the study of one template needs to know of the others."""

    frame: Collection[str]
    group_of: Callable[[str], Group | None]
    """That of the stored page at an address."""
    is_inside: Callable[[str], bool]
    addressed: Collection[str]
    """The names of the user's templates at whose addresses it has a page."""


def is_file(url: str) -> bool:
    return is_document(kind := named_type(url)) or is_shown(kind)


def entry_samples(pages: Sequence[Sample], rule: Entries) -> tuple[list[Sample], int]:
    """Some of these pages' entries, each as a page, and how many there are in all."""
    found = [(page.url, entry.markup) for page in pages for entry in entries_of(page.root, rule)]
    distinct = list({markup: url for url, markup in found}.items())
    length = sum(len(markup) for markup, _ in distinct)
    step = 1 + max(
        len(distinct) // SAMPLED_ENTRIES, min(length // SAMPLED_CHARACTERS, len(distinct) // (4 * MIN_PAGES))
    )
    return [Sample(url, markup) for markup, url in distinct[::step]], len(distinct)


@dataclass(eq=False)
class Study:
    group: Group
    pages: list[Sample]
    site: Site

    @property
    def size(self) -> int:
        return len(self.group.pages)

    @cached_property
    def around(self) -> Surroundings:
        return Surroundings(
            self.site.frame,
            lambda url: self.site.group_of(url) is self.group,
            lambda url: bool(self.site.group_of(url)),
        )

    @cached_property
    def slots(self) -> Slots:
        return find_slots(self.pages, self.around) if len(self.pages) >= MIN_PAGES else Slots()

    @property
    def is_long_list(self) -> bool:
        """Whether it is so plainly a list that its slots need not be found."""
        entries = len(self.main_list.entries) / len(self.pages) if self.main_list else 0
        return entries >= LONG_LIST and self.listed_share > 0.9 and self.is_list

    @cached_property
    def boilerplate(self) -> Collection[str]:
        counts = spread((line.text for line in page.lines) for page in self.pages)
        least = max(MIN_PAGES, 0.8 * len(self.pages))
        return {text for text, count in counts.items() if count >= least or text in self.site.frame}

    @cached_property
    def own_lines(self) -> dict[Sample, list[Line]]:
        return {page: [line for line in page.lines if line.text not in self.boilerplate] for page in self.pages}

    @cached_property
    def length(self) -> float:
        """Of a page's own text."""
        return median(sum(len(line.text) for line in lines) for lines in self.own_lines.values())

    @cached_property
    def runs(self) -> list[Run]:
        return [run for run in find_runs(self.pages, self.site.frame) if run.length or run.links]

    def _leads_to_pages(self, run: Run) -> bool:
        targets = [url for _, _, url in run.links if url not in self.site.frame]
        is_page = (self.site.group_of(url) or (self.site.is_inside(url) and not is_file(url)) for url in targets)
        return 2 * len(targets) > len(run.entries) and share(is_page) >= 1 / 2

    @cached_property
    def lists(self) -> list[Run]:
        """The runs that lead to the site's other pages, the largest first."""
        leading = (run for run in self.runs if self._leads_to_pages(run))
        return [run for run in leading if median(entry.measure.length for entry in run.entries) <= TEASER]

    @cached_property
    def main_list(self) -> Run | None:
        """Not a pager, nor a row of an item's neighbours, if there is any other."""
        onward = (run for run in self.lists if share(self.around.is_sibling(url) for _, _, url in run.links) < 1 / 2)
        return next(onward, None)

    @cached_property
    def list_entries(self) -> dict[Sample, list[list[Element]]]:
        """The main list's entries, on pages with only one or two as well."""
        rule = self.main_list.rule() if self.main_list else None
        return {page: groups_of(page.root, rule) if rule else [] for page in self.pages}

    @cached_property
    def _listed(self) -> dict[Sample, tuple[list[Line], list[Line]]]:
        """Each page's own lines: those that lead elsewhere, and the rest."""
        inside = {element for run in self.lists for entry in run.entries for element in entry.elements}
        inside.update(element for groups in self.list_entries.values() for group in groups for element in group)
        parted: dict[Sample, tuple[list[Line], list[Line]]] = {}
        for page, lines in self.own_lines.items():
            listed, rest = parted.setdefault(page, ([], []))
            for line in lines:
                links, unlinked = line.links()
                is_link = any(link.get("href")[0] != "#" for _, link in links) and 2 * len(unlinked.strip()) < len(
                    line.text
                )
                is_listed = is_link or any(one in inside for one in ancestry(line.pieces[0][1]))
                (listed if is_listed else rest).append(line)
        return parted

    @cached_property
    def listed_share(self) -> float:
        lengths = [[sum(len(line.text) for line in part) for part in parts] for parts in self._listed.values()]
        return fmean(listed / max(1, listed + rest) for listed, rest in lengths)

    @cached_property
    def is_list(self) -> bool:
        """Whether its pages have next to nothing but ways to others."""

        def is_bare(page: Sample) -> bool:
            listed, rest = self._listed[page]
            words = sum(len(line.text) for line in rest if line.holder.tag not in HEADINGS)
            entries = sum(len(line.text) for line in listed)
            return (
                words <= max(INTRODUCTION if entries else INTRODUCTION / 4, entries / 4) and words <= 2 * entries + 60
            )

        has_entries = bool(self.main_list) or (self.size >= MIN_PAGES and any(self.leads_to))
        return has_entries and mostly(map(is_bare, self.pages))

    @cached_property
    def links(self) -> dict[Sample, list[str]]:
        """Where each page leads, but for the site's menus."""
        found = {page: page.links() for page in self.pages}
        return {page: [url for url in urls if url not in self.site.frame] for page, urls in found.items()}

    def _by_group(self, links: dict[Sample, list[str]]) -> dict[Group, dict[Sample, set[str]]]:
        found: dict[Group, dict[Sample, set[str]]] = defaultdict(lambda: defaultdict(set))
        for page, urls in links.items():
            for url in urls:
                if (group := self.site.group_of(url)) and group is not self.group:
                    found[group][page].add(url)
        return dict(found)

    @cached_property
    def leads_to(self) -> dict[Group, dict[Sample, set[str]]]:
        return self._by_group(self.links)

    @cached_property
    def lists_of(self) -> dict[Group, dict[Sample, set[str]]]:
        """As `leads_to`, but only by links that stand apart from prose."""
        links = {
            page: [page.resolve(link.get("href")) or "" for line in listed for _, link in line.links()[0]]
            for page, (listed, _) in self._listed.items()
        }
        for entry, _, url in (link for run in self.lists for link in run.links):
            links[entry.page].append(url)
        return self._by_group(links)

    @cached_property
    def file_share(self) -> float:
        """Of pages that link to a file or two of their own."""
        files = {
            page: {url for url in urls if is_file(url) and not self.around.is_page(url)}
            for page, urls in self.links.items()
        }
        counts = spread(files.values())
        return share(0 < sum(counts[url] < MIN_PAGES for url in own) <= 2 * MIN_PAGES for own in files.values())

    @cached_property
    def declared_share(self) -> float:
        """Of pages with the standard markup that repositories give a work, and that differs from page to page."""
        titles = [
            {
                meta.value
                for meta in page.metadata
                if (said := meaning(meta))[1] == "title" and said[0] in ("citation", "dublin-core", "coins")
            }
            for page in self.pages
        ]
        counts = spread(titles)
        return share(
            any(counts[title] < max(2, len(titles) / 2) for title in own)
            or any(meta.name == "@type" and _WORK.search(meta.value) for meta in page.metadata)
            for page, own in zip(self.pages, titles, strict=True)
        )

    @cached_property
    def unlinked_run(self) -> Run | None:
        """The run that makes up most of its pages, if its entries lead to no page of their own."""
        run = next(
            (run for run in self.runs if run.has_parts and run not in self.lists and not self._leads_to_pages(run)),
            None,
        )
        if not run or 2 * len(run.by_page) < len(self.pages):
            return None
        whole = sum(len(line.text) for page in run.by_page for line in page.lines if line.text not in self.site.frame)
        is_repeated = (
            len({tuple(entry.measure for entry in found) for found in run.by_page.values()}) < len(run.by_page) / 2
        )
        return run if run.length >= 0.4 * whole and not (is_repeated and self.size >= MIN_PAGES) else None

    def total(self, rule: Entries | None) -> Slot | None:
        entries = {page: groups_of(page.root, rule) for page in self.pages} if rule else self.list_entries
        is_listing = bool(rule) or self.is_list or self.listed_share > 1 / 3
        has_form = {page for page in self.pages if next(page.root.iter("form"), None) is not None}
        counted = {
            page: groups
            for page, groups in entries.items()
            if (groups and is_listing) or (page in has_form and self.length <= 2 * INTRODUCTION)
        }
        return find_total(counted, self.site.frame)
