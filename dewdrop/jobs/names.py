"""What a curator can do with the collection's names, from the terminal or the browser."""

from msgspec import structs

from dewdrop.errors import UsageError
from dewdrop.escaping import counted, one_line
from dewdrop.metadata.authorities import MAX_LABEL
from dewdrop.store.curation import Curation
from dewdrop.store.name_index import GROUPS
from dewdrop.store.names import Name, Names
from dewdrop.store.workspace import Workspace

ACTIONS = ("accept", "reject", "clear", "confirm-link", "refuse-link")


def decide_name(
    workspace: Workspace, name: str, action: str, spelling: str = "", group: str = "", who: str = ""
) -> str:
    """Accepting a name under another's spelling merges the two, and under another group retypes it.

    Returns what was done, for the curator.
    """
    if not (found := Names(workspace).get(name)):
        raise UsageError(f"No record has the name {name!r}.")
    spelling, group = one_line(spelling) or found.name, group or found.group
    _check(found, action, spelling, group)
    ruling = found.ruling
    accepted = {"verdict": "accepted", "name": spelling, "group": group if group in GROUPS else ""}
    if action == "accept" and found.stated and (spelling != found.name or not found.is_suggested):
        action = "respell"
    outcomes = {
        "accept": (accepted, f"Accepted “{found.name}” among {group}, as “{spelling}”"),
        "respell": (accepted | {"verdict": "respelled"}, f"Accepted “{found.name}” as “{spelling}”"),
        "reject": ({"verdict": "rejected", "name": "", "group": ""}, f"Rejected “{found.name}”"),
        "clear": (
            {"verdict": "", "name": "", "group": "", "link": "doubtful" if ruling.uri else ""},
            f"Reopened “{found.name}”",
        ),
        "confirm-link": ({"link": "confirmed"}, f"Confirmed the link of “{found.name}”"),
        "refuse-link": ({"link": "refused"}, f"Refused the link of “{found.name}”"),
    }
    changes, what = outcomes[action]
    if (new := structs.replace(ruling, **changes)) == ruling:
        return f"That is how “{found.name}” stood already, so nothing was changed."
    Curation(workspace, who).rule(new, what)
    reached = found.records - (found.stated if action in ("accept", "reject") else 0)
    return f"{what}, in {counted(reached, 'record')}."


def _check(found: Name, action: str, spelling: str, group: str) -> None:
    """Refuse what would have no effect."""
    if not found.is_suggested and (action == "reject" or (action == "accept" and group != found.group)):
        raise UsageError(
            f"“{found.name}” is in the site's own fields, where it can only be respelled. "
            "To remove or move it, correct those records in a spreadsheet."
        )
    if action == "accept" and (group not in (*GROUPS, found.group) or len(spelling) > MAX_LABEL):
        raise UsageError(f"A name is of people, places or organisations, and has up to {MAX_LABEL} characters.")
    if action.endswith("link") and not found.ruling.uri:
        raise UsageError(f"The vocabulary has no match for {found.name}.")
