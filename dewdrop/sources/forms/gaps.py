"""What a site's forms are known to hide still."""

from collections.abc import Iterable

from dewdrop.escaping import agreeing
from dewdrop.model import Coverage, Doubt, Gap, Reason, Total
from dewdrop.sources.forms.classifier import Use
from dewdrop.sources.forms.sameness import SAME_PAGE
from dewdrop.sources.forms.site_forms import ELSEWHERE, NOT_OURS, KnownForm
from dewdrop.sources.links.hosts import host_gap, is_cited
from dewdrop.store.completeness import AGAIN, SEARCH_DOUBT
from dewdrop.urls import Scope, site_of

FORM_DOUBT = "form"
NOT_CAPTURED = f"its results are {Reason.NOT_IN_COPY.explanation}"
_WORDS = "Give --dictionary a list of words that it should find, such as names or reference numbers."
_REMEDIES = {
    Reason.NEEDS_BROWSER.explanation: "Install Chromium, and run the same command again.",
    Reason.ROBOTS.explanation: "If the site is yours, add --ignore-robots.",
    "noindex": "If the site is yours, add --ignore-robots.",
    Reason.TERMS.explanation: "Read the terms and, if you agree, add --accept-terms.",
    Reason.LOGIN.explanation: "Dewdrop never signs in. Ask the site's owner to open the search.",
    "--max-searches": "Raise --max-searches.",
}


def _not_searched(entry: KnownForm, scope: Scope) -> Gap | Doubt | None:
    report = entry.report
    if entry.use in (Use.NONE, Use.LINKS) or (report.action not in scope and is_cited(report.action)):
        return None
    if report.reason == ELSEWHERE and (entry.use == Use.SEARCH or entry.endpoint.boxes):
        return host_gap(report.action, 1, "form was not searched, as it is", scope.site)
    if report.reason == ELSEWHERE:
        remedy = f"If it lists the collection, add --allow-host {site_of(report.action)}."
    elif report.overrule:
        remedy = f"If it searches the collection, add {report.overrule}."
    else:
        remedy = "Try it in a browser, and crawl any address that leads to items into this workspace."
    if entry.use == Use.SEARCH and report.overrule and report.reason != NOT_OURS:
        return Gap("form-not-searched", 1, report.page, remedy, f"form was left alone: {report.reason}")
    return Doubt(FORM_DOUBT, f"a form was left alone: {report.reason}", report.page, remedy)


def _was_tried_out(entry: KnownForm) -> bool:
    """Whether it has no box, and no choice was left that could give anything else."""
    search = entry.search
    assert search
    choices = sum(len(menu.values) for menu in search.roles.menus)
    was_sampled = entry.report.stopped == SAME_PAGE and entry.report.queries < choices
    return bool(search.planner.stopped or entry.profile.finished_with) and not (search.roles.boxes or was_sampled)


def _remedy(stopped: str, otherwise: str) -> str:
    return next((remedy for cause, remedy in _REMEDIES.items() if cause in stopped), otherwise)


def _unfinished(entry: KnownForm, scope: Scope) -> Gap | Doubt | None:
    report, profile, search = entry.report, entry.profile, entry.search
    assert search
    if NOT_CAPTURED in (search.trouble, search.shortfall):
        detail = f"a form may have led to more than the copy holds: {NOT_CAPTURED}"
        return Doubt(
            SEARCH_DOUBT, detail, report.page, "If you know the collection's size, give it with `dewdrop teach --size`."
        )
    if profile.foreign:
        return host_gap(profile.foreign, 1, "form lists records that are", scope.site)
    if entry.use == Use.TRIAL and not search.planner.index and not _was_tried_out(entry):
        # Nothing says that it is a search, so nothing is known to be missing.
        detail = f"a form was tried and listed nothing: {report.stopped or 'it was stopped'}"
        return Doubt(FORM_DOUBT, detail, report.page, _remedy(report.stopped, _WORDS))
    if not profile.finished_with and (search.trouble or search.shortfall or not search.planner.stopped):
        remedy = _remedy(report.stopped, AGAIN)
        return Gap(
            "search-stopped", 1, report.page, remedy, f"search did not finish: {report.stopped or 'it was stopped'}"
        )
    if profile.unopened:
        remedy = "Only their rows were kept. Ask the site's owner for a sitemap, or a list of the pages' addresses."
        return Gap(
            "not-opened",
            report.records,
            profile.unopened,
            remedy,
            agreeing(report.records, "result has a page", "results have pages") + " that only a script opens",
        )
    if not search.planner.index and entry.use != Use.TRIAL:
        return Gap("search-found-nothing", 1, report.page, _WORDS, "form gave nothing to any query")
    if profile.failed and report.records != search.planner.stated_total:
        return Gap(
            "search-failed",
            len(profile.failed),
            report.page,
            AGAIN,
            agreeing(len(profile.failed), "search was", "searches were") + " answered with an error",
        )
    if capped := search.planner.capped():
        return Gap(
            "capped-list",
            capped[0],
            report.page,
            _WORDS,
            agreeing(capped[0], "record is", "records are") + " counted by the site, but in no list",
        )
    return None


def form_coverage(entries: Iterable[KnownForm], scope: Scope, harvested: int) -> Coverage:
    """`harvested` is how many records the site's repository has listed."""
    coverage = Coverage()
    for entry in (entry for entry in entries if not entry.profile.is_copy):
        report = entry.report
        lack = _unfinished(entry, scope) if report.searched else _not_searched(entry, scope)
        coverage.gaps += [lack] if isinstance(lack, Gap) else []
        coverage.doubts += [lack] if isinstance(lack, Doubt) else []
        if entry.search and report.searched:
            planner = entry.search.planner
            coverage.totals += [Total(planner.stated_total, report.page)] if planner.stated_total else []
            # A hit that gave no record, as by a broken link, leaves the site's total unmet.
            if not planner.is_exhaustive or (report.records < len(planner.index) and planner.stated_total):
                detail = "a search lists only what matches, so some items may have matched no query"
                # A repository that lists fewer records than the form is not the whole collection.
                kind = FORM_DOUBT if 0 < harvested < report.records else SEARCH_DOUBT
                coverage.doubts.append(Doubt(kind, detail, report.page, _WORDS))
                coverage.hidden += report.at_most - report.records
    return coverage
