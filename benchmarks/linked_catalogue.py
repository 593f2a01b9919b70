"""A linked catalogue of any size, made from Tate's collection metadata (CC0), and served from memory.

    DEWDROP_SHARED=... python benchmarks/linked_catalogue.py PORT RECORDS [REVISION]

A later revision changes one record in a hundred.
"""

import gzip
import json
import os
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BRANCHES = 50  # Links on a list.
FRAME = """<!doctype html><html lang="en"><title>{0} | Gallery</title><nav><a href="/">Home</a></nav>
<main><h1>{0}</h1>{1}</main><footer>The gallery is open every day.</footer></html>"""


def works() -> list[dict]:
    with gzip.open(Path(os.environ["DEWDROP_SHARED"], "data/tate.jsonl.gz")) as lines:
        return list(map(json.loads, lines))


def item(work: dict, number: int, revision: int) -> str:
    notes = work["description"] + f" Conserved in {2000 + revision}." * (revision > 0 and number % 100 == 0)
    fields = {"Reference": f"N{number}", "Artist": work["creator"], "Date": work["date"], "Description": notes}
    rows = "".join(f"<dt>{label}</dt><dd>{escape(str(value))}</dd>" for label, value in fields.items())
    subjects = "".join(f"<dd>{escape(subject)}</dd>" for subject in work["subjects"])
    return FRAME.format(escape(work["title"]), f"<dl>{rows}{subjects and '<dt>Subjects</dt>'}{subjects}</dl>")


def listing(first: int, last: int) -> str:
    step = 1
    while step * BRANCHES < last - first:
        step *= BRANCHES
    starts = range(first, last, step)
    targets = (f"/item/{n}" if step == 1 else f"/list/{n}-{min(last, n + step)}" for n in starts)
    return FRAME.format(f"Works from {first}", "".join(f'<li><a href="{to}">See {to[6:]}</a>' for to in targets))


def main(port: int, size: int, revision: int = 0) -> None:
    known = works()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

        def do_GET(self) -> None:
            kind, _, name = (f"list/0-{size}" if self.path == "/" else self.path[1:]).partition("/")
            numbers = [int(part) for part in name.split("-") if part.isdecimal()]
            page = listing(*numbers) if kind == "list" and len(numbers) == 2 else ""
            if kind == "item" and numbers:
                page = item(known[numbers[0] * 7919 % len(known)], numbers[0], revision)
            self.send_response(200 if page else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body := page.encode())))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 64  # A peer opens eight connections at once.
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
