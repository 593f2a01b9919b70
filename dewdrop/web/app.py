"""The browser interface, as a WSGI application."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, g, render_template, request
from flask_wtf.csrf import CSRFError
from jinja2 import PackageLoader
from werkzeug.exceptions import HTTPException

from dewdrop import escaping
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.export.report import stylesheet, subject_of
from dewdrop.jobs.correct import MAX_SHEET_BYTES
from dewdrop.model import digest
from dewdrop.options.serve import ServeOptions
from dewdrop.web import (
    activity,
    analyser,
    box,
    context,
    crawler,
    curation,
    fields,
    frames,
    names,
    oai,
    pointing,
    records,
    report,
    resend,
    review,
    scores,
    signin,
    targets,
    wording,
)
from dewdrop.web.context import COLLECTION_KEY, COLLECTIONS, ROOT_KEY, Served
from dewdrop.web.guards import FOR_PROGRAMS, guard
from dewdrop.web.workspace_list import WorkspaceList

MAX_REQUEST_BYTES = 20_000_000  # Above the score endpoint's limit, so that it can give its own message.
SCRIPTS = ("app.js", "pointer.js", "teach.js", "box.js")
ASSETS = {"app.css": "text/css", "drop.svg": "image/svg+xml"} | dict.fromkeys(SCRIPTS, "text/javascript")


def _by_collection(application: WSGIApplication) -> WSGIApplication:
    """Moves /collections/NAME out of the path, so that every route and link works below it unchanged."""

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[ROOT_KEY] = root = environ.get("SCRIPT_NAME", "")
        if environ["PATH_INFO"].startswith(COLLECTIONS):
            name, _, rest = environ["PATH_INFO"].removeprefix(COLLECTIONS).partition("/")
            environ[COLLECTION_KEY] = name.encode("latin-1").decode(errors="replace")
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = root + COLLECTIONS + name, "/" + rest
        return application(environ, start_response)

    return dispatch


def _asset(name: str) -> Response:
    if name not in ASSETS:
        abort(404)
    text = (files("dewdrop.web") / "static" / name).read_text(encoding="utf-8")
    response = Response(stylesheet() + text if name == "app.css" else text, mimetype=ASSETS[name])
    response.add_etag()
    response.make_conditional(request)
    return response


def _frame() -> dict[str, Any]:
    """The template values for every page's header. It must not fail, since error pages use it too."""
    served, account = context.served(), context.account()
    subject = ""
    if account or (served.options.shared and not served.options.private and "account" in g):
        with suppress(DewdropError, HTTPException):
            chosen = context.named_collection() if request.blueprint == "crawler" else context.collection()
            subject = subject_of(chosen.workspace) if chosen else ""
    return {"served": served, "account": account, "curator": context.is_curator(), "subject": subject}


def _page_url(page: int) -> str:
    others = [(name, value) for name, value in request.args.items(multi=True) if name != "page"]
    return "?" + urlencode([*others, ("page", page)])


def _explain(error: Exception) -> Response:
    if isinstance(error, CSRFError):
        return Response(resend.offer(request.full_path, resend.typed()), error.code)
    status, title, message = 503, "Something is in the way", wording.plainly(str(error))
    headers = []
    if isinstance(error, HTTPException):
        status, title, message = error.code or 500, error.name.capitalize(), error.description or ""
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if request.blueprint in FOR_PROGRAMS:
        return Response(message + "\n", status, headers, mimetype="text/plain")
    return Response(render_template("error.html", title=title, message=message), status, headers)


def _allow_spreadsheets() -> None:
    if request.endpoint in ("fields.spreadsheet", "names.decide"):
        request.max_content_length = MAX_SHEET_BYTES


def create_app(workspaces: WorkspaceList, options: ServeOptions, secret: bytes) -> Flask:
    """`secret` signs the cookie that holds the forms' token and any sign-in."""
    app = Flask(__name__, static_folder=None)
    app.extensions["dewdrop"] = Served(workspaces, options)
    app.config.update(
        SECRET_KEY=secret,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        # Browsers share cookies between a host's ports.
        SESSION_COOKIE_NAME=f"dewdrop-{digest(str(workspaces.folder))[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=options.public_url.startswith("https:"),
    )
    app.jinja_options = {"loader": PackageLoader("dewdrop.web"), "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(counted=counted, page_url=_page_url, root_url=context.root_url)
    app.jinja_env.filters.update(
        number="{:,}".format,
        web_address=escaping.web_address,
        language_tag=escaping.language_tag,
        media_type=wording.media_type,
        plainly=wording.plainly,
    )
    app.context_processor(_frame)
    app.before_request(_allow_spreadsheets)
    guard(app)
    app.add_url_rule("/assets/<name>", "asset", _asset)
    screens = (crawler, analyser, activity, records, curation, names, fields, report, signin, targets)
    for screen in (*screens, review, pointing, frames, box):
        app.register_blueprint(screen.routes)
    app.register_blueprint(oai.blueprint(context.workspace))
    app.register_blueprint(scores.blueprint(context.workspace))
    for kind in (HTTPException, DewdropError, OSError):
        app.register_error_handler(kind, _explain)
    app.wsgi_app = _by_collection(app.wsgi_app)  # type: ignore[method-assign,assignment]
    return app
