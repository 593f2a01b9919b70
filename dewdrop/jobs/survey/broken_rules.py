"""Notices when a redesign breaks a rule that the user has taught or given. Records then keep their values."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from dewdrop.escaping import agreeing
from dewdrop.metadata.stated import group_of
from dewdrop.model import Gap
from dewdrop.plan.apply import Findings, mark_of
from dewdrop.plan.model import Plan, TemplateKind
from dewdrop.store.plans import Found

LEAST_LOSSES = 2  # One item may simply have lost its value.
REMEDY = "The records keep their values. Show Dewdrop two items as they are now, with `dewdrop teach`."


class BrokenRules:
    def __init__(self, rules: Plan) -> None:
        self._standing = {mark_of(slot) for template in rules.templates for slot in template.fields}
        self._held: Counter[str] = Counter()
        self._lost: dict[str, list[tuple[int, str, str, Findings, Found]]] = defaultdict(list)
        self.gaps: list[Gap] = []

    def compare(self, number: int, url: str, old: Findings, new: Found) -> bool:
        """Whether a record has lost a value that a standing rule gave it. If so, it waits for `mended`."""
        lost = False
        for label, mark in old.rules.items():
            if mark in self._standing and new.findings.rules.get(label) == mark:
                self._held[mark] += 1
            elif mark in self._standing:
                self._lost[mark].append((number, url, label, old, new))
                lost = True
        return lost

    def mended(self) -> Iterator[tuple[int, Found]]:
        """Each record that waited. Where most have lost a rule's values, it is the rule that has failed."""
        for mark, losses in self._lost.items():
            if len(losses) >= max(LEAST_LOSSES, self._held[mark]):
                what = agreeing(len(losses), "item no longer fits", "items no longer fit")
                explanation = f"{what} the rule for “{losses[0][2]}”, as if the site had been redesigned"
                self.gaps.append(Gap("broken-rule", len(losses), losses[0][1], REMEDY, explanation))
                for _, _, label, old, new in losses:
                    _carry(label, old, new)
        yield from {number: new for losses in self._lost.values() for number, *_, new in losses}.items()


def _carry(label: str, old: Findings, found: Found) -> None:
    new, kept = found.findings, [stated for stated in old.fields or () if stated.label == label]
    terms = {group_of(stated.term) for stated in kept} - {""}
    others = [stated for stated in new.fields or () if stated.label != label and group_of(stated.term) not in terms]
    new.fields, new.kind, new.rules = [*others, *kept], TemplateKind.ITEM, new.rules | {label: old.rules[label]}
    new.title = old.title if not kept or "title" in terms else new.title
    found.fingerprint = ""  # So that the next survey looks again.
