"""The whole job in Chromium, by keyboard alone, with every screen checked on the way."""

import threading
from zipfile import ZipFile

import pytest

from dewdrop.jobs.processes import JobSlot
from dewdrop.store.accounts import Accounts
from dewdrop.store.targets import Targets
from tests.support.programs import free_port, wait_until
from tests.support.site import html, links
from tests.support.web import PASSWORD, analysed, serving

ESSAY = (
    "Charlotte Brontë wrote to her publisher in London about the mills of Yorkshire, and about the weather on the "
    "moors, and about the long walk to the post in winter. She {} that the canal would soon reach the valley, and "
    "that the carriers would then have much less to do than they had been used to in her father's time."
)


def test_from_typing_an_address_to_the_zip(user, serve, tmp_path):
    released = threading.Event()
    site = serve(
        {
            "/": html(
                "Letters", "<p>Letters from the parsonage.</p>" + links("a.htm", "b.htm", "lost.htm", "slow.htm")
            ),
            "/a.htm": html("A letter", ESSAY.format("hoped")),
            "/b.htm": html("A letter", ESSAY.format("feared")),
            "/slow.htm": lambda hit: released.wait(240) and html("The canal", "The canal reached Keighley."),
        }
    )
    port = free_port()
    with serving(tmp_path, "--port", port) as address:
        user.page.goto(address)
        user.check("From an old site")
        user.type("URL", site.url)
        user.page.keyboard.press("Enter")
        wait_until(lambda: "/slow.htm" in site.targets)
        user.check("lost.htm")
    user.see("Dewdrop is not answering")

    with serving(tmp_path, "--port", port):
        user.press("Stop")
        user.check("The crawl was stopped")
        released.set()
        user.press("Resume crawl")
        user.see("Dewdrop found 4 records")
        assert site.targets.count("/a.htm") == 1
        user.press("Next: Analyser", "link")
        user.press("duplicates test", "link")
        user.press("Run the test")
        user.check("1 pair of duplicates")
        assert user.page.locator("td mark").all_inner_texts() == ["hoped", "feared"]
        user.press("Remove duplicates like these", "link")
        user.press("CSV", "checkbox", "Space")
        user.press("Start analyser")
        user.check("Your discovery records are ready")
        with user.page.expect_download() as download:
            user.press("Download zip of HTML with RDFa", "link")
        with ZipFile(download.value.path()) as archive:
            pages = {name for name in archive.namelist() if name.endswith(".html")}
            assert pages == {f"rdfa/{name}.html" for name in ("index", 1, 2, 4)}
            assert {"DEPLOY.txt", "sitemap.xml", ".htaccess"} <= set(archive.namelist())
            assert "Charlotte Brontë" in archive.read("rdfa/2.html").decode()
        user.press("View discovery records", "link")
        user.see("The canal")
        user.page.go_back()

        user.press("Records", "link")
        user.type("Words to search for", "bronte")
        user.page.keyboard.press("Enter")
        user.check("for bronte")
        user.press("letter", "link")
        user.check("Correct this record")
        user.press("Withhold", "checkbox", "Space")
        user.press("Save")
        user.see("This record is withheld")
        user.press("Records", "link")
        user.press("Corrected and withheld", "link")
        user.check("These changes outlast")
        user.press("decisions", "link")
        user.press("Undo")
        user.check("Undid decision 1")
        user.press("Records", "link")
        user.press("Duplicates", "link")
        user.press("is another item")
        user.check("has been split off")
        user.press("Records", "link")
        user.press("Names", "link")
        user.press("Accept")
        user.check("show it now")
        user.press("Report", "link")
        user.check("1 address leads nowhere")
        user.press("Dewdrop", "link")
        user.check("Your sites")
    assert all(url.startswith(address) for url in user.requested)
    user.page.goto(next(tmp_path.glob("dewdrop-*/report.html")).as_uri())
    user.check("1 address leads nowhere")


@pytest.mark.slow
def test_a_curator_signs_in_and_sets_up_a_target_that_then_runs_by_itself(user, serve, workspace, tmp_path):
    papers = {
        f"/paper?id={n}": html(f"Paper {n}", f"<main><h1>Paper {n}</h1><p>{ESSAY.format(n)}</p></main>")
        for n in range(4)
    }
    listing = "".join(f'<li><a href="{target}">The paper on topic {target[-1]}</a>' for target in papers)
    site = serve({"/": html("Papers", f"<ul>{listing}</ul>"), **papers})
    Accounts(workspace.db).set_password("curator", PASSWORD)
    analysed(workspace, "mill", "The mill", "A mill.")
    with serving(tmp_path, "-w", workspace.folder, "--private") as address:
        user.page.goto(address + "targets")
        user.check("For curators")
        user.type("Name", "curator")
        user.type("Password", PASSWORD)
        user.page.keyboard.press("Enter")
        user.press("Add a target", "link")
        user.type("URL", site.url)
        user.type("Name", "Papers")
        user.press("Suggest settings")
        user.see("They have been put in the form")
        user.press("Preview these settings")
        user.check("The first records that these settings give")
        assert not Targets(workspace).all()
        user.press("Save")
        wait_until(lambda: (stored := Targets(workspace).get("Papers")) and stored.last_run)
        assert Targets(workspace).get("Papers").records == 4
        JobSlot(workspace.folder, "job").stop(wait=True)
        user.page.locator("section:has-text('Papers') button:has-text('Harvest now'):enabled").wait_for()
        user.check("Only when asked")
        user.press("Password", "link")
        user.check("Choose one")
        user.page.goto(address + "nothing")
        user.check("Not found")
