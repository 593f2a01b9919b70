"""Runs `dewdrop` or `scrapy` in a fork of a process that has imported the libraries: most of a short command's time.

The command still has a process of its own, but analyses in it, with the models already loaded, and forks its workers.
Tests of starting, stopping and the environment use a fresh Python.
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PRELOADED = [
    *(__name__, "dewdrop.cli.main", "dewdrop.cli.crawling", "dewdrop.crawl.runner", "dewdrop.spiders.deepweb"),
    *("dewdrop.sources.forms.source", "dewdrop.sources.files.source", "dewdrop.jobs.analysis.analyse"),
    *("dewdrop.jobs.export", "scrapy.exporters", "tldextract", "sqlalchemy.dialects.sqlite", "rich.progress"),
    *("scrapy.cmdline", "dewdrop.pipelines.export", "dewdrop.jobs.publish", "tests.support.loaded"),
]
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(PRELOADED)


def _command(program, arguments, folder, environment, scratch):
    from scrapy.cmdline import execute

    from dewdrop import workers
    from dewdrop.cli.main import main
    from dewdrop.jobs.analysis import analyse
    from tests.support.loaded import InProcess

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(Path(scratch, name), os.O_WRONLY | os.O_CREAT), number)
    analyse.local_workers = lambda *size: InProcess()
    workers.START_METHOD = "fork"
    sys.argv, sys.path[:0] = [program, *arguments], filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    {"dewdrop": main, "scrapy": execute}[program]()


def start_forked(arguments, scratch, cwd=None, program="dewdrop", settings=None):
    """What it prints goes to the files stdout and stderr in `scratch`."""
    environment = {**os.environ, **(settings or {})}
    process = _CONTEXT.Process(target=_command, args=(program, arguments, cwd or Path.cwd(), environment, scratch))
    process.start()
    return process


def run_forked(arguments, timeout, **options):
    with TemporaryDirectory() as scratch:
        process = start_forked(arguments, scratch, **options)
        try:
            process.join(timeout)
        finally:
            process.kill()
            process.join()
        printed = (Path(scratch, name).read_text() for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)
