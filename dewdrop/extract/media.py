"""The pictures and recordings that a page shows, and what kind of file an address names."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from dewdrop.model import Link, Media

Resolve = Callable[[str], str | None]

DESCRIBED_BY = "describedby"
"""The `rel` of a link to a page's IIIF manifest."""
MAX_VIEWED = 50  # A script that names more addresses than this holds a list, not one item's viewer.

# Scripts that load pictures late keep the true address in one of these.
SOURCE_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "src")
_LARGER = re.compile(r"data-.*(?:full|large|zoom|orig|hi-?res|big)", re.I)
_CANDIDATE = re.compile(r"([^\s,]\S*)\s+(\d+(?:\.\d+)?)[wx]")
_VIEWED = re.compile(r"""manifest(?:\.json)?(?=["'&#])|/info\.json(?=["'])""", re.I)
_HANDED = re.compile(
    r"""(?:[?&#;](?:manifest|iiif-content|iiif-manifest)=|data-(?:iiif-)?manifest=["']|manifest(?:Id|Ur[il])["']?\s*:\s*["'])"""
    r"""((?:https?[:%]|\.{0,2}(?:\\?/|%2F))[^\s"'<>&#]{1,500})""",
    re.I,
)
_ADDRESS_END = re.compile(r"""(?:^|["'=])((?:https?:|\.{0,2}\\?/|\w)[^\s"'<>=(){}]*)$""")
_ONE_PICTURE = re.compile(r"""type["']?\s*:\s*["']image["']\s*,\s*["']?url["']?\s*:\s*["']([^"']+)""")
_IIIF_IMAGE = re.compile(r"(.+)/(?:full|square|[\d,]+)/(?:full|max|[\d,!^]+|pct:[\d.]+)/0/((?:default|native)\.\w+)")
_SIZE_FOLDER = re.compile(r"thumb|small|medium|large|full|orig|preview|square|\d\dx\d", re.I)
_LOOK_BACK = 500  # Characters: room for a long address.

# The machine's own table differs from one machine to the next.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".jp2": "image/jp2",
    ".webp": "image/webp",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".ogv": "video/ogg",
    ".m4v": "video/mp4",
    ".wmv": "video/x-ms-wmv",
    ".flv": "video/x-flv",
    ".mkv": "video/x-matroska",
    ".rtf": "application/rtf",
    ".epub": "application/epub+zip",
    ".djvu": "application/vnd.djvu",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
_DOCUMENT = re.compile(r"application/(?:pdf|rtf|msword|epub.*|vnd\..*|zip|postscript)|text/plain")


def named_type(url: str) -> str:
    """The media type of the file that an address names, in its path or as its query's last value. Empty if unsure."""
    parts = urlsplit(url)
    for name in (parts.path, unquote(parts.query)):
        kind = _TYPES.get("." + name.rpartition(".")[2].lower(), "") if "." in name else ""
        # A wiki's page about a picture is called File:Name.jpg, and a script may be called view.pl.
        if (is_shown(kind) or is_document(kind)) and ":" not in name.rpartition("/")[2] and not name.endswith(".pl"):
            return kind
    return ""


def is_shown(media_type: str) -> bool:
    return media_type.startswith(("image/", "audio/", "video/"))


def is_document(media_type: str) -> bool:
    return bool(_DOCUMENT.fullmatch(media_type))


def suffix_for(media_type: str) -> str:
    usual = {
        "image/jpeg": ".jpg",
        "text/plain": ".txt",
        "text/html": ".html",
        "audio/mpeg": ".mp3",
        "video/mpeg": ".mpg",
    }
    return usual.get(media_type) or next((suffix for suffix, kind in _TYPES.items() if kind == media_type), "")


def media_of(node: LexborNode, resolve: Resolve, place: str, target: str) -> Iterator[Media]:
    """What an img, audio or video element shows."""
    said = {name: value.strip() for name, value in node.attributes.items() if value and not value.startswith("data:")}
    if node.tag != "img":
        sources = [said.get("src"), *(source.attrs.get("src") for source in node.css("source"))]
        for reference, tag in ((said.get("poster"), "img"), (next(filter(None, sources), ""), node.tag)):
            if reference and (url := resolve(reference)):
                yield Media(url, tag or "", place)
        return
    candidates = _CANDIDATE.findall(said.get("srcset") or said.get("data-srcset") or "")
    widest = max(candidates, key=lambda candidate: float(candidate[1]))[0] if candidates else ""
    larger = next((value for name, value in said.items() if _LARGER.match(name) and "/" in value), widest)
    reference = next((said[name] for name in SOURCE_ATTRIBUTES if name in said), larger)
    if reference and (url := resolve(reference)):
        sides = [int(side) for name in ("width", "height") if (side := said.get(name, "")[:6]).isdecimal()]
        yield Media(url, "img", place, (larger and resolve(larger)) or "", target, max(sides, default=0))


def viewed(html: str, resolve: Resolve) -> tuple[list[Link], list[Media]]:
    """The IIIF manifests, and the pictures, that a page hands to a viewer such as Mirador or OpenSeadragon."""
    if "anifest" not in html and "iiif-content" not in html and "info.json" not in html and "ileSources" not in html:
        return [], []
    handed = (unquote(one) if "%2F" in one.upper() else one.replace("\\/", "/") for one in _HANDED.findall(html))
    found = dict.fromkeys(filter(None, map(resolve, islice(handed, MAX_VIEWED + 1))))
    for match in _VIEWED.finditer(html):
        address = _ADDRESS_END.search(html[max(0, match.start() - _LOOK_BACK) : match.end()])
        written = address[1].replace("\\/", "/") if address else ""
        # A web application's manifest stands at the top of the site, and is no item's.
        is_deep = written.count("/") > (3 if "//" in written else 1) or "%2F" in written
        if (
            is_deep
            and "webmanifest" not in written
            and (url := resolve(unquote(written) if "%2F" in written else written))
        ):
            found[url] = None
        if len(found) > MAX_VIEWED:
            break
    if len(found) > MAX_VIEWED:
        return [], []
    services = [url.removesuffix("/info.json") for url in found if url.endswith("/info.json")]
    pictures = [f"{service}/full/max/0/default.jpg" for service in services]
    pictures += filter(None, map(resolve, _ONE_PICTURE.findall(html)[:MAX_VIEWED]))
    manifests = [Link(url, tag="link", rel=DESCRIBED_BY) for url in found if not url.endswith("/info.json")]
    return manifests, [Media(url, "viewer") for url in pictures]


def picture_name(url: str) -> str:
    """What the sizes of one picture share in their addresses."""
    match = _IIIF_IMAGE.fullmatch(url)
    name = (match[1] if match else url).rpartition("/")[2]
    return name if "?" in name else name.rpartition(".")[0] or name


def picture_identity(url: str) -> str:
    """Its name and folders, but for those named after a size. Two books may each have a `page1.jpg`."""
    match = _IIIF_IMAGE.fullmatch(url)
    folders = urlsplit(match[1] if match else url).path.split("/")[:-1]
    return "/".join([*(folder for folder in folders if not _SIZE_FOLDER.search(folder)), picture_name(url)])
