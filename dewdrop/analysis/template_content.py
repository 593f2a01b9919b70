"""Which blocks of a page are its content.

Repetition alone cannot tell: a thousand records may rightly name one artist. So repeated text goes only if it also
looks like furniture or stands outside the page's own text.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from os.path import commonprefix

from dewdrop.analysis.rows import Row, is_field
from dewdrop.analysis.template_counts import MIN_PAGES, Feature, Peers, is_link, key
from dewdrop.analysis.template_markup import is_signpost, is_small_print, position_of
from dewdrop.extract.blocks import HEADINGS
from dewdrop.model import Block

COMMON_SHARE = 0.2
CONSTANT_SHARE = 0.6
SENTENCE = 60
PARAGRAPH = 150
MENU_ITEMS = 3


def slot_features(blocks: list[Block]) -> Iterator[int]:
    """Places that have a class and hold one block, as a field of a record does."""
    counts = Counter(block.place for block in blocks)
    return (key(Feature.SLOT, place) for place, count in counts.items() if count == 1 and "." in place[-40:])


def content_of(blocks: list[Block], keys: list[int], tables: list[list[Row]], peers: Peers) -> list[bool]:
    """For each block, whether it stays. Some always do."""
    page = _Page(blocks, keys, peers)
    page.drop_marked_regions()
    page.drop_navigation()
    page.keep_fields(tables)
    page.drop_frame()
    if any(page.kept):
        return page.kept
    # The page has nothing of its own, so it keeps whatever is least like furniture.
    plain = [not is_link(block) and not position_of(block.place).regions for block in blocks]
    return plain if any(plain) else [True] * len(blocks)


class _Page:
    def __init__(self, blocks: list[Block], keys: list[int], peers: Peers) -> None:
        self.blocks, self.keys, self.peers = blocks, keys, peers
        self.kept = [True] * len(blocks)
        self.fields: set[int] = set()
        self.common: set[int] = set()
        """On many pages."""
        self.constant: set[int] = set()
        """On about as many pages as anything on this page is, as the parts of one template are."""
        for tally in (peers.site,) if peers.site is peers.section else (peers.site, peers.section):
            counts = {index: tally.counts[feature] for index, feature in enumerate(keys) if feature in tally.counts}
            many = max(MIN_PAGES, COMMON_SHARE * tally.pages)
            most = max(MIN_PAGES, CONSTANT_SHARE * tally.pages, 0.9 * max(counts.values(), default=0))
            self.common.update(index for index, count in counts.items() if count >= many)
            self.constant.update(index for index, count in counts.items() if count >= most)
        self._spare_copied_prose()

    def _spare_copied_prose(self) -> None:
        """A few pages that share several paragraphs are versions of one text."""
        prose = {
            index
            for index in self.common
            if self.peers.count(self.keys[index]) < 8 and self._plain_length(index) > PARAGRAPH
        }
        if sum(map(self._plain_length, prose)) > 5 * PARAGRAPH:
            self.common -= prose
            self.constant -= prose

    def _plain_length(self, index: int) -> int:
        return len(self.blocks[index].text) - self.blocks[index].linked

    def drop_marked_regions(self) -> None:
        positions = [position_of(block.place) for block in self.blocks]
        total = in_main = 0.0
        held: dict[str, float] = {}
        for index, (block, position) in enumerate(zip(self.blocks, positions, strict=True)):
            if index not in self.common:
                total += (weight := len(block.text) - 0.75 * block.linked)
                in_main += weight * position.in_main
                for region in position.regions:
                    held[region.place] = held.get(region.place, 0) + weight
        # A region that holds the page's own text is misnamed, or was never closed.
        misnamed = {place for place, weight in held.items() if weight > (0.6 if weight > 400 else 0.9) * total}
        has_main = in_main > 0.1 * total
        has_heading = any(p.in_main and block.tag == "h1" for block, p in zip(self.blocks, positions, strict=True))
        for index, position in enumerate(positions):
            outside = has_main and not position.in_main
            if not (outside or position.regions):
                continue
            block = self.blocks[index]
            regions = [region for region in position.regions if outside or region.place not in misnamed]
            is_own = index not in self.common
            if outside or any(region.is_furniture for region in regions):
                is_prose = self._plain_length(index) > PARAGRAPH and self.peers.count(self.keys[index]) < 2
                is_prose = is_prose and not is_small_print(block) and not (outside and regions)
                self.kept[index] = is_own and (is_prose or (block.tag == "h1" and not has_heading))
            elif regions and not (position.in_main and is_own):
                self.kept[index] = is_own and (block.tag in ("h1", "h2") or not is_link(block))

    def drop_navigation(self) -> None:
        blocks, kept, counts = self.blocks, self.kept, self.peers.site.counts
        for index, block in enumerate(blocks):
            # Away from the ends of a page, "Last updated" or "Next:" is likely to be part of the text.
            if (index < 60 or index >= len(blocks) - 30) and kept[index] and is_signpost(block):
                kept[index] = False
        shared = [index for index, feature in enumerate(self.keys) if feature in counts and is_link(blocks[index])]
        for _, numbered in groupby(enumerate(shared), lambda pair: pair[1] - pair[0]):
            run = [index for _, index in numbered]
            # A menu's items are on the same pages, and so on equally many. A record's subjects are not.
            sizes = Counter(counts[self.keys[index]] for index in run)
            for index in run:
                count = counts[self.keys[index]]
                in_menu = sizes[count] >= MENU_ITEMS and (
                    index in self.common or count >= 8 or self.peers.site.pages == 2
                )
                if in_menu or (index in self.constant and not self._is_value(index)):
                    kept[index] = False
        for index in shared:
            if not kept[index]:
                self._drop_current_item(index - 1)
                self._drop_current_item(index + 1)

    def _drop_current_item(self, index: int) -> None:
        """A menu shows the page that the reader is on without a link."""
        if 0 <= index < len(self.blocks) and self.kept[index]:
            block = self.blocks[index]
            as_link = self.peers.count(key(Feature.LINK, block.text))
            if not block.linked and block.tag not in HEADINGS and as_link >= max(2, self.peers.section.pages / 2):
                self.kept[index] = False

    def keep_fields(self, tables: list[list[Row]]) -> None:
        """A record's table stays whole, whatever values it shares. A table that is the same everywhere goes."""
        for table in tables:
            rows = [row for row in table if row.values]
            varies = any(index not in self.constant for row in rows for index in range(row.start, row.end))
            is_known = any(row.is_known for row in rows)
            regions = position_of(self.blocks[table[0].start].place).regions
            if any(region.is_furniture for region in regions) and not self.kept[rows[0].end - 1]:
                continue
            if (varies and (is_known or self.kept[rows[0].end - 1] or not regions)) or (is_known and not regions):
                for row in rows:
                    if not is_signpost(self.blocks[row.start]) or row.is_known:
                        self.fields.update(range(row.start, row.end))
        for index in self.fields:
            self.kept[index] = True

    def drop_frame(self) -> None:
        blocks, kept = self.blocks, self.kept
        own = [
            index for index in range(len(blocks)) if kept[index] and (index not in self.common or index in self.fields)
        ]
        core = [index for index in own if not is_link(blocks[index]) or blocks[index].tag in HEADINGS] or own
        first, last = (core[0], core[-1]) if core else (len(blocks), -1)
        container = "/".join(commonprefix([place.split("/")[:-1] for place in {blocks[index].place for index in core}]))
        for index in self.common - self.fields:
            block = blocks[index]
            if not kept[index]:
                continue
            if first < index < last:
                is_notice = len(block.text) > SENTENCE or is_small_print(block)
                kept[index] = index not in self.constant or not is_notice or self._is_value(index)
            elif not block.place.startswith(container) and block.tag not in HEADINGS:
                kept[index] = self._is_value(index) and not is_small_print(block)
            elif index in self.constant:
                kept[index] = self._is_value(index) and not is_small_print(block)
            else:
                kept[index] = not is_small_print(block)
        if sum(map(self._plain_length, core)) > PARAGRAPH:
            self._drop_far_links(range(first - 1, -1, -1), container)
            self._drop_far_links(range(last + 1, len(blocks)), container)

    def _is_value(self, index: int) -> bool:
        """Whether its class names a field, or other pages have something else in its place."""
        block = self.blocks[index]
        slot = key(Feature.SLOT, block.place)
        if slot not in self.peers.site.counts:
            return False
        name = block.place.rpartition("/")[2].partition(".")[2].rpartition("-")[2]
        if name not in ("title", "description", "note") and is_field(name):
            return True
        return bool(name) and not is_link(block) and self.peers.count(slot) > self.peers.count(self.keys[index])

    def _drop_far_links(self, outwards: range, container: str) -> None:
        """Links beyond some of the template, such as a list of recent items, are part of it."""
        beyond = False
        for index in outwards:
            block = self.blocks[index]
            if not self.kept[index]:
                beyond = beyond or index in self.constant
            elif beyond and is_link(block) and (index in self.common or not block.place.startswith(container)):
                self.kept[index] = False
