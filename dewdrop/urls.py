"""Addresses: how they are written, when two are the same, and which belong to a site."""

import ipaddress
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, reduce
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from dewdrop.errors import UsageError
from dewdrop.model import digest

MAX_LENGTH = 2000
DEFAULT_PORTS = {"http": 80, "https": 443}

_SESSION_NAME = re.compile(
    r"(?:j|php|asp|os|zen|ci_|cgi)?_?sess(?:ion)?_?(?:id|key|token)\w*|cfid|cftoken|oscsid|zenid|jservsessionid\w*",
    re.I,
)
# These also name stories, subjects and parliamentary sessions, so the value must look like a token.
_MAYBE_SESSION_NAME = re.compile(r"sid|sess|session", re.I)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{16,}|(?=(?:.*\d){3})(?=.*[a-z])[0-9a-z]{22,}", re.I)
_PATH_TOKEN = re.compile(rf"(?:{_TOKEN.pattern})(?:-\d+)?|[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}", re.I)
_TRACKING_NAME = re.compile(r"utm_\w+|fbclid|gclid|msclkid", re.I)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[A-Z]\(\w{16,}\))+\)(?=/)", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_LONE_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_.-]*)|[0-9a-f:.]+")
_ROUTE = re.compile(r"!?/\w")
_ANY_ROUTE = re.compile(r"!?/\??\w|!\w|[\w-]+/\w|(?!page=)[\w-]+=\w")
_ALREADY_CLEAN = re.compile(r"https?://[a-z][a-z0-9.-]*(?:/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+/?")


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The valid address that a link means, or None if it is not an http or https address."""
    reference = re.sub(r"[\t\r\n]", "", reference.strip()).partition("#")[0]
    path, mark, query = reference.partition("?")
    try:
        # Browsers read a backslash as a slash, and old Windows sites rely on it.
        return _tidy(urljoin(base, path.replace("\\", "/") + mark + query), encoding)
    except (ValueError, LookupError):
        return None


def route_of(reference: str, is_scripted: bool = True) -> str:
    """The part from # on, if it names a view of a single-page application and not a place in a page."""
    route = reference.strip().partition("#")[2]
    return "#" + quote(route, safe="%/?:@!$&'()*+,;=") if (_ANY_ROUTE if is_scripted else _ROUTE).match(route) else ""


def split(url: str) -> SplitResult:
    """Its parts, with a route counted as more of the path."""
    return urlsplit(url.replace("#", "%23", 1))


@lru_cache(maxsize=4096)
def _tidy(url: str, encoding: str) -> str | None:
    if _ALREADY_CLEAN.fullmatch(url):
        return url
    if urlsplit(url).scheme not in DEFAULT_PORTS:
        return None
    parts = urlsplit(safe_url_string(_LONE_PERCENT.sub("%25", url), encoding))
    if not parts.hostname or not _HOST.fullmatch(parts.hostname):
        return None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    if parts.port not in (None, DEFAULT_PORTS[parts.scheme]):
        host += f":{parts.port}"
    path, query = (quote(part, safe="%/?:@!$&'()*+,;=") for part in (parts.path, parts.query))
    return urlunsplit((parts.scheme, host, _without_dots(path), query, ""))


def _without_dots(path: str) -> str:
    """Resolve `.` and `..`, escaped or not, so that no address leaves a directory unnoticed."""
    kept: list[str] = []
    segment = ""
    for written in path.split("/")[1:]:
        segment = written.lower().replace("%2e", ".")
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(written)
    return "/" + "/".join([*kept, ""] if segment in (".", "..") else kept)


def typed_address(text: str) -> str:
    """An address as people paste it, made valid. Without a scheme it is http, which sites redirect."""
    typed = text.strip().strip("<>\"'“”")
    if re.match(r"(?!https?:)[a-z][a-z0-9+-]*:(?!\d+(?:[/?#]|$))", typed, re.I):
        raise UsageError(f"{text!r} is not a web address: Dewdrop crawls only http and https.")
    if not re.match(r"https?:", typed, re.I):
        typed = "http://" + typed.removeprefix("//")
    url = resolve("", typed)
    if not url or len(url) > MAX_LENGTH:
        raise UsageError(f"{text!r} is not a web address. Give one like https://example.org/archive/.")
    return url


def parameters(url: str) -> list[tuple[str, str]]:
    """The query's names and values, as written."""
    pairs = (pair.partition("=") for pair in split(url).query.split("&") if pair)
    return [(name, value) for name, _, value in pairs]


def _is_visitor_mark(name: str, value: str) -> bool:
    return bool(
        (_SESSION_NAME.fullmatch(name) and not (value.isdigit() and len(value) < 5 and name.lower() != "cfid"))
        or _TRACKING_NAME.fullmatch(name)
        or (_MAYBE_SESSION_NAME.fullmatch(name) and _TOKEN.fullmatch(value))
    )


def plain(url: str, ignored: Collection[str] = ()) -> str:
    """The address to publish: as written, less session ids and the `ignored` parameters."""
    path, _, query = url.partition("?")
    path = _PATH_SESSION.sub("", path)
    if not query:
        return path
    pairs = ((pair, *pair.partition("=")[::2]) for pair in query.split("&"))
    kept = [pair for pair, name, value in pairs if name not in ignored and not _is_visitor_mark(name, value)]
    return f"{path}?{'&'.join(kept)}" if any(kept) else path


def path_tokens(url: str) -> list[str]:
    """The folders of an address that look like a session's id."""
    return [folder for folder in urlsplit(url).path.split("/") if _PATH_TOKEN.fullmatch(folder)]


def without_tokens(url: str) -> str:
    return reduce(lambda rest, token: rest.replace(token, "-"), path_tokens(url), plain(url))


def _one_spelling(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def identity(url: str, ignored: Collection[str] = ()) -> str:
    """Equal for addresses that mean one page. Never request or publish it."""
    parts = split(_ESCAPE.sub(_one_spelling, plain(url, ignored)))
    # The sort is stable, since the order of a repeated parameter's values can matter.
    pairs = sorted(filter(None, parts.query.replace("+", "%20").split("&")), key=lambda pair: pair.partition("=")[0])
    return site_of(url) + (parts.path or "/") + ("?" + "&".join(pairs) if pairs else "")


@lru_cache(maxsize=4096)
def key_of(url: str) -> str:
    """The key under which the store knows an address."""
    return digest(identity(url))


def site_of(url: str) -> str:
    """Host and port. http and https, with or without `www.`, are one site."""
    return urlsplit(url).netloc.lower().removeprefix("www.")


def host_name(url: str) -> str:
    """The machine to be polite to, whatever the port."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


@lru_cache(maxsize=4096)
def shape(url: str) -> str:
    """What the addresses of one script or template share: numbers and query values are masked."""
    parts = split(plain(url))
    names = sorted({name if value else re.sub(r".*\d.*", "#", name) for name, value in parameters(plain(url))})
    return re.sub(r"\d+", "#", parts.path.replace("%23", "!")) + ("?" + "&".join(names) if names else "")


@lru_cache(maxsize=4096)
def family_of(url: str) -> str:
    """What the addresses of one template's pages share."""
    # Some programs keep their path in the query, as in `index.php?/album/2`.
    url = url.replace("?/", "/", 1).replace("&", "?", 1) if "?/" in url else url
    path, mark, names = shape(url).partition("?")
    path = path if mark else re.sub(r"/index\.html?$", "/", path)
    folder, _, name = path.rstrip("/").rpartition("/")
    name = re.sub(r"^[A-Z]{1,3}(?=#)", "", name)  # The series of a reference number.
    return f"{folder}/{name if mark or re.fullmatch(r'[^-#]{0,12}-?#[^-]{0,12}', name) else '*'}{mark}{names}"


def is_private(address: str) -> bool:
    """Whether an IP address is on loopback, a private network or otherwise not on the internet."""
    parsed = ipaddress.ip_address(address)
    return not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


@dataclass(frozen=True)
class Scope:
    """One directory of one site, and any further hosts."""

    site: str
    directory: str
    hosts: tuple[str, ...] = ()
    """Those that the user has allowed, whole. One with no port stands for every port."""

    @classmethod
    def of(cls, url: str) -> "Scope":
        """A last segment with a dot or a query is a page, and any other is a directory."""
        parts = urlsplit(plain(url))
        folder, _, name = parts.path.rpartition("/")
        is_page = not name or "." in name or parts.query
        return cls(site_of(url), unquote(folder if is_page else parts.path) + "/")

    def __contains__(self, url: str) -> bool:
        if self.hosts and (site_of(url) in self.hosts or host_name(url) in self.hosts):
            return True
        path = unquote(urlsplit(url).path)
        if ";" in path or "(" in path:
            path = _PATH_SESSION.sub("", path)
        return site_of(url) == self.site and (path + "/").startswith(self.directory) and "/../" not in path

    def __str__(self) -> str:
        return self.site + self.directory

    def base_url(self, url: str) -> str:
        """The directory's address, with the scheme and host of `url`."""
        return origin_of(url) + quote(self.directory, safe="/:@!$&'()*+,;=")
