"""The Crawler's and the Analyser's forms: what they accept, and which commands they start."""

import os
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

import pytest

from dewdrop.jobs.processes import JobSlot
from dewdrop.model import now
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.options.crawl import CrawlOptions
from dewdrop.options.export import ExportOptions
from dewdrop.options.forms import FormOptions
from dewdrop.progress import Headway
from dewdrop.store.crawls import Crawl
from dewdrop.store.searches import FormReport, Searches
from dewdrop.store.workspace import Workspace
from tests.support.programs import wait_until
from tests.support.stored import SITE
from tests.support.web import analysed, visitor, words_of


def values(arguments):
    return dict(argument.split("=", 1) for argument in arguments if "=" in argument)


def test_the_screens_offer_every_option_that_names_nothing_on_the_server(workspace):
    analysed(workspace, "a", "A", "Text.")
    client = visitor(workspace)
    offered = {box.attributes["name"] for path in ("/", "/analyser") for box in client.page(path).css("[name]")}
    declared = {
        name for group in (CrawlOptions, FormOptions, AnalysisOptions, ExportOptions) for name in group.model_fields
    }
    assert declared - offered == {"browser", "dask", "labels", "map", "plan", "translation"}


def test_typed_text_never_becomes_a_flag_or_a_file(workspace, commands):
    smuggled = dict.fromkeys(("browser", "profile", "workspace", "database"), "smuggled")
    reply = visitor(workspace).send("/", url=SITE, user_agent="--insecure", crawlers=" 2 ", depth="", **smuggled)
    assert reply.status_code == 303
    [command] = commands
    assert command[0] == "crawl"
    assert command[-2:] == ["--", SITE]
    assert {"--user-agent=--insecure", "--crawlers=2", f"--workspace={workspace.folder}"} <= set(command)
    assert "--insecure" not in command
    assert "smuggled" not in " ".join(command)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("url", "", "Give the address"),
        ("url", "file:///records", "only http and https"),
        ("url", "http://a.test/\0", "one line"),
        ("crawlers", "many", "“Number of crawlers” cannot be 'many'"),
        ("crawlers", "0", "greater than or equal to 1"),
        ("dictionary", __file__, "one of those in its list"),
        ("dictionary", "own", "one of those in its list"),
        ("user_agent", "x" * 5000, "at most 4,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_value_is_explained_at_its_field_and_nothing_typed_is_lost(workspace, commands, name, value, said):
    reply = visitor(workspace).send("/", **{"url": SITE, "depth": "7", name: value})
    assert (reply.status_code, commands) == (400, [])
    assert said in words_of(reply.text)
    assert f'name="{name}" aria-describedby="error' in reply.text
    assert 'value="7"' in reply.text


def test_an_uploaded_word_list_is_used_and_remembered(workspace, commands):
    client = visitor(workspace)
    client.send("/", url=SITE, words=(BytesIO("\ufeffmill\r\n\r\nCafé\r\n".encode()), "mine.txt"))
    assert Path(values(commands[0])["--dictionary"]).read_text() == "mill\nCafé"
    assert client.page("/").css_first("[name=dictionary] [selected]").attributes["value"] == "own"
    reply = client.send("/", url=SITE, words=(BytesIO("mill".encode("utf-16")), "wide.txt"))
    assert "wide.txt is not UTF-8" in words_of(reply.text)
    client.send("/", url=SITE, dictionary="own")
    assert commands[1] == commands[0]


def test_each_site_has_its_own_collection(tmp_path, commands):
    client = visitor(tmp_path)
    assert client.send("/", url="archive.test").location == "/collections/archive-test/"
    with Workspace(tmp_path / "dewdrop-archive-test") as first:
        analysed(first, "mill", "The mill", "A mill.")
    # The second address differs, but would give a folder of the same name.
    assert client.send("/collections/archive-test/", url="archive-test").location == "/collections/archive-test-2/"
    assert client.send("/", url="https://www.archive.test/index.html").location == "/collections/archive-test/"
    assert "The mill" in client.words("/collections/archive-test/search")
    assert "0 records" in client.words("/collections/archive-test-2/search")
    assert "archive.test 1 record" in client.words("/")
    assert {client.get(path).status_code for path in ("/collections/../", "/collections/x/search", "/search")} == {404}


def test_a_named_workspace_asks_before_it_takes_a_second_site(workspace, commands):
    analysed(workspace, "mill", "The mill", "A mill.")
    client = visitor(workspace)
    assert "This is another site" in client.send("/", url="other.test").text
    assert not commands
    assert client.send("/", url="other.test", join="on").status_code == 303


def test_a_busy_workspace_starts_nothing(workspace, commands):
    analysed(workspace, "mill", "The mill", "A mill.")
    with workspace.lock():
        replies = [visitor(workspace).send(path, url=SITE, format="rdfa") for path in ("/", "/analyser")]
    assert ([reply.status_code for reply in replies], commands) == ([409, 409], [])


def test_the_analyser_turns_off_what_is_unticked(workspace, commands):
    analysed(workspace, "mill", "The mill", "A mill.")
    client = visitor(workspace)
    assert "Tick at least one" in client.send("/analyser").text
    client.send("/analyser", format=["csv", "warc"], friendly_urls="on", publisher="-A Library")
    assert {"--format=csv", "--format=warc", "--friendly-urls", "--publisher=-A Library"} <= set(commands[0])
    on = [box.attributes["name"] for box in client.page("/analyser").css(".field.tick [checked]")]
    assert (on, workspace.settings.of("collection")["friendly_titles"]) == (["friendly_urls"], False)
    assert [box.attributes["value"] for box in client.page("/analyser").css("[name=format][checked]")] == [
        "csv",
        "warc",
    ]


def test_a_process_that_dies_before_it_begins_says_why(workspace):
    slot = JobSlot(workspace.folder, "job")
    slot.start("crawl", ["crawl", "--no-such-flag"])
    wait_until(lambda: not slot.running)
    said = visitor(workspace).words("/")
    assert "The crawl could not finish" in said
    assert "No such option" in said


def test_a_reused_process_number_is_neither_running_nor_stopped(workspace):
    slot = JobSlot(workspace.folder, "job")
    launch = slot.start("crawl", ["60"], module="this")
    wait_until(lambda: not slot.running)
    record = workspace.folder / ".processes/job.json"
    record.write_text(record.read_text().replace(f'"pid":{launch.pid}', f'"pid":{os.getpid()}'))
    slot.stop()
    assert (slot.launch.pid, slot.running, slot.launch.stopped) == (os.getpid(), False, 0)


def test_a_crawl_at_its_page_limit_is_paused_and_an_older_failure_is_not_repeated(workspace):
    analysed(workspace, "mill", "The mill", "A mill.")
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    workspace.crawls.put(Crawl(name="site:typo", spider="site", url=SITE, message="No such host.", ended=long_ago))
    workspace.jobs.end(workspace.jobs.start("site"), "done")
    assert "The crawl has ended, with gaps" in visitor(workspace).words("/")
    message = "The crawl stopped at --max-pages."
    workspace.crawls.put(Crawl(name="site:archive.test/", spider="site", url=SITE, message=message, ended=now()))
    said = visitor(workspace).words("/")
    assert [words in said for words in ("has paused", "at “Page limit”.", "Resume crawl", "No such")] == [True] * 3 + [
        False
    ]


def test_a_forms_progress_is_its_share_of_the_records_and_not_of_its_short_queue(workspace):
    workspace.jobs.report(workspace.jobs.start("deepweb"), Headway("Searching forms: 1 queued", 99, 100, 7200))
    form = {"id": "abc123", "page": SITE, "action": SITE, "method": "GET", "fields": [], "reason": ""}
    Searches(workspace.db).put("deepweb", FormReport(searched=True, records=90, total=900, **form))
    with workspace.lock():
        news = visitor(workspace).get("/activity").json
    assert (news["active"], news["heading"]) == (True, "Searching forms")
    assert 'max="900" value="90"' in news["html"] and "about 2 hours left" in news["html"]
