"""Signing in and out of a shared server."""

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for

from dewdrop.errors import DewdropError
from dewdrop.options.serve import MIN_PASSWORD
from dewdrop.store.accounts import Accounts, LockedOut
from dewdrop.web import resend
from dewdrop.web.context import Answer, account, root_url, served, workspace
from dewdrop.web.guards import SESSION_KEY

routes = Blueprint("signin", __name__)


@routes.before_request
def _only_when_shared() -> Answer | None:
    return None if served().options.shared else redirect(root_url())


def _end_session() -> None:
    Accounts(workspace().db).sign_out(session.get(SESSION_KEY, ""))
    session.clear()


def _begin_session(name: str, password: str) -> bool:
    token = Accounts(workspace().db).sign_in(name, password, request.remote_addr or "")
    if token:
        _end_session()
        session[SESSION_KEY] = token
    return bool(token)


@routes.get("/sign-in")
def form(error: str = "") -> str:
    values = {"wanted": request.args.get("next"), "kept": resend.carried()}
    return render_template("signin.html", error=error, nobody=not Accounts(workspace().db).all(), **values)


@routes.post("/sign-in")
def sign_in() -> Answer:
    try:
        if not _begin_session(request.form.get("name", ""), request.form.get("password", "")):
            return form("The name or the password is wrong."), 403
    except LockedOut as error:
        return form(str(error)), 429
    wanted = request.args.get("next", "")
    if kept := resend.carried():
        g.pop("csrf_token", None)  # It belonged to the session before this one.
        return resend.offer(wanted, kept)
    return redirect(resend.own_address(wanted) or root_url(), 303)


@routes.post("/sign-out")
def sign_out() -> Answer:
    _end_session()
    return redirect(root_url(), 303)


@routes.get("/password")
def password_form(error: str = "") -> str:
    return render_template("password.html", error=error, shortest=MIN_PASSWORD)


@routes.post("/password")
def change_password() -> Answer:
    asking, new = account(), request.form.get("new", "")
    assert asking
    try:
        if new != request.form.get("again"):
            return password_form("The two new passwords differ."), 400
        if not _begin_session(asking.name, request.form.get("password", "")):
            return password_form("The present password is wrong."), 403
        Accounts(workspace().db).set_password(asking.name, new, asking.institution)
    except DewdropError as error:
        return password_form(str(error)), 400
    _begin_session(asking.name, new)
    flash("Your password has been changed.")
    return redirect(url_for("signin.password_form"), 303)
