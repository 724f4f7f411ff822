"""Every page opens. The install check runs this against an installed copy."""

import pytest
from playwright.sync_api import expect

from mosvm_core.ui.shell import PAGES
from tests.browser.driving import clear_points, go_to, settle

pytestmark = pytest.mark.browser


def test_a_cold_link_opens_the_whole_dashboard(page, own_server):
    page.goto(f"{own_server.url}/Front")
    settle(page)
    [(point, pixel)] = clear_points(page, 1)
    page.mouse.click(*pixel)
    expect(page.get_by_test_id("stSidebar")).to_contain_text(f"Choice: Point {point}")
    for title in PAGES:
        go_to(page, title)
        assert not page.get_by_test_id("stException").all_inner_texts()
        assert not page.get_by_test_id("stAlertContentError").all_inner_texts()
    go_to(page, "Front")
    expect(page.locator("[data-field=title]")).to_have_text(f"Point {point}")
    assert "Traceback" not in own_server.log.read_text()
