"""Gives each record of a site its place: an item, a page, an item's file, or something that is left out.

The plan has said what each web page is. What is left is to join files, manifests and viewers to their items.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from dewdrop.extract.iiif import COLLECTION, MANIFEST
from dewdrop.extract.xml import OAI_RECORD
from dewdrop.learn.samples import MIN_PAGES
from dewdrop.model import Problem, Reason, RecordKind
from dewdrop.plan.model import TemplateKind

VIEWER_TEXT = 400  # Characters. A page beneath an item's that has more is a part of it, such as a transcript.
MAX_CLAIMS = 4  # A document that more items link to belongs to none of them.
DESCRIPTIONS = (MANIFEST, OAI_RECORD)
"""What describes an item, and is the item itself if that has no page."""
_FEEDS = ("application/rss+xml", "application/atom+xml", COLLECTION)
_EXPORT = re.compile(r"\b(?:output|format|fmt|export)=", re.I)


@dataclass(slots=True)
class Traits:
    """The little that is kept of each record while they are placed."""

    number: int
    url: str
    media_type: str
    title: str
    """Only its letters."""
    length: int
    canonical: str = ""
    kind: TemplateKind = TemplateKind.ITEM
    is_start: bool = False
    copy_of: int | None = None
    why: str = ""
    files: tuple[int, ...] = ()
    """The documents, manifests, viewers and other formats that it links to, and the pages that its pictures lead to."""
    trail: list[tuple[str, str]] = field(default_factory=list)
    settled: RecordKind | None = None
    """Its kind, if that follows from how it was found. Such a record is compared with no other."""


@dataclass(slots=True)
class Placement:
    kind: RecordKind = RecordKind.ITEM
    left_out: Problem | None = None
    part_of: int | None = None
    copy_of: int | None = None
    helpers: list[int] = field(default_factory=list)
    """The records that are left out but add to this one: its manifest, XML view and viewers."""
    parts: list[int] = field(default_factory=list)


def is_data(media_type: str) -> bool:
    return media_type.endswith(("json", "xml")) or media_type in DESCRIPTIONS


def is_table(record: Traits) -> bool:
    return record.media_type.endswith("csv") or record.url.lower().endswith(".csv")


def is_beneath(url: str, item: str) -> bool:
    """Whether an address is an item's with something added, as those of its viewers and other formats are."""
    stem = re.sub(r"(?:/index)?\.\w{2,5}$|/$", "", item)
    return url != item and url.startswith(stem) and url[len(stem) : len(stem) + 1] in tuple("/?&.")


def _by_plan(record: Traits) -> Placement:
    if record.media_type in _FEEDS or record.kind == TemplateKind.LIST:
        return Placement(RecordKind.PAGE, Problem(Reason.LISTING))
    if record.kind == TemplateKind.ERROR:
        return Placement(RecordKind.PAGE, Problem(Reason.ERROR_PAGE))
    return Placement(RecordKind.PAGE if record.kind == TemplateKind.PAGE else RecordKind.ITEM)


def place_records(
    records: Sequence[Traits], number_of: Callable[[str], int | None], parted: Collection[int]
) -> dict[int, Placement]:
    """`parted` are those that a curator has said are no copies."""
    placed = {record.number: _by_plan(record) for record in records}
    by_number = {record.number: record for record in records}
    items = [one for one in records if one.media_type == "text/html" and placed[one.number].kind == RecordKind.ITEM]
    for copy, original, why in _copies(records, by_number, items, number_of):
        if (
            original in placed
            and not placed[original].left_out
            and not placed[copy.number].copy_of
            and copy.number not in parted
        ):
            _attach(copy, original, placed, why)
    _claim_files(by_number, items, placed, parted)
    _claim_files(by_number, [one for one in records if one.media_type in DESCRIPTIONS], placed, parted)
    # Beside a catalogue, a table or an export that no item claims is data about the catalogue.
    has_items = len(items) >= MIN_PAGES
    for record in records:
        is_export = is_data(record.media_type) and _EXPORT.search(record.url) and record.media_type != OAI_RECORD
        is_data_file = record.media_type.endswith("json") or ((is_table(record) or is_export) and has_items)
        if is_data_file and not placed[record.number].part_of and not placed[record.number].left_out:
            placed[record.number] = Placement(RecordKind.PAGE, Problem(Reason.DATA_FILE))
    return placed


def _copies(
    records: Sequence[Traits],
    by_number: Mapping[int, Traits],
    items: Sequence[Traits],
    number_of: Callable[[str], int | None],
) -> Iterable[tuple[Traits, int, str]]:
    yield from ((record, record.copy_of, record.why) for record in records if record.copy_of)
    titled: dict[str, list[int]] = defaultdict(list)
    for item in items:
        titled[item.title] += [] if item.copy_of else [item.number]
    described: dict[int | None, set[str]] = defaultdict(set)
    for record in records:
        if record.canonical and record.media_type in DESCRIPTIONS:
            described[number_of(record.canonical)].add(record.title)
    for record in records:
        named = by_number.get(number_of(record.canonical) or 0) if record.canonical else None
        if named and named is not record and named.media_type == "text/html" and not named.is_start:
            # Some sites give every page one canonical address, so the titles must agree too.
            is_print = record.kind == TemplateKind.PAGE and record.title == named.title
            # A page that several works name is about them all, and is none of them.
            is_alone = len(described[named.number]) <= 1 or record.title == named.title
            if is_print or (is_data(record.media_type) and is_alone):
                yield record, named.copy_of or named.number, "it names that page as its own"
        # A repository may name an item by a handle, and not by its page.
        if record.media_type == OAI_RECORD and len(titled[record.title]) == 1:
            yield record, titled[record.title][0], "the repository gives it the same title"


def _attach(record: Traits, item: int, placed: dict[int, Placement], why: str) -> None:
    reason = Reason.DATA_FILE if record.media_type in DESCRIPTIONS else Reason.COPY
    placed[record.number] = Placement(placed[item].kind, Problem(reason, why), copy_of=item)
    placed[item].helpers.append(record.number)


def _claim_files(
    by_number: Mapping[int, Traits], items: Sequence[Traits], placed: dict[int, Placement], parted: Collection[int]
) -> None:
    """What a manifest or a repository's record claims goes to the item that it describes."""
    items = [one for one in items if not placed[one.number].left_out or (one.media_type != "text/html")]
    claims = Counter(number for item in items for number in item.files)
    for item in items:
        owner = placed[item.number].copy_of or item.number
        waiting = list(item.files)
        manifests = [one for one in map(by_number.get, waiting) if one and one.media_type == MANIFEST]
        for number in waiting:
            record, now = by_number.get(number), placed.get(number)
            if not record or not now or now.copy_of or now.part_of or claims[number] > MAX_CLAIMS or record.is_start:
                continue
            is_page, is_view = record.media_type == "text/html", is_beneath(record.url, item.url)
            if (is_page and (now.kind == RecordKind.ITEM or (now.left_out and not is_view))) or number in parted:
                continue
            if record.media_type == MANIFEST and len(manifests) > 1 and not _is_own(record, item, manifests):
                continue
            is_viewer = is_page and (record.length <= VIEWER_TEXT or record.title == item.title)
            if is_viewer or (is_data(record.media_type) and (is_view or record.media_type == MANIFEST)):
                _attach(record, owner, placed, "it is the item's viewer, or the item in another format")
                # The list grows as it is read, so that what a viewer shows is claimed too.
                waiting += [file for file in record.files if file not in waiting]
            elif (is_view and not now.left_out) or not is_page:
                placed[number] = Placement(RecordKind.FILE, part_of=owner)
                placed[owner].parts.append(number)


def _is_own(manifest: Traits, item: Traits, linked: Sequence[Traits]) -> bool:
    """Of several manifests, an item's own bear its title. It may have one in each version, or for each volume."""
    is_one_work = len({one.title for one in linked}) == 1
    return is_one_work or (bool(item.title) and manifest.title.startswith(item.title) and not manifest.canonical)
