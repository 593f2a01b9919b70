"""Finds a template's slots by comparing its pages, and which of them are the title and the pictures."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from statistics import fmean, median

from msgspec.structs import replace

from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.media import named_type
from dewdrop.extract.strings import shared_start
from dewdrop.learn import terms
from dewdrop.learn.labels import labelled_slots
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share, spread
from dewdrop.learn.selectors import locate, path_of, step_of
from dewdrop.metadata.labels import Holds, read_label
from dewdrop.metadata.stated import DATE_TERMS, group_of, letters, meaning
from dewdrop.plan.apply import picture_address
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import BREAKS, Element, Line, ancestry, has_words, lines_of, link_around, select
from dewdrop.plan.values import Value, slot_values

MIN_FILL = 0.15  # A place that fewer pages fill is part of their prose, and no slot.
MAX_LINES = 8  # More lines in one place are prose or a list, and not a field each.
LONG_DESCRIPTION = 2500  # Characters. Of longer prose, the first paragraph describes the item.
MAX_TITLE = 300
ICON_PIXELS = 50
MAX_UNLABELLED = 20
_DATE_AT_END = r"^(.+), ([^,]{0,20}\d{4}[^,]{0,12})$"


@dataclass(eq=False)
class Column:
    """A slot, with what each page holds in it."""

    slot: Slot
    pages: Sequence[Sample]
    element: Element | None = None
    """An example of where it stands."""
    has_company: bool = False

    @cached_property
    def cells(self) -> dict[Sample, list[Value]]:
        found = ((page, slot_values(page.root, self.slot, page.resolve)) for page in self.pages)
        return {page: values for page, values in found if values}

    @cached_property
    def texts(self) -> dict[Sample, str]:
        return {page: " ".join(value.text for value in values) for page, values in self.cells.items()}

    @cached_property
    def values(self) -> list[Value]:
        return [value for values in self.cells.values() for value in values]

    @property
    def fill(self) -> float:
        return len(self.cells) / len(self.pages)

    @property
    def variety(self) -> float:
        return len(set(self.texts.values())) / max(1, len(self.texts))

    @cached_property
    def position(self) -> float:
        """How many lines down the page it stands."""
        places = (
            next((at for at, line in enumerate(page.lines) if values[0].text[:40] in line.text), len(page.lines))
            for page, values in list(self.cells.items())[:MIN_PAGES]
        )
        return median([*places] or [0])

    def like(self, **changes: object) -> "Column":
        return Column(replace(self.slot, **changes), self.pages, self.element)


@dataclass
class Slots:
    """What the pages of one template hold."""

    fields: list[Slot] = field(default_factory=list)
    pictures: str | None = None
    ignored_tags: list[str] = field(default_factory=list)
    labelled: float = 0
    """How many labelled fields a page fills, on average."""
    unlabelled: float = 0
    picture_share: float = 0
    columns: list[Column] = field(default_factory=list)
    titles: dict[Sample, str] = field(default_factory=dict)


def _parts(line: Line) -> Iterator[tuple[Element, Line]]:
    """A line whose words all stand in named elements of different kinds has a part for each."""
    holder = line.holder

    def top(piece: tuple[str, Element]) -> Element:
        return next((one for one in ancestry(piece[1]) if one.getparent() is holder), holder)

    groups = [(element, list(pieces)) for element, pieces in groupby(line.pieces, top)] if line.pieces[1:] else []
    worded = [(element, pieces) for element, pieces in groups if any(has_words(text) for text, _ in pieces)]
    named = [element for element, _ in worded if element is not holder and (element.get("class") or element.tag == "a")]
    loose = sum(len(text.strip()) for element, pieces in worded if element not in named for text, _ in pieces)
    if len(worded) > 1 and named and loose <= len("and") * len(named) and (loose or len(named) > 1):
        for element, pieces in worded:
            if element in named:
                yield from _parts(Line(" ".join("".join(text for text, _ in pieces).split()), pieces))
    else:
        yield holder, line


def _unlabelled(
    pages: Sequence[Sample], labelled: Sequence[Column], used: set[Element], around: Surroundings
) -> Iterator[Column]:
    said: dict[Sample, set[str]] = defaultdict(set)
    for column in labelled:
        for page, values in column.cells.items():
            said[page].update(value.text for value in values)
            if not column.slot.match:
                used.update(node for node in select(page.root, column.slot.select) if not isinstance(node, str))
    patterns = [column.slot.match for column in labelled if column.slot.match]
    repeats = spread((line.text for line in page.lines) for page in pages)
    places: dict[str, dict[Sample, dict[Element, None]]] = defaultdict(lambda: defaultdict(dict))
    free: dict[Sample, set[str]] = defaultdict(set)
    for page in pages:
        for line in page.lines:
            if repeats[line.text] == len(pages) or (line.text in around.frame and 2 * repeats[line.text] > len(pages)):
                continue
            if any(used.intersection(ancestry(owner)) for text, owner in line.pieces if has_words(text)):
                continue
            if any(re.match(pattern, line.text) for pattern in patterns):
                continue
            for holder, part in _parts(line):
                # Emphasis that happens to cover a whole line makes no other place.
                holder = next((one for one in ancestry(holder) if _is_place(one)), holder)
                if has_words(part.text) and (part.text not in said[page] or holder.tag in HEADINGS):
                    places[path_of(holder)][page][holder] = None
                    free[page].update((part.text, *(text for text, _ in part.links()[0])))
    for found in places.values():
        if len(found) >= max(2, MIN_FILL * len(pages)):
            for column in _columns_at(found, pages):
                is_free = mostly(
                    any(text.strip(" :,;|").startswith(values[0].text[:40]) for text in free[page])
                    or any(values[0].text.startswith(text.strip(" :,;|")) for text in free[page])
                    for page, values in column.cells.items()
                )
                if is_free and column.fill >= MIN_FILL and len(set(column.texts.values())) > 1:
                    yield column


def _is_place(element: Element) -> bool:
    return element.tag in BREAKS or element.tag in ("time", "b", "strong", "font") or bool(element.get("class"))


def _columns_at(found: dict[Sample, dict[Element, None]], pages: Sequence[Sample]) -> Iterator[Column]:
    holders = [holder for some in found.values() for holder in some]
    xpath = locate([(page.root, list(some)) for page, some in found.items()])
    nested = sorted({child.tag for one in holders for child in one if child.tag in BREAKS and child.tag != "br"})
    if nested:
        xpath += f"/node()[not({' or '.join(f'self::{tag}' for tag in nested)})]"
    whole = Column(Slot(select=xpath, unlabelled=True), pages, holders[0])
    counts = [len(lines_of(select(page.root, xpath))) for page in found]
    lengths = [len(value.text) for value in whole.values] or [0]
    is_list = mostly(value.uri for value in whole.values) or holders[0].tag == "li"
    usual, pages_with = Counter(counts).most_common(1)[0]
    is_steady = pages_with >= 0.7 * len(counts)
    first = whole.like(line=1)
    opens_with_prose = mostly(len(text) >= 2 * terms.PROSE for text in first.texts.values())
    if max(counts) <= 1 or (is_list and not (is_steady and holders[0].tag != "li")):
        yield whole
    elif opens_with_prose or (median(counts) > MAX_LINES and fmean(lengths) >= terms.PROSE):
        is_short = median(map(len, whole.texts.values() or [""])) <= LONG_DESCRIPTION
        yield whole.like(join=True) if is_short else first
    else:
        yield from (whole.like(line=at + 1) for at in range(min(MAX_LINES, usual if is_steady else max(counts))))


def _names_page(column: Column, page: Sample) -> float:
    """How much of what the page's <title>, tags and links call it is this slot's value."""
    value = letters(column.texts.get(page, ""))
    tagged = (meta.value for meta in page.metadata if meaning(meta)[1] == "title")
    if not value:
        return 0
    is_linked = any(letters(text) == value for text in (*page.link_texts, *tagged))
    title = letters(page.title)
    return is_linked + (0.5 + 0.5 * title.startswith(value) + len(value) / len(title) if value in title else 0)


def _is_heading(element: Element | None) -> float:
    for one in ancestry(element)[:3] if element is not None else ():
        if one.tag in HEADINGS:
            return 1 - int(one.tag[1]) / 20
        if one.tag in ("b", "strong", "big", "cite", "dt") or "font-" in (one.get("style") or "") or one.get("size"):
            return 0.5
    return 0


def _title_merit(column: Column) -> float:
    if (
        not column.texts
        or median(map(len, column.texts.values())) > MAX_TITLE
        or len(column.values) > 1.3 * len(column.cells)
    ):
        return 0
    label = read_label(column.slot.label)
    if label and label.holds not in (Holds.TITLE, Holds.NAME):
        return 0
    is_honorific = median(map(len, column.texts.values())) <= len("Professor") and column.variety < 1 / 2
    named = fmean(_names_page(column, page) for page in column.pages)
    is_wordy = mostly(not terms.is_code(text) and not terms.is_date(text) for text in column.texts.values())
    merit = 1.5 * named + _is_heading(column.element) + 0.6 * is_wordy + 0.3 / (1 + column.position)
    merit += 2.5 * bool(label and not is_honorific)
    return merit * column.fill * min(1, 0.2 + 2 * column.variety)


def _from_title_tag(pages: Sequence[Sample]) -> Column | None:
    """The <title>, without what every page's has at either end."""
    titles = [page.title for page in pages]
    if len(set(titles)) <= len(titles) / 2:
        return None
    start = titles[0][: shared_start(titles)]
    end = titles[0][len(titles[0]) - shared_start([title[::-1] for title in titles]) :]
    start, end = re.sub(r"[^|:·•»–—>-]*$", "", start), re.sub(r"^.*?(?= ?[|:·•«–—<] | - |$)", "", end, count=1)
    pattern = f"^(?:{re.escape(start)})?(.+?)(?:{re.escape(end)})?$".replace("(?:)?", "").replace("\\ ", " ")
    return Column(Slot(select="/html/head/title", match=pattern if start or end else "", unlabelled=True), pages)


def _split_dates(column: Column) -> list[Column]:
    """A line such as "Mill at dusk, 1923" holds two fields, unless the page's <title> says that it is all the title."""
    texts = column.texts
    is_pair = mostly(re.match(_DATE_AT_END, text) and not terms.is_date(text) for text in texts.values())
    is_title = mostly(letters(text) in letters(page.title) for page, text in texts.items())
    if not is_pair or is_title or column.slot.join or mostly(map(terms.is_name, texts.values())):
        return [column]
    head, tail = r"^(.+?)(?:, [^,]{0,20}\d{4}[^,]{0,12})?$", r", ([^,]{0,20}\d{4}[^,]{0,12})$"
    return [column.like(match=head), column.like(match=tail)]


def _is_navigation(column: Column, titles: dict[Sample, str], around: Surroundings) -> bool:
    """Whether it leads to the page's neighbours, or cites the page."""
    label = read_label(column.slot.label)
    if share(value.uri and around.is_sibling(value.uri) for value in column.values) > 1 / 2:
        return not (label and label.term)
    return mostly(
        "://" in text and letters(titles.get(page, "\0")) in letters(text) for page, text in column.texts.items()
    )


def _repeats(column: Column, other: Column) -> bool:
    pairs = [(letters(text), letters(other.texts.get(page, ""))) for page, text in column.texts.items()]
    return mostly(
        theirs and (ours == theirs or (len(ours) < 2 * len(theirs) and theirs in ours)) for ours, theirs in pairs
    )


def _counts_visits(column: Column) -> bool:
    """Whether it is a sentence in which only the numbers vary, as a time stamp or "Item 3 of 60" is."""
    wordings = Counter(re.sub(r"\d+", "0", text) for text in column.texts.values())
    wording, count = wordings.most_common(1)[0]
    has_words = len(re.findall(r"[^\W\d]{3,}", wording)) > 2 or (
        wording.count("0") > 1 and re.search(r"[^\W\d]{3}.*0 [^\W\dx]+ 0$", wording)
    )
    return count >= 0.9 * len(column.texts) and bool(has_words)


def _pictures(pages: Sequence[Sample], around: Surroundings) -> tuple[str, float]:
    """Where the pictures stand that differ from page to page and lead to no other item, and the share that has one."""
    shown = {page: [(image, picture_address(image, page.resolve)) for image in page.root.iter("img")] for page in pages}
    repeats = spread((url for _, url in images) for images in shown.values())
    places: dict[str, dict[Sample, list[Element]]] = defaultdict(lambda: defaultdict(list))
    verdicts: dict[str, list[bool]] = defaultdict(list)
    leaves: dict[str, list[bool]] = defaultdict(list)
    for page, images in shown.items():
        for image, url in images:
            sides = [
                int(side)
                for name in ("width", "height")
                if (side := image.get(name) or "")[:6].isdecimal() and len(side) < 6
            ]
            link = link_around(image)
            target = (link is not None and link.get("href")[0] != "#" and page.resolve(link.get("href"))) or page.url
            path = path_of(image) + ("*" if target != page.url and around.is_sibling(target) else "")
            is_own = (
                url and repeats[url] < max(MIN_PAGES, len(pages) / 2) and not 0 < max(sides, default=0) < ICON_PIXELS
            )
            if is_own and url not in around.frame:
                places[path][page].append(image)
                verdicts[path].append(repeats[url] < MIN_PAGES)
                leaves[path].append(target != page.url and not named_type(target))
    own = [path for path in places if share(verdicts[path]) > 1 / 2 and path[-1] != "*"]
    # A picture that leads to another page may be that page's, so it counts only where there is no other.
    own = [path for path in own if not mostly(leaves[path]) and len(places[path]) > MIN_FILL * len(pages)] or own
    selects = [locate([(page.root, images) for page, images in places[path].items()]) for path in own]
    weights = [{page: 1 / (1 + mostly(leaves[path])) for page in places[path]} for path in own]
    return " | ".join(dict.fromkeys(selects)), fmean(
        max((one.get(page, 0) for one in weights), default=0) for page in pages
    )


def _infer_terms(columns: Sequence[Column], found: Slots, pages: Sequence[Sample]) -> None:
    """Each term goes to the one slot that looks most like it, unless a label has given it already."""
    labelled = [column for column in columns if not column.slot.unlabelled]
    are_known = share(read_label(column.slot.label) for column in labelled) >= 1 / 2
    taken = {group_of(column.slot.term) for column in columns if column.fill >= 1 / 2}
    texts = {
        page: " ".join(one.texts.get(page, "") for one in columns if not mostly(map(terms.is_date, one.texts.values())))
        for page in pages
    }
    offers = []
    for column in columns:
        slot = column.slot
        if slot.term or not (slot.unlabelled or (column.has_company and not are_known and not read_label(slot.label))):
            continue
        values = [value.text for value in column.values]
        term, strength = terms.term_by_values(values)
        names = (
            " ".join(
                f"{one.get('class') or ''} {one.get('id') or ''}"
                for one in ancestry(column.element)[:3]
                if one.tag != "body"
            )
            if slot.unlabelled
            else ""
        )
        if (named := terms.term_by_markup(names)) and (group_of(named) != "date" or term == "date"):
            term, strength = named, 1e9 + (strength if term == named else 0)
        elif term == "creator" and len(values) > MIN_PAGES * len(column.cells):
            continue
        if group_of(term) == "date" and slot.unlabelled and terms.are_days_of_posting(values, list(texts.values())):
            slot.label = "Posted"
        elif term:
            offers.append(
                (-round(strength * (1 if term == "description" else column.fill), 1), column.position, term, column)
            )
    for _, _, term, column in sorted(offers, key=lambda offer: offer[:2]):
        if group_of(term) not in taken:
            taken.add(group_of(term))
            column.slot.term, column.slot.inferred = term, True
    tags: dict[str, list[str]] = defaultdict(list)
    for meta in (meta for page in pages for meta in page.metadata):
        if (said := meaning(meta))[1] in DATE_TERMS and said[0] not in ("citation", "dublin-core"):
            tags[meta.name].append(meta.value)
    dated = [" ".join(one.texts.get(page, "") for one in columns if one.slot.label != "Posted") for page in pages]
    found.ignored_tags = sorted(name for name, dates in tags.items() if terms.are_days_of_posting(dates, dated))


def find_slots(pages: Sequence[Sample], around: Surroundings) -> Slots:
    labels = labelled_slots(pages, around)
    labelled = [Column(one.slot, pages, None, one.has_company) for one in labels if not one.slot.labels]
    labelled = [column for column in labelled if column.cells]
    # A lone heading that stands over the page's title is the name of the section, and no label.
    labelled = [
        column
        for column in labelled
        if column.has_company
        or read_label(column.slot.label)
        or not mostly(
            len(title := letters(values[0].text)) > 3 and title in letters(page.title)
            for page, values in column.cells.items()
        )
    ]
    used = {label for one in labels for label in one.labels}
    unlabelled = [part for column in _unlabelled(pages, labelled, used, around) for part in _split_dates(column)]
    for column in labelled:
        column.slot.term = label.term if (label := read_label(column.slot.label)) else ""
    title = _choose_title(labelled, unlabelled, pages, around)
    found = Slots(titles=title.texts if title else {})
    kept = [column for column in labelled if column is title or not _is_navigation(column, found.titles, around)]
    for column in sorted(unlabelled, key=lambda column: column.position):
        others = [*kept, *filter(None, [title])]
        is_noise = _is_navigation(column, found.titles, around) or _counts_visits(column)
        if column is title or not (is_noise or any(_repeats(column, other) for other in others)):
            kept += [column] if column is title or len(kept) < len(labelled) + MAX_UNLABELLED else []
    if title and title not in kept:
        kept.insert(0, title)
    if title and title.slot.term != "title":
        title.slot.term, title.slot.inferred = "title", True
    kept.sort(
        key=lambda column: (
            column is not title and column.slot.unlabelled and column.slot.term == "title",
            column.position,
        )
    )
    _infer_terms(kept, found, pages)
    _name(kept)
    first = [title] if title and any(one.slot.term == "title" for one in kept if one is not title) else []
    found.columns = [*first, *(column for column in kept if column not in first)]
    found.fields = [column.slot for column in found.columns] + [one.slot for one in labels if one.slot.labels]
    others = [column for column in kept if column is not title]
    found.labelled = sum(column.fill for column in others if not column.slot.unlabelled)
    found.unlabelled = sum(column.fill for column in others if column.slot.unlabelled)
    found.pictures, found.picture_share = _pictures(pages, around)
    return found


def _choose_title(
    labelled: list[Column], unlabelled: list[Column], pages: Sequence[Sample], around: Surroundings
) -> Column | None:
    candidates = [column for column in (*labelled, *unlabelled) if not _is_navigation(column, {}, around)]
    best = max(candidates, key=_title_merit, default=None)
    is_named = best and (share(_names_page(best, page) for page in pages) >= 1 / 2 or best.slot.term == "title")
    if not is_named and not (best and _is_heading(best.element) > 0.9 and best.fill > 0.9 and best.variety > 1 / 2):
        tag = _from_title_tag(pages)
        if tag and not mostly(map(terms.is_code, tag.texts.values())):
            return tag
    return best if best and _title_merit(best) > 0.4 else None


def _name(columns: Sequence[Column]) -> None:
    """A slot with no label is called by its term, or else by its class, or else by its number."""
    used = {column.slot.label for column in columns}
    for column in (column for column in columns if not column.slot.label):
        word = step_of(column.element).partition(".")[2] if column.element is not None else ""
        name = column.slot.term.capitalize() or ("" if read_label(word) else "Field")
        numbered = (f"{name or 'Field'} {number}" for number in range(1, len(columns) + 2))
        is_free = column.slot.term and (name not in used or name == "Title")
        column.slot.label = name if is_free else next(one for one in numbered if one not in used)
        used.add(column.slot.label)
