"""The analysis as a job: repeatable, resumable and the same wherever it runs."""

import random
import shutil
import subprocess
import sys

import pytest
from msgspec import structs

from dewdrop.analysis import data, reading
from dewdrop.analysis.template import SiteTemplate
from dewdrop.errors import DewdropError, Interrupted
from dewdrop.jobs.analysis import batches, changes, enrich
from dewdrop.jobs.analysis.analyse import analyse
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.model import Block, Document
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.readings import Readings, SpanCache
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace
from tests.support.commands import records, start
from tests.support.programs import wait_until
from tests.support.site import html
from tests.support.stored import SITE, store, store_pages, text_document

PEOPLE = ["Mary Walker", "John Thornton", "Alice Moore", "Peter Grant"]
PLACES = ["Sheffield", "Bristol", "Glasgow", "Norwich"]
THINGS = ["canal", "bridge", "loom", "furnace", "harbour", "orchard", "chapel", "quarry", "automobile"]


def letter(number):
    pick = random.Random(number)
    things = pick.sample(THINGS, 3)
    return text_document(
        f"Letter {number}",
        f"{pick.choice(PEOPLE)} wrote from {pick.choice(PLACES)} on {number % 28 + 1} May 1851 about the {things[0]}.",
        f"The mill had a {things[1]} and a {things[2]}, and the mill paid {number} shillings for them.",
    )


def fill(workspace, count=30):
    with workspace.transaction():
        for number in range(1, count + 1):
            store(workspace, f"{SITE}{number}", letter(number))
    return workspace


def timeless(found):
    return [structs.replace(record, created=None, changed=None) for record in found]


@pytest.fixture
def model_calls(monkeypatch):
    """Every text that a model is asked to read."""
    texts, real = [], reading.find_spans
    monkeypatch.setattr(reading, "find_spans", lambda given, model: texts.extend(given) or real(given, model))
    return texts


@pytest.fixture(scope="module")
def site(tmp_path_factory, analysed):
    """A crawled workspace to copy, and the records that one undisturbed analysis gives."""
    folder = tmp_path_factory.mktemp("site")
    with Workspace(folder / "crawled", create=True) as workspace:
        fill(workspace, 2 * batches.BATCH_RECORDS + 20)
    with Workspace(shutil.copytree(folder / "crawled", folder / "analysed")) as workspace:
        return folder / "crawled", timeless(analysed(workspace))


def test_a_record_gains_everything(any_workspace, analysed):
    fill(any_workspace)
    text = "Bess Hardwick, who lived in Derby, sold an automobile and tapestries in 1901. One tapestry is lost."
    store(any_workspace, f"{SITE}bess", text_document("A sale", text))
    record = analysed(any_workspace)[-1]
    assert (record.language, record.iso_dates) == ("en", {"1901": "1901"})
    assert set(record.keywords[:2]) == {"sale", "tapestry"}
    assert record.site_keywords[:2] == ["letter", "mill"]
    assert len(record.site_keywords) == 10
    assert "car" in record.synonyms
    assert record.friendly_title == "A sale"
    assert record.friendly_url == f"{SITE}discover/31/sale"
    assert Search(any_workspace.db, any_workspace.catalogue).find("car Derby").hits[0].record == record


def test_names_have_no_synonyms(workspace, analysed):
    store(workspace, SITE, text_document("", "Mr John Physician and Mr Tom Lawyer met in Lucerne."))
    assert analysed(workspace)[0].synonyms == []


def test_friendly_names_are_unique_and_last(workspace, analysed):
    for number in (1, 2):
        store(
            workspace,
            f"{SITE}{number}",
            Document("application/pdf", "Old mill", [Block(f"Mary Walker drew {number} wheels.")]),
        )
    first, second = analysed(workspace)
    assert (first.friendly_title, second.friendly_title) == ("Old mill [record 1]", "Old mill [record 2]")
    plain = analysed(workspace, friendly_urls=False, friendly_titles=False, synonyms=False)
    assert {(record.friendly_url, record.friendly_title) for record in plain} == {("", "")}
    store(workspace, f"{SITE}1", text_document("Forge", "Peter Grant built the anvil."))
    for number in range(3, 9):
        store(workspace, f"{SITE}{number}", text_document(f"Wheel {number}", "A wheel, and another wheel."))
    rewritten, untouched, *_ = analysed(workspace)
    assert (rewritten.friendly_url, untouched.friendly_url) == (first.friendly_url, second.friendly_url)
    assert (rewritten.friendly_title, untouched.friendly_title) == ("Forge", "Old mill")


def test_a_suggested_name_stays_out_of_the_title(workspace, analysed):
    text = "Mr Peter Grant built the anvil. It was sold to Zorvath Quillon."
    store(workspace, f"{SITE}1", text_document("Forge", text))
    (record,) = analysed(workspace)
    assert "Peter Grant" in record.entities.people
    assert record.friendly_title == "Forge"


def test_a_refresh_reads_and_rewrites_only_what_changed(workspace, analysed, model_calls):
    before = analysed(fill(workspace))
    model_calls.clear()
    changed = letter(5)
    changed.blocks.append(Block("It was seen by Henry Irving."))
    store(workspace, f"{SITE}5", changed)
    after = analysed(workspace)
    assert model_calls == ["It was seen by Henry Irving."]
    assert [new.number for old, new in zip(before, after, strict=True) if old != new] == [5]


def test_with_nothing_changed_no_worker_starts_and_spacy_is_not_imported(workspace, analysed):
    analysed(fill(workspace, 3))
    script = (
        "import sys; from dewdrop.jobs.analysis import analyse as a; a.local_workers = None;"
        "a.analyse(a.Workspace(sys.argv[1]), a.AnalysisOptions()); assert 'spacy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script, workspace.folder]).returncode == 0


def test_interruptions_and_batch_sizes_make_no_difference(tmp_path, analysed, monkeypatch):
    with Workspace(tmp_path / "a", create=True) as calm, Workspace(tmp_path / "b", create=True) as troubled:
        expected = analysed(fill(calm))
        monkeypatch.setattr(batches, "BATCH_RECORDS", 4)
        fill(troubled)
        for step, after in (("Finding", 7), ("Finding", 7), ("Describing", 7), ("Describing", 20)):

            def stop(name, done, total, step=step, after=after):
                if name.startswith(step) and done > after:
                    raise Interrupted("Stopped.")

            with pytest.raises(Interrupted):
                analysed(troubled, stop)
        assert timeless(analysed(troubled)) == timeless(expected)


@pytest.mark.slow
def test_a_killed_analysis_resumes_to_the_same_records(site, tmp_path, analysed):
    folder = shutil.copytree(site[0], tmp_path / "copy")
    with Workspace(folder) as workspace, start("analyse", "-w", folder) as process:
        wait_until(lambda: Readings(workspace.db).fingerprints([1]))
        process.kill()
    assert not records(folder)[-1].keywords
    with Workspace(folder) as workspace:
        assert timeless(analysed(workspace)) == site[1]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_records(site, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--nthreads", "1", "--local-directory", tmp_path]
        workers = {name: subprocess.Popen([*command, "--name", name], stderr=subprocess.DEVNULL) for name in "ab"}
        killed = []

        def kill_a_busy_worker(step, done, total):
            busy = [worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing]
            if step.startswith("Finding") and len(busy) == 2 and not killed:
                workers["b"].kill()
                killed.append("b")

        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            with Workspace(shutil.copytree(site[0], tmp_path / "copy")) as workspace:
                analyse(workspace, AnalysisOptions(dask=cluster.scheduler_address), kill_a_busy_worker)
                assert killed
                assert timeless(workspace.catalogue.all()) == site[1]
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def test_one_bad_page_keeps_its_text_and_is_tried_again(workspace, analysed, monkeypatch, caplog):
    fill(workspace, 3)
    with monkeypatch.context() as patch:
        real = reading.count_terms
        patch.setattr(reading, "count_terms", lambda title, *rest: real(title, *rest) if title != "Letter 2" else 1 / 0)
        first, second, third = analysed(workspace)
    assert first.keywords and third.keywords and second.text and not second.keywords
    assert f"{SITE}2 has no names or keywords" in caplog.text
    assert analysed(workspace)[1].keywords


def test_when_every_page_fails_the_analysis_fails(workspace, analysed, monkeypatch):
    monkeypatch.setattr(reading, "count_terms", None)
    with pytest.raises(DewdropError, match="record after record"):
        analysed(fill(workspace))


def test_a_record_without_text(workspace, analysed):
    store(workspace, f"{SITE}scan.pdf", Document("application/pdf"))
    [record] = analysed(workspace, remove_duplicates=True)
    assert record.published
    assert "/discover/1/" in record.friendly_url


def test_a_language_is_fetched_when_a_record_first_needs_it(workspace, analysed, monkeypatch):
    absent, find = set(data.OTHER_MODELS), data.find
    monkeypatch.setattr(data, "find", lambda name: None if name in absent else find(name))
    monkeypatch.setattr(data, "install", lambda name, progress=None: absent.discard(name) or find(name))
    analysed(fill(workspace, 2))
    assert absent == set(data.OTHER_MODELS)
    store(workspace, f"{SITE}de", text_document("", "Die Mühle wurde von Johann Schmidt gebaut und später verkauft."))
    assert analysed(workspace)[-1].entities.people == ["Johann Schmidt"]
    assert absent == {data.MODELS["fr"], data.MULTILINGUAL}


def test_a_language_whose_model_cannot_be_had_waits_for_the_next_analysis(workspace, analysed, monkeypatch, caplog):
    fill(workspace, 2)
    store(workspace, f"{SITE}de", text_document("", "Die Mühle wurde von Johann Schmidt gebaut und später verkauft."))

    def offline(*_):
        raise OSError("no network")

    with monkeypatch.context() as patch:
        real = data.find
        patch.setattr(data, "find", lambda name: None if name == data.MODELS["de"] else real(name))
        patch.setattr(data, "_fetch_model", offline)
        german = analysed(workspace)[-1]
    assert "Mühle" in german.keywords and not german.entities.people
    assert "no network" in caplog.text
    assert analysed(workspace)[-1].entities.people == ["Johann Schmidt"]


def test_what_is_found_during_the_crawl_is_not_found_again(workspace, analysed, in_process, model_calls, monkeypatch):
    monkeypatch.setattr(enrich, "local_workers", lambda *size: in_process)
    monkeypatch.setattr(enrich, "WORKER_CHARACTERS", 0)
    enricher = enrich.Enricher(fill(workspace, 5), AnalysisOptions())
    for number in range(1, 6):
        enricher.offer(number, letter(number))
    enricher.offer(6, text_document("Too much", "Word " * enrich.MAX_WAITING_CHARACTERS))
    wait_until(lambda: SpanCache(workspace.db).get(["Letter 5"]))
    enricher.close()
    assert "Too much" not in model_calls
    model_calls.clear()
    assert all(record.entities.people for record in analysed(workspace))
    assert model_calls == []


def test_in_a_large_collection_only_changed_pages_and_those_that_link_to_new_ones_are_read(
    workspace, analysed, monkeypatch
):
    def page(number, words=""):
        return html(f"Deed {number}", f'<h1>Deed {number}</h1><p>Of a mill{words}. <a href="/{number}.pdf">Scan</a>')

    monkeypatch.setattr(changes, "FEW_RECORDS", 10)
    store_pages(workspace, {f"/deed/{number}": page(number) for number in range(60)})
    analysed(workspace)
    store_pages(workspace, {"/deed/3": page(3, " and a weir")})
    store(workspace, SITE + "7.pdf", Document("application/pdf", "Scan", [Block("This indenture")]))
    read, whole = [], Cataloguer.read
    monkeypatch.setattr(Cataloguer, "read", lambda self, stored: read.append(stored.number) or whole(self, stored))
    found = timeless(analysed(workspace))
    assert read == [4, 8, 61]
    monkeypatch.setattr(changes, "VERSION", 0)
    assert timeless(analysed(workspace, synonyms=False) and analysed(workspace)) == found


def test_a_page_that_cannot_be_catalogued_stops_no_other(workspace, analysed, monkeypatch):
    fill(workspace, 5)
    clean = SiteTemplate.clean
    second = next(workspace.records.documents([2])).url
    monkeypatch.setattr(SiteTemplate, "clean", lambda self, url, of: [][0] if url == second else clean(self, url, of))
    assert [bool(record.text and record.friendly_url) for record in analysed(workspace)] == [True] * 5
