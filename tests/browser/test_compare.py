import pytest
from playwright.sync_api import expect

from mosvm_core.study import Settings, workflow
from tests.browser.driving import settle

pytestmark = pytest.mark.browser


def test_the_contest_runs_unasked_and_the_test_rows_open_only_on_commitment(server, page):
    study, problem = workflow.start_study("simulated-adhd", Settings(n_points=30).as_published())
    page.goto(server.link_to(workflow.solve(study, problem), "Compare"))
    ranking = page.locator(".st-key-ranking")
    expect(ranking).to_contain_text("Bagged SVMs")
    expect(ranking).to_contain_text("Covariates alone")
    expect(page.get_by_text("They allow no verdict.")).to_be_visible()
    expect(page.get_by_text("Test rows: closed")).to_be_visible()
    expect(page.get_by_text("Time to fit and decide")).to_be_visible()
    settle(page)

    page.get_by_role("button", name="Commit to this choice").click()
    expect(page.get_by_text("Test rows: seen 1 time")).to_be_visible()
    expect(page.locator(".st-key-differences")).to_contain_text("Bagged SVMs")
    expect(page.get_by_text("cannot be told apart from it")).to_be_visible()
    settle(page)

    page.get_by_role("combobox", name="Your choice").click()
    page.keyboard.type("point 29")
    page.get_by_role("option", name="point 29").click()
    expect(page.get_by_text("They allow no verdict.")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Point 29")
    settle(page)

    front = page.locator(".st-key-rivals_on_front")
    front.scroll_into_view_if_needed()
    spots = front.locator(".scatterlayer .trace").evaluate_all(
        """traces => traces.map(trace => [...trace.querySelectorAll('.point')].map(point => {
            const box = point.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }))"""
    )
    others = [complex(*spot) for trace in spots[1:] for spot in trace]
    x, y = max(spots[0], key=lambda spot: min(abs(complex(*spot) - other) for other in others))
    page.mouse.move(x, y)
    expect(front.locator(".hovertext")).to_contain_text("Point")
    hovered = front.locator(".hovertext tspan").first.text_content()
    page.mouse.click(x, y)
    expect(page.get_by_test_id("stSidebar").get_by_text(hovered, exact=True)).to_be_visible()

    page.get_by_role("radio", name="Who voted").click()
    expect(page.get_by_text("of the 100 members vote")).to_be_visible()
