"""Which of a page's links can lead to text."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from dewdrop.extract.media import DESCRIBED_BY, named_type
from dewdrop.model import Link

_NOT_TEXT = frozenset(
    """7z aac ai aif aiff apk avi avif bin bmp bz2 class css deb dll dmg eot eps exe flac flv gif heic ico iso jar jp2
    jpe jpeg jpg js m4a m4v map mid mjs mkv mov mp3 mp4 mpeg mpg msi oga ogg ogv otf png psd ra ram rar rm rpm svg svgz
    swf tar tgz tif tiff ttf wasm wav webm webp wma wmv woff woff2 xz zip
    asf asx dfxp dzi f4v m3u m3u8 opus pls smil srt ttml vtt wax wvx xspf""".split()  # noqa: SIM905
)
_PROGRAMS = (".exe", ".dll", ".bin")  # A Windows server runs these, as many library systems did.
_PROGRAM_FOLDER = re.compile(r"cgi|scripts|isapi")
_EMBEDDED = re.compile(
    r"\bmaps?\b|video|player|audio|sound|podcast|sketchfab|calendar|\bads?\b|advert|banner|track|analytics|consent|"
    r"captcha|widget|social|share|weather|donat|newsletter|chat",
    re.I,
)
_DATA_SUFFIXES = frozenset({"json", "csv", "ris", "bib", "enw", "marc", "rss", "atom"})
_EXPORT = re.compile(
    r"[?&;]\W?(?:format|output|export|action)=(?:export_?)?"
    r"(?:csv|tsv|tab|xlsx?|ris|bib(?:tex)?|endnote|rss)(?:[&;]|$)",
    re.I,
)


def is_export(url: str, link: str) -> bool:
    """Whether a link is to this same page, as data."""
    ours, theirs = urlsplit(url).path, urlsplit(link).path
    stem, _, suffix = theirs.rpartition(".")
    if stem == ours:
        return suffix in _DATA_SUFFIXES
    return theirs == ours and bool(_EXPORT.search(link))


def names_no_text(url: str) -> bool:
    """Whether an address plainly names a picture, recording, archive or program."""
    parts = urlsplit(url)
    # A wiki's page about a picture is called File:Name.jpg.
    name = PurePosixPath(parts.path.lower())
    if name.suffix in _PROGRAMS and (parts.query or _PROGRAM_FOLDER.search(str(name.parent))):
        return False
    return name.suffix[1:] in _NOT_TEXT and ":" not in name.name


def is_navigation(link: Link) -> bool:
    """Whether a reader or a viewer goes there, as opposed to a picture, script, feed or other form of the page."""
    if link.tag == "link":
        return "iiif.io" in link.media_type or bool(
            {"next", "prev", "previous", "contents", "index", "up", DESCRIBED_BY} & set(link.rel.lower().split())
        )
    return link.tag not in ("img", "script")


def is_frame(link: Link) -> bool:
    """Whether a page is built around it, as opposed to a map or a film within the page."""
    if link.tag != "iframe":
        return link.tag == "frame"
    said = f"{link.url} {link.text}"
    return bool(re.search("search|catalog|opac|browse", said, re.I)) or not (
        _EMBEDDED.search(said) or named_type(link.url)
    )
