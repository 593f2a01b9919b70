"""What one page states of its own item, without what the site says on every page."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from dewdrop.analysis.rows import row_values
from dewdrop.analysis.template import Cleaned, tag_feature
from dewdrop.extract.iiif import MANIFEST
from dewdrop.metadata.labels import label_key
from dewdrop.metadata.stated import group_of, meaning, stated_fields
from dewdrop.model import Document, Link, Meta, StatedField
from dewdrop.plan.apply import Findings

SITE_SHARE = 0.5  # A general tag that this share of pages has is the site's.


def is_sites_own(meta: Meta, cleaned: Cleaned) -> bool:
    """A catalogue may give every item one creator or licence in Dublin Core, but never one title or description.

    What even its home page has is no item's.
    """
    vocabulary, term, _ = meaning(meta)
    if term != "language" and meta.name != "og:site_name" and cleaned.peers.is_everywhere(tag_feature(meta)):
        return True
    is_general = vocabulary == "meta" or term in ("title", "description")
    return is_general and meta.name != "og:site_name" and cleaned.peers.share(tag_feature(meta)) >= SITE_SHARE


def labelled_fields(document: Document, cleaned: Cleaned) -> list[StatedField]:
    if document.media_type == MANIFEST:
        labels = {block.row: block.text for block in document.blocks if block.tag == "dt"}
        values = (block for block in document.blocks if block.tag == "dd")
        return [StatedField(labels[value.row], "", value.text, language=value.language) for value in values]
    links: dict[int, list[Link]] = defaultdict(list)
    for link in document.links if cleaned.rows else ():
        links[link.block].append(link)
    return [
        stated
        for row in cleaned.rows
        for stated in row_values(row, [link for index in range(row.start, row.end) for link in links[index]])
    ]


def own_fields(document: Document, cleaned: Cleaned, labels: Mapping[str, str]) -> list[StatedField]:
    """For a file, or a page with no template to be compared with."""
    tags = [meta for meta in document.metadata if not is_sites_own(meta, cleaned)]
    return stated_fields(labelled_fields(document, cleaned), tags, labels)


def planned_fields(
    document: Document, cleaned: Cleaned, labels: Mapping[str, str], findings: Findings, ignored: Collection[str]
) -> list[StatedField]:
    """What the plan found, and what the page's tags add, but for the `ignored` ones. No tag overrules a user."""
    found = findings.fields or []
    ruled = {label_key(stated.label): stated.term for stated in found if stated.label in findings.rules}
    groups = set(map(group_of, ruled.values())) - {""}
    tags = [
        meta
        for meta in document.metadata
        if not is_sites_own(meta, cleaned) and meta.name not in ignored and group_of(meaning(meta)[1]) not in groups
    ]
    return stated_fields(found, tags, {**ruled, **labels})
