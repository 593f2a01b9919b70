"""A workspace's plan, what the user has ruled in it, and what it found on each page."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping
from zlib import crc32

from msgspec import Struct, convert, to_builtins
from sqlalchemy import Boolean, Column, Integer, Table, bindparam, func, select, update

from dewdrop.model import Doubt, RecordKind
from dewdrop.plan.apply import Findings
from dewdrop.plan.lessons import with_lessons
from dewdrop.plan.model import Entries, Plan, TemplateKind
from dewdrop.store.database import Database, Row
from dewdrop.store.decisions import Decisions
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import Packed, contents, metadata, records, text_column
from dewdrop.store.state import StateStore

PLAN = "plan"
"""The state topic of `settings`, `plan` and `survey`."""
MEDIA_SLOTS = "media slots"
"""That of the slots learned in the browser, by the address of one page of each kind."""
SAMPLES = 40  # Of a template's pages, so many are kept at hand to try a lesson on.

page_findings = Table(
    "page_findings",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    text_column("fingerprint"),
    Column("copy_of", Integer, index=True),
    text_column("why"),
    Column("findings", Packed(Findings), nullable=False),
    Column("is_list", Boolean, nullable=False),
)
_FOUND_ON = Prepared(select(page_findings).where(page_findings.c.number == bindparam("record")))
_SET_KIND = update(records).where(records.c.number == bindparam("record"))
_SET_COPY = update(page_findings).where(page_findings.c.number == bindparam("record"))


class Found(Struct):
    """What the plan found on one record's page."""

    findings: Findings
    fingerprint: str = ""
    """Of the page and of its template. While that stays the same, so do the findings."""
    copy_of: int | None = None
    why: str = ""
    """It was merged into that record."""


def _found(row: Row) -> Found:
    return Found(row.findings, row.fingerprint, row.copy_of, row.why)


class Census(Struct):
    """The pages of one template."""

    pages: int = 0
    items: int = 0
    samples: list[int] = []


class Survey(Struct):
    """What the plan showed of the whole site, when it was last learned."""

    inputs: str = ""
    """A digest of the pages and rules that it was made from. Empty while a crawl is under way."""
    records: int = 0
    """How many the workspace held."""
    pages: int = 0
    items: int = 0
    entries: int = 0
    """Those of the items that a crawl has yet to make records of."""
    total: int | None = None
    """The largest that the site states."""
    templates: dict[str, Census] = {}
    questions: list[Doubt] = []
    proposed: dict[str, Entries] = {}
    """By template, the entries that a question is about."""
    rules: str = ""
    """A digest of the user's rules."""

    def count(self, template: str, number: int, items: int) -> None:
        census = self.templates.setdefault(template, Census())
        census.pages, census.items = census.pages + 1, census.items + items
        # A fair sample, and the same one whatever the order of counting.
        census.samples = heapq.nsmallest(SAMPLES, [*census.samples, number], key=lambda one: crc32(str(one).encode()))


class Plans:
    def __init__(self, db: Database, state: StateStore) -> None:
        self._db, self._state = db, state
        self._put = db.upsert(page_findings)

    def settings(self) -> Plan:
        """The item pattern and the labels, as options and the Fields screen have set them."""
        return convert(self._state.get(PLAN, "settings", {}), Plan)

    def put_settings(self, settings: Plan) -> None:
        self._state.put(PLAN, "settings", to_builtins(settings))

    def rules(self) -> Plan:
        """All that the user has set, given or taught, and has not undone."""
        return with_lessons(self.settings(), Decisions(self._db).lessons())

    def plan(self) -> Plan:
        return convert(self._state.get(PLAN, "plan", {}), Plan)

    def survey(self) -> Survey:
        return convert(self._state.get(PLAN, "survey", {}), Survey)

    def put(self, plan: Plan, survey: Survey) -> None:
        self._state.put(PLAN, "plan", to_builtins(plan))
        self._state.put(PLAN, "survey", to_builtins(survey))

    def found(self, numbers: Collection[int]) -> dict[int, Found]:
        rows = self._db.rows(select(page_findings).where(page_findings.c.number.in_(numbers)))
        return {row.number: _found(row) for row in rows}

    def found_on(self, number: int) -> Found | None:
        return _found(row) if (row := self._db.row(_FOUND_ON, {"record": number})) else None

    def all_found(self) -> Iterator[tuple[int, Found]]:
        rows = self._db.stream(select(page_findings), page_findings.c.number, batch=200)
        return ((row.number, _found(row)) for row in rows)

    def put_found(self, found: Iterable[tuple[int, Found]]) -> None:
        rows = [
            {
                "number": number,
                "fingerprint": one.fingerprint,
                "copy_of": one.copy_of,
                "why": one.why,
                "findings": one.findings,
                "is_list": one.findings.kind == TemplateKind.LIST,
            }
            for number, one in found
        ]
        self._db.write(self._put, rows)

    def put_merges(self, merges: Mapping[int, tuple[int, str]]) -> None:
        self._db.write(update(page_findings).where(page_findings.c.copy_of.is_not(None)).values(copy_of=None, why=""))
        self._db.write(
            _SET_COPY, [{"record": number, "copy_of": into, "why": why} for number, (into, why) in merges.items()]
        )

    def put_kinds(self, kinds: Mapping[int, RecordKind]) -> None:
        """Analysis has the last word, so only records that await it take these."""
        waiting = select(records.c.number, records.c.kind).join(contents, contents.c.number == records.c.number)
        rows = self._db.rows(waiting.where(contents.c.analysis.is_(None), ~records.c.is_corrected))
        self._db.write(
            _SET_KIND, [{"record": n, "kind": kinds[n].value} for n, old in rows if kinds.get(n, old) != old]
        )

    def count_items(self) -> int:
        is_item = (records.c.kind == RecordKind.ITEM.value) & ~records.c.gone & records.c.identical_to.is_(None)
        return int(self._db.value(select(func.count()).where(is_item, records.c.left_out == "")))
