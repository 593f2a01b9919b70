"""Boilerplate removal: which blocks of a page are its content.

Repetition alone cannot tell: a thousand records may rightly name one artist. So repeated text goes only if it also
looks like boilerplate or stands outside the page's own text.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice, pairwise, takewhile
from urllib.parse import unquote

from dewdrop.analysis.rows import LabelledRow
from dewdrop.analysis.template_counts import MIN_PAGES, Feature, Peers, is_link, key, without_numbers
from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.boilerplate import Region, is_signpost, is_small_print, position_of
from dewdrop.metadata.labels import is_sure_label
from dewdrop.model import Block

# These are tuned values: measure any change with benchmarks/text.py.
COMMON_SHARE = 0.2  # Text on this share of pages may be boilerplate, or a value that many records have.
CONSTANT_SHARE = 0.6  # Text on this share of pages is seldom a record's value.
NEARLY_ALL = 0.9  # Allows for the few pages, or the little text, that a template misses.
SHORT_LABEL, SENTENCE, PARAGRAPH, ARTICLE = 25, 60, 150, 400  # Usual lengths, in characters.
MENU_ITEMS = 3  # Two links may go together by chance.
FEW_PAGES = 8  # Fewer pages that share text may be versions of one page.
OWN_SHARE_OF_VERSION = 0.25  # A version adds less than this to the prose that it shares.
LINK_DISCOUNT = 0.75  # Link text counts for little, or a long menu would outweigh a short record.
MISNAMED_SHARE = 0.6  # A "sidebar" that has an article's length and this much of the page's own text is no sidebar.
MAIN_SHARE = 0.1  # A <main> with less of the page's own text than this is misplaced, and is ignored.
HEAD_BLOCKS, FOOT_BLOCKS, STAMP_BLOCKS = 60, 30, 6  # How far a header, a footer and a closing time stamp may reach.
TOP_BLOCKS = 3  # The main heading is among this many first blocks of the page's own.
STEP_CHARACTERS = 40  # About the last element in a block's place, with its class.


def content_features(blocks: list[Block]) -> Iterator[int]:
    """What to count of a page: its slots (elements with a class that hold one block) and its last lines' wording."""
    counts = Counter(block.place for block in blocks)
    yield from (
        key(Feature.SLOT, place) for place, count in counts.items() if count == 1 and "." in place[-STEP_CHARACTERS:]
    )
    yield from (_pattern(block) for block in blocks[-STAMP_BLOCKS:])


def _pattern(block: Block) -> int:
    return key(Feature.PATTERN, without_numbers(block.text[:PARAGRAPH]))


def content_of(
    url: str, blocks: list[Block], keys: list[int], tables: list[list[LabelledRow]], peers: Peers
) -> list[bool]:
    """For each block, whether it is content. A page is never left with none."""
    page = _Page(blocks, keys, peers)
    page.drop_marked_regions()
    page.drop_navigation()
    page.drop_repeated_heading(url)
    page.drop_time_stamps()
    page.keep_fields(tables)
    page.drop_repeated_text()
    if any(page.kept):
        return page.kept
    # The page has nothing of its own, so it keeps whatever is least like boilerplate.
    plain = [not is_link(block) and not position_of(block.place).regions for block in blocks]
    return plain if any(plain) else [True] * len(blocks)


def _container_of(places: set[str]) -> str:
    """The innermost element around them all."""
    steps = zip(*(place.split("/")[:-1] for place in places), strict=False)
    return "/".join(step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps))


class _Page:
    def __init__(self, blocks: list[Block], keys: list[int], peers: Peers) -> None:
        self.blocks, self.keys, self.peers = blocks, keys, peers
        self.kept = [True] * len(blocks)
        self.fields: set[int] = set()
        self.misnamed: set[str] = set()
        self.common: set[int] = set()
        """On many pages."""
        self.constant: set[int] = set()
        """On about as many pages as anything on this page is, as the parts of one template are."""
        for tally in (peers.site,) if peers.site is peers.section else (peers.site, peers.section):
            counts = {index: tally.counts[feature] for index, feature in enumerate(keys) if feature in tally.counts}
            many = max(MIN_PAGES, COMMON_SHARE * tally.pages)
            most = max(MIN_PAGES, CONSTANT_SHARE * tally.pages, NEARLY_ALL * max(counts.values(), default=0))
            self.common.update(index for index, count in counts.items() if count >= many)
            self.constant.update(index for index, count in counts.items() if count >= most)
        self._spare_copied_prose()

    def _spare_copied_prose(self) -> None:
        """A few pages that share much prose, and have little else, are versions of one text."""
        counts = ((index, self.peers.count(self.keys[index])) for index in self.common)
        prose = {index for index, count in counts if count < FEW_PAGES and self._plain_length(index) > SENTENCE}
        shared = sum(map(self._plain_length, prose))
        if shared > 3 * PARAGRAPH:
            own = sum(len(block.text) for index, block in enumerate(self.blocks) if index not in self.common)
            if own < shared * OWN_SHARE_OF_VERSION:
                place = self.blocks[max(prose, key=self._plain_length)].place
                prose = {index for index in prose if self.blocks[index].place == place}
                self.common -= prose
                self.constant -= prose

    def _plain_length(self, index: int) -> int:
        return len(self.blocks[index].text) - self.blocks[index].linked

    def drop_marked_regions(self) -> None:
        """Drops what the markup calls a header, footer, menu or sidebar, and what is outside <main>."""
        positions = [position_of(block.place) for block in self.blocks]
        total = in_main = 0.0
        held: dict[str, float] = {}
        for index, (block, position) in enumerate(zip(self.blocks, positions, strict=True)):
            if index not in self.common:
                total += (weight := len(block.text) - LINK_DISCOUNT * block.linked)
                in_main += weight * position.in_main
                for region in position.regions:
                    held[region.place] = held.get(region.place, 0) + weight
        # A region that holds the page's own text is misnamed, or was never closed.
        self.misnamed = {
            p for p, size in held.items() if size > (MISNAMED_SHARE if size > ARTICLE else NEARLY_ALL) * total
        }
        has_main = in_main > MAIN_SHARE * total
        has_heading = any(p.in_main and block.tag == "h1" for block, p in zip(self.blocks, positions, strict=True))
        for index, position in enumerate(positions):
            outside = has_main and not position.in_main
            if not (outside or position.regions):
                continue
            block = self.blocks[index]
            regions = list(position.regions) if outside else self._regions(index)
            is_own = index not in self.common
            if outside or any(region.is_boilerplate for region in regions):
                is_prose = self._plain_length(index) > PARAGRAPH and self.peers.count(self.keys[index]) < 2
                is_prose = is_prose and not is_small_print(block) and not (outside and regions)
                self.kept[index] = is_own and (is_prose or (block.tag == "h1" and not has_heading))
            elif regions and not (position.in_main and is_own):
                self.kept[index] = is_own and (block.tag in ("h1", "h2") or not is_link(block))

    def _regions(self, index: int) -> list[Region]:
        return [region for region in position_of(self.blocks[index].place).regions if region.place not in self.misnamed]

    def drop_navigation(self) -> None:
        blocks, kept, counts = self.blocks, self.kept, self.peers.site.counts
        for index, block in enumerate(blocks):
            # Away from the ends of a page, "Last updated" or "Next:" is likely to be part of the text.
            if (index < HEAD_BLOCKS or index >= len(blocks) - FOOT_BLOCKS) and kept[index] and is_signpost(block):
                kept[index] = False
        shared = [index for index, feature in enumerate(self.keys) if feature in counts and is_link(blocks[index])]
        for _, numbered in groupby(enumerate(shared), lambda pair: pair[1] - pair[0]):
            run = [index for _, index in numbered]
            # A menu's items are on the same pages, and so on equally many. A record's subjects are not.
            sizes = Counter(counts[self.keys[index]] for index in run)
            for index in run:
                count = counts[self.keys[index]]
                in_menu = sizes[count] >= MENU_ITEMS and (
                    index in self.common or count >= FEW_PAGES or self.peers.site.pages == 2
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

    def drop_repeated_heading(self, url: str) -> None:
        """Just above its main heading, a page may repeat that heading or the name in its own address."""
        own = (index for index, stays in enumerate(self.kept) if stays and index not in self.common)
        for above, below in pairwise(islice(own, TOP_BLOCKS)):
            block, heading = self.blocks[above], self.blocks[below]
            is_name = block.text.islower() and unquote(url).rstrip("/").endswith(block.text)
            if heading.tag == "h1" and block.tag not in HEADINGS and (is_name or block.text == heading.text):
                self.kept[above] = False

    def drop_time_stamps(self) -> None:
        """Drops a line in the footer that differs from page to page only in its numbers, in any language."""
        for index in range(max(1, len(self.blocks) - STAMP_BLOCKS), len(self.blocks)):
            block, above = self.blocks[index], self.blocks[index - 1]
            if index in self.common or index - 1 not in self.constant or block.text.count(" ") < 2:
                continue
            is_short, pattern = len(above.text) <= SHORT_LABEL, _pattern(block)
            is_label = above.tag in HEADINGS or above.text[-1] == ":" or (is_short and not above.linked)
            is_everywhere = self.peers.count(pattern) >= MIN_PAGES and self.peers.share(pattern) > NEARLY_ALL
            if is_everywhere and not is_label and block.place != self._last_own_place(index):
                self.kept[index] = False

    def _last_own_place(self, before: int) -> str | None:
        return next((self.blocks[index].place for index in reversed(range(before)) if index not in self.common), None)

    def keep_fields(self, tables: list[list[LabelledRow]]) -> None:
        """A record's table stays whole, whatever values it shares."""
        for table in filter(self._is_record, tables):
            for row in table:
                if row.values and (row.is_known or not is_signpost(self.blocks[row.start])):
                    self.fields.update(range(row.start, row.end))
        for index in self.fields:
            self.kept[index] = True

    def _is_record(self, table: list[LabelledRow]) -> bool:
        start, end = table[0].start, table[-1].end
        is_known = any(row.is_known for row in table)
        regions = self._regions(start)
        if any(index not in self.constant for index in range(start, end)):
            is_intact = any(self.kept[start:end])
            return is_intact or (is_known and not any(region.is_boilerplate for region in regions))
        # The same on every page: a collection's one artist if it is beside the page's own text, else the footer.
        neighbours = (index for index in (start - 1, end) if 0 <= index < len(self.blocks))
        return is_known and not regions and any(self.kept[i] and i not in self.common for i in neighbours)

    def drop_repeated_text(self) -> None:
        """Drops repeated text before and after the page's own. Within that, drops only notices that every page has."""
        blocks, kept = self.blocks, self.kept
        repeated = self.common - self.fields
        own = [index for index, stays in enumerate(kept) if stays and index not in repeated]
        core = [index for index in own if not is_link(blocks[index]) or blocks[index].tag in HEADINGS] or own
        first, last = (core[0], core[-1]) if core else (len(blocks), -1)
        container = _container_of({blocks[index].place for index in core})
        for index in repeated:
            block = blocks[index]
            if not kept[index]:
                continue
            if first < index < last:
                is_notice = len(block.text) > SENTENCE or is_small_print(block) or self._names_site(block)
                kept[index] = index not in self.constant or not is_notice or self._is_value(index)
            else:
                is_near = block.place.startswith(container) or block.tag in HEADINGS
                is_shared_value = (is_near and index not in self.constant) or self._is_value(index)
                kept[index] = is_shared_value and not is_small_print(block)
        if sum(map(self._plain_length, core)) > PARAGRAPH:
            self._drop_far_links(range(first - 1, -1, -1), container)
            self._drop_far_links(range(last + 1, len(blocks)), container)

    def _names_site(self, block: Block) -> bool:
        """Whether it ends with what most of the site's titles share, as a tagline does."""
        words = block.text.split()
        endings = (key(Feature.TITLE_PART, " ".join(words[start:])) for start in range(len(words)))
        return any(self.peers.share(ending) >= CONSTANT_SHARE for ending in endings)

    def _is_value(self, index: int) -> bool:
        """Whether its class names a field, or other pages have something else in its place."""
        block = self.blocks[index]
        slot = key(Feature.SLOT, block.place)
        if slot not in self.peers.site.counts:
            return False
        name = block.place.rpartition("/")[2].partition(".")[2].rpartition("-")[2]
        if name not in ("title", "description", "note") and is_sure_label(name):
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
