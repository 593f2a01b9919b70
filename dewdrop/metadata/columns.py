"""The columns of records.csv that hold stated values, and a curator's corrections to them."""

from collections.abc import Mapping, Sequence
from itertools import compress

from msgspec.structs import replace

from dewdrop.metadata.labels import label_key
from dewdrop.model import Correction, StatedField

SEPARATOR = " | "
VERSION = "row_version"
"""The column that tells which export a row is from."""
STATED_COLUMNS = {
    "creator": ("creator",),
    "contributor": ("contributor",),
    "date": ("date", "issued", "created"),
    "description": ("description", "abstract"),
    "subject": ("subject",),
    "type": ("type",),
    "physical_description": ("medium", "extent", "format"),
    "coverage": ("coverage", "spatial", "temporal"),
    "identifier": ("identifier",),
    "source": ("source", "bibliographicCitation"),
    "relation": ("relation", "isPartOf"),
    "publisher": ("publisher",),
    "rights": ("rights", "license"),
}
"""Each with its terms. A curator's value takes the first, if it replaces none."""
OTHER_COLUMNS = (
    *("number", "url", "title", "institution", "language", "media_type", "people", "places", "organisations", "dates"),
    *("keywords", "images", "full_texts", "friendly_title", "friendly_url", "text", "file", "kind", "date_edtf"),
    *("held_within", "order_within", VERSION),
)
_COLUMN_OF = {term: column for column, terms in STATED_COLUMNS.items() for term in terms}
_TAKEN = {label_key(column) for column in (*STATED_COLUMNS, *OTHER_COLUMNS)}
Layout = Mapping[str, Sequence[str]]
"""By column, the labels whose values an export put there."""


def column_of(stated: StatedField, layout: Layout | None = None) -> str:
    """That of its term, or else one under its own label. Empty for what the title and language columns show."""
    if stated.term in ("title", "language", "modified"):
        return ""
    column = _COLUMN_OF.get(stated.term) or stated.label + " (site's)" * (label_key(stated.label) in _TAKEN)
    if not layout or stated.label in layout.get(column, ()):
        return column
    return next((earlier for earlier, labels in layout.items() if stated.label in labels), column)


def labels_in(fields: Sequence[StatedField], column: str) -> list[str]:
    return list(dict.fromkeys(stated.label for stated in fields if column_of(stated) == column))


def corrected(fields: Sequence[StatedField], correction: Correction) -> list[StatedField]:
    """A value that the curator kept keeps its label and link. A new one takes the place of one that went."""
    result = [
        replace(stated, value=correction.title, uri="") if stated.term == "title" and correction.title else stated
        for stated in fields
    ]
    for column, values in correction.values.items():
        labels = set(map(label_key, correction.labels.get(column) or ([] if column in STATED_COLUMNS else [column])))
        is_old = [column_of(stated) == column or label_key(stated.label) in labels for stated in result]
        old = {stated.value: stated for stated in reversed(list(compress(result, is_old)))}
        gone = [stated for value, stated in reversed(old.items()) if value not in values]
        term = STATED_COLUMNS[column][0] if column in STATED_COLUMNS else ""
        new = StatedField(column.replace("_", " ").capitalize() if term else column, term, "")
        like = min(gone or [*reversed(old.values())] or [new], key=lambda one: label_key(one.label) not in labels)
        at = is_old.index(True) if old else len(result)
        result = [stated for stated, is_replaced in zip(result, is_old, strict=True) if not is_replaced]
        result[at:at] = [old.get(value) or StatedField(like.label, like.term, value) for value in values]
    return list(dict.fromkeys(result)) if correction.title or correction.values else result
