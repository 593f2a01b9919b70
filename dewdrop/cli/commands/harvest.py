import shlex
import textwrap
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from dewdrop.cli.arguments import given, open_workspace, options_of, profile_option
from dewdrop.cli.crawling import run_crawl
from dewdrop.cli.display import printable, show_summary, showing_progress
from dewdrop.errors import DewdropError, UsageError
from dewdrop.options.base import flag
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.harvest import ChoiceOptions, HarvestOptions
from dewdrop.options.spider import PlaceOptions
from dewdrop.options.targets import Target, TargetOptions

if TYPE_CHECKING:
    from dewdrop.store.targets import StoredTarget

SHOWN_TEXT = 500  # Characters of a previewed record: enough to see that the right box was kept.


@click.command("harvest")
@click.argument("source", metavar="[URL|FILE.toml]", required=False)
@options_of(PlaceOptions, TargetOptions, ChoiceOptions, leave=["url"])
@click.option("--suggest", is_flag=True, help="Propose settings from the listing and a few of its pages.")
@click.option("--preview", is_flag=True, help="Show the first few records, and store nothing.")
@click.option("--list", "show", is_flag=True, help="Show the stored targets.")
@click.option("--remove", metavar="NAME", help="Remove a target and withdraw its records.")
@click.option("--pause", metavar="NAME", help="Take a target off the schedule. Its records stay.")
@click.option("--resume", metavar="NAME", help="Put it back on the schedule.")
@click.option("--publish", is_flag=True, help="Analyse and export afterwards.")
@click.option("--scrapyd", metavar="URL,URL", help="Spread the targets over Scrapyd nodes that share --database.")
@click.option("--json", "as_json", is_flag=True, help="Print the result for a program to read.")
@options_of(CrawlOptions, leave=["depth"])
@profile_option
def command(
    source: str | None,
    suggest: bool,
    preview: bool,
    show: bool,
    remove: str | None,
    pause: str | None,
    resume: str | None,
    publish: bool,
    scrapyd: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Harvest the final pages of listings, keeping one box of each.

    Give a listing's address and its settings, or a TOML file of targets. The workspace remembers them: with neither,
    its targets are harvested again.
    """
    if source:
        is_file = "://" not in source and (source.lower().endswith(".toml") or Path(source).is_file())
        flags["file" if is_file else "url"] = source
    if suggest + preview + show + bool(remove) + bool(pause) + bool(resume) > 1:
        raise UsageError("Give only one of --suggest, --preview, --list, --remove, --pause and --resume.")
    options = HarvestOptions.parse(given(flags))
    if suggest or preview:
        (_suggest if suggest else _preview)(_one_target(options), options.part(CrawlOptions).given(), as_json)
    elif show or remove or pause or resume:
        _manage(options, remove, pause, resume, as_json)
    else:
        _harvest(options, flags, publish, scrapyd, as_json)


def _one_target(options: HarvestOptions) -> Target:
    from dewdrop.sources.listings.targets import described
    from dewdrop.store.targets import Targets
    from dewdrop.store.workspace import Workspace

    is_stored = (options.target and not options.file) or (options.workspace and Workspace.exists(options.folder()))
    with open_workspace(options.workspace, options.database) if is_stored else nullcontext() as workspace:
        targets = Targets(workspace) if workspace else None
        found = described(options, targets) or [targets.named(name).target for name in options.target if targets]
    found = [target for target in found if not options.target or target.name in options.target]
    if len(found) != 1:
        raise UsageError("A trial is of one target. Give its address, or name it with --target.")
    return found[0]


def _print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def _suggest(target: Target, crawl_options: Mapping[str, Any], as_json: bool) -> None:
    from dewdrop.sources.listings.trial import suggest

    found = suggest(target, crawl_options)
    if as_json:
        _print_json(found)
        return
    words = ["dewdrop", "harvest"]
    for name, value in found.settings.items():
        text = ",".join(value) if isinstance(value, list) else str(value)
        words += [text] if name == "url" else [flag(name)] if value is True else [flag(name), text]
    notes = [*found.notes, "Try this with --preview, then harvest with -w DIR:", ""]
    click.echo(printable("\n".join(notes)), err=True)
    click.echo(printable(shlex.join(words)))


def _preview(target: Target, crawl_options: Mapping[str, Any], as_json: bool) -> None:
    from dewdrop.sources.listings.trial import preview

    found = preview(target, crawl_options)
    if as_json:
        _print_json(found)
        return
    for record in found.records:
        text = record.text[:SHOWN_TEXT] + "…" * (len(record.text) > SHOWN_TEXT)
        files = [*(f"Image: {url}" for url in record.images), *(f"Full text: {url}" for url in record.full_texts)]
        click.echo(printable("\n".join([record.title, record.url, textwrap.indent(text, "    "), *files, ""])))
    click.echo(printable(f"{found.message} Nothing was stored.".strip()), err=True)


def _manage(options: HarvestOptions, remove: str | None, pause: str | None, resume: str | None, as_json: bool) -> None:
    from dewdrop.store.steps import unfinished_step
    from dewdrop.store.targets import Targets

    with open_workspace(options.workspace, options.database) as workspace:
        targets = Targets(workspace)
        if name := pause or resume:
            targets.pause(name, is_paused=bool(pause))
        if remove:
            with workspace.lock():
                targets.remove(remove)
            click.echo(f"{remove} is removed. Its records leave the exports at the next `dewdrop export`.", err=True)
        chosen = [targets.named(name) for name in options.target] if options.target and not remove else targets.all()
        _show([stored for stored in chosen if stored.is_due or not options.due], as_json)
        if (step := unfinished_step(workspace.state)) and not workspace.busy:
            click.echo(f"The last {step} did not finish, so what is published may be out of date.", err=True)


def _harvest(options: HarvestOptions, flags: dict[str, Any], publish: bool, scrapyd: str | None, as_json: bool) -> None:
    from dewdrop.store.targets import Targets
    from dewdrop.store.workspace import Workspace

    if not options.creates_workspace():
        with open_workspace(options.workspace, options.database) as workspace:
            flags["workspace"], targets = str(workspace.folder), Targets(workspace)
            # Cron asks often, and should cost and say nothing.
            if options.due and not options.changes() and targets.all() and not targets.due():
                _show([], as_json)
                return
    folder = Path(flags["workspace"]) if flags["workspace"] else options.folder()
    try:
        if scrapyd:
            from dewdrop.sources.listings import cluster

            with showing_progress() as progress:
                cluster.harvest(HarvestOptions.parse(given(flags)), scrapyd.split(","), progress, publish)
            show_summary(folder)
        else:
            run_crawl("harvest", flags, publish)
    except UsageError:
        raise
    except DewdropError:
        if as_json and Workspace.exists(folder):
            _show_stored(folder, as_json)
        raise
    _show_stored(folder, as_json)


def _show_stored(folder: Path, as_json: bool) -> None:
    from dewdrop.store.targets import Targets

    with open_workspace(str(folder)) as workspace:
        _show(Targets(workspace).all(), as_json)


def _when(moment: datetime | None) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M") if moment else "-"


def _show(targets: list["StoredTarget"], as_json: bool) -> None:
    if as_json:
        _print_json([stored.as_json() for stored in targets])
    elif targets:
        click.echo(f"{'Status':<10} {'Records':>8}  {'Last run':<16}  {'Next due':<16}  Target")
        for stored in targets:
            due = "paused" if stored.is_paused else "now" if stored.is_due else _when(stored.next_due)
            name = ", ".join(filter(None, (stored.target.name, stored.target.institution, stored.target.content_type)))
            line = f"{stored.status:<10} {stored.records:>8,}  {_when(stored.last_run):<16}  {due:<16}  {name}"
            click.echo(printable(line + (f"\n{'':11}{stored.message}" if stored.message else "")))
