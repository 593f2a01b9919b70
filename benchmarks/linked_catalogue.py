"""A linked catalogue of any size, made from Tate's collection metadata (CC0), and served from memory.

    DEWDROP_SHARED=... python benchmarks/linked_catalogue.py PORT RECORDS [REVISION] [PICTURE_WIDTH]

A later revision changes one record in a hundred. Given a width, each record has a picture of its own.
"""

import gzip
import json
import os
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

from PIL import Image

BRANCHES = 50  # Links on a list.
FRAME = """<!doctype html><html lang="en"><title>{0} | Gallery</title><nav><a href="/">Home</a></nav>
<main><h1>{0}</h1>{1}</main><footer>The gallery is open every day.</footer></html>"""


def works() -> list[dict]:
    with gzip.open(Path(os.environ["DEWDROP_SHARED"], "data/tate.jsonl.gz")) as lines:
        return list(map(json.loads, lines))


def item(work: dict, number: int, revision: int, has_picture: bool) -> str:
    notes = work["description"] + f" Conserved in {2000 + revision}." * (revision > 0 and number % 100 == 0)
    fields = {"Reference": f"N{number}", "Artist": work["creator"], "Date": work["date"], "Description": notes}
    rows = "".join(f"<dt>{label}</dt><dd>{escape(str(value))}</dd>" for label, value in fields.items())
    subjects = "".join(f"<dd>{escape(subject)}</dd>" for subject in work["subjects"])
    shown = f'<img src="/picture/{number}.jpg" alt="">' if has_picture else ""
    return FRAME.format(escape(work["title"]), f"{shown}<dl>{rows}{subjects and '<dt>Subjects</dt>'}{subjects}</dl>")


def picture(width: int) -> bytes:
    Image.radial_gradient("L").resize((width, width * 3 // 4)).convert("RGB").save(file := BytesIO(), "JPEG")
    return file.getvalue()


def numbered(jpeg: bytes, number: int) -> bytes:
    """With the number as a comment, so that no two files are the same."""
    return jpeg[:2] + b"\xff\xfe\x00\x0c%010d" % number + jpeg[2:]


def listing(first: int, last: int) -> str:
    step = 1
    while step * BRANCHES < last - first:
        step *= BRANCHES
    starts = range(first, last, step)
    targets = (f"/item/{n}" if step == 1 else f"/list/{n}-{min(last, n + step)}" for n in starts)
    return FRAME.format(f"Works from {first}", "".join(f'<li><a href="{to}">See {to[6:]}</a>' for to in targets))


def main(port: int, size: int, revision: int = 0, picture_width: int = 0) -> None:
    known, jpeg = works(), picture(picture_width) if picture_width else b""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

        def do_GET(self) -> None:
            kind, _, name = (f"list/0-{size}" if self.path == "/" else self.path[1:]).partition("/")
            numbers = [int(part) for part in name.removesuffix(".jpg").split("-") if part.isdecimal()]
            body = listing(*numbers).encode() if kind == "list" and len(numbers) == 2 else b""
            if kind == "item" and numbers:
                body = item(known[numbers[0] * 7919 % len(known)], numbers[0], revision, bool(jpeg)).encode()
            if kind == "picture" and numbers:
                body = numbered(jpeg, numbers[0])
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "image/jpeg" if kind == "picture" else "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 64  # A peer opens eight connections at once.
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
