"""The queries asked so far, and what they show of how the search engine behaves."""

from collections import Counter, defaultdict
from itertools import combinations

from dewdrop.sources.forms.queries.index import ORDINARY, kind_of
from dewdrop.sources.forms.queries.query import Menu, Query, QueryOutcome

MEMORY = 0.95  # Each new observation leaves this much of the weight of those before, so about the last 20 count.
_MAX_SURPRISE = 30  # One page can count as this many times what was expected of it, so that luck does not dominate.
_LOWEST_CAP = 5  # No site cuts its lists shorter than this.
_HONEST_TOTAL = 100  # From this size, a total that equals the rows may itself have been cut to the cap.
_COINCIDENCE = 2  # More lists than this of exactly one length suggest a cap.
_TOTAL_ERROR = 1.05  # Totals often count a few rows that are never shown.
_CAPPED_RESIDUE = 0.2  # A capped list with no total is taken to hide at least this share of its length.
# Votes on whether a kind of word can be searched for. One success outweighs several empty answers, and ordinary words
# are given up last, since without them the search is over.
_FOUND_VOTE, _IGNORED_AT, _ORDINARY_IGNORED_AT = 4, -3, -40
_INERT_AT = -2  # Votes on whether a menu changes the results. One pair of like answers may be chance.
_JOINER_FAILS_AT, _JOINER_CREDIT = -4, 30  # Votes on the joiner. Credit is bounded, so that a late failure is noticed.


class QueryLog:
    """Learns the site's cap on a list's length, the words and menus that it ignores, and how it joins words."""

    def __init__(self, menus: list[Menu]) -> None:
        self.menus = menus
        self.outcomes: dict[Query, QueryOutcome] = {}
        self.repeated: set[Query] = set()
        self.page_size = 1
        self.cap: int | None = None
        """The most rows that one query is allowed to list."""
        self.joiner = 0
        """The way of joining words now in use. Past the last, no way narrows a search."""
        self.idle: set[Query] = set()
        """Queries whose last word changed nothing."""
        self._searchable: Counter[int] = Counter()
        self._promised = self._kept = 0.0
        self._longest = 0
        self._lengths: Counter[int] = Counter()
        self._exhausted: defaultdict[tuple[str, tuple[tuple[str, str], ...]], set[tuple[str, ...]]] = defaultdict(set)
        self._joiner_score = 0
        self._siblings: dict[tuple[str, Query], QueryOutcome] = {}
        self._menu_votes: Counter[str] = Counter()

    def add(self, outcome: QueryOutcome, parent: Query | None) -> None:
        """Take in a query that has ended."""
        query = outcome.query
        if query in self.outcomes:
            self.repeated.add(query)
        self.outcomes[query] = outcome
        self._learn_cap(outcome)
        self._learn_menus(outcome)
        if len(query.words) == 1 and outcome.known:
            self._searchable[kind_of(query.words[0])] += _FOUND_VOTE if outcome.rows else -1
        if parent and parent.words and parent in self.outcomes and len(parent.words) < len(query.words):
            self._learn_joiner(outcome, self.outcomes[parent])
            if outcome.rows and outcome.first_page == self.outcomes[parent].first_page:
                self.idle.add(query)
                self._searchable.subtract(map(kind_of, set(query.words) - set(parent.words)))
        if query.words and self.is_whole(outcome) and (outcome.rows or len(query.words) == 1):
            self.exhausted(query).add(query.words)

    def note_promise(self, promised: float, found: int) -> None:
        """Compare the new records that a page held with those that the site's total led us to expect."""
        if promised > 0:
            weight = min(1.0, promised)
            self._promised = MEMORY * self._promised + weight
            self._kept = MEMORY * self._kept + weight * min(found / promised, _MAX_SURPRISE)

    def trust(self, total: int, found: int) -> float:
        """The share of the new records implied by a site's `total` that will prove new, when `found` are known.

        An engine that stems words, or matches parts of them, counts known records that do not hold the word itself.
        It cannot add many to a word that nearly every record holds.
        """
        return min(1.0, max((self._kept + 0.5) / (self._promised + 0.5), (total / max(1, found)) ** 4))

    def exhausted(self, query: Query) -> set[tuple[str, ...]]:
        """The sets of words whose records have all been listed, for this query's box and choices."""
        return self._exhausted[query.box, query.choices]

    def is_open(self, query: Query) -> bool:
        """Whether it is unasked, and not narrower than a query whose records have all been listed."""
        done = self.exhausted(query)
        wider = (words for size in range(1, len(query.words) + 1) for words in combinations(query.words, size))
        return query not in self.outcomes and not any(words in done for words in wider)

    def is_capped(self, outcome: QueryOutcome) -> bool:
        if outcome.total is not None and outcome.total != outcome.rows:
            return outcome.total > (self.cap or outcome.total) or self._is_cut_short(outcome)
        if outcome.total is not None and outcome.rows < _HONEST_TOTAL:
            return False
        # A silent cap shows only as a list that stops at a round number, and is as long as any other.
        is_round = outcome.rows % 10 == 0 or outcome.rows % 25 == 0 or self._lengths[outcome.rows] > _COINCIDENCE
        return is_round and outcome.rows >= max(self._longest, _LOWEST_CAP)

    def is_whole(self, outcome: QueryOutcome) -> bool:
        return not outcome.has_more and not self.is_capped(outcome)

    def missing(self, outcome: QueryOutcome, known: int, found: int) -> float:
        """How many of a query's records are still hidden, now that `known` of them, and `found` in all, are not."""
        if outcome.failed:
            return 0.0
        known = max(known, outcome.rows)
        if outcome.total is not None and (outcome.total > outcome.rows or not self.is_capped(outcome)):
            return (outcome.total - known) * (1 if self.is_capped(outcome) else self.trust(outcome.total, found))
        if self.is_whole(outcome):
            return 0.0
        residue = _CAPPED_RESIDUE * outcome.rows if self.is_capped(outcome) else 0
        return outcome.rows * (outcome.fresh + 1) / known + residue

    @property
    def ignored_kinds(self) -> list[int]:
        limits = {ORDINARY: _ORDINARY_IGNORED_AT}
        return [kind for kind, votes in self._searchable.items() if votes <= limits.get(kind, _IGNORED_AT)]

    def is_inert(self, menu: Menu) -> bool:
        """Whether its values have been seen to make no difference."""
        return self._menu_votes[menu.name] <= _INERT_AT

    def repeats_default(self, query: Query) -> bool:
        """Whether it differs from the default query only by a required menu that the site ignores."""
        needless = (menu for menu in self.menus if menu.required and self.is_inert(menu))
        return any((menu.name, menu.values[0]) not in query.choices for menu in needless)

    def free_menus(self, query: Query) -> list[Menu]:
        chosen = dict(query.choices)
        return [menu for menu in self.menus if not (menu.required or menu.name in chosen or self.is_inert(menu))]

    @staticmethod
    def _is_cut_short(outcome: QueryOutcome) -> bool:
        return not outcome.has_more and 0 < outcome.rows < (outcome.total or 0)

    def _learn_cap(self, outcome: QueryOutcome) -> None:
        self._longest = max(self._longest, outcome.rows)
        if not outcome.has_more:
            self._lengths[outcome.rows] += 1
        if self.cap and outcome.rows > self.cap:
            self.cap = None
        looks_cut = (outcome.total or 0) > _TOTAL_ERROR * outcome.rows or (
            self._lengths[outcome.rows] > _COINCIDENCE and not outcome.total
        )
        if outcome.rows == self._longest >= _LOWEST_CAP and not outcome.has_more and looks_cut:
            self.cap = outcome.rows

    def _learn_menus(self, outcome: QueryOutcome) -> None:
        for name, _ in outcome.query.choices:
            first = self._siblings.setdefault((name, outcome.query.without(name)), outcome)
            if first.query != outcome.query and (first.rows or outcome.rows):
                # The same rows may only head two different lists; the same count as well leaves no doubt.
                sameness = 2 if (outcome.total or 0) > outcome.rows >= _LOWEST_CAP else 1
                self._menu_votes[name] += -sameness if first.first_page == outcome.first_page else 2

    def _learn_joiner(self, outcome: QueryOutcome, parent: QueryOutcome) -> None:
        """A second word must narrow a search: not widen it, be ignored, or be taken as part of a phrase."""
        if outcome.query.joiner != self.joiner:
            return
        if outcome.total is not None and parent.total is not None:
            widened = outcome.total > parent.total
        else:
            # With no totals, the sign is a list of far more old records than hold both words.
            widened = self.is_capped(outcome) and outcome.known * 4 < outcome.rows - outcome.met
        failed = widened or (not outcome.rows and outcome.known > 0)
        self._joiner_score = min(_JOINER_CREDIT, self._joiner_score + (-1 if failed else 1))
        if self._joiner_score <= _JOINER_FAILS_AT:
            self.joiner, self._joiner_score = self.joiner + 1, 0
