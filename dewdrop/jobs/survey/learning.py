"""Learns the plan of each of a workspace's sites."""

import logging
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from msgspec import convert

from dewdrop import urls
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.learn.samples import Sample
from dewdrop.learn.site import THOROUGH, Learned, Sampling, assemble, learn_site
from dewdrop.learn.templates import PageShape
from dewdrop.model import Doubt, FoundBy, Progress, no_progress
from dewdrop.plan.model import Entries, MediaSlot, Origin, Plan, PlannedControl
from dewdrop.plan.recognition import paths_of
from dewdrop.store.plans import MEDIA_SLOTS
from dewdrop.store.workspace import Workspace

logger = logging.getLogger(__name__)

SORTING, STEP = "Sorting pages by their layout", "Learning the site's templates"
TICK_PAGES = 200


class Learning(NamedTuple):
    plan: Plan
    pages: list[PageShape]
    questions: list[Doubt]
    failures: list[str]
    """An address of each site whose pages could not be compared."""
    proposed: dict[str, Entries]


def learn_plan(pages: SitePages, rules: Plan, progress: Progress) -> Learning:
    return learn_from(outlines_by_site(pages, progress), pages, rules, THOROUGH, progress)


def outlines_by_site(pages: SitePages, progress: Progress) -> dict[str, list[PageShape]]:
    sites: dict[str, list[PageShape]] = defaultdict(list)
    shared: dict[frozenset[str], frozenset[str]] = {}
    total = pages.workspace.records.last_number()
    for done, stored in enumerate(pages.html()):
        if (done + 1) % TICK_PAGES == 0:
            progress(SORTING, stored.number, total)
        paths = shared.setdefault(paths := paths_of(stored.document), paths)
        outline = PageShape(
            stored.number,
            stored.url,
            urls.family_of(stored.url),
            paths,
            pages.is_start(stored),
            stored.source == FoundBy.FORM,
            stored.document.language[:2].lower(),
        )
        sites[stored.crawl.partition(":")[2]].append(outline)
    return sites


def learn_from(
    sites: dict[str, list[PageShape]], pages: SitePages, rules: Plan, sampling: Sampling, progress: Progress
) -> Learning:
    learned: list[Learned] = []
    failures = []

    def load(page: PageShape) -> Sample:
        # There is no total: how many are needed is found only by studying them.
        progress(f"{STEP}: {counted(done := next(loaded), 'page')} studied", done, None)
        return pages.sample(page.number)

    loaded = count(1)
    for outlines in sites.values():
        try:
            learned += learn_site(outlines, load, pages.number_of, rules, sampling)
        except DewdropError:
            raise
        except Exception:  # The pages are safe in the workspace, and the job can still publish them.
            logger.warning("The pages of %s could not be compared, so none is taken for an item.", outlines[0].url)
            logger.debug("The cause:", exc_info=True)
            failures.append(outlines[0].url)
    _note_controls(pages, learned)
    _note_media(pages, learned)
    doubts = [one.doubt for one in learned if one.doubt]
    plan = assemble(learned, rules)
    proposed = {one.template.name: one.entries for one in learned if one.entries}
    return Learning(plan, [page for outlines in sites.values() for page in outlines], doubts, failures, proposed)


def _note_controls(pages: SitePages, learned: list[Learned]) -> None:
    """The browser has found these by trying them."""
    tried = {pages.number_of(url): controls for url, controls in pages.workspace.state.all("controls").items()}
    for one in learned if tried else ():
        found = (control for page in one.group.pages for control in tried.get(page.number, ()))
        if one.template.origin == Origin.LEARNED:
            pairs = dict.fromkeys((control["select"], control["action"]) for control in found)
            one.template.controls = [PlannedControl(select=select, action=action) for select, action in pairs]


def _note_media(pages: SitePages, learned: list[Learned]) -> None:
    """The browser has found these by starting the players of a few pages."""
    watched = {pages.number_of(url): slots for url, slots in pages.workspace.state.all(MEDIA_SLOTS).items()}
    for one in learned if watched else ():
        found = {repr(slot): slot for page in one.group.pages for slot in watched.get(page.number, ())}
        one.template.media = one.template.media or convert(list(found.values()), list[MediaSlot])


def current_plan(workspace: Workspace) -> Plan:
    """The stored plan. A workspace that has none yet has it learned, and is left as it is."""
    plan = workspace.plans.plan()
    return plan if plan.templates else learn_plan(SitePages(workspace), workspace.plans.rules(), no_progress).plan
