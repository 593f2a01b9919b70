"""How well search forms are told from the rest, on the Formasaurus authors' labelled forms.

usage: DEWDROP_SHARED=FOLDER python benchmarks/forms.py [--mistakes]

Every third form is held out: the rules were written without looking at those, and --mistakes never shows them.
"""

import gzip
import json
import os
import sys
from collections import Counter
from pathlib import Path

from dewdrop.model import Page
from dewdrop.sources.forms.classifier import FormVerdict, Use, classify
from dewdrop.sources.forms.parsing import read_forms

HARMLESS = {"search", "other", "display options", "navigation"}


def verdict_on(html: str) -> FormVerdict:
    forms = read_forms(Page("http://example.org/", html.encode(), "text/html; charset=utf-8"))
    return classify(forms[0]) if forms else FormVerdict(Use.NONE, "no form")


def main() -> None:
    tallies: dict[str, Counter[str]] = {"tuning": Counter(), "held out": Counter()}
    with gzip.open(Path(os.environ["DEWDROP_SHARED"], "data", "forms.jsonl.gz"), "rt", encoding="utf-8") as lines:
        for number, form in enumerate(map(json.loads, lines)):
            share = "tuning" if number % 3 else "held out"
            verdict = verdict_on(form["html"])
            group = "search" if form["type"] == "search" else "harmless" if form["type"] in HARMLESS else "harmful"
            is_sent = verdict.is_search or verdict.use == Use.LINKS
            tallies[share].update({group: 1, f"{group} taken": is_sent})
            if "--mistakes" in sys.argv and share == "tuning" and is_sent != (group == "search"):
                print(number, form["type"], verdict.reason, form["html"][:700], sep=" | ", end="\n\n")
    for share, tally in {**tallies, "all": sum(tallies.values(), Counter())}.items():
        counts = (f"{group} {tally[f'{group} taken']}/{tally[group]}" for group in ("search", "harmful", "harmless"))
        print(f"{share}: taken {', '.join(counts)} ({tally['search taken'] / tally['search']:.1%} of search forms)")


if __name__ == "__main__":
    main()
