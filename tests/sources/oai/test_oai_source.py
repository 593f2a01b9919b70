from tests.sources.forms.catalogues import detail, items
from tests.support.commands import dewdrop, gaps, records, status
from tests.support.site import Reply, html

PAGE_SIZE = 4


class Repository:
    def __init__(self):
        self.items, self.deleted, self.fails = items("OA", 10), [], False

    def record(self, item, base):
        header = f"<identifier>oai:test:{item.code}</identifier></header>"
        if item in self.deleted:
            return f'<record><header status="deleted">{header}</record>'
        address = f"<dc:identifier>{base}item/{item.code}</dc:identifier>" * (item != self.items[-1])
        return f"""<record><header>{header}<metadata><dc xmlns:dc="http://purl.org/dc/elements/1.1/">
            <dc:title>{item.title}</dc:title><dc:rights>Open</dc:rights>{address}</dc></metadata></record>"""

    def answer(self, hit):
        start, listed = int(hit.args.get("resumptionToken", 0)), self.deleted if "from" in hit.args else self.items
        if start and self.fails:
            body = '<error code="badResumptionToken"/>'
        else:
            token = start + PAGE_SIZE if listed[start + PAGE_SIZE :] else ""
            page = "".join(self.record(item, f"http://{hit.headers['host']}/") for item in listed[start:][:PAGE_SIZE])
            more = f'<resumptionToken completeListSize="{len(listed)}">{token}</resumptionToken>'
            body = f"<ListRecords>{page}{more}</ListRecords>"
        head = '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>2020-03-04T10:00:00Z</responseDate>'
        return Reply(f"{head}{body}</OAI-PMH>", content_type="text/xml")


def test_a_repository_is_found_harvested_merged_with_its_pages_and_asked_for_changes(serve, tmp_path):
    repository = Repository()
    pages = {f"/item/{item.code}": html(item.title, detail(item)) for item in repository.items}
    home = '<meta name="generator" content="EPrints 3.4"><p>Welcome to the repository</p>'
    site = serve({"/": html("Home", home), "/cgi/oai2": repository.answer, **pages})
    repository.fails = True
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert gaps(tmp_path) == {"oai-pmh": 6}

    repository.fails = False
    dewdrop("run", site.url, "-w", tmp_path, "--delay", 0)
    found = {record.title: record for record in records(tmp_path) if record.kind == "item"}
    assert (sorted(found), status(tmp_path).completeness) == (
        sorted(item.title for item in repository.items),
        "complete",
    )
    first = found[repository.items[0].title]
    assert (first.url, first.values("rights", "creator")) == (
        f"{site.url}item/{repository.items[0].code}",
        [repository.items[0].maker, "Open"],
    )
    assert len([record for record in records(tmp_path) if record.kind == "item"]) == 10

    repository.deleted = repository.items[:1]
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0, "--refresh")
    assert [hit.args["from"] for hit in site.hits if "from" in hit.args] == ["2020-03-04"]
    assert first.title not in [record.title for record in records(tmp_path)]


def searchable(rows, repository):
    form = '<form action="/find"><input name="q"><button>Search</button></form>'

    def find(hit):
        found = (item for item in rows if hit.args["q"] in item.words)
        return html("Found", "".join(f'<li><a href="/item/{item.code}">{item.title}</a>' for item in found))

    pages = {f"/item/{item.code}": html(item.title, detail(item)) for item in rows}
    return {"/": html("Home", f"<p>The mill and the canal</p>{form}"), "/find": find, "/oai": repository, **pages}


def test_a_repository_that_lists_only_some_records_is_not_believed(serve, tmp_path):
    repository, rows = Repository(), items("OA", 60)
    repository.items = rows[:3]
    dewdrop("crawl", serve(searchable(rows, repository.answer)).url, "-w", tmp_path, "--delay", 0)
    assert {record.title for record in records(tmp_path)} >= {item.title for item in rows}
    assert status(tmp_path).completeness == "unknown"


def test_a_guessed_address_that_fails_is_no_gap(serve, tmp_path):
    site = serve(searchable(items("OA", 5), Reply("", 500)))
    dewdrop("crawl", site.url, "-w", tmp_path, "--delay", 0)
    assert "/oai" in {hit.path for hit in site.hits}
    assert gaps(tmp_path) == {}


def test_flow_control_is_waited_out_and_an_eprints_record_gives_its_page_and_every_file(serve, tmp_path):
    names = ("1/paper.pdf", "2/plate.jpg", "3/talk.mp3", "4/data.sav")

    def answer(hit):
        if len([one for one in site.hits if one.path == "/cgi/oai2"]) <= 4:
            return Reply("", 503, headers={"Retry-After": "0"})
        files = "".join(f"<identifier>{site.url}7/{name}</identifier>" for name in names)
        related = f"<relation>{site.url}about</relation><relation>{site.url}7/</relation>"
        record = f"<header><identifier>oai:7</identifier></header><metadata><dc><title>Tides</title>{files}{related}"
        return f"<OAI-PMH><ListRecords><record>{record}</dc></metadata></record></ListRecords></OAI-PMH>"

    home = html("Home", '<meta name="generator" content="EPrints 3.4"><p>Welcome to the repository</p>')
    site = serve({"/": home, "/cgi/oai2": answer, "/7/": html("Tides", "<h1>Tides</h1><p>On the tides of the Wash.")})
    dewdrop("run", site.url, "-w", tmp_path, "--delay", 0)
    [item] = [record for record in records(tmp_path) if record.title == "Tides"]
    assert (item.url, item.kind, gaps(tmp_path)) == (site.url + "7/", "item", {})
    assert {file.url for file in item.files} == {f"{site.url}7/{name}" for name in names}
