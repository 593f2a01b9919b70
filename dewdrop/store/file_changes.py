"""Which saved files a refresh found new, changed and gone."""

from typing import Literal

from sqlalchemy import ColumnElement, func, select

from dewdrop.store.crawls import Crawl
from dewdrop.store.figures import Changes
from dewdrop.store.schema import state_values
from dewdrop.store.workspace import Workspace

Outcome = Literal["new", "changed", "gone"]
OUTCOMES: tuple[Outcome, ...] = ("new", "changed", "gone")


def _topic(crawl: Crawl, outcome: Outcome, generation: int) -> str:
    return f"files {outcome} in {crawl.name} {generation}"


def note_file(workspace: Workspace, crawl: Crawl, outcome: Outcome, key: str, url: str) -> None:
    """A first crawl has nothing to compare with, and a file that stays away has gone only once."""
    if crawl.generation == 1:
        return
    earlier = (_topic(crawl, outcome, generation) for generation in range(2, crawl.generation))
    if outcome != "gone" or not any(workspace.state.get(topic, key) for topic in earlier):
        workspace.state.put(_topic(crawl, outcome, crawl.generation), key, url)


class FileChanges:
    """Those of the latest refresh."""

    def __init__(self, workspace: Workspace) -> None:
        self._db = workspace.db
        crawls = {crawl.name: crawl for crawl in workspace.crawls.all()}
        # A later refresh may have left the files out.
        self._crawls = [
            crawl
            for name, crawl in crawls.items()
            if name.startswith("files:") and crawl.generation > 1
            if crawl.started >= crawls.get(name.replace("files:", "site:", 1), crawl).started
        ]

    def _noted(self, outcome: Outcome) -> ColumnElement[bool]:
        return state_values.c.topic.in_([_topic(crawl, outcome, crawl.generation) for crawl in self._crawls])

    def counts(self) -> Changes | None:
        """None unless files were looked at."""
        if not self._crawls:
            return None
        return Changes(*(self._db.value(select(func.count()).where(self._noted(outcome))) for outcome in OUTCOMES))

    def addresses(self, outcome: Outcome, limit: int | None) -> list[str]:
        query = select(state_values.c.value).where(self._noted(outcome)).order_by(state_values.c.name).limit(limit)
        return sorted(row.value for row in self._db.rows(query))
