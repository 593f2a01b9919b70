"""What Dewdrop's spiders yield."""

from dataclasses import dataclass, field

from dewdrop.model import Document, FoundBy, RecordKind

_BY_LINKS = (FoundBy.LINK, FoundBy.SITEMAP, FoundBy.COPY, FoundBy.FOCUS)


@dataclass(kw_only=True)
class RecordItem:
    """One record, on its way from a spider's callback through the pipelines to the store."""

    url: str
    """Its plain address; for a row of results, the page that holds the search form."""
    title: str = ""
    """The document's, unless a pipeline changes it."""
    key: str
    """What makes two items the same record."""
    document: Document = field(repr=False)
    found_by: FoundBy = FoundBy.LINK
    kind: RecordKind | None = None
    """What it counts as until it is analysed. None means a page if a link led to it and it is HTML, else an item."""
    is_data: bool = False
    """It describes an item that has a page of its own, and is published only if that page is not."""
    institution: str = ""
    content_type: str = ""
    """The kind of content in a harvest target's sense, such as "publication"."""
    content_hash: str = ""
    """Equal for identical pages."""
    is_known: bool = False
    """Whether the workspace holds this content already, at this address or another."""
    request_id: int = 0
    """The queued request whose answer it came from."""

    def __post_init__(self) -> None:
        self.title = self.title or self.document.title
        is_page = self.found_by in _BY_LINKS and self.document.media_type == "text/html"
        self.kind = self.kind or (RecordKind.PAGE if is_page else RecordKind.ITEM)

    @property
    def text(self) -> str:
        return self.document.text
