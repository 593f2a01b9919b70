"""Works out at which address each part of a folder stood."""

import html
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from slugify import slugify

from dewdrop.copies import httrack, wget
from dewdrop.copies.links import references
from dewdrop.urls import Scope, origin_of, resolve, site_of

logger = logging.getLogger(__name__)

SELF_LINKS = 3  # Files. Another host may have one or two of the same name, such as about.html.
# Before a port, wget writes : or +, and HTTrack _.
_HOST = re.compile(
    r"((?:[a-z0-9-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3}|localhost|[a-z0-9-]+(?=[:+]))(?:[:+_](\d{2,5}))?", re.I
)
_NAMES_ITSELF = re.compile(rb"""<(?:link|meta)\s[^<>]*(?:["'=]canonical|og:url)["'\s][^<>]*>""", re.I)
_ABSOLUTE = re.compile(rb"""https?://[^\s"'<>]+""")


def own_addresses(page: bytes) -> Iterator[str]:
    """Those that a page gives as its own."""
    written = (url for tag in _NAMES_ITSELF.findall(page) for url in _ABSOLUTE.findall(tag))
    return filter(None, (resolve("", html.unescape(url.decode(errors="replace"))) for url in written))


def with_scheme(address: str, pages: Collection[bytes]) -> str:
    """A mirror's names leave the scheme out, so it is the one with which the site more often links to itself."""
    if re.match("https?://", address):
        return address
    host = address.partition("/")[0].encode(errors="replace")
    secure, plain = (sum(page.count(scheme + host) for page in pages) for scheme in (b"https://", b"http://"))
    return f"{'https' if secure > plain else 'http'}://{address}"


def _host_named(name: str, pages: Collection[bytes]) -> str:
    match = _HOST.fullmatch(name)
    return (match and resolve("", with_scheme(":".join(filter(None, match.groups())) + "/", pages))) or ""


def _top(pages: Collection[str]) -> str:
    """The deepest folder that holds all the pages, stopping above any that is named after a host."""
    top = ""
    while len(names := {page.removeprefix(top).partition("/")[:2] for page in pages}) == 1:
        name, slash = names.pop()
        if not slash or _HOST.fullmatch(name):
            break
        top += f"{name}/"
    return top


def _base_from(url: str, path: str) -> str:
    """The address of the top folder, if the page with this path below it had this address."""
    folder, asked = path.rpartition("/")[0], urlsplit(url).path
    for directory in (asked.rpartition("/")[0], asked):
        if not folder or unquote(directory).lower().endswith(f"/{folder.lower()}"):
            return origin_of(url) + directory.rsplit("/", folder.count("/") + 1 if folder else 0)[0] + "/"
    return ""


def _stated_base(sample: Mapping[str, bytes]) -> str:
    votes: Counter[str] = Counter()
    for path, page in sample.items():
        note = httrack.note_in(page)
        noted = resolve("", with_scheme(note.address, sample.values())) if note else None
        votes.update(filter(None, (_base_from(url, path) for url in ([noted] if noted else own_addresses(page)))))
    return max(votes, key=votes.__getitem__, default="")


def _linked_host(sample: Mapping[str, bytes], files: Collection[str]) -> str:
    """The host on which the pages' links name the folder's own files."""
    named: dict[str, set[str]] = defaultdict(set)
    for url in {url for page in sample.values() for link in references(page) if (url := resolve("", link))}:
        path = unquote(urlsplit(url).path).strip("/")
        if path in files or f"{path}/index.html" in files:
            named[origin_of(url) + "/"].add(path)
    best = max(sorted(named), key=lambda origin: len(named[origin]), default="")
    return best if len(named[best]) >= SELF_LINKS else ""


def _linked_folder(sample: Mapping[str, bytes], files: Collection[str]) -> str:
    """The path that the pages' links put before the folder's own files."""
    votes: Counter[str] = Counter()
    for link in {link for page in sample.values() for link in references(page) if re.match("/[^/]", link)}:
        names = unquote(re.split("[?#]", link)[0]).split("/")[1:]
        starts = (start for start in range(len(names)) if "/".join(names[start:]) in files)
        if (start := next(starts, None)) is not None:
            votes["".join(f"{name}/" for name in names[:start])] += 1
    return wget.escaped(max(sorted(votes), key=votes.__getitem__, default=""))


def bases(
    root: Path, files: Collection[str], pages: Collection[str], sample: Mapping[str, bytes], site: str
) -> tuple[dict[str, str], bool]:
    """The address of each folder that is the top of a site, and whether a mirroring program laid them out.

    `sample` holds the openings of some of the `pages`, and `site` is the address that the user gave, if any.
    """
    top = _top(pages)
    below = {file.removeprefix(top) for file in files if file.startswith(top)}
    if all("/" in page.removeprefix(top) for page in pages):
        names = {file.partition("/")[0] for file in below if "/" in file}
        hosts = {f"{top}{name}/": url for name in sorted(names) if (url := _host_named(name, sample.values()))}
        if any(page.startswith(tuple(hosts)) for page in pages):
            return hosts, True
    # The pages may all stand in one folder, with their pictures beside that.
    beside = {file for file in files if not file.startswith(top)}
    if any(link.lstrip("./") in beside for page in sample.values() for link in references(page)):
        top, below = "", set(files)
    sample = {path.removeprefix(top): page for path, page in sample.items()}
    named, stated = _host_named(root.name, sample.values()), _stated_base(sample) or _linked_host(sample, below)
    if site and not (stated and site_of(stated) == site_of(site)) and site_of(named) != site_of(site):
        return {top: Scope.of(site).base_url(site)}, False
    if stated:
        return {top: stated}, bool(named)
    url = (named or f"http://{slugify(root.name, max_length=60) or 'copy'}.invalid/") + _linked_folder(sample, below)
    if not site:
        advice = "If that is wrong, read it into a new collection with --site set to the real one."
        logger.warning("The pages in %s do not state their address, so %s stands for it. %s", root, url, advice)
    return {top: url}, bool(named)
