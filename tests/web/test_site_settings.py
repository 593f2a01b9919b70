"""A site's settings and consents on the Crawler screen."""

import threading

import pytest
from werkzeug.serving import make_server

from dewdrop.model import Coverage, Gap, Reason
from dewdrop.store.completeness import REMEDIES, put_coverage
from dewdrop.store.pages import Fetch
from dewdrop.store.workspace import Workspace
from tests.support.stored import SITE, store, text_document
from tests.support.web import analysed, visitor

NAME = "archive.test/"
CHOSEN = {"delay": 2.0, "ignore_robots": True, "insecure": True, "allow_host": ["images.test"]}
CONSENTS = {"--ignore-robots", "--insecure", "--accept-terms", "--allow-host=images.test"}


@pytest.fixture
def collection(tmp_path):
    """It has a record, settings, and a gap that accepting terms would close."""
    with Workspace(tmp_path / "dewdrop-archive-test", create=True) as workspace:
        store(workspace, SITE + "mill", text_document("The mill", "A mill."))
        workspace.jobs.end(workspace.jobs.start("deepweb"), "done")
        workspace.pages.log(Fetch(crawl=f"site:{NAME}", generation=1, key="mill", url=SITE + "mill", status=200))
        gap = Gap("terms", 3, SITE + "a", REMEDIES[Reason.TERMS], "pages ask for terms")
        put_coverage(workspace, f"site:{NAME}", Coverage(gaps=[gap]))
        workspace.settings.put(NAME, CHOSEN)
        yield workspace


@pytest.fixture
def page(browser, collection, commands):
    server = make_server("127.0.0.1", 0, visitor(collection.folder.parent).application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{server.port}/collections/archive-test/")
    yield page
    page.close()
    server.shutdown()


def press_enter(page, control):
    with page.expect_navigation():
        control.press("Enter")


def test_only_its_own_button_accepts_terms_and_the_address_can_be_typed_again(page, collection, commands):
    address = page.get_by_label("URL", exact=True)
    address.fill("")
    address.press_sequentially("www.archive.test/index.html")
    press_enter(page, address)
    assert {"--delay=2.0", "--ignore-robots"} <= set(commands[-1])
    assert not {"--accept-terms", "--refresh"} & set(commands[-1])

    address.fill("other.test")
    press_enter(page, page.get_by_role("button", name="I have read the terms"))
    assert commands[-1][-1] == "www.archive.test/index.html"
    press_enter(page, page.get_by_role("button", name="Look for changes now"))
    assert {"--refresh", "--delay=2.0", *CONSENTS} <= set(commands[-1])
    assert "refresh" not in collection.settings.of(NAME)

    address.fill("other.test")
    page.get_by_text("More options").click()
    assert not page.get_by_label("Accept the site's terms").is_checked()
    page.get_by_label("Accept insecure connections").check()
    press_enter(page, address)
    assert {"--delay=2.0", *CONSENTS} & set(commands[-1]) == {"--delay=2.0", "--insecure"}
    assert collection.settings.of(NAME)["accept_terms"]


def test_without_the_script_consents_stay_behind_too(collection, commands):
    client = visitor(collection)
    sent = {"ignore_robots": "on", "insecure": "on", "allow_host": "images.test, new.test", "delay": "2"}
    client.send("/", url="other.test", join="on", **sent)
    assert {"--allow-host=new.test", "--delay=2.0"} <= set(commands[0]) and not CONSENTS & set(commands[0])
    assert "“Ignore robots.txt” was set for archive.test/" in client.words("/")
    assert collection.settings.of(NAME) == CHOSEN


def test_typing_a_known_address_on_the_first_page_keeps_its_settings(collection, commands):
    client = visitor(collection.folder.parent)
    shown = client.page(client.send("/", url="archive.test", delay="0.1", depth="4").location)
    values = [shown.css_first(f"[name={name}]").attributes["value"] for name in ("delay", "depth", "allow_host")]
    assert (values, commands) == (["2", "4", "images.test"], [])
    assert shown.css_first("[name=ignore_robots][checked]")


def test_unticking_turns_a_setting_off_and_a_page_limit_is_for_one_run(collection, commands):
    client = visitor(collection)
    client.send("/", url=SITE, allow_host="", max_pages="5")
    client.send("/resume")
    assert "--max-pages=5" in commands[0] and not {"--max-pages=5", *CONSENTS} & set(commands[1])
    assert not collection.settings.of(NAME)["ignore_robots"]


def test_a_refused_start_changes_no_setting(collection, commands):
    analysed(collection, "barn", "The barn", "A barn.")
    with collection.lock():
        for path in ("/", "/analyser"):
            assert visitor(collection).send(path, url=SITE, format="csv").status_code == 409
    assert (collection.settings.owners(), collection.settings.of(NAME)) == ([NAME], CHOSEN)
