"""The Crawler screen."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, flash, redirect, render_template, request

from dewdrop.errors import DewdropError, UsageError
from dewdrop.export.report import subject_of
from dewdrop.jobs.processes import flags
from dewdrop.options.copies import CopyOptions, named_copy, written_path
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import FormOptions, read_word_list
from dewdrop.options.spider import SiteOptions
from dewdrop.store.state import COPIES
from dewdrop.urls import Scope, typed_address
from dewdrop.web.activity import activity_of
from dewdrop.web.context import COLLECTION_KEY, Answer, collection, named_collection, served, url_of
from dewdrop.web.forms import WebForm, offered
from dewdrop.web.wording import CHOICES
from dewdrop.web.workspace_list import PREFIX, Collection

MAIN = ("url", "crawlers", "dictionary", "forms", "files")
MORE = offered(CopyOptions, CrawlOptions, FormOptions, FileOptions, leave=(*MAIN, "refresh"))
FORM_STATE = ("browser", "crawler")  # The state key under which the form's last values are kept.
OWN_WORDS, WORDS_FILE = "own", "words.txt"

routes = Blueprint("crawler", __name__)


def _sites(chosen: Collection) -> dict[Scope, str]:
    """The sites that have given the collection anything. A mistyped address has not."""
    crawls = (crawl for crawl in chosen.workspace.crawls.all() if crawl.name.startswith("site:"))
    records = chosen.workspace.records
    return {Scope.of(crawl.url): crawl.url for crawl in crawls if next(records.addresses(crawl.name), None)}


def _copies(chosen: Collection | None) -> dict[str, str]:
    return chosen.workspace.state.get(*COPIES, {}) if chosen else {}


def _holds(chosen: Collection, options: SiteOptions) -> bool:
    if copy := options.copy_path:
        return str(copy) in _copies(chosen)
    return Scope.of(typed_address(options.url)) in _sites(chosen)


def _parse(form: WebForm[SiteOptions], chosen: Collection | None) -> SiteOptions | None:
    """Only this computer's user may name a path on it. Others are not even told whether the path exists."""
    typed = form.values["url"]
    fixed = {"dictionary": "default"} if form.values["dictionary"] == OWN_WORDS else {}
    if path := written_path(typed):
        if served().options.shared and str(path) not in _copies(chosen):
            form.refuse("This server is shared, so only its administrator can open a copy on it, in a terminal.", "url")
            return None
        fixed["url"] = str(path.absolute())
    elif typed and "://" not in typed:
        try:
            address = typed_address(typed)
        except UsageError as error:
            form.refuse(str(error), "url")
            return None
        # A name is a site's, even if the server's own folder has a file of that name.
        fixed |= {"url": address} if named_copy(typed) else {}
    options = form.parse(**fixed)
    form.at_fault = form.at_fault or ("url" if path and not options else "")
    return options


def _form(chosen: Collection | None) -> WebForm[SiteOptions]:
    remembered = {}
    if chosen:
        remembered = {"url": next(iter(_sites(chosen).values()), "")} | chosen.workspace.state.get(*FORM_STATE, {})
    form = WebForm(SiteOptions, (*MAIN, *MORE, "refresh"), remembered)
    form.menus["dictionary"] = dict(CHOICES["dictionary"])
    if chosen and (chosen.workspace.folder / WORDS_FILE).is_file():
        form.menus["dictionary"][OWN_WORDS] = "My own word list"
    return form


def _current() -> Collection | None:
    return collection() if COLLECTION_KEY in request.environ else named_collection()


def _is_worth_listing(other: Collection) -> bool:
    """False for an empty collection, such as a mistyped address leaves."""
    crawled_a_site = any(crawl.name.startswith("site:") for crawl in other.workspace.crawls.all())
    return not crawled_a_site or bool(_sites(other)) or other.busy


def _show(form: WebForm[SiteOptions], ask_to_join: bool = False) -> str:
    chosen = _current()
    others = [] if chosen else filter(_is_worth_listing, served().workspaces.all())
    return render_template(
        "crawler.html",
        form=form,
        more=MORE,
        ask_to_join=ask_to_join,
        activity=activity_of(chosen) if chosen else None,
        shelved=[(subject_of(x.workspace), url_of(x), x.workspace.catalogue.count(), x.busy) for x in others],
    )


@routes.get("/")
def screen() -> str:
    return _show(_form(_current()))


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
        is_alike = bool(_copies(other)) == bool(options.copy_path)
        is_spare = other.name == name and not other.workspace.catalogue.count() and not _copies(other)
        if (is_alike and _holds(other, options)) or is_spare:
            return other
    return workspaces.create(name)


@routes.post("/")
def start() -> Answer:
    chosen = _current()
    form = _form(chosen)
    form.read(request.form)
    form.values["allow_host"] = ", ".join(filter(None, (form["allow_host"].value, request.form.get("allow"))))
    own_words = form.values["dictionary"] == OWN_WORDS
    options = _parse(form, chosen)
    if not options:
        return _show(form), 400
    if not options.url:
        form.refuse("Give the address of a site, such as https://example.org/archive/.", "url")
        return _show(form), 400
    try:
        words = _uploaded_words()
    except UsageError as error:
        form.refuse(str(error), "dictionary")
        return _show(form), 400
    if not chosen or not _holds(chosen, options):
        if not served().workspaces.sole:
            words = words or (read_word_list(str(chosen.workspace.folder / WORDS_FILE)) if chosen and own_words else [])
            chosen = _home_of(options)
            if _sites(chosen) and not (chosen.busy or options.refresh or words):
                chosen.workspace.state.put(*FORM_STATE, options.given())
                flash("This site has been crawled before, so nothing was started. Resume it, or look for changes.")
                return redirect(url_of(chosen), 303)
        elif collection().workspace.catalogue.count() and "join" not in request.form:
            form.refuse("This is another site. To add its records to those already here, tick the box below.", "url")
            return _show(form, ask_to_join=True), 400
    assert chosen
    try:
        _launch(chosen, options, words, own_words or bool(words))
    except DewdropError as error:
        form.refuse(str(error))
        return _show(form), 409
    return redirect(url_of(chosen), 303)


@routes.post("/resume")
def resume() -> Answer:
    """With the settings that the Crawler screen last had."""
    chosen = collection()
    form = _form(chosen)
    own_words = form.values.get("dictionary") == OWN_WORDS
    if not (options := _parse(form, chosen)) or not options.url:
        return _show(form), 400
    try:
        _launch(chosen, options, [], own_words)
    except DewdropError as error:
        form.refuse(str(error))
        return _show(form), 409
    return redirect(url_of(chosen), 303)


def _launch(chosen: Collection, options: SiteOptions, words: list[str], own_words: bool) -> None:
    folder, values = chosen.workspace.folder, options.given()
    if words and not chosen.busy:
        (folder / WORDS_FILE).write_text("\n".join(words), encoding="utf-8")
    remembered = values | {"refresh": False, "accept_changes": False} | ({"dictionary": OWN_WORDS} if own_words else {})
    values |= {"url": None, "workspace": folder} | ({"dictionary": folder / WORDS_FILE} if own_words else {})
    chosen.start("crawl", ["crawl" if options.files == "none" else "rescue", *flags(values), "--", options.url])
    chosen.workspace.state.put(*FORM_STATE, remembered)
