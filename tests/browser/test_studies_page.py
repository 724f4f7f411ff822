import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mosvm_core.storage import APP_ROOT
from mosvm_core.study import choose
from tests.browser.driving import Server, go_to, settle

pytestmark = pytest.mark.browser

# Any other name makes it a shared server, though it still listens on loopback alone.
SHARED = [sys.executable, "-m", "streamlit", "run", str(APP_ROOT / "app.py"), "--server.headless=true"]
SHARED += ["--server.allowedHosts=127.0.0.1", "--server.allowedHosts=lab.test", "--server.port"]


def test_a_tab_keeps_its_study_through_a_lesson_and_no_other_visitor_sees_it(page, tmp_path, cancer):
    with Server(tmp_path, SHARED) as server:
        page.goto(link := server.link_to(replace(choose(cancer[0], 3), name="Pilot")))
        settle(page)
        go_to(page, "Learn")
        lesson = page.url
        page.reload()
        settle(page)
        assert page.url == lesson and "study" not in lesson
        go_to(page, "Front")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Choice: Point 3")
        assert page.url == link

        for address in (lesson, server.url):
            with page.context.new_page() as other:
                other.goto(address)
                other.get_by_test_id("stSidebarNav").get_by_role("link", name="Data").click()
                expect(other.get_by_test_id("stSidebar")).to_contain_text("Simulated")
                expect(other.get_by_test_id("stSidebar")).not_to_contain_text("Studies")


def test_a_study_is_renamed_opened_and_deleted(page, own_server, cancer):
    link = own_server.link_to(choose(cancer[0], 3))
    page.goto(own_server.url)
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("Pilot")
    page.get_by_role("button", name="Save the name").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Pilot")
    settle(page)
    assert page.url == link

    page.get_by_role("link", name="Studies").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Simulated")
    page.goto(link)
    expect(page.get_by_text("is not on this server")).to_be_visible()
    assert not list((own_server.cache / "studies").glob(f"{link[-32:]}*"))
