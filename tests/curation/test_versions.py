"""Crawls, edits, moves and decisions in any order. A decision must follow its item to each new version."""

import json
import random
import shutil
from dataclasses import dataclass
from tempfile import mkdtemp

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from msgspec import structs
from wordfreq import top_n_list

from dewdrop.jobs.export import export
from dewdrop.model import Analysis, FoundBy, Meta
from dewdrop.options.export import ExportOptions
from dewdrop.store.curation import Curation
from dewdrop.store.holds import HoldFinder
from dewdrop.store.search import Search
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.support.stored import SITE, store, text_document

WORDS = [word for word in top_n_list("en", 3000)[500:] if word.isalpha()]
CRAWL = "site:archive.test/"
ITEMS = st.integers(0, 4)


@dataclass
class Item:
    """One of the site's. The even ones are rows of a results page, known only by their words."""

    number: int
    edits: int = 0
    moves: int = 0
    has_copy: bool = False
    is_withheld: bool = False
    correction: str = ""

    @property
    def mark(self):
        return f"quux{'abcde'[self.number] * 3}"

    @property
    def title(self):
        return " ".join(random.Random(self.number).sample(WORDS, 4)).capitalize()

    def pages(self):
        text = " ".join([self.mark, *random.Random(-1 - self.number).sample(WORDS, 70), *WORDS[: self.edits]])
        if self.number % 2:
            yield f"{SITE}{self.moves}/{self.number}", text_document(self.title, self.title, text), FoundBy.LINK
        else:
            rows = [Meta("Title", self.title, source="row"), Meta("Notes", text, source="row")]
            document = text_document(self.title, self.title, text, metadata=rows)
            yield f"{SITE}search?row={self.number}.{self.edits}", document, FoundBy.ROW
        if self.has_copy:
            yield f"{SITE}print/{self.number}", text_document(self.title, self.title, f"{text} printed"), FoundBy.LINK


class Curating(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = Workspace(mkdtemp(), create=True)
        self.curation, self.items = Curation(self.workspace, "curator"), [Item(number) for number in range(5)]
        self.records, self.is_settled = {}, True
        self.crawl(is_cut_short=False)

    def teardown(self):
        self.workspace.close()
        shutil.rmtree(self.workspace.folder)

    @rule(which=ITEMS, change=st.sampled_from(["edit", "revert", "move", "copy"]))
    def change_the_site(self, which, change):
        item = self.items[which]
        item.edits = max(0, item.edits + (change == "edit") - (change == "revert"))
        item.moves += change == "move"
        item.has_copy |= change == "copy"

    @rule(is_cut_short=st.booleans())
    def crawl(self, is_cut_short):
        workspace, holds = self.workspace, HoldFinder(self.workspace)
        if crawl := workspace.crawls.get(CRAWL):
            workspace.crawls.begin_recrawl(crawl)
        for item in self.items:
            for position, (url, document, way) in enumerate(item.pages()):
                holds.screen([number := store(workspace, url, document, found_by=way)])
                self.records.update({} if position else {item.number: number})
        self.is_settled = not is_cut_short
        if self.is_settled:
            for key, _, _ in list(workspace.records.unseen(crawl := workspace.crawls.get(CRAWL))):
                workspace.records.mark_gone(key, crawl)
            self.curation.follow_items()

    @rule()
    def remove_duplicates(self):
        analyses = {}
        for stored in self.workspace.records.documents():
            is_print = "/print/" in stored.url
            original = self.records[int(stored.url[-1])] if is_print and self.is_settled else None
            analyses[stored.number] = Analysis(stored.document.title, stored.document.text, similar_to=original)
        self.workspace.records.put_analyses(analyses)
        self.curation.follow_items()

    @precondition(lambda self: self.is_settled)
    @rule(which=ITEMS, is_withheld=st.booleans())
    def withhold_or_release(self, which, is_withheld):
        self.curation.amend([self.records[which]], withheld=is_withheld)
        self.items[which].is_withheld = is_withheld

    @precondition(lambda self: self.is_settled)
    @rule(which=ITEMS, title=st.sampled_from(["A better title", "The right title"]), is_undone=st.booleans())
    def correct(self, which, title, is_undone):
        number = self.records[which]
        is_made = self.curation.decide(
            {number: structs.replace(self.workspace.records.correction(number), title=title)}
        )
        if is_made and is_undone:
            self.curation.undo(self.curation.log.latest(0, 1)[0].id)
        else:
            self.items[which].correction = title

    @rule()
    def export(self):
        export(self.workspace, ExportOptions(format=["jsonl"]))
        written = (self.workspace.discovery / "jsonl/records.jsonl").read_text()
        assert [item for item in self.items if item.is_withheld and item.mark in written] == []
        lines = {line["number"]: json.dumps(line | {"text": ""}) for line in map(json.loads, written.splitlines())}
        for item in self.items:
            if item.correction and self.is_settled:
                assert item.title not in lines.get(self.records[item.number], "")

    @invariant()
    def decisions_hold(self):
        published = {record.number: record for record in self.workspace.catalogue.published()}
        for item in self.items:
            if item.is_withheld:
                assert [one.url for one in published.values() if item.mark in one.text] == []
                assert not Search(self.workspace.db, self.workspace.catalogue).numbers(item.mark)
            elif self.is_settled:
                (record,) = self.workspace.catalogue.some([self.records[item.number]])
                assert not record.withheld, key_of(record.found_at)
                assert record.title == (item.correction or item.title)


TestCurating = Curating.TestCase
TestCurating.settings = settings(max_examples=12, stateful_step_count=20)
