"""What a Scrapy user expects: feeds, stats, signals, the other commands, and components of their own."""

import ast
import csv
import json
import os
from collections import Counter

import pytest

from tests.support.commands import CHECKOUT, printed_records, reasons, records
from tests.support.forking import run_forked
from tests.support.site import Reply, html, links, redirect

OWN_CODE = """
import json
import scrapy
from scrapy import signals
from scrapy.exceptions import DropItem, IgnoreRequest

class Plain(scrapy.Spider):
    name = "plain"
    async def start(self):
        yield scrapy.Request(self.url)
    def parse(self, response):
        yield {"title": response.css("title::text").get()}
        yield from response.follow_all(css="a")

class SignsIn:
    def process_response(self, request, response):
        return request.replace(headers={"X-Key": "open"}) if response.status == 401 else response

class Mirrors:
    def process_request(self, request):
        if request.url.endswith("/mill"):
            return scrapy.Request(request.url + "-mirror")
        if request.url.endswith("/sum"):
            raise IgnoreRequest("not wanted")

class AddsAndFilters:
    async def process_spider_output(self, response, result):
        async for output in result:
            if not (isinstance(output, scrapy.Request) and output.url.endswith("/mill")):
                yield output
        if response.url.endswith("/"):
            yield response.follow("/unlinked")

class Edits:
    def process_item(self, item):
        if "mill" in item.title:
            raise DropItem("no mills")
        item.title = item.title.upper()
        return item

class Listens:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.crawler, self.titles = crawler, []
        crawler.signals.connect(self.scraped, signals.item_scraped)
        crawler.signals.connect(self.closed, signals.spider_closed)
        return self
    def scraped(self, item):
        self.titles.append(item.title)
    def closed(self, reason):
        print(json.dumps({"titles": self.titles, "reason": reason, **self.crawler.stats.get_stats()}, default=str))
"""


@pytest.fixture
def site(serve):
    return serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
            "/": html("Home", "<p>The papers of the valley.</p>" + links("/moved", "/mill", "/sum", "/private")),
            "/moved": redirect("/bridge"),
            "/bridge": html("The bridge", "<p>It was built of stone.</p>"),
            "/mill": html("The mill", "<p>It ground corn for the abbey.</p>"),
            "/mill-mirror": html("The mirrored mill", "<p>It ground corn for the abbey.</p>"),
            "/sum": html("=1+1", "<p>A title that a spreadsheet would work out.</p>"),
            "/unlinked": html("The weir", "<p>No page links to it.</p>"),
        }
    )


@pytest.fixture
def scrapy(tmp_path):
    (tmp_path / "own.py").write_text(OWN_CODE)
    environment = {"SCRAPY_SETTINGS_MODULE": "dewdrop.settings", "PYTHONPATH": f"{tmp_path}{os.pathsep}{CHECKOUT}"}

    def run(*args):
        done = run_forked(list(map(str, args)), 120, cwd=tmp_path, program="scrapy", settings=environment)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture
def crawl(scrapy, site, tmp_path):
    """Crawl with one of the user's components, and return the titles of the records."""

    def run(setting, component):
        settings = ["-s", "DEWDROP_PUBLISH=0", "-s", f'{setting}={{"own.{component}": 500}}']
        printed = scrapy("crawl", "site", "-a", f"url={site.url}", "-a", "workspace=w", "-a", "delay=0", *settings)
        return json.loads(printed) if printed else {record.title for record in records(tmp_path / "w")}

    return run


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.slow
def test_feeds_hold_the_published_records_even_after_a_resumed_crawl(scrapy, site, tmp_path):
    arguments = ["crawl", "site", "-a", f"url={site.url}", "-a", "workspace=w", "-a", "delay=0"]
    scrapy(*arguments, "-a", "max_pages=2", "-s", "DEWDROP_PUBLISH=0")
    scrapy(*arguments, "-O", "out.jsonl", "-O", "out.csv")
    assert lines_of(tmp_path / "out.jsonl") == printed_records(tmp_path / "w")
    with (tmp_path / "out.csv").open() as table:
        assert {row["title"] for row in csv.DictReader(table)} == {"Home", "The bridge", "The mill", "'=1+1"}


@pytest.mark.slow
def test_the_deep_web_spiders_feed_holds_what_only_a_form_leads_to(scrapy, serve, tmp_path):
    form = '<form action="/find"><input name="q"><input type="submit" value="Search"></form>'
    found = "".join(f'<li><a href="/deed?id={n}">Deed of field {n}</a></li>' for n in range(4))
    site = serve(
        {
            "/": html("Deeds", f"<p>Search the deeds of each field.</p>{form}"),
            "/find": lambda hit: html("Results", f"<ul>{found}</ul>" if hit.args["q"] in "deeds" else "No results"),
            "/deed": lambda hit: html(f"Deed of field {hit.args['id']}", f"<p>Sealed in 170{hit.args['id']}.</p>"),
        }
    )
    arguments = ["-a", f"url={site.url}", "-a", "workspace=w", "-a", "delay=0", "-s", "DEWDROP_PUBLISH=0"]
    scrapy("crawl", "deepweb", *arguments, "-O", "out.jsonl")
    assert Counter(line["source"] for line in lines_of(tmp_path / "out.jsonl")) == {"link": 1, "form": 4}


def test_signals_and_stats_tell_of_each_record(crawl, site):
    heard = crawl("EXTENSIONS", "Listens")
    assert (sorted(heard["titles"]), heard["reason"]) == (["=1+1", "Home", "The bridge", "The mill"], "finished")
    assert heard["item_scraped_count"] == heard["dewdrop/records/new"] == 4
    assert heard["downloader/request_count"] == len(site.hits)
    assert heard["dewdrop/reasons/robots"] == 1


@pytest.mark.slow
def test_shell_fetch_and_parse(scrapy, site):
    assert "built of stone" in scrapy("fetch", site.url + "moved")
    assert scrapy("shell", site.url + "mill", "-c", "response.css('title::text').get()") == "The mill\n"
    parsed = scrapy("parse", "--spider", "site", "--nocolour", site.url)
    assert "title='Home'" in parsed and f"<GET {site.url}mill>" in parsed


def test_a_plain_spider_runs_and_obeys_robots(scrapy, site, tmp_path):
    scrapy("crawl", "plain", "-s", "SPIDER_MODULES=own", "-a", f"url={site.url}", "-O", "out.jsonl")
    assert {line["title"] for line in lines_of(tmp_path / "out.jsonl")} == {"Home", "The bridge", "The mill", "=1+1"}
    assert "/private" not in site.targets


def test_a_middleware_may_answer_a_response_with_a_request(crawl, site):
    page = site.pages["/mill"]
    site.pages["/mill"] = lambda hit: page if hit.headers.get("x-key") == "open" else Reply("Sign in", 401)
    assert "The mill" in crawl("DOWNLOADER_MIDDLEWARES", "SignsIn")


def test_a_middleware_may_replace_or_drop_a_request(crawl, site, tmp_path):
    assert crawl("DOWNLOADER_MIDDLEWARES", "Mirrors") == {"Home", "The bridge", "The mirrored mill"}
    assert reasons(tmp_path / "w")[site.url + "sum"] == "dropped"


def test_a_spider_middleware_may_add_and_filter_requests(crawl, site, tmp_path):
    assert crawl("SPIDER_MIDDLEWARES", "AddsAndFilters") == {"Home", "The bridge", "=1+1", "The weir"}
    assert reasons(tmp_path / "w")[site.url + "mill"] == "dropped"


def test_a_pipeline_may_change_and_drop_records(crawl, site, tmp_path):
    assert crawl("ITEM_PIPELINES", "Edits") == {"HOME", "THE BRIDGE", "=1+1"}
    assert reasons(tmp_path / "w")[site.url + "mill"] == "dropped"


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text()) for path in (CHECKOUT / "dewdrop").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
