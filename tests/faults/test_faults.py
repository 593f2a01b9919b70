"""Whatever goes wrong, the user is told, the last export stays, and the same command ends with the same records."""

import random
import resource
import shutil
import time

import msgspec
import pytest

from dewdrop.demo.collection import PAGES
from tests.support.commands import dewdrop, records, start
from tests.support.programs import wait_until
from tests.support.site import Site, html, links

SIZE = 80
SENTENCES = [sentence for page in PAGES.values() for paragraph in page for sentence in paragraph.split(". ")]


@pytest.fixture(scope="module")
def site():
    chance = random.Random(1)
    pages = {f"/{n}": html(f"Leaflet {n}", ". ".join(chance.sample(SENTENCES, 4))) for n in range(SIZE)}
    served = Site({**pages, "/": html("Leaflets", links(*pages))})
    yield served
    served.close()


@pytest.fixture(scope="module")
def undisturbed(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    dewdrop(*arguments("run", site, folder))
    return folder


def arguments(command, site, folder, *more):
    return [command, site.url, "-w", folder, "--delay", 0, *more]


def timeless(folder):
    return [msgspec.structs.replace(record, created=None, changed=None) for record in records(folder)]


def crawled(folder):
    return [(record.number, record.url) for record in records(folder)]


def exported(folder):
    return {path: path.read_bytes() for path in (folder / "discovery/rdfa").rglob("*") if path.is_file()}


def files_no_larger_than(size):
    """To a process, this is a disk that fills up."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.slow
def test_a_run_killed_at_random_in_each_stage_ends_with_the_same_records(site, undisturbed, tmp_path):
    chance = random.Random(8)
    for step, longest in (("Following links", 0.5), ("Finding names", 0.5), ("Exporting", 0.05)):
        with start(*arguments("run", site, tmp_path)) as process:
            assert any(line.startswith(step) for line in process.stderr)
            time.sleep(chance.uniform(0, longest))
            process.kill()
    dewdrop(*arguments("run", site, tmp_path))
    assert timeless(tmp_path) == timeless(undisturbed)
    assert {path.name for path in exported(tmp_path)} == {path.name for path in exported(undisturbed)}


def test_a_full_disk_stops_a_crawl_clearly(site, undisturbed, tmp_path):
    said = dewdrop(*arguments("crawl", site, tmp_path), expect=1, **files_no_larger_than(1_500_000)).stderr
    assert "database failed" in said and "same command" in said
    assert 0 < len(records(tmp_path)) < SIZE
    dewdrop(*arguments("crawl", site, tmp_path))
    assert crawled(tmp_path) == crawled(undisturbed)


@pytest.mark.slow
def test_a_full_disk_in_analysis_leaves_the_last_good_export_whole(undisturbed, tmp_path):
    folder = shutil.copytree(undisturbed, tmp_path / "copy")
    before = exported(folder)
    said = dewdrop("export", "-w", folder, "--no-synonyms", expect=1, **files_no_larger_than(60_000)).stderr
    assert "File too large" in said or "database failed" in said
    assert exported(folder) == before
    dewdrop("analyse", "-w", folder, "--synonyms")
    assert timeless(folder) == timeless(undisturbed)


@pytest.mark.slow
def test_a_dropped_database_connection_stops_a_crawl_clearly(site, undisturbed, postgres, postgres_url, tmp_path):
    site.hits.clear()
    with start("crawl", site.url, "-w", tmp_path, "--database", postgres_url) as process:
        wait_until(lambda: len(site.hits) > 10)
        postgres.drop_connections(postgres_url)
        said = process.communicate()[1]
    assert process.returncode == 1 and "database failed" in said and "Traceback" not in said
    dewdrop(*arguments("run", site, tmp_path))
    assert [(record.number, record.keywords) for record in records(tmp_path)] == [
        (record.number, record.keywords) for record in records(undisturbed)
    ]
