"""What a site's forms are known to hide still."""

from collections.abc import Iterable

from dewdrop.model import Coverage, Doubt, Gap, Reason, Total
from dewdrop.sources.forms.classifier import IN_DOUBT, classify
from dewdrop.sources.forms.site_forms import ELSEWHERE, KnownForm
from dewdrop.sources.links.hosts import host_gap, is_cited
from dewdrop.store.completeness import AGAIN, SEARCH_DOUBT
from dewdrop.urls import Scope

_WORDS = "Give --dictionary a list of words that it should find, such as names or reference numbers."
_REMEDIES = {
    Reason.NEEDS_BROWSER.explanation: "Install Chromium, and run the same command again.",
    Reason.ROBOTS.explanation: "If the site is yours, add --ignore-robots.",
    "noindex": "If the site is yours, add --ignore-robots.",
    Reason.TERMS.explanation: "Read the terms and, if you agree, add --accept-terms.",
    Reason.LOGIN.explanation: "Dewdrop never signs in. Ask the site's owner to open the search.",
    "--max-searches": "Raise --max-searches.",
}


def _not_searched(entry: KnownForm, scope: Scope) -> Gap | None:
    report = entry.report
    if report.reason == ELSEWHERE:
        return (
            None
            if is_cited(report.action)
            else host_gap(report.action, 1, "form was not searched, as it is", scope.site)
        )
    if report.overrule and (report.reason == IN_DOUBT or classify(entry.profile.form).is_search):
        remedy = f"If it searches the collection, add {report.overrule}."
        return Gap("form-not-searched", 1, report.page, remedy, f"form was left alone: {report.reason}")
    return None


def _unfinished(entry: KnownForm, scope: Scope) -> Gap | None:
    report, profile, search = entry.report, entry.profile, entry.search
    assert search
    if profile.foreign:
        return host_gap(profile.foreign, 1, "form lists records that are", scope.site)
    if not profile.finished_with and (search.trouble or search.shortfall or not search.planner.stopped):
        remedy = next((remedy for cause, remedy in _REMEDIES.items() if cause in report.stopped), AGAIN)
        return Gap(
            "search-stopped", 1, report.page, remedy, f"search did not finish: {report.stopped or 'it was stopped'}"
        )
    if profile.unopened:
        remedy = "Only their rows were kept. Ask the site's owner for a sitemap, or a list of the pages' addresses."
        return Gap(
            "not-opened", report.records, profile.unopened, remedy, "results have pages that only a script opens"
        )
    if not search.planner.index:
        return Gap("search-found-nothing", 1, report.page, _WORDS, "form gave nothing to any query")
    if profile.failed and report.records != search.planner.stated_total:
        return Gap("search-failed", len(profile.failed), report.page, AGAIN, "searches were answered with an error")
    if capped := search.planner.capped():
        return Gap(
            "capped-list", capped[0], report.page, _WORDS, "records are counted by the site, but were in no list"
        )
    return None


def form_coverage(entries: Iterable[KnownForm], scope: Scope) -> Coverage:
    coverage = Coverage()
    for entry in (entry for entry in entries if not entry.profile.is_copy):
        report = entry.report
        gap = _unfinished(entry, scope) if report.searched else _not_searched(entry, scope)
        coverage.gaps += [gap] if gap else []
        if entry.search and report.searched:
            planner = entry.search.planner
            coverage.totals += [Total(planner.stated_total, report.page)] if planner.stated_total else []
            # A hit that gave no record, as by a broken link, leaves the site's total unmet.
            if not planner.is_exhaustive or (report.records < len(planner.index) and planner.stated_total):
                detail = "a search lists only what matches, so some items may have matched no query"
                coverage.doubts.append(Doubt(SEARCH_DOUBT, detail, report.page, _WORDS))
                coverage.hidden += report.at_most - report.records
    return coverage
