"""Finds the stored page that an example was copied from."""

import re

from dewdrop import urls
from dewdrop.errors import UsageError
from dewdrop.extract.strings import shorten
from dewdrop.jobs.survey.pages import HTML, SitePages
from dewdrop.jobs.teach.sheet import Example
from dewdrop.learn.examples import is_on_page
from dewdrop.learn.parts import comparable
from dewdrop.learn.samples import Sample
from dewdrop.store.records import Stored

SHOWN_CHARACTERS = 60


def _spellings(url: str) -> list[str]:
    """A server often gives one page under several."""
    stem = re.sub(r"(?:/index)?\.html?$|/$", "", url)
    return [url, stem, f"{stem}/", f"{stem}.html", f"{stem}/index.html"]


def _at_address(pages: SitePages, example: Example) -> Stored | None:
    typed = example.url
    try:
        url = (
            urls.resolve(pages.starts[0], typed) if typed[0] == "/" and pages.starts else None
        ) or urls.typed_address(typed)
    except UsageError as error:
        raise UsageError(f"{example.where}: {error}") from None
    found = (pages.find(one) for one in (url + urls.route_of(typed), *_spellings(url)))
    record = next(filter(None, found), None)
    if record and record[1] != HTML:
        raise UsageError(f"{example.where}: {typed} is a file. Give the address of the page that describes it.")
    return pages.get(record[0]) if record else None


def _with_values(pages: SitePages, example: Example) -> Stored | None:
    """The shortest page that has them all. A list that mentions the item is longer than its own page."""
    wanted = [comparable(value) for value in example.texts]
    texts = ((comparable(stored.document.text), stored) for stored in (pages.html() if wanted else ()))
    holding = ((len(text), stored) for text, stored in texts if all(value in text for value in wanted))
    return min(holding, key=lambda pair: pair[0], default=(0, None))[1]


def page_of(pages: SitePages, example: Example, notes: list[str]) -> Stored:
    """Raises UsageError, naming the example."""
    if stored := _at_address(pages, example):
        return stored
    if not (stored := _with_values(pages, example)):
        raise UsageError(
            f"{example.where}: no page was saved from {example.url}. Give an address that the crawl has met."
        )
    notes.append(f"{example.where}: no page was saved from that address, so its values were found at {stored.url}.")
    return stored


def view_with_values(views: list[Sample], example: Example) -> Sample:
    """The state of the page that shows the example. Raises UsageError if a value is on none."""
    pairs = [(column, value) for column, values in example.values.items() for value in values if value in example.texts]
    lacking = {view: [pair for pair in pairs if not is_on_page(view, pair[1])] for view in views}
    best = min(views, key=lambda view: len(lacking[view]))
    for column, value in lacking[best]:
        raise UsageError(
            f"{example.where}: the {column} “{shorten(value, SHOWN_CHARACTERS)}” is not on {best.url}. "
            "Copy each value as the page shows it, and part several with |."
        )
    return best
