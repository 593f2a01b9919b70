"""What to ask a form next, whether to turn the page, and when to stop."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse, islice

from dewdrop.sources.forms.queries import sweeps
from dewdrop.sources.forms.queries.forecast import Forecast, Forecaster
from dewdrop.sources.forms.queries.index import ORDINARY, WordIndex, kind_of
from dewdrop.sources.forms.queries.log import QueryLog
from dewdrop.sources.forms.queries.query import YEARS, Menu, Query, QueryOutcome
from dewdrop.sources.forms.queries.words import beginnings, common_words

MAX_ROOTS = 300  # Boxes and values of required menus. Each is searched separately, so they multiply the requests.
WILDCARDS = ("*", "%")
# How many words in a row may find nothing. A first record is worth many tries, since its words lead to the rest.
_OPENING_PATIENCE, _CLOSING_PATIENCE = 60, 3
_OPENERS = 5  # The commonest words that are tried in the hope of one list of everything.
_LONG_LIST = 200  # A list of so many rows shows that a common word has been found.
_BLANKS_TRIED = 5  # After so many choices without a word find nothing, the form is taken to need one.
_COMMON_WORDS = 10_000  # Of a language, for guessing. Rarer words seldom find anything that these have not.
# Pages in a row with nothing new that end a list: fewer for one that should hold nothing new than for a full listing.
_FEW_DRY_PAGES, _MANY_DRY_PAGES = 3, 10
_RECENT_REQUESTS = 20  # The yield of new queries is averaged over so many, to compare with turning the page.
_GOING_SHARE = 0.5  # Turning the page need give only this share of that yield, which keeps falling.
_REPEAT_SHARE = 0.3  # Less again for a list that is being re-read, whose first pages are already paid for.
_OVERCOUNT = 1.2  # If this many times a query's total are known to match it, the total is of no use.
_SLOWEST_FALL = 0.9  # Keeps the estimate of what is to come finite when the yield is not falling.
# Requests in a row that must add next to nothing before the search ends: few if the site's total has been met, and
# several times more if the estimate says that over 1% are still missing.
_COMPLETE_WINDOW, _DRY_WINDOW, _DOUBT_FACTOR, _DOUBT = 10, 40, 3, 1.01
_SMALL = 1000  # Records.
_FAIR_SAMPLE, _FAIR_SAMPLE_A_ROOT = 600, 300  # Records times requests, so that neither one long page nor a few rows do.
_LEAST_RATE = 0.03
"""A page is not turned for fewer new records than this."""
_BROWSER_SHARE = 0.01
"""A browser's requests cost so much that a form is left if no more than this share of what it lists is new."""
_DRY_SHARE = 0.001
"""The search is dry when a long run of requests adds no more than this share of what has been found."""


@dataclass(frozen=True)
class WordSupply:
    """Words that do not come from the records."""

    required: Sequence[str] = ()
    """Each is asked, whatever it gives."""
    suggested: Sequence[str] = ()
    """For a start, and for a fresh start when the records' own words give out."""
    language: str = "en"
    adaptive: bool = True
    missed: Callable[[], Iterable[list[str]]] = list
    """On a recrawl, the words of each row that was found before and not yet again. They are asked for last."""


@dataclass
class _History:
    """How many fresh records had been found after each request."""

    totals: list[int] = field(default_factory=lambda: [0])

    def add(self, fresh: int) -> None:
        self.totals.append(self.totals[-1] + fresh)

    def lately(self, requests: int) -> int:
        return self.totals[-1] - self.totals[max(0, len(self.totals) - 1 - requests)]

    def to_come(self) -> int:
        """What going on for ever would add, if the yield kept falling as it has over the last half."""
        quarter = max(1, len(self.totals) // 4)
        last = self.lately(quarter)
        fall = min(_SLOWEST_FALL, last / max(1, self.lately(2 * quarter) - last))
        return round(last * fall / (1 - fall))


def _is_span(query: Query) -> bool:
    """Whether it asks for several years, and so is halved if it is capped."""
    return len(set(dict(query.choices).get(YEARS, "").split("-"))) > 1


class Planner:
    """Chooses one form's queries. Replaying `begin`, `note_page`, `end` and `index.describe` restores its state."""

    def __init__(self, boxes: Sequence[str], menus: list[Menu], supply: WordSupply) -> None:
        self.index, self.log = WordIndex(), QueryLog(menus)
        self.current: QueryOutcome | None = None
        self.stopped = ""
        self.in_browser = False
        self._boxes, self._supply = list(boxes), supply
        self._required = [menu for menu in menus if menu.required]
        self.first = Query(boxes[0] if boxes else "", (), tuple(sorted((m.name, m.values[0]) for m in self._required)))
        self._roots = self._list_roots()
        self._forecaster = Forecaster(self.index, self.log, self._roots)
        self._forecast = Forecast(self.first)
        self._history = _History()
        self._last_fresh = 0
        self._plan = self._make_plan()
        self._upcoming: Forecast | None = None

    def next_query(self) -> Forecast | None:
        """The query to ask now, or None when the search is over. It stays the same until `end` is called."""
        while not self._upcoming or (self._upcoming.query in self.log.outcomes and not self._upcoming.parent):
            step = next(self._plan, None)
            if step is None:
                return None
            self._upcoming = Forecast(step) if isinstance(step, Query) else step
        return self._upcoming

    def begin(self, forecast: Forecast) -> None:
        self._forecast = forecast
        self.current = QueryOutcome(forecast.query, len(self.index.matching(forecast.query)))

    def note_page(self, keys: Sequence[str], fresh: int, total: int | None, has_more: bool) -> None:
        outcome = self.current
        assert outcome
        if not outcome.pages:
            outcome.first_page = hash((total, *keys))
        elif outcome.query.words and (outcome.total or 0) <= (self.log.cap or math.inf):
            self.log.note_promise(self._promised(), fresh)
        outcome.pages += 1
        outcome.rows += len(keys)
        outcome.met += sum(self.index.sight(key, outcome.query) for key in keys)
        outcome.fresh += fresh
        outcome.dry_pages = 0 if fresh else outcome.dry_pages + 1
        outcome.total = outcome.total if total is None else total
        outcome.has_more = has_more
        self._last_fresh = fresh
        if outcome.pages == 1:
            self.log.page_size = max(self.log.page_size, len(keys))
        self._history.add(fresh)

    def end(self) -> None:
        outcome = self.current
        assert outcome
        self.log.add(outcome, self._forecast.parent)
        self._forecaster.learn(self._forecast, outcome)
        self.current = self._upcoming = None

    def wants_next_page(self) -> bool:
        outcome = self.current
        assert outcome
        query, log = outcome.query, self.log
        if not outcome.has_more or not self._supply.adaptive:
            return outcome.has_more
        pages_left = math.ceil(((outcome.total or 0) - outcome.rows) / log.page_size)
        if not query.words or query.words[0] in WILDCARDS:
            # Such a list is read to its end, unless it has long held only what was found by other means.
            if outcome.total and outcome.known >= outcome.total:
                return False
            patience = _FEW_DRY_PAGES if query.choices and not outcome.met else _MANY_DRY_PAGES
            return outcome.dry_pages < patience + outcome.fresh // log.page_size
        if self._is_complete:
            return False
        recent = _RECENT_REQUESTS + outcome.pages
        going_rate = max(_LEAST_RATE, _GOING_SHARE * self._history.lately(recent) / recent)
        total, seen_lately = outcome.total or 0, self._last_fresh
        if pages_left <= 0 or outcome.known > _OVERCOUNT * total:
            if outcome.rows - outcome.met >= outcome.known > 0 and outcome.dry_pages < _FEW_DRY_PAGES:
                return True  # Every known record has gone by, so the rest should be new.
            return outcome.dry_pages < 2 and (outcome.fresh + 1) / outcome.pages > going_rate
        if (promised := self._promised()) <= 0 or total > (log.cap or total):
            return seen_lately > going_rate
        # Three parts the site's count to one part the last page; less with each page that fails to bear it out.
        expected = (3 * promised * log.trust(total, len(self.index)) + seen_lately) / (4 + outcome.dry_pages / 4)
        return expected > going_rate * (_REPEAT_SHARE if query == self._forecast.parent else 1)

    def _promised(self) -> float:
        """How many new records each later page should hold, by the site's count of the open query."""
        outcome = self.current
        assert outcome
        pages_left = math.ceil(((outcome.total or 0) - outcome.rows) / self.log.page_size)
        return ((outcome.total or 0) - outcome.known - outcome.met) / pages_left if pages_left > 0 else 0.0

    @property
    def _is_complete(self) -> bool:
        return self.stated_total == len(self.index) and len(self._roots) == 1

    @property
    def stated_total(self) -> int | None:
        """What the site says that a search for everything finds, unless more than that have been found."""
        everything = (self.log.outcomes.get(query) for query in self._everything(self.first))
        total = max((outcome.total or 0 for outcome in everything if outcome), default=0)
        return total if total and total >= len(self.index) else None

    @property
    def is_exhaustive(self) -> bool:
        """Whether one list held everything, or the form adds nothing to what was reached by other ways."""
        if self._required and self._history.totals[-1]:
            return False
        lists = filter(None, map(self.log.outcomes.get, self._everything(self.first)))
        is_listed = any(self.log.is_whole(outcome) and outcome.rows == len(self.index) for outcome in lists)
        return is_listed or self.stated_total == len(self.index) or not self._history.totals[-1]

    def capped(self) -> tuple[int, Query] | None:
        """How many records the site has counted and never listed, and a query that shows it."""
        outcomes = self.log.outcomes.values()
        largest = max(outcomes, key=lambda outcome: outcome.total or 0, default=None)
        if not largest or self._is_redundant:
            return None
        # A total that is only a little above a whole list has counted rows that are never shown.
        is_cut = not self.log.is_whole(largest) or (largest.total or 0) > _OVERCOUNT * largest.rows
        hidden = (largest.total or 0) - len(self.index) if is_cut or not largest.query.words else 0
        if not self._roots:
            hidden = max(hidden, (self.total()[0] or 0) - len(self.index))
        return (hidden, largest.query) if hidden > 0 else None

    def total(self) -> tuple[int | None, bool]:
        """How many records there are, and whether that is an estimate."""
        if self.stated_total or not self.index or self._is_redundant:
            return self.stated_total, False
        outcomes = self.log.outcomes.values()
        largest = max((o.total or 0 for o in outcomes if o.rows >= self.log.page_size), default=0)
        if self._roots:
            return max(min(self.index.estimate(), len(self.index) + self._history.to_come()), largest), True
        # Menus part the records, so none is listed twice; only capped lists hide any.
        split = {outcome.query.without(name) for outcome in outcomes for name, _ in outcome.query.choices}
        ends = (outcome for outcome in outcomes if outcome.query not in split and not _is_span(outcome.query))
        hidden = sum(
            max(0, (o.total or 0) - max(o.rows, len(self.index.matching(o.query)))) for o in ends if not o.has_more
        )
        return max(len(self.index) + hidden, largest), True

    def _list_roots(self) -> list[Query]:
        if not self._boxes:
            return []
        others = [Query(box, (), self.first.choices) for box in self._boxes[1:]]
        others += [self.first.with_choice(menu.name, value) for menu in self._required for value in menu.values[1:]]
        return [self.first, *others][:MAX_ROOTS]

    def _everything(self, root: Query) -> list[Query]:
        wildcards = WILDCARDS if self._supply.adaptive else WILDCARDS[:1]
        return [root, *(root.with_word(wildcard) for wildcard in wildcards if root.box)]

    def _make_plan(self) -> Iterator[Query | Forecast]:
        yield from self._without_words()
        for word in self._supply.required:
            yield from (root.with_word(word) for root in self._roots)
        if self._roots and self._supply.adaptive:
            yield from self._adaptively()
        yield from self._look_for_missed()
        if self._is_redundant:
            self.stopped = "it listed next to nothing that had not been found already"
        elif self.stated_total == len(self.index):
            self.stopped = "every record that the site counts had been listed"
        elif not self._roots:
            self.stopped = "the menus had no more to give" if self.log.menus else "the list had come to its end"
        elif not self._supply.adaptive:
            self.stopped = "every word had been tried"
        else:
            self.stopped = "new records had dried up" if self.index else "no query found anything"

    def _without_words(self) -> Iterator[Query]:
        log, opener = self.log, self.first
        for query in self._everything(self.first):
            yield query
            if log.outcomes[query].rows:
                opener = query
                break
        refused = 0
        for query in sweeps.required_choices(log, opener, self._required):
            yield query
            outcome = log.outcomes[query]
            if not log.is_whole(outcome) or not (outcome.rows or (self._required and self.index)):
                yield from sweeps.by_menus(log, query)
            if self._boxes and not self.index and (refused := refused + 1) > _BLANKS_TRIED:
                return

    def _adaptively(self) -> Iterator[Query | Forecast]:
        while True:
            yield from self._commonest_words()
            while not self._is_dry() and (forecast := self._forecaster.best()):
                yield forecast
            if self._is_redundant or (self._is_complete and self._is_dry()):
                return
            before = self._history.totals[-1]
            for query in self._fresh_starts():
                had_none = not self.index
                yield query
                if had_none and len(self.index) and len(query.text.rstrip("*")) > 1:
                    break
            gain = self._history.totals[-1] - before
            if gain <= self._tolerance if self._is_dry() else not gain and not self._forecaster.best():
                return

    def _commonest_words(self) -> Iterator[Query]:
        """A word that most records hold lists them all without repeats, if the site has no cap."""
        for _ in range(_OPENERS):
            lengths = [outcome.rows for outcome in self.log.outcomes.values() if outcome.rows]
            # The first word that found anything was chosen blind, so however long its list, a better one is tried.
            if self.log.cap or not 0 < len(lengths) <= _OPENERS + 3 or max(lengths[1:], default=0) >= _LONG_LIST:
                return
            queries = map(self.first.with_word, self.index.commonest(10))
            yield from islice((query for query in queries if query not in self.log.outcomes), 1)

    def _fresh_starts(self) -> Iterator[Query]:
        """Ways to reach records that share no word with those found."""
        log, supply = self.log, self._supply
        for root in filterfalse(log.repeats_default, self._roots):
            is_first = root == self.first
            patience = _OPENING_PATIENCE if is_first and not self.index else _CLOSING_PATIENCE
            own = [self.index.words[n] for n in range(min(3, len(self.index.words)))] if not is_first else []
            yield from sweeps.while_fruitful(log, root, [*own, *supply.suggested], patience)
            letters = "".join(beginnings(supply.suggested, 1))
            yield from sweeps.by_prefix(log, root, "", "".join(filter(str.isalpha, letters)))
            if is_first:
                yield from sweeps.by_prefix(log, root, "*")
                yield from sweeps.while_fruitful(log, root, self._common_words, patience)
                yield from sweeps.while_fruitful(log, root, beginnings(self._common_words, 3), patience)

    @cached_property
    def _common_words(self) -> list[str]:
        return list(islice((word for word in common_words(self._supply.language) if len(word) > 2), _COMMON_WORDS))

    @property
    def _tolerance(self) -> float:
        # A large collection hides whole series, each of which turns up all at once, so it is given longer.
        return min(_DRY_SHARE * len(self.index), math.sqrt(len(self.index)) / 14)

    @property
    def _is_redundant(self) -> bool:
        """Whether a fair sample of its records were all reached by links, or through another form."""
        is_fair = len(self.index) * len(self._history.totals) >= _FAIR_SAMPLE + _FAIR_SAMPLE_A_ROOT * len(self._roots)
        return is_fair and self._history.totals[-1] <= (_BROWSER_SHARE * len(self.index) if self.in_browser else 0)

    def _look_for_missed(self) -> Iterator[Query | Forecast]:
        """A row is not called gone until it has been asked for by its rarest word."""
        for words in self._supply.missed() if self._roots else ():
            usable = [word for word in words if kind_of(word) == ORDINARY]
            for word in sorted(usable, key=self.index.frequency)[:2]:
                if (query := self.first.with_word(word)) not in self.log.outcomes:
                    yield query
                elif self.log.outcomes[query].has_more and query not in self.log.repeated:
                    yield Forecast(query, query)

    def _likely_size(self) -> int:
        """In a small collection, overlaps say too little, so the site's counts of capped lists are heeded too."""
        size = self.stated_total or self.index.estimate()
        if len(self.index) > _SMALL:
            return size
        capped = (one for one in self.log.outcomes.values() if one.query.words and self.log.is_capped(one))
        hidden = ((one.total or 0) - len(self.index.matching(one.query)) for one in capped)
        return max(size, len(self.index) + 2 * max(hidden, default=0))

    def _is_dry(self) -> bool:
        if self._is_redundant:
            return True
        window = _COMPLETE_WINDOW if self._is_complete else _DRY_WINDOW + 2 * len(self._roots) + len(self.index) // 100
        if len(self._history.totals) <= window or self._history.lately(window) > self._tolerance:
            return False
        if not self._is_complete and self._likely_size() > _DOUBT * len(self.index) + 1:
            window *= _DOUBT_FACTOR
        return len(self._history.totals) > window and self._history.lately(window) <= self._tolerance
