"""Harvest targets: the list, and the editor with its preview and suggestions."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, abort, flash, jsonify, redirect, render_template, request, url_for

from dewdrop.errors import DewdropError
from dewdrop.model import digest
from dewdrop.options.targets import MAX_TARGETS, Target, is_same_name
from dewdrop.sources.listings.trial_process import TargetTrial
from dewdrop.store.steps import unfinished_step
from dewdrop.store.targets import StoredTarget, Targets
from dewdrop.urls import is_private, site_of
from dewdrop.web.activity import activity_of
from dewdrop.web.context import Answer, account, collection, is_curator, page_number, served, url_of, workspace
from dewdrop.web.forms import WebForm

SETTINGS = (
    *("url", "content_type", "every", "final_depth", "paging", "paging_separator", "paging_count"),
    *("listings", "items", "box", "image", "fulltext", "index_only"),
)
PAGE_SIZE = 50
MAX_OWN_TARGETS = MAX_TARGETS // 10  # So that no institution can use up the others' room.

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
        unfinished_step=unfinished_step(workspace().state),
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


def _version(stored: StoredTarget | None) -> str:
    return digest(stored.target.model_dump_json()) if stored else ""


def _seen_version(stored: StoredTarget | None) -> str:
    """That of the settings with which the form was opened."""
    return request.values.get("version", _version(stored))


def _show(form: WebForm[Target], stored: StoredTarget | None, **values: Any) -> str:
    return render_template("target.html", **{"form": form, "stored": stored, "version": _seen_version(stored)} | values)


def _show_conflict(form: WebForm[Target], stored: StoredTarget, typed: Target) -> str:
    """The form keeps what was typed, and saving it again is a choice made with the other's settings in view."""
    saved = _form(stored)
    differing = [name for name in saved.names if getattr(typed, name) != getattr(stored.target, name)]
    return _show(form, stored, version=_version(stored), conflicts=[saved[name] for name in differing])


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


def _is_public_only(stored: StoredTarget | None, url: str) -> bool:
    """Only an address that a curator gave may lead to a private network."""
    return stored.public_only if stored and stored.is_at(url) else not is_curator()


def _read(form: WebForm[Target], stored: StoredTarget | None) -> Target | None:
    form.read(request.form)
    fixed = {"name": stored.target.name} if stored else {}
    if (institution := _institution()) is not None:
        fixed["institution"] = institution
    if not (target := form.parse(**fixed)):
        return None
    if not target.url:
        form.refuse("Give the address of the listing's first page.", "url")
    elif _is_public_only(stored, target.url) and _is_plainly_private(target.url):
        form.refuse("That address is on a private network. Give one that the public can reach.", "url")
    return None if form.error else Target.of(target.settings())


@routes.post("/targets/edit")
def submit() -> Answer:
    stored = own_target(request.args["target"]) if "target" in request.args else None
    form, action = _form(stored), request.form.get("action")
    if not (target := _read(form, stored)):
        return _show(form, stored), 400
    if action in ("preview", "suggest"):
        ticket = _trial().start(action, target, refuse_private=_is_public_only(stored, target.url))
        draft = [(name, value) for name, value in request.form.items() if name in form.names]
        named = [("target", stored.target.name), ("version", _seen_version(stored))] if stored else []
        return redirect(f"{url_for('targets.editor')}?{urlencode([*named, *draft, ('trial', ticket)])}", 303)
    with collection().editing:
        if stored:
            stored = own_target(stored.target.name)
            # The same settings again are the second click of a double click.
            if _seen_version(stored) != _version(stored) and stored.target.settings() != target.settings():
                return _show_conflict(form, stored, target), 409
        elif not (target := _placed(form, target)):
            return _show(form, stored), 409
        Targets(workspace()).put(target, public_only=not is_curator())
    collection().schedule.forget()
    flash("Saved. Targets that are due are harvested by themselves while Dewdrop is running.")
    if stored and stored.records and site_of(stored.target.url) != site_of(target.url):
        flash(f"Its records from {site_of(stored.target.url)} have been withdrawn.")
    return redirect(url_for("targets.listing"), 303)


def _placed(form: WebForm[Target], target: Target) -> Target | None:
    """A new target under the name that it will have, if there is room for it."""
    targets = Targets(workspace())
    target = targets.own_name(target)
    if holder := targets.get(target.name):
        if holder.target.settings() != target.settings():
            form.refuse("There is already a target with this name or address. Give this one another name.", "name")
    elif len(targets.all()) >= MAX_TARGETS:
        form.refuse(f"A collection can have up to {MAX_TARGETS:,} targets.")
    elif not is_curator() and len(targets.all(_institution())) >= MAX_OWN_TARGETS:
        form.refuse(f"An institution can add up to {MAX_OWN_TARGETS:,} targets. Ask a curator to add more.")
    return None if form.error else target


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
    stored, targets = own_target(request.form.get("target", "")), Targets(workspace())
    try:
        if collection().workspace.busy and not collection().job.running:
            raise DewdropError
        collection().schedule.harvest(stored.target.name)
    except DewdropError:
        if stored.is_paused:
            flash("Another job is running, so this harvest has not started. Resume the target, or try again later.")
        else:
            targets.pause(stored.target.name, is_paused=False)  # It may be resting after a stop.
            targets.make_due(stored.target.name)
            collection().schedule.forget()
            flash("Another job is running. This harvest will follow it.")
    return redirect(url_for("targets.listing"), 303)


@routes.post("/targets/pause")
def pause() -> Answer:
    name = own_target(request.form.get("target", "")).target.name
    Targets(workspace()).pause(name, is_paused="resume" not in request.form)
    collection().schedule.forget()
    return redirect(url_for("targets.listing"), 303)


@routes.post("/targets/remove")
def remove() -> Answer:
    with collection().editing:
        name = own_target(request.form.get("target", "")).target.name
        Targets(workspace()).remove(name)
    flash("The target has been removed, and its records withdrawn. The exported files are brought up to date next.")
    return redirect(url_for("targets.listing"), 303)
