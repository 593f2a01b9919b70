"""Which records have each name or subject, and what has been ruled on it for all of them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Literal

from msgspec import Struct, structs
from sqlalchemy import Boolean, Column, Double, Integer, Table, Text, delete, insert, select

from dewdrop.metadata.authorities import MAX_LABEL, is_authority, name_key
from dewdrop.model import Analysis, Entities, Record, StatedField, SuggestedName
from dewdrop.store.database import Database
from dewdrop.store.schema import metadata, text_column

GROUPS = {"people": ("Person", "subject"), "places": ("Place", "spatial"), "organisations": ("Organisation", "subject")}
"""Each with the label and term under which an accepted name is stated."""
_GROUP_OF_TERM = {"creator": "people", "contributor": "people", "coverage": "places", "spatial": "places"}
_GROUP_OF_TERM |= {"subject": "subjects"}
_BATCH = 2000

name_uses = Table(
    "name_uses",
    metadata,
    Column("key", Text, primary_key=True),
    Column("number", Integer, primary_key=True, index=True),
    text_column("name"),
    text_column("group"),
    Column("confidence", Double, nullable=False),
    Column("is_stated", Boolean, nullable=False),
    sqlite_with_rowid=False,
)
name_rulings = Table(
    "name_rulings",
    metadata,
    Column("key", Text, primary_key=True),
    *map(text_column, ("verdict", "name", "group", "uri", "link", "label")),
)


class Ruling(Struct):
    key: str
    verdict: Literal["", "accepted", "respelled", "rejected"] = ""
    """A respelled name is accepted, and takes its new spelling in the site's own fields too."""
    name: str = ""
    """What an accepted name is published as. Variants are merged by being given one."""
    group: str = ""
    uri: str = ""
    link: Literal["", "doubtful", "matched", "confirmed", "refused"] = ""
    """How `uri` stands. A new vocabulary replaces the first two, and leaves what a curator has said."""
    label: str = ""
    """The vocabulary's."""

    @property
    def same_as(self) -> str:
        return self.uri if self.link in ("matched", "confirmed") else ""


def index_names(db: Database, analyses: Mapping[int, Analysis]) -> None:
    rows = {}
    for number, analysis in analyses.items():
        stated = (one for one in analysis.fields or () if one.term in _GROUP_OF_TERM and len(one.value) <= MAX_LABEL)
        uses = [(one.name, one.group, one.confidence, False) for one in analysis.suggestions]
        uses += [(one.value, _GROUP_OF_TERM[one.term], 1.0, True) for one in stated]
        for name, group, confidence, is_stated in uses:
            if key := name_key(name):
                row = {"name": name, "group": group, "confidence": confidence, "is_stated": is_stated}
                rows[key, number] = {"key": key, "number": number, **row}
    db.write(delete(name_uses).where(name_uses.c.number.in_(list(analyses))))
    db.write(insert(name_uses), list(rows.values()))


def has_rulings(db: Database) -> bool:
    return db.row(select(name_rulings.c.key).limit(1)) is not None


def rulings_on(db: Database, keys: Collection[str]) -> dict[str, Ruling]:
    found, remaining = dict[str, Ruling](), iter(keys)
    while batch := list(islice(remaining, _BATCH)):
        rows = db.rows(select(name_rulings).where(name_rulings.c.key.in_(batch)))
        found |= {row.key: Ruling(**row._asdict()) for row in rows}
    return found


def keys_in(analysis: Analysis | None) -> Iterator[str]:
    if analysis:
        yield from (name_key(one.name) for one in analysis.suggestions)
        yield from (name_key(one.value) for one in analysis.fields or () if one.term in _GROUP_OF_TERM)


def apply_rulings(record: Record, analysis: Analysis, rulings: Mapping[str, Ruling]) -> None:
    """Also gives the record's names their confidence and their addresses."""
    same_as = {one.value: one.uri for one in record.fields if one.term in _GROUP_OF_TERM and is_authority(one.uri)}
    record.confidence = {one.name: one.confidence for one in analysis.suggestions}
    linked = {name_key(name): uri for name, uri in analysis.authorities.items()}
    if rulings:
        _respell(record, analysis, rulings, same_as)
        _rule_on_suggestions(record, analysis.suggestions, rulings, same_as)
    names = [*record.entities.people, *record.entities.places, *record.entities.organisations]
    for name in (*names, *record.values(*_GROUP_OF_TERM)) if rulings or linked else ():
        ruling = rulings.get(key := name_key(name)) or Ruling(key)
        chosen = ruling.uri if ruling.link == "confirmed" else ""
        if uri := chosen or same_as.get(name) or linked.get(key) or ruling.same_as:
            same_as[name] = uri
    record.confidence = {name: record.confidence[name] for name in names if name in record.confidence}
    record.same_as = same_as


def _respell(record: Record, analysis: Analysis, rulings: Mapping[str, Ruling], same_as: dict[str, str]) -> None:
    own = (rulings[key] for key in keys_in(analysis) if key in rulings)
    respelled, fields = {ruling.key: ruling for ruling in own if ruling.verdict == "respelled"}, []
    for one in record.fields if respelled else ():
        ruling = respelled.get(name_key(one.value)) if one.term in _GROUP_OF_TERM else None
        if ruling and (uri := same_as.pop(one.value, "") or ruling.same_as):
            same_as[ruling.name] = uri
        fields.append(structs.replace(one, value=ruling.name) if ruling else one)
    record.fields = list(dict.fromkeys(fields)) or record.fields


def _rule_on_suggestions(
    record: Record, suggestions: list[SuggestedName], rulings: Mapping[str, Ruling], same_as: dict[str, str]
) -> None:
    groups = {group: list(getattr(record.entities, group)) for group in GROUPS}
    stated = {name_key(one.value) for one in record.fields if one.term in _GROUP_OF_TERM}
    for one in suggestions:
        if not (ruling := rulings.get(name_key(one.name))) or not ruling.verdict:
            continue
        groups[one.group] = [name for name in groups[one.group] if name != one.name]
        if ruling.verdict != "rejected":
            group = ruling.group or one.group
            groups[group] = list(dict.fromkeys([*groups[group], ruling.name]))
            record.confidence[ruling.name] = 1.0
            same_as.update({ruling.name: ruling.same_as} if ruling.same_as else {})
            if stated.isdisjoint((ruling.key, name_key(ruling.name))):
                stated.add(name_key(ruling.name))
                record.fields = [*record.fields, StatedField(*GROUPS[group], ruling.name, ruling.same_as)]
    record.entities = Entities(**groups, dates=record.entities.dates)
