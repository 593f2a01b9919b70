"""Choosing a harvest target's box by pointing at one of its stored pages."""

from itertools import islice

from flask import Blueprint, Response, abort, jsonify, render_template, request, url_for
from msgspec import to_builtins

from dewdrop.errors import UsageError
from dewdrop.extract.strings import decode
from dewdrop.jobs.survey.pages import HTML
from dewdrop.jobs.teach.outlines import Outlines
from dewdrop.jobs.teach.parts import PART, holder_of, numbered
from dewdrop.learn.samples import Sample
from dewdrop.learn.selectors import locate
from dewdrop.model import Page
from dewdrop.options.targets import Target
from dewdrop.plan.tree import BREAKS, ancestry, elements
from dewdrop.sources.listings.box import read_final
from dewdrop.store.targets import CRAWL_PREFIX, StoredTarget
from dewdrop.web.context import Answer, workspace
from dewdrop.web.frames import framed
from dewdrop.web.guards import FRAMING_POLICY
from dewdrop.web.targets import own_target

TRIED_PAGES = 6

routes = Blueprint("box", __name__)


def _pages(stored: StoredTarget) -> list[Page]:
    """A few of its final pages. The first is the one to point at."""
    found = workspace().records.documents(crawl=CRAWL_PREFIX + stored.target.name, media_types=[HTML])
    pages = [
        Page(one.url, body, f"{HTML}; charset={one.document.encoding}")
        for one in islice(found, TRIED_PAGES)
        if (body := workspace().pages.body(one.body))
    ]
    return pages or abort(404, "No web page of this target is stored. Harvest it first, without “Index only”.")


def _sample(page: Page) -> Sample:
    return Sample(page.url, decode(page)[0])


@routes.get("/targets/box")
def screen() -> Response:
    stored = own_target(request.args.get("target", ""))
    return Response(render_template("box.html", stored=stored, url=_pages(stored)[0].url), headers=FRAMING_POLICY)


@routes.get("/targets/box/page")
def page() -> Response:
    return framed(_sample(_pages(own_target(request.args.get("target", "")))[0]))


@routes.post("/targets/box")
def trial() -> Answer:
    stored = own_target(request.args.get("target", ""))
    pages = _pages(stored)
    shown = numbered(_sample(pages[0]))
    try:
        holder = holder_of(shown, request.form.get("part", ""))
        box = locate([(shown.root, [next((one for one in ancestry(holder) if one.tag in BREAKS), holder)])])
        target = Target.of(stored.target.settings() | {"box": box})
    except UsageError as error:
        return jsonify(error=str(error))
    read = [(one.url, read_final(one, target)) for one in pages]
    editor = url_for("targets.editor", target=target.name, box=box)
    outlines = Outlines(blocks={element.get(PART): "Focus point" for element in elements(shown.root, box)})
    html = render_template("parts/box_preview.html", read=read, editor=editor)
    return jsonify(html=html, outlines=to_builtins(outlines))
