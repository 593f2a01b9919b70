"""The pictures, recordings, files and words of a manifest's canvases."""

from collections.abc import Iterator

from msgspec.structs import replace

from dewdrop.extract.iiif.resources import MAX_NESTING, Resource
from dewdrop.model import Media

_TAGS = {"Sound": "audio", "Audio": "audio", "Video": "video", "Image": "viewer"}
_CAPTIONS = ("text/vtt", "application/x-subrip", "text/srt", "application/ttml+xml")
_WHOLE_PICTURE = {"1": "full/full/0/native.jpg", "2": "full/full/0/default.jpg", "3": "full/max/0/default.jpg"}
_ABSENT = "rdf:nil"  # Version 2's choice of showing nothing.


def canvases_of(manifest: Resource) -> list[Resource]:
    """In the first order given. A second sequence may add some."""
    found = [canvas for sequence in manifest.parts("sequences") for canvas in sequence.parts("canvases")]
    distinct: dict[str | Resource, Resource] = {}
    for canvas in found:
        distinct.setdefault(canvas.id or canvas, canvas)
    return list(distinct.values()) or manifest.parts("items")


def offered_files(owner: Resource) -> Iterator[Media]:
    """Its PDF, transcript and the like. A rendering that is a web page is no file."""
    for file in owner.parts("rendering", "seeAlso"):
        if file.url and file.word("format") != "text/html":
            yield _media(file, "file")


def _media(body: Resource, tag: str) -> Media:
    kind = body.word("format")
    tag = "track" if kind in _CAPTIONS else tag
    return Media(body.url, tag, label=body.label, language=body.word("language"), media_type=kind)


def _annotations(canvas: Resource, *pages: str) -> list[Resource]:
    return [one for page in canvas.parts(*pages) for one in page.parts("items", "resources")]


def _bodies(owner: Resource, names: tuple[str, ...] = ("body", "resource"), levels: int = 0) -> Iterator[Resource]:
    """Each alternative of a choice, and the whole of a picture that is shown in part."""
    for body in owner.parts(*names) if levels < MAX_NESTING else ():
        if body.type in ("Choice", "List", "Composite", "Independents"):
            yield from _bodies(body, ("default", "item", "items"), levels + 1)
        elif body.type == "SpecificResource":
            yield from _bodies(body, ("source", "full"), levels + 1)
        elif body.id != _ABSENT:
            yield body


def _image_version(service: Resource) -> str:
    """Empty for a service of another kind, such as search or sign-in."""
    said = " ".join([service.type, *service.words("@context", "profile")])
    for version in _WHOLE_PICTURE:
        if any(sign in said for sign in (f"ImageService{version}", f"api/image/{version}/", f"image-api/{version}.")):
            return version
    return "2" if "image-api" in said or "level" in said else ""


def _pictures(body: Resource, canvas: Resource) -> Iterator[Media]:
    """What is painted is often a small copy of what its service holds."""
    services = ((one, version) for one in body.parts("service") if one.url and (version := _image_version(one)))
    service, version = next(services, (None, ""))
    media = _media(body, "viewer")
    if not service:
        yield from [replace(media, largest=media.url)] if media.url else ()
        return
    root = service.url.removesuffix("/info.json").rstrip("/")
    is_apart = bool(media.url) and media.url != root and not media.url.startswith(root + "/")
    is_whole = media.url.startswith((f"{root}/full/full/0/", f"{root}/full/max/0/")) and version == "3"
    full_width = service.width or canvas.width
    if is_apart and not 0 < body.width < full_width:
        yield replace(media, largest=media.url)
    if not (is_apart and body.width >= full_width > 0):
        whole = media.url if is_whole else f"{root}/{_WHOLE_PICTURE[version]}"
        is_picture = media.url not in ("", root, f"{root}/info.json") and "/full/max/" not in media.url
        yield replace(media, url=media.url if is_picture else whole, largest=whole, media_type="")


def _painted(canvas: Resource) -> Iterator[Media]:
    for painting in canvas.parts("images") + _annotations(canvas, "items", "content"):
        for body in _bodies(painting):
            kind = body.word("format").partition("/")[0]
            tag = _TAGS.get(body.type) or (kind if kind in ("audio", "video") else "")
            if tag == "viewer" or (not tag and (kind == "image" or not (kind or body.type))):
                yield from _pictures(body, canvas)
            elif body.url and not _words(body) and body.type != "Canvas":
                yield _media(body, tag or "file")


def _attached(canvas: Resource) -> Iterator[Media]:
    """Captions and transcripts, and the lists of annotations that stand in files of their own."""
    for page in canvas.parts("annotations", "otherContent"):
        if page.url and not page.parts("items", "resources"):
            yield Media(page.url, "file", label=page.label, media_type="application/json")
    for annotation in _annotations(canvas, "annotations", "otherContent"):
        for body in _bodies(annotation):
            is_file = "supplementing" in annotation.words("motivation") or body.type in _TAGS
            if is_file and body.url and not _words(body):
                yield _media(body, "file")
    yield from offered_files(canvas)


def media_of(canvas: Resource) -> list[Media]:
    """Its paintings first."""
    beside = canvas.parts("placeholderCanvas", "accompanyingCanvas")
    own = [
        replace(media, label=": ".join(dict.fromkeys(filter(None, (canvas.label, media.label)))))
        for media in (*_painted(canvas), *_attached(canvas))
    ]
    return own + [media for other in beside for media in _painted(other)]


def _words(body: Resource) -> list[str]:
    return [text for texts in body.texts("value", "chars").values() for text in texts]


def words_of(canvas: Resource) -> Iterator[str]:
    """What the manifest itself says of one canvas: its description, transcription and comments."""
    yield from (text for texts in canvas.texts("summary", "description").values() for text in texts)
    for pair in canvas.parts("metadata"):
        yield from (f"{pair.label}: {'; '.join(texts)}" for texts in pair.texts("value").values())
    layers = [body for painting in _annotations(canvas, "items") for body in _bodies(painting)]
    notes = (one for layer in layers for one in _annotations(layer, "annotations"))
    for annotation in (*_annotations(canvas, "items", "annotations", "otherContent"), *notes):
        yield from (text for body in _bodies(annotation) for text in _words(body))
