"""The Review screen: what Dewdrop has understood of a site, its questions, and the plan as a file."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for

from dewdrop.errors import UsageError
from dewdrop.escaping import counted
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.survey.rules import give_plan
from dewdrop.jobs.teach import review, sheet
from dewdrop.jobs.teach.job import summary_of
from dewdrop.jobs.teach.lesson import Teacher
from dewdrop.plan.model import Plan, TemplateKind
from dewdrop.plan.toml import from_toml, to_toml
from dewdrop.store.curation import Curation
from dewdrop.web.activity import activity_of
from dewdrop.web.context import Answer, collection, who, workspace
from dewdrop.web.lessons import keep_lesson, update_records

MAX_SIZE = 10**9
MAX_SUMMARY = 1000
KINDS_SHOWN = 8  # The rest are folded away.

routes = Blueprint("review", __name__)


def _show(**values: object) -> str:
    collection().catch_up()
    activity, site = activity_of(collection()), SitePages(workspace())
    return render_template(
        "review.html",
        activity=activity,
        kinds=review.page_kinds(workspace()),
        names=review.KINDS,
        shown=KINDS_SHOWN,
        questions=[(one, site.number_of(one.url)) for one in activity.summary.questions],
        size=workspace().plans.rules().size,
        is_waiting=collection().awaits_update,
        latest=next(iter(Curation(workspace()).log.latest(0, 1)), None),
        **values,
    )


def _back() -> Answer:
    return redirect(url_for("review.screen"), 303)


@routes.get("/review")
def screen() -> str:
    return _show()


@routes.post("/review/kind")
def overrule() -> Answer:
    if request.form.get("kind") not in review.KINDS:
        abort(400, "There is no such kind of page.")
    try:
        keep_lesson(*review.overrule(workspace(), request.form.get("template", ""), TemplateKind(request.form["kind"])))
    except UsageError as error:
        return _show(error=str(error)), 409
    return _back()


@routes.post("/review/answer")
def answer() -> Answer:
    try:
        keep_lesson(*review.answer(workspace(), request.form.get("url", ""), request.form.get("answer") == "yes"))
    except UsageError as error:
        return _show(error=str(error)), 409
    return _back()


@routes.post("/review/size")
def size() -> Answer:
    typed = request.form.get("size", "")
    digits = "".join(typed.replace(",", "").split())
    if not (digits.isdecimal() and len(digits) <= len(str(MAX_SIZE)) and 1 <= int(digits) <= MAX_SIZE):
        return _show(size_error=f"Give a whole number from 1 to {MAX_SIZE:,}.", typed_size=typed), 400
    keep_lesson(Plan(size=int(digits)), f"Taught the collection holds {counted(int(digits), 'item')}")
    return _back()


@routes.post("/review/update")
def update() -> Answer:
    collection().ask_for_update()
    return _back()


@routes.get("/plan.toml")
def save_plan() -> Response:
    headers = {"Content-Disposition": "attachment; filename=plan.toml"}
    return Response(to_toml(workspace().plans.plan()), mimetype="application/toml", headers=headers)


def _upload(field: str) -> tuple[bytes, str]:
    upload = request.files.get(field)
    if not upload or not (data := upload.read()):
        raise UsageError("Choose a file that is not empty.")
    return data, upload.filename or "The file"


@routes.post("/review/plan")
def load_plan() -> Answer:
    try:
        data, name = _upload("plan")
        if not give_plan(workspace(), data.decode("utf-8-sig"), name, who()):
            raise UsageError(f"{name} says nothing that the present plan does not.")
    except UnicodeDecodeError:
        return _show(error="That file is not UTF-8 text, so it is no plan. Nothing was changed."), 400
    except UsageError as error:
        return _show(error=f"{error} Nothing was changed."), 400
    update_records()
    return _back()


@routes.post("/review/examples")
def try_examples() -> Answer:
    """Shows the lesson, which waits in the page until it is kept."""
    try:
        lesson = Teacher(SitePages(workspace())).teach(sheet.read_examples(*_upload("examples")))
    except UsageError as error:
        return _show(error=f"{error} Nothing was changed."), 400
    return render_template("examples.html", lesson=lesson, plan=to_toml(lesson.plan), summary=summary_of(lesson))


@routes.post("/review/lesson")
def keep_examples() -> Answer:
    try:
        lesson = from_toml(request.form.get("lesson", ""), "The lesson")
    except UsageError as error:
        abort(400, str(error))
    keep_lesson(lesson, " ".join(request.form.get("summary", "").replace("\0", "").split())[:MAX_SUMMARY] or "Taught")
    return _back()
