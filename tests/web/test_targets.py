"""The target editor, the limits on an institution, and the schedule."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from dewdrop.jobs.processes import JobSlot, Launch
from dewdrop.model import now
from dewdrop.options.targets import Target
from dewdrop.sources.listings.schedule import Schedule
from dewdrop.store.accounts import Accounts
from dewdrop.store.steps import step
from dewdrop.store.targets import REST_AFTER_STOP, Status, Targets
from dewdrop.web import targets as screens
from dewdrop.web.workspace_list import Collection
from tests.support.web import PASSWORD, visitor, words_of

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
    assert ([REFUSE in command for command in commands], targets.get("Papers").public_only) == ([True, True], True)


def test_a_private_address_that_a_curator_gave_works_until_the_institution_changes_it(targets, north, commands, serve):
    site, editor = serve({}), "/targets/edit?target=Inside"
    targets.put(Target.of({"name": "Inside", "url": site.url, "institution": "North College"}))
    for action in ("preview", "save"):
        assert north.send(editor, box="main", action=action).status_code == 303
    north.send("/targets/harvest", target="Inside")
    assert [REFUSE in command for command in commands] == [False, False]
    assert (targets.get("Inside").target.box, targets.get("Inside").public_only) == ("main", False)
    assert "on a private network" in north.send(editor, url=site.url + "staff/").text
    north.send(editor, url=LISTING)
    assert targets.get("Inside").public_only
    assert "on a private network" in north.send(editor, url=site.url).text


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


def test_due_targets_start_once(workspace, targets, commands):
    due = Schedule(workspace, JobSlot(workspace.folder, "job"))
    with workspace.lock():
        due.tick()
    assert not commands
    due.tick(), due.tick()
    [command] = commands
    assert {"harvest", "--due", "--publish"} <= set(command)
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


def test_no_institution_can_use_up_the_room_for_targets(targets, north, monkeypatch):
    monkeypatch.setattr(screens, "MAX_OWN_TARGETS", 1)
    assert [north.send("/targets/edit", url=LISTING + end).status_code for end in "ab"] == [303, 409]


def version_in(html):
    return LexborHTMLParser(html).css_first("[name=version]").attributes["value"]


def test_an_older_form_shows_a_conflict_even_after_a_preview(workspace, targets, commands):
    client, editor = visitor(workspace), "/targets/edit?target=South papers"
    opened = version_in(client.get(editor).text)
    for _ in "double", "click":
        assert client.send(editor, version=opened, box="article").status_code == 303
    previewed = client.get(client.send(editor, version=opened, box="main", action="preview").location)
    refused = client.send(editor, version=version_in(previewed.text), box="main")
    assert (refused.status_code, targets.get("South papers").target.box) == (409, "article")
    assert "Focus point: article" in words_of(refused.text)
    assert 'value="main"' in refused.text
    client.send(editor, version=version_in(refused.text), box="main")
    assert targets.get("South papers").target.box == "main"


def test_a_preview_is_a_job_that_the_page_waits_for(north, commands, monkeypatch):
    reply = north.send("/targets/edit", url=LISTING, action="preview")
    assert (reply.status_code, "--preview" in commands[0]) == (303, True)
    monkeypatch.setattr(JobSlot, "launch", Launch(0, [], "preview", 0))
    monkeypatch.setattr(JobSlot, "running", True)
    assert "Reading the site" in north.words(reply.location)


def test_a_failed_step_is_shown_with_only_what_the_reader_can_do(workspace, targets, north):
    targets.put(Target.of({"name": "Papers", "url": LISTING, "institution": "North College"}))
    targets.begin("Papers")
    targets.end("Papers", Status.OK, "", now())
    with pytest.raises(IndexError), step(workspace.state, "analysis"):
        raise IndexError
    with step(workspace.state, "export"):
        pass
    said = north.words("/targets")
    assert "The last analysis did not finish" in said
    assert "Working well" not in said and "nalyser" not in said
    assert "Analyser screen" in visitor(workspace).words("/targets")
    with step(workspace.state, "analysis"):
        pass
    assert "Working well" in north.words("/targets")
    north.send("/targets/remove", target="Papers")
    assert "nalyser" not in north.words("/targets")


def test_during_anothers_job_a_pause_stops_nothing_and_a_harvest_waits_its_turn(workspace, targets, north):
    for name in ("Running", "Idle"):
        targets.put(Target.of({"name": name, "url": LISTING + name, "institution": "North College"}))
        targets.begin(name)
    targets.end("Idle", Status.OK, "", now())
    with workspace.lock():
        workspace.jobs.start("harvest")
        north.send("/targets/pause", target="Running")
        north.send("/targets/harvest", target="Idle")
    assert not workspace.jobs.latest().stop_asked
    assert [stored.target.name for stored in targets.due()] == ["Idle", "South papers"]


@pytest.mark.parametrize(("ending", "runs"), [("done", 2), ("failed", 1)])
def test_a_run_that_ended_its_turn_is_followed_at_once(workspace, targets, commands, ending, runs):
    schedule = Schedule(workspace, JobSlot(workspace.folder, "job"))
    schedule.tick()
    workspace.jobs.end(workspace.jobs.start("harvest"), ending)
    schedule.tick()
    assert len(commands) == runs
