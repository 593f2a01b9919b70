"""Finds runs of similar rows on a results page, and makes each row a document, for results that have no links."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.html import Addresses, contents
from dewdrop.extract.strings import shorten, tidy
from dewdrop.learn.lists import Run, runs_of_any_length
from dewdrop.learn.samples import Sample
from dewdrop.learn.selectors import step_of
from dewdrop.metadata.labels import Holds, held_by_words, read_label
from dewdrop.model import Block, Document
from dewdrop.sources.forms.results.outline import BREAK, NUMBER, Element, ResultsOutline

MAX_LABEL = 40  # A longer text is a value, not the name of a column or field.
COUNTER_COLUMNS = 2  # A row's number comes first, or after a tick box.

_ROW_TAGS = frozenset({"tr", "li", "div", "p", "dl", "dt", "table", "article", "section", "address", "h2", "h3", "h4"})
_LEADS = frozenset({"dt", "h2", "h3", "h4"})
"""A row that begins with one of these goes on in the elements that follow it."""
_STRIPES = re.compile(r"odd|even|alt(?:ernate)?|first|last|dark|light|[\d_-]+", re.I)
_NAMING = {Holds.TITLE, Holds.NAME}
_LABELLED = re.compile(r"([^\W\d][^:\d]{0,30}):\s+(\S.*)", re.S)
_COUNTER_LABEL = re.compile(r"\W*(?:no|nr|n°|rank|hit|result|row|pos)?\W*", re.I)
_SCORE_LABEL = re.compile(r"score|relevan|ranking", re.I)
_COUNTER = re.compile(r"^[(\[#]?\d{1,7}(?:[.)\]]\s+|[.)\]]$)")


@dataclass(slots=True)
class ResultRow:
    start: int
    end: int
    elements: list[Element] = field(default_factory=list)
    """Empty for a row that is only a line of text."""
    line: str = ""

    @property
    def markup(self) -> str:
        return "".join(element.node.html or "" for element in self.elements)


@dataclass
class RowRun:
    layout: str
    rows: list[ResultRow]
    aside: bool
    labels: list[str] = field(default_factory=list)


def row_runs(outline: ResultsOutline) -> Iterator[RowRun]:
    """Every run that may be the results: those of the list detector, and lines that no element wraps."""
    page = Sample("", outline.numbered_markup())
    for element in page.root.iterfind(".//*[@class]"):
        element.set("class", _STRIPES.sub("", element.get("class")))
    found = (_rows_of(run, outline) for run in runs_of_any_length(page))
    lines = (_lines(outline, parent) for parent in outline.elements if outline.own_length(parent.start, parent.end))
    for run in filter(None, (*found, *lines)):
        run.rows = [row for row in run.rows if outline.own_length(row.start, row.end)]
        if run.rows:
            yield run


def _rows_of(run: Run, outline: ResultsOutline) -> RowRun | None:
    start = run.entries[0].elements[0]
    if start.tag not in _ROW_TAGS or not all(entry.elements[0].get(NUMBER) for entry in run.entries):
        return None
    numbers = ((one.get(NUMBER) for one in entry.elements) for entry in run.entries)
    groups = [[outline.elements[int(number)] for number in entry if number] for entry in numbers]
    first = groups[0][0]
    if first.tag == "tr" and first.parent:
        return _table(outline, first.parent, [group[0] for group in groups])
    rows = []
    for lead, *rest in groups:
        following = rest if run.marker or lead.tag in _LEADS else []
        elements = [lead, *takewhile(lambda one: one.tag not in ("hr", "form") and not one.aside, following)]
        rows.append(ResultRow(lead.start, elements[-1].end, elements))
    return RowRun(f"{'/'.join(first.path)} .{step_of(start).partition('.')[2]}{run.marker}", rows, first.aside)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.children if cell.tag in ("td", "th")]


def _table(outline: ResultsOutline, body: Element, members: list[Element]) -> RowRun:
    width = max(Counter(len(_cells(row)) for row in members).items(), key=lambda pair: (pair[1] * pair[0], pair[0]))[0]
    rows = [row for row in members if len(_cells(row)) == width]
    heads = [head for head in (body.parent.children if body.parent else []) if head.tag == "thead" and head.children]
    header = heads[0].children[-1] if heads else rows[0] if _is_header(outline, rows[0]) else None
    labels = [outline.text_of(cell).rstrip(": ▲▼↑↓") for cell in _cells(header)] if header else []
    kept = [row for row in rows if row is not header and any(cell.tag == "td" for cell in row.children)]
    found = []
    for row in kept:
        # A narrower row just below, such as a note across all columns, belongs to this one.
        below = [other for other in body.children[row.rank + 1 : row.rank + 2] if len(_cells(other)) < width]
        below = below if 2 * len(rows) - 2 <= len(members) + 1 and len(members) - len(rows) > 1 else []
        found.append(ResultRow(row.start, [row, *below][-1].end, [row, *below]))
    return RowRun(f"{'/'.join(rows[0].path)} {width}", found, body.aside, labels if len(labels) == width else [])


def _is_header(outline: ResultsOutline, row: Element) -> bool:
    cells = _cells(row)
    texts = [text for cell in cells if (text := outline.text_of(cell))]
    if all(cell.tag == "th" for cell in cells):
        return True
    if len(texts) < 2 or any(len(text) > MAX_LABEL or re.search(r"\d", text) for text in texts):
        return False
    bold = sum(cell.node.css_first("b, strong") is not None for cell in cells)
    return bold >= len(texts) or sum(bool(read_label(t) or held_by_words(t) & _NAMING) for t in texts) >= 2


def _lines(outline: ResultsOutline, parent: Element) -> RowRun | None:
    """Rows that are separated only by rules, blank lines or line breaks."""
    layout = f"{'/'.join(parent.path)} lines"
    if parent.tag == "pre":
        text = "".join(outline.pieces[parent.start : parent.end]).replace(BREAK, "\n").strip()
        parts = re.split(r"\n\s*\n", text) if len(re.findall(r"\n\s*\n", text)) > 1 else text.split("\n")
        rows = [ResultRow(parent.start, parent.end, line=part) for part in parts if re.search(r"\w", part)]
        return RowRun(layout, rows, parent.aside)
    breaks = [child for child in parent.children if child.tag == "br"]
    doubled = [b for a, b in pairwise(breaks) if not outline.text(a.end, b.start)]
    rules = [child for child in parent.children if child.tag == "hr"]
    marks = rules if len(rules) > 2 else doubled if len(doubled) > 1 else breaks
    if not marks:
        return None
    blocks = [child for child in parent.children if marks is not rules and child.tag in _ROW_TAGS | HEADINGS | {"form"}]
    fences = sorted([*marks, *blocks], key=lambda element: element.start)
    spans = zip([parent.start, *(f.end for f in fences)], [*(f.start for f in fences), parent.end], strict=True)
    rows = [
        ResultRow(start, end, line="".join(outline.pieces[start:end]).replace("\n", " "))
        for start, end in spans
        if outline.own_length(start, end)
    ]
    return RowRun(layout, rows, parent.aside)


def documents_of(run: RowRun, outline: ResultsOutline, addresses: Addresses, first_number: int) -> list[Document]:
    """A document for each row, without what depends on the query, such as the row's number and score."""
    skipped = {column for column, label in enumerate(run.labels) if _SCORE_LABEL.search(label)}
    tabular = [row.elements[0] for row in run.rows if row.elements and row.elements[0].tag == "tr"]
    for column in range(min(COUNTER_COLUMNS, len(_cells(tabular[0])) - 1) if tabular else 0):
        counts = [outline.text_of(_cells(row)[column]).strip(".()[]#") for row in tabular]
        if any(counts == [str(first + n) for n in range(len(counts))] for first in (1, first_number)):
            skipped |= {column} if not run.labels or _COUNTER_LABEL.fullmatch(run.labels[column]) else set()
    return [_document(row, run.labels, skipped, outline, addresses) for row in run.rows]


def _document(
    row: ResultRow, labels: list[str], skipped: set[int], outline: ResultsOutline, addresses: Addresses
) -> Document:
    fields: list[tuple[str, str]] = []
    rest = row.elements
    if rest and rest[0].tag == "tr" and len(cells := _cells(rest[0])) > 1:
        values = enumerate(map(outline.text_of, cells))
        fields = [(labels[n] if labels else "", value) for n, value in values if value and n not in skipped]
        rest = rest[1:]
    blocks = [block for element in rest for block in contents(element.node, addresses)[0]]
    blocks += [Block(line) for line in map(tidy, row.line.splitlines()) if line]
    if not (blocks or fields):
        blocks = [Block(outline.text(row.start, row.end))]  # It is all a button.
    fields += _fields(blocks, is_term=bool(rest) and rest[0].tag == "dt")
    if fields and not fields[0][0]:
        fields[0] = ("", _COUNTER.sub("", fields[0][1]))
    document = Document("text/html", shorten(_title(fields)))
    for number, (label, value) in enumerate(fields, 1):
        pair = [Block(label, tag="th", row=number), Block(value, tag="td", row=number)]
        document.blocks += pair if label else [Block(value)] if value else []
    sources = (image.attrs.get("src") or "" for element in row.elements for image in element.node.css("img[src]"))
    document.images = [url for source in sources if (url := addresses.resolve(source)) and ".gif" not in url]
    return document


def _fields(blocks: list[Block], is_term: bool) -> Iterator[tuple[str, str]]:
    label = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        begins_pair = following and block.row and following.row == block.row and not is_term
        if not label and len(block.text) <= MAX_LABEL and following and (begins_pair or block.text.endswith(":")):
            label = block.text.rstrip(": ")
        elif not label and (match := _LABELLED.fullmatch(block.text)) and block.tag not in HEADINGS:
            yield match[1].strip(), match[2]
        else:
            yield label, block.text
            label = ""


def _title(fields: list[tuple[str, str]]) -> str:
    named = [(label, value) for label, value in fields if held_by_words(label) & _NAMING]
    if titles := [value for label, value in named if Holds.NAME not in held_by_words(label)]:
        return titles[0]
    if named:
        return ", ".join(value for _, value in named[:2])
    wordy = (value for _, value in fields if re.search(r"[^\W\d]{3}", value) or not value.isascii())
    return next(wordy, fields[0][1] if fields else "")
