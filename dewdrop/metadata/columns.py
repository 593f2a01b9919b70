"""The columns of records.csv that hold stated values, and a curator's corrections to them."""

from collections.abc import Sequence

from dewdrop.metadata.labels import label_key
from dewdrop.model import Correction, StatedField

SEPARATOR = " | "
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
"""Each with its terms. A curator's new value takes the first."""
OTHER_COLUMNS = (
    *("number", "url", "title", "institution", "language", "media_type", "people", "places", "organisations", "dates"),
    *("keywords", "images", "full_texts", "friendly_title", "friendly_url", "text", "file", "kind", "date_edtf"),
    *("held_within", "order_within"),
)
_COLUMN_OF = {term: column for column, terms in STATED_COLUMNS.items() for term in terms}
_TAKEN = {label_key(column) for column in (*STATED_COLUMNS, *OTHER_COLUMNS)}


def column_of(stated: StatedField) -> str:
    """That of its term, or else one under its own label. Empty for what the title and language columns show."""
    if stated.term in ("title", "language", "modified"):
        return ""
    return _COLUMN_OF.get(stated.term) or stated.label + " (site's)" * (label_key(stated.label) in _TAKEN)


def corrected(fields: Sequence[StatedField], correction: Correction) -> list[StatedField]:
    """A value that the curator kept keeps its label and link."""
    if not (correction.values or correction.title):
        return list(fields)
    kept = [
        StatedField(stated.label, "title", correction.title) if stated.term == "title" and correction.title else stated
        for stated in fields
        if column_of(stated) not in correction.values
    ]
    for column, values in correction.values.items():
        old = {stated.value: stated for stated in fields if column_of(stated) == column}
        like = next(iter(old.values()), None)
        term = STATED_COLUMNS[column][0] if column in STATED_COLUMNS else like.term if like else ""
        label = like.label if like and like.term == term else column.replace("_", " ").capitalize() if term else column
        kept += [old.get(value) or StatedField(label, term, value) for value in values]
    return list(dict.fromkeys(kept))
