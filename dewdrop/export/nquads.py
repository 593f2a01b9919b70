"""The `nquads` format: the harvested triples, one named graph a source, and beside them the crawl's memory."""

from pathlib import Path

from dewdrop.export.nquads_smushing import Smusher
from dewdrop.export.scutter import memory
from dewdrop.model import Progress
from dewdrop.store.graphs import Graphs
from dewdrop.store.workspace import Workspace


def write_nquads(folder: Path, workspace: Workspace, smush: bool, progress: Progress) -> None:
    folder.mkdir(parents=True)
    graphs = Graphs(workspace.db)
    total = len(graphs.versions())
    smusher = Smusher(graphs.all) if smush else None
    with (folder / "data.nq").open("wb") as file:
        for done, nquads in enumerate(graphs.all()):
            progress("Exporting triples", done, total)
            file.write(smusher.rewrite(nquads) if smusher else nquads)
    with (folder / "memory.nt").open("w", encoding="utf-8", newline="") as text:
        text.writelines(memory(workspace))
