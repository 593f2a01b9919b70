"""CPU seconds to crawl and query a million triples, beside Oxigraph alone reading the same file for each query.

python -m benchmarks.sparql [--sources N]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.commands import DEWDROP
from tests.support.site import Reply, Site

PEOPLE = 200
"""In each source, with five triples each."""
PREFIX = "PREFIX foaf: <http://xmlns.com/foaf/0.1/> "
QUERIES = {
    "look up one name": 'SELECT ?friend { ?p foaf:name "Person 7-7"; foaf:knows/foaf:name ?friend }',
    "count all triples": "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }",
    "join and group": "SELECT ?age (COUNT(*) AS ?n) { ?p foaf:knows ?q . ?q foaf:age ?age } GROUP BY ?age",
}
PEER = """import sys, pyoxigraph
store = pyoxigraph.Store()
store.bulk_load(path=sys.argv[1])
list(store.query(sys.argv[2], use_default_graph_as_union=True))"""


def people(source: int, sources: int) -> Reply:
    chance = random.Random(source)
    lines = (
        f'<#{n}> a foaf:Person; foaf:name "Person {source}-{n}"; foaf:age {chance.randrange(18, 90)};'
        f" foaf:mbox <mailto:{source}-{n}@example.org>;"
        f" foaf:knows <{chance.randrange(sources)}#{chance.randrange(PEOPLE)}> .\n"
        for n in range(PEOPLE)
    )
    return Reply(PREFIX + "".join(lines), content_type="text/turtle")


def cpu_seconds(*command: object) -> float:
    before = os.times()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=1000)
    sources = parser.parse_args().sources
    plan = "".join(f"<> <http://www.w3.org/2000/01/rdf-schema#seeAlso> <{n}> .\n" for n in range(sources))
    site = Site({"/": Reply(plan, content_type="text/turtle"), **{f"/{n}": people(n, sources) for n in range(sources)}})
    with tempfile.TemporaryDirectory() as folder:

        def dewdrop(*args: object) -> float:
            return cpu_seconds(*DEWDROP, *args, "-w", folder)

        def show(step: str, seconds: float, peer: float = 0) -> None:
            beside = f"  Oxigraph alone {peer:5.1f}  ratio {seconds / peer:.2f}" if peer else ""
            print(f"{step:34}{seconds:6.1f}{beside}", flush=True)

        show(f"crawl and index {sources * PEOPLE * 5:,} triples", dewdrop("slug", site.url, "--delay", 0))
        show("export, smushed", dewdrop("export", "--format", "nquads", "--smush"))
        exported = Path(folder, "discovery/nquads/data.nq")
        for name, query in QUERIES.items():
            show(name, dewdrop("sparql", query), cpu_seconds(sys.executable, "-c", PEER, exported, PREFIX + query))
        Path(folder, "sparql-index/contents.json").unlink()
        show("first query with no index", dewdrop("sparql", QUERIES["look up one name"]))
    site.close()


if __name__ == "__main__":
    main()
