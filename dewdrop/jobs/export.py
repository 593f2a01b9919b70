"""Writing the published files of a workspace."""

import logging
import shutil
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name

from dewdrop import __version__
from dewdrop.errors import DewdropError
from dewdrop.export.bundle import exported
from dewdrop.export.dcbot.maps import Map, read_map
from dewdrop.export.dcbot.records import MapWriter
from dewdrop.export.description import PUBLICATION, Description, Publication
from dewdrop.export.staging import staged
from dewdrop.export.writer import ExportJob, Writer
from dewdrop.model import Progress, digest, no_progress, now
from dewdrop.options.export import ExportOptions
from dewdrop.options.formats import FORMATS, PAGE_SUFFIXES
from dewdrop.store.curation import Curation
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace
from dewdrop.urls import origin_of

STEP = "Exporting records"
LAST_EXPORT = ("export", "last")
MAP_FOLDERS = ("roads", "index+")
logger = logging.getLogger(__name__)


def _remember(workspace: Workspace, options: ExportOptions, usual_base_url: str) -> None:
    """Store the base URL, publisher and the like, for later exports and for OAI-PMH."""
    given = options.given()
    if given.get("base_url") and given["base_url"] != workspace.base_url:
        workspace.state.put(WORKSPACE, "base_url_is_chosen", True)
    if given.get("default_type") == "auto":
        given["default_type"] = ""
    if not given.get("base_url"):
        given["base_url"] = workspace.base_url or usual_base_url
    with workspace.transaction():
        for name in PUBLICATION:
            if name in given and given[name] != workspace.state.get(WORKSPACE, name, ""):
                workspace.state.put(WORKSPACE, name, given[name])
                # Every record now reads differently, and harvesters must hear of it.
                workspace.state.put(WORKSPACE, "publication_changed", now().isoformat())


def _choose_row_page(workspace: Workspace, names: list[str]) -> None:
    """A row of search results has no address, so it takes that of its page in the first format with pages."""
    for name, suffix in PAGE_SUFFIXES.items():
        if name in names or (workspace.discovery / name).is_dir():
            workspace.state.put(WORKSPACE, "row_page", f"{name}/{{}}.{suffix}")
            return


def _write(job: ExportJob, writers: list[Writer]) -> None:
    """One pass over the records feeds every format."""
    publication = Publication.of(job.workspace)
    for done, record in enumerate(job.workspace.catalogue.published()):
        job.progress(STEP, done, job.total)
        description = Description(record, publication)
        for writer in writers:
            writer.add(description)
    job.progress(STEP, job.total, job.total)
    for writer in writers:
        writer.finish()


def _maps(workspace: Workspace, options: ExportOptions, present: list[str]) -> list[Map]:
    """The one that is asked for, and those of earlier exports. A folder whose map has gone is removed."""
    paths = workspace.state.all("maps")
    maps = [read_map(options.map)] if options.map else []
    for record_map in maps:
        path = Path(options.map)
        workspace.state.put("maps", record_map.format, str(path.absolute()) if path.is_file() else options.map)
    for name in {*MAP_FOLDERS} & {*present} - {record_map.format for record_map in maps}:
        try:
            maps.append(read_map(paths[name]))
        except (KeyError, DewdropError):
            shutil.rmtree(workspace.discovery / name)
            logger.warning(
                "discovery/%s was out of date, and was removed. Export it again with --map.",
                name,
            )
    return maps


def _setting(workspace: Workspace) -> str:
    """A digest of all that a record's files say and the record itself does not hold."""
    shared = [workspace.state.get(WORKSPACE, name) for name in ("row_page", "site_keywords")]
    withheld = Curation(workspace).last_withholding()
    return digest(repr((__version__, Publication.of(workspace), shared, workspace.files.latest(), withheld)))


def export(workspace: Workspace, options: ExportOptions, progress: Progress = no_progress) -> None:
    """Write the chosen formats, those in the folder already, and the raw records. The caller holds the lock."""
    Curation(workspace).reconcile()
    present = exported(workspace)
    maps = _maps(workspace, options, present)
    # The default of rdfa is for the old server, of which a rescued collection has no more need.
    asked = [] if "site" in present and "format" not in options.model_fields_set else options.format
    names = [*asked, *(["nquads"] if options.smush else []), *(name for name in present if name in FORMATS), "raw"]
    if "nquads" not in asked and not options.smush and workspace.state.get(WORKSPACE, "smush"):
        options = options.model_copy(update={"smush": True})
    workspace.state.put(WORKSPACE, "smush", options.smush)
    classes: dict[str, type[Writer]] = {name: resolve_name(FORMATS[name].writer) for name in names}
    first = ExportQueries(workspace.db).first()
    if not first and all(writer.needs_records for writer in classes.values()):
        raise DewdropError(f"{workspace.folder} holds no records to export. Crawl a site first.")
    _remember(workspace, options, origin_of(first[0]) + "/" if first else "")
    _choose_row_page(workspace, names)
    began, setting = now(), _setting(workspace)
    last = workspace.state.get(*LAST_EXPORT, {})
    unchanged_before = datetime.fromisoformat(last["began"]) if last.get("setting") == setting else None
    workspace.state.put(*LAST_EXPORT, None)
    try:
        with staged(workspace.discovery) as stage, ExitStack() as open_files:
            job = ExportJob(workspace, options, workspace.catalogue.count(), progress, open_files, unchanged_before)
            writers = [writer(stage / name, job) for name, writer in classes.items()]
            writers += [MapWriter(stage / record_map.format, job, record_map) for record_map in maps]
            _write(job, writers)
    except OSError as error:
        raise DewdropError(
            f"The export to {workspace.discovery} failed: {error.strerror or error}. Any earlier export is still "
            "whole. Put that right, then run `dewdrop export`."
        ) from error
    workspace.state.put(*LAST_EXPORT, {"began": began.isoformat(), "setting": setting})
