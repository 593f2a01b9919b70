"""Opens the copy that a job names, with those that its workspace was made from."""

import logging
from pathlib import Path

from dewdrop.copies.copy import SiteCopy
from dewdrop.copies.indexing import open_index
from dewdrop.copies.start import find_start
from dewdrop.errors import UsageError
from dewdrop.model import Progress
from dewdrop.options.crawl import DEFAULT_DEPTH, MAX_DEPTH
from dewdrop.options.spider import SiteOptions
from dewdrop.store.state import COPIES
from dewdrop.store.workspace import Workspace
from dewdrop.urls import Scope, site_of, typed_address

logger = logging.getLogger(__name__)

FOLDER = "copy"
SITES_NAMED = 5


def _copies(workspace: Workspace, options: SiteOptions) -> dict[Path, str]:
    remembered = {Path(path): site for path, site in workspace.state.get(*COPIES, {}).items()}
    if not (given := options.copy_path):
        if gone := [path for path in remembered if not path.exists()]:
            raise UsageError(f"This collection was made from {gone[0]}, which is not there. Give its new place.")
        return remembered
    if Workspace.exists(given):
        raise UsageError(f"{given} is a workspace, and no copy of a site. Name it with -w.")
    copies = {path: site for path, site in remembered.items() if path.exists()}
    if not given.is_dir():
        return copies | {given: ""}
    # The address that the folder was first given stays, so that a second one can choose a part of it.
    earlier = remembered.get(given) or next((site for path, site in remembered.items() if not path.exists()), "")
    return copies | {given: earlier or options.site}


def _named(sites: dict[str, int]) -> str:
    names = [f"{site} ({count:,} page{'' if count == 1 else 's'})" for site, count in sites.items()]
    return ", ".join(names[:SITES_NAMED]) + (" and others" if names[SITES_NAMED:] else "")


def _start(copy: SiteCopy, workspace: Workspace, options: SiteOptions) -> str:
    """Empty to go on with the sites that the workspace has."""
    given = options.copy_path
    address = options.site or (typed_address(options.url) if options.url and not given else "")
    if not (given or address):
        return ""
    if not (sites := copy.index.sites(given) or copy.index.sites()):
        raise UsageError(f"No web pages were found in {given}. Give a WARC or WACZ file, or a folder of pages.")
    begun = [crawl.url for crawl in workspace.crawls.all() if crawl.name.startswith("site:")]
    site = site_of(address) if address else next(iter(sites))
    same = (url for url in begun if (Scope.of(url) == Scope.of(address) if address else site_of(url) in sites))
    if (url := next(same, "")) and copy.captures(url):
        return url
    if not (found := find_start(copy, site, address)):
        live = "" if given else " A collection made from a copy never uses the network, so crawl it into another."
        raise UsageError(f"The copy holds nothing of {address or site}. It holds {_named(sites)}.{live}")
    url, copy.scope = found
    if not address and (others := {other: count for other, count in sites.items() if other != site}):
        logger.warning("The copy also holds %s. To read one of those, name it with --site.", _named(others))
    return url


def open_copy(workspace: Workspace, options: SiteOptions, progress: Progress) -> tuple[SiteCopy, SiteOptions]:
    """Also the options, with the copy's start page as their address."""
    copies = _copies(workspace, options)
    copy = SiteCopy(open_index(copies, workspace.folder / FOLDER, progress), copies.keys())
    url = _start(copy, workspace, options)
    workspace.state.put(*COPIES, {str(path): site for path, site in copies.items()})
    for name in copy.index.damaged:
        logger.warning("%s is damaged. What can be read of it is used.", name)
    logger.info("Reading %s from %s, without the network.", url or "the collection", ", ".join(map(str, copies)))
    return copy, options.model_copy(update={"url": url, "workspace": str(options.folder())})


def for_a_copy(options: SiteOptions) -> SiteOptions:
    # A copy has an end, so it needs no limit to keep a crawl from running on.
    depth = MAX_DEPTH if options.depth == DEFAULT_DEPTH else options.depth
    return options.model_copy(update={"delay": 0, "private_addresses": "allow", "depth": depth})
