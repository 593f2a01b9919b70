"""Searching and browsing, a page for each record, and a curator's corrections."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, send_from_directory, url_for
from markupsafe import Markup
from msgspec import msgpack, structs
from werkzeug.datastructures import MultiDict

from dewdrop.analysis.queries import Snippet
from dewdrop.escaping import one_line
from dewdrop.export.description import Description, Publication
from dewdrop.export.site import pictures
from dewdrop.model import Correction, Record, RecordKind, StatedField, digest
from dewdrop.store.curation import MAX_TITLE, Curation
from dewdrop.store.facets import FACETS, Facet, facet_for
from dewdrop.store.figures import Figures
from dewdrop.store.merges import merged_into
from dewdrop.web.context import Answer, collection, is_curator, page_number, who, workspace
from dewdrop.web.wording import SAVED, media_type

PAGE_SIZE = 24  # Fills a grid of two, three or four columns.
FACET_SIZE, FACET_SHOWN = 25, 6  # A facet's values that are offered, and those in view before it is unfolded.
MAX_QUERY, MAX_FILTERS = 1000, 20  # Above what anyone types, to bound a request's work.
MAX_TEXT_SHOWN = 100_000  # Keeps the page of a whole book quick to load.
FACET_LABELS: dict[Facet, str] = {
    "kind": "Kind",
    "creator": "Creator",
    "decade": "Date",
    "subject": "Subject",
    "coverage": "Place",
    "type": "Type",
    "content_type": "Type of content",
    "media_type": "Type of file",
    "institution": "Institution",
    "people": "People (suggested)",
    "places": "Places (suggested)",
    "organisations": "Organisations (suggested)",
}

routes = Blueprint("records", __name__)


@dataclass(frozen=True)
class SearchRequest:
    words: str
    filters: list[tuple[Facet, str]]

    @classmethod
    def of(cls, values: MultiDict[str, str]) -> "SearchRequest":
        filters = [(facet, value) for facet in FACETS for value in dict.fromkeys(values.getlist(facet)) if value]
        if len(words := values.get("q", "").strip()) > MAX_QUERY or len(filters) > MAX_FILTERS:
            abort(400, f"A search can have up to {MAX_QUERY:,} characters and {MAX_FILTERS} filters.")
        return cls(words, filters)

    def url(self, toggled: tuple[Facet, str] | None = None) -> str:
        """The address of this search, with one filter added or taken away."""
        filters = [pair for pair in self.filters if pair != toggled]
        filters += [toggled] if toggled and toggled not in self.filters else []
        values: dict[str, Any] = {facet: [value for name, value in filters if name == facet] for facet, _ in filters}
        # An address with no query at all means the items.
        return url_for("records.search", q=self.words if self.words or not values else None, **values)


@routes.app_template_filter()
def highlighted(snippet: Snippet) -> Markup:
    html, at = Markup(), 0
    for start, end in snippet.highlights:
        html += Markup("{}<mark>{}</mark>").format(snippet.text[at:start], snippet.text[start:end])
        at = end
    return html + snippet.text[at:]


@routes.app_template_global()
def facet_value(facet: Facet, value: str) -> str:
    wordings = {
        "media_type": media_type(value),
        "kind": f"{value.capitalize()}s",
        "lacks": f"No {value}",
        "rights": "One statement of rights",
        "label": f"Has {value.partition(':')[2]}",
    }
    return wordings.get(facet, value)


@routes.app_template_global()
def like(field: StatedField) -> str:
    """The address of the records that share a stated value, if there can be any."""
    pair = facet_for(field.label, field.term, field.value)
    return SearchRequest("", [pair]).url() if pair else ""


@routes.get("/search")
def search() -> str:
    query, page = SearchRequest.of(request.args), page_number()
    filters = query.filters
    complete = collection().update_index()
    if not request.args.keys() - {"page"}:
        kinds = Figures(workspace().db).published_by("kind")
        filters += [("kind", RecordKind.ITEM)] if RecordKind.ITEM in kinds and len(kinds) > 1 else []
    results = collection().search.find(query.words, filters, (page - 1) * PAGE_SIZE, PAGE_SIZE, FACET_SIZE)
    values = {"page": page, "size": PAGE_SIZE, "labels": FACET_LABELS, "shown": FACET_SHOWN}
    return render_template("search.html", query=query, results=results, complete=complete, **values)


def _find(number: int) -> Record:
    found = workspace().catalogue.some([number])
    if not found or not (found[0].published or is_curator()):
        abort(404, "There is no such record.")
    return found[0]


def _version(correction: Correction) -> str:
    return digest(msgpack.encode(correction))


def _show(found: Record, typed: Correction | None = None, error: str = "") -> str:
    stored = workspace().records.correction(found.number)
    return render_template(
        "record.html",
        record=found,
        shown=Description(
            structs.replace(found, text=found.shown_text[:MAX_TEXT_SHOWN], retitled_text=""),
            Publication.of(workspace()),
        ),
        longest=MAX_TEXT_SHOWN,
        parts=workspace().catalogue.parts_of(found.number),
        held=Curation(workspace()).held_for(found.number) if found.withheld else [],
        merges=merged_into(workspace(), found.number) if is_curator() else [],
        can_teach=is_curator() and bool(workspace().plans.found_on(found.number)) and not found.gone,
        correction=typed or structs.replace(stored, title=found.title),
        version=_version(stored),
        error=error,
    )


@routes.get("/records/<int:number>")
def record(number: int) -> str:
    return _show(_find(number))


@routes.get("/records/<int:number>/picture")
def picture(number: int) -> Answer:
    file, folder = _find(number).thumbnail, workspace().folder
    if not (file and file.path and (path := pictures.for_the_web(folder, file, pictures.PAGE))):
        abort(404, "No picture of that record has been saved.")
    response = send_from_directory(folder, path)
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


@routes.post("/records/<int:number>")
def correct(number: int) -> Answer:
    found, old = _find(number), workspace().records.correction(number)
    title = one_line(request.form.get("title", ""))
    if title == one_line(found.title):
        title = old.title
    names = found.entities
    known = {*names.people, *names.places, *names.organisations, *names.dates, *old.dropped_names}
    dropped = sorted(known.intersection(request.form.getlist("drop")))
    new = structs.replace(old, title=title, dropped_names=dropped, withheld="withheld" in request.form)
    typed = structs.replace(new, title=request.form.get("title", ""))
    if len(title) > MAX_TITLE:
        message = f"A title can have up to {MAX_TITLE:,} characters, and this has {len(title):,}. Nothing was saved."
        return _show(found, typed, message), 400
    if new != old and request.form.get("version", _version(old)) != _version(old):
        message = (
            "Someone changed this record after you opened it, so nothing was saved. "
            "The page shows it as it is now, and the form holds what you typed. Check both, and save again."
        )
        typed.withheld |= old.withheld
        typed.dropped_names = sorted({*dropped, *old.dropped_names})
        return _show(found, typed, message), 409
    Curation(workspace(), who()).correct(number, new)
    flash(SAVED)
    return redirect(url_for("records.record", number=number), 303)
