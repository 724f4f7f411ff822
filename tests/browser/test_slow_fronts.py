"""A front that takes as long as the test likes: switching protocols, cancelling, and Ctrl-C."""

import signal
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mosvm_core.evaluation import Plan
from mosvm_core.study import choose, load_study
from tests.browser.driving import Server, settle

pytestmark = pytest.mark.browser

# Each front is logged and shown again and again, until a file named "go" appears. One named "deaf" stands
# for a long step of the solver, in a thread that Python waits for.
SLOW_MOSVM = """
import os, sys, time
from concurrent.futures import ThreadPoolExecutor
from mosvm_core.cli.main import main
from mosvm_core.study import workflow

def solve(study, problem, progress, on_partial, real=workflow.solve):
    print("computing a front", flush=True)
    coarse = []
    solved = real(study, problem, progress, coarse.append)
    while not os.path.exists("go"):
        on_partial(coarse[-1])
        ThreadPoolExecutor(1).submit(time.sleep, 3600 if os.path.exists("deaf") else 0.4).result()
    return solved

workflow.solve = solve
sys.exit(main())
"""


@pytest.fixture
def slow_server(tmp_path):
    with Server(tmp_path, [sys.executable, "-c", SLOW_MOSVM, "--no-browser", "--port"]) as server:
        yield server


def interrupt(server):
    """The study that is left."""
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0 and "Traceback" not in server.log.read_text()
    [path] = (server.cache / "studies").glob("*.mosvm")
    return load_study(path)


def test_as_published_computes_once_and_stays_as_it_was_put(page, slow_server, cancer):
    def flip_and_watch(on, fronts):
        page.get_by_text("As published", exact=True).click()
        for _ in range(20):
            assert page.get_by_role("switch").is_checked() == on
            page.wait_for_timeout(150)
        expect(page.get_by_role("button", name="Cancel")).to_have_count(int(on))
        assert slow_server.log.read_text().count("computing a front") == fronts

    sidebar = page.get_by_test_id("stSidebarUserContent")
    page.goto(slow_server.link_to(choose(cancer[0], 3)))
    settle(page)
    for fronts in (1, 2):
        flip_and_watch(True, fronts)
        flip_and_watch(False, fronts)
        expect(page.locator("[data-field=title]")).to_have_text("Point 3")
    flip_and_watch(True, 3)
    (slow_server.folder / "go").touch()
    expect(sidebar).to_contain_text("as published")
    flip_and_watch(False, 3)
    expect(sidebar).to_contain_text("Choice: Point 3")

    page.get_by_role("button", name="History").click()
    page.get_by_role("button", name="Bring back").click()
    expect(page.get_by_role("switch")).to_be_checked()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert slow_server.log.read_text().count("computing a front") == 3


def test_ctrl_c_waits_for_no_solver_and_keeps_the_front_so_far(page, slow_server, cancer):
    (slow_server.folder / "deaf").touch()
    page.goto(link := slow_server.link_to(replace(cancer[0], candidates=None, choice=None)))
    expect(page.locator("[data-field=title]")).to_contain_text("Point")
    assert interrupt(slow_server).unfinished

    page.goto("about:blank")
    (slow_server.folder / "go").touch()
    slow_server.restart()
    page.goto(link)
    expect(page.get_by_text("Unfinished:")).to_be_visible()
    page.get_by_role("button", name="Finish the front").click()
    expect(page.locator("[data-field=title]")).to_have_text(cancer[0].choice.title)


def test_ctrl_c_during_a_validation_keeps_its_plan(page, own_server, cancer):
    page.goto(own_server.link_to(replace(cancer[0], plan=Plan(repeats=100)), "Validate"))
    page.get_by_role("button", name="Run the validation").click()
    expect(page.get_by_test_id("stProgress")).to_contain_text("folds")
    plan = interrupt(own_server).plan
    assert (plan.repeats, plan.procedure.settings.n_points) == (100, cancer[0].settings.n_points)
