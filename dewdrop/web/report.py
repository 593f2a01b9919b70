"""The report, as the workspace stands now."""

from collections.abc import Iterable

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from markupsafe import Markup

from dewdrop.export import report
from dewdrop.export.changes import CHANGES_FILE
from dewdrop.jobs.report import REPORT_FILE
from dewdrop.store.searches import FormReport, Searches
from dewdrop.web.context import Answer, workspace
from dewdrop.web.sites import site_showing
from dewdrop.web.wording import plainly

VERDICTS = {"submit": "submit_form", "skip": "skip_form"}

routes = Blueprint("report", __name__)


def _attachment(name: str, mimetype: str, content: Iterable[bytes]) -> Response:
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})


@routes.get("/report")
def screen() -> str:
    gathered = workspace().db.remembered(lambda: "report", lambda: report.gather(workspace()))
    return render_template("report.html", body=Markup(report.body(gathered, plainly, _buttons)))


def _buttons(form: FormReport) -> str:
    settings = workspace().settings.of(site_showing(workspace(), form.page))
    is_sent, is_skipped = (form.id in settings.get(name, ()) for name in VERDICTS.values())
    return render_template("parts/verdict.html", form=form, is_sent=is_sent, is_skipped=is_skipped)


@routes.post("/report/forms")
def overrule() -> Answer:
    name, verdict = request.form.get("form", ""), request.form.get("verdict", "")
    forms = [form for form in Searches(workspace().db).reports() if form.overrule and form.id == name]
    if not forms or verdict not in (*VERDICTS, "clear"):
        abort(404, "There is no such form to overrule.")
    for site in {site_showing(workspace(), form.page) for form in forms}:
        settings = workspace().settings.of(site)
        for one, option in VERDICTS.items():
            others = {*settings.get(option, ())} - {name}
            settings[option] = sorted(others | {name} if one == verdict else others)
        workspace().settings.put(site, settings)
    flash("Saved. It takes effect when you next start the crawl.")
    return redirect(url_for("report.screen"), 303)


@routes.get(f"/{REPORT_FILE}")
def download() -> Response:
    return _attachment(REPORT_FILE, "text/html", [report.page(report.gather(workspace()), plainly)])


@routes.get(f"/{report.SKIPPED_FILE}")
def skipped() -> Response:
    return _attachment(report.SKIPPED_FILE, "text/csv", report.skipped_table(workspace(), plainly))


@routes.get(f"/{CHANGES_FILE}")
def changes() -> Response:
    return _attachment(CHANGES_FILE, "text/csv", report.changes_table(workspace()))
