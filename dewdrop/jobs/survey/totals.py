"""Compares the totals that a site states with the items that are held."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dewdrop.escaping import agreeing, counted
from dewdrop.model import Coverage, Doubt, Evidence, EvidenceKind, Gap, Total

_ELSEWHERE = "Look there for another way in, and crawl that address into this workspace."


@dataclass
class CountedList:
    """The pages that state one total."""

    url: str
    listed: set[Hashable] = field(default_factory=set)
    """What they list: each record's number, or the address that gave none."""
    longest: int = 0


class Totals:
    def __init__(self) -> None:
        self._lists: dict[int, CountedList] = {}

    def add(self, url: str, total: int, listed: Collection[Hashable]) -> None:
        listing = self._lists.setdefault(total, CountedList(url))
        listing.listed.update(listed)
        listing.longest = max(listing.longest, len(listed))

    @property
    def largest(self) -> int | None:
        return max(self._lists, default=None)

    def weigh(
        self, items: Collection[Hashable], copies: Mapping[Any, int], others: Iterable[Total], size: Total | None
    ) -> Coverage:
        """`copies` gives the item that each of its copies was merged into. `others` are the totals of searches."""
        coverage, held = Coverage(), len(items)
        unmet: list[Total] = []
        for total, listing in self._lists.items():
            shown = [one for one in listing.listed if one in items or one in copies]
            lost = sum(isinstance(one, str) for one in listing.listed)
            if listing.listed and (not shown or 2 * (len(shown) + lost) < len(listing.listed)):
                continue  # It is a list of something else, such as essays or subjects.
            covers = len({copies.get(one, one) for one in shown}) == held
            if (len(shown) == total and covers) or (total == held and len(shown) <= total):
                (coverage.weak_evidence if listing.longest == total else coverage.evidence).append(
                    _met(total, listing.url)
                )
            elif total > max(held, len(shown)) and listing.listed:
                unmet.append(Total(total, listing.url))
            elif total > len(shown) and (listing.listed or total > held):
                detail = f"a page counts {total:,}, and {len(shown) if listing.listed else held:,} of them were found"
                coverage.doubts.append(Doubt("total" if total > held else "list", detail, listing.url, _ELSEWHERE))
        coverage.evidence += [_met(one.count, one.url) for one in others if one.count == held]
        if unmet:
            most = max(unmet, key=lambda one: one.count)
            explanation = _missing(most, held, "a list counts")
            remedy = f"If no address is still waiting, its list may be capped. {_ELSEWHERE}"
            coverage.gaps.append(Gap("capped-list", most.count - held, most.url, remedy, explanation))
        if size:
            _weigh_size(coverage, size, held)
        return coverage


def _met(total: int, url: str) -> Evidence:
    return Evidence(EvidenceKind.STATED_TOTAL, f"the site's own count of {total:,} has been met", url)


def _missing(total: Total, held: int, who_counts: str) -> str:
    return f"{agreeing(total.count - held, 'item is', 'items are')} missing of the {total.count:,} that {who_counts}"


def _weigh_size(coverage: Coverage, size: Total, held: int) -> None:
    if size.count == held:
        coverage.evidence.append(
            Evidence(EvidenceKind.STATED_TOTAL, f"your count of {counted(held, 'item')} has been met", size.url)
        )
    elif size.count > held:
        explanation = _missing(size, held, "you count")
        coverage.gaps.append(Gap("stated-size", size.count - held, size.url, _ELSEWHERE, explanation))
    else:
        detail = f"you count {counted(size.count, 'item')} and {held:,} are held, so some of those may be no items"
        coverage.doubts.append(Doubt("total", detail, size.url, "Look through the items, or correct the size."))
