"""A decision is some amendments, each to one field of one record or name. A correction is their sum."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import convert, structs, to_builtins

from dewdrop.model import Correction
from dewdrop.store.name_index import Ruling

NO_RECORD = 0
"""The number under which rulings on names are logged."""
UNDOES = "undoes"
"""The field whose value is the decision that this one took back."""
LINK_PARTS = ("uri", "link", "label")
COLUMN, DROPPED = "column ", "dropped "
"""These begin the field's name, for a column of stated values and for a dropped name."""
_SIMPLE = [name for name in Correction.__struct_fields__ if name not in ("values", "labels", "dropped_names")]


class Amendment(NamedTuple):
    number: int
    field: str
    value: Any


def _fields(correction: Correction) -> dict[str, Any]:
    columns = {COLUMN + name: [values, correction.labels.get(name, [])] for name, values in correction.values.items()}
    dropped = {DROPPED + name: True for name in correction.dropped_names}
    return {name: to_builtins(getattr(correction, name)) for name in _SIMPLE} | columns | dropped


def amendments_between(number: int, before: Correction, after: Correction) -> Iterator[Amendment]:
    old, new = _fields(before), _fields(after)
    return (Amendment(number, name, new.get(name)) for name in old | new if old.get(name) != new.get(name))


def correction_of(amendments: Iterable[Amendment]) -> Correction:
    """The oldest comes first. The last word on each field holds."""
    said: dict[str, Any] = {}
    for _, field, value in amendments:
        said.pop(field, None)
        said |= {field: value, "withheld": False} if field == "is_released" and value else {field: value}
    columns = {name.removeprefix(COLUMN): pair for name, pair in said.items() if name.startswith(COLUMN) and pair}
    return structs.replace(
        convert({name: said[name] for name in _SIMPLE if name in said}, Correction),
        values={column: values for column, (values, _) in columns.items()},
        labels={column: labels for column, (_, labels) in columns.items() if labels},
        dropped_names=sorted(name.removeprefix(DROPPED) for name in said if name.startswith(DROPPED) and said[name]),
    )


def ruling_field(key: str, part: str = "") -> str:
    return f"name {key}: {part}"


def ruled_name(amendment: Amendment) -> str:
    """The key of the name that it is about, if it is about one."""
    is_ruling = amendment.number == NO_RECORD and amendment.field != UNDOES
    return amendment.field.removeprefix("name ").rpartition(": ")[0] if is_ruling else ""


def amendments_to_ruling(before: Ruling, after: Ruling) -> Iterator[Amendment]:
    """The verdict and the link are decided apart, and each as a whole."""
    for parts in (("verdict", "name", "group"), LINK_PARTS):
        if any(getattr(before, part) != getattr(after, part) for part in parts):
            yield from (Amendment(NO_RECORD, ruling_field(after.key, part), getattr(after, part)) for part in parts)
