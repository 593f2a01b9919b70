import pytest

from tests.curation.test_names import fill
from tests.support.web import serving


@pytest.mark.slow
def test_a_decided_name_takes_effect_and_the_next_has_focus(workspace, browser, tmp_path):
    def decide(act, done, following):
        act()
        page.get_by_role("status").get_by_text(done).wait_for()
        page.locator(f"[aria-label='Spelling of {following}']:focus").wait_for()

    fill(workspace)
    with serving(tmp_path, "-w", workspace.folder) as address, browser.new_page() as page:
        page.goto(address + "names")
        decide(page.get_by_role("button", name="Reject").nth(1).click, "Rejected “A. Hall”", "Ann Hall")
        page.keyboard.press("Control+a")
        page.keyboard.insert_text("Anne Hall")
        decide(lambda: page.keyboard.press("Enter"), "as “Anne Hall”, in 1 record", "Leeds")
        # Here a decided name stays in the list.
        page.goto(address + "names?show=all")
        decide(page.get_by_role("button", name="Reject").first.click, "Rejected “Leeds”", "Watermill")
    assert [record.entities.people for record in workspace.catalogue.published()] == [["Anne Hall"], []]
