"""Teaching by example, from a spreadsheet."""

import csv
import io
import re

import openpyxl
import pytest

from dewdrop.errors import UsageError
from dewdrop.jobs.analysis import analyse as stage
from dewdrop.jobs.summary import describe, summarise
from dewdrop.jobs.teach.job import teach
from dewdrop.jobs.teach.sheet import read_examples
from dewdrop.model import Correction, no_progress
from dewdrop.store.completeness import completeness
from dewdrop.store.curation import Curation
from tests.support.catalogues import SIZE, Catalogue, OnePage, published_items, stated
from tests.support.commands import dewdrop, records
from tests.support.stored import SITE, store_pages


@pytest.fixture(autouse=True)
def without_workers(monkeypatch, in_process):
    monkeypatch.setattr(stage, "local_workers", lambda *size: in_process)


class Captions(Catalogue):
    """Nothing shows that the second name is the publisher's, or that the caption ends in subjects."""

    def body(self, number, item):
        firm = f"<p><span>{self.firm(number)}</span></p>" if number % 6 != 5 else ""
        return (
            f"<h1>“{item.title}”, {item.year}</h1><img src='/pictures/{number}.jpg'><div>{item.maker}</div>{firm}"
            f"<blockquote>{item.code} — {'; '.join(self.subjects(number))}</blockquote>"
        )

    def firm(self, number):
        return f"{self.items[number - 1].maker} & Sons"

    def subjects(self, number):
        return self.items[number].note.lower().split()[: 1 + number % 3]

    def example(self, number):
        item, firm = self.items[number], self.firm(number) if number % 6 != 5 else ""
        return [SITE + self.address(number)[1:], item.title, item.year, firm, " | ".join(self.subjects(number))]


HEADINGS = ["url", "title", "date", "publisher", "subject"]


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(data := io.BytesIO())
    return data.getvalue()


def taught(workspace, data, is_dry_run=False):
    return teach(workspace, read_examples(data, "examples.csv"), 0, is_dry_run, no_progress)


def read(workspace):
    terms = HEADINGS[2:]
    return [
        [record.url, record.title, *(" | ".join(stated(record, term)) for term in terms)]
        for record in published_items(workspace)
    ]


def carelessly(row):
    return [row[0], *(f" {cell.upper().replace(' ', '  ')}" for cell in row[1:])]


@pytest.mark.parametrize(
    "save",
    [as_csv, as_xlsx, lambda rows: as_csv([["My examples"], [], *map(carelessly, rows)], ";")],
    ids=["csv", "xlsx", "as typed"],
)
def test_three_examples_put_every_item_right(learned, save):
    workspace = learned((catalogue := Captions()).pages())
    expected = list(map(catalogue.example, range(SIZE)))
    assert read(workspace) != expected
    lesson = taught(workspace, save([HEADINGS, expected[1], expected[5], expected[9]]))
    assert read(workspace) == expected
    assert {one.term: one.filled for one in lesson.reports[0].fields}["publisher"] == SIZE * 5 // 6


def test_rows_with_one_address_are_entries(learned):
    catalogue = OnePage()
    lines = "".join(f"<p>{item.maker}: {item.title} ({item.year})</p>" for item in catalogue.items)
    workspace = learned({"/": catalogue.frame("Works", lines)})
    rows = [[SITE, item.title, item.maker, item.year] for item in catalogue.items]
    taught(workspace, as_csv([["url", "title", "creator", "date"], *rows[2:4]]))
    found = [[one.title, *stated(one, "creator"), *stated(one, "date")] for one in published_items(workspace)]
    assert found == [row[1:] for row in rows]


def test_a_rule_holds_by_its_label_where_the_rows_move(learned):
    catalogue = Catalogue(layout="cells")
    pages = catalogue.pages()
    catalogue.order.reverse()
    workspace = learned(pages | {catalogue.address(7): catalogue.item_page(7, catalogue.items[7])})
    rows = [[SITE + catalogue.address(n)[1:], catalogue.items[n].maker] for n in range(SIZE)]
    taught(workspace, as_csv([["url", "publisher"], *rows[:2]]))
    assert [stated(record, "publisher") for record in published_items(workspace)] == [row[1:] for row in rows]


@pytest.mark.parametrize(("column", "value", "message"), [(2, "1066", "row 3"), (3, None, "row [23].*row [23]")])
def test_a_wrong_example_is_named_and_changes_nothing(learned, column, value, message):
    workspace = learned((catalogue := Captions()).pages())
    before, rows = read(workspace), [catalogue.example(1), catalogue.example(2)]
    rows[1][column] = value or catalogue.items[2].code
    with pytest.raises(UsageError, match=message):
        taught(workspace, as_csv([HEADINGS, *rows]))
    assert (read(workspace), workspace.plans.rules().templates) == (before, [])


def test_a_lesson_is_tried_kept_logged_and_undone_from_the_terminal(learned, tmp_path):
    workspace = learned((catalogue := Captions()).pages())
    before, where, sheet = read(workspace), ("-w", workspace.folder), tmp_path / "examples.csv"
    sheet.write_bytes(as_csv([HEADINGS, catalogue.example(1), catalogue.example(2)]))
    assert "Publisher: filled in 83%" in dewdrop("teach", *where, sheet, "--dry-run").stdout
    assert read(workspace) == before
    dewdrop("teach", *where, sheet)
    assert stated(next(one for one in records(workspace.folder) if one.kind == "item"), "publisher")
    assert "Taught" in dewdrop("decisions", *where).stdout
    dewdrop("decisions", *where, "--undo", 1)
    assert read(workspace) == before


def test_a_correction_outlasts_a_lesson_and_values_outlast_a_redesign(learned, analysed):
    workspace = learned((catalogue := Captions()).pages())
    expected = list(map(catalogue.example, range(SIZE)))
    Curation(workspace).correct(published_items(workspace)[0].number, Correction(title="The curator's title"))
    taught(workspace, as_csv([HEADINGS, *expected[1:3]]))
    expected[0][1] = "The curator's title"
    assert read(workspace) == expected
    store_pages(
        workspace, {path: text.replace("blockquote>", "aside>New: ") for path, text in catalogue.pages().items()}
    )
    analysed(workspace)
    assert read(workspace) == expected
    assert [(gap.reason, gap.count) for gap in completeness(workspace).gaps] == [("broken-rule", SIZE)]


def test_a_question_comes_with_the_command_that_answers_it(learned):
    pages = Catalogue(essays=9).pages()
    workspace = learned({path: re.sub(r"<p>[^<]{300,}</p>", "", text) for path, text in pages.items()})
    (question, *_) = (summary := summarise(workspace)).questions[::-1]
    assert question.text == "Are these 9 pages items?"
    assert question.command in describe(summary)
    dewdrop(*question.command.split()[1:])
    assert len(published_items(workspace)) == SIZE + 9
    dewdrop("teach", "-w", workspace.folder, "--no-item", question.url)
    assert len(published_items(workspace)) == SIZE


@pytest.mark.parametrize(("size", "verdict"), [(SIZE, "complete"), (SIZE + 3, "incomplete"), (SIZE - 3, "unknown")])
def test_the_users_count_is_checked_as_a_sites_is(learned, size, verdict):
    workspace = learned(Catalogue(states_total=False).pages())
    teach(workspace, [], size, False, no_progress)
    assert completeness(workspace).verdict == verdict


def test_one_labelled_line_may_hold_two_fields(learned):
    catalogue = Catalogue(labels=["Imprint", "Box", "Shelf", "Remark"])
    for item in catalogue.items:
        item.maker, item.year = f"{item.maker}, {item.year}", item.code[3:]
    workspace = learned(catalogue.pages())
    rows = [[SITE + catalogue.address(n)[1:], *item.maker.split(", ")] for n, item in enumerate(catalogue.items)]
    taught(workspace, as_csv([["url", "publisher", "date"], *rows[:2]]))
    found = [[one.url, *stated(one, "publisher"), *stated(one, "date")] for one in published_items(workspace)]
    assert found == rows
