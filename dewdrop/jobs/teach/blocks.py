"""The rules for a block or a control that a user has pointed at."""

from collections.abc import Sequence

from msgspec.structs import replace

from dewdrop.errors import UsageError
from dewdrop.jobs.teach.parts import group_around, holder_of
from dewdrop.learn.example_entries import find_entries, rules_around
from dewdrop.learn.samples import MOSTLY, Sample
from dewdrop.learn.selectors import locate, says, test_for
from dewdrop.plan.model import Entries, PlannedControl
from dewdrop.plan.tree import Element, ancestry, elements, has_words, lines_of, text_of
from dewdrop.plan.values import MAX_LABEL

TELLING_LINES = 3  # Enough to know an entry by.
_PRESSED = ("a", "button", "input", "summary")


def entries_at(page: Sample, part: str, others: Sequence[Sample]) -> Entries:
    """A block of several lines is taken as it is. A single line stands for the entry around it."""
    block = holder_of(page, part)
    lines = [line.text for line in lines_of([block]) if has_words(line.text)]
    around = next(rules_around(page, block), None)
    if around and len(lines) > 1 and block in elements(page.root, around.select):
        return around
    found = find_entries([(page, lines[:TELLING_LINES])], others, None) if lines else None
    rule = found[0] if found else around
    group = group_around(page, rule, part) if rule else None
    if not (rule and group) or len(lines_of(group)) > MOSTLY * len(page.lines) or _holds_heading(group, page):
        raise UsageError(
            "The page has no other block like that one. Choose a wider or a narrower part, or a page with more items."
        )
    return rule


def _holds_heading(group: list[Element], page: Sample) -> bool:
    """What holds a page's only main heading is a part of its layout."""
    headings = list(page.root.iter("h1"))
    return len(headings) == 1 and not set(group).isdisjoint(ancestry(headings[0]))


def entries_without(page: Sample, part: str, rule: Entries | None) -> Entries:
    """The rule less one entry: by its markup if that is unusual, and otherwise by its words."""
    if not rule or not (group := group_around(page, rule, part)):
        raise UsageError("That part is not taken for an item. To speak of the whole page, use “The whole page”.")
    if group[0].tag in rule.siblings:
        raise UsageError("That block would become part of the item before it. Withhold its record instead.")
    starts, markup = elements(page.root, rule.select), f"[self::{test_for(group[:1])}]"
    is_unusual = 2 * len(elements(page.root, f"({rule.select}){markup}")) < len(starts)
    test = markup if is_unusual else says(text_of(group[0]))
    narrower = replace(rule, select=f"({rule.select})[not({test[1:-1]})]")
    if group[0] in (left := elements(page.root, narrower.select)) or not left:
        raise UsageError("Nothing tells that block from the items around it. Withhold its record instead.")
    return narrower


def control_at(page: Sample, part: str, action: str) -> PlannedControl:
    """A link to the next page changes its place from page to page, and so is known by its words if it can be."""
    holder = holder_of(page, part)
    control = next((one for one in ancestry(holder) if one.tag in _PRESSED), holder)
    words = text_of(control)
    if action == "next" and "next" in (control.get("rel") or "").split():
        return PlannedControl(
            select=f"//{test_for([control]).partition('[')[0]}[contains(@rel, 'next')]", action=action
        )
    if 0 < len(words) <= MAX_LABEL and not any(map(str.isdigit, words)):
        select = f"//{test_for([control])}{says(words)}"
        if control in elements(page.root, select):
            return PlannedControl(select=select, action=action)
    return PlannedControl(select=locate([(page.root, [control])]), action=action)
