"""Turns a changed cell of a spreadsheet into a record's correction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from dewdrop.escaping import one_line
from dewdrop.export.description import Publication
from dewdrop.metadata.authorities import name_key
from dewdrop.metadata.columns import SEPARATOR, Layout, column_of
from dewdrop.model import Correction, Record, RecordKind
from dewdrop.store.name_index import GROUPS

NAME_COLUMNS = (*GROUPS, "dates")
"""Suggestions can be taken out, but a curator's own words belong in the stated columns."""


class Cell(NamedTuple):
    """One that differs from its record."""

    number: int
    column: str
    old: str
    """What the record has now."""
    new: str
    exported: str | None
    """None if that is not known."""
    layout: Layout

    @property
    def name(self) -> str:
        return f"{self.number}:{self.column}"


def values_in(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, text.split(SEPARATOR.strip())))))


def with_cells(correction: Correction, record: Record, cells: Sequence[Cell], publication: Publication) -> Correction:
    stated: dict[str, list[str]] = defaultdict(list)
    for one in record.fields:
        stated[column_of(one)].append(one_line(one.value))
    # The export adds these to what the record itself states.
    added = {"publisher": publication.publisher, "type": record.content_type, "source": record.found_at}
    correction, dropped = structs.replace(correction, values=dict(correction.values)), set(correction.dropped_names)
    for cell in cells:
        values = [value for value in values_in(cell.new) if value != added.get(cell.column)]
        if cell.column == "title":
            correction.title = one_line(cell.new)
        elif cell.column == "kind":
            correction.kind = RecordKind(cell.new.lower())
        elif cell.column in NAME_COLUMNS:
            dropped |= {*values_in(cell.old if cell.exported is None else cell.exported)} - {*values}
        else:
            dropped |= _accepted_names_removed(record, cell, values)
            for column, changed in _restated(record, cell, values, stated).items():
                stated[column] = changed
                # The last word must come last, as another column may have stood for the same label.
                correction.values.pop(column, None)
                correction.values[column] = changed
    return structs.replace(correction, dropped_names=sorted(dropped))


def _accepted_names_removed(record: Record, cell: Cell, values: list[str]) -> set[str]:
    """An accepted name would be stated again, unless it is dropped from the record."""
    names, kept = {name for group in GROUPS for name in getattr(record.entities, group)}, set(map(name_key, values))
    accepted = (one for one in record.fields if (one.label, one.term) in GROUPS.values() and one.value in names)
    return {one.value for one in accepted if column_of(one) == cell.column and name_key(one.value) not in kept}


def _restated(record: Record, cell: Cell, values: list[str], stated: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Each column's new values. A label that has been mapped since the export takes its edit to its new column."""
    shown = [one for one in record.fields if column_of(one, cell.layout) == cell.column]
    before = [one_line(one.value) for one in shown]
    if all(column_of(one) == cell.column for one in shown) and before == stated.get(cell.column, []):
        return {cell.column: values}
    gone = [one for one in shown if one_line(one.value) not in values]
    result = {column_of(one): list(stated[column_of(one)]) for one in gone}
    for one in gone:
        result[column_of(one)] = [value for value in result[column_of(one)] if value != one_line(one.value)]
    home = column_of((gone or shown)[0]) if shown else cell.column
    result[home] = [*result.get(home, stated.get(home, [])), *(value for value in values if value not in before)]
    return {column: list(dict.fromkeys(listed)) for column, listed in result.items()}
