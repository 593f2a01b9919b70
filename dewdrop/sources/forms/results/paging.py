"""Picks the link or button that leads to the next page of results, and finds how to ask for longer pages."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from dewdrop.extract import paging
from dewdrop.extract.html import Addresses
from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.parsing import ControlType, Form, control_positions
from dewdrop.sources.forms.results.outline import Element, ResultsOutline
from dewdrop.sources.forms.results.scripts import effect_of
from dewdrop.sources.forms.submission import Submission, submit

CLICKABLE = "a, button, input, [onclick]"
"""The elements among which a browser looks for the control that turns the page."""
USUAL_PAGE_SIZE, MAX_PAGE_SIZE = 10, 1000  # Only a size between these is worth asking for and safe to serve.
MAX_TRIED = 5  # Of the likeliest controls, this many are searched for one that works without a browser.
MAX_PIECES = 40  # A clickable element that holds more pieces of text and markup is a row, not a button.
MAX_LABEL = 30  # A control with a longer text is no "Next" button, whatever its id says.
NEARBY_PIECES = 12  # How far from a page number the other page numbers are looked for.

# How sure a sign of the next page is, from weakest to strongest.
NO_SIGN, BARE_MORE, ELLIPSIS, DOUBLE_ARROW, ARROW, MORE, LEAP, NAMED, NUMBERED, WORDED, DECLARED = range(11)

_SIZE_NAME = re.compile(r"per_?page|page_?(?:size|len)|limit|rpp|size|rows|count|num|hits|max|^n$|^ps$|^pp$", re.I)
_ARROWS = {"...": ELLIPSIS, "…": ELLIPSIS} | dict.fromkeys(paging.NEXT_ARROWS, ARROW)
_ARROWS |= dict.fromkeys(paging.NEXT_OR_LAST_ARROWS, DOUBLE_ARROW)


class Turn(Struct, frozen=True):
    """How to get the next page."""

    submission: Submission | None
    """None if only a browser can turn the page."""
    markup: str = ""
    """The control's own HTML, by which a browser finds it."""
    kind: str = ""
    """Set on a guess. It tells the control from the page's others, and is the same on each page."""


class Pager:
    def __init__(self, outline: ResultsOutline, addresses: Addresses, forms: list[Form], code: str) -> None:
        self._outline, self._addresses, self._forms, self._code = outline, addresses, forms, code
        self._positions = control_positions(outline.elements[0].node)

    def next_page(self, page_number: int, rows_so_far: int, records: set[Element]) -> Turn | None:
        """`records` are the links that lead to records, whatever they say."""
        controls = [element for element in self._outline.elements if is_clickable(element) and element not in records]
        merits = ((self._merit(control, page_number, rows_so_far), control) for control in controls)
        ranked = sorted((pair for pair in merits if pair[0]), key=lambda pair: -pair[0])
        turns = [Turn(self.submission(control), control.node.html or "") for _, control in ranked[:MAX_TRIED]]
        return next((turn for turn in turns if turn.submission), turns[0] if turns else None)

    def _merit(self, control: Element, page_number: int, rows_so_far: int) -> int:
        attributes = control.node.attributes
        holder = (control.parent.node.attrs.get("class") or "") if control.parent else ""
        classes = f"{attributes.get('class') or ''} {holder}"
        if "disabled" in attributes or "disabled" in classes or attributes.get("aria-disabled") == "true":
            return NO_SIGN
        if control.end - control.start > MAX_PIECES:
            return NO_SIGN
        shown = self._outline.text_of(control) or (attributes.get("value") or "").strip()
        sources = [attributes, *(image.attributes for image in control.node.css("img") if not shown)]
        said = [shown, *(source.get(name) or "" for source in sources for name in ("aria-label", "title", "alt"))]
        labels = [paging.words_of(text) for text in said if text]
        names = [classes, *(source.get(name) or "" for source in sources for name in ("id", "name", "src"))]
        if "next" in (attributes.get("rel") or "").lower().split():
            return DECLARED
        if any(map(paging.says_next, labels)):
            # "Next 10 pages" leaps over some.
            return LEAP if re.search(r"\d pages", labels[0]) else WORDED
        if labels and paging.says_number(labels[0], page_number + 1, rows_so_far + 1) and self._among_numbers(control):
            return NUMBERED
        if any(map(paging.NEXT_IN_NAME.search, names)) and len(shown) < MAX_LABEL:
            return NAMED
        if any(map(paging.says_more, labels[:1])) and not control.aside:
            return MORE if " " in labels[0] else BARE_MORE
        # An unnamed button beside a menu or box is that field's "Go".
        beside_field = control.parent and control.parent.node.css_first("select, input:not([type=hidden])")
        is_go = beside_field and control.tag != "a" and not attributes.get("name")
        return NO_SIGN if is_go else _ARROWS.get(shown.replace(" ", ""), NO_SIGN)

    def _among_numbers(self, control: Element) -> bool:
        around = self._outline.text(max(0, control.start - NEARBY_PIECES), control.end + NEARBY_PIECES)
        return control.tag == "input" or len(re.findall(r"\d+", around)) > 1 or around.isdigit()

    def submission(self, control: Element) -> Submission | None:
        attributes = control.node.attributes
        reference = (attributes.get("href") or "").strip()
        is_script = reference.lower().startswith("javascript:")
        if reference and not is_script and reference[0] != "#":
            return self._link(reference)
        effect = effect_of(f"{reference if is_script else ''};{attributes.get('onclick') or ''}", self._code)
        if effect and effect.address:
            return self._link(effect.address)
        if effect:
            names = [name for name, _ in effect.fields]
            holders = (form for form in self._forms if all(map(form.named, names)) or form.named("__VIEWSTATE"))
            return next((submit(form, dict(effect.fields)) for form in holders if form.action), None)
        if control.tag == "a" or attributes.get("onclick"):
            return None
        position = self._positions.get(control.node.mem_id)
        for form in self._forms:
            for button in form.of_kind(ControlType.SUBMIT, ControlType.IMAGE):
                if button.position == position and form.action and not form.scripted:
                    return submit(form, {}, button)
        return None

    def _link(self, reference: str) -> Submission | None:
        url = self._addresses.resolve(reference)
        return Submission(url) if url else None


def is_clickable(element: Element) -> bool:
    if element.tag == "input":
        return (element.node.attrs.get("type") or "").lower() in ("submit", "image", "button")
    if element.tag == "a":
        return any(name in element.node.attrs for name in ("href", "onclick", "class", "role"))
    return element.tag == "button" or "onclick" in element.node.attrs


def next_by_address(url: str, links: Iterable[str], page_number: int, rows_so_far: int) -> str | None:
    """In any language: the link that repeats this search, with a number that is the next page's or the next row's."""
    here = urlsplit(url)
    ours = {name: value for name, value in parse_qsl(here.query) if value}
    for link in links:
        there = urlsplit(link)
        changed = [(name, value) for name, value in parse_qsl(there.query) if value != ours.get(name)]
        numbers = [(name, int(value)) for name, value in changed if re.fullmatch("[0-9]{1,9}", value)]
        if there.path != here.path or len(numbers) != 1 or (ours and len(changed) > 1):
            continue
        ((name, number),) = numbers
        words = says.spelt_out(name)
        is_setting = _SIZE_NAME.search(name) or says.SORTING.search(words) or says.SETTING.search(words)
        if number in (page_number + 1, rows_so_far, rows_so_far + 1) and not is_setting and not words.endswith("id"):
            return link
    return None


def largest_page(links: Iterable[tuple[str, str]], forms: list[Form]) -> tuple[str, int] | None:
    """The parameter and value with which a results page offers its longest list. `links` are texts and addresses."""
    offers = [
        (int(value), name)
        for text, url in links
        for name, value in parse_qsl(urlsplit(url).query)
        if _is_size(value) and re.match(rf"\D{{0,10}}{value}\b", text) and _SIZE_NAME.search(name)
    ]
    for form in forms:
        menus = (menu for menu in form.of_kind(ControlType.MENU) if _SIZE_NAME.search(menu.name))
        offers += [(int(o.value), menu.name) for menu in menus for o in menu.options if _is_size(o.value)]
    return max(offers)[::-1] if offers else None


def _is_size(value: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,4}", value)) and USUAL_PAGE_SIZE < int(value) <= MAX_PAGE_SIZE
