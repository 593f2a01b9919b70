"""Whatever the order of steps, every standing decision shows everywhere, and the result is that of a fresh start."""

import csv
import gzip
import io
import json
import re
import shutil
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from msgspec import structs
from sqlalchemy import text

from dewdrop.export import ledger
from dewdrop.jobs.correct import read_revision
from dewdrop.jobs.export import export
from dewdrop.options.export import ExportOptions
from dewdrop.plan.model import Origin, Plan, Slot
from dewdrop.store.amendments import correction_of
from dewdrop.store.curation import Curation
from dewdrop.store.pages import Fetch
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.export.collection import files_of
from tests.support.site import html
from tests.support.stored import SITE, store_pages

THINGS = ["Quuxley weir", "Zorbax ferry", "Blivet forge", "Frobnitz quay", "Wibbleton lock", "Xyzzy barn"]
ITEMS = st.integers(0, len(THINGS) - 1)
FORMATS = ["jsonl", "csv", "rdfa", "site", "wacz", "omeka", "bagit"]
_MOMENT = re.compile(rb"\d{4}-\d\d-\d\d[T ][\d:]{8}")


def number_of(item):
    return item + 2


def unpacked(path):
    if path.suffix != ".wacz":
        return path.read_bytes()
    with ZipFile(path) as archive:
        return b"".join(
            gzip.decompress(archive.read(name)) if name.endswith(".gz") else archive.read(name)
            for name in archive.namelist()
        )


class AnyOrder(RuleBasedStateMachine):
    def __init__(self, analysed):
        super().__init__()
        self.analysed, self.workspace = analysed, Workspace(mkdtemp(), create=True)
        self.curation, self.edits = Curation(self.workspace, "curator"), [0] * len(THINGS)
        self.standing = {}
        """By decision in force: the item, what was decided on, and the value."""
        self.crawl()
        self.analyse()
        self.export(is_compared=False)

    def teardown(self):
        self.workspace.close()
        shutil.rmtree(self.workspace.folder)

    def page(self, item):
        before = (item - 1) % len(THINGS)
        rows = {"Date": 1900 + item + self.edits[item], "Limner": f"Hall, {'ABCDEF'[item]}.", "Box": f"B{item}"}
        return html(
            THINGS[item],
            f"<h1>{THINGS[item]}</h1><dl>{''.join(f'<dt>{label}<dd>{value}' for label, value in rows.items())}</dl>"
            f'<p>It stood {item + 2} miles below <a href="/item/{before}">{THINGS[before]}</a>, on the river.',
        )

    def decided(self, item, what):
        return next((value for *key, value in reversed(self.standing.values()) if key == [item, what]), None)

    def note(self, is_made, item, what, value):
        if is_made:
            self.standing[self.curation.log.latest(0, 1)[0].id] = item, what, value

    @rule(item=ITEMS)
    def edit_the_site(self, item):
        self.edits[item] += 10

    @rule()
    def crawl(self):
        listed = "".join(f'<li><a href="/item/{item}">{title}</a>' for item, title in enumerate(THINGS))
        pages = {"/all": html("All", f"<ul>{listed}</ul>")} | {f"/item/{n}": self.page(n) for n in range(len(THINGS))}
        store_pages(self.workspace, pages)
        for path, page in pages.items():
            url, body = SITE + path[1:], self.workspace.pages.keep_body(page.encode())
            answer = {"status": 200, "headers": {"content-type": "text/html"}, "body": body}
            self.workspace.pages.log(Fetch(crawl="site", generation=1, key=key_of(url), url=url, **answer))
        self.curation.follow_items()
        self.is_analysed = False

    @rule()
    def analyse(self):
        self.analysed(self.workspace)
        self.is_analysed = True

    @rule(term=st.sampled_from(["creator", "contributor", ""]))
    def map_a_label(self, term):
        self.workspace.plans.put_settings(Plan(labels={"limner": term}))
        self.analyse()

    @rule()
    def teach(self):
        learned = next(one for one in self.workspace.plans.plan().templates if one.kind == "item")
        slot = Slot(label="Box", term="identifier", select="//dd[3]", origin=Origin.TAUGHT)
        lesson = Plan(templates=[structs.replace(learned, origin=Origin.TAUGHT, fields=[slot])])
        self.note(self.curation.teach(lesson, "Taught"), None, "lesson", True)
        self.analyse()

    @rule(item=ITEMS, title=st.sampled_from(["A better title", "The right title"]))
    def correct(self, item, title):
        new = structs.replace(self.workspace.records.correction(number_of(item)), title=title)
        self.note(self.curation.decide({number_of(item): new}), item, "title", title)

    @precondition(lambda self: self.is_analysed)
    @rule(item=ITEMS, value=st.sampled_from(["Reed, Tom", "Roe, Ben"]))
    def upload(self, item, value):
        self.export(is_compared=False)
        with (self.workspace.discovery / "csv/records.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["number"] == str(number_of(item))]
        for row in rows:
            column = next(name for name in ("creator", "contributor", "Limner") if row.get(name))
            writer = csv.DictWriter(sheet := io.StringIO(), row)
            writer.writeheader()
            writer.writerow(row | {column: value})
            before = self.curation.log.count()
            read_revision(self.workspace, sheet.getvalue().encode(), "sheet.csv").apply(self.workspace)
            self.note(self.curation.log.count() > before, item, "limner", value)

    @rule(item=ITEMS, is_withheld=st.sampled_from([True, True, False]))
    def withhold(self, item, is_withheld):
        self.note(self.curation.amend([number_of(item)], withheld=is_withheld), item, "withheld", is_withheld)

    @precondition(lambda self: self.standing)
    @rule(which=st.integers(0, 9))
    def undo(self, which):
        decision = list(self.standing)[which % len(self.standing)]
        self.curation.undo(decision)
        if self.standing.pop(decision)[1] == "lesson":
            self.analyse()

    @precondition(lambda self: self.is_analysed)
    @rule(is_compared=st.just(True))
    def export(self, is_compared):
        export(self.workspace, ExportOptions(format=FORMATS))
        files = {path: unpacked(path).lower() for path in self.workspace.discovery.rglob("*") if path.is_file()}
        lines = map(json.loads, files[self.workspace.discovery / "jsonl/records.jsonl"].splitlines())
        titles = {line["number"]: line["title"] for line in lines}
        for item, title in enumerate(THINGS):
            if self.decided(item, "withheld"):
                assert [path for path, data in files.items() if title.split()[0].lower().encode() in data] == []
            else:
                title = (self.decided(item, "title") or title).lower()
                assert titles[number_of(item)] == title
                for page in (f"rdfa/{number_of(item)}.html", f"site/record/{number_of(item)}.html"):
                    assert title.encode() in files[self.workspace.discovery / page]
        if is_compared:
            assert self.timeless(self.workspace.discovery) == self.from_scratch()

    @staticmethod
    def timeless(folder):
        """The web archive and the bag's manifests hold checksums of what holds a time."""
        files = files_of(folder).items()
        return {name: _MOMENT.sub(b"", data) for name, data in files if not re.search("wacz|manifest-", name)}

    def from_scratch(self):
        """Of the capture, the user's rules and the log alone. Only the friendly addresses are kept, as promised."""
        folder = Path(mkdtemp())
        try:
            ignored = shutil.ignore_patterns("discovery", ledger.FOLDER)
            with Workspace(shutil.copytree(self.workspace.folder, folder / "w", ignore=ignored)) as fresh:
                for table in ("readings", "page_findings"):
                    fresh.db.write(text(f"delete from {table}"))
                fresh.db.write(text("update contents set analysis = null, correction = null"))
                fresh.db.write(text("delete from notes where topic = 'analysis' or name in ('plan', 'survey')"))
                numbers = range(1, fresh.records.last_number() + 1)
                for number, amendments in Curation(fresh).log.on_records(numbers).items():
                    fresh.records.correct(number, correction_of(amendments))
                self.analysed(fresh)
                export(fresh, ExportOptions(format=FORMATS))
                return self.timeless(fresh.discovery)
        finally:
            shutil.rmtree(folder)

    @invariant()
    def decisions_show(self):
        search = Search(self.workspace.db, self.workspace.catalogue)
        for item, record in enumerate(self.workspace.catalogue.some(list(map(number_of, range(len(THINGS)))))):
            assert record.withheld == bool(self.decided(item, "withheld"))
            assert record.title == (self.decided(item, "title") or THINGS[item])
            if limner := self.decided(item, "limner"):
                assert [one.value for one in record.fields if re.match("Hall,|Reed,|Roe,", one.value)] == [limner]
            if record.withheld and self.is_analysed:
                assert search.numbers(THINGS[item].split()[0]) == []


def test_links_to_a_record_follow_its_title_and_the_undoing_of_that(analysed):
    steps = AnyOrder(analysed)
    steps.correct(2, "A better title")
    steps.export(is_compared=True)
    steps.undo(0)
    steps.export(is_compared=True)
    steps.teardown()


@pytest.mark.parametrize("examples", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_the_order_of_steps_does_not_matter(analysed, examples):
    run_state_machine_as_test(
        lambda: AnyOrder(analysed), settings=settings(max_examples=examples, stateful_step_count=14)
    )
