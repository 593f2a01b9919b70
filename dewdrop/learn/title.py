"""Chooses which of a template's slots is the title."""

import re
from collections.abc import Sequence
from statistics import fmean, median

from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.strings import shared_start
from dewdrop.learn import terms
from dewdrop.learn.columns import Column
from dewdrop.learn.samples import Sample, mostly, share
from dewdrop.metadata.labels import Holds, read_label
from dewdrop.metadata.stated import letters, meaning
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import ancestry
from dewdrop.plan.values import as_pattern

USUAL_TITLE = 300  # Characters. Longer values are descriptions, unless they are labelled as titles.
HONORIFIC = len("Professor")  # Beside a person's name, "Title" is Dr or the like.
# What each sign of a title counts for. A heading counts about 1. They were set with benchmarks/corpus.py.
LABELLED, NAMES_PAGE, WORDY, LINKED, FIRST, OTHER_FIELD = 2.5, 1.5, 0.6, 0.5, 0.4, 0.5
LEAST_MERIT = 0.4


def _names_page(column: Column, page: Sample) -> float:
    """How much of what the page's <title>, tags and links call it is this slot's value."""
    if not (value := letters(column.texts.get(page, ""))):
        return 0
    tagged = (meta.value for meta in page.metadata if meaning(meta)[1] == "title")
    is_called = any(letters(text) == value for text in (*page.link_texts, *tagged))
    title = letters(page.title)
    return is_called + ((1 + title.startswith(value)) / 2 + len(value) / len(title) if value in title else 0)


def _prominence(column: Column) -> float:
    for one in ancestry(column.element)[:3] if column.element is not None else ():
        if one.tag in HEADINGS:
            return 1 - int(one.tag[1]) / 20
        if one.tag in ("b", "strong", "big", "cite", "dt") or "font-" in (one.get("style") or ""):
            return 1 / 2
    return 0


def _merit(column: Column) -> float:
    label, texts = read_label(column.slot.label), list(column.texts.values())
    if not texts or (label and label.holds not in (Holds.TITLE, Holds.NAME)):
        return 0
    length = median(map(len, texts))
    if not label and (length > USUAL_TITLE or not mostly(len(values) == 1 for values in column.cells.values())):
        return 0
    merit = (
        LABELLED * bool(label and (length > HONORIFIC or column.variety >= 1 / 2))
        + NAMES_PAGE * fmean(_names_page(column, page) for page in column.pages)
        + _prominence(column)
        + WORDY * mostly(not terms.is_code(text) and not terms.is_date(text) for text in texts)
        + LINKED * (mostly(value.uri for value in column.values) and not column.pages[0].title)
        + FIRST * (1 - column.position)
        - OTHER_FIELD * bool(terms.term_by_markup(column.element))
        - OTHER_FIELD * (column.slot.unlabelled and bool(column.slot.match) and mostly(map(terms.is_name, texts)))
    )
    # A reference number is the title only for want of any words.
    merit *= 1 / 2 if not label and mostly(map(terms.is_code, texts)) else 1
    return merit * column.fill * min(1, 0.2 + 2 * column.variety)


def _from_title_tag(pages: Sequence[Sample]) -> Column | None:
    """The <title>, without the parts that every page's has at either end."""
    titles = [page.title for page in pages]
    if len(set(titles)) <= len(titles) / 2:
        return None
    start = re.sub(r"[^|:·•»–—>-]*$", "", titles[0][: shared_start(titles)])
    end = titles[0][len(titles[0]) - shared_start([title[::-1] for title in titles]) :]
    end = re.sub(r"^.*?(?= ?[|:·•«–—<] | - |$)", "", end, count=1)
    before, after = (f"(?:{as_pattern(part)})?" if part else "" for part in (start, end))
    pattern = f"^{before}(.+?){after}$" if start or end else ""
    return Column(Slot(select="/html/head/title", match=pattern, unlabelled=True), pages)


def choose_title(columns: Sequence[Column], pages: Sequence[Sample]) -> Column | None:
    best = max(columns, key=_merit, default=None)
    if best and _merit(best) <= LEAST_MERIT:
        best = None
    if best and (best.slot.term == "title" or share(_names_page(best, page) for page in pages) >= 1 / 2):
        return best
    is_heading = best and _prominence(best) > 0.9 and best.fill > 0.9 and best.variety > 1 / 2
    tag = None if is_heading else _from_title_tag(pages)
    if tag and not mostly(map(terms.is_code, tag.texts.values())):
        return tag
    # A plain first line is the title only where pages have no <title> of their own.
    return best if best and (_prominence(best) or len({page.title for page in pages}) == 1) else None
