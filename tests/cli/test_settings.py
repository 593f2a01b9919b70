"""Settings last until they are changed, and a site's are its own."""

import csv
import gzip
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from dewdrop.errors import UsageError
from dewdrop.jobs.settings import collection_settings, in_common, site_settings
from dewdrop.options.base import Lasts
from dewdrop.options.spider import SiteOptions
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, records, scrapy_crawl, status
from tests.support.site import Reply, html, links
from tests.support.web import visitor

ESSAY = (
    "The carrier wrote to his brother about the mills of the valley, and about the weather on the moors, and about "
    "the long walk to the post in winter. He {} that the canal would soon reach the town, and that the horses would "
    "then have much less to do than they had been used to in his father's time, when every bale went by road."
)


def settled(workspace, site="a.test/", **given):
    with (
        collection_settings(workspace, SiteOptions.parse(given)) as options,
        site_settings(workspace, site, options) as options,
    ):
        return options


def test_each_setting_lasts_and_can_be_turned_off_and_the_rest_is_for_one_run(workspace):
    chosen = {
        **{"delay": 2, "crawlers": 2, "depth": 3, "render": "never", "user_agent": "Us", "max_size": 5, "timeout": 9},
        **{"private_addresses": "allow", "forms": "all", "dictionary": "fr", "files": "items"},
        **{"submit_form": ["abc123"], "skip_form": ["def456"], "allow_host": ["b.test"], "format": ["csv"]},
        **{"similarity": 80, "entities": "accurate", "base_url": "http://c.test/", "publisher": "A", "rights": "B"},
        **{"admin_email": "a@c.test", "default_type": "image", "edition_language": "de"},
        **dict.fromkeys(("ignore_robots", "insecure", "accept_terms", "outside_files", "smush"), True),
        **dict.fromkeys(("remove_duplicates", "read_pictures"), True),
        **dict.fromkeys(("friendly_urls", "friendly_titles", "synonyms"), False),
    }
    assert set(chosen) == set(SiteOptions.lasting(*Lasts))
    settled(workspace, max_pages=5, max_searches=7, refresh=True, accept_changes=True, analysers=1, **chosen)
    assert settled(workspace).given() == chosen
    assert set(settled(workspace, "a.test/other/").given()) == set(SiteOptions.lasting(Lasts.COLLECTION))
    settled(workspace, **{name: SiteOptions.model_fields[name].default for name in chosen})
    assert settled(workspace).model_dump() == SiteOptions().model_dump()


def test_hosts_and_forms_add_up_until_they_are_emptied(workspace):
    settled(workspace, allow_host="b.test", submit_form="abc123,def456")
    options = settled(workspace, allow_host="c.test", skip_form="abc123")
    assert (options.allow_host, options.submit_form) == (["b.test", "c.test"], ["def456"])
    assert settled(workspace, allow_host="").allow_host == []


@pytest.mark.parametrize(("before", "after"), [("none", "all"), ("items", "items")])
def test_a_rescue_saves_files_as_the_site_is_set_to(workspace, before, after):
    settled(workspace, files=before)
    assert (settled(workspace, rescue=True).files, settled(workspace).files) == (after, after)


def test_a_word_list_moves_with_its_workspace_and_a_lost_one_is_named_and_changes_nothing(workspace, tmp_path):
    (workspace.folder / "en").write_text("mill")
    settled(workspace, dictionary=str(workspace.folder / "en"))
    workspace.close()
    with Workspace(shutil.move(workspace.folder, tmp_path / "moved")) as moved:
        Path(settled(moved).dictionary).unlink()
        with pytest.raises(UsageError, match=r"word list, .*moved.en, is not there"):
            settled(moved, delay=9, synonyms=False)
        assert settled(moved, dictionary="default").given() == {"dictionary": "default"}


def test_sites_that_share_a_job_lend_each_other_nothing(caplog):
    bold = SiteOptions(delay=0, crawlers=4, ignore_robots=True, insecure=True, user_agent="Us")
    options = in_common(SiteOptions(), [bold, SiteOptions(delay=3, user_agent="Us")])
    assert options.given() == {"delay": 3, "crawlers": 1, "user_agent": "Us"}
    assert "differ in --ignore-robots, --insecure" in caplog.text


def test_what_format_2_kept_in_four_places_becomes_settings(tmp_path):
    sample = Path(__file__).parents[1] / "store/format_2/workspace.db.gz"
    (tmp_path / "workspace.db").write_bytes(gzip.decompress(sample.read_bytes()))
    form = {"url": "www.a.test/old/", "delay": 2.0, "max_pages": 5, "dictionary": "own", "accept_terms": True}
    notes = [
        ("workspace", "analysis_options", {"remove_duplicates": True}),
        ("workspace", "publisher", "A Library"),
        ("browser", "formats", {"format": ["csv"]}),
        ("browser", "crawler", form),
        ("sites", "a.test/old/ hosts", ["b.test"]),
        ("sites", "c.test/ accepts_terms", True),
        ("sites", "c.test/ skip_form", ["abc123"]),
    ]
    with sqlite3.connect(tmp_path / "workspace.db") as db:
        db.executemany("replace into notes values (?, ?, ?)", [(*key, json.dumps(value)) for *key, value in notes])
    db.close()
    with Workspace(tmp_path) as workspace:
        assert {owner: workspace.settings.of(owner) for owner in workspace.settings.owners()} == {
            "collection": {"remove_duplicates": True, "publisher": "A Library", "format": ["csv"]},
            "a.test/old/": {"delay": 2.0, "dictionary": str(tmp_path / "words.txt"), "allow_host": ["b.test"]},
            "c.test/": {"accept_terms": True, "skip_form": ["abc123"]},
        }


def test_a_refresh_keeps_to_the_settings_and_says_what_changed(serve, tmp_path):
    def note(title, *more):
        return html(title, f"<p>{title} stood by the road.</p>" + links(*more))

    pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /", content_type="text/plain"),
        "/": note("Letters", "a.htm", "b.htm", "mill.htm", "barn.htm"),
        "/a.htm": html("A letter", ESSAY.format("hoped")),
        "/b.htm": html("A letter", ESSAY.format("feared")),
        "/mill.htm": note("The mill", "one.zip", "two.zip"),
        "/barn.htm": note("The barn"),
        **{f"/{name}.zip": Reply(name.encode(), content_type="application/zip") for name in ("one", "two", "three")},
    }
    site, other = serve(pages), serve(pages.copy())
    chosen = ("--delay", 0, "--ignore-robots", "--remove-duplicates", "--files", "all", "--format", "csv")
    dewdrop("run", site.url, "-w", tmp_path, *chosen)
    assert status(tmp_path).duplicates == 1

    pages["/mill.htm"] = note("The new mill", "one.zip", "two.zip", "three.zip", "inn.htm")
    pages |= {"/inn.htm": note("The inn"), "/one.zip": Reply(b"other", content_type="application/zip")}
    del pages["/barn.htm"], pages["/two.zip"]
    said = scrapy_crawl("deepweb", workspace=tmp_path, refresh="true").stderr
    assert (status(tmp_path).duplicates, sorted(path.name for path in tmp_path.glob("discovery/*/"))) == (
        1,
        ["csv", "raw"],
    )
    with (tmp_path / "changes.csv").open(encoding="utf-8-sig") as file:
        told = {row["address"].removeprefix(site.url): row["outcome"] for row in csv.DictReader(file)}
    assert told == {
        **{"inn.htm": "new", "mill.htm": "changed", "barn.htm": "gone"},
        **{"three.zip": "new", "one.zip": "changed", "two.zip": "gone"},
    }
    assert "--ignore-robots" in said.partition("Settings of")[2]
    with Workspace(tmp_path) as workspace:
        client = visitor(workspace)
        for words in (said, client.words("/"), client.words("/report")):
            assert all(name in words for name in ("The inn", "The new mill", "The barn", "one.zip", "two.zip"))
        assert client.page("/").css_first("[name=ignore_robots][checked]")
        assert client.page("/analyser").css_first("[name=remove_duplicates][checked]")

    dewdrop("crawl", other.url, "-w", shutil.copytree(tmp_path, tmp_path / "both"), expect=1)
    assert other.targets == ["/robots.txt"]
    dewdrop("analyse", "-w", tmp_path)
    assert [record.title for record in records(tmp_path)].count("A letter") == 1
    dewdrop("analyse", "-w", tmp_path, "--no-remove-duplicates")
    assert status(tmp_path).duplicates == 0
