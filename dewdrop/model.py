"""The types that every layer shares.

Structs are stored in the workspace. Those marked `array_like` are stored by position, so a new
field goes last and has a default.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Any, TypeVar

from msgspec import Struct, convert, field, msgpack, to_builtins

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and how much there is in all if that is known.

The step may end in a colon and figures that change as it goes. They are then shown in place of the two numbers.
"""

CAPTURED = "x-dewdrop-captured"
"""The header in which an answer from a copy says when the server sent it, in ISO 8601."""


def no_progress(step: str, done: int, total: int | None) -> None:
    """For callers that show nothing."""


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def digest(data: str | bytes) -> str:
    return blake2b(data.encode(errors="replace") if isinstance(data, str) else data, digest_size=16).hexdigest()


class RequestState(StrEnum):
    """Where a request stands in the queue."""

    QUEUED = "queued"
    LEASED = "leased"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Reason(StrEnum):
    """Why an address gave no record, or what is wrong with the record that it gave."""

    explanation: str

    def __new__(cls, code: str, explanation: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_, member.explanation = code, explanation
        return member

    OUT_OF_SCOPE = "out-of-scope", "outside the site"
    NOT_LINKED = "not-linked", "on an allowed host, but the site itself does not lead there"
    TOO_DEEP = "too-deep", "deeper than --depth"
    NOT_TEXT = "not-text", "an image, archive or other file without text"
    ROBOTS = "robots", "forbidden by robots.txt"
    ROBOTS_UNAVAILABLE = "robots-unavailable", "robots.txt could not be read, which forbids everything"
    NOFOLLOW = "nofollow", "linked only from pages marked nofollow"
    TRAP = "trap", "a trap: an endless run of pages with nothing new"
    WORTHLESS = "worthless", "an edit, history, sort, export, advertising or similar link"
    FILTERED = "filtered", "refused by one of your filters"
    DROPPED = "dropped", "dropped by a Scrapy middleware or pipeline of your own"
    NOT_CHOSEN = "not-chosen", "neither a listing nor a final page of the harvest target"
    BLACKLISTED = "blacklisted", "blacklisted"
    PRIVATE_ADDRESS = "private-address", "on a private network"
    BAD_ADDRESS = "bad-address", "not a usable address"
    REDIRECTED = "redirected", "redirects to another address"
    SAME_PAGE = "same-page", "another address for a page already read"
    OWN_RECORD = "own-record", "one of Dewdrop's own discovery pages"
    NOINDEX = "noindex", "marked noindex"
    LISTING = "listing", "a results page, listing, feed or sitemap, read for its links"
    SPENT_LIST = "spent-list", "one more list, when many in a row had given nothing new"
    DATA_FILE = "data-file", "a manifest, spreadsheet or other data about the items"
    COPY = "copy", "an item shown again, or in another format"
    OFF_TOPIC = "off-topic", "not on the topic"
    EMPTY = "empty", "holds no text"
    NO_RDF = "no-rdf", "holds no RDF"
    EMPTY_BOX = "empty-box", "the chosen box is missing or empty"
    BROKEN = "broken", "broken link"
    REFUSED = "refused", "the server refused access"
    SERVER_ERROR = "server-error", "the server was busy or failed"
    ERROR_PAGE = "error-page", "the server sent a notice in place of the page"
    TERMS = "terms", "behind a page of terms that must be accepted"
    LOGIN = "login", "behind a sign-in"
    UNREACHABLE = "unreachable", "the server could not be reached"
    CERTIFICATE = "certificate", "no secure connection could be made"
    TIMEOUT = "timeout", "took too long"
    NOT_IN_COPY = "not-in-copy", "not in the copy"
    TOO_LARGE = "too-large", "larger than the size limit"
    TOO_MANY_PARTS = "too-many-parts", "too large to be joined from its parts"
    STREAM = "stream", "a stream that cannot be saved"
    UNREADABLE = "unreadable", "damaged or could not be read"
    LOCKED = "locked", "locked with a password"
    NEEDS_PROGRAM = "needs-program", "needs a program that is not installed"
    NEEDS_BROWSER = "needs-browser", "needs JavaScript, and no browser was used"
    NO_TEXT_LAYER = "no-text-layer", "a scan with no text layer"
    TRUNCATED = "truncated", "cut short"
    POOR_OCR = "poor-ocr", "a scan that could not be read well"
    PARTLY_READ = "partly-read", "has a part that could not be read"


class Problem(Struct, frozen=True, array_like=True):
    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason.explanation} ({self.detail})" if self.detail else self.reason.explanation


class Page(Struct, frozen=True):
    """What a server sent."""

    url: str
    body: bytes
    content_type: str = ""
    status: int = 200
    headers: dict[str, str] = {}
    """Names are in lower case."""
    rendered: bool = False
    """It is what a browser showed after running the page's scripts."""


class Block(Struct, frozen=True, array_like=True):
    """A paragraph, heading, cell or list item."""

    text: str
    place: str = ""
    """Where it stands in the page, as a path of elements; empty outside HTML."""
    tag: str = "p"
    linked: int = 0
    """How many of its characters are link text."""
    row: int = 0
    """Cells of one table row, and a term with its definitions, share a number above 0."""
    lead: int = 0
    """How many of its first characters are bold, or otherwise marked as a label."""
    language: str = ""
    """Where a manifest gives a value in several."""


class Link(Struct, frozen=True, array_like=True):
    url: str
    """Absolute http or https, escaped once, with no fragment."""
    text: str = ""
    tag: str = "a"
    """a, area, frame, iframe, link, embed, object, img, script; or loc in a sitemap."""
    rel: str = ""
    block: int = -1
    """Index of the block that holds it, or -1."""
    media_type: str = ""


class Media(Struct, frozen=True, array_like=True):
    """A picture or recording that a page shows."""

    url: str
    tag: str = "img"
    """img, audio, video, track or poster; viewer for a picture that a script shows; tiles for the descriptor of a
    tiled one; player for a plug-in, frame or mount; file for what a manifest offers beside its pictures."""
    place: str = ""
    largest: str = ""
    """A larger copy that the markup names."""
    target: str = ""
    """Where the link around it leads."""
    size: int = 0
    """The longer of the sides that the markup states, in pixels."""
    label: str = ""
    """What the site calls it, such as "fol. 3r"."""
    section: tuple[str, ...] = ()
    """The chapters that hold it, the outermost first."""
    language: str = ""
    media_type: str = ""
    """As the markup states it."""


class Meta(Struct, frozen=True, array_like=True):
    name: str
    value: str
    scheme: str = ""
    lang: str = ""
    source: str = "meta"
    """meta (a tag), json-ld, microdata, rdfa, coins, file (PDF and office properties), row (labelled) or feed."""


class Document(Struct, omit_defaults=True):
    """What one page or file says."""

    media_type: str
    title: str = ""
    blocks: list[Block] = []
    metadata: list[Meta] = []
    links: list[Link] = []
    language: str = ""
    """As the page declares it."""
    encoding: str = ""
    canonical: str = ""
    refresh: str = ""
    """Where a stub page sends its reader."""
    noindex: bool = False
    nofollow: bool = False
    is_sitemap: bool = False
    has_forms: bool = False
    needs_script: bool = False
    """It is blank without JavaScript, or a browser has shown that its scripts add to it."""
    images: list[str] = []
    full_texts: list[str] = []
    problem: Problem | None = None
    media: list[Media] = []
    version: int = 1
    """Of the reader that made it. Analysis reads a stored page again if that was an older one."""
    robots_header: str = ""
    """Its `X-Robots-Tag` headers, one a line."""
    ocr_confidence: int | None = None
    """From 0 to 100, over the pages that OCR read."""
    views: list[str] = []
    """Its HTML, where that is not the body that the server sent. The first is what the rest was read from; any
    others are what a browser showed after a control had replaced the page's entries."""
    is_entry: bool = False
    """It was cut out of a page, so all of it is its own."""
    script_traits: list[str] = []
    """Its scripts and what they may work on, by which like pages are known. Empty once the browser has had its turn."""
    transcript: str = ""
    """The words of its recordings' captions."""
    configs: list[str] = []
    """The files of settings from which the plan reads the addresses of its media."""

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    def __reduce__(self) -> tuple[Any, ...]:
        # Between processes, this is many times quicker than pickling each block and link.
        return _unpack_document, (msgpack.encode(self),)


def _unpack_document(packed: bytes) -> Document:
    return msgpack.decode(packed, type=Document)


class Hints(Struct, omit_defaults=True):
    """What a source notes on a request, for when its answer comes. Field names are stored."""

    via: list[str] = []
    """The keys of the addresses that redirected to it."""
    origin: str = ""
    """The first of those addresses."""
    has_vanished: bool = False
    """The site said that it has gone. Its record goes when the recrawl ends, unless most have said so."""


OwnHints = TypeVar("OwnHints", bound=Hints)


class QueuedRequest(Struct, kw_only=True):
    """One request in the queue."""

    url: str
    label: str = "page"
    """The source's own word for what it expects there."""
    depth: int = 0
    priority: float = 0.0
    """Higher goes first; equals go in the order in which they were queued."""
    method: str = "GET"
    body: str = ""
    """Form data, already URL-encoded."""
    headers: dict[str, str] = {}
    hints: Hints | dict[str, Any] = {}
    """As they were stored, until `hints_as` gives them their type."""
    parent: str = ""
    key: str = ""
    """What makes two requests the same. Empty means the identity of the address."""
    crawl: str = ""
    id: int = 0
    attempts: int = 0

    def hints_as(self, kind: type[OwnHints]) -> OwnHints:
        if not isinstance(self.hints, kind):
            self.hints = convert(to_builtins(self.hints), kind)
        return self.hints


class Gap(Struct):
    """Something known that was not fetched or not searched."""

    reason: str
    count: int
    example: str
    remedy: str
    explanation: str
    host: str = ""
    """What `--allow-host` should be given, if that is the remedy."""


class EvidenceKind(StrEnum):
    STATED_TOTAL = "stated-total"
    REPOSITORY_LIST = "repository-list"
    EXHAUSTED = "exhausted"


class Evidence(Struct, frozen=True):
    """Something seen on the site that shows that nothing is missing."""

    kind: EvidenceKind
    detail: str
    url: str


class Doubt(Struct, frozen=True):
    """Something that may hide items, although none is known to be missing."""

    kind: str
    detail: str
    url: str
    remedy: str
    """What would settle it."""
    count: int = 0
    """How many items it concerns, if that is known."""


class Total(Struct, frozen=True):
    """A count that the site gives of its records."""

    count: int
    url: str


class Coverage(Struct):
    """What one crawl knows, when it ends, of how much it has missed."""

    gaps: list[Gap] = []
    evidence: list[Evidence] = []
    doubts: list[Doubt] = []
    hidden: int = 0
    """An estimate of the most records that may be missing."""
    totals: list[Total] = []
    """What its searches and repositories count, when asked for everything."""
    weak_evidence: list[Evidence] = []
    """Totals that equal the length of one page. Such a number may be the size of a page, so it settles no doubt."""


class FoundBy(StrEnum):
    """How a record was found."""

    LINK = "link"
    SITEMAP = "sitemap"
    FORM = "form"
    ROW = "row"
    """A row of a results page. It has no page of its own, so its discovery page is its address."""
    ENTRY = "entry"
    """One of the entries that share a page. Its discovery page is its address too."""
    HARVEST = "harvest"
    FOCUS = "focus"
    SEMWEB = "semweb"
    OAI = "oai"
    COPY = "copy"
    """A copy of the site holds it, and nothing in the copy leads to it."""

    @property
    def has_no_page(self) -> bool:
        return self in (FoundBy.ROW, FoundBy.ENTRY)


class RecordKind(StrEnum):
    ITEM = "item"
    """One catalogued thing, or a document that no item claims."""
    PAGE = "page"
    """An essay, or a home or about page."""
    FILE = "file"
    """An item's PDF or the like."""


class StatedField(Struct, frozen=True):
    """One value that the site or a curator states of a record. It is never a guess."""

    label: str
    """The site's own."""
    term: str
    """A DCMI term such as `creator`, or empty."""
    value: str
    uri: str = ""
    language: str = ""


class FileRole(StrEnum):
    ORIGINAL = "original"
    THUMBNAIL = "thumbnail"
    TEXT = "text"
    CAPTIONS = "captions"


class RecordFile(Struct, frozen=True):
    """A picture, document or recording that belongs to a record. A record lists its files in the site's order."""

    url: str
    role: FileRole
    media_type: str = ""
    path: str = ""
    """Empty until it is saved, as its checksum and size are."""
    sha256: str = ""
    size: int | None = None
    label: str = ""
    section: tuple[str, ...] = ()
    """The chapters that hold it, the outermost first."""
    language: str = ""
    is_assembled: bool = False
    """Dewdrop joined it from tiles or segments, so the server never sent these very bytes."""
    flaw: str = ""
    """What is wrong with it as the server has it."""


class Container(Struct, frozen=True):
    """A chapter, series or folder that holds a record."""

    title: str
    url: str = ""
    position: int | None = None
    """The place in it, from 1, of the record or of the next container down."""


class Entities(Struct):
    people: list[str] = []
    places: list[str] = []
    organisations: list[str] = []
    dates: list[str] = []


class SuggestedName(Struct, frozen=True, array_like=True):
    """A name that analysis found in a record, whether or not it is sure enough to publish it."""

    name: str
    group: str
    """The field of `Entities` that it belongs in."""
    confidence: float


class Analysis(Struct, omit_defaults=True):
    """What analysis says of one record."""

    title: str = ""
    text: str = ""
    language: str = ""
    metadata: list[Meta] = []
    """Only what analysis found, such as labelled rows. It follows the document's own."""
    entities: Entities = field(default_factory=Entities)
    iso_dates: dict[str, str] = {}
    """The ISO 8601 form of each of `entities.dates` that has one."""
    keywords: list[str] = []
    synonyms: list[str] = []
    friendly_title: str = ""
    friendly_path: str = ""
    """`discover/NUMBER/SLUG`, below the base URL, not percent-escaped."""
    similar_to: int | None = None
    kind: RecordKind = RecordKind.ITEM
    fields: list[StatedField] = []
    files: list[RecordFile] = []
    part_of: int | None = None
    left_out: Problem | None = None
    """Why it is not published: it is a list, a data file or a copy. A copy's item is `similar_to`."""
    address: str = ""
    """Its canonical address, if it was first found at another."""
    suggestions: list[SuggestedName] = []
    authorities: dict[str, str] = {}
    """By name, the page of an authority such as VIAF to which the record's text links it."""
    players: list[str] = []
    within: list[Container] = []


class Correction(Struct, omit_defaults=True):
    """A curator's changes to one record."""

    title: str = ""
    dropped_names: list[str] = []
    withheld: bool = False
    values: dict[str, list[str]] = {}
    """By column of records.csv, what replaces the site's values."""
    kind: RecordKind | None = None
    is_released: bool = False
    """A curator has found that it is not the same as any withheld record."""
    is_distinct: bool = False
    """It is no duplicate, however alike."""
    is_kept: bool = False
    """It stands for its group of duplicates."""
    keeps_address: bool = False
    """Its friendly address stays, though that spells out what has been corrected."""
    labels: dict[str, list[str]] = {}
    """By column of `values`, the site's labels that it replaced. It follows them when they are mapped anew."""


class Hold(StrEnum):
    """Why a record is withheld although no curator has withheld it."""

    COPY = "copy"
    FILE = "file"
    DOUBT = "doubt"
    """It may be the withheld record, edited or moved."""


class Record(Struct, kw_only=True):
    """A record as users see it: the document, its analysis and any correction."""

    number: int
    url: str
    title: str
    text: str
    language: str
    media_type: str
    metadata: list[Meta]
    entities: Entities
    iso_dates: dict[str, str]
    keywords: list[str]
    site_keywords: list[str]
    synonyms: list[str]
    friendly_title: str
    friendly_url: str
    source: FoundBy
    found_at: str
    """Equal to `url`, except for a row or an entry, where it is the page that holds the search form or the entry."""
    institution: str
    content_type: str
    images: list[str]
    full_texts: list[str]
    created: datetime
    """When Dewdrop first saw it, which says nothing of when it was written."""
    changed: datetime
    problem: Problem | None
    duplicate_of: int | None
    withheld: bool
    gone: bool
    kind: RecordKind = RecordKind.ITEM
    fields: list[StatedField] = []
    files: list[RecordFile] = []
    part_of: int | None = None
    """The number of the record that it belongs to."""
    within: list[Container] = []
    """What holds it, the outermost first."""
    players: list[str] = []
    """The addresses of its players and viewers behind which no file was found."""
    left_out: Problem | None = None
    edtf: dict[str, str] = {}
    """The Extended Date/Time Format of each stated date that has one."""
    robots: dict[str, str] = {}
    """What the owner asks of search engines, by robot. A page that is made from the record asks the same."""
    confidence: dict[str, float] = {}
    """Of each suggested name, from 0 to 1."""
    same_as: dict[str, str] = {}
    """By name or subject, its address at an authority or in the user's vocabulary."""
    ocr_confidence: int | None = None
    picture_text: str = ""
    """What OCR read in its saved pictures, with `--read-pictures`."""
    held_for: int | None = None
    """The withheld record for whose sake it is withheld too."""
    hold: Hold | None = None
    former_url: str = ""
    """Its friendly URL before a correction, if that may still be published."""
    retitled_text: str = ""
    """`text` with a curator's title and values in place of the site's, if that differs."""
    omits_withheld: bool = False
    """A withheld record's title has been left out of it."""
    retracted: list[str] = []
    """The title and names that a curator has taken back. Nothing derived may repeat them, so no format holds this."""

    def values(self, *terms: str) -> list[str]:
        """What is stated under these DCMI terms, each value once."""
        return list(dict.fromkeys(stated.value for stated in self.fields if stated.term in terms))

    @property
    def shown_text(self) -> str:
        return self.retitled_text or self.text

    @property
    def thumbnail(self) -> RecordFile | None:
        return next((file for file in self.files if file.role == FileRole.THUMBNAIL), None)

    @property
    def published(self) -> bool:
        return not (self.duplicate_of or self.withheld or self.gone or self.left_out)
