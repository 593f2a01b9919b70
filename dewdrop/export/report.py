"""The report on a workspace: one page of bounded size, and a table of everything that was left out."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice

from dewdrop.escaping import cell, web_address
from dewdrop.export.changes import CHANGES_FILE, Difference, differences
from dewdrop.export.fields_report import FieldsReport, fields_report
from dewdrop.export.report_plot import Plot
from dewdrop.export.writer import render, resource
from dewdrop.model import FoundBy, Reason, now
from dewdrop.store.completeness import Completeness, completeness
from dewdrop.store.crawls import Crawl
from dewdrop.store.figures import Changes, Figures
from dewdrop.store.file_changes import FileChanges
from dewdrop.store.findings import Copy, CrawlFindings, Noted, SharedTitles
from dewdrop.store.item_files import ItemFiles, item_files, lacking_items
from dewdrop.store.searches import FormReport, Searches
from dewdrop.store.workspace import Workspace
from dewdrop.urls import Scope

SKIPPED_FILE = "skipped.csv"
SHOWN = 100
"""The most rows in any table of the page."""
PLOT_POINTS = 200  # Enough for a smooth line, at any size of crawl.
CSV_BATCH = 1000  # Rows held in memory at once.

WAYS = {
    FoundBy.LINK: "Reached by links",
    FoundBy.SITEMAP: "Listed only in sitemaps",
    FoundBy.FORM: "Behind search forms",
    FoundBy.ROW: "Only in search results",
    FoundBy.ENTRY: "As entries that share a page",
    FoundBy.HARVEST: "Harvested",
    FoundBy.FOCUS: "Found by a focused crawl",
    FoundBy.SEMWEB: "Found as RDF",
    FoundBy.OAI: "Listed by OAI-PMH",
    FoundBy.COPY: "In the copy, with no link to them",
}
HIDDEN = (FoundBy.SITEMAP, FoundBy.OAI, FoundBy.FORM, FoundBy.ROW, FoundBy.COPY)


@dataclass(frozen=True)
class Way:
    """One way of finding records, and how many it found. They are `hidden` if no link leads to them."""

    label: str
    records: int
    hidden: bool


@dataclass(frozen=True)
class ReportGroup:
    """The addresses that share a reason: how many, and the first of them."""

    reason: Reason
    count: int
    first: list[Noted]


@dataclass(frozen=True)
class Report:
    subject: str
    written: datetime
    crawls: list[Crawl]
    completeness: Completeness
    item_files: ItemFiles | None
    titles: dict[int, str]
    """Those of the first items that lack a file."""
    ways: list[Way]
    linked: int
    changes: Changes | None
    file_changes: Changes | None
    differences: list[Difference]
    plot: Plot
    forms: list[FormReport]
    broken: ReportGroup
    skipped: list[ReportGroup]
    flawed_count: int
    flawed: list[Noted]
    copy_count: int
    copies: list[Copy]
    list_count: int
    withheld: int
    shared_titles: SharedTitles
    fields: FieldsReport | None
    """None until the records have been analysed."""

    @property
    def records(self) -> int:
        return sum(way.records for way in self.ways)

    @property
    def hidden(self) -> int:
        return sum(way.records for way in self.ways if way.hidden)

    @property
    def linked_share(self) -> str:
        """The share of records that links reach, never rounded to all or nothing."""
        share = self.linked / (self.linked + self.hidden)
        return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def subject_of(workspace: Workspace) -> str:
    """What to call a collection: its site, if it has just one."""
    sites = {str(Scope.of(crawl.url)).rstrip("/") for crawl in workspace.crawls.all() if crawl.name.startswith("site:")}
    return sites.pop() if len(sites) == 1 else workspace.folder.name.removeprefix("dewdrop-")


def gather(workspace: Workspace) -> Report:
    figures, findings = Figures(workspace.db), CrawlFindings(workspace.db)
    by_source = figures.published_by("source")
    groups = {
        reason: ReportGroup(reason, count, list(islice(findings.skipped(reason), min(count, SHOWN))))
        for reason, count in findings.skipped_counts().items()
    }
    files = item_files(workspace)
    lacking = workspace.catalogue.some([item.number for item in files.lacking[:SHOWN]] if files else [])
    return Report(
        subject=subject_of(workspace),
        written=now(),
        crawls=workspace.crawls.all(),
        completeness=completeness(workspace),
        item_files=files,
        titles={record.number: record.title for record in lacking},
        ways=[Way(label, by_source[way], way in HIDDEN) for way, label in WAYS.items() if way in by_source],
        linked=by_source.get(FoundBy.LINK, 0),
        changes=figures.changes(),
        file_changes=FileChanges(workspace).counts(),
        differences=list(differences(workspace, SHOWN)),
        plot=Plot.of(findings.curve(PLOT_POINTS)),
        forms=Searches(workspace.db).reports(),
        broken=groups.pop(Reason.BROKEN, ReportGroup(Reason.BROKEN, 0, [])),
        skipped=list(groups.values()),
        flawed_count=sum(figures.flagged().values()),
        flawed=list(islice(findings.flawed(), SHOWN)),
        copy_count=figures.duplicates(),
        copies=list(islice(findings.copies(), SHOWN)),
        list_count=figures.lists(),
        withheld=figures.withheld(),
        shared_titles=findings.shared_titles(SHOWN),
        fields=None if figures.unanalysed() else fields_report(workspace),
    )


def body(
    report: Report, reword: Callable[[str], str] = str, form_button: Callable[[FormReport], str] | None = None
) -> str:
    """The report's sections, for any page that has `stylesheet()`. The browser has buttons in place of flags."""
    values = {"shown": SHOWN, "skipped_file": SKIPPED_FILE, "changes_file": CHANGES_FILE, "web_address": web_address}
    return render("report-body.html", report=report, reword=reword, form_button=form_button, **values).decode()


def stylesheet() -> str:
    return resource("report.css")


def page(report: Report, reword: Callable[[str], str] = str) -> bytes:
    """A whole page that loads nothing else."""
    return render("report.html", subject=report.subject, body=body(report, reword), stylesheet=stylesheet())


def skipped_table(workspace: Workspace, reword: Callable[[str], str] = str) -> Iterator[bytes]:
    """CSV with a line for each address that gave no record, duplicate, flawed record and file that an item lacks."""
    findings = CrawlFindings(workspace.db)
    skipped = chain(findings.skipped(), findings.lists())
    rows = chain(
        [("address", "outcome", "reason", "explanation", "detail", "linked from")],
        ((x.url, "no record", x.reason.value, x.reason.explanation, x.detail, x.parent) for x in skipped),
        ((x.url, "no record", "duplicate", "a copy of another page", x.original_url, "") for x in findings.copies()),
        ((x.url, "flawed record", x.reason.value, x.reason.explanation, x.detail, "") for x in findings.flawed()),
        (
            (x.url, "item lacks it", x.reason, x.explanation, "", item.url)
            for item in lacking_items(workspace)
            for x in item.faults
        ),
    )
    reword = lru_cache(reword)
    return _table((*row[:3], reword(row[3]), reword(row[4]), row[5]) for row in rows)


def changes_table(workspace: Workspace) -> Iterator[bytes]:
    """CSV with a line for each record and file that the latest refresh found new, changed or gone."""
    rows = ((x.url, x.kind, x.outcome, str(x.number or ""), x.title) for x in differences(workspace))
    return _table(chain([("address", "kind", "outcome", "number", "title")], rows))


def _table(rows: Iterator[Sequence[str]]) -> Iterator[bytes]:
    # Spreadsheets need the byte order mark to read UTF-8.
    yield "\ufeff".encode()
    while batch := list(islice(rows, CSV_BATCH)):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in batch)
        yield text.getvalue().encode(errors="replace")
