"""Apache and nginx rules that send each old address, query and all, to its new page."""

import re
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from dewdrop.export.redirects import MAX_MAP_LINE, MAX_NGINX_BUCKET, NGINX_HASH_SIZE
from dewdrop.export.writer import render
from dewdrop.model import digest
from dewdrop.urls import site_of

MAX_NGINX_KEY = 1000  # nginx reads no word of more than 4 kB, and escaping may treble it.

_EITHER_WAY = ("[]", "|", "{}", "^", "`", "\\", "'")  # A browser sends these as the link has them, or by its own rule.
MAX_CHOICES = 5  # Each doubles an address's rules. With more, all are taken to be written alike.


def spellings(target: str) -> list[str]:
    """A path and query as Dewdrop keeps it, and then as browsers may send it."""

    def ways(part: str, groups: tuple[str, ...]) -> list[str]:
        found = [part]
        for group in groups:
            plain = escaped = found
            for sign in group:
                plain = [one.replace(quote(sign), sign).replace(quote(sign).lower(), sign) for one in plain]
                escaped = [one.replace(sign, quote(sign)) for one in escaped]
            found = list(dict.fromkeys([*found, *plain, *escaped]))
        return found

    path, mark, query = target.partition("?")
    if "%" not in target and "'" not in query:
        return [target]
    in_path, in_query = ("[]", "|", "^"), _EITHER_WAY
    paths, queries = ways(path, in_path), ways(query, in_query)
    if len(paths) * len(queries) > 2**MAX_CHOICES:
        paths, queries = ways(path, ("".join(in_path),)), ways(query, ("".join(in_query[:-1]), "'"))
    return [mark.join(parts) for parts in product(paths, queries)]


def _pattern(target: str) -> str:
    return re.sub(r"[^A-Za-z0-9/_=&-]", lambda match: f"\\x{ord(match[0]):02x}", target)


class OldSiteRules:
    """They match the request's target as the browser sends it, so nothing is decoded."""

    def __init__(self, site: Path, old_url: str, new_url: str, open_files: ExitStack) -> None:
        self._site, self._old_site, self._new_url = site, site_of(old_url), new_url.replace("$", "%24")
        self._is_in_place = not urlsplit(new_url).netloc or site_of(new_url) == self._old_site
        self._name = f"dewdrop_old_{digest(old_url)[:6]}"
        (site / "server").mkdir()
        names = ("old-addresses.txt", "old-addresses.htaccess", "nginx-old-map.conf", "nginx-old-exact.conf")
        self._map, self._htaccess, self._nginx, self._exact = (
            open_files.enter_context((site / "server" / name).open("w", encoding="utf-8", newline="\n"))
            for name in names
        )
        self._htaccess.write("RewriteEngine On\n")
        self._seen: set[int] = set()
        self._lowered: set[int] = set()
        """Those that have capitals, without them."""
        self._unmappable: list[str] = []
        self._longest = 0

    def add(self, url: str, page: str) -> None:
        """Call it once the site's files are all written."""
        parts = urlsplit(url)
        if site_of(url) == self._old_site and not parts.fragment and not self._is_taken(parts.path, parts.query):
            for old in spellings(parts.path + (f"?{parts.query}" if parts.query else "")):
                if hash(old) not in self._seen:
                    self._write(old, self._new_url + page)

    def _write(self, old: str, address: str) -> None:
        lower = old.lower()
        has_twin = hash(lower) in self._seen or hash(lower) in self._lowered
        self._seen.add(hash(old))
        if old != lower:
            self._lowered.add(hash(lower))
        literal = address.replace("%", r"\%")
        rule = f"RewriteCond %{{THE_REQUEST}} ^\\S+\\s{_pattern(old)}\\s\nRewriteRule ^ {literal} [R=301,NE,QSD,L]\n"
        self._htaccess.write(rule)
        if len(line := f"{old} {address}\n") > MAX_MAP_LINE:
            self._unmappable.append(rule)
        else:
            self._map.write(line)
        if len(old) <= MAX_NGINX_KEY:
            # nginx compares keys in any letter case, so the second of two such has a pattern, in a map that goes first.
            is_pattern = has_twin or "\\" in old
            file, key = (self._exact, f"~^{_pattern(old)}$") if is_pattern else (self._nginx, old)
            file.write(f'"{key}" "{address}";\n')
            self._longest = max(self._longest, len(old))

    def _is_taken(self, path: str, query: str) -> bool:
        """Whether the new site has a file of its own there, if it takes the old one's place."""
        base = urlsplit(self._new_url).path
        name = unquote(path.removeprefix(base)) or "index.html"
        is_ours = (
            self._is_in_place and path.startswith(base) and re.fullmatch(r"[\w-]+(?:[./][\w-]+)*", name[:200], re.A)
        )
        return (
            bool(is_ours)
            and len(name) < 200
            and (self._site / name).is_file()
            and (not query or name == "search.html" or "/" in name)
        )

    def finish(self) -> None:
        values = {
            "name": self._name,
            "unmappable": "".join(self._unmappable),
            "hash_size": max(NGINX_HASH_SIZE, 4 * len(self._seen)),
            "bucket_size": min(MAX_NGINX_BUCKET, 1 << (8 * (self._longest + 24)).bit_length()),
        }
        for name in ("apache-old.conf", "nginx-old-http.conf", "nginx-old-server.conf"):
            (self._site / "server" / name).write_bytes(render(f"site/{name}", **values))
