"""A private PostgreSQL server on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import free_port, program, wait_until

PASSWORD = "hush-hush-7"


class Postgres:
    def __init__(self):
        initdb = program("initdb")
        self._folder, self._port = Path(tempfile.mkdtemp()), free_port()
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        as_user = {"user": "postgres"} if os.geteuid() == 0 else {}
        (self._folder / "password").write_text(PASSWORD)
        if as_user:
            shutil.chown(self._folder, "postgres")
        quietly = {"cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **as_user}
        setup = ["-D", "data", "-U", "dewdrop", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-sync"]
        subprocess.run([initdb, *setup, "--locale", "C.UTF-8"], check=True, **quietly)
        listen = ["-D", "data", "-p", str(self._port), "-h", "127.0.0.1", "-k", "", "-F"]
        self._server = subprocess.Popen([program("postgres"), *listen], **quietly)
        wait_until(self._answers)

    def _url(self, name):
        return f"postgresql://dewdrop:{PASSWORD}@127.0.0.1:{self._port}/{name}"

    def _answers(self):
        try:
            self.execute("select 1")
        except psycopg.OperationalError:
            return False
        return True

    def execute(self, statement, values=None):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement, values)

    def new_database(self):
        name = f"collection{next(self._numbers)}"
        self.execute(f"create database {name}")
        return self._url(name)

    def drop_connections(self, url):
        self.execute("select pg_terminate_backend(pid) from pg_stat_activity where datname = %s", [url.split("/")[-1]])

    def close(self):
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()
        shutil.rmtree(self._folder)
