"""What exports cost, over Tate's collection metadata (CC0), and what their redirects cost a web server.

    DEWDROP_SHARED=... python -m benchmarks.export [--records N]... [--format NAME]...

An export runs in a process of its own, beside one that only reads the same records from the workspace.
A redirect is timed beside a request for a small static file from the same server.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import psutil
from slugify import slugify

from dewdrop.export.redirects import Redirects
from dewdrop.model import Analysis, Entities, Meta
from dewdrop.store.workspace import Workspace
from tests.export.servers import KINDS, deploy, serving
from tests.support.programs import free_port
from tests.support.stored import SITE, store, text_document

READ = "import sys; from dewdrop.store.workspace import Workspace; all(Workspace(sys.argv[1]).catalogue.published())"
ENTRIES, REQUESTS = 100_000, 2000


def fill(folder: Path, count: int) -> None:
    """The analysis is a stand-in of the usual size, since only the export is measured."""
    data = Path(os.environ["DEWDROP_SHARED"], "data/tate.jsonl.gz")
    with gzip.open(data) as lines, Workspace(folder, create=True) as workspace, workspace.transaction():
        for work in map(json.loads, islice(lines, count)):
            title, artist, words = work["title"], work["creator"], work["description"].split()
            labelled = {"Reference": work["id"], "Artist": artist, "Date": work["date"], "Notes": work["description"]}
            rows = [Meta(*row, source="row") for row in {**labelled, "Subjects": "; ".join(work["subjects"])}.items()]
            document = text_document(title, title, *(f"{row.name}: {row.value}" for row in rows))
            number = store(workspace, f"{SITE}record.php?id={work['id']}", document)
            names = Entities([artist], work["subjects"][:2], [], [work["date"]])
            analysis = Analysis(title, document.text, "en", rows, names, {}, words[:10], words[10:20])
            analysis.friendly_title = f"{title} – {artist}"
            analysis.friendly_path = f"discover/{number}/{slugify(analysis.friendly_title, max_length=120)}"
            workspace.records.put_analyses({number: analysis})


def cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a Python process."""
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *arguments], os.environ), 0)
    assert not status
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_exports(count: int, formats: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), count)
        reading, _ = cost("-c", READ, folder)
        for name in formats:
            seconds, megabytes = cost("-m", "dewdrop", "export", "-w", folder, "--format", name)
            each = f"{1000 * seconds / count:.2f} ms a record, {seconds / reading:.1f} x reading"
            print(f"{count:,} records as {name} and raw: {seconds:.0f} CPU s, {each}, {megabytes:.0f} MB", flush=True)
            # Deleting the last export is not part of the next.
            Path(folder, "discovery").rename(Path(folder, name))


def server_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def measure_redirects(kind: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "rdfa").mkdir()
        path = "/discover/{}/view-over-the-lake-joseph-turner-stourhead-graphite".format
        with ExitStack() as open_files:
            redirects = Redirects(folder / "rdfa", SITE, open_files)
            for number in range(1, ENTRIES + 1):
                redirects.add(number, SITE + path(number)[1:], f"{SITE}record.php?id={number}")
            redirects.finish()
        records = deploy(folder / "rdfa", folder / "root")
        (folder / "root/page.html").write_text("A page")
        with serving(kind, folder / "server", folder / "root", records, free_port()) as get:
            get("/page.html")
            start = server_seconds()
            assert all(get("/page.html")[0] == 200 for _ in range(REQUESTS))
            static = server_seconds() - start
            assert all(get(path(number))[0] == 301 for number in range(1, ENTRIES, ENTRIES // REQUESTS))
            redirect = server_seconds() - start - static
        each = f"{1000 * redirect / REQUESTS:.2f} CPU ms a redirect, {1000 * static / REQUESTS:.2f} a static file"
        print(f"{kind}, {ENTRIES:,} friendly URLs: {each}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, action="append")
    parser.add_argument("--format", action="append")
    given = parser.parse_args()
    for kind in KINDS:
        measure_redirects(kind)
    for count in given.records or (6900, 69_202):
        measure_exports(count, given.format or ["rdfa"])


if __name__ == "__main__":
    main()
