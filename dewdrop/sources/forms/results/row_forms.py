"""Results that are opened by sending a form: each row's own, or an ASP.NET page's."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode

from dewdrop.sources.forms import vocabulary as says
from dewdrop.sources.forms.results.outline import Element, ResultsOutline
from dewdrop.sources.forms.results.paging import Pager, is_clickable
from dewdrop.sources.forms.results.rows import ResultRow
from dewdrop.sources.forms.submission import Submission

MAX_CONTROLS, MAX_ROWS = 4, 500  # Tried in each row, and on each page.
_POSTBACK = ("__EVENTTARGET", "__EVENTARGUMENT")


def openers(rows: Sequence[ResultRow], outline: ResultsOutline, pager: Pager) -> list[tuple[Element, Submission]]:
    """The control that shows each row's record, and what it sends. Empty unless every row has one of its own."""
    controls, found = [element for element in outline.elements if is_clickable(element)], []
    for row in rows if len(rows) <= MAX_ROWS else ():
        own = [control for control in controls if row.start <= control.start < row.end][:MAX_CONTROLS]
        sent = ((control, pager.submission(control)) for control in own)
        pairs = ((control, one) for control, one in sent if one and _only_shows(control, one, row, outline))
        if not (pair := next(pairs, None)):
            return []
        found.append(pair)
    return found if len({submission for _, submission in found}) == len(rows) else []


def _only_shows(control: Element, submission: Submission, row: ResultRow, outline: ResultsOutline) -> bool:
    attributes = control.node.attributes
    is_link = not (attributes.get("href") or "#").lower().startswith(("#", "javascript:"))
    label = outline.text_of(control) or attributes.get("alt") or attributes.get("value") or ""
    targets = [value for name, value in _fields(submission) if name in _POSTBACK]
    handler = f"{attributes.get('href') or ''}{attributes.get('onclick') or ''}".partition("(")[0]
    names = says.spelt_out(attributes.get("name") or "", attributes.get("id") or "", *targets, handler)
    words = says.spelt_out(label)
    if is_link or says.HARMFUL_BUTTON.search(names.replace("do post back", "").replace("post back", "")):
        return False
    # The row's own title may say anything. A word that every row has must say that it shows.
    is_title = bool(words) and outline.own_length(control.start, control.end) > 0 and _is_alone(label, outline)
    is_opener = says.OPEN.search(words) or any(target.startswith("Select$") for target in targets)
    return bool(is_opener and not says.HARMFUL_BUTTON.search(words)) or (
        is_title and not says.SIDE_LINK.fullmatch(words)
    )


def _is_alone(label: str, outline: ResultsOutline) -> bool:
    """Whether most of the page's controls say something else."""
    labels = [outline.text_of(element) for element in outline.tagged("a", "button")]
    return len(label.split()) > 2 or 4 * labels.count(label) < len(labels)


def _fields(submission: Submission) -> list[tuple[str, str]]:
    return parse_qsl(submission.body or submission.url.partition("?")[2])


def depends_on_session(submission: Submission) -> bool:
    return any(says.names_token(*pair) for pair in _fields(submission))


def address_for(submission: Submission) -> str:
    """Tells a record from the others. For a POST it is only a name, and is never requested or published."""
    lasting = [pair for pair in _fields(submission) if pair[0] in _POSTBACK or not says.names_token(*pair)]
    return (
        f"{submission.url}{'&' if '?' in submission.url else '?'}{urlencode(lasting)}"
        if submission.body
        else submission.url
    )
