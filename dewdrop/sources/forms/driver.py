"""Fills in a form, and turns its pages, in a browser."""

from http import HTTPStatus
from typing import TYPE_CHECKING

from dewdrop.crawl.outcomes import Refused
from dewdrop.crawl.pressing import press_text, scroll_to_end
from dewdrop.crawl.source import Source
from dewdrop.extract.paging import says_more, words_of
from dewdrop.model import Page, Problem, Reason
from dewdrop.sources.forms.classifier import is_bare_list, is_side_button, search_button
from dewdrop.sources.forms.controls import field_name
from dewdrop.sources.forms.discovery import find_again
from dewdrop.sources.forms.json_search import Exchange
from dewdrop.sources.forms.parsing import CONTROL_TAGS, Control, ControlType, Form, read_forms
from dewdrop.sources.forms.results.page import FULL_PAGE
from dewdrop.sources.forms.results.paging import CLICKABLE
from dewdrop.sources.forms.search import Purpose, Step

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Tab

_QUICK, _SLOW = 0.03, 0.2
"""Seconds of quiet that end a step. A page that has done nothing yet may be waiting for the typing to stop."""
_TYPING_TRIALS = 50  # Queries in which to see whether a box lists hits before Enter is pressed.
_PRESS_MILLISECONDS = 5000  # A box that takes no key in this time is hidden or disabled.

# Frameworks watch the value's own setter and these events, so plain assignment is not enough.
_FILL = """([selector, values]) => {
  const controls = document.querySelectorAll(selector);
  for (const [position, value] of values) {
    let control = controls[position];
    if (control?.type === "radio") {
      [...controls].find(other => other.name === control.name && other.value === value)?.click();
    } else if (control && control.value !== value) {
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), "value").set.call(control, value);
      for (const name of ["input", "keyup", "change"]) control.dispatchEvent(new Event(name, {bubbles: true}));
    }
  }
}"""
_PRESS = "([selector, position]) => document.querySelectorAll(selector)[position]?.click()"
_TURN = """([selector, markup]) => {
  const control = [...document.querySelectorAll(selector)].find(other => other.outerHTML === markup);
  control?.click();
  return Boolean(control);
}"""
_CONTROLS = ",".join(CONTROL_TAGS)


class FormDriver:
    """One tab serves every query, so the form's page and scripts are fetched once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._tab: Tab | None = None
        self._form_page: Page | None = None
        self._shown: Page | None = None
        self.begin_form()

    def begin_form(self) -> None:
        self._is_typed, self._trials = False, _TYPING_TRIALS

    @property
    def exchanges(self) -> list[Exchange]:
        """What the page's script asked for in the last step."""
        return [Exchange.of(*pair) for pair in self._tab.exchanges] if self._tab else []

    async def render(self, page: Page) -> Page:
        """Open the page that holds a form, and return it as its scripts leave it."""
        from dewdrop.crawl.tab import BrowserError

        await self.close()
        try:
            self._form_page, self._tab = (
                page,
                await self._source.context.browser.open(page, self._source.fetch_for_browser),
            )
            self._shown = await self._tab.snapshot()
        except BrowserError as error:
            raise _failure(error) from error
        return self._shown

    async def perform(self, step: Step, form: Form) -> Page:
        from dewdrop.crawl.tab import BrowserError

        try:
            if step.purpose != Purpose.TURN:
                return await self._ask(step, form)
            assert self._tab
            before = self._begin()
            if not await self._tab.live.evaluate(_TURN, [CLICKABLE, step.markup]):
                await scroll_to_end(self._tab)
            return await self._result(before)
        except BrowserError as error:
            await self.close()
            raise _failure(error) from error

    async def press(self, text: str) -> tuple[list[str], list[str]]:
        """Where pressing a row's words would go, and what it would fetch. The tab is closed afterwards."""
        from dewdrop.crawl.tab import BrowserError

        assert self._tab
        try:
            return await press_text(self._tab, text)
        except BrowserError as error:
            raise _failure(error) from error
        finally:
            await self.close()

    async def _ask(self, step: Step, form: Form) -> Page:
        assert self._form_page
        if is_bare_list(form):
            return (
                self._shown
                if self._tab and self._shown and not self._tab.may_navigate
                else await self.render(self._form_page)
            )
        work = self._source.context.work
        live = find_again(form, await work(read_forms, self._shown)) if self._tab else None
        live = live or find_again(form, await work(read_forms, await self.render(self._form_page)))
        if not live or not self._tab:
            raise Refused(Problem(Reason.NEEDS_BROWSER, "the browser did not show the form"))
        # Controls without names are known by their order.
        fillable = (form.of_kind(ControlType.TEXT, ControlType.MENU), live.of_kind(ControlType.TEXT, ControlType.MENU))
        positions = {field_name(old): new.position for old, new in zip(*fillable, strict=False)}
        positions |= {control.name: control.position for control in fillable[1] if control.name}
        values = [(positions[name], value) for name, value in step.filled.items() if name in positions]
        button, box = _button_to_press(live), positions.get(step.query.box)
        if not button and box is not None and self._trials:
            return await self._try_typing(values, box)
        before, page = self._begin(), self._tab.live
        await page.evaluate(_FILL, [_CONTROLS, values])
        if button:
            await page.evaluate(_PRESS, [_CONTROLS, button.position])
        elif box is not None and not self._is_typed:
            await self._press_enter(box)
        return await self._result(before)

    async def _try_typing(self, values: list[tuple[int, str]], box: int) -> Page:
        """Ask, and learn whether the box lists hits as one types, with Enter only opening the best of them."""
        assert self._tab
        before, page = self._begin(), self._tab.live
        old_links = await self._links()
        await page.evaluate(_FILL, [_CONTROLS, values])
        typed, shown = await self._result(before), await self._links()
        await self._press_enter(box)
        entered = await self._result(before)
        hits, listed = shown - old_links, await self._links() - old_links
        self._trials = 0 if len(hits) > 1 or len(listed) >= FULL_PAGE else self._trials - 1
        self._is_typed = len(hits) > 1 and page.url.partition("#")[0] in shown and 2 * len(hits & listed) <= len(hits)
        if not self._is_typed:
            return entered
        await self.close()
        return typed

    async def _press_enter(self, box: int) -> None:
        assert self._tab
        await self._tab.live.locator(_CONTROLS).nth(box).press("Enter", timeout=_PRESS_MILLISECONDS)

    async def _links(self) -> set[str]:
        assert self._tab
        return set(await self._tab.live.evaluate("[...document.links].map(link => link.href.split('#')[0])"))

    def _begin(self) -> int:
        assert self._tab
        self._tab.may_navigate, self._tab.last_problem, self._tab.exchanges = True, None, []
        return self._tab.answers

    async def _result(self, answers_before: int) -> Page:
        tab = self._tab
        assert tab
        await tab.settle(_QUICK)
        page = await tab.snapshot()
        if page == self._shown or tab.answers == answers_before:
            await tab.settle(_SLOW if page == self._shown else 3 * _QUICK)
            page = await tab.snapshot()
        self._shown = page
        if tab.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            await self.close()
            raise Refused(Problem(Reason.SERVER_ERROR, f"HTTP {tab.status}"))
        problem = tab.last_problem
        if problem and tab.answers == answers_before and problem.reason != Reason.OUT_OF_SCOPE:
            raise Refused(problem)
        return page

    async def close(self) -> None:
        if tab := self._tab:
            self._tab = None
            await tab.close()


def _button_to_press(form: Form) -> Control | None:
    """Such a button as "Clear", or "Load more" below the hits, may be the only one."""
    button = search_button(form)
    return None if not button or is_side_button(button) or says_more(words_of(button.label)) else button


def _failure(error: Exception) -> Refused:
    return Refused(Problem(Reason.NEEDS_BROWSER, "the browser failed: " + str(error).partition("\n")[0]))
