"""The values by which records can be filtered and counted."""

from collections.abc import Iterable
from typing import Literal, get_args

from dewdrop.metadata.edtf import years
from dewdrop.metadata.rights import RIGHTS_TERMS
from dewdrop.metadata.stated import DATE_TERMS, letters
from dewdrop.model import Record, digest

Facet = Literal[
    "people", "places", "organisations", "media_type", "institution", "content_type",
    "kind", "creator", "subject", "coverage", "type", "decade", "years", "field", "label", "lacks", "rights",
]  # fmt: skip
FACETS: tuple[Facet, ...] = get_args(Facet)
MAX_FACET_LENGTH = 200  # Keeps a value within what PostgreSQL can index.
MAX_FIELD_VALUE = 80  # A longer value is a note, which no two records share.
MAX_YEARS = 200  # A wider date tells nothing of any one year.
NEEDED = {"title": (), "date": DATE_TERMS, "rights": RIGHTS_TERMS}
"""What every item should state, with its terms."""
TERMS: dict[Facet, tuple[str, ...]] = {
    "creator": ("creator",),
    "subject": ("subject",),
    "coverage": ("coverage", "spatial"),
    "type": ("type",),
}


def facet_for(label: str, term: str, value: str) -> tuple[Facet, str] | None:
    """The filter that finds the records that share a stated value."""
    for facet, terms in TERMS.items():
        if term in terms:
            return facet, value
    return (
        ("field", f"{label}: {value}")
        if len(value) <= MAX_FIELD_VALUE and term not in ("title", "identifier")
        else None
    )


def rights_code(wording: str) -> str:
    """A statement may be longer than a facet's value can be."""
    return digest(letters(wording))


def facets_of(record: Record) -> set[tuple[str, str]]:
    names = record.entities
    spans = filter(None, (years(record.edtf.get(wording, "")) for wording in record.values(*DATE_TERMS)))
    dated = {year for first, last in spans if last - first < MAX_YEARS for year in range(first, last + 1)}
    stated = {"title": record.title} | {name: "".join(record.values(*terms)) for name, terms in NEEDED.items() if terms}
    values: dict[Facet, Iterable[str]] = {
        "people": names.people,
        "places": names.places,
        "organisations": names.organisations,
        "media_type": [record.media_type],
        "institution": [record.institution],
        "content_type": [record.content_type],
        "kind": [record.kind.value],
        "decade": (f"{year // 10}0s" for year in dated),
        "years": (f"{year:04}" for year in dated),
        "label": (f"{field.term}:{field.label}" for field in record.fields),
        "rights": map(rights_code, record.values(*RIGHTS_TERMS)),
        "lacks": (name for name, value in stated.items() if not value),
    }
    pairs = [(facet, value) for facet, some in values.items() for value in some]
    pairs += filter(None, (facet_for(field.label, field.term, field.value) for field in record.fields))
    return {(facet, value[:MAX_FACET_LENGTH]) for facet, value in pairs if value}
