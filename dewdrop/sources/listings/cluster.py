"""Spreads a harvest over Scrapyd nodes that share the workspace's database."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from dewdrop.errors import DewdropError, UsageError
from dewdrop.escaping import counted
from dewdrop.jobs.report import write_report
from dewdrop.jobs.running import RunningJob, running
from dewdrop.model import Progress
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.harvest import HarvestOptions
from dewdrop.sources.listings.scrapyd import Node
from dewdrop.sources.listings.targets import choose
from dewdrop.store import location
from dewdrop.store.targets import Status, StoredTarget, Targets
from dewdrop.store.workspace import Workspace
from dewdrop.urls import host_name

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
"""Often enough for a live count of records, and no load for a node."""
SILENT_POLLS = 5
"""A node that misses this many in a row is taken to be lost. One miss may be only a busy moment."""


def share_out(targets: Iterable[StoredTarget], nodes: int) -> list[list[str]]:
    """The targets' names for each node. One host's targets stay together, so that its delay holds."""
    by_host = defaultdict(list)
    for stored in targets:
        by_host[host_name(stored.target.url)].append(stored.target.name)
    shares: list[list[str]] = [[] for _ in range(nodes)]
    for names in sorted(by_host.values(), key=len, reverse=True):
        min(shares, key=len).extend(names)
    return shares


def harvest(options: HarvestOptions, addresses: Sequence[str], progress: Progress, publish: bool) -> Path:
    """Share the targets among the nodes, wait until all have ended, and return the workspace's folder."""
    if not options.database and not (options.folder() / location.POINTER_FILE).is_file():
        raise UsageError("--scrapyd needs a database that the nodes share. Add --database postgresql://USER@HOST/NAME.")
    nodes = _ready([Node(address) for address in addresses])
    with Workspace(options.folder(), database=options.database) as workspace:
        with running(workspace, "harvest", progress, shared=True) as job:
            # Nodes that are still at work on an earlier share could be sent to the same hosts.
            if not workspace.locks.is_alone():
                raise DewdropError("Another job is still using this collection. Wait for it to end.")
            with workspace.transaction():
                chosen = choose(options, Targets(workspace))
            _run(job, options, dict(zip(nodes, share_out(chosen, len(nodes)), strict=True)))
        with running(workspace, "harvest", progress) as job:
            if publish:
                from dewdrop.jobs.publish import publish as publish_records

                publish_records(workspace, options, job.progress)
            write_report(workspace)
        return workspace.folder


def _ready(nodes: list[Node]) -> list[Node]:
    ready = []
    for node in nodes:
        try:
            node.check()
            ready.append(node)
        except DewdropError as error:
            logger.warning("%s", error)
    if not ready:
        raise DewdropError("No Scrapyd node is ready.")
    return ready


def _run(job: RunningJob, options: HarvestOptions, shares: dict[Node, list[str]]) -> None:
    url = job.workspace.db.engine.url
    arguments = {name: str(value) for name, value in options.part(CrawlOptions).given().items()}
    arguments |= {"turn": str(options.turn)} if options.turn else {}
    # Scrapyd logs and shows a job's arguments, so each node has the password from its own PGPASSWORD or .pgpass.
    arguments |= {"database": location.without_password(url), "workspace": f"dewdrop-{url.database}"}
    targets, started = Targets(job.workspace), {}
    before = {stored.target.name: stored for stored in targets.all()}
    try:
        for node, names in shares.items():
            if names:
                started[node] = node.start("harvest", {**arguments, "target": ",".join(names)})
                logger.info("%s harvests %s.", node.name, ", ".join(names))
        _wait(job, dict(started))
    except BaseException:
        for node, remote in started.items():
            with suppress(DewdropError):
                node.cancel(remote)
        raise
    after = {stored.target.name: stored for stored in targets.all()}
    faults = []
    for node, remote in started.items():
        ran = [after[name] for name in shares[node] if name in after]
        # One that was paused, or given other settings, during the run is no fault of its node's.
        ran = [s for s in ran if not s.is_paused and s.target == before[s.target.name].target]
        left = [
            s.target.name for s in ran if s.status == Status.UNFINISHED or s.last_run == before[s.target.name].last_run
        ]
        if left and not (options.max_pages or options.turn):
            faults.append(f"{node.name} did not finish {', '.join(left)} (see {node.log_address('harvest', remote)}).")
    if faults:
        raise DewdropError(" ".join([*faults, "Run the same command to complete the set."]))
    outcomes = [after[name] for names in shares.values() for name in names if name in after]
    if outcomes and all(stored.status in (Status.BROKEN, Status.FAILED) for stored in outcomes):
        raise DewdropError("\n".join(stored.message for stored in outcomes))


def _wait(job: RunningJob, working: dict[Node, str]) -> None:
    silent = dict.fromkeys(working, 0)
    while working:
        done, records = len(silent) - len(working), counted(job.workspace.catalogue.count(), "record")
        job.progress(f"Harvesting: {records}, {done} of {counted(len(silent), 'node')} finished", done, len(silent))
        time.sleep(POLL_SECONDS)
        for node, remote in list(working.items()):
            try:
                silent[node] = 0 if node.is_working_on(remote) else SILENT_POLLS
            except DewdropError as error:
                silent[node] += 1
                if silent[node] == SILENT_POLLS:
                    logger.warning("%s", error)
            if silent[node] >= SILENT_POLLS:
                del working[node]
