import pytest
from playwright.sync_api import sync_playwright

from dewdrop.jobs.processes import JobSlot, Launch
from tests.support.programs import program
from tests.web.user import QUIET, User


@pytest.fixture
def commands(monkeypatch):
    """The arguments of each process that would have been started."""
    started = []

    def start(self, purpose, arguments, module="dewdrop"):
        started.append(list(arguments))
        return Launch(0, list(arguments), purpose, 0)

    monkeypatch.setattr(JobSlot, "start", start)
    return started


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def user(browser, tmp_path):
    user = User(browser.new_page())
    yield user
    user.page.close()
    for folder in tmp_path.glob("*/.processes"):
        JobSlot(folder.parent, "job").stop()
    assert not user.errors
