"""Writing the published files of a workspace."""

from contextlib import ExitStack
from pathlib import Path

from dewdrop.errors import DewdropError
from dewdrop.export.description import Description, Publication
from dewdrop.export.pages import JsonLdWriter, RdfaWriter
from dewdrop.export.raw import RawWriter
from dewdrop.export.rdfxml import RdfWriter
from dewdrop.export.staging import staged
from dewdrop.export.tables import CsvWriter, JsonLinesWriter, TextWriter
from dewdrop.export.warc import write_warc
from dewdrop.export.writer import Writer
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


def export(workspace: Workspace, options: ExportOptions, progress: Progress = no_progress) -> list[Path]:
    """Write each chosen format, and the raw records, and return their folders. The caller holds the lock."""
    if not (first := Outlets(workspace.db).first()):
        raise DewdropError(f"{workspace.folder} holds no records to export. Crawl a site first.")
    _remember(workspace, options, first[0])
    publication, total = Publication.of(workspace), workspace.catalogue.count()
    names: list[str] = list(dict.fromkeys([*options.format, "raw"]))
    try:
        with staged(workspace.discovery) as stage, ExitStack() as open_files:
            writers = [WRITERS[name](stage / name, publication, total, open_files) for name in names if name in WRITERS]
            for done, record in enumerate(workspace.catalogue.published()):
                progress(STEP, done, total)
                description = Description(record, publication)
                for writer in writers:
                    writer.add(description)
            for writer in writers:
                writer.finish()
            progress(STEP, total, total)
            if "warc" in names:
                write_warc(stage / "warc", workspace, publication, progress)
    except OSError as error:
        raise DewdropError(
            f"The export to {workspace.discovery} failed: {error.strerror or error}. Any earlier export is still "
            "whole. Put that right, then run `dewdrop export`."
        ) from error
    return [workspace.discovery / name for name in names]
