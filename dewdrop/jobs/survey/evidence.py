"""What a site's lists, totals and repositories show of how complete the job is."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from dewdrop import urls
from dewdrop.extract.iiif import COLLECTION, MANIFEST
from dewdrop.extract.strings import decode
from dewdrop.extract.xml import OAI_RECORD
from dewdrop.jobs.survey.broken_links import broken_links
from dewdrop.jobs.survey.pages import HTML, SitePages
from dewdrop.jobs.survey.totals import Totals
from dewdrop.learn.samples import Sample
from dewdrop.learn.totals import read_lone_list
from dewdrop.model import Coverage, Doubt, Evidence, EvidenceKind, FoundBy, Reason, Total
from dewdrop.plan.apply import Findings
from dewdrop.plan.model import Plan, TemplateKind
from dewdrop.store.completeness import SURVEY, coverages
from dewdrop.store.records import Stored
from dewdrop.store.searches import Searches

LONG_PAGE = 40  # Blocks and pictures. A site with no longer page, and no item, may truly have none.
_TEACH = "If it has items, show Dewdrop two of them with `dewdrop teach`."


class Holdings:
    """The items that are held, beside what the site says that there are."""

    def __init__(self, pages: SitePages, starts: set[int]) -> None:
        self._pages, self._workspace = pages, pages.workspace
        self._ways_in, self._longest = set(starts), 0
        self.totals = Totals()
        self.items: set[Hashable] = {
            one.number for one in self._workspace.records.found_by(FoundBy.ROW) if not one.gone
        }
        self.described: set[int | None] = set()
        """The records that a repository or a manifest names."""
        self._documents: set[int] = set()
        """The files that lists lead to."""
        forms = Searches(self._workspace.db).reports()
        self._searched = {pages.number_of(form.page) for form in forms if form.searched}
        for stored in self._workspace.records.documents(media_types=(MANIFEST, OAI_RECORD)):
            number = pages.number_of(stored.document.canonical) if stored.document.canonical else None
            self.described.add(number)
            if not number and stored.document.media_type == OAI_RECORD:
                self.described.add(stored.number)
                self.items.add(stored.number)

    def add(self, stored: Stored, findings: Findings, entries: Sequence[Hashable]) -> None:
        self.items.update(entries)
        self._longest = max(self._longest, len(stored.document.blocks) + len(stored.document.media))
        if findings.kind == TemplateKind.LIST or findings.links:
            self._ways_in.add(stored.number)
        self._note_list(stored.url, findings, entries)

    def _note_list(self, url: str, findings: Findings, entries: Sequence[Hashable] = ()) -> None:
        found = [(link, self._pages.find(link)) for link in findings.links]
        self._documents.update(record[0] for _, record in found if record and record[1] != HTML)
        if findings.total and (found or entries or self._pages.number_of(url) in self._searched):
            self.totals.add(url, findings.total, [*(record[0] if record else link for link, record in found), *entries])

    def _note_unrecorded_lists(self) -> None:
        """A list that is marked noindex gives no record, but its total counts."""
        for request, _, _ in self._workspace.queue.entries(reasons=[Reason.NOINDEX]):
            stored = self._workspace.pages.get(urls.key_of(request.url))
            if stored and "html" in stored.content_type and (page := self._workspace.pages.load(stored)):
                self._note_list(page.url, read_lone_list(Sample(page.url, decode(page)[0])))

    def coverage(self, plan: Plan, copies: Mapping[int, int], questions: Sequence[Doubt]) -> Coverage:
        self._note_unrecorded_lists()
        if len(self._documents) > len(self.items):
            self.items |= self._documents
        start = next(iter(self._pages.starts), "")
        crawls = [coverage for name, coverage in coverages(self._workspace).items() if name != SURVEY]
        searched = [total for crawl in crawls for total in crawl.totals]
        coverage = self.totals.weigh(self.items, copies, searched, Total(plan.size, start) if plan.size else None)
        if self.items and self.described.issuperset(self.items):
            coverage.evidence += self._repository_lists(crawls)
        # Where more was passed over than was taken, the plan may have chosen wrongly.
        coverage.doubts += [doubt for doubt in questions if doubt.count > len(self.items)]
        coverage.doubts += broken_links(self._pages, plan, self._ways_in)
        if not self.items and self._longest > LONG_PAGE:
            coverage.doubts.append(Doubt("no-items", "no item was recognised on the site", start, _TEACH))
        return coverage

    def _repository_lists(self, crawls: Sequence[Coverage]) -> Iterator[Evidence]:
        yield from (one for crawl in crawls for one in crawl.evidence if one.kind == EvidenceKind.REPOSITORY_LIST)
        for request, _, problem in self._workspace.queue.entries(reasons=[Reason.LISTING]):
            if problem and problem.detail == COLLECTION:
                yield Evidence(EvidenceKind.REPOSITORY_LIST, "a IIIF collection lists every item", request.url)
                return
