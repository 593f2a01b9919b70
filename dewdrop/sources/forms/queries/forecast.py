"""Which query should give the most new records for each request.

Like Ntoulas, Zerfos and Cho (2005), it takes the records found as a sample of those hidden. It differs in three ways.
The sample is weighted towards records that were hard to find. Each class of forecast is corrected by what such
queries have really given. And a query that was not read to its end becomes a branch, whose missing records can be
counted, and sought by adding a word or a menu's value.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from msgspec import Struct

from dewdrop.sources.forms.queries.index import KINDS, Amounts, Numbers, WordIndex
from dewdrop.sources.forms.queries.log import MEMORY, QueryLog
from dewdrop.sources.forms.queries.query import JOINERS, Query, QueryOutcome

_SAMPLE = 1500  # The most records whose words are counted for a branch, which bounds the time for each query.
_SMALLEST_SAMPLE = 20  # With fewer records of its own, a root borrows the words of the others.
_RECOUNT_GROWTH = 1.005  # Counting words again only after the records grow by a share keeps the cost for each flat.
_MAX_WORDS = 4  # A longer query finds too few records to pay for its request.
_BRANCH_SHORTLIST, _ROOT_SHORTLIST = 5, 10  # Enough queries to last until the next count.
_LUCK_FLOOR, _LUCK_MARGIN = 0.6, 1.2  # Finding nothing halves a branch's luck; 60% of the forecast keeps it.
_RARE_PAGE, _RARE_ELSEWHERE = 0.7, 1.2  # A rare word's records fit in a page, or are nearly all in the branch.
_PRIOR = 3.0
"""How many records' worth of evidence it takes for a group to be corrected differently from the rest."""
_BANDS = 5
"""Words are grouped by kind, and by how many known records hold them."""
_AGAIN, _BY_MENU = KINDS * _BANDS, KINDS * _BANDS + 1  # Two more groups: re-reading a list, and adding a menu.


class Forecast(Struct, frozen=True, array_like=True):
    query: Query
    parent: Query | None = None
    group: int = 0
    """Forecasts of one group are corrected together."""
    rate: float = 0.0
    """New records for each request, before correction."""


class Calibration:
    """The ratio of real to forecast yields, lately, in each group."""

    def __init__(self) -> None:
        self._real, self._forecast = np.zeros(_BY_MENU + 1), np.zeros(_BY_MENU + 1)
        self._all_real = self._all_forecast = 0.0

    def learn(self, group: int, forecast: float, real: float) -> None:
        self._real[group] = MEMORY * self._real[group] + real
        self._forecast[group] = MEMORY * self._forecast[group] + forecast
        self._all_real = MEMORY * self._all_real + real
        self._all_forecast = MEMORY * self._all_forecast + forecast

    def factors(self) -> Amounts:
        overall = (self._all_real + 1) / (self._all_forecast + 1)
        factors: Amounts = (self._real + _PRIOR) / (self._forecast + _PRIOR / overall)
        return factors


@dataclass
class Branch:
    """A query whose records have not all been listed. A root, which has no words, stands for a whole search box."""

    query: Query
    correction: Calibration
    luck: float = 1.0
    """Falls each time that narrowing it gives less than was forecast."""
    shortlist: list[Forecast] = field(default_factory=list)
    listed_at: int = -1


class Forecaster:
    def __init__(self, index: WordIndex, log: QueryLog, roots: list[Query]) -> None:
        self._index, self._log = index, log
        self._narrowing = Calibration()
        self._roots = {root: Branch(root, Calibration()) for root in roots}
        self._branches: dict[Query, Branch] = {}
        self._heap: list[tuple[float, int, Branch]] = []
        self._order = count()

    def learn(self, forecast: Forecast, outcome: QueryOutcome) -> None:
        """Learn from a query that has ended."""
        real = outcome.fresh / max(1, outcome.pages)
        if (
            forecast.parent
            and forecast.rate
            and (parent := self._roots.get(forecast.parent) or self._branches.get(forecast.parent))
        ):
            expected = forecast.rate * parent.luck * parent.correction.factors()[forecast.group]
            parent.correction.learn(forecast.group, forecast.rate * parent.luck, real)
            if parent.query.words:
                parent.luck = min(1.0, parent.luck * (real + _LUCK_FLOOR * expected) / (_LUCK_MARGIN * expected))
                parent.listed_at = -1 if outcome.fresh else parent.listed_at
        query = outcome.query
        is_open = not (self._log.is_whole(outcome) or query in self._log.idle)
        if query.words and is_open and query not in self._branches:
            self._branches[query] = Branch(query, self._narrowing)
            heapq.heappush(self._heap, (-math.inf, next(self._order), self._branches[query]))

    def best(self) -> Forecast | None:
        roots = (branch for root, branch in self._roots.items() if not self._log.repeats_default(root))
        rate, best = max(map(self._best_of, roots), key=lambda pair: pair[0], default=(0.0, None))
        # A branch's prospects only fall as records are found, so its last worth is enough to pass it over.
        scale = float(self._narrowing.factors().mean())
        looked_at = []
        while self._heap and -self._heap[0][0] * scale > rate:
            branch = heapq.heappop(self._heap)[2]
            worth, forecast = self._best_of(branch)
            if forecast:
                looked_at.append((-worth / scale, next(self._order), branch))
                if worth > rate:
                    rate, best = worth, forecast
        for entry in looked_at:
            heapq.heappush(self._heap, entry)
        return best

    def _best_of(self, branch: Branch) -> tuple[float, Forecast | None]:
        branch.shortlist = [forecast for forecast in branch.shortlist if self._is_open(forecast)]
        if not branch.shortlist or len(self._index) > _RECOUNT_GROWTH * branch.listed_at:
            branch.shortlist, branch.listed_at = list(self._shortlist(branch)), len(self._index)
        factors = (branch.correction.factors() * branch.luck).tolist()
        # What reading a list to its end will give is counted, not forecast.
        factors[_AGAIN] = 1.0
        rated = ((forecast.rate * factors[forecast.group], forecast) for forecast in branch.shortlist)
        return max(rated, key=lambda pair: pair[0], default=(0.0, None))

    def _is_open(self, forecast: Forecast) -> bool:
        if forecast.group == _AGAIN:
            return forecast.query not in self._log.repeated
        is_current = len(forecast.query.words) < 2 or forecast.query.joiner == self._log.joiner
        return (is_current or forecast.group == _BY_MENU) and self._log.is_open(forecast.query)

    def _shortlist(self, branch: Branch) -> Iterator[Forecast]:
        query, log = branch.query, self._log
        members = self._index.matching(query)
        if not query.words:
            members = members if len(members) >= _SMALLEST_SAMPLE else self._index.matching(Query())
            yield from self._by_word(branch, members, None)
            return
        outcome = log.outcomes[query]
        missing = log.missing(outcome, len(members), len(self._index))
        if missing <= 0:
            return
        size = len(members) + missing
        if outcome.has_more and query not in log.repeated and size <= (log.cap or size):
            yield Forecast(query, query, _AGAIN, missing / math.ceil((outcome.total or size) / log.page_size))
        for menu in log.free_menus(query):
            narrower = filter(log.is_open, (query.with_choice(menu.name, value) for value in menu.values))
            if following := next(narrower, None):
                yield Forecast(following, query, _BY_MENU, missing / (len(menu.values) + size / log.page_size))
        if log.joiner < len(JOINERS) and len(query.words) < _MAX_WORDS:
            yield from self._by_word(branch, members, missing)

    def _by_word(self, branch: Branch, members: Numbers, missing: float | None) -> Iterator[Forecast]:
        if not len(members):
            return
        weights, known = self._index.weights(members), len(members)
        if missing is not None and known > _SAMPLE:
            chosen = np.arange(0, known, known / _SAMPLE).astype(np.int64).clip(max=known - 1)
            members, weights = members[chosen], weights[chosen]
        counts = self._index.count_words(members, weights)
        records = counts.records * known / len(members)
        hidden = counts.weights if missing is None else missing * counts.weights / weights.sum()
        size = records + hidden
        rates = hidden / np.maximum(1.0, size / self._log.page_size + 0.5)
        if self._log.cap:
            rates *= np.minimum(1.0, self._log.cap / size)
        # Roughly logarithmic: words held by 1, 4, 12, 35 and 100 records fall in different bands.
        bands = np.minimum(_BANDS - 1, np.log2(counts.records + 1) ** 0.85 - 0.99).astype(np.int64)
        kinds = self._index.kinds(counts.words)
        groups = kinds * _BANDS + bands
        rates[np.isin(kinds, self._log.ignored_kinds)] = 0
        wanted = _BRANCH_SHORTLIST if missing is not None else _ROOT_SHORTLIST + len(members) // 1000
        for position in np.argsort(-rates * branch.correction.factors()[groups], kind="stable"):
            word = self._index.words[counts.words[position]]
            if word in branch.query.words or (word,) in self._log.exhausted(branch.query):
                continue
            if not rates[position]:
                return
            query = branch.query.with_word(word, self._log.joiner)
            alone = Query(query.box, (word,), query.choices)
            # A word that is rare elsewhere finds more by itself, for the same cost.
            if (
                alone not in self._log.outcomes
                and self._index.frequency(word)
                <= max(_RARE_PAGE * self._log.page_size, _RARE_ELSEWHERE * records[position])
                and size[position] < (self._log.cap or math.inf)
            ):
                query = alone
            if self._log.is_open(query):
                yield Forecast(query, branch.query, int(groups[position]), float(rates[position]))
                if not (wanted := wanted - 1):
                    return
