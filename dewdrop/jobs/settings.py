"""Settles a job's options: what is given now overrules the lasting settings, and joins them."""

import logging
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from dewdrop.errors import UsageError
from dewdrop.options.base import Lasts, flag
from dewdrop.options.files import FileOptions
from dewdrop.options.forms import DICTIONARIES, FormOptions
from dewdrop.options.spider import SiteOptions, SpiderOptions
from dewdrop.store.settings import COLLECTION
from dewdrop.store.workspace import Workspace

logger = logging.getLogger(__name__)

Given = TypeVar("Given", bound=SpiderOptions)
OF_A_SITE = (Lasts.SITE, Lasts.CONSENT)
_SET_BY_SOURCE = {"depth", *FormOptions.model_fields, *FileOptions.model_fields}
"""The settings that can differ between the sites of one job. The rest are those of its one downloader."""


def unusual(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that differ from their defaults."""
    declared = SiteOptions.model_fields
    return {name: value for name, value in values.items() if name in declared and value != declared[name].default}


def as_flags(values: Mapping[str, Any]) -> str:
    def typed(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return flag(name if value else f"no_{name}")
        text = ",".join(value) if isinstance(value, list) else f"{value:g}" if isinstance(value, float) else str(value)
        return f"{flag(name)} {shlex.quote(text)}"

    return " ".join(typed(name, value) for name, value in values.items())


@contextmanager
def _amended(workspace: Workspace, owner: str, given: SpiderOptions, *kinds: Lasts) -> Iterator[dict[str, Any]]:
    """An owner's settings, as these options change them. A job that refuses its options leaves them as they were."""
    with workspace.turn():
        before = workspace.settings.of(owner)
        workspace.settings.put(owner, values := given.amend(before, *kinds))
    try:
        yield values
    except UsageError:
        workspace.settings.put(owner, before)
        raise


@contextmanager
def collection_settings(workspace: Workspace, given: Given) -> Iterator[Given]:
    with _amended(workspace, COLLECTION, given, Lasts.COLLECTION) as values:
        yield given.model_copy(update=values)


@contextmanager
def site_settings(workspace: Workspace, site: str, given: SiteOptions) -> Iterator[SiteOptions]:
    with _amended(workspace, site, given, *OF_A_SITE) as values:
        options = given.model_copy(update=values)
        if options.dictionary not in DICTIONARIES and not Path(options.dictionary).is_file():
            raise UsageError(f"This site's word list, {options.dictionary}, is not there. Set --dictionary again.")
        if options.ignore_robots and "ignore_robots" not in given.model_fields_set:
            logger.info("robots.txt is ignored on %s, as chosen before. To obey it, add --no-ignore-robots.", site)
        yield options


def in_common(given: SiteOptions, sites: Sequence[SiteOptions]) -> SiteOptions:
    """The options for a job's downloader. No site is treated less carefully than its own settings ask."""
    values = {name: [getattr(site, name) for site in sites] for name in given.lasting(*OF_A_SITE)}
    differing = [name for name, each in values.items() if each.count(each[0]) < len(each)]
    agreed = {name: values[name][0] for site in sites for name in site.model_fields_set & {*values} - {*differing}}
    careful = {"delay": max, "crawlers": min, "timeout": max, "max_size": max}
    agreed |= {name: choose(values[name]) for name, choose in careful.items() if name in differing}
    if "refuse" in values["private_addresses"]:
        agreed["private_addresses"] = "refuse"
    if lost := [flag(name) for name in differing if name not in agreed and name not in _SET_BY_SOURCE]:
        logger.warning(
            "These sites differ in %s, so the default holds. To use a site's own, give its address.", ", ".join(lost)
        )
    return given.model_copy(update=agreed)
