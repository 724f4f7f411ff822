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
        words = "Model size {:.2f}. Slack of cases {:.1f}, of controls {:.1f}."
        expect(page.get_by_text(words.format(*toy_front(Toy(20)).objectives[index]))).to_be_visible()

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

    settle(page)
    plot.evaluate("(plot) => plot.parentElement.picker.select(-1)")  # as when a blend is chosen but not drawn
    plot.press("ArrowRight")
    expect_point(len(toy_front(Toy(20))) // 2)


def test_the_first_visitor_of_a_cold_server_gets_the_link_and_the_usual_sidebar(page, own_server):
    page.goto(f"{own_server.url}/Learn?lesson=NBI&step=Certificate&rays=15")
    expect(page.get_by_text("after 15 rays")).to_be_visible()
    settle(page)
    assert page.get_by_test_id("stSidebar").bounding_box()["width"] == 232


def test_a_small_projector_shows_whole_pictures(page, server):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server.url}/Learn?lesson=Objectives")
    expect(page.locator(".mosvm-picker[data-drawn]")).to_have_count(2)
    settle(page)
    title, legend = (page.locator(part).bounding_box() for part in (".g-xtitle", ".legend"))
    assert 0 <= legend["y"] - title["y"] - title["height"] < 40
    plot = page.get_by_role("application")
    across = plot.evaluate("(plot) => plot.parentElement.pixels(plot).map((point) => point.x)")
    assert 40 < min(across) < max(across) < plot.bounding_box()["width"] - 40  # room for the axis titles


def test_the_keyboard_turns_a_picture_and_the_next_step_keeps_the_view(page, server):
    page.goto(f"{server.url}/Learn?lesson=NBI")
    plot = page.locator(".mosvm-picker[data-drawn] [role=application]")
    eye = """async (plot) => {
        await plot.parentElement.picker.queue;
        return plot._fullLayout.scene._scene.getCamera().eye;
    }"""
    before = plot.evaluate(eye)
    for _ in range(6):
        plot.press("Shift+ArrowRight")
    page.get_by_text("Reference points", exact=True).click()
    expect(page.locator(".legend")).to_contain_text("Reference points")
    quarter_turn = {"x": before["y"], "y": -before["x"], "z": before["z"]}
    assert plot.evaluate(eye) == pytest.approx(quarter_turn, abs=0.02)
