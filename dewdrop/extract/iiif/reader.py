"""Reads a IIIF manifest or collection into a document."""

from collections.abc import Iterator

from msgspec.structs import replace

from dewdrop.extract.iiif import COLLECTION, MANIFEST, canvases
from dewdrop.extract.iiif.collections import addresses_in
from dewdrop.extract.iiif.ranges import TableOfContents
from dewdrop.extract.iiif.resources import Resource
from dewdrop.extract.media import DESCRIBED_BY, is_document, named_type
from dewdrop.extract.strings import shorten
from dewdrop.model import Block, Document, Link, Media, Meta, Page

Texts = dict[str, list[str]]


def read_iiif(page: Page, text: str) -> Document | None:
    """None if the text is anything else."""
    resource = Resource.parse(page.url, text)
    if resource and resource.type == "Collection":
        links = [Link(url, tag="link", rel=DESCRIBED_BY) for url in addresses_in(resource)]
        return Document(COLLECTION, shorten(resource.label), [Block(resource.label or page.url)], links=links)
    return _read_manifest(resource) if resource and resource.type == "Manifest" else None


def _read_manifest(manifest: Resource) -> Document:
    contents, pages = TableOfContents(manifest), canvases.canvases_of(manifest)
    title = shorten(manifest.label)
    blocks = list(_rows(manifest, contents))
    blocks += [Block(text) for canvas in pages for text in canvases.words_of(canvas)]
    media = list(_media(manifest, pages, contents))
    homes = (home for home in manifest.parts("homepage", "related") if not named_type(home.url))
    canonical = next((home.url for home in homes if home.url), "")
    # The crawl reads a rendering of the whole work for its text.
    texts = (file for owner in (manifest, *manifest.parts("sequences")) for file in canvases.offered_files(owner))
    links = [Link(file.url, file.label) for file in texts if is_document(file.media_type or named_type(file.url))]
    links += [Link(canonical, title)] if canonical else []
    # It is there to sort by, so it gives way to any date that a cataloguer has stated.
    dates = [Meta("date", day[: len("2000-01-01")]) for day in manifest.words("navDate")]
    return Document(MANIFEST, title, blocks, dates, links, canonical=canonical, media=media)


def _statements(manifest: Resource, contents: TableOfContents) -> Iterator[tuple[Texts, Texts]]:
    """Each label and value, by language."""

    def named(label: str) -> Texts:
        return {"": [label]}

    first, *others = list(manifest.texts("label").items()) or [("", [])]
    yield named("Title"), {first[0]: [manifest.label]} if manifest.label else {}
    yield named("Alternative title"), dict(others)
    yield from ((pair.texts("label"), pair.texts("value")) for pair in manifest.parts("metadata"))
    yield named("Description"), manifest.texts("summary", "description")
    yield named("Rights"), (licences := manifest.texts("rights", "license"))
    # Beside a licence this is a credit line. Alone, it is all that the owner says of the rights.
    for required in manifest.parts("requiredStatement"):
        yield (required.texts("label") if licences else None) or named("Rights"), required.texts("value")
    yield named("Attribution" if licences else "Rights"), manifest.texts("attribution")
    yield from ((named("Provider"), provider.texts("label")) for provider in manifest.parts("provider"))
    yield from ((named("Part of"), whole.texts("label")) for whole in manifest.parts("partOf", "within"))
    yield named("Table of contents"), {"": ["; ".join(contents.headings)]} if contents.headings else {}


def _rows(manifest: Resource, contents: TableOfContents) -> Iterator[Block]:
    """One for each language of a value, under that language's label. Labels are best known in English."""
    stated = ((labels, *pair) for labels, values in _statements(manifest, contents) for pair in values.items())
    for row, (labels, language, values) in enumerate(stated, 1):
        label = labels.get(language) or labels.get("en") or next(iter(labels.values()), ["Note"])
        yield Block(label[0], tag="dt", row=row)
        yield from (Block(value, tag="dd", row=row, language=language) for value in values)


def _media(manifest: Resource, pages: list[Resource], contents: TableOfContents) -> Iterator[Media]:
    covers = manifest.parts("thumbnail")
    for canvas in pages:
        small = [cover.url for cover in (*covers, *canvas.parts("thumbnail")) if cover.url]
        for media in canvases.media_of(canvas):
            if media.tag == "viewer" and small:
                media, small, covers = replace(media, url=small[0]), [], []
            yield replace(media, section=contents.sections.get(canvas.id, ()))
    yield from canvases.media_of(Resource(manifest.data | {"items": [], "label": ""}, manifest.base))
    for owner in (*manifest.parts("sequences"), *contents.ranges):
        yield from canvases.offered_files(owner)
    # A recording has no picture but its cover.
    yield from (Media(cover.url, "viewer", largest=cover.url) for cover in covers[:1] if cover.url)
