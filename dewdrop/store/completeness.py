"""How complete a workspace's crawls are, and what is known to be missing."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct, convert, to_builtins
from sqlalchemy import func, select, text

from dewdrop.escaping import agreeing
from dewdrop.model import Coverage, Doubt, Evidence, EvidenceKind, Gap, Reason, RequestState
from dewdrop.store.catalogue import UNPUBLISHED_NUMBERS
from dewdrop.store.crawls import Crawl
from dewdrop.store.figures import Figures
from dewdrop.store.files import DAMAGED
from dewdrop.store.findings import CrawlFindings
from dewdrop.store.item_files import saved_from
from dewdrop.store.schema import HAS_REASON, IS_FLAWED, crawls, records, requests
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

AGAIN = "Run the same command again."
SEARCH_DOUBT = "search"
"""The kind of doubt that a search by words leaves. A repository's list settles it."""
LOST_LIST = "broken-list"
"""That which a list's lost page leaves. No total settles it, since the total may be that of a part."""
SURVEY = "survey"
"""Stands for a crawl's name, for what the plan shows of the whole site."""
NOT_EXPORTED = ("export", "failed")
_TOPIC = "coverage"
_OWNER = "If the site is yours, add --ignore-robots."
REMEDIES = {
    Reason.SERVER_ERROR: AGAIN,
    Reason.ERROR_PAGE: AGAIN,
    Reason.UNREACHABLE: AGAIN,
    Reason.ROBOTS_UNAVAILABLE: AGAIN,
    Reason.TIMEOUT: "Raise --timeout.",
    Reason.TOO_LARGE: "Raise --max-size.",
    Reason.TOO_DEEP: "Raise --depth.",
    Reason.CERTIFICATE: "If you trust the site, add --insecure.",
    Reason.PRIVATE_ADDRESS: "If that network is yours, set --private-addresses to allow.",
    Reason.REFUSED: "Ask the site's owner to let Dewdrop in. Then run the same command again.",
    Reason.LOGIN: "Dewdrop never signs in. Ask the site's owner to open these pages.",
    Reason.TERMS: "Read the terms and, if you agree, add --accept-terms.",
    Reason.NOT_IN_COPY: "If another copy of the site has them, read that into this workspace too.",
    Reason.ROBOTS: _OWNER,
    Reason.NOFOLLOW: _OWNER,
    Reason.NEEDS_BROWSER: "Install Chromium, and add --refresh.",
    Reason.TRUNCATED: "Add --refresh, to fetch them again.",
}
_COUNTED_BY_SOURCE = ("search", "survey", "probe", "sitemap", "guess", "script", "part")
"""The labels of requests that are guesses, or whose failures their source weighs for itself."""


class Completeness(Struct):
    verdict: Literal["complete", "incomplete", "unknown"]
    gaps: list[Gap]
    evidence: list[Evidence] = []
    doubts: list[Doubt] = []
    estimate: tuple[int, int] | None = None
    """The fewest and the most records that there probably are."""

    def __str__(self) -> str:
        if self.verdict == "complete":
            return f"Complete: nothing is known to be missing, and {self.evidence[0].detail}."
        if self.verdict == "incomplete":
            return "Incomplete: something on the site was not fetched, searched or saved."
        guess = " There are probably between {:,} and {:,} records.".format(*self.estimate) if self.estimate else ""
        return f"Completeness unknown: nothing is known to be missing, but nothing proves that all was found.{guess}"


def put_coverage(workspace: Workspace, crawl: str, coverage: Coverage) -> None:
    workspace.state.put(_TOPIC, crawl, to_builtins(coverage))


def _left(workspace: Workspace) -> Iterator[Gap]:
    db, reasons = workspace.db, [reason.value for reason in REMEDIES]
    waiting = requests.c.state.in_([RequestState.QUEUED.value, RequestState.LEASED.value])
    in_any_crawl = requests.c.crawl.in_(select(crawls.c.name))  # Lets the queue's index serve.
    count, example = db.figures(select(func.count(), func.min(requests.c.url)).where(waiting, in_any_crawl))[0]
    if count:
        remedy = "Run the same command again, with any --max-pages raised."
        yield Gap(
            "not-fetched",
            count,
            example,
            remedy,
            agreeing(count, "address is", "addresses are") + " still waiting to be fetched",
        )
    failed = (
        select(requests.c.reason, func.count(), func.min(requests.c.url))
        .where(text(HAS_REASON))
        .group_by(requests.c.reason)
    )
    failed = failed.where(requests.c.reason.in_(reasons), ~waiting, requests.c.label.not_in(_COUNTED_BY_SOURCE))
    flawed = (
        select(records.c.problem, func.count(), func.min(records.c.url))
        .where(text(IS_FLAWED))
        .group_by(records.c.problem)
    )
    flawed = flawed.where(
        records.c.problem.in_([Reason.NEEDS_BROWSER.value, Reason.TRUNCATED.value]),
        records.c.number.not_in(UNPUBLISHED_NUMBERS),
    )
    for query, what in ((failed, "not fetched"), (flawed, "not read in full")):
        for code, count, example in db.figures(query):
            yield Gap(code, count, example, REMEDIES[Reason(code)], f"{what}: {Reason(code).explanation}")


def _marked_noindex(workspace: Workspace) -> Iterator[Gap]:
    """Many sites mark their lists so. When most of one is marked, its records are too."""
    count = CrawlFindings(workspace.db).skipped_counts().get(Reason.NOINDEX, 0)
    if count > workspace.catalogue.count():
        example = Figures(workspace.db).example(Reason.NOINDEX)
        yield Gap(
            Reason.NOINDEX.value,
            count,
            example,
            _OWNER,
            agreeing(count, "page gave no record, as it is", "pages gave no record, as they are") + " marked noindex",
        )


def _not_delivered(workspace: Workspace) -> Iterator[Gap]:
    if failed := workspace.state.get(*NOT_EXPORTED):
        remedy = "The workspace's log has the cause. Correct the value at fault, and export again."
        yield Gap(
            "not-exported",
            len(failed),
            failed[0],
            remedy,
            agreeing(len(failed), "record", "records") + " could not be written in a format",
        )
    if files := list(workspace.files.among(workspace.state.get(*DAMAGED, [])).values()):
        remedy = "Restore them from a backup and run `dewdrop verify`, or rescue the site again."
        yield Gap(
            "damaged-file",
            len(files),
            files[0].url,
            remedy,
            agreeing(len(files), "saved file has", "saved files have") + " been changed or lost since",
        )


def coverages(workspace: Workspace) -> dict[str, Coverage]:
    return {name: convert(stored, Coverage) for name, stored in workspace.state.all(_TOPIC).items() if stored}


def forget_survey(workspace: Workspace) -> None:
    workspace.state.put(_TOPIC, SURVEY, None)


def completeness(workspace: Workspace) -> Completeness:
    crawls, stored = workspace.crawls.all(), coverages(workspace)
    by_crawl, site = [stored.get(crawl.name, Coverage()) for crawl in crawls], stored.get(SURVEY, Coverage())
    doubts = _each_once(doubt for coverage in (site, *by_crawl) for doubt in coverage.doubts)
    evidence = _holding(site, doubts) if len({crawl.url for crawl in crawls}) == 1 else []
    gaps = [*_left(workspace), *_marked_noindex(workspace), *_not_delivered(workspace), *site.gaps]
    # What one search counted and did not list may have been found in another way.
    is_counted = any(one.kind == EvidenceKind.STATED_TOTAL for one in evidence)
    gaps += [gap for coverage in by_crawl for gap in coverage.gaps if not (gap.reason == "capped-list" and is_counted)]
    gaps = [gap for gap in gaps if not _is_saved(gap, workspace)]
    if not gaps and (unfinished := [crawl.url for crawl in crawls if not crawl.finished]):
        gaps.append(
            Gap(
                "not-finished",
                len(unfinished),
                unfinished[0],
                AGAIN,
                agreeing(len(unfinished), "crawl did not come to its end", "crawls did not come to their end"),
            )
        )
    if gaps:
        return Completeness("incomplete", gaps, doubts=doubts)
    doubts += _unproved(crawls, stored)
    if not doubts:
        evidence += dict.fromkeys(
            one for each in by_crawl for one in each.evidence if one.kind == EvidenceKind.EXHAUSTED
        )
    found, hidden = workspace.catalogue.count(), sum(coverage.hidden for coverage in by_crawl)
    if found and evidence:
        return Completeness("complete", [], evidence)
    return Completeness("unknown", [], [], doubts, (found, found + hidden) if hidden else None)


def _each_once(doubts: Iterable[Doubt]) -> list[Doubt]:
    """The first page stands for all with the same trouble. A doubt that has a count is about its own pages."""
    first: dict[object, Doubt] = {}
    for doubt in doubts:
        first.setdefault(doubt if doubt.count else (doubt.kind, doubt.detail, doubt.remedy), doubt)
    return list(first.values())


def _is_saved(gap: Gap, workspace: Workspace) -> bool:
    """The links to another host that a crawl left may all be to files, which were saved after it."""
    return bool(gap.host and gap.count <= saved_from(workspace, gap.host) and workspace.files.get(key_of(gap.example)))


def _holding(site: Coverage, doubts: list[Doubt]) -> list[Evidence]:
    """The site's own totals and lists, unless a doubt undermines them."""
    kinds = {doubt.kind for doubt in doubts}

    def holds(evidence: Evidence) -> bool:
        if evidence.kind == EvidenceKind.REPOSITORY_LIST:
            return kinds <= {SEARCH_DOUBT}
        return not kinds & {LOST_LIST, "total"}

    seen = site.evidence + (site.weak_evidence if kinds <= {SEARCH_DOUBT} else [])
    return list({one.kind: one for one in reversed(seen) if holds(one)}.values())


def _unproved(crawls: list[Crawl], stored: dict[str, Coverage]) -> Iterator[Doubt]:
    for crawl in crawls:
        coverage = stored.get(crawl.name, Coverage())
        if crawl.spider in ("site", "deepweb") and SURVEY not in stored:
            yield Doubt("no-evidence", "its pages have not been compared yet", crawl.url, "Run `dewdrop analyse`.")
            return
        if not coverage.doubts and not any(one.kind == EvidenceKind.EXHAUSTED for one in coverage.evidence):
            detail = "the crawl kept no evidence that it had tried every way in"
            yield Doubt("no-evidence", detail, crawl.url, "For a whole site, run `dewdrop run --refresh`.")
            return
