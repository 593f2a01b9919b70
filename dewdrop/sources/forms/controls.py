"""What each control of a search form is for."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec import structs

from dewdrop.model import now
from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.classifier import (
    Use,
    classify,
    described,
    is_bare_list,
    is_search_box,
    is_year_box,
    letter_buttons,
    personal_detail,
    search_button,
    wraps_page,
)
from dewdrop.sources.forms.parsing import Control, ControlType, Form, Option
from dewdrop.sources.forms.queries.query import TICKS, YEARS, Menu, Query
from dewdrop.sources.forms.submission import Submission, submit
from dewdrop.sources.forms.vocabulary import spelt_out

MAX_BOXES = 6  # Each is searched separately, and an advanced form's later boxes add little.
_MATCH_OPTIONS, _MATCH_LABEL = 6, 40  # A menu of ways to match words has few options, with short labels.
_SIZE_OPTIONS, _SMALLEST_SIZE = 12, 50  # A menu of page sizes is short and starts low, unlike one of years.
_UNLIMITED = 10_000  # The page size that "All" stands for: more than any number on offer.
_ERAS = (1949, 1899, 1849, 1799, 1499, 999)  # Each ends a span of years. One that is capped is halved.
_NARROW_SPANS = (10, 1)  # Years.
MAX_COMBINATIONS = 5000  # Of menus that must all be set.
_GENERAL = re.compile(r"\b(?:any\w*|all|key ?words?|free ?text|full ?text|words?|q|query)\b")
_NOT_WORDS = re.compile(r"\b(?:not|without|exclude\w*|none|ohne|sans|page|size|limit|rows)\b")
_EVERY_WORD = re.compile(r"\band\b|\ball\b|\bund\b|\balle\b|\bet\b|\btous\b")
_SOME_WORD = re.compile(r"\bor\b|\bany (?:\w+ ){0,2}words?|phrase|\boder\b|\bou\b")
_CONTAINS = re.compile(r"contain|anywhere|enthält|contient")
_BEGINS = re.compile(r"begin|start|exact|equal|commence")


def field_name(control: Control) -> str:
    return control.name or f"#{control.position}"


@dataclass
class Roles:
    boxes: list[str] = field(default_factory=list)
    """The most general comes first."""
    menus: list[Menu] = field(default_factory=list)
    widest: dict[str, str] = field(default_factory=dict)
    """The values with which the form finds the most, on the longest pages."""
    companions: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """What else is sent with a menu's value: the end of a range, or the box that a value of TICKS stands for."""
    page_size: int = 0
    years: dict[str, str] = field(default_factory=dict)
    """The one or two boxes for a year, each with the form of its value. They count as the menu YEARS."""

    def filled(self, query: Query) -> dict[str, str]:
        ends = dict(self.companions[choice] for choice in query.choices if choice in self.companions)
        choices = {name: value for name, value in query.choices if name != TICKS}
        span = choices.pop(YEARS, "").split("-")
        ends |= {box: form.format(year) for (box, form), year in zip(self.years.items(), span, strict=False) if year}
        return self.widest | choices | ends | ({query.box: query.text} if query.box else {})

    def pair_boxes(self, values: tuple[str, ...]) -> None:
        """For a form that needs every box filled: the first is searched, and the others take these values."""
        self.menus += [Menu(box, values, required=True) for box in self.boxes[1:2]]
        self.widest |= dict.fromkeys(self.boxes[2:], values[0])
        del self.boxes[1:]

    def narrow(self, step: int) -> bool:
        """For a form with no box that has refused wide queries. Says whether there is such a step, counting from 1."""
        if len(self.years) > 1 and step <= len(_NARROW_SPANS):
            size = _NARROW_SPANS[step - 1]
            spans = tuple(f"{first}-{first + size - 1}" for first in range(now().year // size * size, _ERAS[-2], -size))
            self.menus = [Menu(YEARS, spans) if menu.name == YEARS else menu for menu in self.menus]
            return True
        chosen = [menu for menu in self.menus if not (menu.required or menu.sorts)]
        if step == 1 and len(chosen) > 1 and math.prod(len(menu.values) for menu in chosen) <= MAX_COMBINATIONS:
            self.menus = [structs.replace(menu, required=True) if menu in chosen else menu for menu in self.menus]
            return True
        return False


def submission_of(form: Form, filled: dict[str, str]) -> Submission:
    if is_bare_list(form):
        return Submission(form.page)
    cleared = {name: "" for name in ("__EVENTTARGET", "__EVENTARGUMENT") if form.named(name)}
    is_lettered = any(button.name in filled for button in letter_buttons(form))
    return submit(form, cleared | filled, None if is_lettered else search_button(form))


def roles_of(form: Form) -> Roles:
    roles = Roles()
    if is_bare_list(form):
        return roles
    is_on_trial = classify(form).use == Use.TRIAL
    _assign_years(roles, form)
    boxes = [box for box in form.of_kind(ControlType.TEXT) if (box.name or form.scripted) and not box.value.isdigit()]
    boxes = [box for box in boxes if box.name not in roles.years]
    usable = [
        box for box in boxes if not personal_detail(box) and not _NOT_WORDS.search(spelt_out(box.name, box.label[:20]))
    ]
    if wraps_page(form) and form.of_kind(ControlType.PASSWORD, ControlType.TEXTAREA):
        usable = [box for box in usable if is_search_box(box)]
    usable.sort(key=lambda box: (not _GENERAL.search(described(box)), not is_search_box(box)))
    roles.boxes = list(dict.fromkeys(map(field_name, usable or boxes[:1])))[:MAX_BOXES]
    # A box may hold a prompt, or the words of an earlier search.
    roles.widest = {field_name(box): "" for box in boxes}
    lists: dict[tuple[Option, ...], Control] = {}
    start: Control | None = None
    for menu in form.of_kind(ControlType.MENU):
        if len(menu.options) < 2 or not (menu.name or form.scripted) or field_name(menu) in roles.widest:
            continue
        twin = lists.setdefault(tuple(option for option in menu.options if _is_value(option)), menu)
        if twin is menu and start and _numbers(menu) and says.RANGE_END.search(described(menu)):
            twin = start
        if twin is menu:
            _assign(roles, menu, is_on_trial)
        elif _numbers(menu):
            _make_range(roles, twin, menu)
        start = menu if _numbers(menu) and says.RANGE_START.search(described(menu)) else None
    if not roles.boxes and not roles.years and is_on_trial:
        _assign_every_choice(roles, form)
    elif not (roles.boxes or roles.menus):
        _assign_ticks(roles, form)
    return roles


def _assign_every_choice(roles: Roles, form: Form) -> None:
    """Nothing says that such a form filters a whole list, so no choice is taken to be covered by another."""
    menus = [menu for menu in form.of_kind(ControlType.MENU) if len(menu.options) > 1 and (menu.name or form.scripted)]
    if not menus:
        ticks = [(box.name, box.options[0].value) for box in form.of_kind(ControlType.CHECKBOX) if box.name]
        _assign_fields(roles, ticks, required=True)
    elif len(menus) == 1 or all(menu.sorts for menu in roles.menus):
        roles.widest, roles.page_size = {}, 0
        roles.menus = [Menu(field_name(menu), _default_last(menu), required=True) for menu in menus]


def _default_last(menu: Control) -> tuple[str, ...]:
    """The form's own page may show the default choice already."""
    return tuple(sorted(dict.fromkeys(option.value for option in menu.options), key=lambda value: value == menu.value))


def _assign_ticks(roles: Roles, form: Form) -> None:
    """Tick boxes, or the buttons of an A to Z, count as one menu if they are all that there is to search by."""
    letters = [(button.name, button.value) for button in letter_buttons(form)]
    fields = letters or [(box.name, box.options[0].value) for box in form.of_kind(ControlType.CHECKBOX) if box.name]
    if len(fields) > 1:
        _assign_fields(roles, fields, required=bool(letters))


def _assign_fields(roles: Roles, fields: list[tuple[str, str]], required: bool) -> None:
    if fields:
        roles.menus.append(Menu(TICKS, tuple(map("=".join, fields)), required=required))
        roles.companions |= {(TICKS, "=".join(pair)): pair for pair in fields}


def _assign_years(roles: Roles, form: Form) -> None:
    typed = [box for box in form.of_kind(ControlType.TEXT, ControlType.OTHER) if box.name]
    dated = [box for box in typed if is_year_box(box) and not is_search_box(box)] or list(filter(is_year_box, typed))
    # Two boxes for numbers, and nothing else to type in, are the ends of a range whatever they are called.
    if not dated and len(typed) == 2 and all(box.type == "number" for box in typed):
        dated = typed
    # "From year ... to ..." names the year only once.
    if len(dated) == 1 and says.RANGE_START.search(described(dated[0])):
        dated += typed[typed.index(dated[0]) + 1 :][:1]
    this_year = now().year
    if len(dated) >= 2:
        forms = ("{}-01-01", "{}-12-31") if dated[0].type == "date" else ("{}", "{}")
        roles.years = {box.name: shape for box, shape in zip(dated, forms, strict=False)}
        ends = [this_year, *_ERAS]
        roles.menus.append(Menu(YEARS, tuple(f"{first + 1}-{last}" for last, first in pairwise(ends))))
    elif dated and len(typed) == 1 and not is_search_box(dated[0]):
        roles.years = {dated[0].name: "{}"}
        roles.menus.append(Menu(YEARS, tuple(map(str, range(this_year, _ERAS[-2], -1)))))


def _is_value(option: Option) -> bool:
    return bool(option.value.strip()) and not (
        says.ANY_VALUE.search(option.label or option.value) and _is_vague(option)
    )


def _is_vague(option: Option) -> bool:
    """ "All collections" is no value, but "All Saints" with a code of its own may be."""
    label = option.label or option.value
    return (
        option.value.lower() in ("0", "-1", "*", "%", "all", "any")
        or not re.search(r" [A-Z][a-z]", label)
        or option.value.isupper()
    )


def _assign(roles: Roles, control: Control, is_on_trial: bool) -> None:
    name, options = field_name(control), control.options
    words = spelt_out(control.name, control.label[-20:])
    labels = {option.value: spelt_out(option.label, option.value) for option in options}
    values = tuple(dict.fromkeys(option.value for option in options if _is_value(option)))
    anything = next((option.value for option in options if not _is_value(option)), None)
    if sizes := _page_sizes(control):
        roles.widest[name], roles.page_size = max(sizes, key=sizes.__getitem__), max(sizes.values())
    elif len(options) <= _MATCH_OPTIONS and (widest := _widest_matching(labels)) is not None:
        roles.widest[name] = widest
    elif says.SORTING.search(words):
        roles.menus.append(Menu(name, tuple(value for value in values if value != control.value), sorts=True))
    elif anything is not None or not control.values:
        roles.widest |= {} if anything is None else {name: anything}
        roles.menus += [Menu(name, values)] if values else []
    elif is_on_trial or not says.SWITCH.search(spelt_out(control.name)):
        roles.menus.append(Menu(name, tuple(sorted(values, key=lambda value: value != control.value)), required=True))


def _widest_matching(labels: dict[str, str]) -> str | None:
    """The value to use, if the menu says how words are matched."""
    for wanted, other in ((_EVERY_WORD, _SOME_WORD), (_CONTAINS, _BEGINS)):
        good = [value for value, label in labels.items() if wanted.search(label) and not other.search(label)]
        if good and any(other.search(label) and len(label) < _MATCH_LABEL for label in labels.values()):
            return good[0]
    return None


def _page_sizes(control: Control) -> dict[str, int]:
    numbers = {
        o.value: int(match[1])
        for o in control.options
        if (match := re.match(r"\D{0,10}(\d{1,4})\b", o.label or o.value))
    }
    unlimited = [
        o.value for o in control.options if o.value not in numbers and o.value and says.ANY_VALUE.search(o.label)
    ]
    if not numbers or len(numbers) + 1 < len(control.options) or len(numbers) > _SIZE_OPTIONS:
        return {}
    is_named = says.PAGE_SIZE.search(spelt_out(control.name, control.label[-30:]))
    is_round = (
        all(n and (n % 5 == 0 or n % 4 == 0) for n in numbers.values()) and min(numbers.values()) <= _SMALLEST_SIZE
    )
    if not is_round or (not is_named and says.FIELD.search(described(control))):
        return {}
    return numbers | dict.fromkeys(unlimited if is_named else (), _UNLIMITED)


def _numbers(menu: Control) -> list[str]:
    """Its values in order, if they are all numbers."""
    values = [option.value for option in menu.options if _is_value(option)]
    return sorted(values, key=int) if all(re.fullmatch("[0-9]{1,9}", value) for value in values) else []


def _make_range(roles: Roles, start: Control, end: Control) -> None:
    """Two menus of numbers are the ends of a range, which is opened wide or closed on one step."""
    first, last, starts, ends = field_name(start), field_name(end), _numbers(start), _numbers(end)
    if not (starts and any(menu.name == first for menu in roles.menus)):
        return
    roles.menus = [menu for menu in roles.menus if menu.name != first] + [Menu(first, tuple(starts))]
    roles.widest.setdefault(first, starts[0])
    roles.widest[last] = next((option.value for option in end.options if not _is_value(option)), ends[-1])
    for value, following in zip(starts, [*starts[1:], None], strict=True):
        # A menu of decades must reach the next one, or the years between would be missed.
        reach = bisect_left(ends, int(following) - 1, key=int) if following else len(ends)
        roles.companions[first, value] = (last, ends[reach] if reach < len(ends) else roles.widest[last])
