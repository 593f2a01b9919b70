"""The addresses that were merged into a record, and why."""

from typing import NamedTuple

from sqlalchemy import select, text

from dewdrop.store.plans import page_findings
from dewdrop.store.schema import IS_UNPUBLISHED, records
from dewdrop.store.workspace import Workspace

IDENTICAL, SIMILAR = "its content is identical", "its text is nearly the same"


class Merged(NamedTuple):
    number: int
    url: str
    why: str


def merged_into(workspace: Workspace, number: int) -> list[Merged]:
    """Those that a curator has parted are left out at once, though analysis has yet to follow."""
    db = workspace.db
    planned = select(page_findings.c.number, page_findings.c.why).where(page_findings.c.copy_of == number)
    reasons: dict[int, str] = {row.number: row.why for row in db.rows(planned)}
    # The condition lets the index of unpublished records serve.
    unpublished = select(records.c.number).where(text(f"({IS_UNPUBLISHED})"))
    similar = [row.number for row in db.rows(unpublished.where(records.c.similar_to == number))]
    for copy, analysis in workspace.records.analyses(similar).items():
        reasons.setdefault(
            copy, str(analysis.left_out.detail or analysis.left_out) if analysis and analysis.left_out else SIMILAR
        )
    parted = {copy for copy, correction in workspace.records.corrections(reasons) if correction.is_distinct}
    reasons = {copy: why for copy, why in reasons.items() if copy not in parted}
    twins = unpublished.add_columns(records.c.identical_to).where(records.c.identical_to.in_([number, *reasons]))
    for row in db.rows(twins):
        reasons[row.number] = IDENTICAL if row.identical_to == number else f"{IDENTICAL} to record {row.identical_to}'s"
    found = select(records.c.number, records.c.url).where(records.c.number.in_(reasons), ~records.c.gone)
    return [Merged(row.number, row.url, reasons[row.number]) for row in db.rows(found.order_by(records.c.number))]
