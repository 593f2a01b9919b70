"""Makes a record of each entry that is an item. It keeps that record though it is edited, or moves to another page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dewdrop.escaping import agreeing
from dewdrop.extract.head import indexing_rules
from dewdrop.extract.html import read_html
from dewdrop.extract.identity import content_hash
from dewdrop.extract.strings import opening_title, shorten
from dewdrop.items import RecordItem
from dewdrop.jobs.survey.broken_rules import LEAST_LOSSES, REMEDY, BrokenRules
from dewdrop.metadata.stated import letters
from dewdrop.model import Document, FoundBy, Gap, Page, digest
from dewdrop.plan.apply import Findings, apply_to_entry
from dewdrop.plan.entries import Entry
from dewdrop.plan.model import Template
from dewdrop.store.plans import Found
from dewdrop.store.records import Stored
from dewdrop.store.workspace import Workspace


@dataclass(eq=False)
class ListedEntry:
    """An entry, as read from the first page that has it."""

    url: str
    crawl: str
    document: Document
    content_hash: str
    findings: Findings
    key: str = ""


class EntryRecords:
    def __init__(self, workspace: Workspace, broken: BrokenRules, is_guarded: bool) -> None:
        """If it `is_guarded`, the loss of most entries is a broken rule, and they stay."""
        self._workspace, self._broken, self._is_guarded = workspace, broken, is_guarded
        self._listed: dict[str, ListedEntry] = {}

    def add(self, page: Stored, template: Template, entries: Sequence[Entry]) -> list[ListedEntry]:
        found = []
        for entry in entries:
            document = read_html(
                Page(page.url, entry.markup.encode("utf-8-sig", "replace"), "text/html", rendered=True)
            )
            if (identity := content_hash(document, "")) not in self._listed:
                findings = apply_to_entry(template, page.url, entry.markup)
                document.title = shorten(findings.title) or opening_title(document.blocks, page.url)
                document.views, document.is_entry, document.needs_script = [entry.markup], True, False
                document.language, document.robots_header = page.document.language, _robots(page.document)
                url = f"{page.url}#{entry.anchor}" if entry.anchor and "#" not in page.url else page.url
                self._listed[identity] = ListedEntry(url, page.crawl, document, identity, findings)
            found.append(self._listed[identity])
        return found

    def store(self) -> list[int]:
        """Returns the numbers of the records that are new or changed."""
        records, plans = self._workspace.records, self._workspace.plans
        old = records.found_by(FoundBy.ENTRY)
        numbers = {one.key: one.number for one in old}
        found = {number: one.findings for number, one in plans.all_found()} if old else {}
        by_content = {one.content_hash: one.key for one in sorted(old, key=lambda one: not one.gone)}
        for listed in self._listed.values():
            listed.key = by_content.get(listed.content_hash, "")
        taken = {listed.key for listed in self._listed.values()}
        self._match({key: found[number] for key, number in numbers.items() if key not in taken and number in found})
        kept = {listed.key for listed in self._listed.values()}
        lost = [one for one in old if one.key not in kept and not one.gone]
        if self._is_guarded and len(lost) > max(LEAST_LOSSES, len(kept & numbers.keys())):
            what = agreeing(len(lost), "entry no longer fits its rule", "entries no longer fit the rule for them")
            explanation = f"{what}, as if the site had been redesigned"
            self._broken.gaps.append(Gap("broken-rule", len(lost), lost[0].url, REMEDY, explanation))
            lost = []
        crawls, changed, read = {crawl.name: crawl for crawl in self._workspace.crawls.all()}, [], []
        for listed in self._listed.values():
            # No key is ever given twice, since no record is deleted.
            key = listed.key or digest(f"entry {listed.content_hash} {len(old)}")
            item = RecordItem(
                url=listed.url,
                key=key,
                document=listed.document,
                found_by=FoundBy.ENTRY,
                content_hash=listed.content_hash,
            )
            number, outcome = records.put(item, crawls[listed.crawl])
            changed += [number] if outcome != "same" else []
            new = Found(listed.findings)
            if number not in found or not self._broken.compare(number, listed.url, found[number], new):
                read.append((number, new))
        plans.put_found(read)
        for one in lost:
            records.mark_gone(one.key, crawls[one.crawl])
        return changed

    def _match(self, old: dict[str, Findings]) -> None:
        """An edited entry is known by its identifier, or else its title, unless another edited one shares that."""
        for name_of in (_identifier, lambda findings: letters(findings.title)):
            new = [listed for listed in self._listed.values() if not listed.key]
            uses, keys = Counter(name_of(listed.findings) for listed in new), defaultdict(list)
            for key, findings in old.items():
                keys[name_of(findings)].append(key)
            for listed in new:
                if (name := name_of(listed.findings)) and uses[name] == len(keys[name]) == 1:
                    before, after = _identifier(old[keys[name][0]]), _identifier(listed.findings)
                    if before == after or not (before and after):
                        listed.key = keys[name][0]
                        del old[listed.key]


def _identifier(findings: Findings) -> str:
    """One that is only inferred may be the entry's position in its list."""
    values = (stated.value for stated in findings.fields or () if stated.term == "identifier")
    return next((value for value in values if not value.strip(".()[]#").isdigit()), "")


def _robots(page: Document) -> str:
    return "\n".join(f"{robot}: {limits}" for robot, limits in indexing_rules(page).items())
