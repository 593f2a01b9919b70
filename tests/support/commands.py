"""Running Dewdrop as a user does."""

import json
import subprocess
import sys
from pathlib import Path

from dewdrop.jobs.summary import summarise
from dewdrop.store.workspace import Workspace
from tests.support.forking import run_forked

CHECKOUT = Path(__file__).parents[2]
DEWDROP = [sys.executable, "-m", "dewdrop"]
TIMEOUT = 240  # Just under the limit of a whole test, so that what the command printed is shown.


def dewdrop(*args, expect=0, **options):
    if options.keys() <= {"cwd"}:
        done = run_forked(list(map(str, args)), TIMEOUT, **options)
    else:
        done = subprocess.run([*DEWDROP, *map(str, args)], capture_output=True, text=True, timeout=TIMEOUT, **options)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Started(subprocess.Popen):
    def __exit__(self, *exception):
        if exception[0]:
            self.kill()
        super().__exit__(*exception)


def start(*args):
    return Started([*DEWDROP, *map(str, args)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def scrapy_crawl(spider, expect=0, **arguments):
    pairs = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
    done = run_forked(["crawl", spider, *pairs], TIMEOUT, cwd=CHECKOUT, program="scrapy")
    assert done.returncode == expect, done.stderr
    return done


def printed_records(folder, *args):
    return [json.loads(line) for line in dewdrop("records", "-w", folder, *args).stdout.split("\n") if line]


def records(folder):
    """The published records, read without the cost of another process."""
    with Workspace(folder) as workspace:
        return list(workspace.catalogue.published())


def reasons(folder):
    """The reason code of each address that has one."""
    with Workspace(folder) as workspace:
        return {entry.request.url: entry.problem.reason.value for entry in workspace.queue.entries() if entry.problem}


def status(folder):
    with Workspace(folder) as workspace:
        return summarise(workspace)


def gaps(folder):
    """How many of each reason."""
    return {gap.reason: gap.count for gap in status(folder).gaps}


def views(folder, url):
    """The states in which the browser saw a page."""
    with Workspace(folder) as workspace:
        return next(stored.document.views for stored in workspace.records.documents() if stored.url == url)
