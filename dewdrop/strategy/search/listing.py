"""What a results page lists. This runs in a worker process."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field

from dewdrop import urls
from dewdrop.extract.form_submission import Submission
from dewdrop.extract.forms import Form, forms_in, parse_with_forms
from dewdrop.extract.results_links import Anchor, LinkRun, anchors_in, runs_of
from dewdrop.extract.results_outline import Element, Outline, masked
from dewdrop.extract.results_paging import Pager, Turn, largest_page
from dewdrop.extract.results_rows import RowRun, documents_of, row_runs
from dewdrop.extract.results_totals import stated_total
from dewdrop.model import Document, Page
from dewdrop.strategy.links import names_no_text
from dewdrop.strategy.search.classifier import may_turn_page
from dewdrop.strategy.search.side_links import is_side_link

MAX_TEMPLATE = 2000
_FILE = re.compile(r"\.(?:pdf|docx?|rtf|odt|txt)$", re.I)


class Template(Struct):
    """What the site shows when it has found nothing."""

    texts: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    layouts: set[str] = field(default_factory=set)

    def joined(self, other: "Template | None") -> "Template":
        other = other or Template()
        return Template(self.texts | other.texts, self.links | other.links, self.layouts | other.layouts)


class Context(Struct, kw_only=True):
    """What is known before the page is read."""

    action: str
    encoding: str = "utf-8"
    asked: dict[str, str] = {}
    """The form's boxes and menus, with what was put in them."""
    box: str = ""
    names: set[str] = field(default_factory=set)
    """Those of all its fields."""
    text: str = ""
    page_number: int = 1
    rows_before: int = 0
    template: Template = field(default_factory=Template)
    votes: dict[str, int] = {}
    """How strongly earlier pages have pointed to each layout as that of the results."""
    wants_template: bool = False


class Hit(Struct):
    url: str = ""
    """Empty if the row is all there is."""
    title: str = ""
    text: str = ""
    document: Document | None = None


class Listing(Struct, kw_only=True):
    hits: list[Hit] = []
    files: list[str] = []
    """Documents that the rows link to, besides their records."""
    total: int | None = None
    turn: Turn | None = None
    vote: tuple[str, int] | None = None
    forms: list[Form] = []
    page_size: tuple[str, int] | None = None
    template: Template | None = None


@dataclass
class _Candidate:
    run: LinkRun | RowRun
    spans: list[tuple[int, int]]
    score: float


def read_listing(page: Page, context: Context) -> Listing:
    tree, addresses = parse_with_forms(page)
    assert tree.root
    outline = Outline(tree.root, context.template.texts, context.text)
    code = "\n".join(script.text() for script in tree.tags("script"))
    anchors = anchors_in(outline, addresses, code)
    listing = Listing(forms=forms_in(tree, addresses, page.url))
    reader = _Reader(outline, anchors, context, page.url)
    chosen, listing.vote = reader.choose()
    spans, record_links = [], set()
    if chosen and isinstance(chosen.run, LinkRun):
        rows = reader.with_kin(chosen.run).rows()
        listing.hits = [Hit(row.anchor.url, row.anchor.text, outline.text(row.start, row.end)) for row in rows]
        spans, record_links = [(row.start, row.end) for row in rows], {row.anchor.element for row in rows}
    elif chosen and isinstance(chosen.run, RowRun):
        documents = documents_of(chosen.run, outline, addresses, context.rows_before + 1)
        listing.hits = [Hit("", document.title, document.text, document) for document in documents if document.blocks]
        spans = chosen.spans
    within = [anchor for anchor in anchors if _span_of(anchor, spans) is not None]
    listing.files = [anchor.url for anchor in within if _FILE.search(urlsplit(anchor.url).path)]
    # A row's own "More" link does not turn the page.
    repeats = Counter(anchor.text for anchor in within)
    record_links |= {
        anchor.element for anchor in within if repeats[anchor.text] > 1 or _span_of(anchor, spans[:-1]) is not None
    }
    rows_so_far = context.rows_before + len(listing.hits)
    listing.total = stated_total(_around(outline, spans), at_least=len(listing.hits))
    listing.turn = Pager(outline, addresses, list(filter(may_turn_page, listing.forms)), code).next_page(
        context.page_number, rows_so_far, record_links
    )
    if not listing.turn and (link := tree.css_first("link[rel=next][href]")):
        url = addresses.resolve(link.attrs.get("href") or "")
        listing.turn = Turn(Submission(url)) if url else None
    listing.page_size = largest_page(((anchor.text, anchor.url) for anchor in anchors), listing.forms)
    if context.wants_template:
        texts = [masked(piece, context.text) for piece in outline.pieces if piece.strip()][:MAX_TEMPLATE]
        layouts = {run.layout for run in runs_of(anchors) if len(run.anchors) > 1}
        listing.template = Template(set(texts), set(map(_sighting, anchors[:MAX_TEMPLATE])), layouts)
    return listing


def _sighting(anchor: Anchor) -> str:
    return f"{anchor.place} {urls.plain(anchor.url)}"


def _span_of(anchor: Anchor, spans: list[tuple[int, int]]) -> int | None:
    place = bisect_right(spans, anchor.element.start, key=lambda span: span[0]) - 1
    return place if place >= 0 and anchor.element.start < spans[place][1] else None


def _around(outline: Outline, spans: list[tuple[int, int]]) -> str:
    """The text before and after the rows, with a bar between blocks that begin with a number."""
    pieces = outline.pieces[: spans[0][0]] + ["|"] + outline.pieces[spans[-1][1] :] if spans else outline.pieces
    return " ".join(re.sub(r"(?<=\d)[^\S\n]*\n\s*(?=\d)", " | ", "".join(pieces)).split())


class _Reader:
    def __init__(self, outline: Outline, anchors: list[Anchor], context: Context, url: str) -> None:
        self._outline, self._context, self._site = outline, context, urls.site_of(url)
        self._search_paths = {urlsplit(context.action).path, urlsplit(url).path}
        self._paths = {urlsplit(anchor.url).path.rstrip("/") for anchor in anchors}
        self._labels = Counter(text for text, _ in {(anchor.text, anchor.url) for anchor in anchors})
        self._runs = runs_of([anchor for anchor in anchors if self._may_be_record(anchor)])

    def choose(self) -> tuple[_Candidate | None, tuple[str, int] | None]:
        """The results, and this page's own opinion of their layout."""
        linked, plain = [self._linked(run) for run in self._runs], self._plain()
        own = self._likeliest(linked, [c for c in plain if len(c.spans) > 1 or _has_header(c)])
        vote = (own.run.layout, min(len(own.spans), 20) ** 2) if own and len(own.spans) > 1 else None
        votes = Counter(self._context.votes) + Counter(dict([vote] if vote else []))
        if not votes:
            return own, None
        usual, most = votes.most_common(1)[0]
        known = [c for c in linked + plain if 4 * votes[c.run.layout] >= most]
        # A lone hit is often laid out differently from a list.
        alike = [c for c in linked if isinstance(c.run, LinkRun) and usual.endswith(" " + c.run.shape) and c is own]
        return max(known or alike, key=lambda c: (votes[c.run.layout], c.score), default=None), vote

    def with_kin(self, chosen: LinkRun) -> LinkRun:
        """Results may have several kinds of address: add links that stand in the same place, in rows of their own."""
        block = next(iter(chosen.anchors)).element
        others = [run for run in self._runs if run.place == chosen.place and run is not chosen]
        taken = {_row_element(anchor) for anchor in chosen.anchors}
        anchors = list(chosen.anchors)
        lists = {row.parent for row in taken}
        for anchor in (anchor for run in others for anchor in run.anchors):
            row = _row_element(anchor)
            if (
                row not in taken
                and row.parent in lists
                and anchor.element.aside == block.aside
                and not self._repeats_search(anchor)
            ):
                taken.add(row)
                anchors.append(anchor)
        return LinkRun(chosen.place, chosen.shape, sorted(anchors, key=lambda anchor: anchor.element.start))

    def _may_be_record(self, anchor: Anchor) -> bool:
        if urls.site_of(anchor.url) != self._site or names_no_text(anchor.url):
            return False
        if _sighting(anchor) in self._context.template.links:
            return False
        if is_side_link(anchor.url, anchor.text, self._paths, is_repeated=self._labels[anchor.text] > 1):
            return False
        # A link that puts other words in the form is a new search.
        values = self._form_values(anchor)
        asked = self._context.asked
        changed = {name for name, value in values.items() if value.strip().lower() not in ("", asked[name].lower())}
        only_fields = all(name in self._context.names for name, _ in urls.parameters(urls.plain(anchor.url)))
        is_new = self._context.box in changed or (values and only_fields)
        return not (is_new or (values and re.fullmatch(r"[\W\d]{0,5}", anchor.text) and anchor.text))

    def _form_values(self, anchor: Anchor) -> dict[str, str]:
        parts = urlsplit(anchor.url)
        if parts.path not in self._search_paths:
            return {}
        pairs = parse_qsl(parts.query, keep_blank_values=True, encoding=self._context.encoding)
        return {name: value for name, value in pairs if name in self._context.asked}

    def _repeats_search(self, anchor: Anchor) -> bool:
        return bool(self._form_values(anchor))

    def _score(self, spans: list[tuple[int, int]]) -> float:
        return sum(min(self._outline.fresh(start, end), 300) + 20 for start, end in spans)

    def _linked(self, run: LinkRun) -> _Candidate:
        rows = run.rows()
        spans, first = [(row.start, row.end) for row in rows], run.anchors[0]
        score = self._score(spans)
        texts = [self._outline.text(*span) for span in spans[:20]]
        if first.element.aside or all(re.search(r"^.{0,60}[(\[]\d[\d,.]*[)\]]$", text) for text in texts):
            score *= 0.1 if self._repeats_search(first) or first.element.aside else 0.6
        if run.layout in self._context.template.layouts:
            score *= 0.5
        if self._repeats_search(first) and sum(map(len, texts)) < 25 * len(texts):
            score *= 0.1
        # Of two links in each row, the record's is in a heading, comes first, or says more.
        score *= 1.2 if re.search(r"h\d|dt", run.place) else 1
        score *= (
            1 + 0.05 * len({row.anchor.text for row in rows}) / len(rows) + 0.05 * bool(not _FILE.search(first.url))
        )
        return _Candidate(run, spans, score)

    def _plain(self) -> list[_Candidate]:
        candidates = []
        for run in row_runs(self._outline):
            if not run.labels:
                run.rows = [row for row in run.rows if not self._is_notice(row.start, row.end, row.line, len(run.rows))]
            if run.rows and not run.aside:
                spans = [(row.start, row.end) for row in run.rows]
                score = (
                    sum(min(len(row.line), 300) + 20 for row in run.rows) if run.rows[0].line else self._score(spans)
                )
                candidates.append(_Candidate(run, spans, score * (1.5 if run.labels else 1)))
        return candidates

    def _is_notice(self, start: int, end: int, line: str, run_length: int) -> bool:
        """Whether a row is the page's own remark, such as a count, a refusal or a line of page links."""
        if not line and self._outline.fresh(start, end) > 250:
            return False
        text = " ".join(line.split()) or self._outline.text(start, end)
        if _NOTICE.search(text) or (stated_total(text) is not None and _COUNTS.search(text)):
            return True
        return run_length == 1 and self._context.text.lower().strip("*%") not in text.lower()

    @staticmethod
    def _likeliest(linked: list[_Candidate], plain: list[_Candidate]) -> _Candidate | None:
        links = max(linked, key=lambda candidate: candidate.score, default=None)
        rows = max(plain, key=lambda candidate: candidate.score, default=None)
        if not links or not rows:
            return links or rows
        assert isinstance(links.run, LinkRun)
        holders = {_span_of(anchor, rows.spans) for anchor in links.run.anchors} - {None}
        if not holders or (len(links.spans) > 2 * len(holders) and len(holders) <= 2):
            return links if 2.5 * links.score > rows.score else rows
        # Links are the records' own if each row has one, and no two rows share it.
        share = 0.7 if _has_header(rows) else 0.3
        return links if len(links.spans) >= 0.9 * len(holders) and len(holders) >= share * len(rows.spans) else rows


_NOTICE = re.compile(
    r"^\W*(?:sorry|no |nothing|please|error|your (?:search|query)|you searched|search(?:ed)? (?:results|for|took|again)|"
    r"results? for|new search|page \d|did you mean|keine? |aucun)(?=.{0,150}$)(?!.*;)|^[\W\d]*(?:(?:prev\w*|next|first|last|more)[\W\d]*)*$",
    re.I,
)
_COUNTS = re.compile(r"found|result|match|record|hits|showing|treffer|gefunden|résultat|trouv|件", re.I)


def _has_header(candidate: _Candidate) -> bool:
    return isinstance(candidate.run, RowRun) and bool(candidate.run.labels)


def _row_element(anchor: Anchor) -> Element:
    """The nearest block around a link that has a sibling of its own kind."""
    element = anchor.element
    for _ in range(8):
        if not (parent := element.parent):
            break
        near = parent.children[max(0, element.rank - 3) : element.rank + 4]
        if element.tag in ("tr", "li", "article") or (
            element.tag in ("div", "p", "dt", "table", "h2", "h3", "h4")
            and sum(other.tag == element.tag for other in near) > 1
        ):
            break
        element = parent
    return element
