import hashlib
import signal
import threading

import pytest

from tests.support.commands import dewdrop, records, start
from tests.support.programs import wait_until
from tests.support.site import Reply, html, links

SIZE = 60


def tree():
    def node(n):
        return html(f"Node {n}", f"<p>{'x' * n}</p>" + links(*(f"/{m}" for m in (2 * n + 1, 2 * n + 2) if m < SIZE)))

    return {f"/{n or ''}": node(n) for n in range(SIZE)}


def arguments(site, folder, *more):
    return ["crawl", site.url, "-w", folder, "--delay", 0, "--forms", "off", *more]


def found(folder):
    return [(record.number, record.url, record.title, record.text) for record in records(folder)]


def test_a_crawl_killed_twice_ends_with_the_same_records(serve, tmp_path):
    site = serve(tree())
    dewdrop(*arguments(site, tmp_path / "alone"))
    needed = len(site.hits)
    site.hits.clear()
    for hits in (12, 35):
        with start(*arguments(site, tmp_path / "killed")) as process:
            wait_until(lambda hits=hits: len(site.hits) >= hits)
            process.kill()
    dewdrop(*arguments(site, tmp_path / "killed"))
    assert found(tmp_path / "killed") == found(tmp_path / "alone")
    assert len(found(tmp_path / "alone")) == SIZE
    # Each new run asks for robots.txt, and for the one page that was in flight.
    assert len(site.hits) <= needed + 4


def test_ctrl_c_stops_a_hanging_crawl_and_a_second_writer_is_refused(serve, tmp_path):
    pages, release = tree(), threading.Event()
    site = serve({**pages, "/9": lambda hit: release.wait(60) and pages["/9"]})
    with start(*arguments(site, tmp_path)) as process:
        wait_until(lambda: "/9" in site.targets)
        assert "Another Dewdrop job" in dewdrop("export", "-w", tmp_path, expect=1).stderr
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    release.set()
    assert process.returncode == 130
    assert "run the same command" in said and "Traceback" not in said
    dewdrop(*arguments(site, tmp_path))
    assert len(records(tmp_path)) == SIZE


def test_a_site_that_goes_down_is_left_alone_and_finished_later(serve, tmp_path):
    pages = {"/": html("Home", links(*map(str, range(SIZE)))), "/robots.txt": "", "*": Reply(status=503)}
    site = serve(pages)
    assert "stopped answering" in dewdrop(*arguments(site, tmp_path), expect=1).stderr
    assert f"/{SIZE - 1}" not in site.targets
    pages.update({f"/{n}": html("Page", "x" * (n + 1)) for n in range(SIZE)}, **{"*": Reply(status=404)})
    dewdrop(*arguments(site, tmp_path))
    assert len(records(tmp_path)) == SIZE + 1


@pytest.fixture
def validating(serve):
    """A site with ETags, and the list of pages whose bodies it has sent."""
    pages = {"/": links("a", "b", "c"), "/a": links("deep"), "/b": "Mills", "/c": "Canals", "/deep": "Locks"}
    sent = []

    def answer(hit):
        body = pages.get(hit.path, pages.get("*", Reply(status=404)))
        if isinstance(body, Reply):
            return body
        tag = f'"{hashlib.sha1(body.encode()).hexdigest()}"'
        if hit.headers.get("if-none-match") == tag:
            return Reply(status=304)
        sent.append(hit.path)
        return Reply(html("Page", body), headers={"ETag": tag})

    return serve({"*": answer}), pages, sent


def test_a_refresh_finds_what_is_new_changed_and_gone(validating, tmp_path):
    site, pages, sent = validating
    dewdrop(*arguments(site, tmp_path))
    before = found(tmp_path)
    sent.clear()
    assert "0 new, 0 changed, 0 gone" in dewdrop(*arguments(site, tmp_path, "--refresh")).stderr
    assert (sent, found(tmp_path)) == ([], before)

    pages.update({"/": links("a", "b"), "/deep": "Locks " + links("new"), "/new": "Weirs"})
    del pages["/c"]
    assert "1 new, 2 changed, 1 gone" in dewdrop(*arguments(site, tmp_path, "--refresh")).stderr
    assert sent == ["/", "/deep", "/new"]
    numbers = {url.removeprefix(site.url): number for number, url, *_ in found(tmp_path)}
    assert numbers == {"": 1, "a": 2, "b": 3, "deep": 5, "new": 6}


def test_a_site_that_is_merely_down_removes_nothing(validating, tmp_path):
    site, pages, _ = validating
    dewdrop(*arguments(site, tmp_path))
    before = found(tmp_path)
    for notice in (Reply(status=404), "Closed for maintenance"):
        pages.clear()
        pages["*"] = notice
        dewdrop(*arguments(site, tmp_path, "--refresh"), expect=1)
        assert found(tmp_path) == before
