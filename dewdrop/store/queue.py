"""The queue of requests. Each is leased, then acknowledged together with what it found."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import to_builtins
from sqlalchemy import bindparam, func, select, update

from dewdrop.model import Problem, QueuedRequest, Reason, RequestState
from dewdrop.store.database import Database, Row
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import requests

_NEXT = Prepared(
    select(requests)
    .where(requests.c.crawl == bindparam("name"), requests.c.state == RequestState.QUEUED.value)
    .order_by(requests.c.priority.desc(), requests.c.id)
    .limit(1)
)
_BY_ID = Prepared(update(requests).where(requests.c.id == bindparam("chosen")))
_BY_KEY = (requests.c.crawl == bindparam("name")) & (requests.c.key == bindparam("chosen"))


class QueueEntry(NamedTuple):
    request: QueuedRequest
    state: RequestState
    problem: Problem | None


def _entry(row: Row) -> QueueEntry:
    sent = dict(row.request or {})
    request = QueuedRequest(
        id=row.id,
        crawl=row.crawl,
        key=row.key,
        url=row.url,
        label=row.label,
        parent=row.parent,
        depth=row.depth,
        priority=row.priority,
        attempts=row.attempts,
        hints=sent.pop("data", {}),
        **sent,
    )
    return QueueEntry(request, RequestState(row.state), Problem(Reason(row.reason), row.detail) if row.reason else None)


def _values(request: QueuedRequest, state: RequestState, problem: Problem | None) -> dict[str, Any]:
    sent = {
        "method": request.method,
        "body": request.body,
        "headers": request.headers,
        "data": to_builtins(request.hints),
    }
    return {
        "crawl": request.crawl,
        "key": request.key,
        "url": request.url,
        "label": request.label,
        "parent": request.parent,
        "depth": request.depth,
        "priority": request.priority,
        "request": {name: value for name, value in sent.items() if value and value != "GET"},
        "attempts": request.attempts,
        "state": state.value,
        "reason": problem.reason.value if problem else "",
        "detail": problem.detail if problem else "",
    }


class Queue:
    """Requests given to it have their `crawl` and `key` filled in."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._add = Prepared(db.insert(requests).on_conflict_do_nothing())

    def add(self, offered: Iterable[tuple[QueuedRequest, Problem | None]]) -> None:
        """Queue each new request, or record it as skipped if it comes with a problem."""
        rows = [
            _values(request, RequestState.SKIPPED if problem else RequestState.QUEUED, problem)
            for request, problem in offered
        ]
        self._db.write(self._add, rows)

    def lease(self, crawl: str) -> QueuedRequest | None:
        with self._db.transaction():
            if row := self._db.row(_NEXT, {"name": crawl}):
                self._db.write(_BY_ID, {"chosen": row.id, "state": RequestState.LEASED.value})
                return _entry(row).request
        return None

    def acknowledge(self, request: QueuedRequest, state: RequestState, problem: Problem | None = None) -> None:
        """Store a known request as it now is. The state QUEUED returns it to its place in the queue."""
        self._db.write(_BY_ID, {"chosen": request.id, **_values(request, state, problem)})

    def get(self, crawl: str, key: str) -> QueueEntry | None:
        row = self._db.row(select(requests).where(_BY_KEY), {"name": crawl, "chosen": key})
        return _entry(row) if row else None

    def reprioritise(self, crawl: str, priorities: dict[str, float]) -> None:
        """Reorder the live queue, by request key."""
        rows = [{"name": crawl, "chosen": key, "priority": priority} for key, priority in priorities.items()]
        self._db.write(update(requests).where(_BY_KEY), rows)

    def reopen(self, crawl: str, reasons: Collection[Reason]) -> None:
        """Queue again what a dead process had leased, and what failed for one of these reasons."""
        failed = requests.c.reason.in_([reason.value for reason in reasons]) & (
            requests.c.state != RequestState.DONE.value
        )
        chosen = (requests.c.crawl == crawl) & ((requests.c.state == RequestState.LEASED.value) | failed)
        self._db.write(
            update(requests).where(chosen).values(state=RequestState.QUEUED.value, reason="", detail="", attempts=0)
        )

    def entries(
        self, crawl: str | None = None, state: RequestState | None = None, reasons: Collection[Reason] = ()
    ) -> Iterator[QueueEntry]:
        query = select(requests)
        if crawl:
            # Concatenation keeps SQLite on the primary key, where each batch starts at once.
            query = query.where(requests.c.crawl + "" == crawl)
        if state:
            query = query.where(requests.c.state == state.value)
        if reasons:
            query = query.where(requests.c.reason.in_([reason.value for reason in reasons]))
        return map(_entry, self._db.stream(query, requests.c.id, batch=1000))

    def redirects(self) -> Iterator[tuple[str, str]]:
        """The key of each address that redirected, and where to."""
        query = select(requests.c.id, requests.c.key, requests.c.detail).where(
            requests.c.reason == Reason.REDIRECTED.value
        )
        return ((row.key, row.detail) for row in self._db.stream(query, requests.c.id, batch=5000))

    def redirected_addresses(self) -> Iterator[tuple[str, str]]:
        """Each address that redirected, and where to."""
        return (
            (one.request.url, one.problem.detail) for one in self.entries(reasons=[Reason.REDIRECTED]) if one.problem
        )

    def tally(self) -> Counter[RequestState]:
        groups, counts = (requests.c.crawl, requests.c.state), Counter[RequestState]()
        for _, state, count in self._db.figures(select(*groups, func.count()).group_by(*groups)):
            counts[RequestState(state)] += count
        return counts

    def count(self, crawl: str, state: RequestState) -> int:
        return int(
            self._db.value(select(func.count()).where(requests.c.crawl == crawl, requests.c.state == state.value))
        )
