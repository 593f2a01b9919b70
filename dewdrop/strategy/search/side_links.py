"""Links that act on a record or show it another way, and so lead to no new one."""

from urllib.parse import parse_qsl, urlsplit

from dewdrop.strategy.search.vocabulary import SIDE_ACTION, SIDE_LINK, spelt_out

_COMMANDS = frozenset({"do", "action", "act", "op", "cmd", "func", "task", "mode", "view", "format", "output"})
_SCRIPTS = (".php", ".asp", ".aspx", ".cgi", ".pl", ".jsp", ".cfm", ".do")


def is_side_link(url: str, text: str) -> bool:
    """A record may be called "History" or "Print", so a link's words count only if its address agrees."""
    parts = urlsplit(url)
    commands = [value for name, value in parse_qsl(parts.query) if name.lower() in _COMMANDS]
    if any(SIDE_ACTION.match(spelt_out(value)) for value in commands):
        return True
    folders = parts.path.lower().strip("/").split("/")
    stem = spelt_out(folders[-1].partition(".")[0])
    acts_on_something = (parts.query and folders[-1].endswith(_SCRIPTS)) or any(map(str.isdigit, folders[:-1]))
    if acts_on_something and SIDE_ACTION.fullmatch(stem):
        return True
    if not SIDE_LINK.fullmatch(words := spelt_out(text)):
        return False
    names = [name for name, _ in parse_qsl(parts.query, keep_blank_values=True)]
    # The last part of the address may be the record's own name.
    return " " in words or bool(SIDE_ACTION.search(spelt_out(*(folders if parts.query else folders[:-1]), *names)))
