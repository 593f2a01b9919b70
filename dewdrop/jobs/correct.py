"""Takes back an edited spreadsheet, by a merge of three: what was exported, what came back, and what is there now."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from dewdrop.errors import UsageError
from dewdrop.escaping import counted, unguarded
from dewdrop.export.description import Description, Publication
from dewdrop.export.tables import cells_of
from dewdrop.jobs.cell_edits import NAME_COLUMNS, Cell, values_in, with_cells
from dewdrop.jobs.edited_sheet import EditedRow, EditedSheet
from dewdrop.metadata.columns import OTHER_COLUMNS, VERSION
from dewdrop.metadata.labels import label_key
from dewdrop.model import RecordKind
from dewdrop.options.retyping import is_retyped
from dewdrop.options.spreadsheets import reread
from dewdrop.options.workbooks import TextCell
from dewdrop.store.curation import MAX_TITLE, Curation, local_user
from dewdrop.store.exported_rows import ExportedRows
from dewdrop.store.workspace import Workspace

MAX_SHEET_BYTES = 1_000_000_000
_UNREAD = {"number", "url", "text", "file", "other_fields", "date_edtf", "friendly_title", "friendly_url", VERSION}
_WORKED_OUT = {*OTHER_COLUMNS} - {"number", "url", "title", "kind", *NAME_COLUMNS}
_FAILED_FORMULA = re.compile(r"#(?:NAME\?|N/A|REF!|VALUE!|DIV/0!|NUM!)|Err:\d{3}")


@dataclass
class Revision:
    """What a spreadsheet would change."""

    changes: list[Cell] = field(default_factory=list)
    conflicts: list[Cell] = field(default_factory=list)
    """Edits to what has been changed since the export as well. They wait to be settled."""
    outdated: list[Cell] = field(default_factory=list)
    """Values of an earlier export, in rows that do not say which they are from. They may have been typed again."""
    not_taken: Counter[str] = field(default_factory=Counter)
    """By column, the edits to what cannot be corrected."""
    retyped: int = 0
    """Cells that differ only as a spreadsheet program rewrites dates and numbers."""

    @property
    def size(self) -> str:
        return (
            f"{counted(len(self.changes), 'value')} in {counted(len({one.number for one in self.changes}), 'record')}"
        )

    @property
    def notes(self) -> list[str]:
        notes = [f"Not taken, as Dewdrop works it out: {n:,} in {column}." for column, n in self.not_taken.items()]
        if self.retyped:
            notes.append(
                f"Left as they were, as the spreadsheet only rewrote a date or number: {self.retyped:,}. "
                "To make such a change yourself, edit the XLSX workbook."
            )
        return notes

    def take(self, names: Collection[str]) -> None:
        """Settle these conflicts and outdated cells in the file's favour."""
        names = set(names)
        for cells in (self.conflicts, self.outdated):
            self.changes += [cell for cell in cells if cell.name in names]
            cells[:] = [cell for cell in cells if cell.name not in names]

    def apply(self, workspace: Workspace, who: str = "") -> None:
        """Make the changes, as one decision. Whatever else has been decided on the records meanwhile stays."""
        publication, by_record = Publication.of(workspace), defaultdict[int, list[Cell]](list)
        for cell in self.changes:
            by_record[cell.number].append(cell)
        with workspace.turn():
            corrections = {
                number: with_cells(workspace.records.correction(number), record, cells, publication)
                for number, cells in by_record.items()
                for record in workspace.catalogue.some([number])
            }
            Curation(workspace, who).decide(corrections)


class _Doubt(NamedTuple):
    """A cell that has had other values, in a row that does not say which of them its editor saw."""

    cell: Cell
    was_exported: bool
    """The file's value was."""
    is_unexported: bool
    """The present value is newer than the last export."""
    corrector: str | None


class _Merge:
    def __init__(self, workspace: Workspace, sheet: EditedSheet, who: str) -> None:
        self._publication, self._exported = Publication.of(workspace), ExportedRows(workspace.db)
        self._encoding, self._who, self.revision = sheet.encoding, who, Revision()
        self._doubts: list[_Doubt] = []
        # What the file shows of where it came from.
        self._is_export = not _WORKED_OUT.isdisjoint(sheet.columns)
        self._has_unedited = self._is_old = False

    def _is_same(self, written: str, saved: str) -> bool:
        """Whether a cell is as it was, but for spaces, the form of accents and letters that its encoding lost."""
        if written == saved:
            return True
        written, saved = (normalize("NFC", text) for text in (unguarded(written), saved))
        forms = (written, written.encode(self._encoding, "replace").decode(self._encoding))
        return any(values_in(one) in (values_in(saved), values_in(reread(saved))) for one in forms)

    def _is_unedited(self, written: str, saved: str) -> bool:
        return self._is_same(written, saved) or (not isinstance(saved, TextCell) and is_retyped(written, saved))

    def add(self, row: EditedRow) -> None:
        @cache
        def present(export: int) -> dict[str, str]:
            """The record as it is now, in the columns that an export had."""
            layout = row.exports[export].labels if row.exports else None
            return cells_of(Description(row.record, self._publication), layout)

        known = row.exports[0].cells if row.exports else present(0)
        spellings = {label_key(column): column for column in known if column not in row.cells}
        for heading, new in row.cells.items():
            if heading in _UNREAD:
                continue
            column = heading if heading in known else spellings.get(label_key(heading), heading)
            written = [export.cells.get(column, "") for export in row.exports]
            if row.is_traced and self._is_unedited(written[0], new):
                self.revision.retyped += not self._is_same(written[0], new)
            elif self._is_unedited(old := present(0).get(column, ""), new):
                self._has_unedited = True
                self.revision.retyped += not self._is_same(old, new)
            else:
                layout = row.exports[0].labels if row.exports else {}
                cell = Cell(row.record.number, column, old, new, written[0] if row.is_traced else None, layout)
                self._sort(
                    row, cell, written, [value != present(at).get(column, "") for at, value in enumerate(written)]
                )

    def _sort(self, row: EditedRow, cell: Cell, written: list[str], has_changed: list[bool]) -> None:
        """For each export that the row may be from: what it had in the cell, and whether that has changed since."""
        matches = [self._is_unedited(value, cell.new) for value in written]
        self._is_old |= any(matches) and not matches[0]
        if cell.column in _WORKED_OUT or cell.column in NAME_COLUMNS:
            if not any(matches):
                self._sort_suggestions(cell, written[0] if row.is_traced else cell.old)
            return
        if not any(matches):
            self._check(row.where, cell, written)
        if row.is_traced:
            (self.revision.conflicts if has_changed[0] else self.revision.changes).append(cell)
            return
        corrector = self._exported.correctors(cell.number).get(cell.column)
        if any(has_changed) or (corrector is not None and (self._is_export or not written)):
            self._doubts.append(_Doubt(cell, any(matches), any(has_changed[:1]), corrector))
        else:
            self.revision.changes.append(cell)

    def _sort_suggestions(self, cell: Cell, before: str) -> None:
        kept, offered = {*values_in(cell.new)}, {*values_in(before)}
        if cell.column not in NAME_COLUMNS or not kept < offered:
            self.revision.not_taken[cell.column] += 1
        elif (offered - kept).intersection(values_in(cell.old)):
            self.revision.changes.append(cell)

    def _check(self, where: str, cell: Cell, written: list[str]) -> None:
        had = "".join([cell.old, *written])
        if "?" in cell.new and had.encode(self._encoding, "replace").decode(self._encoding) != had:
            raise UsageError(f'{where} has lost letters in {cell.column}. Save the file as XLSX or as "CSV UTF-8".')
        if _FAILED_FORMULA.fullmatch(cell.new):
            raise UsageError(f"{where} has {cell.new} in {cell.column}, from a formula that failed.")
        if cell.column == "title" and len(cell.new) > MAX_TITLE:
            raise UsageError(f"{where} has a title of more than {MAX_TITLE:,} characters.")
        if cell.column == "kind" and cell.new.lower() not in tuple(RecordKind):
            raise UsageError(f"{where} has the kind {cell.new!r}. It should be item, page or file.")

    def finish(self) -> Revision:
        """The doubtful cells are judged last, by what the whole file shows."""
        revision = self.revision
        has_edits = bool(revision.changes) or not all(doubt.was_exported for doubt in self._doubts)
        is_typed = not (self._is_export or self._has_unedited)
        for cell, was_exported, is_unexported, corrector in self._doubts:
            # Someone who types a file of changes knows what they themselves have corrected.
            is_known = is_typed and corrector == self._who
            if was_exported:
                (revision.changes if is_known and not has_edits else revision.outdated).append(cell)
            else:
                is_unseen = corrector is not None and (corrector != self._who or self._is_export)
                is_conflict = self._is_old or is_unseen or (is_unexported and not is_known)
                (revision.conflicts if is_conflict else revision.changes).append(cell)
        return revision


def read_revision(workspace: Workspace, data: bytes, name: str, who: str = "") -> Revision:
    """It changes nothing. A fault in any row refuses the whole file."""
    sheet = EditedSheet(workspace, data, name, MAX_SHEET_BYTES)
    merge = _Merge(workspace, sheet, who or local_user())
    for row in sheet:
        merge.add(row)
    return merge.finish()
