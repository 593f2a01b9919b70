"""Serves stored pages to the frame in which a user points, with the pictures and styles that were saved."""

from functools import cache, partial
from urllib.parse import quote

from flask import Blueprint, Response, abort, request, send_from_directory, url_for

from dewdrop import urls
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.jobs.teach.parts import numbered
from dewdrop.jobs.teach.pointing import pointable
from dewdrop.learn.samples import Sample
from dewdrop.web.context import workspace
from dewdrop.web.stored_page import InertPage, local_style

MAX_STYLE_BYTES = 5_000_000
_FILE_POLICY = "sandbox; default-src 'none'"

routes = Blueprint("frames", __name__)


def _saved(url: str) -> str:
    key = urls.key_of(url)
    return url_for("frames.file", key=key) if workspace().files.get(key) else ""


def framed(page: Sample) -> Response:
    """The frame keeps Dewdrop's origin so that the screen around it can see a click. It can run no script."""
    response = Response(InertPage(numbered(page), cache(_saved), "plain" not in request.args).html())
    folder = url_for("frames.file", key="-", _external=True).removesuffix("-")
    # A policy cannot name an IPv6 address.
    files = "'self'" if request.host.startswith("[") else quote(folder, safe=":/%")
    response.headers["Content-Security-Policy"] = (
        f"sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline' {files}; img-src data: {files}; "
        f"font-src data: {files}; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
    return response


@routes.get("/teach/<int:number>/page")
def page(number: int) -> Response:
    site = SitePages(workspace())
    stored = pointable(site, number) or abort(404, "That record has no stored page.")
    return framed(site.samples(stored)[0])


@routes.get("/teach/files/<key>")
def file(key: str) -> Response:
    saved = (workspace().files.get(key) if key.isalnum() else None) or abort(404, "That file was not saved.")
    if saved.media_type == "text/css" or urls.split(saved.url).path.endswith(".css"):
        with (workspace().folder / saved.path).open("rb") as sheet:
            css = sheet.read(MAX_STYLE_BYTES).decode("utf-8-sig", "replace")
        response = Response(local_style(css, partial(urls.resolve, saved.url), cache(_saved)), mimetype="text/css")
    else:
        shown_as = saved.media_type if saved.media_type.startswith("image/") else "application/octet-stream"
        response = send_from_directory(workspace().folder, saved.path, mimetype=shown_as)
    response.headers["Content-Security-Policy"] = _FILE_POLICY
    return response
