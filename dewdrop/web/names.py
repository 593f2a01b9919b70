"""Reviewing the collection's names, and loading a vocabulary."""

from typing import cast

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for

from dewdrop.analysis.confidence import threshold
from dewdrop.errors import UsageError
from dewdrop.escaping import counted
from dewdrop.jobs.names import ACTIONS, decide_name
from dewdrop.metadata.authorities import name_key
from dewdrop.sources.linked_data.vocabulary_file import read_vocabulary
from dewdrop.store.name_index import GROUPS
from dewdrop.store.names import Names, View
from dewdrop.store.vocabulary import load_vocabulary
from dewdrop.web.context import Answer, page_number, who, workspace
from dewdrop.web.wording import SAVED

PAGE_SIZE = 30
VIEWS = {"suggested": "Suggested", "doubtful": "Doubtful matches", "decided": "Decided", "all": "All, with subjects"}

routes = Blueprint("names", __name__)


def _list_asked_for() -> tuple[View, str]:
    if (view := request.args.get("show", "suggested")) not in VIEWS:
        abort(404)
    return cast(View, view), request.args.get("q", "")


def _to_next_name(decided: str) -> Answer:
    """The next has moved up if the decided name has left the list."""
    (view, words), names = _list_asked_for(), Names(workspace())
    at = (page_number() - 1) * PAGE_SIZE + min(max(0, request.form.get("row", 0, type=int)), PAGE_SIZE)
    total, there = names.listed(view, words, at, 1)
    at += any(one.ruling.key == name_key(decided) for one in there)
    page, session["name_row"] = divmod(max(0, min(at, total - 1)), PAGE_SIZE)
    return redirect(url_for("names.screen", show=view, q=words or None, page=page + 1 if page else None), 303)


@routes.get("/names")
def screen(error: str = "") -> str:
    (view, words), page = _list_asked_for(), page_number()
    total, names = Names(workspace()).listed(view, words, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    values = {"views": VIEWS, "groups": GROUPS, "threshold": threshold(), "page": page, "size": PAGE_SIZE}
    values["focus"] = session.pop("name_row", None)
    return render_template("names.html", names=names, total=total, view=view, words=words, error=error, **values)


@routes.post("/names")
def decide() -> Answer:
    form, upload = request.form, request.files.get("vocabulary")
    try:
        if form.get("action") in ACTIONS:
            name = form.get("name", "")
            done = decide_name(workspace(), name, form["action"], form.get("as", ""), form.get("group", ""), who())
            flash(f"{done} {SAVED.partition(' ')[2]}")
            return _to_next_name(name)
        if upload:
            load_vocabulary(workspace(), concepts := read_vocabulary(upload.read(), upload.filename or "The file"))
            flash(f"Loaded {counted(len(concepts), 'concept')}. See the doubtful matches.")
        else:
            raise UsageError("Choose a SKOS or CSV file.")
    except UsageError as error:
        return screen(str(error)), 400
    return redirect(request.script_root + request.full_path, 303)
