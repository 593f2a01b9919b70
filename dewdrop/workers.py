"""Worker processes for work that may hang, crash or need a whole core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from pebble import ProcessPool

T = TypeVar("T")

START_METHOD = "spawn"  # The only one that every system has, and that is safe beside threads.


class Executor(Protocol):
    """What a stage needs of local workers, or of a cluster that stands in for them."""

    size: int

    def submit(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> Future[T]: ...

    def close(self) -> None: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def relax_garbage_collector() -> None:
    """At its usual threshold it spends much time walking modules and models that never become garbage."""
    gc.set_threshold(50_000)


def _start_worker() -> None:
    # Ctrl-C is the parent's to handle, and a killed parent must leave no workers behind.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    relax_garbage_collector()
    # There is a worker for each core already.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_THREAD_LIMIT"):
        os.environ.setdefault(name, "1")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Workers:
    """A pool that starts on first use. A task past its time-out raises TimeoutError, and its worker is replaced."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or cores()
        self._pool: ProcessPool | None = None

    def submit(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> Future[T]:
        if self._pool is None:
            context: Any = multiprocessing.get_context(START_METHOD)
            self._pool = ProcessPool(self.size, initializer=_start_worker, context=context)
        return self._pool.schedule(function, list(args), timeout=timeout)

    def close(self) -> None:
        """End the workers now, dropping any unfinished tasks."""
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
            self._pool = None
