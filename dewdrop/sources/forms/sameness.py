"""Notices a form that gives the same page whatever is asked, so that it can be dropped after a few requests."""

from collections.abc import Iterator

from dewdrop.sources.forms.controls import Roles
from dewdrop.sources.forms.queries.planner import WordSupply
from dewdrop.sources.forms.queries.query import Query
from dewdrop.sources.forms.queries.words import common_words

SAME_PAGE = "it gave the same page whatever was asked"
ALIKE_LISTS = 4  # Nonsense, a blank and two more, all with one list: the query is not being read.
ALIKE_PAGES = 7  # Without a list it may only mean "nothing found", so real words are waited for.
SPREAD = 5  # Then this many last queries are drawn from all through the site's words, or a menu.


class SameAnswers:
    """Watches one form's answers in one run, until two differ."""

    def __init__(self) -> None:
        self.form_page = ""
        """The digest of the form's own page, before anything was asked."""
        self._answers: set[str] = set()
        self._count, self._has_list, self._is_in_place = 0, False, False

    def note(self, answer: str, has_list: bool = False, is_in_place: bool = False) -> None:
        """`is_in_place` says that the answer came from the address of the form's own page."""
        self._count += 1
        if not self.vary:
            self._answers.add(answer)
            self._has_list, self._is_in_place = has_list, is_in_place

    @property
    def is_form_page(self) -> bool:
        return self._answers == {self.form_page}

    @property
    def vary(self) -> bool:
        """A page that changes when it is asked something has read the question."""
        return len(self._answers) > 1 or (self._is_in_place and not self._has_list and not self.is_form_page)

    @property
    def are_suspect(self) -> bool:
        return not self.vary and self._count >= (ALIKE_LISTS if self._has_list else ALIKE_PAGES)

    def last_queries(self, first: Query, roles: Roles, supply: WordSupply) -> Iterator[Query]:
        """Queries as unlike each other as can be, one of which a working form should answer."""
        for menu in roles.menus[:1] if self._has_list or not roles.boxes else ():
            yield from (first.with_choice(menu.name, value) for value in _spread(list(menu.values)))
        if roles.boxes and not self._has_list:
            commonest = next(word for word in common_words(supply.language) if len(word) > 2)
            yield from map(first.with_word, [commonest, "a", *_spread(list(supply.suggested))])


def _spread(values: list[str]) -> list[str]:
    return [values[(len(values) - 1) * step // SPREAD] for step in range(1, SPREAD + 1)] if values else []
