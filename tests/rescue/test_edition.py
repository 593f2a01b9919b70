from pathlib import Path
from urllib.parse import urljoin, urlsplit

from lxml import etree, html
from playwright.sync_api import expect

from tests.rescue.conftest import NEW_HOME, folder_at, named_file
from tests.support.gallery import MAKERS, SIZE, title_of


def test_the_site_has_no_broken_link_and_needs_nothing_from_the_old_server(rescued):
    old, top = rescued[0], rescued[1] / "discovery/site"
    pages = list(top.rglob("*.html"))
    assert len(pages) > SIZE
    for page in pages:
        assert urlsplit(old).netloc not in page.read_text()
        for link in html.parse(page).xpath("//@src | //@action | //*[not(@rel='canonical' or @rel='icon')]/@href"):
            assert Path(urlsplit(urljoin(page.as_uri(), link)).path).is_file(), (page, link)
    listed = etree.parse(top / "sitemap.xml").xpath("//*[local-name()='loc']/text()")
    for address in listed:
        page = top / (address.removeprefix(NEW_HOME) or "index.html")
        assert html.parse(page).xpath("//link[@rel='canonical']/@href") == [address]
    assert len(listed) == len(pages) - 1


def test_a_reader_searches_browses_and_follows_an_essay_on_a_phone(rescued, serve, browser):
    server = serve({"*": folder_at("/any/where/", rescued[1] / "discovery/site")})
    tab = browser.new_page(viewport={"width": 360, "height": 700})

    def check():
        tab.evaluate(named_file("DEWDROP_AXE").read_text())
        assert [fault["id"] for fault in tab.evaluate("axe.run()")["violations"]] == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360

    tab.goto(server.url + "any/where/index.html")
    check()
    tab.fill("[name=q]", "ZEPPEL")
    tab.keyboard.press("Enter")
    expect(tab.locator("#hits b")).to_have_text([title_of(3)])
    check()
    tab.click("#hits a")
    tab.wait_for_function("document.querySelector('.stage img')?.naturalWidth")
    check()
    tab.click(f"dd a:text('{MAKERS[0]}')")
    expect(tab.locator(".cards li")).to_have_count(SIZE // 3)
    check()
    tab.goto(server.url + "any/where/browse/essays.html")
    tab.click("text=About the archive")
    tab.click(".prose a")
    expect(tab.locator("h1")).to_have_text(title_of(1))
