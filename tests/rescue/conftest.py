import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop
from tests.support.gallery import gallery
from tests.support.programs import missing, program
from tests.support.site import Reply, Site

NEW_HOME = "https://new.test/valley/"
FORMATS = "site,wacz,warc,bagit,omeka,dspace,csv,rdfa"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".png": "image/png"}


@pytest.fixture(scope="package")
def rescued(tmp_path_factory):
    """The gallery's address, now dead, and the folder of its rescue."""
    site, folder = Site(gallery()), tmp_path_factory.mktemp("rescue") / "workspace"
    try:
        dewdrop("rescue", site.url, "-w", folder, "--delay", 0, "--format", FORMATS, "--base-url", NEW_HOME)
    finally:
        site.close()
    return site.url, folder


@pytest.fixture
def copy(rescued, tmp_path):
    with Workspace(shutil.copytree(rescued[1], tmp_path / "copy")) as workspace:
        yield workspace


def folder_at(prefix, folder):
    def answer(hit):
        path = folder / hit.path.removeprefix(prefix)
        return (
            Reply(path.read_bytes(), content_type=TYPES.get(path.suffix, "")) if path.is_file() else Reply(status=404)
        )

    return answer


def named_file(variable):
    return Path(os.environ[variable]) if variable in os.environ else missing(variable)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)
