"""Keeps what is not the page that was asked for from becoming a record, or from replacing one."""

from collections.abc import Iterable

from msgspec import structs

from dewdrop.crawl.changes import MarkGone, Retract
from dewdrop.crawl.result import RETRIES, FetchResult
from dewdrop.crawl.source import FIRST, MANY
from dewdrop.model import Document, Page, Problem, QueuedRequest, Reason, RequestState, digest
from dewdrop.sources.links import gates, missing, notices
from dewdrop.sources.links.scoped import ScopedSource
from dewdrop.sources.links.state import LinkHints, LinkState

ACCEPT = "accept"
_REPEATED = Problem(Reason.ERROR_PAGE, "the same page came for several addresses")
_REPLACED = Problem(Reason.ERROR_PAGE, "its text has been replaced; the record is kept")


class GuardedSource(ScopedSource):
    hints_type: type[LinkHints] = LinkHints

    def open(self) -> None:
        super().open()
        self.state = self.keep(LinkState)
        self._notices = notices.Notices(self.state.notices)
        self._terms: dict[str, QueuedRequest] = {}
        """How to accept the page of terms with each key."""
        self._sign_ins: set[str] = set()
        self._answers = self._obstructed = 0

    def stored(self, key: str) -> Document | None:
        records = self.workspace.records
        number = records.number_of(key)
        return next((stored.document for stored in records.documents([number])), None) if number else None

    def is_missing(self, page: Page, document: Document) -> bool:
        mark = self.state.missing_page
        is_like = mark and document.blocks and missing.fingerprint(page.url, document) == mark
        return bool(is_like) or missing.says_not_found(document)

    async def is_obstacle(self, result: FetchResult, page: Page, document: Document, is_start: bool = False) -> bool:
        """If so, the result says what to do about it."""
        if await self.is_gate(result, page, document):
            return True
        hints, key = result.request.hints_as(LinkHints), self.key(page.url)
        old = self.stored(key) if self.crawl.generation > 1 else None
        is_believed = hints.is_confirmed or self.options.accept_changes
        self._answers, hints.suspect = self._answers + 1, ""
        if (wording := notices.worded_notice(document, hints.text)) and not (old and old.text == document.text):
            result.fail(Problem(Reason.ERROR_PAGE, wording))
            if result.request.attempts < RETRIES:
                result.retry()
        elif not is_start and self.is_missing(page, document):
            result.fail(Problem(Reason.ERROR_PAGE if old else Reason.BROKEN, 'a "not found" page sent as HTTP 200'))
            result.changes += [MarkGone(key)] if old and self.options.accept_changes else []
        elif old and not is_believed and (change := notices.replacement(old, document)):
            self._notices.count(change)
            self._hold(result, key, change.added)
        elif not old and not is_start and self._is_repeated(result, page, document):
            result.fail(_REPEATED)
        else:
            return False
        self._obstructed += bool(old) and (not hints.suspect or hints.suspect in self._notices.proved)
        if self._obstructed >= 2 * MANY and 2 * self._obstructed > self._answers and not self.options.accept_changes:
            self.stop_recrawl("most of its pages now give the same notice")
        return True

    def _is_repeated(self, result: FetchResult, page: Page, document: Document) -> bool:
        witness = notices.Witness(result.request, self.key(page.url), result.request.hints_as(LinkHints).text)
        earlier = self._notices.compare(witness, page.url, document)
        result.changes += [Retract(other.request, other.key, _REPEATED) for other in earlier or ()]
        return earlier is not None

    def _hold(self, result: FetchResult, key: str, added: str) -> None:
        """Judge a replaced page once the others have been seen. Meanwhile its old links lead on."""
        result.request.hints_as(LinkHints).suspect = added
        result.fail(_REPLACED)
        stored, depth = self.workspace.pages.get(key), result.request.depth + 1
        for url in stored.links if stored else ():
            if url in self.scope and self.workspace.records.number_of(self.key(url)):
                result.follow(QueuedRequest(url=url, depth=min(depth, self.options.depth), priority=-depth))

    def release_held(self) -> bool:
        """Queue again each replaced page that was alone in its change."""
        if self.crawl.generation == 1 or not self.frontier.counts[RequestState.FAILED]:
            return False
        released = False
        for request, _, _ in self.workspace.queue.entries(self.name, RequestState.FAILED, [Reason.ERROR_PAGE]):
            hints = request.hints_as(self.hints_type)
            if hints.suspect and hints.suspect not in self._notices.proved:
                hints.suspect, hints.is_confirmed, released = "", True, True
                self.frontier.requeue(request)
        return released

    async def read_gate(self, page: Page) -> tuple[QueuedRequest | None, bool]:
        """The request that accepts a page's terms, and whether it asks for a password. Only a form can say."""
        return None, False

    async def read_scripted_gate(self, page: Page) -> QueuedRequest | None:
        """The request that accepts terms which have neither a form nor a link for it."""
        return None

    async def is_gate(self, result: FetchResult, page: Page, document: Document) -> bool:
        hints, key = result.request.hints_as(LinkHints), self.key(page.url)
        is_headed = gates.is_about_terms(document)
        is_sign_in = document.has_forms and gates.is_sign_in_address(page.url) and result.request.depth > 0
        if not (hints.origin or is_headed or is_sign_in or result.request.depth == 0):
            return False
        agreed = next((link.url for link in document.links if gates.is_acceptance(link.text)), "")
        submission, asks_password = await self.read_gate(page) if agreed or document.has_forms else (None, False)
        may_be_terms = submission or agreed or hints.origin
        is_terms = is_headed or bool(may_be_terms and gates.TERMS.search(document.text))
        # Any page may have terms at its foot and a button for cookies, so a script needs more to show for it.
        if not (submission or agreed) and (is_headed or (is_terms and hints.origin)):
            submission = await self.read_scripted_gate(page)
        if is_terms and (submission := submission or (QueuedRequest(url=agreed) if agreed else None)):
            self._terms[key] = submission
            self._meet_terms(result, submission)
        elif asks_password and hints.origin and not gates.is_personal(hints.origin) and gates.says_sign_in(document):
            self._sign_ins.add(key)
            result.fail(Problem(Reason.LOGIN, hints.origin))
        elif asks_password and is_sign_in:
            result.no_record(Reason.WORTHLESS, "a page for signing in")
        else:
            return False
        return True

    def _meet_terms(self, result: FetchResult, submission: QueuedRequest) -> None:
        request, hints = result.request, result.request.hints_as(self.hints_type)
        if hints.acceptances and not hints.origin:
            # It was asked for itself, and still shows after acceptance, as a page of terms may.
            result.no_record(Reason.LISTING, "terms, which were accepted")
            return
        if not self.accepts_terms or hints.acceptances > 1:
            # The request stands for the address that was wanted, so that a later run asks for that.
            request.url = hints.origin or request.url
            request.hints = structs.replace(hints, via=[], origin="", acceptances=0)
            result.fail(Problem(Reason.TERMS, "they were accepted, to no effect" if self.accepts_terms else ""))
            return
        result.no_record(Reason.LISTING, "terms, which were accepted")
        key = digest(f"{ACCEPT} {request.id} {self.run}")
        result.follow(structs.replace(submission, label=ACCEPT, key=key, priority=FIRST + 1, depth=request.depth))
        self.after_terms(result, hints, key)

    def after_terms(self, result: FetchResult, hints: LinkHints, key: str) -> None:
        """Ask again for what the terms stood before."""
        again = structs.replace(result.request, url=hints.origin or result.request.url, key=digest(key), attempts=0)
        again.hints = structs.replace(hints, via=[], origin="", acceptances=hints.acceptances + 1)
        again.priority = FIRST - 1
        result.follow(again)

    def redirected(self, result: FetchResult, url: str) -> None:
        key, origin = self.key(url), result.request.hints_as(self.hints_type).origin or result.request.url
        if result.request.label == ACCEPT:
            result.no_record(Reason.REDIRECTED, url)
            result.follow(QueuedRequest(url=url, depth=result.request.depth))
        elif key in self._terms:
            result.request.hints_as(self.hints_type).origin = origin
            self._meet_terms(result, self._terms[key])
        elif (key in self._sign_ins and not gates.is_personal(origin)) or gates.leads_to_sign_in(origin, url):
            result.fail(Problem(Reason.LOGIN, url))
        else:
            super().redirected(result, url)
            # A page that an earlier run met may be the terms, which this one has yet to accept.
            earlier = self.workspace.queue.get(self.name, key) if self.frontier.knows(key) else None
            if (
                earlier
                and result.offers
                and not self.workspace.records.number_of(key)
                and self._may_be_terms(earlier.problem)
            ):
                result.offers[-1].request.key = digest(result.request.key + url)

    @staticmethod
    def _may_be_terms(problem: Problem | None) -> bool:
        return bool(problem and (problem.reason in (Reason.TERMS, Reason.LOGIN) or problem.detail.startswith("terms")))

    def rechecks(self) -> Iterable[QueuedRequest]:
        return [] if self.release_held() else super().rechecks()
