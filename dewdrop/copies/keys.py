"""When a request is one that a copy has the answer to."""

import json
import re
import unicodedata
from urllib.parse import parse_qsl, unquote

from dewdrop.model import digest
from dewdrop.urls import identity

_CACHE_BUSTER = re.compile(r"(?<=[?&])_=\d{10,}(?=&|$)")  # jQuery adds the time to each request.


def _spelling(url: str, encoding: str) -> str:
    """Crawlers differ in which characters they escape, and a file's name keeps no trace of it."""
    return unquote(identity(_CACHE_BUSTER.sub("", url.partition("#")[0])), encoding, "backslashreplace")


def _fields(body: bytes) -> str:
    """The same for the same fields, whatever their order, escapes or boundary."""
    text = body.decode("latin-1")
    if text.startswith("--"):
        boundary = text.partition("\r\n")[0]
        parts = (re.search(r'name="([^"]*)".*?\r\n\r\n(.*)\r\n', part, re.S) for part in text.split(boundary))
        return repr(sorted(part.groups() for part in parts if part))
    try:
        return json.dumps(json.loads(text), sort_keys=True)
    except (ValueError, RecursionError):
        return repr(sorted(parse_qsl(text, keep_blank_values=True, encoding="latin-1")))


def request_key(url: str, method: str = "GET", body: bytes = b"") -> str:
    return digest(f"{method} {_spelling(url, 'latin-1')} {_fields(body) if body else ''}")


def loose_key(url: str) -> str:
    """For a folder that came from Windows or macOS, where a link need not spell a name as the disk does."""
    path, _, query = _spelling(url, "utf-8").partition("?")
    return digest(f"{unicodedata.normalize('NFC', path).casefold()}?{query}")
