"""The Analyser screen, the duplicates test, and the files that the analyser makes."""

import posixpath
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, send_from_directory, url_for
from slugify import slugify

from dewdrop.errors import DewdropError
from dewdrop.export import bundle
from dewdrop.extract.media import named_type
from dewdrop.jobs.duplicates_trial import DuplicatesTrial
from dewdrop.jobs.processes import flags
from dewdrop.options.analysis import AnalysisOptions, DuplicateOptions
from dewdrop.options.base import Lasts
from dewdrop.options.export import ExportOptions
from dewdrop.options.formats import FORMATS, PAGE_SUFFIXES
from dewdrop.options.spider import SpiderOptions
from dewdrop.store.curation import Curation
from dewdrop.store.settings import COLLECTION
from dewdrop.web.activity import activity_of
from dewdrop.web.context import Answer, collection, page_number, workspace
from dewdrop.web.forms import WebForm, offered
from dewdrop.web.wording import CHOICES, label

MAIN = ("remove_duplicates", "friendly_urls", "friendly_titles", "format")
MORE = offered(ExportOptions, AnalysisOptions, leave=(*MAIN, "dask"))
PAIRS_A_PAGE = 20

VIEWABLE = ("site", *PAGE_SUFFIXES)
"""The formats whose HTML is Dewdrop's own. Any other file is only ever served as text."""
SHOWN_AS = {"html": "text/html", "css": "text/css"}
DISCOVERY_POLICY = (
    "sandbox allow-same-origin allow-downloads; default-src 'none'; style-src 'self'; frame-ancestors 'none'"
)

SITE_POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
routes = Blueprint("analyser", __name__)


@dataclass(frozen=True)
class Export:
    name: str
    label: str
    viewable: bool
    outdated: bool
    steps: str


def _exports() -> list[Export]:
    changed, labels = Curation(workspace()).last_change(), CHOICES["format"]
    exports, made = [], bundle.exported(workspace())
    for name in dict.fromkeys(name for name in ("site", *labels, *made) if name in made):
        folder = workspace().discovery / name
        steps = (folder / "DEPLOY.txt").read_text(encoding="utf-8") if (folder / "DEPLOY.txt").is_file() else ""
        exports.append(
            Export(name, labels.get(name, label(name)), name in VIEWABLE, folder.stat().st_mtime < changed, steps)
        )
    return exports


def _form() -> WebForm[SpiderOptions]:
    values: dict[str, Any] = {"base_url": workspace().base_url, "item_pattern": workspace().plans.rules().item_pattern}
    if made := [name for name in bundle.exported(workspace()) if name in FORMATS and name != "raw"]:
        values["format"] = made
    values |= workspace().settings.of(COLLECTION)
    if "similarity" in request.args:
        values |= {"similarity": request.args["similarity"], "remove_duplicates": True}
    form = WebForm(SpiderOptions, (*MAIN, *MORE), values)
    del form.menus["format"]["raw"]
    return form


def _show(form: WebForm[SpiderOptions]) -> str:
    activity = activity_of(collection())
    exports = [] if activity.active else _exports()
    return render_template("analyser.html", form=form, more=MORE, activity=activity, exports=exports)


@routes.get("/analyser")
def screen() -> str:
    return _show(_form())


@routes.post("/analyser")
def start() -> Answer:
    form = _form()
    form.read(request.form)
    if not (options := form.parse()):
        return _show(form), 400
    if not collection().busy:
        workspace().settings.put(COLLECTION, options.amend(workspace().settings.of(COLLECTION), Lasts.COLLECTION))
    try:
        collection().start("analysis", ["export", *flags(options.given() | {"workspace": workspace().folder})])
    except DewdropError as error:
        form.refuse(str(error))
        return _show(form), 409
    return redirect(url_for("analyser.screen"), 303)


@routes.route("/duplicates", methods=["GET", "POST"])
def duplicates() -> Answer:
    trial = DuplicatesTrial(workspace())
    form = WebForm(DuplicateOptions, ["similarity"], {"similarity": trial.similarity} if trial.similarity else {})
    if request.method == "POST":
        form.read(request.form)
        if options := form.parse():
            if not trial.slot.running:
                trial.start(options.similarity)
            return redirect(url_for("analyser.duplicates"), 303)
    running = trial.slot.running
    values = {"form": form, "trial": trial, "running": running, "page": page_number(), "size": PAIRS_A_PAGE}
    return render_template(
        "duplicates.html", test=None if running else trial.result, **values
    ), 400 if form.error else 200


@routes.get("/duplicates/activity")
def duplicates_progress() -> Answer:
    return jsonify(active=DuplicatesTrial(workspace()).slot.running)


def _why_empty(name: str) -> str:
    if name == "nquads":
        is_empty = not (workspace().discovery / name / "data.nq").stat().st_size
        return "no linked data has been harvested. This format is for the semantic web crawl" * is_empty
    return "" if workspace().catalogue.count() else "every record is withheld, a duplicate, or gone from the site"


@routes.get("/download/<name>.zip")
def download(name: str) -> Answer:
    if name not in bundle.exported(workspace()):
        abort(404, "The analyser has not written that format yet.")
    if (workspace().discovery / name).stat().st_mtime < Curation(workspace()).last_withholding():
        abort(409, "These files hold records that have been withheld since. Start the analyser to write them again.")
    if why := _why_empty(name):
        abort(404, f"There is nothing to download: {why}.")
    response = Response(bundle.zipped(workspace(), name), mimetype="application/zip")
    filename = slugify(f"dewdrop-{collection().name}-{name}")
    response.headers.set("Content-Disposition", "attachment", filename=f"{filename}.zip")
    return response


@routes.get("/discovery/<name>/<path:file>")
def discovery(name: str, file: str) -> Answer:
    if name not in VIEWABLE:
        abort(404)
    shown_as = SHOWN_AS.get(file.rpartition(".")[2], "text/plain")
    # The static site's media are the old site's own bytes, so they are only ever shown as a picture or saved.
    is_media = name == "site" and posixpath.normpath(file).lower().startswith("media")
    is_script = name == "site" and file.endswith(".js") and not is_media
    shown_as = (
        named_type(file) or "application/octet-stream" if is_media else "text/javascript" if is_script else shown_as
    )
    is_saved = is_media and not shown_as.startswith("image/")
    response = send_from_directory(workspace().discovery / name, file, mimetype=shown_as, as_attachment=is_saved)
    response.headers["Content-Security-Policy"] = SITE_POLICY if name == "site" and not is_media else DISCOVERY_POLICY
    return response
