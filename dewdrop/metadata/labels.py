"""Whether a text is a label, such as "Artist", and what it means. The words are in labels.toml."""

import re
import tomllib
from enum import StrEnum, auto
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from dewdrop.extract.strings import folded

MAX_LABEL = 40
"""Characters. Anything longer is a sentence or a heading, unless the table has it word for word."""

_PLURAL = re.compile(r"\((?:e?s|e?n)\)")


class Holds(StrEnum):
    """What the value beside a label is."""

    OTHER = auto()
    TITLE = auto()
    NAME = auto()
    """The name of the record itself, as in a directory of people."""
    PERSON = auto()
    PLACE = auto()
    ORGANISATION = auto()
    DATE = auto()
    HEADING = auto()
    """A subject heading, which may be a person's name."""


class Label(NamedTuple):
    term: str
    """A DCMI term, or empty."""
    holds: Holds
    is_sure: bool
    """The word alone shows that it is a label. "Artist" does; "Type" and "Summary" are as often something else."""


def label_key(text: str) -> str:
    """A label without its letter case, accents, "(s)" or closing punctuation."""
    plain = folded(text)
    return " ".join(_PLURAL.sub("", plain).replace("_", " ").split()).rstrip(" .:：")


@cache
def _table() -> dict[str, Label]:
    entries = tomllib.loads((files(__package__) / "labels.toml").read_text(encoding="utf-8"))["label"]
    return {
        label_key(word): Label(entry.get("term", ""), Holds(entry.get("holds", "other")), group == "words")
        for entry in entries
        for group in ("words", "doubtful")
        if group in entry
        for word in (entry[group].split(",") if isinstance(entry[group], str) else entry[group])
    }


@cache
def _patterns() -> list[str]:
    return [word for word in _table() if "*" in word]


@lru_cache(maxsize=4096)
def read_label(text: str) -> Label | None:
    """What a text means as a label, whatever its letter case, plural or closing punctuation. None if it is no label."""
    if len(text) > 2 * MAX_LABEL:
        return None
    word, table = label_key(text), _table()
    if len(text) > MAX_LABEL:
        return table.get(word)
    patterns = (table[pattern] for pattern in _patterns() if fnmatchcase(word, pattern))
    return table.get(word) or table.get(word.removesuffix("s")) or next(patterns, None)


def is_sure_label(text: str) -> bool:
    return bool((label := read_label(text)) and label.is_sure)


def held_by_words(text: str) -> set[Holds]:
    """What each word of a heading that may not be in the table, such as "Title of thesis", would label."""
    return {label.holds for word in re.findall(r"\w+", text) if (label := read_label(word))}
