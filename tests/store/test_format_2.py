"""A workspace of format 2 gains a plan from its stored pages, and keeps its numbers, addresses and decisions."""

import gzip
import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, printed_records

SAMPLE = Path(__file__).parent / "format_2"
KEPT = ("number", "url", "friendly_url", "title", "kind", "withheld", "fields", "files")


def test_it_opens_whole_and_gains_a_plan(tmp_path, analysed):
    (tmp_path / "workspace.db").write_bytes(gzip.decompress((SAMPLE / "workspace.db.gz").read_bytes()))
    before = list(map(json.loads, gzip.decompress((SAMPLE / "records.jsonl.gz").read_bytes()).splitlines()))
    opened = printed_records(tmp_path, "--all")
    assert [{key: new[key] for key in was} for was, new in zip(before, opened, strict=True)] == before

    template = tomllib.loads(dewdrop("plan", "-w", tmp_path).stdout)["template"][0]
    assert template["kind"] == "item" and "Photographer" in [slot["label"] for slot in template["field"]]
    with Workspace(tmp_path) as workspace:
        analysed(workspace)
    after = {record["number"]: record for record in printed_records(tmp_path, "--all")}
    published = [record for record in before if not record["left_out"]]
    assert "A corrected title" in [record["title"] for record in published]
    assert sum(bool(record["withheld"]) for record in published) == 1
    for was in published:
        assert {key: after[was["number"]][key] for key in KEPT} == {key: was[key] for key in KEPT}
    assert len(dewdrop("decisions", "-w", tmp_path).stdout.splitlines()) >= 2


def test_a_harvested_pages_links_no_longer_name_blocks_that_its_box_may_lack(tmp_path):
    file = tmp_path / "workspace.db"
    file.write_bytes(gzip.decompress((SAMPLE / "workspace.db.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("update records set source = 'harvest'")
    with Workspace(tmp_path) as workspace:
        assert {link.block for stored in workspace.records.documents() for link in stored.document.links} == {-1}
