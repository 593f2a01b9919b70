import hashlib
import random
import resource
import subprocess
import sys
import threading

import pytest

from tests.support.commands import DEWDROP, dewdrop, gaps, records, start
from tests.support.gallery import SIZE, picture
from tests.support.programs import wait_until
from tests.support.site import Reply, html

FILM = random.Random(1).randbytes(300_000)


def film_page(address="/film.mp4"):
    fields = "<dl><dt>Creator</dt><dd>Ann Hall</dd><dt>Date</dt><dd>1950</dd><dt>Subject</dt><dd>Mills</dd></dl>"
    return html("A film", f'<h1>A film</h1><video src="{address}"></video>{fields}')


def film_of(folder):
    (file,) = records(folder)[0].files
    return (folder / file.path).read_bytes() if file.path else None


def send(hit, status, headers, body=b""):
    lines = "".join(f"{name}: {value}\r\n" for name, value in {"Content-Type": "video/mp4", **headers}.items())
    hit.handler.wfile.write(f"HTTP/1.1 {status} OK\r\nConnection: close\r\n{lines}\r\n".encode() + body)
    hit.handler.wfile.flush()
    hit.handler.close_connection = True


def in_parts(size, then=lambda: None):
    """Promises the rest of the film, and sends only so much of it."""

    def answer(hit):
        first = int(hit.headers.get("range", "bytes=0-")[6:-1])
        span = {"Content-Range": f"bytes {first}-{len(FILM) - 1}/{len(FILM)}"} if first else {}
        send(
            hit,
            206 if first else 200,
            {"Content-Length": len(FILM) - first, "ETag": '"1"', **span},
            FILM[first:][:size],
        )
        then()

    return answer


def fetch(site, folder, *options):
    return ("crawl", site.url, "-w", folder, "--delay", 0, "--files", "all", *options)


def test_each_file_is_stored_under_its_checksum_and_checked(rescued, copy):
    items = [record for record in copy.catalogue.published() if record.kind == "item"]
    assert len(items) == SIZE
    for file in (file for item in items for file in item.files):
        data = (copy.folder / file.path).read_bytes()
        assert (file.sha256, file.size) == (hashlib.sha256(data).hexdigest(), len(data))
    assert (copy.folder / items[0].files[0].path).read_bytes() == picture(1)
    assert {"theme/site.css", "theme/paper.png", "theme/crest.png"} < {
        f.url[len(rescued[0]) :] for f in copy.files.all()
    }
    assert "all are whole" in dewdrop("verify", "-w", copy.folder).stderr
    (copy.folder / items[0].files[0].path).write_bytes(b"rot")
    assert items[0].files[0].url in dewdrop("verify", "-w", copy.folder, expect=1).stdout


def test_a_download_goes_on_from_where_it_was_cut_or_killed_and_a_damaged_one_is_fetched_again(serve, tmp_path):
    site = serve({"/": film_page(), "/film.mp4": in_parts(50_000, lambda: process.wait())})
    with start(*fetch(site, tmp_path)) as process:
        wait_until(lambda: any(file.stat().st_size == 50_000 for file in tmp_path.glob("files/partial/*")))
        process.kill()
    site.pages["/film.mp4"] = in_parts(50_000)
    dewdrop("rescue", site.url, "-w", tmp_path, "--delay", 0)
    assert film_of(tmp_path) == FILM
    asked = [hit.headers.get("range") for hit in site.hits if hit.path == "/film.mp4"]
    assert asked == [None, *(f"bytes={first}-" for first in range(50_000, len(FILM), 50_000))]
    (tmp_path / records(tmp_path)[0].files[0].path).unlink()
    dewdrop("verify", "-w", tmp_path, expect=1)
    dewdrop(*fetch(site, tmp_path))
    assert film_of(tmp_path) == FILM


def test_what_is_short_missing_elsewhere_or_only_a_notice_is_a_gap_and_no_file(serve, tmp_path):
    other = serve({"*": Reply(FILM, content_type="video/mp4")})
    links = "".join(f'<a href="/{name}.mp4">{name}</a>' for name in ("short", "missing", "notice"))
    pages = {
        "/": film_page(other.url + "film.mp4") + links + '<a href="/damaged.pdf">A leaflet</a>',
        "/short.mp4": lambda hit: send(hit, 200, {"Content-Length": 900}, b"only this"),
        "/notice.mp4": html("Sorry", "No hotlinking"),
        "/damaged.pdf": Reply(b"%PDF-1.4 and no more %%EOF", content_type="application/pdf"),
    }
    dewdrop(*fetch(serve(pages), tmp_path))
    assert gaps(tmp_path) == {"unreachable": 1, "error-page": 1, "other-host": 1, "missing-file": 1}
    assert [path.read_bytes() for path in tmp_path.glob("files/??/*")] == [pages["/damaged.pdf"].body]


@pytest.mark.slow
def test_a_download_that_stalls_is_a_time_out(serve, tmp_path):
    done = threading.Event()

    def stall(hit):
        send(hit, 200, {"Content-Length": 900})
        done.wait(60)

    dewdrop(*fetch(serve({"/": film_page(), "/film.mp4": stall}), tmp_path, "--timeout", 1))
    done.set()
    assert gaps(tmp_path) == {"timeout": 1}


@pytest.mark.slow
def test_a_large_file_takes_no_more_memory_than_a_small_one(serve, tmp_path):
    def peak(megabytes):
        def film(hit):
            send(hit, 200, {"Content-Length": megabytes << 20})
            hit.handler.wfile.writelines([bytes(1 << 20)] * megabytes)

        site, folder = serve({"/": film_page(), "/film.mp4": film}), tmp_path / str(megabytes)
        measure = (
            "import sys, subprocess, resource; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
        )
        done = subprocess.run(
            [sys.executable, "-c", measure, *DEWDROP, *map(str, fetch(site, folder))], capture_output=True
        )
        (saved,) = folder.glob("files/??/*")
        assert saved.stat().st_size == megabytes << 20
        saved.unlink()
        return int(done.stdout)

    assert peak(300) < peak(1) + 50_000


def test_a_full_disk_is_named_and_loses_nothing(serve, tmp_path):
    large = FILM * 10
    site = serve({"/": film_page(), "/film.mp4": Reply(large, content_type="video/mp4")})
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))}
    assert "could not be saved" in dewdrop(*fetch(site, tmp_path), expect=1, **limit).stderr
    dewdrop(*fetch(site, tmp_path))
    assert [path.read_bytes() for path in tmp_path.glob("files/??/*")] == [large]
