"""What a page hands to its players and viewers, as far as that can be told without running them.

A file is known by its format, wherever its address stands, so no player needs to be known.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dewdrop.extract.literals import JOINED
from dewdrop.extract.media import PLAYED_SUFFIXES, Resolve, is_document, named_type, played_tag
from dewdrop.extract.page_values import Placed, by_place, values_by_element
from dewdrop.extract.tiles import ZOOMIFY, descriptor_of, is_descriptor
from dewdrop.model import Media

MAX_NAMED = 2000  # The pages of a thick book. A script that names more holds the whole catalogue.
MAX_ANCESTORS = 30
MAX_NOTICE = 100  # Characters in an element that waits for its player, such as "Loading".
MAX_DOCUMENTS = 3  # A script that names more lists them.

# Every page is searched for these. Apart and in lower case, that takes a tenth of the time of one pattern.
_NAMES_FILE = re.compile(
    rf"\.(?:(?:{'|'.join(PLAYED_SUFFIXES)}|dzi)\b"
    r"|pdf[\"']\s*[,;)}]|(?:jpe?g|png|webp|gif|tiff?)(?:[\"']|&quot;)\s*[,\]}])"
)
_NAMES_TILES = re.compile(r"_files\\?/[\"']")
_TILE_SIGNS = ("info.json", "imageproperties", "zoomify", "tilegroup", "}-{")
_NO_ADDRESS = re.compile(r"[<>\n|*]|\$\{|\{\{|(?:^|/)\.\w+$|^\w+/[\w.+-]+;|^(?:audio|video|application)/(?:x-|vnd\.)")
_SHOWN_BY_MARKUP = re.compile(r"(?:a|area|link|img|audio|video|source|track)\b[^@]*@(?:href|src|poster)")
_NUMBER = re.compile(r"\d+")
_MOUNT_WORDS = re.compile(r"(player|audio|video)|viewer|zoom", re.I)


def _is_aside(node: LexborNode | None) -> bool:
    for _ in range(MAX_ANCESTORS):
        if node is None or node.tag in ("nav", "aside", "footer"):
            break
        node = node.parent
    return node is not None and node.tag in ("nav", "aside", "footer")


def _tiles(place: str, url: str) -> str:
    if is_descriptor(url):
        return url
    if url.endswith("_files/"):
        return url.removesuffix("_files/") + ".dzi"
    is_folder = "zoomifyimagepath" in place.lower()
    return f"{url.rstrip('/')}/{ZOOMIFY}" if is_folder else descriptor_of(url, may_be_detail=True)


def _addresses(found: Iterable[Placed], resolve: Resolve) -> Iterator[Placed]:
    for place, value in found:
        is_whole = not place.endswith(JOINED) and not _NO_ADDRESS.search(value)
        if is_whole and ("." in value or "/" in value or "zoomify" in place.lower()) and (url := resolve(value)):
            yield place, url


def numbered_run(addresses: Sequence[str]) -> range | None:
    """The numbers by which addresses differ, if they differ in one place and count up by one."""
    if len(addresses) < 2 or len({_NUMBER.sub("0", url) for url in addresses}) > 1:
        return None
    columns = zip(*(_NUMBER.findall(url) for url in addresses), strict=True)
    varying = {tuple(int(number[-9:]) for number in column) for column in columns if len(set(column)) > 1}
    numbers = varying.pop() if len(varying) == 1 else (0,)
    run = range(numbers[0], numbers[0] + len(addresses))
    return run if tuple(run) == numbers else None


def is_grid(addresses: Sequence[str]) -> bool:
    """Whether like addresses count in rows and columns, as tiles do and the pages of a book do not."""
    columns = zip(*(_NUMBER.findall(url) for url in addresses), strict=False)
    return sum(1 < len(set(column)) < len(column) for column in columns) > 1


def _turned(pictures: Iterable[Placed], shown: Collection[str]) -> list[str]:
    """A list of pictures is a book's pages if the page shows one of them, or if they are numbered from the start."""
    lists = [list(dict.fromkeys(addresses)) for addresses in by_place(pictures).values()]
    return [
        url
        for one in lists
        if len(one) > 1 and (one[0] in shown or ((run := numbered_run(one)) and run[0] <= 1))
        for url in one
    ]


def named_media(found: Iterable[Placed], resolve: Resolve, shown: Collection[str] = ()) -> list[Media]:
    """Among the values of one element, script or file of settings. `shown` are the page's own pictures."""
    media: dict[str, Media] = {}
    pictures: list[Placed] = []
    addresses = list(_addresses(found, resolve))
    for place, url in addresses:
        # A plug-in's own address may end in that of its file.
        tag = "" if urlsplit(url).path.endswith(".swf") else played_tag(url)
        if _SHOWN_BY_MARKUP.fullmatch(place) and not (tag == "track" and place.endswith("href")):
            continue
        if tiles := _tiles(place, url):
            media[tiles] = Media(tiles, "tiles")
        elif tag and not any(
            other.startswith(f"{place}?") and "/" in url.partition("?")[2] for other, _ in addresses[:20]
        ):
            media[url] = Media(url, tag)
        elif named_type(url).startswith("image/"):
            pictures.append((place, url))
    documents = [url for place, url in addresses if place.startswith("script:") and url.lower().endswith(".pdf")]
    media |= {url: Media(url, "file") for url in (documents if len(documents) <= MAX_DOCUMENTS else ())}
    recordings = sum(one.tag in ("audio", "video") for one in media.values())
    if 0 < len({url for _, url in pictures}) <= recordings:
        return [*media.values(), *(Media(url, "poster") for _, url in pictures)]
    is_book = all(one.tag == "file" for one in media.values())
    return [*media.values(), *(Media(url, "viewer") for url in (_turned(pictures, shown) if is_book else ()))]


def handed_media(tree: LexborHTMLParser, html: str, resolve: Resolve, shown: Sequence[Media]) -> list[Media]:
    """What scripts, plug-ins and attributes name, beyond what the markup has `shown`."""
    html = html.lower()
    if not (_NAMES_FILE.search(html) or _NAMES_TILES.search(html) or any(sign in html for sign in _TILE_SIGNS)):
        return []
    pictures = {media.url for media in shown if media.tag == "img" and not media.target}
    found = [
        media
        for node, values in values_by_element(tree)
        for media in named_media(values, resolve, pictures)
        if not _is_aside(node) or node.tag == "script"
    ]
    known = {media.url for media in shown if media.tag != "img"}
    new = without_bare_names([media for media in found if media.url not in known], shown, resolve)
    return new if len(new) <= MAX_NAMED else []


def without_bare_names(found: Sequence[Media], others: Sequence[Media], resolve: Resolve) -> list[Media]:
    """Each once. A file's mere name, as in a title, is no second file beside the one with a folder."""
    folder = resolve("./")
    split = (media.url.rpartition("/") for media in (*found, *others) if media.tag != "img")
    bare = {f"{folder}{name}" for path, _, name in split if f"{path}/" != folder}
    return list({media.url: media for media in found if media.url not in bare}.values())


def embedded_player(node: LexborNode, resolve: Resolve) -> str:
    """The address of a plug-in, or of a player in a frame. Empty if the element is neither."""
    said = {name: value or "" for name, value in node.attributes.items()}
    for parameter in node.css("param[name]") if node.tag == "object" else ():
        said.setdefault((parameter.attrs.get("name") or "").lower(), parameter.attrs.get("value") or "")
    reference = next(filter(None, map(said.get, ("data-src", "src", "data", "movie", "url", "filename"))), "").strip()
    if re.match(r"(?:rtsp|rtmp\w?|mms|pnm)://", reference):
        return reference
    url = (reference and resolve(reference)) or ""
    kind = named_type(url)
    if not url or is_document(kind) or kind.startswith("image/") or re.search(r"\bmaps?\b", url):
        return ""
    if node.tag == "iframe":
        may_play = "allowfullscreen" in said or re.search("autoplay|encrypted-media", said.get("allow", ""))
        return url if may_play or re.search(r"/embed\b|player|/videos?/", url) else ""
    if not (re.search("flash|audio|video|player", said.get("type", "")) or "classid" in said or ".swf" in url):
        return ""
    # One plug-in serves a whole site, and its settings tell whether it is an item's or a banner.
    settings = said.get("flashvars") and resolve(f"{url}{'&' if '?' in url else '?'}{said['flashvars']}")
    return settings or url


def idle_mount(tree: LexborHTMLParser) -> str:
    """The type of what belongs in a player that has no file, or in a bare element that is called a player or viewer
    and is handed to a script. Empty if the page has neither."""
    for node in tree.css("audio, video"):
        if not (node.attrs.get("src") or node.css_first("source[src]") or _is_aside(node)):
            return f"{node.tag}/*"
    code = cache(lambda: " ".join(script.text() for script in tree.tags("script")))
    for node in tree.css("div:is([id], [class]):not(:has(*))"):
        word = _MOUNT_WORDS.search(f"{node.id or ''} {node.attrs.get('class') or ''}")
        if word and len(node.text().strip()) <= MAX_NOTICE and not _is_aside(node):
            has_data = any(name.startswith("data-") for name in node.attributes)
            if has_data or (node.id and node.id in code()):
                return "audio/*" if word[1] else "image/*"
    return ""
