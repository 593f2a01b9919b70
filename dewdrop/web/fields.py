"""The fields report, where a curator maps the site's labels, and the upload of a corrected spreadsheet."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from dewdrop.errors import UsageError
from dewdrop.escaping import counted
from dewdrop.export.aggregators import readiness
from dewdrop.export.fields_report import fields_report
from dewdrop.jobs.correct import read_revision
from dewdrop.metadata.fields import BY_TERM
from dewdrop.metadata.label_map import term_named
from dewdrop.metadata.labels import label_key
from dewdrop.metadata.rights import CHOICES, CREDIT, mapped_by_letters, standard_rights
from dewdrop.metadata.stated import letters
from dewdrop.model import digest
from dewdrop.plan.model import Plan
from dewdrop.web.context import Answer, collection, who, workspace
from dewdrop.web.lessons import keep_lesson, update_records
from dewdrop.web.waiting_files import WaitingFiles

CELLS_SHOWN = 500
routes = Blueprint("fields", __name__)


@routes.get("/fields")
def screen() -> str:
    complete = collection().update_index()
    report = workspace().db.remembered(lambda: "fields", lambda: fields_report(workspace()))
    mapped = mapped_by_letters(workspace().plans.rules().rights)
    meant = {use.code: mapped.get(letters(use.wording), "") for use in report.rights}
    licences = {uri: uri for uri in meant.values() if uri} | {CREDIT: "Only a credit line"} | CHOICES
    return render_template(
        "fields.html", report=report, terms=list(BY_TERM), complete=complete, meant=meant, licences=licences
    )


@routes.post("/rights")
def map_rights() -> Answer:
    sent = zip(*map(request.form.getlist, ("wording", "was", "licence")), strict=False)
    changed = {wording: licence for wording, was, licence in sent if licence != was}
    if any(licence not in ("", CREDIT, standard_rights(licence)) for licence in changed.values()):
        abort(400, "That is no Creative Commons licence or rightsstatements.org statement.")
    if changed:
        keep_lesson(Plan(rights=changed), f"Mapped {counted(len(changed), 'rights statement')}")
    else:
        flash("No statement was changed.")
    return redirect(url_for("fields.screen"), 303)


@routes.get("/aggregators")
def aggregators() -> str:
    return render_template("aggregators.html", found=readiness(workspace()))


@routes.post("/fields")
def map_labels() -> Answer:
    sent = zip(*map(request.form.getlist, ("label", "was", "term")), strict=False)
    try:
        changed = {label_key(label): term_named(term, label) for label, was, term in sent if term != was}
    except UsageError as error:
        abort(400, str(error))
    if not changed:
        flash("No label was changed.")
        return redirect(url_for("fields.screen"), 303)
    rules = workspace().plans.settings()
    rules.labels |= changed
    workspace().plans.put_settings(rules)
    update_records()
    return redirect(url_for("analyser.screen"), 303)


@routes.route("/spreadsheet", methods=["GET", "POST"])
def spreadsheet() -> Answer:
    """It shows a file's changes and conflicts, and makes the changes when the same ones are confirmed."""
    if request.method == "GET":
        return render_template("spreadsheet.html")
    upload, waiting = request.files.get("sheet"), WaitingFiles(workspace().folder)
    key, _, seen = request.form.get("ticket", "").partition("_")
    try:
        if not (data := waiting.read(key) if key else upload.read() if upload else b""):
            raise UsageError("Choose a CSV or XLSX file that is not empty.")
        revision = read_revision(workspace(), data, (upload.filename if upload else "") or "The file", who())
    except UsageError as error:
        return render_template("spreadsheet.html", error=str(error)), 400
    found = digest(repr((revision.changes, revision.conflicts, revision.outdated)))
    if seen != found:
        values = {"ticket": f"{key or waiting.keep(data)}_{found}", "shown": CELLS_SHOWN, "is_again": bool(key)}
        return render_template("spreadsheet.html", revision=revision, **values), 409 if key else 200
    revision.take(request.form.getlist("take"))
    revision.take([cell.name for cell in revision.conflicts if "take-all" in request.form])
    revision.apply(workspace(), who())
    waiting.remove(key)
    flash(f"Changed {revision.size}." if revision.changes else "Nothing was changed.")
    if revision.conflicts:
        flash(f"Kept the present value in {counted(len(revision.conflicts), 'conflict')}.")
    return redirect(url_for("curation.corrections"), 303)
