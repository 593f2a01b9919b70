"""The metadata formats that OAI-PMH offers."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit

from lxml import etree
from lxml.etree import _Element as Element

from dewdrop.escaping import web_address
from dewdrop.export.aggregators import Offering
from dewdrop.metadata.fields import DC, DCTERMS

XSI = "http://www.w3.org/2001/XMLSchema-instance"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
EDM = "http://www.europeana.eu/schemas/edm/"
ORE = "http://www.openarchives.org/ore/terms/"
SCHEMA_LOCATION = f"{{{XSI}}}schemaLocation"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ELEMENTS = (
    *("title", "creator", "contributor", "date", "description", "subject", "type", "format", "coverage"),
    *("identifier", "source", "relation", "publisher", "rights", "language"),
)
_NOT_IN_EDM = {"abstract": "description", "license": "rights", "bibliographicCitation": "source", "modified": ""}


class MetadataFormat(NamedTuple):
    namespace: str
    schema: str
    root: str
    prefixes: dict[str, str]
    fill: Callable[[Element, Offering], None]

    def element(self, offering: Offering) -> Element:
        # RDF parsers refuse an attribute on the root.
        location = {} if self.namespace == RDF else {SCHEMA_LOCATION: f"{self.namespace} {self.schema}"}
        root = etree.Element(f"{{{self.namespace}}}{self.root}", location, {**self.prefixes, "dc": DC, "xsi": XSI})
        self.fill(root, offering)
        return root


def _simple(root: Element, offering: Offering) -> None:
    for name, value, lang in offering.description.dublin_core(offering.shown_at):
        etree.SubElement(root, f"{{{DC}}}{name}", {_XML_LANG: lang} if lang else {}).text = value


def _state(parent: Element, offering: Offering, renamed: dict[str, str]) -> None:
    for name, value, lang in dict.fromkeys((renamed.get(term, term), *rest) for term, *rest in offering.statements):
        if name:
            element = f"{{{DC if name in _ELEMENTS else DCTERMS}}}{name}"
            etree.SubElement(parent, element, {_XML_LANG: lang} if lang else {}).text = value


def _qualified(root: Element, offering: Offering) -> None:
    _state(root, offering, {})
    etree.SubElement(root, f"{{{DC}}}identifier").text = offering.shown_at
    for address in filter(None, dict.fromkeys((offering.thumbnail, offering.shown_by))):
        etree.SubElement(root, f"{{{DCTERMS}}}hasFormat").text = address


def _uri(address: str) -> str:
    """XML Schema allows brackets only around a host."""
    parts = urlsplit(web_address(address))
    return urlunsplit((*parts[:2], *(part.replace("[", "%5B").replace("]", "%5D") for part in parts[2:])))


def _europeana(root: Element, offering: Offering) -> None:
    """What is not known is left out, though Europeana will then refuse the record. `dewdrop ready` says so."""

    def link(name: str, address: str) -> None:
        if address:
            etree.SubElement(aggregation, f"{{{EDM}}}{name}", {f"{{{RDF}}}resource": _uri(address)})

    description, about = offering.description, _uri(offering.shown_at).partition("#")[0]
    thing, provider = f"{about}#record-{description.record.number}", description.publication.name
    work = etree.SubElement(root, f"{{{EDM}}}ProvidedCHO", {f"{{{RDF}}}about": thing})
    _state(work, offering, _NOT_IN_EDM)
    if offering.type:
        etree.SubElement(work, f"{{{EDM}}}type").text = offering.type
    aggregation = etree.SubElement(root, f"{{{ORE}}}Aggregation", {f"{{{RDF}}}about": f"{thing}-aggregation"})
    link("aggregatedCHO", thing)
    etree.SubElement(aggregation, f"{{{EDM}}}dataProvider").text = description.record.institution or provider
    link("isShownAt", offering.shown_at)
    link("isShownBy", offering.shown_by)
    link("object", offering.thumbnail)
    etree.SubElement(aggregation, f"{{{EDM}}}provider").text = provider
    link("rights", description.licence)


_OAI_DC, _QDC = "http://www.openarchives.org/OAI/2.0/oai_dc", "http://worldcat.org/xmlschemas/qdc-1.0/"
METADATA_FORMATS = {
    "oai_dc": MetadataFormat(f"{_OAI_DC}/", f"{_OAI_DC}.xsd", "dc", {"oai_dc": f"{_OAI_DC}/"}, _simple),
    "oai_qdc": MetadataFormat(
        _QDC,
        "http://worldcat.org/xmlschemas/qdc/1.0/qdc-1.0.xsd",
        "qualifieddc",
        {"oai_qdc": _QDC, "dcterms": DCTERMS},
        _qualified,
    ),
    "edm": MetadataFormat(
        RDF, f"{EDM}EDM.xsd", "RDF", {"rdf": RDF, "dcterms": DCTERMS, "edm": EDM, "ore": ORE}, _europeana
    ),
}
