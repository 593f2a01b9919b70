"""The search crawl: each form in turn, one results page at a time, with its records fetched before the next."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Self

from msgspec import structs

from dewdrop.crawl.browser import HTML
from dewdrop.crawl.context import CrawlContext
from dewdrop.crawl.requests import BROWSER
from dewdrop.crawl.result import RETRIES, FetchResult, Offer
from dewdrop.crawl.source import Source
from dewdrop.errors import UsageError
from dewdrop.extract.reader import read
from dewdrop.extract.scripts import has_mount
from dewdrop.model import Coverage, Document, FoundBy, Page, Problem, QueuedRequest, Reason, RequestState, digest
from dewdrop.sources.forms.classifier import Use, is_chooser
from dewdrop.sources.forms.discovery import MAX_VARIANTS
from dewdrop.sources.forms.driver import FormDriver
from dewdrop.sources.forms.gaps import NOT_CAPTURED, form_coverage
from dewdrop.sources.forms.link_source import LinksAroundSearches
from dewdrop.sources.forms.parsing import ControlType, Form, read_forms
from dewdrop.sources.forms.queries.planner import WordSupply
from dewdrop.sources.forms.queries.supply import word_supply
from dewdrop.sources.forms.queries.words import by_frequency, record_words
from dewdrop.sources.forms.record_source import HIT, SEARCH, HitSource
from dewdrop.sources.forms.results.page import Hit, ResultsPage, read_results
from dewdrop.sources.forms.row_links import RowLinks, row_to_press
from dewdrop.sources.forms.script_learner import ScriptLearner
from dewdrop.sources.forms.search import FormSearch, Purpose, Step
from dewdrop.sources.forms.site_forms import KnownForm, SiteForms
from dewdrop.sources.forms.state import FormHints
from dewdrop.sources.forms.trials import changes_language, real_hits
from dewdrop.sources.links.guarded import ACCEPT
from dewdrop.sources.links.notices import shows, worded_notice
from dewdrop.sources.links.state import LinkHints
from dewdrop.store.searches import Searches
from dewdrop.urls import family_of, key_of, site_of

logger = logging.getLogger(__name__)

DISCOVERY = "survey"
MAX_DISCOVERIES = 20
"""How many script-made pages are opened to look for forms that their HTML lacks."""
_SAMPLE_PAGES, _SAMPLE_CHARACTERS = 200, 5000
_WRONG_REQUEST = (401, 403, 405, 419)
_NO_ANSWER = (400, 404, 410, 422)
MAX_MISSES = 10  # Searches in a row that a copy lacks. Whoever made it did not ask what Dewdrop asks.


class FormSource(HitSource):
    step = "Searching forms"

    def __init__(self, links: LinksAroundSearches, earlier: Sequence[Source]) -> None:
        super().__init__(links, earlier)
        self._scripts = ScriptLearner()
        self._driver = FormDriver(self)
        self._entry: KnownForm | None = None
        self._step: Step | None = None
        self._failure: tuple[Problem, int] | None = None
        self._scripted: list[str] = []
        self._acceptances = self._misses = 0
        self._jar = ""

    @classmethod
    def plan(cls, context: CrawlContext, earlier: Sequence[Source]) -> Sequence[Source]:
        sites = [links for links in earlier if isinstance(links, LinksAroundSearches) and links.options.forms != "off"]
        return [cls(links, [source for source in earlier if source.url == links.url]) for links in sites]

    def open(self) -> None:
        super().open()
        store, state, options = Searches(self.workspace.db), self.workspace.state, self.options
        self.state.missing_page = state.get(self.links.name, "missing_page")
        was_searched = state.get(self.name, "begun") and self.crawl.ended
        if not state.get(self.name, "begun"):
            store.clear(self.name)
            state.put(self.name, "begun", True)
        self.forms = SiteForms(store, self.name, self.scope, options, cache(self._supply), self.is_own)
        self._discover()
        # A form that only a results page shows is not known yet, unless the site has been searched before.
        if was_searched and options.url:
            self._check_choices([self], self.forms.entries.keys())

    def requests_expected(self, done: int) -> int:
        reports = [entry.report for entry in self.forms.searched()]
        missing = sum(
            max(0, report.total - report.records) for report in reports if report.total and not report.stopped
        )
        return missing * done // max(1, sum(report.records for report in reports))

    @classmethod
    def conclude(cls, context: CrawlContext, sources: Sequence[Self]) -> None:
        super().conclude(context, sources)
        # A limit may have ended the job before their turn came.
        crawls = [context.workspace.crawls.get(source.name) for source in sources]
        if crawls and all(crawl and crawl.finished for crawl in crawls):
            cls._check_choices(sources, {form.id for form in Searches(context.workspace.db).reports()})

    @staticmethod
    def _check_choices(sources: Sequence["FormSource"], known: Iterable[str]) -> None:
        options = sources[0].context.given
        if unknown := sorted({*options.submit_form, *options.skip_form}.difference(known)):
            raise UsageError(f"No form has the id {', '.join(unknown)}. `dewdrop status` lists the forms.")

    def save(self) -> None:
        super().save()
        self.forms.save_changes()

    def _discover(self) -> None:
        pages = self.workspace.pages
        wanted = self.options.render == "always"
        found = [
            (self._depth_of(p.key), len(p.url), p.key) for p in pages.all(self.links.name) if p.has_forms or wanted
        ]
        for depth, _, key in sorted(found):
            stored = pages.get(key)
            if not stored or not (page := pages.load(stored)):
                continue
            forms = read_forms(page) if self.forms.discovery.is_worth_reading(page, MAX_VARIANTS) else None
            for form in forms or ():
                self.forms.add(form, depth, MAX_VARIANTS)
            # A script may make a form on any of the pages that share one shell.
            is_new = stored.has_forms and b"<form" not in page.body.lower() and b"<input" not in page.body.lower()
            is_new = is_new and family_of(stored.url) not in map(family_of, self._scripted)
            if stored.needs_script and (forms == [] or is_new) and len(self._scripted) < MAX_DISCOVERIES:
                self._scripted.append(stored.url)

    def _depth_of(self, key: str) -> int:
        entry = self.workspace.queue.get(self.links.name, key)
        return entry.request.depth if entry else 0

    def _supply(self) -> WordSupply:
        options = self.options
        limit, length = (_SAMPLE_PAGES, _SAMPLE_CHARACTERS) if options.forms == "adaptive" else (None, None)
        languages: Counter[str] = Counter()

        def texts() -> Iterator[str]:
            for stored in islice(self.workspace.records.documents(crawl=self.links.name), limit):
                languages[stored.document.language] += bool(stored.document.language)
                yield f"{stored.document.title}\n{stored.document.text[:length]}"

        words = by_frequency(texts())
        return word_supply(options, words, max(languages, key=languages.__getitem__, default="") or "en", self._missed)

    def _missed_rows(self) -> list[str]:
        return [key for key, _, source in self.workspace.records.unseen(self.crawl) if source == FoundBy.ROW]

    def _missed(self) -> Iterator[list[str]]:
        for key in self._missed_rows():
            if not self.is_known(key) and (document := self.stored(key)):
                yield record_words(document)

    def seeds(self) -> Iterable[QueuedRequest]:
        usable = self._scripted and self.context.browser.available(self._scripted[0])
        return (
            [QueuedRequest(url=url, label=DISCOVERY, key=digest(DISCOVERY + url)) for url in self._scripted]
            if usable
            else []
        )

    def more(self) -> Iterable[QueuedRequest]:
        self._note_failure()
        while entry := self._entry or self._next_entry():
            search = self.forms.search_of(entry)
            self._step = search.next_step() if entry.profile.requests < self.options.max_searches else None
            if self._step:
                entry.profile.requests += 1
                sent, key = self._step.submission, digest(f"{self.run} {entry.report.id} {entry.profile.requests}")
                request = sent.request(label=SEARCH, key=key, parent=search.form.page, hints=FormHints(run=self.run))
                if not (problem := self.refusal(request)):
                    return [request]
                self.frontier.offer([Offer(request, problem)])
                self._failure = (problem, 0)
                self._note_failure()
            else:
                self.forms.finish(entry)
                self._entry = None
        return self.rechecks()

    def _next_entry(self) -> KnownForm | None:
        self._entry = entry = self.forms.next_entry()
        if entry:
            logger.debug("Searching form %s on %s.", entry.report.id, entry.report.page)
            profile, self._scripts, self._misses = entry.profile, ScriptLearner(), 0
            self._driver.begin_form()
            may_be_switch = entry.use == Use.TRIAL and profile.form.of_kind(ControlType.MENU, ControlType.CHECKBOX)
            self._jar = entry.report.id if may_be_switch else ""
            if (profile.form.scripted or profile.in_browser or self.options.render == "always") and not profile.api:
                self._use_browser(entry)
        return entry

    def _use_browser(self, entry: KnownForm) -> None:
        search = self.forms.search_of(entry)
        if self.context.browser.available(entry.report.page):
            search.move_to_browser()
        elif entry.profile.form.scripted or entry.profile.in_browser:
            search.trouble = f"it {Reason.NEEDS_BROWSER.explanation}"
        else:
            search.shortfall = f"it may have more to give, but {Reason.NEEDS_BROWSER.explanation}"

    def _distrust_api(self, entry: KnownForm) -> None:
        entry.profile.lacks_api = True
        self._use_browser(entry)

    def after_terms(self, result: FetchResult, hints: LinkHints, key: str) -> None:
        if result.request.label != SEARCH or not self._entry:
            super().after_terms(result, hints, key)
            return
        search, self._acceptances = self.forms.search_of(self._entry), self._acceptances + 1
        search.trouble = f"its results are {Reason.TERMS.explanation}" if self._acceptances > RETRIES else ""
        self._jar = ""  # The crawl's own cookies hold the acceptance.
        search.start_again()
        self._step = None

    def _note_failure(self) -> None:
        """A step that is still open when the queue is dry has failed, or was redirected off the site."""
        if not (self._entry and self._step):
            return
        search = self.forms.search_of(self._entry)
        problem, status = self._failure or (Problem(Reason.OUT_OF_SCOPE), 0)
        if problem.reason == Reason.NOT_IN_COPY:
            self._misses += 1
            search.trouble, search.shortfall = (NOT_CAPTURED, "") if self._misses >= MAX_MISSES else ("", NOT_CAPTURED)
            search.unanswered(self._step, str(problem), is_failure=False)
        elif problem.reason in (Reason.ROBOTS, Reason.ROBOTS_UNAVAILABLE) and self._step.purpose != Purpose.TURN:
            search.trouble = f"its results are {Reason.ROBOTS.explanation}"
        elif problem.reason in (Reason.TERMS, Reason.LOGIN, Reason.OUT_OF_SCOPE) and not search.planner.index:
            search.trouble = f"its results are {problem.reason.explanation}"
        elif search.profile.api and status in _WRONG_REQUEST and self._step.query.text.isalpha():
            self._distrust_api(self._entry)
        else:
            search.unanswered(
                self._step, str(problem), is_failure=status not in _NO_ANSWER and problem.reason != Reason.ROBOTS
            )
        self._step = self._failure = None

    def refusal(self, request: QueuedRequest) -> Problem | None:
        """The link crawl's rules keep out of a platform's search pages, which are just what is wanted here."""
        if request.label == BROWSER and request.method != "GET" and self._is_unvouched:
            return Problem(Reason.WORTHLESS, "a form on trial may only ask for pages")
        return super().refusal(
            structs.replace(request, parent="") if request.label in (SEARCH, DISCOVERY, HIT) else request
        )

    @property
    def _is_unvouched(self) -> bool:
        """Whether the form in hand was taken only because it looked like a GET. Its script may do otherwise."""
        entry = self._entry
        return bool(
            entry
            and entry.use == Use.TRIAL
            and entry.profile.form.method == "GET"
            and entry.report.id not in self.options.submit_form
        )

    def cookie_jar(self, request: QueuedRequest) -> str:
        """A menu on trial may switch the language or theme, so it has a session of its own."""
        is_search = request.label in (SEARCH, BROWSER) or bool(request.hints_as(FormHints).run)
        return self._jar if self._entry and is_search and request.label != ACCEPT else ""

    def validators(self, request: QueuedRequest) -> dict[str, str]:
        return {} if request.hints_as(FormHints).run else super().validators(request)

    async def perform(self, request: QueuedRequest) -> Page | None:
        if request.label == DISCOVERY and (stored := self.workspace.pages.get(self.key(request.url))):
            return self.workspace.pages.load(stored)
        entry, step = self._entry, self._step
        if request.label == SEARCH and entry and step and entry.profile.in_browser and step.purpose != Purpose.FORM:
            return await self._driver.perform(step, self.forms.search_of(entry).form)
        return await super().perform(request)

    async def read(self, result: FetchResult, page: Page) -> Document:
        if result.request.label in (SEARCH, DISCOVERY):
            document = await self.context.work(read, page)
            # A tab follows its own refreshes.
            document.refresh = "" if self._entry and self._entry.profile.in_browser else document.refresh
            return document
        return await super().read(result, page)

    def failed(self, result: FetchResult, problem: Problem) -> None:
        if result.request.label == HIT:
            self.hit_failed(result, problem)
        elif result.request.label == SEARCH:
            self._failure = (problem, result.page.status if result.page else 0)
            if problem.reason == Reason.NOT_IN_COPY or (result.page and result.page.status in _NO_ANSWER):
                # That is how this site refuses a query or finds nothing: no link is broken.
                result.state = RequestState.DONE
                result.no_record(Reason.LISTING)

    async def examine(self, result: FetchResult, page: Page, document: Document) -> None:
        label = result.request.label
        if label == SEARCH and await self._is_refusal(result, page, document):
            return
        if label in (SEARCH, DISCOVERY):
            result.document = None
            result.no_record(Reason.LISTING)
            await (
                self._examine_results(result, page, document) if label == SEARCH else self._look_for_forms(result, page)
            )
            return
        if label == HIT:
            await self.examine_hit(result, page, document)
        else:
            await super().examine(result, page, document)
        if document.has_forms and self.forms.discovery.is_worth_reading(page, 1):
            for form in await self.context.work(read_forms, page):
                self.forms.add(form, result.request.depth, 1)

    async def _is_refusal(self, result: FetchResult, page: Page, document: Document) -> bool:
        if await self.is_gate(result, page, document):
            return True
        # A results page repeats the query, and may list a record about a fault.
        asked = self._step.query.text if self._step else ""
        if (wording := worded_notice(document)) and not (asked and asked in wording.lower() and document.links[1:]):
            result.fail(Problem(Reason.ERROR_PAGE, wording))
            return True
        self._acceptances = 0
        return False

    async def _look_for_forms(self, result: FetchResult, page: Page) -> None:
        result.state = RequestState.SKIPPED
        for form in await self.context.work(read_forms, await self._driver.render(page)):
            form.scripted = True
            self.forms.add(form, self._depth_of(self.key(page.url)), 1)

    async def _examine_results(self, result: FetchResult, page: Page, document: Document) -> None:
        entry, step = self._entry, self._step
        assert entry and step
        search, profile = self.forms.search_of(entry), entry.profile
        if profile.in_browser and step.purpose == Purpose.FORM:
            page = await self._driver.render(page)
        elif profile.in_browser:
            result.state = RequestState.SKIPPED  # The tab's own requests have been logged, and this was not one.
        listing = await self._read_listing(entry, step, page, document)
        self._step = self._failure = None
        self._misses = self._misses if step.purpose == Purpose.FORM else 0
        self.forms.mark_changed(entry)
        if not listing:
            self._distrust_api(entry)
            return
        if profile.in_browser and await self._opens_rows(entry, listing):
            return
        has_scripts = self._scripts.is_ignored(step, page) or document.needs_script or has_mount(document)
        if not profile.in_browser and search.needs_browser(step, listing, has_scripts):
            self._scripts.lists_without_scripts = bool(listing.hits)
            self._use_browser(entry)
            if profile.in_browser or search.trouble:
                return
        if entry.use == Use.TRIAL and not search.roles.boxes and step.purpose != Purpose.FORM:
            if changes_language(search.form, document):
                search.abandon("it changes the site's language")
                return
            self._sift(result, page, document, step, listing)
        was_sent_on = result.request.hints_as(FormHints).via and step.purpose == Purpose.QUERY
        is_chosen = step.purpose == Purpose.QUERY and _is_chosen_page(search, step, document, listing)
        if is_record := is_chosen or (bool(was_sent_on) and search.is_record_page(page.url, listing)):
            listing = ResultsPage(hits=[Hit(page.url, document.title)], forms=listing.forms, content=listing.content)
        dropped = set(profile.parameters.dropped)
        hits = search.answered(step, listing, page.url, self.is_known)
        if profile.in_browser and self.options.render != "always":
            self._scripts.watch(search, step, listing, self._driver.exchanges)
        if dropped != profile.parameters.dropped:
            self.readdress(entry, next(hit.url for hit in listing.hits if hit.url))
        if is_record and hits and not self.stored(key_of(search.name(hits[0]))):
            result.problem, result.request.depth = None, self.depth_behind(entry)
            self.record_hit(result, entry, search.name(hits[0]), page, document)
            return
        noindex = document.noindex and not self.options.ignore_robots
        if noindex and any(hit.document for hit in hits):
            search.trouble = "its rows are the only content, and their pages are marked noindex"
        self.take_hits(result, entry, hits, noindex)
        if profile.foreign and not search.records and not result.items and not any(map(self._is_wanted, result.offers)):
            search.trouble = f"its records are on {site_of(profile.foreign)}"
        for url in listing.files if hits else ():
            if not self.is_known(self.key(url)) and all(url != hit.url for hit in listing.hits):
                result.follow(QueuedRequest(url=profile.parameters.to_request(url), depth=self.depth_behind(entry)))

    def _sift(self, result: FetchResult, page: Page, document: Document, step: Step, listing: ResultsPage) -> None:
        """Keep what is new in the answer to a menu on trial, which need not be a list of records at all."""
        entry = self._entry
        assert entry
        search, depth = self.forms.search_of(entry), self.depth_behind(entry)
        is_unchanged = listing.content == search.answers.form_page
        is_list = bool(listing.hits)
        listing.hits = real_hits(listing, step.filled, is_unchanged and not entry.profile.gave_new, self.stored)
        # One choice may bring up the menu for the next.
        for form in listing.forms if search.form.method == "GET" and step.purpose == Purpose.QUERY else ():
            if not is_list and _menus(form) - _menus(search.form) and not form.of_kind(ControlType.TEXT):
                self.forms.add(form, entry.profile.depth, MAX_VARIANTS)
        if not (listing.hits or is_unchanged or _is_chosen_page(search, step, document, listing)):
            for link in self.new_links(page, document):
                if not entry.endpoint.made(link.url):
                    result.follow(QueuedRequest(url=link.url, depth=depth))

    async def _opens_rows(self, entry: KnownForm, listing: ResultsPage) -> bool:
        """Give addresses to rows that a script opens. True if finding out how has spoilt the tab."""
        profile, search, exchanges = entry.profile, self.forms.search_of(entry), self._driver.exchanges
        if not (profile.row_links or profile.has_closed_rows) and (row := row_to_press(listing)):
            pages, fetched = await self._driver.press(row.title)
            profile.row_links = RowLinks.learn(pages, fetched, row, listing, exchanges)
            profile.has_closed_rows = not profile.row_links
            profile.unopened = "" if profile.row_links else next(iter(pages), "")
            if profile.row_links and search.planner.index:
                search.begin_anew()
            search.start_again()
            return True
        if profile.row_links:
            profile.row_links.apply(listing, exchanges)
        return False

    def _is_wanted(self, offer: Offer) -> bool:
        return not self.refusal(offer.request)

    async def _read_listing(self, entry: KnownForm, step: Step, page: Page, document: Document) -> ResultsPage | None:
        """None if the request that was learnt from the page's script no longer works."""
        context = self.forms.search_of(entry).context(step, self.scope.hosts)
        if (api := entry.profile.api) and step.purpose != Purpose.FORM:
            listing = api.read(page, step.submission, context.page_number, context.rows_before)
            return listing or (None if step.query.text.isalpha() and step.purpose != Purpose.NOTHING else ResultsPage())
        return await self.context.work(read_results, page, context) if document.media_type in HTML else ResultsPage()

    def coverage(self) -> Coverage:
        harvested = self.workspace.records.count(f"oai:{self._site}")
        coverage, forms = super().coverage(), form_coverage(self.forms.entries.values(), self.scope, harvested)
        hosts = {gap.host for gap in forms.gaps if gap.host}
        forms.gaps += [gap for gap in coverage.gaps if gap.host not in hosts]
        forms.doubts += coverage.doubts
        return forms

    def close(self) -> None:
        super().close()
        for entry in self.forms.searched():
            self.forms.search_of(entry)
            self.forms.save(entry, with_estimate=True)
        if self.crawl.finished and self.crawl.generation > 1 and self.forms.all_finished:
            # A search that has stopped giving anything at all is broken, not empty.
            fruitful = {entry.report.page for entry in self.forms.searched() if entry.report.records}
            unseen = self.workspace.records.unseen(self.crawl)
            gone = [key for key, page, source in unseen if source == FoundBy.ROW and page in fruitful]
            self.withdraw(gone, len(gone))


def _menus(form: Form) -> set[tuple[str, ...]]:
    return {(menu.name, *(option.value for option in menu.options)) for menu in form.of_kind(ControlType.MENU)}


def _is_chosen_page(search: FormSearch, step: Step, document: Document, listing: ResultsPage) -> bool:
    """Whether a menu has led straight to a record's page, and not to a list."""
    if not is_chooser(search.form) or not step.query.choices or listing.turn or listing.total is not None:
        return False
    ((name, value),) = step.query.choices[:1]
    menu = search.form.named(name)
    label = next((option.label for option in menu.options if option.value == value), "") if menu else ""
    # A record's own paragraphs or fields may pass for rows, but not for linked ones, or for a table with columns.
    columns = (sum(block.tag == "th" for block in hit.document.blocks) for hit in listing.hits if hit.document)
    is_list = sum(bool(hit.url) for hit in listing.hits) > 1 or any(count > 1 for count in columns)
    return not is_list and not search.profile.votes and shows(document, label)
