"""Writing the published files of a workspace."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from dewdrop import __version__
from dewdrop.errors import DewdropError, passing_over
from dewdrop.export.bundle import exported
from dewdrop.export.copying import Copier
from dewdrop.export.dcbot.maps import Map, read_map
from dewdrop.export.dcbot.records import MapWriter
from dewdrop.export.description import PUBLICATION, Description, Publication
from dewdrop.export.incremental import IncrementalWriter
from dewdrop.export.ledger import Basis
from dewdrop.export.redaction import corrected_titles
from dewdrop.export.staging import staged
from dewdrop.export.writer import ExportJob, Writer
from dewdrop.model import Progress, digest, no_progress, now
from dewdrop.options.export import ExportOptions
from dewdrop.options.formats import FORMATS, PAGE_SUFFIXES
from dewdrop.store.completeness import NOT_EXPORTED
from dewdrop.store.export_queries import ExportQueries
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace
from dewdrop.urls import origin_of

STEP = "Exporting records"
LAYOUT = 1
"""Raise it when a change to the code should make every record be written again."""
BATCH = 50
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


class _Descriptions:
    """Loads published records as writers ask for them: in batches while they ask for each, and otherwise singly."""

    def __init__(self, workspace: Workspace) -> None:
        self._catalogue, self._publication = workspace.catalogue, Publication.of(workspace)
        self._loaded: dict[int, Description] = {}

    def get(self, numbers: Sequence[int], at: int) -> Description:
        if numbers[at] not in self._loaded:
            is_in_a_row = not at or numbers[at - 1] in self._loaded
            try:
                records = self._catalogue.some(numbers[at : at + (BATCH if is_in_a_row else 1)])
            except Exception:  # The fault may be another record's.
                records = self._catalogue.some([numbers[at]])
            self._loaded = {record.number: Description(record, self._publication) for record in records}
        return self._loaded[numbers[at]]


def _write(job: ExportJob, writers: list[Writer]) -> None:
    """One pass over the records feeds every format."""
    descriptions, published, done = _Descriptions(job.workspace), ExportQueries(job.workspace.db).published(), 0
    failed: list[str] = []
    readers = [writer for writer in writers if type(writer).add is not Writer.add]
    while batch := list(islice(published, 20 * BATCH)):
        numbers = [number for number, _ in batch]
        for at, (number, changed) in enumerate(batch):
            job.progress(STEP, done + at, job.total)
            for writer in readers:
                with passing_over(f"Record {number} in {writer.folder.name}", failed):
                    writer.update(number, changed, partial(descriptions.get, numbers, at))
        done += len(batch)
    for writer in writers:
        job.progress(f"Finishing the exports: {writer.folder.name}", 0, None)
        writer.finish()
    if failed or job.workspace.state.get(*NOT_EXPORTED):
        job.workspace.state.put(*NOT_EXPORTED, failed)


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


def _basis(workspace: Workspace) -> Basis:
    setting = (__version__, LAYOUT, Publication.of(workspace), workspace.state.get(WORKSPACE, "row_page"))
    keywords = workspace.state.get(WORKSPACE, "site_keywords")
    sources = keywords, workspace.files.stamp(), workspace.catalogue.withholding()
    return Basis(digest(repr(setting)), digest(repr(sources)), now(), frozenset(corrected_titles(workspace)))


def export(workspace: Workspace, options: ExportOptions, progress: Progress = no_progress) -> None:
    """Write the chosen formats, those in the folder already, and the raw records. The caller holds the lock."""
    present = exported(workspace)
    maps = _maps(workspace, options, present)
    # The default of rdfa is for the old server, of which a rescued collection has no more need.
    asked = [] if "site" in present and "format" not in options.model_fields_set else options.format
    names = [*asked, *(["nquads"] if options.smush else []), *(name for name in present if name in FORMATS), "raw"]
    classes: dict[str, type[Writer]] = {name: resolve_name(FORMATS[name].writer) for name in names}
    first = ExportQueries(workspace.db).first()
    if not first and all(writer.needs_records for writer in classes.values()):
        raise DewdropError(f"{workspace.folder} holds no records to export. Crawl a site first.")
    _remember(workspace, options, origin_of(first[0]) + "/" if first else "")
    _choose_row_page(workspace, names)
    try:
        _export(workspace, options, classes, maps, progress)
    except OSError as error:
        raise DewdropError(
            f"The export to {workspace.discovery} failed: {error.strerror or error}. Any earlier export is still "
            "whole. Put that right, then run `dewdrop export`."
        ) from error


def _export(
    workspace: Workspace, options: ExportOptions, classes: dict[str, type[Writer]], maps: list[Map], progress: Progress
) -> None:
    copier, kept = Copier(workspace), dict[str, set[int]]()
    with staged(workspace.discovery, kept) as stage:
        with ExitStack() as open_files:
            total = workspace.catalogue.count()
            job = ExportJob(workspace, options, total, progress, open_files, _basis(workspace), copier)
            writers = [writer(stage / name, job) for name, writer in classes.items()]
            writers += [MapWriter(stage / record_map.format, job, record_map) for record_map in maps]
            _write(job, writers)
        copier.store_damage()
        refused = [writer for writer in writers if copier.damaged and writer.vouches_for_files]
        for writer in refused:
            shutil.rmtree(writer.folder)
        kept |= {writer.folder.name: writer.kept for writer in writers}
        ledgers = [one.ledger for one in writers if isinstance(one, IncrementalWriter) and one not in refused]
        for ledger in ledgers:
            ledger.disown()
    for ledger in ledgers:
        ledger.commit()
    if copier.damaged:
        fault = f"Saved files are missing or damaged: {len(copier.damaged):,}. `dewdrop verify` lists them."
        remedy = "Restore them from a backup, or rescue the site again."
        if refused:
            raise DewdropError(f"{fault} No {refused[0].folder.name} was written, but every other format was. {remedy}")
        logger.warning("%s %s", fault, remedy)
