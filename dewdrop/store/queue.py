"""The queue of requests. A task is leased, then settled together with what it found."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, select, update

from dewdrop.model import Problem, Reason, State, Task
from dewdrop.store.database import Database, Row
from dewdrop.store.schema import tasks

_NEXT = (
    select(tasks)
    .where(tasks.c.crawl == bindparam("name"), tasks.c.state == State.QUEUED.value)
    .order_by(tasks.c.priority.desc(), tasks.c.id)
    .limit(1)
)
_BY_ID = update(tasks).where(tasks.c.id == bindparam("task"))
_BY_KEY = (tasks.c.crawl == bindparam("name")) & (tasks.c.key == bindparam("task"))


class Entry(NamedTuple):
    task: Task
    state: State
    problem: Problem | None


class Tally(NamedTuple):
    crawl: str
    state: State
    reason: Reason | None
    tasks: int


def _entry(row: Row) -> Entry:
    task = Task(
        id=row.id,
        crawl=row.crawl,
        key=row.key,
        url=row.url,
        kind=row.kind,
        parent=row.parent,
        depth=row.depth,
        priority=row.priority,
        attempts=row.attempts,
        **(row.request or {}),
    )
    return Entry(task, State(row.state), Problem(Reason(row.reason), row.detail) if row.reason else None)


def _values(task: Task, state: State, problem: Problem | None) -> dict[str, Any]:
    request = {"method": task.method, "body": task.body, "headers": task.headers, "data": task.data}
    return {
        "crawl": task.crawl,
        "key": task.key,
        "url": task.url,
        "kind": task.kind,
        "parent": task.parent,
        "depth": task.depth,
        "priority": task.priority,
        "request": {name: value for name, value in request.items() if value and value != "GET"},
        "attempts": task.attempts,
        "state": state.value,
        "reason": problem.reason.value if problem else "",
        "detail": problem.detail if problem else "",
    }


class Queue:
    """Tasks given to it have their `crawl` and `key` filled in."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._add = db.insert(tasks).on_conflict_do_nothing()

    def add(self, offered: Iterable[tuple[Task, Problem | None]]) -> None:
        """Queue each new task, or record it as skipped if it comes with a problem."""
        rows = [_values(task, State.SKIPPED if problem else State.QUEUED, problem) for task, problem in offered]
        self._db.write(self._add, rows)

    def lease(self, crawl: str) -> Task | None:
        with self._db.transaction():
            if row := self._db.row(_NEXT, {"name": crawl}):
                self._db.write(_BY_ID, {"task": row.id, "state": State.LEASED.value})
                return _entry(row).task
        return None

    def settle(self, task: Task, state: State, problem: Problem | None = None) -> None:
        """Store a known task as it now is. The state QUEUED returns it to its place in the queue."""
        self._db.write(_BY_ID, {"task": task.id, **_values(task, state, problem)})

    def get(self, crawl: str, key: str) -> Entry | None:
        row = self._db.row(select(tasks).where(_BY_KEY), {"name": crawl, "task": key})
        return _entry(row) if row else None

    def reprioritise(self, crawl: str, priorities: dict[str, float]) -> None:
        """Reorder the live queue, by task key."""
        rows = [{"name": crawl, "task": key, "priority": priority} for key, priority in priorities.items()]
        self._db.write(update(tasks).where(_BY_KEY), rows)

    def reopen(self, crawl: str, reasons: Collection[Reason]) -> None:
        """Queue again what a dead process had leased, and what failed for one of these reasons."""
        failed = tasks.c.reason.in_([reason.value for reason in reasons]) & (tasks.c.state != State.DONE.value)
        chosen = (tasks.c.crawl == crawl) & ((tasks.c.state == State.LEASED.value) | failed)
        self._db.write(update(tasks).where(chosen).values(state=State.QUEUED.value, reason="", detail="", attempts=0))

    def entries(
        self, crawl: str | None = None, state: State | None = None, reasons: Collection[Reason] = ()
    ) -> Iterator[Entry]:
        query = select(tasks)
        if crawl:
            # Concatenation keeps SQLite on the primary key, where each batch starts at once.
            query = query.where(tasks.c.crawl + "" == crawl)
        if state:
            query = query.where(tasks.c.state == state.value)
        if reasons:
            query = query.where(tasks.c.reason.in_([reason.value for reason in reasons]))
        return map(_entry, self._db.stream(query, tasks.c.id, batch=1000))

    def tally(self) -> list[Tally]:
        groups = (tasks.c.crawl, tasks.c.state, tasks.c.reason)
        rows = self._db.rows(select(*groups, func.count()).group_by(*groups).order_by(*groups))
        return [Tally(crawl, State(state), Reason(reason) if reason else None, n) for crawl, state, reason, n in rows]

    def count(self, crawl: str, state: State) -> int:
        return int(self._db.value(select(func.count()).where(tasks.c.crawl == crawl, tasks.c.state == state.value)))
