"""Whether a control's request may be sent. As with a form, any sign of harm forbids it, and so does doubt."""

import re
from enum import Enum
from itertools import pairwise
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from dewdrop.crawl.controls import LiveControl
from dewdrop.model import QueuedRequest

COMMAND_WORDS = 4  # A longer label is a title or a sentence.
LIST_ENTRIES = 10  # Fewer like rows beside a control may be a record's fields or a menu.
FIRST_PAGES = ("1", "2")  # What the second page is called, counting from 0 or from 1.

_ACTS = frozenset(
    """delete del remove destroy erase purge trash clear reset logout logoff signout login signin signup subscribe
    unsubscribe vote upvote downvote poll rate rating like unlike dislike favourite favorite fav bookmark follow flag
    buy purchase pay donate checkout cart basket reserve renew save update edit upload create insert add publish
    approve reject send invite enquire inquire mutation
    löschen loeschen entfernen abmelden bestellen kaufen warenkorb merken speichern supprimer déconnexion commander
    acheter panier réserver eliminar borrar comprar carrito votar salir elimina cancella acquista verwijderen bestel
    uitloggen usuń usun wyloguj zamów zamow koszyk poista tilaa dileu archebu διαγραφή αποσύνδεση удалить купить выйти
    заказать 删除 削除""".split()  # noqa: SIM905
)
# These also name a sorting or a thing to read, so they count only on a button, or where a POST is sent.
_COMMANDS = frozenset("order request book report comment contact register share mail email password".split())  # noqa: SIM905
_READS = frozenset(
    """page paged pg offset start skip cursor limit from after next more load fetch get list rows results search query
    filter browse children expand tab view show detail details seite pagina página""".split()  # noqa: SIM905
)


class Verdict(Enum):
    READS = "reads"
    HARMS = "harms"
    IN_DOUBT = "in doubt"


def _words(text: str) -> list[str]:
    """`addToCart` is three words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unquote_plus(text)).lower())


def _names(words: list[str], vocabulary: frozenset[str]) -> bool:
    """Two words count as one too, as in "log out"."""
    return not vocabulary.isdisjoint([*words, *map("".join, pairwise(words))])


def is_command(label: str) -> bool:
    words = _words(label)
    return len(words) <= COMMAND_WORDS and _names(words, _ACTS | _COMMANDS)


def is_harmful_label(control: LiveControl) -> bool:
    return not control.is_entry and is_command(control.label)


def is_harmful_address(url: str, control: LiveControl, page: str) -> bool:
    """A title, as in /posters/save-the-children, names no act, nor does what is in the page's own address."""
    parts, harmless = urlsplit(url), {*_words(page), *(_words(control.label) if control.is_entry else ())}
    steps = [_words(step.rpartition(".")[0] or step) for step in parts.path.split("/")]
    steps += [_words(piece) for pair in parse_qsl(parts.query, keep_blank_values=True) for piece in pair]
    named = ([word for word in words if word not in harmless] for words in steps if len(words) < COMMAND_WORDS)
    is_order = ["order"] in steps[: parts.path.count("/") + 1] and "order" not in harmless
    return is_order or any(_names(words, _ACTS) for words in named)


def post_shape(request: QueuedRequest) -> tuple[str, ...]:
    """What two requests share that ask one program for the same thing with other values."""
    names = re.findall(r"(\w{1,60})\"?\s*[=:]", request.body)
    return (urlsplit(request.url).path, *sorted(set(names)))


def judge(request: QueuedRequest, control: LiveControl, reading: set[tuple[str, ...]]) -> Verdict:
    """`reading` holds the shapes of the POSTs that are known only to read, such as those with which the page loaded."""
    if is_harmful_label(control) or is_harmful_address(request.url, control, request.parent):
        return Verdict.HARMS
    if request.method == "GET":
        return Verdict.READS
    parts = urlsplit(request.url)
    sent, path = _words(f"{parts.query} {request.body}"), _words(parts.path)
    if _names(sent, _ACTS) or _names([*path, *sent], _COMMANDS - {"order"}) or "order" in path:
        return Verdict.HARMS
    if post_shape(request) in reading or control.action == "scroll" or control.role in ("tab", "treeitem"):
        return Verdict.READS
    if control.beside < LIST_ENTRIES:
        return Verdict.READS if _names(path[-2:], _READS) else Verdict.IN_DOUBT
    # By a list, a number that is its length or its next page asks for more of it, whatever it is called.
    places = {str(control.beside), str(control.beside + 1), *(FIRST_PAGES if control.peers == 1 else ())}
    is_numbered = control.label.isdigit() and not {control.label, str(int(control.label) - 1)}.isdisjoint(sent)
    return Verdict.READS if is_numbered or places & {*sent} or _names([*path, *sent], _READS) else Verdict.IN_DOUBT
