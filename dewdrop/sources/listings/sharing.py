"""Shares a harvest between institutions, so that one's many or slow targets keep no other's waiting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from time import monotonic

from dewdrop.store.crawls import Crawl
from dewdrop.store.targets import CRAWL_PREFIX, StoredTarget, Targets


def _owner(stored: StoredTarget) -> str:
    return stored.target.institution.casefold()


def in_fair_order(chosen: Iterable[StoredTarget], crawls: Iterable[Crawl]) -> list[StoredTarget]:
    """One of each institution's in turn. What an earlier run has already spent time on goes last."""
    ends = {crawl.name: crawl.ended.timestamp() for crawl in crawls if crawl.ended}

    def last_turn(stored: StoredTarget) -> float:
        return ends.get(CRAWL_PREFIX + stored.target.name, 0)

    by_owner = defaultdict(list)
    for stored in sorted(chosen, key=last_turn):
        by_owner[_owner(stored)].append(stored)
    queues = sorted(by_owner.values(), key=lambda queue: last_turn(queue[-1]))
    return [stored for stored in chain.from_iterable(zip_longest(*queues)) if stored]


class TimeShare:
    """Ends a long run that more than one institution waits on, so that it is published and the next can begin."""

    def __init__(self, targets: Targets, chosen: Sequence[StoredTarget], seconds: float | None) -> None:
        self._targets, self._seconds = targets, seconds
        self._owners = set(map(_owner, chosen))
        self._since: float | None = None
        self._is_over = False

    def is_over(self) -> bool:
        self._since = self._since or monotonic()
        if self._seconds and not self._is_over and monotonic() > self._since + self._seconds:
            self._since = monotonic()
            self._is_over = len(self._owners.union(map(_owner, self._targets.due()))) > 1
        return self._is_over
