"""What is stored of a form's search, so that it can go on after a kill."""

from msgspec import Struct, field

from dewdrop.sources.forms.json_search import JsonSearch
from dewdrop.sources.forms.parsing import Form
from dewdrop.sources.forms.queries.forecast import Forecast
from dewdrop.sources.forms.queries.query import Query
from dewdrop.sources.forms.results.layouts import ResultsFrame
from dewdrop.sources.forms.row_links import RowLinks
from dewdrop.sources.forms.search_parameters import SearchParameters
from dewdrop.sources.forms.submission import Submission
from dewdrop.sources.links.state import LinkHints


class FormHints(LinkHints):
    run: str = ""
    """Set on a request that depends on one process's cookies."""
    form: str = ""
    name: str = ""
    """The listed record's, as the search knows it."""
    written: str = ""
    """The address as the results page wrote it, while the plain one is on trial."""
    title: str = ""
    row: str | None = None
    """With `title`, what the results page said of it. Set only during a trial."""
    plain_gave: str = ""
    """A digest of the page that the plain address gave."""
    needs_parameters: bool | None = field(default=None, name="needs_echoes")
    """Its page opens only at the address that carries the search's parameters."""
    pressed: str = ""
    """The title of a row that is opened by a form, until that has been seen to work."""
    is_twin: bool = False
    """Its row reads like that of a record that has been found."""


class Began(Struct, tag=True, array_like=True):
    forecast: Forecast


class Listed(Struct, tag=True, array_like=True):
    names: list[str]
    """Addresses, or the keys of rows that have none."""
    fresh: int
    total: int | None
    has_more: bool


class Described(Struct, tag=True, array_like=True):
    name: str
    words: str
    is_record: bool


class Ended(Struct, tag=True, array_like=True):
    pass


class Forgot(Struct, tag=True, array_like=True):
    """The queries so far were sent in a way that could not work."""


Event = Began | Listed | Described | Ended | Forgot


class FormState(Struct, kw_only=True):
    """What has been learnt of a form. With the events, it is all that must outlast a kill. Field names are stored."""

    form: Form
    depth: int = 0
    """How many links lead from the start to the form's page."""
    in_browser: bool = False
    template: ResultsFrame | None = None
    has_seen_empty_page: bool = field(default=False, name="knows_nothing")
    """The site's page for "nothing found" has been seen."""
    idle_rows: str = ""
    """A digest of the few rows that stand on that page too, such as a table of help."""
    results_shapes: set[str] = field(default_factory=set)
    votes: dict[str, int] = {}
    parameters: SearchParameters = field(default_factory=SearchParameters, name="echoes")
    page_size: tuple[str, int] | None = None
    one_use: bool = False
    """The form must be fetched afresh for each query."""
    sample: tuple[Query, str] | None = None
    """A query and a digest of its answer, by which a copy of this form is recognised."""
    compare_with: tuple[Query, str] | None = None
    is_copy: bool = False
    next_page: Submission | None = None
    requests: int = 0
    api: JsonSearch | None = None
    """How the page's script asks for its results, once that has been learnt."""
    lacks_api: bool = False
    is_plain: bool = False
    """A browser was tried, and showed no more."""
    row_links: RowLinks | None = None
    has_closed_rows: bool = False
    """To open a row was tried, and gave no page of its own."""
    unopened: str = ""
    """Where a row leads, if the other rows' addresses could not be worked out from it."""
    pairing: int = 0
    """Which of `PAIRINGS` fills the other boxes, counting from 1. With 0 they are left empty. For a form with
    no box, it is the step of `Roles.narrow`."""
    failed: set[Query] = field(default_factory=set)
    """The queries that were cut off by an error."""
    foreign: str = ""
    """The address of a hit on a host that is not allowed."""
    gave_new: bool = False
    """It has listed a record that nothing else had led to."""
    pagers: dict[str, int] = {}
    """For each kind of control that was tried as a way to the next page, its successes less its failures."""
    finished_with: str = ""
    """The options under which the search ran to its end."""
