"""The pictures and recordings that a page shows, and what kind of file an address names."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from dewdrop.extract.tiles import descriptor_of
from dewdrop.model import Link, Media

Resolve = Callable[[str], str | None]

DESCRIBED_BY = "describedby"
"""The `rel` of a link to a page's IIIF manifest."""
MAX_VIEWED = 50  # A script that names more addresses than this holds a list, not one item's viewer.

# Scripts that load pictures late keep the true address in one of these.
SOURCE_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "src")
_LARGER = re.compile(r"data-.*(?:full|large|zoom|orig|hi-?res|big)", re.I)
_CANDIDATE = re.compile(r"([^\s,]\S*)\s+(\d+(?:\.\d+)?)[wx]")
_VIEWED = re.compile(r"""manifest(?:\.json)?(?=["'&#])""", re.I)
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

_CAPTIONS = {
    ".vtt": "text/vtt",
    ".srt": "application/x-subrip",
    ".ttml": "application/ttml+xml",
    ".dfxp": "application/ttml+xml",
}
# A playlist stands for what it lists, whose type is known only once it has been read.
_PLAYLISTS = dict.fromkeys((".m3u", ".ram", ".pls", ".xspf", ".wax"), "audio/*") | dict.fromkeys(
    (".m3u8", ".asx", ".wvx", ".smil", ".smi"), "video/*"
)
# The machine's own table differs from one machine to the next.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".jp2": "image/jp2",
    ".webp": "image/webp",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".wma": "audio/x-ms-wma",
    ".mid": "audio/midi",
    ".weba": "audio/webm",
    ".rm": "video/vnd.rn-realvideo",
    ".asf": "video/x-ms-asf",
    ".f4v": "video/x-f4v",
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
    ".djv": "application/vnd.djvu",
    **_CAPTIONS,
    **_PLAYLISTS,
}
PLAYED_SUFFIXES = [
    suffix[1:] for suffix, kind in _TYPES.items() if kind[:5] in ("audio", "video") or suffix in _CAPTIONS
]
# Where a type has several suffixes, or servers have several names for it. An `x-` is left out.
_USUAL_SUFFIXES = {
    kind: suffix
    for suffix, kinds in {
        ".jpg": "image/jpeg image/jpg image/pjpeg",
        ".tif": "image/tif",
        ".bmp": "image/bmp image/ms-bmp",
        ".jp2": "image/jpx image/jpeg2000",
        ".djvu": "image/vnd.djvu image/djvu image/x.djvu image/vnd.djvu+multipage application/djvu",
        ".txt": "text/plain",
        ".html": "text/html",
        ".xml": "text/xml application/xml",
        ".rtf": "text/rtf",
        ".srt": "text/srt",
        ".mp3": "audio/mpeg audio/mp3 audio/mpeg3 audio/mpg",
        ".wav": "audio/wav audio/wave audio/vnd.wave audio/pn-wav",
        ".m4a": "audio/m4a",
        ".ogg": "application/ogg audio/vorbis",
        ".aiff": "audio/aiff",
        ".ra": "audio/realaudio audio/vnd.rn-realaudio audio/pn-realaudio",
        ".rm": "application/vnd.rn-realmedia",
        ".mpg": "video/mpeg",
        ".m4v": "video/m4v",
        ".mov": "video/quicktime",
        ".avi": "video/avi video/msvideo video/vnd.avi",
        ".ts": "video/mp2t",
        ".m3u": "audio/mpegurl",
        ".m3u8": "application/vnd.apple.mpegurl application/mpegurl",
        ".pls": "audio/scpls",
        ".smil": "application/smil application/smil+xml",
        ".xspf": "application/xspf+xml",
    }.items()
    for kind in kinds.split()
}
_DOCUMENT = re.compile(r"application/(?:pdf|rtf|msword|epub.*|vnd\..*|zip|postscript)|text/plain")


def _type_named(url: str) -> str:
    parts = urlsplit(url)
    for name in (parts.path, unquote(parts.query)):
        kind = _TYPES.get("." + name.rpartition(".")[2].lower(), "") if "." in name else ""
        is_file = is_shown(kind) or is_document(kind) or kind in _CAPTIONS.values()
        # A wiki's page about a picture is called File:Name.jpg, and a script may be called view.pl.
        if is_file and ":" not in name.rpartition("/")[2] and not name.endswith(".pl"):
            return kind
    return ""


def named_type(url: str) -> str:
    """The media type of the file that an address names, in its path or as its query's last value. Empty if unsure."""
    return "" if (kind := _type_named(url)) in _CAPTIONS.values() else kind


def is_shown(media_type: str) -> bool:
    return media_type.startswith(("image/", "audio/", "video/"))


def is_document(media_type: str) -> bool:
    return bool(_DOCUMENT.fullmatch(media_type))


def played_tag(url: str) -> str:
    """audio, video or track, if an address names such a file."""
    kind = _type_named(url)
    return "track" if kind in _CAPTIONS.values() else kind[:5] if kind.startswith(("audio/", "video/")) else ""


def caption_type(url: str) -> str:
    return kind if (kind := _type_named(url)) in _CAPTIONS.values() else _CAPTIONS[".vtt"]


def suffix_for(media_type: str) -> str:
    """Empty if it is not known."""
    kind = media_type.partition(";")[0].strip().lower().replace("/x-", "/")
    known = (suffix for suffix, other in _TYPES.items() if other.replace("/x-", "/") == kind)
    return "" if "*" in kind else _USUAL_SUFFIXES.get(kind) or next(known, "")


def _played(player: LexborNode, resolve: Resolve, place: str) -> Iterator[Media]:
    """Every source is kept, since the one that a browser would choose may be the one that is lost."""
    for node in (player, *player.css("source, track")):
        said = {name: (value or "").strip() for name, value in node.attributes.items()}
        if (reference := said.get("src") or said.get("data-src")) and (url := resolve(reference)):
            if node.tag != "track":
                yield Media(url, player.tag or "", place)
            elif said.get("kind") != "metadata":
                yield Media(url, "track", place, label=said.get("label", ""), language=said.get("srclang", ""))
    if (poster := player.attrs.get("poster") or player.attrs.get("data-poster")) and (url := resolve(poster)):
        yield Media(url, "poster", place)


def media_of(node: LexborNode, resolve: Resolve, place: str, target: str) -> Iterator[Media]:
    """What an img, audio or video element shows."""
    said = {name: value.strip() for name, value in node.attributes.items() if value and not value.startswith("data:")}
    if node.tag != "img":
        yield from _played(node, resolve, place)
        return
    candidates = _CANDIDATE.findall(said.get("srcset") or said.get("data-srcset") or "")
    widest = max(candidates, key=lambda candidate: float(candidate[1]))[0] if candidates else ""
    larger = next((value for name, value in said.items() if _LARGER.match(name) and "/" in value), widest)
    reference = next((said[name] for name in SOURCE_ATTRIBUTES if name in said), larger)
    if reference and (url := resolve(reference)):
        if tiles := descriptor_of(url, may_be_detail="translate" not in said.get("style", "")):
            yield Media(tiles, "tiles", place)
            return
        sides = [int(side) for name in ("width", "height") if (side := said.get(name, "")[:6]).isdecimal()]
        yield Media(url, "img", place, (larger and resolve(larger)) or "", target, max(sides, default=0))


def viewed(html: str, resolve: Resolve) -> tuple[list[Link], list[Media]]:
    """The IIIF manifests, and the pictures, that a page hands to a viewer such as Mirador or OpenSeadragon."""
    if "anifest" not in html and "iiif-content" not in html and "ileSources" not in html:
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
    pictures = filter(None, map(resolve, _ONE_PICTURE.findall(html)[:MAX_VIEWED]))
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
