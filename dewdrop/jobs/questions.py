"""What Dewdrop would ask of a user who knows the collection, the most useful first."""

import shlex

from msgspec import Struct

from dewdrop.escaping import counted
from dewdrop.store.completeness import Completeness
from dewdrop.store.workspace import Workspace

MAX_QUESTIONS = 5


class Question(Struct):
    text: str
    url: str
    """A page to look at."""
    command: str
    """What answers it with a yes."""
    size: int = 0
    """The size that it asks about, if it does."""


def _are_items(count: int, noun: str, plural: str) -> str:
    return f"Is this {noun} an item?" if count == 1 else f"Are these {count:,} {plural} items?"


def questions(workspace: Workspace, reach: Completeness) -> list[Question]:
    survey, teach = workspace.plans.survey(), f"dewdrop teach -w {shlex.quote(str(workspace.folder))}"
    ranked = [
        (
            one.count,
            Question(
                _are_items(one.count, *(("entry", "entries") if one.kind == "entries" else ("page", "pages"))),
                one.url,
                f"{teach} --item {shlex.quote(one.url)}",
            ),
        )
        for one in survey.questions
    ]
    if reach.verdict == "unknown" and reach.doubts and survey.items and not workspace.plans.rules().size:
        size = max(survey.total or 0, survey.items)
        aside = ", not counting files that stand alone" if workspace.plans.count_items() > size else ""
        text = f"Does the collection hold {counted(size, 'item')}{aside}?"
        question = Question(text, reach.doubts[0].url, f"{teach} --size {size}", size)
        ranked.append((survey.items, question))
    return [question for _, question in sorted(ranked, key=lambda pair: -pair[0])][:MAX_QUESTIONS]
