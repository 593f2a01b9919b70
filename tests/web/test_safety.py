"""Who may see and change what. Nothing here leaves loopback."""

import re
from datetime import timedelta
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from dewdrop.model import Correction, now
from dewdrop.store import accounts as stored_accounts
from dewdrop.store.accounts import Accounts, LockedOut
from dewdrop.web import scores
from tests.support.commands import dewdrop
from tests.support.web import PASSWORD, analysed, serving, visitor

SHARED = {"host": "0.0.0.0"}


@pytest.fixture
def accounts(workspace, monkeypatch):
    real = stored_accounts.generate_password_hash
    monkeypatch.setattr(stored_accounts, "generate_password_hash", lambda text: real(text, "pbkdf2:sha256:1"))
    analysed(workspace, "mill", "The mill", "A mill by a canal.")
    accounts = Accounts(workspace.db)
    accounts.set_password("curator", PASSWORD)
    accounts.set_password("north", PASSWORD, "North College")
    return accounts


def every_route(client, method):
    rules = [rule for rule in client.application.url_map.iter_rules() if method in rule.methods]
    return {re.sub(r"<.*?>", "rdfa", rule.rule.replace("<int:number>", "1")) for rule in rules}


@pytest.mark.parametrize("options", [{}, SHARED])
def test_a_strangers_name_for_the_server_is_refused_and_learns_nothing(workspace, accounts, options):
    client = visitor(workspace, **options)
    for host in ("elsewhere.test", "localhost.elsewhere.test", "127.0.0.1.elsewhere.test:80", "["):
        for path in ("/", "/search", "/oai?verb=Identify", "/nothing"):
            reply = client.get(path, headers={"Host": host})
            assert (reply.status_code, "archive.test" in reply.text) == (400, False), (host, path)
    for host in ("localhost:8642", "LOCALHOST", "127.0.0.1:1", "[::1]:8642"):
        assert client.get("/search", headers={"Host": host}).status_code == 200, host


def test_a_proxy_cannot_publish_a_server_that_has_no_sign_in(workspace):
    reply = visitor(workspace).get("/", headers={"X-Forwarded-For": "127.0.0.1"})
    assert (reply.status_code, "--public-url" in reply.text) == (400, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_sites_form_changes_nothing(workspace, accounts, headers):
    assert visitor(workspace).send("/records/1", headers, withheld="on").status_code == 403
    assert workspace.records.correction(1) == Correction()


def test_every_form_needs_its_token(workspace, accounts, commands):
    client = visitor(workspace)
    for path in every_route(client, "POST") - {"/oai", "/update", "/queue/update/"}:
        reply = client.post(path, data={"url": "http://archive.test/", "withheld": "on"})
        assert (path, reply.status_code, "expired" in reply.text) == (path, 400, True)
    assert not commands


@pytest.mark.parametrize("options", [SHARED, {"public_url": "http://localhost"}])
def test_the_public_can_only_search_read_records_and_harvest(workspace, accounts, commands, options):
    client = visitor(workspace, **options)
    readable = {path for path in every_route(client, "GET") if client.get(path).status_code == 200}
    assert readable == {"/search", "/records/1", "/oai", "/sign-in"}
    for path in every_route(client, "POST") - {"/oai", "/sign-out"}:
        assert client.send(path, url="http://archive.test/", withheld="on").status_code in (401, 403), path
    assert "Correct this record" not in client.words("/records/1")
    assert (commands, workspace.records.correction(1)) == ([], Correction())


def test_a_private_server_shows_only_its_sign_in(workspace, accounts):
    client = visitor(workspace, private=True)
    assert {path for path in every_route(client, "GET") if client.get(path).status_code == 200} == {"/sign-in"}
    assert "archive.test" not in client.get("/sign-in").text
    token = accounts.new_token("aggregator")
    assert client.get("/oai?verb=Identify", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert client.get("/report", headers={"Authorization": f"Bearer {token}"}).status_code == 302


def test_an_institution_reaches_only_targets(workspace, accounts, commands):
    client = visitor(workspace, **SHARED)
    client.sign_in("north")
    readable = {path for path in every_route(client, "GET") if client.get(path).status_code == 200}
    own = {"/targets", "/targets/edit", "/targets/activity", "/password"}
    assert readable == {"/search", "/records/1", "/oai", "/sign-in"} | own
    for path in ("/", "/analyser", "/duplicates", "/stop", "/records/1"):
        assert client.send(path, url="http://archive.test/", withheld="on").status_code == 403
    assert not commands


def test_signing_out_ends_the_session_even_for_a_copy_of_its_cookie(workspace, accounts):
    client = visitor(workspace, **SHARED)
    assert client.sign_in(" Curator ").status_code == 303
    assert client.send("/records/1", title="Mill").status_code == 303
    cookie = client.get_cookie(client.application.config["SESSION_COOKIE_NAME"])
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    client.send("/sign-out")
    client.set_cookie(cookie.key, cookie.value)
    assert client.get("/report").location == "/sign-in?next=/report"


def test_a_session_that_was_replaced_ends_too(workspace, accounts):
    client = visitor(workspace, **SHARED)
    client.sign_in("north"), client.sign_in("north")
    client.send("/password", password=PASSWORD, new="short", again="short")
    client.send("/sign-out")
    assert not workspace.db.rows(stored_accounts.sessions.select())


def test_a_password_that_is_changed_while_it_is_checked_gives_no_session(accounts, monkeypatch):
    def check(secret, password):
        accounts.set_password("north", "another phrase", "North College")
        return True

    monkeypatch.setattr(stored_accounts, "check_password_hash", check)
    assert accounts.sign_in("north", PASSWORD, "") is None


def test_a_new_password_signs_out_everywhere_else(workspace, accounts):
    here, there = visitor(workspace, **SHARED), visitor(workspace, **SHARED)
    here.sign_in("north"), there.sign_in("north")
    assert here.send("/password", password="wrong", new="another phrase", again="another phrase").status_code == 403
    assert here.send("/password", password=PASSWORD, new="short", again="short").status_code == 400
    assert here.send("/password", password=PASSWORD, new="another phrase", again="another phrase").status_code == 303
    assert (here.get("/targets").status_code, there.get("/targets").status_code) == (200, 302)
    assert accounts.get("north").institution == "North College"


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/report", "/report"), ("//elsewhere.test", "/"), ("http://elsewhere.test", "/"), ("/\\x", "/")],
)
def test_signing_in_leads_only_to_this_server(workspace, accounts, wanted, reached):
    reply = visitor(workspace, **SHARED).send(f"/sign-in?next={wanted}", name="curator", password=PASSWORD)
    assert reply.location == reached


def test_guessing_is_cut_off_even_across_a_restart(workspace, accounts):
    assert [visitor(workspace, **SHARED).sign_in("curator", "guess").status_code for _ in range(6)] == [403] * 5 + [429]
    assert visitor(workspace, **SHARED).sign_in("curator").status_code == 429


def test_accounts_on_each_database(any_workspace, monkeypatch):
    accounts = Accounts(any_workspace.db)
    accounts.set_password("Ann", PASSWORD, "North College")
    token, session = accounts.new_token("scorer"), accounts.sign_in("ann", PASSWORD, "a")
    assert (accounts.of_session(session).institution, accounts.of_token(token).name) == ("North College", "scorer")
    assert accounts.of_token(session) is accounts.of_session(token) is accounts.sign_in("scorer", token, "a") is None
    stored = str(
        [any_workspace.db.rows(table.select()) for table in (stored_accounts.accounts, stored_accounts.sessions)]
    )
    assert "scrypt" in stored
    assert not any(secret in stored for secret in (PASSWORD, token, session))

    monkeypatch.setattr(stored_accounts, "TRIES_AT_NAME_FROM_CLIENT", 1)
    assert accounts.sign_in("ann\0", "guess", "stranger") is None
    with pytest.raises(LockedOut):
        accounts.sign_in("ann", PASSWORD, "stranger")
    assert accounts.sign_in("ann", PASSWORD, "owner")
    monkeypatch.setattr(stored_accounts, "now", lambda: now() + timedelta(days=1))
    assert accounts.of_session(session) is None
    assert accounts.sign_in("ann", PASSWORD, "stranger")


def test_the_account_command_keeps_an_institution_to_its_targets(workspace):
    accounts = Accounts(workspace.db)
    accounts.set_password("north", PASSWORD, "North College")
    dewdrop("account", "north", "-w", workspace.folder, input="a new passphrase\r\n")
    assert accounts.of_session(accounts.sign_in("north", "a new passphrase", "")).role == "institution"
    token = dewdrop("account", "scorer", "--token", "-w", workspace.folder).stdout.strip()
    assert accounts.of_token(token).name == "scorer"


def test_a_server_on_every_address_asks_for_a_sign_in_from_loopback_too(tmp_path, workspace, accounts):
    with serving(tmp_path, "-w", workspace.folder, "--host", "0.0.0.0") as address:
        assert "The mill" in urlopen(address).read().decode()
        assert urlopen(address + "analyser").url == address + "sign-in?next=/analyser"
        with pytest.raises(HTTPError, match="403"):
            urlopen(Request(address + "stop", b""))


def test_behind_a_proxy_the_public_address_is_stated_and_cookies_are_secure(workspace, accounts):
    client = visitor(workspace, public_url="https://index.test/")
    assert "<baseURL>https://index.test/oai</baseURL>" in client.get("/oai?verb=Identify").text
    assert "Secure" in client.get("/sign-in").headers["Set-Cookie"]
    assert client.send("/sign-in", {"Origin": "https://index.test"}, name="north", password=PASSWORD).status_code == 303


@pytest.mark.parametrize("path", ["/update", "/queue/update/"])
def test_scores_need_a_token_on_a_shared_server_and_never_come_from_another_site(
    workspace, accounts, monkeypatch, path
):
    received = []
    monkeypatch.setattr(scores, "receive", lambda workspace, updates: received.append(updates))
    update = [{"url": "http://archive.test/", "score": 0.5}]
    shared, token = visitor(workspace, **SHARED), accounts.new_token("scorer")
    shared.sign_in("curator")
    for header in ("", "Bearer", "Bearer wrong", f"Basic {token}"):
        assert shared.post(path, json=update, headers={"Authorization": header}).status_code == 401
    assert visitor(workspace).post(path, json=update, headers={"Origin": "http://elsewhere.test"}).status_code == 403
    assert not received
    assert shared.post(path, json=update, headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert visitor(workspace).post(path, json=update).status_code == 200
    assert len(received) == 2


def test_only_this_computers_user_can_name_a_copy(tmp_path, workspace, accounts, commands, monkeypatch):
    (copy := tmp_path / "old.test").mkdir()
    (place := tmp_path / "served").mkdir()
    monkeypatch.chdir(tmp_path)
    assert visitor(place).send("/", url=f'"{copy}"').status_code == 303
    assert visitor(place).send("/", url="old.test").status_code == 303
    assert [command[-1] for command in commands] == [str(copy), "http://old.test/"]
    curator = visitor(workspace, private=True)
    curator.sign_in("curator")
    for path in (copy, tmp_path / "absent", "../old.test", "old.warc"):
        assert "only its administrator" in curator.send("/", url=str(path)).text
    assert len(commands) == 2
