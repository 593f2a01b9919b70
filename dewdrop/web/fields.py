"""The fields report, where a curator maps the site's labels, and the upload of a corrected spreadsheet."""

import re

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from dewdrop.errors import UsageError
from dewdrop.export.aggregators import readiness
from dewdrop.export.fields_report import fields_report
from dewdrop.jobs.correct import read_revision
from dewdrop.jobs.processes import FOLDER
from dewdrop.jobs.summary import counted
from dewdrop.metadata.fields import BY_TERM
from dewdrop.metadata.label_map import term_named
from dewdrop.metadata.labels import label_key
from dewdrop.metadata.rights import CHOICES, CREDIT, mapped_by_letters, standard_rights
from dewdrop.metadata.stated import letters
from dewdrop.model import digest
from dewdrop.plan.model import Plan
from dewdrop.web.context import Answer, collection, who, workspace
from dewdrop.web.lessons import keep_lesson, update_records

CHANGES_SHOWN = 500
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
    """The file waits in the workspace between showing its changes and making them."""
    if request.method == "GET":
        return render_template("spreadsheet.html")
    upload, ticket = request.files.get("sheet"), request.form.get("ticket", "")
    data = upload.read() if upload else b""
    waiting = workspace().folder / FOLDER / "spreadsheet.csv"
    try:
        if re.fullmatch(r"\w+", ticket):
            if not waiting.is_file() or digest(data := waiting.read_bytes()) != ticket:
                raise UsageError("That file has been dealt with, or replaced by another. Choose it again.")
        elif not data:
            raise UsageError("Choose a CSV file that is not empty.")
        revision = read_revision(workspace(), data, (upload.filename if upload else "") or "The file")
    except UsageError as error:
        return render_template("spreadsheet.html", error=str(error)), 400
    if not ticket:
        waiting.parent.mkdir(exist_ok=True)
        waiting.write_bytes(data)
        return render_template("spreadsheet.html", revision=revision, ticket=digest(data), shown=CHANGES_SHOWN)
    revision.apply(workspace(), who())
    waiting.unlink(missing_ok=True)
    flash(f"Changed {counted(len(revision.changes), 'value')} in {counted(len(revision.corrections), 'record')}.")
    return redirect(url_for("curation.corrections"), 303)
