"""Which pages are items, and which are one item twice."""

from dewdrop.store.completeness import completeness
from tests.support.catalogues import SIZE, Catalogue, OnePage, published_items, stated
from tests.support.commands import dewdrop, records, status
from tests.support.stored import SITE, store_pages


def paths(workspace):
    return sorted(f"/{record.url.removeprefix(SITE)}" for record in published_items(workspace))


def own_paths(catalogue):
    return sorted(map(catalogue.address, range(catalogue.size)))


def test_pages_with_little_text_are_items_like_the_rest(learned):
    catalogue = Catalogue(size=60)
    bare = {catalogue.address(n): catalogue.frame(f"Plate {n}", f"<h1>Plate {n}</h1>") for n in (4, 20, 41)}
    assert paths(learned(catalogue.pages() | bare)) == own_paths(catalogue)


def test_an_item_shown_under_each_of_its_tags_is_one(learned):
    catalogue = Catalogue()
    pages = catalogue.pages()
    for number, item in enumerate(catalogue.items):
        head = f"<link rel='canonical' href='{catalogue.address(number)}'>"
        for tag in ("red", "old"):
            body = f"<p>In {tag}</p>{catalogue.body(number, item)}"
            pages[f"/tag/{tag}/{number}"] = catalogue.frame(item.title, body, head)
    workspace = learned(pages)
    assert paths(workspace) == own_paths(catalogue)
    assert sum(bool(found.copy_of and found.why) for _, found in workspace.plans.all_found()) == 2 * SIZE


def test_a_translation_is_its_item(learned):
    catalogue = Catalogue()
    pages = {path: text.replace("<html>", "<html lang='en'>") for path, text in catalogue.pages().items()}
    for number, item in enumerate(catalogue.items):
        path = catalogue.address(number)
        translated = pages[path].replace("lang='en'", "lang='cy'").replace(item.note, item.note[::-1])
        pages[f"/cy{path}"] = translated.replace(item.title, item.title[::-1])
    assert paths(learned(pages)) == own_paths(catalogue)


def test_sheets_that_differ_only_in_their_pictures_are_two_items(learned):
    catalogue = Catalogue()
    catalogue.items[1] = catalogue.items[0]
    catalogue.item_page = lambda number, item: catalogue.frame(
        item.title, catalogue.body(number, item), f"<meta property='og:title' content='{item.title}'>"
    )
    assert paths(learned(catalogue.pages())) == own_paths(catalogue)


def test_only_a_true_copy_is_removed_as_a_duplicate(learned):
    catalogue = Catalogue()
    titles = [f"Rate book, volume {n}" for n in ("I", "II", "III")]
    titles += [f"Mill, {way} elevation" for way in ("north", "south")]
    long = " ".join(item.note for item in catalogue.items[:12])
    for item, title in zip(catalogue.items, titles, strict=False):
        item.title, item.maker, item.year, item.code, item.note = title, "Parish of Dent", "1850", "R 1", long
    catalogue.items[9] = catalogue.items[8]
    body = catalogue.body
    catalogue.body = lambda number, item: body(number, item).replace("<img", "<br")
    found = [record.title for record in published_items(learned(catalogue.pages(), remove_duplicates=True))]
    assert sorted(found) == sorted({item.title for item in catalogue.items})


def test_essays_do_not_count_towards_a_total(learned):
    catalogue = Catalogue(essays=12)
    pages = {path: text.replace(f"/ {SIZE}<", f"/ {SIZE + 10}<") for path, text in catalogue.pages().items()}
    reach = completeness(learned(pages))
    assert (reach.verdict, [(gap.reason, gap.count) for gap in reach.gaps]) == ("incomplete", [("capped-list", 10)])


def places(workspace):
    return {stated(one, "identifier")[0]: (one.number, one.friendly_url) for one in published_items(workspace)}


def test_an_entry_keeps_its_number_and_address_when_it_is_edited_or_moved(learned, analysed):
    catalogue = OnePage()
    workspace = learned(catalogue.pages())
    before = places(workspace)
    lost = catalogue.items.pop(7)
    catalogue.items.reverse()
    catalogue.items[0].note, catalogue.items[1].title = "Since mended, and now on show again.", "A better title"
    store_pages(workspace, catalogue.pages())
    analysed(workspace)
    after = places(workspace)
    assert len(before) == SIZE
    assert after == {code: place for code, place in before.items() if code != lost.code}


def test_a_long_page_gives_all_its_entries(serve, tmp_path):
    dewdrop("crawl", serve(OnePage(size=200).pages()).url, "-w", tmp_path, "--delay", 0)
    assert sum(record.kind == "item" for record in records(tmp_path)) == 200


def test_what_the_server_answers_decides_that_an_address_is_a_page(serve, tmp_path):
    catalogue = Catalogue()
    catalogue.address = lambda number: f"/album/scan_{number}.jpg"
    site = serve(catalogue.pages())
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    found = [f"/{record.url.removeprefix(site.url)}" for record in records(tmp_path) if record.kind == "item"]
    assert sorted(found) == own_paths(catalogue)


def test_lists_in_every_order_and_pair_of_tags_stop_being_fetched(serve, tmp_path):
    catalogue, tags = Catalogue(size=48), [f"{a}{b}" for a in "bcdf" for b in ("ay", "ee", "oo", "ix")]

    def shelf(hit):
        chosen = hit.path.split("/")[2:]
        shown = [n for n in range(catalogue.size) if (n + sum(map(tags.index, chosen))) % 4 == 0]
        entries = "".join(f"<li><a href='{catalogue.address(n)}'>{catalogue.items[n].title}</a>" for n in shown)
        narrower = " ".join(f"<a href='{hit.path}/{tag}'>{tag}</a>" for tag in tags if len(chosen) < 2)
        return catalogue.frame(" and ".join(chosen), f"<p>{narrower}</p><ul>{entries}</ul>")

    pages = catalogue.pages() | {f"/tag/{a}{b}": shelf for a in tags for b in ("", *(f"/{tag}" for tag in tags))}
    pages["/"] = pages["/"].replace("<ul>", " ".join(f"<a href='/tag/{tag}'>{tag}</a>" for tag in tags) + "<ul>")
    dewdrop("crawl", (site := serve(pages)).url, "-w", tmp_path, "--delay", 0)
    assert (status(tmp_path).items, status(tmp_path).completeness) == (catalogue.size, "complete")
    assert len(site.hits) < 3 * catalogue.size


def test_pages_about_the_authors_of_long_articles_are_no_items(learned):
    catalogue = Catalogue(size=12)
    names = [item.maker for item in catalogue.items]

    def article(number, item):
        prose = "".join(f"<p>{other.note} {item.code}</p>" for other in catalogue.items * 2)
        return f"<h1>{item.title}</h1><h4><a href='/who/{number}'>{names[number]}</a></h4>{prose}"

    catalogue.body = article
    pages = catalogue.pages()
    for number, item in enumerate(catalogue.items):
        works = catalogue.rows([("Born", item.year), ("Works", f"<a href='{catalogue.address(number)}'>{item.title}")])
        body = f"<h2>{item.maker}</h2><img src='/faces/{number}.jpg'>{works}"
        pages[f"/who/{number}"] = catalogue.frame(item.maker, body)
    assert paths(learned(pages)) == own_paths(catalogue)


def test_essays_that_cite_items_are_published_and_lists_of_long_teasers_are_not(learned):
    catalogue = Catalogue(size=24)
    notes = [" ".join(other.note for other in (catalogue.items * 2)[n : n + 9]) for n in range(catalogue.size)]
    plain = catalogue.body
    catalogue.body = lambda number, item: f"{plain(number, item)}<p>{notes[number]}</p>"
    pages = catalogue.pages()
    for part in range(4):
        cited = [(f"<a href='{catalogue.address(n)}'>{catalogue.items[n].title}</a>", notes[n]) for n in range(24)]
        cited = cited[6 * part : 6 * part + 6]
        teasers = "".join(f"<li><h2>{link}</h2><p>{note[:350]}…</p></li>" for link, note in cited)
        essay = "".join(f"<section><div>{link}</div><p>{note[::-1][:600]}</p></section>" for link, note in cited)
        pages[f"/shelf/{part}"] = catalogue.frame(f"Shelf {part}", f"<ol>{teasers}</ol>")
        pages[f"/story/{part}"] = catalogue.frame(f"Story {part}", f"<article>{essay}</article>")
    titles = [record.title for record in learned(pages).catalogue.published() if record.kind == "page"]
    assert sorted(title for title in titles if title.startswith(("Shelf", "Story"))) == [f"Story {n}" for n in range(4)]
