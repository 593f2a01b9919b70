"""The sites of a collection, and which of them an address or a copy stands for."""

from dewdrop.options.spider import SiteOptions
from dewdrop.store.state import COPIES
from dewdrop.store.workspace import Workspace
from dewdrop.urls import Scope, site_of, typed_address


def begun(workspace: Workspace) -> dict[str, str]:
    """The start address of each site, by the name under which its settings are kept. The latest is last."""
    return {str(Scope.of(crawl.url)): crawl.url for crawl in workspace.crawls.all() if crawl.name.startswith("site:")}


def fruitful(workspace: Workspace) -> dict[str, str]:
    """Those that have given the collection anything. A mistyped address has not."""
    sites = begun(workspace).items()
    return {site: url for site, url in sites if next(workspace.records.addresses(f"site:{site}"), None)}


def copies_of(workspace: Workspace) -> dict[str, str]:
    found: dict[str, str] = workspace.state.get(*COPIES, {})
    return found


def holds(workspace: Workspace, options: SiteOptions) -> bool:
    if copy := options.copy_path:
        return str(copy) in copies_of(workspace)
    return str(Scope.of(typed_address(options.url))) in fruitful(workspace)


def site_named(workspace: Workspace | None, options: SiteOptions) -> str:
    """Empty for a copy that has not been read yet."""
    if address := options.site if options.copy_path else options.url:
        return str(Scope.of(typed_address(address)))
    return next(reversed(begun(workspace)), "") if workspace and holds(workspace, options) else ""


def site_showing(workspace: Workspace, url: str) -> str:
    """The site that a page most nearly belongs to."""
    scopes = {site: Scope.of(start) for site, start in begun(workspace).items()}

    def nearness(site: str) -> tuple[bool, bool, int]:
        return url in scopes[site], scopes[site].site == site_of(url), len(site)

    return max(scopes, key=nearness, default="")
