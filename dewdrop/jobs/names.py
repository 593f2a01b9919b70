"""What a curator can do with the collection's names, from the terminal or the browser."""

from msgspec import structs

from dewdrop.errors import UsageError
from dewdrop.escaping import one_line
from dewdrop.metadata.authorities import MAX_LABEL
from dewdrop.store.curation import Curation
from dewdrop.store.name_index import GROUPS
from dewdrop.store.names import Names
from dewdrop.store.workspace import Workspace

ACTIONS = ("accept", "reject", "clear", "confirm-link", "refuse-link")


def decide_name(
    workspace: Workspace, name: str, action: str, spelling: str = "", group: str = "", who: str = ""
) -> None:
    """Accepting a name under another's spelling merges the two, and under another group retypes it."""
    if not (found := Names(workspace).get(name)):
        raise UsageError(f"No record has the name {name!r}.")
    ruling, spelling, group = found.ruling, one_line(spelling) or found.name, group or found.group
    if action == "accept" and (group not in GROUPS or len(spelling) > MAX_LABEL):
        raise UsageError(f"A name is of people, places or organisations, and has up to {MAX_LABEL} characters.")
    if action.endswith("link") and not ruling.uri:
        raise UsageError(f"The vocabulary has no match for {found.name}.")
    outcomes = {
        "accept": ({"verdict": "accepted", "name": spelling, "group": group}, f"Accepted {{}} among {group}, as"),
        "reject": ({"verdict": "rejected", "name": "", "group": ""}, "Rejected {}"),
        "clear": ({"verdict": "", "name": "", "group": "", "link": "doubtful" if ruling.uri else ""}, "Reopened {}"),
        "confirm-link": ({"link": "confirmed"}, "Confirmed the link of {}"),
        "refuse-link": ({"link": "refused"}, "Refused the link of {}"),
    }
    changes, wording = outcomes[action]
    what = wording.format(f"“{found.name}”") + (f" “{spelling}”" if action == "accept" else "")
    Curation(workspace, who).rule(structs.replace(ruling, **changes), what)
