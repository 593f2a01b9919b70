"""Finds the pages that show one item twice. Nothing is merged while a stated value or a file tells the two apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

MAX_ALIKE = 50  # Pages with one title or picture that are compared in pairs. More are compared only with the first.
_ENDING = re.compile(r"(?:/index)?\.html?$|/$")  # A static copy of a site may have a page under several.
_LANGUAGE_CODE = re.compile(r"(?<![^\W_])[a-z]{2}(?:[-_][a-zA-Z]{2})?(?![^\W_])")


@dataclass(slots=True)
class ShownItem:
    """What a page states of its item. Texts are hashed, and other pages are given by number."""

    number: int
    url: str
    family: str
    is_copy: bool
    """Its template only shows other pages' items."""
    title: int
    values: frozenset[int]
    files: frozenset[int]
    language: str = ""
    canonical: str = ""
    translations: Sequence[int] = ()
    links: Sequence[int] = ()
    is_page: bool = False
    """The plan did not take it for an item, so it can only be an item's translation."""

    @property
    def neutral_address(self) -> str:
        """Without the code of its own language."""
        code = re.escape(self.language[:2].lower()) or "(?!)"
        bare = re.sub(rf"(?:lang\w*=|locale=)?(?<![^\W_]){code}(?:[-_][a-z]{{2}})?(?![^\W_])", "", self.url.lower())
        return re.sub(r"\W+", "/", bare).strip("/")


class Merge(NamedTuple):
    into: int
    why: str


def _says_no_more(copy: ShownItem, item: ShownItem) -> bool:
    return copy.values <= item.values and copy.files <= item.files


def _why_same(copy: ShownItem, item: ShownItem, key_of: Callable[[str], str]) -> str:
    is_linked = item.number in copy.links or copy.number in item.links
    are_languages = copy.language[:2].lower() != item.language[:2].lower() and copy.language and item.language
    if are_languages and (item.number in copy.translations or copy.number in item.translations):
        return "the site marks it as a translation"
    if are_languages and copy.neutral_address == item.neutral_address:
        return "it has the same address in another language"
    is_twin = are_languages or (is_linked and _differ_by_language(copy.url, item.url))
    if copy.files and copy.files == item.files and is_twin and not copy.is_page:
        return "it shows the same files in another language"
    if copy.title != item.title or copy.is_page:
        return ""
    if copy.is_copy and is_linked and not item.is_copy:
        return "it shows the same item again, and the two are linked"
    if (
        copy.canonical
        and key_of(copy.canonical) in (key_of(item.url), key_of(item.canonical or item.url))
        and copy.files <= item.files
    ):
        return "both have the same canonical address"
    # Two entries in one catalogue are two items, however alike.
    is_elsewhere = copy.family != item.family or _ENDING.sub("", copy.url) == _ENDING.sub("", item.url)
    is_known = copy.files or len(copy.values) > 1 or (is_linked and copy.values)
    return "it has the same title, values and files" if is_known and is_elsewhere and _says_no_more(copy, item) else ""


def _differ_by_language(one: str, other: str) -> bool:
    bare = (re.sub(r"\W+|lang\w*|locale", "", _LANGUAGE_CODE.sub("", url)) for url in (one, other))
    return next(bare) == next(bare)


def _pairs(pages: Sequence[ShownItem]) -> Iterator[tuple[ShownItem, ShownItem]]:
    """Each page with the earlier ones that it may repeat."""
    rank = {page.number: at for at, page in enumerate(pages)}
    alike: dict[object, list[ShownItem]] = defaultdict(list)
    for page in pages:
        for mark in (
            page.title,
            page.files,
            (page.title, page.values),
            (page.title, page.canonical),
            page.neutral_address,
        ):
            alike[mark] += [page] if mark else []
        for number in page.translations:
            if number in rank and number != page.number:
                first, second = sorted((rank[number], rank[page.number]))
                yield pages[first], pages[second]
    for group in alike.values():
        yield from combinations(group, 2) if len(group) <= MAX_ALIKE else ((group[0], page) for page in group[1:])


def find_merges(pages: Sequence[ShownItem], language: str, key_of: Callable[[str], str]) -> dict[int, Merge]:
    """Each copy's number, with its item's. The item is the page in the site's `language`, at its own address."""
    sizes = Counter(page.family for page in pages)

    def standing(page: ShownItem) -> tuple[object, ...]:
        is_elsewhere = bool(page.canonical) and key_of(page.canonical) != key_of(page.url)
        is_foreign = page.language[:2].lower() != language[:2].lower() and bool(page.language)
        return (
            page.is_page,
            page.is_copy,
            is_elsewhere,
            is_foreign,
            -len(page.values),
            -sizes[page.family],
            len(page.url),
            page.number,
        )

    merges: dict[int, Merge] = {}
    for item, copy in _pairs(sorted(pages, key=standing)):
        if copy.number not in merges and not item.is_page and (why := _why_same(copy, item, key_of)):
            merges[copy.number] = Merge(item.number, why)
    for number, merge in merges.items():
        while merge.into in merges:
            merge = merges[number] = merge._replace(into=merges[merge.into].into)
    return merges
