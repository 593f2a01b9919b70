"""Whether a form is sent. A sign of harm stops it, and its shape can clear it: words only make a search likelier."""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlsplit

from dewdrop.extract.scripts import looks_like_address
from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.parsing import BUTTONS, Control, ControlType, Form
from dewdrop.sources.forms.vocabulary import spelt_out

_COMMAND_NAMES = ("do", "action", "act", "cmd", "command", "op", "task", "mode", "func", "function", "route", "page")
_SHORT_LABEL = 20  # Characters. Longer text before a box is prose, and not its name.
_OPENING_TEXT = 200  # Characters. A form says what it is for at its start.
_ALPHABET = 10  # Letters. Fewer such buttons may be the answers to a question.
_BALLOT = 10  # Choices. A poll, a rating or a menu of commands has no more, and a catalogue's menu often has.
_NEVER = {
    ControlType.PASSWORD: "it asks for a password",
    ControlType.FILE: "it uploads a file",
    ControlType.TEXTAREA: "it takes a message",
}


class Use(Enum):
    SEARCH = auto()
    """It says that it searches."""
    TRIAL = auto()
    """It can do no harm, so it is sent to see whether it lists anything."""
    LINKS = auto()
    """It has only buttons, and each stands for one address."""
    DOUBT = auto()
    """It is left alone, though it might list items."""
    NONE = auto()


class FormVerdict(NamedTuple):
    use: Use
    reason: str

    @property
    def is_search(self) -> bool:
        return self.use in (Use.SEARCH, Use.TRIAL)


def described(control: Control) -> str:
    prompt = control.value if control.kind == ControlType.TEXT else ""
    return spelt_out(control.name, control.hints, control.label, control.type, prompt)


def is_search_box(control: Control) -> bool:
    named = spelt_out(control.name.rpartition("$")[2], control.label if len(control.label) < _SHORT_LABEL else "")
    return control.kind == ControlType.TEXT and bool(
        says.SEARCH.search(described(control)) or says.QUERY_NAME.search(named)
    )


def is_year_box(control: Control) -> bool:
    if control.kind not in (ControlType.TEXT, ControlType.OTHER) or control.type in ("email", "tel", "time", "url"):
        return False
    return control.type == "date" or bool(
        says.YEAR.search(spelt_out(control.name, control.label[-_SHORT_LABEL:], control.hints))
    )


def is_harmful_button(button: Control) -> bool:
    """What a button shows decides. Only one that shows no words is judged by its name and picture."""
    shown = spelt_out(button.label)
    words = shown if shown and not says.NEUTRAL_BUTTON.fullmatch(shown) else described(button)
    return bool(says.HARMFUL_BUTTON.search(words)) and not says.SEARCH.search(words)


def is_side_button(button: Control) -> bool:
    return bool(says.SIDE_BUTTON.search(spelt_out(button.label) or described(button)))


def search_button(form: Form) -> Control | None:
    """The button that searches, and not one that jumps to a record or does something else."""
    boxes = [box for box in form.controls if is_search_box(box)] or form.of_kind(ControlType.TEXT, ControlType.MENU)
    start = boxes[0].position if boxes else 0

    def merit(button: Control) -> tuple[bool, ...]:
        return (
            not is_side_button(button),
            button.kind != ControlType.BUTTON,
            bool(says.SEARCH.search(spelt_out(button.label))),
            bool(says.SEARCH.search(described(button))),
            button.position > start,
        )

    return max((button for button in form.of_kind(*BUTTONS) if not is_harmful_button(button)), key=merit, default=None)


def wraps_page(form: Form) -> bool:
    """Whether it is ASP.NET's one form around a whole page, where the button pressed decides what happens."""
    return bool(form.named("__VIEWSTATE") or form.named("__EVENTTARGET"))


def classify(form: Form) -> FormVerdict:
    boxes = [*form.of_kind(ControlType.TEXT), *filter(is_year_box, form.of_kind(ControlType.OTHER))]
    menus = [menu for menu in form.of_kind(ControlType.MENU) if len(menu.options) > 1]
    form = form.sent_by(button := search_button(form))
    button_searches = bool(button and says.SEARCH.search(described(button)))
    has_search_box = any(is_search_box(box) and not personal_detail(box) for box in boxes)
    if not form.action:
        return FormVerdict(Use.NONE, "it is not sent to a web address")
    if wraps_page(form) and button and button.name and button_searches and has_search_box and not named_harm(form):
        return FormVerdict(Use.SEARCH, "it has a search box with its own button")
    if is_bare_list(form):
        return FormVerdict(Use.SEARCH, "it turns the pages of a list")
    shows_search = bool(button and says.SEARCH.search(spelt_out(button.label)))
    plain_get = form.method == "GET" and not named_harm(form)
    if refusal := _harm(form, (button_searches and has_search_box) or (shows_search and plain_get)):
        return refusal
    if has_search_box:
        return FormVerdict(Use.SEARCH, "it has a search box")
    if boxes or not all(map(_seems_setting, menus)):
        reason = "it has a search button" if button_searches else _weaker_sign(form, boxes, menus)
    elif len(form.of_kind(ControlType.CHECKBOX)) > 1:
        is_named = shows_search or (plain_get and says.SEARCH.search(spelt_out(_target(form))))
        reason = "it searches by tick boxes" if is_named else ""
    else:
        reason = "its buttons list records" if not menus and (letter_buttons(form) or lists_everything(form)) else ""
    return FormVerdict(Use.SEARCH, reason) if reason else _by_shape(form, menus)


def _by_shape(form: Form, menus: list[Control]) -> FormVerdict:
    """The verdict on a form that shows no sign of harm, and none of searching."""
    typed, ticks = form.of_kind(ControlType.TEXT, ControlType.OTHER), form.of_kind(ControlType.CHECKBOX)
    if word := next(filter(None, map(_harmful_choice, menus)), ""):
        use = Use.NONE if any(menu.name.lower() in _COMMAND_NAMES for menu in menus) else Use.DOUBT
        return FormVerdict(use, f"one of its choices says “{word}”")
    if any(box.type in ("tel", "url") for box in typed):
        return FormVerdict(Use.NONE, "it asks for personal details")
    if menus and not (typed or ticks) and all(map(_lists_addresses, menus)):
        return FormVerdict(Use.NONE, "its choices are addresses, which are followed as links")
    if typed or ticks or menus:
        if form.method == "GET":
            return FormVerdict(Use.TRIAL, "it is sent as an address, so it only asks for a page")
        if not (typed or ticks) and _only_chooses(form, menus):
            return FormVerdict(Use.TRIAL, "it sends nothing but a choice from the site's own menus")
    elif not form.of_kind(ControlType.SUBMIT, ControlType.IMAGE) or wraps_page(form):
        return FormVerdict(Use.NONE, "it has nothing to fill in")
    elif form.method == "GET" and not form.scripted and not any(map(is_token, form.controls)):
        return FormVerdict(Use.LINKS, "its buttons are addresses, which are followed as links")
    return FormVerdict(Use.DOUBT, "it could change something, and nothing shows that it is a search")


def _only_chooses(form: Form, menus: list[Control]) -> bool:
    """Whether a POST has the shape of a view of a list, and not that of a vote, a rating or an order.

    Those name their object in a hidden field, or offer a few radio buttons or numbers, or go to a script of their own.
    """
    if any(not is_token(field) for field in form.of_kind(ControlType.HIDDEN)) or wraps_page(form):
        return False
    if any(len(menu.options) > _BALLOT + 1 and not _counts(menu) for menu in menus):
        return True
    stays = urlsplit(form.action).path == urlsplit(form.page).path
    return stays and all(menu.type == "select" and not _counts(menu) for menu in menus)


def _counts(menu: Control) -> bool:
    """Whether it offers 1, 2, 3 and so on, as for marks or a quantity."""
    return {"1", "2", "3"} <= {re.sub(r"\D", "", option.label) for option in menu.options}


def _harmful_choice(menu: Control) -> str:
    is_command = menu.name.lower() in _COMMAND_NAMES
    patterns = (says.HARMFUL_BUTTON, says.SIDE_ACTION) if is_command else (says.HARMFUL,)
    options = menu.options if is_command or len(menu.options) <= _BALLOT else []
    words = (spelt_out(text) for option in options for text in (option.value, option.label))
    return next((word for word in words if any(pattern.fullmatch(word) for pattern in patterns)), "")


def is_token(control: Control) -> bool:
    """Whether a hidden field belongs to one session or one page, and says nothing of what is searched."""
    return control.kind == ControlType.HIDDEN and says.names_token(control.name, control.value)


def is_bare_list(form: Form) -> bool:
    """Whether it is an ASP.NET page with a list and no search. It only turns pages."""
    is_unsearched = wraps_page(form) and not any(map(is_search_box, form.controls)) and not _has_filters(form)
    return form.turns_pages and is_unsearched


def letter_buttons(form: Form) -> list[Control]:
    """Those of an A to Z."""
    buttons = [one for one in form.of_kind(ControlType.SUBMIT) if one.name and len(one.label) <= len("0-9")]
    return buttons if sum(len(one.label) == 1 and one.label.isalpha() for one in buttons) >= _ALPHABET else []


def lists_everything(form: Form) -> bool:
    """Whether it is nothing but a button such as "Show all records"."""
    shown = [control for control in form.controls if control.kind != ControlType.HIDDEN]
    words = spelt_out(shown[0].label) if len(shown) == 1 and shown[0].kind == ControlType.SUBMIT else ""
    is_listing = says.SHOW.search(words) or says.SEARCH.search(words)
    return bool(is_listing and (says.EVERYTHING.search(words) or says.CATALOGUE.search(says.SHOW.sub("", words))))


def _has_filters(form: Form) -> bool:
    button = search_button(form)
    return bool(button and says.SEARCH.search(described(button)) and form.of_kind(ControlType.TEXT, ControlType.MENU))


def is_chooser(form: Form) -> bool:
    """Whether it is one menu, each of whose choices is an address."""
    visible = [control for control in form.controls if control.kind not in (ControlType.HIDDEN, *BUTTONS)]
    return form.method == "GET" and len(visible) == 1 and visible[0].type == "select" and len(visible[0].options) > 2


def may_turn_page(form: Form) -> bool:
    """Whether a "Next" button in it can be pressed: it is a search, or holds nothing but the state of one."""
    is_bare = not form.of_kind(ControlType.TEXT, ControlType.OTHER, *_NEVER) and not named_harm(form)
    return is_bare or wraps_page(form) or classify(form).use == Use.SEARCH


def _weaker_sign(form: Form, boxes: list[Control], menus: list[Control]) -> str:
    if form.scripted and not form.has_action and any(says.FILTER.search(described(box)) for box in boxes):
        return "it has a box that filters a list"
    if says.SEARCH.search(spelt_out(_target(form), form.hints, *_commands(form))):
        return "its name or address says that it searches"
    fields = sum(bool(says.FIELD.search(described(control))) for control in boxes + menus)
    of_catalogue = bool(
        says.CATALOGUE.search(spelt_out(urlsplit(form.action).path.removesuffix("index.php"), form.hints))
    )
    shows = any(says.SHOW.search(spelt_out(button.label)) for button in form.of_kind(*BUTTONS))
    only_reads = form.method == "GET" and not form.scripted
    if says.SEARCH.search(spelt_out(form.heading, form.text[:_OPENING_TEXT])) and (
        only_reads or fields or len(boxes) == 1
    ):
        return "its wording says that it searches"
    if (only_reads and (fields or shows or of_catalogue)) or (fields and (shows or (of_catalogue and not boxes))):
        return "it selects from a catalogue"
    return ""


def _harm(form: Form, clearly_searches: bool) -> FormVerdict | None:
    """What a form asks for shows its purpose. Words around it may mislead, so they stop it and leave a doubt."""
    is_plain_get = form.method == "GET" and not named_harm(form)
    for control in form.controls:
        if control.kind in _NEVER and not (
            control.kind == ControlType.TEXTAREA and clearly_searches and _is_query(control)
        ):
            return FormVerdict(Use.NONE, _NEVER[control.kind])
        # A staff directory is searched by telephone number; nobody is signed up by a button that says "Search".
        if (personal := personal_detail(control)) and not (clearly_searches and is_plain_get):
            return FormVerdict(Use.NONE, personal)
    buttons = form.of_kind(ControlType.SUBMIT, ControlType.IMAGE) or form.of_kind(ControlType.BUTTON)
    may_list = Use.DOUBT if form.of_kind(ControlType.TEXT, ControlType.MENU, ControlType.CHECKBOX) else Use.NONE
    if_get = may_list if form.method == "GET" else Use.NONE
    if buttons and all(map(is_harmful_button, buttons)) and not _only_sends_query(form, buttons):
        return FormVerdict(if_get, f"its button says “{buttons[0].label or buttons[0].name}”")
    if not clearly_searches and any(map(is_harmful_button, buttons)) and not _only_sends_query(form, buttons):
        return FormVerdict(may_list, "one of its buttons does something other than search")
    if (word := named_harm(form)) and not (form.method == "GET" and (clearly_searches or _commands_search(form))):
        return FormVerdict(if_get, f"its name or address says “{word}”")
    if not clearly_searches and not any(map(is_search_box, form.controls)):
        wording = spelt_out(form.text, form.heading)
        if found := says.HARMFUL.search(wording) or says.CONTRIBUTION.search(wording):
            return FormVerdict(Use.DOUBT, f"its wording says “{found[0]}”")
        is_one_menu = len(form.of_kind(ControlType.MENU)) == 1 and not form.of_kind(ControlType.TEXT)
        if is_one_menu and "?" in form.text + form.heading:
            return FormVerdict(Use.DOUBT, "it may be a poll")
    return None


def named_harm(form: Form) -> str:
    names = map(spelt_out, (_target(form), form.hints, *_commands(form)))
    found = (says.HARMFUL.search(words) for words in names if not says.SEARCH_ONLY.search(words))
    return next((match[0] for match in found if match), "")


def _commands_search(form: Form) -> bool:
    hidden = spelt_out(*(field.value[:40] for field in form.of_kind(ControlType.HIDDEN)))
    return bool(says.SEARCH.search(hidden)) and any(map(is_search_box, form.controls))


def _only_sends_query(form: Form, buttons: list[Control]) -> bool:
    """Whether it is a search whose buttons say "Send", which in many languages is the ordinary word."""
    sends = all(says.SEND.fullmatch(spelt_out(button.label)) for button in buttons)
    searches = says.SEARCH.search(spelt_out(_target(form), form.hints))
    return sends and bool(searches) and any(map(is_search_box, form.controls))


def _is_query(control: Control) -> bool:
    return bool(says.SEARCH.search(described(control)) or says.QUERY_NAME.search(spelt_out(control.name)))


def personal_detail(control: Control) -> str:
    if control.kind not in (ControlType.TEXT, ControlType.OTHER):
        return ""
    words = described(control)
    if says.EMAIL.search(words) or "@" in control.value + control.hints:
        return "it asks for an e-mail address"
    # A search box's prompt may name what can be looked for, such as users or messages.
    words = spelt_out(control.name) if says.SEARCH.search(words) else words
    if says.ACCOUNT.search(words) and not says.SEARCH.search(words):
        return "it asks who you are"
    if says.PERSONAL.search(words) and not says.SEARCH.search(words):
        return "it asks for a message, an order or personal details"
    return ""


def _target(form: Form) -> str:
    """The end of the action's address. A form without one says nothing by the page that it happens to stand on."""
    parts = urlsplit(form.action)
    query = parts.query if form.method == "POST" else ""
    return f"{parts.path} {query}" if form.has_action else ""


def _commands(form: Form) -> list[str]:
    """Hidden fields that tell a script which of its jobs is wanted."""
    return [field.value for field in form.of_kind(ControlType.HIDDEN) if field.name.lower() in _COMMAND_NAMES]


def _lists_addresses(menu: Control) -> bool:
    return 2 * sum(looks_like_address(option.value) for option in menu.options) >= len(menu.options)


def _seems_setting(menu: Control) -> bool:
    """Whether it looks like a way to move about or to change the display. Such a menu is tried, not trusted."""
    name = spelt_out(menu.name)
    return bool(
        menu.name.lower() in _COMMAND_NAMES
        or says.SORTING.search(name)
        or says.SETTING.search(name)
        or all(
            re.fullmatch(r"\d{0,2}[05]", option.value) and option.value in option.label for option in menu.options
        )  # Page sizes.
        or _lists_addresses(menu)
    )
