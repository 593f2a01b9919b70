"""Reads a results page: its hits, its total and its next page. This runs in a worker process."""

import re
from collections import Counter
from urllib.parse import urlsplit

from msgspec import Struct

from dewdrop.extract.head import header_links, metadata_and_links
from dewdrop.extract.paging import declared_next
from dewdrop.extract.scripts import loads_on_scroll
from dewdrop.learn.totals import NEARBY_LINES, count_in
from dewdrop.model import Document, Page, digest
from dewdrop.plan.values import numbers_in
from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.classifier import may_turn_page
from dewdrop.sources.forms.parsing import ControlType, Form, forms_in, parse_with_forms
from dewdrop.sources.forms.results.guessed_paging import guessed_buttons, guessed_links
from dewdrop.sources.forms.results.layouts import (
    FILE,
    Chooser,
    ResultsContext,
    ResultsFrame,
    Span,
    has_header,
    link_signature,
    span_of,
)
from dewdrop.sources.forms.results.links import Anchor, LinkRun, anchors_in, runs_of, shape_of
from dewdrop.sources.forms.results.outline import BREAK, ResultsOutline, masked, masks
from dewdrop.sources.forms.results.paging import MAX_LABEL, Pager, Turn, largest_page, next_by_address
from dewdrop.sources.forms.results.row_forms import address_for, openers
from dewdrop.sources.forms.results.rows import RowRun, documents_of
from dewdrop.sources.forms.submission import Submission

FULL_PAGE = 5  # No site shows fewer hits on a page that has another after it.
LEAST_ASKED = 100  # A smaller number in a form is a menu's code, which the page does not repeat.
MAX_TEMPLATE = 2000  # Texts and links kept of an empty results page: more than any real one has.
_PHRASE_END = re.compile(r"(?<=[.;|]) ")
_FRACTION = re.compile(r"\b0[.,]\d+")


class Hit(Struct):
    url: str = ""
    """Empty if the row links to no page, and so is itself the record."""
    title: str = ""
    text: str = ""
    document: Document | None = None
    twin: int = 0
    """Tells apart records that read alike, and have no lasting address."""
    submission: Submission | None = None
    """What opens it, if that is a POST. Its `url` is then only a name."""
    markup: str = ""
    """Of a row with no link, on a page with scripts."""


class ResultsPage(Struct, kw_only=True):
    hits: list[Hit] = []
    files: list[str] = []
    """Documents that the rows link to, besides their records."""
    total: int | None = None
    turn: Turn | None = None
    guesses: list[Turn] = []
    """If there is no `turn`, the controls that may be one."""
    content: str = ""
    """A digest of what the page shows. Numbers outside its list are left out, as they may be a clock's."""
    vote: tuple[str, int] | None = None
    """The layout that looks most like results on this page, and how strongly."""
    forms: list[Form] = []
    page_size: tuple[str, int] | None = None
    template: ResultsFrame | None = None
    remark: str = ""
    """If it has no hits, a digest of whatever it says that the page for "nothing found" does not."""
    may_grow: bool = False
    """It has scripts that may add more as the reader scrolls."""


def read_results(page: Page, context: ResultsContext) -> ResultsPage:
    tree, addresses = parse_with_forms(page)
    assert tree.root
    outline = ResultsOutline(tree.root, context.template.texts, context.text)
    code = "\n".join(script.text() for script in tree.tags("script"))
    anchors = anchors_in(outline, addresses, code)
    listing = ResultsPage(forms=forms_in(tree, addresses, page.url))
    pager = Pager(outline, addresses, list(filter(may_turn_page, listing.forms)), code)

    def is_announced(spans: list[Span]) -> bool:
        total = _total(outline, spans, context, is_full=len(spans) >= FULL_PAGE)
        return bool(total or pager.next_page(context.page_number, 0, set()))

    chooser = Chooser(outline, anchors, context, page.url)
    chosen, listing.vote = chooser.choose(is_announced)
    spans: list[Span] = []
    record_links = set()
    if chosen and isinstance(chosen.run, LinkRun):
        rows = chooser.with_other_shapes(chosen.run).rows()
        listing.hits = [Hit(row.anchor.url, row.anchor.text, outline.text(row.start, row.end)) for row in rows]
        spans, record_links = [(row.start, row.end) for row in rows], {row.anchor.element for row in rows}
    elif chosen and isinstance(chosen.run, RowRun):
        documents = documents_of(chosen.run, outline, addresses, context.rows_before + 1)
        listed = [(row, document) for row, document in zip(chosen.run.rows, documents, strict=True) if document.blocks]
        has_scripts = tree.css_first("script") is not None
        listing.hits = [
            Hit("", one.title, one.text, one, markup=row.markup if has_scripts else "") for row, one in listed
        ]
        if context.opens_rows and (sent := openers([row for row, _ in listed], outline, pager)):
            record_links = {control for control, _ in sent}
            listing.hits = [
                Hit(address_for(one), hit.title, hit.text, submission=one if one.body else None)
                for hit, (_, one) in zip(listing.hits, sent, strict=True)
            ]
        spans = chosen.spans
    within = [anchor for anchor in anchors if span_of(anchor, spans) is not None]
    listing.files = [anchor.url for anchor in within if FILE.search(urlsplit(anchor.url).path)]
    # A row's own "More" link does not turn the page. Only the last row can have run on into the page's links.
    repeats = Counter(anchor.text for anchor in within if anchor.element.start < spans[-1][0])
    record_links |= {a.element for a in within if a.text in repeats or a.element.start < spans[-1][0]}
    # A record's own fields may pass for rows, and any number beside them for a total.
    is_list = bool(context.text or context.votes or record_links or (chosen and has_header(chosen)))
    listing.turn = pager.next_page(context.page_number, context.rows_before + len(listing.hits), record_links)
    if not listing.turn and (url := declared_next([*metadata_and_links(tree, addresses)[1], *header_links(page)])):
        listing.turn = Turn(Submission(url))
    is_full = is_list and len(spans) >= FULL_PAGE
    listing.total = _total(outline, spans, context, is_full, goes_on=bool(listing.turn))
    is_cut_short = listing.total is None or listing.total > context.rows_before + len(listing.hits)
    if not listing.turn and is_cut_short and len(listing.hits) >= FULL_PAGE:
        others = [anchor for anchor in anchors if anchor.element not in record_links]
        rows_so_far = context.rows_before + len(listing.hits)
        url = next_by_address(page.url, (anchor.url for anchor in others), context.page_number, rows_so_far)
        shapes = {shape_of(hit.url) for hit in listing.hits if hit.url}
        beside = [anchor for anchor in others if shape_of(anchor.url) not in shapes]
        listing.guesses = guessed_links(page.url, beside, spans[-1][0], context)
        listing.guesses += guessed_buttons(listing.forms, rows_so_far, context)
        listing.turn = Turn(Submission(url)) if url else None
        listing.may_grow = loads_on_scroll(code) or bool(listing.total and tree.css_first("script[src]"))
    if not listing.hits and context.template.texts:
        said = {
            masked(piece, context.text)
            for piece in outline.pieces
            if not masks(piece, context.text) & context.template.texts
        }
        listing.remark = digest(" ".join(sorted(said))) if any(said) else ""
    typed = (box.value for form in listing.forms for box in form.of_kind(ControlType.TEXT))
    shown = [(hit.url, hit.text) for hit in listing.hits], masked("".join(outline.pieces), "")
    listing.content = digest(repr((shown, listing.total, *typed)))
    listing.page_size = largest_page(((anchor.text, anchor.url) for anchor in anchors), listing.forms)
    listing.template = _template(outline, anchors, context.text) if context.wants_template else None
    return listing


def _template(outline: ResultsOutline, anchors: list[Anchor], query: str) -> ResultsFrame:
    pieces = [piece for piece in outline.pieces if piece.strip()][:MAX_TEMPLATE]
    return ResultsFrame(
        texts={masked(piece, query) for piece in pieces},
        figures={piece for piece in pieces if re.search(r"[1-9][\d,.]{2}|[1-9]\d? \w|\w [1-9]", piece)},
        links={link_signature(anchor, query) for anchor in anchors[:MAX_TEMPLATE]},
        layouts={run.layout for run in runs_of(anchors) if len(run.anchors) > 1},
    )


def _total(
    outline: ResultsOutline, spans: list[Span], context: ResultsContext, is_full: bool, goes_on: bool = False
) -> int | None:
    """The count that stands nearest the list.

    Only a full page can be part of a larger number. Below the list, where a row's own text may run on, a next page
    must bear that out.
    """
    if not spans:
        counts = (line for line in _lines(outline.pieces, context) if len(line) <= MAX_LABEL and line.strip("0 "))
        return 0 if any(numbers_in(line) == [0] for line in counts) else None
    pieces = ["" if piece in context.template.figures else piece for piece in outline.pieces]
    for link in outline.tagged("a"):
        # A page's number, a page size or a facet's count stands in a link.
        pieces[link.start : link.end] = [re.sub(r"\d+", "", piece) for piece in pieces[link.start : link.end]]
    before, after = _lines(pieces[: spans[0][0]], context), _lines(pieces[spans[-1][1] :], context)
    so_far, fitting = context.rows_before + len(spans), []
    nearby = [(line, is_full or goes_on) for line in before[: -NEARBY_LINES - 1 : -1]]
    for line, is_cut in (*nearby, *((line, goes_on) for line in after[:NEARBY_LINES])):
        for phrase in _PHRASE_END.split(line):
            numbers = numbers_in(phrase)
            counts_pages = len(numbers) == 2 and numbers[0] == context.page_number and numbers[1] != so_far
            count = None if counts_pages else count_in(phrase, len(spans), is_answer=True)
            if count and count.is_range:
                return count.number
            is_plausible = count and (count.number == so_far or (is_cut and count.number > so_far))
            if count and is_plausible and not says.LIMIT.search(phrase):
                fitting.append(count.number)
    # The number of rows on a page may be stated too, and is then the lesser.
    return next((number for number in fitting if number > so_far), so_far if fitting else None)


def _lines(pieces: list[str], context: ResultsContext) -> list[str]:
    """Without a number that was asked for, or a time taken. A label or a bare number runs on into the next block."""
    blocks = (" ".join(words) for words in map(str.split, "".join(pieces).split(BREAK)) if words)
    text = "".join(f"{block} " if block[-1] == ":" or block.isdigit() else f"{block}\n" for block in blocks)
    for number in filter(str.isdecimal, context.asked.values()):
        text = text if int(number) < LEAST_ASKED else re.sub(rf"\b{number}\b", "", text, count=1)
    return [line.strip() for line in _FRACTION.sub("", text).splitlines()]
