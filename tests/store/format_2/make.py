"""How the sample was made: `python -m tests.store.format_2.make CHECKOUT`, with a checkout of f5db9f8.

It is a whole run on the gallery, with a corrected title, a corrected kind and a withheld item. Never make it again.
"""

import gzip
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.gallery import gallery
from tests.support.site import Site

HERE = Path(__file__).parent


def main(release):
    with tempfile.TemporaryDirectory() as folder, closing(Site(gallery())) as site:

        def dewdrop(*args):
            command = [sys.executable, "-m", "dewdrop", *args, "-w", "old"]
            return subprocess.check_output(command, cwd=folder, env=os.environ | {"PYTHONPATH": release})

        dewdrop("run", site.url, "--delay", "0", "--format", "csv")
        rows = f"url,title,kind\n{site.url}items/show/3,A corrected title,item\n{site.url}items/show/4,,page\n"
        Path(folder, "edited.csv").write_text(rows)
        dewdrop("correct", "edited.csv")
        dewdrop("withhold", f"{site.url}items/show/5")
        (HERE / "records.jsonl.gz").write_bytes(gzip.compress(dewdrop("records", "--all"), mtime=0))
        with closing(sqlite3.connect(Path(folder, "old/workspace.db"))) as db:
            db.execute("pragma wal_checkpoint(truncate)")
        (HERE / "workspace.db.gz").write_bytes(gzip.compress(Path(folder, "old/workspace.db").read_bytes(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
