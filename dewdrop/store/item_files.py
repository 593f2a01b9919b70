"""Which items have all their files, as each crawl of files found when it ended."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct, convert, structs, to_builtins

from dewdrop.escaping import counted
from dewdrop.store.workspace import Workspace

LISTED = 1000  # Items in a summary, which screens read again and again. skipped.csv has them all.
_FIRST, _ALL, _HOSTS = "item files", "items that lack files", "files by host"


class FileFault(Struct):
    url: str
    reason: str
    explanation: str


class LackingItem(Struct):
    number: int
    url: str
    faults: list[FileFault]


class ItemFiles(Struct):
    items: int
    whole: int
    """How many have all their files."""
    lacking: list[LackingItem]

    def __str__(self) -> str:
        verb = "has all its" if self.whole == 1 else "have all their"
        return f"{self.whole:,} of {counted(self.items, 'item')} {verb} files."


def put_item_files(workspace: Workspace, crawl: str, found: ItemFiles, by_host: Counter[str]) -> None:
    workspace.state.put(_FIRST, crawl, to_builtins(structs.replace(found, lacking=found.lacking[:LISTED])))
    workspace.state.put(_ALL, crawl, to_builtins(found.lacking))
    workspace.state.put(_HOSTS, crawl, dict(by_host))


def item_files(workspace: Workspace) -> ItemFiles | None:
    """None if no files have been asked for, or there are no items."""
    crawls = [convert(stored, ItemFiles) for stored in workspace.state.all(_FIRST).values()]
    items, lacking = sum(one.items for one in crawls), [item for one in crawls for item in one.lacking]
    return ItemFiles(items, sum(one.whole for one in crawls), lacking[:LISTED]) if items else None


def lacking_items(workspace: Workspace) -> Iterator[LackingItem]:
    return (convert(item, LackingItem) for stored in workspace.state.all(_ALL).values() for item in stored)


def saved_from(workspace: Workspace, host: str) -> int:
    return max((counts.get(host, 0) for counts in workspace.state.all(_HOSTS).values()), default=0)
