"""One form's search, from the first request to the last. It says what to send, and is told what came back."""

import math
import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from dewdrop.model import digest
from dewdrop.sources.forms.classifier import is_token
from dewdrop.sources.forms.controls import Roles, roles_of, submission_of
from dewdrop.sources.forms.discovery import find_again, with_tokens_of
from dewdrop.sources.forms.json_search import JsonSearch
from dewdrop.sources.forms.parsing import ControlType
from dewdrop.sources.forms.queries.forecast import Forecast
from dewdrop.sources.forms.queries.planner import Planner, WordSupply
from dewdrop.sources.forms.queries.query import Query
from dewdrop.sources.forms.results.guessed_paging import PagerTrials
from dewdrop.sources.forms.results.layouts import LONG_LIST, ResultsContext, ResultsFrame
from dewdrop.sources.forms.results.links import shape_of
from dewdrop.sources.forms.results.page import Hit, ResultsPage
from dewdrop.sources.forms.results.paging import Turn
from dewdrop.sources.forms.results.row_forms import depends_on_session
from dewdrop.sources.forms.row_links import row_to_press
from dewdrop.sources.forms.sameness import SAME_PAGE, SameAnswers
from dewdrop.sources.forms.search_parameters import SearchParameterFinder, row_identity
from dewdrop.sources.forms.state import Began, Described, Ended, Event, Forgot, FormState, Listed
from dewdrop.sources.forms.submission import Submission
from dewdrop.sources.forms.twins import Twins
from dewdrop.urls import key_of, path_tokens

NONSENSE = "zqxjkvwq"
MAX_FAILURES = 8
_MAX_FRUITLESS_RETRIES = 3
_PLAIN_TRIES = 6
PAIRINGS = (("*",), ("%",), tuple("eaoirnlstuhmcdgbpywkfvjzxq"), ())
"""What is tried in a second box that must be filled: a wildcard, each letter, and last the site's own words."""
_PAIRED_TRIES, _PAIRED_WORDS = 30, 40
_BROWSER_TRIES = 50  # Queries that find nothing. Each loads a page in the browser, so fewer are tried than without it.
_STALE_HITS = 200
_PRESSABLE = re.compile(
    r"onclick=|<button|javascript:|href=.#|role=.(?:button|link)|data-(?:\w+-)?(?:id|url|key|ref)=", re.I
)
_MAX_DOUBTED = 50  # Queries that found nothing, against expectation and with an unusual page, are asked again last.


class Purpose(StrEnum):
    FORM = "form"
    """Fetch the form afresh, for its cookies and tokens."""
    NOTHING = "nothing"
    """See what finding nothing looks like."""
    COMPARE = "compare"
    """See whether a form like one already searched gives the same answers."""
    QUERY = "query"
    TURN = "turn"


class Step(NamedTuple):
    purpose: Purpose
    query: Query
    submission: Submission
    filled: dict[str, str]
    markup: str = ""


class FormSearch:
    def __init__(self, profile: FormState, supply: WordSupply, past: Callable[[], Iterable[bytes]]) -> None:
        self.profile, self.form, self._supply = profile, profile.form, supply
        self.roles = self._roles()
        self.trouble = ""
        """Why it cannot go on in this run."""
        self.shortfall = ""
        """What keeps it from finding everything."""
        self.unsaved: list[Event] = []
        self.session = 0
        """Counts the times that the site's session has expired."""
        self.stale_hits = 0
        """How many hits in a row have been records that were held already."""
        self.twins, self._past = Twins(self.name), past
        self._to_repeat, self._repeated = set(profile.failed), set[Query]()
        self._usual_remarks: set[str] = set()
        self._last_remark, self._expiries = "", 0
        self.answers, self._pagers = SameAnswers(), PagerTrials(profile.pagers)
        self._finder = SearchParameterFinder(profile.parameters)
        self._has_tokens = any(map(is_token, self.form.controls)) or bool(path_tokens(self.form.action))
        self._form_is_fresh = self._is_spent = self._retried = self._is_abandoned = False
        self._last_page, self._repeats = "", 0
        self._failures = self._fruitless_retries = 0
        self._page_number = self._rows_before = 0
        self._restore()
        self._turn = Turn(profile.next_page) if profile.next_page and self.planner.current else None
        self._must_ask = bool(self.planner.current) and not self._turn
        if self._turn and self.planner.current:
            self._page_number, self._rows_before = self.planner.current.pages, self.planner.current.rows

    def _roles(self) -> Roles:
        roles = roles_of(self.form)
        if (pairing := self.profile.pairing) and not roles.boxes:
            roles.narrow(pairing)
        elif pairing:
            roles.pair_boxes(PAIRINGS[pairing - 1] or tuple(self._supply.suggested[:_PAIRED_WORDS]) or ("a",))
        return roles

    def _forget(self) -> None:
        self.planner = self._new_planner()
        self.records = 0
        self._listed: set[str] = set()
        self._awaited: set[str] = set()

    def _restore(self) -> None:
        self._forget()
        decoder = msgspec.msgpack.Decoder(Event)
        for event in (*map(decoder.decode, self._past()), *self.unsaved):
            self._apply(event)

    def _new_planner(self) -> Planner:
        planner = Planner(self.roles.boxes, self.roles.menus, self._supply)
        planner.in_browser = self.profile.in_browser
        return planner

    def _apply(self, event: Event) -> None:
        planner = self.planner
        if isinstance(event, Began):
            planner.begin(event.forecast)
            self._listed = set()
        elif isinstance(event, Listed):
            keys = [key for key in dict.fromkeys(map(self.key, event.names)) if key not in self._listed]
            self._listed.update(keys)
            self._awaited.update(key for key in keys if key not in planner.index.numbers)
            planner.note_page(keys, event.fresh, event.total, event.has_more)
        elif isinstance(event, Ended):
            planner.end()
        elif isinstance(event, Forgot):
            self._forget()
        elif (key := self.key(event.name)) in self._awaited:
            self._awaited.remove(key)
            self.records += event.is_record
            planner.index.describe(key, event.words.split())

    def _log(self, event: Event) -> None:
        self._apply(event)
        self.unsaved.append(event)

    def name(self, hit: Hit) -> str:
        if hit.url and not self.profile.parameters.by_position:
            return self.profile.parameters.plain(hit.url)
        row = hit.text if hit.document else row_identity(hit)
        return digest(f"{urlsplit(self.form.action).netloc} {row}{f' {hit.twin}' if hit.twin else ''}")

    def key(self, name: str) -> str:
        return key_of(self.profile.parameters.plain(name)) if "/" in name else name

    def describe(self, name: str, words: list[str], is_record: bool) -> None:
        self._log(Described(name, " ".join(words), is_record))
        self._expiries = 0

    def begin_anew(self) -> None:
        """Forget every query, since they were sent in a way that could not work."""
        self.roles, self._turn, self._must_ask = self._roles(), None, False
        self._log(Forgot())
        self.answers = SameAnswers()
        self.profile.has_seen_empty_page, self.profile.template, self.profile.foreign = False, None, ""
        self.profile.failed, self._to_repeat, self._form_is_fresh = set(), set(), False

    def close_rows(self) -> None:
        """What opens a row has proved to show the list again, so the rows are the records."""
        self.profile.has_closed_rows, self.profile.row_links, self.profile.api = True, None, None
        self.profile.parameters.by_position = False
        self.begin_anew()

    def has_expired(self) -> bool:
        """A hit's link has not led to its record. Say whether the search will be sent again, in a new session."""
        if self._form_is_fresh:
            self._expiries, self.session = self._expiries + 1, self.session + 1
        if self._expiries <= _MAX_FRUITLESS_RETRIES:
            self.start_again()
        return self._expiries <= _MAX_FRUITLESS_RETRIES

    def _next_query(self) -> Forecast | None:
        planner = self.planner
        if self.stale_hits >= _STALE_HITS:
            planner.stopped = "it listed only other views of records that were held already"
            return None
        is_costly = self.profile.in_browser and self._supply.adaptive and not self._supply.required
        tries = _PAIRED_TRIES if self._needs_both_boxes else _BROWSER_TRIES if is_costly else math.inf
        verdict = "no query found anything" if not planner.index and len(planner.log.outcomes) >= tries else ""
        if self._may_ignore_queries:
            last = self.answers.last_queries(planner.first, self.roles, self._supply)
            if query := next((query for query in last if query not in planner.log.outcomes), None):
                return Forecast(query)
            verdict = SAME_PAGE
        forecast = None if verdict else planner.next_query()
        is_dead = verdict and self.answers.is_form_page and not self._needs_both_boxes
        if not (forecast or planner.index or is_dead or self.profile.failed) and self._has_other_way():
            self.profile.pairing += 1
            self.roles, self.answers = self._roles(), SameAnswers()
            self._log(Forgot())
            return self.planner.next_query()
        if not forecast and (again := min(self._to_repeat - self._repeated, key=repr, default=None)):
            self._repeated.add(again)
            return Forecast(again, again)
        planner.stopped = planner.stopped or verdict
        return forecast

    @property
    def _may_ignore_queries(self) -> bool:
        if not self.answers.are_suspect or self._supply.required or not self._supply.adaptive:
            return False
        # Most years, and most combinations of menus, may truly hold nothing.
        is_sparse = not self.roles.boxes and (self.roles.years or self.profile.pairing)
        return not is_sparse or self.answers.is_form_page

    def abandon(self, reason: str) -> None:
        """End the search, since the form has proved to be something else."""
        self.planner.stopped, self._is_abandoned = reason, True

    def _has_other_way(self) -> bool:
        roles, tried = roles_of(self.form), self.profile.pairing
        return len(roles.boxes) > 1 and tried < len(PAIRINGS) if roles.boxes else roles.narrow(tried + 1)

    @property
    def _needs_both_boxes(self) -> bool:
        return (
            bool(self.profile.pairing and self.roles.boxes)
            or sum(box.is_required for box in self.form.of_kind(ControlType.TEXT)) > 1
        )

    def next_step(self) -> Step | None:
        """The same until it has been answered."""
        profile, planner = self.profile, self.planner
        if self.trouble or profile.is_copy or self._is_abandoned:
            return None
        if planner.current and not self._must_ask and not (self._turn and self._wants_turn()):
            self._log(Ended())
        if not planner.current and profile.has_seen_empty_page and not profile.compare_with:
            if not (forecast := self._next_query()):
                return None
            self._log(Began(forecast))
            planner = self.planner
            profile.failed.discard(forecast.query)
            self._must_ask, self._retried, self._repeats = True, False, 0
        if not self._form_is_fresh or (self._is_spent and (self._must_ask or not planner.current)):
            return Step(Purpose.FORM, planner.first, Submission(self.form.page), {})
        if profile.compare_with:
            return self._asking(Purpose.COMPARE, profile.compare_with[0])
        if not planner.current:
            return self._asking(Purpose.NOTHING, planner.first.with_word(NONSENSE))
        step = self._asking(Purpose.QUERY, planner.current.query)
        if self._must_ask or not self._turn:
            return step
        submission = self._turn.submission or Submission(self.form.page)
        return step._replace(purpose=Purpose.TURN, submission=submission, markup=self._turn.markup)

    def _wants_turn(self) -> bool:
        assert self.planner.current and self._turn
        if not (self._turn.submission or self.profile.in_browser):
            return False
        return self._page_number < self.planner.current.pages or self.planner.wants_next_page()

    def _asking(self, purpose: Purpose, query: Query) -> Step:
        size = self.profile.page_size
        filled = self.roles.filled(query) | ({size[0]: str(size[1])} if size else {})
        if self.profile.in_browser:
            submission = Submission(self.form.page)
        else:
            submission = self.profile.api.ask(query.text) if self.profile.api else submission_of(self.form, filled)
        return Step(purpose, query, submission, filled)

    def context(self, step: Step, hosts: tuple[str, ...] = ()) -> ResultsContext:
        turning = step.purpose == Purpose.TURN
        steering = [*self.roles.boxes, *(menu.name for menu in self.roles.menus)]
        return ResultsContext(
            action=self.form.action,
            hosts=hosts,
            encoding=self.form.encoding,
            box=step.query.box,
            asked={name: step.filled.get(name, "") for name in steering},
            names={control.name for control in self.form.controls},
            text=step.query.text,
            page_number=self._page_number + 1 if turning else 1,
            rows_before=self._rows_before if turning else 0,
            template=self.profile.template or ResultsFrame(),
            votes=self.profile.votes,
            opens_rows=not self.profile.has_closed_rows,
            wants_template=step.purpose in (Purpose.FORM, Purpose.NOTHING) and not self.profile.has_seen_empty_page,
        )

    def move_to_browser(self) -> None:
        if not self.profile.in_browser and not self.planner.index:
            self.begin_anew()
        self.profile.in_browser = self.planner.in_browser = True
        self.profile.api = None
        self.start_again()

    def leave_browser(self, api: JsonSearch | None) -> None:
        """The script's own request has been learnt or, with None, the script has proved to add nothing."""
        self.profile.in_browser = self.planner.in_browser = False
        self.profile.api, self.profile.is_plain = api, not api
        if api:
            self.start_again()

    def start_again(self) -> None:
        """Ask the open query afresh, and turn to the page that it had reached."""
        self._form_is_fresh, self._must_ask, self._turn = False, bool(self.planner.current), None

    def answered(self, step: Step, listing: ResultsPage, url: str, is_known: Callable[[str], bool]) -> list[Hit]:
        """Take in a page, and return the hits that are new to this form."""
        profile = self.profile
        # That the form's own page still answers says nothing of its search.
        self._failures = self._failures if step.purpose == Purpose.FORM else 0
        self._renew_form(step, listing)
        self._compare(step, listing, url)
        if self._is_guess(step):
            if not any(self.key(self.name(hit)) not in self._listed for hit in listing.hits):
                self._guess_again()
                return []
            self._pagers.succeeded()
        is_list = listing.turn or (step.purpose == Purpose.FORM and len(listing.hits) >= LONG_LIST)
        if listing.template and not is_list:
            profile.template = listing.template.joined(profile.template)
        if step.purpose == Purpose.QUERY and _fingerprint(listing) == profile.idle_rows:
            listing = ResultsPage(forms=listing.forms)
        if step.purpose == Purpose.FORM:
            profile.has_seen_empty_page |= not self.roles.boxes
        elif step.purpose == Purpose.NOTHING:
            profile.has_seen_empty_page = True
            profile.results_shapes.add(shape_of(url))
            is_idle = 0 < len(listing.hits) < LONG_LIST and not listing.turn and listing.total is None
            profile.idle_rows = _fingerprint(listing) if is_idle else ""
        elif step.purpose == Purpose.COMPARE and profile.compare_with:
            profile.is_copy, profile.compare_with = profile.compare_with[1] == _fingerprint(listing), None
        elif listing.hits or not self._retry(step, is_error=False, remark=listing.remark):
            return self._take(step, listing, is_known)
        return []

    def _compare(self, step: Step, listing: ResultsPage, url: str) -> None:
        if step.purpose == Purpose.FORM:
            self.answers.form_page = listing.content
        elif step.purpose != Purpose.TURN:
            is_in_place = urlsplit(url).path == urlsplit(self.form.page).path
            self.answers.note(listing.content or _fingerprint(listing), bool(listing.hits), is_in_place)

    def _is_guess(self, step: Step) -> bool:
        """Whether a step tried a control that may turn the page. Pages that are being read again prove nothing."""
        outcome = self.planner.current
        is_guess = step.purpose == Purpose.TURN and self._turn and self._turn.kind
        return bool(is_guess and outcome and self._page_number >= outcome.pages)

    def _guess_again(self) -> None:
        self._turn = self._pagers.failed()
        if not self._turn:
            self._log(Listed([], 0, None, False))

    def unanswered(self, step: Step, problem: str, is_failure: bool) -> None:
        """Many sites refuse a blank query, or say that they found nothing, with an HTTP error. That is no failure."""
        if self._is_guess(step) and not (is_failure and self._pagers.is_proven):
            self._guess_again()
            return
        self._failures += is_failure
        if step.purpose in (Purpose.NOTHING, Purpose.QUERY) and not is_failure:
            self.answers.note(problem)
        if step.purpose == Purpose.FORM and is_failure:
            self.trouble = f"the form's page failed: {problem}"
        elif self._failures >= MAX_FAILURES:
            self.trouble = f"the search kept failing: {problem}"
        elif step.purpose == Purpose.FORM:
            self.trouble = f"the form's page has gone: {problem}"
        elif step.purpose in (Purpose.NOTHING, Purpose.COMPARE):
            self.profile.has_seen_empty_page |= step.purpose == Purpose.NOTHING
            self.profile.compare_with, self._form_is_fresh = None, not self._has_tokens
        elif not self._retry(step, is_error=is_failure):
            if is_failure and (step.purpose == Purpose.TURN or _is_ordinary(step.query)):
                self.profile.failed.add(step.query)
                self._to_repeat.add(step.query)
            self._log(Listed([], 0, None, is_failure or step.purpose == Purpose.TURN))
            self._must_ask, self._turn, self._form_is_fresh = False, None, not self._has_tokens

    def _renew_form(self, step: Step, listing: ResultsPage) -> None:
        latest = find_again(self.form, listing.forms)
        if step.purpose == Purpose.FORM:
            self.form, self._form_is_fresh = latest or self.form, True
        elif latest:
            self.form = with_tokens_of(self.form, latest)
        # Until a query has worked, there is no telling a spent token from a search that found nothing.
        self._is_spent = step.purpose != Purpose.FORM and (
            self.profile.one_use or (self._has_tokens and not latest and not len(self.planner.index))
        )

    def _retry(self, step: Step, is_error: bool, remark: str = "") -> bool:
        """A query that should have found something is tried once more, in case its session or token has expired."""
        outcome = self.planner.current
        assert outcome
        is_stateful = self._has_tokens or self.form.method == "POST" or step.purpose == Purpose.TURN
        # What a page says again after a fresh start, such as "too short", is how the site answers.
        self._usual_remarks.update([remark] if self._retried and remark == self._last_remark else [])
        is_odd, self._last_remark = bool(remark) and remark not in self._usual_remarks, remark
        is_surprise = is_error or outcome.known > 0 or step.purpose == Purpose.TURN or (is_odd and self._has_tokens)
        if remark and outcome.known > 0 and _is_ordinary(step.query) and len(self._to_repeat) < _MAX_DOUBTED:
            self._to_repeat.add(step.query)
        if (
            self._retried
            or not is_stateful
            or not is_surprise
            or (self._fruitless_retries >= _MAX_FRUITLESS_RETRIES and not is_error)
        ):
            return False
        self._retried = True
        self._fruitless_retries += 1
        self.start_again()
        return True

    def _take(self, step: Step, listing: ResultsPage, is_known: Callable[[str], bool]) -> list[Hit]:
        profile, context = self.profile, self.context(step)
        outcome = self.planner.current
        assert outcome
        if listing.vote:
            profile.votes[listing.vote[0]] = profile.votes.get(listing.vote[0], 0) + listing.vote[1]
        required = {menu.name for menu in self.roles.menus if menu.required}
        sent = {name: value for name, value in step.filled.items() if name not in required}
        # An address that holds the session is of no use to anyone else.
        tokens = () if profile.parameters.by_position else path_tokens(self.form.action)
        is_passing = any(token in hit.url for token in tokens for hit in listing.hits[:1])
        posted = next((hit.submission for hit in listing.hits if hit.submission), None)
        is_passing |= bool(posted and depends_on_session(posted) and not profile.parameters.by_position)
        profile.parameters.by_position |= is_passing
        if self._finder.learn(listing.hits, sent, step.query.text, context.rows_before) or is_passing:
            self._restore()
            outcome = self.planner.current
            assert outcome
        if context.page_number == 1:
            self.twins.begin_list()
        if profile.parameters.by_position and (context.page_number == 1 or _fingerprint(listing) != self._last_page):
            self.twins.number([hit for hit in listing.hits if hit.url], self.planner.index, step.query.words)
        hits = {self.key(self.name(hit)): hit for hit in listing.hits}
        # After a kill, links that belonged to a lost session are needed again.
        again = self._awaited if profile.parameters.by_position else ()
        new = [key for key in hits if key not in self.planner.index.numbers or key in again]
        unlisted = [hit for key, hit in hits.items() if key not in self._listed]
        self._page_number, self._must_ask = context.page_number, False
        is_catching_up = self._page_number <= outcome.pages and bool(hits)
        self._rows_before = context.rows_before + len(hits if is_catching_up else unlisted)
        # A page that adds nothing to its own query has gone round, unless the site's order is unsteady.
        self._repeats = 0 if unlisted or is_catching_up else self._repeats + 1
        is_stuck = self._repeats and (not hits or self._repeats > 3 or _fingerprint(listing) == self._last_page)
        # A list that a script makes may grow when the reader scrolls to its end.
        is_cut_short = listing.total > self._rows_before if listing.total is not None else listing.may_grow
        may_grow = profile.in_browser and is_cut_short and (unlisted or is_catching_up)
        is_capped = self._rows_before == self.planner.log.cap
        turn = listing.turn or (Turn(None) if may_grow and not is_capped else None)
        if listing.turn:
            self._pagers.are_needless = True
        elif not turn and len(listing.hits) >= self.planner.log.page_size and not profile.in_browser:
            turn = self._pagers.first_of(listing.guesses, is_new_list=context.page_number == 1)
        self._turn, self._last_page = None if is_stuck else turn, _fingerprint(listing)
        self.shortfall = self.shortfall if not hits or (turn and not turn.submission) or self.records else ""
        if unlisted or not is_catching_up:
            fresh = sum(not is_known(key) for key in new)
            profile.gave_new |= bool(fresh)
            self._log(
                Listed([self.name(hit) for hit in unlisted], fresh, listing.total if hits else None, bool(self._turn))
            )
        if self._retried and unlisted:
            profile.one_use |= step.purpose == Purpose.QUERY and outcome.pages == 1 and self._has_tokens
            self._fruitless_retries, self._retried = 0, False
        self._note_habits(step, listing)
        return [hits[key] for key in new]

    def _note_habits(self, step: Step, listing: ResultsPage) -> None:
        profile = self.profile
        following = self._turn.submission if self._turn and not self._turn.kind else None
        is_plain = (
            following
            and following.method == "GET"
            and not profile.api
            and not (profile.in_browser or profile.parameters.by_position)
        )
        profile.next_page = following if is_plain and self.form.method == "GET" and not self._has_tokens else None
        if step.purpose == Purpose.QUERY and listing.hits:
            profile.sample = profile.sample or (step.query, _fingerprint(listing))
        size = listing.page_size
        is_longer = size and self._turn and size[1] > max(self.roles.page_size, len(listing.hits))
        if size and is_longer and not (profile.page_size or profile.in_browser or size[0] in self.roles.widest):
            profile.page_size = size

    def stopped_because(self, budget: int) -> str:
        spent = f"--max-searches ({budget:,}) was reached" if self.profile.requests >= budget else ""
        return "; ".join(filter(None, (self.trouble or self.planner.stopped or spent, self.shortfall)))

    def needs_browser(self, step: Step, listing: ResultsPage, has_scripts: bool) -> bool:
        """Whether a page shows that scripts make the results, or turn their pages."""
        if self.profile.api or self.profile.is_plain:
            return False
        if step.purpose == Purpose.NOTHING and listing.template and self.profile.template:
            return has_scripts and listing.template.texts <= self.profile.template.texts
        if step.purpose not in (Purpose.QUERY, Purpose.TURN) or self.shortfall:
            return False
        if not self.profile.has_closed_rows and row_to_press(listing) and _PRESSABLE.search(listing.hits[0].markup):
            return True
        if listing.hits:
            is_cut_short = (listing.total or math.inf) > self.context(step).rows_before + len(listing.hits)
            return is_cut_short and (not listing.turn.submission if listing.turn else listing.may_grow)
        return has_scripts and not self.planner.index and len(self.planner.log.outcomes) >= _PLAIN_TRIES

    def is_record_page(self, url: str, listing: ResultsPage) -> bool:
        """Whether the page that a query was redirected to is its only hit."""
        shape, profile = shape_of(url), self.profile
        if shape in profile.results_shapes or key_of(url) == key_of(self.form.page):
            return False
        if any(layout.endswith(" " + shape) for layout in profile.votes):
            return True
        parts = urlsplit(url)
        is_list = listing.total is not None or listing.turn or sum(bool(hit.url) for hit in listing.hits) > 1
        return not is_list and bool(parts.query or any(map(str.isdigit, parts.path)) or parts.path.count("/") > 1)


def _is_ordinary(query: Query) -> bool:
    """Sites often answer a blank query, a wildcard or a single letter with an error. Those are only probes."""
    return all(len(word) > 2 and "*" not in word for word in query.words) and bool(query.words or query.choices)


def _fingerprint(listing: ResultsPage) -> str:
    return digest(repr([(hit.title, row_identity(hit)[:40]) for hit in listing.hits[:10]]))
