"""One crawl's live view of its queue: which requests it has met, and how many stand in each state."""

from collections import Counter
from collections.abc import Callable, Iterable

from dewdrop.crawl.result import Offer
from dewdrop.crawl.seen import Seen
from dewdrop.model import Problem, QueuedRequest, Reason, RequestState
from dewdrop.store.queue import Queue
from dewdrop.urls import MAX_LENGTH

MAX_URL_LENGTH = 4 * MAX_LENGTH
"""Most servers refuse a request line over 8 kB."""
_DEPENDS_ON_ROUTE = (
    Reason.TOO_DEEP,
    Reason.NOFOLLOW,
    Reason.TRAP,
    Reason.NOT_CHOSEN,
    Reason.DROPPED,
    Reason.NOT_LINKED,
)
"""Another page's link may still lead to an address that was skipped for one of these."""


class Frontier:
    def __init__(
        self, queue: Queue, crawl: str, key: Callable[[str], str], refusal: Callable[[QueuedRequest], Problem | None]
    ) -> None:
        self.counts: Counter[RequestState] = Counter()
        self._queue, self._crawl, self._key, self._refusal = queue, crawl, key, refusal
        self._seen = Seen()
        self._passed_over: set[str] = set()

    def restore(self, request: QueuedRequest, state: RequestState, problem: Problem | None) -> None:
        """Take note of a request that an earlier run stored."""
        self._seen.add(request.key)
        self.counts[state] += 1
        if state == RequestState.SKIPPED and problem and problem.reason in _DEPENDS_ON_ROUTE:
            self._passed_over.add(request.key)

    def knows(self, key: str) -> bool:
        """Whether offering a request with this key would change nothing."""
        return key in self._seen and key not in self._passed_over

    def screen(self, offers: Iterable[Offer]) -> list[Offer]:
        """The offers that are new, each with the reason to refuse it, if there is one. Nothing is stored."""
        new: dict[str, Offer] = {}
        for offer in offers:
            request = offer.request
            request.crawl, request.key = self._crawl, request.key or self._key(request.url)
            if self.knows(request.key) or (request.key in new and not _may_be_overruled(new[request.key])):
                continue
            too_long = Problem(Reason.BAD_ADDRESS, "too long") if len(request.url) > MAX_URL_LENGTH else None
            refusal = too_long or self._refusal(request)
            if not offer.problem or (refusal and refusal.reason != Reason.TOO_DEEP):
                offer.problem = refusal
            if not offer.problem or (request.key not in self._seen and request.key not in new):
                new[request.key] = offer
        return list(new.values())

    def offer(self, offers: Iterable[Offer]) -> int:
        """Store the offers that are new, and return how many of them were queued."""
        new, added = self.screen(offers), []
        for offer in new:
            request = offer.request
            if request.key in self._passed_over and (entry := self._queue.get(self._crawl, request.key)):
                self._passed_over.remove(request.key)
                self.counts[RequestState.SKIPPED] -= 1
                request.id = entry.request.id
                self._queue.acknowledge(request, RequestState.QUEUED)
            else:
                added.append((request, offer.problem))
            self.restore(request, RequestState.SKIPPED if offer.problem else RequestState.QUEUED, offer.problem)
        self._queue.add(added)
        return sum(not offer.problem for offer in new)

    def lease(self) -> QueuedRequest | None:
        if request := self._queue.lease(self._crawl):
            # Another process can add to the queue, so the count may be behind.
            self.counts[RequestState.QUEUED] = max(0, self.counts[RequestState.QUEUED] - 1)
            self.restore(request, RequestState.LEASED, None)
        return request

    def acknowledge(self, request: QueuedRequest, state: RequestState, problem: Problem | None) -> None:
        """End a lease."""
        self._queue.acknowledge(request, state, problem)
        self.counts[RequestState.LEASED] -= 1
        self.counts[state] += 1

    def requeue(self, request: QueuedRequest) -> None:
        """Send a failed request again."""
        self._queue.acknowledge(request, RequestState.QUEUED)
        self.counts[RequestState.FAILED] -= 1
        self.counts[RequestState.QUEUED] += 1


def _may_be_overruled(offer: Offer) -> bool:
    return bool(offer.problem and offer.problem.reason in _DEPENDS_ON_ROUTE)
