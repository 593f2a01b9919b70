"""Works out where a page's entries stand, from examples of them."""

from collections.abc import Iterator, Sequence

from dewdrop.learn.examples import holders_of
from dewdrop.learn.lists import every_run
from dewdrop.learn.parts import comparable
from dewdrop.learn.samples import Sample
from dewdrop.learn.selectors import locate, step_of
from dewdrop.plan.entries import TEXT, entries_of
from dewdrop.plan.model import Entries
from dewdrop.plan.tree import Element, ancestry

MAX_RULES = 30

Example = tuple[Sample, Sequence[str]]
"""A page, and all the values of one item on it."""


def _own_entries(rule: Entries, examples: Sequence[Example]) -> list[Sample] | None:
    """The entry of each example, if the rule gives each one of its own that holds all its values."""
    cut = {page: [Sample(page.url, one.markup) for one in entries_of(page.root, rule)] for page, _ in examples}
    texts: dict[Sample, str] = {}
    found: list[Sample] = []
    for page, values in examples:
        wanted = [comparable(value) for value in values]
        for entry in cut[page]:
            texts.setdefault(entry, "")
            texts[entry] = texts[entry] or comparable("".join(entry.root.itertext()))
        holding = [entry for entry in cut[page] if entry not in found and all(one in texts[entry] for one in wanted)]
        if not holding or len(cut[page]) < 2:
            return None
        # Another entry may mention the example, but has no line that is just its value.
        found.append(max(holding, key=lambda entry: sum(comparable(line.text) in wanted for line in entry.lines)))
    return found


def rules_around(page: Sample, element: Element) -> Iterator[Entries]:
    """Those under which an element, or one around it, is an entry among its like, the innermost first."""
    for one in ancestry(element)[:-2]:
        depth, step = len(ancestry(one)), step_of(one)
        alike = [
            other
            for other in page.root.iter(one.tag)
            if step_of(other) == step
            and step_of(other.getparent()) == step_of(one.getparent())
            and len(ancestry(other)) == depth
        ]
        if len(alike) > 1:
            xpath = locate([(page.root, alike)])
            yield Entries(select=xpath)
            beside = sorted({other.tag for other in one.getparent()} - {"hr"})
            yield Entries(select=xpath, siblings=[*beside, TEXT])


def _rules(examples: Sequence[Example], pages: Sequence[Sample], known: Entries | None) -> Iterator[Entries]:
    yield from filter(None, [known])
    page, values = examples[0]
    holders = [holder for value in values for holder in holders_of(page, value)[:2]]
    around = {one for holder in holders for one in ancestry(holder)}
    runs = [run for run in every_run(pages) if any(not around.isdisjoint(entry.elements) for entry in run.entries)]
    yield from (run.rule() for run in sorted(runs, key=lambda run: -len(run.entries))[:MAX_RULES])
    for holder in holders[:2]:
        yield from rules_around(page, holder)


def find_entries(
    examples: Sequence[Example], pages: Sequence[Sample], known: Entries | None
) -> tuple[Entries, list[Sample]] | None:
    """The finest rule that keeps each example whole, and each one's entry. `known` is the rule so far."""
    own = list(dict.fromkeys([*(page for page, _ in examples), *pages]))
    tried = ((rule, _own_entries(rule, examples)) for rule in _rules(examples, own, known))
    return next(((rule, entries) for rule, entries in tried if entries), None)
