"""What the link crawl stores with its requests, and between them."""

from msgspec import Struct

from dewdrop.model import Hints


class LinkHints(Hints):
    is_list: bool = False
    """The plan took its page for a list."""
    adds: bool = False
    """That list held something new."""
    from_list: bool = False
    """A list led to it."""
    continues: bool = False
    """It is the next page of a list that held something new."""
    pattern: str = ""
    """What its address adds to that of the page that led to it, if it may be a copy of that page."""
    text: str = ""
    """That of the link to it."""
    citation: str = ""
    """If that link leaves the site and stands as a reference does, a digest of the passage around it."""
    suspect: str = ""
    """A digest of the text that has replaced its record's, while that is in doubt."""
    is_confirmed: bool = False
    """No other page changed in that way, so the change is believed."""
    acceptances: int = 0
    """How often terms have been accepted on the way to it."""
    is_item: bool = False
    """A list of the site's items led to it."""
    hidden: bool = False
    """Only a sitemap leads to it."""
    nesting: int = 0
    """How many sitemap indexes lead to it."""
    barren: int = 0
    """How many pages in a row on the way to it had nothing new."""
    idle: int = 0
    """How many pages in a row on the way to it led only to the next."""
    cause: str = ""
    """Why the start page failed over http, before this try over https."""


class LinkState(Struct):
    """A recrawl learns it afresh."""

    missing_page: str | None = None
    """The fingerprint of the site's page for a missing address."""
    failed_starts: int = 0
    sitemaps: list[str] = []
    notices: list[str] = []
    copies: dict[str, int] = {}
    idle_lists: dict[str, int] = {}
