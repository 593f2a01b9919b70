"""Decisions across real crawls of a site that changes."""

import json

from dewdrop.model import Correction, Hold
from dewdrop.store.curation import Curation
from dewdrop.store.workspace import Workspace
from tests.support.commands import dewdrop, records
from tests.support.site import html, links, redirect
from tests.support.web import visitor

PROSE = "The {0} stood by the river for many years, and the people of the valley came to it on market days. "
ROWS = {
    "A1": ("Lease of the mill", "Signed by the miller and two witnesses"),
    "A2": ("Letter about a debt", "Names a living person and the sum owed"),
    "A3": ("Plan of the wier", "Drawn in ink on linen for the estate"),
    "A4": ("Map of the common", "Shows the hedges before enclosure"),
}


def test_decisions_follow_edited_rows_and_moved_pages(serve, tmp_path):
    rows = dict(ROWS)

    def search(hit):
        found = [(code, *row) for code, row in rows.items() if hit.args.get("q", "").lower() in " ".join(row).lower()]
        cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in found)
        table = f"<table><tr><th>Reference</th><th>Title</th><th>Notes</th></tr>{cells}</table>"
        return html("Results", f"<p>{len(found)} records found</p>{table if found else ''}")

    form = '<form action="/search"><input name="q"><button>Search</button></form>'
    pages = {f"/{name}": html(name.title(), PROSE.format(name) * 2) for name in ("chapel", "forge", "inn")}
    site = serve({"/": html("Home", links(*pages) + form), "/search": search, **pages})
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    numbers = {record.title: record.number for record in records(tmp_path)}
    dewdrop("withhold", numbers["Letter about a debt"], site.url + "chapel", "-w", tmp_path)
    with Workspace(tmp_path) as workspace:
        Curation(workspace).correct(numbers["Plan of the wier"], Correction(title="Plan of the weir"))

    rows["A2"] = ("Letter about money", "Names a living person. Recatalogued in the spring")
    rows["A3"] = ("Plan of the wier", "Drawn in ink on linen for the estate. Conserved")
    rows["A5"] = ("Bill for oats", "Paid at the harvest fair")
    site.pages |= {"/chapel": redirect("/worship", 301), "/worship": html("Worship", "Quite other words.")}
    dewdrop("crawl", "-w", tmp_path, "--delay", 0, "--refresh")
    public = ["Bill for oats", "Forge", "Home", "Inn", "Lease of the mill", "Map of the common", "Plan of the weir"]
    assert sorted(record.title for record in records(tmp_path)) == public
    with Workspace(tmp_path) as workspace:
        assert Hold.DOUBT not in [record.hold for record in workspace.catalogue.withheld()]
        report = visitor(workspace).page("/report")
    listed = {part.css_first("summary").text(): part.text() for part in report.css("details")}
    assert "Bill for oats" in listed["2 records new"] and "Letter" not in json.dumps(listed)

    assert "Withheld" in dewdrop("decisions", "-w", tmp_path).stdout.splitlines()[0]
    dewdrop("decisions", "-w", tmp_path, "--undo", 1)
    assert {record.title for record in records(tmp_path)} == {*public, "Letter about money", "Worship"}
