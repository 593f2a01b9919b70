"""The screen on which a curator teaches by pointing at a stored page."""

from flask import Blueprint, Response, abort, flash, jsonify, redirect, render_template, request, url_for
from msgspec import to_builtins

from dewdrop.errors import UsageError
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.teach.marks import read_marks
from dewdrop.jobs.teach.outlines import outlines
from dewdrop.jobs.teach.parts import cut_out, numbered
from dewdrop.jobs.teach.pointing import Pointing, pointable, template_for
from dewdrop.jobs.teach.preview import preview, read_fields
from dewdrop.jobs.teach.review import KINDS
from dewdrop.metadata.columns import STATED_COLUMNS
from dewdrop.plan.entries import groups_of
from dewdrop.plan.model import TemplateKind
from dewdrop.store.catalogue import MAX_NUMBER
from dewdrop.store.records import Stored
from dewdrop.web.context import Answer, workspace
from dewdrop.web.guards import FRAMING_POLICY
from dewdrop.web.lessons import keep_lesson

COLUMNS = {column: column.replace("_", " ").capitalize() for column in ("title", *STATED_COLUMNS)}

routes = Blueprint("pointing", __name__)


def _page(site: SitePages, number: int) -> Stored:
    stored = pointable(site, number) if number <= MAX_NUMBER else None
    return stored or abort(404, "That record has no stored web page of its own, so there is nothing to point at.")


@routes.get("/teach/<int:number>")
def screen(number: int) -> Answer:
    site = SitePages(workspace())
    if (stored := _page(site, number)).number != number:
        return redirect(url_for("pointing.screen", number=stored.number))
    template = template_for(site, stored)
    census = workspace().plans.survey().templates.get(template.name)
    alike = sorted({number, *(census.samples if census else ())})
    page = render_template(
        "teach.html",
        stored=stored,
        template=template,
        kinds=KINDS,
        pages=census.pages if census else 1,
        another=alike[(alike.index(number) + 1) % len(alike)],
        columns=COLUMNS,
        has_files=not workspace().files.is_empty(),
    )
    return Response(page, headers=FRAMING_POLICY)


@routes.post("/teach/<int:number>/preview")
def trial(number: int) -> Answer:
    """What the page and its like would give, after all that has been said so far."""
    site = SitePages(workspace())
    stored = _page(site, number)
    try:
        pointing = Pointing(site, marks := read_marks(request.form.get("marks", "")))
        previews = [preview(draft) for draft in pointing.drafts]
    except UsageError as error:
        return jsonify(error=str(error))
    template = template_for(site, stored)
    template = next((draft.after() for draft in pointing.drafts if draft.before.name == template.name), template)
    page = pointing.shown.get(stored.number) or numbered(site.samples(stored)[0])
    is_item = template.kind in (TemplateKind.ITEM, TemplateKind.COPY) and page.url not in pointing.singles
    rule = template.entries
    items = [cut_out(page, rule, group) for group in groups_of(page.root, rule)[:1]] if rule else [page]
    fields = read_fields(template, items[0]) if is_item and items else {}
    html = render_template(
        "parts/preview.html", previews=previews, singles=pointing.singles, fields=fields, has_entries=bool(rule)
    )
    last = next((mark.part for mark in reversed(marks) if mark.record == stored.number), "")
    found = None if page.url in pointing.singles else outlines(page, template, last)
    return jsonify(html=html, outlines=to_builtins(found))


@routes.post("/teach/<int:number>")
def save(number: int) -> Answer:
    try:
        pointing = Pointing(SitePages(workspace()), read_marks(request.form.get("marks", "")))
    except UsageError as error:
        return jsonify(error=str(error))
    if not pointing.lesson.templates:
        return jsonify(error="Nothing has been said yet. Point at a part of the page first.")
    keep_lesson(pointing.lesson, pointing.summary)
    if leads_on := any(draft.taught.controls != draft.before.controls for draft in pointing.drafts):
        flash("To fetch what it leads to, resume the crawl.")
    return jsonify(next=url_for("review.screen", resume=1 if leads_on else None, back=number))
