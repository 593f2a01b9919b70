"""A small workspace with one of each awkward kind of record."""

from urllib.parse import urlsplit

import xmlschema
from lxml import etree
from msgspec import structs

from dewdrop.jobs.export import export
from dewdrop.metadata.stated import fields_of_metadata
from dewdrop.model import Analysis, Correction, Entities, FoundBy, Meta
from dewdrop.options.export import ExportOptions
from tests.support.programs import shared
from tests.support.stored import SITE, store, text_document

HOSTILE = "=1+1 </script><b>\"x\" & 'y'\nRewriteRule\x0cend"
HOSTILE_LINE = "=1+1 </script><b>\"x\" & 'y' RewriteRule end"
LICENCE = "https://creativecommons.org/licenses/by/4.0/"
LETTER, SCAN, ROW, NASTY, FOREIGN, COPY, WITHHELD = range(1, 8)
PUBLISHED = [LETTER, SCAN, ROW, NASTY, FOREIGN]


def analyse(workspace, number, document, slug="", **fields):
    fields = {"language": "en", "friendly_path": f"discover/{number}/{slug}" if slug else "", **fields}
    fields.setdefault("fields", fields_of_metadata([*document.metadata, *fields.get("metadata", ())]))
    workspace.records.put_analyses({number: Analysis(document.title, document.text, **fields)})


def fill(workspace):
    letter = text_document(
        "Letter to the mill",
        "Ann Hall wrote from Sheffield on 3 May 1850.",
        "She asked Cutlers & Co for a spade.",
        metadata=[
            Meta("DC.Creator", "Hall, Ann"),
            Meta("author", "A. Hall"),
            Meta("dcterms.created", "1850-05-03"),
            Meta("DC.Subject", "Mills; Canals"),
            Meta("DC.Description", "Une lettre", lang="fr"),
            Meta("dcterms.temporal", "Victorian"),
            Meta("citation_pdf_url", SITE + "MS%2012.pdf"),
        ],
        images=[SITE + "a.jpg?w=1&h=2"],
    )
    store(workspace, SITE + "r?a=1&b=2", letter, body=b"<p>letter", institution="Mill Museum")
    analyse(
        workspace,
        LETTER,
        letter,
        "letter-ann-hall",
        entities=Entities(["Ann Hall"], ["Sheffield"], ["Cutlers & Co"], ["3 May 1850"]),
        iso_dates={"3 May 1850": "1850-05-03"},
        keywords=["spade"],
        synonyms=["shovel"],
        friendly_title="Letter to the mill – Ann Hall, spade",
    )
    scan = structs.replace(text_document(""), media_type="application/pdf")
    store(workspace, SITE + "MS%2012.pdf", scan, body=b"%PDF")
    row = text_document("Bob Reed", "Telephone 0114 555")
    store(workspace, SITE + "search", row, key="row", found_by=FoundBy.ROW)
    analyse(workspace, ROW, row, "bob-reed", metadata=[Meta("Date", "c.1830–5", source="row")])
    tags = [Meta(name, HOSTILE, lang='"><') for name in ("DC.creator", "DC.rights", "citation_" + HOSTILE)]
    nasty = text_document(HOSTILE, HOSTILE, metadata=[*tags, Meta("og:image", "javascript:alert(1)")])
    store(workspace, SITE + "show.cgi?MS12/3", nasty)
    analyse(workspace, NASTY, nasty, "x", language="not a tag", entities=Entities([HOSTILE]), keywords=[HOSTILE])
    foreign = text_document("東京の手紙", "手紙です。")
    store(workspace, "https://other.test/tokyo", foreign, institution="東京大学", content_type="publication")
    analyse(workspace, FOREIGN, foreign, "東京の手紙", language="ja")
    store(workspace, SITE + "copy", letter)
    store(workspace, SITE + "private", text_document("Private", "A secret diary"), body=b"A secret diary")
    workspace.records.correct(WITHHELD, Correction(withheld=True))


def exported(workspace, *formats, **options):
    export(workspace, ExportOptions(format=list(formats), **options))
    return workspace.discovery


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def schema(*names):
    """A validator that finds every imported schema on disk."""
    folder = shared("data/specs")

    class Local(etree.Resolver):
        def resolve(self, url, public_id, context):
            name = urlsplit(url).path.rpartition("/")[2]
            path = f"{xmlschema.__path__[0]}/schemas/XML/xml.xsd" if name == "xml.xsd" else folder / name
            return self.resolve_filename(str(path), context)

    parser = etree.XMLParser()
    parser.resolvers.add(Local())
    spaces = {name: etree.parse(folder / name).getroot().get("targetNamespace") for name in names}
    imports = "".join(f'<import namespace="{space}" schemaLocation="{name}"/>' for name, space in spaces.items())
    return etree.XMLSchema(etree.XML(f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{imports}</schema>', parser))
