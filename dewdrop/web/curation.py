"""Decisions about several records: withholding a selection, reviewing holds and duplicates, and the log."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from dewdrop.errors import UsageError
from dewdrop.escaping import counted
from dewdrop.jobs.analysis.duplicates import differences
from dewdrop.model import digest
from dewdrop.plan.model import Plan
from dewdrop.store.curation import Curation
from dewdrop.web.context import Answer, collection, page_number, who, workspace
from dewdrop.web.lessons import update_records
from dewdrop.web.records import PAGE_SIZE, SearchRequest
from dewdrop.web.wording import SAVED

GROUPS_A_PAGE, MEMBERS_SHOWN = 10, 20
TITLES_SHOWN = 10

routes = Blueprint("curation", __name__)


def _curation() -> Curation:
    return Curation(workspace(), who())


def _chosen() -> list[int]:
    numbers = request.form.getlist("number", type=int)
    return [record.number for record in workspace().catalogue.some(numbers)]


@routes.get("/corrections")
def corrections() -> str:
    page = page_number()
    total, found = _curation().corrected((page - 1) * PAGE_SIZE, PAGE_SIZE)
    rows = [(each, workspace().records.correction(each.number)) for each in found]
    return render_template("corrections.html", rows=rows, total=total, page=page, size=PAGE_SIZE)


@routes.post("/withhold")
def withhold() -> Answer:
    query = SearchRequest.of(request.form)
    numbers = collection().search.numbers(query.words, query.filters) if "all" in request.form else _chosen()
    if not numbers:
        flash("Tick the records that you want to withhold. Nothing was changed.")
        return redirect(query.url(), 303)
    # The search may find other records by the time of the answer, and then the question is put again.
    if "all" in request.form and request.form.get("confirmed") != (found := digest(repr(sorted(numbers)))):
        first = workspace().catalogue.some(numbers[:TITLES_SHOWN])
        return render_template("withhold.html", query=query, total=len(numbers), first=first, found=found)
    flash(f"Withheld {counted(_curation().amend(numbers, withheld=True), 'record')}. {SAVED.partition(' ')[2]}")
    return redirect(url_for("curation.corrections"), 303)


@routes.post("/release")
def release() -> Answer:
    _curation().release(_chosen())
    flash(SAVED)
    return redirect(url_for("curation.corrections"), 303)


@routes.route("/decisions", methods=["GET", "POST"])
def decisions() -> Answer:
    curation, page = _curation(), page_number()
    if request.method == "GET":
        values = {"total": curation.log.count(), "page": page, "size": PAGE_SIZE}
        return render_template("decisions.html", rows=curation.log.latest((page - 1) * PAGE_SIZE, PAGE_SIZE), **values)
    try:
        before = _what_the_survey_reads()
        curation.undo(max(0, request.form.get("undo", 0, type=int)))
        if _what_the_survey_reads() != before:
            update_records()
        else:
            flash(SAVED)
    except UsageError as error:
        flash(str(error))
    return redirect(url_for("review.screen" if request.form.get("from") == "review" else "curation.decisions"), 303)


def _what_the_survey_reads() -> tuple[Plan, list[int]]:
    corrections = workspace().records.all_corrections()
    return workspace().plans.rules(), [number for number, one in corrections if one.is_distinct]


@routes.post("/part")
def part() -> Answer:
    """Make a record that was merged into another stand by itself."""
    if len(numbers := _chosen()) != 1:
        abort(404, "There is no such record.")
    _curation().amend(numbers, is_distinct=True)
    update_records()
    return redirect(url_for("records.record", number=max(0, request.form.get("item", numbers[0], type=int))), 303)


@routes.get("/duplicates/groups")
def groups() -> str:
    page = page_number()
    total, found = _curation().duplicate_groups((page - 1) * GROUPS_A_PAGE, GROUPS_A_PAGE)
    shown = []
    for members in filter(lambda members: members[1:], found):
        split = {one.number for one in members if workspace().records.correction(one.number).is_distinct}
        kept = next((one for one in members if not one.duplicate_of and one.number not in split), members[0])
        others = [one for one in members if one is not kept]
        pairs = [(one, one.number in split, differences(kept.text, one.text)) for one in others[:MEMBERS_SHOWN]]
        shown.append((kept, pairs, len(others) - len(pairs)))
    return render_template("groups.html", groups=shown, total=total, page=page, size=GROUPS_A_PAGE)


@routes.post("/duplicates/groups")
def regroup() -> Answer:
    numbers, action = _chosen(), request.form.get("action")
    if len(numbers) != 1 or action not in ("keep", "split", "rejoin"):
        abort(404, "There is no such record.")
    if action == "keep":
        _curation().keep(numbers[0])
    else:
        _curation().amend(numbers, is_distinct=action == "split")
    flash(SAVED)
    return redirect(url_for("curation.groups", page=page_number()), 303)
