"""Withholds whatever is, or may be, the same item as a withheld record."""

from collections.abc import Collection, Iterable
from itertools import islice

from sqlalchemy import ColumnElement, func, select, update

from dewdrop.analysis.sameness import DOUBTFUL_PAGE, DOUBTFUL_ROW, is_copy
from dewdrop.model import FoundBy, Hold, Reason, now
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import records, requests
from dewdrop.store.search import Search
from dewdrop.store.shortlist import Shortlist
from dewdrop.store.versions import ItemVersion, moved_to, versions
from dewdrop.store.workspace import Workspace

PROBES, PROBE_WORDS = 5, 5  # A near copy is found by phrases from all through the text, of which one must be intact.
PROBE_HITS = 200  # A phrase that more records have is the site's own.
Holds = dict[int, tuple[Hold, int]]
"""By record, why it is held and for which other."""
_BATCH = 500
_IS_WITHHELD = records.c.withheld.is_(True)
_WITHHELD = Prepared(select(func.count(), func.sum(records.c.number)).where(_IS_WITHHELD, records.c.hold == ""))
_REDIRECTED = (
    select(records.c.number)
    .join(requests, (requests.c.crawl == records.c.crawl) & (requests.c.key == records.c.key))
    .where(_IS_WITHHELD, requests.c.reason == Reason.REDIRECTED.value)
)


class HoldFinder:
    def __init__(self, workspace: Workspace) -> None:
        self._db, self._search = workspace.db, Search(workspace.db, workspace.catalogue)
        self._withheld: list[ItemVersion] = []
        self._shortlist = Shortlist([])
        self._stamp: object = None

    def _numbers(self, condition: ColumnElement[bool]) -> set[int]:
        return {number for (number,) in self._db.rows(select(records.c.number).where(condition))}

    def _some(self, numbers: Iterable[int]) -> Iterable[ItemVersion]:
        remaining = iter(sorted(numbers))
        while batch := list(islice(remaining, _BATCH)):
            yield from versions(self._db, records.c.number.in_(batch))

    def screen(self, numbers: Collection[int]) -> None:
        """For records that a crawl is storing, in the same transaction, so that none is public for an instant."""
        if not numbers or not (stamp := tuple(self._db.rows(_WITHHELD)[0]))[0]:
            return
        if stamp != self._stamp:
            self._stamp, self._withheld = stamp, list(versions(self._db, _IS_WITHHELD))
            self._shortlist = Shortlist(self._withheld)
        # A record that is held already stays held for the same one.
        free = set(numbers) - self._numbers(_IS_WITHHELD & (records.c.hold != ""))
        self._store(self._match(free, self._withheld, self._shortlist))

    def spread(self, numbers: Collection[int]) -> None:
        """Hold the copies of records that have just been withheld."""
        self._store(self._closure(list(self._some(numbers)), set(), self._numbers(_IS_WITHHELD)))

    def review(self) -> None:
        """Find every hold afresh. One that has lost its reason lasts until a curator ends it, or what it is for."""
        columns = select(records.c.number, records.c.hold, records.c.held_for).where(_IS_WITHHELD)
        held = {row.number: (Hold(row.hold), row.held_for) for row in self._db.rows(columns) if row.hold}
        own = list(versions(self._db, _IS_WITHHELD & (records.c.hold == "")))
        standing, lasting = {one.number for one in own}, Holds()
        waiting = {one.number: one for one in self._some(held) if not one.correction.is_released}
        # Once the withheld item is found again elsewhere, there is no more doubt that another may be it.
        found_again = {one.number for one in own if one.row.successor}
        waiting = {n: one for n, one in waiting.items() if held[n][0] != Hold.DOUBT or held[n][1] not in found_again}
        while tied := [number for number in waiting if held[number][1] in standing]:
            own += map(waiting.pop, tied)
            lasting |= {number: held[number] for number in tied}
            standing.update(tied)
        found = self._closure(own, held.keys() - standing, standing)
        self._store(found, ended=held.keys() - lasting.keys() - found.keys())

    def part(self, numbers: Collection[int]) -> None:
        """A curator has said that these are no copies, so a hold between one of them and another must be found anew."""
        is_tied = records.c.number.in_(numbers) | records.c.held_for.in_(numbers)
        self._db.write(update(records).where(is_tied, records.c.hold == Hold.COPY.value).values(held_for=None))

    def _closure(self, sources: list[ItemVersion], suspects: set[int], settled: set[int]) -> Holds:
        """Held records are in no search index, so the caller names them as `suspects`."""
        found: Holds = {}
        while sources:
            candidates = (suspects | self._neighbours(sources)) - found.keys() - settled
            new = self._match(candidates, sources, Shortlist(sources))
            found |= new
            sources = list(self._some(new))
        return found

    def _neighbours(self, sources: list[ItemVersion]) -> set[int]:
        column, found = records.c, set[int]()
        since: dict[str, int] = {}
        for source in sources:
            row = source.row
            since[row.crawl] = min(row.seen_generation, since.get(row.crawl, row.seen_generation))
            found |= self._numbers((column.content_hash == row.content_hash) | (column.part_of == row.number))
            found |= self._numbers(column.duplicate_group == (row.duplicate_group or row.number))
            found |= {number for number in (row.similar_to, row.duplicate_group) if number}
            features = source.analysed or source.raw
            words = features.text.split()
            starts = range(0, len(words), max(PROBE_WORDS, len(words) // PROBES))
            for probe in (features.title, *(" ".join(words[at : at + PROBE_WORDS]) for at in starts)):
                found.update(self._search.with_phrase(probe, PROBE_HITS))
        for crawl, generation in since.items():
            found |= self._numbers((column.crawl == crawl) & (column.changed_generation > generation))
        return found

    def _match(self, numbers: Iterable[int], sources: list[ItemVersion], shortlist: Shortlist) -> Holds:
        moves = self._moves(sources)
        found = {}
        for one in self._some(numbers):
            if one.correction.withheld or one.correction.is_released:
                continue
            near = (*filter(None, [moves.get(one.row.key)]), *shortlist.near(one))
            others = (source for source in near if source.number != one.number)
            reasons = ((_reason(one, source, moves.get(one.row.key) is source), source.number) for source in others)
            if match := next(((hold, number) for hold, number in reasons if hold), None):
                found[one.number] = match
        return found

    def _moves(self, sources: list[ItemVersion]) -> dict[str, ItemVersion]:
        """By the key that each now redirects to."""
        redirected = {number for (number,) in self._db.rows(_REDIRECTED)}
        return {moved_to(self._db, one): one for one in sources if one.number in redirected}

    def _store(self, found: Holds, ended: Collection[int] = ()) -> None:
        changed = []
        for number in (*found, *ended):
            hold, source = found.get(number, ("", None))
            row, is_held = update(records).where(records.c.number == number), number in found
            self._db.write(row.values(hold=str(hold), held_for=source))
            if self._db.write(row.where(records.c.withheld != is_held).values(withheld=is_held, changed=now())):
                changed.append(number)
        self._search.reindex(changed)
        self._search.refresh_mentions(changed)


def _reason(one: ItemVersion, source: ItemVersion, is_redirect: bool) -> Hold | None:
    row, withheld = one.row, source.row
    if row.part_of == withheld.number:
        return Hold.FILE
    if row.content_hash == withheld.content_hash:
        return Hold.COPY
    # A file may have the same text as its item's page, and an item outlasts the withholding of a file.
    if withheld.part_of == row.number:
        return None
    is_split = one.correction.is_distinct or source.correction.is_distinct
    is_grouped = (row.similar_to or row.number) == (withheld.similar_to or withheld.number)
    if not is_split and (is_grouped or is_copy(*one.beside(source), not (one.analysed and source.analysed))):
        return Hold.COPY
    least = DOUBTFUL_ROW if FoundBy(withheld.source).has_no_page else DOUBTFUL_PAGE
    if one.came_after(source) and not withheld.successor and (is_redirect or one.likeness_to(source) >= least):
        return Hold.DOUBT
    return None
