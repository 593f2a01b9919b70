"""Tells a menu that lists records from one that shows the same site in another language or dress."""

from collections.abc import Callable, Mapping

from msgspec import structs

from dewdrop import urls
from dewdrop.model import Document
from dewdrop.sources.forms.parsing import Form
from dewdrop.sources.forms.results.layouts import LONG_LIST
from dewdrop.sources.forms.results.page import Hit, ResultsPage
from dewdrop.sources.links.notices import shows


def changes_language(form: Form, answer: Document) -> bool:
    before, after = (tag.lower().partition("-")[0] for tag in (form.language, answer.language))
    return bool(before and after and before != after)


def real_hits(
    listing: ResultsPage, sent: Mapping[str, str], is_unchanged: bool, stored: Callable[[str], Document | None]
) -> list[Hit]:
    """`is_unchanged` says that the form's own page showed the same. `stored` gives the record with a key."""
    rows = [hit.document for hit in listing.hits if hit.document]
    # Any page has a few paragraphs. Records have several values each, or are many.
    if rows and (is_unchanged or (len(rows) < LONG_LIST and 2 * sum(len(r.blocks) > 1 for r in rows) <= len(rows))):
        return []
    return [_without_choice(hit, sent, stored) for hit in listing.hits]


def _without_choice(hit: Hit, sent: Mapping[str, str], stored: Callable[[str], Document | None]) -> Hit:
    """A switch may hand its choice on in every link, which makes known pages look new."""
    carried = [name for name, _ in urls.parameters(hit.url) if name in sent]
    address = urls.plain(hit.url, carried) if carried else ""
    known = stored(urls.key_of(address)) if address else None
    return structs.replace(hit, url=address) if known and shows(known, hit.title) else hit
