"""How far a step has come and how long is left, in the same words for the terminal, `status` and the browser."""

from collections import deque
from typing import NamedTuple

from msgspec import Struct

from dewdrop.escaping import counted, in_bytes
from dewdrop.model import Progress

WINDOW_SECONDS = 120  # The pace is that of the last two minutes, so a slow start is soon forgotten.
WINDOW_THINGS = 10  # Or that of the last ten things, where each takes as long as a scanned book.
SETTLE_SECONDS = 3  # Any less work than this says too little about the pace.
GROWING_SHARE = 0.1  # A total that rises by more than this for each thing done is only a lower bound.


def in_words(seconds: float) -> str:
    """No more exact than an estimate deserves."""
    if seconds < 55:
        return counted(max(5, 5 * round(seconds / 5)), "second")
    for unit, length, most in (("minute", 60, 90), ("hour", 3600, 48)):
        if seconds < most * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds / 86400), "day")


class Headway(Struct):
    """One report of progress, with its estimate. A job's latest is stored, and `status --json` prints it."""

    step: str
    done: int
    total: int | None
    seconds_left: int | None = None
    is_growing: bool = False
    """Work is still turning up, as in a crawl, so the estimate is the least that it will take."""

    @property
    def title(self) -> str:
        return self.step.partition(": ")[0]

    @property
    def amount(self) -> str:
        if figures := self.step.partition(": ")[2]:
            return figures
        if self.total:
            return f"{self.done:,} of {self.total:,}" if self.done else f"{self.total:,} to do"
        return f"{self.done:,} done" if self.done else ""

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        return f"{'at least' if self.is_growing else 'about'} {in_words(self.seconds_left)} left"

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.title, "; ".join(filter(None, (self.amount, self.time_left))))))


class _Moment(NamedTuple):
    at: float
    done: int
    total: int


class Estimator:
    """It keeps each step's pace apart, since a crawl breaks off now and then to learn its plan."""

    def __init__(self) -> None:
        self._moments: dict[str, deque[_Moment]] = {}
        self._title = ""

    def measure(self, step: str, done: int, total: int | None, at: float) -> Headway:
        """`at` is the time in seconds, by any clock."""
        headway = Headway(step, done, total)
        moments = self._moments.setdefault(title := headway.title, deque())
        if moments and (done < moments[-1].done or (not done and title != self._title)):
            moments.clear()  # The step has begun again.
        self._title = title
        if not moments or at >= moments[-1].at + 1:
            moments.append(_Moment(at, done, total or 0))
        while len(moments) > 1 and moments[1].at < at - WINDOW_SECONDS and moments[1].done < done - WINDOW_THINGS:
            moments.popleft()
        first = moments[0]
        if total and first.done < done < total and at >= first.at + SETTLE_SECONDS:
            headway.seconds_left = round((total - done) * (at - first.at) / (done - first.done))
            lately = moments[(len(moments) - 1) // 2]
            headway.is_growing = total - lately.total > GROWING_SHARE * (done - lately.done)
        return headway


def report_bytes(progress: Progress, title: str, done: int, total: int) -> None:
    done = min(done, total)
    progress(f"{title}: {in_bytes(done)} of {in_bytes(total)}", done, total)
