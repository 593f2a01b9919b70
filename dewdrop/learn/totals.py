"""Finds the number that a site gives for a list, by where it stands and how it behaves, in any language."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from dewdrop.learn.lists import find_runs
from dewdrop.learn.samples import MIN_PAGES, Sample, mostly
from dewdrop.learn.selectors import locate, path_of
from dewdrop.learn.terms import YEAR
from dewdrop.plan.apply import Findings
from dewdrop.plan.model import Slot
from dewdrop.plan.tree import Element, Line, ancestry
from dewdrop.plan.values import as_pattern, numbers_in

MAX_LINE = 120  # Characters. A longer line is prose, whose numbers may count anything.
NEARBY_LINES = 12  # Sorting, paging and view controls may stand between a list and its total.
MAX_WORDS, MAX_NUMBERS = 12, 3  # As in "Page 1 of 3: 60 records found". With no list beside it, a total stands alone.
_NUMBERS = r"\d[\d,.'’]*(?: \d{3})*"
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}|\d:\d\d")
_SET_OFF = re.compile(r"[(\[][^)\]]*\d[^)\]]*[)\]]|[:：=] ?\d[\d,.]*$|\d ?[^\W\d]")


class Count(NamedTuple):
    number: int
    is_range: bool
    """It comes with the numbers of the first and last entries shown, as in "21 to 40 of 60"."""


def count_in(text: str, entries: int, is_answer: bool = False) -> Count | None:
    """What a line would count, if it were the total of a list that shows so many entries.

    `is_answer` says that a search brought the line up, so that a number at its end is no box's or volume's.
    """
    if len(text) > MAX_LINE or _DATE_OR_TIME.search(text) or not (numbers := numbers_in(text)[:6]):
        return None
    for one, two, three in zip(numbers, numbers[1:], numbers[2:], strict=False):
        for first, last, total in ((one, two, three), (two, three, one)):
            if first <= last <= total and last - first + 1 == entries and ((first - 1) % entries == 0 or last == total):
                return Count(total, True)
    largest = max(numbers)
    is_short = text.count(" ") < MAX_WORDS and len(numbers) <= (MAX_NUMBERS if entries else 1)
    if largest < max(1, entries) or not (is_answer or _SET_OFF.search(text)) or not is_short:
        return None
    # A year counts only where it opens its line, as in "1923 photographs", or is the number of entries.
    is_year = YEAR.fullmatch(str(largest)) and str(largest) in text
    opens = re.match(rf"\W*{largest} [^\W\d]+\W*$", text)
    return None if is_year and largest != entries and not opens else Count(largest, False)


def lines_beside(page: Sample, listed: Collection[Element]) -> Iterator[Line]:
    """The lines just before and after a list's entries, the nearest first. With no list, all of the page's."""
    inside = [at for at, line in enumerate(page.lines) if any(one in listed for one in ancestry(line.holder))]
    if not inside:
        yield from page.lines
        return
    yield from reversed(page.lines[max(0, inside[0] - NEARBY_LINES) : inside[0]])
    yield from page.lines[inside[-1] + 1 : inside[-1] + 1 + NEARBY_LINES]


def _wording(text: str, number: int) -> str:
    """A pattern for a total, with the words on either side of it."""
    found = [match for match in re.finditer(_NUMBERS, text) if numbers_in(match[0].rstrip(",."))[-1:] == [number]]
    if not found:
        return ""
    before = re.search(r"[^\W\d]*\W*$", text[: found[-1].start()])
    after = re.match(r"\W*[^\W\d]{0,3}", text[found[-1].end() :])
    assert before and after
    start = as_pattern(before[0]) if found[-1].start() else "^"
    return f"{start}({_NUMBERS}){as_pattern(after[0])}"


def find_total(lists: Mapping[Sample, Sequence[Sequence[Element]]], frame: Collection[str]) -> Slot | None:
    """`lists` gives the elements of each entry on each of a template's pages."""
    places: dict[tuple[str, str], list[tuple[Sample, Line, Count]]] = defaultdict(list)
    for page, entries in lists.items():
        for line in lines_beside(page, {element for entry in entries for element in entry}):
            count = count_in(line.text, len(entries)) if line.text not in frame else None
            if count and any(map(str.isdigit, line.links()[1])) and (wording := _wording(line.text, count.number)):
                places[path_of(line.holder), wording].append((page, line, count))

    def merit(found: list[tuple[Sample, Line, Count]]) -> float:
        numbers = [count.number for _, _, count in found]
        agrees = [count.is_range or count.number == len(lists[page]) for page, _, count in found]
        # A number that differs on every page and never fits its list is that of a box, a volume or the like.
        if len(found) >= MIN_PAGES and not any(agrees) and len(set(numbers)) == len(numbers):
            return 0
        return len(found) * (1 + 2 * mostly(count.is_range for _, _, count in found) + sum(agrees) / len(found))

    best = max(places, key=lambda place: merit(places[place]), default=None)
    if not best or not merit(places[best]):
        return None
    holders: dict[Element, list[Element]] = defaultdict(list)
    for page, line, _ in places[best]:
        holders[page.root].append(line.holder)
    return Slot(select=locate(list(holders.items())), match=best[1])


def read_lone_list(page: Sample) -> Findings:
    """The links and total of a page that has no template to be compared with."""
    if not (run := next((run for run in find_runs([page]) if run.links), None)):
        return Findings()
    beside = lines_beside(page, {element for entry in run.entries for element in entry.elements})
    counts = (count_in(line.text, len(run.entries)) for line in beside if any(map(str.isdigit, line.links()[1])))
    count = max(filter(None, counts), key=lambda count: count.is_range, default=None)
    return Findings(links=[url for _, _, url in run.links], total=count.number if count else None)
