"""Which steps of publishing have begun and not finished, whatever jobs have run since."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from dewdrop.store.state import StateStore

_TOPIC = "unfinished_steps"


@contextmanager
def step(state: StateStore, name: Literal["analysis", "export"]) -> Iterator[None]:
    """It is marked at the start, so that a kill shows as a failure does."""
    state.put(_TOPIC, name, True)
    yield
    state.put(_TOPIC, name, False)


def unfinished_step(state: StateStore) -> str:
    """The earlier one, if there are two. Empty if there is none."""
    return next((name for name, is_open in state.all(_TOPIC).items() if is_open), "")
