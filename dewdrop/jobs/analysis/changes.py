"""Which records must be read again, because their pages, or the pages that they link to, have changed."""

from typing import NamedTuple

from dewdrop.model import digest
from dewdrop.store.readings import Readings
from dewdrop.store.traits import TraitStore
from dewdrop.store.workspace import Workspace

VERSION = 10
"""Raise it when a change to the code should make analysis read every record again."""
FEW_RECORDS = 500  # So many are all read again in a second or two.
MAX_DRIFT = 0.05
"""What pages share is judged by large margins, which the change of a smaller share than this seldom crosses."""
_ROUND = ("analysis", "round")


class Staleness(NamedTuple):
    inputs: dict[int, str]
    """For every record that is analysed, a digest of all that is read from its page."""
    stale: list[int]
    gone: set[int]


def find_changes(workspace: Workspace) -> Staleness:
    """In a new round every page is stale, and so is compared afresh with the rest of its site."""
    store, plan = TraitStore(workspace.db), workspace.plans.plan()
    pages, known = store.inputs(), {number: (url, inputs) for number, url, inputs in store.known()}
    basis = digest(repr((VERSION, plan.labels, [(one.name, one.ignored_tags) for one in plan.templates])))
    last = workspace.state.get(*_ROUND, {"basis": "", "round": 0, "drift": 0})

    def changes(round_: int) -> Staleness:
        inputs = {number: f"{round_} {page}" for number, page in pages.items()}
        stale = [number for number in inputs if known.get(number, ("", ""))[1] != inputs[number]]
        return Staleness(inputs, stale, known.keys() - inputs.keys())

    found = changes(last["round"])
    drift = last["drift"] + len(found.stale) + len(found.gone)
    if basis != last["basis"] or drift > (MAX_DRIFT * len(pages) if len(pages) > FEW_RECORDS else 0):
        workspace.state.put(*_ROUND, {"basis": basis, "round": last["round"] + 1, "drift": 0})
        return changes(last["round"] + 1)
    workspace.state.put(*_ROUND, last | {"drift": drift})
    new = [number for number in found.stale if number not in known]
    turned = {known[number][0] for number in found.gone} | {one.url for one in workspace.records.some_documents(new)}
    linking = (
        one.number
        for one in (workspace.records.documents() if turned else ())
        if one.document.canonical in turned or any(link.url in turned for link in one.document.links)
    )
    stale = sorted({*found.stale, *linking})
    # A page that is stale only for a link's sake has the digest that it had.
    with workspace.transaction():
        Readings(workspace.db).doubt(stale)
        store.forget(stale)
    return Staleness(found.inputs, stale, found.gone)
