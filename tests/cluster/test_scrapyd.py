import json
import threading
from types import SimpleNamespace

import pytest

from dewdrop.demo.site import serving
from dewdrop.sources.listings.cluster import share_out
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, records, start
from tests.support.gallery import gallery, picture
from tests.support.postgres import PASSWORD
from tests.support.programs import wait_until
from tests.support.scrapyd import Scrapyd, copy_of_checkout
from tests.support.site import Reply, html, links

ITEMS = 6


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_of_checkout(tmp_path_factory.mktemp("checkout"))


def deployed_node(tmp_path_factory, checkout):
    node = Scrapyd(tmp_path_factory.mktemp("node"))
    try:
        node.deploy(checkout)
        yield node
    finally:
        node.kill()


node = pytest.fixture(deployed_node, scope="module", name="node")
other_node = pytest.fixture(deployed_node, name="other_node")


def listing(word, gate=None):
    def item(hit):
        if gate and hit.path == "/item/3":
            gate.wait(120)
        number = hit.path.rpartition("/")[2]
        return html(f"{word} {number}", f"<div>The {word} on the canal, drawing {number}.</div>")

    pages = {f"/item/{n}": item for n in range(ITEMS)}
    return {**pages, "/": html("List", links(*pages))}


@pytest.mark.slow
def test_the_spiders_run_from_the_egg_and_end_with_exports(node, serve, tmp_path):
    assert node.get("listspiders")["spiders"] == ["deepweb", "focused", "harvest", "semweb", "site"]
    site = serve(listing("mill"))
    data = serve({"/": Reply('<#a> <http://purl.org/dc/terms/title> "Mills" .', content_type="text/turtle")})
    with serving() as demo:
        runs = {
            "deepweb": ({"url": demo}, 24),
            "harvest": ({"url": site.url, "box": "div:1"}, ITEMS),
            "focused": ({"url": site.url, "keywords": "mill,canal"}, ITEMS),
            "semweb": ({"url": data.url}, 1),
        }
        for spider, (arguments, least) in runs.items():
            log = node.finish(node.schedule(spider, workspace=tmp_path / spider, delay=0, **arguments))
            assert "Dewdrop job done" in log, log
            assert len(records(tmp_path / spider)) >= least
            assert list((tmp_path / spider / "discovery").glob("*/*"))


@pytest.mark.slow
def test_one_node_saves_a_sites_files_and_another_publishes_them_with_dask(
    node, other_node, serve, postgres_url, tmp_path
):
    from distributed import LocalCluster

    site = serve(gallery())
    # The workspace remembers its database, so that no password is in a job's arguments.
    Workspace(tmp_path, database=postgres_url).close()
    arguments = {"url": site.url, "workspace": tmp_path, "delay": 0, "files": "all"}
    assert "Dewdrop job done" in node.finish(node.schedule("site", setting="DEWDROP_PUBLISH=0", **arguments))
    site.hits.clear()
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        job = other_node.schedule("site", dask=cluster.scheduler_address, format="site,csv", **arguments)
        assert "Dewdrop job done" in other_node.finish(job)
    (item,) = (record for record in records(tmp_path) if record.url.endswith("/show/3"))
    assert item.values("subject") == ["Young men", "Fathers and sons"]
    assert picture(3) in [(tmp_path / file.path).read_bytes() for file in item.files if file.path]
    assert (tmp_path / f"discovery/site/record/{item.number}.html").is_file() and (tmp_path / "discovery/csv").is_dir()
    assert "/files/original/p3.png" not in site.targets


@pytest.mark.slow
def test_a_cancelled_job_resumes_and_a_failed_one_shows(node, serve, tmp_path):
    gate = threading.Event()
    site = serve(listing("lock", gate))
    arguments = {"url": site.url, "workspace": tmp_path, "delay": 0}
    job = node.schedule("site", setting="DEWDROP_PUBLISH=0", **arguments)
    wait_until(lambda: "/item/3" in site.targets)
    node.post("cancel", job=job)
    assert "Dewdrop job stopped" in node.finish(job)
    gate.set()
    (tmp_path / "discovery").write_text("A file where the export's folder should be")
    assert "Dewdrop job failed" in node.finish(node.schedule("site", **arguments))
    assert len(records(tmp_path)) == ITEMS + 1
    assert site.targets.count("/item/0") == 1
    assert json.loads(dewdrop("status", "-w", tmp_path, "--json").stdout)["state"] == "failed"
    assert "exitstatus=1 " in (node.folder / "scrapyd.log").read_text()


@pytest.mark.slow
def test_a_second_run_completes_what_a_killed_node_left(node, other_node, serve, postgres_url, tmp_path):
    gate = threading.Event()
    mills, locks = serve(listing("mill")), serve(listing("lock", gate), host="127.0.0.2")
    targets = [
        f'[[target]]\nname = "{name}"\nurl = "{site.url}"\nbox = "div:1"\n'
        for name, site in (("a", mills), ("b", locks))
    ]
    (tmp_path / "targets.toml").write_text("\n".join(targets))
    command = ["harvest", tmp_path / "targets.toml", "-w", tmp_path / "w", "--database", postgres_url, "--delay", 0]
    command += ["--scrapyd", f"{node.url},{other_node.url}"]
    with start(*command) as first:
        wait_until(lambda: "/item/3" in locks.targets or first.poll() is not None)
        other_node.kill()
        gate.set()
        said = first.communicate()[1]
    assert first.returncode == 1 and "did not finish b" in said, said
    dewdrop(*command)
    with Workspace(tmp_path / "w") as workspace:
        urls = sorted(record.url for record in workspace.catalogue.all())
    assert urls == sorted(f"{site.url}item/{n}" for site in (mills, locks) for n in range(ITEMS))
    logs = [*node.folder.rglob("*.log"), *other_node.folder.rglob("*.log"), *tmp_path.rglob("*.log")]
    assert not [log for log in logs if PASSWORD in log.read_text()]


def test_one_host_s_targets_go_to_one_node():
    urls = {
        "a": "http://one.test/x",
        "b": "http://two.test/",
        "c": "https://www.one.test:8443/y",
        "d": "http://three.test/",
    }
    targets = [SimpleNamespace(target=SimpleNamespace(name=name, url=url)) for name, url in urls.items()]
    assert share_out(targets, 2) == [["a", "c"], ["b", "d"]]
