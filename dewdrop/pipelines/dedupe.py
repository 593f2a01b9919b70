"""Fingerprints each record, so that the store makes identical pages one."""

from dewdrop.extract.identity import content_hash
from dewdrop.model import digest
from dewdrop.spiders.visit import Visit


class DedupePipeline:
    def process_item(self, visit: Visit) -> Visit:
        for find in visit.finds:
            body_hash = digest(visit.page.body) if visit.page and not find.document.blocks else ""
            find.content_hash = find.content_hash or content_hash(find.document, body_hash)
        return visit
