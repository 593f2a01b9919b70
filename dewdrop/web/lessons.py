"""Keeps what a curator has taught, and has the records follow it."""

from flask import flash

from dewdrop.plan.model import Plan
from dewdrop.store.curation import Curation
from dewdrop.web.context import collection, who, workspace


def keep_lesson(lesson: Plan, what: str) -> None:
    if Curation(workspace(), who()).teach(lesson, what):
        update_records()
    else:
        flash("Dewdrop had been told that already, so nothing was changed.")


def update_records() -> None:
    """After any change to how the pages are read."""
    collection().ask_for_update()
    if collection().awaits_update:
        flash("Saved. The records will follow when the job that is running has ended.")
    else:
        flash("Saved. The records follow by themselves; start the analyser to put them in the exported files.")
