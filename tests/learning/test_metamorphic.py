"""What a site calls things, and what else it publishes, changes no item and no verdict."""

import pytest

from tests.support.catalogues import PAGE, ROWS, SIZE, Catalogue, OnePage, items, published_items, stated
from tests.support.commands import dewdrop, records, status

EXPECTED = sorted((item.title, sorted(item.values)) for item in items())


def read(workspace):
    return sorted((record.title, sorted(stated(record))) for record in published_items(workspace))


@pytest.mark.parametrize("essays", [0, 9, 40])
@pytest.mark.parametrize("layout", ROWS)
def test_words_classes_order_and_essays_change_no_item(learned, layout, essays):
    seed = essays + list(ROWS).index(layout)
    assert read(learned(Catalogue(seed, layout, essays).pages())) == EXPECTED


@pytest.mark.parametrize(("seed", "layout"), list(enumerate(ROWS)))
def test_nor_do_they_change_an_entry(learned, seed, layout):
    assert read(learned(OnePage(seed, layout).pages())) == EXPECTED


def crawled(serve, pages, folder):
    dewdrop("crawl", serve(pages).url, "-w", folder, "--delay", 0)
    return status(folder), [record for record in records(folder) if record.kind == "item"]


@pytest.mark.parametrize(("seed", "essays", "states_total"), [(1, 0, True), (2, 12, True), (3, 12, False)])
def test_nor_a_verdict(serve, tmp_path, seed, essays, states_total):
    summary, found = crawled(serve, Catalogue(seed, "lines", essays, states_total).pages(), tmp_path)
    assert (summary.completeness, len(found)) == ("complete", SIZE)
    assert summary.evidence[0].kind == ("stated-total" if states_total else "exhausted")


@pytest.mark.parametrize(("page", "states_total"), [(1, False), (2, False), (3, False), (3, True)])
def test_a_site_that_has_lost_a_list_page_is_never_complete(serve, tmp_path, page, states_total):
    catalogue = Catalogue(page, "cells", PAGE, states_total)
    pages = catalogue.pages()
    del pages[f"/{catalogue.shelf}/{page}"]
    assert crawled(serve, pages, tmp_path)[0].completeness != "complete"
