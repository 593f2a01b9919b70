import re

import pytest

from dewdrop.cli.reference import reference
from tests.support.commands import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def test_the_reference_is_up_to_date():
    assert (CHECKOUT / "docs/reference.md").read_text() == reference()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_manual_is_short_enough_to_finish():
    assert sum(len(page.read_text().split()) for page in PAGES if page.name != "reference.md") <= 14_000


def test_the_figures_name_only_scripts_that_are_there():
    named = set(re.findall(r"`(\w+\.py)`", (CHECKOUT / "docs/figures.md").read_text()))
    assert named and named <= {path.name for path in CHECKOUT.glob("benchmarks/*.py")}
