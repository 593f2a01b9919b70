"""The `rdf` format: RDF/XML, in both schema.org's terms and Dublin Core's."""

from rdflib import RDF, BNode, Graph, Literal, Namespace, URIRef

from dewdrop.export import fields as f
from dewdrop.export.description import Description
from dewdrop.export.discovery import DiscoveryWriter
from dewdrop.export.fields import Kind

SCHEMA, DC, DCTERMS = Namespace(f.SCHEMA), Namespace(f.DC), Namespace(f.DCTERMS)


class RdfWriter(DiscoveryWriter):
    suffix = ".rdf"

    def start(self) -> None:
        super().start()
        # Sharing one set of prefixes saves working out each property's name again for every record.
        self._prefixes = Graph(bind_namespaces="none").namespace_manager
        for prefix, namespace in {"rdf": str(RDF), "schema": SCHEMA, "dc": DC, "dcterms": DCTERMS}.items():
            self._prefixes.bind(prefix, namespace)

    def page(self, description: Description, page_url: str) -> bytes:
        address = description.address(page_url)
        # This store keeps the order of the triples, so an unchanged record gives the same file.
        graph = Graph("SimpleMemory", URIRef(page_url), self._prefixes)
        work, entry = URIRef(address), BNode("record")
        graph.add((work, RDF.type, SCHEMA[description.schema_type]))
        for element, value, lang in description.dublin_core(address):
            graph.add((work, DC[element], Literal(value, lang)))
        for index, (field, value, lang) in enumerate(description.facts(page_url)):
            term = URIRef(value) if field.kind is Kind.LINK else Literal(value, lang)
            if field.term:
                graph.add((work, DCTERMS[field.term], term))
            if field.thing:
                thing = BNode(f"n{index}")
                graph.add((work, SCHEMA[field.schema], thing))
                graph.add((thing, RDF.type, SCHEMA[field.thing]))
                graph.add((thing, SCHEMA.name, term))
            else:
                graph.add((work, SCHEMA[field.schema], term))
        graph.add((work, SCHEMA.subjectOf, entry))
        graph.add((entry, RDF.type, SCHEMA.CreativeWork))
        graph.add((entry, SCHEMA.dateCreated, Literal(description.record.created.isoformat())))
        graph.add((entry, SCHEMA.dateModified, Literal(description.record.changed.isoformat())))
        return graph.serialize(format="xml", encoding="utf-8")
