"""Finds the next page of results by trying, where no known word or sign points to it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.classifier import is_harmful_button, named_harm, personal_detail
from dewdrop.sources.forms.parsing import BUTTONS, ControlType, Form
from dewdrop.sources.forms.results.layouts import ResultsContext, link_signature
from dewdrop.sources.forms.results.links import Anchor
from dewdrop.sources.forms.results.paging import MAX_LABEL, Turn
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.forms.submission import Submission, submit
from dewdrop.urls import site_of

MAX_GUESSES = 5  # On one page: first, previous, next and last, and one more.
PROVEN = 2  # A link that sorts brings other records once. One that turns the page does so again.
DISPROVEN = -2  # One failure may be a list that happened to end with a full page.
MAX_FAILURES = 12  # Of all kinds together, before the site is taken to have no pager.
_NUMBER = re.compile(r"\d{1,9}")


def guessed_links(url: str, anchors: Iterable[Anchor], list_end: int, context: ResultsContext) -> list[Turn]:
    """The links beside a list that may go on with it, the likeliest first. `anchors` leaves out the rows' own."""
    here, ranked = urlsplit(url), []
    for anchor in anchors:
        there = urlsplit(anchor.url)
        if site_of(anchor.url) != site_of(url) or anchor.url == url or len(anchor.text) > MAX_LABEL:
            continue
        is_template = not context.template.links.isdisjoint(link_signature(anchor, one) for one in (context.text, ""))
        pairs = parse_qsl(there.query, encoding=context.encoding)
        asks_anew = any(context.asked.get(name, value).lower() != value.lower() for name, value in pairs)
        is_harmful = is_side_link(anchor.url, anchor.text, ()) or says.HARMFUL_BUTTON.search(
            says.spelt_out(anchor.text)
        )
        if is_template or asks_anew or is_harmful:
            continue
        changed = sorted({pair for pair in pairs if pair[0] not in context.asked} - set(parse_qsl(here.query)))
        numbers = [int(value) for _, value in changed if _NUMBER.fullmatch(value)]
        numbers = numbers or [int(number) for number in _NUMBER.findall(there.path) if there.path != here.path][-1:]
        repeats_query = bool(context.text) and context.text.lower() in unquote_plus(anchor.url).lower()
        is_beside = there.path.startswith((here.path, urlsplit(context.action).path)) and (changed or numbers)
        if anchor.element.start >= list_end or (numbers and (is_beside or repeats_query)):
            # A pager has a number that grows, keeps to the search's address, and is repeated below the list.
            rank = (not numbers, not (is_beside or repeats_query), anchor.element.start < list_end)
            kind = f"{_NUMBER.sub('#', anchor.text)} {'&'.join(name for name, _ in changed)}"
            ranked.append((rank, Turn(Submission(anchor.url), kind=kind)))
    return [turn for _, turn in sorted(ranked, key=lambda pair: pair[0])]


def guessed_buttons(forms: Iterable[Form], rows_so_far: int, context: ResultsContext) -> Iterator[Turn]:
    """Buttons that send the same search again with a number. A POST's must be that of the next page or row."""
    onward = {str(number) for number in (context.page_number + 1, rows_so_far, rows_so_far + 1)}
    for form in forms:
        others = form.of_kind(ControlType.PASSWORD, ControlType.FILE, ControlType.TEXTAREA)
        if others or form.scripted or named_harm(form) or any(map(personal_detail, form.controls)):
            continue
        for button in form.of_kind(ControlType.SUBMIT, ControlType.IMAGE):
            sent = form.sent_by(button)
            fields = [(one.name, one.value) for one in form.controls if one is button or one.kind not in BUTTONS]
            numbers = {name: value for name, value in fields if name not in context.asked and _NUMBER.fullmatch(value)}
            numbers.pop("", None)
            is_same = urlsplit(sent.action).path == urlsplit(context.action).path and all(
                dict(fields).get(name, "").lower() == value.lower() for name, value in context.asked.items()
            )
            is_onward = numbers and (sent.method == "GET" or onward.intersection(numbers.values()))
            if is_same and is_onward and not is_harmful_button(button):
                yield Turn(submit(form, {}, button), kind=f"{_NUMBER.sub('#', button.label)} {'&'.join(numbers)}")


class PagerTrials:
    """Tries a page's guesses in turn, and keeps to the kind that brings more of the list."""

    def __init__(self, scores: dict[str, int]) -> None:
        self.are_needless = False
        """The site has shown a pager that was known at sight."""
        self._scores = scores
        self._waiting: list[Turn] = []
        self._tried: set[Submission | None] = set()

    def first_of(self, guesses: list[Turn], is_new_list: bool) -> Turn | None:
        scores = Counter(self._scores)
        self._tried = set() if is_new_list else self._tried
        least = PROVEN if max(scores.values(), default=0) >= PROVEN else DISPROVEN + 1
        if self.are_needless or (least < PROVEN and sum(min(score, 0) for score in scores.values()) <= -MAX_FAILURES):
            return None
        usable = (one for one in dict.fromkeys(guesses) if scores[one.kind] >= least)
        untried = (one for one in usable if one.submission not in self._tried)
        self._waiting = sorted(untried, key=lambda one: -scores[one.kind])[:MAX_GUESSES]
        return next(iter(self._waiting), None)

    @property
    def is_proven(self) -> bool:
        """Whether the guess that is being tried is of a kind that has worked."""
        return self._scores.get(self._waiting[0].kind, 0) >= PROVEN

    def succeeded(self) -> None:
        self._score(1)

    def failed(self) -> Turn | None:
        """The next guess to try."""
        self._score(0 if self.is_proven else -1)
        return next(iter(self._waiting), None)

    def _score(self, change: int) -> None:
        guess = self._waiting.pop(0)
        self._tried.add(guess.submission)
        self._scores[guess.kind] = self._scores.get(guess.kind, 0) + change
