"""Parts a line that holds several fields, as a caption or an entry in a bibliography does."""

import re

from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.strings import shared_start
from dewdrop.learn import terms
from dewdrop.learn.columns import Column
from dewdrop.learn.samples import MIN_FILL, MOSTLY, mostly
from dewdrop.metadata.stated import letters
from dewdrop.plan.tree import ancestry, elements
from dewdrop.plan.values import as_pattern

BEFORE_DATE, DATE_AT_END = r"^(.+?)(?:, [^,]{0,20}\d{4}[^,]{0,12})?$", r", ([^,]{0,20}\d{4}[^,]{0,12})$"
DAY_IN_LINE = (
    r"\b(\d\d?[./]\d\d?[./]\d{4}|\d{4}-\d\d-\d\d|\d\d?\.? [^\W\d]{3,}\.?,? \d{4}|[^\W\d]{3,}\.? \d\d?, \d{4})\b"
)
_OPENING_NAME = r"[^:]{0,80}?[^\W\d]{2}"
LONGEST_REFERENCE = 500  # Characters. A longer line is prose, whose italics and links are no fields.
_MARKED = "*[self::a or self::i or self::em or self::cite][normalize-space()][1]"
_BARE = r"^[\s.,:;–—-]*(.*?[\w)].*?)[\s,:;–—-]*$"


def split_line(column: Column) -> list[Column]:
    """Unless the page's <title> says that it is all the title."""
    is_title = mostly(letters(text) in letters(page.title) for page, text in column.texts.items())
    if is_title or column.slot.join or not mostly(len(values) == 1 for values in column.cells.values()):
        return [column]
    # A heading such as "Book of Alphabets: Gothic" begins with its series, and with no author.
    if column.element is not None and any(one.tag in HEADINGS for one in ancestry(column.element)):
        return _split_dates(column)
    return _split_marked(column) or _split_reference(column) or _split_dates(column)


def _split_marked(column: Column) -> list[Column]:
    """A name, then a title that is a link or in italics, and then the rest."""
    if column.slot.line or not mostly(len(text) < LONGEST_REFERENCE for text in column.texts.values()):
        return []
    marked = f"({column.slot.select.partition('/node()[')[0]})/{_MARKED}" if " | " not in column.slot.select else ""
    before = column.like(select=f"{marked}/preceding-sibling::node()", match=_BARE) if marked else None
    if not before or before.fill < MOSTLY * column.fill or not mostly(map(terms.is_name, before.texts.values())):
        return []
    title = column.like(select=marked)
    title.element = next(element for page in title.cells for element in elements(page.root, marked))
    after = column.like(select=f"{marked}/following-sibling::node()", match=_BARE, line=1)
    return [before, title, *([after] if after.fill >= MIN_FILL else [])]


def _split_dates(column: Column) -> list[Column]:
    """A line such as "Mill at dusk, 1923" holds two fields."""
    texts = column.texts
    ends = ((text, re.search(DATE_AT_END, text)) for text in texts.values())
    is_pair = mostly(end and terms.is_date(end[1]) and not terms.is_date(text) for text, end in ends)
    if is_pair:
        return [column.like(match=BEFORE_DATE), column.like(match=DATE_AT_END)]
    # A byline has its day among other words.
    days = column.like(match=DAY_IN_LINE)
    is_byline = mostly(len(text) < 2 * terms.PROSE and not terms.is_date(text) for text in texts.values())
    has_days = days.fill >= MOSTLY * column.fill and mostly(map(terms.is_date, days.texts.values()))
    return [column, days] if is_byline and has_days else [column]


def _split_reference(column: Column) -> list[Column]:
    """A line such as "Hall, Ann. Mill at dusk, 1923." holds a name and a title, and perhaps a date."""
    texts = list(column.texts.values())
    names = [match[1] for text in texts if (match := re.match(rf"({_OPENING_NAME})[.:] \S", text))]
    if len(names) < MOSTLY * len(texts):
        return []
    # A title's first words may look like a name, but seldom come again, or have a comma or an initial.
    are_people = len(set(names)) < MOSTLY * len(names) or mostly(re.search(r", |\b\w\. ", name) for name in names)
    if not (are_people and mostly(map(terms.is_name, names))):
        return []
    tail = texts[0][len(texts[0]) - shared_start([text[::-1] for text in texts]) :]
    tail = re.sub(r"^[\w)\]]*", "", tail)
    end = rf"\.?(?:{as_pattern(tail)})?$"
    date = r", ([^,]{0,20}\d{4}[^,]{0,12}?)"
    found = [f"^({_OPENING_NAME})[.:] ", f"^(?:{_OPENING_NAME}[.:] )?(.+?)(?:{date.replace('(', '(?:')})?{end}"]
    dates = column.like(match=date + end)
    has_dates = dates.fill >= MIN_FILL and mostly(map(terms.is_date, dates.texts.values()))
    return [*(column.like(match=pattern) for pattern in found), *([dates] if has_dates else [])]
