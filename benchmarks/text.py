"""Text, titles and speed of extraction, beside trafilatura.

usage: DEWDROP_SHARED=FOLDER python benchmarks/text.py quality
       python benchmarks/text.py speed FOLDER_OF_HTML ...

`quality` starts the reference sites on loopback and fetches their records by address, so no crawl is measured.
"""

import importlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean
from urllib.request import urlopen

import trafilatura

from dewdrop.analysis.template import Cleaned, SiteTemplate
from dewdrop.extract.reader import read
from dewdrop.model import Document, Page

PICTURES = 5000
PEER_SAMPLE = 100


def clean(pages: list[Page], documents: list[Document]) -> list[Cleaned]:
    template = SiteTemplate()
    records = [(page.url, document) for page, document in zip(pages, documents, strict=True)]
    for record in records:
        template.learn(*record)
    return [template.clean(*record) for record in records]


def fetch(url: str) -> Page:
    with urlopen(url) as answer:
        return Page(url, answer.read(), answer.headers["Content-Type"])


def quality() -> None:
    sites = Path(os.environ["DEWDROP_SHARED"], "sites")
    sys.path.insert(0, str(sites))
    sys.dont_write_bytecode = True
    measure, library = map(importlib.import_module, ("measure", "picture_library"))
    for site in ("dokuwiki", "wordpress"):
        with tempfile.TemporaryDirectory() as scratch:
            with measure.running([sites / f"{site}.sh", scratch, port := measure.free_port()], port) as url:
                pages = [fetch(url + path[1:]) for path in Path(scratch, "truth.txt").read_text().split()]
            entries = json.loads(Path(scratch, "corpus.json").read_text())
        peer = [trafilatura.bare_extraction(page.body, with_metadata=True) for page in pages]
        for name, results in {"Dewdrop": clean(pages, list(map(read, pages))), "trafilatura": peer}.items():
            pairs = list(zip(results, entries, strict=True))
            f1 = mean(measure.word_f1(found.text, f"{entry['title']} {entry['text']}") for found, entry in pairs)
            titles = mean((found.title or "").lower() == entry["title"].lower() for found, entry in pairs)
            print(f"{site}, {name}: text F1 {f1:.4f}, titles right {titles:.1%}")

    rows = library.Catalogue(PICTURES).rows
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, sites / "picture_library.py", scratch, port := measure.free_port()]
        with measure.running([*command, "--records", PICTURES], port) as url:
            pages = [fetch(f"{url}record.php?id={row['id']}") for row in rows]
    exact = 0
    for row, cleaned in zip(rows, clean(pages, list(map(read, pages))), strict=True):
        fields = {"Reference": row["id"], **library.fields(row)}
        fields = {label: " ".join(value.split()) for label, value in fields.items() if value.strip()}
        lines = [fields["Title"], *map(": ".join, fields.items())]
        exact += cleaned.text.split("\n") == lines and {meta.name: meta.value for meta in cleaned.metadata} == fields
    print(f"picture library: {exact} of {len(rows)} records have every field and nothing else")


def speed(folder: Path) -> None:
    paths = sorted(folder.rglob("*.html"))
    pages = [Page(f"http://example.org/{path.relative_to(folder)}", path.read_bytes(), "text/html") for path in paths]
    start = time.process_time()
    documents = list(map(read, pages))
    reading = time.process_time()
    clean(pages, documents)
    cleaning = time.process_time()
    for page in (sample := pages[:: max(1, len(pages) // PEER_SAMPLE)]):
        trafilatura.extract(page.body)
    peer = (time.process_time() - cleaning) / len(sample)
    read_cost, clean_cost = (reading - start) / len(pages), (cleaning - reading) / len(pages)
    print(
        f"{folder}: {len(pages)} pages; CPU ms a page: reading {1000 * read_cost:.1f}, "
        f"template {1000 * clean_cost:.1f}, trafilatura {1000 * peer:.0f} ({peer / (read_cost + clean_cost):.0f} times)"
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["quality"]:
            quality()
        case ["speed", *folders] if folders:
            for folder in folders:
                speed(Path(folder))
        case _:
            sys.exit(__doc__)
