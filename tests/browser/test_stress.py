"""Whatever happens to the page, the server or the files, nothing is lost or silently stale."""

import pytest
from playwright.sync_api import expect

from mosvm_core.study import load_study
from tests.browser.driving import go_to

pytestmark = pytest.mark.browser


def saved(server):
    (path,) = (server.cache / "studies").glob("*.mosvm")
    return load_study(path)


def test_a_run_outlives_a_refresh_and_a_restart_and_never_reaches_other_data(page, own_server, cancer):
    sidebar = page.get_by_test_id("stSidebarUserContent")
    page.goto(link := own_server.link_to(cancer[0], "Validate"))
    page.get_by_role("button", name="Run the validation").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(sidebar).to_contain_text("seen 1 time")  # the first results have come

    page.goto("about:blank")
    own_server.restart()
    page.goto(link)
    page.get_by_role("button", name="Resume the validation").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Data").click()
    page.get_by_text("Folder or file").click()
    page.get_by_label("Folder, table or zip").fill("digits")
    page.get_by_role("button", name="Read", exact=True).click()
    expect(sidebar).to_contain_text("Test rows: closed")
    go_to(page, "Validate")
    expect(page.get_by_role("button", name="Run the validation")).to_be_visible()
    study = saved(own_server)
    assert (study.data.source, study.validation) == ("digits", None)
    assert [look.digest for look in study.looks] == [cancer[0].summary.digest]
