"""Writes the regular expressions that take a value out of a line, as "1923" out of "Mill at dusk, 1923"."""

import re
from collections.abc import Iterator

from dewdrop.extract.strings import folded
from dewdrop.plan.values import as_pattern

MAX_AFFIX = 40  # Characters. More words before or after a value are hardly the template's.


def comparable(text: str) -> str:
    """What a value and a person's copy of it share, whatever its spacing, quotes and letter case."""
    return "".join(filter(str.isalnum, folded(text)))


def span_of(value: str, line: str) -> tuple[int, int] | None:
    """Where a line holds a value as whole words."""
    places = [at for at, letter in enumerate(line) for _ in comparable(letter)]
    text, wanted, start = "".join(map(comparable, line)), comparable(value), -1
    while wanted and (start := text.find(wanted, start + 1)) >= 0:
        first, last = places[start], places[start + len(wanted) - 1] + 1
        # Scripts without spaces have no whole words.
        edges = (line[first - 1 : first] + line[first], line[last - 1 : last + 1])
        if not any(
            len(edge) == 2 and edge.isalnum() and max(edge) < "\u2e80" and edge[0].isdigit() == edge[1].isdigit()
            for edge in edges
        ):
            lead, trail = re.match(r"\W*", value.strip()), re.search(r"\W*$", value.strip())
            assert lead and trail
            return first - len(lead[0]) * line[:first].endswith(lead[0]), last + len(trail[0]) * line[last:].startswith(
                trail[0]
            )
    return None


def _separator(marks: str) -> str:
    return as_pattern(marks.strip()) + " ?" if marks.strip() else " "


def _starts(before: str) -> Iterator[str]:
    if not any(map(str.isalnum, before)):
        yield "^" + (f"(?:{as_pattern(before)})?" if before else "")
        return
    marks = re.search(r"\W*$", before)
    assert marks
    if len(before) <= MAX_AFFIX:
        yield f"^(?:{as_pattern(before)})?" if marks[0].isspace() else "^" + as_pattern(before)
    if word := re.search(r"[^\W\d]+\W*$", before):
        yield r"\b" + as_pattern(word[0])
    if marks[0]:
        mark = marks[0].strip() or " "
        yield f"^(?:.*?{_separator(marks[0])}){{{before.count(mark)}}}"
        yield f"^.*{_separator(marks[0])}"


def _ends(after: str) -> Iterator[tuple[str, str]]:
    """Each with the form of the value before it."""
    if not any(map(str.isalnum, after)):
        yield "(.+?)", (f"(?:{as_pattern(after)})?" if after else "") + "$"
        return
    marks = re.match(r"\W*", after)
    assert marks
    if mark := marks[0].strip():
        mark = as_pattern(mark)
        if re.search(r"\d{4}", after):
            # A title may hold a comma itself, and may lack its date.
            yield "(.+?)", rf"(?: ?{mark}(?:(?!{mark}).)*\d{{4}}(?:(?!{mark}).)*)?$"
        yield "(.+?)", f"(?: ?{mark}|$)"
        yield "(.+?)", f"(?: ?{mark}(?:(?!{mark}).)*)?$"
    if word := re.match(r"\W*[^\W\d]+", after):
        yield "(.+?)", rf"(?:{as_pattern(word[0])}\b|$)"


def patterns_for(value: str, line: str) -> Iterator[str]:
    """Those that may take this value from this line, the likeliest to hold on other pages first."""
    if not (span := span_of(value, line)):
        return
    before, part, after = line[: span[0]], line[span[0] : span[1]], line[span[1] :]
    for start in _starts(before):
        yield from (f"{start}{body}{end}" for body, end in _ends(after))
    if any(map(str.isdigit, part)):
        runs = re.findall(r"\d+|[^\W\d]+|\W", part)
        shape = (
            r"\d{4}"
            if re.fullmatch(r"\d{4}", run)
            else r"\d+"
            if run.isdigit()
            else r"[^\W\d]+"
            if run.isalnum()
            else as_pattern(run)
            for run in runs
        )
        yield rf"(?<!\w)({''.join(shape)})(?!\w)"
