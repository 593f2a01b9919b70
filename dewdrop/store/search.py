"""Ranked search and browsing with facets, from the database's own full-text index.

Words are folded and stemmed before they reach the index, so SQLite and PostgreSQL find the same records.
A facet's value is indexed as one more word, which makes a filter one more word to match.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    DDL,
    Column,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    event,
    insert,
    or_,
    select,
    text,
    update,
)

from dewdrop.analysis.queries import MAX_QUERY_WORDS, Phrase, Snippet, index_words, parse_query, snippet, unstemmed
from dewdrop.model import Progress, Record, no_progress, now
from dewdrop.store.catalogue import PUBLISHED, Catalogue
from dewdrop.store.database import Database
from dewdrop.store.facets import FACETS, MAX_FACET_LENGTH, Facet, facets_of
from dewdrop.store.schema import IS_UNPUBLISHED, Moment, contents, metadata, records, text_column

MAX_VECTOR_BYTES = 900_000
"""PostgreSQL indexes a record's different words up to a megabyte, and their places up to the 16,383rd."""
LAST_PLACE = 16_383
OPENING_WORDS, MAX_MENTIONS = 4, 1000  # Words that more records have are the site's own.
_OMITS = "§omits"
"""Marks the records that name a withheld one, since its title no longer finds them."""
_TOUCH = update(records).where(records.c.number == bindparam("record"))
_BATCH = 200
_NO_LIMIT = 2**31 - 1

entries = Table(
    "search_entries",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("changed", Moment, nullable=False),
    text_column("content_hash"),
    text_column("facets"),
)

facet_values = Table(
    "search_facets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("value", Text, nullable=False),
    Column("facet", Text, nullable=False),
    Column("folded", Text, nullable=False, index=True),
    UniqueConstraint("value", "facet"),
)

for _dialect, _statement in (
    ("sqlite", "create virtual table search_words using fts5(title, names, body, extra, facets, tokenize = 'ascii')"),
    ("postgresql", "create table search_words (rowid integer primary key, words tsvector not null)"),
    ("postgresql", "create index search_words_index on search_words using gin (words)"),
):
    event.listen(entries, "after_create", DDL(_statement).execute_if(dialect=_dialect))

_FORGET = text("delete from search_words where rowid in :numbers").bindparams(bindparam("numbers", expanding=True))
# Between one indexing and the next, a crawl may find that a record has gone.
_UNPUBLISHED = f"select number from records where {IS_UNPUBLISHED}"


class SearchHit(NamedTuple):
    record: Record
    snippet: Snippet


class Results(NamedTuple):
    total: int
    hits: list[SearchHit]
    facets: dict[Facet, list[tuple[str, int]]]
    """The commonest values among all the matches, with their counts."""


def _tsvector(parts: Iterable[tuple[str, list[str]]]) -> str:
    positions: dict[str, list[str]] = {}
    at = size = 0
    for weight, words in parts:
        for word in words:
            at += 1
            if word not in positions and size < MAX_VECTOR_BYTES:
                positions[word] = [f"{min(at, LAST_PLACE)}{weight}"]
                size += len(word.encode()) + 10
            elif at < LAST_PLACE and word in positions:
                positions[word].append(f"{at}{weight}")
        at += 1
    return " ".join(f"'{word}':{','.join(places[:255])}" for word, places in positions.items())


class Search:
    def __init__(self, db: Database, catalogue: Catalogue) -> None:
        self._db, self._catalogue = db, catalogue

    def reindex(self, numbers: Collection[int]) -> None:
        """Bring some records' entries into line with the catalogue, as after a curator's correction."""
        ordered = sorted(numbers)
        for start in range(0, len(ordered), _BATCH):
            self._reindex(ordered[start : start + _BATCH])

    def _reindex(self, numbers: list[int]) -> None:
        with self._db.transaction():
            # Writing first takes SQLite's lock, so that nothing read below can be out of date.
            owners = select(records.c.part_of).where(records.c.number.in_(numbers), records.c.part_of.is_not(None))
            self._db.write(delete(entries).where(entries.c.number.in_(numbers) | entries.c.number.in_(owners)))
            numbers = list({*numbers, *(number for (number,) in self._db.rows(owners))})
            file_texts: dict[int | None, list[str]] = defaultdict(list)
            for file in self._catalogue.where(PUBLISHED & records.c.part_of.in_(numbers)):
                file_texts[file.part_of].append(file.shown_text)
            self._db.write(_FORGET, {"numbers": list(numbers)})
            published = [record for record in self._catalogue.some(numbers) if record.published]
            hashes = select(records.c.number, records.c.content_hash).where(records.c.number.in_(numbers))
            content_hashes = {row.number: row.content_hash for row in self._db.rows(hashes)}
            facets = [facets_of(record) for record in published]
            codes = self._codes(set().union(*facets))
            rows, words = [], []
            for record, own in zip(published, facets, strict=True):
                own_codes = sorted(codes[pair] for pair in own)
                row = {
                    "number": record.number,
                    "changed": record.changed,
                    "content_hash": content_hashes[record.number],
                }
                rows.append(row | {"facets": " ".join(map(str, own_codes))})
                words.append(self._words(record, file_texts[record.number], own_codes))
            self._db.write(insert(entries), rows)
            columns = "title, names, body, extra, facets" if self._db.is_sqlite else "words"
            values = ":title, :names, :body, :extra, :facets" if self._db.is_sqlite else "cast(:words as tsvector)"
            self._db.write(text(f"insert into search_words (rowid, {columns}) values (:number, {values})"), words)

    def refresh_mentions(self, numbers: Collection[int]) -> None:
        """These have been withheld, released or retitled, so the records that name them now read differently."""
        titled = select(records.c.site_title, contents.c.analysis).join(contents, contents.c.number == records.c.number)
        ordered = sorted(numbers)
        naming = set(self._first(self._match([], [[_OMITS]]), _NO_LIMIT) if numbers else ())
        for start in range(0, len(ordered), _BATCH):
            for row in self._db.rows(titled.where(records.c.number.in_(ordered[start : start + _BATCH]))):
                title = row.analysis.title if row.analysis else row.site_title
                # A link may cut a title short.
                naming.update(self.with_phrase(" ".join(title.split()[:OPENING_WORDS]), MAX_MENTIONS))
        self._db.write(_TOUCH, [{"record": number, "changed": now()} for number in naming.difference(numbers)])
        self.reindex(naming.difference(numbers))

    def _words(self, record: Record, file_texts: list[str], codes: Iterable[int]) -> dict[str, Any]:
        names = record.entities.people + record.entities.places + record.entities.organisations
        names += record.values("creator", "contributor", "subject", "coverage", "spatial")
        unsaid = [field.value for field in record.fields if field.value not in record.shown_text]
        written = [
            record.title,
            "\n".join(names),
            "\n".join([record.shown_text, record.picture_text, *unsaid, *file_texts]),
        ]
        title, named, body = map(index_words, written)
        extra = index_words("\n".join(record.synonyms + record.keywords)) + unstemmed("\n".join(written))
        facets = [*map(_facet_word, codes), *([_OMITS] if record.omits_withheld else [])]
        if self._db.is_sqlite:
            parts = {"title": title, "names": named, "body": body, "extra": extra, "facets": facets}
            return {"number": record.number} | {name: " ".join(words) for name, words in parts.items()}
        vector = _tsvector([("A", title), ("D", facets), ("B", named), ("D", extra), ("C", body)])
        return {"number": record.number, "words": vector}

    def _codes(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
        """A number for each facet and value, from which the facet can be told without a look-up."""
        codes: dict[tuple[str, str], int] = {}
        ordered = sorted(pairs)
        for start in range(0, len(ordered), 5000):
            some = ordered[start : start + 5000]
            query = select(facet_values).where(facet_values.c.value.in_({value for _, value in some}))
            known = {(row.facet, row.value): _code(row) for row in self._db.rows(query)}
            if new := [{"facet": f, "value": v, "folded": v.casefold()} for f, v in some if (f, v) not in known]:
                self._db.write(self._db.insert(facet_values).on_conflict_do_nothing(), new)
                known = {(row.facet, row.value): _code(row) for row in self._db.rows(query)}
            codes |= known
        return codes

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Index whatever has been crawled or changed since it was last indexed. It needs no lock."""
        outdated = or_(
            entries.c.number.is_(None),
            entries.c.changed != records.c.changed,
            entries.c.content_hash != records.c.content_hash,
        )
        stale = (PUBLISHED & outdated) | (~PUBLISHED & entries.c.number.is_not(None))
        query = select(records.c.number).outerjoin(entries, entries.c.number == records.c.number).where(stale)
        numbers = [row.number for row in self._db.figures(query.order_by(records.c.number))]
        for done in range(0, len(numbers), 100):
            progress("Indexing for search", done, len(numbers))
            self.reindex(numbers[done : done + 100])

    def find(
        self,
        words: str = "",
        filters: Sequence[tuple[Facet, str]] = (),
        offset: int = 0,
        limit: int = 20,
        facet_size: int = 0,
    ) -> Results:
        """Records with all the words and all the filters' values, best first; with no words, in order of number.

        Whatever is typed is only text, except that quotation marks make a phrase and a final `*` a prefix.
        """
        phrases = parse_query(words)
        choices = [self._facet_words(facet, value) for facet, value in filters]
        if (words.strip() and not phrases) or not all(choices):
            return Results(0, [], {facet: [] for facet in FACETS} if facet_size else {})
        match = self._match(phrases, choices)
        counting, paging = self._queries(bool(match), ranked=bool(phrases), with_facets=facet_size > 0)

        def count() -> tuple[int, dict[Facet, list[tuple[str, int]]]]:
            total, codes = self._db.rows(text(counting), {"match": match})[0]
            return total, self._count(codes or "", facet_size) if facet_size else {}

        total, facets = self._db.remembered(lambda: ("search", match, facet_size), count)
        page = self._db.rows(text(paging), {"match": match, "limit": limit, "offset": offset}) if offset < total else []
        found = self._catalogue.some([number for (number,) in page])
        hits = [SearchHit(record, snippet(record.shown_text, phrases)) for record in found]
        return Results(total, hits, facets)

    def numbers(self, words: str, filters: Sequence[tuple[Facet, str]] = (), limit: int = _NO_LIMIT) -> list[int]:
        """Of the records that `find` would list, in order of number."""
        phrases, choices = parse_query(words), [self._facet_words(facet, value) for facet, value in filters]
        if (words.strip() and not phrases) or not all(choices):
            return []
        return self._first(self._match(phrases, choices), limit)

    def _first(self, match: str, limit: int) -> list[int]:
        paging = self._queries(bool(match), ranked=False, with_facets=False)[1]
        return [number for (number,) in self._db.rows(text(paging), {"match": match, "limit": limit, "offset": 0})]

    def with_phrase(self, words: str, limit: int) -> list[int]:
        """The numbers of the first indexed records that hold these words in a row."""
        phrase = index_words(words)[:MAX_QUERY_WORDS]
        return self._first(self._match([Phrase(phrase)], []), limit) if phrase else []

    def _match(self, phrases: Sequence[Phrase], choices: Sequence[list[str]]) -> str:
        """The full-text query, in FTS5's or PostgreSQL's syntax. Words hold only letters and digits."""
        if self._db.is_sqlite:
            parts = [f'"{" ".join(phrase.words)}"{"*" * phrase.is_prefix}' for phrase in phrases]
            return " AND ".join(parts + [f"({' OR '.join(choice)})" for choice in choices])
        parts = [" <-> ".join(f"'{word}'" for word in phrase.words) + ":*" * phrase.is_prefix for phrase in phrases]
        return " & ".join(parts + [f"({' | '.join(choice)})" for choice in choices])

    def _queries(self, matching: bool, ranked: bool, with_facets: bool) -> tuple[str, str]:
        """Two SQL queries: for the number of matches with all their facets, and for one page of matches."""
        if self._db.is_sqlite:
            condition, rank = "search_words match :match", "bm25(search_words, 8, 3, 1, 0.4, 0)"
            joined = "group_concat(e.facets, ' ')"
        else:
            condition, rank = "words @@ cast(:match as tsquery)", "-ts_rank(words, cast(:match as tsquery), 1)"
            joined = "string_agg(e.facets, ' ')"
        counted = f"count(*), {joined if with_facets else 'null'}"
        paged = "limit :limit offset :offset"
        if not matching:
            source = f"search_entries e where e.number not in ({_UNPUBLISHED})"
            return f"select {counted} from {source}", f"select e.number from {source} order by e.number {paged}"
        # The plus sign and the cross join make SQLite ask the index once, and not once for each record.
        wanted = f"{condition} and +search_words.rowid not in ({_UNPUBLISHED})"
        return (
            f"select {counted} from search_words cross join search_entries e where e.number = search_words.rowid "
            f"and {wanted}",
            f"select rowid from search_words where {wanted} order by {f'{rank}, ' * ranked}rowid {paged}",
        )

    def _facet_words(self, facet: Facet, value: str) -> list[str]:
        folded = value.strip().replace("\0", "")[:MAX_FACET_LENGTH].casefold().encode(errors="replace").decode()
        is_wanted = facet_values.c.folded == folded
        if facet == "years":
            first, dash, last = (part.strip() for part in folded.replace("–", "-").partition("-"))
            is_wanted = facet_values.c.folded.between(first.zfill(4), (last or "9999" if dash else first).zfill(4))
        query = select(facet_values).where(facet_values.c.facet == facet, is_wanted)
        return [_facet_word(_code(row)) for row in self._db.rows(query)]

    def _count(self, codes: str, size: int) -> dict[Facet, list[tuple[str, int]]]:
        """Count each facet's values among the matches. SQL's GROUP BY would take many times longer."""
        import numpy as np

        met, counts = np.unique(np.fromstring(codes.strip(), np.int64, sep=" "), return_counts=True)
        commonest = {}
        for index, facet in enumerate(FACETS):
            is_own = met % len(FACETS) == index
            ids, own = met[is_own] // len(FACETS), counts[is_own]
            commonest[facet] = [(int(ids[n]), int(own[n])) for n in np.argsort(-own, kind="stable")[:size]]
        wanted = [value_id for top in commonest.values() for value_id, _ in top]
        labels = {row.id: row.value for row in self._db.rows(select(facet_values).where(facet_values.c.id.in_(wanted)))}
        return {
            facet: sorted(((labels[n], count) for n, count in top), key=lambda pair: (-pair[1], pair[0]))
            for facet, top in commonest.items()
        }


def _code(row: Any) -> int:
    return int(row.id * len(FACETS) + FACETS.index(row.facet))


def _facet_word(code: int) -> str:
    """The word that stands for a facet's value in the index. It starts with a sign that no real word holds."""
    return f"§{code}"
