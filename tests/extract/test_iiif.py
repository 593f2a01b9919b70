import json

import pytest

from dewdrop.analysis.items.described import described_files
from dewdrop.analysis.items.fields import own_fields
from dewdrop.analysis.template import SiteTemplate
from dewdrop.extract.reader import read
from dewdrop.model import Page

SITE = "http://a.test/"


def document_of(version, **manifest):
    kind = {"type": "Manifest"} if version == 3 else {"@type": "sc:Manifest"}
    data = {
        "@context": f"http://iiif.io/api/presentation/{version}/context.json",
        "label": "A mill",
        **kind,
        **manifest,
    }
    return read(Page(SITE + "m", json.dumps(data).encode(), "application/json"))


def files_of(document, *parts):
    files = [file for file in described_files(document) if file.role != "thumbnail"]
    named = [(file.url.removeprefix(SITE), *(getattr(file, part) for part in parts)) for file in files]
    return named if parts else [name for (name,) in named]


def fields_of(document):
    fields = own_fields(document, SiteTemplate().clean(SITE, document), {})
    return [(field.label, field.term, field.value, field.language) for field in fields]


def image(name, **more):
    return {"id": SITE + name, "type": "Image", **more}


def canvas(*bodies, **more):
    return {"type": "Canvas", "items": [{"items": [{"body": body} for body in bodies]}], **more}


def canvas_2(*resources, **more):
    return {"images": [{"resource": resource} for resource in resources], **more}


SERVICE_2 = {"@id": SITE + "s", "profile": "http://iiif.io/api/image/2/level1.json"}
SERVICE_3 = {"id": SITE + "s", "type": "ImageService3", "profile": "level1"}


@pytest.mark.parametrize(
    ("bodies", "files"),
    [
        ([{"type": "Choice", "items": [image("light.jpg"), image("x-ray.jpg")]}], ["light.jpg", "x-ray.jpg"]),
        ([image("leaf.jpg"), image("cutting.jpg")], ["leaf.jpg", "cutting.jpg"]),
        ([{"type": "SpecificResource", "source": image("whole.jpg")}], ["whole.jpg"]),
        ([{"type": "Image", "service": [SERVICE_3]}], ["s/full/max/0/default.jpg"]),
        ([image("s/full/200,/0/default.jpg", service=[SERVICE_2])], ["s/full/full/0/default.jpg"]),
        ([image("s/full/max/0/default.jpg", service=[SERVICE_2])], ["s/full/full/0/default.jpg"]),
        ([image("small.jpg", width=200, service=[SERVICE_3])], ["s/full/max/0/default.jpg"]),
        ([image("master.tif", width=4000, service=[SERVICE_3])], ["master.tif"]),
        ([image("a.jpg", service=[{"id": SITE + "login", "type": "AuthCookieService1"}])], ["a.jpg"]),
        ([{"id": SITE + "talk.mp3#t=0,5", "type": "Sound"}], ["talk.mp3"]),
        ([{"type": "TextualBody", "value": "Words"}, None, 7], []),
    ],
)
def test_every_painting_is_a_file_at_its_largest(bodies, files):
    assert files_of(document_of(3, items=[canvas(*bodies, width=4000)])) == files


def test_version_2_has_choices_sequences_renderings_and_flat_ranges():
    choice = {"@type": "oa:Choice", "default": {"@id": SITE + "2.jpg"}, "item": ["rdf:nil", {"@id": SITE + "uv.jpg"}]}
    first, second, loose = (
        canvas_2(resource, label=label, **{"@id": label})
        for label, resource in (("1r", {"@id": SITE + "1.jpg"}), ("1v", choice), ("slip", {"service": SERVICE_2}))
    )
    document = document_of(
        2,
        sequences=[{"canvases": [first, second], "rendering": SITE + "book.pdf"}, {"canvases": [loose, second]}],
        structures=[
            {"@id": "b", "label": "Tides", "canvases": ["1v#xywh=0,0,5,5"]},
            {"@id": "top", "label": "Contents", "viewingHint": "top", "ranges": ["a"]},
            {"@id": "a", "label": "Part one", "canvases": ["1r", "1v"], "ranges": ["b", "a"]},
        ],
        attribution="All rights reserved",
    )
    assert files_of(document, "label", "section") == [
        ("1.jpg", "1r", ("Part one",)),
        ("2.jpg", "1v", ("Part one", "Tides")),
        ("uv.jpg", "1v", ("Part one", "Tides")),
        ("s/full/full/0/default.jpg", "slip", ()),
        ("book.pdf", "", ()),
    ]
    assert [link.url for link in document.links] == [SITE + "book.pdf"]
    assert ("Rights", "rights", "All rights reserved", "") in fields_of(document)


def test_a_film_keeps_its_captions_and_what_is_said_of_it():
    captions = {"id": SITE + "fr.vtt", "type": "Text", "format": "text/vtt", "language": "fr"}
    notes = [{"motivation": "supplementing", "body": captions}, {"body": {"value": "<p>The <b>weir</b></p>"}}]
    film = canvas({"id": SITE + "film.mp4", "type": "Video"}, id="c", annotations=[{"items": notes}])
    acts = [{"type": "Range", "label": act, "items": [{"id": f"c#t={at}"}]} for at, act in enumerate(("One", "Two"))]
    document = document_of(3, items=[film], structures=acts)
    assert files_of(document, "role", "language", "section") == [
        ("film.mp4", "original", "", ()),
        ("fr.vtt", "captions", "fr", ()),
    ]
    assert document.text.endswith("Table of contents\nOne; Two\nThe weir")


def test_each_language_of_a_value_is_kept():
    document = document_of(
        3,
        label={"fr": ["Le moulin"], "en": ["The mill"]},
        metadata=[
            {"label": {"cy": ["Awdur"], "en": ["Author"]}, "value": {"none": ["Ann Hall", "Ben Roe"]}},
            {"label": {"en": ["Subject"], "fr": ["Sujet"]}, "value": {"en": ["Mills"], "fr": ["Moulins"]}},
        ],
        rights="http://creativecommons.org/licenses/by/4.0/",
        requiredStatement={"label": {"en": ["Attribution"]}, "value": {"en": ["Lent by the trust"]}},
    )
    assert document.title == "Le moulin"
    assert fields_of(document) == [
        ("Title", "title", "Le moulin", "fr"),
        ("Alternative title", "alternative", "The mill", "en"),
        ("Author", "creator", "Ann Hall", ""),
        ("Author", "creator", "Ben Roe", ""),
        ("Subject", "subject", "Mills", "en"),
        ("Sujet", "subject", "Moulins", "fr"),
        ("Rights", "rights", "http://creativecommons.org/licenses/by/4.0/", ""),
        ("Attribution", "", "Lent by the trust", "en"),
    ]
