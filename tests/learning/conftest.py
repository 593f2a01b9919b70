from itertools import count

import pytest

from dewdrop.store.workspace import Workspace
from tests.support.stored import store_pages


@pytest.fixture
def learned(tmp_path, analysed):
    """Store pages in a new workspace, and analyse them. Returns the workspace."""
    opened, numbers = [], count()

    def learn(pages, **options):
        opened.append(workspace := Workspace(tmp_path / f"learned-{next(numbers)}", create=True))
        store_pages(workspace, pages)
        analysed(workspace, **options)
        return workspace

    yield learn
    for workspace in opened:
        workspace.close()
