"""Finds the slots that have no label: places whose text varies from page to page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean, median

from dewdrop.extract.blocks import HEADINGS
from dewdrop.learn import terms
from dewdrop.learn.columns import OPENING, Column
from dewdrop.learn.line_parts import split_line
from dewdrop.learn.samples import MIN_FILL, MOSTLY, Sample, Surroundings, mostly, spread, within_budget
from dewdrop.learn.selectors import locate, naming_classes, path_of
from dewdrop.metadata.stated import letters
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import BREAKS, Element, Line, Piece, ancestry, has_words, lines_of, select

MAX_LINES = 8  # More lines in one place are prose or a list, and not a field each.
SEARCHED_ELEMENTS, LEAST_PLACES = 700_000, 8  # The places most often filled are tried, fewer on long pages.
LONG_DESCRIPTION = 2500  # Characters. Of longer prose, the first paragraph describes the item.
JOINING_WORD = len("and")  # So much may stand between the named parts of one line.
NEARBY = 0.15  # Of a page's length. Two places this close, never filled together, are one slot in two forms.
_MARKS = " :,;|"

Holders = dict[Sample, dict[Element, None]]
"""The elements in one place, on each page that has it."""


def _parts(line: Line) -> Iterator[tuple[Element, Line]]:
    """A line whose words all stand in named elements has a part for each."""
    holder = line.holder

    def top(piece: Piece) -> Element:
        return next((one for one in ancestry(piece[1]) if one.getparent() is holder), holder)

    groups = [(element, list(pieces)) for element, pieces in groupby(line.pieces, top)] if line.pieces[1:] else []
    worded = [(element, pieces) for element, pieces in groups if any(has_words(text) for text, _ in pieces)]
    named = [element for element, _ in worded if element is not holder and (element.get("class") or element.tag == "a")]
    loose = sum(len(text.strip()) for element, pieces in worded if element not in named for text, _ in pieces)
    if len(named) > 1 and loose <= JOINING_WORD * len(named):
        for element, pieces in worded:
            if element in named:
                yield from _parts(Line(" ".join("".join(text for text, _ in pieces).split()), pieces))
    else:
        yield holder, line


def _is_place(element: Element) -> bool:
    """Emphasis or a link that happens to cover a whole line makes no other place."""
    return element.tag in BREAKS or element.tag in ("time", "b", "strong") or bool(element.get("class"))


def _leads_to_sibling(page: Sample, line: Line, around: Surroundings) -> bool:
    links, rest = line.links()
    targets = (page.resolve(link.get("href")) or "" for _, link in links if link.get("href")[0] != "#")
    return len(rest.strip()) < len(line.text) / 2 and any(around.is_neighbour(page, url) for url in targets)


def _free_lines(
    pages: Sequence[Sample], labelled: Sequence[Column], labels: set[Element], around: Surroundings
) -> Iterator[tuple[Sample, Element, Line]]:
    """What varies, and is neither a label nor a label's value."""
    repeats = spread((line.text for line in page.lines) for page in pages)
    patterns = [column.slot.match for column in labelled if column.slot.match]
    for page in pages:
        said = {value.text for column in labelled for value in column.cells.get(page, ())}
        selected = (select(page.root, one.slot.select) for one in labelled if page in one.cells and not one.slot.match)
        used = labels.union(node for nodes in selected for node in nodes if not isinstance(node, str))
        for line in page.lines:
            if repeats[line.text] == len(pages) or (line.text in around.frame and 2 * repeats[line.text] > len(pages)):
                continue
            owners = {owner for text, owner in line.pieces if has_words(text)}
            is_used = any(not used.isdisjoint(ancestry(owner)) for owner in owners)
            if owners and not is_used and not any(re.match(pattern, line.text) for pattern in patterns):
                for holder, part in _parts(line):
                    place = next(filter(_is_place, ancestry(holder)), holder)
                    if (part.text not in said or place.tag in HEADINGS) and not _leads_to_sibling(page, part, around):
                        yield page, place, part


def _columns_at(found: Holders, pages: Sequence[Sample]) -> Iterator[Column]:
    """A place with several lines holds a list of values, or prose, or a field on each line."""
    holders = [holder for some in found.values() for holder in some]
    xpath = locate([(page.root, list(some)) for page, some in found.items()])
    if nested := sorted({child.tag for one in holders for child in one if child.tag in BREAKS and child.tag != "br"}):
        xpath += f"/node()[not({' or '.join(f'self::{tag}' for tag in nested)})]"
    whole = Column(Slot(select=xpath, unlabelled=True), pages, holders[0])
    counts = [len(lines_of(select(page.root, xpath))) for page in found]
    usual, pages_with = Counter(counts).most_common(1)[0]
    is_steady = pages_with >= MOSTLY * len(counts)
    first = whole.like(line=1)
    is_prose = mostly(len(text) >= 2 * terms.PROSE for text in first.texts.values()) or (
        not is_steady and fmean([len(value.text) for value in whole.values] or [0]) >= 3 * terms.PROSE
    )
    if max(counts) <= 1 or holders[0].tag == "li" or (not is_steady and mostly(value.uri for value in whole.values)):
        yield whole
    elif is_prose or (usual == 1 and is_steady and len(holders) == len(found)):
        yield whole.like(join=True) if median(map(len, whole.texts.values() or [""])) <= LONG_DESCRIPTION else first
    elif usual <= MAX_LINES and (is_steady or max(counts) <= MAX_LINES):
        yield from (whole.like(line=at + 1) for at in range(min(MAX_LINES, usual if is_steady else max(counts))))


def _merged(places: list[Holders], pages: Sequence[Sample]) -> list[Column]:
    """Hand-written pages set one field out in several ways. Such places are close, and never filled together."""
    columns: list[Column] = []
    cost = sum(page.size for page in pages)
    likeliest = sorted(places, key=lambda found: (-len(found), sum(map(len, found.values()))))
    for found in within_budget(likeliest, lambda _: cost, SEARCHED_ELEMENTS, LEAST_PLACES):
        for column in _columns_at(found, pages):
            twin = next((at for at, other in enumerate(columns) if _complement(column, other)), None)
            if twin is not None:
                columns[twin] = columns[twin].like(select=f"{columns[twin].slot.select} | {column.slot.select}")
            elif column.cells:
                columns.append(column)
    return columns


def _complement(one: Column, other: Column) -> bool:
    if not one.cells or one.cells.keys() & other.cells.keys() or abs(one.position - other.position) > NEARBY:
        return False
    is_alike = (one.slot.join, max(1, one.slot.line)) == (other.slot.join, max(1, other.slot.line))
    tags = {column.element.tag for column in (one, other) if column.element is not None}
    kinds = {terms.term_by_values([value.text for value in column.values])[0] for column in (one, other)}
    return (
        is_alike
        and one.fill + other.fill >= MOSTLY
        and len(tags) == 1
        and (len(kinds) == 1 or kinds <= {"", "creator"})
    )


def _only_counts(column: Column) -> bool:
    """Whether it is a sentence in which only the numbers vary, as a time stamp is, or a position such as "3 of 60"."""
    texts = column.texts
    wording, count = Counter(re.sub(r"\d+", "0", text) for text in texts.values()).most_common(1)[0]
    numbers = [list(map(int, re.findall(r"\d{1,9}", text))) for text in texts.values()]
    is_position = all(len(pair) == 2 and pair[0] <= pair[1] == numbers[0][-1] for pair in numbers)
    is_title = mostly(letters(text) in letters(page.title) for page, text in texts.items())
    is_sentence = len(re.findall(r"[^\W\d]{3,}", wording)) > 2
    return count >= 0.9 * len(texts) and (is_sentence or is_position) and not is_title


def unlabelled_columns(
    pages: Sequence[Sample], labelled: Sequence[Column], labels: set[Element], around: Surroundings
) -> list[Column]:
    naming = naming_classes([page.root for page in pages])
    places: dict[str, Holders] = defaultdict(lambda: defaultdict(dict))
    free: dict[Sample, set[str]] = defaultdict(set)
    for page, holder, line in _free_lines(pages, labelled, labels, around):
        places[path_of(holder, naming)][page][holder] = None
        free[page].update(text.strip(_MARKS)[:OPENING] for text in (line.text, *(text for text, _ in line.links()[0])))

    def is_slot(column: Column) -> bool:
        openings = ((page, values[0].text[:OPENING]) for page, values in column.cells.items())
        is_free = mostly(
            text in free[page] or (column.slot.join and text.startswith(tuple(free[page]))) for page, text in openings
        )
        varies = len({value.text for value in column.values}) > 1 and len(set(column.texts.values())) > 1
        return is_free and varies and column.fill >= MIN_FILL and not _only_counts(column)

    columns = _merged([found for found in places.values() if len(found) >= max(2, MIN_FILL / 2 * len(pages))], pages)
    return [part for column in columns if is_slot(column) for part in split_line(column)]
