"""Pointing at a stored page in Chromium."""

import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from dewdrop.extract.reader import read
from dewdrop.items import RecordItem
from dewdrop.model import FoundBy, Page
from dewdrop.options.targets import Target
from dewdrop.store.crawls import Crawl
from dewdrop.store.files import SavedFile
from dewdrop.store.targets import CRAWL_PREFIX, Targets
from dewdrop.urls import key_of
from tests.support.gallery import picture
from tests.support.stored import SITE
from tests.support.web import visitor
from tests.web import prints


@pytest.fixture
def address(workspace, commands, user):
    server = make_server("127.0.0.1", 0, visitor(workspace).application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def save_file(workspace, path, data, media_type):
    key = key_of(SITE + path)
    (partial := workspace.files.partial(key)).write_bytes(data)
    place, checksum, size = workspace.files.take(partial, media_type)
    workspace.files.put(
        SavedFile(key=key, url=SITE + path, path=place, sha256=checksum, size=size, media_type=media_type)
    )


def test_from_a_wrong_field_to_a_right_one_by_keyboard(user, workspace, address):
    room, keys = prints.fill(workspace), user.page.keyboard
    user.page.goto(f"{address}/records/{room['prints/1']}")
    user.press("Teach by pointing", "link")
    user.see("Read from this page")
    expect(user.page.get_by_role("option", name="York, 1899")).to_be_attached()
    user.reach(user.page.get_by_label("Part of the page"))
    keys.type("York")
    user.reach(user.page.get_by_label("What is it?"))
    keys.type("Date")
    user.reach(user.page.get_by_label("Its value"))
    keys.press("Control+a")
    keys.insert_text("1899")
    user.press("Try it")
    user.check("filled in 12 of the 12 items tried")
    user.press("Save the lesson")
    user.check("these kinds of page")
    assert prints.values(workspace, room["prints/9"], "date") == ["1891"]


def test_clicks_make_entries_and_an_unsaved_lesson_outlasts_a_reload(user, workspace, address):
    page, stored = user.page, user.page.frame_locator("#stored")
    page.goto(f"{address}/teach/{prints.fill(workspace)['donors']}")
    stored.get_by_text("Ada Okafor").click()
    page.get_by_role("button", name="Try it").click()
    expect(page.get_by_role("alert")).to_contain_text("Only an item has fields")
    page.get_by_role("button", name="Wider").click()
    page.get_by_label("What is it?").select_option("entry")
    page.get_by_role("button", name="Try it").click()
    user.see("4 items found")
    page.reload()
    expect(stored.locator(".gift[data-dewdrop-block]")).to_have_count(4)
    page.get_by_role("button", name="Take back").click()
    expect(stored.locator("[data-dewdrop-block]")).to_have_count(0)


def test_a_stored_page_looks_as_it_did_and_does_nothing(user, workspace, address, serve):
    other = serve({})
    away = other.url.rstrip("/")
    head = f"""<meta http-equiv="refresh" content="0; url={away}/refresh"><link rel="stylesheet" href="/site.css">
        <link rel="stylesheet" href="{away}/sheet.css"><link rel="prefetch" href="{away}/prefetch">
        <script src="{away}/code.js"></script><style>@import "{away}/import.css";
        dt {{ background: \\75rl({away}/escaped.png) }} dd {{ background: \\75rl(/plan.toml) }}</style>"""
    extra = f"""<script>parent.document.title = "taken"</script><img id="saved" src="/plate.png">
        <img src="{away}/remote.png" srcset="{away}/large.png 2x" onerror="parent.document.title = 'taken'">
        <iframe src="{away}/frame"></iframe><svg><image href="{away}/svg.png"/></svg>
        <form action="{away}/form" method="post"><input name="q"><button formaction="/stop">Send</button></form>
        <a href="{away}/link" target="_top" ping="{away}/ping">Away</a>"""
    number = prints.fill(workspace, {"prints/1": prints.item(1, head, extra)})["prints/1"]
    save_file(workspace, "site.css", b"@import 'more.css';", "text/css")
    save_file(workspace, "more.css", b"h1 { color: rgb(1, 2, 3) }", "text/css")
    save_file(workspace, "plate.png", picture(1), "image/png")
    page, answered = user.page, []
    page.on("response", lambda response: answered.append(response.url))
    # By itself as well, where no frame holds it in.
    for path, stored in ((f"/teach/{number}", page.frame_locator("#stored")), (f"/teach/{number}/page", page)):
        page.goto(address + path)
        expect(stored.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(stored.locator("#saved")).to_have_js_property("naturalWidth", 1)
        stored.get_by_text("Send").click()
        stored.get_by_text("Away").click()
        expect(stored.locator("script, form, iframe, meta, a[href], [onerror]")).to_have_count(0)
        assert page.url == address + path and page.title() != "taken"
    assert not other.targets
    assert all(url.startswith((f"{address}/teach/", f"{address}/assets/")) for url in answered)
    assert all("Content Security Policy" in str(error) for error in user.errors)
    user.errors.clear()


def test_a_harvest_targets_box_is_chosen_by_pointing(user, workspace, address):
    Targets(workspace).put(Target.of({"name": "prints", "url": SITE + "list"}))
    workspace.crawls.put(crawl := Crawl(name=f"{CRAWL_PREFIX}prints", spider="harvest", url=SITE))
    for number in range(3):
        url, body = f"{SITE}prints/{number}", prints.item(number).encode()
        document = read(Page(url, body, "text/html"))
        item = RecordItem(key=key_of(url), url=url, document=document, content_hash=url, found_by=FoundBy.HARVEST)
        workspace.records.put(item, crawl, workspace.pages.keep_body(body))
    page = user.page
    page.goto(f"{address}/targets/edit?target=prints")
    page.get_by_role("link", name="Choose it by pointing").click()
    page.frame_locator("#stored").get_by_text("Ann Hall").click()
    for _ in range(2):
        page.get_by_role("button", name="Wider").click()
    user.see("Bridge in spring Engraver Thomas Reed")
    page.get_by_role("link", name="Use this focus point").click()
    page.get_by_role("button", name="Save").click()
    user.see("Saved")
    assert Targets(workspace).named("prints").target.box == "//div[@id='content']"
