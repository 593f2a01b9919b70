"""Replacing exported folders so that the last good ones outlive any failure."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_AT_FDCWD, _EXCHANGE = -100, 2  # From the system's C headers, for renameat2 and renamex_np.


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system and the disk can."""
    if os.name != "posix":
        return False
    system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if sys.platform == "darwin":
        return bool(system.renamex_np(first, second, _EXCHANGE) == 0)
    return hasattr(system, "renameat2") and system.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE) == 0


def _tidy(scratch: Path) -> None:
    """Put back any folder that was set aside and never replaced, then drop the rest."""
    for old in scratch.glob("old/*"):
        if not (scratch.parent / old.name).exists():
            old.rename(scratch.parent / old.name)
    shutil.rmtree(scratch, ignore_errors=True)


def _names(folder: Path) -> Iterator[str]:
    for place, _, files in os.walk(folder):
        above = Path(place).relative_to(folder).as_posix()
        yield from files if above == "." else (f"{above}/{name}" for name in files)


def _merge(new: Path, target: Path, kept: Collection[int]) -> None:
    """What must go, such as a withheld record, goes first. Each file is then replaced in one step."""
    fresh = set(_names(new))
    for name in [name for name in _names(target) if hash(name) not in kept and name not in fresh]:
        (target / name).unlink()
        with suppress(OSError):
            os.removedirs((target / name).parent)
    for name in fresh:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).replace(target / name)
    os.utime(target)


@contextmanager
def staged(parent: Path, kept: Mapping[str, Collection[int]] | None = None) -> Iterator[Path]:
    """Folders made in the given one replace their namesakes in `parent`, once all of them are whole.

    `kept` has, by folder, the hash of the name of each old file that is to stay. It is read at the end.
    """
    scratch = parent / ".staging"
    _tidy(scratch)
    try:
        for name in ("new", "old"):
            (scratch / name).mkdir(parents=True)
        yield scratch / "new"
        for new in sorted((scratch / "new").iterdir()):
            target = parent / new.name
            if kept and kept.get(new.name):
                _merge(new, target, kept[new.name])
                continue
            if target.exists():
                if _exchange(new, target):
                    continue
                target.rename(scratch / "old" / new.name)
            new.rename(target)
    finally:
        _tidy(scratch)
