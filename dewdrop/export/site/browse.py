"""The site's lists: all items, the essays, each series, and items by subject, creator, date and place."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any

from slugify import slugify

from dewdrop.export.site.addresses import ALL_ITEMS
from dewdrop.export.site.lookup import Lookup
from dewdrop.export.site.pages import PageWriter
from dewdrop.export.site.series import Series
from dewdrop.export.site.summary import Card, RecordSummary, Summaries
from dewdrop.metadata.edtf import years
from dewdrop.metadata.stated import DATE_TERMS
from dewdrop.model import Record, RecordKind, StatedField, digest

CARDS_A_PAGE, VALUES_A_PAGE, SHOWCASE = 60, 500, 12
MAX_VALUE = 200  # Characters. A longer value is a note, and no heading to browse by.
MAX_DECADES = 10
HEADINGS = {"subject": "Subjects", "creator": "Creators", "date": "Decades", "place": "Places"}
_FACET_OF = {"subject": "subject", "creator": "creator", "coverage": "place", "spatial": "place"}


def _list_of(facet: str, value: str) -> str:
    return f"browse/{facet}/{slugify(value, max_length=50)}-{digest(value)[:8]}"


def _headings(record: Record, stated: StatedField) -> list[tuple[str, str]]:
    if record.kind != RecordKind.ITEM:
        return []
    if stated.term in DATE_TERMS and (span := years(record.edtf.get(stated.value, ""))):
        return [("date", f"{decade}0s") for decade in range(span[0] // 10, span[1] // 10 + 1)[:MAX_DECADES]]
    return (
        [(_FACET_OF[stated.term], stated.value)] if stated.term in _FACET_OF and len(stated.value) <= MAX_VALUE else []
    )


def headings_of(record: Record) -> list[tuple[str, str]]:
    return sorted({heading for stated in record.fields for heading in _headings(record, stated)})


def list_for(record: Record, stated: StatedField) -> str:
    """The page of the items that share a value, if there is one."""
    headings = _headings(record, stated)
    return _page(_list_of(*headings[0]), 1) if headings else ""


def _page(stem: str, number: int) -> str:
    return f"{stem}{f'.{number}' if number > 1 else ''}.html"


class Lists:
    """Each holds only the numbers of its records."""

    def __init__(self, summaries: Summaries, lookup: Lookup, pages: PageWriter) -> None:
        self._summaries, self._lookup, self._pages = summaries, lookup, pages
        self._items, self._essays = array("q"), array("q")
        self._values: dict[str, dict[str, array[int]]] = {facet: defaultdict(lambda: array("q")) for facet in HEADINGS}
        self._pictured: list[int] = []

    def add(self, summary: RecordSummary) -> None:
        (self._items if summary.is_item else self._essays).append(summary.number)
        for facet, value in summary.headings:
            self._values[facet][value].append(summary.number)
        if summary.is_item and summary.card.picture and len(self._pictured) < SHOWCASE:
            self._pictured.append(summary.number)

    def _card(self, member: int | Series) -> Card:
        if isinstance(member, int):
            return self._summaries[member].card
        count = self._pages.words("Contents: {count}", count=self._pages.words.number(len(member.members)))
        return Card(member.page, member.title, count, self._card(member.members[0]).picture)

    def showcase(self) -> list[Card]:
        return list(map(self._card, self._pictured or (self._items or self._essays)[:SHOWCASE]))

    def ways(self) -> list[tuple[str, str, int]]:
        """The heading, page and length of each list that the home page offers."""
        _, top = self._pages.words, self._lookup.arrangement.top
        ways = [
            (_("Series"), top.page, len(top.members)),
            *((_(heading), f"browse/{facet}.html", len(self._values[facet])) for facet, heading in HEADINGS.items()),
            (_("Essays and pages"), "browse/essays.html", len(self._essays)),
        ]
        return [(_("Items"), ALL_ITEMS, len(self._items)), *(way for way in ways if way[2])]

    def count(self) -> int:
        """How many pages of cards `write` makes, which is nearly all."""
        series = (one.members for one in self._lookup.arrangement.all.values())
        headed = (members for values in self._values.values() for members in values.values())
        lists: list[Sized] = [self._items, self._essays, *series, *headed]
        return sum(-(-len(members) // CARDS_A_PAGE) for members in lists)

    def write(self) -> Iterator[str]:
        """Yields each page as it is written."""
        _, arrangement = self._pages.words, self._lookup.arrangement
        yield from self._paged("browse/items", _("All items"), self._items, self._card)
        if self._essays:
            yield from self._paged("browse/essays", _("Essays and pages"), self._essays, self._card)
        if arrangement.all:
            yield from self._paged(arrangement.top.stem, _("Series"), arrangement.top.members, self._card)
        for series in arrangement.all.values():
            trail = [(_("Series"), arrangement.top.page), *series.trail[:-1]]
            about = self._lookup.old.record_page(series.url)
            yield from self._paged(series.stem, series.title, series.members, self._card, trail=trail, about=about)
        for facet, values in self._values.items():
            ordered = sorted(values, key=lambda value: value.zfill(5) if facet == "date" else slugify(value) or value)
            titles = {value: _("{year}s", year=value[:-1]) if facet == "date" else value for value in ordered}
            if values:
                entries = [(titles[one], _page(_list_of(facet, one), 1), len(values[one])) for one in ordered]
                yield from self._paged(f"browse/{facet}", _(HEADINGS[facet]), entries, None)
            trail = [(_(HEADINGS[facet]), f"browse/{facet}.html")]
            for value in ordered:
                yield from self._paged(_list_of(facet, value), titles[value], values[value], self._card, trail=trail)

    def _paged(
        self, stem: str, title: str, entries: Sequence[Any], card: Callable[[Any], Card] | None, **values: object
    ) -> Iterator[str]:
        size = CARDS_A_PAGE if card else VALUES_A_PAGE
        last = max(1, -(-len(entries) // size))
        for page in range(1, last + 1):
            near = {1, last, *(n for step in (0, 1, 2, 10, 100) for n in (page - step, page + step) if 1 <= n <= last)}
            part = entries[(page - 1) * size : page * size]
            shown = {"cards": list(map(card, part))} if card else {"headings": part}
            pages = [(number, _page(stem, number)) for number in sorted(near)]
            path = _page(stem, page)
            self._pages.write(
                "list.html", path, title=title, total=len(entries), page=page, pages=pages, **shown, **values
            )
            yield path
