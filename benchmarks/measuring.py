"""What the benchmarks share: the cost of a command over all its processes, and servers on loopback."""

import resource
import socket
import subprocess
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.2


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, {self.megabytes:,.0f} MB"


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(command: Sequence[object], cwd: Path | None = None, allowed: Collection[int] = (0,)) -> Cost:
    started, cpu, peak = time.monotonic(), _children_cpu(), 0
    process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [watched, *watched.children(recursive=True)]))
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLE_SECONDS)
    if process.returncode not in allowed:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}.")
    return Cost(time.monotonic() - started, _children_cpu() - cpu, peak / 1e6)


def dewdrop(*arguments: object) -> Cost:
    return measure([sys.executable, "-m", "dewdrop", *arguments])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command: Sequence[object], port: int) -> Iterator[str]:
    """Run a server until the block ends, and yield its address once it listens."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
