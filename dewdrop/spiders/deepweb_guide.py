"""The search crawl: each form in turn, one results page at a time, with its records fetched before the next."""

import logging
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice

from msgspec import structs

from dewdrop.downloads.browser import HTML
from dewdrop.extract.forms import read_forms
from dewdrop.extract.reader import read
from dewdrop.model import Document, Page, Problem, Reason, Source, State, Task, digest
from dewdrop.spiders.deepweb_browser import FormDriver
from dewdrop.spiders.deepweb_forms import Entry, Forms
from dewdrop.spiders.deepweb_records import HIT, RecordGuide
from dewdrop.spiders.links import LinkGuide
from dewdrop.spiders.visit import Visit
from dewdrop.store.searches import Searches
from dewdrop.strategy.search.hunt import Purpose, Step
from dewdrop.strategy.search.listing import Hit, Listing, read_listing
from dewdrop.strategy.search.planner import WordSupply
from dewdrop.strategy.search.supply import word_supply
from dewdrop.strategy.search.survey import MAX_VARIANTS
from dewdrop.strategy.search.words import by_frequency, record_words
from dewdrop.urls import key_of

logger = logging.getLogger(__name__)

SEARCH, SURVEY = "search", "survey"
MAX_SURVEYS = 20
"""How many script-made pages are opened to look for forms that their HTML lacks."""
_SAMPLE_PAGES, _SAMPLE_CHARACTERS = 200, 5000
_NO_ANSWER = (400, 404, 410, 422)


class SearchGuide(RecordGuide):
    step = "Searching forms"

    def __init__(self, links: LinkGuide) -> None:
        super().__init__(links)
        self.run = secrets.token_hex(4)
        """Marks the tasks that depend on this process's cookies."""
        self._driver = FormDriver(self)
        self._entry: Entry | None = None
        self._step: Step | None = None
        self._failure: tuple[Problem, int] | None = None
        self._scripted: list[str] = []

    def open(self) -> None:
        super().open()
        store, notes, options = Searches(self.workspace.db), self.workspace.notes, self.spider.options
        self._missing_page = notes.get(self.links.name, "missing_page")
        if not notes.get(self.name, "begun"):
            store.clear(self.name)
            notes.put(self.name, "begun", True)
        submitted = {*self.recall("submit_form", []), *options.submit_form} - set(options.skip_form)
        skipped = {*self.recall("skip_form", []), *options.skip_form} - submitted
        chosen = {"submit_form": sorted(submitted), "skip_form": sorted(skipped)}
        for name, ids in chosen.items():
            self.remember(name, ids)
        self.forms = Forms(store, self.name, self.scope, options.model_copy(update=chosen), cache(self._supply))
        self._survey()
        for name in {*options.submit_form, *options.skip_form} - self.forms.entries.keys():
            logger.warning("The pages of %s have no form with the id %s.", self.url, name)

    def _survey(self) -> None:
        pages = self.workspace.pages
        wanted = self.spider.options.render == "always"
        found = [
            (self._depth_of(p.key), len(p.url), p.key)
            for p in pages.all(self.links.name)
            if p.has_forms or p.needs_script or wanted
        ]
        for depth, _, key in sorted(found):
            stored = pages.get(key)
            if not stored or not (page := pages.load(stored)):
                continue
            forms = read_forms(page) if self.forms.survey.is_worth_reading(page, MAX_VARIANTS) else None
            for form in forms or ():
                self.forms.add(form, depth, MAX_VARIANTS)
            if stored.needs_script and forms == [] and len(self._scripted) < MAX_SURVEYS:
                self._scripted.append(stored.url)

    def _depth_of(self, key: str) -> int:
        entry = self.workspace.queue.get(self.links.name, key)
        return entry.task.depth if entry else 0

    def _supply(self) -> WordSupply:
        options = self.spider.options
        limit, length = (_SAMPLE_PAGES, _SAMPLE_CHARACTERS) if options.forms == "adaptive" else (None, None)
        languages: Counter[str] = Counter()

        def texts() -> Iterator[str]:
            for stored in islice(self.workspace.records.documents(crawl=self.links.name), limit):
                languages[stored.document.language] += bool(stored.document.language)
                yield f"{stored.document.title}\n{stored.document.text[:length]}"

        words = by_frequency(texts())
        return word_supply(options, words, max(languages, key=languages.__getitem__, default="") or "en", self._missed)

    def _missed_rows(self) -> list[str]:
        return [key for key, _, source in self.workspace.records.unseen(self.crawl) if source == Source.ROW]

    def _missed(self) -> Iterator[list[str]]:
        for key in self._missed_rows():
            if not self.is_known(key) and (document := self._stored(key)):
                yield record_words(document)

    def seeds(self) -> Iterable[Task]:
        usable = self._scripted and self.spider.browser.available(self._scripted[0])
        return [Task(url=url, kind=SURVEY, key=digest(SURVEY + url)) for url in self._scripted] if usable else []

    def more(self) -> Iterable[Task]:
        self._note_failure()
        while entry := self._entry or self._next_entry():
            hunt = self.forms.hunt_of(entry)
            self._step = hunt.next_step() if entry.profile.requests < self.spider.options.max_searches else None
            if self._step:
                entry.profile.requests += 1
                self.forms.save_events(entry)
                request, key = self._step.submission, digest(f"{self.run} {entry.report.id} {entry.profile.requests}")
                task = Task(url=request.url, method=request.method, body=request.body, kind=SEARCH, key=key)
                task.parent, task.data = entry.report.page, {"run": self.run}
                # Some servers take a form only from their own pages.
                task.headers = {} if self._step.purpose == Purpose.FORM else {"Referer": hunt.form.page}
                if not (problem := self.refusal(task)):
                    return [task]
                self._failure = (problem, 0)
                self._note_failure()
            else:
                self.forms.finish(entry)
                self._entry = None
        return self.rechecks()

    def _next_entry(self) -> Entry | None:
        self._entry = entry = self.forms.next_entry()
        if entry:
            logger.debug("Searching form %s on %s.", entry.report.id, entry.report.page)
            if entry.profile.form.scripted or entry.profile.in_browser or self.spider.options.render == "always":
                self._use_browser(entry)
        return entry

    def _use_browser(self, entry: Entry) -> None:
        hunt = self.forms.hunt_of(entry)
        if self.spider.browser.available(entry.report.page):
            hunt.move_to_browser()
        elif entry.profile.form.scripted or entry.profile.in_browser:
            hunt.trouble = f"it {Reason.NEEDS_BROWSER.explanation}"
        else:
            hunt.shortfall = f"it may have more to give, but {Reason.NEEDS_BROWSER.explanation}"

    def _note_failure(self) -> None:
        """A step that is still open when the queue is dry has failed, or was redirected off the site."""
        if not (self._entry and self._step):
            return
        hunt = self.forms.hunt_of(self._entry)
        problem, status = self._failure or (Problem(Reason.OUT_OF_SCOPE), 0)
        if problem.reason in (Reason.ROBOTS, Reason.ROBOTS_UNAVAILABLE) and self._step.purpose != Purpose.TURN:
            hunt.trouble = f"its results are {Reason.ROBOTS.explanation}"
        else:
            hunt.unanswered(
                self._step, str(problem), is_failure=status not in _NO_ANSWER and problem.reason != Reason.ROBOTS
            )
        self._step = self._failure = None

    def refusal(self, task: Task) -> Problem | None:
        """The link crawl's rules keep out of a platform's search pages, which are just what is wanted here."""
        return super().refusal(structs.replace(task, parent="") if task.kind in (SEARCH, SURVEY, HIT) else task)

    def validators(self, task: Task) -> dict[str, str]:
        return {} if "run" in task.data else super().validators(task)

    async def perform(self, task: Task) -> Page | None:
        if task.kind == SURVEY and (stored := self.workspace.pages.get(self.key(task.url))):
            return self.workspace.pages.load(stored)
        entry, step = self._entry, self._step
        if task.kind == SEARCH and entry and step and entry.profile.in_browser and step.purpose != Purpose.FORM:
            return await self._driver.perform(step, self.forms.hunt_of(entry).form)
        return None

    async def read(self, visit: Visit, page: Page) -> Document:
        if visit.task.kind in (SEARCH, SURVEY):
            document = await self.spider.work(read, page)
            # A tab follows its own refreshes.
            document.refresh = "" if self._entry and self._entry.profile.in_browser else document.refresh
            return document
        return await super().read(visit, page)

    def failed(self, visit: Visit, problem: Problem) -> None:
        if visit.task.kind == HIT:
            self.hit_failed(visit, problem)
        elif visit.task.kind == SEARCH:
            self._failure = (problem, visit.page.status if visit.page else 0)
            if visit.page and visit.page.status in _NO_ANSWER:
                # That is how this site refuses a query or finds nothing: no link is broken.
                visit.state = State.DONE
                visit.no_record(Reason.LISTING)

    async def examine(self, visit: Visit, page: Page, document: Document) -> None:
        kind = visit.task.kind
        if kind in (SEARCH, SURVEY):
            visit.document = None
            visit.no_record(Reason.LISTING)
            await (
                self._examine_results(visit, page, document) if kind == SEARCH else self._look_for_forms(visit, page)
            )
            return
        if kind == HIT:
            self.examine_hit(visit, page, document)
        else:
            await super().examine(visit, page, document)
        if document.has_forms and self.forms.survey.is_worth_reading(page, 1):
            for form in await self.spider.work(read_forms, page):
                visit.writes.append(partial(self.forms.add, form, visit.task.depth, 1))

    async def _look_for_forms(self, visit: Visit, page: Page) -> None:
        visit.state = State.SKIPPED
        for form in await self.spider.work(read_forms, await self._driver.render(page)):
            form.scripted = True
            visit.writes.append(partial(self.forms.add, form, self._depth_of(self.key(page.url)), 1))

    async def _examine_results(self, visit: Visit, page: Page, document: Document) -> None:
        entry, step = self._entry, self._step
        assert entry and step
        hunt, profile = self.forms.hunt_of(entry), entry.profile
        if profile.in_browser and step.purpose == Purpose.FORM:
            page = await self._driver.render(page)
        elif profile.in_browser:
            visit.state = State.SKIPPED  # The tab's own requests have been logged, and this was not one.
        is_html = document.media_type in HTML
        listing = await self.spider.work(read_listing, page, hunt.context(step)) if is_html else Listing()
        self._step = self._failure = None
        visit.writes.append(partial(self.forms.save, entry))
        if not profile.in_browser and hunt.needs_browser(step, listing, document.needs_script):
            self._use_browser(entry)
            if profile.in_browser or hunt.trouble:
                return
        was_sent_on = "via" in visit.task.data and step.purpose == Purpose.QUERY
        if is_record := was_sent_on and hunt.is_record_page(page.url, listing):
            listing = Listing(hits=[Hit(page.url, document.title)], forms=listing.forms)
        dropped = set(profile.echoes.dropped)
        hits = hunt.answered(step, listing, page.url, self.is_known)
        if dropped != profile.echoes.dropped:
            self.readdress(entry, next(hit.url for hit in listing.hits if hit.url))
        if is_record and hits and not self._stored(key_of(hunt.name(hits[0]))):
            visit.problem, visit.task.depth = None, self.depth_behind(entry)
            self.record_hit(visit, entry, hunt.name(hits[0]), page, document)
            return
        noindex = document.noindex and not self.spider.options.ignore_robots
        if noindex and any(hit.document for hit in hits):
            hunt.trouble = "its rows are the only content, and their pages are marked noindex"
        self.take_hits(visit, entry, hits, noindex)
        for url in listing.files if hits else ():
            if not self.is_known(self.key(url)) and all(url != hit.url for hit in listing.hits):
                visit.follow(Task(url=profile.echoes.to_request(url), depth=self.depth_behind(entry)))

    def close(self) -> None:
        super().close()
        if self._entry:
            self.forms.save(self._entry, with_estimate=True)
        if self.crawl.finished and self.crawl.round > 1 and self.forms.all_finished:
            # A search that has stopped giving anything at all is broken, not empty.
            fruitful = {entry.report.page for entry in self.forms.searched() if entry.report.records}
            for key, page, source in list(self.workspace.records.unseen(self.crawl)):
                if source == Source.ROW and page in fruitful:
                    self.workspace.records.mark_gone(key, self.crawl)
