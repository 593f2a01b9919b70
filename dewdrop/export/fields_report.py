"""Which fields a collection's items have, and which items lack what every item needs."""

from typing import NamedTuple

from dewdrop.metadata.rights import RIGHTS_TERMS, standard_rights
from dewdrop.model import Record, RecordKind
from dewdrop.store.facets import NEEDED, Facet, rights_code
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace

MAX_LABELS, SAMPLES, SAMPLE_RECORDS, LISTED = 200, 3, 10, 100
_ITEMS: tuple[Facet, str] = ("kind", RecordKind.ITEM)


class LabelUse(NamedTuple):
    label: str
    term: str
    items: int
    samples: list[str]


class RightsUse(NamedTuple):
    wording: str
    code: str
    """Its value of the facet `rights`."""
    items: int
    named: str
    """The standard licence that it names by itself, if any."""


class Lack(NamedTuple):
    name: str
    items: int
    first: list[Record]


class FieldsReport(NamedTuple):
    items: int
    labels: list[LabelUse]
    """The commonest first."""
    lacks: list[Lack]
    rights: list[RightsUse]

    def share(self, count: int) -> str:
        """Never rounded to all or nothing."""
        return f"{min(99, max(1, round(100 * count / self.items))) if count < self.items else 100}%"


def fields_report(workspace: Workspace) -> FieldsReport:
    """From the search index, so that it reads only a few records however many there are."""
    search = Search(workspace.db, workspace.catalogue)
    items = search.find(filters=[_ITEMS], limit=0, facet_size=MAX_LABELS)

    def first(facet: Facet, value: str, limit: int) -> list[Record]:
        return workspace.catalogue.some(search.numbers("", [_ITEMS, (facet, value)], limit))

    labels = []
    for value, count in items.facets["label"]:
        term, _, label = value.partition(":")
        values = (
            one.value for item in first("label", value, SAMPLE_RECORDS) for one in item.fields if one.label == label
        )
        labels.append(LabelUse(label, term, count, list(dict.fromkeys(values))[:SAMPLES]))
    lacking = dict(items.facets["lacks"])
    lacks = [Lack(name, lacking[name], first("lacks", name, LISTED)) for name in NEEDED if name in lacking]
    rights = []
    for code, count in items.facets["rights"]:
        stated = (one for item in first("rights", code, 1) for one in item.fields if one.term in RIGHTS_TERMS)
        if one := next((one for one in stated if rights_code(one.value) == code), None):
            rights.append(RightsUse(one.value, code, count, standard_rights(one.value, one.uri)))
    return FieldsReport(items.total, labels, lacks, rights)
