"""Harvest targets: the list, and the editor with its preview and suggestions."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, abort, flash, jsonify, redirect, render_template, request, url_for

from dewdrop.errors import DewdropError
from dewdrop.options.targets import MAX_TARGETS, Target, is_same_name
from dewdrop.sources.listings.trial_process import TargetTrial
from dewdrop.store.targets import Status, StoredTarget, Targets
from dewdrop.urls import is_private
from dewdrop.web.activity import activity_of
from dewdrop.web.context import Answer, account, collection, is_curator, page_number, served, url_of, workspace
from dewdrop.web.forms import WebForm

SETTINGS = (
    *("url", "content_type", "every", "final_depth", "paging", "paging_separator", "paging_count"),
    *("listings", "items", "box", "image", "fulltext", "index_only"),
)
PAGE_SIZE = 50

routes = Blueprint("targets", __name__)


def _institution() -> str | None:
    """The institution whose targets this user may change. None for a curator, who may change all."""
    asking = account()
    assert asking
    return None if is_curator() else asking.institution


def own_target(name: str) -> StoredTarget:
    stored = Targets(workspace()).get(name)
    institution = _institution()
    if not stored or not (institution is None or is_same_name(institution, stored.target.institution)):
        abort(404, "You have no target of that name.")
    return stored


def _trial() -> TargetTrial:
    asking = account()
    assert asking
    return TargetTrial(workspace(), asking.name)


def _latest_job() -> str:
    return str(job.id) if (job := workspace().jobs.latest()) else ""


@routes.get("/targets")
def listing() -> str:
    targets, page = Targets(workspace()).all(_institution()), page_number()
    return render_template(
        "targets.html",
        targets=targets[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        total=len(targets),
        page=page,
        size=PAGE_SIZE,
        latest_job=_latest_job(),
        busy=collection().busy,
        # The job and its log concern every institution.
        activity=activity_of(collection()) if is_curator() else None,
    )


@routes.post("/targets/collection")
def new_collection() -> Answer:
    if served().workspaces.sole:
        abort(404)
    return redirect(url_of(served().workspaces.create("harvest")) + "targets/edit", 303)


def _form(stored: StoredTarget | None) -> WebForm[Target]:
    names = [*SETTINGS, *([] if stored else ["name"]), *(["institution"] if is_curator() else [])]
    return WebForm(Target, names, stored.target.settings() if stored else {})


def _show(form: WebForm[Target], stored: StoredTarget | None, **values: Any) -> str:
    return render_template("target.html", form=form, stored=stored, **values)


@routes.get("/targets/edit")
def editor() -> str:
    """A target's form. A preview returns here with the unsaved settings in the address, so a reload loses none."""
    stored = own_target(request.args["target"]) if "target" in request.args else None
    form = _form(stored)
    if "trial" not in request.args:
        if "box" in request.args:
            form.values["box"] = request.args["box"]
            flash("The focus point that you chose is in the form, and is not saved yet.")
        return _show(form, stored)
    form.read(request.args)
    outcome = _trial().outcome(request.args["trial"])
    if outcome and outcome.settings:
        form.values |= _suggested(outcome.settings)
    return _show(form, stored, outcome=outcome)


def _suggested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A suggestion replaces every setting that steers the crawl, and nothing that describes the target."""
    steering = set(SETTINGS) - {"content_type", "every", "index_only"}
    return Target.of(dict(settings)).model_dump(include=steering)


def _is_plainly_private(url: str) -> bool:
    """Whether an address is visibly private, for an early message. The crawl itself checks what names lead to."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return is_private(host)
    return host.rpartition(".")[2] == "localhost"


def _read(form: WebForm[Target], stored: StoredTarget | None) -> Target | None:
    form.read(request.form)
    fixed = {"name": stored.target.name} if stored else {}
    if (institution := _institution()) is not None:
        fixed["institution"] = institution
    if not (target := form.parse(**fixed)):
        return None
    if not target.url:
        form.refuse("Give the address of the listing's first page.", "url")
    elif institution is not None and _is_plainly_private(target.url):
        form.refuse("That address is on a private network. Give one that the public can reach.", "url")
    return None if form.error else Target.of(target.settings())


@routes.post("/targets/edit")
def submit() -> Answer:
    stored = own_target(request.args["target"]) if "target" in request.args else None
    form, action = _form(stored), request.form.get("action")
    if not (target := _read(form, stored)):
        return _show(form, stored), 400
    if action in ("preview", "suggest"):
        ticket = _trial().start(action, target, refuse_private=not is_curator() or bool(stored and stored.public_only))
        draft = [(name, value) for name, value in request.form.items() if name in form.names]
        named = [("target", stored.target.name)] if stored else []
        return redirect(f"{url_for('targets.editor')}?{urlencode([*named, *draft, ('trial', ticket)])}", 303)
    with collection().editing:
        targets = Targets(workspace())
        target = target if stored else targets.own_name(target)
        holder = targets.get(target.name)
        # The same settings again are the second click of a double click.
        if stored or (holder and holder.target.settings() == target.settings()):
            own_target(target.name)
        elif holder:
            form.refuse("There is already a target with this name or address. Give this one another name.", "name")
        elif len(targets.all()) >= MAX_TARGETS:
            form.refuse(f"A collection can have up to {MAX_TARGETS:,} targets.")
        if form.error:
            return _show(form, stored), 409
        targets.put(target, public_only=None if is_curator() else True)
    collection().schedule.forget()
    flash("Saved. Targets that are due are harvested by themselves while Dewdrop is running.")
    return redirect(url_for("targets.listing"), 303)


@routes.get("/targets/activity")
def progress() -> Answer:
    """Whether a page must go on waiting: for a trial to end, or for a job to start or end."""
    if "trial" in request.args:
        return jsonify(active=_trial().slot.running)
    if "idle_since" in request.args:
        return jsonify(active=not collection().busy and request.args["idle_since"] == _latest_job())
    return jsonify(active=collection().busy)


@routes.post("/targets/harvest")
def harvest() -> Answer:
    name = own_target(request.form.get("target", "")).target.name
    try:
        if collection().workspace.busy and not collection().job.running:
            raise DewdropError
        collection().schedule.harvest(name, refuse_private=not is_curator())
    except DewdropError:
        flash("Another job is running, so this harvest has not started. Try again when it has ended.")
    return redirect(url_for("targets.listing"), 303)


@routes.post("/targets/pause")
def pause() -> Answer:
    stored, is_paused = own_target(request.form.get("target", "")), "resume" not in request.form
    Targets(workspace()).pause(stored.target.name, is_paused)
    if is_paused and stored.status == Status.UNFINISHED and activity_of(collection()).purpose == "harvest":
        # The job's other targets are still due, so the schedule takes them up again.
        workspace().jobs.ask_to_stop()
    return redirect(url_for("targets.listing"), 303)


@routes.post("/targets/remove")
def remove() -> Answer:
    with collection().editing:
        name = own_target(request.form.get("target", "")).target.name
        Targets(workspace()).remove(name)
    flash("The target has been removed, and its records withdrawn. Start the analyser to take them out of the files.")
    return redirect(url_for("targets.listing"), 303)
