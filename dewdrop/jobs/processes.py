"""Starting, watching and stopping Dewdrop in processes that outlive whoever started them."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import sleep, time
from typing import Any

import msgspec
import psutil
from filelock import FileLock

from dewdrop.errors import DewdropError
from dewdrop.options.base import flag

FOLDER = ".processes"
TAIL_BYTES = 32_768  # A few hundred lines, however large the log has grown.
STOP_SECONDS = 10  # How long a caller waits for a process to end, so that a web page still answers.


class Launch(msgspec.Struct):
    pid: int
    command: list[str]
    purpose: str
    started: float
    stopped: float = 0
    """When it was asked to stop, if it was."""


def flags(values: Mapping[str, Any]) -> list[str]:
    """Options as a command's arguments. No value can be taken for a flag."""
    arguments = []
    for name, value in values.items():
        if isinstance(value, bool):
            arguments += [flag(name)] * value
        elif value is not None:
            arguments += [f"{flag(name)}={item}" for item in (value if isinstance(value, list) else [value])]
    return arguments


def last_lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            start = file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            lines = file.read().decode(errors="replace").splitlines()
    except FileNotFoundError:
        return []
    return lines[1:] if start else lines


class JobSlot:
    """Runs one named background process at a time. Its details are on disk, so any other process can watch it."""

    def __init__(self, workspace: Path, name: str) -> None:
        self._stem = workspace / FOLDER / name
        self._record, self._messages = self._stem.with_suffix(".json"), self._stem.with_suffix(".err")
        self.output = self._stem.with_suffix(".out")

    def is_running(self, arguments: Sequence[str]) -> bool:
        """Whether it is running just this, as after the first click of a double click."""
        launch = self.launch
        return bool(launch and not launch.stopped and launch.command[3:] == list(arguments) and self.running)

    def start(self, purpose: str, arguments: Sequence[str], module: str = "dewdrop") -> Launch:
        # -P keeps stray Python files in the current folder from being imported.
        command = ["-P", "-m", module, *arguments]
        self._stem.parent.mkdir(exist_ok=True)
        with FileLock(self._stem.with_suffix(".lock")):
            if self.is_running(arguments) and (launch := self.launch):
                return launch
            if self.running:
                raise DewdropError("Another job is running. Wait for it to end, or stop it.")
            started = time()
            with self.output.open("wb") as output, self._messages.open("wb") as messages:
                process = subprocess.Popen(
                    [sys.executable, *command],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=messages,
                    env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            self._save(launch := Launch(process.pid, command, purpose, started))
            # For an instant the system shows no arguments for a new process.
            while process.poll() is None and not self.running:
                sleep(0.002)
        threading.Thread(target=process.wait, daemon=True).start()
        return launch

    def _save(self, launch: Launch) -> None:
        draft = self._stem.with_suffix(".part")
        draft.write_bytes(msgspec.json.encode(launch))
        draft.replace(self._record)

    @property
    def launch(self) -> Launch | None:
        """The latest process started, whether or not it still runs."""
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=Launch)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def _process(self) -> psutil.Process | None:
        """The live process. After a reboot its id may be another program's, so the arguments must match too."""
        if launch := self.launch:
            with suppress(psutil.Error):
                process = psutil.Process(launch.pid)
                if process.cmdline()[-len(launch.command) :] == launch.command:
                    return process
        return None

    @property
    def running(self) -> bool:
        return self._process() is not None

    def stop(self, wait: bool = False, is_told: bool = False) -> None:
        """Windows ends a process with no warning, so one that `is_told` otherwise is ended only at a second call."""
        if (process := self._process()) and (launch := self.launch):
            with FileLock(self._stem.with_suffix(".lock")), suppress(psutil.NoSuchProcess):
                self._save(msgspec.structs.replace(launch, stopped=time()))
                if sys.platform != "win32" or launch.stopped or not is_told:
                    process.terminate()
            deadline = time() + STOP_SECONDS
            while wait and self.running and time() < deadline:
                sleep(0.05)

    @property
    def last_message(self) -> str:
        """Why it failed, if it did."""
        return next(filter(None, reversed(last_lines(self._messages))), "")
