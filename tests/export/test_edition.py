"""A small German collection with a series, a book, a recording and an Arabic letter, read from disk."""

import re
import wave
from io import BytesIO
from pathlib import Path

import pytest
from lxml import html
from PIL import Image
from playwright.sync_api import expect

from dewdrop.errors import UsageError
from dewdrop.export.site import words
from dewdrop.export.site.browse import HEADINGS
from dewdrop.export.writer import resource
from dewdrop.metadata.fields import BY_TERM
from dewdrop.model import Container, Correction, FileRole, RecordFile, RecordKind, StatedField
from dewdrop.store.files import SavedFile
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.export.collection import analyse, exported, files_of
from tests.rescue.conftest import browser, named_file  # noqa: F401
from tests.support.stored import SITE, store, store_pages, text_document

BOOK, TALK, LETTER, GONE, SECRET, ESSAY = range(1, 7)
LONG_LABEL = "Aufbewahrungsortsbezeichnung"
SUBRIP = "1\r\n00:00:00,000 --> 00:00:02,000\r\nDer <i>Zeppelin</i> kam früh.\r\n"


def png(grey, size=(60, 80)):
    Image.new("L", size, grey).save(data := BytesIO(), "PNG")
    return data.getvalue()


def silence():
    with wave.open(data := BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    return data.getvalue()


def fill(workspace):
    def file(name, data, kind="image/png", role=FileRole.ORIGINAL, **more):
        (whole := workspace.files.partial("one")).write_bytes(data)
        path, checksum, size = workspace.files.take(whole, kind)
        url = SITE + name
        workspace.files.put(SavedFile(key=key_of(url), url=url, path=path, sha256=checksum, size=size, media_type=kind))
        return RecordFile(url, role, kind, **more)

    def add(path, title, position=None, language="de", **more):
        within = [Container("Nachlass", SITE + "fonds", 1), Container("Geheime Mappe", SITE + "secret", position)]
        number = store(workspace, SITE + path, document := text_document(title))
        analyse(workspace, number, document, language=language, within=within if position else [], **more)

    sections = [("Vorwort",), ("Reise", "Hinweg"), ("Reise", "Rückweg")]
    leaves = [file(f"{n}.png", png(n, (1500, 2000)), label=f"fol. {n}r", section=s) for n, s in enumerate(sections, 1)]
    add("book", "Straße nach Łódź", 3, files=leaves, fields=[StatedField(LONG_LABEL, "creator", "Müller, Sø")])
    captions = file("talk.srt", SUBRIP.encode("cp1252"), "text/plain", FileRole.CAPTIONS, language="de")
    add("talk", "Gespräch", 1, files=[file("talk.wav", silence(), "audio/wav"), captions])
    add("letter", "رسالة إلى المكتبة", 2, "ar", fields=[StatedField("المؤلف", "creator", "أَحْمَد")])
    add("gone", "Verkauft", files=[file("large/gone.png", png(77))])
    file("small/gone.png", png(78))
    file("weir.png", png(79))
    add("secret", "Geheime Mappe")
    text = '<p>Zum <a href="/book#top">Buch</a>, zum <a href="/fonds">Nachlass</a>.<img src="weir.png"></p><p>Ende</p>'
    teaser = '<a href="/secret"><img src="teaser.png"></a><p>Siehe <a href="/talk"><img src="lost.png" alt="Ton"></a>'
    store_pages(workspace, {"/essay": f"<title>Aufsatz</title>{text}{teaser}"})
    document, shown = next(workspace.records.documents([ESSAY])).document, [file("teaser.png", png(80))]
    analyse(workspace, ESSAY, document, kind=RecordKind.PAGE, language="de", files=shown)
    workspace.records.mark_gone(key_of(SITE + "gone"), workspace.crawls.all()[0])
    workspace.records.correct(SECRET, Correction(withheld=True))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("edition") / "workspace", create=True) as workspace:
        fill(workspace)
        return exported(workspace, "site") / "site"


@pytest.fixture
def tab(browser):  # noqa: F811
    with browser.new_page(viewport={"width": 320, "height": 640}) as page:
        yield page


def page_of(site, number):
    return html.parse(site / f"record/{number}.html")


def test_a_series_lists_its_members_in_order_and_each_leads_to_the_next(site):
    letter = page_of(site, LETTER)
    (step,) = letter.xpath("//nav[@class='trail']//a")
    assert step.text_content() == "Nachlass"
    members = html.parse(site / "record" / step.get("href")).xpath("//ul[contains(@class, 'cards')]//a/@href")
    assert members == [f"../../record/{number}.html" for number in (TALK, LETTER, BOOK)]
    assert letter.xpath("//a[@rel]/@href") == [f"../record/{number}.html" for number in (TALK, BOOK)]
    assert letter.xpath("/html/@lang | //article/@dir | //a[@rel]/text()") == ["de", "rtl", "Zurück", "Weiter"]
    essay = page_of(site, ESSAY)
    assert essay.xpath("//*[@class='prose']//@href") == [
        f"../record/{BOOK}.html#at-top",
        step.get("href"),
        f"../record/{TALK}.html",
    ]
    assert (site / "record" / essay.xpath("string(//*[@class='prose']//@src)")).read_bytes() == png(79)


def test_what_is_gone_or_withheld_leaves_nothing(site):
    traces = (png(77), png(78), png(80), b"Geheime", b"gone.png")
    assert [name for name, data in files_of(site).items() if any(trace in data for trace in traces)] == []


def test_a_book_is_paged_and_zoomed_by_keyboard_on_a_phone(site, tab):
    tab.goto((site / f"record/{BOOK}.html").as_uri())
    picture = tab.locator(".stage img")
    tab.focus(".stage")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator(".caption")).to_have_text("fol. 2r")
    expect(picture).to_have_js_property("naturalHeight", 1400)
    tab.keyboard.type("++")
    expect(picture).to_have_js_property("naturalHeight", 2000)
    tab.wait_for_function("document.querySelector('.stage img').width > 2 * 320")
    tab.click("text=Rückweg")
    expect(tab.locator(".caption")).to_have_text("fol. 3r")
    assert tab.url.endswith("#page-3") and tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert tab.get_by_text(LONG_LABEL).evaluate("label => label.getClientRects().length") == 1
    tab.evaluate(named_file("DEWDROP_AXE").read_text())
    assert [fault["id"] for fault in tab.evaluate("axe.run({preload: false})")["violations"]] == []


def test_without_script_each_page_and_chapter_is_a_link(site):
    book = page_of(site, BOOK)
    assert book.xpath("//ol[@class='chapters']//@href") == ["#page-1", "#page-2", "#page-2", "#page-3"]
    assert (site / "record" / book.xpath("string(//*[@id='page-3']/a/@href)")).read_bytes() == png(3, (1500, 2000))


def test_a_recording_has_its_captions_from_disk(site, tab):
    tab.goto((site / f"record/{TALK}.html").as_uri())
    tab.locator("audio").evaluate("sound => sound.currentTime = 1")
    expect(tab.locator(".cue")).to_have_text("Der Zeppelin kam früh.")


def test_search_folds_letters_as_readers_type_them(site, tab):
    typed = {"lodz strasse mueller so": BOOK, "ŁÓDŹ Straße muller Sø": BOOK, "احمد المكتبه": LETTER, "zeppelin": TALK}
    for query, number in typed.items():
        tab.goto(f"{(site / 'search.html').as_uri()}?q={query}")
        expect(tab.locator("#hits a")).to_have_attribute("href", f"record/{number}.html")
    expect(tab.locator("#count")).to_contain_text("Treffer")


def test_every_catalogue_has_every_phrase(tmp_path):
    names = ("frame", "home", "list", "record", "search", "viewer")
    sources = [resource(f"site/{name}.html") for name in names]
    sources += [path.read_text() for path in Path(words.__file__).parent.glob("*.py")]
    used = {phrase for source in sources for phrase in re.findall(r'(?:\b_|words)\("([^"]+)"', source)}
    used |= {*HEADINGS.values(), "Language", *(field.label for field in BY_TERM.values() if field)}
    assert set(re.findall(r'msgid "(.+)"', words.catalogue_text("en"))) == used
    for language in words.TRANSLATED:
        (path := tmp_path / "words.po").write_text(words.catalogue_text(language))
        stated, messages = words.read_translation(path)
        assert (stated, set(messages)) == (language, used)


def test_an_owner_adds_a_language_and_it_is_remembered(workspace, tmp_path):
    store(workspace, SITE, text_document("Home", "Words"))
    blank = (exported(workspace, "site") / "site/words.po").read_text()
    filled = blank.replace('"Search"\nmsgstr ""', '"Search"\nmsgstr "<بحث>"')
    (path := tmp_path / "ar.po").write_text(filled, encoding="utf-8-sig", newline="\r\n")
    exported(workspace, "site", translation=str(path))
    path.unlink()
    home = html.parse(exported(workspace, "site") / "site/index.html")
    assert home.xpath("/html/@lang | /html/@dir | //button/text()") == ["ar", "rtl", "<بحث>"]
    home = html.parse(exported(workspace, "site", edition_language="fr") / "site/index.html")
    assert "modèle de langage" in home.xpath("string(//main)")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pl.po", 'msgid "Page {number}"\nmsgstr "Strona {numer}"', "braces"),
        ("pl.po", 'msgid "Search"\nmsgstr “Szukaj”', "straight quotes"),
        ("pl.po", 'msgid "Search"\nmsgstr Szukaj', "quotes"),
        ("pl.po", "Search,Szukaj", "not a gettext"),
        ("pl.po", 'msgid "Search"\nmsgstr ""', "translates nothing"),
        ("words.po", 'msgid "Search"\nmsgstr "Szukaj"', "does not say its language"),
    ],
)
def test_a_faulty_translation_is_refused_with_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        words.read_translation(tmp_path / name)
