import itertools
import os
import resource
import signal
import sys

import pytest

from dewdrop.errors import DewdropError, Interrupted
from dewdrop.export import staging
from dewdrop.export.raw import RawWriter
from dewdrop.jobs.export import export
from dewdrop.model import Correction
from dewdrop.options.export import ExportOptions
from tests.export.collection import PUBLISHED, exported, files_of, fill
from tests.support.commands import gaps


@pytest.fixture
def good(workspace):
    fill(workspace)
    return files_of(exported(workspace, "rdfa", "csv", publisher="First"))


def test_an_interrupted_export_changes_nothing(workspace, good):
    def stop(step, done, total):
        if done == 3:
            raise Interrupted

    with pytest.raises(Interrupted):
        export(workspace, ExportOptions(publisher="Second"), stop)
    assert files_of(workspace.discovery) == good


@pytest.mark.parametrize("room", [0, 1500, 4000])
def test_a_disk_that_refuses_more_gives_a_message_and_changes_nothing(workspace, good, room):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(DewdropError, match=r"failed: File too large\. Any earlier export is still whole"):
            export(
                workspace,
                ExportOptions(format=["csv", "rdfa"], publisher="Second"),
                lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1])),
            )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert files_of(workspace.discovery) == good


def stage_until_killed(parent, step):
    """Replace two folders in a child that is killed at its nth operation on files. Returns whether it was."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == signal.SIGKILL
    try:
        steps = itertools.count()
        sys.addaudithook(
            lambda event, _: (
                event.startswith(("open", "os.re", "os.rm", "os.mk", "ctypes.dlopen"))
                and next(steps) == step
                and os.kill(os.getpid(), signal.SIGKILL)
            )
        )
        with staging.staged(parent) as stage:
            write_folders(stage, "new")
    finally:
        os._exit(0)


def write_folders(parent, text):
    for folder, file in itertools.product("ab", "12"):
        (parent / folder).mkdir(parents=True, exist_ok=True)
        (parent / folder / file).write_text(text)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_kill_at_any_step_leaves_each_folder_whole(tmp_path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(staging, "_exchange", lambda *_: False)
    whole = [{"1": text, "2": text} for text in (b"old", b"new")]
    for step in itertools.count():
        write_folders(parent := tmp_path / str(step), "old")
        if not stage_until_killed(parent, step):
            break
        if can_exchange:
            assert files_of(parent / "a") in whole and files_of(parent / "b") in whole
        with staging.staged(parent):
            pass
        assert sorted(path.name for path in parent.iterdir()) == ["a", "b"]
        assert files_of(parent / "a") in whole and files_of(parent / "b") in whole
    least_steps = 15  # With fewer, the kills did not reach each file operation.
    assert step > least_steps and set(files_of(parent).values()) == {b"new"}


def test_settings_are_remembered_until_cleared(workspace, good):
    assert files_of(exported(workspace, "rdfa", "csv")) == good
    exported(workspace, "raw", base_url="new.test/archive/index.html", publisher="")
    page = (exported(workspace, "rdfa") / "rdfa/1.html").read_text()
    assert "http://new.test/archive/discover/1/" in page and "First" not in page


def test_withholding_everything_empties_the_export(workspace, good):
    for number in PUBLISHED:
        workspace.records.correct(number, Correction(withheld=True))
    assert set(files_of(exported(workspace, "rdfa") / "rdfa")) == {
        "index.html",
        "style.css",
        "DEPLOY.txt",
        "sitemap.xml",
    }


def test_nothing_to_export(workspace):
    with pytest.raises(DewdropError, match="no records"):
        exported(workspace, "rdfa")


def test_a_crawl_with_no_records_can_still_export_its_triples(workspace):
    assert set(files_of(exported(workspace, "warc", smush=True))) == {
        "warc/crawl.warc.gz",
        "nquads/data.nq",
        "nquads/memory.nt",
    }


def test_a_record_that_cannot_be_written_is_a_gap_and_stops_no_other(workspace, good, monkeypatch):
    written = RawWriter.write
    monkeypatch.setattr(RawWriter, "write", lambda self, one: [][0] if one.record.number == 2 else written(self, one))
    assert set(files_of(exported(workspace, "raw", publisher="Second") / "raw")) == {f"{n}.xml" for n in (1, 3, 4, 5)}
    assert gaps(workspace.folder)["not-exported"] == 1
    monkeypatch.undo()
    assert (exported(workspace, "raw") / "raw/2.xml").exists()
    assert "not-exported" not in gaps(workspace.folder)


@pytest.mark.parametrize("value", ["http://[bad", "http://exa℀mple.test/a"])
def test_a_value_that_only_looks_like_an_address_is_text(workspace, good, value):
    workspace.records.correct(1, Correction(values={"rights": [value], "source": [value]}))
    assert (exported(workspace, "site", "dspace") / "site/record/1.html").exists()
    assert "not-exported" not in gaps(workspace.folder)
