"""The recordings that a playlist names: M3U, RealAudio's RAM, PLS, ASX, SMIL and XSPF."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

from dewdrop.escaping import one_line
from dewdrop.extract.media import named_type
from dewdrop.extract.xml import local_name, parse_xml
from dewdrop.model import FileRole, RecordFile
from dewdrop.urls import resolve

STREAMED = re.compile(r"(?:rtsp[ust]?|pnm|mms[hut]?|rtmp\w{0,2})://", re.I)
"""Addresses that only a streaming server answers."""
_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(asx|smil|playlist)\b", re.I)
_ADDRESS_LINE = re.compile(r"[a-z]+://\S.*|[^<>{}]+\.[a-z]\w{1,3}(?:\?\S*)?", re.I)
_NUMBERED = re.compile(r"^\s*(file|title|ref)(\d{1,6})\s*=(.*)", re.I | re.M)
_ASX_REFERENCE = re.compile(r"""<(?:entry)?ref\s[^<>]*?href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_ASX_TITLE = re.compile(r"<title>([^<]*)", re.I)
_SMIL_MEDIA = ("audio", "video", "ref", "animation", "img", "textstream")

Choices = tuple[list[str], str]
"""The addresses of one recording, any of which will do, and its title."""


def read_playlist(url: str, text: str, expects_recording: bool) -> list[RecordFile] | None:
    """None if the text is no playlist. A bare list of addresses is one only where a recording was expected."""
    root, opening = _ROOT.match(text), text.lstrip()[:11].lower()
    entries: Iterable[Choices]
    if root:
        entries = {"asx": _asx, "smil": _smil, "playlist": _xspf}[root[1].lower()](text)
    elif opening.startswith(("[playlist]", "[reference]")):
        entries = _numbered(text)
    elif expects_recording or opening.startswith("#extm3u"):
        entries = _lines(text)
    else:
        return None
    files: dict[str, RecordFile] = {}
    for choices, title in entries:
        written = [one.strip() for one in choices if one.strip()]
        usable = [*(resolve(url, one) for one in written), *(one_line(one) for one in written if STREAMED.match(one))]
        if address := next(filter(None, usable), None):
            kind = named_type(address) or "audio/*"
            files.setdefault(address, RecordFile(address, FileRole.ORIGINAL, kind, label=one_line(title)))
    return list(files.values()) or None


def _lines(text: str) -> Iterable[Choices]:
    entries, title = [], ""
    is_marked = text.lstrip().startswith("#EXTM3U")
    # In a RAM file, what follows the stop is the same recording again, for older players.
    for line in map(str.strip, text.partition("--stop--")[0].splitlines()):
        if line.startswith("#EXTINF"):
            title = line.partition(",")[2]
        elif line and not line.startswith("#"):
            if not (is_marked or _ADDRESS_LINE.fullmatch(line)):
                return []
            entries.append(([line], title))
            title = ""
    return entries


def _numbered(text: str) -> Iterable[Choices]:
    said = {(name.lower(), int(number)): value for name, number, value in _NUMBERED.findall(text)}
    files = [([said[name, n]], said.get(("title", n), "")) for name, n in sorted(said) if name == "file"]
    return files or [([said[key] for key in sorted(said) if key[0] == "ref"], "")]


def _asx(text: str) -> Iterator[Choices]:
    """It only looks like XML: tags change case, and values lack their quotes."""
    for entry in re.split(r"(?=<entry(?:ref)?\b)", text, flags=re.I):
        title = _ASX_TITLE.search(entry)
        yield [_unescaped("".join(one)) for one in _ASX_REFERENCE.findall(entry)], unescape(title[1]) if title else ""


def _unescaped(address: str) -> str:
    return address.replace("&amp;", "&")


def _smil(text: str) -> Iterator[Choices]:
    if (root := parse_xml(text)) is None:
        return
    metas = [one for one in root.iter("{*}meta") if one.get("base") or one.get("name") == "base"]
    base = (metas[0].get("base") or metas[0].get("content", "")).rstrip("/") + "/" if metas else ""

    def address(element: Any) -> str:
        source = str(element.get("src", ""))
        return source if "://" in source or not source else base + source

    def rate(element: Any) -> int:
        stated = element.get("system-bitrate") or element.get("systemBitrate") or ""
        return int(stated) if stated.isdecimal() else 0

    for element in root.iter():
        if local_name(element) in _SMIL_MEDIA:
            siblings = element.getparent()
            if local_name(siblings) != "switch" or not rate(element):
                yield [address(element)], element.get("title", "")
            elif element is max(siblings, key=rate):
                yield [address(one) for one in sorted(siblings, key=rate, reverse=True)], element.get("title", "")


def _xspf(text: str) -> Iterator[Choices]:
    root = parse_xml(text)
    for track in root.iter("{*}track") if root is not None else ():
        yield [one.text or "" for one in track.findall("{*}location")], track.findtext("{*}title") or ""
