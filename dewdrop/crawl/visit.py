"""One page in the browser, while its controls are tried: every request that they make is judged here."""

from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING

from dewdrop.crawl.controls import Control, Controls, Outcome, Shown
from dewdrop.crawl.harm import Verdict, judge, post_shape
from dewdrop.crawl.outcomes import Refused, status_problem
from dewdrop.crawl.requests import BROWSER
from dewdrop.model import Page, Problem, QueuedRequest, Reason

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Download, Tab

QUIET_SECONDS = 0.04  # After an act, whose requests and timers are waited for apart: two frames, and a little.
_WITHHELD = Problem(Reason.WORTHLESS, "it might change something")
_LOOK_THERE = "Open that page, and crawl any address that its controls lead to into this workspace."


class Visit:
    def __init__(
        self,
        page: Page,
        opener: Callable[[Page, "Download"], Awaitable["Tab"]],
        download: "Download",
        is_wanted: Callable[[str], bool],
    ) -> None:
        self.page, self._opener, self._download, self._is_wanted = page, opener, download, is_wanted
        self.doubts: dict[str, str] = {}
        """What would settle each."""
        self._controls: Controls | None = None
        self._acting: Control | None = None
        self._answers: dict[tuple[str, str], Page] = {}
        self._may_reuse = True
        self._reading: set[tuple[str, ...]] = set()

    @property
    def tab(self) -> "Tab":
        assert self._controls
        return self._controls.tab

    @property
    def sent(self) -> Shown:
        assert self._controls
        return self._controls.sent

    def doubt(self, detail: str, remedy: str = _LOOK_THERE) -> None:
        self.doubts[detail] = remedy

    async def load(self) -> None:
        await self.close()
        self._acting, self._may_reuse = None, True
        tab = await self._opener(self.page, self._fetch)
        self._controls = Controls(tab, Shown())
        self._controls = await Controls.of(tab, self.page)

    async def close(self, failed: bool = False) -> None:
        if controls := self._controls:
            self._controls = None
            await controls.tab.__aexit__(Exception if failed else None)

    async def html(self) -> str:
        return await self.tab.live.content()

    async def look(self) -> Shown:
        assert self._controls
        return await self._controls.look()

    async def act(self, control: Control, is_repeat: bool = False) -> tuple[Outcome, Shown | None]:
        """What the page shows afterwards is given only if that may have changed."""
        assert self._controls
        # A server may keep count itself, and answer the same request with the next rows.
        self._acting, self._may_reuse = control, not is_repeat
        outcomes = await self._controls.act([control])
        outcome = outcomes[0] if outcomes else Outcome([], [], stirred=True, moved=False)
        for url, body in outcome.forms:
            request = QueuedRequest(url=url, label=BROWSER, method="POST", body=body)
            if judge(request, control, self._reading) is not Verdict.HARMS:
                self.doubt("a control posts a hidden form, which was not sent")
        if not outcome.stirred:
            return outcome, None
        await self.tab.settle(QUIET_SECONDS)
        shown = await self.look()
        outcome.addresses += shown.addresses
        return outcome, shown

    async def addresses(self, controls: list[Control]) -> list[Outcome]:
        """Where each leads, up to the first that stirs the page."""
        assert self._controls
        self._acting, self._may_reuse = controls[0], True
        outcomes = await self._controls.act(controls, only_for_address=True)
        if outcomes and outcomes[-1].stirred and not outcomes[-1].addresses:
            self._acting = controls[len(outcomes) - 1]
            await self.tab.settle(QUIET_SECONDS)
            outcomes[-1].addresses = (await self.look()).addresses
        return outcomes

    async def replay(self, path: Sequence[Control]) -> Shown:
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
                self.doubt("a control's POST was withheld, as nothing shows that it only reads")
            raise Refused(_WITHHELD)
        if request.method == "POST":
            self._reading.add(post_shape(request))
        try:
            page = await self._download(request, may_reuse)
        except Refused as refusal:
            if refusal.problem.reason != Reason.OUT_OF_SCOPE:
                self._note_failure(refusal.problem)
            raise
        is_missing = page.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)  # For a visitor too.
        if not is_missing and (problem := status_problem(page.status)):
            self._note_failure(problem)
        self._answers.setdefault(key, page)
        return page

    def _note_failure(self, problem: Problem) -> None:
        detail = f"a script, or what it asked for, could not be fetched: {problem.reason.explanation}"
        self.doubt(detail, "Add --refresh once it can be, or open that page and see whether it lists more.")
