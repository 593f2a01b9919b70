"""Gives a page the files of its players and viewers. A few pages of each kind are watched in the browser, and what
is learned from them serves for the rest."""

import asyncio
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from msgspec import to_builtins

from dewdrop.crawl.browser import Browser
from dewdrop.crawl.player_files import PlayerFiles
from dewdrop.crawl.playing import Playing
from dewdrop.crawl.trials import Trials, code_of
from dewdrop.crawl.visit import Visit
from dewdrop.extract.html import addresses_of, decode, parse
from dewdrop.extract.media import Resolve
from dewdrop.extract.page_values import CONFIG, MAX_CODE, Values, mounts_of, page_values
from dewdrop.extract.players import without_bare_names
from dewdrop.learn.media import Observation, learn_media
from dewdrop.model import Document, Media, Page, digest
from dewdrop.plan.media import planned_media, with_configs
from dewdrop.plan.model import MEDIA_KINDS, MediaSlot
from dewdrop.store.plans import MEDIA_SLOTS
from dewdrop.store.state import StateStore
from dewdrop.urls import family_of

logger = logging.getLogger(__name__)

PROOFS = 3  # One page to learn from, and two to tell a rule from a coincidence.
IDLE_PAGES, MAX_IDLE_PAGES = 2, 30  # That load nothing: of one kind, and of all the kinds of a hand-written site.
RECHECK_EVERY = 100
MAX_OBSERVATIONS = 6
MAX_CONFIGS = 4
LONGEST_SECONDS = 1200  # To turn a thick book's pages.

# What a browser offers for playing and drawing, and the formats that are played. No player's name is needed.
_PLAYS = re.compile(
    rb"new Audio\b|AudioContext|MediaSource|canPlayType|\.play\(\)|createElement\(.(?:audio|video)|TileGroup|info\.json"
    rb"|\.(?:dzi|m3u8|mp3|mp4|ogg|webm|wav)\b"
)
_MAY_NAME_FILES = re.compile(rb"(?<!dis)play|viewer|zoom|tiles?ource|audio|video|\.swf")
_LEADS = (b".json", b".xml", b"zoomify", b"<iframe")
_LINK_TAG = re.compile(rb"<(?:link|meta)\b[^<>]*>")
_CUT_SHORT = (
    "the browser could not go through all that a player or viewer shows",
    "Add --refresh, with a longer --timeout.",
)


def _has_leads(lowered: bytes) -> bool:
    """Whether a page may name a file of settings, or a frame, that names a player's files."""
    outside_links = _LINK_TAG.sub(b"", lowered)
    return any(lead in outside_links for lead in _LEADS) and bool(_MAY_NAME_FILES.search(lowered))


@dataclass
class LikePages:
    """Pages with like addresses, the same scripts and the same mounts."""

    first: str
    slots: list[MediaSlot] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    proofs: int = 0
    """The pages in a row on which all that was loaded could have been told without the browser."""
    idle: int = 0
    unopened: int = 0
    has_unknown_tiles: bool = False

    def is_due(self, has_media: bool) -> bool:
        if not self.observations:
            is_settled = self.idle >= IDLE_PAGES
        else:
            # A page on which the slots find nothing may have no recording, or may have another kind.
            is_settled = self.proofs >= PROOFS and (has_media or self.idle >= IDLE_PAGES + PROOFS)
        self.unopened += is_settled
        return not is_settled or self.unopened % RECHECK_EVERY == 0


class Players:
    """One crawl's."""

    def __init__(
        self,
        browser: Browser,
        visit: Callable[[Page], Visit],
        files: PlayerFiles,
        trials: Trials,
        state: StateStore,
        timeout: float,
    ) -> None:
        self._browser, self._visit, self._files = browser, visit, files
        self._trials, self._state, self._timeout = trials, state, timeout
        self._kinds: dict[str, LikePages] = {}
        self._playing_code: set[str] = set()
        self._loaded_by: defaultdict[str, set[str]] = defaultdict(set)
        self._searched: dict[int, bool] = {}
        self._idle = 0

    async def add_to(self, document: Document, page: Page, traits: Sequence[str], given: Sequence[MediaSlot]) -> None:
        """`traits` are those of its scripts, and `given` the slots of a user's plan."""
        code = code_of(page.url, traits)
        may_run = bool(traits) and self._browser.is_running and self._shows_sign(page, document, code)
        has_leads = _has_leads(page.body.lower())
        if may_run or has_leads or given:
            html, encoding = decode(page)
            tree = parse(page)
            resolve, values = addresses_of(tree, page.url, encoding).resolve, page_values(tree, page.url)
            like = self._kinds.setdefault(digest(" ".join([code, *mounts_of(tree)])), LikePages(page.url))
            named = await self._files.named(page.url, document, values, resolve, html) if has_leads else []
            found = await self._planned([*given, *like.slots], page.url, document, values, resolve)
            known = [one for one in (*document.media, *named, *found) if one.tag not in ("img", "player")]
            if may_run and (like.observations or self._idle < MAX_IDLE_PAGES) and like.is_due(bool(known)):
                found = await self._learn(like, page, document, Observation(page.url, values, resolve, []), known)
            document.media = with_media(document.media, [*found, *named], resolve)
            if like.has_unknown_tiles:
                document.media.append(Media(page.url, "player", media_type="image/*"))
        document.transcript = await self._files.transcript(page.url, document.media)

    def _shows_sign(self, page: Page, document: Document, code: str) -> bool:
        """The page has a player or a script that can play, or the trial of a like page has seen one at work."""
        if code in self._playing_code or any(media.tag != "img" for media in document.media):
            return True
        scripts = [page.body, *(script.body for script in self._browser.scripts_of(page))]
        if family_of(page.url) in self._trials.showing_media or any(map(self._can_play, scripts)):
            self._playing_code.add(code)
        return code in self._playing_code

    def _can_play(self, script: bytes) -> bool:
        """A site's libraries are long, and each is searched once."""
        if (key := hash(script)) not in self._searched:
            self._searched[key] = bool(_PLAYS.search(script))
        return self._searched[key]

    async def _planned(
        self, slots: Sequence[MediaSlot], url: str, document: Document, values: Values, resolve: Resolve
    ) -> list[Media]:
        configs = planned_media((slot for slot in slots if slot.kind == CONFIG), values, resolve)[:MAX_CONFIGS]
        document.configs = [(await self._files.text(config.url, url))[:MAX_CODE] for config in configs]
        played = (slot for slot in slots if slot.kind != CONFIG)
        return planned_media(played, with_configs(values, document.configs), resolve)

    async def _learn(
        self, like: LikePages, page: Page, document: Document, seen: Observation, known: Sequence[Media]
    ) -> list[Media]:
        loaded, configs = await self._watch(like, page, document)
        for media in loaded:
            self._loaded_by[media.url].add(page.url)
        # What several pages load is the site's, such as a button's picture or its click.
        loaded = [media for media in loaded if len(self._loaded_by[media.url]) < PROOFS]
        if not loaded:
            like.idle += 1
            self._idle += 1
            # A slot that makes an address for a page that loads nothing is wrong.
            if not any(map(seen.made_by, like.slots)):
                return []
        is_foreseen = bool(loaded) and {media.url for media in loaded} <= {media.url for media in known}
        names = {media.url.partition("?")[0].removesuffix("/info.json").rpartition("/")[2] for media in loaded}
        configs = {url: text for url, text in configs.items() if any(name.partition(".")[0] in text for name in names)}
        seen = seen._replace(
            values=with_configs(seen.values, configs.values()),
            loaded=[*loaded, *(Media(url, CONFIG) for url in configs)],
        )
        like.proofs = like.proofs + 1 if is_foreseen or not like.observations else 0
        like.observations = [*like.observations, seen][-MAX_OBSERVATIONS:]
        like.slots, document.configs = learn_media(like.observations), list(configs.values())
        if len(like.observations) > 1:
            self._state.put(MEDIA_SLOTS, like.first, to_builtins(like.slots))
        return loaded

    async def _watch(self, like: LikePages, page: Page, document: Document) -> tuple[list[Media], dict[str, str]]:
        """What its players load, and by address the text of what its scripts fetch."""
        from dewdrop.crawl.tab import BrowserError

        visit, is_whole = self._visit(page), False
        playing, loaded, configs = Playing(visit, document), [], {}
        try:
            async with asyncio.timeout(self._timeout) as limit:
                await visit.load()
                limit.reschedule(asyncio.get_running_loop().time() + self._timeout + LONGEST_SECONDS)
                loaded = await playing.run()
            for request, answer in visit.tab.exchanges:
                if request.method == "GET" and answer.status == HTTPStatus.OK and len(answer.body) <= MAX_CODE:
                    configs[request.url] = decode(answer)[0]
                    self._files.keep(request.url, configs[request.url])
            like.has_unknown_tiles |= playing.has_unknown_tiles
            is_whole = not playing.is_cut_short
        except (BrowserError, TimeoutError):
            logger.debug("The browser failed on %s.", page.url, exc_info=True)
        finally:
            with suppress(BrowserError, TimeoutError):
                async with asyncio.timeout(self._timeout):
                    await visit.close(failed=not is_whole)
        logger.debug("The players of %s loaded %s.", page.url, [media.url for media in loaded[:5]])
        if not is_whole:
            self._trials.doubt(page.url, *_CUT_SHORT)
        return loaded, {url: text for url, text in configs.items() if Media(url, "tiles") not in loaded}


def with_media(held: Sequence[Media], found: Sequence[Media], resolve: Resolve) -> list[Media]:
    """What the markup says of a file is kept. A viewer's pages keep the order in which they were found."""
    turned = {media.url for media in found if media.tag == "viewer"}
    kept = [media for media in held if media.tag != "viewer" or media.url not in turned]
    sure = {media.url for media in without_bare_names(kept, found, resolve)} | {media.url for media in found}
    kept = [media for media in kept if media.place or media.tag in ("img", "player") or media.url in sure]
    found = sorted(found, key=lambda media: (*MEDIA_KINDS, "file").index(media.tag))
    known = {media.url for media in kept if media.tag != "img"}
    return [*kept, *{media.url: media for media in found if media.url not in known}.values()]
