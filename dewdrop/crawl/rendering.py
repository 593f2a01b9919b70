"""Reads a page as its scripts leave it, where trials show that they add something."""

import asyncio
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from msgspec import structs

from dewdrop.crawl.browser import Browser
from dewdrop.crawl.exploring import Explorer
from dewdrop.crawl.findings import ControlFindings
from dewdrop.crawl.playing import shows_media
from dewdrop.crawl.trials import Trials
from dewdrop.crawl.visit import Visit
from dewdrop.extract.html import decode
from dewdrop.extract.tiles import descriptor_of
from dewdrop.model import Document, Page, Problem, Reason
from dewdrop.options.crawl import CrawlOptions
from dewdrop.urls import family_of

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Download

logger = logging.getLogger(__name__)

Reader = Callable[[Page], Awaitable[Document]]

LONGEST_SECONDS = 1800  # For one page's controls: some 10,000 entries, at the usual delay.
STUB_LENGTH = 200  # Characters. A longer page that a script leaves, as for its frameset, is content all the same.
REPLACED_LINES = 3  # Such as "Loading", and a request to turn scripts on.
MAX_REMEMBERED = 20_000  # Lines and links: more than any menu has.
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_NEVER = ("scripts were not tried, because of --render never", "Add --refresh and --render auto.")
_NO_BROWSER = ("scripts were not tried, as no browser is installed", "Install Chromium, and add --refresh.")
_FAILED = ("the browser failed while trying a page's scripts", "Add --refresh, with a longer --timeout.")
_SOME_PAY = ("scripts added to a page like others that were not opened", "Add --refresh and --render always.")


class Renderer:
    """One crawl's use of the browser."""

    def __init__(
        self,
        browser: Browser,
        options: CrawlOptions,
        trials: Trials,
        download: "Download",
        is_wanted: Callable[[str], bool],
    ) -> None:
        self._browser, self._options, self._trials = browser, options, trials
        self._download, self._is_wanted = download, is_wanted
        self._idle_controls: Counter[str] = Counter()
        self._leads_to: dict[str, tuple[int, set[int]]] = {}
        self._idle_kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._added: dict[str, str] = {}
        """What scripts have added to earlier pages, with the family of the first. A menu or a notice counts once."""
        self._seen_from: dict[str, set[str]] = {}
        """By the address of a state that controls have reached, the entries seen then, so as not to walk them again."""

    async def read(self, page: Page, plain: Document, reader: Reader, taught: Sequence[str]) -> Document:
        """`plain` is the page without its scripts. `taught` are the XPaths of controls that are always tried."""
        trials = self._trials
        traits, plain.script_traits = plain.script_traits, []
        if plain.refresh or not (traits or plain.needs_script):
            return plain
        if not self._browser.available(page.url):
            trials.doubt(page.url, *(_NEVER if self._options.render == "never" else _NO_BROWSER))
            if plain.needs_script:
                plain.problem = plain.problem or Problem(Reason.NEEDS_BROWSER)
            return plain
        if plain.needs_script or taught or self._options.render == "always":
            return (await self._render(page, plain, traits, reader, taught))[0]
        if trials.has_paid(page.url, traits):
            document, paid = await self._render(page, plain, traits, reader)
            trials.count(page.url, traits, paid)
            return document
        async with trials.turn:
            is_due = trials.is_due(page.url, traits)
            if not is_due and not trials.is_sample(page.url):
                return plain
            document, paid = await self._render(page, plain, traits, reader)
            trials.count(page.url, traits, paid)
        if paid and not is_due:
            trials.doubt(page.url, *_SOME_PAY)
        return document

    def visit(self, page: Page, taught: Sequence[str] = (), is_traced: bool = False) -> Visit:
        return Visit(page, partial(self._browser.open, is_traced=is_traced), self._download, self._is_wanted, taught)

    async def _render(
        self, page: Page, plain: Document, traits: Sequence[str], reader: Reader, taught: Sequence[str] = ()
    ) -> tuple[Document, bool]:
        """The document, and whether the browser brought anything new."""
        from dewdrop.crawl.tab import BrowserError

        visit = self.visit(page, taught, self._trials.needs_tracing(page.url, traits))
        findings = ControlFindings(visit, self._is_wanted, self._seen_from.pop(page.url, set()))
        failure, began = "", monotonic()
        try:
            async with asyncio.timeout(self._options.timeout) as limit:
                await visit.load()
                if destination := await self._destination(visit, plain, findings):
                    return structs.replace(plain, refresh=destination), True
                limit.reschedule(asyncio.get_running_loop().time() + self._options.timeout + LONGEST_SECONDS)
                idle_kinds, at_first = self._idle_kinds[family_of(page.url)], set(visit.tab.asked)
                await Explorer(visit, findings, idle_kinds, self._idle_controls, self._leads_to).run()
                if shows_media(visit.tab.asked, at_first, plain):
                    self._trials.showing_media.add(family_of(page.url))
        except (BrowserError, TimeoutError) as error:
            logger.debug("The browser failed on %s.", page.url, exc_info=True)
            failure = "the browser failed: " + (str(error).partition("\n")[0] or "it took too long")
            visit.doubt(*_FAILED)
        finally:
            with suppress(BrowserError, TimeoutError):
                async with asyncio.timeout(self._options.timeout):
                    await visit.close(failed=bool(failure))
        logger.debug("The browser spent %.1f s on %s.", monotonic() - began, page.url)
        for detail, remedy in visit.doubts.items():
            self._trials.doubt(page.url, detail, remedy)
        self._trials.note_ways(page.url, traits, visit.ways, bool(findings.controls))
        if not findings.views:
            if plain.needs_script:
                plain.problem = plain.problem or Problem(Reason.NEEDS_BROWSER, failure)
            return plain, False
        if findings.controls:
            self._trials.keep_controls(page.url, findings.controls)
            self._seen_from |= dict.fromkeys(findings.states, findings.seen)
        return await self._join(page, plain, findings, reader)

    async def _destination(self, visit: Visit, plain: Document, findings: ControlFindings) -> str:
        """Where a page that is only a stub sends its visitor as it loads."""
        tab = visit.tab
        has_cookies = (tab.sent_to or tab.wants_reload) and await self._browser.keep_cookies(tab, visit.page)
        if tab.sent_to and len(plain.text) >= STUB_LENGTH and not has_cookies:
            findings.add_link(tab.sent_to)
            return ""
        return tab.sent_to or (visit.page.url if has_cookies else "")

    async def _join(
        self, page: Page, plain: Document, findings: ControlFindings, reader: Reader
    ) -> tuple[Document, bool]:
        body = findings.views[0].encode("utf-8-sig", errors="replace")
        rendered = await reader(Page(page.url, body, "text/html; charset=utf-8", headers=page.headers, rendered=True))
        # A button that a script makes is often a link to "#".
        before, after = self._contents(plain) | {page.url}, self._contents(rendered) | {page.url}
        family, added = family_of(page.url), after - before
        # What the whole site gains is left out, so that a page reads alike whether or not it was a trial.
        is_own = bool(added and findings.controls) or any(self._added.get(part, family) == family for part in added)
        # A script that pages a table which the server sent whole takes away more than it adds.
        if plain.needs_script or (is_own and len(before - after) <= max(len(added), REPLACED_LINES)):
            document = structs.replace(rendered, script_traits=[], views=findings.views, refresh=plain.refresh)
        else:
            others = findings.views if is_own else findings.views[1:]
            document = structs.replace(plain, views=[decode(page)[0], *others] if others else [])
        known = {page.url, *(link.url for link in document.links)}
        more = [*(structs.replace(link, block=-1) for link in plain.links), *findings.links.values()]
        document.links = document.links + list({link.url: link for link in more if link.url not in known}.values())
        document.has_forms = plain.has_forms or rendered.has_forms
        document.needs_script = plain.needs_script or bool(added or findings.controls)
        if findings.limit:
            document.problem = Problem(Reason.TRUNCATED, findings.limit)
        added |= {url for url in findings.links.keys() - before if self._is_wanted(url)}
        paid = len(findings.views) > 1 or not self._added.keys() >= added
        self._added = dict.fromkeys(added, family) | (self._added if len(self._added) < MAX_REMEMBERED else {})
        return document, paid

    def _contents(self, document: Document) -> set[str]:
        """Its lines, less any clock, and its links and pictures on the site."""
        lines = (_TIME_OF_DAY.sub("", block.text) for block in document.blocks if "noscript" not in block.place)
        addresses = {
            *(link.url for link in document.links),
            *(media.url for media in document.media if media.tag == "img"),
        }
        addresses -= {link.url for link in document.links if link.tag == "img" and descriptor_of(link.url)}
        forms = ["<form>"] if document.has_forms else []
        return {*(line for line in lines if any(map(str.isalpha, line))), *filter(self._is_wanted, addresses), *forms}
