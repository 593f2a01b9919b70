"""Chooses which of a page's runs of similar links or rows is the list of results."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from msgspec import Struct, field
from msgspec.structs import astuple

from dewdrop import urls
from dewdrop.learn.totals import count_in
from dewdrop.sources.forms.results.links import Anchor, LinkRun, runs_of
from dewdrop.sources.forms.results.outline import BREAK, Element, ResultsOutline
from dewdrop.sources.forms.results.rows import ResultRow, RowRun, row_runs
from dewdrop.sources.forms.side_links import is_side_link
from dewdrop.sources.links.hosts import is_cited
from dewdrop.sources.links.navigation import names_no_text

Span = tuple[int, int]
LONG_LIST = 10  # The usual size of a page of results, and more than most help pages list.
LONG_PLAIN_LIST = 30  # Rows with neither links nor a header are weaker evidence, so more are needed.
MIN_PLAIN_ROWS = 3  # Fewer rows with no header are more likely parts of the page.
MIN_WORD_LENGTH = 3  # A shorter query turns up in any text by chance.
SAMPLE_ROWS = 20  # Enough to judge a run by; more rows add nothing to its vote.
MIN_VOTE_SHARE = 0.25  # A site may have several layouts: any with this share of the leader's votes is accepted.
LINK_LABEL_LENGTH = 30  # This much of a link's text tells it from the template's other links.
MAX_REMARK_LENGTH = 120  # A longer row is content, and not what the page says of its list.
MAX_FACET_LENGTH, FACET_COUNT_LENGTH = 25, 5  # A facet is a word or two, and a count such as "(123)".
FACET_SHARE = 0.8  # Rows with this share of their text in links to searches are facets.
NEARBY_ANCESTORS, NEARBY_SIBLINGS = 8, 3  # How far up from a link, and how far to each side, its row is looked for.

# A run's score is the text of its rows. Each has a base and a cap, so that many short rows beat one long passage.
ROW_BASE, ROW_CAP = 20, 300
# Factors for what a run looks like: a menu or other searches; counts as in "Maps (12)"; a list on the empty page too.
NAVIGATION_FACTOR, COUNTED_FACTOR, TEMPLATE_FACTOR = 0.1, 0.6, 0.5
HEADING_FACTOR, HEADER_FACTOR, TIE_BREAK = 1.2, 1.5, 0.05  # Records' links are often headings, and tables have headers.
LINKS_FACTOR = 2.5  # Results usually have links, so rows elsewhere on the page must score this much more to win.
# Links are the rows' records if this share of them is distinct, and this share of the rows (or of a table's) has one.
DISTINCT_SHARE, LINKED_SHARE, LINKED_TABLE_SHARE = 0.9, 0.3, 0.7

FILE = re.compile(r"\.(?:pdf|docx?|rtf|odt|txt)$", re.I)


class ResultsFrame(Struct):
    """What the site shows when it has found nothing."""

    texts: set[str] = field(default_factory=set)
    figures: set[str] = field(default_factory=set)
    """Texts with numbers that count something else, such as the whole collection."""
    links: set[str] = field(default_factory=set)
    layouts: set[str] = field(default_factory=set)

    def joined(self, other: "ResultsFrame | None") -> "ResultsFrame":
        other = other or ResultsFrame()
        return ResultsFrame(*(ours | theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


class ResultsContext(Struct, kw_only=True):
    """What a form search knows before it reads a results page."""

    action: str
    encoding: str = "utf-8"
    asked: dict[str, str] = {}
    """The form's boxes and menus, with what was put in them."""
    box: str = ""
    names: set[str] = field(default_factory=set)
    """The names of all the form's fields."""
    text: str = ""
    page_number: int = 1
    rows_before: int = 0
    template: ResultsFrame = field(default_factory=ResultsFrame)
    votes: dict[str, int] = {}
    """How strongly earlier pages have pointed to each layout as that of the results."""
    wants_template: bool = False
    opens_rows: bool = True
    hosts: tuple[str, ...] = ()
    """Those that the user has allowed."""


@dataclass
class LayoutCandidate:
    run: LinkRun | RowRun
    spans: list[Span]
    score: float


def link_signature(anchor: Anchor, query: str) -> str:
    """Identifies a link from one results page to another, although it may carry the query."""
    pairs = urls.parameters(anchor.url)
    varying = [name for name, value in pairs if not value or (query and query.lower() in unquote_plus(value).lower())]
    return f"{anchor.path} {anchor.text[:LINK_LABEL_LENGTH] if varying else ''} {urls.plain(anchor.url, varying)}"


def span_of(anchor: Anchor, spans: list[Span]) -> int | None:
    position = bisect_right(spans, anchor.element.start, key=lambda span: span[0]) - 1
    return position if position >= 0 and anchor.element.start < spans[position][1] else None


class Chooser:
    """Scores each run on one page, and weighs that against the layouts that earlier pages voted for."""

    def __init__(self, outline: ResultsOutline, anchors: list[Anchor], context: ResultsContext, url: str) -> None:
        self._outline, self._context, self._site = outline, context, urls.site_of(url)
        self._search_paths = {urlsplit(context.action).path, urlsplit(url).path}
        self._paths = {urlsplit(anchor.url).path.rstrip("/") for anchor in anchors}
        self._labels = Counter(text for text, _ in {(anchor.text, anchor.url) for anchor in anchors})
        inputs = ((element, element.node.attrs.get("type") or "text") for element in outline.tagged("input"))
        self._boxes = [element.start for element, kind in inputs if kind.lower() in ("text", "search", "password")]
        self._searches = [anchor for anchor in anchors if self._form_values(anchor)]
        self._hosts = {self._site, *context.hosts, *_record_hosts(anchors)}
        self._runs = runs_of([anchor for anchor in anchors if self._may_be_record(anchor)])

    def choose(
        self, is_announced: Callable[[list[Span]], bool]
    ) -> tuple[LayoutCandidate | None, tuple[str, int] | None]:
        """The results, and this page's vote for a layout. `is_announced`: the page has a total or a next page."""
        linked, plain = [self._linked(run) for run in self._runs], self._plain()
        own = self._likeliest(linked, [c for c in plain if len(c.spans) > 1 or has_header(c)])
        if own and own.run.layout not in self._context.votes and not (self._answers(own) or is_announced(own.spans)):
            own = None
        vote = (own.run.layout, min(len(own.spans), SAMPLE_ROWS) ** 2) if own and len(own.spans) > 1 else None
        votes = Counter(self._context.votes) + Counter(dict([vote] if vote else []))
        if not votes:
            return own, None
        usual, most = votes.most_common(1)[0]
        known = [c for c in linked + plain if votes[c.run.layout] >= MIN_VOTE_SHARE * most]
        # A lone hit is often laid out differently from a list, and a site's search may list another of its folders.
        path, _, shape = usual.partition(" ")
        is_alike = own and isinstance(own.run, LinkRun) and (own.run.shape == shape or own.run.path == path)
        alike = [own] if own and is_alike else []
        return max(known or alike, key=lambda c: (votes[c.run.layout], c.score), default=None), vote

    def _answers(self, candidate: LayoutCandidate) -> bool:
        """Without a count or page links, a list must look like an answer. Help and error pages have lists too."""
        spans, word = candidate.spans, self._context.text.lower().strip("*%").partition(" ")[0]
        is_linked = isinstance(candidate.run, LinkRun)
        if not word:
            enough = LONG_LIST if is_linked or has_header(candidate) else LONG_PLAIN_LIST
            return not self._context.box or len(spans) >= enough
        mentions = sum(word in self._outline.text(*span).lower() for span in spans)
        return is_linked or (2 * mentions >= len(spans) and len(word) >= MIN_WORD_LENGTH) or has_header(candidate)

    def with_other_shapes(self, chosen: LinkRun) -> LinkRun:
        """Results may have several kinds of address: add links that stand under the same tags, in rows of their own."""
        aside = chosen.anchors[0].element.aside
        others = [run for run in self._runs if run.path == chosen.path and run is not chosen]
        taken = {_row_element(anchor) for anchor in chosen.anchors}
        anchors = list(chosen.anchors)
        lists = {row.parent for row in taken}
        for anchor in (anchor for run in others for anchor in run.anchors):
            row = _row_element(anchor)
            is_free_row = row not in taken and row.parent in lists
            if is_free_row and anchor.element.aside == aside and not self._form_values(anchor):
                taken.add(row)
                anchors.append(anchor)
        return LinkRun(chosen.path, chosen.shape, sorted(anchors, key=lambda anchor: anchor.element.start))

    def _may_be_record(self, anchor: Anchor) -> bool:
        if not {urls.site_of(anchor.url), urls.host_name(anchor.url)} & self._hosts or names_no_text(anchor.url):
            return False
        if {link_signature(anchor, self._context.text), link_signature(anchor, "")} & self._context.template.links:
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
        """What a link puts in the form's fields. Empty unless the link is itself a search."""
        parts = urlsplit(anchor.url)
        if parts.path not in self._search_paths:
            return {}
        pairs = parse_qsl(parts.query, keep_blank_values=True, encoding=self._context.encoding)
        return {name: value for name, value in pairs if name in self._context.asked}

    def _score(self, spans: list[Span]) -> float:
        return sum(min(self._outline.own_length(start, end), ROW_CAP) + ROW_BASE for start, end in spans)

    def _linked(self, run: LinkRun) -> LayoutCandidate:
        rows = run.rows()
        spans, first = [(row.start, row.end) for row in rows], run.anchors[0]
        score = self._score(spans)
        texts = [self._outline.text(*span) for span in spans[:SAMPLE_ROWS]]
        if first.element.aside or all(re.search(r"^.{0,60}[(\[]\d[\d,.]*[)\]]$", text) for text in texts):
            score *= NAVIGATION_FACTOR if self._form_values(first) or first.element.aside else COUNTED_FACTOR
        if run.layout in self._context.template.layouts or urls.site_of(first.url) != self._site:
            score *= TEMPLATE_FACTOR
        if self._form_values(first) and sum(map(len, texts)) < MAX_FACET_LENGTH * len(texts):
            score *= NAVIGATION_FACTOR
        # Of two links in each row, the record's is in a heading, comes first, or says more.
        score *= HEADING_FACTOR if re.search(r"h\d|dt", run.path) else 1
        score *= 1 + TIE_BREAK * (len({row.anchor.text for row in rows}) / len(rows) + (not FILE.search(first.url)))
        return LayoutCandidate(run, spans, score)

    def _plain(self) -> list[LayoutCandidate]:
        candidates = []
        for run in row_runs(self._outline):
            if not run.labels:
                run.rows = self._without_remarks(run)
            spans = [(row.start, row.end) for row in run.rows]
            if spans and not run.aside and not self._are_facets(spans) and not self._hold_fields(spans):
                line_score = sum(min(len(row.line), ROW_CAP) + ROW_BASE for row in run.rows)
                score = line_score if run.rows[0].line else self._score(spans)
                candidates.append(LayoutCandidate(run, spans, score * (HEADER_FACTOR if run.labels else 1)))
        return candidates

    def _hold_fields(self, spans: list[Span]) -> bool:
        """Whether rows lay out a form."""
        first = bisect_right(self._boxes, spans[0][0] - 1)
        return any(start < spans[-1][1] for start in self._boxes[first : first + 1])

    def _are_facets(self, spans: list[Span]) -> bool:
        """Whether rows hold little but links to other searches."""
        first = bisect_right(self._searches, spans[0][0] - 1, key=lambda anchor: anchor.element.start)
        last = bisect_right(self._searches, spans[-1][1], key=lambda anchor: anchor.element.start)
        linked = sum(len(anchor.text) + FACET_COUNT_LENGTH for anchor in self._searches[first:last])
        return linked > FACET_SHARE * self._outline.own_length(spans[0][0], spans[-1][1])

    def _without_remarks(self, run: RowRun) -> list[ResultRow]:
        """A count, a refusal or a line of page links may stand at either end of a list, built like its rows."""
        rows, word = list(run.rows), self._context.text.lower().strip("*%")
        have_parts = 2 * sum(map(self._has_parts, rows)) >= len(rows)
        is_known = run.layout in self._context.votes

        def is_remark(row: ResultRow) -> bool:
            text = " ".join(row.line.split()) or self._outline.text(row.start, row.end)
            if len(text) > MAX_REMARK_LENGTH or self._has_parts(row):
                return False
            if have_parts or not any(map(str.isalpha, text)) or (len(run.rows) < MIN_PLAIN_ROWS and not is_known):
                return True
            # Among rows of one line each, it lacks the word that all the others hold, or has a number that counts them.
            count, others = count_in(text, len(run.rows) - 1), run.rows[1:-1]
            is_held = bool(word) and all(word in (o.line or self._outline.text(o.start, o.end)).lower() for o in others)
            return bool(count and count.number == len(run.rows) - 1) or (is_held and word not in text.lower())

        for end in (0, -1):
            while rows and is_remark(rows[end]):
                rows.pop(end)
        return (
            rows if len(run.rows) > 1 or word in self._outline.text(run.rows[0].start, run.rows[0].end).lower() else []
        )

    def _has_parts(self, row: ResultRow) -> bool:
        """Whether it has several lines or cells."""
        text = row.line or "".join(self._outline.pieces[row.start : row.end]).replace("\n", " ")
        return sum(bool(part.strip()) for part in re.split(f"[\n{BREAK}]", text)) > 1

    def _likeliest(self, linked: list[LayoutCandidate], plain: list[LayoutCandidate]) -> LayoutCandidate | None:
        links = max(linked, key=lambda candidate: candidate.score, default=None)
        rows = max(plain, key=lambda candidate: candidate.score, default=None)
        if not links or not rows:
            return links or rows
        assert isinstance(links.run, LinkRun)
        anchors = self.with_other_shapes(links.run).anchors
        holders = {span_of(anchor, rows.spans) for anchor in anchors} - {None}
        # The links stand elsewhere, or are crowded into one or two rows.
        if not holders or (len(links.spans) > 2 * len(holders) and len(holders) <= 2):
            return links if LINKS_FACTOR * links.score > rows.score else rows
        if len(rows.spans) < MIN_PLAIN_ROWS and not has_header(rows):
            return links
        # Links are the records' own if each row has one, and no two rows share it, unless they name parts of a page.
        parts = [anchor for anchor in anchors if re.search(r".#.", anchor.element.node.attrs.get("href") or "")]
        distinct = len({urls.plain(anchor.url) for anchor in anchors}) + len(parts)
        share = LINKED_TABLE_SHARE if has_header(rows) else LINKED_SHARE
        are_distinct = max(distinct, len(links.spans)) >= DISTINCT_SHARE * len(holders)
        return links if are_distinct and len(holders) >= share * len(rows.spans) else rows


def _record_hosts(anchors: list[Anchor]) -> set[str]:
    """The hosts to which a run of different titles leads. The records' pages may be there."""
    runs: dict[tuple[str, str], list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        runs[urls.site_of(anchor.url), anchor.path].append(anchor)
    titles = {run: {anchor.text for anchor in members if " " in anchor.text} for run, members in runs.items()}
    many = (run for run, members in runs.items() if len(titles[run]) >= max(MIN_PLAIN_ROWS, len(members) / 2))
    return {run[0] for run in many if not is_cited(runs[run][0].url)}


def has_header(candidate: LayoutCandidate) -> bool:
    return isinstance(candidate.run, RowRun) and bool(candidate.run.labels)


def _row_element(anchor: Anchor) -> Element:
    """The nearest block around a link that has a sibling of its own kind."""
    element = anchor.element
    for _ in range(NEARBY_ANCESTORS):
        if not (parent := element.parent):
            break
        near = parent.children[max(0, element.rank - NEARBY_SIBLINGS) : element.rank + NEARBY_SIBLINGS + 1]
        if element.tag in ("tr", "li", "article") or (
            element.tag in ("div", "p", "dt", "table", "h2", "h3", "h4")
            and sum(other.tag == element.tag for other in near) > 1
        ):
            break
        element = parent
    return element
