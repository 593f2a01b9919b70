"""Format 3: a plan and what it found on each page; decisions field by field; what was posted."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from dewdrop.metadata.stated import fields_of_metadata
from dewdrop.model import Correction, Link, Meta, digest
from dewdrop.store.amendments import Amendment, amendments_between, amendments_to_ruling, correction_of
from dewdrop.store.name_index import Ruling
from dewdrop.store.schema import Packed
from dewdrop.urls import Scope, typed_address

revision = "3"
down_revision = "2"

_BATCH = 200
_CORRECTED = "correction is not null"
_CONTENTS = sa.table(
    "contents",
    sa.column("number"),
    *(sa.column(name, Packed(dict[str, Any])) for name in ("document", "analysis", "correction")),
)


def upgrade() -> None:
    op.create_table(
        "page_findings",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("copy_of", sa.Integer, index=True),
        sa.Column("why", sa.Text, nullable=False),
        sa.Column("findings", sa.LargeBinary, nullable=False),
        sa.Column("is_list", sa.Boolean, nullable=False),
    )
    op.create_table(
        "exported_rows",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "judgements",
        sa.Column("excerpt", sa.Text, primary_key=True),
        sa.Column("found", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute("update notes set topic = 'plan', name = 'settings' where topic = 'workspace' and name = 'item_rules'")
    op.add_column("decisions", sa.Column("lesson", sa.JSON))
    # The index numbers its facets, and there is one more. It is made again on first use.
    op.execute("delete from search_entries")
    op.execute("delete from search_words")
    for name in ("flaw", "made_from", "part_of"):
        op.add_column("saved_files", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("saved_files", sa.Column("members", sa.JSON))
    _state_fields()
    _gather_settings()
    _keep_addresses()
    _unplace_harvested_links()
    op.execute("alter table records drop column keeps_derived")
    _log_fields()
    _cache_inputs()
    _note_what_was_posted()


def _put(number: int, **values: Any) -> None:
    op.get_bind().execute(sa.update(_CONTENTS).where(_CONTENTS.c.number == number).values(**values))


def _state_fields() -> None:
    """An analysis by format 1 has no fields. They were read from its metadata whenever they were shown."""
    batch, last = sa.select(_CONTENTS).order_by(_CONTENTS.c.number).limit(_BATCH), 0
    while rows := op.get_bind().execute(batch.where(_CONTENTS.c.number > last)).all():
        for row in (row for row in rows if row.analysis is not None and row.analysis.get("fields") is None):
            tags = msgspec.convert([*row.document.get("metadata", ()), *row.analysis.get("metadata", ())], list[Meta])
            _put(row.number, analysis=row.analysis | {"fields": msgspec.to_builtins(fields_of_metadata(tags))})
        last = rows[-1].number


def _unplace_harvested_links() -> None:
    """A boxed page's links named blocks of the whole page, of which only the box's were kept."""
    harvested = sa.text("number in (select number from records where source = 'harvest')")
    batch, last = sa.select(_CONTENTS).where(harvested).order_by(_CONTENTS.c.number).limit(_BATCH), 0
    while rows := op.get_bind().execute(batch.where(_CONTENTS.c.number > last)).all():
        for row in rows:
            links = msgspec.convert(row.document.get("links", []), list[Link])
            unplaced = [msgspec.structs.replace(link, block=-1) for link in links]
            _put(row.number, document=row.document | {"links": msgspec.to_builtins(unplaced)})
        last = rows[-1].number


def _keep_addresses() -> None:
    """A record that format 1 corrected has been published under the address that it had before."""
    corrected = sa.select(_CONTENTS).where(sa.text("number in (select number from records where keeps_derived)"))
    for row in op.get_bind().execute(corrected).all():
        _put(row.number, correction=(row.correction or {}) | {"keeps_address": True})


def _log_fields() -> None:
    """The log held each record's whole correction before and after, and each name's ruling before."""
    amendments = op.create_table(
        "amendments",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("decision", sa.Integer, nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False, index=True),
        sa.Column("field", sa.Text, nullable=False),
        sa.Column("value", sa.JSON),
    )
    decisions = sa.table("decisions", sa.column("id"), sa.column("is_undone", sa.Boolean), sa.column("ruling", sa.JSON))
    log = op.get_bind().execute(sa.select(decisions).order_by(decisions.c.id)).all()
    undone = {row.id for row in log if row.is_undone}
    rows = [{"decision": decision, **one._asdict()} for decision, one in (*_of_records(undone), *_of_names(log))]
    op.bulk_insert(amendments, rows)
    op.drop_table("decided")
    op.execute("alter table decisions drop column ruling")


def _of_records(undone: set[int]) -> Iterator[tuple[int, Amendment]]:
    """Whatever the log does not account for, such as a correction that was inherited, is entered as well."""
    columns = (sa.column(name, Packed(Correction)) for name in ("before", "after"))
    decided = sa.table("decided", sa.column("decision"), sa.column("number"), *columns)
    logged: dict[int, list[Any]] = defaultdict(list)
    for row in op.get_bind().execute(sa.select(decided).order_by(decided.c.decision)):
        logged[row.number].append(row)
    stored = op.get_bind().execute(sa.select(_CONTENTS.c.number, _CONTENTS.c.correction).where(sa.text(_CORRECTED)))
    present = {row.number: msgspec.convert(row.correction, Correction) for row in stored}
    for number in sorted(present.keys() | logged.keys()):
        now, rows = present.get(number, Correction()), logged[number]
        entered = [(0, one) for one in amendments_between(number, Correction(), rows[0].before if rows else now)]
        entered += [(row.decision, one) for row in rows for one in amendments_between(number, row.before, row.after)]
        in_force = [(decision, one) for decision, one in entered if decision not in undone]
        last = max((decision for decision, _ in in_force), default=0)
        yield from entered
        yield from ((last, one) for one in amendments_between(number, correction_of(one for _, one in in_force), now))


def _of_names(log: Any) -> Iterator[tuple[int, Amendment]]:
    after = {row.key: Ruling(**row._asdict()) for row in op.get_bind().execute(sa.text("select * from name_rulings"))}
    for row in reversed([row for row in log if row.ruling]):
        before = Ruling(**row.ruling)
        yield from ((row.id, one) for one in amendments_to_ruling(before, after.get(before.key) or Ruling(before.key)))
        after[before.key] = before


def _note_what_was_posted() -> None:
    """The queue has it, for each request that went through the queue."""
    for name in ("sent", "sent_type"):
        op.add_column("fetches", sa.Column(name, sa.Text, nullable=False, server_default=""))
    posted = sa.text(
        "select f.id, r.request from fetches f join requests r on r.crawl = f.crawl and r.key = f.key "
        "where f.method != 'GET' and f.body != ''"
    ).columns(id=sa.Integer, request=sa.JSON)
    keep = sa.text("insert into bodies (hash, data) values (:hash, :data) on conflict do nothing")
    note = sa.text("update fetches set sent = :hash, sent_type = 'application/x-www-form-urlencoded' where id = :id")
    for row in op.get_bind().execute(posted).all():
        if data := (row.request or {}).get("body", "").encode(errors="replace"):
            values = {"hash": digest(data), "data": data, "id": row.id}
            op.get_bind().execute(keep.bindparams(sa.bindparam("data", type_=Packed(bytes))), values)
            op.get_bind().execute(note, values)


def _cache_inputs() -> None:
    op.create_table(
        "record_traits",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("inputs", sa.Text, nullable=False),
        sa.Column("traits", sa.LargeBinary, nullable=False),
    )
    # They are only a cache, and a name's evidence now has another shape.
    op.execute("delete from readings")
    for name in ("context", "described"):
        op.add_column("readings", sa.Column(name, sa.Text, nullable=False, server_default=""))


def _gather_settings() -> None:
    """The last analysis, the last export, each site's state and the browser's forms each kept some settings."""
    notes, bind = sa.table("notes", sa.column("topic"), sa.column("name"), sa.column("value", sa.JSON)), op.get_bind()
    rows = bind.execute(sa.select(notes).where(notes.c.topic.in_(("workspace", "browser", "sites"))))
    old = {(row.topic, row.name): row.value for row in rows if row.value}
    published = ("publisher", "rights", "admin_email", "default_type", "smush")
    collection = {name: old["workspace", name] for name in published if ("workspace", name) in old}
    analysed = old.get(("workspace", "analysis_options"), {})
    analysis = ("similarity", "remove_duplicates", "friendly_urls", "friendly_titles", "synonyms", "entities")
    collection |= {name: analysed[name] for name in analysis if name in analysed} | old.get(("browser", "formats"), {})
    settings: dict[str, dict[str, Any]] = {"collection": collection}
    if (form := old.get(("browser", "crawler"), {})).get("url"):
        shown = "delay crawlers depth render ignore_robots insecure user_agent max_size timeout private_addresses"
        values = {name: form[name] for name in f"{shown} forms dictionary files".split() if name in form}
        values |= {"dictionary": "./words.txt"} if form.get("dictionary") == "own" else {}
        settings[str(Scope.of(typed_address(form["url"])))] = values
    renamed = {"hosts": "allow_host", "accepts_terms": "accept_terms"}
    moved = [("browser", "crawler"), ("browser", "formats"), ("workspace", "analysis_options")]
    for (topic, key), value in old.items():
        site, _, name = key.rpartition(" ")
        if topic == "sites" and name in (*renamed, "submit_form", "skip_form"):
            settings.setdefault(site, {})[renamed.get(name, name)] = value
            moved.append((topic, key))
    bind.execute(sa.delete(notes).where(sa.tuple_(notes.c.topic, notes.c.name).in_(moved)))
    bind.execute(
        sa.insert(notes), [{"topic": "settings", "name": owner, "value": one} for owner, one in settings.items()]
    )
