"""Writing the published files of a workspace."""

from contextlib import ExitStack
from pathlib import Path

from dewdrop.errors import DewdropError
from dewdrop.export.dcbot.maps import read_map
from dewdrop.export.dcbot.records import MapWriter
from dewdrop.export.description import Description, Publication
from dewdrop.export.pages import JsonLdWriter, RdfaWriter
from dewdrop.export.raw import RawWriter
from dewdrop.export.rdfxml import RdfWriter
from dewdrop.export.staging import staged
from dewdrop.export.tables import CsvWriter, JsonLinesWriter, TextWriter
from dewdrop.export.warc import write_warc
from dewdrop.export.writer import Batch, Writer
from dewdrop.model import Progress, no_progress, now
from dewdrop.options.export import ExportOptions
from dewdrop.store.notes import WORKSPACE
from dewdrop.store.outlets import Outlets
from dewdrop.store.workspace import Workspace
from dewdrop.urls import origin_of

WRITERS: dict[str, type[Writer]] = {
    "rdfa": RdfaWriter,
    "jsonld": JsonLdWriter,
    "rdf": RdfWriter,
    "raw": RawWriter,
    "csv": CsvWriter,
    "jsonl": JsonLinesWriter,
    "text": TextWriter,
}
STEP = "Exporting records"


def _remember(workspace: Workspace, options: ExportOptions, first_url: str) -> None:
    given = options.given()
    if not given.get("base_url"):
        given["base_url"] = workspace.base_url or origin_of(first_url) + "/"
    with workspace.transaction():
        for name in Publication.__dataclass_fields__:
            if name in given and given[name] != workspace.notes.get(WORKSPACE, name, ""):
                workspace.notes.put(WORKSPACE, name, given[name])
                # Every record now reads differently, and harvesters must hear of it.
                workspace.notes.put(WORKSPACE, "publication_changed", now().isoformat())


def _note_row_page(workspace: Workspace, names: list[str]) -> None:
    """Formats that have no pages give a row the address of its page in one that has."""
    for name, suffix in (("rdfa", "html"), ("jsonld", "html"), ("rdf", "rdf")):
        if name in names or (workspace.discovery / name).is_dir():
            workspace.notes.put(WORKSPACE, "row_page", f"{name}/{{}}.{suffix}")
            return


def _write_records(workspace: Workspace, writers: list[Writer], batch: Batch, progress: Progress) -> None:
    for done, record in enumerate(workspace.catalogue.published()):
        progress(STEP, done, batch.total)
        description = Description(record, batch.publication)
        for writer in writers:
            writer.add(description)
    for writer in writers:
        writer.finish()
    progress(STEP, batch.total, batch.total)


def export(workspace: Workspace, options: ExportOptions, progress: Progress = no_progress) -> list[Path]:
    """Write each chosen format, and the raw records, and return their folders. The caller holds the lock."""
    record_map = read_map(options.map) if options.map else None
    if not (first := Outlets(workspace.db).first()):
        raise DewdropError(f"{workspace.folder} holds no records to export. Crawl a site first.")
    names: list[str] = list(dict.fromkeys([*options.format, *([record_map.format] if record_map else []), "raw"]))
    _remember(workspace, options, first[0])
    _note_row_page(workspace, names)
    try:
        with staged(workspace.discovery) as stage, ExitStack() as open_files:
            batch = Batch(Publication.of(workspace), workspace.catalogue.count(), open_files)
            writers = [WRITERS[name](stage / name, batch) for name in names if name in WRITERS]
            if record_map:
                name = record_map.format
                writers.append(MapWriter(stage / name, batch, record_map, workspace.discovery / name))
            _write_records(workspace, writers, batch, progress)
            if "warc" in names:
                write_warc(stage / "warc", workspace, batch.publication, progress)
    except OSError as error:
        raise DewdropError(
            f"The export to {workspace.discovery} failed: {error.strerror or error}. Any earlier export is still "
            "whole. Put that right, then run `dewdrop export`."
        ) from error
    return [workspace.discovery / name for name in names]
