"""Finds a template's breadcrumb trail: a row of links that is the trail of its last page, with that page added."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from dewdrop.learn.samples import MIN_PAGES, Sample, mostly
from dewdrop.learn.selectors import locate, step_of
from dewdrop.plan.tree import Element, ancestry
from dewdrop.urls import key_of

MAX_CRUMBS = 12  # Archives seldom have ten levels.
MAX_WRAPPERS = 3  # Between a link and what holds the trail, as in ol/li/span/a.
TRIED_PAGES = 6

Row = list[tuple[Element, str]]
"""Links, with their addresses."""


def _rows(page: Sample) -> dict[str, list[Row]]:
    """The links of each element that has few, by the element's place. A closing link to the page itself is left out."""
    held: dict[Element, Row] = defaultdict(list)
    for link in page.root.iter("a"):
        href = (link.get("href") or "").strip()
        if href[:1] not in ("", "#") and (url := page.resolve(href)):
            for holder in ancestry(link)[1 : 1 + MAX_WRAPPERS]:
                held[holder].append((link, url))
    rows = defaultdict(list)
    for holder, row in held.items():
        if len(row) <= MAX_CRUMBS and holder.tag not in ("body", "html"):
            rows[f"{step_of(holder)}#{holder.get('id') or ''}"].append(
                row[:-1] if key_of(row[-1][1]) == key_of(page.url) else row
            )
    return rows


def find_trail(pages: Sequence[Sample], page_at: Callable[[str], Sample | None]) -> str:
    """XPath of its links. Empty if there is none."""
    rows_of = cache(_rows)

    def keys(row: Row) -> list[str]:
        return [key_of(url) for _, url in row]

    def shown_at(url: str, place: str) -> list[list[str]] | None:
        return [keys(row) for row in rows_of(page).get(place, ())] if (page := page_at(url)) else None

    def is_trail(row: Row, place: str) -> bool:
        """A menu fails, for it is the same wherever it leads."""
        steps = range(len(row) - 1, 0, -1)
        return (
            len(row) > 1
            and all(keys(row[:at]) in (shown_at(row[at][1], place) or ()) for at in steps)
            and keys(row) not in (shown_at(row[0][1], place) or ())
        )

    def trails(place: str) -> Iterator[tuple[Element, list[Element]]]:
        for page in tried:
            for row in [row for row in rows_of(page).get(place, ()) if is_trail(row, place)][:1]:
                yield page.root, [link for link, _ in row]

    tried = pages[:TRIED_PAGES]
    # A page has one trail, and many paragraphs or cells with links.
    places = (place for page in tried[:2] for place, rows in rows_of(page).items() if len(rows) <= MIN_PAGES)
    for place in dict.fromkeys(places) if len(tried) >= MIN_PAGES else ():
        found = list(trails(place))
        if mostly(page.root in dict(found) for page in tried):
            return locate(found)
    return ""
