import pytest

from tests.support.commands import dewdrop, status
from tests.support.site import html, links


def pages():
    site = {f"/{n}": html(f"Page {n}", f"<p>The text of page {n}.</p>{links(f'/{n + 1}')}") for n in range(1, 20)}
    search = '<form action="/find"><input name="q"><button>Search</button></form>'
    return site | {
        "/": html("Home", f"<p>Mills and rivers.</p>{search}{links('/1', '/large')}"),
        "/20": html("Page 20", "<p>The last page.</p>"),
        "/large": html("Large", "<p>A long page.</p>" + " " * 1_100_000),
        "/find": html("Results", f"<p>2 records found</p><ul><li>{links('/1')}</li><li>{links('/2')}</li></ul>"),
    }


@pytest.mark.parametrize("command", ["run", "rescue"])
@pytest.mark.parametrize("limit", [("--max-pages", 5), ("--depth", 2), ("--max-size", 1), ("--max-searches", 1)])
def test_a_limit_ends_the_job_with_exports_and_says_incomplete(serve, tmp_path, command, limit):
    dewdrop(command, serve(pages()).url, "-w", tmp_path, "--delay", 0, "--depth", 30, *limit, "--format", "csv")
    assert (status(tmp_path).completeness, status(tmp_path).evidence) == ("incomplete", [])
    assert (tmp_path / "discovery/csv/records.csv").stat().st_size
