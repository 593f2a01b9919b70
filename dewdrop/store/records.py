"""Records as spiders and analysis write them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from sys import intern
from typing import Any, Literal, NamedTuple

from msgspec import structs
from sqlalchemy import bindparam, func, insert, select, update

from dewdrop.escaping import printable
from dewdrop.extract.boilerplate import without_menu_links
from dewdrop.extract.strings import shorten
from dewdrop.items import RecordItem
from dewdrop.model import Analysis, Correction, Document, FoundBy, Reason, now
from dewdrop.store.catalogue import MAX_NUMBER
from dewdrop.store.crawls import Crawl
from dewdrop.store.database import Database, Row
from dewdrop.store.name_index import index_names
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import contents, crawls, records
from dewdrop.urls import key_of

Outcome = Literal["new", "changed", "same"]

_WHOLE_PAGES = [
    source.value for source in (FoundBy.LINK, FoundBy.SITEMAP, FoundBy.COPY, FoundBy.FORM, FoundBy.OAI, FoundBy.FOCUS)
]
_BY_KEY = Prepared(select(records).where(records.c.key == bindparam("key")))
_ORIGINAL = Prepared(
    select(func.min(records.c.number)).where(records.c.content_hash == bindparam("hash"), ~records.c.gone)
)
_LAST = Prepared(select(func.max(records.c.number)))
# Not from a sequence, which on PostgreSQL would skip the numbers of a transaction that was rolled back.
_NEXT = select(func.coalesce(func.max(records.c.number), 0) + 1).scalar_subquery()
_INSERT = Prepared(insert(records).values(number=_NEXT).returning(records.c.number))
_INSERT_CONTENT = Prepared(insert(contents))
_UPDATE = Prepared(update(records).where(records.c.number == bindparam("record")))
_RESET_ROOT = _UPDATE.statement.where(records.c.left_out == "").values(similar_to=records.c.duplicate_group)
_UPDATE_CONTENT = Prepared(update(contents).where(contents.c.number == bindparam("record")))


class Stored(NamedTuple):
    number: int
    key: str
    url: str
    crawl: str
    source: FoundBy
    content_hash: str
    body: str
    """The hash of the body that it was read from, if that was kept."""
    document: Document


_DOCUMENTS = (
    select(*(records.c[name] for name in Stored._fields[:-1]), contents.c.document)
    .join(contents, contents.c.number == records.c.number)
    .where(~records.c.gone, records.c.identical_to.is_(None))
)
_DOCUMENT = Prepared(_DOCUMENTS.where(records.c.number == bindparam("number")))


def _stored(row: Row) -> Stored:
    return Stored(*row)._replace(source=FoundBy(row.source))


def site_title(title: str) -> str:
    """As the records table holds it: no longer than PostgreSQL can index."""
    return printable(shorten(title))


def _document_columns(document: Document) -> dict[str, Any]:
    problem = document.problem
    return {
        "media_type": document.media_type,
        "site_title": site_title(document.title),
        "problem": problem.reason.value if problem else "",
        "problem_detail": problem.detail if problem else "",
    }


def _analysis_columns(analysis: Analysis) -> dict[str, Any]:
    return {
        "similar_to": analysis.similar_to,
        "duplicate_group": None if analysis.left_out else analysis.similar_to,
        "part_of": analysis.part_of,
        "left_out": analysis.left_out.reason.value if analysis.left_out else "",
    }


class Records:
    """A record keeps its number for ever, and none is ever deleted."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, item: RecordItem, crawl: Crawl, body: str = "") -> tuple[int, Outcome]:
        document = without_menu_links(structs.replace(item.document, title=item.title))
        values = {
            **_document_columns(document),
            "url": item.url,
            "institution": item.institution,
            "content_type": item.content_type,
            "content_hash": item.content_hash,
            "gone": False,
        }
        with self._db.transaction():
            old = self._db.row(_BY_KEY, {"key": item.key})
            if old is None:
                generations = dict.fromkeys(
                    ("first_generation", "changed_generation", "seen_generation"), crawl.generation
                )
                values |= {
                    "key": item.key,
                    "crawl": crawl.name,
                    "source": item.found_by.value,
                    "body": body,
                    "kind": str(item.kind),
                    "left_out": Reason.DATA_FILE.value if item.is_data else "",
                    **generations,
                }
                values["identical_to"] = self._db.value(_ORIGINAL, {"hash": item.content_hash})
                number = self._db.value(_INSERT, {**values, "created": now(), "changed": now()})
                self._db.write(_INSERT_CONTENT, {"number": number, "document": document})
                return number, "new"
            # Generations are counted by the crawl that first found the record.
            generation = crawl.generation if old.crawl == crawl.name else old.seen_generation
            seen = {"record": old.number, "seen_generation": generation, "body": body or old.body}
            if all(getattr(old, name) == value for name, value in values.items() if name != "site_title"):
                self._db.write(_UPDATE, seen)
                return old.number, "same"
            self._db.write(_UPDATE, {**seen, **values, "changed": now(), "changed_generation": generation})
            if old.content_hash != item.content_hash:
                self._db.write(_UPDATE_CONTENT, {"record": old.number, "document": document, "analysis": None})
            self._regroup({old.content_hash, item.content_hash})
            return old.number, "changed"

    def replace_document(self, number: int, document: Document, content_hash: str) -> None:
        """For a stored file that has been read again, offline."""
        with self._db.transaction():
            old_hash = self._db.value(select(records.c.content_hash).where(records.c.number == number))
            values = {**_document_columns(document), "content_hash": content_hash, "changed": now()}
            self._db.write(_UPDATE, {"record": number, **values})
            stored = without_menu_links(document)
            self._db.write(_UPDATE_CONTENT, {"record": number, "document": stored, "analysis": None})
            self._regroup({old_hash, content_hash})

    def readdress(self, old_key: str, key: str, url: str) -> None:
        """Give a record its plain address, unless another record has that already."""
        with self._db.transaction():
            if key == old_key or not self.number_of(key):
                self._db.write(update(records).where(records.c.key == old_key).values(key=key, url=url, changed=now()))

    def touch(self, numbers: Collection[int]) -> None:
        """Say that what is published of them has changed, through something stored elsewhere."""
        self._db.write(_UPDATE, [{"record": number, "changed": now()} for number in numbers])

    def mark_changed(self, number: int) -> None:
        """One of its files has changed on the site, which counts as a change at the latest refresh."""
        generation = select(crawls.c.generation).where(crawls.c.name == records.c.crawl).scalar_subquery()
        values = {"changed": now(), "changed_generation": func.coalesce(generation, records.c.changed_generation)}
        self._db.write(update(records).where(records.c.number == number).values(values))

    def mark_seen(self, key: str, crawl: Crawl) -> None:
        mine = (records.c.key == key) & (records.c.crawl == crawl.name)
        self._db.write(update(records).where(mine).values(seen_generation=crawl.generation))

    def mark_gone(self, key: str, crawl: Crawl) -> None:
        with self._db.transaction():
            if (old := self._db.row(_BY_KEY, {"key": key})) and not old.gone:
                generation = crawl.generation if old.crawl == crawl.name else old.seen_generation
                values = {"gone": True, "changed": now(), "changed_generation": generation}
                self._db.write(_UPDATE, {"record": old.number, **values})
                self._regroup({old.content_hash})

    def _regroup(self, hashes: Collection[str]) -> None:
        """Of identical pages, the lowest-numbered that still exists is the record, but for any that are parted."""
        for content_hash in hashes:
            original = self._db.value(_ORIGINAL, {"hash": content_hash})
            columns = select(records.c.number, records.c.identical_to, records.c.is_corrected)
            group = self._db.rows(columns.where(records.c.content_hash == content_hash))
            apart = {row.number for row in group if row.is_corrected and self.correction(row.number).is_distinct}
            wanted = ((row, None if row.number == original or row.number in apart else original) for row in group)
            changes = [(row.number, target) for row, target in wanted if row.identical_to != target]
            self._db.write(_UPDATE, [{"record": n, "identical_to": target, "changed": now()} for n, target in changes])

    def holds(self, content_hash: str) -> bool:
        return self._db.value(_ORIGINAL, {"hash": content_hash}) is not None

    def key_holding(self, content_hash: str) -> str | None:
        key: str | None = self._db.value(
            select(records.c.key).where(records.c.number == _ORIGINAL.statement.scalar_subquery().correlate(None)),
            {"hash": content_hash},
        )
        return key

    def count(self, crawl: str) -> int:
        return int(self._db.value(select(func.count()).where(records.c.crawl == crawl, ~records.c.gone)))

    def last_number(self) -> int:
        return int(self._db.value(_LAST) or 0)

    def is_flawed(self, key: str, reason: Reason) -> bool:
        return bool((row := self._db.row(_BY_KEY, {"key": key})) and row.problem == reason.value)

    def is_seen(self, key: str, crawl: Crawl) -> bool:
        row = self._db.row(_BY_KEY, {"key": key})
        return bool(row and row.seen_generation >= crawl.generation)

    def number_of(self, key: str) -> int | None:
        row = self._db.row(_BY_KEY, {"key": key})
        return row.number if row else None

    def number_named(self, typed: str) -> int | None:
        """From a number or an address, as a curator gives one."""
        if typed.isdecimal():
            return int(typed) if len(typed) < len(str(MAX_NUMBER)) else None
        return self.number_of(key_of(typed)) if "://" in typed else None

    def by_key(self) -> dict[str, tuple[int, str]]:
        """The number and media type of the record that stands for each address."""
        query = select(records.c.number, records.c.key, records.c.identical_to, records.c.media_type)
        rows = self._db.stream(query.where(~records.c.gone), records.c.number, batch=5000)
        return {row.key: (row.identical_to or row.number, intern(row.media_type)) for row in rows}

    def addresses(self, crawl: str) -> Iterator[tuple[str, str, str]]:
        """The key, address and content hash of each of a crawl's records, duplicates included."""
        query = select(records.c.number, records.c.key, records.c.url, records.c.content_hash)
        rows = self._db.stream(query.where(records.c.crawl + "" == crawl, ~records.c.gone), records.c.number)
        return ((row.key, row.url, row.content_hash) for row in rows)

    def found_by(self, source: FoundBy) -> list[Row]:
        """The number, key, address, crawl and hash of each record found in one way, and whether it has gone."""
        columns = (records.c[name] for name in ("number", "key", "url", "crawl", "content_hash", "gone"))
        return list(self._db.stream(select(*columns).where(records.c.source == source.value), records.c.number, 5000))

    def rehash(self, hash_of: Callable[[Document, str], str]) -> None:
        """Give each stored web page the hash that a crawl would give it now."""
        query = select(records.c.number, records.c.content_hash, contents.c.document).join(
            contents, contents.c.number == records.c.number
        )
        query = query.where(records.c.media_type == "text/html", records.c.source.in_(_WHOLE_PAGES))
        hashes: set[str] = set()
        for row in self._db.stream(query, records.c.number, batch=50):
            if row.document.blocks and (new := hash_of(row.document, "")) != row.content_hash:
                self._db.write(_UPDATE, {"record": row.number, "content_hash": new})
                hashes.update((row.content_hash, new))
        self._regroup(hashes)

    def unseen(self, crawl: Crawl) -> Iterator[tuple[str, str, FoundBy]]:
        """The key, address and source of each of a crawl's records that this generation has not met."""
        query = select(records.c.number, records.c.key, records.c.url, records.c.source).where(
            records.c.crawl == crawl.name, records.c.seen_generation < crawl.generation, ~records.c.gone
        )
        return ((row.key, row.url, FoundBy(row.source)) for row in self._db.stream(query, records.c.number))

    def documents(
        self,
        numbers: Collection[int] | None = None,
        problems: Collection[Reason] = (),
        crawl: str | None = None,
        media_types: Collection[str] = (),
    ) -> Iterator[Stored]:
        """What analysis reads: records that exist and are not identical to an earlier one, by number."""
        query = _DOCUMENTS
        if numbers is not None:
            query = query.where(records.c.number.in_(numbers))
        if problems:
            query = query.where(records.c.problem.in_([reason.value for reason in problems]))
        if media_types:
            query = query.where(records.c.media_type.in_(media_types))
        if crawl:
            query = query.where(records.c.crawl == crawl)
        return map(_stored, self._db.stream(query, records.c.number, batch=50))

    def document(self, number: int) -> Stored | None:
        """As `documents`, for one."""
        row = self._db.row(_DOCUMENT, {"number": number})
        return _stored(row) if row else None

    def some_documents(self, numbers: Sequence[int]) -> Iterator[Stored]:
        """As `documents`, for any number of them."""
        for start in range(0, len(numbers), 500):
            yield from self.documents(numbers[start : start + 500])

    def analyses(self, numbers: Collection[int]) -> dict[int, Analysis | None]:
        query = select(contents.c.number, contents.c.analysis).where(contents.c.number.in_(numbers))
        return {row.number: row.analysis for row in self._db.rows(query)}

    def put_analyses(self, analyses: Mapping[int, Analysis]) -> list[int]:
        """Store a batch, and return the numbers of the records that this changed."""
        with self._db.transaction():
            old = self.analyses(list(analyses))
            changed = {number: new for number, new in analyses.items() if new != old[number]}
            self._db.write(_UPDATE_CONTENT, [{"record": n, "analysis": new} for n, new in changed.items()])
            index_names(self._db, changed)
            kinds = {number: kind for number, correction in self.corrections(changed) if (kind := correction.kind)}
            stamps = [
                {"record": n, **_analysis_columns(new), "kind": kinds.get(n, new.kind).value, "changed": now()}
                for n, new in changed.items()
            ]
            former = self._roots(changed)
            self._db.write(_UPDATE, stamps)
            # An item is published with the text of its files.
            self.touch({new.part_of for new in changed.values() if new.part_of})
            # A record that a curator chose to keep may have lost its group.
            self._db.write(_RESET_ROOT, [{"record": root} for root in former])
            regrouped = self._choose_keepers(former | self._roots(changed))
        return list({*changed, *regrouped, *former})

    def _roots(self, numbers: Collection[int]) -> set[int]:
        group = records.c.duplicate_group
        query = select(group).where(group.in_(numbers) | records.c.number.in_(numbers), group.is_not(None))
        return {root for (root,) in self._db.rows(query)}

    def corrections(self, numbers: Collection[int]) -> list[tuple[int, Correction]]:
        query = select(contents.c.number, contents.c.correction).where(contents.c.number.in_(list(numbers)))
        return [(row.number, row.correction) for row in self._db.rows(query.where(contents.c.correction.is_not(None)))]

    def all_corrections(self) -> list[tuple[int, Correction]]:
        query = select(records.c.number, contents.c.correction).join(contents, contents.c.number == records.c.number)
        rows = self._db.stream(query.where(records.c.is_corrected.is_(True)), records.c.number, 1000)
        return [(row.number, row.correction) for row in rows if row.correction]

    def correction(self, number: int) -> Correction:
        return self._db.value(select(contents.c.correction).where(contents.c.number == number)) or Correction()

    def correct(self, number: int, correction: Correction) -> None:
        """Only stores it. `Curation` works it out from the log of decisions."""
        is_corrected = correction != Correction()
        with self._db.transaction():
            was_distinct = self.correction(number).is_distinct
            self._db.write(_UPDATE_CONTENT, {"record": number, "correction": correction if is_corrected else None})
            row = self._db.rows(select(records).where(records.c.number == number))[0]
            values: dict[str, Any] = {"is_corrected": is_corrected, "changed": now()}
            if correction.withheld or correction.is_released or not row.hold:
                values |= {"withheld": correction.withheld, "hold": "", "held_for": None}
            if kind := correction.kind or getattr(self.analyses([number]).get(number), "kind", None):
                values["kind"] = kind.value
            self._db.write(_UPDATE, {"record": number, **values})
            kin = (records.c.part_of == number) | (records.c.number == (row.part_of or number))
            self._db.write(update(records).where(kin).values(changed=now()))
            if correction.is_distinct != was_distinct:
                self._regroup([row.content_hash])
            self._choose_keepers([row.duplicate_group or number])

    def group_of(self, number: int) -> list[int]:
        """A record and all that analysis took for duplicates of one another, however curators have split them."""
        root = self._db.value(select(records.c.duplicate_group).where(records.c.number == number)) or number
        members = (records.c.duplicate_group == root) | (records.c.number == root)
        query = select(records.c.number).where(members, ~records.c.gone).order_by(records.c.number)
        return [row.number for row in self._db.rows(query)]

    def _choose_keepers(self, roots: Collection[int]) -> list[int]:
        """Apply curators' splits and choices to groups of duplicates. Returns the members."""
        touched = []
        for members in map(self.group_of, roots):
            if members[1:]:
                decided = dict(self.corrections(members))
                alike = [number for number in members if not decided.get(number, Correction()).is_distinct]
                kept = [number for number in alike if decided.get(number, Correction()).is_kept] or alike
                for number in members:
                    target = kept[0] if number in alike and number != kept[0] else None
                    moved = (records.c.number == number) & records.c.similar_to.is_distinct_from(target)
                    self._db.write(update(records).where(moved).values(similar_to=target, changed=now()))
                touched += members
        return touched
