"""The Crawler screen's form. It shows one site's settings, and keeps that site's consents from any other."""

from typing import Any

from werkzeug.datastructures import MultiDict

from dewdrop.errors import UsageError
from dewdrop.jobs.settings import OF_A_SITE
from dewdrop.options.base import Lasts
from dewdrop.options.copies import CopyOptions, named_copy, written_path
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import DICTIONARIES, FormOptions
from dewdrop.options.spider import SiteOptions
from dewdrop.store.workspace import Workspace
from dewdrop.urls import typed_address
from dewdrop.web.context import served
from dewdrop.web.forms import WebForm, offered
from dewdrop.web.sites import begun, copies_of, fruitful
from dewdrop.web.wording import CHOICES

MAIN = ("url", "crawlers", "dictionary", "forms", "files")
MORE = offered(CopyOptions, CrawlOptions, FormOptions, FileOptions, leave=(*MAIN, "refresh"))
CONSENTS = SiteOptions.lasting(Lasts.CONSENT)
LAST_SOURCE = ("browser", "source")
"""The state key of the address or copy that was last started here, with the name of its site."""
OWN_WORDS = "own"


class CrawlerForm(WebForm[SiteOptions]):
    def __init__(self, workspace: Workspace | None, site: str | None = None) -> None:
        """It is filled in for the site that is named, or else for the one that was last started."""
        self._workspace = workspace
        self.site, source = self._source(workspace, site) if workspace else ("", {})
        self._settings = workspace.settings.of(self.site) if workspace and self.site else {}
        self._renewed: list[str] = []
        super().__init__(SiteOptions, (*MAIN, *MORE, "refresh"), self._settings | source)
        self.menus["dictionary"] = dict(CHOICES["dictionary"])
        if self.values["dictionary"] not in DICTIONARIES:
            self.menus["dictionary"][OWN_WORDS], self.values["dictionary"] = "My own word list", OWN_WORDS

    @staticmethod
    def _source(workspace: Workspace, site: str | None) -> tuple[str, dict[str, Any]]:
        sites, last = fruitful(workspace) or begun(workspace), workspace.state.get(*LAST_SOURCE)
        # A copy's site is known only once it has been read.
        if last and site in (None, "", name := last.pop("name") or next(reversed(sites), "")):
            return name, last
        name = site if site and site in sites else next(iter(sites), "")
        return name, {"url": sites.get(name, "")}

    def read(self, sent: MultiDict[str, str]) -> None:
        """The page's script names the consents that were given after the address was changed."""
        super().read(sent)
        self._renewed = sent.getlist("renewed")

    def options(self) -> SiteOptions | None:
        """Only this computer's user may name a path on it. Others are not even told whether the path exists."""
        typed, fixed = self.values["url"], {}
        if self.values["dictionary"] == OWN_WORDS and OWN_WORDS in self.menus["dictionary"]:
            fixed["dictionary"] = self._settings["dictionary"]
        if path := written_path(typed):
            if served().options.shared and not (self._workspace and str(path) in copies_of(self._workspace)):
                self.refuse("This server is shared, so only its administrator can open a copy on it.", "url")
                return None
            fixed["url"] = str(path.absolute())
        elif not typed:
            self.refuse("Give the address of a site, such as https://example.org/archive/.", "url")
            return None
        elif "://" not in typed:
            try:
                address = typed_address(typed)
            except UsageError as error:
                self.refuse(str(error), "url")
                return None
            # A name is a site's, even if the server's own folder has a file of that name.
            fixed |= {"url": address} if named_copy(typed) else {}
        options = self.parse(**fixed)
        self.at_fault = self.at_fault or ("url" if path and not options else "")
        return options

    def for_another_site(self, options: SiteOptions, its_own: dict[str, Any]) -> tuple[SiteOptions, list[str]]:
        """What was left as the form showed it yields to the other site's own. Also the consents that stay behind."""
        shown = SiteOptions().model_copy(update=self._settings)
        values: dict[str, Any] = {}
        withheld = []
        for name in SiteOptions.lasting(*OF_A_SITE):
            if name in self._renewed:
                continue
            value, was, default = getattr(options, name), getattr(shown, name), SiteOptions.model_fields[name].default
            is_consent = name in CONSENTS
            usual = its_own.get(name, default if is_consent else value)
            if isinstance(value, list):
                values[name] = sorted({*value} - {*was} | {*usual})
                withheld += [name] if {*value} - {*values[name]} else []
            elif value == was or (is_consent and value == default):
                values[name] = usual
                withheld += [name] if is_consent and value not in (default, usual) else []
        return options.model_copy(update=values), withheld
