import pytest
from lxml import html

from dewdrop.analysis.items.files import own_files
from dewdrop.analysis.template import SiteTemplate
from dewdrop.export.description import Description, Publication
from dewdrop.export.essays import Essays
from dewdrop.model import Analysis, Correction, RecordKind
from dewdrop.store.curation import Curation
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.support.gallery import FOOTER, item, page, title_of
from tests.support.stored import SITE, store_pages

ESSAY = f"""<p onclick="steal()">The valley had <em>three</em> mills,<a href="#n1">1</a> as Edith Marsh wrote in
    Valley Water. See <a href="/items/show/1">{title_of(1)}</a> and <a href="items/show/2">the later view</a>,
    which is called {title_of(2).upper()}, or <a href="javascript:steal()">nothing</a> at all.</p>
    <script>steal()</script><h4>What they ground</h4>
    <table><caption>Sacks a year</caption><tr><th>Mill<th>1890<th>1900<tr><td>Upper<td><td>410
    <tr><td>Lower<td colspan=2>not known</table>
    <figure><img src="/weir.png" alt="A weir" onerror="steal()"><figcaption>The weir in 1902</figcaption></figure>
    <figure><img src="/files/large/p2.png"><figcaption>A family on the quay</figcaption></figure>
    <p>First line of the millers' song<br><br>Second line of that song, &lt;b&gt; and all</p>
    <p>PDF نسخة من دفتر الطاحونة</p>
    <ol><li id="n1">The parish survey of that year counts a fourth, which had burned down.</ol>"""


@pytest.fixture(scope="module")
def essay(tmp_path_factory):
    """As it is before any correction, and after some."""
    with Workspace(tmp_path_factory.mktemp("essays") / "workspace", create=True) as workspace:
        items = {f"/items/show/{number}": item(number) for number in range(1, 9)}
        store_pages(workspace, {"/water": page("Valley Water", ESSAY), **items})
        template, pages = SiteTemplate(), list(workspace.records.documents())
        for stored in pages:
            template.learn(stored.url, stored.document)
        for stored in pages:
            own, kind = template.clean(stored.url, stored.document), "item" if stored.number > 1 else "page"
            files = own_files(stored.url, stored.document, own, lambda url: "")
            analysis = Analysis(own.title, own.text, kind=RecordKind(kind), files=files)
            workspace.records.put_analyses({stored.number: analysis})

        def written():
            description = Description(workspace.catalogue.some([1])[0], Publication(SITE))
            return Essays(workspace).html(description, lambda url: url.replace(SITE, "new/"))

        def correct(path, **changes):
            Curation(workspace).correct(workspace.records.number_of(key_of(SITE + path)), Correction(**changes))

        before = written()
        correct("water", title="Mills of the Dale")
        correct("items/show/1", title="Bridge at Easter")
        correct("items/show/2", withheld=True)
        return before, written()


def test_an_essay_keeps_its_structure_and_loses_the_template_and_scripts(essay):
    tree = html.fromstring(essay[0])
    assert [[cell.text_content().strip() for cell in row] for row in tree.iter("tr")] == [
        ["Mill", "1890", "1900"],
        ["Upper", "", "410"],
        ["Lower", "not known"],
    ]
    assert tree.xpath("//h1 | //h2/text() | //caption/text() | //em/text()") == [
        "three",
        "What they ground",
        "Sacks a year",
    ]
    assert tree.xpath("//figure[img/@src='new/weir.png']/figcaption/text()") == ["The weir in 1902"]
    assert tree.xpath("//@href | //li/@id") == ["#at-n1", "new/items/show/1", "new/items/show/2", "at-n1"]
    assert tree.xpath("//p[starts-with(., 'PDF')]/@dir") == ["rtl"]
    assert "song<br><br>Second line of that song, &lt;b&gt;" in essay[0]
    assert [word for word in ("steal", "crest", "Browse", FOOTER) if word in essay[0]] == []


def test_nothing_that_a_curator_took_back_returns_through_an_essay(essay):
    gone = ("Valley Water", title_of(1), title_of(2), "show/2", "later view", "p2.png", "on the quay")
    assert [words for words in gone if words.lower() in " ".join(essay[1].lower().split())] == []
    assert all(words in essay[1] for words in ("Mills of the Dale", "Bridge at Easter", "weir.png", "<table"))
    assert "<em>three</em> mills" in essay[1] and "at all." in essay[1]
