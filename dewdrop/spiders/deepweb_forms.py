"""A site's forms: the decision on each, the order in which they are searched, and their reports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import msgspec

from dewdrop.extract.forms import BUTTONS, Form, Kind
from dewdrop.options.forms import FormOptions
from dewdrop.store.searches import FormReport, Searches
from dewdrop.strategy.search.classifier import classify
from dewdrop.strategy.search.controls import field_name, roles_of
from dewdrop.strategy.search.hunt import Hunt
from dewdrop.strategy.search.memory import Profile
from dewdrop.strategy.search.planner import WordSupply
from dewdrop.strategy.search.survey import MAX_VARIANTS, Endpoint, Survey, family_of, id_of
from dewdrop.urls import Scope, plain, site_of

MAX_COPIES = 2
"""After so many of a form's variants have proved to be copies of it, the rest are taken to be."""


@dataclass(eq=False)
class Entry:
    profile: Profile
    report: FormReport
    endpoint: Endpoint
    hunt: Hunt | None = None
    is_over: bool = False
    """For this run."""


class Forms:
    def __init__(
        self, store: Searches, crawl: str, scope: Scope, options: FormOptions, supply: Callable[[], WordSupply]
    ) -> None:
        self.survey = Survey()
        self.entries: dict[str, Entry] = {}
        self._store, self._crawl, self._scope, self._options, self._supply = store, crawl, scope, options, supply
        self._settings = f"{options.forms} {options.dictionary}"
        for report, state in store.saved(crawl):
            profile = msgspec.msgpack.decode(state, type=Profile)
            self.survey.add(profile.form, MAX_VARIANTS)
            self._enter(profile, report)

    def add(self, form: Form, depth: int, variants: int) -> None:
        """Call it inside a transaction."""
        is_wanted = classify(form).is_search or id_of(form) in self._options.submit_form
        if form.of_kind(*set(Kind) - {Kind.HIDDEN}) and self.survey.add(form, variants if is_wanted else 1):
            self._enter(Profile(form=form, depth=depth), None)

    def _enter(self, profile: Profile, earlier: FormReport | None) -> None:
        form = profile.form
        name = id_of(form)
        fields = [field_name(control) for control in form.controls if control.kind not in (Kind.HIDDEN, *BUTTONS)]
        report = earlier or FormReport(
            id=name,
            page=plain(form.page),
            action=plain(form.action),
            method=form.method,
            fields=fields[:50],
            searched=False,
            reason="",
        )
        report.searched, report.reason, report.overrule = self._decide(profile, name)
        self.entries[name] = entry = Entry(profile, report, Endpoint.of(form))
        entry.is_over = not report.searched or profile.is_copy or profile.finished_with == self._settings
        self.save(entry)

    def _decide(self, profile: Profile, name: str) -> tuple[bool, str, str]:
        form, options = profile.form, self._options
        verdict, roles = classify(form), roles_of(form)
        # A choice made for one form holds for its copies on other pages, and for later runs.
        kin = {name, *map(id_of, self.survey.families[family_of(form)][:1])}
        if form.action and form.action not in self._scope:
            if site_of(form.action) != self._scope.site or not verdict.is_search:
                return False, "it is sent to another site" if verdict.is_search else verdict.reason, ""
            return False, f"it is sent to {plain(form.action)}, outside the folder being crawled", ""
        if not form.action or not (roles.boxes or roles.menus):
            return False, "it has nothing to search by" if verdict.is_search else verdict.reason, ""
        if name in options.skip_form or (kin & set(options.skip_form) and name not in options.submit_form):
            return False, "you chose to skip it", f"--submit-form {name}"
        if name in options.submit_form:
            return True, "you chose to submit it", f"--skip-form {name}"
        return verdict.is_search, verdict.reason, f"--{'skip' if verdict.is_search else 'submit'}-form {name}"

    def searched(self) -> Iterator[Entry]:
        return (entry for entry in self.entries.values() if entry.report.searched)

    def hunt_of(self, entry: Entry) -> Hunt:
        if not entry.hunt:
            entry.hunt = Hunt(entry.profile, self._supply(), partial(self._store.events, self._crawl, entry.report.id))
        return entry.hunt

    def next_entry(self) -> Entry | None:
        """One that has begun, or else the one that promises most for each request."""

        def promise(entry: Entry) -> tuple[int, ...]:
            form, roles = entry.profile.form, roles_of(entry.profile.form)
            return entry.profile.requests, not form.scripted, bool(roles.boxes), roles.page_size

        while entry := max((entry for entry in self.entries.values() if not entry.is_over), key=promise, default=None):
            if entry.profile.requests or self._prepare(entry):
                return entry
        return None

    def _prepare(self, entry: Entry) -> bool:
        """A form like one already searched is first compared with it. False if it is taken for a copy unseen."""
        kin = [self.entries[id_of(form)].profile for form in self.survey.families[family_of(entry.profile.form)]]
        elder = next((profile for profile in kin if profile.requests and not profile.is_copy), None)
        barren = sum(bool(profile.is_copy or (profile.requests and not profile.sample)) for profile in kin)
        if barren >= MAX_COPIES:
            entry.profile.is_copy = entry.is_over = True
            self.save(entry)
        elif elder and elder.sample:
            entry.profile.compare_with, entry.profile.votes = elder.sample, dict(elder.votes)
            entry.profile.template, entry.profile.in_browser = elder.template, elder.in_browser
        return not entry.is_over

    def finish(self, entry: Entry) -> None:
        assert entry.hunt
        entry.is_over = True
        if entry.hunt.planner.stopped and not (entry.hunt.trouble or entry.hunt.shortfall):
            entry.profile.finished_with = self._settings
        self.save(entry, with_estimate=True)

    def save(self, entry: Entry, with_estimate: bool = False) -> None:
        report, profile = entry.report, entry.profile
        if hunt := entry.hunt:
            self.save_events(entry)
            planner = hunt.planner
            report.records, report.queries, report.requests = (
                hunt.records,
                len(planner.ledger.outcomes),
                profile.requests,
            )
            report.stopped = hunt.stopped_because(self._options.max_searches) if entry.is_over else ""
            if with_estimate:
                report.total, report.total_is_estimate = planner.total()
        self._store.put(self._crawl, report, msgspec.msgpack.encode(profile), is_copy=profile.is_copy)

    def save_events(self, entry: Entry) -> None:
        if entry.hunt and entry.hunt.unsaved:
            self._store.log(self._crawl, entry.report.id, map(msgspec.msgpack.encode, entry.hunt.unsaved))
            entry.hunt.unsaved.clear()

    @property
    def all_finished(self) -> bool:
        return all(entry.profile.finished_with or entry.profile.is_copy for entry in self.searched())
