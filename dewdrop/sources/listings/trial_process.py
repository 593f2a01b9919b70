"""Runs `dewdrop harvest --preview` or `--suggest` in the background, for the web interface."""

from contextlib import suppress
from typing import Any

import msgspec

from dewdrop.jobs.processes import JobSlot, flags
from dewdrop.model import digest
from dewdrop.options.targets import Target
from dewdrop.store.workspace import Workspace


class Previewed(msgspec.Struct):
    url: str
    title: str
    text: str
    images: list[str]
    full_texts: list[str]


class TrialOutcome(msgspec.Struct):
    """What `dewdrop harvest --json` prints with --preview or --suggest."""

    records: list[Previewed] = []
    message: str = ""
    settings: dict[str, Any] = {}
    notes: list[str] = []
    running: bool = False


class TargetTrial:
    """An account's preview or suggestion. It has one at a time, and sees no other account's."""

    def __init__(self, workspace: Workspace, account: str) -> None:
        self.slot = JobSlot(workspace.folder, f"trial-{digest(account)}")

    def start(self, action: str, target: Target, refuse_private: bool) -> str:
        """`action` is preview or suggest. It replaces a trial that still runs, and returns a ticket for `outcome`."""
        settings = target.settings() if action == "preview" else {}
        values = settings | {action: True, "json": True, "url": None}
        values["private_addresses"] = "refuse" if refuse_private else None
        self.slot.stop(wait=True)
        return str(self.slot.start(action, ["harvest", *flags(values), "--", target.url]).started)

    def outcome(self, ticket: str) -> TrialOutcome | None:
        """None if a later trial has taken its place."""
        if not (launch := self.slot.launch) or str(launch.started) != ticket:
            return None
        if self.slot.running:
            return TrialOutcome(running=True)
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(self.slot.output.read_bytes(), type=TrialOutcome)
        return TrialOutcome(message=self.slot.last_message or "It ended without an answer. Try again.")
