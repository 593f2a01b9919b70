"""A site's forms: the decision on each, the order in which they are searched, and their reports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import msgspec

from dewdrop.model import digest
from dewdrop.options.forms import DICTIONARIES, FormOptions, read_word_list
from dewdrop.sources.forms.classifier import Use, classify, is_bare_list, lists_everything, search_button
from dewdrop.sources.forms.controls import field_name, roles_of
from dewdrop.sources.forms.discovery import MAX_VARIANTS, Endpoint, FormDiscovery, family_of, id_of
from dewdrop.sources.forms.parsing import BUTTONS, ControlType, Form
from dewdrop.sources.forms.queries.planner import WordSupply
from dewdrop.sources.forms.search import FormSearch
from dewdrop.sources.forms.state import FormState
from dewdrop.store.searches import FormReport, Searches
from dewdrop.urls import Scope, plain, site_of

ELSEWHERE = "it is sent to another site"
NOT_OURS = "it belongs to a page of another site"
MAX_COPIES = 2
"""After so many of a form's variants have proved to be copies of it, the rest are taken to be."""


@dataclass(eq=False)
class KnownForm:
    profile: FormState
    report: FormReport
    endpoint: Endpoint
    search: FormSearch | None = None
    is_over: bool = False
    """For this run."""

    @cached_property
    def use(self) -> Use:
        return classify(self.profile.form).use


def _gave_nothing(tried: KnownForm, like: KnownForm) -> bool:
    """A switch or a sorting menu stands on many pages, and on each lists what is known already."""
    if not tried.profile.requests:
        return False
    menus = [[menu.options for menu in one.profile.form.of_kind(ControlType.MENU)] for one in (tried, like)]
    is_needless = tried.use == Use.TRIAL and not tried.profile.gave_new and menus[0] == menus[1]
    return is_needless or not tried.profile.sample


class SiteForms:
    def __init__(
        self,
        store: Searches,
        crawl: str,
        scope: Scope,
        options: FormOptions,
        supply: Callable[[], WordSupply],
        is_own: Callable[[str], bool],
    ) -> None:
        self.discovery = FormDiscovery()
        self.entries: dict[str, KnownForm] = {}
        self._store, self._crawl, self._scope, self._options, self._supply = store, crawl, scope, options, supply
        self._is_own = is_own
        self._unsaved: dict[KnownForm, None] = {}
        is_file = options.dictionary not in DICTIONARIES
        words = digest("\n".join(read_word_list(options.dictionary))) if is_file else options.dictionary
        self._settings = " ".join([options.forms, words, *scope.hosts])
        for report, state in store.saved(crawl):
            profile = msgspec.msgpack.decode(state, type=FormState)
            self.discovery.add(profile.form, MAX_VARIANTS)
            self._enter(profile, report)

    def add(self, form: Form, depth: int, variants: int) -> None:
        is_wanted = classify(form).is_search or id_of(form) in self._options.submit_form
        is_visible = is_wanted or form.of_kind(*set(ControlType) - {ControlType.HIDDEN})
        if is_visible and self.discovery.add(form, variants if is_wanted else 1):
            self._enter(FormState(form=form, depth=depth), None)

    def _enter(self, profile: FormState, earlier: FormReport | None) -> None:
        form = profile.form
        name = id_of(form)
        fields = [
            field_name(control) for control in form.controls if control.kind not in (ControlType.HIDDEN, *BUTTONS)
        ]
        report = earlier or FormReport(
            id=name,
            page=plain(form.page),
            action=plain(form.sent_by(search_button(form)).action),
            method=form.method,
            fields=fields[:50],
            searched=False,
            reason="",
        )
        report.searched, report.reason, report.overrule = self._decide(profile, name)
        self.entries[name] = entry = KnownForm(profile, report, Endpoint.of(form))
        entry.is_over = not report.searched or profile.is_copy or profile.finished_with == self._settings
        if not entry.is_over and earlier:
            profile.finished_with = ""
            if profile.foreign or (profile.requests and not profile.sample and not report.records):
                profile.pairing = 0
                self.search_of(entry).begin_anew()
        self.mark_changed(entry)

    def _decide(self, profile: FormState, name: str) -> tuple[bool, str, str]:
        form, options = profile.form, self._options
        verdict, roles = classify(form), roles_of(form)
        # A choice made for one form holds for its copies on other pages, and for later runs.
        kin = {name, *map(id_of, self.discovery.families[family_of(form)][:1])}
        action = form.sent_by(search_button(form)).action
        if action and action not in self._scope and (site_of(action) != self._scope.site or not verdict.is_search):
            return False, ELSEWHERE if verdict.is_search else verdict.reason, ""
        if not action or not (roles.boxes or roles.menus or is_bare_list(form) or lists_everything(form)):
            return False, "it has nothing to search by" if verdict.is_search else verdict.reason, ""
        if name in options.skip_form or (kin & set(options.skip_form) and name not in options.submit_form):
            return False, "you chose to skip it", f"--submit-form {name}"
        if name in options.submit_form:
            return True, "you chose to submit it", f"--skip-form {name}"
        if verdict.is_search and not self._is_own(form.page):
            return False, NOT_OURS, f"--submit-form {name}"
        return verdict.is_search, verdict.reason, f"--{'skip' if verdict.is_search else 'submit'}-form {name}"

    def searched(self) -> Iterator[KnownForm]:
        return (entry for entry in self.entries.values() if entry.report.searched)

    def search_of(self, entry: KnownForm) -> FormSearch:
        if not entry.search:
            entry.search = FormSearch(
                entry.profile, self._supply(), partial(self._store.events, self._crawl, entry.report.id)
            )
        return entry.search

    def next_entry(self) -> KnownForm | None:
        """One that has begun, or else the one that promises most for each request."""

        def promise(entry: KnownForm) -> tuple[int, ...]:
            form, roles = entry.profile.form, roles_of(entry.profile.form)
            return entry.profile.requests, not form.scripted, bool(roles.boxes), roles.page_size

        while entry := max((entry for entry in self.entries.values() if not entry.is_over), key=promise, default=None):
            if entry.profile.requests or self._prepare(entry):
                return entry
        return None

    def _prepare(self, entry: KnownForm) -> bool:
        """A form like one already searched is first compared with it. False if it is taken for a copy unseen."""
        kin = [self.entries[id_of(form)] for form in self.discovery.families[family_of(entry.profile.form)]]
        elder = next((one.profile for one in kin if one.profile.requests and not one.profile.is_copy), None)
        barren = sum(one.profile.is_copy or _gave_nothing(one, entry) for one in kin)
        if barren >= MAX_COPIES:
            entry.profile.is_copy = entry.is_over = True
            self.save(entry)
        elif elder and elder.sample:
            entry.profile.compare_with, entry.profile.votes = elder.sample, dict(elder.votes)
            entry.profile.template, entry.profile.in_browser = elder.template, elder.in_browser or bool(elder.api)
        return not entry.is_over

    def finish(self, entry: KnownForm) -> None:
        assert entry.search
        entry.is_over = True
        search = entry.search
        if (
            search.planner.stopped
            and (search.planner.index or (entry.use == Use.TRIAL and not search.roles.boxes))
            and not (search.trouble or search.shortfall or entry.profile.failed)
        ):
            entry.profile.finished_with = self._settings
        self.save(entry, with_estimate=True)

    def mark_changed(self, entry: KnownForm) -> None:
        self._unsaved[entry] = None

    def save_changes(self) -> None:
        """Call it inside a transaction."""
        for entry in list(self._unsaved):
            self.save(entry)
        for entry in self.entries.values():
            self.save_events(entry)

    def save(self, entry: KnownForm, with_estimate: bool = False) -> None:
        report, profile = entry.report, entry.profile
        self._unsaved.pop(entry, None)
        if search := entry.search:
            self.save_events(entry)
            planner = search.planner
            report.records, report.queries, report.requests = (
                search.records,
                len(planner.log.outcomes),
                profile.requests,
            )
            stopped = search.stopped_because(self._options.max_searches) or report.stopped
            report.stopped = (
                report.stopped if profile.finished_with and not planner.stopped else stopped if entry.is_over else ""
            )
            if with_estimate:
                report.total, report.total_is_estimate = planner.total()
        self._store.put(self._crawl, report, msgspec.msgpack.encode(profile), is_copy=profile.is_copy)

    def save_events(self, entry: KnownForm) -> None:
        if entry.search and entry.search.unsaved:
            self._store.log(self._crawl, entry.report.id, map(msgspec.msgpack.encode, entry.search.unsaved))
            entry.search.unsaved.clear()

    @property
    def all_finished(self) -> bool:
        return all(entry.profile.finished_with or entry.profile.is_copy for entry in self.searched())
