"""The addresses that wget's names for files stand for."""

import os
import re
from urllib.parse import quote

INDEX_PAGES = ("index.html", "index.htm", "default.htm", "default.html")
# For Windows, wget writes @ for ?. A name such as logo@2x.png has neither an ending before it nor a value after.
_QUERY = re.compile(r"\?|(?<=\.\w{2})@|(?<=\.\w{3})@|(?<=\.\w{4})@|@(?=[^=]*=)")
SCRIPT = re.compile(r"\.(?:php\d?|phtml|aspx?|jspx?|cfm|cgi|pl|py|do|action|dll|exe|shtml|xql|xq)$", re.I)
_ADDED_ENDING = re.compile(r"\.(?:html|css)$")


def escaped(path: str) -> str:
    return quote(os.fsencode(path), safe="/:@!$&'()*+,;=%")


def is_renamed(name: str) -> bool:
    return bool(_QUERY.search(name) or (name.endswith(".html") and SCRIPT.search(name.removesuffix(".html"))))


def targets_of(path: str) -> list[str]:
    """The paths and queries that a file may have been saved from, the likeliest first."""
    folder, slash, name = path.rpartition("/")
    bare = _ADDED_ENDING.sub("", name)
    found = []
    for candidate in (bare, name) if is_renamed(name) else (name, bare):
        script, *query = _QUERY.split(candidate, maxsplit=1)
        ending = "".join(f"?{escaped(part).replace('%2F', '/')}" for part in query)
        scripts = ("", script) if script.lower() in INDEX_PAGES else (script,)
        found += [escaped(folder + slash + one) + ending for one in scripts]
    return list(dict.fromkeys([*found, escaped(path)]))


def backups_of(path: str) -> tuple[str, str]:
    """Where --backup-converted keeps a page as the server sent it."""
    return f"{path}.orig", path.removesuffix(".html") + ".orig"
