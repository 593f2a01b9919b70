"""What a user says by pointing at a stored page."""

from enum import StrEnum
from typing import Annotated

import msgspec

from dewdrop.errors import UsageError
from dewdrop.escaping import one_line
from dewdrop.plan.tree import has_words
from dewdrop.plan.values import MAX_LABEL
from dewdrop.store.catalogue import MAX_NUMBER

MAX_MARKS, MAX_LINES, MAX_CHARACTERS = 40, 40, 20_000  # Each is sought on every sampled page, while the user waits.


class Says(StrEnum):
    FIELD = "field"
    NO_FIELD = "no-field"
    PICTURE = "picture"
    ENTRY = "entry"
    NO_ENTRY = "no-entry"
    PRESS = "press"
    NEXT = "next"
    ITEMS = "items"
    """Each page of this template is one item."""
    NO_ITEMS = "no-items"
    NO_ITEM = "no-item"
    """Of this page alone."""


class Mark(msgspec.Struct):
    record: Annotated[int, msgspec.Meta(ge=1, le=MAX_NUMBER)]
    says: Says
    part: Annotated[str, msgspec.Meta(pattern=r"^(\d{1,9}[ta]?)?$")] = ""
    """As `parts` names it. Empty for what is said of a whole page."""
    column: str = ""
    """One of records.csv, or a label."""
    text: str = ""
    """The field's values, one on each line."""

    @property
    def values(self) -> list[str]:
        return [one_line(line) for line in self.text.split("\n") if has_words(line)]


def read_marks(sent: str) -> list[Mark]:
    """Raises UsageError."""
    try:
        marks = msgspec.json.decode(sent, type=list[Mark])
    except msgspec.DecodeError:
        raise UsageError("What you pointed at could not be read. Reload this screen, and point again.") from None
    if len(marks) > MAX_MARKS:
        raise UsageError(f"One lesson can say up to {MAX_MARKS} things. Save it, and begin another.")
    for mark in (mark for mark in marks if mark.says == Says.FIELD):
        mark.column = one_line(mark.column)
        if not has_words(mark.column) or len(mark.column) > MAX_LABEL:
            raise UsageError(f"Give the field a name, of up to {MAX_LABEL} characters.")
        if not mark.values:
            raise UsageError("That part has no words. Point at the value itself.")
        if len(mark.values) > MAX_LINES or len(mark.text) > MAX_CHARACTERS:
            raise UsageError(
                f"An example can have up to {MAX_LINES} lines and {MAX_CHARACTERS:,} characters. "
                "Point at a smaller part, or use a shorter page."
            )
    return marks
