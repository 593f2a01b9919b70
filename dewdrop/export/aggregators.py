"""What DPLA and Europeana need of a record, and what they would refuse it for."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dewdrop.escaping import language_tag, web_address
from dewdrop.export import europeana
from dewdrop.export.description import Description, Publication
from dewdrop.export.site.addresses import file_of, new_home, page_of
from dewdrop.metadata.fields import BY_TERM
from dewdrop.metadata.rights import RIGHTS_TERMS
from dewdrop.model import FileRole, RecordFile, RecordKind
from dewdrop.store.files import descriptor_type
from dewdrop.store.workspace import Workspace

EXAMPLES = 5
_MAIN_ROLES = (FileRole.ORIGINAL, FileRole.TEXT)


def site_address(workspace: Workspace) -> str:
    """Where the static site stands, if there is one and that is known."""
    return new_home(workspace) if (workspace.discovery / "site").is_dir() else ""


def _describes_tiles(file: RecordFile) -> bool:
    return file.role != FileRole.TEXT and bool(descriptor_type(file.url, "image/*"))


class Offering:
    """A record as it is offered to aggregators. Once it is rescued, they are sent to the new site."""

    def __init__(self, description: Description, site: str) -> None:
        self.description, self._record, self._site = description, description.record, site
        record = self._record
        self.shown_at = site + page_of(record.part_of or record.number) if site else web_address(record.url)
        # A descriptor of tiles is nothing to show, but for the copy of its picture on the new site.
        usable = (file for file in record.files if (site and file.path) or not _describes_tiles(file))
        main = next((file for file in usable if file.role in _MAIN_ROLES), record.thumbnail)
        self._main = main
        self.shown_by, self.thumbnail = self._address(main), self._address(record.thumbnail)

    def _address(self, file: RecordFile | None) -> str:
        if file and self._site and file.path:
            return self._site + file_of(file.url, file.path, file.sha256)
        return web_address(file.url) if file and not _describes_tiles(file) else ""

    @cached_property
    def statements(self) -> list[tuple[str, str, str]]:
        """Each term with its value and language."""
        description = self.description
        said = [(one.term, one.value, language_tag(one.language)) for one in description.catalogued]
        said += [] if self._record.values("language") else [("language", description.language, "")]
        return [statement for statement in dict.fromkeys(said) if statement[0] in BY_TERM and statement[1]]

    def states(self, *terms: str) -> bool:
        return any(term in terms for term, _, _ in self.statements)

    @cached_property
    def type(self) -> str:
        record = self._record
        media_type = self._main.media_type if self._main else ""
        stated = [*record.values("type"), record.content_type]
        return europeana.type_of(stated, self.description.publication.default_type, media_type)


class Refusal(NamedTuple):
    who: str
    fault: str
    remedy: str


_NOT_STANDARD = "rights that are not just one Creative Commons licence or rightsstatements.org statement"
_BOTH = "DPLA and Europeana"
_SPREADSHEET = "Add it in a spreadsheet, with `dewdrop correct`."


_MAP = "Say what each statement means on the Fields screen, or under `rights` in the plan."


def _refusals(offering: Offering) -> Iterator[Refusal]:
    description = offering.description
    record, publication = description.record, description.publication
    if not record.title:
        yield Refusal(_BOTH, "no title", _SPREADSHEET)
    if not offering.states(*RIGHTS_TERMS):
        yield Refusal(_BOTH, "no rights", "Set a default with --rights, such as a rightsstatements.org address.")
    elif not europeana.takes_rights(description.licence):
        fault = "a rights statement that is not on Europeana's list" if description.licence else _NOT_STANDARD
        yield Refusal("Europeana", fault, _MAP if record.values(*RIGHTS_TERMS) else "Give --rights another.")
    if not (publication.publisher or record.institution):
        yield Refusal(_BOTH, "no data provider", "Name your institution with --publisher.")
    if not offering.type:
        yield Refusal("Europeana", "no type", "Set a default with --default-type.")
    if offering.type == "TEXT" and not offering.states("language"):
        yield Refusal("Europeana", "a text in no known language", "Map the label that gives it to the term language.")
    # Europeana does not count dc:coverage, which may be either.
    if not offering.states("subject", "type", "spatial", "temporal"):
        remedy = "Add a subject or type in a spreadsheet, or map a label of places to the term spatial."
        yield Refusal("Europeana", "no subject, type, place or period", remedy)


class Readiness(NamedTuple):
    items: int
    ready: int
    refusals: list[tuple[Refusal, int, list[int]]]
    """Each with how many items it concerns, and the numbers of the first."""
    without_files: int
    """Europeana takes such an item, but ranks it lowest."""


def readiness(workspace: Workspace) -> Readiness:
    publication, site = Publication.of(workspace), site_address(workspace)
    counts: Counter[Refusal] = Counter()
    examples: dict[Refusal, list[int]] = {}
    items = ready = without_files = 0
    for record in workspace.catalogue.published():
        if record.kind == RecordKind.ITEM:
            refusals = list(_refusals(offering := Offering(Description(record, publication), site)))
            items, ready, without_files = items + 1, ready + (not refusals), without_files + (not offering.shown_by)
            for refusal in refusals:
                counts[refusal] += 1
                examples.setdefault(refusal, []).extend([record.number] * (counts[refusal] <= EXAMPLES))
    listed = [(refusal, count, examples[refusal]) for refusal, count in counts.most_common()]
    return Readiness(items, ready, listed, without_files)
