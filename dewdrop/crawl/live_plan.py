"""The plan as it stands during a crawl. It is learned again each time that the site has doubled in size."""

from time import monotonic

from dewdrop.extract.strings import decode
from dewdrop.model import Document, Page, Progress
from dewdrop.plan.apply import kind_of, resolver
from dewdrop.plan.model import MediaSlot, Plan, Template, TemplateKind
from dewdrop.plan.recognition import paths_of, predict, recognise
from dewdrop.plan.tree import elements, parse
from dewdrop.store.workspace import Workspace

FIRST_RECORDS = 12  # A home page, a list, and enough items to compare.
COUNT_SECONDS = 1  # The items are counted for the line of progress this often.
LEAST_LINKS = 3


def _lists(template: Template) -> bool:
    return bool(template.entries) or (template.kind == TemplateKind.LIST and bool(template.links))


class LivePlan:
    def __init__(self, workspace: Workspace, progress: Progress) -> None:
        self._workspace, self._progress = workspace, progress
        self._load()

    def _load(self) -> None:
        self.plan, self.survey = self._workspace.plans.plan(), self._workspace.plans.survey()
        ruled = self._workspace.plans.rules().templates
        self._taught = Plan(templates=[one for one in ruled if one.controls])
        self._with_media = Plan(templates=[one for one in ruled if one.media])
        self._items, self._counted = 0, -float(COUNT_SECONDS)

    def catch_up(self) -> None:
        """When to learn depends only on what is stored, so a resumed crawl learns at the same pages."""
        if self._workspace.records.last_number() >= max(FIRST_RECORDS, 2 * self.survey.records):
            from dewdrop.jobs.survey.glance import glance

            glance(self._workspace, self._progress)
            self._load()

    def kind(self, url: str, document: Document) -> TemplateKind:
        return kind_of(self.plan, recognise(self.plan, url, paths_of(document)), url)

    def is_list(self, url: str, document: Document, is_view: bool = False) -> bool:
        """An early plan may be wrong, so this asks for a template with real entries, and a page with many links."""
        template = recognise(self.plan, url, paths_of(document))
        is_listed = template and _lists(template) and (is_view or template in predict(self.plan, url))
        return bool(is_listed) and sum(link.tag == "a" for link in document.links) >= LEAST_LINKS

    def taught_controls(self, url: str, document: Document) -> list[str]:
        """The XPath of each that a user has pointed out on pages like this one."""
        template = recognise(self._taught, url, paths_of(document)) if self._taught.templates else None
        return [control.select for control in template.controls] if template else []

    def given_media(self, url: str, document: Document) -> list[MediaSlot]:
        template = recognise(self._with_media, url, paths_of(document)) if self._with_media.templates else None
        return template.media if template else []

    def taught_links(self, page: Page, document: Document) -> set[str]:
        """Where those of them lead that are plain links."""
        if not (controls := self.taught_controls(page.url, document)):
            return set()
        root = parse(document.views[0] if document.views else decode(page)[0])
        resolve = resolver(root, page.url)
        links = (link for select in controls for link in elements(root, select) if link.get("href"))
        return set(filter(None, (resolve(link.get("href")) for link in links)))

    def expects_list(self, url: str) -> bool:
        templates = predict(self.plan, url)
        return bool(templates) and all(map(_lists, templates))

    def expects_item(self, url: str) -> bool:
        return any(kind_of(self.plan, template, url) == TemplateKind.ITEM for template in predict(self.plan, url))

    def items(self) -> int:
        return self._workspace.plans.count_items() + self.survey.entries

    def is_total_met(self) -> bool:
        total = self.plan.size or self.survey.total
        return bool(total) and self.items() == total

    def requests_expected(self, done: int) -> int:
        """One for each item that is still missing, or fewer if items have been coming several to a page."""
        self._recount()
        missing = max(0, (self.plan.size or self.survey.total or 0) - self._items)
        return min(missing, missing * done // self._items) if self._items else missing

    def _recount(self) -> None:
        if monotonic() >= self._counted + COUNT_SECONDS:
            self._items, self._counted = self.items(), monotonic()

    def figures(self) -> str:
        self._recount()
        total = self.plan.size or self.survey.total or 0
        of = f" of {total:,}" if total >= self._items and total else ""
        return f"{self._items:,}{of} {'item' if self._items == 1 and not of else 'items'}, " if self._items else ""
