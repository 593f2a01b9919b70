"""Which of a crawl's pages to open in the browser, learned from what their scripts gave on like pages."""

import asyncio
from collections import Counter
from collections.abc import Collection, Mapping

from msgspec import Struct

from dewdrop.extract.scripts import CODE
from dewdrop.model import Doubt
from dewdrop.store.state import StateStore
from dewdrop.urls import family_of, site_of

CONTROLS = "controls"
"""The state topic of the controls that brought entries, by the address of one page of each kind."""
FAMILY_TRIALS = 3  # One page of a kind may be empty by chance, and so may two.
REWARD, MAX_CREDIT = 3, 20  # Further trials for each that paid: a kind on which only some pages pay is kept.
SAMPLE_EVERY = 100  # Of the pages left unopened, so that a kind that pays only rarely is noticed.
MANY_TRIALS, NEW_TEMPLATE = 20, 3  # After so many idle trials, only a new script or so many new traits earn another.
MAX_IDLE_TRIALS = 200  # A site that has more kinds of page than this generates them.
MAX_DOUBTS = 10  # More would tell the user nothing new.
MAX_WAYS = 2000
IDLE_TRACES = 5  # Pages in a row with the same scripts, on which the same code ran. Such pages are traced no more.
_UNRUN = "a page's script can show more than Dewdrop could make it show"
_POINT = "If something there lists more items, point at it in `dewdrop serve`. Or give `dewdrop teach --size`."


def code_of(url: str, traits: Collection[str]) -> str:
    """What pages share that have like addresses and the same scripts."""
    return " ".join([family_of(url), *sorted(trait for trait in traits if trait.startswith(CODE))])


class ScriptDoubts(Struct):
    scripts: list[Doubt] = []
    unrun: dict[str, str] = {}
    """Code that could bring entries, with the first page on which no trial made it run. Empty once one has."""

    def all(self) -> list[Doubt]:
        pages = [url for url in self.unrun.values() if url]
        return [*self.scripts, *(Doubt("scripts", _UNRUN, url, _POINT) for url in pages[:1])]


class Trials:
    """Each trait of a page has a credit of trials. A page is opened while any of its traits has some left."""

    def __init__(self, doubts: ScriptDoubts, state: StateStore) -> None:
        self.turn = asyncio.Lock()
        """Held during a trial, since its outcome decides for the pages that wait."""
        self.showing_media: set[str] = set()
        """The families of the pages whose scripts have loaded recordings or pictures that their markup lacks."""
        self._doubts, self._state = doubts, state
        self._credit: dict[tuple[str, str], int] = {}
        self._idle: Counter[str] = Counter()
        self._unopened: Counter[str] = Counter()
        self._idle_traces: Counter[str] = Counter()

    def _credits(self, url: str, traits: Collection[str]) -> dict[tuple[str, str], int]:
        site = site_of(url)
        first = {(site, trait): 1 for trait in traits} | {(site, family_of(url)): FAMILY_TRIALS}
        return {key: self._credit.get(key, credit) for key, credit in first.items()}

    def has_paid(self, url: str, traits: Collection[str]) -> bool:
        """Whether like pages have paid so often that this one is no trial."""
        return MAX_CREDIT in self._credits(url, traits).values()

    def is_due(self, url: str, traits: Collection[str]) -> bool:
        idle, credits = self._idle[site_of(url)], self._credits(url, traits)
        new = [key[1] for key in credits if key not in self._credit]
        # Hand-written pages each have some markup of their own, so more is asked as idle trials mount up.
        is_new = len(new) >= NEW_TEMPLATE * 3 ** (idle // MANY_TRIALS) or any(trait.startswith(CODE) for trait in new)
        if is_new and idle >= MAX_IDLE_TRIALS:
            detail = f"some kinds of page were not tried, after {MAX_IDLE_TRIALS} others had given nothing"
            self.doubt(url, detail, "Add --refresh and --render always.")
            return False
        return is_new or any(credit and (idle < MANY_TRIALS or key in self._credit) for key, credit in credits.items())

    def is_sample(self, url: str) -> bool:
        """Asked of each page that is not due."""
        self._unopened[site_of(url)] += 1
        return self._unopened[site_of(url)] % SAMPLE_EVERY == 0

    def count(self, url: str, traits: Collection[str], paid: bool) -> None:
        credits = self._credits(url, traits)
        if paid:
            # A trait that has proved idle elsewhere, such as the whole site's script, is not the cause.
            causes = {key: credit for key, credit in credits.items() if credit} or credits
            self._credit |= {key: min(credit + REWARD, MAX_CREDIT) for key, credit in causes.items()}
        else:
            self._credit |= {key: max(credit - 1, 0) for key, credit in credits.items()}
            self._idle[site_of(url)] += 1

    def doubt(self, url: str, detail: str, remedy: str) -> None:
        """The first page stands for all with the same trouble."""
        known = self._doubts.scripts
        if len(known) < MAX_DOUBTS and all(doubt.detail != detail for doubt in known):
            self._doubts.scripts = [*known, Doubt("scripts", detail, url, remedy)]

    def needs_tracing(self, url: str, traits: Collection[str]) -> bool:
        idle = self._idle_traces[code_of(url, traits)]
        return idle < IDLE_TRACES or idle % SAMPLE_EVERY == 0

    def note_ways(self, url: str, traits: Collection[str], ways: Mapping[str, bool], has_paid: bool) -> None:
        """Where a control has paid, the way in is known, and the rest of the script is no cause for doubt."""
        known = self._doubts.unrun
        noted = {way: "" if has_run or has_paid else known.get(way, url) for way, has_run in ways.items()}
        self._doubts.unrun = known | {way: at for way, at in noted.items() if way in known or len(known) < MAX_WAYS}
        code, is_idle = code_of(url, traits), self._doubts.unrun == known and not has_paid
        self._idle_traces[code] = self._idle_traces[code] + 1 if is_idle else 0

    def keep_controls(self, url: str, controls: list[dict[str, str]]) -> None:
        kept = self._state.all(CONTROLS).items()
        if all(family_of(other) != family_of(url) or theirs != controls for other, theirs in kept):
            self._state.put(CONTROLS, url, controls)
