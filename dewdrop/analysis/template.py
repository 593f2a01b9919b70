"""Each record's own text, title and labelled rows, found by comparing the pages of its site."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from dewdrop import urls
from dewdrop.analysis.rows import SHORT, LabelledRow, find_tables, label_features, own_rows
from dewdrop.analysis.template_content import content_features, content_of
from dewdrop.analysis.template_counts import Feature, Peers, SiteCounts, block_keys, key
from dewdrop.analysis.titles import file_title, page_title, title_features
from dewdrop.extract.blocks import CELLS
from dewdrop.extract.boilerplate import is_citation
from dewdrop.extract.media import named_type
from dewdrop.extract.strings import shorten
from dewdrop.model import Block, Document, Meta

EDGE_BLOCKS = 150
"""A template surrounds a page, so only this many blocks at either end are counted."""
FILE_OPENING = 30
"""A file's labelled lines describe it only if they stand among this many first blocks."""


class Cleaned(Struct):
    title: str
    blocks: list[Block]
    """The label of a labelled row is a block of its own, with the tag "label"."""
    metadata: list[Meta]
    text: str
    kept: list[bool]
    """For each of the document's blocks, whether it is content."""
    rows: list[LabelledRow]
    """Those that describe the record itself."""
    peers: Peers


class SiteTemplate:
    """Show it every record with `learn`, then ask it to `clean` each. It can be pickled in between."""

    def __init__(self) -> None:
        self._sites: dict[tuple[str, bool], SiteCounts] = {}

    def learn(self, url: str, document: Document) -> None:
        is_page = _is_page(document)
        counts = self._sites.setdefault((urls.site_of(url), is_page), SiteCounts())
        counts.sample(url, _features(document, is_page))

    def clean(self, url: str, document: Document) -> Cleaned:
        is_page = _is_page(document)
        peers = self._sites.get((urls.site_of(url), is_page), SiteCounts()).peers(url)
        blocks = document.blocks
        examined = blocks if is_page or (blocks and blocks[0].row) else blocks[:FILE_OPENING]
        keys = block_keys(examined)
        tables = find_tables(examined, keys, peers)
        kept = content_of(url, blocks, keys, tables, peers) if is_page else [True] * len(blocks)
        if is_page:
            _drop_citations(blocks, kept)
        tables = [rows for table in tables if (rows := [row for row in table if all(kept[row.start : row.end])])]
        content, lines = _lay_out(blocks, kept, [row for table in tables for row in table])
        rows = own_rows(tables, kept)
        metadata = [Meta(row.label, row.value, source="row") for row in rows]
        title = page_title(url, document, content, metadata, peers) if is_page else file_title(url, document, peers)
        return Cleaned(shorten(title), content, metadata, "\n".join(lines), kept, rows, peers)


def _drop_citations(blocks: list[Block], kept: list[bool]) -> None:
    """A citation box repeats the record, with the day on which it was read."""
    for index, block in enumerate(blocks):
        if kept[index] and is_citation(block, blocks[index - 1]) and sum(kept) > 1:
            kept[index] = False
            if index and len(blocks[index - 1].text) < SHORT and "cit" in blocks[index - 1].text.lower():
                kept[index - 1] = False


def tag_feature(meta: Meta) -> int:
    return key(Feature.TAG, f"{meta.name}={meta.value}")


def file_feature(url: str, place: str = "") -> int:
    return key(Feature.FILE, f"{place} {url}")


def _is_page(document: Document) -> bool:
    """Files and result rows have no template. Their blocks have no place, and a result row's are all in rows."""
    blocks = document.blocks
    is_result_row = bool(blocks) and all(block.row and not block.place for block in blocks)
    return document.media_type == "text/html" and not is_result_row and not document.is_entry


def _features(document: Document, is_page: bool) -> Iterator[int]:
    blocks = document.blocks
    if not is_page:
        blocks = blocks[:FILE_OPENING]
    elif len(blocks) > 2 * EDGE_BLOCKS:
        blocks = blocks[:EDGE_BLOCKS] + blocks[-EDGE_BLOCKS:]
    yield from block_keys(blocks)
    yield from title_features(document)
    if is_page:
        yield from label_features(blocks)
        yield from content_features(blocks)
        yield from map(tag_feature, document.metadata)
        yield from (file_feature(media.url, media.place) for media in document.media[:EDGE_BLOCKS])
        yield from (file_feature(link.url) for link in document.links if link.tag == "link" or named_type(link.url))


def _lay_out(blocks: list[Block], kept: list[bool], rows: list[LabelledRow]) -> tuple[list[Block], list[str]]:
    """The blocks that stay, and their lines. A label with no value is left out."""
    content: list[Block] = []
    lines: list[str] = []
    start = 0
    for row in (*rows, None):
        end = row.start if row else len(blocks)
        between = [block for block, stays in zip(blocks[start:end], kept[start:end], strict=True) if stays]
        content += between
        lines += _lines(between)
        if row and row.values:
            label = blocks[row.start]
            content += [Block(row.label, label.place, "label", 0, label.row), *row.values]
            lines.append(f"{row.label}: {row.value}")
        start = row.end if row else end
    return (content, lines) if content else (blocks, [block.text for block in blocks])


def _lines(blocks: list[Block]) -> Iterator[str]:
    """A row of data is one line. A row that only lays out a page has cells of many blocks."""
    for number, group in groupby(blocks, lambda block: block.row):
        row = list(group)
        texts = [block.text for block in row]
        if not number or len(row) == 1 or any(block.tag not in CELLS for block in row):
            yield from texts
        elif row[0].tag == "dt":
            yield from [f"{texts[0].rstrip(' :')}: {'; '.join(texts[1:])}"] if len(texts[0]) <= SHORT else texts
        else:
            yield " | ".join(texts)
