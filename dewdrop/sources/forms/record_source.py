"""The records that searches list: fetching each once, at its plain address."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from msgspec import structs

from dewdrop.crawl.outcomes import PASSING
from dewdrop.crawl.requests import BROWSER
from dewdrop.crawl.result import RETRIES, FetchResult, Offer
from dewdrop.crawl.source import FIRST, Source
from dewdrop.extract.identity import content_hash
from dewdrop.extract.media import is_document, named_type
from dewdrop.items import RecordItem
from dewdrop.model import (
    Document,
    FoundBy,
    Link,
    Page,
    Problem,
    QueuedRequest,
    Reason,
    RequestState,
    digest,
)
from dewdrop.sources.forms.json_record import read_json_record
from dewdrop.sources.forms.queries.words import distinct_words, record_words, words_in
from dewdrop.sources.forms.results.layouts import ResultsContext, ResultsFrame
from dewdrop.sources.forms.results.links import shape_of
from dewdrop.sources.forms.results.page import Hit, read_results
from dewdrop.sources.forms.search import FormSearch
from dewdrop.sources.forms.search_parameters import promise_of, shows_row
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.forms.site_forms import KnownForm, SiteForms
from dewdrop.sources.forms.state import FormHints
from dewdrop.sources.forms.submission import Submission
from dewdrop.sources.forms.terms import TermsReadingSource
from dewdrop.sources.links.guarded import ACCEPT
from dewdrop.sources.links.notices import names_something, shows, worded_notice
from dewdrop.sources.links.source import LinkSource
from dewdrop.urls import key_of, plain, site_of

HIT = "hit"
SEARCH = "search"
_PROOFS = 3
TWIN_CREDIT = 5  # Finding one twin may take fetching several of its like.


def _is_beside(url: str, action: str) -> bool:
    """Whether a hit belongs to the program that a form is sent to, and is not just any page of a larger site."""
    ours, theirs = (urlsplit(address).path.lstrip("/").partition("/") for address in (url, action))
    return ours[0] == theirs[0] or bool(urlsplit(url).query)


def _record_frame(page: Page, document: Document) -> str:
    """Of a hit that is only a frameset, the frame whose address has most of the hit's own."""
    frames, own = [link.url for link in document.links if link.tag == "frame"], set(words_in(page.url))
    return "" if document.blocks else max(reversed(frames), key=lambda url: len(own & set(words_in(url))), default="")


def _is_fetched_by_script(entry: KnownForm) -> bool:
    return bool(entry.profile.row_links and not entry.profile.row_links.is_page)


class HitSource(TermsReadingSource):
    """The half of the search crawl that deals with records, and with the pages that they link to."""

    found_by = FoundBy.FORM
    hints_type = FormHints
    forms: SiteForms

    def __init__(self, links: LinkSource, earlier: Sequence[Source]) -> None:
        super().__init__(links.context, links.url, "deepweb")
        self.links, self.earlier = links, earlier

    def may_reach(self, request: QueuedRequest) -> bool:
        """A form in the folder may be answered from elsewhere on its site, as from /cgi-bin/."""
        if super().may_reach(request) or site_of(request.url) != self.scope.site:
            return super().may_reach(request)
        is_file = request.parent not in self.scope and is_document(named_type(request.url))
        actions = (entry.report.action for entry in self.forms.searched())
        is_hit = request.label == HIT and any(_is_beside(request.url, action) for action in actions)
        return request.label in (SEARCH, BROWSER) or is_file or is_hit

    def is_known(self, key: str) -> bool:
        """Whether this generation has met a record or address, by links or through any form."""
        if self.is_met(key):
            return True
        if self.crawl.generation == 1:
            return self.workspace.records.number_of(key) is not None
        return any(entry.search and key in entry.search.planner.index.numbers for entry in self.forms.searched())

    def take_hits(self, result: FetchResult, entry: KnownForm, hits: Iterable[Hit], noindex: bool) -> None:
        search = self.forms.search_of(entry)
        for hit in hits:
            name = search.name(hit)
            if hit.document:
                if not noindex:
                    result.items.append(
                        RecordItem(key=name, url=entry.report.page, document=hit.document, found_by=FoundBy.ROW)
                    )
                search.describe(name, record_words(hit.document), not noindex)
            elif (request := self._request_for(entry, search, hit, name)) and not self.refusal(request):
                for like in search.twins.like(hit):
                    result.follow(self._request_for(entry, search, like, name) or request)
            else:
                if request and not self.may_reach(request) and site_of(request.url) != self.scope.site:
                    entry.profile.foreign = request.url
                result.offers += [Offer(request)] if request else []
                stored = self.stored(search.key(name))
                search.describe(name, record_words(stored) if stored else distinct_words(hit.text), bool(stored))

    def _request_for(self, entry: KnownForm, search: FormSearch, hit: Hit, name: str) -> QueuedRequest | None:
        """None if the record has been fetched."""
        parameters, key = entry.profile.parameters, search.key(name)
        is_passing = "/" not in name
        if self.is_met(key) or (self.crawl.generation == 1 and self.stored(key)):
            return None
        url = parameters.to_request(hit.url)
        hints = FormHints(form=entry.report.id, name=name, text=promise_of(hit))
        hints.pressed = hit.title if hit.submission and search.records < _PROOFS else ""
        if url != hit.url and not hit.submission and parameters.proofs < _PROOFS:
            hints.written, hints.title, hints.row = hit.url, hit.title, hit.text[:1000]
        if is_passing:
            hints.run, hints.is_twin, key = self.run, bool(hit.twin), digest(f"{self.run} {search.session} {key} {url}")
        return (hit.submission or Submission(url)).request(
            key=key, label=HIT, depth=self.depth_behind(entry), priority=1, hints=hints
        )

    def depth_behind(self, entry: KnownForm) -> int:
        return int(min(entry.profile.depth + 1, self.options.depth))

    async def examine_hit(self, result: FetchResult, page: Page, document: Document) -> None:
        hints = result.request.hints_as(FormHints)
        entry = self.forms.entries[hints.form]
        if frame := _record_frame(page, document):
            self.redirected(result, frame)
            return
        if _is_fetched_by_script(entry):
            data: Document | None = await self.context.work(read_json_record, page)
            result.document = document = data or document
        if hints.pressed and await self._still_lists(entry, page, hints.pressed):
            self.forms.search_of(entry).close_rows()
            self.forms.mark_changed(entry)
            result.no_record(Reason.LISTING)
            return
        parameters, is_missing = entry.profile.parameters, self.is_missing(page, document)
        is_message = bool(worded_notice(document, hints.text))
        is_strange = is_message or is_missing or (names_something(hints.text) and not shows(document, hints.text))
        if hints.run and is_strange and self.forms.search_of(entry).has_expired():
            result.no_record(Reason.LISTING, "the session had ended, so it is asked for again")
            return
        if (is_message or hints.row is None) and await self.is_obstacle(result, page, document):
            return
        if hints.row is not None:
            is_right = not is_missing and shows_row(f"{document.title}\n{document.text}", hints.title, hints.row)
            if not is_right and hints.written and parameters.proofs < _PROOFS:
                result.no_record(Reason.SAME_PAGE, hints.written)
                self._ask_as_written(result, digest(document.text))
                return
            # The plain address is as good if it shows the record, or the same page as the written one.
            plain_works = bool(hints.written) or hints.plain_gave == digest(document.text) or not is_right
            parameters.proofs += 1 if plain_works else -1
            hints.needs_parameters = not plain_works
            self.forms.mark_changed(entry)
        if hints.row is None or not await self.is_obstacle(result, page, document):
            self.record_hit(result, entry, hints.name, page, document)

    async def _still_lists(self, entry: KnownForm, page: Page, title: str) -> bool:
        """A row's "Select" may only mark it in the list."""
        context = ResultsContext(
            action=page.url, votes=entry.profile.votes, template=entry.profile.template or ResultsFrame()
        )
        listing = await self.context.work(read_results, page, context)
        return any(hit.submission and hit.title == title for hit in listing.hits)

    def record_hit(self, result: FetchResult, entry: KnownForm, name: str, page: Page, document: Document) -> None:
        search, parameters = self.forms.search_of(entry), entry.profile.parameters
        if "/" in name and (result.request.method == "POST" or _is_fetched_by_script(entry)):
            self.record(result, page, document, key=search.key(name), url=entry.report.page, found_by=FoundBy.ROW)
        elif "/" in name:
            url = self.address(parameters.plain(page.url))
            hints = result.request.hints_as(FormHints)
            needs_parameters = (
                parameters.proofs < 0 and not hints.written
                if hints.needs_parameters is None
                else hints.needs_parameters
            )
            self.record(result, page, document, key=key_of(url), url=plain(page.url) if needs_parameters else url)
        elif document.canonical in self.scope and key_of(document.canonical) != key_of(page.url):
            self.record(result, page, document, key=key_of(document.canonical), url=plain(document.canonical))
        else:
            self._record_passing(result, entry, name, page, document)
            # Its links to "the next hit" and the like are as short-lived as its own.
            script = shape_of(page.url).partition("?")[0]
            document = structs.replace(
                document, links=[k for k in document.links if not shape_of(k.url).startswith(script)]
            )
        is_held = False
        for item in result.items:
            item.content_hash = content_hash(document, "" if document.blocks else digest(page.body))
            is_held = self.workspace.records.key_holding(item.content_hash) not in (None, item.key)
        search.stale_hits = search.stale_hits + 1 if is_held else 0
        template = entry.profile.template
        if result.items or "/" in name or not result.request.hints_as(FormHints).is_twin:
            search.describe(name, record_words(document, template.texts if template else ()), bool(result.items))
        self.forms.mark_changed(entry)
        self._follow_links(result, page, document)

    def _record_passing(self, result: FetchResult, entry: KnownForm, name: str, page: Page, document: Document) -> None:
        """A record with no lasting address is known by its content, or else by its row."""
        records, twins = self.workspace.records, self.forms.search_of(entry).twins
        content = content_hash(document, digest(page.body))
        key = records.key_holding(content) or (digest(name + content) if records.is_seen(name, self.crawl) else name)
        is_twin = result.request.hints_as(FormHints).is_twin
        if self.links.frontier.knows(key):
            result.no_record(Reason.SAME_PAGE, "a record that links lead to")
        elif is_twin and records.is_seen(key, self.crawl):
            twins.mistaken += 1
            result.no_record(Reason.SAME_PAGE, "a record that had been found")
        else:
            twins.found += TWIN_CREDIT if is_twin else 0
            self.record(result, page, document, key=key, url=entry.report.page, found_by=FoundBy.ROW)

    def hit_failed(self, result: FetchResult, problem: Problem) -> None:
        hints = result.request.hints_as(FormHints)
        if hints.written and result.page and problem.reason not in (Reason.ERROR_PAGE, Reason.TERMS):
            result.state = RequestState.DONE
            result.no_record(Reason.SAME_PAGE, hints.written)
            self._ask_as_written(result, "")
        elif problem.reason not in (*PASSING, Reason.REFUSED, Reason.TERMS):
            # What may go better later is still awaited.
            self._describe_without_page(result, None)

    def _ask_as_written(self, result: FetchResult, plain_gave: str) -> None:
        request, hints = result.request, result.request.hints_as(FormHints)
        again = structs.replace(request, url=hints.written, key=digest(request.key), attempts=0, priority=2)
        again.hints = structs.replace(hints, written="", via=[], plain_gave=plain_gave)
        result.follow(again)

    def _describe_without_page(self, result: FetchResult, stored: Document | None) -> None:
        hints = result.request.hints_as(FormHints)
        entry = self.forms.entries[hints.form]
        words = record_words(stored) if stored else []
        self.forms.search_of(entry).describe(hints.name, words, bool(stored))

    def redirected(self, result: FetchResult, url: str) -> None:
        if result.request.label == HIT and self._is_sent_back(result.request, url):
            self._renew_session(result, url)
        elif result.request.label == HIT and self.crawl.generation == 1 and (stored := self.stored(self.key(url))):
            result.no_record(Reason.REDIRECTED, url)
            self._describe_without_page(result, stored)
        else:
            super().redirected(result, url)

    def _is_sent_back(self, request: QueuedRequest, url: str) -> bool:
        """To the form or the home page, as many sites do when a session has ended."""
        form_page = self.forms.entries[request.hints_as(FormHints).form].report.page
        return self.key(url) in (self.key(form_page), self.key(self.url))

    def _renew_session(self, result: FetchResult, url: str) -> None:
        request, hints = result.request, result.request.hints_as(FormHints)
        search = self.forms.search_of(self.forms.entries[hints.form])
        if hints.run and search.has_expired():
            result.no_record(Reason.LISTING, "the session had ended, so it is asked for again")
            return
        result.fail(Problem(Reason.ERROR_PAGE, f"it leads back to {url}"))
        if request.attempts < RETRIES:
            result.retry()
            key = digest(f"{self.run} {request.id} {request.attempts}")
            result.follow(QueuedRequest(url=url, label=ACCEPT, key=key, priority=FIRST))
            search.start_again()

    def obsolete(self, request: QueuedRequest) -> Problem | None:
        hints = request.hints_as(FormHints)
        if hints.run not in ("", self.run):
            return Problem(Reason.LISTING, "asked again after a stop")
        if hints.pressed and self.forms.entries[hints.form].profile.has_closed_rows:
            return Problem(Reason.LISTING)
        if hints.written and self.forms.entries[hints.form].profile.parameters.proofs < 0:
            # Since it was queued, its plain address has been shown not to work.
            request.url, hints.written, hints.row = hints.written, "", None
        return super().obsolete(request)

    def new_links(self, page: Page, document: Document) -> list[Link]:
        """Links to other records lose the search's parameters too."""
        links, script = [], shape_of(page.url).partition("?")[0]
        for link in super().new_links(page, document):
            for entry in self.forms.searched() if shape_of(link.url).startswith(script) else ():
                if entry.profile.parameters.dropped and not entry.endpoint.made(link.url):
                    link = structs.replace(link, url=entry.profile.parameters.to_request(link.url))
            links.append(link)
        return links

    def _follow_links(self, result: FetchResult, page: Page, document: Document) -> None:
        start = len(result.offers)
        super()._follow_links(result, page, document)
        paths = [urlsplit(page.url).path.rstrip("/")]
        texts = {link.url: link.text for link in document.links}
        for offer in result.offers[start:]:
            url = offer.request.url
            is_search = any(entry.endpoint.made(url) for entry in self.forms.searched())
            if not offer.problem and (is_search or is_side_link(url, texts.get(url, ""), paths)):
                offer.problem = Problem(Reason.WORTHLESS, "another search" if is_search else "")

    def readdress(self, entry: KnownForm, example: str) -> None:
        """Take the search's newly learnt parameters out of the addresses of records that were found before."""
        records, parameters, script = (
            self.workspace.records,
            entry.profile.parameters,
            shape_of(example).partition("?")[0],
        )
        for crawl in (self.links.name, self.name) if parameters.proofs >= 0 and not parameters.by_position else ():
            for key, url, _ in records.addresses(crawl):
                address = parameters.plain(url)
                if address != url and shape_of(url).startswith(script) and key == key_of(url):
                    records.readdress(key, key_of(address), address)
