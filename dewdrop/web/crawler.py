"""The Crawler screen."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, flash, redirect, render_template, request

from dewdrop.errors import DewdropError, UsageError
from dewdrop.export.report import subject_of
from dewdrop.jobs.processes import flags
from dewdrop.jobs.settings import OF_A_SITE
from dewdrop.model import digest
from dewdrop.options.forms import DICTIONARIES, read_word_list
from dewdrop.options.spider import SiteOptions
from dewdrop.web.activity import activity_of
from dewdrop.web.context import COLLECTION_KEY, Answer, collection, named_collection, served, url_of
from dewdrop.web.crawler_form import CONSENTS, LAST_SOURCE, MORE, CrawlerForm
from dewdrop.web.sites import begun, copies_of, fruitful, holds, site_named, site_showing
from dewdrop.web.wording import label
from dewdrop.web.workspace_list import PREFIX, Collection

WORDS_FILE = "words.txt"

routes = Blueprint("crawler", __name__)


def _current() -> Collection | None:
    return collection() if COLLECTION_KEY in request.environ else named_collection()


def _is_worth_listing(other: Collection) -> bool:
    """False for an empty collection, such as a mistyped address leaves."""
    return not begun(other.workspace) or bool(fruitful(other.workspace)) or other.busy


def _show(form: CrawlerForm, ask_to_join: bool = False) -> str:
    chosen = _current()
    others = [] if chosen else filter(_is_worth_listing, served().workspaces.all())
    return render_template(
        "crawler.html",
        form=form,
        more=MORE,
        consents=CONSENTS,
        ask_to_join=ask_to_join,
        activity=activity_of(chosen) if chosen else None,
        shelved=[(subject_of(x.workspace), url_of(x), x.workspace.catalogue.count(), x.busy) for x in others],
    )


@routes.get("/")
def screen() -> str:
    chosen = _current()
    return _show(CrawlerForm(chosen.workspace if chosen else None))


def _uploaded_words() -> list[str]:
    if not (upload := request.files.get("words")):
        return []
    with TemporaryDirectory() as folder:
        upload.save(path := str(Path(folder, WORDS_FILE)))
        try:
            return read_word_list(path)
        except UsageError as error:
            raise UsageError(str(error).replace(path, upload.filename or WORDS_FILE)) from None


def _home_of(options: SiteOptions) -> Collection:
    """The site's own collection, made if need be."""
    workspaces = served().workspaces
    name = options.folder().name.removeprefix(PREFIX)
    for other in workspaces.all():
        is_alike = bool(copies_of(other.workspace)) == bool(options.copy_path)
        is_spare = other.name == name and not other.workspace.catalogue.count() and not copies_of(other.workspace)
        if (is_alike and holds(other.workspace, options)) or is_spare:
            return other
    return workspaces.create(name)


@routes.post("/")
def start() -> Answer:
    shown = _current()
    form = CrawlerForm(shown.workspace if shown else None, request.form.get("shown"))
    form.read(request.form)
    if not (options := form.options()):
        return _show(form), 400
    try:
        words = _uploaded_words()
    except UsageError as error:
        form.refuse(str(error), "dictionary")
        return _show(form), 400
    chosen = shown
    if not chosen or not holds(chosen.workspace, options):
        if not served().workspaces.sole:
            chosen = _home_of(options)
        elif collection().workspace.catalogue.count() and "join" not in request.form:
            form.refuse("This is another site. To add its records to those already here, tick the box below.", "url")
            return _show(form, ask_to_join=True), 400
    assert chosen
    site = site_named(chosen.workspace, options)
    if chosen is not shown or site != form.site:
        options, withheld = form.for_another_site(options, chosen.workspace.settings.of(site))
        for name in withheld:
            flash(f"“{label(name)}” was set for {form.site}, so it does not hold for this site.")
    if chosen is not shown and fruitful(chosen.workspace) and not (chosen.busy or options.refresh or words):
        _keep(chosen, site, options)
        flash("This site has been crawled before, so nothing was started. Resume it, or look for changes.")
        return redirect(url_of(chosen), 303)
    if chosen is not shown and not words and options.dictionary not in DICTIONARIES:
        words = read_word_list(options.dictionary)
    if words:
        # Each site of a collection may have its own list.
        text = "\n".join(words)
        path = chosen.workspace.folder / f"words-{digest(text)[:8]}.txt"
        path.write_text(text, encoding="utf-8")
        options = options.model_copy(update={"dictionary": str(path)})
    return _launch(chosen, site, options, form)


@routes.post("/resume")
def resume() -> Answer:
    """With the site's settings, and the one consent that a gap's button gives."""
    chosen, sent = collection(), request.form
    form = CrawlerForm(chosen.workspace, site_showing(chosen.workspace, sent["gap"]) if "gap" in sent else None)
    form.values |= {name: True for name in ("accept_terms", "outside_files") if name in sent}
    form.values["allow_host"] = [*form.values["allow_host"], *sent.getlist("allow")]
    if not (options := form.options()):
        return _show(form), 400
    return _launch(chosen, form.site, options, form)


def _keep(chosen: Collection, site: str, options: SiteOptions) -> None:
    """The form holds all of a site's settings, so they take the place of the stored ones."""
    if site:
        chosen.workspace.settings.put(site, options.amend({}, *OF_A_SITE))
    chosen.workspace.state.put(*LAST_SOURCE, {"name": site, "url": options.url, "site": options.site})


def _launch(chosen: Collection, site: str, options: SiteOptions, form: CrawlerForm) -> Answer:
    if not chosen.busy:
        _keep(chosen, site, options)
    values = options.given() | {"url": None, "workspace": chosen.workspace.folder}
    try:
        chosen.start("crawl", ["crawl" if options.files == "none" else "rescue", *flags(values), "--", options.url])
    except DewdropError as error:
        form.refuse(str(error))
        return _show(form), 409
    return redirect(url_of(chosen), 303)
