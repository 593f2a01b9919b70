"""Which parts of a page's own scripts could bring entries, and whether the trials made them run.

A control that Dewdrop does not know how to work still leaves this trace.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dewdrop.extract.scripts import FETCHES
from dewdrop.model import digest

MAX_SCRIPT = 20_000  # Characters. A longer script is a library, most of which no site uses.
_BRINGS = re.compile(
    rf"{FETCHES.pattern}|\blocation(?:\.href)?\s*=[^=]|location\.assign|window\.open\(|innerHTML\s*\+?=[^=]"
    r"|insertAdjacentHTML|\.(?:html|append|appendChild|replaceChildren)\([^)]"
)
_READS_BOX = re.compile(r"\.value\b|\.val\(\)|FormData")

Coverage = Sequence[Mapping[str, Any]]
"""What Chromium's profiler gives for each script."""


def ways_in(coverage: Coverage, sources: Sequence[str], has_text_box: bool) -> dict[str, bool]:
    """A name for each such part, and whether it ran. A script that serves a search box is left to the search."""
    own = (text for text in sources if len(text) <= MAX_SCRIPT and not (has_text_box and _READS_BOX.search(text)))
    by_length = {len(text.encode("utf-16-le", "replace")) // 2: text for text in own}
    found: dict[str, bool] = {}
    for functions in (script["functions"] for script in coverage if script["functions"]):
        whole = functions[0]["ranges"][0]
        if whole["startOffset"] == 0 and (text := by_length.get(whole["endOffset"])):
            found |= dict(_ways_of(text, functions))
    return found


def _ways_of(text: str, functions: Coverage) -> Iterator[tuple[str, bool]]:
    spans = [(one["functionName"], one["ranges"][0]) for one in functions]
    names = {name for name, span in spans if name.isidentifier() and _BRINGS.search(_code(text, span))}
    calls = "".join(rf"|(?<!function )\b{re.escape(name)}\(" for name in sorted(names))
    idle = [span for one in functions for span in one["ranges"] if not span["count"]]
    for match in re.finditer(_BRINGS.pattern + calls, text):
        # The same code may hold other data on each page.
        name = digest(re.sub(r"\d+", "", text[max(0, match.start() - 40) : match.end() + 20]))
        yield name, not any(span["startOffset"] <= match.start() < span["endOffset"] for span in idle)


def _code(text: str, span: Mapping[str, int]) -> str:
    return text[span["startOffset"] : span["endOffset"]]
