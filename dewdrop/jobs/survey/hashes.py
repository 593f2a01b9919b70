"""Keeps stored records' hashes in step with the rule that makes them."""

from dewdrop.extract import identity
from dewdrop.store.plans import PLAN
from dewdrop.store.workspace import Workspace


def rehash(workspace: Workspace) -> None:
    """Bring stored pages' hashes up to the present rule, so that a recrawl does not take them all for changed."""
    if workspace.state.get(PLAN, "hashes") != identity.VERSION:
        with workspace.transaction():
            workspace.records.rehash(identity.content_hash)
            workspace.state.put(PLAN, "hashes", identity.VERSION)
