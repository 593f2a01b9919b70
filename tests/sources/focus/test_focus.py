import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import flask
import pytest

from dewdrop.model import no_progress
from dewdrop.options.focus import Specification
from dewdrop.sources.focus.rescore import rescore
from dewdrop.store.scores import Scores
from dewdrop.store.workspace import Workspace
from dewdrop.web.scores import blueprint
from tests.support.commands import dewdrop, reasons, records, start
from tests.support.programs import wait_until
from tests.support.site import Reply, Site, html

TOPIC = ("--keywords", "flood,river", "--delay", 0)


def rss(item, more=""):
    entry = f"<item><title>River news</title><link>/{item}</link><dc:creator>Ann Lee</dc:creator></item>"
    spaces = 'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    return Reply(f'<rss version="2.0" {spaces}><channel>{more}{entry}</channel></rss>', content_type="text/xml")


def town():
    def page(text, **links):
        return html("Town", f"<p>{text}" + "".join(f'<p><a href="/{to}">{say}</a>' for to, say in links.items()))

    return {
        "/": page("Welcome to the town.", cakes="Cakes", hats="Hats", weir="Weir", rivers="Our river")
        + '<link rel="alternate" type="application/rss+xml" href="/feed"><a href="http://ad.doubleclick.net/">Buy</a>',
        "/cakes": page("Cakes are baked with flour and sugar.", buns="Buns"),
        "/hats": page("Hats are made of felt."),
        "/buns": page("Buns are small cakes."),
        "/rivers": page("The rivers flood each spring.", weir="Weir"),
        "/weir": page("The weir holds back floods on the river."),
        "/feed": rss("news1", '<atom:link rel="next" href="/feed?p=2"/>'),
        "/feed?p=2": rss("news2"),
        "/news1": page("The river flooded in May."),
        "/news2": page("A second flood of the river came in June."),
    }


def paths(folder):
    return sorted(record.url.rpartition("/")[2] for record in records(folder))


def client_of(workspace):
    app = flask.Flask(__name__)
    app.register_blueprint(blueprint(lambda: workspace))
    return app.test_client()


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site, receiver, folder = Site(town()), Site({"/update": "{}"}), tmp_path_factory.mktemp("focus")
    dewdrop("focus", site.url, "-w", folder, *TOPIC, "--send-scores", receiver.url + "update")
    yield site, folder, list(site.targets), [update for hit in receiver.hits for update in json.loads(hit.body)]
    site.close()
    receiver.close()


def test_pages_on_the_topic_come_first_and_alone_become_records(crawled):
    site, folder, asked, _ = crawled
    assert set(asked[-3:]) == {"/cakes", "/hats", "/buns"}
    assert paths(folder) == ["news1", "news2", "rivers", "weir"]
    assert reasons(folder)[site.url + "cakes"] == "off-topic"


def test_a_feeds_authors_reach_sparql(crawled):
    site, folder, _, _ = crawled
    answer = dewdrop("sparql", "-w", folder, 'SELECT ?s { ?s <http://purl.org/dc/elements/1.1/creator> "Ann Lee" }')
    assert site.url + "news1" in answer.stdout and site.url + "news2" in answer.stdout


def test_scores_are_sent_to_an_outside_crawler(crawled):
    site, folder, _, sent = crawled
    latest = {update["url"]: update for update in sent}
    advert = {"url": "http://ad.doubleclick.net/", "score": 0, "blacklisted": True, "parentUrl": site.url}
    assert latest[advert["url"]] == advert
    with Workspace(folder) as workspace:
        assert {url: update["score"] for url, update in latest.items()} == {
            update.url: update.score for update in Scores(workspace).links()
        }


def test_the_batch_route_gives_the_online_scores_and_can_change_the_topic(crawled, tmp_path):
    site, folder = crawled[0], shutil.copytree(crawled[1], tmp_path / "copy")
    requests, online = len(site.hits), dewdrop("focus", "-w", folder, "--scores").stdout
    with Workspace(folder) as workspace, ThreadPoolExecutor(1) as workers:
        workers.size = 1
        rescore(workspace, Specification.parse({"seeds": site.url, "keywords": "cake"}), workers, no_progress)
    assert paths(folder) == ["", "buns", "cakes"]
    assert dewdrop("focus", "-w", folder, "--rescore", "--scores", "--keywords", "flood,river").stdout == online
    assert paths(folder) == paths(crawled[1])
    assert len(site.hits) == requests


def test_a_refresh_follows_changes_and_keeps_a_blacklisting(crawled, tmp_path):
    site, folder = crawled[0], shutil.copytree(crawled[1], tmp_path / "copy")
    site.pages = town() | {"/weir": html("Weir", "Now a cafe."), "/hats": html("Hats", "Lost in the river flood.")}
    del site.pages["/news2"]
    site.hits.clear()
    with Workspace(folder) as workspace:
        client_of(workspace).post("/update", json=[{"url": site.url + "cakes", "blacklisted": True}])
    dewdrop("focus", "-w", folder, "--refresh", "--delay", 0)
    assert paths(folder) == ["hats", "news1", "rivers"]
    assert "/cakes" not in site.targets


@pytest.mark.slow
def test_a_running_crawl_obeys_the_endpoint_and_resumes_after_a_kill(serve, tmp_path):
    pages, told, killed = town(), threading.Event(), threading.Event()
    site = serve(
        pages
        | {
            "/feed": lambda hit: told.wait(60) and pages["/feed"],
            "/weir": lambda hit: killed.wait(60) and pages["/weir"],
        }
        | {"/hidden": html("Hidden", "An old flood.")}
    )
    updates = [
        {"url": site.url + "hats", "score": 1, "blacklisted": False, "parentUrl": site.url},
        {"url": site.url + "hidden", "score": 0.99},
        {"url": site.url + "weir", "score": 0.98},
        {"url": site.url + "rivers", "score": 0, "blacklisted": True},
    ]
    with start("focus", site.url, "-w", tmp_path, *TOPIC) as process:
        wait_until(lambda: "/feed" in site.targets)
        with Workspace(tmp_path) as workspace:
            answer = client_of(workspace).post("/queue/update/", json=updates)
        told.set()
        wait_until(lambda: "/weir" in site.targets)
        process.kill()
    killed.set()
    assert answer.json == {"updated": 2, "queued": 1, "blacklisted": 1, "ignored": []}
    assert site.targets[-4:] == ["/feed", "/hats", "/hidden", "/weir"]
    dewdrop("focus", site.url, "-w", tmp_path, *TOPIC)
    assert paths(tmp_path) == ["hidden", "news1", "news2", "weir"]
    assert {target for target in site.targets if site.targets.count(target) > 1} == {"/robots.txt", "/weir"}


def test_the_endpoint(any_workspace):
    client = client_of(any_workspace)

    def post(*updates):
        return client.post("/update", json=[{"url": "http://a.org/1", **update} for update in updates])

    assert post({"score": 1}).status_code == 409
    Scores(any_workspace).specify(Specification.parse({"seeds": "a.org", "keywords": "flood"}))
    for wrong in ({"score": 1.1}, {"score": "nan"}, {}, {"url": 1, "score": 1}):
        assert post({"score": 1}, wrong).status_code == 400
    assert client.post("/update", data="{").status_code == 400
    assert list(any_workspace.queue.entries()) == []

    post({"score": 0.9}, {"score": 0.2})
    assert [entry.request.priority for entry in any_workspace.queue.entries()] == [0.2]
    outside, file = {"url": "http://b.org/", "score": 1}, {"url": "file:///x", "score": 1}
    ignored = post({"blacklisted": True}, {"score": 1}, outside, file).json["ignored"]
    assert [each["reason"] for each in ignored] == ["blacklisted", "outside the allowed hosts", "not a web address"]
    assert any_workspace.queue.lease("focused") is None
