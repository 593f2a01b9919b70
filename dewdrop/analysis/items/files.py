"""A page's own pictures, recordings and documents: not the site's logo, nor a neighbour's thumbnail."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from dewdrop import urls
from dewdrop.analysis.template import Cleaned, file_feature, tag_feature
from dewdrop.extract.boilerplate import position_of
from dewdrop.extract.media import caption_type, is_document, is_shown, named_type, picture_name
from dewdrop.extract.tiles import descriptor_of
from dewdrop.model import Document, FileRole, Media, RecordFile

MANY_PAGES = 5  # One item may be shown on a few pages. What more have is a logo, an icon or the site's guide.
MOST_PAGES = 0.6  # The same, as a share, for a small site.
ICON_PIXELS, THUMBNAIL_PIXELS = 50, 400
MAX_LINKED = 30  # A page that links to more files lists them, and they are items themselves.
MAX_FOREIGN = 2  # More links than this to another site's documents are references.

_DECORATION = re.compile(
    r"(?<![a-z])(?:logos?|icons?|buttons?|btn|spacer|banner|arrow|badge|avatar|gravatar|spinner|loading|placeholder"
    r"|fallback|no-?image|blank|pixel|licensebuttons|creativecommons)(?![a-z])"
    r"|tile.*/\d\d?/\d+/\d+(?:@2x)?(?:\.png|\.jpg)?$",  # A square of a street map.
    re.I,
)
_SMALL = re.compile(r"thumb|small|square|mini|preview|icon|(?<![a-z])(?:t|s|th|tn|sm)(?![a-z])|\d{2,3}x\d", re.I)
_NEIGHBOURS = re.compile(r"related|similar|recent|featured|see-?also|prev(?!iew)|next", re.I)
_PICTURES = ("img", "viewer", "poster")
_FULL_TEXT_TAGS = ("citation_pdf_url", "bepress_citation_pdf_url", "eprints.document_url")
_PICTURE_TAGS = ("og:image", "og:image:url", "image", "contenturl", "twitter:image")

TypeOf = Callable[[str], str]
"""Gives the media type of what the crawl found at an address, or nothing."""


def _is_common(feature: int, cleaned: Cleaned) -> bool:
    return cleaned.peers.count(feature) >= MANY_PAGES or cleaned.peers.share(feature) >= MOST_PAGES


def content_media(document: Document, cleaned: Cleaned) -> list[Media]:
    """What the page shows outside its template, whether its own or another page's."""
    content = {block.place for block, stays in zip(document.blocks, cleaned.kept, strict=True) if stays}
    misnamed = {region.place for place in content for region in position_of(place).regions}
    return [
        media
        for media in document.media
        if not 0 < media.size < ICON_PIXELS
        and not _is_common(file_feature(media.url, media.place), cleaned)
        and not (media.tag in _PICTURES and _DECORATION.search(media.url.partition("?")[0][-60:]))
        and not any(one.is_boilerplate and one.place not in misnamed for one in position_of(media.place).regions)
    ]


def leads_to_page(media: Media, url: str, type_of: TypeOf) -> bool:
    target = media.target
    if not target or urls.key_of(target) == urls.key_of(url):
        return False
    return (type_of(target) or named_type(target)) in ("text/html", "")


def own_media(
    url: str, document: Document, cleaned: Cleaned, type_of: TypeOf, pictures: Sequence[str] | None = None
) -> list[Media]:
    """The best first. `pictures` are those that the plan found, if it says where they stand."""
    if pictures is not None:
        first = {media.url: media for media in reversed(document.media) if media.tag == "img"}
        played = [media for media in content_media(document, cleaned) if media.tag not in ("img", "player")]
        whole = (picture for picture in pictures if picture in first or not descriptor_of(picture))
        return [*played, *(first.get(picture) or Media(picture) for picture in whole)]
    # A picture that leads to a page counts only if there is no other, and that page is no sibling.
    shown = [media for media in content_media(document, cleaned) if not _NEIGHBOURS.search(media.place[-120:])]
    shown = [media for media in shown if media.tag != "player"]
    own = [media for media in shown if not leads_to_page(media, url, type_of)]
    own = own or [media for media in shown if urls.family_of(media.target) != urls.family_of(url)]

    def rank(media: Media) -> tuple[bool, ...]:
        is_enlarged = bool(media.largest or media.target) or media.tag != "img"
        return bool(position_of(media.place).regions) and not is_enlarged, not is_enlarged

    ranked = sorted(own, key=rank)
    best = [media for media in ranked if rank(media) == rank(ranked[0])]
    if any(media.tag == "img" for media in best):
        return best
    # A picture beside a recording or a viewer is the item's too.
    return [*best, *(media for media in ranked if rank(media) == (False, True))]


def media_files(shown: Sequence[Media], type_of: TypeOf) -> Iterator[RecordFile]:
    counts = Counter(media.tag for media in shown)
    first = next((media for media in shown if media.tag in _PICTURES), None)
    for media in shown:
        linked = type_of(media.target) or named_type(media.target) if media.target else ""
        is_smallest = not media.largest and linked in ("", "text/html")
        is_preview = media.tag == "img" and counts["img"] <= counts["tiles"] and is_smallest
        if is_preview or (media.tag == "poster" and media is first):
            yield RecordFile(media.url, FileRole.THUMBNAIL, named_type(media.url) or "image/*")
            continue
        largest = media.target if linked.startswith("image/") else media.largest or media.url
        # A linked picture with another name is only presumed to be the same one, so a full-size view comes first.
        is_presumed = largest == media.target and picture_name(largest) not in picture_name(media.url)
        if is_presumed and not _SMALL.search(media.url[-80:]) and not 0 < media.size < THUMBNAIL_PIXELS:
            yield RecordFile(media.url, FileRole.ORIGINAL, named_type(media.url) or _usual_type(media))
        named = "" if media.tag == "tiles" else named_type(largest)
        # Only the element tells whether a playlist is of sound or of film.
        is_open = not named or (named.endswith("*") and media.tag in ("audio", "video"))
        kind = media.media_type or (_usual_type(media) if is_open else named)
        part = replace(_file(largest, kind), label=media.label, section=media.section, language=media.language)
        yield replace(part, role=FileRole.CAPTIONS) if media.tag == "track" else part
        if media.tag in ("img", "viewer"):
            yield RecordFile(media.url, FileRole.THUMBNAIL, named_type(media.url) or _usual_type(media))
        if linked and linked != "text/html" and largest != media.target:
            yield _file(media.target, linked)


def _usual_type(media: Media) -> str:
    return {"audio": "audio/*", "video": "video/*", "track": caption_type(media.url)}.get(media.tag, "image/*")


def _file(url: str, media_type: str) -> RecordFile:
    return RecordFile(url, FileRole.ORIGINAL if is_shown(media_type) else FileRole.TEXT, media_type)


def linked_files(url: str, document: Document, cleaned: Cleaned, type_of: TypeOf) -> list[RecordFile]:
    found: dict[str, RecordFile] = {}
    for link in document.links:
        # A PDF viewer is given its file in the query.
        viewed = dict(urls.parameters(link.url)).get("file") if link.tag == "iframe" else None
        target = (viewed and urls.resolve(link.url, unquote(viewed))) or link.url
        kind = type_of(target) or named_type(target)
        is_file = link.tag != "link" and (is_shown(kind) or is_document(kind))
        is_file = is_file and not urls.split(target).path.endswith(".swf")
        if (
            is_file
            and not (link.tag == "img" and descriptor_of(target, may_be_detail=True))
            and not _is_common(file_feature(link.url), cleaned)
        ):
            found[target] = _file(target, kind)
    foreign = {target for target in found if urls.site_of(target) != urls.site_of(url)}
    files = [file for file in found.values() if len(foreign) <= MAX_FOREIGN or file.url not in foreign]
    return files if len(files) <= MAX_LINKED else []


def _tagged(url: str, document: Document, cleaned: Cleaned, names: tuple[str, ...]) -> list[str]:
    tags = (meta for meta in document.metadata if meta.name.lower() in names)
    own = (urls.resolve(url, meta.value) for meta in tags if not _is_common(tag_feature(meta), cleaned))
    return [address for address in own if address and not _DECORATION.search(address[-60:])]


def own_files(
    url: str, document: Document, cleaned: Cleaned, type_of: TypeOf, planned: Sequence[str] | None = None
) -> list[RecordFile]:
    shown = [Media(image) for image in document.images] or own_media(url, document, cleaned, type_of, planned)
    linked = linked_files(url, document, cleaned, type_of) if document.media_type == "text/html" else []
    pictures = [file.url for file in linked if file.media_type.startswith("image/")]
    shown = shown or [Media(image) for image in _tagged(url, document, cleaned, _PICTURE_TAGS)[:1] or pictures[:1]]
    # "View full size" beside a picture names its larger copy.
    larger = {picture_name(picture): picture for picture in reversed(pictures)}
    if len(shown) == len(pictures) == 1:
        larger[picture_name(shown[0].url)] = pictures[0]
    shown = [replace(media, largest=media.largest or larger.get(picture_name(media.url), "")) for media in shown]
    texts = document.full_texts + _tagged(url, document, cleaned, _FULL_TEXT_TAGS)
    stated = [RecordFile(text, FileRole.TEXT, type_of(text) or named_type(text) or "application/pdf") for text in texts]
    return distinct([*media_files(shown, type_of), *stated, *linked])


def idle_players(url: str, document: Document, cleaned: Cleaned, files: Sequence[RecordFile]) -> list[str]:
    """The addresses of other sites' players in the page, and of its own if no file was found that they could show."""
    plain = {media.url for media in document.media if media.tag in ("img", "poster")}
    shown = [file for file in files if file.role in (FileRole.ORIGINAL, FileRole.TEXT) and file.url not in plain]

    def is_idle(player: Media) -> bool:
        if player.media_type.startswith(("audio/", "video/")):
            return not any(file.media_type.startswith(("audio/", "video/")) for file in shown)
        if urls.site_of(player.url) == urls.site_of(url) or ".swf" in player.url:
            return not shown
        return not any(unquote(file.url) in unquote(player.url) for file in shown)

    players = (media for media in content_media(document, cleaned) if media.tag == "player")
    return list(dict.fromkeys(media.url for media in players if is_idle(media)))


def distinct(files: Iterable[RecordFile]) -> list[RecordFile]:
    """Each file once in each role. A record needs only one thumbnail."""
    kept: dict[tuple[str, str], RecordFile] = {}
    for file in files:
        kept.setdefault((file.role, "" if file.role == FileRole.THUMBNAIL else urls.key_of(file.url)), file)
    return list(kept.values())
