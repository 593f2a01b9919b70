"""Tries a page's controls: one of each kind, and then all of each kind that brought new entries, until none does."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

from dewdrop.crawl.controls import LiveControl, Outcome, Shown
from dewdrop.crawl.findings import ControlFindings
from dewdrop.crawl.harm import LIST_ENTRIES, is_harmful_label
from dewdrop.crawl.visit import Visit

logger = logging.getLogger(__name__)

FEW = 4  # A kind with no more is a set of buttons, such as First, Back, Next and Last, and not one for each entry.
PATIENCE = 40
"""What a kind may cost before it has brought anything. An idle act costs 1, and more where that is the likelier."""
COST_OF_GUESS = COST_IN_ROW = 14  # Three tries: every row's control does the same.
COST_OF_BUTTON = 8  # Five tries. Tabs and menus get more, as their first few parts may be empty.
COST_OF_REQUEST = 5  # Eight tries, where each asks something of the server.
IDLE_PAGES = 5  # A kind that has brought nothing on so many like pages, and never anything, is not tried on more.
REPEATS = 3  # How many of a numerous kind are pressed twice, to see whether that brings more.
IDLE_ANYWHERE = 2  # The same for one control that many pages repeat, such as a menu's.
SAME_ANYWHERE = 3  # A control that shows one view from so many pages is a way home, or to a menu.
SWAPPED_ENTRIES = 3  # A control that takes away fewer has changed a caption, not a list.
ALLOWANCE, FOR_EACH_ACT, FOR_EACH_LINK = 20, 0.3, 0.7
"""Seconds of the browser's own work on a page, and more for each act that paid and each link that it brought."""
MAX_STEPS = 5000  # Acts that change one page: 100,000 entries, at 20 each.


@dataclass
class Kind:
    """What has been learned of like controls."""

    peers: int = 0
    cost: int = 0
    repeats: int = 0
    has_paid: bool = False
    turns_pages: bool = False
    """It goes through one list: its labels are numbers, or pressing it again brought more."""
    swaps: bool = False
    """It puts another list in place of the one shown."""
    only_leads: bool = False
    """It gives an address, and nothing that the page at that address would not."""


Path = tuple[LiveControl, ...]


class Task(NamedTuple):
    control: LiveControl
    path: Path
    """The acts that lead from the page as it loads to where this one is wanted."""
    is_repeat: bool = False
    is_retry: bool = False
    """It was tried on another list, and `path` has brought a new one."""


class Explorer:
    """It goes depth first. Where an act has taken away a control that is still to be tried, it loads the page again."""

    def __init__(
        self,
        visit: Visit,
        findings: ControlFindings,
        idle_pages: Counter[str],
        idle_anywhere: Counter[str],
        leads_to: dict[str, tuple[int, set[int]]],
    ) -> None:
        """The counts are of pages that brought nothing: like pages for each kind, and any for each very control.

        `leads_to` has the hash of what each very control last showed, and of each page from which it showed that.
        """
        self._leads_to = leads_to
        self._idle_anywhere = idle_anywhere
        self._tried: set[LiveControl] = set()
        self._visit, self._findings, self._idle_pages = visit, findings, idle_pages
        self._kinds: defaultdict[str, Kind] = defaultdict(Kind)
        self._tasks: list[Task] = []
        self._met: set[str] = set()
        self._brought_by: dict[str, str] = {}
        """The kind of control that last brought each entry."""
        self._path: Path = ()
        self._shown = Shown()
        self._present: set[str] = set()

    async def run(self) -> None:
        self._see(await self._visit.look())
        await self._findings.begin(self._shown)
        self._plan(None)
        steps, began, links = 0, monotonic() - self._visit.waited, len(self._findings.links)
        while task := self._next():
            earned = FOR_EACH_ACT * self._findings.paid_acts + FOR_EACH_LINK * (len(self._findings.links) - links)
            if monotonic() - self._visit.waited > began + ALLOWANCE + earned:
                self._visit.doubt("a page's scripts were too slow for all its controls to be tried")
                break
            if steps >= MAX_STEPS:
                self._findings.limit = f"its controls were still bringing entries after {MAX_STEPS:,} steps"
                return
            if not await self._reach(task):
                if self._kinds[task.control.kind].has_paid and not (task.is_repeat or task.control.is_number):
                    self._visit.doubt("a control that lists entries could not be reached again")
            elif self._kinds[task.control.kind].only_leads:
                await self._collect_addresses(task)
            else:
                steps += await self._try(task)
        self._conclude()

    def _conclude(self) -> None:
        for name, kind in self._kinds.items():
            if kind.has_paid or self._idle_pages[name] < 0:
                self._idle_pages[name] = -1
            elif kind.cost:
                self._idle_pages[name] += 1
        self._idle_anywhere.update({one.id for one in self._tried if self._idle_pages[one.kind] >= 0})
        for control in self._visit.stopped:
            # A tab may be called "Rate books", and a harmless button's address may hold any word.
            is_by_list = control.beside >= LIST_ENTRIES and not control.is_in_row and not is_harmful_label(control)
            if self._kinds[control.kind].has_paid or is_by_list:
                self._visit.doubt("a control that may list entries was not used, as its words may name a harmful act")

    def _see(self, shown: Shown) -> None:
        self._shown, self._present = shown, {control.id for control in shown.controls}
        for control in shown.controls:
            kind = self._kinds[control.kind]
            kind.peers = max(kind.peers, control.peers)
            kind.turns_pages |= control.is_number

    def _plan(self, last: Task | None, goes_on: bool = False, has_new_list: bool = False) -> None:
        """Rows come first, as turning the page takes them away; then the next page; and last, other lists."""
        new = [control for control in self._shown.controls if control.id not in self._met]
        retries = [control for control in self._shown.controls if control.id in self._met] if has_new_list else []
        self._met.update(control.id for control in new)
        used = {step.kind for step in self._path if self._kinds[step.kind].peers > FEW and not step.is_number}
        rows = [one for one in new if self._kinds[one.kind].peers > FEW and not one.is_number]
        others = [one for one in new if self._kinds[one.kind].peers <= FEW or one.is_number]
        if last:
            used.add(last.control.kind)
            tasks = [Task(one, self._path) for one in rows]
            tasks += [Task(self._again(last.control), self._path, is_repeat=True)] if goes_on else []
            tasks += [Task(one, self._path) for one in others]
            tasks += [Task(one, self._path, is_retry=True) for one in retries if one.kind not in used]
        else:
            tasks = [Task(one, ()) for one in sorted(new, key=lambda one: (not one.is_in_row, one.peers > FEW))]
        self._tasks += reversed(tasks)

    def _again(self, control: LiveControl) -> LiveControl:
        """A button may have a new label or cursor each time that it is drawn."""
        like = [other for other in self._shown.controls if other.kind == control.kind]
        if control.id in self._present or not like:
            return control
        return next((other for other in like if other.label == control.label), like[-1])

    def _next(self) -> Task | None:
        while self._tasks:
            task = self._tasks.pop()
            kind = self._kinds[task.control.kind]
            is_same_list = task.is_retry and self._kinds[task.path[-1].kind].turns_pages
            idle = self._idle_pages[task.control.kind]
            is_idle = idle >= IDLE_PAGES or (idle >= 0 and self._idle_anywhere[task.control.id] >= IDLE_ANYWHERE)
            is_idle = is_idle and not (kind.has_paid or _may_extend_list(task.control))
            is_idle |= len(self._leads_to.get(task.control.id, (0, ()))[1]) >= SAME_ANYWHERE
            if is_same_list or is_idle or (kind.cost >= PATIENCE and not kind.has_paid):
                continue
            # A pager shows only the numbers near its page, so they are taken in order.
            for at, other in enumerate(self._tasks if task.control.is_number else ()):
                is_lower = other.control.kind == task.control.kind and int(other.control.label) < int(
                    task.control.label
                )
                if is_lower and self._list_at(other.path) == self._list_at(task.path):
                    self._tasks[at], task = task, other
            return task
        return None

    def _list_at(self, path: Path, but_for: str = "") -> list[str]:
        """Which list a path shows: the last choice among each kind of control that swaps lists, latest first."""
        choices = (
            step for step in path[::-1] if self._kinds[step.kind].swaps and not self._kinds[step.kind].turns_pages
        )
        latest: dict[str, str] = {}
        for step in choices:
            latest.setdefault(step.kind, step.id)
        return [choice for kind, choice in latest.items() if kind != but_for]

    def _is_ready(self, task: Task) -> bool:
        kind = task.control.kind
        return task.control.id in self._present and self._list_at(task.path, kind) == self._list_at(self._path, kind)

    async def _reach(self, task: Task) -> bool:
        if self._is_ready(task):
            return True
        if task.path is self._path and task.is_repeat:
            return False
        shown, self._path = await self._visit.replay(task.path), task.path
        self._see(shown)
        return task.control.id in self._present

    async def _collect_addresses(self, first: Task) -> None:
        """The rest of a kind that only leads somewhere are pressed at one go."""
        tasks = [first]
        while self._tasks and self._tasks[-1].control.kind == first.control.kind and self._is_ready(self._tasks[-1]):
            tasks.append(self._tasks.pop())
        outcomes = await self._visit.addresses([task.control for task in tasks])
        self._tasks += reversed(tasks[max(len(outcomes), 1) :])
        for task, outcome in zip(tasks, outcomes, strict=False):
            self._findings.follow(task.control, outcome.addresses)
        if outcomes and outcomes[-1].stirred:
            self._see(await self._visit.look())
        if not outcomes or not outcomes[-1].addresses:
            # Like a folder among files, this one may do something else.
            odd = tasks[max(len(outcomes) - 1, 0)]
            if (not outcomes or outcomes[-1].stirred) and await self._reach_afresh(odd):
                await self._try(odd)

    async def _reach_afresh(self, task: Task) -> bool:
        self._present = set()
        return await self._reach(task._replace(is_repeat=False))

    async def _try(self, task: Task) -> bool:
        """Say whether the page changed."""
        control, kind, before = task.control, self._kinds[task.control.kind], self._shown.entries
        answers = self._visit.answers
        outcome, shown = await self._visit.act(control, task.is_repeat)
        leads = self._findings.follow(control, outcome.addresses)
        self._tried.add(control)
        kind.has_paid |= leads
        kind.repeats += task.is_repeat
        if shown:
            self._see(shown)
        is_one_of_several = kind.peers > 1 and not control.is_in_row
        if is_one_of_several and len(before - self._shown.entries) >= LIST_ENTRIES and self._visit.allow_last_post():
            return await self._reach_afresh(task) and await self._try(task)
        changes = bool(shown and (shown.entries != before or not self._present <= self._met))
        # A row that gives way to its item's own page, as in a single-page application, has only led there.
        opens_page = control.id not in self._present and kind.peers > FEW and not control.is_number
        if leads and (not changes or opens_page):
            kind.only_leads = not kind.swaps and kind.peers > FEW
            return False
        if changes or outcome.moved:
            await self._take(task, outcome, before)
        if not kind.has_paid:
            kind.cost += max(_cost(control, kind, outcome), COST_OF_REQUEST if self._visit.answers > answers else 0)
        return changes

    async def _take(self, task: Task, outcome: Outcome, before: frozenset[str]) -> None:
        control, kind, after = task.control, self._kinds[task.control.kind], self._shown.entries
        paid = await self._findings.take(control, self._shown, is_trusted=kind.has_paid)
        lost = sum(self._brought_by.get(entry) != control.kind for entry in before - after)
        self._brought_by.update(dict.fromkeys(after - before, control.kind))
        is_list = len((after - before) & self._shown.links.keys()) > FEW or not self._present <= self._met
        kind.swaps |= lost >= SWAPPED_ENTRIES or (is_list and len(before - after) >= SWAPPED_ENTRIES)
        kind.turns_pages |= (paid and task.is_repeat) or control.action == "scroll"
        kind.has_paid |= paid
        self._path = (*task.path, control)
        logger.debug("%s %s %r: %s", control.action, control.select, control.label, "new entries" if paid else "idle")
        if paid and not task.path:
            view, (last, pages) = hash(frozenset(after - before)), self._leads_to.get(control.id, (0, set()))
            self._leads_to[control.id] = view, {hash(frozenset(before)), *(pages if view == last else ())}
        if paid:
            self._findings.note_states(outcome.addresses)
        # Each of many lists may have its own button for more, but to press a tree's nodes again only shuts them.
        is_button = kind.peers <= FEW or kind.turns_pages or (before <= after and kind.repeats < REPEATS)
        may_repeat = is_button and control.action in ("press", "scroll", "key") and not control.is_number
        is_first_list = is_list and control.peers > 1 and not control.is_in_row and kind.peers < len(after - before)
        has_new_list = paid and (kind.swaps or is_first_list) and not kind.turns_pages
        self._plan(task, (paid and may_repeat) or outcome.moved, has_new_list)


def _may_extend_list(control: LiveControl) -> bool:
    """Such a control is idle wherever the list is short, so it is tried on every page that is opened."""
    return control.is_taught or control.action == "scroll" or (control.beside >= LIST_ENTRIES and not control.is_guess)


def _cost(control: LiveControl, kind: Kind, outcome: Outcome) -> int:
    if control.is_guess:
        return COST_OF_GUESS
    if not outcome.stirred:
        return 1
    if control.is_in_row or control.action == "hover":
        return COST_IN_ROW
    return COST_OF_BUTTON if kind.peers == 1 or control.is_number else 1
