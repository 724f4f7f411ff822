import pytest
from playwright.sync_api import expect

from mosvm_core.lessons.toy import Toy, toy_front
from tests.browser.driving import settle

pytestmark = pytest.mark.browser

# The point that is furthest from any other on the screen.
CLEAREST_POINT = """async (plot) => {
    const root = plot.parentElement;
    await root.picker.queue;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const points = root.pixels(plot);
    const room = (p) => Math.min(...points.map((q) => Math.hypot(p.x - q.x, p.y - q.y) || Infinity));
    return points.filter((p) => p.id > 5).sort((p, q) => room(q) - room(p))[0];
}"""


def test_a_clicked_point_is_shown_and_travels_in_the_link(page, server):
    def expect_point(index):
        words = "‖w‖₁ {:.2f}, Σξ+ {:.1f}, Σξ− {:.1f}".format(*toy_front(Toy(20)).objectives[index])
        expect(page.get_by_text(words)).to_be_visible()

    page.goto(f"{server.url}/Learn?lesson=Objectives&ill=20&study=private")
    settle(page)
    plot = page.locator(".mosvm-picker[data-drawn] [role=application]")
    point = plot.evaluate(CLEAREST_POINT)
    plot.click(position={"x": point["x"], "y": point["y"]})
    expect_point(point["id"])
    plot.press("ArrowLeft")
    expect_point(point["id"] - 1)
    page.wait_for_url(f"**point={point['id'] - 1}*")
    assert "study" not in page.url

    page.goto(page.url)
    expect_point(point["id"] - 1)
