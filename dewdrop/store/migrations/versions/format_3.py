"""Format 3: a plan, and what it found on each page."""

from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from dewdrop.metadata.stated import fields_of_metadata
from dewdrop.model import Meta
from dewdrop.store.schema import Packed

revision = "3"
down_revision = "2"

_BATCH = 200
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
    _keep_addresses()
    op.execute("alter table records drop column keeps_derived")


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


def _keep_addresses() -> None:
    """A record that format 1 corrected has been published under the address that it had before."""
    corrected = sa.select(_CONTENTS).where(sa.text("number in (select number from records where keeps_derived)"))
    for row in op.get_bind().execute(corrected).all():
        _put(row.number, correction=(row.correction or {}) | {"keeps_address": True})
