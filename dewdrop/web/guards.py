"""Which requests are answered at all, and who may make them. Whatever is not listed here is for curators only."""

import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Flask, abort, g, redirect, render_template, request, session, url_for
from flask_wtf.csrf import CSRFProtect
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized
from werkzeug.wrappers import Response

from dewdrop.store.accounts import Account, Accounts
from dewdrop.urls import origin_of
from dewdrop.web import resend
from dewdrop.web.context import served, workspace

OPEN_TO_ALL = {"asset", "signin.form", "signin.sign_in", "signin.sign_out"}
PUBLIC = {"records.search", "records.record", "records.picture", "oai.oai"}
FOR_INSTITUTIONS = {"targets", "box", "signin"}
"""The blueprints that an institution's account may use."""
FOR_PROGRAMS = {"scores", "oai"}
"""Blueprints whose clients hold no cookie, and so no form's token."""
OWNER = Account("", "curator")
"""Whoever uses a server that only this computer can reach."""
SESSION_KEY = "sign_in"

# Until an item's picture is saved, it is shown from its own site.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' http: https:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
FRAMING_POLICY = {"Content-Security-Policy": HEADERS["Content-Security-Policy"] + "; frame-src 'self'"}
"""For the screens that show a stored page."""


def _is_ours(host: str) -> bool:
    """Whether a Host header names this server. Refusing other names prevents DNS rebinding."""
    options = served().options
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        names = (options.host.lower(), socket.gethostname().lower(), urlsplit(options.public_url).hostname)
        return host == "localhost" or (options.shared and host in names)
    return options.shared or address.is_loopback


def _check_host() -> None:
    options = served().options
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        host = ""
    forwarded = any(name in request.headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-IP"))
    if not _is_ours(host) or (forwarded and not options.shared):
        abort(400, "Dewdrop does not answer at this address. To share it here, start it with --public-url.")
    if options.public_url:
        # Behind a proxy, this is the address that OAI-PMH must state.
        request.scheme, request.host = urlsplit(options.public_url)[:2]


def _check_origin() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS") or request.blueprint == "oai":
        return
    ours = (origin_of(request.host_url), f"{request.environ['wsgi.url_scheme']}://{request.headers.get('Host')}")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if foreign or request.headers.get("Origin", ours[0]) not in ours:
        abort(403, "Another website tried to make this change, so it was refused.")


def _identify() -> Account | None:
    if not served().options.shared:
        return OWNER
    accounts = Accounts(workspace().db)
    if request.blueprint in FOR_PROGRAMS and request.authorization:
        return accounts.of_token(request.authorization.token or "")
    # A cookie is sent with any site's request, and the score endpoint has no form's token to check.
    if request.blueprint != "scores" and SESSION_KEY in session:
        return accounts.of_session(session[SESSION_KEY])
    return None


def _check_access() -> Response | None:
    g.account = account = _identify()
    public = request.endpoint in PUBLIC and (account or not served().options.private)
    if public or request.endpoint in OPEN_TO_ALL or request.routing_exception:
        return None
    if not account and request.blueprint in FOR_PROGRAMS:
        raise Unauthorized("Send the header Authorization: Bearer TOKEN.", www_authenticate=WWWAuthenticate("bearer"))
    if request.endpoint == "crawler.screen" and not (account and account.role == "curator"):
        return redirect(url_for("targets.listing" if account else "records.search"))
    if not account:
        if request.method != "GET":
            error = "Sign in to make changes. Nothing was changed, and what you typed has been kept."
            page = render_template("signin.html", error=error, wanted=request.full_path, kept=resend.typed())
            return Response(page, 403, mimetype="text/html")
        return redirect(url_for("signin.form", next=request.full_path.removesuffix("?")))
    if account.role == "institution" and request.blueprint not in FOR_INSTITUTIONS:
        abort(403, "Your account can change only its own institution's targets.")
    return None


def guard(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_SSL_STRICT=False)
    csrf = CSRFProtect(app)

    @app.before_request
    def check() -> Response | None:
        _check_host()
        _check_origin()
        elsewhere = _check_access()
        if not elsewhere and request.endpoint and request.blueprint not in FOR_PROGRAMS:
            csrf.protect()
        return elsewhere

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response
