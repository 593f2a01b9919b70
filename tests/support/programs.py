"""What tests need from outside Python. In CI a missing thing fails its test; elsewhere the test is skipped."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(*names):
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
    return next(filter(None, (shutil.which(name, path=search) for name in names)), None) or missing(names[0])


def shared(relative):
    """A file in the folder of reference data that DEWDROP_SHARED names."""
    path = Path(os.environ.get("DEWDROP_SHARED", "/nonexistent"), relative)
    return path if path.exists() else missing(f"{relative} (in DEWDROP_SHARED)")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never held"
        time.sleep(pause)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
