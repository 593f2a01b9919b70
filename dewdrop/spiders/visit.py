"""The item that passes through the pipelines: one task, and all that came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dewdrop.model import Document, Find, Page, Problem, Reason, State, Task

if TYPE_CHECKING:
    from dewdrop.spiders.guide import Guide

_NOT_REQUESTED = (Reason.ROBOTS, Reason.ROBOTS_UNAVAILABLE, Reason.PRIVATE_ADDRESS, Reason.NOT_TEXT)


@dataclass(repr=False)
class Visit:
    task: Task
    guide: "Guide"
    page: Page | None = None
    """What the server sent, whatever its status. After a 304 it is the stored copy."""
    unchanged: bool = False
    truncated: bool = False
    document: Document | None = None
    state: State = State.DONE
    problem: Problem | None = None
    keep_body: bool = True
    triples: int | None = None
    offered: list[tuple[Task, Problem | None]] = field(default_factory=list)
    finds: list[Find] = field(default_factory=list)
    writes: list[Callable[[], object]] = field(default_factory=list)
    """Run in the transaction that settles the task."""
    fresh: list[tuple[int, Document]] = field(default_factory=list)
    """Once stored: the number and document of each find that was new or changed."""

    def follow(self, task: Task, problem: Problem | None = None) -> None:
        """Queue a task that this page leads to, or with a problem, record why it is left."""
        task.parent = task.parent or self.task.url
        self.offered.append((task, problem))

    def no_record(self, reason: Reason, detail: str = "") -> None:
        self.problem = Problem(reason, detail)

    def fail(self, problem: Problem) -> None:
        self.problem = problem
        self.state = State.SKIPPED if problem.reason in _NOT_REQUESTED else State.FAILED

    def __repr__(self) -> str:
        return f"<Visit {self.task.url}>"
