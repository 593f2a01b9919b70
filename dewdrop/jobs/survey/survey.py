"""Learns a workspace's plan, reads each stored page through it, and stores the items, merges and evidence."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

import msgspec

from dewdrop import urls
from dewdrop.extract.iiif import COLLECTION, MANIFEST
from dewdrop.extract.media import DESCRIBED_BY, is_document, named_type, picture_identity
from dewdrop.extract.strings import decode
from dewdrop.extract.xml import OAI_RECORD
from dewdrop.jobs.survey.doubts import broken_links
from dewdrop.jobs.survey.entries import EntryRecords, Listed
from dewdrop.jobs.survey.hashes import rehash
from dewdrop.jobs.survey.learning import Learning, learn_plan
from dewdrop.jobs.survey.pages import HTML, SitePages
from dewdrop.jobs.survey.totals import Totals
from dewdrop.learn.merges import Merge, Shown, find_merges
from dewdrop.learn.samples import Sample
from dewdrop.learn.totals import read_lone_list
from dewdrop.metadata.stated import letters
from dewdrop.model import (
    Coverage,
    Doubt,
    Evidence,
    EvidenceKind,
    FoundBy,
    Progress,
    Reason,
    RecordKind,
    Total,
    digest,
    no_progress,
)
from dewdrop.plan.apply import Findings, apply, kind_of
from dewdrop.plan.model import Template, TemplateKind
from dewdrop.plan.recognition import paths_of, recognise
from dewdrop.store.completeness import SURVEY, coverages, put_coverage
from dewdrop.store.holds import HoldFinder
from dewdrop.store.plans import Census, Found, Survey
from dewdrop.store.readings import Readings
from dewdrop.store.records import Stored
from dewdrop.store.searches import Searches
from dewdrop.store.workspace import Workspace

VERSION = 1
"""Raise it when a change to the code should make every workspace learn its plan again."""
STEP = "Reading pages through the plan"
BATCH, SAMPLES = 100, 5
LONG_PAGE = 40  # Blocks and pictures. A site with no longer page, and no item, may truly have none.
_TEACH = "If it has items, show Dewdrop two of them with `dewdrop teach`."


def survey(workspace: Workspace, progress: Progress = no_progress) -> None:
    """It does nothing if the pages and the user's rules are as they were. The caller holds the workspace's lock."""
    rehash(workspace)
    if workspace.plans.survey().inputs == _inputs(workspace) and SURVEY in coverages(workspace):
        return
    pages = SitePages(workspace)
    _Survey(pages, learn_plan(pages, workspace.plans.rules(), progress), progress).run()


def _inputs(workspace: Workspace) -> str:
    decided = [
        (number, one.kind, one.is_distinct)
        for number, one in workspace.records.all_corrections()
        if one.kind or one.is_distinct
    ]
    return digest(msgspec.json.encode([VERSION, Readings(workspace.db).state()[1], workspace.plans.rules(), decided]))


def glance(workspace: Workspace, progress: Progress = no_progress) -> None:
    """During a crawl: learn the plan and count by it. No entry becomes a record until the whole site has been seen."""
    pages = SitePages(workspace)
    learning = learn_plan(pages, workspace.plans.rules(), progress)
    plan, result, kinds = learning.plan, Survey(pages=len(learning.pages), questions=learning.doubts), {}
    entries: set[str] = set()
    for page in learning.pages:
        template = recognise(plan, page.url, page.paths)
        kinds[page.number] = (
            RecordKind.ITEM if kind_of(plan, template, page.url) == TemplateKind.ITEM else RecordKind.PAGE
        )
        findings = Findings()
        if template and (template.entries or template.total) and (stored := pages.get(page.number)):
            findings = apply(plan, template, page.url, pages.views(stored))
            entries.update(digest(entry.markup) for entry in findings.entries)
            result.total = max(result.total or 0, findings.total or 0) or None
        _count(result, template, page.number, len(findings.entries) + (kinds[page.number] == RecordKind.ITEM))
    result.entries = max(0, len(entries) - len(workspace.records.found_by(FoundBy.ENTRY)))
    result.records = workspace.records.last_number()
    with workspace.transaction():
        workspace.plans.put_kinds(kinds)
        result.items = workspace.plans.count_items() + result.entries
        workspace.plans.put(plan, result)


def _count(result: Survey, template: Template | None, number: int, items: int) -> None:
    census = result.templates.setdefault(template.name if template else "", Census())
    census.pages, census.items = census.pages + 1, census.items + items
    census.samples += [number] if len(census.samples) < SAMPLES else []


def _hashes(texts: Sequence[str]) -> frozenset[int]:
    return frozenset(int(digest(text)[:15], 16) for text in texts if text)


class _Survey:
    def __init__(self, pages: SitePages, learning: Learning, progress: Progress) -> None:
        self._pages, self._workspace, self._progress = pages, pages.workspace, progress
        self._plan, self._doubts = learning.plan, learning.doubts
        self._result = Survey(pages=len(learning.pages))
        self._ways_in = {page.number for page in learning.pages if page.is_start}
        self._entries, self._totals = EntryRecords(pages.workspace), Totals()
        self._shown: list[Shown] = []
        self._kinds: dict[int, RecordKind] = {}
        self._items: set[Hashable] = set()
        self._documents: set[int] = set()
        """The files that lists lead to."""
        self._described: set[int | None] = set()
        """The pages that a repository or a manifest names."""
        forms = Searches(pages.workspace.db).reports()
        self._searched = {pages.number_of(form.page) for form in forms if form.searched}
        self._language, self._longest = "", 0
        self._corrections = dict(pages.workspace.records.all_corrections())
        self._versions = {
            one.name: digest(msgspec.json.encode([VERSION, self._plan.item_pattern, one]))
            for one in self._plan.templates
        }

    def run(self) -> None:
        workspace = self._workspace
        self._note_other_records()
        pages, done = self._pages.html(), 0
        while batch := list(islice(pages, BATCH)):
            self._progress(STEP, done, self._result.pages)
            old = workspace.plans.found([stored.number for stored in batch])
            new = [(stored.number, self._read(stored, old.get(stored.number))) for stored in batch]
            workspace.plans.put_found((number, found) for number, found in new if found is not old.get(number))
            done += len(batch)
        self._read_unrecorded_lists()
        merges = self._merge()
        with workspace.transaction():
            HoldFinder(workspace).screen(self._entries.store())
            workspace.plans.put_merges(merges)
            workspace.plans.put_kinds(self._kinds)
            put_coverage(workspace, SURVEY, self._coverage(merges))
            self._result.inputs, self._result.records = _inputs(workspace), workspace.records.last_number()
            workspace.plans.put(self._plan, self._result)

    def _note_other_records(self) -> None:
        self._items.update(one.number for one in self._workspace.records.found_by(FoundBy.ROW) if not one.gone)
        for stored in self._workspace.records.documents(media_types=(MANIFEST, OAI_RECORD)):
            number = self._pages.number_of(stored.document.canonical) if stored.document.canonical else None
            self._described.add(number)
            if not number and stored.document.media_type == OAI_RECORD:
                self._described.add(stored.number)
                self._items.add(stored.number)

    def _read(self, stored: Stored, old: Found | None) -> Found:
        template = recognise(self._plan, stored.url, paths_of(stored.document))
        is_described = (
            stored.number in self._described and stored.number not in self._ways_in and not self._plan.item_pattern
        )
        fingerprint = digest(
            f"{template and self._versions[template.name]} {self._plan.item_pattern} {is_described} {stored.content_hash} {stored.body} {stored.url}"
        )
        if old and old.fingerprint == fingerprint and not (template and template.entries):
            found = old
        else:
            found = Found(apply(self._plan, template, stored.url, self._pages.views(stored)), fingerprint)
            if is_described and not found.findings.entries:
                found.findings.kind = TemplateKind.ITEM
        self._take(stored, template, found.findings)
        return found

    def _take(self, stored: Stored, template: Template | None, findings: Findings) -> None:
        document, correction = stored.document, self._corrections.get(stored.number)
        entries: list[Listed] = self._entries.add(stored, template, findings.entries) if template else []
        findings.entries = []
        is_item = (
            correction.kind == RecordKind.ITEM if correction and correction.kind else findings.kind == TemplateKind.ITEM
        )
        self._kinds[stored.number] = RecordKind.ITEM if is_item else RecordKind.PAGE
        self._items.update(entries)
        self._longest = max(self._longest, len(document.blocks) + len(document.media))
        self._language = document.language if stored.number in self._ways_in and not self._language else self._language
        self._ways_in.update([stored.number] if findings.kind == TemplateKind.LIST or findings.links else [])
        is_foreign = findings.kind == TemplateKind.PAGE and document.language[:2].lower() not in (
            "",
            self._language[:2].lower(),
        )
        if (is_item or is_foreign or findings.kind == TemplateKind.COPY) and not (
            correction and correction.is_distinct
        ):
            self._shown.append(self._shown_by(stored, findings))
            self._shown[-1].is_page = is_foreign and not is_item
        self._note_list(stored.url, findings, entries)
        _count(self._result, template, stored.number, len(entries) + is_item)

    def _note_list(self, url: str, findings: Findings, entries: Sequence[Listed] = ()) -> None:
        listed = [self._pages.number_of(link) or link for link in findings.links]
        types = map(self._pages.type_of, findings.links)
        self._documents.update(
            number for number, kind in zip(listed, types, strict=True) if isinstance(number, int) and kind != HTML
        )
        if findings.total and (listed or entries or self._pages.number_of(url) in self._searched):
            self._totals.add(url, findings.total, [*listed, *entries])

    def _read_unrecorded_lists(self) -> None:
        """A list that is marked noindex gives no record, but its total counts."""
        for request, _, _ in self._workspace.queue.entries(reasons=[Reason.NOINDEX]):
            stored = self._workspace.pages.get(urls.key_of(request.url))
            if stored and "html" in stored.content_type and (page := self._workspace.pages.load(stored)):
                self._note_list(page.url, read_lone_list(Sample(page.url, decode(page)[0])))

    def _shown_by(self, stored: Stored, findings: Findings) -> Shown:
        document, number_of = stored.document, self._pages.number_of
        pictures = [media.url for media in document.media] if findings.pictures is None else findings.pictures
        files = [link.url for link in document.links if link.rel == DESCRIBED_BY or is_document(named_type(link.url))]
        files += [media.url for media in document.media if media.tag != "img"]
        translations = (
            link.url
            for link in document.links
            if link.tag == "link" and "alternate" in link.rel and not link.media_type.endswith(("xml", "json"))
        )
        return Shown(
            stored.number,
            stored.url,
            urls.family_of(stored.url),
            findings.kind == TemplateKind.COPY,
            min(_hashes([letters(findings.title or document.title)]), default=0),
            _hashes([letters(stated.value) for stated in findings.fields or () if stated.term != "title"]),
            _hashes([*map(picture_identity, pictures), *map(urls.identity, files)]),
            document.language,
            document.canonical,
            tuple(filter(None, map(number_of, translations))),
            tuple({number for link in document.links if link.tag == "a" and (number := number_of(link.url))}),
        )

    def _merge(self) -> dict[int, Merge]:
        # The site's guide, or its logo, tells no page from another.
        uses = Counter(file for page in self._shown for file in page.files)
        common = {file for file, count in uses.items() if count > max(SAMPLES, len(self._shown) / 2)}
        for page in self._shown:
            page.files -= common
        merges = find_merges(self._shown, self._language, urls.key_of)
        # A page of a template of copies is an item itself if nothing else shows that item.
        self._kinds |= {page.number: RecordKind.ITEM for page in self._shown if not page.is_page} | dict.fromkeys(
            merges, RecordKind.PAGE
        )
        self._items.update(number for number, kind in self._kinds.items() if kind == RecordKind.ITEM)
        return merges

    def _coverage(self, merges: dict[int, Merge]) -> Coverage:
        start = next(iter(self._pages.starts), "")
        items = self._items | self._documents if len(self._documents) > len(self._items) else self._items
        crawls = [coverage for name, coverage in coverages(self._workspace).items() if name != SURVEY]
        coverage = self._totals.weigh(
            items,
            {number: merge.into for number, merge in merges.items()},
            [total for crawl in crawls for total in crawl.totals],
            Total(self._plan.size, start) if self._plan.size else None,
        )
        if items and self._described.issuperset(items):
            coverage.evidence += self._repository_lists(crawls)
        self._result.items, self._result.total = len(items), self._totals.largest
        self._result.questions = self._doubts
        coverage.doubts += [doubt for doubt in self._doubts if doubt.count > len(items)]
        coverage.doubts += broken_links(self._pages, self._plan, self._ways_in)
        if not items and self._longest > LONG_PAGE:
            coverage.doubts.append(Doubt("no-items", "no item was recognised on the site", start, _TEACH))
        return coverage

    def _repository_lists(self, crawls: Sequence[Coverage]) -> Iterator[Evidence]:
        yield from (one for crawl in crawls for one in crawl.evidence if one.kind == EvidenceKind.REPOSITORY_LIST)
        for request, _, _ in islice(
            (
                entry
                for entry in self._workspace.queue.entries(reasons=[Reason.LISTING])
                if entry.problem and entry.problem.detail == COLLECTION
            ),
            1,
        ):
            yield Evidence(EvidenceKind.REPOSITORY_LIST, "a IIIF collection lists every item", request.url)
