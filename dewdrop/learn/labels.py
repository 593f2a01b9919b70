"""Finds labelled slots. A label is a text that a template repeats, before or above something that varies."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

from dewdrop.extract.blocks import HEADINGS
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share, spread
from dewdrop.learn.selectors import literal, locate, path_of, says, step_of, test_for
from dewdrop.plan.entries import cells_of
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import BREAKS, Element, ancestry, has_words, link_around, text_of
from dewdrop.plan.values import MAX_LABEL, as_pattern, label_in

STEADY_SHARE = 0.6  # Of the pages that have a place, so many have its commonest label.
CONSTANT_SHARE = 0.95  # A place with one label on a page has the same one on nearly all.
RARE_SHARE = 0.04  # An optional field's label is on at least this share of pages, and on two.
MAX_JUDGED = 50  # Of a place's labels, so many show how it is marked.
_MARKED = HEADINGS | {"dt", "th", "b", "strong", "label", "legend", "caption", "summary"}
_INLINE = re.compile(rf"([^\W\d][^:：]{{0,{MAX_LABEL}}}?) ?(?::\s|：|:$)")


class LabelCandidate(NamedTuple):
    page: Sample
    element: Element
    text: str


@dataclass(eq=False)
class Place:
    """Where a template puts one label, or several."""

    candidates: list[LabelCandidate] = field(default_factory=list)
    is_alternate: bool = False
    """Its labels and their values are elements of the same kind, which take turns."""


@dataclass
class Labelled:
    slot: Slot
    has_company: bool
    """Other labels stand in the same place."""
    labels: list[Element] = field(default_factory=list)


def _candidates(page: Sample) -> Iterator[LabelCandidate]:
    """Each short text that has an element to itself and opens a line, or ends in a colon."""
    for line in page.lines:
        holder = line.holder
        is_whole = len(line.text) <= MAX_LABEL and text_of(holder).strip(" :") == line.text.strip(" :")
        owners = list(dict.fromkeys(owner for text, owner in line.pieces if has_words(text)))
        for at, owner in enumerate([holder] if is_whole else owners):
            if not is_whole and (owner is holder or owner.tag in BREAKS):
                continue
            if label_in(text := text_of(owner)) and (at == 0 or text[-1] in ":："):
                if link_around(owner) is not None and text[-1] not in ":：":
                    continue
                same = takewhile(_holds_only, ancestry(owner)[:-2])
                outer = [*same][-1:]
                element = outer[0].getparent() if outer else owner
                if element.tag != "body":
                    yield LabelCandidate(page, element, text_of(element))


def _holds_only(element: Element) -> bool:
    """Whether an element is all that its parent holds. An empty cell beside a label is still its value."""
    parent = element.getparent()
    return (
        parent.tag != "body"
        and not has_words(parent.text)
        and not has_words(element.tail)
        and len(parent) <= 2
        and all(other is element or other.tag in ("br", "img") or _is_icon(other) for other in parent)
    )


def _is_icon(element: Element) -> bool:
    return element.tag in ("i", "span", "a", "svg") and not has_words(text_of(element))


def _places(pages: Sequence[Sample], taken: set[Element]) -> list[Place]:
    places: dict[tuple[str, str, int], Place] = defaultdict(Place)
    for page in pages:
        turns: dict[Element, int] = {}
        for found in _candidates(page):
            element, turn = found.element, -1
            if taken.intersection(ancestry(element)[:3]):
                continue
            step, following = step_of(element), element.getnext()
            if not _is_marked(found) and not has_words(element.tail) and following is not None:
                if element not in turns:
                    siblings = (one for one in element.getparent() if step_of(one) == step)
                    turns |= {one: at for at, one in enumerate(siblings)}
                turn = turns[element] if step_of(following) == step or turns[element] else -1
            is_cell = element.tag == "td"
            place = places[element.getparent().tag, step, turn if turn < 0 or is_cell else turn % 2]
            place.candidates.append(found)
            place.is_alternate = turn >= 0
    return list(places.values())


def _is_marked(found: LabelCandidate) -> bool:
    element = found.element
    is_bold = any(text_of(bold).strip(" :") == found.text.strip(" :") for bold in element.iter("b", "strong"))
    return element.tag in _MARKED or found.text[-1] in ":：" or is_bold


def marked_labels(page: Sample, frame: Collection[str]) -> set[str]:
    """The texts that one page's markup alone sets out as labels."""
    found = (one for one in _candidates(page) if one.element.tag in ("dt", "th") or one.text[-1] in ":：")
    labels = {label_in(one.text) for one in found if _next_text(one.element) and one.text not in frame}
    return labels | {
        match[1]
        for line in page.lines
        if len(line.text) < 2 * MAX_LABEL and line.text not in frame and (match := _INLINE.match(line.text))
    }


def _next_text(element: Element) -> str:
    """The start of what follows a label."""
    if has_words(element.tail):
        return str(element.tail.strip()[:200])
    for _, sibling in zip(range(3), element.itersiblings(), strict=False):
        if has_words(text := text_of(sibling) or sibling.tail or ""):
            return text[:200]
    return ""


def _labels_of(place: Place, pages: int, around: Surroundings) -> tuple[set[str], bool]:
    """A place's labels, if it holds any, and whether any of their values vary."""
    by_page: dict[Sample, list[str]] = defaultdict(list)
    values: dict[str, set[str]] = defaultdict(set)
    for found in place.candidates:
        by_page[found.page].append(found.text)
        values[found.text].add(_next_text(found.element))
    counts = spread(by_page.values())
    framed = {text for text in counts if text in around.frame and len(values[text]) == 1}
    counts = Counter({text: count for text, count in counts.items() if text not in framed})
    if not counts or max(counts.values()) < min(MIN_PAGES, pages):
        return set(), False
    steady = {text for text, count in counts.items() if count >= STEADY_SHARE * len(by_page)}
    recurring = {text for text, count in counts.items() if count >= max(2, RARE_SHARE * pages)}
    own = [found for found in place.candidates if found.text not in framed]
    is_marked = mostly(map(_is_marked, own[:MAX_JUDGED]))
    varied = {text for text in recurring if len(values[text]) > 1}
    if len(steady) > 1 or (is_marked and len(own) > 1.3 * len(by_page)):
        is_all = mostly(found.text in recurring for found in own) and bool(steady)
        # Headings that recur among a page's own are labels, though the place is not only theirs.
        labels = set(counts) if is_all else steady if is_marked else set()
        return labels, bool(labels & varied)
    commonest = counts.most_common(1)[0][0]
    ends_in_colon = {text for text in recurring if text[-1] in ":："}
    is_constant = counts[commonest] >= CONSTANT_SHARE * len(by_page) and commonest not in around.frame
    is_pair = mostly(len(found.element.getparent()) <= 2 and found.element.getprevious() is None for found in own)
    if own[0].element.tag in ("dt", "th") and mostly(found.text in recurring for found in own):
        return set(counts), bool(varied)
    labels = ends_in_colon | ({commonest} if is_constant and (is_marked or is_pair) else set())
    return labels, bool(labels & varied)


def _returning(place: Place) -> set[str]:
    """Labels that come round again within a page, with other values, are those of the things that it mentions."""
    values: dict[str, dict[Sample, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (page, text, _), found in groupby(place.candidates, lambda one: (one.page, one.text, _outer(one.element))):
        values[text][page].add(_next_text(next(found).element))
    return {text for text, pages in values.items() if share(len(own) > 1 for own in pages.values()) > 1 / 2}


def _outer(label: Element) -> Element:
    """What a label's row stands in."""
    parent = label.getparent()
    return parent if parent.getparent() is None else parent.getparent()


def _heads_prose(place: Place, labels: set[Element]) -> bool:
    """Whether its labels are run-in headings, as "Methods:" is, within the value of another label."""

    def is_inside(found: LabelCandidate) -> bool:
        holders = ancestry(found.element)[1:3]
        return any(one in labels for holder in holders for one in holder.itersiblings(*_MARKED, preceding=True))

    some = place.candidates[:MAX_JUDGED]
    return mostly(
        len(_next_text(one.element)) > MAX_LABEL and one.element.tag not in BREAKS and is_inside(one) for one in some
    )


def _region(label: Element, labels: set[Element], holders: set[Element]) -> tuple[list[Element], bool]:
    """The elements after a label, and whether it is another label that ends them."""
    region = list(takewhile(lambda one: one not in labels and one not in holders, label.itersiblings()))
    return region, (region[-1] if region else label).getnext() is not None


def _value_path(
    found: list[LabelCandidate], own: str, regions: list[list[Element]], is_alternate: bool, text: str
) -> str:
    """From a label to its values. `text` is the XPath for the label's own words."""
    # With a further test after `[1]`, libxml2 would gather every earlier sibling first.
    since = f"[normalize-space(preceding-sibling::{own}[1])={text}][not(self::{own})]"
    worded = [[one for one in region if has_words(text_of(one)) or one.tag in ("dd", "td")] for region in regions]
    is_flow = (
        has_words(label.element.tail) or any(has_words(one.tail) for one in region) or label.element.tag not in BREAKS
        for label, region in zip(found, regions, strict=True)
    )
    if not is_alternate and share(is_flow) > 0.3:
        return f"following-sibling::node(){since}"
    firsts = [region[0] for region in worded if region]
    if not firsts:
        return ""
    if is_alternate or firsts[0].tag == "td" or test_for(firsts, by_id=False) == own:
        # Some tables give the colon a cell of its own.
        skips = mostly(region and text_of(region[0]) in (":", "：") for region in regions)
        return f"following-sibling::*[{1 + skips}]"
    runs = [list(next(groupby(region, step_of))[1]) for region in worded if region]
    is_alone = mostly(one.element.getprevious() is None and one.element.getparent().tag != "body" for one in found)
    if is_alone and mostly(len({one.tag for one in region}) <= 2 for region in worded):
        return f"following-sibling::*{since}"
    test = test_for(firsts, by_id=False)
    if test == "dd" or (test != "*" and any(len(run) > 1 for run in runs)):
        return f"following-sibling::{test}{since}"
    return f"following-sibling::*[normalize-space()][1]{since}"


def _slots_of(place: Place, texts: set[str], labels: set[Element], holders: set[Element]) -> Iterator[Labelled]:
    found = [one for one in place.candidates if one.text in texts]
    regions = {one.element: _region(one.element, labels, holders) for one in found}
    own = test_for([one.element for one in found], by_id=False)
    if own == "*":
        return
    start = f"//{test_for([one.element.getparent() for one in found], by_id=False)}/{own}"
    by_text: dict[str, list[LabelCandidate]] = defaultdict(list)
    for one in found:
        by_text[one.text].append(one)

    def path(some: list[LabelCandidate], text: str) -> str:
        return _value_path(some, own, [regions[one.element][0] for one in some], place.is_alternate, text)

    for text, some in by_text.items():
        slot = Slot(label=label_in(text))
        if slot.label and (value := path(some, literal(text))):
            slot.select = f"{start}{says(text)}/{value}"
            # After the last label of a run of lines, the next line is as likely anything else.
            is_open = mostly(not regions[one.element][1] and one.element.getprevious() is not None for one in some)
            slot.line = int("node()" in value and is_open and mostly(has_words(one.element.tail) for one in some))
            yield Labelled(slot, len(by_text) > 1, [one.element for one in some])
    others = {one.text for one in place.candidates} - texts
    if len(by_text) > 1 and len(others) < MIN_PAGES and (value := path(found, "$label")):
        first = "[not(preceding-sibling::*[1])]" if place.is_alternate else ""
        excepted = "".join(f"[normalize-space()!={literal(text)}]" for text in sorted(others))
        yield Labelled(Slot(labels=f"{start}{first}{excepted}", select=value), True)


def _column_heads(pages: Sequence[Sample]) -> Iterator[Labelled]:
    """Labels along a table's first row, with their values in the one row below."""
    heads: dict[str, list[tuple[Element, str]]] = defaultdict(list)
    rows: list[tuple[list[Element], list[Element]]] = []
    for page in pages:
        for table in page.root.iter("table"):
            own = [cells_of(row) for row in table.xpath("tr|*/tr")]
            if len(own) == 2 and len(own[0]) == len(own[1]) > 1 and all(label_in(text_of(one)) for one in own[0]):
                rows.append((own[0], own[1]))
    counts = Counter(text_of(cell) for head, _ in rows for cell in head)
    for head, values in rows:
        is_repeated = mostly(counts[text_of(cell)] >= min(MIN_PAGES, len(pages)) for cell in head)
        if is_repeated and (all(cell.tag == "th" for cell in head) or values[0].tag != "th"):
            for cell, value in zip(head, values, strict=True):
                heads[text_of(cell)].append((cell, text_of(value)))
    # In two rows of label and value, what stands below the first label never varies.
    is_pairs = any(
        len(head) == 2 and head[1].tag != "th" and len({value for _, value in heads.get(text_of(head[0]), ())}) == 1
        for head, _ in rows
    )
    for text, found in () if is_pairs else heads.items():
        head_cell = f"//tr[1]/{found[0][0].tag}{says(text)}"
        select = f"{head_cell}/following::tr[1]/*[count({head_cell}/preceding-sibling::*) + 1]"
        yield Labelled(Slot(label=label_in(text), select=select), True, [cell for cell, _ in found])


def _inline_labels(pages: Sequence[Sample], taken: set[Element], around: Surroundings) -> Iterator[Labelled]:
    """Lines of plain text, as "Maker: Hall" is."""
    places: dict[str, list[tuple[Sample, Element, str, str]]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            match = _INLINE.match(line.text)
            if match and label_in(match[1]) and line.text not in around.frame:
                owner = next(owner for text, owner in line.pieces if text.strip())
                if not taken.intersection(ancestry(owner)) and link_around(owner) is None:
                    block = next(one for one in ancestry(owner) if one.tag in BREAKS)
                    if block.tag != "h1" and not (block.tag in HEADINGS and line.text[match.end() :] in page.title):
                        places[path_of(block)].append((page, block, match[1], line.text))
    for found in places.values():
        counts = Counter(label for _, label in {(page, label) for page, _, label, _ in found})
        steady = [label for label, count in counts.items() if count >= max(MIN_PAGES, len(pages) / 3)]
        lines = {line for *_, line in found}
        in_turn = [(page, label) for (page, label), _ in groupby(found, lambda one: (one[0], one[2]))]
        if not steady or len(lines) == len(counts) or len(in_turn) > 1.5 * len(set(in_turn)):
            continue
        blocks: dict[Element, list[Element]] = defaultdict(list)
        for page, block, _, _ in found:
            blocks[page.root].append(block)
        select = locate(list(blocks.items()))
        is_all = mostly(counts[label] > 1 for _, _, label, _ in found) and len(steady) > 1
        for label in dict.fromkeys(label for _, _, label, _ in found if label in steady or is_all):
            if counts[label] > 1 or label.count(" ") < MIN_PAGES:
                pattern = f"^{as_pattern(label)} ?[:：] ?(.+)"
                yield Labelled(Slot(label=label, select=select, match=pattern), len(steady) > 1)


def slot_after_label(page: Sample, value: Element) -> Iterator[Slot]:
    """The slot of a value that the markup of its one page sets after a label."""
    labels = {one.element: one for one in _candidates(page) if _is_marked(one) or one.element.tag == "td"}
    for element in ancestry(value)[:MIN_PAGES]:
        before = (*element.itersiblings(preceding=True), *(element if element is value else ()))
        for label in [one for one in before if one in labels][:MIN_PAGES]:
            alike = {one for one in labels if step_of(one) == step_of(label) and label.tag != "td"} | {label}
            place = Place([labels[label]], is_alternate=label.tag == "td")
            yield from (one.slot for one in _slots_of(place, {labels[label].text}, alike, set()))


def labelled_slots(pages: Sequence[Sample], around: Surroundings) -> list[Labelled]:
    found = list(_column_heads(pages))
    taken = {row for one in found for cell in one.labels for row in next(cell.iterancestors("table")).iter("tr")}
    judged = [(place, *_labels_of(place, len(pages), around)) for place in _places(pages, taken)]
    # A value may be the same on every page. Its label then counts if it is written like those whose values vary.
    kinds = {step_of(place.candidates[0].element) for place, _, varies in judged if varies and not place.is_alternate}
    chosen = [
        (place, texts)
        for place, texts, varies in judged
        if varies or (texts and not place.is_alternate and step_of(place.candidates[0].element) in kinds)
    ]
    labels = {one.element for place, texts in chosen for one in place.candidates if one.text in texts}
    holders = {one for label in labels for one in label.iterancestors()}
    for place, texts in chosen:
        if (own := texts - _returning(place)) and not _heads_prose(place, labels):
            found += _slots_of(place, own, labels, holders)
    values = {one for label in labels for one in _region(label, labels, holders)[0][:1] if label.tag in BREAKS}
    return found + list(_inline_labels(pages, labels | taken | values, around))
