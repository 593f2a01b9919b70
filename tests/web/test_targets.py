"""The target editor, the limits on an institution, and the schedule."""

import tomllib
from pathlib import Path

import pytest

from dewdrop.jobs.processes import JobSlot
from dewdrop.model import now
from dewdrop.options.targets import Target
from dewdrop.sources.listings.schedule import Schedule
from dewdrop.store.accounts import Accounts
from dewdrop.store.state import WORKSPACE
from dewdrop.store.targets import REST_AFTER_STOP, Status, Targets
from dewdrop.web.workspace_list import Collection
from tests.support.programs import wait_until
from tests.support.web import PASSWORD, visitor

LISTING = "http://north.test/papers/"
REFUSE = "--private-addresses=refuse"


@pytest.fixture
def targets(workspace):
    targets = Targets(workspace)
    targets.put(Target.of({"name": "South papers", "url": "http://south.test/", "institution": "South College"}))
    return targets


@pytest.fixture
def north(workspace):
    Accounts(workspace.db).set_password("north", PASSWORD, "North College")
    client = visitor(workspace, host="0.0.0.0")
    client.sign_in("north")
    return client


def test_an_institution_changes_only_its_own_targets(targets, north, commands):
    before = targets.get("South papers")
    north.send("/targets/edit", url=LISTING, name="a/b & c", institution="South College", profile="x", every="7d")
    stored = targets.get("a/b & c")
    assert (stored.target.institution, stored.target.every, stored.public_only) == ("North College", "7d", True)
    assert "South" not in north.words("/targets")
    assert north.get("/targets/edit?target=South papers").status_code == 404
    assert north.send("/targets/edit?target=South papers", url=LISTING).status_code == 404
    assert north.send("/targets/harvest", target="South papers").status_code == 404
    assert north.send("/targets/remove", target="South papers").status_code == 404
    editor = north.page("/targets").css_first("section a").attributes["href"]
    north.send(editor, name="South papers", box="table:2")
    assert (targets.get("South papers"), commands) == (before, [])
    assert targets.get("a/b & c").target.box == "table:2"
    north.send("/targets/remove", target="a/b & c")
    assert targets.all() == [before]


def test_nothing_that_an_institution_starts_may_visit_a_private_network(targets, north, commands, serve):
    site = serve({})
    for url in (site.url, site.url.replace("127.0.0.1", "localhost")):
        for action in ("save", "preview", "suggest"):
            assert "on a private network" in north.send("/targets/edit", url=url, action=action).text
    assert not commands
    for action in ("preview", "suggest", "save"):
        north.send("/targets/edit", url=LISTING, name="Papers", action=action)
    north.send("/targets/harvest", target="Papers")
    assert [REFUSE in command for command in commands] == [True] * 3


def test_an_institution_cannot_run_even_a_curators_target_on_a_private_network(workspace, targets, north, serve):
    site = serve({})
    targets.put(Target.of({"name": "Inside", "url": site.url, "institution": "North College"}))
    north.send("/targets/harvest", target="Inside")
    wait_until(lambda: not JobSlot(workspace.folder, "job").running)
    assert (targets.get("Inside").status, site.hits) == (Status.FAILED, [])
    assert "private network" in north.words("/targets")


def test_a_curators_edit_keeps_a_target_off_private_networks(workspace, targets, commands):
    targets.put(Target.of({"name": "Papers", "url": LISTING}), public_only=True)
    for action in ("save", "preview"):
        visitor(workspace).send("/targets/edit?target=Papers", box="main", action=action)
    assert (targets.get("Papers").public_only, REFUSE in commands[0]) == (True, True)


def test_the_list_shows_how_each_target_stands(workspace, targets):
    targets.put(Target.of({"name": "Papers", "url": LISTING, "every": "1y"}))
    targets.begin("Papers")
    targets.end("Papers", Status.BROKEN, "The box is <empty>.", now())
    said = visitor(workspace).words("/targets")
    assert "Papers Broken" in said
    assert "The box is <empty>." in said
    assert f"{targets.get('Papers').next_due:%b %Y, %H:%M}" in said
    assert "Last runNever Next dueNow" in said


def test_due_targets_start_once_with_the_last_analysers_settings(workspace, targets, commands):
    workspace.state.put(WORKSPACE, "analysis_options", {"remove_duplicates": True, "similarity": 80.0})
    (workspace.discovery / "csv").mkdir(parents=True)
    due = Schedule(workspace, JobSlot(workspace.folder, "job"))
    with workspace.lock():
        due.tick()
    assert not commands
    due.tick(), due.tick()
    [command] = commands
    assert {"harvest", "--due", "--publish"} <= set(command)
    settings = tomllib.loads(Path(command[-1].removeprefix("--profile=")).read_text())
    assert settings == {"remove_duplicates": True, "similarity": 80, "format": ["rdfa", "csv"]}
    targets.put(Target.of({"url": LISTING}))
    due.tick()
    assert len(commands) == 2


def test_a_stopped_harvest_waits_while_the_schedule_goes_on(workspace, targets, commands, monkeypatch):
    targets.put(Target.of({"name": "Other", "url": LISTING}))
    targets.begin("South papers")
    monkeypatch.setattr(Collection, "busy", True)
    visitor(workspace).send("/stop")
    assert [stored.target.name for stored in targets.due()] == ["Other"]
    assert now() < targets.named("South papers").next_due <= now() + REST_AFTER_STOP


def test_a_paused_target_is_not_due_until_it_is_resumed(workspace, targets):
    client = visitor(workspace)
    client.send("/targets/pause", target="South papers")
    assert (targets.due(), "Paused" in client.words("/targets")) == ([], True)
    client.send("/targets/pause", target="South papers", resume="")
    assert len(targets.due()) == 1


def test_each_institution_names_its_targets_as_it_likes(targets, north):
    for _ in "double", "click":
        assert north.send("/targets/edit", url=LISTING, name="South papers").status_code == 303
    assert north.send("/targets/edit", url=LISTING + "x", name="South papers").status_code == 409
    assert [stored.target.name for stored in targets.all("NORTH college")] == ["South papers (North College)"]
