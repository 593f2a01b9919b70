"""How fast analysis is, beside a plain spaCy loop, and how it grows.

    python benchmarks/analysis.py speed WORKSPACE      a copy of a crawled workspace that has not been analysed
    python benchmarks/analysis.py scale SMALL LARGE    copies of two such workspaces; also times search
    python benchmarks/analysis.py polite URL           a whole `dewdrop run` of a site that you serve yourself

CPU time and memory are summed over all processes. Wall times mean little unless the machine is otherwise idle.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import dewdrop

from dewdrop.analysis import data
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace

PLAIN_LOOP_WORDS = 60_000
"""The plain loop reads evenly spaced records to about this many words, and its rate leaves out loading the model."""


@contextmanager
def copy_of(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(folder, Path(scratch, "workspace"))


def speed(folder: Path) -> None:
    with copy_of(folder) as copy:
        first, second = dewdrop("analyse", "-w", copy), dewdrop("analyse", "-w", copy)
        with Workspace(copy) as workspace:
            texts = [record.text for record in workspace.catalogue.published()]
    words = sum(len(text.split()) for text in texts)
    print(
        f"{len(texts):,} records, {words:,} words\nfirst analysis   {first}: {words / first.wall:,.0f} words a second"
    )
    print(f"second analysis  {second}: {second.wall / first.wall:.3f} of the first")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import spacy

    sample = [text[:100_000] for text in texts[:: 1 + words // PLAIN_LOOP_WORDS]]
    for name, enabled in (("whole pipeline", []), ("recogniser only", ["ner"])):
        nlp = spacy.load(data.install(data.MODELS["en"]), enable=enabled)
        started = time.process_time()
        for text in sample:
            nlp(text)
        rate = sum(len(text.split()) for text in sample) / (time.process_time() - started)
        ratios = f"{words / first.wall / rate:.1f} x by the clock, {words / first.cpu / rate:.1f} x for each CPU second"
        print(f"plain loop, {name}: {rate:,.0f} words a CPU second; Dewdrop {ratios}")


def time_search(workspace: Workspace) -> None:
    search = Search(workspace.db, workspace.catalogue)
    record = next(workspace.catalogue.published())
    facet, (value, _) = next((facet, top[0]) for facet, top in search.find(facet_size=1).facets.items() if top)
    common, rare = record.site_keywords[0], record.keywords[0]
    for words, filters in (("", []), (common, []), (common, [(facet, value)]), (f"{common[0]}*", []), (rare, [])):
        times = []
        for _ in range(5):
            started = time.perf_counter()
            total = search.find(words, filters, facet_size=10).total
            times.append(time.perf_counter() - started)
        milliseconds = 1000 * statistics.median(times)
        print(f"  search with facets, {words!r} {filters or ''}: {total:,} found in {milliseconds:.0f} ms")


def scale(*folders: Path) -> None:
    costs = []
    for folder in folders:
        with copy_of(folder) as copy, Workspace(copy) as workspace:
            count = workspace.catalogue.count()
            cost = dewdrop("analyse", "-w", copy, "--remove-duplicates")
            costs.append((cost.cpu / count, cost.megabytes))
            print(f"{count:,} records: {cost}; {1000 * cost.cpu / count:.1f} ms of CPU each")
            print(f"  {count - workspace.catalogue.count()} marked as duplicates")
            time_search(workspace)
    print(
        f"large to small: time for each record {costs[1][0] / costs[0][0]:.2f}, memory {costs[1][1] / costs[0][1]:.2f}"
    )


def polite(url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cost = dewdrop("run", url, "-w", folder)
        with Workspace(folder) as workspace:
            requests = sum(1 for _ in workspace.pages.fetches())
    print(f"{requests:,} requests: {cost}; {cost.wall / (requests * 0.1):.2f} x requests x 100 ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run, count, kind in ((speed, 1, Path), (scale, 2, Path), (polite, 1, str)):
        command = commands.add_parser(run.__name__)
        command.add_argument("arguments", nargs=count, type=kind)
        command.set_defaults(run=run)
    chosen = parser.parse_args()
    chosen.run(*chosen.arguments)
