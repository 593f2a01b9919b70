import pytest

from dewdrop.cli import display
from dewdrop.jobs.running import running
from dewdrop.progress import Estimator, in_words, report_bytes
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop


def last_line(reports):
    estimator = Estimator()
    return [str(estimator.measure(*report)) for report in reports][-1]


@pytest.mark.parametrize(
    ("reports", "line"),
    [
        ([("Loading", 0, None, 0)], "Loading"),
        ([("Reading", 0, 600, 0)], "Reading: 600 to do"),
        ([("Reading", 0, 600, 0), ("Reading", 5, 600, 1)], "Reading: 5 of 600"),
        ([("Reading", n, 600, n) for n in range(61)], "Reading: 60 of 600; about 9 minutes left"),
        # A resumed step gets no credit for what was done before.
        ([("Reading", 500, 600, 0), ("Reading", 510, 600, 30)], "Reading: 510 of 600; about 4 minutes left"),
        # A slow start is forgotten.
        ([("Reading", max(0, n - 300), 900, n) for n in range(601)], "Reading: 300 of 900; about 10 minutes left"),
        # One scan may take longer than the window.
        ([("Reading", n // 600, 13, n) for n in range(601)], "Reading: 1 of 13; about 2 hours left"),
        ([("Crawling", n, 100 + 5 * n, n) for n in range(51)], "Crawling: 50 of 350; at least 5 minutes left"),
        ([("Crawling", n, 80 if n else 1, n) for n in range(51)], "Crawling: 50 of 80; about 30 seconds left"),
        (
            [("Crawling: 0 items", 1, 41, 0), ("Learning", 0, None, 9), ("Crawling: 9 items", 11, 41, 10)],
            "Crawling: 9 items; about 30 seconds left",
        ),
        (
            [("Reading", 0, 9, 0), ("Crawling", 1, 2, 1), ("Reading", 0, 20, 1000), ("Reading", 10, 20, 1010)],
            "Reading: 10 of 20; about 10 seconds left",
        ),
    ],
)
def test_the_line_of_progress(reports, line):
    assert last_line(reports) == line


@pytest.mark.parametrize(
    ("seconds", "words"), [(0, "5 seconds"), (58, "1 minute"), (5400, "2 hours"), (3 * 86400, "3 days")]
)
def test_time_in_words(seconds, words):
    assert in_words(seconds) == words


def test_a_log_and_the_status_tell_how_long_is_left(tmp_path, monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(display, "monotonic", lambda: clock[0])
    monkeypatch.setattr("dewdrop.jobs.running.monotonic", lambda: clock[0])
    line = "Packing: 1.0 MB of 4.0 MB; about 3 minutes left"
    with (
        Workspace(tmp_path, create=True) as workspace,
        display.showing_progress() as shown,
        running(workspace, "export", shown) as job,
    ):
        for clock[0], done in ((0, 0), (60, 1_000_000)):
            report_bytes(job.progress, "Packing", done, 4_000_000)
        assert line in dewdrop("status", "-w", tmp_path).stdout
    assert line in capsys.readouterr().err
