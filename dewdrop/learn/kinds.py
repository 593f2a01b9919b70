"""Tells which templates hold the items. They are compared with each other, since a catalogue is what stands out."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from dewdrop.learn.labels import marked_labels
from dewdrop.learn.lists import ListEntry, Run
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share
from dewdrop.learn.slots import Slots, find_slots
from dewdrop.learn.study import INTRODUCTION, Study, entry_samples, is_file
from dewdrop.learn.templates import is_numbered
from dewdrop.learn.terms import is_name
from dewdrop.metadata.stated import letters
from dewdrop.plan.model import Entries, TemplateKind
from dewdrop.plan.tree import lines_of

# What each sign of a catalogue counts for. A labelled field counts 1. They were set with benchmarks/corpus.py.
MAX_LABELLED, UNLABELLED, MAX_UNLABELLED = 6, 0.5, 4
PICTURE, FILE, DECLARED, SEARCHED = 2, 1.5, 2, 3
POSSIBLE, SURE = 1.5, 3
RIVAL_SHARE = 0.75  # Of the best template's signs, which another needs to hold items too.
ESSAY, ESSAY_DISCOUNT = 800, 0.5  # A page of more characters, with no labelled field, may be news or an essay.
PLAIN_TEMPLATE = 10  # So many pages with no signs are the items if the site has nothing better.
MIN_ENTRIES = 5  # Fewer, with no pages of their own, are a part of their page.
COMPARED_PAIRS = 8
TEASER_START = 60  # Letters. A teaser may be cut short, but begins as its page does.
LONGEST_NAME, NAME_WORDS = 30, 3  # Of most people's names.
FAR_LONGER = 5

Loader = Callable[[str], Sample | None]
"""Gives the stored page at an address."""


@dataclass(eq=False)
class Candidate:
    """A template's pages, or the entries on them, as they would be if they were the items."""

    study: Study
    pages: Sequence[Sample]
    slots: Slots
    size: int
    entries: Entries | None = None

    @cached_property
    def length(self) -> float:
        if self.entries:
            return median(sum(len(line.text) for line in page.lines) for page in self.pages)
        return self.study.length

    @property
    def is_essay(self) -> bool:
        labelled = (one for one in self.slots.columns if not one.slot.unlabelled and one is not self.slots.title)
        stated = sum(len(value.text) for one in labelled for value in one.values) / len(self.pages)
        return self.length > (ESSAY if self.slots.labelled < 1 else max(4 * ESSAY, 10 * stated))

    @cached_property
    def signs(self) -> float:
        slots, study = self.slots, self.study
        files = share(any(map(is_file, page.links())) for page in self.pages) if self.entries else study.file_share
        shown = UNLABELLED * min(slots.unlabelled, MAX_UNLABELLED) + max(PICTURE * slots.picture_share, FILE * files)
        stated = 0 if self.entries else DECLARED * study.declared_share + SEARCHED * self.searched_share
        return stated + (min(slots.labelled, MAX_LABELLED) + shown) * (ESSAY_DISCOUNT if self.is_essay else 1)

    @property
    def searched_share(self) -> float:
        return share(page.is_searched for page in self.study.group.pages)

    @property
    def weight(self) -> float:
        return (self.signs + UNLABELLED) ** 2 * math.sqrt(self.size)

    @cached_property
    def every_label(self) -> set[str]:
        return {one.slot.label for one in self.slots.columns if not one.slot.unlabelled and one.fill >= 1 / 2}

    @cached_property
    def labels(self) -> set[str]:
        """Those that not every kind of page has."""
        return self.every_label.difference(self.study.site.frame)

    @property
    def is_called_by_names(self) -> bool:
        titles = self.slots.title.texts.values() if self.slots.title else ()
        return bool(titles) and mostly(is_name(text) and text.count(" ") < NAME_WORDS for text in titles)

    def identifiers(self, page: Sample) -> set[str]:
        stated = (one for one in self.slots.columns if one.slot.term == "identifier" and not one.slot.inferred)
        return {letters(one.texts[page]) for one in stated if page in one.texts}

    def shares_labels(self, other: "Candidate") -> bool:
        return len(self.labels & other.labels) >= max(2, min(len(self.labels), len(other.labels)) / 2)


def entry_candidate(study: Study, rule: Entries) -> Candidate:
    pages, count = entry_samples(study.pages, rule)
    slots = find_slots(pages, Surroundings(study.site.frame)) if len(pages) > 1 else Slots()
    return Candidate(study, pages, slots, round(count * study.size / len(study.pages)), rule)


def _has_entries(study: Study, run: Run) -> Candidate | None:
    if median(entry.measure.length for entry in run.entries) > ESSAY:
        first = entry_samples(study.pages[:1], run.rule())[0][:MIN_PAGES]
        if not any(len(marked_labels(entry, study.site.frame)) >= 2 for entry in first):
            return None  # They are the sections of a text.
    entries = entry_candidate(study, run.rule())
    is_prose = entries.is_essay or (entries.slots.labelled < 1 and entries.signs < 1 and entries.length > ESSAY / 4)
    if entries.size < MIN_ENTRIES or entries.signs < UNLABELLED or is_prose:
        return None
    # A page with fields of its own is an item, and what it lists are its parts.
    return None if len(Candidate(study, study.pages, study.slots, study.size).labels - entries.labels) >= 2 else entries


def _candidate(study: Study) -> Candidate | None:
    is_stated = study.declared_share >= 1 / 2 or share(page.is_searched for page in study.group.pages) >= 1 / 2
    if not is_stated and study.is_long_list:
        return None
    if not is_stated and (run := study.unlinked_run) and (entries := _has_entries(study, run)):
        return entries
    whole = Candidate(study, study.pages, study.slots, study.size)
    has_own = study.slots.labelled >= 2 or study.slots.picture_share > 1 / 2 or is_stated
    if study.size < MIN_PAGES or study.group.pages[0].is_start or (study.is_list and not has_own):
        return None
    is_plain = whole.signs < POSSIBLE and study.size < PLAIN_TEMPLATE and not is_numbered(study.group.family)
    return None if is_plain else whole


def _reach(one: Candidate, other: Candidate, listed: bool = False) -> tuple[float, float]:
    """The share of one's pages that lead to the other's, and to how many each of them leads."""
    pages = (one.study.lists_of if listed else one.study.leads_to).get(other.study.group, {})
    return len(pages) / len(one.study.pages), fmean([*map(len, pages.values())] or [0])


def _gathers(one: Candidate, other: Candidate) -> bool:
    """Whether one's pages are there to list the other's, as an album's, a person's or an issue's are."""
    (pages, each), (back, _) = _reach(one, other, listed=True), _reach(other, one)
    if one.entries or other.entries or pages < 1 / 3 or one.slots.labelled >= other.slots.labelled + SURE:
        return False
    # An issue's contents lead to many articles, each of which says more than it does.
    if each >= MIN_ENTRIES and other.size >= MIN_ENTRIES * one.size and other.length > one.length:
        return other.signs >= POSSIBLE
    if back < 1 / 2 and (run := one.study.main_list) and one.study.is_list and one.slots.picture_share < 1 / 2:
        # The works that a person's page lists have longer titles than the people that a work's page lists have names.
        lists_works = median(entry.measure.length for entry in run.entries) > LONGEST_NAME
        if lists_works and one.slots.labelled < SURE + 1 and other.length > 2 * one.length:
            return True
    if back < 1 / 2:
        return each >= 2 and other.size > one.size and other.signs >= max(POSSIBLE, RIVAL_SHARE * one.signs)
    back_pages, back_each = _reach(other, one, listed=True)
    if one.signs >= other.signs + SURE or (one.slots.labelled >= 2 > other.slots.labelled and other.signs < one.signs):
        return False
    return (back_pages < 1 / 2 and each > 1) or (each > 1.2 * back_each and each > 1 and back_pages >= 1 / 2)


def _is_mentioned(one: Candidate, other: Candidate) -> bool:
    """Whether one's pages are about the people or places that the other's, which are many and far longer, link to."""
    pages, each = _reach(other, one)
    is_text = other.length > FAR_LONGER * one.length and other.study.listed_share < 1 / 2
    if one.entries or other.entries or not is_text or pages < 1 / 2 or other.size < max(PLAIN_TEMPLATE, one.size / 3):
        return False
    # A finding aid also links to short records, but to each of them once.
    is_shared = other.size * pages * each >= 2 * one.size and one.slots.picture_share < 1 / 2 > one.study.file_share
    return is_shared or (one.is_called_by_names and not other.is_called_by_names)


def _is_part(one: Candidate, other: Candidate, studies: Sequence[Study]) -> bool:
    """Whether every way to one's pages is through the other's, which say more: they are its viewers or enlargements."""
    if one.entries or other.entries or one.searched_share >= 1 / 2 or one.shares_labels(other):
        return False
    is_record = other.signs > max(POSSIBLE, one.signs) or (
        other.study.declared_share >= 1 / 2 > one.study.declared_share
    )
    if not is_record:
        return False
    ways, is_reached = [one.study], False
    for way in ways:
        sources = [study for study in studies if way.group in study.leads_to]
        if not sources or way.group.pages[0].is_start:
            return False
        is_reached |= other.study in sources
        ways += [study for study in sources if study not in ways and study is not other.study]
    return is_reached


def _linked_pairs(one: Candidate, other: Candidate, load: Loader) -> list[tuple[Sample, Sample]]:
    """Some of one's pages, each with the only one of the other's that it links to."""
    linked = one.study.leads_to.get(other.study.group, {}).items()
    only = [(page, url) for page, urls in linked if len(urls) == 1 for url in urls][:COMPARED_PAIRS]
    return [(page, target) for page, url in only if (target := load(url))]


def _adds_nothing(page: Sample, study: Study, other: Sample) -> bool:
    said = letters(" ".join([other.title, *(line.text for line in other.lines)]))
    own = [letters(line.text) for line in page.lines if line.text not in study.boilerplate]
    return sum(len(text) for text in own if text in said) >= 0.9 * max(1, sum(map(len, own)))


def _is_commentary(study: Study, load: Loader) -> bool:
    """Whether its entries are mostly paragraphs that the pages they lead to lack, as in an essay with its sources."""
    lines = {entry: lines_of(entry.elements) for run in study.lists for entry in run.entries}
    prose = [(entry, line.text) for entry, own in lines.items() for line in own if len(line.text) > INTRODUCTION]
    if 2 * sum(len(text) for _, text in prose) <= sum(len(line.text) for own in lines.values() for line in own):
        return False

    def is_own(entry: ListEntry, paragraph: str) -> bool:
        targets = filter(None, (load(url) for _, url in entry.links[:MIN_PAGES]))
        said = letters(" ".join(line.text for target in targets for line in target.lines))
        return letters(paragraph)[:TEASER_START] not in said

    return mostly(is_own(*one) for one in prose[:: 1 + len(prose) // COMPARED_PAIRS])


def _shows_again(one: Candidate, other: Candidate, load: Loader) -> bool:
    """Whether one's pages, each linked with one of the other's, have next to nothing that it lacks."""
    if one.entries or other.entries or one.size > 1.2 * other.size or one.study.main_list:
        return False
    pairs = _linked_pairs(one, other, load) or [pair[::-1] for pair in _linked_pairs(other, one, load)]
    if len(pairs) < MIN_PAGES or not mostly(_adds_nothing(copy, one.study, page) for copy, page in pairs):
        return False
    # Where each says all that the other does, the item is the one at the shorter address.
    ranks = [(-len(each.study.group.family), each.size, each.study.group.family) for each in (one, other)]
    return ranks[0] < ranks[1] or not mostly(_adds_nothing(page, other.study, copy) for copy, page in pairs)


def _share_a_list(one: Study, chosen: Sequence[Candidate], studies: Sequence[Study]) -> bool:
    """Whether most of its pages stand in lists that are mostly of the items."""
    items = {candidate.study.group for candidate in chosen}
    beside: set[str] = set()
    for run in (run for study in studies for run in study.lists):
        groups = [(one.site.group_of(url), url) for _, _, url in run.links]
        if len(groups) >= MIN_ENTRIES and share(group in items for group, _ in groups) >= 1 / 2:
            beside.update(url for group, url in groups if group is one.group)
    return 2 * len(beside) > one.size


def _is_rival(one: Candidate, best: Candidate, chosen: Sequence[Candidate], studies: Sequence[Study]) -> bool:
    if one.entries:
        # Beside items with pages of their own, rows are most often the same items again, or another matter.
        is_alike = bool(best.entries) and one.signs >= RIVAL_SHARE * best.signs
        return (
            is_alike
            or len(one.every_label & best.every_label) >= 2
            or (one.slots.labelled >= SURE and one.size > 2 * best.size)
        )
    if one.shares_labels(best) or one.study.declared_share >= 1 / 2 <= best.study.declared_share:
        return True
    # Pages about people, places and the like list the items, or are linked with them both ways.
    if (
        (one.study.is_list and one.study.main_list)
        or _reach(one, best, listed=True)[0] >= 1 / 2
        or min(_reach(one, best)[0], _reach(best, one)[0]) >= 1 / 2
    ):
        return False
    is_record = one.slots.labelled >= SURE and one.length <= max(2 * ESSAY, 3 * best.length)
    if is_record or (one.searched_share >= 1 / 2 and one.signs >= RIVAL_SHARE * best.signs):
        return True
    is_alike = one.signs >= RIVAL_SHARE * best.signs and one.is_essay == best.is_essay and one.size >= best.size / 2
    return (is_alike and best.slots.labelled < 2) or _share_a_list(one.study, chosen, studies)


def _is_lone_item(study: Study, chosen: Sequence[Candidate], studies: Sequence[Study]) -> bool:
    """For a page or two with no template to compare."""
    is_start = study.group.pages[0].is_start and len(studies) > 1
    is_essay = study.length > max([MIN_PAGES * one.length for one in chosen] or [math.inf]) and study.length > ESSAY
    if study.size >= MIN_PAGES or is_start or is_essay or (study.is_list and study.main_list):
        return False
    labels = [marked_labels(page, study.site.frame) for page in study.pages]
    known = {label for candidate in chosen for label in candidate.labels}
    families = {one.study.group.family for one in chosen if not one.entries and is_numbered(one.study.group.family)}
    return (
        study.group.family in families
        or all(2 * len(own & known) > max(len(own), len(known), 2) if chosen else len(own) >= SURE for own in labels)
        or (not chosen and (study.declared_share == 1 or any(page.is_searched for page in study.group.pages)))
    )


def choose_kinds(
    studies: Sequence[Study], ruled: Mapping[Study, Candidate | TemplateKind], load: Loader
) -> tuple[dict[Study, Candidate | TemplateKind], dict[Study, Candidate]]:
    """A candidate for each template that holds items, and a kind for each other; and those that came close.

    `ruled` is what the user has said.
    """
    chosen = [one for one in ruled.values() if isinstance(one, Candidate)]
    found = [one for study in studies if study not in ruled and (one := _candidate(study))]
    others = [*chosen, *found]
    copies = {one for one in found if any(other is not one and _shows_again(one, other, load) for other in others)}
    mentioned = [one for one in found if one not in copies and any(_is_mentioned(one, other) for other in others)]
    others = [one for one in others if one not in copies and one not in mentioned]
    left = [
        one
        for one in found
        if one in others
        and not any(other is not one and (_gathers(one, other) or _is_part(one, other, studies)) for other in others)
    ]
    left = sorted(left or [one for one in found if one not in copies], key=lambda one: -one.weight)
    if paged := [one for one in (*chosen, *left) if not one.entries]:
        left = [one for one in left if not (one.entries and _is_aside(one, paged))]
    chosen = chosen or left[:1]
    for one in left:
        if one not in chosen and _is_rival(one, chosen[0], chosen, studies):
            chosen.append(one)
    kinds: dict[Study, Candidate | TemplateKind] = {}
    for study in studies:
        is_list = study.is_list and not study.group.pages[0].is_start and not _is_commentary(study, load)
        kinds[study] = TemplateKind.LIST if is_list else TemplateKind.PAGE
        if _is_lone_item(study, chosen, studies):
            kinds[study] = Candidate(study, study.pages, study.slots, study.size)
    kinds |= {one.study: TemplateKind.COPY for one in copies} | {one.study: one for one in chosen} | dict(ruled)
    return kinds, {one.study: one for one in (*left, *mentioned) if one not in chosen and one.signs >= POSSIBLE}


def _is_aside(entries: Candidate, paged: Sequence[Candidate]) -> bool:
    """Whether they are a table among many pages of something else, or name items that have pages."""
    most = max(paged, key=lambda one: one.size * one.length)
    is_small = entries.size * entries.length < most.size * most.length / 20 and most.size >= entries.size / 2
    titles: dict[str, set[str]] = defaultdict(set)
    for one in paged:
        for page, title in one.slots.title.texts.items() if one.slots.title else ():
            titles[letters(title)].update(one.identifiers(page))

    def names_item(entry: Sample) -> bool:
        """A title may recur, so stated identifiers must agree too."""
        named = [titles[text] for line in entry.lines if (text := letters(line.text)) and text in titles]
        own = entries.identifiers(entry)
        return any(not own or not theirs or own & theirs for theirs in named)

    enough = min(1 / 2, len(titles) / (2 * sum(one.size for one in paged)) + 0.05)
    return is_small or share(map(names_item, entries.pages)) >= enough
