"""Whatever happens to the page, the server or the files, nothing is lost or silently stale."""

import pytest
from playwright.sync_api import expect

from mosvm_core.datasets import DataSpec
from mosvm_core.study import Settings, choose, commit, load_study, solve, start_study
from tests.browser.driving import go_to, settle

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


def test_a_study_finds_its_moved_data_and_refuses_changed_data(page, own_server, cancer, tmp_path):
    table = cancer[1].dataset.samples.iloc[:, :3].assign(ill=cancer[1].y.astype(int))
    table.to_csv(old := tmp_path / "old.csv", index=False)
    study, problem = start_study(DataSpec(str(old), label="ill"), Settings(n_points=5))
    study = commit(choose(solve(study, problem), 3), problem, "Decide")
    new = old.rename(tmp_path / "new.csv")

    page.goto(link := own_server.link_to(study, "Decide"))
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("These are the saved results")
    for title in ("Data", "Front", "Compare", "Validate", "Decide"):
        go_to(page, title)
        expect(main).to_contain_text("no longer at")
    page.get_by_label("Where is the data now?").fill(str(new))
    page.get_by_role("button", name="Read it from there").click()
    expect(main).not_to_contain_text("These are the saved results")
    expect(page.locator(".st-key-choice")).to_contain_text("Committed")
    settle(page)
    assert saved(own_server).data.source == str(new)

    page.goto("about:blank")
    table[1:].to_csv(new, index=False)
    own_server.restart()
    page.goto(link)
    expect(main).to_contain_text("has changed since this study was made")
    page.get_by_role("button", name="Start again from the data as it is now").click()
    expect(page.locator(".st-key-choice")).to_contain_text("optimistic")
    expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text("seen 1 time")
