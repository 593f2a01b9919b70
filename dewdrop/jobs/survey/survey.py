"""Learns a workspace's plan, reads each stored page through it, and stores the items, merges and evidence."""

from itertools import islice

import msgspec

from dewdrop.errors import passing_over
from dewdrop.jobs.survey.broken_rules import BrokenRules
from dewdrop.jobs.survey.copies import CopyFinder
from dewdrop.jobs.survey.entries import EntryRecords
from dewdrop.jobs.survey.evidence import Holdings
from dewdrop.jobs.survey.hashes import rehash
from dewdrop.jobs.survey.learning import Learning, learn_plan
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.model import Correction, Doubt, Progress, RecordKind, digest, no_progress
from dewdrop.plan.apply import Findings
from dewdrop.plan.model import Plan, Template, TemplateKind
from dewdrop.plan.recognition import paths_of, recognise
from dewdrop.store.completeness import SURVEY, coverages, put_coverage
from dewdrop.store.holds import HoldFinder
from dewdrop.store.plans import Found, Survey
from dewdrop.store.readings import Readings
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace

VERSION = 1
"""Raise it when a change to the code should make every workspace learn its plan again."""
STEP = "Reading pages through the plan"
BATCH = 100


def survey(workspace: Workspace, progress: Progress = no_progress) -> None:
    """It does nothing if the pages and the user's rules are as they were. The caller holds the workspace's lock."""
    rehash(workspace)
    # Read once: what the user says while this runs is not in its result, and must lead to another.
    rules, corrections = workspace.plans.rules(), dict(workspace.records.all_corrections())
    if workspace.plans.survey().inputs != _inputs(workspace, rules, corrections) or SURVEY not in coverages(workspace):
        pages = SitePages(workspace)
        _Survey(pages, learn_plan(pages, rules, progress), rules, corrections).run(progress)


def _inputs(workspace: Workspace, rules: Plan, corrections: dict[int, Correction]) -> str:
    decided = [(n, one.kind, one.is_distinct) for n, one in corrections.items() if one.kind or one.is_distinct]
    return _digest(Readings(workspace.db).state()[1], rules, decided)


def _digest(*values: object) -> str:
    return digest(msgspec.json.encode([VERSION, *values]))


class _Survey:
    def __init__(self, pages: SitePages, learning: Learning, rules: Plan, corrections: dict[int, Correction]) -> None:
        self._pages, self._workspace, self._plan = pages, pages.workspace, learning.plan
        self._rules, self._corrections = rules, corrections
        starts = [page for page in learning.pages if page.is_start]
        self._result = Survey(
            pages=len(learning.pages), questions=learning.questions, proposed=learning.proposed, rules=_digest(rules)
        )
        self._starts, self._failures = {page.number for page in starts}, list(learning.failures)
        self._holdings, self._broken = Holdings(pages, self._starts), BrokenRules(rules)
        self._copies = CopyFinder(pages, starts[0].language if starts else "")
        # Under the same rules, entries that a user has pointed out vanish only if the site has changed.
        is_guarded = self._workspace.plans.survey().rules == self._result.rules and any(
            one.entries for one in rules.templates
        )
        self._entries = EntryRecords(self._workspace, self._broken, is_guarded)
        self._kinds: dict[int, RecordKind] = {}
        self._versions = {one.name: _digest(self._plan.item_pattern, one) for one in self._plan.templates}

    def run(self, progress: Progress) -> None:
        workspace, pages, done = self._workspace, self._pages.html(), 0
        while batch := list(islice(pages, BATCH)):
            progress(STEP, done, self._result.pages)
            old = workspace.plans.found([stored.number for stored in batch])
            new = [(stored.number, self._read(stored, old.get(stored.number))) for stored in batch]
            workspace.plans.put_found((number, found) for number, found in new if found)
            done += len(batch)
        merges = self._copies.merges()
        self._kinds |= dict.fromkeys(self._copies.showing_items, RecordKind.ITEM) | dict.fromkeys(
            merges, RecordKind.PAGE
        )
        self._holdings.items.update(number for number, kind in self._kinds.items() if kind == RecordKind.ITEM)
        with workspace.transaction():
            HoldFinder(workspace).screen(self._entries.store())
            workspace.plans.put_found(self._broken.mended())
            workspace.plans.put_merges(merges)
            workspace.plans.put_kinds(self._kinds)
            self._conclude({number: merge.into for number, merge in merges.items()})

    def _conclude(self, copies: dict[int, int]) -> None:
        result, workspace = self._result, self._workspace
        coverage = self._holdings.coverage(self._plan, copies, result.questions)
        coverage.gaps += self._broken.gaps
        if self._failures:
            detail = "some pages could not be compared or read through the plan"
            coverage.doubts.append(Doubt("unread", detail, self._failures[0], "The workspace's log says why."))
        result.items, result.total = len(self._holdings.items), self._holdings.totals.largest
        result.inputs = _inputs(workspace, self._rules, self._corrections)
        result.records = workspace.records.last_number()
        put_coverage(workspace, SURVEY, coverage)
        workspace.plans.put(self._plan, result)

    def _read(self, stored: Stored, old: Found | None) -> Found | None:
        """Returns what is to be stored now."""
        template = recognise(self._plan, stored.url, paths_of(stored.document))
        is_described = stored.number in self._holdings.described and stored.number not in self._starts
        is_described = is_described and not self._plan.item_pattern and (not template or template.origin == "learned")
        version = self._versions[template.name] if template else self._plan.item_pattern
        fingerprint = digest(f"{version} {is_described} {stored.content_hash} {stored.body} {stored.url}")
        if old and old.fingerprint == fingerprint and not (template and template.entries):
            self._broken.compare(stored.number, stored.url, old.findings, old)
            self._take(stored, template, old.findings)
            return None
        if not (findings := self._pages.read(self._plan, template, stored)):
            self._failures.append(stored.url)
            findings, fingerprint = Findings(), ""
        if is_described and not findings.entries:
            findings.kind = TemplateKind.ITEM
        self._take(stored, template, findings)
        found = Found(findings, fingerprint)
        return None if old and self._broken.compare(stored.number, stored.url, old.findings, found) else found

    def _take(self, stored: Stored, template: Template | None, findings: Findings) -> None:
        with passing_over(stored.url, self._failures):
            self._count(stored, template, findings)

    def _count(self, stored: Stored, template: Template | None, findings: Findings) -> None:
        entries = self._entries.add(stored, template, findings.entries) if template else []
        findings.entries = []
        correction = self._corrections.get(stored.number)
        is_item = ((correction and correction.kind) or findings.kind).value == RecordKind.ITEM
        self._kinds[stored.number] = RecordKind.ITEM if is_item else RecordKind.PAGE
        if not (correction and (correction.is_distinct or correction.kind == RecordKind.PAGE)):
            self._copies.add(stored, findings, is_item)
        self._holdings.add(stored, findings, entries)
        self._result.count(findings.template, stored.number, len(entries) + is_item)
