"""One page in the browser, while its controls are tried: every request that they make is judged here."""

from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from time import monotonic
from typing import TYPE_CHECKING

from dewdrop.crawl.controls import Controls, LiveControl, Outcome, Shown
from dewdrop.crawl.harm import Verdict, is_command, judge, post_shape
from dewdrop.crawl.outcomes import Refused, status_problem
from dewdrop.crawl.requests import BROWSER
from dewdrop.model import Page, Problem, QueuedRequest, Reason

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Download, Tab

QUIET_SECONDS = 0.04  # After an act, whose requests and timers are waited for apart: two frames, and a little.
_WITHHELD = Problem(Reason.WORTHLESS, "it might change something")
_NO_ROWS = b"[]"
"""Given in place of the answer to a POST in doubt, to see what the page does with it."""
_POST_IN_DOUBT = "a control's POST was withheld, as nothing shows that it only reads"
_LOOK_THERE = "Open that page, and crawl any address that its controls lead to into this workspace."


class Visit:
    def __init__(
        self,
        page: Page,
        opener: Callable[[Page, "Download"], Awaitable["Tab"]],
        download: "Download",
        is_wanted: Callable[[str], bool],
        taught: Sequence[str],
    ) -> None:
        self._taught = taught
        self.page, self._opener, self._download, self._is_wanted = page, opener, download, is_wanted
        self.stopped: set[LiveControl] = set()
        """Those whose request or address seemed harmful."""
        self.ways: dict[str, bool] = {}
        """As `Tab.ways_in` gives them, over every load."""
        self.waited = 0.0
        """Seconds, for the server and for the delay."""
        self._doubts: dict[str, str] = {}
        self._controls: Controls | None = None
        self._acting: LiveControl | None = None
        self._answers: dict[tuple[str, str], Page] = {}
        self._may_reuse = True
        self._reading: set[tuple[str, ...]] = set()
        self._withheld: set[tuple[str, ...]] = set()
        self._last_withheld: tuple[str, ...] = ()

    @property
    def tab(self) -> "Tab":
        assert self._controls
        return self._controls.tab

    @property
    def sent(self) -> Shown:
        assert self._controls
        return self._controls.sent

    @property
    def answers(self) -> int:
        """How many different requests the server has answered."""
        return len(self._answers)

    @property
    def doubts(self) -> dict[str, str]:
        """Each with what would settle it."""
        return self._doubts | ({_POST_IN_DOUBT: _LOOK_THERE} if self._withheld - self._reading else {})

    def doubt(self, detail: str, remedy: str = _LOOK_THERE) -> None:
        self._doubts[detail] = remedy

    def allow_last_post(self) -> bool:
        """The page has shown that it puts the answer in place of its list. Say whether a POST had been withheld."""
        is_new = bool(self._last_withheld) and self._last_withheld not in self._reading
        self._reading.add(self._last_withheld)
        return is_new

    async def load(self, page: Page | None = None) -> None:
        await self.close()
        self._acting, self._may_reuse = None, True
        tab = await self._opener(page or self.page, self._fetch)
        self._controls = Controls(tab, Shown())
        self._controls = await Controls.of(tab, self.page, self._taught)

    async def close(self, failed: bool = False) -> None:
        if controls := self._controls:
            self._controls = None
            if failed:
                await controls.tab.close()
                return
            async with controls.tab:
                for way, has_run in (await controls.tab.ways_in()).items():
                    self.ways[way] = has_run or self.ways.get(way, False)
                await controls.forget()

    async def html(self) -> str:
        return await self.tab.live.evaluate("dewdropWithoutPlayers()") or await self.tab.html()

    async def look(self) -> Shown:
        assert self._controls
        return await self._controls.look()

    async def act(self, control: LiveControl, is_repeat: bool = False) -> tuple[Outcome, Shown | None]:
        """What the page shows afterwards is given only if that may have changed."""
        assert self._controls
        # A server may keep count itself, and answer the same request with the next rows.
        self._acting, self._may_reuse, self._last_withheld = control, not is_repeat, ()
        outcomes = await self._controls.act([control], False, not is_command(control.button))
        outcome = outcomes[0] if outcomes else Outcome([], [], stirred=True, moved=False)
        if outcome.forms and await self._post(*outcome.forms[0]):
            outcome.stirred = True
            return outcome, await self.look()
        if not outcome.stirred:
            return outcome, None
        await self.tab.settle(QUIET_SECONDS)
        shown = await self.look()
        outcome.addresses += shown.addresses
        return outcome, shown

    async def _post(self, url: str, body: str) -> bool:
        """Show the page that a hidden form leads to, if it may be sent."""
        request = QueuedRequest(url=url, label=BROWSER, method="POST", body=body, parent=self.page.url)
        try:
            page = await self._fetch(request, False)
        except Refused:
            return False
        if is_page := page.status == HTTPStatus.OK and "html" in page.content_type:
            await self.load(page)
        return is_page

    async def addresses(self, controls: list[LiveControl]) -> list[Outcome]:
        """Where each leads, up to the first that stirs the page."""
        assert self._controls
        self._acting, self._may_reuse = controls[0], True
        outcomes = await self._controls.act(controls, True, not is_command(controls[0].button))
        if outcomes and outcomes[-1].stirred and not outcomes[-1].addresses:
            self._acting = controls[len(outcomes) - 1]
            await self.tab.settle(QUIET_SECONDS)
            outcomes[-1].addresses = (await self.look()).addresses
        return outcomes

    async def replay(self, path: Sequence[LiveControl]) -> Shown:
        """Load the page again and repeat these acts. Their requests are answered from memory."""
        await self.load()
        shown = await self.look()
        for control in path:
            if any(other.id == control.id for other in shown.controls):
                shown = (await self.act(control))[1] or shown
        return shown

    async def _fetch(self, request: QueuedRequest, may_reuse: bool) -> Page:
        control, key = self._acting, (request.url, request.method + request.body)
        if self._may_reuse and key in self._answers:
            return self._answers[key]
        if control and (verdict := judge(request, control, self._reading)) is not Verdict.READS:
            if verdict is Verdict.IN_DOUBT and self._is_wanted(request.url):
                self._withheld.add(shape := post_shape(request))
                self._last_withheld = shape
                return Page(request.url, _NO_ROWS, status=HTTPStatus.NON_AUTHORITATIVE_INFORMATION)
            self.stopped.add(control)
            raise Refused(_WITHHELD)
        if request.method == "POST":
            self._reading.add(post_shape(request))
        began = monotonic()
        try:
            page = await self._download(request, may_reuse)
        except Refused as refusal:
            if refusal.problem.reason != Reason.OUT_OF_SCOPE:
                self._note_failure(refusal.problem)
            raise
        finally:
            self.waited += monotonic() - began
        is_missing = page.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)  # For a visitor too.
        if not is_missing and (problem := status_problem(page.status)):
            self._note_failure(problem)
        self._answers.setdefault(key, page)
        return page

    def _note_failure(self, problem: Problem) -> None:
        detail = f"a script, or what it asked for, could not be fetched: {problem.reason.explanation}"
        self.doubt(detail, "Add --refresh once it can be, or open that page and see whether it lists more.")
