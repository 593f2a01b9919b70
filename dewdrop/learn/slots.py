"""Finds a template's slots by comparing its pages, and gives each a label and a term."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from statistics import median

from dewdrop.learn import terms
from dewdrop.learn.columns import Column
from dewdrop.learn.labels import labelled_slots
from dewdrop.learn.pictures import find_pictures
from dewdrop.learn.samples import MIN_PAGES, Sample, Surroundings, mostly, share
from dewdrop.learn.title import choose_title
from dewdrop.learn.unlabelled import unlabelled_columns
from dewdrop.metadata.labels import read_label
from dewdrop.metadata.stated import DATE_TERMS, group_of, letters, meaning
from dewdrop.plan.model import Slot

MAX_UNLABELLED = 20  # The rest of a page with more is left to its text.
LONG_TEXT = 5000  # Characters of a page, from which it is an article rather than a record.
POSTED = "Posted"
_BY_MARKUP = 10  # Added to a slot's strength, which is otherwise at most 1.


@dataclass
class Slots:
    """What the pages of one template hold."""

    columns: list[Column] = field(default_factory=list)
    title: Column | None = None
    other_labels: list[Slot] = field(default_factory=list)
    """They read the labels that the sampled pages did not have, and name those to leave."""
    pictures: str | None = None
    picture_share: float = 0
    ignored_tags: list[str] = field(default_factory=list)
    passages: list[Column] = field(default_factory=list)
    """Those of the columns that are only parts of a long text, and so no fields."""

    @property
    def fields(self) -> list[Slot]:
        return [*(column.slot for column in self.columns if column not in self.passages), *self.other_labels]

    @property
    def labelled(self) -> float:
        """How many labelled fields a page fills, on average, besides its title."""
        own = (one for one in self.columns if one is not self.title and not one.slot.unlabelled)
        return sum(one.fill for one in own if one.has_company or len(set(one.texts.values())) > 1)

    @property
    def unlabelled(self) -> float:
        return sum(one.fill for one in self.columns if one is not self.title and one.slot.unlabelled)


def find_slots(pages: Sequence[Sample], around: Surroundings) -> Slots:
    labels = labelled_slots(pages, around)
    every = [Column(one.slot, pages, None, one.has_company) for one in labels if not one.slot.labels]
    labelled = [column for column in every if column.cells and not _heads_title(column)]
    labelled = [
        one
        for one in labelled
        if not all(value.text in around.frame for value in one.values) or one.slot.label not in around.frame
    ]
    unlabelled = unlabelled_columns(pages, labelled, {label for one in labels for label in one.labels}, around)
    for column in labelled:
        column.slot.term = label.term if (label := read_label(column.slot.label)) else ""
    columns = [column for column in (*labelled, *unlabelled) if not column.leads_to_siblings(around)]
    found = Slots(title=choose_title(columns, pages), other_labels=[one.slot for one in labels if one.slot.labels])
    if (title := found.title) and title.slot.term != "title":
        title.slot.term, title.slot.inferred = "title", True
    found.columns = _telling(columns, title)
    if found.other_labels:
        kept = {column.slot.label for column in found.columns}
        left = dict.fromkeys(column.slot.label for column in every if column.cells and column.slot.label not in kept)
        found.other_labels += [Slot(label=label, omit=True) for label in left]
    _infer_terms(found.columns, pages)
    if median(sum(len(line.text) for line in page.lines) for page in pages) > LONG_TEXT:
        found.passages = [column for column in found.columns if column is not title and _is_passage(column)]
    _name([column for column in found.columns if column not in found.passages])
    found.ignored_tags = _posting_tags(found.columns, pages)
    found.pictures, found.picture_share = find_pictures(pages, around)
    return found


def _is_passage(column: Column) -> bool:
    """A quotation, a list or a footnote, which a text has where it happens to need one."""
    if not column.slot.unlabelled or (column.slot.term and column.fill >= 1 / 2):
        return False
    is_short = mostly(len(values) == 1 and len(values[0].text) < 2 * terms.PROSE for values in column.cells.values())
    return not is_short or column.fill < 1 / 2


def _heads_title(column: Column) -> bool:
    """A lone heading that stands over the page's title is the name of the section, and no label."""
    firsts = ((letters(values[0].text), letters(page.title)) for page, values in column.cells.items())
    is_title = mostly(len(value) > MIN_PAGES and value in title for value, title in firsts)
    return is_title and not column.has_company and not read_label(column.slot.label)


def _telling(columns: Sequence[Column], title: Column | None) -> list[Column]:
    """In the page's order, without a citation of the page or what only repeats another slot."""

    def cites(column: Column) -> bool:
        titles = title.texts if title else {}
        texts = ((text, letters(titles.get(page, ""))) for page, text in column.texts.items())
        is_plain = not column.slot.term and not column.slot.unlabelled
        return mostly(name and name in letters(text) and (is_plain or "://" in text) for text, name in texts)

    own = sorted((one for one in columns if one is not title and not cites(one)), key=lambda one: one.position)
    kept = [*filter(None, [title]), *(column for column in own if not column.slot.unlabelled)]
    most = len(kept) + MAX_UNLABELLED
    for column in own:
        if column.slot.unlabelled and len(kept) < most and not any(column.repeats(other) for other in kept):
            kept.append(column)
    # The first title that a page fills is the item's.
    is_first = title and (title.slot.unlabelled or any(one.slot.term == "title" for one in own))
    return sorted(kept, key=lambda column: (not (is_first and column is title), column.position))


def _offers(columns: Sequence[Column], pages: Sequence[Sample]) -> Iterator[tuple[float, str, Column]]:
    """A term for each slot that has none, with how strongly its values or its markup suggest it."""
    # Where the table knows most of a site's labels, one that it does not know means something else.
    are_known = share(read_label(column.slot.label) for column in columns if not column.slot.unlabelled) >= 1 / 2
    for column in columns:
        slot, values = column.slot, [value.text for value in column.values]
        if slot.term or not (slot.unlabelled or (column.has_company and not are_known and not read_label(slot.label))):
            continue
        term, strength = terms.term_by_values(values)
        if (named := terms.term_by_markup(column.element)) and (group_of(named) != "date" or term == "date"):
            term, strength = named, _BY_MARKUP + (strength if term == named else 0)
        elif term == "creator" and len(values) > MIN_PAGES * len(column.cells):
            continue
        others = _texts([one for one in columns if one is not column], pages)
        if group_of(term) == "date" and slot.unlabelled and terms.are_days_of_posting(values, others):
            slot.label = POSTED
        elif term:
            yield strength * column.fill, term, column


def _texts(columns: Sequence[Column], pages: Sequence[Sample]) -> list[str]:
    return [" ".join(column.texts.get(page, "") for column in columns) for page in pages]


def _infer_terms(columns: Sequence[Column], pages: Sequence[Sample]) -> None:
    """Each term goes to the one slot that looks most like it, unless a label has given it already."""
    taken = {group_of(column.slot.term) for column in columns if column.fill >= 1 / 2}
    # Of slots that look about equally like it, the first on the page has it.
    for _, term, column in sorted(_offers(columns, pages), key=lambda one: (-round(one[0], 1), one[2].position)):
        if group_of(term) not in taken:
            taken.add(group_of(term))
            column.slot.term, column.slot.inferred = term, True


def _posting_tags(columns: Sequence[Column], pages: Sequence[Sample]) -> list[str]:
    """The tags in which a blog's software gives the day of posting, above an older object."""
    dates: dict[str, list[str]] = defaultdict(list)
    for meta in (meta for page in pages for meta in page.metadata):
        vocabulary, term, _ = meaning(meta)
        dates[meta.name] += [meta.value] if term in DATE_TERMS and vocabulary not in ("citation", "dublin-core") else []
    texts = _texts([column for column in columns if column.slot.label != POSTED], pages)
    return sorted(name for name, values in dates.items() if terms.are_days_of_posting(values, texts))


def _name(columns: Sequence[Column]) -> None:
    """A slot with no label is called by its term, or else by a number."""
    used = {column.slot.label for column in columns}
    for slot in (column.slot for column in columns if not column.slot.label):
        name = slot.term.capitalize()
        numbered = (f"{name or 'Field'} {number}" for number in count(1))
        is_free = name and (name not in used or slot.term == "title")
        slot.label = name if is_free else next(label for label in numbered if label not in used)
        used.add(slot.label)
