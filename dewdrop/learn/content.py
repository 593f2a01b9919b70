"""Finds the one element that holds what is particular to each page of a template."""

from collections import Counter
from collections.abc import Collection, Sequence

from dewdrop.learn.samples import Sample
from dewdrop.learn.selectors import locate
from dewdrop.learn.study import Study, is_file
from dewdrop.plan.apply import picture_address
from dewdrop.plan.tree import BREAKS, Element, ancestry, elements

COVERAGE = 0.9  # The share of a page's own content that it must hold.
HEADING_SHARE = FILES_SHARE = 0.15  # Missing either alone puts an element below COVERAGE.
LINK_WEIGHT = 0.2  # Link text counts for little, being mostly the titles of neighbouring pages.
_PARTS = frozenset({"tbody", "tr", "ul", "ol", "dl", "p"})


def _held(study: Study, page: Sample) -> Counter[Element]:
    """The share of a page's own content that each element holds. Its heading and files weigh more than their length."""
    lines = study.own_lines[page]
    lengths = {line: LINK_WEIGHT * len(line.text) + (1 - LINK_WEIGHT) * len(line.links()[1].strip()) for line in lines}
    headings = [line.holder for line in lines if any(one.tag in ("h1", "h2") for one in ancestry(line.holder))][:1]
    files = _own_files(page, study.site.frame)
    text_share = 1 - (HEADING_SHARE if headings else 0) - (FILES_SHARE if files else 0)
    whole = sum(lengths.values())
    weights = [
        *((line.holder, text_share * length / whole) for line, length in lengths.items()),
        *((heading, HEADING_SHARE) for heading in headings),
        *((file, FILES_SHARE / len(files)) for file in files),
    ]
    held: Counter[Element] = Counter()
    for element, weight in weights:
        held.update(dict.fromkeys(ancestry(element), weight))
    return held


def _own_files(page: Sample, frame: Collection[str]) -> list[Element]:
    addresses = {image: picture_address(image, page.resolve) for image in page.root.iter("img")}
    addresses |= {link: page.resolve(link.get("href")) or "" for link in elements(page.root, "//a[@href]")}
    return [element for element, url in addresses.items() if url not in frame and is_file(url)]


def _fitting(held: Counter[Element]) -> list[Element]:
    """The innermost first. A row or a paragraph may be all that one page has, but is only a part on the next."""
    found = [one for one, share in held.items() if share >= COVERAGE and one.tag in BREAKS and one.tag not in _PARTS]
    return sorted(found, key=lambda one: -len(ancestry(one)))


def content_select(study: Study) -> str:
    """XPath of the smallest such element. Empty if the pages have none in common."""
    held = {page: _held(study, page) for page in study.pages}
    fitting = {page: _fitting(shares) for page, shares in held.items()}
    pages: Sequence[Sample] = [page for page in study.pages if fitting[page]]
    for depth in range(max((len(ancestry(fitting[page][0])) for page in pages), default=0), 1, -1):
        level = [(page.root, [one for one in fitting[page] if len(ancestry(one)) == depth]) for page in pages]
        if all(found for _, found in level) and len({found[0].tag for _, found in level}) == 1:
            select = locate(level)
            if all(elements(root, select) == found for root, found in level):
                return select
    return ""
