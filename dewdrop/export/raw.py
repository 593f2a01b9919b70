"""The `raw` format: all that Dewdrop holds of each record, as plain XML."""

from lxml import etree

from dewdrop.escaping import printable
from dewdrop.export.description import Description
from dewdrop.export.incremental import IncrementalWriter


class RawWriter(IncrementalWriter[None]):
    def write(self, description: Description) -> None:
        self.path(f"{description.record.number}.xml").write_bytes(self._xml(description))

    def _xml(self, description: Description) -> bytes:
        record, entities = description.record, description.record.entities
        root = etree.Element("record", number=str(record.number))
        values = {
            "url": record.url,
            "found_at": record.found_at if description.is_row else "",
            "friendly_url": record.friendly_url,
            "title": record.title,
            "friendly_title": record.friendly_title,
            "language": record.language,
            "media_type": record.media_type,
            "institution": record.institution,
            "publisher": self.publication.publisher,
            "rights": description.default_rights,
            "created": record.created.isoformat(),
            "changed": record.changed.isoformat(),
            "problem": str(record.problem or ""),
            "content": description.text,
        }
        for tag, value in values.items():
            if value:
                etree.SubElement(root, tag).text = printable(value)
        metadata = etree.SubElement(root, "metadata")
        for meta in record.metadata:
            given = {"name": meta.name, "scheme": meta.scheme, "lang": meta.lang, "source": meta.source}
            attributes = {name: printable(value) for name, value in given.items() if value}
            etree.SubElement(metadata, "meta", attributes).text = printable(meta.value)
        lists = {
            ("people", "person"): entities.people,
            ("places", "place"): entities.places,
            ("organisations", "organisation"): entities.organisations,
            ("dates", "date"): entities.dates,
            ("keywords", "keyword"): record.keywords,
            ("site_keywords", "keyword"): record.site_keywords,
            ("synonyms", "synonym"): record.synonyms,
            ("images", "url"): record.images,
            ("full_texts", "url"): record.full_texts,
        }
        for (group, tag), listed in lists.items():
            if listed:
                parent = etree.SubElement(root, group)
                for value in listed:
                    iso = {"iso": record.iso_dates[value]} if tag == "date" and value in record.iso_dates else {}
                    etree.SubElement(parent, tag, iso).text = printable(value)
        return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
