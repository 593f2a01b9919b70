"""Form discovery: telling a site's different forms from the copies of one form that its pages repeat."""

import re
from collections import Counter, defaultdict
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, structs

from dewdrop import urls
from dewdrop.model import Page, digest
from dewdrop.sources.forms.classifier import is_search_box, is_token, wraps_page
from dewdrop.sources.forms.parsing import BUTTONS, ControlType, Form

MAX_FORMS = 300  # Different forms. A site with more is generating them, as one for each record.
MAX_VARIANTS = 100  # Like forms with different hidden fields, as one for each collection.
_MARKUP = re.compile(rb"<(?:form|input|select|isindex)\b[^>]{0,2000}", re.I)
_ACTION = re.compile(rb"""\baction\s*=\s*["']?[^"'\s?#]""", re.I)
_NAMES = re.compile(rb"""\b(?:name|action)\s*=\s*["']?([^"'\s>?]*)""", re.I)


def _script_of(url: str) -> str:
    return urlsplit(urls.without_tokens(url)).path


def _posts_to_itself(form: Form) -> bool:
    return _script_of(form.action) == _script_of(form.page)


def family_of(form: Form) -> str:
    """A digest shared by all forms with the same target and visible fields, whatever their hidden fields say."""
    controls = [
        control for control in form.controls if control.kind not in (ControlType.HIDDEN, ControlType.CHECKBOX, *BUTTONS)
    ]
    if wraps_page(form):
        controls = list(filter(is_search_box, controls)) or controls
    names = sorted({re.sub(r"\d{3,}", "#", control.name) for control in controls})
    target = (
        ""
        if _posts_to_itself(form)
        else urls.site_of(form.action) + urls.shape(urls.without_tokens(form.action)).partition("?")[0]
    )
    return digest(repr((target, form.method, names)))


def id_of(form: Form) -> str:
    hidden = sorted((field.name, field.value) for field in form.of_kind(ControlType.HIDDEN) if not is_token(field))
    action = urls.without_tokens(form.action)
    # A GET form's fields replace its action's query.
    target = action.partition("?")[0] if form.method == "GET" or not form.has_action else action
    menus = [(menu.name, len(menu.options)) for menu in form.of_kind(ControlType.MENU) if not wraps_page(form)]
    names = sorted(
        {control.name for control in form.of_kind(ControlType.TEXT, ControlType.MENU)} if not wraps_page(form) else ()
    )
    return digest(repr((form.method, urls.identity(target).partition("/")[2], hidden, menus, names)))[:6]


def find_again(form: Form, forms: list[Form]) -> Form | None:
    """The same form on another page, or on a later copy of its own."""
    wanted = {control.name for control in form.of_kind(ControlType.TEXT, ControlType.MENU)}
    alike = [other for other in forms if other.method == form.method and wanted <= {c.name for c in other.controls}]
    is_anywhere = form.scripted and not form.has_action
    alike = [other for other in alike if is_anywhere or _script_of(other.action) == _script_of(form.action)]
    return next((other for other in alike if id_of(other) == id_of(form)), alike[0] if alike else None)


def with_tokens_of(form: Form, latest: Form) -> Form:
    """The form with fresh tokens. Other hidden fields stay: on a results page they may mean "search within"."""
    tokens = {field.name: field for field in latest.controls if is_token(field)}
    controls = [
        tokens.get(control.name, control) if control.kind == ControlType.HIDDEN else control
        for control in form.controls
    ]
    return structs.replace(
        form, controls=controls, action=latest.action if urls.path_tokens(form.action) else form.action
    )


class Endpoint(Struct, frozen=True):
    """Where a form is sent, and the fields that make an address one of its searches."""

    path: str
    boxes: frozenset[str]
    menus: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, form: Form) -> "Endpoint":
        groups = (form.of_kind(ControlType.TEXT), form.of_kind(ControlType.MENU), form.controls)
        return cls(_script_of(form.action), *(frozenset(control.name for control in group) for group in groups))

    def made(self, url: str) -> bool:
        parts = urlsplit(url)
        if parts.path != self.path and _script_of(url) != self.path:
            return False
        names = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)}
        return bool(names & self.boxes if self.boxes else names & self.menus and names <= self.names)


class FormDiscovery:
    def __init__(self) -> None:
        self.families: defaultdict[str, list[Form]] = defaultdict(list)
        self._ids: set[str] = set()
        self._markups: Counter[int] = Counter()
        self._copies: set[int] = set()

    def is_worth_reading(self, page: Page, repeats: int) -> bool:
        """Whether a page may hold a new form, from its raw markup. This saves parsing every page for one search box."""
        tags = _MARKUP.findall(page.body)
        # A form without an action of its own may search something else on each page.
        own = all(_ACTION.search(tag) for tag in tags if tag[1:5].lower() in (b"form", b"isin"))
        copy = hash((page.url.partition("?")[0].rpartition("/")[0] if own else page.url, *tags))
        if copy in self._copies:
            return False
        self._copies.add(copy)
        names = (name for tag in tags for name in _NAMES.findall(tag))
        mark = hash(tuple(re.sub(rb"\d+", b"#", name.rpartition(b"/")[2].partition(b";")[0]) for name in names))
        self._markups[mark] += 1
        return self._markups[mark] <= repeats

    def add(self, form: Form, variants: int) -> bool:
        """Say whether it is new. Its family may have up to `variants` members."""
        family, name = family_of(form), id_of(form)
        if name in self._ids or (family not in self.families and len(self.families) >= MAX_FORMS):
            return False
        if len(self.families[family]) >= variants:
            return False
        self._ids.add(name)
        self.families[family].append(form)
        return True
