"""Previews a harvest target's records, or suggests its settings, by a short crawl in a temporary workspace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from dewdrop.crawl.job import crawl
from dewdrop.errors import DewdropError
from dewdrop.escaping import counted
from dewdrop.model import Reason, no_progress
from dewdrop.options.targets import Target
from dewdrop.sources.listings.trial_process import Previewed
from dewdrop.store.figures import Figures
from dewdrop.store.targets import SUGGESTION, Targets
from dewdrop.store.workspace import Workspace

PREVIEWED = 5  # Enough records to judge the settings by, and few enough to wait for.
SPARE_PAGES = 3  # For listings, and entries that give no record.


class Preview(msgspec.Struct):
    records: list[Previewed]
    message: str


class Suggestion(msgspec.Struct):
    settings: dict[str, Any]
    notes: list[str]


@contextmanager
def _scratch(target: Target) -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="dewdrop-") as folder, Workspace(folder, create=True) as workspace:
        Targets(workspace).put(target)
        yield workspace


def preview(target: Target, crawl_options: Mapping[str, Any]) -> Preview:
    with _scratch(target) as workspace:
        limit = PREVIEWED + target.final_depth + SPARE_PAGES
        try:
            crawl("harvest", {**crawl_options, "workspace": str(workspace.folder), "max_pages": limit}, no_progress)
        except DewdropError as error:
            # The error would send the user to a workspace that is about to go.
            raise type(error)(_problems(workspace) if str(workspace.folder) in str(error) else str(error)) from None
        fields = Previewed.__struct_fields__
        records = islice(workspace.catalogue.published(), PREVIEWED)
        return Preview([Previewed(*(getattr(r, name) for name in fields)) for r in records], _problems(workspace))


def _problems(workspace: Workspace) -> str:
    missed = [
        f"{request.url}: {problem}"
        for request, _, problem in workspace.queue.entries()
        if problem and request.label == "final" and problem.reason != Reason.REDIRECTED
    ]
    if missed:
        return f"{counted(len(missed), 'final page')} gave no record, such as {missed[0]}."
    if not workspace.catalogue.count():
        return "The first pages led to no final page. Check the depth and the words that mark links."
    if Figures(workspace.db).duplicates():
        return "The box holds the same on several pages. It may be a menu."
    return ""


def suggest(target: Target, crawl_options: Mapping[str, Any]) -> Suggestion:
    with _scratch(target) as workspace:
        workspace.state.put(*SUGGESTION, {})
        crawl("harvest", {**crawl_options, "workspace": str(workspace.folder)}, no_progress)
        return msgspec.convert(workspace.state.get(*SUGGESTION), Suggestion)
