"""Queries that are worked through in order: menus' values, and lists of words.

Each generator reads a query's outcome from the query log after yielding it. So one that starts afresh after a kill
passes quickly over what has been asked.
"""

from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from dewdrop.sources.forms.queries.log import QueryLog
from dewdrop.sources.forms.queries.query import YEARS, Menu, Query

_BLANKS_TRIED = 6  # So many of a menu's values finding nothing shows that the form needs a word too.
_CHECKS = 12  # Once one menu has covered the records, another is left after so many values add nothing.
_LONGEST_PREFIX = 4  # Each further letter multiplies the queries by the alphabet.
_LETTERS_TRIED = 3  # So many letters finding nothing shows that the site matches only whole words.
_PATIENCE_EARNED, _MOST_EARNED = 3, 30  # Extra misses allowed for each success: a list that works is worth longer.


def required_choices(log: QueryLog, query: Query, menus: list[Menu]) -> Iterator[Query]:
    """Every combination of the menus that must be set, leaving out those that prove to make no difference."""
    if not menus:
        yield query
        return
    for position, value in enumerate(menus[0].values):
        if position and log.is_inert(menus[0]):
            return
        yield from required_choices(log, query.with_choice(menus[0].name, value), menus[1:])


def by_menus(log: QueryLog, query: Query) -> Iterator[Query]:
    """Split a query that was capped or refused, with one more menu wherever a part is still capped."""
    whole, accounted = log.outcomes[query], False
    for menu in sorted(log.free_menus(query), key=lambda menu: (menu.sorts, len(menu.values))):
        if menu.sorts and not whole.rows:
            return
        listed, dry, capped = 0, 0, []
        for tried, value in enumerate(menu.values, 1):
            yield (part := query.with_choice(menu.name, value))
            outcome = log.outcomes[part]
            listed += 0 if menu.sorts else max(outcome.rows, outcome.total or 0)
            dry = 0 if outcome.fresh else dry + 1
            if log.is_inert(menu) or (accounted and dry >= _CHECKS):
                break
            if query.box and not (listed or whole.rows) and tried >= _BLANKS_TRIED:
                break
            if not log.is_whole(outcome) and not menu.sorts and (outcome.fresh or not accounted):
                capped.append(part)
        if listed and not log.is_inert(menu):
            for part in capped:
                yield from (_by_years if menu.name == YEARS else by_menus)(log, part)
            # Without a total, some records may have no value in this menu; the other menus are sampled to see.
            if listed >= (whole.total or 0) > whole.rows or (whole.total is None and len(query.choices) > 1):
                return
            accounted = True


def _by_years(log: QueryLog, query: Query) -> Iterator[Query]:
    """Halve a span of years until no part is capped. A single year is split by the other menus."""
    first, _, last = dict(query.choices)[YEARS].partition("-")
    if last in ("", first):
        yield from by_menus(log, query)
        return
    middle = (int(first) + int(last)) // 2
    for span in (f"{first}-{middle}", f"{middle + 1}-{last}"):
        yield (part := query.with_choice(YEARS, span))
        if not log.is_whole(log.outcomes[part]):
            yield from _by_years(log, part)


def while_fruitful(log: QueryLog, root: Query, words: Iterable[str], patience: int) -> Iterator[Query]:
    """Words from a list, until `patience` in a row find nothing new. Each success earns more patience."""
    dry = earned = 0
    for word in words:
        if (query := root.with_word(word)) in log.outcomes:
            continue
        yield query
        dry, earned = (
            (0, min(earned + _PATIENCE_EARNED, _MOST_EARNED)) if log.outcomes[query].fresh else (dry + 1, earned)
        )
        if dry >= patience + earned:
            return


def by_prefix(log: QueryLog, root: Query, wildcard: str, letters: str = "", prefix: str = "") -> Iterator[Query]:
    """The alphabet, for a search that matches the start or any part of a word; longer where a letter is capped."""
    letters = "".join(dict.fromkeys(letters + ascii_lowercase))
    fresh = 0
    for tried, letter in enumerate(letters, 1):
        yield (query := root.with_word(prefix + letter + wildcard))
        outcome = log.outcomes[query]
        fresh += outcome.fresh
        if not (prefix or fresh) and tried >= _LETTERS_TRIED:
            return
        if outcome.fresh and log.is_capped(outcome) and len(prefix) + 1 < _LONGEST_PREFIX:
            yield from by_prefix(log, root, wildcard, letters, prefix + letter)
