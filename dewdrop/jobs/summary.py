"""A summary of a workspace, for the end of a job and for `dewdrop status`."""

import shlex
from pathlib import Path
from typing import Any

from msgspec import Struct

from dewdrop.escaping import counted, in_bytes
from dewdrop.export.changes import CHANGES_FILE, Difference, differences
from dewdrop.jobs.questions import Question, questions
from dewdrop.jobs.settings import as_flags, unusual
from dewdrop.model import Doubt, Evidence, FoundBy, Gap, Reason, RequestState
from dewdrop.store.completeness import completeness
from dewdrop.store.crawls import Crawl
from dewdrop.store.figures import Changes, Figures
from dewdrop.store.file_changes import FileChanges
from dewdrop.store.findings import CrawlFindings
from dewdrop.store.item_files import ItemFiles, item_files
from dewdrop.store.jobs import Job
from dewdrop.store.searches import FormReport, Searches
from dewdrop.store.settings import COLLECTION
from dewdrop.store.workspace import Workspace

FORMS_SHOWN, EXAMPLE_CHARACTERS = 8, 100  # So that the summary fits a terminal. The report has the rest.
ITEMS_SHOWN = 10
FEW_RECORDS = 3  # With fewer, the crawl hardly got past its first page.
GUIDES = {"DEPLOY.txt": "publish them", "IMPORT.txt": "import them"}
FOUND_BY = {
    FoundBy.LINK: "through links",
    FoundBy.SITEMAP: "only through sitemaps",
    FoundBy.FORM: "behind search forms",
    FoundBy.ROW: "as rows of search results",
    FoundBy.ENTRY: "as entries that share a page",
    FoundBy.HARVEST: "by harvesting",
    FoundBy.FOCUS: "by a focused crawl",
    FoundBy.SEMWEB: "as RDF",
    FoundBy.OAI: "through OAI-PMH",
    FoundBy.COPY: "in the copy, with no link to them",
}


class Left(Struct):
    """The addresses that gave no record for one reason, or the records that share one flaw."""

    reason: str
    explanation: str
    count: int
    example: str = ""


class Summary(Struct):
    workspace: str
    state: str
    """running, done, stopped or failed: that of the latest job."""
    job: Job | None
    crawls: list[Crawl]
    records: int
    by_source: dict[str, int]
    by_media_type: dict[str, int]
    duplicates: int
    lists: int
    withheld: int
    unanalysed: int
    changes: Changes | None
    file_changes: Changes | None
    differences: list[Difference]
    """The first records and files that the latest refresh found new, changed and gone."""
    settings: dict[str, dict[str, Any]]
    """The collection's and each site's, where they differ from the defaults."""
    completeness: str
    """complete, incomplete or unknown."""
    gaps: list[Gap]
    evidence: list[Evidence]
    doubts: list[Doubt]
    questions: list[Question]
    items: int
    estimate: tuple[int, int] | None
    verdict: str
    """The completeness in words."""
    files: int
    file_bytes: int
    item_files: ItemFiles | None
    requests: int
    done: int
    queued: int
    failed: int
    skipped: list[Left]
    flagged: list[Left]
    forms: list[FormReport]
    exports: list[str]
    report: str
    log: str


def summarise(workspace: Workspace) -> Summary:
    figures, job = Figures(workspace.db), workspace.jobs.latest()
    states, reasons = workspace.queue.tally(), CrawlFindings(workspace.db).skipped_counts()
    state: str = job.status if job else "done"
    folders = sorted(workspace.discovery.glob("[!.]*/"))
    reach = completeness(workspace)
    files, file_bytes = workspace.files.totals()
    return Summary(
        files=files,
        file_bytes=file_bytes,
        item_files=item_files(workspace),
        completeness=reach.verdict,
        gaps=reach.gaps,
        evidence=reach.evidence,
        doubts=reach.doubts,
        questions=questions(workspace, reach),
        items=workspace.plans.count_items(),
        estimate=reach.estimate,
        verdict=str(reach),
        workspace=str(workspace.folder),
        state="stopped" if state == "running" and not workspace.busy else state,
        job=job,
        crawls=workspace.crawls.all(),
        records=workspace.catalogue.count(),
        by_source=figures.published_by("source"),
        by_media_type=figures.published_by("media_type"),
        duplicates=figures.duplicates(),
        lists=figures.lists(),
        withheld=figures.withheld(),
        unanalysed=figures.unanalysed(),
        changes=(changes := figures.changes()),
        file_changes=FileChanges(workspace).counts(),
        differences=list(differences(workspace, ITEMS_SHOWN)) if changes else [],
        settings={owner: unusual(workspace.settings.of(owner)) for owner in workspace.settings.owners()},
        requests=figures.requests(),
        done=states[RequestState.DONE],
        queued=states[RequestState.QUEUED] + states[RequestState.LEASED],
        failed=states[RequestState.FAILED],
        skipped=[Left(why.value, why.explanation, n, figures.example(why)) for why, n in reasons.items()],
        flagged=[Left(problem.reason.value, str(problem), n) for problem, n in figures.flagged().items()],
        forms=Searches(workspace.db).reports(),
        exports=[str(folder) for folder in folders],
        report=str(report) if (report := workspace.folder / "report.html").exists() else "",
        log=str(workspace.log_file),
    )


def describe(summary: Summary) -> str:
    """What was found, what was left and why, where the files are and what to do next."""
    ways = ", ".join(f"{count:,} {FOUND_BY[FoundBy(source)]}" for source, count in summary.by_source.items())
    lines = [f"{counted(summary.records, 'record')} from {counted(summary.requests, 'request')}{ways and ': '}{ways}."]
    if summary.items:
        lines.append(f"Of the collection: {counted(summary.items, 'item')}.")
    if summary.files:
        lines.append(f"Saved: {counted(summary.files, 'file')}, {in_bytes(summary.file_bytes)}.")
    if summary.queued or summary.failed:
        lines.append(f"Addresses: {summary.done:,} done, {summary.queued:,} queued, {summary.failed:,} failed.")
    left_out = {"list page": summary.lists, "duplicate": summary.duplicates, "withheld record": summary.withheld}
    if any(left_out.values()):
        lines.append(f"Left out: {', '.join(counted(count, noun) for noun, count in left_out.items() if count)}.")
    lines += _changes(summary)
    if summary.forms:
        lines += ["", "Forms:", *(f"  {form}" for form in summary.forms[:FORMS_SHOWN])]
        if more := summary.forms[FORMS_SHOWN:]:
            lines.append(f"  The report lists {len(more):,} more.")
    if summary.flagged:
        lines += ["", "Records with a flaw:", *(f"{left.count:>8,}  {left.explanation}" for left in summary.flagged)]
    if summary.skipped:
        lines += ["", "Addresses that gave no record:"]
        for left in summary.skipped:
            lines.append(f"{left.count:>8,}  {left.explanation}, such as {left.example[:EXAMPLE_CHARACTERS]}")
    if summary.item_files:
        lines += ["", *_item_files(summary.item_files)]
    messages = [crawl.message for crawl in summary.crawls] + [summary.job.message if summary.job else ""]
    if messages := list(dict.fromkeys(filter(None, messages))):
        lines += ["", *messages]
    lines += ["", summary.verdict]
    for gap in summary.gaps:
        lines += [
            f"{gap.count:>8,}  {gap.explanation}, such as {gap.example[:EXAMPLE_CHARACTERS]}",
            f"{'':10}{gap.remedy}",
        ]
    for doubt in summary.doubts:
        lines += [f"In doubt: {doubt.detail} ({doubt.url[:EXAMPLE_CHARACTERS]}).", f"{'':10}{doubt.remedy}"]
    for question in summary.questions:
        lines += [f"{question.text} See {question.url[:EXAMPLE_CHARACTERS]}", f"{'':10}If so: {question.command}"]
    lines += ["", f"Workspace: {summary.workspace}", *(f"Files: {folder}" for folder in summary.exports)]
    for owner, values in summary.settings.items():
        lines += (
            [f"Settings of {'the ' + owner if owner == COLLECTION else owner}: {as_flags(values)}"] if values else []
        )
    if summary.report:
        lines.append(f"Report: {summary.report}")
    return "\n".join([*lines, f"Next: {advice(summary)}"])


def _changes(summary: Summary) -> list[str]:
    lines, unlisted = [], -len(summary.differences)
    for kind, heading, counts in (
        ("record", "At the last refresh", summary.changes),
        ("file", "Files at the last refresh", summary.file_changes),
    ):
        if counts:
            unlisted += counts.new + counts.changed + counts.gone
            lines.append(f"{heading}: {counts}.")
        for one in (one for one in summary.differences if one.kind == kind):
            title = f"{one.title[:EXAMPLE_CHARACTERS]}  " if one.title else ""
            lines.append(f"  {one.outcome:<8} {title}{one.url[:EXAMPLE_CHARACTERS]}")
    return [*lines, f"  {CHANGES_FILE} lists the rest."] if unlisted > 0 and summary.differences else lines


def _item_files(found: ItemFiles) -> list[str]:
    lines = [str(found)]
    for item in found.lacking[:ITEMS_SHOWN]:
        first, more = item.faults[0], f" (and {len(item.faults) - 1:,} more)" if item.faults[1:] else ""
        lines += [
            f"  {item.url[:EXAMPLE_CHARACTERS]}",
            f"    {first.url[:EXAMPLE_CHARACTERS]}: {first.explanation}{more}",
        ]
    if (rest := found.items - found.whole - ITEMS_SHOWN) > 0:
        lines.append(f"  The report lists {rest:,} more.")
    return lines


def advice(summary: Summary) -> str:
    where = f"-w {shlex.quote(summary.workspace)}"
    reasons = {left.reason for left in summary.skipped}
    if summary.state == "running":
        return "a job is running; wait for it to end."
    if summary.state != "done":
        return "run the same command again; it goes on from where it stopped."
    if not summary.records:
        return f"see {summary.log} for each request."
    if summary.records < FEW_RECORDS and reasons & {Reason.ROBOTS, Reason.NOFOLLOW, Reason.NOINDEX}:
        return "robots.txt or the pages' own marks keep crawlers out. If the site is yours, add --ignore-robots."
    if set(summary.by_source) == {FoundBy.SEMWEB}:
        return (
            f"query the triples with `dewdrop sparql {where} QUERY`, or run `dewdrop export {where} --format nquads`."
        )
    return ("close any gaps that you can. Then " if summary.gaps else "") + _next_step(summary, where)


def _next_step(summary: Summary, where: str) -> str:
    if summary.unanalysed:
        return f"run `dewdrop analyse {where}`, then `dewdrop export {where}`."
    if not summary.exports or (summary.job and summary.job.name == "analyse"):
        return f"run `dewdrop export {where}`."
    return f"look through the records with `dewdrop serve {where}`. {_uses(summary)}"


def _uses(summary: Summary) -> str:
    """What to do with the exports that there are."""
    steps = []
    for name, purpose in GUIDES.items():
        guides = [guide for folder in summary.exports if (guide := Path(folder, name)).exists()]
        if names := " or ".join(str(guide.relative_to(summary.workspace)) for guide in guides):
            steps.append(f"To {purpose}, follow {names}.")
    return " ".join(steps) or "The folders above are ready to use or hand over."
